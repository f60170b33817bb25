"""Finds the clauses of each type in English text, by scoring units: sentences joined across page breaks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from clausebook.documents.document import Document
from clausebook.extractors.offline.clauses.classifier import Floats, Keys, Ranker, features, shipped
from clausebook.extractors.offline.clauses.cues import (
    CUES,
    DENIALS,
    FORMS,
    MOST_WORDINGS,
    SOUGHT_BY,
    TEXTBOOK,
    TEXTBOOK_CONFIDENCE,
)
from clausebook.facts import Span
from clausebook.text.passages import MAX_LENGTH, passages
from clausebook.text.patterns import lazy, with_gaps
from clausebook.text.sentences import sentences

SHORTEST = 60
"""Anything shorter is a heading, a page number or a list item, which says too little alone."""
LONGEST = 1200

_LEADS_ON = (":", ";", ",", " and", " or", "：")
_FINISHED = lazy(r"""[.!?。！？]["”’')\]）]*\Z""")


TYPES = tuple(CUES)
"""In the order of the model's columns."""

MOST_CANDIDATES = 8
HOPELESS = -0.9
HOPELESS_CHANCE = 0.005
LIKELY = -0.5
NO_SCORE = -1.2
AROUND = 3
SECTION = 8


@dataclass(frozen=True, slots=True)
class Unit:
    start: int
    end: int
    passage: Span
    heading: str

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@lru_cache(maxsize=4)
def units(document: Document) -> Sequence[Unit]:
    """In order, covering all of the text but the space between them."""
    text = document.text
    found: list[Unit] = []
    for sentence in _sentences(document):
        if found and sentence.end - found[-1].start <= LONGEST and _runs_on(text, found[-1], sentence):
            last = found.pop()
            clause = Span(last.passage.start, sentence.passage.end)
            found.append(Unit(last.start, sentence.end, clause, sentence.heading or last.heading))
        else:
            found.append(sentence)
    return found


class Clause(NamedTuple):
    span: Span
    confidence: float


def unit_features(document: Document) -> tuple[Keys, Keys]:
    found = units(document)
    return features([unit.of(document.text) for unit in found], [unit.heading for unit in found])


@lru_cache(maxsize=4)
def scored(document: Document) -> "Scored":
    return Scored(document, shipped().scorer.scores(*unit_features(document), len(units(document))))


class Scored:
    """A document whose units have been scored for every type."""

    def __init__(self, document: Document, scores: Floats) -> None:
        self.text = document.text
        self.units = units(document)
        self.scores = scores
        self._plains: dict[Unit | Span, str] = {}
        self._found: dict[str, list[int]] = {}
        self._best = scores.max(axis=0, initial=-10)
        self._padded = np.pad(scores, ((AROUND, AROUND), (0, 0)), constant_values=NO_SCORE)

    def clauses(self, name: str, ranker: Ranker | None = None) -> list[Clause]:
        """The candidates for a type, best first."""
        rows = self.candidates(name)
        if not rows:
            return []
        chances = np.array(self.floors(name, rows))
        # Half of all types have no hope in a contract, and weighing their evidence would double the time.
        if self.is_hopeful(name):
            chances = np.maximum(
                chances, (ranker or shipped().ranker).probabilities(self.evidence(name, rows))
            )
        else:
            chances = chances.clip(min=HOPELESS_CHANCE)
        found = [Clause(self.clause(row), float(chance)) for row, chance in zip(rows, chances, strict=True)]
        return sorted(found, key=lambda clause: -clause.confidence)

    def is_hopeful(self, name: str) -> bool:
        return bool(self._best[TYPES.index(name)] >= HOPELESS)

    def clause(self, row: int) -> Span:
        """A sentence seldom stands alone, so it is given with the rest of its paragraph."""
        unit = self.units[row]
        fits = unit.passage.end - unit.passage.start <= MAX_LENGTH
        return unit.passage if fits else Span(unit.start, unit.end)

    def candidates(self, name: str) -> list[int]:
        """The best unit of each of the best few clauses, and of those that have a textbook wording."""
        scores = self.scores[:, TYPES.index(name)]
        best = np.argsort(-scores, kind="stable")[: 3 * MOST_CANDIDATES].tolist()
        hopeful = [row for rank, row in enumerate(best) if scores[row] >= HOPELESS or rank == 0]
        taken: dict[int, Span] = {}
        for row in sorted({*hopeful, *self._sought(name)}, key=lambda row: (-scores[row], row)):
            span = self.clause(row)
            apart = all(span.end <= other.start or other.end <= span.start for other in taken.values())
            if apart and len(taken) < MOST_CANDIDATES and not self._is_denied(name, row):
                taken[row] = span
        return list(taken)

    def evidence(self, name: str, rows: list[int]) -> Floats:
        """What the ranker weighs, a row for each candidate."""
        column = TYPES.index(name)
        cues = [self._cues(name, row) for row in rows]
        worded = sum(found[0] for found in cues)
        scores = self.scores[:, column]
        of_type = [np.sort(scores)[-5:].mean(), (scores > LIKELY).sum(), (scores > 0).sum()]
        of_type += [(scores - HOPELESS).clip(min=0).sum(), len(scores), *(other == name for other in TYPES)]
        rivals = [max((scores[other] for other in rows if other != row), default=NO_SCORE) for row in rows]
        return np.array(
            [
                [
                    rank,
                    worded - found[0],
                    scores[row] - rivals[rank],
                    *found,
                    *self._standing(name, row),
                    *of_type,
                ]
                for rank, (row, found) in enumerate(zip(rows, cues, strict=True))
            ],
            np.float32,
        )

    def floors(self, name: str, rows: list[int]) -> list[float]:
        """The least confidence that each candidate gets, whatever the ranker makes of it."""
        sought = [self.clause(row) for row in self._sought(name)]
        return [
            TEXTBOOK_CONFIDENCE * (self.clause(row) in sought or self._says(TEXTBOOK.get(name), row))
            for row in rows
        ]

    def _sought(self, name: str) -> list[int]:
        if name not in self._found:
            rows = set()
            for word in SOUGHT_BY.get(name, ()):
                at = self._lower.find(word)
                while at >= 0:
                    rows.add(max(0, bisect_right(self.units, at, key=lambda unit: unit.start) - 1))
                    at = self._lower.find(word, at + 1)
            self._found[name] = [row for row in rows if self._says(TEXTBOOK[name], row)]
        return self._found[name]

    @cached_property
    def _lower(self) -> str:
        # "İ" is the one letter whose lower case is longer, which would shift every offset after it.
        return self.text.replace("İ", "I").lower()

    def _is_denied(self, name: str, row: int) -> bool:
        """A unit that only heads a clause goes with the sentence after it."""
        unit, after = self.units[row], self.units[row + 1 : row + 2]
        heads = (
            bool(after) and after[0].start < unit.passage.end and unit.end - after[0].passage.start < SHORTEST
        )
        return self._says(DENIALS.get(name), row) or (heads and self._says(DENIALS.get(name), row + 1))

    def _says(self, pattern: str | None, row: int) -> bool:
        return pattern is not None and with_gaps(pattern).search(self._plain(self.units[row])) is not None

    def _standing(self, name: str, row: int) -> Iterator[float]:
        """How a unit scores, beside the units around it and beside other types."""
        column, kin = TYPES.index(name), [TYPES.index(other) for other in CUES[name].kin.split()]
        own = self.scores[row]
        yield from (own[column], own[column] - self._best[column])
        around = self._padded[row : row + 2 * AROUND + 1, column]
        yield from (around[AROUND - 1], around[AROUND + 1], around.mean())
        yield from (
            own[kin].max(),
            self._best[kin].max(),
            np.sort(own)[-2 if own.argmax() == column else -1],
            self._best.mean(),
        )
        span, unit = self.clause(row), self.units[row]
        yield from (row / len(self.units), unit.end - unit.start, span.end - span.start)
        first, last = (bisect_left(self.units, at, key=lambda each: each.start) for at in span)
        in_clause = self.scores[first:last, column]
        in_section = self.scores[max(0, row - SECTION) : row + SECTION + 1, column]
        yield from ((in_clause + 1).clip(min=0).sum(), len(in_clause), (in_clause > LIKELY).sum())
        yield (in_section + 1).clip(min=0).sum() - max(0, own[column] + 1)

    def _cues(self, name: str, row: int) -> list[float]:
        """Which cues the sentence and its clause show. First, whether the sentence has a usual wording."""
        cues, unit = CUES[name], self.units[row]
        sentence, clause = self._plain(unit), self._plain(self.clause(row))

        def shows(pattern: str, text: str) -> bool:
            return with_gaps(pattern).search(text) is not None

        in_clause = [shows(wording, clause) for wording in cues.wordings]
        in_sentence = [
            found and (sentence == clause or shows(wording, sentence))
            for wording, found in zip(cues.wordings, in_clause, strict=True)
        ]
        unused = [False] * (MOST_WORDINGS - len(in_clause))
        return [
            *(any(in_sentence), sum(in_sentence), *in_sentence, *unused),
            *(any(in_clause), sum(in_clause), *in_clause, *unused),
            *(shows(cues.topic, text) for text in (sentence, clause, unit.heading.lower())),
            *(shows(cues.against, text) for text in (sentence, clause)),
            *_forms(sentence),
        ]

    def _plain(self, stretch: Unit | Span) -> str:
        if stretch not in self._plains:
            self._plains[stretch] = " ".join(stretch.of(self.text).lower().split())
        return self._plains[stretch]


def _sentences(document: Document) -> Iterator[Unit]:
    for passage in passages(document.text):
        for start, end in sentences(document.text, passage.start, passage.end):
            yield Unit(start, end, Span(passage.start, passage.end), passage.heading or "")


def _runs_on(text: str, last: Unit, following: Unit) -> bool:
    ending = text[max(last.start, last.end - 6) : last.end]
    finished = _FINISHED.search(ending) is not None
    if last.end - last.start < SHORTEST:
        # A short, whole sentence stays out of the next clause.
        is_sentence = finished and (ending[-1] > "\u2e80" or text[last.start : last.end].count(" ") > 5)
        return not is_sentence
    if finished:
        return False
    # The items of a list finish the sentence that leads into them.
    return ending.endswith(_LEADS_ON) or text[following.start].islower() or ending[-1].isdigit()


@lru_cache(maxsize=256)
def _forms(sentence: str) -> list[bool]:
    return [with_gaps(form).search(sentence) is not None for form in FORMS]
