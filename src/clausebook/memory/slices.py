"""Cuts text into slices that an embedder reads whole, so that the end of a long clause is found too."""

import hashlib
import re
from collections.abc import Iterator

from clausebook.documents.sentences import sentences, trimmed
from clausebook.facts import Span
from clausebook.memory.words import HAN

WIDEST = 450
"""About 110 tokens, of the 128 that sentence models read. A Chinese character is three wide."""
_JOINED = 250
"""Short sentences share a slice up to this width. More would blur what each says."""
_HAN = re.compile(f"[{HAN}]")
_BREAKS = (re.compile(r"[;；]|:\s|："), re.compile(r",\s|[，、]"), re.compile(r"\s"))


def slices(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """They end where sentences do. Only a sentence too long for one is cut, at its best pause."""
    whole = trimmed(text, start, len(text) if end is None else end)
    if width(whole.of(text)) <= _JOINED:
        return [whole] if whole.start < whole.end else []
    found: list[Span] = []
    for sentence in sentences(text, *whole):
        for piece in _pieces(text, sentence):
            # A heading or a clause's number says little alone.
            room = WIDEST if found and width(found[-1].of(text)) < _JOINED // 4 else _JOINED
            if found and width(text[found[-1].start : piece.end]) <= room:
                found[-1] = Span(found[-1].start, piece.end)
            else:
                found.append(piece)
    return found


def key_of(text: str) -> int:
    """Names a slice's vector. The same words have one, in however many contracts they stand."""
    plain = " ".join(text.split()).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(plain, digest_size=8).digest()) >> 1


def width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(_HAN.findall(text))


def _pieces(text: str, sentence: Span) -> Iterator[Span]:
    start, end = sentence
    while start < end:
        reach = min(end, start + WIDEST)
        while (excess := width(text[start:reach]) - WIDEST) > 0:
            reach -= -(-excess // 3)
        if reach < end:
            pauses = ([*each.finditer(text, (start + reach) // 2, reach)] for each in _BREAKS)
            reach = next((found[-1].end() for found in pauses if found), reach)
        if (piece := trimmed(text, start, reach)).start < piece.end:
            yield piece
        start = reach
