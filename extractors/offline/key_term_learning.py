"""Learns a built-in field from a user's examples, as a shift of its shipped weights."""

from collections.abc import Sequence

import numpy as np

from clausebook.digest import text_digest
from clausebook.documents.document import Document
from clausebook.extractors.engine import Field, Preferences
from clausebook.extractors.fields import conform, spec_of
from clausebook.extractors.offline import lessons
from clausebook.extractors.offline.any_field.learning import Example, Row, fit_shift
from clausebook.extractors.offline.any_field.questions import Kind
from clausebook.extractors.offline.any_field.reading import Learned, Lesson
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.cues import Mention, Ranker, candidates
from clausebook.extractors.offline.decision import shipped_scores
from clausebook.extractors.offline.ranker import same

_FOLDS = 10
_EXAMPLE_WEIGHT = 4.0
"""A person's word outweighs the shipped weights, so that one example settles the contracts like it."""


class KeyTermExamples:
    def __init__(self, field: Field, examples: Sequence[Example], preferences: Preferences) -> None:
        self._field, self._examples, self._preferences = field, examples, preferences
        self._rankers = spec_of(field.name).rankers
        self._cases = [Case(Document(example.text), preferences) for example in examples]
        self._rows = [self._rows_of(*pair) for pair in zip(self._cases, examples, strict=True)]

    def learned(self, digest: str) -> Learned:
        unplaced = [e for e, rows in zip(self._examples, self._rows, strict=True) if not rows]
        texts = tuple(sorted({text_digest(example.text) for example in unplaced}))
        return Learned(digest, len(self._examples), texts, self._lessons(self._rows))

    def read_rightly(self) -> int:
        """How many examples are read rightly from the others."""
        right = 0
        for fold in range(min(len(self._rows), _FOLDS)):
            others = [rows for at, rows in enumerate(self._rows) if at % _FOLDS != fold]
            learned = {self._field.name: Learned("", len(others), (), self._lessons(others))}
            for case, example in list(zip(self._cases, self._examples, strict=True))[fold::_FOLDS]:
                again = Case(case.document, self._preferences, learned=learned)
                value = conform(again.finding(self._field.name), self._field).value
                right += same(value) == same(example.value)
        return right

    def _rows_of(self, case: Case, example: Example) -> dict[str, tuple[Row, list[float]]]:
        """By ranker. A value goes to the ranker that scores it highest, and those before it should find none."""
        rows = [self._row(case, example, ranker) for ranker in self._rankers]
        if example.value is not None:
            best = [max(np.array(scores)[row.right[:-1]], default=-np.inf) for row, scores in rows]
            if max(best) == -np.inf:
                return {}
            *before, own = rows[: int(np.argmax(best)) + 1]
            rows = [*((Row(row.table, np.arange(len(row.right)) == len(s)), s) for row, s in before), own]
        return {ranker.name: row for ranker, row in zip(self._rankers, rows, strict=False)}

    def _row(self, case: Case, example: Example, ranker: Ranker) -> tuple[Row, list[float]]:
        found = candidates(case, ranker, off_topic_too=True)
        right = [each.mention for each in found if _states(each.mention, example)]
        right = [mention for mention in right if _is_quoted(case, mention, example)] or right
        is_right = np.array([*(each.mention in right for each in found), example.value is None])
        return Row(lessons.table(found), is_right), shipped_scores(ranker, found)

    def _lessons(
        self, by_example: Sequence[dict[str, tuple[Row, list[float]]]]
    ) -> dict[tuple[str, ...], Lesson]:
        taught: dict[tuple[str, ...], Lesson] = {}
        for ranker in self._rankers:
            own = [rows[ranker.name] for rows in by_example if ranker.name in rows and rows[ranker.name][1]]
            if own:
                rows, scores = zip(*own, strict=True)
                shift = fit_shift(rows, scores, np.empty(0, np.float32), [_EXAMPLE_WEIGHT] * len(rows))
                taught[ranker.name,] = Lesson(Kind.TEXT, None, shift)
        return taught


def _states(mention: Mention, example: Example) -> bool:
    readings = [value for value in (mention.value, mention.other) if value is not None]
    return example.value is not None and same(example.value) in map(same, readings)


def _is_quoted(case: Case, mention: Mention, example: Example) -> bool:
    start, end = case.once(ContractText).span(mention.start, mention.end)
    return any(first < end and start < last for first, last in example.spans)
