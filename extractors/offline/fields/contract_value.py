"""The total price, or the sum that is lent: not a rate, an instalment, a cap or a penalty."""

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText, layout
from clausebook.extractors.offline.cues import Cue, Mention, Ranker
from clausebook.extractors.offline.decision import read
from clausebook.extractors.offline.fields.term import THIS
from clausebook.extractors.offline.mentions import sums
from clausebook.facts import Finding
from clausebook.text.patterns import lazy
from clausebook.text.rates import recurrence

_PRICE = (
    r"(?:price|fees?|consideration|charges?|compensation|remuneration|value|amount|sum|cost|rent|payment)"
)
_TOTAL = (
    r"\b(?:total|aggregate|contract|purchase|fixed|flat|all-inclusive)(?: [a-z-]+){0,2} "
    r"(?:price|fees?|consideration|charges|compensation|remuneration|value|cost|rent)|contract (?:sum|amount)"
    r"|principal (?:sum|amount)"
)
_SIDE_PAYMENT = (
    r"(?:cancellation|termination|break-?up|late|exit|transfer|renewal|set-?up|implementation|installation|onboarding"
    r"|application|administrative|closing|origination|commitment|facility|amendment) (?:fee|charge|payment)s?"
    r"|bond|discount|rebate|allowance|contingency|credit of|escrow"
)
_RATE = r"(?:hour|day|week|month|quarter|year|annum)"
_CHINESE_TOTAL = (
    r"(?<!违约金|保证金|赔偿金)(?<!赔偿|押金|定金|投资)(?:总(?:价[款金]?|造价|金额|额|费用|计|租金|报酬)"
    r"|合同(?:价款|金额|价格?)|(?:借款|贷款)(?:金额|本金)|转让价[款格]|合计|共计|标的额|成交价)"
)

_PRICE_OF_WORK = (
    r"guaranteed maximum|\bgmp\b|(?:sub)?contract (?:sum|price|amount)"
    r"|lump[ -]sum|stipulated sum|cost of the work"
)
_LOAN = lazy(
    r"(?:credit|loan|facility|financing)(?: (?:and|&) \w+| \w+)? agreement|promissory note|borrower|[借贷]款合同|授信"
)
_A_FEW_SUMS = 4
_COVER = 1500
_NOMINAL = 100
_TOKEN_SUM = 10
"""Up to this, a sum given as "consideration" only makes the contract binding."""


def _prices(case: Case) -> list[Mention]:
    """Marked with how each sum stands among the others, and whether the contract is a loan."""
    found, low = case.once(sums), case.once(ContractText).low
    amounts = {each.value["amount"] for each in found if each.value}
    largest = max(amounts, default=None)
    recurring = {each.start for each in found if recurrence(low, each.start, each.end)}
    shared = {
        "not a loan": not _LOAN.search(low, 0, 2500),
        "many": len(amounts) > _A_FEW_SUMS,
        "some sum recurs": bool(recurring),
    }

    def marked(mention: Mention) -> Mention:
        amount = mention.value["amount"] if mention.value else 0
        marks = shared | {
            "largest": amount == largest,
            "small": 0 < amount < (largest or 0) / (10 if shared["not a loan"] else 50),
            "on the cover": mention.start < min(_COVER, case.once(layout).preamble.start + 20),
            "recurs": mention.start in recurring,
            "nominal": 0 < amount <= _NOMINAL,
            "attached": mention.start > case.once(layout).exhibits,
        }
        return mention.marked(marks)

    def is_a_token(mention: Mention) -> bool:
        is_tiny = mention.value and mention.value["amount"] <= _TOKEN_SUM
        return bool(is_tiny) and "consideration" in low[max(0, mention.start - 80) : mention.end + 80]

    return [marked(each) for each in found if not is_a_token(each)]


PRICE = Ranker(
    "price",
    _prices,
    topic=rf"^\W*(?:[a-z]{{3}} )?[\d,.]+ *$|{_PRICE}|total|pay|loan|lend|credit"
    r"|commitment|facilit|grant|award|purchase|sells?\b|figure|comes to|\badvance|budget"
    r"|价|费|额|计|租金|报酬|本金|款|支付",
    english=(
        Cue(
            "the total is, after an aside",
            before=rf"(?:{_TOTAL})(?:, [^;$]{{3,110}},| \([^()]*\)) (?:is|shall be|will be) $",
        ),
        Cue(
            "a total of, just before",
            just_before=rf"(?:total|net|final|agreed) (?:\w+ )?{_PRICE} (?:of|is|shall be) ",
        ),
        Cue(
            "a price before a change",
            just_before=r"(?:list|original|previous|prior|regular|standard) (?:\w+ ){1,4}",
        ),
        Cue("a side payment", just_before=rf"(?:{_SIDE_PAYMENT})\b(?:(?!total|price)[^;,]){{0,40}}"),
        Cue(
            "the value of something else",
            before=rf"(?:value|amount|cost) of (?!{THIS}|the (?:loan|facilit"
            r"|commit|credit|work))(?:the|any|all) [^;]{0,70}$",
        ),
        Cue(
            "made up of parts",
            just_after=r"\)?,? (?:consisting|made up|comprising|comprised|of which|payable (?:in|as follows))",
        ),
        Cue(
            "a part of the sum before",
            before=r"\d\)?,? (?:consisting|made up|comprising|comprised|of which|payable (?:in|as follows))",
        ),
        Cue("a total liability", before=r"(?:total|aggregate|maximum|entire) (?:\w+ )?liability[^;$]{0,90}$"),
        Cue(
            "the payment terms follow", just_after=r"\)? (?:shall|will) be (?:paid|payable) (?:as follows|in)"
        ),
        Cue("what it may be raised to", before=r"(?:may|can) (?:\w+ ){0,3}increased?\b[^;]{0,80}$"),
        Cue("sold for", just_before=r"\b(?:purchases?|buys?|sells?) [^,;]{3,60} for "),
        Cue(
            "paid as something else",
            just_after=r"\)? (?:as an? |for (?:each|every)|down\b|(?:up)?on (?:sign|deliv|exec))",
        ),
        Cue("an instalment", before=r"^[^$]{0,40}instal+ment|equivalent to \d+%"),
        Cue(
            "named the loan",
            just_after=r'\)? \([^()]{0,20}"(?:\w+ )?(?:loan|facility|commitment|maximum)(?: amount)?"',
            unless_mark="not a loan",
        ),
        Cue("each one of many", before=r"^[\W\d]*(?:each|any|every|no)\b(?! (?:lender|bank))"),
        Cue("the total is", before=rf"(?:{_TOTAL})(?:(?![$€£]\d)[^;]){{0,110}}$"),
        Cue(
            "straight after",
            just_before=rf"(?:{_PRICE}\"?\)?|total)[ :|]*(?:of |is |shall be |will be |means )?",
        ),
        Cue(
            "named the price",
            just_after=rf'[^.;$]{{0,50}}\((?:the )?"(?:(?:total|contract|purchase) {_PRICE}|price|fees?)"',
        ),
        Cue("in total", just_after=r",? in (?:total|the aggregate)", before=rf"\bpay\b|{_PRICE}"),
        Cue("said plainly", just_before=rf"(?:{_TOTAL})[^,;]{{0,50}} (?:is|shall be|will be) "),
        Cue("a total of", just_before=r"\btotal(?:ling|ing| of| \([^()]*\))?[ :|]+"),
        Cue(
            "the fee is",
            before=r"^(?:[\d.]+ )?the (?:\w+ )?(?:fee|price)(?: for [^,;]{1,50})? (?:is|shall be) $",
        ),
        Cue("is paid outright", just_before=r"(?:shall|will|agrees to) pay (?:to )?(?:the )?(?:\w+ )?"),
        Cue("a total sum", just_before=r"(?:total|aggregate|lump)[ -](?:sum|amount) (?:of |is )"),
        Cue(
            "for shares or costs",
            sentence=r"\bshares?\b|\boption\b|\bexpenses?\b(?!,? (?:are|is) )|milestone|minimum|pension",
        ),
        Cue("is to be paid", before=r"(?:shall|will|agrees to|must) pay\b|payable"),
        Cue(
            "a rate",
            just_after=rf"\)?,? ?(?:\([^()]*\) )?\(?(?:per\b|/|each\b|an? {_RATE}|for each|monthly|annually)",
        ),
        Cue("a recurring sum", just_before=rf"(?:{_RATE}ly|annual|daily|per {_RATE}|unit)\b[^;]{{0,50}}"),
        Cue(
            "a part",
            just_before=(
                r"(?:deposit|instal+ment|advance|initial(?! term| period)|up-?front|additional|milestone"
                r"|balance)\b[^;]{0,40}"
            ),
        ),
        Cue(
            "a threshold",
            just_before=(
                r"(?:exceed(?:s|ing)?|excess of|(?:more|less|greater) than|under"
                r"|below|above|over|inferior to|at least|up to|limited to"
                r"|minimum \w+) (?:\w+ ){0,2}"
            ),
        ),
        Cue(
            "not a price",
            sentence=(
                r"liabilit|\bliable|insur|damages|penalt|indemni|salary|severance|par value|\bnotes\b"
                r"|net sales|late (?:fee|charge)"
            ),
        ),
        Cue(
            "the total, just before",
            just_before=rf'(?:{_TOTAL}|{_PRICE_OF_WORK})"?\)?(?:(?![$€£]\d)[^;]){{0,70}}',
        ),
        Cue("the price of the work", sentence=_PRICE_OF_WORK),
        Cue("named the price of the work", just_after=rf'[^.;$]{{0,50}}\([^()]{{0,30}}"(?:{_PRICE_OF_WORK})'),
        Cue(
            "a cap, just before",
            just_before=r"(?:liabilit|\bliable|insur|coverage|damages|penalt"
            r"|indemni|deductible)(?:(?!price)[^;]){0,70}",
        ),
        Cue("on the cover of a loan", mark="on the cover", unless_mark="not a loan"),
        Cue(
            "is lent",
            before=r"(?:\blend|make (?:\w+ ){0,3}(?:loans?|advances)"
            r"|(?:provide|extend|available)[^;]{0,60}(?:facility|credit|loan)|promises to pay"
            r"|shall advance|amount of (?:the )?(?:loan|line))[^;]{0,220}$",
            unless_mark="not a loan",
        ),
        Cue(
            "the commitment is",
            before=r'(?:commitments?|facility|loan|credit) ?(?:amount|limit)?"?(?:[ :|]+$|'
            r" (?:means|shall mean|is|are|of)\b)"
            r"|(?:total|aggregate)[^;]{0,40}commitments",
            unless_mark="not a loan",
        ),
        Cue(
            "a facility of",
            just_after=r"\)? (?:[a-z-]+ ){0,4}(?:facility|loan|line of credit|credit agreement)",
            unless_mark="not a loan",
        ),
        Cue("the largest, in a loan", mark="largest", unless_mark="not a loan"),
        Cue(
            "a drawing",
            sentence=r"multiples? of|increments? of|each (?:\w+ ){0,2}(?:borrowing|advance|drawing|prepayment)"
            r"|minimum (?:\w+ )?amount",
        ),
        Cue(
            "a part of a facility",
            before=r"swing ?line|term loan commitment|tranche|letters? of credit|sub-?limit|increase|incremental",
        ),
        Cue(
            "a covenant",
            sentence=r"indebtedness|net worth|judgments?|\bliens?\b|ebitda|investments|capital expenditures",
        ),
        Cue("in a table", before=r"\d[\d,]{3}[^a-z]*(?:[a-z&@]+[^a-z]+){0,4}total[^a-z]*$"),
        Cue("or more", just_after=r"\)? or (?:more|less|greater)"),
        Cue("one of several payments", sentence=r"partial|in addition|royalties|bonus|reimburs"),
        Cue("only in some case", before=r"\bif\b|in the event|for example|\bwhereas\b"),
    ),
    chinese=(
        Cue(
            "the total is", just_before=rf"(?:{_CHINESE_TOTAL})(?:\([^()]{{0,24}}\))?(?!为限)[^;。\d]{{0,30}}"
        ),
        Cue("of the contract", just_before=r"(?:合同|协议|项目)[^;。\d]{0,30}"),
        Cue(
            "the fee is",
            just_before=r"(?:服务费|咨询费|开发费|许可费|费用|报酬|价款|货款|借款)[^,;。\d]{0,12}",
        ),
        Cue("a rate", just_after=r"\)?(?:/|每)"),
        Cue("before tax", just_before=r"(?:不含税|未税|税前)[^,;。]{0,10}"),
        Cue("paid outright", just_before=r"向.方支付(?:人民币)?"),
        Cue(
            "a recurring sum",
            just_before=r"(?:每[月年日天季人次批件台套吨个期份]|[月年日]租金|单价|月工资)[^,;。]{0,16}",
        ),
        Cue(
            "a fee of any name",
            just_before=r"(?:费用?|价[格款金]?|酬金?|款项?|金额|造价|本金|额度)(?:\([^()]{0,12}\))?[为是共计合:"
            r"| ]*(?:人民币|新[台臺]币)?",
        ),
        Cue("before a discount", sentence="优惠|折扣|原价", just_before=r"(?:报价|原价)[^,;。]{0,8}"),
        Cue("the agreed price", just_before=r"(?:包干|商定|成交|最终|优惠后|固定)[^,;。]{0,10}"),
        Cue("a target or a limit", sentence="目标|超过|以上|为限|投资|诉讼|评估|不低于"),
        Cue("a payment", just_before=r"(?:支付|付清|再付|付)[^,;。]{0,8}"),
        Cue("a part", before=r"(?:\d ?%(?![^()]*\))|百分之|首付|预付|尾款|第.期|其中)[^;。]{0,20}$"),
        Cue(
            "not a price",
            just_before=r"(?:工资|违约金|赔偿|保证金|押金|定金|注册资本|保险|不超过|税额)[^;。]{0,20}",
        ),
    ),
)


def contract_value(case: Case) -> Finding:
    return read(case, "contract_value", PRICE)


FIELDS = (
    FieldSpec(
        "contract_value",
        contract_value,
        rankers=(PRICE,),
        signs=(
            r"\b(?:total|aggregate|sum of)\b~~[$€£¥]|(?:总|合同)(?:价|金额|额)|合计",
            r"\b(?:price|fees?|pay|rent|consideration)\b~~(?:[$€£¥]|\b(?:usd|eur|gbp|rmb)\b)|人民币",
        ),
    ),
)
