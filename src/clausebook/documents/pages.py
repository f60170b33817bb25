"""Makes a document of pages, reading by OCR those that are only pictures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.documents.layout.paragraphs import assemble
from clausebook.documents.layout.reading_order import Line
from clausebook.errors import UnreadableError

if TYPE_CHECKING:
    from PIL.Image import Image

_SPECKS = 0.0002
"""The share of a page that may be dark while the page is still blank."""
_SMUDGES = 0.002
"""The share that may be dark on a blank page where OCR has looked and found nothing."""


@dataclass(slots=True)
class Page:
    lines: list[Line] = field(default_factory=list)
    picture: "Callable[[], Image] | None" = None
    """Draws the page. Set only where the page's own text does not account for what it shows."""
    recognised: bool = False
    """Whether its own text is the result of somebody else's OCR."""
    struck: bool = False
    """Whether struck-through text was taken out of its lines."""
    damaged: bool = False
    """Whether it looks blank only because its content cannot be unpacked."""


def _check_page_count(path: Path, count: int, options: ReadOptions) -> None:
    if count > options.max_pages:
        raise UnreadableError(
            f"{path.name} has {count:,} pages, and the limit is {options.max_pages:,}. Split it into parts."
        )


def read_pages(
    path: Path,
    pages: Iterable[Page],
    count: int,
    options: ReadOptions,
    progress: Progress,
    slack: float = 0.02,
) -> Document:
    _check_page_count(path, count, options)
    scanner = _Scanner(path, options, progress, count)
    texts: list[list[Line]] = []
    recognised, unread, struck, damaged, size = [], [], [], [], 0
    for number, page in enumerate(pages, 1):
        lines = page.lines
        if page.picture:
            scanned = scanner.read(page.picture, number)
            if scanned is None:
                unread.append(number)
            elif _letters(scanned) > _letters(lines):
                lines = scanned
        if page.recognised or lines is not page.lines:
            recognised.append(number)
        if page.struck:
            struck.append(number)
        if page.damaged:
            damaged.append(number)
        texts.append(lines)
        size += _letters(lines)
        if size > options.max_unpacked_mb * MEGABYTE:
            raise UnreadableError(
                f"{path.name} holds more than {options.max_unpacked_mb} MB of text. Split it into parts."
            )
    if unread and sum(map(bool, texts)) == sum(bool(texts[number - 1]) for number in unread):
        raise UnreadableError(f"{path.name} is a scan or a picture, with no text to read. {scanner.way_out}")
    if damaged and not any(texts):
        raise UnreadableError(f"{path.name} has only damaged or blank pages. Get a fresh copy.")
    text, starts = assemble(texts, slack)
    notes = []
    if recognised:
        notes.append(f"OCR gave the text of {_listed(recognised)}, and may have misread it.")
    if struck:
        notes.append(f"Struck-through text on {_listed(struck)} was left out.")
    if unread:
        notes.append(f"No text could be read on {_listed(unread)}. {scanner.way_out}")
    if damaged:
        notes.append(f"The file is damaged, and nothing is left of {_listed(damaged)}. Get a fresh copy.")
    return Document(text, starts, tuple(recognised), tuple(notes), tuple(sorted({*unread, *damaged})))


class _Scanner:
    def __init__(self, path: Path, options: ReadOptions, progress: Progress, count: int) -> None:
        self._path, self._options, self._progress, self._count = path, options, progress, count
        self._available = options.uses_ocr
        if self._available:
            self.way_out = "OCR found no words. Look at the original, or scan it again more clearly."
        elif options.ocr:
            self.way_out = "Install OCR with `pip install 'clausebook[ocr]'` and run again."
        else:
            self.way_out = "OCR is switched off. Run again without --no-ocr."

    def read(self, draw: "Callable[[], Image]", number: int) -> list[Line] | None:
        """The page's lines: none if it is blank, and None if it shows something that was not read."""
        picture = draw()
        ink = _ink(picture)
        if ink < _SPECKS:
            return []
        if not self._available:
            return None
        from clausebook.documents import ocr

        self._progress(f"{self._path.name}: OCR of page {number} of {self._count}")
        try:
            lines = ocr.read_picture(picture, self._options.page_cache)
        except ocr.UnavailableError as error:
            self._available, self.way_out = False, str(error)
            return None
        return lines if lines or ink < _SMUDGES else None


def _ink(picture: "Image") -> float:
    """The share of the page that differs from its paper, leaving out a scanner's dark edges."""
    width, height = picture.size
    inner = picture.crop((width // 40, height // 40, width - width // 40, height - height // 40))
    counts = inner.convert("L").histogram()
    paper = counts.index(max(counts))
    return sum(count for level, count in enumerate(counts) if abs(level - paper) > 48) / sum(counts)


def _letters(lines: Sequence[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _listed(numbers: Sequence[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page {ranges}" if len(numbers) == 1 else f"pages {ranges}"
