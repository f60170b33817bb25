"""What goes with a figure to make it a rate: per cent, or so much a month."""

import re
from dataclasses import dataclass
from decimal import Decimal

from clausebook.text.normalise import fold
from clausebook.text.numbers import numbers
from clausebook.text.patterns import lazy

_PERIODS = {
    "half_year": "semi-?annual(?:ly)?|half[ -]year(?:ly)?|six months|半年",
    "hour": "hour(?:ly)?|hr|小时",
    "day": "day|daily|diem|[日天]",
    "week": "week(?:ly)?|周",
    "month": r"month(?:ly)?|mo|p\.?c\.?m|月",
    "quarter": "quarter(?:ly)?|季度?",
    "year": r"year(?:ly)?|annum|annual(?:ly|ized)?|yr|p\.a|年度?",
}
_PERIOD = f"(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _PERIODS.items())})(?![a-z])"
_ASIDE = r"\)?,? ?(?:\([^()]{0,40}\),? ?)?(?:(?:plus|excluding|including|ex) (?:vat|gst|tax\w*),? )?\(?"
_EACH = r"(?:(?:per|an?|each|every|for each) |/ ?(?:(?:□\w{1,2} ?)*□?[☑☒√✓■])?)(?:calendar |contract |full )?"
_AFTER = lazy(rf"{_ASIDE}(?:(?:per |/)\w{{2,12}},? ?)??(?:{_EACH}|每个?|(?=\w+ly\b|p\.a|p\.?c\.?m)){_PERIOD}")
_BEFORE = lazy(
    r"(?:\b(?=\w+ly|annual|semi)|\bper |(?:^|(?<=[.;] ))(?:each|every) |每个?|(?=[月年日](?:租金|工资|薪|服务费|费)))"
    rf"{_PERIOD}(?:(?<=[a-z]),)?(?:(?!total|aggregate|deposit|[合共总]计|押金)[^,;。.$\d]){{0,45}}\Z"
)
_FALLS_DUE = lazy(
    rf"{_ASIDE}(?:(?:due|payable|paid|billed|invoiced|in advance|in arrears) ){{0,3}}"
    r"(?:(?:on|by|at) (?:or before )?the [\w ()]{2,24} of (?:each"
    rf"|every) (?:calendar )?|(?=\w+ly\b(?! inst))){_PERIOD}"
)
_A_TOTAL = lazy(r"\b(?:total|aggregate|purchase price|principal)\b[^$;]{0,60}\Z")
_PER_CENT = lazy(r" ?(?:%|per ?cent\b)")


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


def recurrence(folded: str, start: int, end: int) -> str | None:
    """Either of those, or "$900, payable monthly". A total that is payable monthly does not recur."""
    if period := period_after(folded, end) or period_before(folded, start):
        return period
    falls_due = _FALLS_DUE.match(folded, end)
    return (
        falls_due.lastgroup if falls_due and not _A_TOTAL.search(folded, max(0, start - 60), start) else None
    )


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
