"""The lines of one page, put in reading order, with what was typed onto the page in its place."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from clausebook.documents.layout.columns import in_columns
from clausebook.documents.layout.lines import HIDDEN, OUTSIZE, Box, Line
from clausebook.documents.layout.margin_numbers import without_margin_numbers
from clausebook.documents.raised_marks import is_raised, raised
from clausebook.text.normalise import is_wide

_BLANK = re.compile(rf"[_＿]{{2,}}|\.{{5,}}|…{{2,}}|{HIDDEN}(?:[ {HIDDEN}]*{HIDDEN})?")
_MOST_COMPARED = 400
"""Placing overlays compares each line with the others, which a chart of loose labels is not worth."""


def arrange(drawn: Sequence[Line], typed: Sequence[Line] = (), rules: Sequence[Box] = ()) -> list[Line]:
    """`drawn` is in the file's own order, which is nearly always right; `typed` holds fields and notes."""
    lines, overlays, asides = _without_overlays(without_margin_numbers(list(drawn)))
    if overlays or typed:
        lines = _filled(lines, [*overlays, *typed])
    lines = [line for line in lines if line.text[0] != HIDDEN or line.text.strip(f"{HIDDEN} ")]
    lines = _rejoined(_uncut(in_columns(lines, rules)))
    for line in (*lines, *asides):
        line.glyph = None
    downward = sorted(lines, key=lambda line: line.top)
    # Where nothing stands side by side, the order is plain from the page, however it was drawn.
    if downward == lines or any(_side_by_side(*pair) for pair in pairwise(downward)):
        return lines + asides
    return downward + asides


def _side_by_side(above: Line, below: Line) -> bool:
    apart = above.right < below.left or below.right < above.left
    return below.top - above.bottom < (below.height if apart else -0.3 * below.height)


def _without_overlays(drawn: list[Line]) -> tuple[list[Line], list[Line], list[Line]]:
    """The lines, the text drawn later in among them as signing tools do, and the tiles of a watermark."""
    if len(drawn) > _MOST_COMPARED:
        return drawn, [], []
    lines: list[Line] = []
    hosted: list[tuple[Line, Line]] = []
    lowest = float("-inf")
    for line in drawn:
        if line.bottom > lowest + 1 or line.cut_from is not None:
            lowest = max(line.bottom, lowest)
        elif twin := next((host for host in lines if _repeats(host, line) or _repeats(line, host)), None):
            lines[lines.index(twin)] = max(twin, line, key=lambda each: len(each.text.replace(HIDDEN, "")))
            continue
        elif host := next((host for host in lines if _takes(host, line) or _lies_over(host, line)), None):
            hosted.append((host, line))
            continue
        lines.append(line)
    if not hosted:
        return lines, [], []
    clashes = [pair for pair in hosted if _lies_over(*pair)]
    copies = Counter(line.text for line in drawn)
    tiles = {
        line.text: replace(line, aside=True) for pair in clashes for line in pair if copies[line.text] > 3
    }
    overlays = []
    for host, line in hosted:
        if (host, line) in clashes or host.text in tiles:
            line.overprints = host.text not in tiles
            lines.insert(lines.index(host) + 1 if host in lines else len(lines), line)
        elif line.text not in tiles:
            overlays.append(line)
    return [line for line in lines if line.text not in tiles], overlays, [*tiles.values()]


def _repeats(host: Line, line: Line) -> bool:
    """Whether it prints some of the other's words again in the same place, for bold or a shadow."""
    if abs(host.top - line.top) > 0.3 * line.height:
        return False
    near = min(0.3 * line.height, 0.45 * (line.right - line.left))  # The second l of "ll" is no copy.
    if line.left < host.left - near or line.right > host.right + near:
        return False
    under = host.text[max(host.index_at(line.left) - 1, 0) : host.index_at(line.right) + 1]
    letters = "".join(filter(str.isalnum, line.text))
    return bool(letters) and letters in "".join(filter(str.isalnum, under))


def _lies_over(host: Line, line: Line) -> bool:
    """Whether its words are on the other's words, and not on a blank or in a gap."""
    shared = min(host.right, line.right) - max(host.left, line.left)
    if not (host.glyph and line.glyph) or shared < 2 * line.height or not host.level_with(line):
        return False
    if line.height > OUTSIZE * host.height or host.height > OUTSIZE * line.height:
        return False
    tops = []
    for one, other in ((host, line), (line, host)):
        start, end = one.index_at(other.left), one.index_at(other.right)
        letters = [at for at in range(start, end) if one.text[at].isalnum()]
        if len(letters) <= max(4, 0.6 * (end - start)):
            return False
        assert one.glyph
        tops.append(one.glyph(one.first + letters[0])[1])
    return abs(tops[0] - tops[1]) < 0.55 * line.height  # Not so the halves of a fraction.


def _takes(host: Line, line: Line) -> bool:
    if line.top > host.bottom or line.bottom < host.top or not host.level_with(line):
        return False
    if line.height > OUTSIZE * host.height or host.height > OUTSIZE * line.height:
        return False
    if host.left < line.left < host.right - line.height / 2:
        return True
    if HIDDEN in host.text and host.left - line.height < line.left < host.right:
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
        if text[start:end].startswith(HIDDEN):
            # It may replace part of a figure, so the spaces around it stay as they were.
            text = text[:start] + HIDDEN * (end - start) + text[end:]
            pieces += [text[done:start] + HIDDEN, entry.text + HIDDEN]
            done = end - 1
            continue
        pieces += [text[done:start], entry.text if under else _as_mark(entry, host)]
        done = end
    whole = ""
    for piece in filter(None, map(str.strip, [*pieces, text[done:]])):
        tight = not whole or _is_ordinal(whole, piece) or piece[0] in ",.;:)%" or whole[-1] in "($£€¥"
        tight = tight or whole[-1] == HIDDEN or is_raised(piece[0])
        whole += piece if tight or is_wide(piece[0]) or is_wide(whole[-1]) else f" {piece}"
    left, right = min(line.left for line in (host, *entries)), max(line.right for line in (host, *entries))
    return Line(whole, left, host.top, right, host.bottom)


def _as_mark(piece: Line, line: Line) -> str:
    """Its text, in superscripts if it is a footnote mark that was drawn apart from its line."""
    is_small = piece.height < 0.9 * line.height and len(line.text) > len(piece.text)
    return raised(piece.text) if is_small and line.bottom - piece.bottom > 0.2 * line.height else piece.text


def _is_ordinal(before: str, after: str) -> bool:
    return before[-1].isdigit() and after in ("st", "nd", "rd", "th")


def _one_word(before: str, after: str) -> bool:
    return (before + after).isalnum() and not is_wide(before)


def _is_next_to(last: Line, line: Line) -> bool:
    smaller, larger = sorted((last, line), key=lambda piece: piece.height)
    is_watermark = larger.height > OUTSIZE * smaller.height and len(smaller.text) > 4 and len(larger.text) > 2
    return line.left > last.right - line.height and last.level_with(line) and not is_watermark


def _uncut(lines: list[Line]) -> list[Line]:
    """Puts the reader's lines together again where their parts are in no column or table."""
    if all(line.cut_from is None for line in lines):
        return lines
    whole = lines[:1]
    for last, line in pairwise(lines):
        is_placed = line.opens or last.opens or line.margin or last.margin
        if line.cut_from == last.first and not is_placed:
            start, tall = whole[-1], max(whole[-1], line, key=lambda part: part.height)
            text, right = f"{start.text} {line.text}", max(line.right, start.left)
            whole[-1] = replace(start, text=text, top=tall.top, right=right, bottom=tall.bottom)
        else:
            whole.append(line)
    return whole


def _rejoined(lines: list[Line]) -> list[Line]:
    """Makes one line of pieces that stand side by side, such as "6", a raised "th" and "day"."""
    joined = lines[:1]
    for line in lines[1:]:
        last = joined[-1]
        if line.top < last.bottom and _is_next_to(last, line) and not line.opens:
            touching = line.left - last.right < 0.15 * max(line.height, last.height)
            touching = touching or _is_ordinal(last.text, line.text)
            text = _as_mark(line, last) if touching else line.text
            is_level = abs(last.bottom - line.bottom) <= 0.1 * last.height
            space = "" if touching and (is_level or not (last.text[-1] + text[0]).isdecimal()) else " "
            main = max(last, line, key=lambda piece: len(piece.text))
            joined[-1] = replace(
                last, text=last.text + space + text, top=main.top, right=line.right, bottom=main.bottom
            )
        else:
            joined.append(line)
    return joined
