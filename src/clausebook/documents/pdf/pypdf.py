"""Reads PDFs with pypdf, which is slower than pdfium and has to estimate where each line ends.

pypdf can neither draw a page nor place a letter. So pdfium looks at each page too, and its reading is taken
where there is more to do than to join lines. The pdfium reader takes form fields and typed annotations from here.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from math import hypot
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pypdf import PageObject, PdfReader, mult
from pypdf.errors import PyPdfError
from pypdf.generic import StreamObject

from clausebook.documents.document import Document, Progress, ReadOptions
from clausebook.documents.language import is_garbled
from clausebook.documents.layout.lines import Line, mark_edges
from clausebook.documents.layout.reading_order import arrange
from clausebook.documents.pages import Page, read_pages
from clausebook.documents.pdf import pdfium
from clausebook.documents.pdf.page import damaged, hides_text, locked, unshown_form, upright
from clausebook.documents.plain_text import decode
from clausebook.errors import UnreadableError
from clausebook.text.normalise import is_wide

if TYPE_CHECKING:
    from PIL.Image import Image

_NOT_SHOWN = 0b100010  # The Hidden and NoView flags.
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_LINE_HEIGHT = 14.0
_WHITE = re.compile(r"(?<![\d.])(?:1(?:\.0*)? g|(?:1(?:\.0*)? ){3}rg)\b|(?<!-)color: ?#(?i:fff(?:fff)?)\b")

# pypdf reports each flaw that it mends, which would otherwise go to the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_SLACK = 0.08
_STROKES = (b"l", b"c", b"v", b"y", b"re")


def typed_lines(page: PageObject) -> tuple[list[Line], list[Line]]:
    """All of them, and those typed in white. Sticky notes and highlights are comments, and are left out."""
    lines, white = [], []
    for reference in page.annotations or ():
        annotation = reference.get_object()
        if not isinstance(annotation, dict) or int(_inherited(annotation, "/F") or 0) & _NOT_SHOWN:
            continue
        corners = [float(corner.get_object()) for corner in _inherited(annotation, "/Rect") or ()]
        text = " ".join(_shown(annotation).split())
        if text and len(corners) == 4:
            (x0, x1), (y0, y1) = sorted(corners[0::2]), sorted(corners[1::2])
            left, top, right, bottom = upright(x0, y0, x1, y1, page.rotation % 360)
            if bottom - top > 2.5 * _LINE_HEIGHT:
                bottom = top + _LINE_HEIGHT  # Text starts at the top of a tall box.
            lines.append(Line(text, left, top, right, bottom))
            if _is_white(annotation):
                white.append(lines[-1])
    return lines, white


def _is_white(annotation: dict[str, Any]) -> bool:
    """Whether its letters are, with no colour of its own behind them."""
    backgrounds = _inherited(_inherited(annotation, "/MK"), "/BG"), _inherited(annotation, "/C")
    if any(
        min(map(float, colour)) < 0.9 or len(colour) == 4
        for colour in backgrounds
        if isinstance(colour, list)
    ):
        return False
    return (
        _WHITE.search(_text(_inherited(annotation, "/DS")) or _text(_inherited(annotation, "/DA")))
        is not None
    )


def read_pdf(path: Path, options: ReadOptions, progress: Progress) -> Document:
    try:
        pdf = open_pdf(path, options)
        if pdf.root_object.get("/NeedsRendering") == True:  # noqa: E712  pypdf's booleans are all truthy.
            raise unshown_form(path)
        with ExitStack() as stack:
            looked_at: Iterator[Page] = iter(())
            with suppress(UnreadableError):
                looked_at = pdfium.pages(stack.enter_context(pdfium.opened(path, options)), path, options)
            pages = (_better(page, next(looked_at, None)) for page in pdf.pages)
            return read_pages(path, pages, len(pdf.pages), options, progress, _SLACK)
    except PyPdfError as error:
        raise damaged(path, error) from error


def open_pdf(path: Path, options: ReadOptions) -> PdfReader:
    pdf = PdfReader(path)
    if pdf.is_encrypted and not (pdf.decrypt("") or pdf.decrypt(options.pdf_password or "")):
        raise locked(path, options)
    return pdf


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


def _shown(annotation: dict[str, Any]) -> str:
    if annotation.get("/Subtype") == "/FreeText":
        return _text(_inherited(annotation, "/Contents"))
    if annotation.get("/Subtype") != "/Widget":
        return ""
    kind, value = _inherited(annotation, "/FT"), _inherited(annotation, "/V")
    flags = int(_inherited(annotation, "/Ff") or 0)
    if kind == "/Btn" and not flags & _PUSH_BUTTON:
        return "☐" if (_inherited(annotation, "/AS") or value) in (None, "/Off", "") else "☒"
    if kind == "/Ch":
        choices = (choice.get_object() for choice in _inherited(annotation, "/Opt") or ())
        names = {_text(pair[0]): _text(pair[-1]) for pair in choices if isinstance(pair, list) and pair}
        chosen = map(_text, value if isinstance(value, list) else [value])
        return ", ".join(names.get(choice, choice) for choice in chosen)
    return _text(value) if kind == "/Tx" and not flags & _PASSWORD else ""


def _inherited(field: Any, key: str) -> Any:
    for _ in range(32):
        if not isinstance(field, dict):
            break
        if key in field:
            return field[key].get_object() or None
        field = field["/Parent"].get_object() if "/Parent" in field else None
    return None


def _text(value: Any) -> str:
    value = value.get_object() if hasattr(value, "get_object") else value
    if hasattr(value, "get_data"):
        value = value.get_data()
    if isinstance(value, bytes):
        try:
            return decode(value)
        except UnreadableError:
            return "\ufffd"  # One garbled field must not cost the whole contract.
    return value if isinstance(value, str) else ""


def _better(page: PageObject, looked_at: Page | None) -> Page:
    """pypdf's reading of the page, unless pdfium's has had to leave out, add or move something."""
    if looked_at is None:
        return _page(page)
    letters = _letters(looked_at.lines)
    is_plain = letters == "".join(looked_at.given.replace("\ufffe", "-").split())
    if (
        looked_at.picture
        or looked_at.hidden
        or looked_at.patched
        or not is_plain
        or any(line.margin or line.opens or line.aside or line.overprints for line in looked_at.lines)
    ):
        return looked_at
    own = _page(page)
    found = _letters(own.lines)
    # pypdf keeps each copy of overprinted words, and runs words together that are placed one by one.
    is_doubled = len(found) > len(letters) and set(found) == set(letters)
    if own.picture or is_doubled or _words(own.lines) < 0.95 * _words(looked_at.lines):
        return looked_at
    if looked_at.frame:
        mark_edges(own.lines, looked_at.frame[1], looked_at.frame[3])
    return replace(own, recognised=looked_at.recognised)


def _letters(lines: list[Line]) -> str:
    return "".join(word for line in lines for word in line.text.split())


def _words(lines: list[Line]) -> int:
    return sum(len(line.text.split()) for line in lines)


def _page(page: PageObject) -> Page:
    seen = _Seen(page)
    text = page.extract_text(visitor_text=seen.text, visitor_operand_before=seen.operator)
    garbled = is_garbled(text)
    lines = arrange(seen.lines(), typed_lines(page)[0])
    recognised = seen.invisible and bool(lines)
    area = max(float(page.mediabox.width * page.mediabox.height), 1)
    pictured = garbled or (not recognised and hides_text(len(text.strip()), seen.area / area, seen.strokes))
    return Page(
        lines,
        partial(_picture, page) if pictured else None,
        recognised=recognised,
        damaged=not text and is_damaged(page),
        garbled=garbled,
    )


def _width(character: str) -> float:
    """In ems, for a usual text face."""
    if character in " .,;:'()iljtfrI":
        return 0.29
    return 1 if is_wide(character) else 0.68 if character.isupper() or character in "mw" else 0.49


def _picture(page: PageObject, _in_colour: bool) -> "Image":
    """pypdf cannot draw a page, but a scan is its largest image."""
    from PIL import Image

    from clausebook.documents.images import on_paper

    images = [each.image for each in page.images if each.image]
    if not images:
        # Outlines or garbled text: something that is not blank, and that OCR will not read.
        return Image.linear_gradient("L")
    largest = max(images, key=lambda image: image.width * image.height)
    return on_paper(largest).rotate(-page.rotation, expand=True)
