"""A contract cut into short passages, with its words indexed. All of a document's questions share one."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.offline.any_field.model_outputs import Floats, ModelOutputs
from clausebook.extractors.offline.case import Case
from clausebook.facts import Span
from clausebook.text.normalise import HAN, fold
from clausebook.text.passages import passages
from clausebook.text.sentences import sentences, trimmed

T = TypeVar("T")

WIDTH = 4096
"""The length of a passage's vector of hashed words."""
_SHORTEST, _LONGEST = 90, 700
_HAN_WIDTH = 3
"""A Chinese character says about as much as three letters."""
_BLOCK = 1024

_WORD = re.compile(rf"[a-zà-ÿ]{{2,}}|[%$]|(?=([{HAN}]{{2}}))|(?<![{HAN}])[{HAN}](?![{HAN}])")
_ENDING = re.compile(r"(?<=...)(?:ations?|ments?|ings?|ions?|ated|ates?|ies|ied|ive|ly|ed|es|[sey])$")


def words_in(text: str) -> Iterator[tuple[int, str]]:
    """Each word with its offset. For Chinese, each pair of characters."""
    return ((match.start(), match[1] or match[0]) for match in _WORD.finditer(fold(text)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return _ENDING.sub("", word.replace("licenc", "licens"))[:8]


@lru_cache(maxsize=100_000)
def hashed(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@dataclass(frozen=True)
class ShortPassage:
    """A sentence or so."""

    span: Span
    heading: str


class IndexedContract:
    def __init__(self, case: Case, outputs: ModelOutputs) -> None:
        self.case, self.outputs = case, outputs
        self.text = case.text
        sample = self.text[:3000] + self.text[len(self.text) // 2 :][:3000]
        self.is_chinese = len(re.findall(f"[{HAN}]", sample)) > len(sample) / 10
        self.width = _HAN_WIDTH if self.is_chinese else 1
        self.passages = list(self._cut())
        self.starts = np.array([passage.span.start for passage in self.passages], int)
        ids: dict[str, int] = {}
        found = [(at, ids.setdefault(word, len(ids))) for at, word in words_in(self.text)]
        self.vocabulary = list(ids)
        self.offsets, self.words = np.array(found, int).reshape(-1, 2).T
        """For each word of the text: where it starts, and its place in the vocabulary."""
        self.stems = np.array([hashed(stem(word)) for word in self.vocabulary], np.int64)
        self.edges = np.append(np.searchsorted(self.offsets, self.starts), len(self.offsets))
        """Passage n has the words from `edges[n]` to `edges[n + 1]`."""
        self.owners = np.maximum(np.searchsorted(self.starts, self.offsets, "right") - 1, 0)
        self._mentions: dict[tuple[object, int], Any] = {}

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.text, self.case.preferences.date_order)

    def passage_at(self, offset: int) -> int:
        return max(int(np.searchsorted(self.starts, offset, "right")) - 1, 0)

    def passage_text(self, passage: int) -> str:
        return self.passages[passage].span.of(self.text)

    def headed_text(self, passage: int) -> str:
        heading, text = self.passages[passage].heading, " ".join(self.passage_text(passage).split())
        return text if heading in text else f"{heading}. {text}"

    def position(self, offset: int) -> float:
        """How far in an offset is, on a scale that tells the first lines apart."""
        return math.log1p(offset * self.width / 500)

    def word_range(self, start: int, end: int) -> slice:
        return slice(*np.searchsorted(self.offsets, (start, end)).tolist())

    def mentions(self, find: Callable[[str], Sequence[T]], passage: int) -> Sequence[T]:
        """Their offsets count from the passage's start."""
        if (find, passage) not in self._mentions:
            self._mentions[find, passage] = find(self.passage_text(passage))
        found: Sequence[T] = self._mentions[find, passage]
        return found

    def terms(self, passage: int) -> tuple[Any, Floats]:
        """The hashes of a passage's stems and pairs of stems, with weights that favour the rare."""
        rows, hashes, weights = self.all_terms
        own = slice(*np.searchsorted(rows, (passage, passage + 1)).tolist())
        return hashes[own], weights[own]

    def vectors(self, first: int, last: int) -> Floats:
        """Unit vectors of the passages from `first` up to `last`."""
        rows, hashes, weights = self.all_terms
        own = slice(*np.searchsorted(rows, (first, last)).tolist())
        vectors = np.zeros((last - first, WIDTH), np.float32)
        vectors[rows[own] - first, hashes[own] % WIDTH] = weights[own] * np.where(hashes[own] & WIDTH, 1, -1)
        return vectors

    def blocks(self) -> Iterator[Floats]:
        """The vectors of all passages, a bounded number at a time."""
        for first in range(0, len(self.passages), _BLOCK):
            yield self.vectors(first, min(first + _BLOCK, len(self.passages)))

    @cached_property
    def all_terms(self) -> tuple[Any, Any, Floats]:
        """As `terms`, for all passages: the first array says which passage each is in."""
        stems = self.stems[self.words]
        pairs = (stems[:-1] * 1_000_003 + stems[1:]) & 0xFFFFFFFF
        keys = np.unique(np.concatenate([self.owners << 32 | stems, self.owners[1:] << 32 | pairs]))
        rows, hashes = keys >> 32, keys & 0xFFFFFFFF
        _, which, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        weights = np.log((len(self.passages) + 6) / (counts[which] + 2))
        weights *= np.where(np.isin(hashes, self.stems), 1, 0.5)
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        return rows, hashes, weights.astype(np.float32)

    def _cut(self) -> Iterator[ShortPassage]:
        shortest, longest = _SHORTEST // self.width, _LONGEST // self.width
        held: ShortPassage | None = None
        clause = None
        for passage in passages(self.text):
            for sentence in sentences(self.text, passage.start, passage.end):
                for piece in self._pieces(sentence, longest):
                    short = held and held.span.end - held.span.start < shortest
                    whole = held and clause != passage.clause and self.text[held.span.end - 1] in ".。;；"
                    if held and short and not whole and piece.end - held.span.start <= longest + shortest:
                        held = ShortPassage(Span(held.span.start, piece.end), passage.heading or "")
                    else:
                        yield from [held] if held else []
                        held = ShortPassage(piece, passage.heading or "")
                    clause = passage.clause
        yield from [held] if held else []

    def _pieces(self, sentence: Span, longest: int) -> Iterator[Span]:
        start, end = sentence
        while end - start > longest:
            marks = (
                self.text.rfind(mark, start + longest // 2, start + longest)
                for mark in (";", "；", "，", ", ", " ")
            )
            cut = next((at + 1 for at in marks if at >= 0), start + longest)
            yield trimmed(self.text, start, cut)
            start = trimmed(self.text, cut, end).start
        if start < end:
            yield Span(start, end)
