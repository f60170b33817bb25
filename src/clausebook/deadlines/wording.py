"""What the sentence around a period says of it, in English and Chinese."""

import re
from datetime import date

from clausebook.deadlines.inputs import Input
from clausebook.text.dates import days_in
from clausebook.text.durations import durations
from clausebook.text.normalise import comparable
from clausebook.text.sentences import sentences

_SEMICOLON = re.compile("[;；]")
_UNIT = r"(?:years?|months?|weeks?|days?|anniversary)\b\W{0,3}(?:period |term )?"
_ANCHOR = re.compile(
    rf"{_UNIT}(?:from|after|following|of|(?:commenc|beginn|start|runn)ing \w+) (?P<counted>[^,;]{{1,60}})"
    r"|(?:commenc\w+|begin\w*|start\w*|effective|effect|force) (?:on|upon|from|when|as of) (?P<starts>[^,;]{1,60})"
    r"|[自从](?!动)(?P<chinese>[^,。]{1,30}?)(?:起|开始|后)"
)
_THE_START = re.compile(
    r"(?:the |its |such |that |this )?(?:effective|agreement\b|execution|sign|last sign"
    r"|date (?:hereof|first|set forth|above|written|of (?:this|its|the last|last|execution|sign))|date$)"
    r"|.{0,12}(?:生效|签[订署字]|盖章)"
)
_UNCOUNTED_FIRST_DAY = re.compile(rf"anniversary|{_UNIT}(?:from|after|following|thereafter)\b")
_OTHER_END = re.compile(
    r"(?:earlier|earliest|later|latest|first) (?:to occur|of)\b|whichever|以先|以较[早晚]|先到"
)

_AGAINST_RENEWAL = re.compile(
    r"(?:before|prior to|in advance of|preceding|ahead of)\b[^.;]{0,60}?"
    r"(?:\bend\b|expir|anniversary|renew|last day|conclusion|termination date)"
    r"|non-?renew|not (?:to |wish to |intend to )?(?:renew|extend)|at the end of|[期届]满|到期|不再?续"
)
_AT_WILL = re.compile(r"any ?time|convenience|(?:without|for) cause|any reason|breach|default|随时|违约|解除")
_RENEWS = re.compile(r"renew|extend|extension|续|顺延|延长")
_WORKING_DAYS = re.compile(r"(?:business|working) days|工作日")


def sentence_of(fact: Input) -> str:
    """The quote with the rest of its sentence, as far as a semicolon on either side."""
    before, quote = fact.lead_in or "", fact.quote or ""
    text, start, end = before + quote + (fact.lead_out or ""), len(before), len(before + quote)
    around = [span for span in sentences(text) if span.end > start and span.start < end]
    if not (quote and around):
        return ""
    before = _SEMICOLON.split(text[around[0].start : start])[-1]
    after = "" if _SEMICOLON.match(quote[-1]) else _SEMICOLON.split(text[end : around[-1].end])[0]
    return comparable(before + quote + after)


def runs_from(sentence: str, effective: date) -> str | None:
    """What a term runs from, if that is something other than the effective date."""
    for match in _ANCHOR.finditer(_without_survival(sentence)):
        anchor = match[match.lastgroup or 0].strip(" .")
        named = days_in(sentence[match.start() : match.end() + 8])
        if not _THE_START.match(anchor) and effective not in named:
            return anchor
    return None


def counts_first_day(sentence: str) -> bool:
    """A term "commencing on" a day includes it; one that runs "from" or "after" a day does not."""
    return not _UNCOUNTED_FIRST_DAY.search(_without_survival(sentence))


def may_end_otherwise(sentence: str) -> bool:
    return bool(_OTHER_END.search(sentence))


def is_about_renewal(sentence: str) -> bool:
    """Whether a notice period counts back from the end of a term, unlike one that may be given any day."""
    return bool(
        _AGAINST_RENEWAL.search(sentence) or (_RENEWS.search(sentence) and not _AT_WILL.search(sentence))
    )


def in_working_days(sentence: str, days: int) -> bool:
    """A sentence may have several periods, so the one of this length decides."""
    stated = [each for each in durations(sentence) if f"P{days}D" in (each.value, each.other)]
    return any(each.working_days for each in stated) if stated else bool(_WORKING_DAYS.search(sentence))


def _without_survival(sentence: str) -> str:
    """A term's sentence may go on to say for how long some duties outlast it."""
    before = sentence.partition(" surviv")[0]
    return before if re.search(_UNIT, before) else sentence
