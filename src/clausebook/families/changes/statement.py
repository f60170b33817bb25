"""A sentence of an amendment: which term it speaks of, and whether a value in it is the old one or the new."""

import re
from dataclasses import dataclass

from clausebook.families.amendment import Action
from clausebook.families.wording import (
    CHINESE_CONTRACT,
    CONTRACT,
    ends_with,
)
from clausebook.text.dates import DateMention, DateOrder

CHANGES = re.compile(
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
DELETES = re.compile(r"delet|remov|struck|删除|取消")
THE_CONTRACT = rf"(?:the|this|that|said|our) (?:[\w-]+ ){{0,4}}?{CONTRACT}"
CUES = {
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
    rf"|{CONTRACT} (?:now )?(?:expires|ends|continues|runs)|(?:extend|renew)(?:s|ing)? {THE_CONTRACT}"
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
CUE = {field: re.compile(words) for field, words in CUES.items()}
OTHER_MATTER = re.compile(
    r"warrant|deliver|invoice|insurance|liabilit|deposit|\bcure\b|remed|breach|payment terms|exclusivity"
    r"|confidential|surviv|audit"
    r"|milestone|completion|minimum|penalt|interest|late (?:fee|charge)|termination fee"
    r"|(?:amendment|extension|commitment|upfront) fee|attorney|expenses"
    r"|\boption\b|质保|保修|交[货付]|付款期|保证金|押金|违约金|保密|保险|验收|工期|单价|赔偿"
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
CONDITIONAL = re.compile(
    r"^\W*(?:\w\W+)?(?:if|in the event|should|upon|once)\b|\b(?:subject to|conditional (?:up)?on|provided that"
    r"|only if)\b(?! (?:the terms|section|clause|earlier))|^.{0,6}[如若](?!下)|为前提"
)
OPTIONAL = re.compile(
    r"\bmay\b(?! \d)|(?:has|have) (?:the|an) (?:right|option)|有权|可以?(?:续|延|提前|解除|终止)"
)
FROM = re.compile(
    r"(?:effective(?: as of| on| from)?|(?:with )?effect (?:from|on)|as (?:from|of)"
    r"|from(?: and (?:after|including))?|on (?:and|or) after"
    r"|(?:commenc|beginn|start)\w+(?: on| from)?)(?: the)? \Z|[自从]\Z"
)
DATED = re.compile(r"dated(?: as of)?(?: the)? \Z")
OLD = re.compile(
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
NOTICE_AFTER = re.compile(
    r"\W{0,3}(?:of )?(?:\w+ ){0,3}notice| (?:before|prior|in advance|ahead)|[前内]?,?.{0,12}(?:通知|提出)"
)


@dataclass(frozen=True)
class Statement:
    """A sentence, or its part between semicolons, with what the lines above it have said."""

    text: str
    low: str
    order: DateOrder | None
    amending: bool
    topic: str
    """Its heading, and the instruction that it completes."""

    def has(self, field: str) -> bool:
        return bool(CUE[field].search(self.low))

    def is_about(self, field: str, at: int) -> bool:
        """Whether, of all that the words before a value speak of, this field comes last."""
        cues = [cue.end() for cue in CUE[field].finditer(self.low, 0, at)]
        others = [other.start() for other in OTHER_MATTER.finditer(self.low, 0, at)]
        if cues:
            return (
                not others
                or others[-1] < cues[-1] - 40
                or bool(re.search(r"[,;] |,", self.low[others[-1] : cues[-1]]))
            )
        return not others and bool(CUE[field].search(self.topic)) and not OTHER_MATTER.search(self.topic)

    def is_of_a_part(self, field: str) -> bool:
        """As in "the Warranty Term", or "the term for the Berlin site"."""
        cue = CUE[field].search(self.low)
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
            ends_with(OLD, self.low, start)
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


def is_a_deadline(low: str, day: DateMention) -> bool:
    return bool(
        re.search(r"(?:\bby|before|later than|prior to) \Z", low[: day.start])
        or re.match(r"之?前|签", low[day.end :])
    )
