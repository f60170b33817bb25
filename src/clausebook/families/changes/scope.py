"""Whether a change is for the whole contract and for good, or for a part, for a time or on a condition."""

import re
from datetime import date

from clausebook.families.amendment import Action, Change, Recital
from clausebook.families.changes.cues import CUES, IN_ALL, THE_CONTRACT
from clausebook.families.changes.statement import Statement
from clausebook.families.wording import CONTRACT, ITSELF, ends_with
from clausebook.text.dates import MONTH
from clausebook.text.durations import Duration
from clausebook.text.patterns import lazy

ON_A_CONDITION = "It depends on a condition."

_PARTIAL = lazy(
    r"\b(?:solely|only) (?:with respect to|in respect of|for|as to|in relation to|to)\b|\bonly(?:[,.]| is| shall| will)"
    r"|^\W*(?:\w\W+)?(?:provided,? (?:however,? )?that )?(?:with respect to|in respect of|as to|in relation to) "
    rf"(?!{THE_CONTRACT}|the term|section|clause)|\bas to the\b|\bbut (?:no other|not for)\b"
    rf"|(?:extended|renewed|increased|reduced)\b[^;]{{0,60}}? (?:with respect to|in respect of) (?!{THE_CONTRACT})"
    r"|(?:for|of) (?:the )?(?:product|site|module|phase|lot|territory|schedule) (?:no\. )?[a-z\d]\b"
    r"|仅(?!此)|(?<!本)(?:产品|门店|区域|地块|模块|型号|标段|站点|线路)[a-z\d]?的?.{0,4}(?:期限|价|费|租金)"
)
_NO_PART = (
    r"(?!(?:the |an? |all |such |this |good )?(?:\w+ )?(?:avoidance|purposes?|consideration|valuable|clarity|sake"
    r"|reasons?|terms?"
    r"|period|same|remainder|rest|services|work|extension|renewal|additional|further|agreement|contract|value|year)\b)"
)
_FOR_A_PART = lazy(
    rf"^\W*(?:[\d.]+ )?for {_NO_PART}[a-z][^,\d]{{2,50}},|(?<=\d) for {_NO_PART}the [a-z ]{{2,40}}\.?$"
    r"|(?:^|[、,])(?:就|关于|针对|对于)(?![^,]{0,12}(?:合同|协议|》|事宜))[^,]{2,20},"
)
_PART_OF_A_SUM = lazy(
    r"(?:under|of|for) this (?:amendment|addendum|change order|variation)"
    r"|(?:for|during) (?:the|this|such) (?:additional|extension|extended|renewal|new|extra|second|third)\b"
    r"|本(?:补充)?协议的?(?:项下|总?金额|总?价)|本次(?!调[增减]|增加).{0,8}(?:金额|价款|费用)为(?!.*后)"
    r"|新增.{0,12}(?:费用|价款|金额)[为是:]"
    r"|(?:续[签租期约]|延长|顺延)期[间内限]?[内的]"
)
_IN_ALL = lazy(rf"{IN_ALL}|cumulative|累计|[更整加]后")
_FOR_A_TIME = lazy(
    r"temporar|\b(?:for|during|in) (?:the )?(?:(?:calendar|contract|fiscal|lease|first|second|third|fourth|final"
    r"|next) )*"
    rf"(?:months? of|quarter|year \d|year of|year only|20\d\d\b|{MONTH}(?! \d\d?,)"
    r"|(?:[\w-]+ )(?:\(\d+\) )?(?:months|weeks)\b)"
    r"|\d{4}年(?:度|第.季度|\d+月份?(?![\d份]))|第.年|暂[时调]|临时"
)
_IN_THE_EXTENSION = lazy(
    r"(?:for|during|of) (?:the|this|such) (?:\w+ )?(?:extension|extended|renewal) (?:term|period)"
    r"|(?:续[签租期约]|延长|顺延)的?(?:租赁)?期"
)
_CONDITIONAL = lazy(
    r"^\W*(?:\w\W+)?(?:should|once|upon(?! (?:the )?(?:execution|expir|sign|effective|termination)))\b"
    r"|\bif\b(?! any| applicable| not)(?<!as if)|in the event|(?:so|as) long as"
    r"|\b(?:subject to|(?:conditional|contingent) (?:up)?on|provided that|on condition)\b"
    r"(?! (?:the terms|the provisions|section|clause|article|earl|its terms|terminat))"
    r"|(?:^|[、,])(?:[如若]|倘)(?!下)|为前提"
)
_OWN_END = lazy(
    rf"(?:term of (?:{ITSELF})|(?:{ITSELF})(?:(?!{CONTRACT}|原合同).){{0,120}}?(?:expire|terminate|\bends?\b|until"
    r"|through|cease|lapse|有效期|终止|失效))"
)
_UNTIL = lazy(
    r"(?:until|through|till|up to|to|ending(?: on)?|expiring(?: on)?)(?: and including)?(?: the)? \Z|[至到]\Z"
)


def ends_itself(low: str) -> bool:
    """Whether a sentence says when the amendment ends, which is not when the contract does."""
    return bool(_OWN_END.search(low)) and not re.search(r"extend|延长", low)


def is_conditional(low: str) -> bool:
    return bool(_CONDITIONAL.search(low))


def is_for_a_part(low: str) -> bool:
    return bool(_PARTIAL.search(low))


def is_for_a_time(low: str) -> bool:
    return bool(_FOR_A_TIME.search(low))


def starts_with_the_extension(low: str) -> bool:
    return bool(_IN_THE_EXTENSION.search(low))


def is_partial(change: Change, statement: Statement, instruction: str, timed: bool) -> bool:
    """`timed` is for one with a last day: "only from March to May" is applied for that time."""
    field, low = str(change.field), statement.low
    if field == "contract_value" and change.action is Action.SET and _PART_OF_A_SUM.search(low):
        return not (
            statement.sums and _IN_ALL.search(low) and statement.sums[-1].amount == change.value["amount"]
        )
    cue = "expiry_date" if field == "term" else field
    if (
        cue in CUES
        and statement.is_of_a_part(cue)
        and not (field == "fees" and starts_with_the_extension(low))
    ):
        return True
    if timed or field == "parties":
        return False
    if _FOR_A_PART.search(low) and (field in ("expiry_date", "term") or change.action is Action.SET):
        return True
    is_a_rate = field == "fees" or (field == "contract_value" and change.action is Action.SET)
    return is_for_a_part(low) or is_for_a_part(instruction) or (is_a_rate and is_for_a_time(low))


def time_of(statement: Statement) -> tuple[date | None, date | None]:
    """From when, and until when, a change other than that of the end date applies."""
    since = until = None
    the_end = statement.cue("expiry_date")
    for each in statement.days:
        if statement.only_mentions(each):
            continue
        if statement.starts_on(each) and not re.search(
            r"(?:chang|mov)ed from \Z", statement.low[: each.start]
        ):
            since = since or (
                None if the_end and the_end.start() < each.start else date.fromisoformat(each.value)
            )
        elif (
            ends_with(_UNTIL, statement.low, each.start)
            and not the_end
            and (statement.sums or statement.lengths)
        ):
            until = date.fromisoformat(each.value)
    return since, until


def own_last_day(statement: Statement, recital: Recital) -> date | None:
    """From a sentence that says when the amendment itself ends."""
    days = (
        date.fromisoformat(each.value)
        for each in statement.days
        if not (statement.starts_on(each) or statement.only_mentions(each))
    )
    if later := [day for day in days if day > (recital.day or date.min)]:
        return later[-1]
    length = Duration.parse(statement.lengths[0].value) if statement.lengths else None
    return length.last_day(recital.day) if length and recital.day else None
