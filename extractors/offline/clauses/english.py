"""Finds the clauses of each type in English text."""

from collections.abc import Iterator
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from clausebook.documents.document import Document
from clausebook.documents.passages import MAX_LENGTH
from clausebook.extractors.offline.clauses.cues import CUES, compiled
from clausebook.extractors.offline.clauses.features import Keys, features
from clausebook.extractors.offline.clauses.model import Floats, Model, shipped
from clausebook.extractors.offline.clauses.units import Unit, units
from clausebook.facts import Span

TYPES = tuple(CUES)
"""In the order of the model's columns."""

MOST_CANDIDATES = 8
HOPELESS = -0.9
NO_SCORE = -1.2
AROUND = 3


class Clause(NamedTuple):
    span: Span
    confidence: float


def unit_features(document: Document) -> tuple[Keys, Keys]:
    found = units(document)
    return features([unit.of(document.text) for unit in found], [unit.heading for unit in found])


@lru_cache(maxsize=4)
def scored(document: Document) -> "Scored":
    return Scored(document, shipped().scores(*unit_features(document), len(units(document))))


class Scored:
    """A document whose units have been scored for every type."""

    def __init__(self, document: Document, scores: Floats) -> None:
        self.text = document.text
        self.units = units(document)
        self.scores = scores
        self._best = scores.max(axis=0, initial=-10)
        self._padded = np.pad(scores, ((AROUND, AROUND), (0, 0)), constant_values=NO_SCORE)

    def clauses(self, name: str, model: Model | None = None) -> list[Clause]:
        """The candidates for a type, best first."""
        rows = self.candidates(name)
        if not rows:
            return []
        chances = (model or shipped()).probabilities(TYPES.index(name), self.evidence(name, rows))
        found = [Clause(self.clause(row), float(chance)) for row, chance in zip(rows, chances, strict=True)]
        return sorted(found, key=lambda clause: -clause.confidence)

    def clause(self, row: int) -> Span:
        """A sentence seldom stands alone, so it is given with the rest of its paragraph."""
        unit = self.units[row]
        fits = unit.passage.end - unit.passage.start <= MAX_LENGTH
        return unit.passage if fits else Span(unit.start, unit.end)

    def candidates(self, name: str) -> list[int]:
        """The best unit of each of the best few clauses."""
        scores = self.scores[:, TYPES.index(name)]
        taken: dict[int, Span] = {}
        for row in np.argsort(-scores, kind="stable")[: 3 * MOST_CANDIDATES].tolist():
            if len(taken) == MOST_CANDIDATES or (taken and scores[row] < HOPELESS):
                break
            span = self.clause(row)
            if all(span.end <= other.start or other.end <= span.start for other in taken.values()):
                taken[row] = span
        return list(taken)

    def evidence(self, name: str, rows: list[int]) -> Floats:
        """What the ranker weighs, a row for each candidate."""
        return np.array(
            [[*self._standing(name, row, rank), *self._cues(name, row)] for rank, row in enumerate(rows)],
            np.float32,
        )

    def _standing(self, name: str, row: int, rank: int) -> Iterator[float]:
        column, kin = TYPES.index(name), [TYPES.index(other) for other in CUES[name].kin]
        own = self.scores[row]
        yield from (own[column], own[column] - self._best[column], log(rank + 1))
        around = self._padded[row : row + 2 * AROUND + 1, column]
        yield from (around[AROUND - 1], around[AROUND + 1], around.mean())
        yield from (own[kin].max(), self._best[kin].max(), np.delete(own, column).max(), self._best.mean())
        span, unit = self.clause(row), self.units[row]
        yield from (log(len(self.units)), row / len(self.units))
        yield from (log(unit.end - unit.start), log(span.end - span.start))

    def _cues(self, name: str, row: int) -> Iterator[float]:
        cues, unit = CUES[name], self.units[row]
        for stretch in (unit, self.clause(row)):
            text = self._plain(stretch)
            for pattern in (cues.topic, cues.wording, cues.against):
                yield compiled(pattern).search(text) is not None
        yield compiled(cues.topic).search(unit.heading.lower()) is not None

    def _plain(self, stretch: Unit | Span) -> str:
        return " ".join(stretch.of(self.text).lower().split())
