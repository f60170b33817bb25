"""Reads what an amendment changes, sentence by sentence, in English and Chinese.

A sentence that touches a term gives a change even if its value cannot be read. That change is `UNCLEAR`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from clausebook.facts import Json, Span
from clausebook.families.amendment import ENDED, Action, Change, Kind, Quote, Recital
from clausebook.families.wording import (
    CHINESE_CONTRACT,
    CONTRACT,
    ITSELF,
    Sentence,
    ends_with,
    one_line,
    sentences_of,
)
from clausebook.text.blanks import redactions
from clausebook.text.clause_numbers import marker_at
from clausebook.text.dates import DateMention, DateOrder, date_order_of, dates
from clausebook.text.durations import Duration, durations
from clausebook.text.money import amounts
from clausebook.text.normalise import fold
from clausebook.text.numbers import HAN_NUMBER, WORDS, numbers, value_of
from clausebook.text.renewal import automatic_renewal_in

_LONGEST_SENTENCE = 2000
_LONGEST_REWRITE = 3000
MAY_BE_ANOTHER_SUM = "It may be another sum than the contract's whole value."
ONLY_STATED = "The amendment states it, with no words of change."
_IMPLIED = "No day is given, so its own is taken."

_CHANGES = re.compile(
    r"\b(?:amend(?:ed|s|ing)?|modif(?:y|ied|ies)|var(?:y|ied)|chang(?:ed?|es|ing)|revised?|adjust(?:ed)?|delet\w+"
    r"|remov\w+"
    r"|replac\w+|substitut\w+|restated|struck|strik\w+|exten(?:d|ded|ds|ding)|renew(?:ed|s)?|increas\w+"
    r"|rais(?:ed?|es)|rises?"
    r"|reduc\w+|decreas\w+|lower(?:ed)?|shorten\w*|lengthen\w*|brought forward|postponed|moved|pushed|prolonged"
    r"|cut|goes up|falls|becomes?|instead of|rather than"
    r"|in (?:lieu|place) of|no longer|henceforth|(?:shall|will|is|are) now|shall read|(?:new|revised))\b"
    r"|变更|修改|改为|更改|调整|延长|延期|延至|顺延|展期|续[签租约期展]|增加|追加|调[增减高低]|减少|核减|缩短"
    r"|提前至|[上下][调浮涨]|提高|降[低至为]|增至|删除|取消|不再"
)
_ANEW = re.compile(r"\b(?:now|further|additional|another|instead)\b")
_BACKGROUND = re.compile(
    r"^\W*(?:\w\W+)?(?:whereas|鉴于)|\b(?:wish(?:es)?|desires?|would like|intends?|has requested|have requested)"
    r"(?: now)? (?:to|that)\b"
    r"|\b(?:was|were|had been) (?:\w+ ){0,2}?(?:amended|extended|increased|renewed|assigned)|\bare parties to\b|拟|曾"
)
_AGREED = re.compile(
    r"now,? therefore|agree[sd]? as follows|it is (?:hereby )?agreed|达成如下|协议如下|约定如下"
)
_NOTHING_ELSE = re.compile(
    r"^\W*(?:\w+\W+){0,8}?(?:except|save) (?:as|to the extent|for)|all other (?:terms|provisions)|in all other respects"
    r"|(?:remains?|is|are|be) (?:unchanged|unaffected|the same)|\b(?:not|nothing)\b(?: \w+){0,5} "
    r"(?:amend|chang|affect|extend|alter|modif|increas)"
    r"|\bno change|capitali[sz]ed (?:terms|words)|counterparts|不变|其[他余]条款"
    r"|不(?:作|做|予|因.{0,12})(?:调整|变更|改变|延长)|仍[按为以]"
)
_LEADS_IN = re.compile(r"(?:[:—]|as follows\.?|following\.?|如下。?)$")
_SECTION = re.compile(
    r"\b(?:sections?|clauses?|articles?|paragraphs?|§) ?((?:\d+(?:\.\d+)*(?: ?\([a-z\d]{1,4}\))*(?:, | and |, and )?)+)"
    rf"|第({HAN_NUMBER}|\d+(?:\.\d+)*)条(?:第({HAN_NUMBER}|\d+(?:\.\d+)*)款)?"
)
_WHOLE = re.compile(
    r"entirety|in full|replaced|restated|to read|shall read|(?:修改|变更|改|替换)(?:为|如下) ?[:\"]"
)
_A_PIECE = re.compile(r"sentence|\bwords?\b|phrase|definition|\bline\b|(?:first|second|last) paragraph|句|中")
_ADDS = re.compile(
    r"\badd(?:ed|ing)?\b|\bnew (?:section|clause|article|paragraph)|insert(?:ed|ing)|增加|新增|增设"
)
_DELETES = re.compile(r"delet|remov|struck|删除|取消")
_REPLACES = re.compile(r"replac|substitut|insert|to read|restated|following|改为|如下")
_QUOTED = re.compile(r'"([^"]{1,600})"')
_OLD_TO_NEW = re.compile(
    r"replac|substitut|insert|chang|amended to|read|with|\bto\b|deemed|改为|改成|变更为|调整为|替换为"
)
_NEW_FOR_OLD = re.compile(
    r"^\W*(?:(?:is|are|shall be) (?:hereby )?(?:substituted|inserted) )?(?:for|in (?:place|lieu) of|instead of"
    r"|replaces)\b"
)

_THE_CONTRACT = rf"(?:the|this|that|said|our) (?:[\w-]+ ){{0,4}}?{CONTRACT}"
_CUES = {
    "expiry_date": r"(?<!during the )(?<!of the )(?<!for the )(?<!renewal )(?<!throughout the )(?<!during the initial )"
    r"(?<!of the initial )(?<!current )(?<!during the extended )(?<!during the extension )"
    r"(?<!for the extended )\bterm\b(?! loan| note| sheet)"
    r"|(?:expir\w+|maturity|termination|end|ending) date|date of expir\w+|\bduration of"
    r"|(?:contract|lease|licen[cs]e) period"
    rf"|{CONTRACT}(?: \([^)]*\))?,? (?:is|shall|will|has been|be)"
    r"(?: (?:be|hereby|now|further|instead|therefore|accordingly))* "
    r"(?:extended|renewed|continue|remain in|expire|end\b|run\b|terminate)"
    r"|\bit (?:is|shall|will|has been)(?: (?:be|hereby|now|instead))* (?:extended|renewed|continue|expire|end|run)\b"
    r"|\bit (?:now )?(?:expires|ends|runs)|(?:extend|renew) it\b|\bexpir(?:y|ation) (?:is|shall|of the)"
    r"|\bmaturity (?:is|shall)"
    rf"|{CONTRACT}(?: dated| of| no)[^;]{{0,100}}? (?:is|shall be|will be) (?:hereby )?(?:extended|renewed)"
    r"|》.{0,8}(?:延[长期]|顺延|续)"
    rf"|{CONTRACT} (?:now )?(?:expires|ends|continues|runs)|(?:extend|renew)(?:s|ing)? {_THE_CONTRACT}"
    rf"|(?:{CHINESE_CONTRACT}|租赁|服务|合作|许可|借款|贷款|经销|代理|委托|履行|授权|聘用)的?(?:有效)?期[限间]?"
    r"(?![满内])|有效期(?!内)|租期(?!内)|到期日"
    rf"|(?:终止|届满|截止)日|{CHINESE_CONTRACT}(?:续[签期展]|延[长期]|顺延|展期)|续[签租]",
    "renewal_term": r"renewal (?:term|period)s?|successive|automatic\w* (?:be )?(?:renew|exten)"
    r"|renews? automatically|续[约期展签]期限|自动(?:续|顺延|延)",
    "notice_period": r"notice period|period of notice|non-?renewal|(?:days|months?|weeks)\W{0,2} "
    r"(?:\w+ ){0,3}notice|notice (?:of|to|must|shall|required|at least|not less|no l)"
    r"|通知期|提前.{0,20}通知|[满期]前.{0,30}(?:通知|提出)",
    "contract_value": r"(?:total|aggregate|contract|purchase|maximum|overall|fixed|lump[ -]sum)(?: \w+){0,2}? "
    r"(?:price|sum|value|fees?|amount|consideration|charges|compensation|commitments?|cost)\b"
    r"|(?:loan|facility|principal|commitment) amount"
    rf"|not[ -]to[ -]exceed amount|{CHINESE_CONTRACT}的?(?:含税)?总?(?:价款?|金额|价格|额)|总(?:价款?|金额|额|费用)"
    r"|(?:借款|贷款)(?:金额|本金)|(?:费|费用|价款)(?:合计|共计)",
    "fees": r"\b(?:fees?|rent(?:al)?|salary|retainer|charges?|(?<!unit )price)\b|租金|服务费|费用|月薪|工资|许可费"
    r"|使用费",
    "governing_law": r"governed by|governing law|适用.{0,20}法律",
}
_CUE = {field: re.compile(words) for field, words in _CUES.items()}
_OTHER_MATTER = re.compile(
    r"warrant|deliver|invoice|insurance|liabilit|deposit|\bcure\b|remed|breach|payment terms|exclusivity"
    r"|confidential|surviv|audit"
    r"|milestone|completion|minimum|penalt|interest|late (?:fee|charge)|termination fee"
    r"|(?:amendment|extension|commitment|upfront) fee|attorney|expenses"
    r"|\boption\b|质保|保修|交[货付]|付款期|保证金|押金|违约金|保密|保险|验收|工期|单价|赔偿"
)
_PARTIAL = re.compile(
    r"\b(?:solely|only) (?:with respect to|in respect of|for|as to|in relation to|to)\b|\bonly(?:[,.]| is| shall| will)"
    r"|^\W*(?:\w\W+)?(?:provided,? (?:however,? )?that )?(?:with respect to|in respect of|as to|in relation to) "
    rf"(?!{_THE_CONTRACT}|the term|section|clause)|\bas to the\b"
    r"|(?:for|of) (?:the )?(?:product|site|module|phase|lot|territory|sow|statement of work|work order"
    r"|schedule) [a-z\d]\b"
    r"|仅(?:就|限|适用|针对|对)|(?<!本)(?:产品|门店|区域|地块|模块|型号|标段|站点|线路)[a-z\d]?的?.{0,4}"
    r"(?:期限|价|费|租金)"
)
_PART_OF_A_SUM = re.compile(
    r"under this (?:amendment|addendum)|(?:for|during) the (?:additional|extension|extended|renewal|new)\b"
    r"|本(?:补充)?协议项下|新增.{0,12}(?:费用|价款|金额)[为是:]|(?:续[签租期约]|延长|顺延)期[间内限]?[内的]?"
)
_FOR_A_TIME = re.compile(
    r"temporar|\b(?:for|during|in) (?:the )?(?:(?:calendar|contract|fiscal|lease|first|second|third|fourth|final) )*"
    r"(?:month of|months of|quarter|year \d|year of|year only|20\d\d\b)|\d{4}年(?:度|\d+月份?(?![\d份]))|第.年"
    r"|暂[时调]|临时"
)
_QUALIFIED = re.compile(
    r"\b(?!(?:The|This|Initial|Original|Current|New|Final|Scheduled|Stated|Agreement|Contract|Lease|Extended|Of"
    r"|Section|Revised|Amended|License|Licence|Subscription|Employment|Service)\b)[A-Z][a-z]+ \Z"
)
_OF_A_PART = re.compile(
    r" (?:of|for|applicable to) (?P<part>[^.;:\d]{2,70}?) (?:is|are|shall|will|to|by|until|through)\b"
)
_THE_WHOLE = re.compile(
    rf"\b(?:{CONTRACT}|term|services|work|premises|project|employment|engagement|years?|months?)\b"
)
_BARE_SUM = re.compile(r"\bthe (?:fees?|price|charges|rent)\b|(?:^|[、,:将的])(?:服务费用?|费用|租金|许可费)")
_CONDITIONAL = re.compile(
    r"^\W*(?:\w\W+)?(?:if|in the event|should|upon|once)\b|\b(?:subject to|conditional (?:up)?on|provided that"
    r"|only if)\b(?! (?:the terms|section|clause|earlier))|^.{0,6}[如若](?!下)|为前提"
)
_OPTIONAL = re.compile(
    r"\bmay\b(?! \d)|(?:has|have) (?:the|an) (?:right|option)|有权|可以?(?:续|延|提前|解除|终止)"
)
_OWN_END = re.compile(
    rf"(?:term of (?:{ITSELF})|(?:{ITSELF})(?:(?!{CONTRACT}|原合同).){{0,120}}?(?:expire|terminate|\bends?\b|until"
    r"|through|cease|lapse|有效期|终止|失效))"
)

_FROM = re.compile(
    r"(?:effective(?: as of| on| from)?|(?:with )?effect (?:from|on)|as (?:from|of)"
    r"|from(?: and (?:after|including))?|on (?:and|or) after"
    r"|(?:commenc|beginn|start)\w+(?: on| from)?)(?: the)? \Z|[自从]\Z"
)
_UNTIL = re.compile(
    r"(?:until|through|till|up to|to|ending(?: on)?|expiring(?: on)?)(?: and including)?(?: the)? \Z|[至到]\Z"
)
_DATED = re.compile(r"dated(?: as of)?(?: the)? \Z")
_OLD = re.compile(
    r"(?:\b(?:currently|presently|originally|previously|formerly|otherwise|due to|scheduled to|set to|was|were)\b"
    r"(?:(?!\bto\b(?! expire| end| terminate)|shall|\bis (?:hereby|extended|now)|\)|, ).){0,50}"
    r"|(?:instead of|rather than|in (?:lieu|place) of|and not|beyond)(?: on| the)? "
    r"|(?:original|prior|previous|current|existing)\b"
    r"(?:(?!\bto\b|\bby\b|\bnew\b|\bfor\b|until|through|shall|extended|increased).){0,60}"
    r"|(?:原定|原为|原约定|原于|由)(?:(?![变调改延增减缩续,]).){0,24})\Z"
)
_GIVES_WAY = re.compile(
    r"[^,;]{0,25}?(?:\bto |until |through |(?:变更|调整|修改|改|延长|缩短|增加|减少|提高|降低|[上下]调|调[增减]|延"
    r"|增|降)[为至到])"
)
_BY = re.compile(
    r"\b(?:by|additional|further|another|extra|(?:increase|decrease|reduction|credit|extension) of|in the amount of)"
    r"(?: (?:an?|the|sum|amount|total|of|period|term|additional|further))*[ :(]*\Z"
    r"|(?:extend|renew)\w*(?:(?!\bto\b|until).){0,70} for(?: (?:an?|one|period|term|of|additional|further|renewal))* \Z"
    r"|(?:增加|追加|调[增减]|减少|核减|[上下][调浮涨]|提高|降低|延长|延期|顺延|展期|缩短|续[签租期展约])"
    r"(?:(?![为至到,]).){0,8}\Z"
    r"|(?:增加|追加|减少|延长|续[签租期展约])的?(?:期限|金额|价款)为.{0,4}\Z"
)
_DOWN = re.compile(
    r"reduc|\bcut\b|falls|brought forward|decreas|lower|shorten|deduct|credit of|减|降|下[调浮]|缩短"
)
_RELATIVE = re.compile(
    r"increas|reduc|\bcut\b|falls|goes up|brought forward|prolong|postpon|decreas|extend|renew|rais|rise|lower"
    r"|shorten|additional|further|[增减加延续调降提缩涨浮]|展期"
)
_PERCENT = re.compile(rf"(\d+(?:\.\d+)?|{WORDS}) ?(?:%|per ?cent)|百分之({HAN_NUMBER})")
_PERIODS = {
    "month": r"per (?:calendar )?month|monthly|a month|each month|/ ?mo|每月|/月|月(?:租金|薪|服务费|费)",
    "quarter": r"per quarter|quarterly|每季|/季",
    "year": r"per (?:contract )?(?:year|annum)|annual|yearly|a year|each year|/ ?y|每年|/年|年(?:度|租金|薪|服务费|费)",
    "week": r"per week|weekly|每周",
    "day": r"per day|daily|每[日天]",
    "hour": r"per hour|hourly|每小时",
}
_PER_UNIT = re.compile(
    r" ?(?:per|/|each) ?(?!month|year|annum|quarter|week|day|hour|calendar|contract|mo\b|yr|[月年季])"
)
_NOTICE_AFTER = re.compile(
    r"\W{0,3}(?:of )?(?:\w+ ){0,3}notice| (?:before|prior|in advance|ahead)|[前内]?,?.{0,12}(?:通知|提出)"
)
_NOTICE_BEFORE = re.compile(
    r"(?:notice|通知期)(?:(?!successive|renew for).){0,200}\Z|(?:提前|[满期]前).{0,6}\Z"
)
_AT_WILL = re.compile(r"convenience|without cause|any ?time|any reason|随时|无需理由|任意解除")
_AGAINST_RENEWAL = re.compile(r"renew|end of the|expir|期满|届满|到期|续")
_NO_RENEWAL = re.compile(
    r"(?:not|no longer) (?:be )?(?:automatically )?renew|no (?:further |automatic )+renewal"
    r"|notice of non-?renewal of|不再?(?:自动)?续"
)
_ENDS = re.compile(
    rf"{CONTRACT}\b[^;]{{0,160}}?\b(?:is|are|shall|will|be)"
    r"(?: (?:be|hereby|stand|deemed|mutually|accordingly|therefore))* "
    r"(?:terminate|cancel|rescind|surrender|end\b|ended|cease|come to an end)"
    rf"|(?:terminat(?:e|es|ing|ion of)|cancels?|surrenders?|\bend) {_THE_CONTRACT}|{CONTRACT} (?:terminates|ends)"
    r"|termination (?:is|shall|will|takes) .{0,20}effect"
    rf"|(?:解除|终止).{{0,40}}(?:{CHINESE_CONTRACT}|》)|(?:{CHINESE_CONTRACT}|》).{{0,40}}(?:解除|终止)(?!日|后|前|之)"
)
_EARLY = re.compile(
    r"hereby (?:terminat|cancel)|(?:is|are) terminated|agree\w* to terminate|terminat\w+ early|early terminat"
    r"|mutual|提前(?:解除|终止)|同意.{0,30}(?:解除|终止)"
)
_AT_ONCE = re.compile(
    r"immediate|forthwith|hereby|date hereof|date of this|effective date|即日|(?:签[订署]|生效)之?日"
)
_NEW_PARTY = re.compile(
    r"(?P<assigns>\b(?:assigns|novates|transfers|(?:has|have) (?:assigned|transferred))\b(?<!and assigns)"
    r"|转让[给予至]|转移[给至])"
    r"|(?P<renamed>changed? (?:of |its |their )?(?:\w+ )?name|is now (?:known as|named|called)|更名为"
    r"|名称.{0,40}?变更为|主体.{0,40}?变更为)"
    r"|(?P<replaces>(?:is|be) (?:hereby )?substituted for|(?:replaces|shall replace|succeeds|in place of) "
    r"(?=.{0,80}\bas\b)|取代|承继)"
    r"|(?P<joins>(?:is|be) (?:hereby )?(?:added|joined) as a|becomes? a party|joins the)"
)
_LAW = re.compile(
    r"laws? of (?:the )?(?:(?:State|Commonwealth|Province) of )?([A-Z][a-z]+(?: (?:and )?[A-Z][a-z]+){0,2})"
    r"|适用(.{2,16}?)的?法律"
)


@dataclass(frozen=True)
class _Clause:
    """A sentence, or its part between semicolons, with what the lines above it have said."""

    text: str
    low: str
    order: DateOrder | None
    amending: bool
    topic: str
    """Its heading, and the instruction that it completes."""

    def has(self, field: str) -> bool:
        return bool(_CUE[field].search(self.low))

    def is_about(self, field: str, at: int) -> bool:
        """Whether, of all that the words before a value speak of, this field comes last."""
        cues = [cue.end() for cue in _CUE[field].finditer(self.low, 0, at)]
        others = [other.start() for other in _OTHER_MATTER.finditer(self.low, 0, at)]
        if cues:
            return (
                not others
                or others[-1] < cues[-1] - 40
                or bool(re.search(r"[,;] |,", self.low[others[-1] : cues[-1]]))
            )
        return not others and bool(_CUE[field].search(self.topic)) and not _OTHER_MATTER.search(self.topic)

    def is_of_a_part(self, field: str) -> bool:
        """As in "the Warranty Term", or "the term for the Berlin site"."""
        cue = _CUE[field].search(self.low)
        if not cue or not self.low.isascii():
            return False
        is_defined = re.match(r"(?:\w+ Date|Term)\b", self.text[cue.start() :]) and cue.start() > 12
        part = _OF_A_PART.match(self.low, cue.end())
        if part and not _THE_WHOLE.search(part["part"]):
            return True
        return bool(is_defined and ends_with(_QUALIFIED, self.text, cue.start()))

    def is_old(self, start: int, end: int) -> bool:
        gives_way = self.low.endswith(("from ", "from the ", '"'), 0, start) or not self.low.isascii()
        return bool(
            ends_with(_OLD, self.low, start)
            or (gives_way and _GIVES_WAY.match(self.low, end) and not self.is_new(start))
        )

    def is_new(self, start: int) -> bool:
        return self.low.endswith((" to ", " by "), 0, start) or bool(ends_with(_BY, self.low, start))

    def action(self, start: int) -> Action:
        if not (ends_with(_BY, self.low, start) and _RELATIVE.search(self.low)):
            return Action.SET
        verb = [*_RELATIVE.finditer(self.low, 0, start)][-1:]
        return (
            Action.DECREASE
            if _DOWN.search(self.low, max(0, verb[0].start() - 1) if verb else 0, start)
            else Action.INCREASE
        )


def changes_in(text: str, recital: Recital, order: DateOrder | None = None) -> list[Change]:
    """In the order of the text. Their quotes have no page or clause yet."""
    order = order or date_order_of(text)
    said = [
        each for each in sentences_of(text) if len(each.low) <= _LONGEST_SENTENCE or _CHANGES.search(each.low)
    ]
    agreed = next(
        (each.span.start for each in said if each.span.start < 6000 and _AGREED.search(each.low)), 0
    )
    body = [each for each in said if each.span.start >= agreed]
    found: list[Change] = []
    own_end = None
    for sentence, lead, heading in _in_context(text, body):
        if (
            _BACKGROUND.search(sentence.low)
            and not lead
            and "agree" not in sentence.low.replace("agreement", "")
        ):
            continue
        if not lead and _OWN_END.search(sentence.low) and not re.search(r"extend|延长", sentence.low):
            own_end = own_end or _last_day(sentence, recital, order)
            continue
        found += _of_sentence(text, sentence, lead, heading, recital, order)
    found += _rewrites(text, body)
    if recital.kind is Kind.TERMINATION and not any(
        each.field in (ENDED, "automatic_renewal") for each in found
    ):
        found.append(Change(Action.UNCLEAR, ENDED, quote=_quote(text, (body or said)[0].span)))
    if recital.kind is Kind.ASSIGNMENT and not any(each.field == "parties" for each in found):
        found.append(Change(Action.UNCLEAR, "parties", quote=_quote(text, (body or said)[0].span)))
    if len(implied := [each for each in found if each.field == ENDED and each.value]) == 1:
        found = [
            replace(each, doubt=None) if each is implied[0] and each.doubt == _IMPLIED else each
            for each in found
        ]
    lasting = ("expiry_date", "term", ENDED)
    return [each if each.until or each.field in lasting else replace(each, until=own_end) for each in found]


def values_in(words: str, like: Json) -> list[Json]:
    """The values that some words state, of the same type as `like`. Nothing for a text."""
    if isinstance(like, dict) and "amount" in like:
        return [like | _sum(each.amount, each.currency or like.get("currency")) for each in amounts(words)]
    if Duration.parse(like) is not None:
        return [each.value for each in durations(words)]
    if isinstance(like, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", like):
        return [each.value for each in dates(words)]
    if type(like) in (int, float):
        # "Thirty (30)" is one number.
        return [*dict.fromkeys(_sum(each.value, None)["amount"] for each in numbers(words))]
    return []


def fee_period(low: str) -> str | None:
    return next((per for per, words in _PERIODS.items() if re.search(words, low)), None)


def percent_in(low: str) -> float | None:
    match = _PERCENT.search(low)
    return float(value_of(match[1] or match[2])) if match else None


def speaks_of_itself(quote: str) -> bool:
    """Whether an amendment's sentence is about the amendment, or tells the background, and so changes nothing."""
    low = fold(one_line(quote))
    return bool(_BACKGROUND.search(low) or re.match(rf"\W*(?:[\d.]+ )?(?:[\w ]+\. )?(?:{ITSELF})", low))


def _sum(amount: Json, currency: str | None) -> dict[str, Json]:
    return {"amount": int(amount) if amount == int(amount) else float(amount), "currency": currency}


def _quote(text: str, span: Span) -> Quote:
    return Quote(span.of(text), *span)


def _in_context(text: str, body: Sequence[Sentence]) -> Iterator[tuple[Sentence, Sentence | None, str]]:
    """Each sentence, with the instruction whose new wording it is part of, and the heading over it."""
    lead: Sentence | None = None
    heading, quoted, first = "", False, False
    for each in body:
        starts_a_line = not text[max(0, each.span.start - 12) : each.span.start].rpartition("\n")[2].strip()
        marker = marker_at(each.text)
        numbered = marker is not None and (starts_a_line or not quoted)
        if lead and not first and not quoted and numbered and not each.low.startswith("("):
            lead = None
        if lead and each.span.start - lead.span.end > _LONGEST_REWRITE:
            lead, quoted = None, False
        if numbered and not lead and not each.low.startswith("("):
            heading = ""
        yield each, lead, heading
        if lead and (first or quoted) and each.low.count('"') % 2:
            quoted = not quoted
        if lead and not quoted and each.low.rstrip(".。").endswith('"'):
            lead = None
        first = False
        if len(each.low) < (60 if each.low.isascii() else 16) and not re.search(
            r"\b(?:is|shall|will|are)\b|。", each.low
        ):
            heading = each.low
        general = re.search(r"agree|达成", each.low.replace("agreement", "")) and not _SECTION.search(
            each.low
        )
        instructs = _CHANGES.search(each.low) or _ADDS.search(each.low)
        if (
            instructs
            and not general
            and not quoted
            and (_LEADS_IN.search(each.low) or each.low.count('"') % 2)
        ):
            lead, quoted = each, bool(each.low.count('"') % 2)
            first = not quoted


def _sections(low: str) -> tuple[str, ...]:
    found: list[str] = []
    for match in _SECTION.finditer(low):
        if re.match(r" (?:of this (?:amendment|addendum|letter)|hereof|above|below)", low[match.end() :]):
            continue
        if match[1]:
            found += re.findall(r"\d+(?:\.\d+)*(?:\([a-z\d]+\))*", match[1].replace(" (", "("))
        else:
            parts = [
                part if part[0].isdigit() else str(value_of(part)) for part in match.groups()[1:] if part
            ]
            found.append(parts[-1] if "." in parts[-1] else ".".join(parts))
    return tuple(found)


def _rewrites(text: str, body: Sequence[Sentence]) -> Iterator[Change]:
    """Each passage that amends, so that the terms which the base states in the same clause can be checked."""
    wording: dict[Sentence, Span] = {}
    for sentence, lead, _ in _in_context(text, body):
        if lead:
            wording[lead] = Span(lead.span.start, sentence.span.end)
        if (
            _CHANGES.search(sentence.low)
            and not _NOTHING_ELSE.search(sentence.low)
            and not _BACKGROUND.search(sentence.low)
        ):
            wording[sentence] = sentence.span
    for sentence, span in wording.items():
        instruction = (
            re.split(r":|(?<=follows)|(?<=following)|(?<=to read)", sentence.low)[0]
            if '"' in sentence.low or ":" in sentence.low
            else sentence.low
        )
        instruction = instruction if _CHANGES.search(instruction) else sentence.low
        only_adds = _ADDS.search(instruction) and not re.search(r"delet|replac|remov|删除", instruction)
        sections = () if only_adds or _replacements(sentence) else _sections(instruction)
        deletes = (
            _DELETES.search(instruction) and not _REPLACES.search(sentence.low) and span == sentence.span
        )
        whole = (deletes or _WHOLE.search(sentence.low)) and not _A_PIECE.search(instruction)
        new = "" if deletes and whole else span.of(text)
        yield Change(Action.REWRITE, None, new, _quote(text, span), sections=sections, partial=not whole)


def _replacements(sentence: Sentence) -> list[tuple[str, str]]:
    """Each pair of old and new words in quotation marks."""
    quoted, pairs = [*_QUOTED.finditer(sentence.low)], []
    while len(quoted) > 1:
        first, second = quoted[:2]
        between = sentence.low[first.end() : second.start()]
        words = [sentence.text[each.start(1) : each.end(1)] for each in (first, second)]
        is_a_name = re.search(
            r"(?:definition of|defined term|the term|\((?:the )?|entitled|headed) ?\Z",
            sentence.low[: first.start()],
        )
        if is_a_name or len(between) > 160 or sentence.low.startswith(")", first.end()):
            del quoted[0]
        elif _NEW_FOR_OLD.match(between):
            pairs.append((words[1], words[0]))
            del quoted[:2]
        elif _OLD_TO_NEW.search(between) and _CHANGES.search(sentence.low):
            pairs.append((words[0], words[1]))
            del quoted[:2]
        else:
            del quoted[0]
    return pairs


def _of_sentence(
    text: str,
    sentence: Sentence,
    lead: Sentence | None,
    heading: str,
    recital: Recital,
    order: DateOrder | None,
) -> Iterator[Change]:
    quote = _quote(text, sentence.span)
    sections = _sections(sentence.low) or (_sections(lead.low) if lead else ())
    topic = f"{heading} {lead.low if lead else ''}"
    pairs = _replacements(sentence)
    if pairs:
        since, until = _period(
            _Clause(sentence.text, _QUOTED.sub(lambda m: " " * len(m[0]), sentence.low), order, True, "")
        )
        for old, new in pairs:
            yield Change(
                Action.REPLACE,
                None,
                new,
                quote,
                old,
                sections,
                since,
                until,
                bool(_PARTIAL.search(sentence.low)),
            )
    offsets = [
        0,
        *(
            m.end()
            for m in re.finditer(
                r";|,(?= (?:provided|but|except that|save that)\b)|,(?=但|其[他余])", sentence.low
            )
        ),
        len(sentence.low),
    ]
    for start, end in pairwise(offsets):
        low = sentence.low[start:end]
        if (
            _NOTHING_ELSE.search(low)
            and not lead
            and not re.search(r"(?:is|are|be) (?:hereby )?(?:extended|increased|reduced)", low)
        ):
            continue
        clause = _Clause(
            sentence.text[start:end],
            low,
            order,
            bool(lead or _CHANGES.search(low) or _ANEW.search(low)),
            topic,
        )
        ended = [] if lead else [*_ending(clause, recital)]
        read = ended or [
            *_ends(clause, recital),
            *_periods(clause),
            *_sums(clause),
            *_law(clause),
            *_parties(clause),
        ]
        if not read and not pairs:
            read = [*_from_to(clause)]
        if not ended and clause.amending and not _LEADS_IN.search(low):
            read += _unread(clause, read, bool(lead))
        if not read and not pairs and _CHANGES.search(low):
            read = [*_stray(clause, recital)]
        conditional = "It depends on a condition." if _CONDITIONAL.search(low) else None
        for each in read:
            if each.doubt == ONLY_STATED and (recital.kind is not Kind.AMENDMENT or re.search(ITSELF, low)):
                continue
            since, until = (None, None) if each.field in ("expiry_date", "term", ENDED) else _period(clause)
            yield replace(
                each,
                quote=quote,
                sections=sections,
                since=since,
                until=until,
                partial=each.partial or _is_partial(each, clause, lead, timed=bool(until)),
                doubt=each.doubt or conditional,
            )


def _is_partial(change: Change, clause: _Clause, lead: Sentence | None, timed: bool) -> bool:
    if change.field == "parties":
        return False
    is_sum = change.field in ("contract_value", "fees")
    if (
        is_sum
        and change.field == "contract_value"
        and change.action is Action.SET
        and _PART_OF_A_SUM.search(clause.low)
    ):
        return True
    if timed:  # "Only from March to May" is applied for that time.
        return change.field in _CUE and clause.is_of_a_part(str(change.field))
    of_a_part = change.field in _CUE and clause.is_of_a_part(str(change.field))
    return bool(
        of_a_part
        or _PARTIAL.search(clause.low)
        or (lead and _PARTIAL.search(lead.low))
        or (is_sum and _FOR_A_TIME.search(clause.low))
    )


def _stray(clause: _Clause, recital: Recital) -> Iterator[Change]:
    """A value in a sentence that changes something, where no term was recognised. It may be that of any."""
    low = clause.low
    if _OTHER_MATTER.search(low) or _OPTIONAL.search(low):
        return
    days = [
        each
        for each in dates(clause.text)
        if date.fromisoformat(each.value) > (recital.day or date.min)
        and not (ends_with(_FROM, low, each.start) or _is_a_deadline(low, each))
    ]
    lengths = durations(clause.text)
    if days or (lengths and re.search(r"exten|renew|延|续", low)):
        yield Change(Action.UNCLEAR, "expiry_date", partial=True)
    elif lengths and re.search(r"notice|通知", low):
        yield Change(Action.UNCLEAR, "notice_period", partial=True)
    if any(not _PER_UNIT.match(low, each.end) for each in amounts(clause.text)):
        yield Change(Action.UNCLEAR, "fees" if fee_period(low) else "contract_value", partial=True)


def _is_a_deadline(low: str, day: DateMention) -> bool:
    return bool(
        re.search(r"(?:\bby|before|later than|prior to) \Z", low[: day.start])
        or re.match(r"之?前|签", low[day.end :])
    )


def _period(clause: _Clause) -> tuple[date | None, date | None]:
    """From when, and until when, a change other than that of the end date applies."""
    since = until = None
    about_the_end = clause.has("expiry_date")
    for each in dates(clause.text, clause.order):
        if ends_with(_FROM, clause.low, each.start) and not ends_with(_DATED, clause.low, each.start):
            opens = not about_the_end or not _CUE["expiry_date"].search(clause.low, 0, each.start)
            since = since or (date.fromisoformat(each.value) if opens else None)
        elif ends_with(_UNTIL, clause.low, each.start) and not about_the_end:
            until = date.fromisoformat(each.value)
    return since, until


def _last_day(sentence: Sentence, recital: Recital, order: DateOrder | None) -> date | None:
    days = [each for each in dates(sentence.text, order) if not ends_with(_FROM, sentence.low, each.start)]
    later = [day for each in days if (day := date.fromisoformat(each.value)) > (recital.day or date.min)]
    if later:
        return later[-1]
    lengths = [Duration.parse(each.value) for each in durations(sentence.text)]
    return lengths[0].last_day(recital.day) if lengths and lengths[0] and recital.day else None


def _ending(clause: _Clause, recital: Recital) -> Iterator[Change]:
    low = clause.low
    if _NO_RENEWAL.search(low) and not re.search(
        r"unless|if |notice (?:period|required)|[如若未]|提前|通知期", low
    ):
        yield from (Change(Action.SET, "automatic_renewal", False), *_ends(clause, recital))
        return
    if (
        not _ENDS.search(low)
        or _OPTIONAL.search(low)
        or re.search(
            r"surviv|\bunless\b|(?:upon|after|following) (?:the )?(?:termination|expir)|[除止]后", low
        )
    ):
        return
    if not (recital.kind is Kind.TERMINATION or _EARLY.search(low)) or (
        _CONDITIONAL.search(low) and recital.kind is not Kind.TERMINATION
    ):
        return
    days = [
        each
        for each in dates(clause.text, clause.order)
        if date.fromisoformat(each.value) not in recital.days
        and not ends_with(_DATED, low, each.start)
        and not ends_with(_OLD, low, each.start)
    ]
    if days:
        yield Change(Action.SET, ENDED, days[0].value, doubt=_either_way(days[0].other))
    elif recital.day and (
        length := next((Duration.parse(each.value) for each in durations(clause.text)), None)
    ):
        last = length.last_day(recital.day, counts_first_day=False)
        yield Change(
            Action.SET, ENDED, str(last), doubt=f"It is counted from {recital.day}, the notice's own date."
        )
    elif recital.day and _AT_ONCE.search(low) and "termination date" not in low:
        yield Change(Action.SET, ENDED, str(recital.day), doubt=_IMPLIED)
    else:
        yield Change(Action.UNCLEAR, ENDED)


def _either_way(other: str | None) -> str | None:
    return other and f"The date can also be read as {other}."


def _ends(clause: _Clause, recital: Recital) -> Iterator[Change]:
    """A new end date, or else a new length or an extension."""
    low, field = clause.low, "expiry_date"
    cue = _CUE[field].search(low)
    starts, ends = None, []
    for each in dates(clause.text, clause.order):
        day = date.fromisoformat(each.value)
        if ends_with(_FROM, low, each.start) or low.startswith("起", each.end):
            starts = day if cue and each.start > cue.start() else starts
        elif day in recital.days or ends_with(_DATED, low, each.start) or _is_a_deadline(low, each):
            continue
        elif clause.is_about(field, each.start) and not clause.is_old(each.start, each.end):
            ends += [each] if clause.amending or day > (recital.day or day) else []
    if _OPTIONAL.search(low, 0, ends[-1].start if ends else len(low)):
        return
    if not ends:
        yield from _length(clause, starts)
        return
    doubt = _either_way(ends[-1].other)
    if len({each.value for each in ends}) > 1:
        doubt = "More than one end date is given."
    elif re.search(r"(?:earlier|earliest|later|latest) (?:to occur |date )?of|whichever", low):
        doubt = "It may end at another event instead."
    yield Change(Action.SET, field, ends[-1].value, doubt=doubt)


def _length(clause: _Clause, starts: date | None) -> Iterator[Change]:
    low, renews = clause.low, automatic_renewal_in(clause.low)
    if not clause.amending or (clause.has("renewal_term") and not clause.has("expiry_date")):
        return
    for each in durations(clause.text):
        is_notice = _CUE["notice_period"].search(low, 0, each.start) or (
            _NOTICE_AFTER.match(low, each.end) and clause.has("notice_period")
        )
        if is_notice or (renews and each.start > renews.start()) or clause.is_old(each.start, each.end):
            continue
        if clause.is_about("expiry_date", each.start):
            action = clause.action(each.start)
            if starts and action is not Action.DECREASE:
                # Whether that is the old term's last day or the new one's first is told from the contract.
                yield Change(Action.INCREASE, "expiry_date", each.value, old=str(starts), doubt=each.doubt)
            else:
                yield Change(
                    action, "term" if action is Action.SET else "expiry_date", each.value, doubt=each.doubt
                )
            return


def _periods(clause: _Clause) -> Iterator[Change]:
    """Notice periods, and the length of a renewal."""
    low = clause.low
    renews = automatic_renewal_in(low)
    if renews and clause.amending and not _DELETES.search(low) and re.search(r"shall|will|renews|自动", low):
        yield Change(Action.SET, "automatic_renewal", True)
    old = None
    for each in durations(clause.text):
        before = ends_with(_NOTICE_BEFORE, low, each.start, 210)
        is_notice = (clause.has("notice_period") and (before or _NOTICE_AFTER.match(low, each.end))) or (
            not clause.has("expiry_date")
            and not clause.has("renewal_term")
            and clause.is_about("notice_period", each.start)
        )
        if (
            is_notice
            and re.search(r"breach|default|\bcure|for cause|audit|inspect|price|insur|违约|检查|调价", low)
            and not _AGAINST_RENEWAL.search(low)
        ):
            continue
        if is_notice:
            about = f"{low} {clause.topic}"
            at_will = _AT_WILL.search(about) and not _AGAINST_RENEWAL.search(low)
            field = "termination_notice" if at_will else "notice_period"
            if not re.search(
                r"terminat|renew|expir|notice period|period of notice|解除|终止|续|期满|通知期", about
            ):
                continue
        elif (cue := renews or _CUE["renewal_term"].search(low)) and each.end > cue.start():
            field = "renewal_term"
        else:
            continue
        if clause.is_old(each.start, each.end):
            old = clause.text[each.start : each.end]
        else:
            action = clause.action(each.start) if field != "renewal_term" or not renews else Action.SET
            doubt = each.doubt or (None if clause.amending else ONLY_STATED)
            yield Change(action, field, each.value, old=old, doubt=doubt)


def _sums(clause: _Clause) -> Iterator[Change]:
    low, old = clause.low, None
    if re.search(r"net change|previously authori[sz]ed|prior to this", low) and len(amounts(clause.text)) < 2:
        return
    for each in amounts(clause.text):
        near = low[max(0, each.start - 60) : each.end + 30]
        per = fee_period(low[each.end : each.end + 20]) or fee_period(near)
        is_total = clause.is_about("contract_value", each.start) and not (
            per and not re.search(r"total|总", near)
        )
        is_total = is_total or bool(
            re.search(r"(?:total|合计|共计)(?: of)? ?.{0,3}\Z", low[: each.start])
            and clause.has("contract_value")
        )
        if _PER_UNIT.match(low, each.end) or not (is_total or clause.is_about("fees", each.start)):
            continue
        if clause.is_old(each.start, each.end) or re.search(
            r"(?:net change|previously authori[sz]ed)[^$]{0,60}\Z", low[: each.start]
        ):
            old = clause.text[each.start : each.end]
            continue
        if not (clause.amending or is_total or per) or re.search(
            r"(?:of which|including|其中|税额?|tax of)[^,]{0,30}\Z", low[: each.start]
        ):
            continue
        action, value = clause.action(each.start), _sum(each.amount, each.currency)
        if is_total or not per:
            if is_total:
                yield Change(action, "contract_value", value, old=old, doubt=each.doubt)
            elif _CHANGES.search(low):
                partial = not (_BARE_SUM.search(low) or old) or clause.is_of_a_part("fees")
                yield Change(
                    action, "contract_value", value, old=old, partial=partial, doubt=MAY_BE_ANOTHER_SUM
                )
        else:
            yield Change(action, "fees", value | {"per": per}, old=old, doubt=each.doubt)
    for percent in _PERCENT.finditer(low) if not amounts(clause.text) else ():
        field = next(
            (name for name in ("contract_value", "fees") if clause.is_about(name, percent.start())), None
        )
        action = clause.action(low.rfind("by ", 0, percent.start()) + 3 if " by " in low else percent.start())
        if field and action is not Action.SET:
            yearly = (
                "It may be repeated."
                if re.search(r"each (?:year|anniversary)|annually|per annum|每年|逐年", low)
                else None
            )
            yield Change(action, field, {"percent": percent_in(percent[0])}, doubt=yearly)


def _law(clause: _Clause) -> Iterator[Change]:
    if (
        clause.amending
        and clause.is_about("governing_law", len(clause.low))
        and not re.search(ITSELF, clause.low)
    ):
        places = [m for m in _LAW.finditer(clause.text) if not ends_with(_OLD, clause.low, m.start())]
        if places:
            yield Change(Action.SET, "governing_law", places[-1][1] or places[-1][2])


def _parties(clause: _Clause) -> Iterator[Change]:
    """The words that name the party who goes, and those that name the one who comes."""
    match = _NEW_PARTY.search(clause.low)
    if (
        not match
        or _OPTIONAL.search(clause.low)
        or re.search(r"\b(?:not|neither)\b|不得", clause.low[: match.start()])
    ):
        return
    before, after = clause.text[: match.start()], clause.text[match.end() :]
    if match["assigns"]:
        whole = re.search(rf"{CONTRACT}|{CHINESE_CONTRACT}|》", clause.low)
        if whole and re.search(r"obligations|interest|rights|novat|权利", clause.low):
            yield Change(Action.REPLACE, "parties", after, old=before)
    elif match["renamed"]:
        old, to, new = (
            re.split(r"( to |为)", match[0] + after + " to ", maxsplit=1)
            if match[0][-1] != "为"
            else (match[0], "", after)
        )
        yield Change(
            Action.REPLACE,
            "parties",
            new or after,
            old=f"{old} {before}" if to and "from" in old else before + old,
        )
    elif match["replaces"]:
        yield Change(Action.REPLACE, "parties", before, old=after)
    else:
        yield Change(Action.INCREASE, "parties", before)


def _from_to(clause: _Clause) -> Iterator[Change]:
    """ "The period in Section 12 goes from 90 days to 60": the old value tells which term that is."""
    for mentions in (dates(clause.text, clause.order), durations(clause.text), amounts(clause.text)):
        if clause.amending and len(mentions) == 2 and not _OTHER_MATTER.search(clause.low):
            old, new = mentions if clause.is_old(mentions[0].start, mentions[0].end) else mentions[::-1]
            if clause.is_old(old.start, old.end):
                yield Change(
                    Action.REPLACE,
                    None,
                    clause.text[new.start : new.end],
                    old=clause.text[old.start : old.end],
                )


def _unread(clause: _Clause, read: Sequence[Change], is_new_wording: bool) -> list[Change]:
    """The terms that a clause touches, and of which no value was read."""
    low, unread = clause.low, []
    hidden = redactions(clause.text)
    fields = {each.field for each in read}
    if None in fields or (_QUOTED.search(low) and len(_QUOTED.findall(low)) > 1):
        return []
    for field in _CUES:
        cue = _CUE[field].search(low)
        is_read = field in fields or fields & _READ_WITH.get(field, set())
        if (
            not cue
            or is_read
            or not clause.is_about(field, cue.end())
            or (field == "governing_law" and re.search(ITSELF, low))
        ):
            continue
        if any(
            span.end > cue.start() - 30
            and clause.is_about(field, max(span.start, cue.end()))
            and span.start < cue.end() + 120
            for span in hidden
        ):
            unread.append(Change(Action.REDACTED, field))
        elif (
            not is_new_wording
            and not _OPTIONAL.search(low)
            and _CHANGES.search(low, max(0, cue.start() - 40), cue.end() + 90)
            and len(low) > (30 if low.isascii() else 10)
        ):
            unread.append(Change(Action.UNCLEAR, field))
    return unread


_READ_WITH = {
    "expiry_date": {"term", "renewal_term", "automatic_renewal", "notice_period"},
    "renewal_term": {"automatic_renewal", "notice_period", "expiry_date"},
    "notice_period": {"termination_notice", "automatic_renewal"},
    "fees": {"contract_value"},
    "contract_value": {"fees"},
}
"""The words for one term turn up in a change of these others."""
