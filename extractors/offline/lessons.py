"""What a user's examples add to the shipped weights of a built-in field."""

from collections.abc import Sequence

import numpy as np

from clausebook.extractors.offline.any_field import rank
from clausebook.extractors.offline.any_field.indexed import hashed
from clausebook.extractors.offline.any_field.reading import Lesson
from clausebook.extractors.offline.cues import Candidate

_CUE_STRENGTH, _WORD_STRENGTH = 0.1, 0.8
"""An example moves its own words far, and the cues little, since every contract has those."""


def table(found: Sequence[Candidate]) -> rank.Table:
    """The candidates as the scorer of a user's own fields takes them: hashed words, with their strengths."""
    words = [
        (
            np.array([hashed(feature) for feature in (*each.cues, *each.words)], np.int64),
            np.array([_CUE_STRENGTH] * len(each.cues) + [_WORD_STRENGTH] * len(each.words), np.float32),
        )
        for each in found
    ]
    return rank.Table([], np.zeros((len(found), 0), np.float32), False, False, words)


def shifted(scores: Sequence[float], found: Sequence[Candidate], lesson: Lesson) -> list[float]:
    return list((np.array(scores) + lesson.shift.scores(table(found))).tolist())
