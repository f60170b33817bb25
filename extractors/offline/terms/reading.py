"""A tidied copy of a contract for rules to read, with the way back to the document's own offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from clausebook.documents.sentences import line_ends_paragraph
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.shared import all_blanks, all_sentences
from clausebook.extractors.values.folding import HAN, fold
from clausebook.facts import Span

BLANK = "▁"
"""Stands in the tidied text for an unfilled place of a form."""

HAS_HAN = re.compile(f"[{HAN}]")
_WIDE = re.compile(f"[{HAN}，、；（）“”]")
_ODD_SPACE = re.compile(r"\s(?:\s+|(?<! ))")
_SPACED_OUT = re.compile(rf"(?<![{HAN}][{HAN}])(?<=[{HAN}])[ \u3000]+(?=[{HAN}])")
_LONGEST_QUOTE = 600


class Reading:
    """Wrapped lines are joined, runs of space are one character, and each blank is `BLANK`."""

    def __init__(self, case: Case) -> None:
        self.source = case.text
        self._sentences = case.once(all_sentences)
        pieces: list[str] = []
        self._here, self._there = [0], [0]
        taken = length = 0
        for start, end, replacement in sorted(_tidyings(case), key=lambda edit: (edit[0], -edit[1])):
            if start < taken:
                continue
            pieces += (self.source[taken:start], replacement)
            length += start - taken + len(replacement)
            taken = end
            if end - start != len(replacement):
                self._here.append(length)
                self._there.append(end)
        self.text = "".join([*pieces, self.source[taken:]])
        self.low = fold(self.text).replace("\n", " ")
        """`text` folded and on one line, at the same offsets."""
        opening = self.text[:3000]
        self.chinese = len(HAS_HAN.findall(opening)) > len(opening) / 10

    def span(self, start: int, end: int) -> Span:
        """The document's own span for a stretch of the tidied text."""
        return Span(_carry(start, self._here, self._there), _carry(end, self._here, self._there))

    def sentence(self, start: int, end: int) -> Span:
        """The sentence around a stretch of the tidied text, with the label before it, if any."""
        first = max(0, bisect_right(self._starts, start) - 1)
        begins = self._starts[first]
        if first and start - begins < 80:
            label = self.low[self._starts[first - 1] : begins].rstrip()
            if len(label) < 60 and (label.endswith(":") or (start == begins and label[-1:].isalpha())):
                begins = self._starts[first - 1]
        last = bisect_right(self._starts, max(start, end - 1))
        return Span(begins, self._starts[last] if last < len(self._starts) else len(self.text))

    def quote(self, start: int, end: int) -> Span:
        """The document's span for the sentence around a stretch, cut at words if it runs on."""
        first, last = self.sentence(start, end)
        if last - first > _LONGEST_QUOTE:
            if start - first > 350:
                first = self.low.find(" ", start - 300, start) + 1 or start - 100
            if last - end > 250:
                last = max(self.low.rfind(" ", end, end + 200), end + 60 * self.chinese, end)
        return self.span(first, first + len(self.text[first:last].rstrip()))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(_carry(span.start, self._there, self._here) for span in self._sentences[1:])]


def _carry(offset: int, origin: list[int], target: list[int]) -> int:
    index = bisect_right(origin, offset) - 1
    moved = target[index] + offset - origin[index]
    return min(moved, target[index + 1]) if index + 1 < len(target) else moved


def _tidyings(case: Case) -> Iterator[tuple[int, int, str]]:
    text = case.text
    yield from ((*span, BLANK) for span in case.once(all_blanks))
    chinese = bool(HAS_HAN.search(text))
    if chinese:
        yield from ((*space.span(), "") for space in _SPACED_OUT.finditer(text))
    for space in _ODD_SPACE.finditer(text):
        start, end = space.span()
        line_end = text.find("\n", start, end)
        if line_end < 0:
            yield start, end, "\t" if "\t" in space[0] else " "
        elif end == len(text) or line_ends_paragraph(text, line_end, end):
            yield start, end, "\n"
        else:
            yield start, end, "" if chinese and _WIDE.search(text, max(0, start - 1), end + 1) else " "
