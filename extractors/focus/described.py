"""Where the answer to a user's own field may be, going by its name and description."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field
from clausebook.extractors.offline.clauses.features import stem, tokens
from clausebook.extractors.offline.clauses.units import units
from clausebook.facts import Json

Embed: TypeAlias = Callable[[Sequence[str]], NDArray[Any]]
Worth: TypeAlias = NDArray[np.float64]

SHORTLIST = 120
BLIND_SHORTLIST = 600
"""For a contract that shares no words with a description, as when they are in different languages."""
EMBEDDED_CHARACTERS = 600
HEADING_SHARE = 0.3
NEIGHBOUR_SHARE = 0.1
MEANING_SHARE = 0.3
SHARPNESS = 2

_HAN = re.compile(r"[\u4e00-\u9fff]{2,}")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OTHER_WORD = re.compile(r"[^\W\d_a-z\u4e00-\u9fff]{3,}")


def worth(document: Document, fields: Sequence[Field], embed: Embed | None) -> Worth:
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
    blind = ((words > 0).mean(axis=1) < 0.1).any()
    return sorted(
        np.argsort(ranks.min(axis=0), kind="stable")[: BLIND_SHORTLIST if blind else SHORTLIST].tolist()
    )
