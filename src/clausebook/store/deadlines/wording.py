"""What the sentence around a period says of it, in English and Chinese."""

import re
import unicodedata
from contextlib import suppress
from datetime import date

from clausebook.store.deadlines.inputs import Input

_STOP = re.compile(r"[.;](?:\s|$)|[。；\n]")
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
_BY_ITSELF = re.compile(r"automatic|evergreen|自动")
_ENDS_BY_ITSELF = re.compile(
    r"automatically (?:\w+ )?(?:terminat|expir|laps|end\b)\w*|(?:terminat|expir|laps|\bend)\w* automatically"
    r"|automatic (?:terminat|expir)\w+|自动(?:终止|失效|解除)"
)
_DENIED = re.compile(r"\b(?:not|no|never)(?: be| \w+)? automatic|不会?自动")
_AGAIN = re.compile(
    r"successive|consecutive|subsequent|\beach\b|every|(year|month)[ -]to[ -]\1|annual|yearly|monthly"
    r"|\b(?:terms|periods|renewals|extensions)\b|类推|每[次年]|逐年|不限"
)
_LIMITED = re.compile(
    r"up to|maximum|(?:not?|never) (?:more than|to exceed|exceed) \S+ (?:\(\d+\) )?(?!days)|\bonce\b|最多|至多|仅"
    r"|\b(?:one|two|three|four|five|\d)\)? (?:\(\d\) )?(?:additional|further|successive|consecutive|renewal)"
)
_WORKING_DAYS = re.compile(r"(\d+)\)? (?:business|working) days")
_ANY_WORKING_DAYS = re.compile(r"(?:business|working) days|工作日")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<m>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY, _YEAR = r"\b(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4})\b"
_DIGITS = "〇一二三四五六七八九"
_HAN = rf"[\d{_DIGITS}零十]"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY} (?:day )?(?:of )?{_MONTH},? {_YEAR}",
        r"\b(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)\b",
        rf"{_DAY}[-/.](?P<m>\d\d?)[-/.]{_YEAR}",
        rf"\b(?P<m>\d\d?)[-/.]{_DAY}[-/.]{_YEAR}",
        rf"(?P<y>{_HAN}{{4}}) ?年 ?(?P<m>{_HAN}{{1,2}}) ?月 ?(?P<d>{_HAN}{{1,3}}) ?日",
    )
]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def sentence_of(fact: Input) -> str:
    quote = fact.quote or ""
    before = _STOP.split(fact.lead_in or "")[-1]
    after = "" if _STOP.match(quote[-1:]) else _STOP.split(fact.lead_out or "")[0]
    return folded(before + quote + after)


def runs_from(sentence: str, effective: date) -> str | None:
    """What a term runs from, if that is something other than the effective date."""
    for match in _ANCHOR.finditer(_without_survival(sentence)):
        anchor = match[match.lastgroup or 0].strip(" .")
        if not _THE_START.match(anchor) and effective not in days_in(
            sentence[match.start() : match.end() + 8]
        ):
            return anchor
    return None


def counts_first_day(sentence: str) -> bool:
    """A term "commencing on" a day includes it; one that runs "from" or "after" a day does not."""
    return not _UNCOUNTED_FIRST_DAY.search(_without_survival(sentence))


def _without_survival(sentence: str) -> str:
    """A term's sentence may go on to say for how long some duties outlast it."""
    before = sentence.partition(" surviv")[0]
    return before if re.search(_UNIT, before) else sentence


def may_end_otherwise(sentence: str) -> bool:
    return bool(_OTHER_END.search(sentence))


def is_about_renewal(sentence: str) -> bool:
    """Whether a notice period counts back from the end of a term, unlike one that may be given any day."""
    return bool(
        _AGAINST_RENEWAL.search(sentence) or (_RENEWS.search(sentence) and not _AT_WILL.search(sentence))
    )


def renews_by_itself(sentence: str) -> bool:
    return bool(_BY_ITSELF.search(_ENDS_BY_ITSELF.sub("", sentence)) and not _DENIED.search(sentence))


def renews_without_limit(sentence: str) -> bool:
    return bool(_AGAIN.search(sentence) and not _LIMITED.search(sentence))


def in_working_days(sentence: str, days: int) -> bool:
    """A sentence may have several periods, so figures decide where there are any."""
    figures = [int(number) for number in _WORKING_DAYS.findall(sentence) if len(number) < 6]
    return days in figures if figures else bool(_ANY_WORKING_DAYS.search(sentence))


def days_in(text: str) -> set[date]:
    """Every day that folded text may name: 03/04/2024 gives both."""
    days = set()
    for pattern in _DATES:
        for match in pattern.finditer(text):
            with suppress(ValueError):
                days.add(date(*(_number(match[part]) for part in "ymd")))
    return days


def _number(written: str) -> int:
    if written in _MONTHS:
        return _MONTHS.index(written) + 1
    figures = written.translate(str.maketrans(_DIGITS + "零", "01234567890"))
    tens, ten, units = figures.partition("十")
    return 10 * int(tens or 1) + int(units or 0) if ten else int(figures)
