"""The trained model: a linear scorer of units, and a ranker that turns the best of them into probabilities.

The scorer sees a unit as hashed keys for its words, their pairs and its heading.
`python -m benchmarks.clauses_training` rebuilds the weights from CUAD (The Atticus Project, CC BY 4.0).
"""

import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from clausebook.text.patterns import lazy

Keys = NDArray[np.int64]

WORD, BIGRAM, NEAR, HEADING = range(4)
"""The kinds of feature. A key's two lowest bits hold its kind."""
NEAR_WITHIN = 4

_TOKEN = lazy(r"[a-z]+|\d[\d,.]*+|\*[* ]*+|[%$]")
_SUFFIX = lazy(r"(?:ations?|ments?|ities|ity|ings?|ions?|ies|ed|es|ly|(?<!s)s|e|y)\Z")
_SAME = {"licence": "license", "licences": "license", "will": "shall", "must": "shall", "an": "a"}
_NUMBERS = lazy(
    r"[\d*].*|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|eighteen|twenty|thirty|forty"
    r"|fifty|sixty|eighty|ninety|hundred|thousand|million"
)
_FILLER = lazy(
    r"[a-z]|ii|iii|iv|the|of|to|and|or|in|by|for|with|as|be|is|are|that|this|such|its|it|on|at|from|which|has"
    r"|have|under|any|shall|hereunder|herein|hereof|their|been"
)


Floats = NDArray[np.float32]

WEIGHTS_FILE = "weights.npz"
NEIGHBOURS = {-2: 0.25, -1: 0.5, 1: 0.5, 2: 0.25}
"""How much the words of the units around one count towards its score."""


def tokens(text: str) -> list[str]:
    return _TOKEN.findall((text if text.isascii() else unicodedata.normalize("NFKC", text)).lower())


def stem(word: str) -> str:
    """A rough root. Numbers and the stars that redact them are all alike."""
    word = _SAME.get(word, word)
    if _NUMBERS.fullmatch(word):
        return "0"
    return (word[:3] + _SUFFIX.sub("", word[3:]))[:8]


def features(texts: Sequence[str], headings: Sequence[str]) -> tuple[Keys, Keys]:
    """Each distinct (row, key), ordered by key."""
    found: list[Keys] = []

    def add(kind: int, rows: Keys, codes: Keys) -> None:
        found.append(((codes % 1_073_741_789) << 2 | kind) << 31 | rows)

    rows, codes = _codes(texts)
    add(WORD, rows, codes)
    together = rows[1:] == rows[:-1]
    add(BIGRAM, rows[1:][together], (codes[:-1] * 1_000_003 + codes[1:])[together])
    rows, codes = rows[codes & 1 == 1], codes[codes & 1 == 1]
    for distance in range(1, NEAR_WITHIN + 1):
        together = rows[distance:] == rows[:-distance]
        add(NEAR, rows[distance:][together], (codes[distance:] * codes[:-distance])[together])
    add(HEADING, *_codes(headings))
    packed = np.sort(np.concatenate(found))
    packed = packed[np.diff(packed, prepend=-1) != 0]
    return packed & (2**31 - 1), packed >> 31


@dataclass(frozen=True)
class Scorer:
    keys: NDArray[np.uint32]
    """The features that it knows, sorted."""
    rarity: NDArray[np.float16]
    weights: NDArray[np.int8]
    """A row per feature, to be multiplied by `scales`: a column per type, then the same for neighbours."""
    scales: Floats
    biases: Floats

    def scores(self, rows: Keys, keys: Keys, count: int) -> Floats:
        """The margin of each of `count` units for each type; above zero is a likely clause."""
        columns = np.searchsorted(self.keys, keys.astype(np.uint32)).clip(max=len(self.keys) - 1)
        known = self.keys[columns] == keys
        placed = np.sort(rows[known] << 32 | columns[known])
        rows, columns = placed >> 32, placed & (2**32 - 1)
        values = self.rarity[columns].astype(np.float32)
        sums = np.zeros((count, len(self.scales)), np.float32)
        edges = np.searchsorted(rows, np.arange(count + 1)).tolist()
        for row, (start, end) in enumerate(pairwise(edges)):
            sums[row] = values[start:end] @ self.weights.take(columns[start:end], axis=0).astype(np.float32)
        # Only the root of the length, so that a long clause is not drowned in its own detail.
        sums /= np.bincount(rows, values**2, count).clip(min=1e-12)[:, None] ** 0.25
        scores, as_neighbour = np.hsplit(sums * self.scales, 2)
        reach = max(NEIGHBOURS)
        padded = np.pad(as_neighbour, ((reach, reach), (0, 0)))
        for offset, share in NEIGHBOURS.items():
            scores += share * padded[reach + offset : reach + offset + count]
        return np.asarray(scores + self.biases, np.float32)


@dataclass(frozen=True)
class Ranker:
    """Gradient-boosted trees, their nodes in one table. A leaf is its own child."""

    roots: NDArray[np.int32]
    questions: NDArray[np.int32]
    """The piece of evidence that each node looks at."""
    thresholds: NDArray[np.float64]
    children: NDArray[np.int32]
    odds: Floats

    def probabilities(self, evidence: Floats) -> Floats:
        rows = np.arange(len(evidence))[:, None]
        nodes = np.tile(self.roots, (len(evidence), 1))
        while True:
            above = evidence[rows, self.questions[nodes]] > self.thresholds[nodes]
            following = self.children[nodes, above.astype(np.intp)]
            if np.array_equal(following, nodes):
                return np.asarray(1 / (1 + np.exp(-self.odds[nodes].sum(axis=1))), np.float32)
            nodes = following


class ClauseModel(NamedTuple):
    scorer: Scorer
    ranker: Ranker

    @classmethod
    def read(cls, file: Path | IO[bytes]) -> Self:
        with np.load(file, allow_pickle=False) as arrays:
            scorer = Scorer(*(arrays[field.name] for field in fields(Scorer)))
            return cls(scorer, Ranker(*(arrays[field.name] for field in fields(Ranker))))

    def write(self, file: Path) -> None:
        np.savez_compressed(file, allow_pickle=False, **vars(self.scorer), **vars(self.ranker))


@cache
def shipped() -> ClauseModel:
    with files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file:
        return ClauseModel.read(file)


@lru_cache(maxsize=50_000)
def _code(word: str) -> int:
    """The hash of a word's stem; odd for a word that carries meaning."""
    return zlib.crc32(stem(word).encode()) >> 2 << 1 | (_FILLER.fullmatch(word) is None)


def _codes(texts: Sequence[str]) -> tuple[Keys, Keys]:
    words = [tokens(text) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(some) for some in words])
    return rows, np.fromiter(map(_code, chain.from_iterable(words)), np.int64, len(rows))
