"""The tests that a playbook makes of a value. The terms in force are put to the same ones."""

import operator
from collections.abc import Callable
from datetime import date

from clausebook.facts import Json
from clausebook.text.durations import Duration
from clausebook.text.normalise import comparable

ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}
LISTINGS = ("one_of", "not_one_of", "contains")


def passes(value: Json, test: str, operand: Json) -> bool:
    """Raises TypeError where the two cannot be compared."""
    if test == "contains":
        return any(_contains(_plain(value), _plain(words)) for words in operand)
    if test in LISTINGS:
        return (_plain(value) in map(_plain, operand)) == (test == "one_of")
    if test not in ORDERINGS:
        return value is not False
    ours, limit = measure(value), measure(operand)
    if ours is None or limit is None or ours[0] != limit[0]:
        raise TypeError(test)
    return ORDERINGS[test](ours[1], limit[1])


def measure(value: Json) -> tuple[str, float] | None:
    """A number, a duration or a date as its kind and its size. A month is 30 days and a year 365."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return "number", value
    if (duration := Duration.parse(value)) is not None:
        years, months = divmod(duration.total_months, 12)
        return "duration", years * 365 + months * 30 + duration.total_hours / 24
    try:
        return "date", date.fromisoformat(value).toordinal()
    except (TypeError, ValueError):
        return None


def in_words(value: Json) -> str:
    """A value as it reads in a reason: `P30D` is "30 days"."""
    if (duration := Duration.parse(value)) is not None:
        return duration.words
    if isinstance(value, dict):
        return " ".join(in_words(part) for part in value.values() if part is not None)
    return f"{value:,}" if isinstance(value, int | float) and not isinstance(value, bool) else str(value)


def values_within(value: Json, steps: list[str]) -> list[Json]:
    if isinstance(value, list):
        return [leaf for item in value for leaf in values_within(item, steps)]
    if steps:
        return values_within(value.get(steps[0]), steps[1:]) if isinstance(value, dict) else []
    return [] if value is None or value == "" else [value]


def _plain(value: Json) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return comparable(str(value))


def _contains(text: str, words: str) -> bool:
    # A line can wrap anywhere in Chinese, which has no spaces of its own.
    return words in text or (not words.isascii() and words.replace(" ", "") in text.replace(" ", ""))
