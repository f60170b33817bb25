"""Step 1: the few passages that may answer a question, by its words and by the examples' passages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from clausebook.extractors.offline.any_field.indexed import IndexedContract, hashed, stem, unit, words_in
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Question
from clausebook.models.catalogue import EMBEDDER
from clausebook.text.normalise import is_han

BY_WORDS, BY_EXAMPLES = 7, 3
_MOST_TRIED = 150
_NEIGHBOURS = 3

_ENGLISH = (
    "the an of to in on by for at as or and is are be been being it its this that these those with from under "
    "whether how many much what which who whom whose when where does do has have had there if any some such than "
    "can will shall must may true false null else whatever rather name agreement contract clause provision "
    "amount percent percentage pct days months years long number"
)
_EMPTY_WORDS = {*_ENGLISH.split(), "是否", "多少", "合同", "约定", "全称", "名称", "条款"}
"""They say how a question is put, and not what it is about."""


class WordMatch:
    """How well each word of a contract matches each term of a wording, from 0 to 1."""

    def __init__(self, contract: IndexedContract, wording: str) -> None:
        self.contract = contract
        by_stem = {stem(word): word for _, word in words_in(wording) if word not in _EMPTY_WORDS}
        self.terms = [word for word in by_stem.values() if not (is_han(word) and set(word) & set("的或及和"))]
        self.stems = np.array([hashed(stem(term)) for term in self.terms], np.int64)
        self.by_word: Floats = (self.stems[:, None] == contract.stems).astype(np.float32)
        if EMBEDDER in contract.outputs.models.prepared:
            rows, columns, likeness = contract.outputs.like_words(self.terms, contract.vocabulary).T
            at = rows.astype(int), columns.astype(int)
            # A translation is as good as the word itself, and no exact match can stand in for it.
            full = 0.85 if is_han("".join(self.terms[:1]) or "a") != contract.is_chinese else 1.0
            self.by_word[at] = np.maximum(self.by_word[at], ((likeness - 0.55) / (full - 0.55)).clip(0, 1))

    @cached_property
    def by_passage(self) -> Floats:
        contract = self.contract
        best = np.zeros((len(self.terms), len(contract.passages)), np.float32)
        words = np.flatnonzero(self.by_word.sum(axis=0)[contract.words])
        np.maximum.at(best.T, contract.owners[words], self.by_word[:, contract.words[words]].T)
        return best

    @cached_property
    def weights(self) -> Floats:
        """Rare terms count most. They sum to 1."""
        found = (self.by_passage**2).sum(axis=1)
        weights = np.log((len(self.contract.passages) + 6) / (found + 1.5))
        # A pair of Chinese characters that is nowhere in the contract is seldom a word at all.
        weights *= (
            np.where([is_han(term) for term in self.terms] & (found == 0), 0.25, 1) if self.terms else 1
        )
        shares: Floats = weights / max(weights.sum(), 1e-9)
        return shares

    @cached_property
    def coverage(self) -> Floats:
        """For each passage, the weighted share of the terms that it has."""
        shares: Floats = self.weights @ self.by_passage
        return shares

    @cached_property
    def heading_coverage(self) -> Floats:
        shares = {
            heading: self.of_text(heading)[0] for heading in {p.heading for p in self.contract.passages}
        }
        return np.array([shares[passage.heading] for passage in self.contract.passages], np.float32)

    def of_text(self, text: str) -> tuple[float, float]:
        """For a few of the contract's words: the share of the terms that they have, and of them that are terms."""
        ids = [
            self._ids[word] for _, word in words_in(text) if word in self._ids and word not in _EMPTY_WORDS
        ]
        if not (ids and self.terms):
            return 0.0, 0.0
        matches = self.by_word[:, ids]
        return float(self.weights @ matches.max(axis=1)), float(matches.max(axis=0).mean())

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.contract.vocabulary)}


@dataclass(frozen=True)
class ExamplePassages:
    """The passages that hold the examples' values, as vectors of hashed words."""

    vectors: Floats
    surroundings: Floats
    """The words just around each value."""
    values: Any
    """A hash of each value."""
    examples: Any
    """The example that each is from."""

    def without(self, example: int) -> "ExamplePassages | None":
        kept = self.examples != example
        parts = (self.vectors, self.surroundings, self.values, self.examples)
        return ExamplePassages(*(part[kept] for part in parts)) if kept.any() else None

    def likeness(self, contract: IndexedContract) -> Floats:
        """For each passage: to the nearest example's passage, to the nearest few, and to their centre."""
        import faiss

        faiss.omp_set_num_threads(1)
        index = faiss.IndexFlatIP(self.vectors.shape[1])
        index.add(self.vectors)
        centre = unit(self.vectors.sum(axis=0))
        rows = []
        for block in contract.blocks():
            nearest, _ = index.search(block, min(_NEIGHBOURS, index.ntotal))
            rows.append(np.column_stack([nearest[:, 0], nearest.mean(axis=1), block @ centre]))
        return np.concatenate(rows)


class Shortlist:
    def __init__(
        self, contract: IndexedContract, question: Question, examples: ExamplePassages | None
    ) -> None:
        self.contract, self.question, self.examples = contract, question, examples
        options = " ".join(words for _, words in question.options)
        self.match = WordMatch(contract, f"{question.title} {question.wording} {options}")
        self.title_match = WordMatch(contract, f"{question.title} {question.within}")
        lengths = np.diff(contract.edges)
        both = self.match.coverage + 0.4 * self.title_match.coverage
        headings = self.match.heading_coverage + 0.4 * self.title_match.heading_coverage
        self.by_words: Any = (both + 0.4 * headings) / (1 + lengths / 250) * np.minimum(1, 0.4 + lengths / 15)
        self.likeness = examples.likeness(contract) if examples else np.zeros((len(lengths), 3), np.float32)
        self.by_examples: Floats = self.likeness[:, 1] + self.likeness[:, 2]

    def best(self, usable: Callable[[int], object], cheap: bool) -> tuple[list[int], list[int]]:
        """The best passages by words, and by examples, of those that have something to offer.

        More are taken when they are `cheap`, as no model will read them.
        """
        times = 2 if cheap else 1
        recalled = _best(self.by_examples, usable, times * BY_EXAMPLES) if self.examples else []
        return _best(self.by_words, usable, times * BY_WORDS), recalled


def _best(scores: Floats, usable: Callable[[int], object], count: int) -> list[int]:
    order: Iterable[int] = np.argsort(-scores, kind="stable")[:_MOST_TRIED].tolist()
    return list(islice((at for at in order if usable(at)), count))


def surroundings(contract: IndexedContract, start: int, end: int) -> Sequence[tuple[int, float]]:
    """Hashes of the words just before and after a value, with weights that fall with distance."""
    inside = contract.word_range(start, end)
    before = contract.stems[contract.words[max(inside.start - 8, 0) : inside.start]][::-1].tolist()
    after = contract.stems[contract.words[inside.stop : inside.stop + 5]].tolist()
    marks = contract.text[max(start - 3, 0) : start].strip()[-1:], contract.text[end : end + 3].strip()[:1]
    return [
        *((word ^ 0x1111, 0.85**far) for far, word in enumerate(before)),
        *((word ^ 0x2222, 0.8 * 0.8**far) for far, word in enumerate(after)),
        *((hashed(f"{side}{mark}"), 0.5) for side, mark in enumerate(marks)),
    ]
