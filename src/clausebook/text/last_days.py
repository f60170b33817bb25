"""Days that are given only as the end of a month or a year: "through June 2028", 2028年底."""

import calendar
import re

from clausebook.text.dates import MONTH, DateMention, dates
from clausebook.text.normalise import fold

_END_OF = re.compile(
    r"(?:(?<=through )|(?<=including )|\b(?:the )?(?:end"
    rf"|last day) of (?:the month of )?)(?P<name>{MONTH}),? (?P<of>20\d\d)\b"
    r"|\b(?:the )?(?:end|last day) of (?:the )?(?:calendar )?(?:year )?(?P<year>20\d\d)\b"
    r"|(?P<han_year>20\d\d)年(?:(?P<month>1[0-2]|0?[1-9])月[份月]?|年)?[底末]"
)


def month_number(name: str) -> int:
    return int(dates(f"1 {name} 2000")[0].value[5:7])


def last_days(text: str) -> list[DateMention]:
    found = []
    for match in _END_OF.finditer(fold(text)):
        year = int(match["of"] or match["year"] or match["han_year"])
        month = month_number(match["name"]) if match["name"] else int(match["month"] or 12)
        found.append(DateMention(*match.span(), f"{year}-{month:02}-{calendar.monthrange(year, month)[1]}"))
    return found
