"""Decodes text files, and rejoins the lines of those that are hard-wrapped."""

import re
from itertools import pairwise
from math import inf
from pathlib import Path

from clausebook.documents.document import Document, Progress, ReadOptions
from clausebook.documents.layout.lines import Line
from clausebook.documents.layout.paragraphs import assemble
from clausebook.errors import UnreadableError
from clausebook.text.normalise import is_wide, plain

# Without a list, a few curly quotes are taken for a Central European code page.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950", "cp1252"]
_WIDEST_WRAP = 140
_INVISIBLE = re.compile("([\xad\u200b])")


def decode(data: bytes, name: str = "The file") -> str:
    """The text, without a byte order mark or NULs, and with "\\n" for every line end."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    # The library's own order gives a tie to Big5, and can rank valid UTF-8 low for one zero-width space.
    match = min(
        matches,
        key=lambda m: (m.encoding != "utf_8", m.chaos, -m.coherence, m.encoding != "gb18030"),
        default=None,
    )
    if match is None:
        raise UnreadableError(f"{name} is not text in an encoding that Clausebook reads. Save it as UTF-8.")
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def read_plain_text(path: Path, _options: ReadOptions, _progress: Progress) -> Document:
    return read_text(decode(path.read_bytes(), path.name))


def read_text(text: str) -> Document:
    """Text that is not hard-wrapped keeps its offsets, so that spans can be found in the file itself."""
    if "\f" not in text.strip() and not _is_wrapped(text.split("\n")):
        pieces = _INVISIBLE.split(text)
        return Document("".join(piece if at % 2 else plain(piece) for at, piece in enumerate(pieces)))
    pages = [_lines(page) for page in text.strip("\n").rstrip().split("\f")]
    joined, starts = assemble(pages)
    return Document(joined, starts if len(pages) > 1 else ())


def _is_wrapped(rows: list[str]) -> bool:
    long = sum(len(row) for row in rows if len(row) > _WIDEST_WRAP)
    if long > sum(map(len, rows)) / 5:
        return False
    rows = [row.strip() for row in rows]
    widths = sorted(_width(row) for row in rows if 20 < len(row) <= _WIDEST_WRAP) or [0]
    margin = widths[len(widths) * 3 // 4]
    broken = sum(
        _width(above) > max(35, 0.6 * margin)
        and above[-1] not in ".:;。：；"
        and (below[0].islower() or _runs_out(above, margin))
        for above, below in pairwise(rows)
        if above and below
    )
    return broken > len(rows) / 50


def _runs_out(row: str, margin: int) -> bool:
    """Whether a line reaches the margin in the middle of a sentence."""
    if is_wide(row[-1]):
        return _width(row) > margin - 6
    return len(row) > max(55, margin - 12) and (row[-1].isalpha() or row[-1] == ",") and ": " not in row


def _lines(page: str) -> list[Line]:
    lines = []
    for number, row in enumerate(page.expandtabs().split("\n")):
        if words := row.strip():
            # A character is about half as wide as a line is high.
            left = _width(row[: row.index(words[0])])
            lines.append(Line(words, left, 2 * number, left + _width(words), 2 * number + 2))
    return lines


def _width(row: str) -> int:
    return len(row) if row.isascii() else len(row) + sum(map(is_wide, row))
