"""Calendar dates as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from clausebook.text.normalise import fold
from clausebook.text.numbers import HAN_DIGIT, ORDINAL, WORDS, han_digits, value_of

DateOrder = Literal["dmy", "mdy"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
# A date typed into a form keeps the form's underscores or brackets around its parts.
_GAP = r"\s{0,60}+[\s_\[\]]{0,12}"
_DAY = rf"(?P<day>(?<!\d)\d{{1,2}}(?!\d)|{ORDINAL})(?:{_GAP}(?:s ?t|n ?d|r ?d|t ?h)(?![a-z])\.?)?"
_YEAR = rf"(?P<year>(?:19|2[01])[ _]?\d\d(?!\d)|(?=two\s+thousand|nineteen\s+hundred){WORDS})"
_BEFORE_YEAR = rf"\.?{_GAP}[,./-]?{_GAP}(?:of\s+|in\s+the\s+year\s+(?:of\s+)?|a\.d\.,?\s+)?"

_MONTH_NAME = re.compile(MONTH)
_DAY_BEFORE = re.compile(
    rf"{_DAY}(?:\s?\(\d{{1,2}}[a-z]{{0,2}}\))?{_GAP}(?:day{_GAP})?(?:of|[,./-])?{_GAP}\Z"
)
_YEAR_AFTER = re.compile(rf"{_BEFORE_YEAR}{_YEAR}|-(?P<short>\d\d)(?!\d)")
_DAY_AND_YEAR_AFTER = re.compile(rf"[.,-]?{_GAP}(?:the\s+)?{_DAY}{_BEFORE_YEAR}{_YEAR}")
_NUMERIC = re.compile(
    r"(?=\d)(?<![\d/-])(?<!\d\.)(\d{4}|\d{1,2}) ?([/.-]) ?(\d{1,2}) ?\2 ?(\d{4}|\d{1,2})(?![/.-]?\d)"
)
_HAN_SMALL = r"\d{1,2}|[一二三四五六七八九十廿卅壹贰叁肆伍陆柒捌玖拾零元]{1,3}"
_HAN_GAP = r"[\s_\[\]【】]{0,8}"
_HAN_DATE = re.compile(
    rf"(?<!\d)((?:19|2[01])\d\d|[一二壹贰](?:\s?(?:{HAN_DIGIT}|[oο0])){{3}}){_HAN_GAP}年{_HAN_GAP}"
    rf"({_HAN_SMALL}){_HAN_GAP}月{_HAN_GAP}({_HAN_SMALL}){_HAN_GAP}[日号號]"
)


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
    found = [*_with_month_names(folded), *_numeric(folded, order), *_chinese(folded)]
    return sorted(found, key=lambda mention: mention.start)


def days_in(text: str) -> set[date]:
    """Every day that the text may name: 03/04/2024 gives both."""
    return {date.fromisoformat(day) for each in dates(text) for day in (each.value, each.other) if day}


def date_order_of(text: str) -> DateOrder | None:
    """The order that the text's dates in figures show, as 25/12/2024 does; None unless all agree."""
    orders: set[DateOrder] = set()
    for match in _NUMERIC.finditer(fold(text)):
        month_first, day_first = _readings(match)
        if len(match[1]) <= 2 and bool(month_first) != bool(day_first):
            orders.add("mdy" if month_first else "dmy")
    return orders.pop() if len(orders) == 1 else None


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if 1900 <= year < 2200 else None
    except ValueError:
        return None


def _year(written: str) -> int:
    year = int(value_of(written.replace("_", "")))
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
        else:
            continue
        if value := _iso(_year(year), _MONTHS.index(name[0][:3]) + 1, int(value_of(day))):
            taken = after.end()
            yield DateMention(start, taken, value)


def _readings(match: re.Match[str]) -> tuple[str | None, str | None]:
    """The month-first and the day-first reading of three numbers."""
    first, separator, second, third = match.groups()
    if len(first) == 4:
        return _iso(int(first), int(second), int(third)), None
    is_clause_number = separator == "." and len(third) == 2 and "0" not in first[0] + second[0] + third[0]
    if len(third) == 1 or is_clause_number:
        return None, None
    return _iso(_year(third), int(first), int(second)), _iso(_year(third), int(second), int(first))


def _numeric(text: str, order: DateOrder | None) -> Iterator[DateMention]:
    for match in _NUMERIC.finditer(text):
        month_first, day_first = _readings(match)
        if month_first and day_first and month_first != day_first and not order:
            yield DateMention(*match.span(), month_first, day_first)
        elif value := (day_first or month_first) if order == "dmy" else (month_first or day_first):
            yield DateMention(*match.span(), value)


def _chinese(text: str) -> Iterator[DateMention]:
    for match in _HAN_DATE.finditer(text) if "年" in text else ():
        month, day = (int(value_of(part.replace("元", "一"))) for part in match.group(2, 3))
        if value := _iso(han_digits(match[1]), month, day):
            yield DateMention(*match.span(), value)
