"""Hyphens at the ends of lines."""

import re
from collections.abc import Sequence
from itertools import pairwise

from clausebook.documents.layout.lines import Line

_LAST_WORD = re.compile(r"[^\W\d_]{1,30}\Z")
_FIRST_WORD = re.compile(r"[^\W\d_]{1,30}")
_PREFIXES = frozenset({
    "non", "self", "third", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
})  # fmt: skip
_ENDINGS = frozenset({
    "tion", "tions", "sion", "ment", "ments", "ing", "ity", "ties", "ance", "ence", "tial", "ly", "ed",
    "ated",
})  # fmt: skip


class Hyphens:
    """Tells "agree-ment" from "non-compete" by how the document writes the word elsewhere."""

    def __init__(self, lines: Sequence[Line]) -> None:
        pairs = (self._halves(above.text, below.text) for above, below in pairwise(lines))
        broken = {halves for halves in pairs if halves}
        self._verdicts: dict[tuple[str, str], bool] = {}
        self._hyphenates = False
        if broken:
            # One pass over the distinct words, however many of them are broken.
            words = set(" ".join(line.text for line in lines).lower().split())
            words = {word.strip(".,;:()\"'“”’") for word in words}
            for first, second in broken:
                if f"{first}-{second}" in words or first + second in words:
                    self._verdicts[first, second] = f"{first}-{second}" not in words
                elif first in _PREFIXES or (first in words and second in words and len(second) > 3):
                    self._verdicts[first, second] = False
            self._hyphenates = any(self._verdicts.get(pair) and pair[0] not in _PREFIXES for pair in broken)
            self._hyphenates |= any(pair[1] in _ENDINGS for pair in broken)

    def is_soft(self, before: str, after: str) -> bool:
        halves = self._halves(before, after)
        return halves is not None and self._verdicts.get(halves, self._hyphenates)

    @staticmethod
    def _halves(before: str, after: str) -> tuple[str, str] | None:
        if before[-1] != "-":
            return None
        first, second = _LAST_WORD.search(before[-31:-1]), _FIRST_WORD.match(after)
        if not first or not second or (second[0][0].isupper() and not first[0].isupper()):
            return None
        return first[0].lower(), second[0].lower()
