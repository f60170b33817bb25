"""What goes with a figure to make it a rate: per cent, or so much a month."""

import re
from dataclasses import dataclass
from decimal import Decimal

from clausebook.text.normalise import fold
from clausebook.text.numbers import numbers

_PERIODS = {
    "half_year": "semi-?annual(?:ly)?|half[ -]year(?:ly)?|半年",
    "hour": "hour(?:ly)?|hr|小时",
    "day": "day|daily|diem|[日天]",
    "week": "week(?:ly)?|周",
    "month": "month(?:ly)?|mo|月",
    "quarter": "quarter(?:ly)?|季度?",
    "year": "year(?:ly)?|annum|annual(?:ly|ized)?|yr|年度?",
}
_PERIOD = "|".join(f"(?P<{name}>{words})" for name, words in _PERIODS.items())
_AFTER = re.compile(
    r"\)?,? ?(?:\([^()]{0,40}\),? ?)?(?:(?:plus|excluding|including) (?:vat|gst|tax\w*),? )?\(?"
    r"(?:(?:(?:per|an?|each|every|for each) |/ ?)(?:calendar |contract |full )?|每个?|(?=\w+ly\b))"
    rf"(?:{_PERIOD})(?![a-z])"
)
_BEFORE = re.compile(
    rf"(?:\b(?=\w+ly|annual|semi)|\bper |每个?|(?=[月年日](?:租金|工资|薪|服务费|费)))(?:{_PERIOD})(?![a-z])"
    r"(?:(?!total|aggregate|deposit|[合共总]计|押金)[^,;。$\d]){0,45}\Z"
)
_PER_CENT = re.compile(r" ?(?:%|per ?cent\b)")


@dataclass(frozen=True, slots=True)
class PercentMention:
    start: int
    end: int
    value: Decimal


def period_after(folded: str, end: int) -> str | None:
    """How often the sum that ends here falls due, as in "$900 per month"."""
    return (match := _AFTER.match(folded, end)) and match.lastgroup


def period_before(folded: str, start: int) -> str | None:
    """The same, as in "a monthly fee of $900"."""
    return (match := _BEFORE.search(folded, max(0, start - 60), start)) and match.lastgroup


def percentages(text: str) -> list[PercentMention]:
    """ "Five per cent (5%)" is one mention."""
    folded = fold(text)
    found: list[PercentMention] = []
    for number in numbers(folded) if re.search("%|cent|百分之", folded) else ():
        if sign := _PER_CENT.match(folded, number.end):
            if not (found and folded[found[-1].end : number.start].strip() == "("):
                found.append(PercentMention(number.start, sign.end(), number.value))
        elif folded.endswith("百分之", 0, number.start):
            found.append(PercentMention(number.start - len("百分之"), number.end, number.value))
    return found
