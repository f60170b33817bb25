"""Finds a quote in a text whatever became of its spacing and punctuation, and the values that it states."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, Protocol, TypeVar

from clausebook.facts import Span
from clausebook.text.dates import DateMention, DateOrder, date_order_of, dates

_ELLIPSIS = re.compile(r"\.{3,}|…+")
_SHORTEST_PIECE = 6
_LONGEST_GAP = 1000
_MOST_OCCURRENCES = 50
_LONGEST_WORD = 40
_LONGEST_EDGE = 200


class _Folding(dict[int, str]):
    """Each character as it counts for matching: letters and digits, without case, accent or ligature."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).casefold().replace("&", "and")
        folded = self[code] = "" if chr(code) in "™℠" else "".join(filter(str.isalnum, plain))
        return folded


class _Lengths(dict[int, int]):
    def __missing__(self, code: int) -> int:
        length = self[code] = len(_FOLDING[code])
        return length


_FOLDING = _Folding()
_LENGTHS = _Lengths()


def letters_and_digits(text: str) -> str:
    return text.translate(_FOLDING)


class Locator:
    """Built once for a text, in linear time; each search is linear too.

    Matching ignores punctuation, so "1.5" finds "15". That is safe because a value is then checked
    against the text's own words, never against the model's copy of them.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._folded = letters_and_digits(text)
        self._folded_before = array("q", accumulate(text.translate(_LENGTHS).encode("latin-1"), initial=0))

    def locate(self, quote: str, within: Sequence[Span] = ()) -> Span | None:
        """The quote's place in whole words, by preference inside `within`."""
        for region in (*within, Span(0, len(self.text))):
            if span := self._whole(quote, region) or self._in_pieces(quote, region):
                return span
        return None

    def occurrences(self, words: str, region: Span) -> Iterator[Span]:
        """The places in `region` where these words stand whole, rather than inside longer ones."""
        return (
            span for span in self._matches(letters_and_digits(words), region) if self._widen(span) == span
        )

    def _matches(self, needle: str, region: Span) -> Iterator[Span]:
        at, end = self._folded_before[region.start], self._folded_before[region.end]
        for _ in range(_MOST_OCCURRENCES if needle else 0):
            if (at := self._folded.find(needle, at, end)) < 0:
                return
            first = bisect_right(self._folded_before, at) - 1
            yield Span(first, bisect_right(self._folded_before, at + len(needle) - 1))
            at += 1

    def _whole(self, quote: str, region: Span) -> Span | None:
        matches = [
            (self._widen(span) != span, self._with_edges(self._widen(span), quote.strip()))
            for span in self._matches(letters_and_digits(quote), region)
        ]
        wanted = "".join(quote.split())
        best = min(matches, key=lambda m: (m[0], "".join(m[1].of(self.text).split()) != wanted), default=None)
        return best[1] if best else None

    def _in_pieces(self, quote: str, region: Span) -> Span | None:
        """A quote with "..." in it stands for the whole stretch from its first piece to its last."""
        pieces = [folded for piece in _ELLIPSIS.split(quote) if (folded := letters_and_digits(piece))]
        if len(pieces) < 2 or min(map(len, pieces)) < _SHORTEST_PIECE:
            return None
        for first in islice(self._matches(pieces[0], region), 5):
            last: Span | None = first
            for piece in pieces[1:]:
                if last is not None:
                    reach = min(region.end, last.end + _LONGEST_GAP + 2 * len(piece))
                    last = next(self._matches(piece, Span(last.end, reach)), None)
            if last is not None:
                return self._widen(Span(first.start, last.end))
        return None

    def _widen(self, span: Span) -> Span:
        """Out to whole words and numbers, so that "30 days" is never quoted from "130 days"."""
        start, end = span
        while span.start - start < _LONGEST_WORD and self._joined(start):
            start -= 1
        while end - span.end < _LONGEST_WORD and self._joined(end):
            end += 1
        return Span(start, end)

    def _joined(self, offset: int) -> bool:
        if not 0 < offset < len(self.text):
            return False
        left, right = self.text[offset - 1], self.text[offset]
        if (left.isdigit() and right.isdigit()) or (_is_letter(left) and _is_letter(right)):
            return True
        around = self.text[max(offset - 2, 0) : offset + 2]
        return re.search(r"\d[.,]\d", around) is not None and (left in ".," or right in ".,")

    def _with_edges(self, span: Span, quote: str) -> Span:
        """Take in the signs that the quote opens and closes with: a "$", a full stop, a form's blank."""
        start, end = span
        opening = set(_signs(quote))
        closing = set(_signs(quote[::-1]))
        while start > max(span.start - _LONGEST_EDGE, 0) and self.text[start - 1] in opening:
            start -= 1
        while end < min(span.end + _LONGEST_EDGE, len(self.text)) and self.text[end] in closing:
            end += 1
        found = self.text[start:end]
        return Span(start + len(found) - len(found.lstrip()), start + len(found.rstrip()))


def _is_letter(character: str) -> bool:
    """A letter of a script that puts spaces between its words."""
    return character.isalpha() and (character < "\u2e80" or "\ufb00" <= character <= "\ufb06")


def _signs(text: str) -> Iterator[str]:
    for character in text:
        if letters_and_digits(character):
            return
        yield character


_CONTEXT = 60


class _HasOffsets(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


M = TypeVar("M", bound=_HasOffsets)


class Evidence:
    def __init__(self, text: str, date_order: DateOrder | None = None) -> None:
        self.text = text
        self.locator = Locator(text)
        self._preferred_order = date_order
        self._mentions: dict[tuple[object, Span], list[tuple[Any, Span]]] = {}

    def mentions(self, find: Callable[[str], Sequence[M]], quote: Span) -> list[tuple[M, Span]]:
        """The mentions that a quote touches, each with the quote widened to hold all of it.

        They are read in context: "five days" quoted from "twenty-five days" means twenty-five.
        """
        if (find, quote) not in self._mentions:
            base = self.context_start(quote)
            self._mentions[find, quote] = [
                (mention, Span(min(quote.start, base + mention.start), max(quote.end, base + mention.end)))
                for mention in find(self.text[base : quote.end + _CONTEXT])
                if base + mention.start < quote.end and base + mention.end > quote.start
            ]
        return self._mentions[find, quote]

    @staticmethod
    def context_start(quote: Span) -> int:
        """The offset from which a mention's own offsets count."""
        return max(quote.start - _CONTEXT, 0)

    def dates(self, text: str) -> Sequence[DateMention]:
        found = dates(text)
        return dates(text, self._date_order) if any(date.other for date in found) else found

    @cached_property
    def _date_order(self) -> DateOrder | None:
        return date_order_of(self.text) or self._preferred_order
