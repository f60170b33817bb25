"""The PDF reader that uses pypdf alone. It is slower, and has to estimate where each line ends."""

import logging
from collections.abc import Iterator
from functools import partial
from math import hypot
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pypdf import PageObject, PdfReader, mult
from pypdf.errors import PyPdfError
from pypdf.generic import StreamObject

from clausebook.documents.characters import is_wide
from clausebook.documents.document import Document
from clausebook.documents.layout.lines import Line
from clausebook.documents.layout.order import arrange
from clausebook.documents.options import ReadOptions
from clausebook.documents.pages import Page, Progress, read_pages
from clausebook.documents.pdf.forms import typed_lines
from clausebook.documents.pdf.geometry import hides_text, is_garbled, upright
from clausebook.documents.pdf.refusals import damaged, locked, unshown_form

if TYPE_CHECKING:
    from PIL.Image import Image

# pypdf reports each flaw that it mends, which would otherwise go to the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_SLACK = 0.08
_STROKES = (b"l", b"c", b"v", b"y", b"re")


def read_pdf(path: Path, options: ReadOptions, progress: Progress) -> Document:
    try:
        pdf = open_pdf(path, options)
        if pdf.root_object.get("/NeedsRendering") == True:  # noqa: E712  pypdf's booleans are all truthy.
            raise unshown_form(path)
        return read_pages(path, _pages(pdf), len(pdf.pages), options, progress, _SLACK)
    except PyPdfError as error:
        raise damaged(path, error) from error


def open_pdf(path: Path, options: ReadOptions) -> PdfReader:
    pdf = PdfReader(path)
    if pdf.is_encrypted and not (pdf.decrypt("") or pdf.decrypt(options.pdf_password or "")):
        raise locked(path, options)
    return pdf


def _pages(pdf: PdfReader) -> Iterator[Page]:
    for page in pdf.pages:
        seen = _Seen(page)
        text = page.extract_text(visitor_text=seen.text, visitor_operand_before=seen.operator)
        garbled = is_garbled(text)
        lines = arrange([] if garbled else seen.lines(), typed_lines(page))
        recognised = seen.invisible and bool(lines)
        area = max(float(page.mediabox.width * page.mediabox.height), 1)
        pictured = garbled or (
            not recognised and hides_text(len(text.strip()), seen.area / area, seen.strokes)
        )
        yield Page(
            lines,
            partial(_picture, page) if pictured else None,
            recognised,
            damaged=not text and is_damaged(page),
        )


def is_damaged(page: PageObject) -> bool:
    """Both libraries take content that does not unpack for an empty page."""
    contents: Any = page["/Contents"] if "/Contents" in page else []  # noqa: SIM401  `get` leaves references.
    for part in contents if isinstance(contents, list) else [contents]:
        stream = part.get_object()
        if not isinstance(stream, StreamObject):
            return True
        try:
            if len(stream.get_data()) < len(stream._data) // 2 - 16:
                return True
        except (PyPdfError, ValueError):
            return True
    return False


class _Seen:
    """What pypdf meets as it goes through a page."""

    def __init__(self, page: PageObject) -> None:
        self._rotation = page.rotation % 360
        self._page = page
        self._lines: list[Line] = []
        self._open = False
        self.area, self.strokes, self.invisible = 0.0, 0, False

    def operator(self, name: bytes, operands: Any, matrix: list[float], _: Any) -> None:
        self.strokes += name in _STROKES
        if name == b"Tr":
            self.invisible = self.invisible or operands[0] == 3
        elif name == b"INLINE IMAGE" or (name == b"Do" and self._may_be_image(operands[0])):
            self.area += abs(matrix[0] * matrix[3] - matrix[1] * matrix[2])

    def text(
        self, text: str, page_matrix: list[float], text_matrix: list[float], _: Any, size: float
    ) -> None:
        matrix = mult(text_matrix, page_matrix)
        height = abs(size) * hypot(matrix[2], matrix[3]) or 10
        x, y, _, _ = upright(matrix[4], matrix[5], matrix[4], matrix[5], self._rotation)
        for index, piece in enumerate(text.split("\n")):
            self._open = self._open and index == 0
            width = height * sum(map(_width, piece))
            if self._open:
                line = self._lines[-1]
                line.text += piece
                line.right = max(line.right, x if piece.strip() else line.right) + width
            elif piece.strip():
                baseline = y + index * 1.2 * height
                self._lines.append(
                    Line(piece, x, baseline - 0.9 * height, x + width, baseline + 0.2 * height)
                )
                self._open = True

    def lines(self) -> list[Line]:
        for line in self._lines:
            line.text = line.text.strip()
        return self._lines

    def _may_be_image(self, name: str) -> bool:
        try:
            resources: Any = self._page["/Resources"]
            return bool(resources["/XObject"][name]["/Subtype"] == "/Image" or len(self._page.images))
        except KeyError:
            return True


def _width(character: str) -> float:
    """In ems, for a usual text face."""
    if character in " .,;:'()iljtfrI":
        return 0.29
    return 1 if is_wide(character) else 0.68 if character.isupper() or character in "mw" else 0.49


def _picture(page: PageObject) -> "Image":
    """pypdf cannot draw a page, but a scan is its largest image."""
    from PIL import Image

    from clausebook.documents.images import on_paper

    images = [each.image for each in page.images if each.image]
    if not images:
        # Outlines or garbled text: something that is not blank, and that OCR will not read.
        return Image.linear_gradient("L")
    largest = max(images, key=lambda image: image.width * image.height)
    return on_paper(largest).rotate(-page.rotation, expand=True)
