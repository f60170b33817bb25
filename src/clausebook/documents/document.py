"""What every reader is given and gives back, and the shape of paragraphs and table rows in its text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from clausebook.documents.raised_marks import spelt
from clausebook.text.normalise import plain, tidy

_WHITE = re.compile(r"(?i:white|#?(?:f[\da-f]){3}|#fff|rgba?\((?:2[45]\d,){2}2[45]\d(?:,[\d.]+)?\))")

MEGABYTE = 1024 * 1024
BLACKED_OUT = "█"
STRUCK_NOTE = "It has struck-through text, which was left out."
HIDDEN_NOTE = "It has hidden text, which was left out."

Progress = Callable[[str], None]
"""Told what a slow reading is doing, such as which page is in OCR."""


@dataclass(frozen=True)
class Document:
    """The text of one file. Every offset in the project counts code points of `text`."""

    text: str
    page_starts: tuple[int, ...] = ()
    """Where each page begins; empty for a format without fixed pages."""
    ocr_pages: tuple[int, ...] = ()
    """The pages, counted from 1, whose text came from OCR."""
    notes: tuple[str, ...] = ()
    """What a reviewer should know of the reading, such as pending tracked changes."""
    unread_pages: tuple[int, ...] = ()
    """Pages that show text which was not read, or not read right. With any, nothing may be called `not_stated`.

    A format without pages counts as one page here.
    """
    ocr_spans: tuple[tuple[int, int], ...] = ()
    """In a format without pages, where the text that came from OCR starts and ends."""

    @property
    def pages(self) -> int | None:
        return len(self.page_starts) or None

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def is_from_ocr(self, start: int, end: int) -> bool:
        on_a_page = self.page_at(start) in self.ocr_pages or self.page_at(end - 1) in self.ocr_pages
        return on_a_page or any(first < end and start < last for first, last in self.ocr_spans)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    pdf_reader: Literal["pdfium", "pypdf"] = "pdfium"
    pdf_password: str | None = field(default=None, repr=False)
    ocr: bool = True
    page_cache: Path | None = None
    """A folder for each page's OCR, so that an interrupted scan goes on where it stopped."""
    max_file_mb: int = 500
    max_pages: int = 5000
    max_unpacked_mb: int = 200
    """The most text or XML that one file may hold. A picture in a DOCX may be as large again."""
    max_seconds: float = 300
    """The time for one file. Each page of OCR starts it afresh."""
    max_memory_mb: int = 4096
    max_inner_files: int = 10_000
    max_inner_mb: int = 2000
    """With `max_inner_files`, the most that one archive, e-mail or PDF may hold, at all depths together."""

    @property
    def uses_ocr(self) -> bool:
        return self.ocr and _ocr_is_installed()


def is_white(colour: str) -> bool:
    """Whether letters of this colour, as Word or a web page writes it, cannot be seen on white paper."""
    return _WHITE.fullmatch(colour) is not None


def paragraph(text: str) -> list[str]:
    """Nothing for a blank one, and several where it has empty lines."""
    lines = "\n".join(tidy(line) for line in spelt(plain(text)).split("\n"))
    return [part.strip() for part in lines.split("\n\n") if part.strip()]


def row(cells: Sequence[Sequence[str]]) -> list[str]:
    """A table's row, given each cell's paragraphs. A tab ties a one-paragraph cell to the next cell."""
    found: list[list[str]] = []
    ties = False
    for cell in filter(None, cells):
        if ties:
            found[-1].append(cell[0])
        found += ([text] for text in cell[ties:])
        ties = len(cell) == 1
    return ["\t".join(tied) for tied in found]


@cache
def _ocr_is_installed() -> bool:
    return find_spec("rapidocr") is not None
