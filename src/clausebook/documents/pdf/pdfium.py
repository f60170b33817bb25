"""The default PDF reader: pdfium gives the text, and pypdf what was typed into forms."""

import mmap
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.documents.language import is_garbled
from clausebook.documents.layout.lines import HIDDEN, Line, mark_edges
from clausebook.documents.layout.reading_order import arrange
from clausebook.documents.layout.rules import ruled_blanks, strike_out
from clausebook.documents.pages import Page, read_pages
from clausebook.documents.pdf import pictured, visibility
from clausebook.documents.pdf.characters import Characters
from clausebook.documents.pdf.objects import Drawing, without
from clausebook.documents.pdf.page import FEW_LETTERS, damaged, locked, unshown_form
from clausebook.errors import UnreadableError

if TYPE_CHECKING:
    from pypdf import PdfReader

_ONE_AT_A_TIME = Lock()  # pdfium is not thread-safe.
_CHINESE_FORM = re.compile("[：，]|年 月")
"""English forms type their blanks; Chinese ones underline space, which leaves no text."""
_LAYERS = re.compile(rb"/OC(?:G|Properties)")
_HELD_IN_MEMORY = 20 * MEGABYTE
_MOST_DIRECTIONS = 8
_SHORTEST_COPY = 20
"""Hidden words of this many letters that the page also shows are a copy, and worth no note."""


def read_pdf(path: Path, options: ReadOptions, progress: Progress) -> Document:
    with opened(path, options) as pdf:
        return read_pages(path, pages(pdf, path, options), len(pdf), options, progress)


@contextmanager
def opened(path: Path, options: ReadOptions) -> Iterator[pdfium.PdfDocument]:
    with _ONE_AT_A_TIME, closing(open_document(path, options)) as pdf:
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise unshown_form(path)
        try:
            if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()  # Or else its fields are not drawn.
            yield pdf
        except pdfium.PdfiumError as error:
            raise damaged(path, error) from error


def open_document(path: Path, options: ReadOptions) -> pdfium.PdfDocument:
    # pdfium would read the file in blocks of 512 bytes.
    source = path.read_bytes() if path.stat().st_size < _HELD_IN_MEMORY else path
    for password in dict.fromkeys((None, options.pdf_password)):
        try:
            return pdfium.PdfDocument(source, password=password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise UnreadableError(
                    f"{path.name} is protected by a certificate or rights management. Save an open copy."
                ) from error
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise damaged(path, error) from error
    raise locked(path, options)


def pages(
    pdf: pdfium.PdfDocument, path: Path, options: ReadOptions, skipped: int = 0
) -> Generator[Page, None, None]:
    """Each is good until the next is asked for."""
    second_look = _SecondLook(path, options)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        layered = _LAYERS.search(data) is not None
    page = None
    for index in range(skipped, len(pdf)):
        last, page = page, pdf[index]
        if last is not None:
            last.close()  # Only now, so that the fonts which the two share stay loaded.
        drawing = Drawing(page)
        typed, white = second_look.typed(index) if drawing.has_typing else ([], [])
        shown = visibility.shown_entries(typed, white, drawing) if typed else []
        hidden = len(typed) - len(shown)
        found = _Reading(drawing, layered).page(shown)
        found.hidden += hidden
        found.damaged = drawing.count == 0 and second_look.is_damaged(index)
        yield found


class _Reading:
    """One page. Text that is not to be read with the rest is taken off it, and pdfium is asked again."""

    def __init__(self, drawing: Drawing, layered: bool) -> None:
        self._drawing, self._layered = drawing, layered
        self._ask()
        self._given = self._characters.text
        self._hidden = 0
        self._with_hidden: list[Line] = []

    def page(self, typed: list[Line]) -> Page:
        recognised = visibility.is_recognised(self._drawing)
        turned = self._without_turned_text(recognised) if _has_askew(self._lines) else []
        if recognised:
            self._hidden += self._leave_out(
                visibility.unseen_on_a_scan(self._drawing, self._characters, self._lines)
            )
        else:
            self._without_unseen_text()
            self._characters.raise_marks(self._lines)
        drawing, drawn, text = self._drawing, self._lines, self._characters.text
        if drawing.rules and _CHINESE_FORM.search(text):
            typed += ruled_blanks(drawing.rules, drawn, typed)
        struck = strike_out(drawing.rules, drawn) if drawing.rules else False
        drawn = [line for line in drawn if line.text.strip()] if struck else drawn
        page = Page(frame=drawing.frame, recognised=recognised, struck=struck, given=self._given)
        page.hidden, page.garbled = self._hidden, is_garbled(text)
        if page.garbled:
            page.picture, page.pieces = partial(pictured.whole, drawing), [replace(line) for line in typed]
        elif not recognised:
            if pictured.is_a_scan(drawing, text):
                page.picture = partial(pictured.parts, drawing, [drawing.frame])
            elif drawing.pictures and (boxes := pictured.pasted_text(drawing, drawn)):
                page.picture, page.pasted = partial(pictured.parts, drawing, boxes), boxes
            elif drawing.pictures:
                page.patched = pictured.has_pasted_words(drawing, drawn)
            if page.picture:
                page.pieces = [piece for line in (*drawn, *typed) for piece in line.pieces()]
        page.lines = arrange(drawn, typed, drawing.borders)
        mark_edges(page.lines, drawing.frame[1], drawing.frame[3])
        page.lines += _below(turned, page.lines)
        if self._with_hidden and sum(len(line.text) for line in page.lines) < FEW_LETTERS:
            page.with_hidden = arrange(self._with_hidden)
        return page

    def _ask(self) -> None:
        self._characters = Characters(self._drawing.page)
        self._lines = self._characters.lines()

    def _without_unseen_text(self) -> None:
        drawing, characters = self._drawing, self._characters
        unseen = visibility.unseen(drawing, characters, self._lines, self._layered)
        if not unseen:
            return
        self._with_hidden = self._with_hidden or [replace(line, glyph=None) for line in self._lines]
        # pdfium drops a text that repeats another in its place, though it may be the one that shows.
        letters = [at for at, letter in enumerate(characters.text) if letter.isalnum()]
        gone = {characters.object_of(at) for at in letters if at in unseen}
        gone -= {characters.object_of(at) for at in letters if unseen.get(at) != HIDDEN}
        kept = [at for at in letters if characters.object_of(at) not in gone]
        given = characters.text
        hidden = self._leave_out(unseen)
        if gone := gone & drawing.layers.keys():
            drawing.remove(gone)
            if (twins := sum(map(str.isalnum, Characters(drawing.page).text)) - len(kept)) > 0:
                hidden = max(len(letters) - len(kept) - twins, 0)
                self._ask()
                self._without_unseen_text()
        words = "".join(given[at] for at in letters if at in unseen)
        if len(words) < _SHORTEST_COPY or words not in "".join(filter(str.isalnum, characters.text)):
            self._hidden += hidden

    def _leave_out(self, unseen: dict[int, str]) -> int:
        """Gives the number of letters and figures that went."""
        if not unseen:
            return 0
        text = self._characters.text
        for line in self._lines:
            if not unseen.keys().isdisjoint(range(line.first, line.first + len(line.text))):
                line.text = "".join(unseen.get(at, letter) for at, letter in enumerate(line.text, line.first))
        self._characters.text = "".join(unseen.get(at, letter) for at, letter in enumerate(text))
        return sum(letter.isalnum() for at, letter in enumerate(text) if at in unseen)

    def _without_turned_text(self, recognised: bool) -> list[list[Line]]:
        """Turns the page so that most of its text is upright, and gives the text that runs each other way."""
        drawing, page = self._drawing, self._drawing.page
        directions = drawing.directions()
        square = [angle for angle in directions if angle % 90 == 0]
        main = max(square, key=lambda angle: drawing.length(directions[angle]), default=drawing.rotation)
        if directions.keys() <= {drawing.rotation}:
            return []
        if not recognised and pictured.is_a_scan(drawing, self._characters.text):
            main = drawing.rotation  # A stamp up its side says nothing of which way up a scan is.
        slanted = [item for angle, items in directions.items() if angle % 90 for item in items]
        if len(directions) > _MOST_DIRECTIONS:  # The letters around a seal.
            directions = {angle: directions[angle] for angle in square} | {45: slanted}
        turned = []
        for angle in sorted(directions.keys() - {main}):
            page.set_rotation(90 * round(angle / 90) % 360)
            with without(set(drawing.texts) - set(directions[angle])):
                part = Drawing(page)
                part.forget(set(drawing.texts) - set(directions[angle]))
                reading = _Reading(part, self._layered)
                if not recognised:
                    reading._without_unseen_text()
            self._hidden += reading._hidden
            if angle % 90 or len(reading._lines) <= 2:
                turned.append([replace(line, aside=True, glyph=None) for line in reading._lines])
            else:
                turned.append(arrange(reading._lines))
        others = {item for angle in directions.keys() - {main} for item in directions[angle]}
        page.set_rotation(main)
        self._drawing = Drawing(page)
        self._drawing.remove(others)
        self._given = ""
        self._ask()
        return turned


def _has_askew(lines: Sequence[Line]) -> bool:
    return any(e.slanted or e.right - e.left < 0.1 * (e.bottom - e.top) * (len(e.text) - 1) for e in lines)


def _below(blocks: Sequence[Sequence[Line]], lines: Sequence[Line]) -> list[Line]:
    """The blocks one under another, below the lines."""
    moved: list[Line] = []
    for block in filter(None, blocks):
        above = [*lines, *moved] or block
        down = max(line.bottom for line in above) + block[0].height - min(line.top for line in block)
        across = min(line.left for line in above) - min(line.left for line in block)
        moved += [
            replace(e, left=e.left + across, right=e.right + across, top=e.top + down, bottom=e.bottom + down)
            for e in block
        ]
    return moved


class _SecondLook:
    """The same file in pypdf, which most files never need to import or open."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options = path, options

    @cached_property
    def _pdf(self) -> "PdfReader":
        from clausebook.documents.pdf.pypdf import open_pdf

        return open_pdf(self._path, self._options)

    def typed(self, index: int) -> tuple[list[Line], list[Line]]:
        from clausebook.documents.pdf.pypdf import typed_lines

        return typed_lines(self._pdf.pages[index])

    def is_damaged(self, index: int) -> bool:
        from clausebook.documents.pdf.pypdf import is_damaged

        return is_damaged(self._pdf.pages[index])
