"""Step 1: the few passages that may answer a question, by its words and by the examples' passages."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from clausebook.extractors.offline.any_field.indexed import IndexedContract, hashed, stem, words_in
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Question
from clausebook.extractors.offline.any_field.recall import ExamplePassages
from clausebook.models.catalogue import EMBEDDER
from clausebook.text.normalise import is_han

BY_WORDS, BY_EXAMPLES = 7, 4
_MOST_TRIED = 150
_MOST_BY_MEANING = 150

_ENGLISH = (
    "the an of to in on by for at as or and is are be been being it its this that these those with from under "
    "whether how many much what which who whom whose when where does do has have had there if any some such than "
    "can will shall must may true false null else whatever rather name agreement contract clause provision "
    "amount percent percentage pct days months years long number date calendar"
)
_EMPTY_WORDS = {*_ENGLISH.split(), "是否", "多少", "合同", "约定", "全称", "名称", "条款"}
"""They say how a question is put, and not what it is about."""


class WordMatch:
    """How well each word of a contract matches each term of a wording, from 0 to 1."""

    def __init__(self, contract: IndexedContract, wording: str, without: str = "") -> None:
        self.contract = contract
        by_stem = {stem(word): word for _, word in words_in(wording) if word not in _EMPTY_WORDS}
        for _, word in words_in(without):
            by_stem.pop(stem(word), None)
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
        # A term that is nowhere in the contract is often only the user's way of putting it, and such a
        # pair of Chinese characters is seldom a word at all.
        weights *= np.where(found < 0.3, [0.25 if is_han(term) else 0.6 for term in self.terms], 1)
        shares: Floats = weights / max(weights.sum(), 1e-9)
        return shares

    @cached_property
    def coverage(self) -> Floats:
        """For each passage, the weighted share of the terms that it has."""
        shares: Floats = self.weights @ self.by_passage
        return shares

    @cached_property
    def phrases(self) -> Floats:
        """For each passage, whether two terms that follow each other do so there too, and the rarer the better."""
        contract, found = self.contract, np.zeros(len(self.contract.passages), np.float32)
        for at in range(len(self.terms) - 1):
            both = self.by_word[at, contract.words[:-1]] * self.by_word[at + 1, contract.words[1:]]
            words = np.flatnonzero(both)
            rarity = (self.weights[at] + self.weights[at + 1]) / (2 * self.weights.max())
            np.maximum.at(found, contract.owners[words], both[words] * rarity)
        return found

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
        self.meaning = self._meaning()
        if self.meaning is not None:
            self.by_words = self.by_words + (self.meaning - 0.2).clip(0)
        self.likeness = examples.likeness(contract) if examples else np.zeros((len(lengths), 3), np.float32)
        self.by_examples: Floats = 0.3 * self.likeness[:, 1] + self.likeness[:, 2].clip(0)

    def _meaning(self) -> Floats | None:
        """How near each passage is to the question in meaning, where the English models cannot say."""
        contract, question = self.contract, self.question
        if EMBEDDER not in contract.outputs.models.prepared or (
            question.is_english and not contract.is_chinese
        ):
            return None
        likeliest = np.argsort(-self.by_words, kind="stable")[:_MOST_BY_MEANING].tolist()
        meaning = np.zeros(len(contract.passages), np.float32)
        asked = contract.outputs.meaning(f"{question.title}: {question.wording}")
        meaning[likeliest] = [contract.outputs.meaning(contract.headed_text(at)) @ asked for at in likeliest]
        return meaning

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
