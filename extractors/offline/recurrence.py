"""How often a sum falls due, if the words around it say that it does so again and again."""

from typing import NamedTuple

from clausebook.extractors.offline.patterns import lazy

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
_EACH = r"(?:(?:per|an?|each|every|for each) |/ ?)(?:calendar |contract |full )?"
_SO_MUCH_PER = lazy(
    rf"{_ASIDE}(?:(?:per |/)\w{{2,12}},? ?)??(?:{_EACH}|每个?|(?=\w+ly\b|p\.a|p\.?c\.?m)){_PERIOD}"
)
_NAMED = lazy(
    r"(?:\b(?=\w+ly|annual|semi)|\bper |(?:^|(?<=[.;] ))(?:each|every) |每个?|(?=[月年日](?:租金|工资|薪|服务费|费)))"
    rf"{_PERIOD}(?:(?<=[a-z]),)?(?:(?!total|aggregate|deposit|[合共总]计|押金)[^,;。.$\d]){{0,45}}\Z"
)
_FALLS_DUE = lazy(
    rf"{_ASIDE}(?:(?:due|payable|paid|billed|invoiced|in advance|in arrears) ){{0,3}}"
    r"(?:(?:on|by|at) (?:or before )?the [\w ()]{2,24} of (?:each"
    rf"|every) (?:calendar )?|(?=\w+ly\b(?! inst))){_PERIOD}"
)
_A_TOTAL = lazy(r"\b(?:total|aggregate|purchase price|principal)\b[^$;]{0,60}\Z")


class Recurrence(NamedTuple):
    per: str | None
    how: str
    """The way in which the text says so."""


def recurrence(low: str, start: int, end: int) -> Recurrence | None:
    """For the sum at these offsets of the folded text. A total that is "payable monthly" does not recur."""
    before = max(0, start - 60), start
    if period := _SO_MUCH_PER.match(low, end):
        return Recurrence(period.lastgroup, "so much per")
    if period := _NAMED.search(low, *before):
        return Recurrence(period.lastgroup, "named")
    if (period := _FALLS_DUE.match(low, end)) and not _A_TOTAL.search(low, *before):
        return Recurrence(period.lastgroup, "falls due")
    return None
