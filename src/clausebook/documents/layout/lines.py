"""A line of text and where it stands on its page."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, with y growing down the page."""
OUTSIZE = 2.5
"""Letters this many times the size of those under them are a watermark."""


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

        def middle(index: int) -> float:
            # A space that the reader made up has no box of its own.
            while index and self.text[index].isspace():
                index -= 1
            return sum(self.edges(index)) / 2

        return bisect_left(range(len(self.text)), x, key=middle)
