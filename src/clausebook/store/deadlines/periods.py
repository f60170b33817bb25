"""Lengths of time, and the day on which a term ends."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from clausebook.facts import Json

_ISO = re.compile(
    r"P(?:(\d{1,4})Y)?(?:(\d{1,5})M)?(?:(\d{1,5})W)?(?:(\d{1,6})D)?(?:T(\d{1,6})H)?",
    re.ASCII,
)


class Period(NamedTuple):
    months: int
    days: int


def period_of(duration: Json) -> Period | None:
    """Hours are rounded up to days. None for no length at all, or one that a calendar cannot count."""
    if not (isinstance(duration, str) and (match := _ISO.fullmatch(duration))):
        return None
    years, months, weeks, days, hours = (int(part or 0) for part in match.groups())
    period = Period(12 * years + months, 7 * weeks + days + -(-hours // 24))
    return period if any(period) else None


def last_day(start: date, length: Period, counts_first_day: bool = True) -> date | None:
    """A year from 1 March ends on the last day of February, and so does a month from 31 January."""
    year, month = divmod(12 * start.year + start.month - 1 + length.months, 12)
    try:
        end = date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))
        return end + timedelta(length.days - (counts_first_day and end.day == start.day))
    except (ValueError, OverflowError):  # Past the year 9999.
        return None
