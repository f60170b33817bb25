"""Takes out the line numbers that a word processor or pleading paper sets in the margin."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from clausebook.documents.layout.lines import Line
from clausebook.text.normalise import is_han

_LEADING = re.compile(r"(\d{1,4})(?:\s+|$)")
_TRAILING = re.compile(r"(?:^|\s+)(\d{1,4})$")
_STEPS = (1, 2, 3, 4, 5, 10)


def without_margin_numbers(lines: list[Line]) -> list[Line]:
    """Unlike clause numbers, they count the lines, and so fall in the middle of sentences."""
    leading = [
        (line, found) for line in lines if line.text[0].isdigit() and (found := _LEADING.match(line.text))
    ]
    if len(leading) > 1:
        lines = _without(lines, leading, on_the_left=True)
    trailing = [
        (line, found)
        for line in lines
        if line.text[-1].isdigit() and (found := _TRAILING.search(line.text, max(len(line.text) - 8, 0)))
    ]
    return _without(lines, trailing, on_the_left=False) if len(trailing) > 1 else lines


def without_remaining_numbers(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """A short page does not show that its numbers count lines, but a page beside it may."""
    margins = [min((line.left for line in lines if line.counted), default=None) for lines in pages]
    mended = []
    for at, lines in enumerate(pages):
        beside = [each for each in margins[max(at - 1, 0) : at + 2] if each is not None]
        mended.append(_within(lines, min(beside)) if beside and margins[at] is None else lines)
    return mended


def _within(lines: list[Line], margin: float) -> list[Line]:
    numbers = [_LEADING.match(line.text) if line.left < margin - line.height / 2 else None for line in lines]
    if any(int(b[1]) != int(a[1]) + 1 for a, b in pairwise(filter(None, numbers))):
        return lines
    rests = (
        replace(line, text=line.text[number.end() :], left=margin) if number else line
        for line, number in zip(lines, numbers, strict=True)
    )
    return [line for line in rests if line.text]


def _without(lines: list[Line], found: Sequence[tuple[Line, re.Match[str]]], on_the_left: bool) -> list[Line]:
    def outer_edge(line: Line) -> float:
        return line.left if on_the_left else -line.right

    outermost = min(outer_edge(line) for line, _ in found)
    counted = [(line, number) for line, number in found if outer_edge(line) < outermost + 1.5 * line.height]
    counted.sort(key=lambda each: each[0].top)
    steps = [int(b[1]) - int(a[1]) for (_, a), (_, b) in pairwise(counted)]
    step = max(_STEPS, key=steps.count)
    if steps.count(step) < max(0.8 * len(steps), 3 if step == 1 else 1):
        return lines
    rests = {line: _rest(line, number, on_the_left) for line, number in counted}
    top, bottom = counted[0][0].top - 1, counted[-1][0].bottom + 1
    kept = [rest for line in lines if (rest := rests.get(line, line))]
    body = sorted(
        (line for line in kept if top < (line.top + line.bottom) / 2 < bottom), key=lambda line: line.top
    )
    prose = [*body, *[line for line in kept if len(line.text) > 50][1:-1]]
    if not body or min(map(outer_edge, prose)) < outermost + 0.6 * body[0].height:
        return lines
    runs_on = [below for above, below in pairwise(body) if _runs_on(above, below)]
    if step == 1:
        numbered = sum(any(below.level_with(line) for line, _ in counted) for below in runs_on)
        if numbered < max(2, 0.4 * len(runs_on)):
            return lines
        for line in body:
            line.counted = on_the_left
        return kept
    # Empty lines are counted too, so there may be fewer than the step.
    evenly = 0.5 <= (len(body) - 1) / (step * len(steps)) <= 1.2 and int(counted[0][1][1]) % step == 0
    return kept if evenly and runs_on else lines


def _runs_on(above: Line, below: Line) -> bool:
    end = above.text[-1]
    if is_han(end) or end in "，、":
        return len(above.text) > 18
    return (
        len(above.text) > 30
        and not above.text.endswith((".", ":", ";", "; or", "; and"))
        and (below.text[0].islower() or end == ",")
    )


def _rest(line: Line, number: re.Match[str], on_the_left: bool) -> Line | None:
    if len(number[0]) == len(line.text):
        return None
    if on_the_left:
        start = number.end()
        left = line.edges(start)[0] if line.glyph else max(line.edges(start)[0], line.left + line.height)
        return replace(line, text=line.text[start:], left=left, first=line.first + start)
    return replace(line, text=line.text[: number.start()], right=line.edges(number.start() - 1)[1])
