"""Finds a quote among a page's characters, and words that were selected on a page in the contract's text.

The two differ in spacing, hyphens, reading order and running heads, so they are compared on letters and digits.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Postfix, Prefix
from rapidfuzz.fuzz import partial_ratio_alignment

from clausebook.documents import page_view
from clausebook.documents.page_view import Box, PagedFile
from clausebook.extractors.grounding.locate import letters_and_digits
from clausebook.facts import Json, Span
from clausebook.text.normalise import HAN

CONTEXT = 80
"""Characters on each side of an excerpt, which tell one occurrence from another."""

_SEED = 10
_MOST_OCCURRENCES = 500
_ALIKE = 85
_WORD = re.compile(rf"[{HAN}\u3000-\u303f\uff00-\uffef]|[^\s{HAN}\u3000-\u303f\uff00-\uffef\ufffe]+")
_LETTER = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Excerpt:
    words: str
    before: str = ""
    after: str = ""

    @classmethod
    def of(cls, text: str, span: Span) -> "Excerpt":
        return cls(
            span.of(text),
            text[max(0, span.start - CONTEXT) : span.start],
            text[span.end : span.end + CONTEXT],
        )


class _Letters:
    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = letters_and_digits(text)
        lengths = {character: len(letters_and_digits(character)) for character in set(text)}
        self._offsets = [at for at, character in enumerate(text) for _ in range(lengths[character])]

    def span(self, start: int, end: int) -> Span:
        return Span(self._offsets[start], self._offsets[end - 1] + 1)

    def exactly(self, excerpt: Excerpt) -> Span | None:
        """The occurrence whose surroundings are most like the excerpt's, with the signs at its edges."""
        words, before, after = map(letters_and_digits, (excerpt.words, excerpt.before, excerpt.after))

        def fit(at: int) -> int:
            left = self.folded[max(0, at - len(before)) : at]
            right = self.folded[at + len(words) : at + len(words) + len(after)]
            return Postfix.similarity(left, before) + Prefix.similarity(right, after)

        at = max(self.occurrences(words), key=fit, default=None)
        return None if at is None else self._with_edges(self.span(at, at + len(words)), excerpt.words)

    def occurrences(self, words: str) -> Iterator[int]:
        at = -1
        for _ in range(_MOST_OCCURRENCES if words else 0):
            if (at := self.folded.find(words, at + 1)) < 0:
                return
            yield at

    def _with_edges(self, span: Span, words: str) -> Span:
        letters = [match.start() for match in _LETTER.finditer(words)] or [0]
        opening, closing = words[: letters[0]].strip(), words[letters[-1] + 1 :].strip()
        return Span(
            span.start - Postfix.similarity(self.text[: span.start], opening),
            span.end + Prefix.similarity(self.text[span.end :], closing),
        )


def spans_on_page(page: str, excerpt: Excerpt) -> list[Span]:
    """One span, or several where the page has other words in between or in another order."""
    letters = _Letters(page)
    if span := letters.exactly(excerpt):
        return [span]
    if not (words := letters_and_digits(excerpt.words)):  # A blank in a form, or the marks of a redaction.
        lead_in = letters.exactly(Excerpt(excerpt.before[-30:]))
        start = page.find(excerpt.words.strip()[:3], lead_in.end - 1) if lead_in else -1
        return [Span(start, min(len(page), start + len(excerpt.words)))] if start >= 0 else []
    spans, at, last, found = [], 0, 0, 0
    seed = min(len(words), _SEED if words.isascii() else _SEED // 2)
    while at + seed <= len(words):
        runs = [
            (
                Prefix.similarity(words[at:], letters.folded[place:]),
                -abs(place - last),
                place,
            )
            for place in letters.occurrences(words[at : at + seed])
        ]
        length, _, place = max(runs, default=(0, 0, 0))
        if length:
            spans.append(letters.span(place, place + length))
            last, found = place + length, found + length
        at += length or 1
    # A few common words that happen to be there are no highlight.
    return spans if 2 * found >= len(words) else []


def span_in_text(text: str, excerpt: Excerpt) -> Span | None:
    letters = _Letters(text)
    if span := letters.exactly(excerpt):
        return span
    words = letters_and_digits(excerpt.words)
    if not _SEED * 2 <= len(words) <= len(letters.folded):
        return None
    near = partial_ratio_alignment(words, letters.folded, score_cutoff=_ALIKE)
    return letters.span(near.dest_start, near.dest_end) if near else None


def marks(file: PagedFile, number: int, scanned: bool, excerpt: Excerpt) -> list[Box]:
    """A box for each line of the excerpt."""
    page = page_view.page_text(file, number, scanned)
    spans = spans_on_page(page.text, excerpt)
    return [*_lines(page.box(at) for span in spans for at in range(*span) if not page.text[at].isspace())]


def words(file: PagedFile, number: int, scanned: bool) -> list[Json]:
    """Each word, with a space if one follows it, and its box. A Chinese character counts as a word."""
    page = page_view.page_text(file, number, scanned)
    text = page.text.encode("utf-8", "replace").decode()
    return [
        [word[0] + " " * text[word.end() : word.end() + 1].isspace(), *(round(side, 4) for side in box)]
        for word in _WORD.finditer(text)
        for box in [_joined(page.box(word.start()), page.box(word.end() - 1))]
    ]


def _lines(boxes: Iterable[Box]) -> Iterator[Box]:
    line: Box | None = None
    for box in boxes:
        is_level = line is not None and line[1] < (box[1] + box[3]) / 2 < line[3]
        if line and is_level and line[0] - 0.03 <= box[0] <= line[2] + 0.06:
            line = _joined(line, box)
        else:
            yield from [line] if line else []
            line = box
    yield from [line] if line else []


def _joined(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])
