"""Whether a change is for the whole contract and for good, or for a part or a time."""

import re
from datetime import date

from clausebook.families.amendment import Action, Change, Recital
from clausebook.families.changes.statement import CUE, DATED, FROM, THE_CONTRACT, Statement
from clausebook.families.wording import (
    Sentence,
    ends_with,
)
from clausebook.text.dates import DateOrder, dates
from clausebook.text.durations import Duration, durations

PARTIAL = re.compile(
    r"\b(?:solely|only) (?:with respect to|in respect of|for|as to|in relation to|to)\b|\bonly(?:[,.]| is| shall| will)"
    r"|^\W*(?:\w\W+)?(?:provided,? (?:however,? )?that )?(?:with respect to|in respect of|as to|in relation to) "
    rf"(?!{THE_CONTRACT}|the term|section|clause)|\bas to the\b"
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
_UNTIL = re.compile(
    r"(?:until|through|till|up to|to|ending(?: on)?|expiring(?: on)?)(?: and including)?(?: the)? \Z|[至到]\Z"
)


def is_partial(change: Change, statement: Statement, lead: Sentence | None, timed: bool) -> bool:
    if change.field == "parties":
        return False
    is_sum = change.field in ("contract_value", "fees")
    if (
        is_sum
        and change.field == "contract_value"
        and change.action is Action.SET
        and _PART_OF_A_SUM.search(statement.low)
    ):
        return True
    if timed:  # "Only from March to May" is applied for that time.
        return change.field in CUE and statement.is_of_a_part(str(change.field))
    of_a_part = change.field in CUE and statement.is_of_a_part(str(change.field))
    return bool(
        of_a_part
        or PARTIAL.search(statement.low)
        or (lead and PARTIAL.search(lead.low))
        or (is_sum and _FOR_A_TIME.search(statement.low))
    )


def time_of(statement: Statement) -> tuple[date | None, date | None]:
    """From when, and until when, a change other than that of the end date applies."""
    since = until = None
    about_the_end = statement.has("expiry_date")
    for each in dates(statement.text, statement.order):
        if ends_with(FROM, statement.low, each.start) and not ends_with(DATED, statement.low, each.start):
            opens = not about_the_end or not CUE["expiry_date"].search(statement.low, 0, each.start)
            since = since or (date.fromisoformat(each.value) if opens else None)
        elif ends_with(_UNTIL, statement.low, each.start) and not about_the_end:
            until = date.fromisoformat(each.value)
    return since, until


def own_last_day(sentence: Sentence, recital: Recital, order: DateOrder | None) -> date | None:
    days = [each for each in dates(sentence.text, order) if not ends_with(FROM, sentence.low, each.start)]
    later = [day for each in days if (day := date.fromisoformat(each.value)) > (recital.day or date.min)]
    if later:
        return later[-1]
    lengths = [Duration.parse(each.value) for each in durations(sentence.text)]
    return lengths[0].last_day(recital.day) if lengths and lengths[0] and recital.day else None
