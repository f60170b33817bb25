"""Makes a document of pages, reading by OCR those that are only pictures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.documents.language import has_lost_words, is_garbled, is_plain_language, with_ligatures
from clausebook.documents.layout.lines import HIDDEN, Box, Line, mark_edges
from clausebook.documents.layout.margin_numbers import without_remaining_numbers
from clausebook.documents.layout.paragraphs import assemble
from clausebook.documents.pdf.page import FEW_LETTERS
from clausebook.documents.raised_marks import spelt
from clausebook.errors import UnreadableError, install_command

if TYPE_CHECKING:
    from PIL.Image import Image

_SPECKS = 0.0002
"""The share of a page that may be dark while the page is still blank."""
_SMUDGES = 0.002
"""The share that may be dark on a blank page where OCR has looked and found nothing."""
_SAME_TEXT = 75
"""How alike, in per cent, two readings of a line are if one is not garbled."""
_STAMP = 120
"""A scan may carry this many letters of its own and still have no text to speak of."""
_SHORTEST_TRANSCRIPT = 2000

_NOTES = {
    "recognised": "OCR gave the text of {0}, and may have misread it.",
    "struck": "Struck-through text on {0} was left out.",
    "hidden": "Hidden text on {0} was left out: it is invisible, covered or off the page.",
    "all hidden": "Next to nothing shows on {0}, where a picture may be missing. Look at the original.",
    "transcript": "Next to nothing shows in this file, so the hidden text of {0} was read. Get a fresh copy.",
    "unread": "No text could be read on {0}. {1}",
    "partly read": "A picture on {0} shows text that was not read. {1}",
    "patched": "A picture stands for words of a sentence on {0}. Look at the original.",
    "illegible": "OCR could not make out a line on {0}. Look at the original.",
    "garbled": "The text layer of {0} is garbled, and what is no language was not read. {1}",
    "overprinted": "Words are printed over other words on {0}. Look at the original.",
    "damaged": "The file is damaged, and nothing is left of {0}. Get a fresh copy.",
}
_NOT_READ_RIGHT = _NOTES.keys() - {"recognised", "struck", "hidden"}


@dataclass(slots=True)
class Page:
    lines: list[Line] = field(default_factory=list)
    picture: "Callable[[bool], Image] | None" = None
    """Draws what the page shows and its own text does not account for, in colour if asked."""
    pasted: Sequence[Box] = ()
    """Where that is, if it is known to be print, beside the page's own text."""
    patched: bool = False
    """Whether a small picture stands for some words of a sentence."""
    recognised: bool = False
    """Whether its own text is the result of somebody else's OCR."""
    struck: bool = False
    """Whether struck-through text was taken out of its lines."""
    damaged: bool = False
    """Whether it looks blank only because its content cannot be unpacked."""
    hidden: int = 0
    """How many letters that nobody sees were taken out of its lines."""
    with_hidden: list[Line] = field(default_factory=list)
    """Its lines with those letters, if next to nothing else is on it."""
    garbled: bool = False
    """Whether its own text seems to be no language. `picture` then draws the whole page."""
    frame: Box | None = None
    """What `picture` shows, in the measures of `lines`."""
    pieces: list[Line] = field(default_factory=list)
    """Its own text again, parted at wide gaps, to go in among what OCR finds."""
    given: str = ""
    """Its text as pdfium gave it, if the page was not turned."""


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
    scanner = Scanner(path.name, options, progress)
    texts: list[list[Line]] = []
    listed: dict[str, list[int]] = {kind: [] for kind in _NOTES}
    transcript: dict[int, list[Line]] = {}
    size = 0
    for number, page in enumerate(pages, 1):
        lines, outcome = _with_ocr(page, scanner, f"page {number} of {count}")
        marks = {
            "recognised": page.recognised and outcome != "garbled",
            "struck": page.struck,
            "damaged": page.damaged,
            "patched": page.patched,
            "illegible": any(line.illegible for line in lines),
            "hidden": page.hidden,
            "all hidden": page.hidden > FEW_LETTERS > 2 * _letters(lines),
            "overprinted": any(line.overprints for line in lines),
            outcome: True,
        }
        for kind, numbers in listed.items():
            if marks.get(kind):
                numbers.append(number)
        texts.append(lines)
        if page.with_hidden and not outcome:
            transcript[number] = page.with_hidden
        size += _letters(lines)
        if size > options.max_unpacked_mb * MEGABYTE:
            raise UnreadableError(
                f"{path.name} holds more than {options.max_unpacked_mb} MB of text. Split it into parts."
            )
    # A filing that has lost the pictures of its pages still has the words that were hidden beside them.
    if size < _STAMP and sum(map(_letters, transcript.values())) > _SHORTEST_TRANSCRIPT:
        texts = [transcript.get(number, lines) for number, lines in enumerate(texts, 1)]
        listed |= {"hidden": [], "all hidden": [], "transcript": [*transcript]}
    unread = listed["unread"]
    if unread and sum(map(bool, texts)) == sum(bool(texts[number - 1]) for number in unread):
        raise UnreadableError(f"{path.name} is a scan or a picture, with no text to read. {scanner.way_out}")
    if listed["garbled"] and not any(texts):
        raise UnreadableError(
            f"{path.name} has a garbled text layer, which is no language. {scanner.way_out}"
        )
    if listed["damaged"] and not any(texts):
        raise UnreadableError(f"{path.name} has only damaged or blank pages. Get a fresh copy.")
    _mend([line for lines in texts for line in lines])
    text, starts = assemble(without_remaining_numbers(texts), slack)
    notes = [
        _NOTES[kind].format(_listed(numbers), scanner.way_out) for kind, numbers in listed.items() if numbers
    ]
    doubted = {number for kind in _NOT_READ_RIGHT for number in listed[kind]}
    return Document(text, starts, tuple(listed["recognised"]), tuple(notes), tuple(sorted(doubted)))


def _mend(lines: Sequence[Line]) -> None:
    for line, text in zip(lines, with_ligatures([line.text for line in lines]), strict=True):
        line.text = text if text.isascii() else spelt(text.replace(HIDDEN, ""))


def _with_ocr(page: Page, scanner: "Scanner", where: str) -> tuple[list[Line], str]:
    """The page's lines, and the kind of note that they need, if any."""
    if not page.picture:
        return page.lines, ""
    if page.pasted and not scanner.available:
        return page.lines, "partly read"
    picture = page.picture(scanner.available)
    own = _letters(page.lines)
    if page.garbled:
        scanned = scanner.read(picture, where, page.frame, page.pieces)
        is_whole = not has_lost_words("\n".join(line.text for line in page.lines))
        if scanned and is_whole and _agree(scanned, page.lines):
            return page.lines, "garbled" if all(is_garbled(line.text) for line in page.lines[:9]) else ""
        if scanned and not is_garbled("\n".join(line.text for line in scanned)):
            return scanned, "recognised"
        return _ungarbled(page.lines), "garbled"
    is_mostly_text = own >= FEW_LETTERS
    scanned = scanner.read(picture, where, page.frame, () if is_mostly_text else page.pieces)
    if scanned is None:
        from clausebook.documents.pictures import holds_text

        if own >= 20 and page.frame and not holds_text(picture, page.frame[2] - page.frame[0]):
            return page.lines, ""  # A title on a photograph.
        return page.lines, "partly read" if page.pasted or own >= _STAMP else "unread"
    if not scanned:
        return page.lines, ""
    if not is_mostly_text:
        return scanned, "recognised"
    lines = page.lines
    if typed := [piece for piece in page.pieces if _is_typed_on(piece, scanned, page.pasted)]:
        lines = [line for line in lines if not any(map(line.level_with, typed))]
        typed = [piece for piece in page.pieces if any(map(piece.level_with, typed))]
        scanned = scanner.read(picture, where, page.frame, typed) or scanned
    return _among(lines, scanned), "recognised"


def _is_typed_on(piece: Line, scanned: Sequence[Line], pictures: Sequence[Box]) -> bool:
    """Whether the page's own words fill in a line of one of its pictures."""
    x, y = (piece.left + piece.right) / 2, (piece.top + piece.bottom) / 2
    is_on = any(left < x < right and top < y < bottom for left, top, right, bottom in pictures)
    return is_on and any(map(piece.level_with, scanned))


def _agree(scanned: Sequence[Line], own: Sequence[Line]) -> bool:
    """Whether OCR sees each of the page's longer lines as its text has it."""
    from rapidfuzz.fuzz import partial_ratio

    seen = "".join("".join(line.text.split()) for line in scanned)
    texts = ("".join(line.text.split()) for line in own)
    return all(
        partial_ratio(text, seen) >= _SAME_TEXT for text in texts if len(text) > 15 and "___" not in text
    )


def _ungarbled(lines: Sequence[Line]) -> list[Line]:
    """What can be trusted of a garbled page: its plain lines, where they are the greater part."""
    plain = [line for line in lines if is_plain_language(line.text)]
    return (
        [line for line in lines if not is_garbled(line.text)]
        if 2 * _letters(plain) > _letters(lines)
        else plain
    )


def _among(lines: Sequence[Line], pictured: Sequence[Line]) -> list[Line]:
    """Each line of a picture goes after the nearest of the page's own lines that is above it."""
    after: dict[Line | None, list[Line]] = {}
    for each in pictured:
        above = [line for line in lines if line.top < each.top and not line.aside]
        in_column = [line for line in above if line.left < each.right and each.left < line.right]
        own = replace(each, left=each.left + 0.2 * each.height)
        after.setdefault(max(in_column or above, key=lambda line: line.top, default=None), []).append(own)
    return [*after.get(None, ()), *(each for line in lines for each in (line, *after.get(line, ())))]


class Scanner:
    """OCR for one file, which remembers why it is not to be had."""

    def __init__(self, name: str, options: ReadOptions, progress: Progress) -> None:
        self._name, self._options, self._progress = name, options, progress
        self.available = options.uses_ocr
        if self.available:
            self.way_out = "OCR found no words. Look at the original, or scan it again more clearly."
        elif options.ocr:
            self.way_out = f"Install OCR with `{install_command('rapidocr')}` and run again."
        else:
            self.way_out = "OCR is switched off. Run again without --no-ocr."

    def read(
        self, picture: "Image", where: str, frame: Box | None = None, typed: Sequence[Line] = ()
    ) -> list[Line] | None:
        """Its lines, with the typed ones among them: none if it is blank, and None if it was not read."""
        ink = _ink(picture)
        if ink < _SPECKS:
            return []
        if not self.available:
            return None
        from clausebook.documents import ocr

        self._progress(f"{self._name}: OCR of {where}")
        frame = frame or (0, 0, picture.width, picture.height)
        try:
            lines = ocr.read_picture(picture, self._options.page_cache, frame, typed)
        except ocr.UnavailableError as error:
            self.available, self.way_out = False, str(error)
            return None
        mark_edges(lines, frame[1], frame[3])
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
