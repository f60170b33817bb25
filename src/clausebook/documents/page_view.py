"""A page as a person sees it: its picture, and where each of its characters is. For PDFs and image files.

A worker process calls these, one at a time, and keeps the last few files open.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import accumulate, pairwise
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from clausebook.documents.document import ReadOptions
from clausebook.documents.images import on_paper
from clausebook.documents.pdf.characters import text_of_page
from clausebook.documents.pdf.page import upright
from clausebook.documents.pdf.pdfium import open_document
from clausebook.documents.scanned_lines import scanned_lines
from clausebook.text.normalise import is_wide

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page's width and height."""

_IMAGES = ("PNG", "JPEG", "TIFF")
_MOST_PIXELS = 24_000_000


@dataclass(frozen=True)
class PagedFile:
    path: Path
    sha256: str
    """Tells a file that is held open from a later one in its place."""
    is_pdf: bool
    options: ReadOptions


@dataclass(frozen=True)
class PageText:
    text: str
    box: Callable[[int], Box]
    """Of the character at an index."""


def sizes(file: PagedFile) -> list[tuple[float, float]]:
    if file.is_pdf:
        pdf = _pdf(file)
        return [pdf.get_page_size(index) for index in range(len(pdf))]
    with Image.open(file.path, formats=_IMAGES) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    # Each frame would have to be decoded. The picture of a page that differs sets its size right.
    return [_frame(file, 1).size] * count


def picture(file: PagedFile, number: int, width: int) -> bytes:
    """A JPEG, which takes a tenth of the time of a PNG."""
    if file.is_pdf:
        page = _page(file, number)
        across, down = page.get_size()
        scale = min(
            width / max(across, 1), (_MOST_PIXELS / max(across * down, 1)) ** 0.5, 30_000 / max(down, 1)
        )
        # In this layout Pillow takes pdfium's pixels without copying them.
        image = page.render(scale=scale, rev_byteorder=True, prefer_bgrx=True).to_pil()
    else:
        image = _frame(file, number).copy()
        image.thumbnail((width, 30_000))
    encoded = BytesIO()
    image.save(encoded, "JPEG", quality=85)
    return encoded.getvalue()


def page_text(file: PagedFile, number: int, scanned: bool) -> PageText:
    """The page's own text, and then what OCR found there if it is `scanned`."""
    own = _own_text(file, number) if file.is_pdf else PageText("", lambda _: (0, 0, 0, 0))
    lines = _scanned(file, number) if scanned else []
    if not lines:
        return own
    boxes = [each for text, box in lines for each in _spread(f"{text}\n", box)]
    start = len(own.text) + 1
    return PageText(
        own.text + "\n" + "".join(f"{text}\n" for text, _ in lines),
        lambda at: own.box(at) if at < start else boxes[at - start],
    )


@lru_cache(maxsize=4)
def _pdf(file: PagedFile) -> pdfium.PdfDocument:
    pdf = open_document(file.path, file.options)
    pdf.init_forms()
    return pdf


@lru_cache(maxsize=4)
def _page(file: PagedFile, number: int) -> pdfium.PdfPage:
    return _pdf(file)[number - 1]


@lru_cache(maxsize=2)
def _frame(file: PagedFile, number: int) -> Image.Image:
    with Image.open(file.path, formats=_IMAGES) as image:
        image.seek(number - 1)
        return on_paper(image)


@lru_cache(maxsize=16)
def _scanned(file: PagedFile, number: int) -> list[tuple[str, Box]]:
    return scanned_lines(file.path, number, file.options)


@lru_cache(maxsize=4)
def _own_text(file: PagedFile, number: int) -> PageText:
    page = _page(file, number)
    textpage, rotation = page.get_textpage(), page.get_rotation()
    frame: Box = page.get_bbox()
    left, top, right, bottom = upright(*frame, rotation)
    across, down = max(right - left, 1), max(bottom - top, 1)

    def box(at: int) -> Box:
        character: Box = textpage.get_charbox(at, loose=True)
        x0, y0, x1, y1 = upright(*character, rotation)
        return (x0 - left) / across, (y0 - top) / down, (x1 - left) / across, (y1 - top) / down

    return PageText(text_of_page(textpage), box)


def _spread(text: str, box: Box) -> list[Box]:
    """OCR gives a line's box, so each character gets a share by its usual width."""
    left, top, right, bottom = box
    edges = [*accumulate(map(_usual_width, text), initial=0.0)]
    step = (right - left) / (edges[-1] or 1)
    return [(left + step * a, top, left + step * b, bottom) for a, b in pairwise(edges)]


def _usual_width(character: str) -> float:
    if character == "\n":
        return 0
    if is_wide(character) or character in "mwMW":
        return 2 if is_wide(character) else 1.6
    return 0.6 if character in " iljtfrI.,;:'()" else 1.35 if character.isupper() else 1
