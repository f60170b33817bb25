"""The default PDF reader: pdfium gives the text, and pypdf what was typed into forms."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from clausebook.documents.document import Document
from clausebook.documents.layout.blanks import ruled_blanks
from clausebook.documents.layout.lines import Box, Line
from clausebook.documents.layout.order import arrange
from clausebook.documents.options import ReadOptions
from clausebook.documents.pages import Page, Progress, read_pages
from clausebook.documents.pdf.geometry import FEW_LETTERS, hides_text, is_garbled, upright
from clausebook.documents.pdf.refusals import damaged, locked, unshown_form
from clausebook.errors import UnreadableError

if TYPE_CHECKING:
    from PIL.Image import Image

_ONE_AT_A_TIME = Lock()  # pdfium is not thread-safe.
_TYPED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_CHINESE_FORM = re.compile("[：，]|年 月")
"""English forms type their blanks; Chinese ones underline space, which leaves no text."""
_LONGEST_SIDE = 2000
"""In pixels, of a page drawn for OCR: about 180 dots an inch on A4 and Letter."""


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
    forms = None
    for index in range(len(pdf)):
        with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
            typed: list[Line] = []
            if _has_typing(page):
                from clausebook.documents.pdf import with_pypdf
                from clausebook.documents.pdf.forms import typed_lines

                forms = forms or with_pypdf.open_pdf(path, options)
                typed = typed_lines(forms.pages[index])
            text = _text(textpage)
            garbled = is_garbled(text)
            drawn = [] if garbled else _lines(text, _glyphs(textpage, page.get_rotation()))
            if _CHINESE_FORM.search(text):
                typed += ruled_blanks(_rules(page), drawn, typed)
            recognised = bool(drawn) and _is_invisible(textpage, drawn[len(drawn) // 2].first)
            pictured = garbled or (
                len(text) < FEW_LETTERS and not recognised and hides_text(len(text.strip()), *_graphics(page))
            )
            yield Page(arrange(drawn, typed), partial(_picture, page) if pictured else None, recognised)


def _text(textpage: pdfium.PdfTextPage) -> str:
    """The page's text with one character for each of pdfium's, so that indexes find their boxes."""
    count = textpage.count_chars()
    text: str = textpage.get_text_range(errors="surrogatepass") if count else ""
    if len(text) == count:
        return text
    codes = (raw.FPDFText_GetUnicode(textpage.raw, index) for index in range(count))
    return "".join("\ufffe" if code == 2 else chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)


def _glyphs(textpage: pdfium.PdfTextPage, rotation: int) -> Callable[[int], Box]:
    handle, box, measure = textpage.raw, raw.FS_RECTF(), raw.FPDFText_GetLooseCharBox
    reference = ctypes.byref(box)

    def glyph(index: int) -> Box:
        measure(handle, index, reference)
        return upright(box.left, box.bottom, box.right, box.top, rotation)

    return glyph


def _lines(text: str, glyph: Callable[[int], Box]) -> list[Line]:
    lines = []
    offset = 0
    # pdfium writes U+FFFE, and no line break, for a hyphen at a line's end.
    for row in text.replace("\ufffe", "\ufffe\n").split("\n"):
        words = row.strip()
        if words:
            first = offset + row.index(words[0])
            left, top, _, bottom = glyph(first)
            _, end_top, right, end_bottom = glyph(first + len(words) - 1)
            if end_bottom - end_top > bottom - top and end_top < bottom:
                top, bottom = end_top, end_bottom
            lines.append(
                Line(words.replace("\ufffe", "-"), left, top, max(left, right), bottom, glyph, first)
            )
        offset += len(row) + (not row.endswith("\ufffe"))
    return lines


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
    paths = page.get_objects(filter=(raw.FPDF_PAGEOBJ_PATH,), max_depth=1)
    rotation = page.get_rotation()
    bounds = (path.get_bounds() for path in paths)
    boxes = (upright(left, bottom, right, top, rotation) for left, bottom, right, top in bounds)
    return [box for box in boxes if box[3] - box[1] < 2.5 < box[2] - box[0]]


def _picture(page: pdfium.PdfPage) -> "Image":
    picture: Image = page.render(scale=_LONGEST_SIDE / max(*page.get_size(), 1), grayscale=True).to_pil()
    return picture
