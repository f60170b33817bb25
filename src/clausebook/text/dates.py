"""Calendar dates as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from clausebook.text.normalise import fold
from clausebook.text.numbers import HAN_DIGIT, HAN_NUMBER, NUMBER_WORD, ORDINAL, WORDS, han_digits, value_of
from clausebook.text.patterns import lazy

DateOrder = Literal["dmy", "mdy"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
# A date typed into a form keeps the form's underscores or brackets around its parts.
_GAP = r"\s{0,60}+[\s_\[\]]{0,12}"
_CARDINAL = rf"\b(?:(?:twenty|thirty)[\s-])?{NUMBER_WORD}\b"
_DAY = (
    rf"(?P<day>(?<!\d)\d{{1,2}}(?!\d)|{ORDINAL}|{_CARDINAL}(?=\s(?:day\s)?of\b))"
    rf"(?:{_GAP}(?:s ?t|n ?d|r ?d|t ?h|d)(?![a-z])\.?)?(?:\s?\(\d{{1,2}}[a-z]{{0,2}}\))?"
)
_YEAR = (
    r"(?P<year>(?:19|2[01])[ _]?\d\d(?!\d)|'\d\d(?!\d)"
    rf"|(?=two[\s-]+thousand|nineteen[\s-]+hundred|one[\s-]+thousand){WORDS}"
    rf"|(?:nineteen|twenty)[\s-]+(?:(?:oh|and)[\s-]+|(?=ten|eleven|twelve|[a-z]+(?:teen|ty))){WORDS})"
)
_ERA = (
    r"(?:(?:in|of)\s+)?(?:the\s+)?year\s+(?:of\s+)?(?:(?:our|the)\s+lord|grace)?|anno\s+domini|a\.?\s?d\.?|of"
)
_BEFORE_YEAR = rf"\.?{_GAP}[,./-]?{_GAP}(?:(?:{_ERA}),?\s*){{0,2}}"

_MONTH_NAME = lazy(MONTH)
_DAY_BEFORE = lazy(rf"{_DAY}{_GAP}(?:day{_GAP})?(?:(?:of|in)(?:\s+the\s+month\s+of)?|[,./-])?{_GAP}\Z")
_YEAR_AFTER = lazy(rf"{_BEFORE_YEAR}{_YEAR}|(?:[-/]|(?<=\d[a-z]{{3}}))(?P<short>\d\d)(?!\d)")
_YEAR_BEFORE = lazy(r"(?<![\d.,/-])(?:19|20)\d\d([ /-])\Z")
_DAY_AFTER = lazy(r"([ /-])(\d\d?)(?:st|nd|rd|th)?(?![\da-z]|[.,]\d)")
# Eight figures are a date only where the words around them call for one. Most are reference numbers.
_EIGHT_FIGURES = lazy(r"(?<![\da-z./-])((?:19|20)\d\d)([01]\d)([0-3]\d)(?![\da-z]|[./-]\d)")
_EIGHT_IN_A_ROW = lazy("[12][09][0-9]{6}")
_DATE_FOLLOWS = lazy(
    r"(?:\b(?:dated?|on|as of|from|until|through|effective|expires)\"?\)?(?: is)?"
    r"|[自于至到从]|日期?|时间|期限)[为是\s:_]*\Z"
)
_DATE_PRECEDED = lazy(r"\s?(?:起|止|生效|到期|届满|签订|签署|之?前)")
_DAY_AND_YEAR_AFTER = lazy(rf"[.,-]?{_GAP}(?:the\s+)?{_DAY}{_BEFORE_YEAR}{_YEAR}")
_NUMERIC = lazy(
    r"(?=\d)(?:(?<![\d/-])|(?<=\d-)(?=\d{1,4}([/.])\d\d?\1))(?<!\d\.)"
    r"(?P<first>\d{4}|\d{1,2}) ?(?P<between>[/.-]) ?(?P<second>\d{1,2}) ?(?P=between) ?(?P<third>\d{4}|\d{1,2})"
    r"(?:(?![/.-]?\d)|(?=-\d{1,4}[/.]\d\d?[/.]\d))"  # A hyphen may join two dates.
)
_MIDDLE_OF_A_DATE = lazy(r"[/.-] ?\d\d? ?[/.-] ?\d")
_HAN_SMALL = r"\d{1,2}|[一二三四五六七八九十廿卅壹贰叁肆伍陆柒捌玖拾零元]{1,3}"
_HAN_GAP = r"[\s_\[\]【】]{0,8}"
_HAN_YEAR = (
    rf"(?<!\d)(?P<digits>(?:19|2[01])\d\d|[一二壹贰](?:\s?(?:{HAN_DIGIT}|[oο0])){{3}})"
    rf"|(?P<counted>(?=[一二两壹贰][千仟]){HAN_NUMBER})"
    rf"|民国{_HAN_GAP}(?P<republic>\d{{2,3}}|{HAN_NUMBER})"
)
_HAN_DATE = lazy(
    rf"(?:{_HAN_YEAR}){_HAN_GAP}年{_HAN_GAP}(?P<month>{_HAN_SMALL}){_HAN_GAP}月份?{_HAN_GAP}"
    rf"(?P<day>{_HAN_SMALL})(?:{_HAN_GAP}[日号號]|(?<=\d)(?=[起止至到,。;]|$))"
)
_HAN_MONTH_END = lazy(r"(?<!\d)(?P<year>(?:19|20)\d\d)年(?:(?P<month>\d\d?)月|年?)[底末]")
_HAN_SAME_YEAR = lazy(r"\s?起?\s?[至到~—-]\s?(?:[同当]年)?(?P<date>(?P<month>\d\d?)月(?P<day>\d\d?)日)")
_END_OF = lazy(r"(?:end|last day) of\s\Z")
_REPUBLIC_YEAR_ZERO = 1911
"""Taiwan counts its years from 1912."""


@dataclass(frozen=True, slots=True)
class DateMention:
    start: int
    end: int
    value: str
    other: str | None = None
    """The day-first reading of a date such as 03/04/2024 that nothing settles."""


def dates(text: str, order: DateOrder | None = None) -> list[DateMention]:
    """Every full date in the text. `order` settles those that can be read both ways."""
    folded = fold(text)
    found = [*_with_month_names(folded), *_numeric(folded, order), *_eight_figures(folded), *_chinese(folded)]
    return sorted(found, key=lambda mention: mention.start)


def days_in(text: str) -> set[date]:
    """Every day that the text may name: 03/04/2024 gives both."""
    return {date.fromisoformat(day) for each in dates(text) for day in (each.value, each.other) if day}


def date_order_of(text: str) -> DateOrder | None:
    """The order that the text's dates in figures show, as 25/12/2024 does; None unless all agree."""
    orders: set[DateOrder] = set()
    for match in _in_figures(fold(text)):
        month_first, day_first = _readings(match)
        if len(match["first"]) <= 2 and bool(month_first) != bool(day_first):
            orders.add("mdy" if month_first else "dmy")
    return orders.pop() if len(orders) == 1 else None


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if 1900 <= year < 2200 else None
    except ValueError:
        return None


def _last_day(year: int, month: int) -> str | None:
    return next(filter(None, (_iso(year, month, day) for day in (31, 30, 29, 28))), None)


def _year(written: str) -> int:
    written = written.replace("_", "").lstrip("'")
    if spoken := re.fullmatch(r"(nineteen|twenty)[\s-]+(?!hundred)(.+)", written, re.DOTALL):
        return int(100 * value_of(spoken[1]) + value_of(spoken[2]))
    year = int(value_of(written))
    return year if len(written) > 2 else year + (2000 if year < 69 else 1900)


def _with_month_names(text: str) -> Iterator[DateMention]:
    taken = 0
    for name in _MONTH_NAME.finditer(text):
        if text[name.start() - 1 : name.start()].isalpha() and text[name.start() - 1].isascii():
            continue
        if after := _DAY_AND_YEAR_AFTER.match(text, name.end()):
            start, day, year = name.start(), after["day"], after["year"]
        elif (after := _YEAR_AFTER.match(text, name.end())) and (
            before := _DAY_BEFORE.search(text, max(taken, name.start() - 100), name.start())
        ):
            start, day, year = before.start(), before["day"], after["year"] or after["short"]
        elif (
            (before := _YEAR_BEFORE.search(text, max(taken, name.start() - 5), name.start()))
            and (after := _DAY_AFTER.match(text, name.end()))
            and before[1] == after[1]
        ):
            start, day, year = before.start(), after[2], before[0][:4]
        elif (before := _END_OF.search(text, max(taken, name.start() - 13), name.start())) and (
            after := _YEAR_AFTER.match(text, name.end())
        ):
            start, day, year = before.start(), "", after["year"] or after["short"]
        else:
            continue
        year_and_month = _year(year), _MONTHS.index(name[0][:3]) + 1
        if value := _iso(*year_and_month, int(value_of(day))) if day else _last_day(*year_and_month):
            taken = after.end()
            yield DateMention(start, taken, value)


def _in_figures(text: str) -> Iterator[re.Match[str]]:
    """Looks only where the middle of a date is, which is quicker to find."""
    taken = 0
    for middle in _MIDDLE_OF_A_DATE.finditer(text):
        starts = range(max(taken, middle.start() - 5), middle.end())
        if match := next(filter(None, (_NUMERIC.match(text, start) for start in starts)), None):
            taken = match.end()
            yield match


def _readings(match: re.Match[str]) -> tuple[str | None, str | None]:
    """The month-first and the day-first reading of three numbers."""
    first, separator, second, third = match.group("first", "between", "second", "third")
    if len(first) == 4:
        return _iso(int(first), int(second), int(third)), None
    is_clause_number = separator == "." and len(third) == 2 and "0" not in first[0] + second[0] + third[0]
    if len(third) == 1 or is_clause_number:
        return None, None
    return _iso(_year(third), int(first), int(second)), _iso(_year(third), int(second), int(first))


def _numeric(text: str, order: DateOrder | None) -> Iterator[DateMention]:
    for match in _in_figures(text):
        month_first, day_first = _readings(match)
        if month_first and day_first and month_first != day_first and not order:
            yield DateMention(*match.span(), month_first, day_first)
        elif value := (day_first or month_first) if order == "dmy" else (month_first or day_first):
            yield DateMention(*match.span(), value)


def _eight_figures(text: str) -> Iterator[DateMention]:
    for match in _EIGHT_FIGURES.finditer(text) if _EIGHT_IN_A_ROW.search(text) else ():
        start, end = match.span()
        called_for = _DATE_FOLLOWS.search(text, max(0, start - 20), start) or _DATE_PRECEDED.match(text, end)
        is_a_sum = text[end : end + 1] in ("元", "股", "万")
        if (called_for or match[0] == text) and not is_a_sum and (value := _iso(*map(int, match.groups()))):
            yield DateMention(start, end, value)


def _chinese(text: str) -> Iterator[DateMention]:
    for match in _HAN_DATE.finditer(text) if "年" in text else ():
        month, day = (int(value_of(part.replace("元", "一"))) for part in match.group("month", "day"))
        if match["republic"]:
            year = _REPUBLIC_YEAR_ZERO + int(value_of(match["republic"]))
        else:
            year = han_digits(match["digits"]) if match["digits"] else int(value_of(match["counted"]))
        if value := _iso(year, month, day):
            yield DateMention(*match.span(), value)
            until = _HAN_SAME_YEAR.match(text, match.end())
            if until and (last := _iso(year, int(until["month"]), int(until["day"]))) and last > value:
                yield DateMention(*until.span("date"), last)
    for match in _HAN_MONTH_END.finditer(text) if "年" in text else ():
        if value := _last_day(int(match["year"]), int(match["month"] or 12)):
            yield DateMention(*match.span(), value)
