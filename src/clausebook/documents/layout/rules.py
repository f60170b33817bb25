"""What the horizontal lines drawn on a page mean: a place to write, or words struck out."""

from collections.abc import Sequence

from clausebook.documents.layout.lines import Box, Line
from clausebook.text.normalise import BLANK

_MOST_RULES = 400


def ruled_blanks(rules: Sequence[Box], lines: Sequence[Line], typed: Sequence[Line]) -> list[Line]:
    """A blank for each horizontal rule that runs along a line's foot with nothing written on it."""
    blanks = []
    for left, y, right in _merged(rules)[:_MOST_RULES]:
        beside = [line for line in lines if -0.4 * line.height < y - line.bottom < 0.3 * line.height]
        if not beside or right - left < 0.9 * beside[0].height:
            continue
        blank = Line(BLANK, left, beside[0].top, right, beside[0].bottom)
        if not any(_is_written_on(blank, line) for line in (*lines, *typed)):
            blanks.append(blank)
    return blanks


def strike_out(rules: Sequence[Box], lines: Sequence[Line]) -> bool:
    """Puts spaces in place of the words that a rule runs through, as in a redline. True if there were any."""
    struck = False
    for left, y, right in _merged(rules)[:_MOST_RULES]:
        for line in lines:
            if not line.top < y < line.bottom or not 0.35 < (y - line.top) / line.height < 0.68:
                continue
            # A table's border or a leader runs on past the words; a strike stops with them.
            first, last = line.index_at(left), line.index_at(right)
            words = line.text[first:last].rstrip()
            if any(map(str.isalnum, words)) and not line.slanted and not _underlines(y, line, first):
                start = line.edges(first + len(words) - len(words.lstrip()))[0]
                end = line.edges(first + len(words) - 1)[1]
                if start - left < line.height and right - end < line.height:
                    line.text = line.text[:first] + " " * (last - first) + line.text[last:]
                    struck = True
    return struck


def _underlines(y: float, line: Line, index: int) -> bool:
    """The underline of a raised mark is as high as a strike would be."""
    if not line.glyph or line.text[index].isspace():
        return False
    _, top, _, bottom = line.glyph(line.first + index)
    return bottom < line.bottom - 0.18 * line.height and y > top + 0.7 * (bottom - top)


def _merged(rules: Sequence[Box]) -> list[tuple[float, float, float]]:
    """An underline is drawn in pieces, one for each run of text."""
    merged: list[tuple[float, float, float]] = []
    for y, left, right in sorted(
        (round((top + bottom) / 2), left, right) for left, top, right, bottom in rules
    ):
        if merged and merged[-1][1] == y and left < merged[-1][2] + 1:
            merged[-1] = merged[-1][0], y, max(right, merged[-1][2])
        else:
            merged.append((left, y, right))
    return merged


def _is_written_on(blank: Line, line: Line) -> bool:
    if not blank.level_with(line) or line.right < blank.left or line.left > blank.right:
        return False
    return bool(line.text[line.index_at(blank.left) : line.index_at(blank.right)].strip())
