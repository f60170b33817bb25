"""Matching by words, in English and in unspaced Chinese."""

import math
import re
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from clausebook.text.normalise import HAN, caseless, is_han

_TOKEN = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")
_WRAPPED_HAN = re.compile(rf"(?<=[{HAN}])\n(?=[{HAN}])")
_CHINESE_FILLER = re.compile("是多少|是什么|是谁|多少|什么|哪些|哪个|怎么|如何|多久|多长|[的了吗呢]")
STOP_WORDS = frozenset({
    "a", "an", "the", "and", "or", "of", "to", "in", "on", "by", "for", "at", "as", "with", "from", "is", "are",
    "was", "were", "be", "been", "being", "it", "its", "s", "t", "this", "that", "these", "those", "such", "any",
    "has", "have", "had", "do", "does", "did", "will", "shall", "would", "can", "what", "which", "who", "whom",
    "how", "when", "where", "we", "our", "us", "i", "me", "my", "you", "your", "they", "their", "them", "there",
    "about", "much", "many",
})  # fmt: skip
_ENDINGS = (
    "ations",
    "ation",
    "ating",
    "ated",
    "ates",
    "ate",
    "ments",
    "ment",
    "ings",
    "ing",
    "ed",
    "es",
    "s",
    "e",
)
_PAIR_WEIGHT = 0.3
"""What two words standing together add to the same words found apart."""


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order. Chinese gives overlapping pairs of characters."""
    found: list[str] = []
    for token in _TOKEN.findall(_WRAPPED_HAN.sub("", caseless(text))):
        if is_han(token):
            for run in filter(None, _CHINESE_FILLER.split(token)):
                found += [run[n : n + 2] for n in range(max(1, len(run) - 1))]
        elif token not in STOP_WORDS:
            found.append(stem(token))
    return found


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    for ending in () if word.endswith("ss") else _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


def wording(text: str) -> frozenset[str]:
    """Terms and their neighbours. All figures are alike, as one template is filled with different ones."""
    found = ["#" if term[0].isdigit() else term for term in terms(text)]
    return frozenset((*found, *_pairs(found)))


def likeness(a: str, b: str) -> float:
    """How far two passages are worded alike, from 0 to 1. Case, spacing and figures make no difference."""
    first, second = wording(a), wording(b)
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0


def codes(found: Sequence[str]) -> dict[int, float]:
    """The hash and the weight of each term and of each pair of neighbours."""
    weights = dict.fromkeys(_pairs(found), _PAIR_WEIGHT) | dict.fromkeys(found, 1.0)
    return {zlib.crc32(term.encode()): weight for term, weight in weights.items()}


def _pairs(found: Sequence[str]) -> Iterable[str]:
    return map(" ".join, pairwise(found))


class WordIndex:
    """The codes of all rows end to end. One pass over them is quick, and needs nothing built first."""

    def __init__(self, all_codes: NDArray[np.uint32], counts: NDArray[np.int64]) -> None:
        self._codes = all_codes
        self.counts = counts
        self._ends = np.cumsum(counts)
        self._rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    @classmethod
    def of(cls, rows: Sequence[NDArray[np.uint32]]) -> Self:
        return cls(np.concatenate([np.empty(0, np.uint32), *rows]), np.array([*map(len, rows)], np.int64))

    def codes_of(self, row: int) -> dict[int, float]:
        return dict.fromkeys(self._codes[self._ends[row] - self.counts[row] : self._ends[row]].tolist(), 1.0)

    def having(self, wanted: Collection[int]) -> NDArray[np.bool_]:
        """Marks the rows that have all of these codes."""
        marks = np.zeros(len(self.counts), bool)
        if wanted:
            marks[reduce(partial(np.intersect1d, assume_unique=True), map(self._rows_with, wanted))] = True
        return marks

    def coverage(self, query: Mapping[int, float]) -> NDArray[np.float32]:
        """The share of the query that each row has. A rare word, such as a name, counts for most."""
        size = len(self.counts)
        shares, whole = np.zeros(size, np.float32), 0.0
        for code, weight in query.items():
            rows = self._rows_with(code)
            rarity = weight * math.log(1 + (size + 1) / (len(rows) + 1))
            shares[rows] += rarity
            # A word that no row has may be a synonym or another language, and so counts less against them.
            whole += rarity if len(rows) else rarity / 2
        return shares / np.float32(whole or 1)

    def _rows_with(self, code: int) -> NDArray[np.int32]:
        return self._rows[np.flatnonzero(self._codes == code)]
