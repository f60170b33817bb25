"""What a user's examples add to the shipped weights of a built-in field."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from clausebook.extractors.offline.any_field import rank
from clausebook.extractors.offline.any_field.indexed import hashed
from clausebook.extractors.offline.any_field.reading import Lesson
from clausebook.extractors.offline.cues import Candidate
from clausebook.extractors.offline.decision import shipped_weights

_CUE_STRENGTH, _COMMON_STRENGTH, _WORD_STRENGTH = 0.05, 0.15, 0.8
"""An example moves its own words far, and cues and common words little, since every contract has those."""


def table(found: Sequence[Candidate]) -> rank.Table:
    """The candidates as the scorer of a user's own fields takes them: hashed words, with their strengths."""
    words = [
        (
            np.array([hashed(feature) for feature in (*each.cues, *each.words)], np.int64),
            np.array([_CUE_STRENGTH] * len(each.cues) + [*map(_strength, each.words)], np.float32),
        )
        for each in found
    ]
    return rank.Table([], np.zeros((len(found), 0), np.float32), False, False, words)


def _strength(word: str) -> float:
    return _COMMON_STRENGTH if word in _common_words() else _WORD_STRENGTH


@cache
def _common_words() -> frozenset[str]:
    return frozenset().union(*shipped_weights().values())


def shifted(scores: Sequence[float], found: Sequence[Candidate], lesson: Lesson) -> list[float]:
    return list((np.array(scores) + lesson.shift.scores(table(found))).tolist())
