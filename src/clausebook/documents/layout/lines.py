"""A line of text and its place on the page, which is what every reader of pages gives to the layout."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, with y growing down the page."""
OUTSIZE = 2.5
"""Letters this many times the size of those under them are a watermark."""
HIDDEN = "\u2060"
"""Keeps the place of a character that cannot be seen. It has no width, and the finished text drops it."""
BEFORE_A_COLUMN = 0.4
"""In line heights, how far to the left of a column its gutter is taken to be."""

_GAP = 0.9
"""In line heights, the least space between two columns. Half will do once a column is known to start there."""
_EDGE = 0.06


@dataclass(slots=True, eq=False)
class Line:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    glyph: Callable[[int], Box] | None = None
    """The box of a character by its index on the page, while the page is open."""
    first: int = 0
    """The index on the page of this line's first character."""
    slanted: bool = False
    cut_from: int | None = None
    """The `first` of the line that the reader ran this one into, though it stands apart."""
    margin: float | None = None
    """Where it would have wrapped, if it is in a column or a cell."""
    opens: bool = False
    """It begins a paragraph, as the row of a table does."""
    aside: bool = False
    """A watermark or a stamp, which is no part of the sentences that it lies among."""
    overprints: bool = False
    """It is printed over other words."""
    illegible: bool = False
    """OCR has little faith in it."""
    counted: bool = False
    """Its number has been taken out of the left margin."""
    at_edge: bool = False
    """It is as near the top or the foot of the page as only headers and footers are."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def level_with(self, other: "Line") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.45 * min(self.bottom - self.top, other.bottom - other.top)

    def edges(self, index: int) -> tuple[float, float]:
        """The left and right of one character, estimated where the reader does not know them."""
        if self.glyph:
            left, _, right, _ = self.glyph(self.first + index)
            return left, right
        step = (self.right - self.left) / len(self.text)
        return self.left + index * step, self.left + (index + 1) * step

    def index_at(self, x: float) -> int:
        """How many characters stand to the left of x."""
        text, glyph, first = self.text, self.glyph, self.first

        def middle(index: int) -> float:
            # A space that the reader made up has no box of its own.
            while index and text[index].isspace():
                index -= 1
            if not glyph:
                return sum(self.edges(index)) / 2
            left, _, right, _ = glyph(first + index)
            return (left + right) / 2

        return bisect_left(range(len(text)), x, key=middle)

    def parted_at(self, x: float) -> list["Line"]:
        """Two lines if there is a wide gap at x, and else itself."""
        if not self.glyph or not self.left < x < self.right:
            return [self]
        cut = self.index_at(x)
        before, after = self.text[:cut].rstrip(), self.text[cut:].lstrip()
        if not before or not after:
            return [self]
        skipped = len(self.text) - len(after)
        _, top, end, bottom = self.glyph(self.first + len(before) - 1)
        start, its_top, _, its_bottom = self.glyph(self.first + skipped)
        in_line_with_others = abs(start - x - BEFORE_A_COLUMN * self.height) < 0.04 * self.height
        if start - end < (0.5 if in_line_with_others else 1) * _GAP * self.height:
            return [self]
        if abs(its_bottom - bottom) < 0.25 * self.height:  # Or else they are cells, centred in their row.
            top, bottom = its_top, its_bottom = self.top, self.bottom
        return [
            Line(before, self.left, top, end, bottom, self.glyph, self.first, margin=self.margin),
            Line(
                after,
                start,
                its_top,
                self.right,
                its_bottom,
                self.glyph,
                self.first + skipped,
                margin=self.margin,
            ),
        ]

    def gaps(self, start: int = 0, end: int | None = None) -> list[float]:
        """Where the text goes on after each wide gap, among the characters from `start` to `end`."""
        found: list[float] = []
        if not (glyph := self.glyph):
            return found
        text, first, least = self.text, self.first, _GAP * (self.bottom - self.top)
        at = text.find(" ", max(start, 1), end)
        while at >= 0:
            after = at + 1
            while text[after : after + 1] == " ":
                after += 1
            if after < len(text) and (left := glyph(first + after)[0]) - glyph(first + at - 1)[2] >= least:
                found.append(left)
            at = text.find(" ", after, end)
        return found

    def pieces(self) -> list["Line"]:
        """Parted at every wide gap."""
        pieces = [replace(self)]
        for x in self.gaps():
            pieces[-1:] = pieces[-1].parted_at(x - BEFORE_A_COLUMN * self.height)
        return pieces


def mark_edges(lines: Sequence[Line], top: float, bottom: float) -> None:
    """`top` and `bottom` are the page's."""
    edge = _EDGE * (bottom - top)
    for line in lines:
        line.at_edge = line.top < top + edge or line.bottom > bottom - edge
