"""Learns a field from examples, estimates how well it was learned, and picks what to ask next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import optimize, sparse

from clausebook.digest import digest, text_digest
from clausebook.documents.document import Document
from clausebook.extractors.engine import Field
from clausebook.extractors.fields import is_built_in
from clausebook.extractors.offline.any_field import candidates as propose
from clausebook.extractors.offline.any_field import decide, features, rank
from clausebook.extractors.offline.any_field.candidates import Candidate
from clausebook.extractors.offline.any_field.indexed import IndexedContract, hashed, stem, unit, words_in
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import ITEM, Kind, Question, questions
from clausebook.extractors.offline.any_field.reader import Reader
from clausebook.extractors.offline.any_field.reading import Learned, Lesson, indexed
from clausebook.extractors.offline.any_field.recall import (
    ExamplePassages,
    MarkedPassages,
    surroundings_vector,
)
from clausebook.extractors.offline.any_field.shortlist import Shortlist
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.ranker import same
from clausebook.facts import Json, Span
from clausebook.text.dates import dates
from clausebook.text.durations import durations
from clausebook.text.money import amounts
from clausebook.text.normalise import is_han

if TYPE_CHECKING:
    from clausebook.extractors.offline.key_term_learning import KeyTermExamples

FEATURE_SPREAD, BIAS_SPREAD, WORD_SPREAD = 0.7, 2.0, 4.0
"""How far examples may move a shipped weight, the leaning towards "none", and a word's weight."""
_MOST_PASSAGES, _MOST_PLACES = 3, 20
_ABSENT_WEIGHT = 2.0
_MOST_FOLDS, _BAR_FOLDS = 10, 5
_CLAUSE_FROM = 100
_QUOTE_WIDTH = 1024

__all__ = ["Estimate", "Example", "Learned", "estimate", "learn", "most_instructive"]


@dataclass(frozen=True)
class Example:
    text: str
    value: Json
    """The field's whole value. None or an empty list teaches "not stated"."""
    spans: tuple[Span, ...] = ()
    """Where the contract says so. Without any, the value is looked for in the text."""


@dataclass(frozen=True)
class Estimate:
    right: int
    total: int


def learn(field: Field, examples: Sequence[Example], reader: Reader) -> Learned:
    """The same examples give the same result, in any order."""
    ordered = sorted(examples, key=_digest)
    if is_built_in(field):
        return _of_key_term(field, ordered, reader).learned(digest([_digest(each) for each in ordered]))
    return learn_from(field, [(_indexed(example, reader), example) for example in ordered])


def learn_from(field: Field, examples: Sequence[tuple[IndexedContract, Example]]) -> Learned:
    """As `learn`, for contracts that are already indexed."""
    lessons, unplaced = {}, set()
    for question in questions(field) if examples else ():
        placed = Placed(question, examples)
        rows = placed.rows()
        held_out = [
            (choice.probability, placed.is_right(at, choice.candidate, anywhere=True))
            for at, chosen in _held_out(placed, rows, _BAR_FOLDS)
            for choice in chosen
            if placed.places[at] is not None
        ]
        lessons[question.path] = Lesson(
            placed.question.kind,
            placed.passages(range(len(examples))),
            _fit(placed.question, rows),
            decide.bar_for(placed.question, held_out),
        )
        unplaced |= {
            text_digest(example.text)
            for (_, example), row in zip(examples, placed.places, strict=True)
            if row is None
        }
    for contract, _ in examples:
        contract.outputs.save()
    return Learned(
        digest([_digest(example) for _, example in examples]), len(examples), tuple(sorted(unplaced)), lessons
    )


def estimate(field: Field, examples: Sequence[Example], reader: Reader) -> Estimate:
    """How many examples are read rightly from the others. Past ten, several are left out at a time."""
    if is_built_in(field):
        return Estimate(
            _of_key_term(field, sorted(examples, key=_digest), reader).read_rightly(), len(examples)
        )
    pairs = [(_indexed(example, reader), example) for example in sorted(examples, key=_digest)]
    right = np.ones(len(pairs), bool)
    for question in questions(field) if pairs else ():
        placed = Placed(question, pairs)
        for at, chosen in _held_out(placed, placed.rows(), _MOST_FOLDS):
            wanted = len({same(value) for value in placed.values[at]})
            hits = sum(placed.is_right(at, choice.candidate, anywhere=True) for choice in chosen)
            right[at] &= (
                hits == len(chosen) == (wanted if _asks_for_many(placed.question) else min(wanted, 1))
            )
    for contract, _ in pairs:
        contract.outputs.save()
    return Estimate(int(right.sum()), len(pairs))


def most_instructive(open_: Sequence[tuple[str, float]], answered: Sequence[str]) -> list[int]:
    """Orders (quote, confidence) pairs: first the doubtful, unlike those answered or earlier in the order."""
    import faiss

    vectors = _quote_vectors([quote for quote, _ in open_])
    doubt = np.array([1.02 - confidence for _, confidence in open_])
    nearest = np.zeros(len(open_), np.float32)
    if answered and open_:
        index = faiss.IndexFlatIP(_QUOTE_WIDTH)
        index.add(_quote_vectors(answered))
        nearest = index.search(vectors, 1)[0][:, 0]
    order: list[int] = []
    # Nobody answers more than this before the order is worked out again.
    for _ in range(min(len(open_), 200)):
        order.append(int(np.argmax(doubt * (1.01 - nearest.clip(0, 1) ** 2))))
        doubt[order[-1]] = -1
        nearest = np.maximum(nearest, vectors @ vectors[order[-1]])
    return order + [
        at
        for at in np.argsort(-doubt * (1.01 - nearest.clip(0, 1) ** 2), kind="stable").tolist()
        if doubt[at] >= 0
    ]


@dataclass(frozen=True)
class Row:
    """One example as the ranker sees it."""

    table: rank.Table
    right: Any
    """For each candidate, and last for "none", whether it is right. All false if the value was not proposed."""


class Placed:
    """A question's examples, each with the places where its value stands."""

    def __init__(self, question: Question, examples: Sequence[tuple[IndexedContract, Example]]) -> None:
        self.examples = examples
        self.values = [list(_values_at(example.value, question.path)) for _, example in examples]
        self.question = replace(question, kind=_kind_shown(question, [v for own in self.values for v in own]))
        self._spans = [self._spans_of(at) for at in range(len(examples))]
        self.places = [self._places(at) for at in range(len(examples))]
        """For each example; None where its value was not found."""
        is_number = question.form.get("type") in ("number", "integer")
        if is_number and 2 * self.places.count(None) > sum(map(bool, self.values)):
            # The description suggested a sum or the like, and the examples show plain numbers.
            self.question = replace(question, kind=Kind.NUMBER, unit=None)
            self.places = [self._places(at) for at in range(len(examples))]
        self.places = [places and self._likeliest(at, places) for at, places in enumerate(self.places)]
        self._marked = MarkedPassages.of(
            [
                (contract, sorted({place.passage for place in places or ()}))
                for (contract, _), places in zip(examples, self.places, strict=True)
            ]
        )

    def passages(self, examples: Iterable[int]) -> ExamplePassages | None:
        """Of these examples. None if they show no value."""
        usable = [at for at in examples if self.places[at] is not None]
        found = [(self.examples[at][0], place) for at in usable for place in self.places[at] or ()]
        if not found:
            return None
        return ExamplePassages(
            np.concatenate([contract.vectors(one.passage, one.passage + 1) for contract, one in found]),
            np.array([surroundings_vector(contract, *one.span) for contract, one in found]),
            np.array([rank.value_hash(one.value) for _, one in found]),
            np.array([rank.size_of(one.value) for _, one in found], np.float32),
            np.array([contract.position(one.span.start) for contract, one in found], np.float32),
            sum(bool(self.places[at]) for at in usable),
            self._marked.scorer(usable),
        )

    def rows(self) -> list[Row]:
        """Each example is compared with other examples only, as a new contract would be."""
        count, rows = len(self.examples), dict[int, Row]()
        for fold in range(min(count, _MOST_FOLDS)):
            others = self.passages(at for at in range(count) if at % _MOST_FOLDS != fold)
            rows |= {at: self.row(at, others) for at in range(fold, count, _MOST_FOLDS)}
        return [rows[at] for at in range(count)]

    def row(self, at: int, passages: ExamplePassages | None) -> Row:
        contract = self.examples[at][0]
        if not contract.passages:
            return Row(
                rank.Table([], np.zeros((0, len(rank.FEATURES)), np.float32), False, False), np.array([False])
            )
        table = features.table(Shortlist(contract, self.question, passages), with_words=True)
        right = [self.is_right(at, candidate) for candidate in table.candidates]
        if not any(right):
            right = [self.is_right(at, candidate, anywhere=True) for candidate in table.candidates]
        return Row(table, np.array([*right, not self.values[at]]))

    def is_right(self, at: int, candidate: Candidate, anywhere: bool = False) -> bool:
        if candidate.value is None:
            return not self.values[at]
        spans, kind = self._spans[at], self.question.kind
        there = any(
            _shared(span, candidate.span) >= min(80, _length(span) / 2, _length(candidate.span) / 2)
            for span in spans
        )
        if kind is Kind.CLAUSE:
            return there
        if kind in rank.JUDGED and spans and not (there or anywhere):
            return False
        return any(same(candidate.value) == same(value) for value in self.values[at])

    def _spans_of(self, at: int) -> list[Span]:
        contract, example = self.examples[at]
        if not self.values[at]:
            return []
        if example.spans or self.question.kind is not Kind.CLAUSE:
            return [Span(*span) for span in example.spans]
        return [span for value in self.values[at] if (span := contract.evidence.locator.locate(str(value)))]

    def _places(self, at: int) -> list[Candidate] | None:
        contract, spans, question = self.examples[at][0], self._spans[at], self.question
        if not self.values[at]:
            return []
        if not contract.passages:
            return None
        shortlist = Shortlist(contract, question, None)
        quoted = {
            p for s in spans for p in range(contract.passage_at(s.start), contract.passage_at(s.end - 1) + 1)
        }
        order = np.argsort(-shortlist.by_words, kind="stable").tolist()
        found: list[Candidate] = []
        if question.kind in (Kind.TEXT, Kind.NAME):
            everywhere = [Span(0, len(contract.text))]
            for regions in (spans, everywhere):
                found = found or [
                    Candidate(value, contract.passage_at(span.start), span)
                    for value in self.values[at]
                    for region in regions
                    for span in contract.evidence.locator.occurrences(str(value), region)
                ]
            found.sort(key=lambda candidate: -shortlist.by_words[candidate.passage])
        elif question.kind in rank.JUDGED and not spans:
            # Nothing says where a judgement comes from, so take the passage that the description points to.
            table = features.table(shortlist)
            ranked = (
                table.candidates[row] for row in np.argsort(-rank.scores(table, question), kind="stable")
            )
            found = [candidate for candidate in ranked if self.is_right(at, candidate)][:1]
        else:
            for passages in (
                [p for p in order if p in quoted],
                [] if question.kind in rank.WHOLE_PASSAGE else order,
            ):
                offered = (
                    one for passage in passages for one in propose.candidates(contract, question, passage)
                )
                found = found or [candidate for candidate in offered if self.is_right(at, candidate)]
        return found[:_MOST_PLACES] or None

    def _likeliest(self, at: int, places: list[Candidate]) -> list[Candidate]:
        """A value with no quote may stand in many places. The one meant is like those of the other examples."""
        if self._spans[at] or self.question.kind is Kind.CLAUSE:
            return places[: _MOST_PLACES if self.question.kind is Kind.CLAUSE else _MOST_PASSAGES]
        own = self._place_vectors[at]
        others = [vectors for other, vectors in self._place_vectors.items() if other != at][:_MOST_PLACES]
        likeness = sum(((own @ vectors.T).max(axis=1) for vectors in others), np.zeros(len(own))) / (
            len(others) + 1
        )
        # They come in the order of how well their passages fit the description.
        order = np.argsort(0.03 * np.log1p(np.arange(len(own))) - likeness, kind="stable")
        return [places[row] for row in order[: len(self.values[at]) + (self.question.kind is Kind.NAME)]]

    @cached_property
    def _place_vectors(self) -> dict[int, Floats]:
        return {
            at: np.array(
                [
                    np.append(
                        contract.vectors(one.passage, one.passage + 1),
                        surroundings_vector(contract, *one.span),
                    )
                    for one in places
                ]
            )
            / 2**0.5
            for at, ((contract, _), places) in enumerate(zip(self.examples, self.places, strict=True))
            if places
        }


def minimise(
    matrix: Any, offsets: Floats, right: Sequence[Any], weights: Any = 1.0, bounds: Any = None
) -> Any:
    """The weights, under a unit Gaussian prior, that make the right rows of each group likeliest."""
    sizes = np.array([len(group) for group in right])
    starts, is_right = np.cumsum(sizes) - sizes, np.concatenate(right)
    transposed = matrix.T

    def shares(scores: Any) -> tuple[Any, Any]:
        most = np.maximum.reduceat(scores, starts)
        raised = np.exp(scores - np.repeat(most, sizes))
        totals = np.add.reduceat(raised, starts)
        return most + np.log(totals), raised / np.repeat(totals, sizes)

    def loss(trial: Any) -> tuple[float, Any]:
        scores = offsets + matrix @ trial
        (of_all, all_shares), (of_right, right_shares) = (
            shares(scores),
            shares(np.where(is_right, scores, -np.inf)),
        )
        slope = (all_shares - right_shares) * np.repeat(weights * np.ones(len(sizes)), sizes)
        return float((weights * (of_all - of_right)).sum() + trial @ trial / 2), transposed @ slope + trial

    options = {"maxiter": 150, "ftol": 1e-6}
    return optimize.minimize(
        loss, np.zeros(matrix.shape[1]), jac=True, bounds=bounds, method="L-BFGS-B", options=options
    ).x


def _held_out(placed: Placed, rows: Sequence[Row], folds: int) -> Iterator[tuple[int, list[decide.Choice]]]:
    """Each example, with the values that are read from it by what the other folds teach."""
    question = placed.question
    for fold in range(min(len(rows), folds)):
        shift = _fit(question, [row for at, row in enumerate(rows) if at % folds != fold])
        for at in range(fold, len(rows), folds):
            table, contract = rows[at].table, placed.examples[at][0]
            chosen, _ = decide.choose(
                table, rank.scores(table, question, shift), question, _asks_for_many(question)
            )
            yield (
                at,
                [choice for choice in chosen if decide.grounded(contract, question, choice).state.supported],
            )


def _asks_for_many(question: Question) -> bool:
    return ITEM in question.path and question.kind is not Kind.CLAUSE


def _fit(question: Question, rows: Sequence[Row]) -> rank.Shift:
    rows = [row for row in rows if row.right.any() and row.table.candidates]
    # Examples that all have a clause would teach that every contract has it. So each is also shown without it.
    weights = [1.0] * len(rows)
    if question.kind is Kind.CLAUSE:
        absent = [_without_its_clause(row) for row in rows if not row.right[-1]]
        rows, weights = [*rows, *absent], weights + [_ABSENT_WEIGHT * len(absent) / len(rows) for _ in absent]
    spread = np.array(
        [BIAS_SPREAD if name == "any" else FEATURE_SPREAD for name in rank.FEATURES], np.float32
    )
    if not rows:
        return rank.Shift(0 * spread, np.empty(0, np.int64), np.empty(0, np.float32))
    return fit_shift(rows, [rank.scores(row.table, question) for row in rows], spread, weights)


def fit_shift(
    rows: Sequence[Row], scores: Sequence[Any], spread: Floats, weights: Sequence[float]
) -> rank.Shift:
    """What to add to each row's `scores`, so that its right candidates come first."""
    none = (np.empty(0, np.int64), np.empty(0, np.float32))
    words = [own for row in rows for own in (*row.table.words, none)]
    hashes, columns = np.unique(np.concatenate([own for own, _ in words]), return_inverse=True)
    strengths = np.concatenate([own for _, own in words]) * WORD_SPREAD
    ends = np.cumsum([0, *(len(own) for own, _ in words)])
    features = np.vstack([part for row in rows for part in (row.table.features * spread, 0 * spread)])
    matrix = sparse.hstack(
        [sparse.csr_array(features), sparse.csr_array((strengths, columns, ends))], format="csr"
    )
    offsets = np.concatenate([np.append(own, 0) for own in scores])
    found = minimise(matrix, offsets, [row.right for row in rows], np.array(weights)).astype(np.float32)
    by_word = found[len(spread) :] * WORD_SPREAD
    kept = np.abs(by_word) > 1e-3
    return rank.Shift(found[: len(spread)] * spread, hashes[kept], by_word[kept])


def _without_its_clause(row: Row) -> Row:
    table = row.table
    right = [one.passage for one, is_right in zip(table.candidates, row.right, strict=False) if is_right]
    kept = [at for at, one in enumerate(table.candidates) if all(abs(one.passage - p) > 2 for p in right)]
    candidates, words = [table.candidates[at] for at in kept], [table.words[at] for at in kept]
    rest = replace(table, candidates=candidates, features=table.features[kept], words=words)
    return Row(rest, np.array([False] * len(kept) + [True]))


def _of_key_term(field: Field, examples: Sequence[Example], reader: Reader) -> "KeyTermExamples":
    from clausebook.extractors.offline.key_term_learning import KeyTermExamples

    return KeyTermExamples(field, examples, reader.preferences)


def _indexed(example: Example, reader: Reader) -> IndexedContract:
    return indexed(Case(Document(example.text), reader.preferences), reader)


def _digest(example: Example) -> str:
    return digest(text_digest(example.text), example.value, sorted(example.spans))


def _values_at(value: Json, path: tuple[str, ...]) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from _values_at(item, path[1:] if path[:1] == (ITEM,) else path)
    elif path and isinstance(value, dict) and path[0] != ITEM:
        yield from _values_at(value.get(path[0]), path[1:])
    elif value is not None and value != "" and path in ((), (ITEM,)):
        yield value


def _kind_shown(question: Question, values: Sequence[Json]) -> Kind:
    """What most of the values of a plain text field are."""
    if question.form.get("type") != "string" or question.options or "format" in question.form or not values:
        return question.kind

    def kind(value: str) -> Kind:
        if len(value) + 2 * sum(map(is_han, value)) >= _CLAUSE_FROM:
            return Kind.CLAUSE
        for parsed, find in ((Kind.DATE, dates), (Kind.DURATION, durations), (Kind.SUM, amounts)):
            if any(mention.end - mention.start >= len(value) - 1 for mention in find(value)):
                return parsed
        keeps = question.kind in (Kind.NAME, Kind.PERCENTAGE) or (
            question.kind is Kind.CLAUSE and len(value) > 30
        )
        return question.kind if keeps else Kind.TEXT

    return Counter(sorted(kind(str(value)) for value in values)).most_common(1)[0][0]


def _shared(one: Span, other: Span) -> int:
    return min(one.end, other.end) - max(one.start, other.start)


def _length(span: Span) -> int:
    return span.end - span.start


def _quote_vectors(quotes: Sequence[str]) -> Floats:
    vectors = np.zeros((len(quotes), _QUOTE_WIDTH), np.float32)
    for vector, quote in zip(vectors, quotes, strict=True):
        vector[[hashed(stem(word)) % _QUOTE_WIDTH for _, word in words_in(quote)]] = 1
    return unit(vectors)
