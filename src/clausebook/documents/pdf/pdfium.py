"""The default PDF reader: pdfium gives the text, and pypdf what was typed into forms."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property, partial
from itertools import compress, count, repeat
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from clausebook.documents.document import Document, Progress, ReadOptions
from clausebook.documents.layout.reading_order import OUTSIZE, Box, Line, arrange
from clausebook.documents.layout.rules import ruled_blanks, strike_out
from clausebook.documents.pages import Page, read_pages
from clausebook.documents.pdf.page import (
    FEW_LETTERS,
    damaged,
    hides_text,
    is_garbled,
    locked,
    unshown_form,
    upright,
)
from clausebook.errors import UnreadableError

if TYPE_CHECKING:
    from PIL.Image import Image
    from pypdf import PdfReader

_ONE_AT_A_TIME = Lock()  # pdfium is not thread-safe.
_TYPED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_CHINESE_FORM = re.compile("[：，]|年 月")
"""English forms type their blanks; Chinese ones underline space, which leaves no text."""
_LONGEST_SIDE = 2000
"""In pixels, of a page drawn for OCR: about 180 dots an inch on A4 and Letter."""

# These run for every line and object, and plain addresses cost less than pypdfium2's typed pointers.
_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int
_OBJECT_AT = ctypes.cast(raw.FPDFPage_GetObject, ctypes.PYFUNCTYPE(_ADDRESS, _ADDRESS, _INT))
_OBJECT_KIND = ctypes.cast(raw.FPDFPageObj_GetType, ctypes.PYFUNCTYPE(_INT, _ADDRESS))
_MEASURE = ctypes.cast(raw.FPDFText_GetLooseCharBox, ctypes.PYFUNCTYPE(_INT, _ADDRESS, _INT, _ADDRESS))


def read_pdf(path: Path, options: ReadOptions, progress: Progress) -> Document:
    with _ONE_AT_A_TIME, closing(_open(path, options)) as pdf:
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise unshown_form(path)
        try:
            return read_pages(path, _pages(pdf, path, options), len(pdf), options, progress)
        except pdfium.PdfiumError as error:
            raise damaged(path, error) from error


def _open(path: Path, options: ReadOptions) -> pdfium.PdfDocument:
    for password in dict.fromkeys((None, options.pdf_password)):
        try:
            return pdfium.PdfDocument(path, password=password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise UnreadableError(
                    f"{path.name} is protected by a certificate or rights management. Save an open copy."
                ) from error
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise damaged(path, error) from error
    raise locked(path, options)


def _pages(pdf: pdfium.PdfDocument, path: Path, options: ReadOptions) -> Iterator[Page]:
    second_look = _SecondLook(path, options)
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
            typed = second_look.typed(index) if _has_typing(page) else []
            lost = raw.FPDFPage_CountObjects(page.raw) == 0 and second_look.is_damaged(index)
            text = _text(textpage)
            garbled = is_garbled(text)
            drawn = [] if garbled else _lines(text, _glyphs(textpage, page.get_rotation()))
            recognised = bool(drawn) and _is_invisible(textpage, drawn[len(drawn) // 2].first)
            rules = _rules(page)
            if rules and _CHINESE_FORM.search(text):
                typed += ruled_blanks(rules, drawn, typed)
            struck = strike_out(rules, drawn)
            pictured = garbled or (
                len(text) < FEW_LETTERS and not recognised and hides_text(len(text.strip()), *_graphics(page))
            )
            lines = arrange([line for line in drawn if line.text.strip()], typed)
            yield Page(lines, partial(_picture, page) if pictured else None, recognised, struck, lost)


class _SecondLook:
    """The same file in pypdf, which most files never need to import or open."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options = path, options

    @cached_property
    def _pdf(self) -> "PdfReader":
        from clausebook.documents.pdf.pypdf import open_pdf

        return open_pdf(self._path, self._options)

    def typed(self, index: int) -> list[Line]:
        from clausebook.documents.pdf.pypdf import typed_lines

        return typed_lines(self._pdf.pages[index])

    def is_damaged(self, index: int) -> bool:
        from clausebook.documents.pdf.pypdf import is_damaged

        return is_damaged(self._pdf.pages[index])


def _text(textpage: pdfium.PdfTextPage) -> str:
    """The page's text with one character for each of pdfium's, so that indexes find their boxes."""
    length = textpage.count_chars()
    text: str = textpage.get_text_range(errors="surrogatepass") if length else ""
    if len(text) == length:
        return text
    codes = (raw.FPDFText_GetUnicode(textpage.raw, index) for index in range(length))
    return "".join("\ufffe" if code == 2 else chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)


def _glyphs(textpage: pdfium.PdfTextPage, rotation: int) -> Callable[[int], Box]:
    handle, box = ctypes.cast(textpage.raw, _ADDRESS), raw.FS_RECTF()
    place = ctypes.addressof(box)

    def glyph(index: int) -> Box:
        _MEASURE(handle, index, place)
        if not rotation:
            return box.left, -box.top, box.right, -box.bottom
        return upright(box.left, box.bottom, box.right, box.top, rotation)

    return glyph


def _lines(text: str, glyph: Callable[[int], Box]) -> list[Line]:
    lines = []
    offset = 0
    # pdfium writes U+FFFE, and no line break, for a hyphen at a line's end.
    for row in text.replace("\ufffe", "\ufffe\n").split("\n"):
        if words := row.strip():
            lines += _measured(words.replace("\ufffe", "-"), offset + row.index(words[0]), glyph)
        offset += len(row) + (not row.endswith("\ufffe"))
    return lines


def _measured(words: str, first: int, glyph: Callable[[int], Box], whole: bool = False) -> list[Line]:
    """One line, or two where pdfium has run a watermark into it."""
    left, top, _, bottom = glyph(first)
    _, end_top, right, end_bottom = glyph(first + len(words) - 1)
    height, end_height = bottom - top, end_bottom - end_top
    if not whole and (end_height > OUTSIZE * height or height > OUTSIZE * end_height):
        boxes = ((at, glyph(first + at)) for at, letter in enumerate(words) if not letter.isspace())
        halfway = (height + end_height) / 2
        cut = next((at for at, box in boxes if (box[3] - box[1] > halfway) != (height > halfway)), 0)
        if 2 < cut < len(words) - 2:
            before = _measured(words[:cut].rstrip(), first, glyph, whole=True)
            return before + _measured(words[cut:], first + cut, glyph, whole=True)
    slanted = end_bottom < top + height / 4 or end_top > bottom - height / 4
    if end_height > height and not slanted:
        top, bottom = end_top, end_bottom
    return [Line(words, left, top, right if right > left else left, bottom, glyph, first, slanted)]


def _has_typing(page: pdfium.PdfPage) -> bool:
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if subtype in _TYPED:
            return True
    return False


def _is_invisible(textpage: pdfium.PdfTextPage, index: int) -> bool:
    """Scanners lay their own OCR over the picture as invisible text."""
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(textpage.raw, index))
    return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _graphics(page: pdfium.PdfPage) -> tuple[float, int]:
    """The share of the page under images, and the number of segments in its drawings."""
    area, strokes = 0.0, 0
    for item in page.get_objects(filter=(raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)):
        if item.type == raw.FPDF_PAGEOBJ_PATH:
            strokes += raw.FPDFPath_CountSegments(item.raw)
            continue
        bounds, container = item.get_bounds(), item.container
        while container is not None:
            bounds, container = container.get_matrix().on_rect(*bounds), container.container
        area += (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
    width, height = page.get_size()
    return area / max(width * height, 1), strokes


def _rules(page: pdfium.PdfPage) -> list[Box]:
    """The thin horizontal lines on a page."""
    rotation, rules = page.get_rotation(), []
    address = ctypes.cast(page.raw, _ADDRESS)
    kinds = map(_OBJECT_KIND, map(_OBJECT_AT, repeat(address), range(raw.FPDFPage_CountObjects(page.raw))))
    left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
    for index in compress(count(), map(raw.FPDF_PAGEOBJ_PATH.__eq__, kinds)):
        raw.FPDFPageObj_GetBounds(raw.FPDFPage_GetObject(page.raw, index), *sides)
        box = upright(left.value, bottom.value, right.value, top.value, rotation)
        if box[3] - box[1] < 2.5 < box[2] - box[0]:
            rules.append(box)
    return rules


def _picture(page: pdfium.PdfPage) -> "Image":
    picture: Image = page.render(scale=_LONGEST_SIDE / max(*page.get_size(), 1), grayscale=True).to_pil()
    return picture
