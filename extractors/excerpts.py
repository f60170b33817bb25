"""Chooses the parts of a contract that a slow or costly model should read.

Each field gives each sentence a worth: roughly the chance that its answer is there. A built-in field goes by its
offline rule and its `FieldSpec`, and a user's own by its name and description. The sentences that are worth most
for their length are taken until the allowance is spent.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field
from clausebook.extractors.fields import FieldSpec, is_built_in, spec_of
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.candidates import ClauseCandidates, clause_candidates
from clausebook.extractors.offline.clauses.classifier import stem, tokens
from clausebook.extractors.offline.clauses.english import TYPES, Unit, units
from clausebook.extractors.schema import built_in_fields
from clausebook.facts import Json, Span
from clausebook.process_pool import Pool, WorkerLostError
from clausebook.text.normalise import HAN
from clausebook.text.patterns import with_gaps

Embed: TypeAlias = Callable[[Sequence[str]], NDArray[Any]]
Worth: TypeAlias = NDArray[np.float64]

SHORTLIST = 120
LONG_SHORTLIST = 600
"""For a contract that shares no words with a description, as when they are in different languages."""
EMBEDDED_CHARACTERS = 600
HEADING_SHARE = 0.3
NEIGHBOUR_SHARE = 0.1
MEANING_SHARE = 0.3
SHARPNESS = 2

_HAN = re.compile(f"[{HAN}]{{2,}}")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OTHER_WORD = re.compile(rf"[^\W\d_a-z{HAN}]{{3,}}")


OPENING_CHARACTERS = 1000
SIGNATURE_CHARACTERS = 500
MOST_PER_SIGN = 2

_SIGNATURE = re.compile(r"in witness whereof|\bby ?:|/s/|\bsigned (?:by|for)|盖章|签字|签章")


LEAST_ALLOWANCE = 4000
ALLOWANCE_PER_FIELD = 1000
LONG = 20_000
"""No more than a third is read of a contract with this many characters, however many fields are asked for."""
OVERHEAD = 800
"""Added to each sentence's length when they are compared, so that scraps do not win by being short."""


def choose(
    document: Document,
    fields: Sequence[Field],
    embed: Embed | None = None,
    pool: Pool | None = None,
    timeout: float = 60.0,
) -> list[Span]:
    """The stretches to read, in order. Without `embed`, a user's own fields are matched by words alone.

    The offline rules run in `pool`, if there is one. Should they take over `timeout` seconds or lose their worker,
    the built-in fields are matched by their descriptions too.
    """
    text = document.text
    least = min(max(LEAST_ALLOWANCE, ALLOWANCE_PER_FIELD * len(fields)), LONG // 3)
    allowance = max(least, len(text) // 3)
    if len(text) <= allowance:
        return [Span(0, len(text))] if text else []
    sentences = units(document)
    if not sentences:
        return []
    built_in = [field.name for field in fields if is_built_in(field)]
    worth, covered = np.zeros(len(sentences)), list[str]()
    if built_in and pool is None:
        worth, covered = _worth_by_rules(document, built_in)
    elif built_in and pool is not None:
        with suppress(WorkerLostError):
            worth, covered = pool.call(_worth_by_rules, document, built_in, timeout=timeout)
    # A user's description of a built-in field may ask for more than the built-in one does.
    described = [
        f for f in fields if f.name not in covered or f.description != built_in_fields()[f.name].description
    ]
    worth = worth + _worth_by_description(document, described, embed)
    # The opening says who the parties are, without which little else can be understood.
    worth[0] += 1
    return _best(sentences, worth, allowance)


def _worth_by_description(document: Document, fields: Sequence[Field], embed: Embed | None) -> Worth:
    sentences = units(document)
    if not fields:
        return np.zeros(len(sentences))
    questions = [
        " ".join([_HUMP.sub(" ", f.name).replace("_", " "), *_wording(f.definition)]) for f in fields
    ]
    texts = [" ".join(unit.of(document.text).split()) for unit in sentences]
    words = _bm25(questions, texts) + HEADING_SHARE * _bm25(questions, [unit.heading for unit in sentences])
    scores = _standardized(words)
    if embed is not None:
        rows = _shortlist(words)
        asked = [field.description or question for field, question in zip(fields, questions, strict=True)]
        likeness = embed(asked) @ embed([texts[row][:EMBEDDED_CHARACTERS] for row in rows]).T
        meaning = np.full(scores.shape, -1.0)
        meaning[:, rows] = _standardized(likeness)
        scores = (1 - MEANING_SHARE) * scores + MEANING_SHARE * meaning
    padded = np.pad(scores, ((0, 0), (1, 1)))
    scores += NEIGHBOUR_SHARE * (padded[:, :-2] + padded[:, 2:])
    chances = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
    return np.asarray((chances / chances.sum(axis=1, keepdims=True)).sum(axis=0))


def _wording(schema: Json) -> Iterator[str]:
    """The words of a schema that say what is wanted, at any depth."""
    if isinstance(schema, list):
        for branch in schema:
            yield from _wording(branch)
    elif isinstance(schema, dict):
        yield from (schema[key] for key in ("title", "description") if isinstance(schema.get(key), str))
        yield from (option for option in schema.get("enum", ()) if isinstance(option, str))
        for name, inner in schema.get("properties", {}).items():
            yield name
            yield from _wording(inner)
        yield from _wording([schema.get(key) for key in ("items", "prefixItems", "anyOf", "oneOf", "allOf")])


def _terms(text: str) -> list[str]:
    terms = [stem(word)[:6] for word in tokens(text)]
    if not text.isascii():
        terms += [word[:6] for word in _OTHER_WORD.findall(text.lower())]
        terms += [
            run[at : at + 2] for run in _HAN.findall(text.replace(" ", "")) for at in range(len(run) - 1)
        ]
    return terms


def _bm25(questions: Sequence[str], texts: Sequence[str]) -> Worth:
    """A row per question and a column per text."""
    counted = [Counter(_terms(text)) for text in texts]
    lengths = np.array([counts.total() for counts in counted])
    damping = 1.2 * (0.5 + 0.5 * lengths / max(lengths.mean(), 1))
    scores = np.zeros((len(questions), len(texts)))
    for row, question in enumerate(questions):
        for term in sorted(set(_terms(question))):
            counts = np.array([counts.get(term, 0) for counts in counted])
            holders = np.count_nonzero(counts)
            scores[row] += (
                np.log1p((len(texts) - holders + 0.5) / (holders + 0.5)) * counts / (counts + damping)
            )
    return scores


def _standardized(scores: Worth) -> Worth:
    return np.asarray(
        (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-9)
    )


def _shortlist(words: Worth) -> list[int]:
    """The sentences to embed: each field's best by words, in turn."""
    ranks = np.argsort(np.argsort(-words, axis=1, kind="stable"), axis=1)
    no_shared_words = ((words > 0).mean(axis=1) < 0.1).any()
    return sorted(
        np.argsort(ranks.min(axis=0), kind="stable")[
            : LONG_SHORTLIST if no_shared_words else SHORTLIST
        ].tolist()
    )


def _worth_by_rules(document: Document, names: Sequence[str]) -> tuple[Worth, list[str]]:
    """The sentences' worth for built-in fields, and those of the fields for which that is enough."""
    sentences, covered = _SentenceWorth(document), list(names)
    if types := [name for name in names if name in TYPES]:
        candidates = clause_candidates(document)
        sentences.add_clauses(candidates, types)
        if candidates.english is None:
            # The clause model reads only English, and the Chinese rules only the usual wordings.
            covered = [name for name in names if name not in TYPES]
    case, specs = Case(document), [spec_of(name) for name in names if name not in TYPES]
    for spec in specs:
        sentences.add_quotes(case, spec)
        for sign in spec.signs:
            sentences.add_sign(sign)
    for weak_sign in (with_gaps(spec.weak_sign) for spec in specs if spec.weak_sign):
        sentences.worth += [0.02 * bool(weak_sign.search(text)) for text in sentences.texts]
    if any(spec.in_opening for spec in specs):
        sentences.add(Span(0, OPENING_CHARACTERS), 0.5)
    if any(spec.in_signatures for spec in specs):
        sentences.add_signatures()
    return sentences.worth, covered


class _SentenceWorth:
    """The worth of each sentence of a document, added up field by field."""

    def __init__(self, document: Document) -> None:
        self.starts, self.ends = np.array([(unit.start, unit.end) for unit in units(document)]).T
        self.texts = [" ".join(unit.of(document.text).lower().split()) for unit in units(document)]
        self.worth = np.zeros(len(self.texts))

    def add(self, span: Span, worth: float) -> None:
        self.worth[(self.starts < span.end) & (self.ends > span.start)] += worth

    def add_quotes(self, case: Case, spec: FieldSpec) -> None:
        # A fault in a rule must not stop the model from reading: the signs still show it where.
        with suppress(Exception):
            for fact in case.finding(spec.name).facts:
                if fact.span:
                    self.add(fact.span, spec.quote_worth)

    def add_sign(self, sign: str) -> None:
        pattern, found = with_gaps(sign), 0
        for row, text in enumerate(self.texts):
            if pattern.search(text):
                found += 1
                self.worth[row] += 0.5 / found
                if found == max(MOST_PER_SIGN, len(self.texts) // 60):
                    break

    def add_signatures(self) -> None:
        rows = [row for row, text in enumerate(self.texts) if _SIGNATURE.search(text)]
        start = self.starts[rows[0]] if rows else self.ends[-1] - SIGNATURE_CHARACTERS
        self.add(Span(start, start + SIGNATURE_CHARACTERS), 0.2)

    def add_clauses(self, candidates: ClauseCandidates, names: Sequence[str]) -> None:
        for name in names:
            for span, confidence in candidates.of_type(name):
                self.add(span, confidence / (1 + (span.end - span.start) / 500))
        if candidates.english:
            scores = candidates.english.scores[:, [TYPES.index(name) for name in names]]
            chances = 1 / (1 + np.exp(-6 * scores))
            # The third clause of a type adds less than the first of another.
            self.worth += (chances / np.maximum(1, chances.sum(axis=0))).sum(axis=1)
        self.worth += 1e-6  # Above zero, so that any room that is left gets filled.


def _best(sentences: Sequence[Unit], worth: Worth, allowance: int) -> list[Span]:
    lengths = np.array([unit.end - unit.start for unit in sentences])
    taken: set[int] = set()
    for row in np.argsort(-worth / (lengths + OVERHEAD), kind="stable").tolist():
        if worth[row] <= 0:
            break
        # Joining a neighbour brings in the space between the two.
        start = sentences[row - 1].end if row - 1 in taken else sentences[row].start
        end = sentences[row + 1].start if row + 1 in taken else sentences[row].end
        if end - start <= allowance:
            allowance -= end - start
            taken.add(row)
    spans: list[Span] = []
    for row in sorted(taken):
        start = spans.pop().start if row - 1 in taken else sentences[row].start
        spans.append(Span(start, sentences[row].end))
    return spans
