"""What built-in fields and a user's own share: scores become probabilities, and "none" is a candidate."""

import math
from collections.abc import Hashable, Sequence

from clausebook.extractors.grounding.locate import letters_and_digits
from clausebook.extractors.validation import is_duration
from clausebook.facts import Json
from clausebook.text.durations import months_and_hours

SUREST = 0.98


def same(value: Json) -> Hashable:
    """Equal for two spellings of one value."""
    if isinstance(value, str):
        return (is_duration(value) and months_and_hours(value)) or letters_and_digits(value)
    if isinstance(value, dict):
        return same(value.get("amount"))
    return float(value) if type(value) is int else repr(value) if isinstance(value, list) else value


def pooled(values: Sequence[Json], scores: Sequence[float]) -> tuple[list[tuple[int, float]], float]:
    """For each value, likeliest first, its best candidate's index and its probability; and that of "none".

    "None" scores zero. Candidates with the same value add up.
    """
    most = max([0.0, *scores])
    shares, none = [math.exp(score - most) for score in scores], math.exp(-most)
    total = sum(shares) + none
    by_value: dict[Hashable, tuple[int, float]] = {}
    for at in sorted(range(len(scores)), key=lambda at: -scores[at]):
        best, probability = by_value.get(key := same(values[at]), (at, 0.0))
        by_value[key] = best, probability + shares[at] / total
    return sorted(by_value.values(), key=lambda pair: -pair[1]), none / total
