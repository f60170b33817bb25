"""What the model sees of each unit: its words, their pairs and its heading, as hashed keys."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]

WORD, BIGRAM, NEAR, HEADING = range(4)
"""The kinds of feature. A key's two lowest bits hold its kind."""
NEAR_WITHIN = 4

_TOKEN = re.compile(r"[a-z]+|\d[\d,.]*+|\*[* ]*+|[%$]")
_SUFFIX = re.compile(r"(?:ations?|ments?|ities|ity|ings?|ions?|ies|ed|es|ly|(?<!s)s|e|y)\Z")
_SAME = {"licence": "license", "licences": "license", "will": "shall", "must": "shall", "an": "a"}
_NUMBERS = re.compile(
    r"[\d*].*|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|eighteen|twenty|thirty|forty"
    r"|fifty|sixty|eighty|ninety|hundred|thousand|million"
)
_FILLER = re.compile(
    r"[a-z]|ii|iii|iv|the|of|to|and|or|in|by|for|with|as|be|is|are|that|this|such|its|it|on|at|from|which|has"
    r"|have|under|any|shall|hereunder|herein|hereof|their|been"
)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall((text if text.isascii() else unicodedata.normalize("NFKC", text)).lower())


def stem(word: str) -> str:
    """A rough root. Numbers and the stars that redact them are all alike."""
    word = _SAME.get(word, word)
    if _NUMBERS.fullmatch(word):
        return "0"
    return (word[:3] + _SUFFIX.sub("", word[3:]))[:8]


@lru_cache(maxsize=50_000)
def _code(word: str) -> int:
    """The hash of a word's stem; odd for a word that carries meaning."""
    return zlib.crc32(stem(word).encode()) >> 2 << 1 | (_FILLER.fullmatch(word) is None)


def _codes(texts: Sequence[str]) -> tuple[Keys, Keys]:
    words = [tokens(text) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(some) for some in words])
    return rows, np.fromiter(map(_code, chain.from_iterable(words)), np.int64, len(rows))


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
