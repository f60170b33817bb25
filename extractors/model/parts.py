"""Divides a document into parts that each fit a request. No text is left out."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from clausebook.documents.sentences import sentences
from clausebook.facts import Span
from clausebook.llm.tokens import estimate_tokens

Part: TypeAlias = tuple[Span, ...]

GAP = "\n[…]\n"
_SMALLEST_TO_HALVE = 150


def text_of(part: Part, text: str) -> str:
    return GAP.join(span.of(text) for span in part)


def divide(text: str, regions: Part, boundaries: Sequence[int], room: int) -> list[Part]:
    """The regions in order, in parts of at most `room` tokens, cut at `boundaries` where possible."""
    parts: list[list[Span]] = [[]]
    used = 0
    for region in regions:
        used += estimate_tokens(GAP)
        cuts = [region.start, *(at for at in boundaries if region.start < at < region.end), region.end]
        for passage in map(Span, cuts, cuts[1:]):
            for piece, cost in _pieces(text, passage, room):
                if parts[-1] and used + cost > room:
                    parts.append([])
                    used = 0
                if parts[-1] and parts[-1][-1].end == piece.start:
                    parts[-1][-1] = Span(parts[-1][-1].start, piece.end)
                else:
                    parts[-1].append(piece)
                used += cost
    return [tuple(part) for part in parts if text_of(tuple(part), text).strip()]


def halve(text: str, part: Part, boundaries: Sequence[int]) -> list[Part]:
    """The part in two or three; nothing if it is too small to gain by it."""
    size = estimate_tokens(text_of(part, text))
    return divide(text, part, boundaries, size * 6 // 10) if size > _SMALLEST_TO_HALVE else []


def _pieces(text: str, span: Span, room: int) -> Iterator[tuple[Span, int]]:
    cost = estimate_tokens(span.of(text))
    if cost <= room or span.end - span.start < 2:
        yield span, cost
        return
    middle = (span.start + span.end) // 2
    starts = [sentence.start for sentence in sentences(text, span.start, span.end)[1:]]
    space = text.rfind(" ", (span.start + middle) // 2, middle) + 1
    cut = min(starts, key=lambda at: abs(at - middle), default=space if space > span.start else middle)
    yield from _pieces(text, Span(span.start, cut), room)
    yield from _pieces(text, Span(cut, span.end), room)
