"""Reads plain text.

MERGED: Turns the bytes of a text file, as editors and spreadsheets save them, into text.
"""

import codecs
import re
from itertools import pairwise
from pathlib import Path

from clausebook.documents.document import Document, Progress, ReadOptions
from clausebook.documents.layout.paragraphs import assemble
from clausebook.documents.layout.reading_order import Line
from clausebook.text.normalise import is_wide, plain

_WIDEST_WRAP = 140
_INVISIBLE = re.compile("([\xad\u200b])")


def read_plain_text(path: Path, _options: ReadOptions, _progress: Progress) -> Document:
    return read_text(decode(path.read_bytes()))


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


_BOMS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 1 << 16
_CHINESE_RUN = re.compile(r"[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]{2,}")
_FOREIGN_RUN = re.compile(r"[\xc0-\xff]{4,}")
_COMMON_HAN = frozenset("的一是在不有和为為方合同本条條人年月日，。、：")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, without a byte order mark or NULs and with "\\n" for every line end. Never raises.

    `declared` is an encoding that the file itself names; it settles what is not Unicode.
    """
    text = data.decode(_encoding(data, declared), errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def wide_encoding(data: bytes) -> str | None:
    """The encoding that a byte order mark names, or UTF-16 that has none."""
    for bom, name in _BOMS:
        if data.startswith(bom):
            return name
    sample = data[: min(len(data), _SAMPLE) // 2 * 2]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 5 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    for name in ("utf-16-le", "utf-16-be"):
        # Chinese in UTF-16 has few zero bytes, but its commonest characters give it away.
        text = sample.decode(name, errors="replace")
        if sum(map(_COMMON_HAN.__contains__, text)) > max(3, len(text) / 15) and not _is_utf8(sample):
            return name
    return None


def _encoding(data: bytes, declared: str | None) -> str:
    if wide := wide_encoding(data):
        return wide
    if _is_utf8(data):
        return "utf-8"
    if declared and (known := _codec(declared)):
        return known
    sample = data[:_SAMPLE] if not data[:_SAMPLE].isascii() else data
    readings = {name: sample.decode(name, errors="replace") for name in ("gb18030", "cp950")}
    name = max(readings, key=lambda name: sum(map(_COMMON_HAN.__contains__, readings[name])))
    if _is_chinese(readings[name]):
        return name
    if len(_FOREIGN_RUN.findall(sample.decode("latin-1"))) > 5:
        from charset_normalizer import from_bytes

        if guess := from_bytes(sample).best():
            return guess.encoding
    # Detectors often take a few curly quotes for another code page, so this is not left to them.
    return "cp1252"


def _is_utf8(data: bytes) -> bool:
    """True also of UTF-8 with a stray byte or a cut-off end."""
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    return broken * 10 <= len(text) - len(text.encode("ascii", errors="ignore")) - broken


def _is_chinese(text: str) -> bool:
    """Windows-1252 often decodes as GB18030 too, but into lone characters amid Latin words."""
    foreign = len(text) - len(text.encode("ascii", errors="ignore"))
    in_runs = sum(map(len, _CHINESE_RUN.findall(text))) + sum(map(text.count, "“”‘’—…"))
    return in_runs > 0.6 * foreign and text.count("\ufffd") <= 1 + foreign / 50


def _codec(declared: str) -> str | None:
    try:
        name = codecs.lookup(declared).name
        b"\xff".decode(name, errors="replace")
    except (LookupError, ValueError):
        return None
    if name.startswith(("utf", "unicode", "raw")):
        return None
    supersets = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "cp1252"}
    return supersets.get(name, name)
