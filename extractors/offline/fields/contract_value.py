"""The total price or fee: not a rate, an instalment, a cap or a penalty."""

from collections.abc import Iterator
from decimal import Decimal

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, ContractText
from clausebook.extractors.offline.cues import Cue, FieldCues, Mention, decide, hidden, rank
from clausebook.extractors.offline.patterns import HintedPattern, lazy
from clausebook.facts import Finding, Json
from clausebook.text.money import amounts, currencies

_PRICE = r"(?:price|fees?|consideration|charges?|compensation|value|amount|sum|cost|rent|payment)"
_TOTAL = (
    r"\b(?:total|aggregate|contract|purchase|fixed|flat|all-inclusive)(?: [a-z-]+){0,2} "
    r"(?:price|fees?|consideration|charges|compensation|value|cost|rent)|contract (?:sum|amount)"
    r"|principal (?:sum|amount)"
)
_RATE = r"(?:hour|day|week|month|quarter|year|annum)"
_CHINESE_TOTAL = (
    r"总(?:价款?|金额|额|费用|计|租金|报酬)|合同(?:价款|金额|价格?)|(?:借款|贷款)(?:金额|本金)"
    r"|转让价[款格]|合计|共计"
)

RULES = FieldCues(
    topic=rf"{_PRICE}|total|pay|价|费|额|计|租金|报酬|本金|款",
    english=(
        Cue("the total is", 4.5, before=rf"(?:{_TOTAL})(?:(?![$€£]\d)[^;]){{0,110}}$"),
        Cue(
            "straight after",
            1.5,
            just_before=rf"(?:{_PRICE}\"?\)?|total)[ :|]*(?:of |is |shall be |will be |means )?",
        ),
        Cue(
            "named the price",
            4,
            just_after=rf'[^.;$]{{0,50}}\((?:the )?"(?:(?:total|contract|purchase) {_PRICE}|price|fees?)"',
        ),
        Cue("in total", 3.5, just_after=r",? in (?:total|the aggregate)", before=rf"\bpay\b|{_PRICE}"),
        Cue("said plainly", 1.5, just_before=rf"(?:{_TOTAL})[^,;]{{0,50}} (?:is|shall be|will be) "),
        Cue("a total of", 2.5, just_before=r"\btotal(?:ling|ing| of)?[ :|]+"),
        Cue(
            "the fee is",
            3,
            before=r"^(?:[\d.]+ )?the (?:\w+ )?(?:fee|price)(?: for [^,;]{1,50})? (?:is|shall be) $",
        ),
        Cue("is paid outright", 2, just_before=r"(?:shall|will|agrees to) pay (?:to )?(?:the )?(?:\w+ )?"),
        Cue("a total sum", 1.5, just_before=r"(?:total|aggregate|lump)[ -](?:sum|amount) (?:of |is )"),
        Cue("one sum among many", -1.2, mark="many"),
        Cue(
            "for shares or costs",
            -3,
            sentence=r"\bshares?\b|\boption\b|\bexpenses?\b(?!,? (?:are|is) )|milestone|minimum|pension",
        ),
        Cue("is to be paid", 1.5, before=r"(?:shall|will|agrees to|must) pay\b|payable"),
        Cue(
            "a rate",
            -5,
            just_after=rf"\)?,? ?(?:\([^()]*\) )?\(?(?:per\b|/|each\b|an? {_RATE}|for each|monthly|annually)",
        ),
        Cue("a recurring sum", -3, just_before=rf"(?:{_RATE}ly|annual|daily|per {_RATE}|unit)\b[^;]{{0,50}}"),
        Cue(
            "a part",
            -3,
            just_before=(
                r"(?:deposit|instal+ment|advance|initial(?! term| period)|up-?front|additional|milestone"
                r"|balance)\b[^;]{0,40}"
            ),
        ),
        Cue(
            "a threshold",
            -4,
            just_before=(
                r"(?:exceed(?:s|ing)?|excess of|(?:more|less|greater) than|at least|up to|limited to"
                r"|minimum \w+) (?:\w+ ){0,2}"
            ),
        ),
        Cue(
            "not a price",
            -6,
            sentence=(
                r"liabilit|\bliable|insur|damages|penalt|indemni|salary|severance|par value|\bnotes\b"
                r"|net sales|late (?:fee|charge)"
            ),
        ),
        Cue("only in some case", -2, before=r"\bif\b|in the event|for example|\bwhereas\b"),
    ),
    chinese=(
        Cue("the total is", 5, just_before=rf"(?:{_CHINESE_TOTAL})(?:\([^()]{{0,24}}\))?[^;。\d]{{0,30}}"),
        Cue("of the contract", 1.5, just_before=r"(?:合同|协议|项目)[^;。\d]{0,30}"),
        Cue(
            "the fee is",
            3.5,
            just_before=r"(?:服务费|咨询费|开发费|许可费|费用|报酬|价款|货款|借款)[^,;。\d]{0,12}",
        ),
        Cue("a rate", -5, just_after=r"\)?(?:/|每)"),
        Cue(
            "a recurring sum", -5, just_before=r"(?:每[月年日天季人次]|[月年日]租金|单价|月工资)[^,;。]{0,16}"
        ),
        Cue("a part", -5, before=r"(?:\d ?%(?![^()]*\))|百分之|首付|预付|尾款|第.期|其中)[^;。]{0,20}$"),
        Cue(
            "not a price",
            -7,
            just_before=r"(?:违约金|赔偿|保证金|押金|定金|注册资本|保险|不超过|税额)[^;。]{0,20}",
        ),
    ),
)
_A_FEW_SUMS = 4
_BLANK_SUM = HintedPattern(
    rf"(?:[$€£¥]|人民币|[大小]写\)?:?) ?{BLANK}|{BLANK} ?万?元|(?<=price: ){BLANK}|(?<=fees: ){BLANK}",
    hints=BLANK,
    reach=10,
)
_ALL_SUMS_IN = lazy(
    r"(?:amounts|sums|payments|prices|fees|currency|references)[^.]{0,80}? (?:in|to) ([a-z ]{3,14} dollars)"
)


def contract_value(case: Case) -> Finding:
    contract = case.once(ContractText)
    return decide(contract, rank(contract, case.once(sums), RULES))


def sums(case: Case) -> list[Mention]:
    """Every sum of money, and every gap left for one."""
    return list(_mentions(case.once(ContractText)))


def _mentions(contract: ContractText) -> Iterator[Mention]:
    low = contract.low
    declared = _ALL_SUMS_IN.search(low) if " dollars" in low else None
    dollars = currencies(declared[1]) if declared else set()
    stated = [money for money in amounts(low) if money.amount]
    marks = frozenset({"many"} if len({money.amount for money in stated}) > _A_FEW_SUMS else ())
    for money in stated:
        currency, written = money.currency, contract.text[money.start : money.end]
        if len(dollars) == 1 and dollars < currencies(written):
            (currency,) = dollars
        value = _value(money.amount, currency)
        if money.other is not None:
            note = f"The words and the figures disagree: {written}."
            yield Mention(money.start, money.end, value, _value(money.other, currency), marks, note)
        else:
            yield Mention(money.start, money.end, value, marks=marks)
    yield from hidden(
        contract, before=r"(?:us)?[$€£¥] ?|人民币|\b(?:usd|eur|gbp|rmb) ?", after=" ?万?元| dollars"
    )
    yield from (Mention(*blank.span()) for blank in _BLANK_SUM.finditer(low))


def _value(amount: Decimal, currency: str | None) -> Json:
    return {"amount": float(amount) if amount % 1 else int(amount), "currency": currency}


FIELDS = (
    FieldSpec(
        "contract_value",
        contract_value,
        signs=(
            r"\b(?:total|aggregate|sum of)\b~~[$€£¥]|(?:总|合同)(?:价|金额|额)|合计",
            r"\b(?:price|fees?|pay|rent|consideration)\b~~(?:[$€£¥]|\b(?:usd|eur|gbp|rmb)\b)|人民币",
        ),
    ),
)
