"""The lines of one page, put in reading order, with what was typed onto the page in its place."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import TypeAlias

from clausebook.text.normalise import is_wide

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, with y growing down the page."""
OUTSIZE = 2.5
"""Letters this many times the size of those under them are a watermark."""

_BLANK = re.compile(r"[_＿]{2,}|\.{5,}|…{2,}")
_FEWEST_IN_COLUMN = 4
_MOST_COMPARED = 400
"""Placing overlays compares each line with the others, which a chart of loose labels is not worth."""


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


def arrange(drawn: Sequence[Line], typed: Sequence[Line] = ()) -> list[Line]:
    """`drawn` is in the file's own order, which is nearly always right; `typed` holds fields and notes."""
    lines, overlays = _without_overlays(drawn)
    if overlays or typed:
        lines = _filled(lines, [*overlays, *typed])
    lines = _rejoined(_in_columns(lines))
    for line in lines:
        line.glyph = None
    downward = sorted(lines, key=lambda line: line.top)
    # Where nothing stands side by side, the order is plain from the page, however it was drawn.
    if downward == lines or any(_side_by_side(*pair) for pair in pairwise(downward)):
        return lines
    return downward


def _side_by_side(above: Line, below: Line) -> bool:
    apart = above.right < below.left or below.right < above.left
    return below.top - above.bottom < (below.height if apart else -0.3 * below.height)


def _without_overlays(drawn: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """Sets aside text that was drawn later in among the lines, as signing and flattening tools do."""
    if len(drawn) > _MOST_COMPARED:
        return list(drawn), []
    lines: list[Line] = []
    overlays: list[Line] = []
    lowest = float("-inf")
    for line in drawn:
        if line.bottom <= lowest + 1 and any(_takes(host, line) for host in lines):
            overlays.append(line)
        else:
            lines.append(line)
            lowest = max(lowest, line.bottom)
    return lines, overlays


def _takes(host: Line, line: Line) -> bool:
    if line.top > host.bottom or line.bottom < host.top or not host.level_with(line):
        return False
    if line.height > OUTSIZE * host.height or host.height > OUTSIZE * line.height:
        return False
    if host.left < line.left < host.right - line.height / 2:
        return True
    return host.text.endswith((":", "：")) and 0 < line.left - host.right < 3 * line.height


def _filled(lines: list[Line], entries: Sequence[Line]) -> list[Line]:
    hosted: dict[int, list[Line]] = {}
    loose = []
    for entry in entries:
        beside = [at for at, line in enumerate(lines[:_MOST_COMPARED]) if line.level_with(entry)]
        if beside:
            hosted.setdefault(min(beside, key=lambda at: _distance(lines[at], entry)), []).append(entry)
        else:
            loose.append(entry)
    lines = [_with_entries(line, hosted[at]) if at in hosted else line for at, line in enumerate(lines)]
    for entry in sorted(loose, key=lambda entry: (entry.top, entry.left)):
        above = [at for at, line in enumerate(lines) if line.top <= entry.top]
        lines.insert(max(above, key=lambda at: (lines[at].top, at), default=-1) + 1, entry)
    return lines


def _distance(line: Line, entry: Line) -> float:
    sideways = max(line.left - entry.right, entry.left - line.right, 0)
    return sideways + abs(line.top + line.bottom - entry.top - entry.bottom)


def _with_entries(host: Line, entries: Sequence[Line]) -> Line:
    """Each entry takes the place of the blank under it, or else stands between the nearest words."""
    text, pieces, done = host.text, [], 0
    blanks = [blank.span() for blank in _BLANK.finditer(text)]
    for entry in sorted(entries, key=lambda entry: entry.left):
        first, last = host.index_at(entry.left), host.index_at(entry.right)
        doubt = 0 if host.glyph else 2 + len(text) // 10
        under = [span for span in blanks if done <= span[0] <= last + doubt and span[1] >= first - doubt]
        if under:
            start, end = max(under, key=lambda span: min(span[1], last) - max(span[0], first))
        else:
            start = max(first, done)
            while 0 < start < len(text) and _one_word(text[start - 1], text[start]):
                start += 1
            end = start
        pieces += [text[done:start], entry.text]
        done = end
    whole = ""
    for piece in filter(None, map(str.strip, [*pieces, text[done:]])):
        tight = not whole or _is_ordinal(whole, piece) or piece[0] in ",.;:)%" or whole[-1] in "($£€¥"
        whole += piece if tight or is_wide(piece[0]) or is_wide(whole[-1]) else f" {piece}"
    left, right = min(line.left for line in (host, *entries)), max(line.right for line in (host, *entries))
    return Line(whole, left, host.top, right, host.bottom)


def _is_ordinal(before: str, after: str) -> bool:
    return before[-1].isdigit() and after in ("st", "nd", "rd", "th")


def _one_word(before: str, after: str) -> bool:
    return (before + after).isalnum() and not is_wide(before)


def _in_columns(lines: list[Line]) -> list[Line]:
    """Reads down each column where two columns of prose were drawn row by row."""
    if len(lines) < _FEWEST_IN_COLUMN:
        return lines
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    middle = (left + right) / 2
    across = [line for line in lines if _spans(line, middle)]
    sample = [across[len(across) * quarter // 4] for quarter in (1, 2, 3) if across]
    if len(across) > len(lines) / 3 and all(len(_halves(line, middle)) == 1 for line in sample):
        return lines
    ordered: list[Line] = []
    parted = [(line, _halves(line, middle)) for line in lines]
    for whole, group in groupby(parted, lambda pair: any(_spans(half, middle) for half in pair[1])):
        rows = list(group)
        halves = [half for _, pair in rows for half in pair]
        first = [half for half in halves if half.left + half.right <= 2 * middle]
        second = [half for half in halves if half.left + half.right > 2 * middle]
        if not whole and _is_prose(first, middle - left) and _is_prose(second, right - middle):
            ordered += first + second
        else:
            ordered += [line for line, _ in rows]
    return ordered


def _spans(line: Line, middle: float) -> bool:
    """The boxes that OCR draws may reach a little way across the gutter."""
    reach = min(line.height, (line.right - line.left) / 4)
    return line.left + reach < middle < line.right - reach


def _halves(line: Line, middle: float) -> list[Line]:
    if not line.glyph or not line.left < middle < line.right:
        return [line]
    cut = line.index_at(middle)
    before, after = line.text[:cut].rstrip(), line.text[cut:].lstrip()
    if not before or not after:
        return [line]
    skipped = len(line.text) - len(after)
    end, start = line.edges(len(before) - 1)[1], line.edges(skipped)[0]
    if start - end < 0.9 * line.height:
        return [line]
    return [
        replace(line, text=before, right=end),
        replace(line, text=after, left=start, first=line.first + skipped),
    ]


def _is_prose(column: Sequence[Line], width: float) -> bool:
    """Prose fills its column and runs on from line to line; the cells of a table do neither."""
    runs_on = sum(
        above.right - above.left > 0.7 * width
        and above.text[-1] not in ".。:：;；"
        and (below.text[0].islower() or (is_wide(above.text[-1]) and "：" not in below.text))
        for above, below in pairwise(column)
    )
    return len(column) >= _FEWEST_IN_COLUMN and runs_on >= max(2, 0.3 * len(column))


def _is_next_to(last: Line, line: Line) -> bool:
    smaller, larger = sorted((last, line), key=lambda piece: piece.height)
    is_watermark = larger.height > OUTSIZE * smaller.height and len(smaller.text) > 4 and len(larger.text) > 2
    return line.left > last.right - line.height and last.level_with(line) and not is_watermark


def _rejoined(lines: list[Line]) -> list[Line]:
    """Makes one line of pieces that stand side by side, such as "6", a raised "th" and "day"."""
    joined = lines[:1]
    for line in lines[1:]:
        last = joined[-1]
        if line.top < last.bottom and _is_next_to(last, line):
            touching = line.left - last.right < 0.15 * max(line.height, last.height)
            touching = touching or _is_ordinal(last.text, line.text)
            space = "" if touching and not (last.text[-1] + line.text[0]).isdigit() else " "
            main = max(last, line, key=lambda piece: len(piece.text))
            joined[-1] = Line(last.text + space + line.text, last.left, main.top, line.right, main.bottom)
        else:
            joined.append(line)
    return joined
