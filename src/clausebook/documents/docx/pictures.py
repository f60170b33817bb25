"""Reads by OCR the pictures in a Word document that show text: a pasted clause, a scanned page."""

import re
import warnings
from io import BytesIO
from typing import TYPE_CHECKING

from docx.oxml.ns import qn
from docx.shared import Emu

from clausebook.documents.document import Progress, ReadOptions, paragraph
from clausebook.documents.docx.package import Element, Package, R, integer
from clausebook.documents.layout.paragraphs import assemble
from clausebook.documents.pages import Scanner

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURES = (qn("a:blip"), "{urn:schemas-microsoft-com:vml}imagedata")

_NARROWEST = 90
"""In points, of a picture that may be a clause."""
_LARGE = 8 * 72 * 72
"""In square points. A drawing this large that cannot be opened may be a pasted table or page."""
_PAGE_WIDTH = 612
_SIDE = re.compile(r"(?<![\w-])(width|height): ?([\d.]+)(pt|in|cm|px)")
_POINTS = {"pt": 1, "in": 72, "cm": 28.35, "px": 0.75}


class Pictures:
    def __init__(self, package: Package, options: ReadOptions, progress: Progress) -> None:
        self._package = package
        self._scanner = Scanner(package.name, options, progress)
        self._known: dict[tuple[str, tuple[float, ...]], list[str]] = {}
        self.recognised: list[str] = []
        """The paragraphs that OCR has given."""
        self.unread = 0

    @property
    def way_out(self) -> str:
        return self._scanner.way_out

    def paragraphs(self, reference: Element) -> list[str]:
        _, part = self._package.relations.get(reference.get(R + "embed") or reference.get(R + "id"), ("", ""))
        width, height = _size(reference)
        if not part or width < _NARROWEST or height < 7:
            return []
        crop = reference.getparent().find(qn("a:srcRect"))
        cuts = tuple(0 if crop is None else max(integer(crop.get(side), 0), 0) / 100_000 for side in "ltrb")
        if (part, cuts) not in self._known:
            self._known[part, cuts] = self._read(part, cuts, width, height)
        self.recognised += self._known[part, cuts]
        return self._known[part, cuts]

    def _read(self, part: str, cuts: tuple[float, ...], width: float, height: float) -> list[str]:
        from PIL import Image

        from clausebook.documents.images import on_paper

        try:
            with warnings.catch_warnings(action="ignore"):
                data = BytesIO(self._package.picture(part))
                picture = on_paper(Image.open(data, formats=("PNG", "JPEG", "TIFF", "GIF", "BMP")))
            across, down = picture.size
            picture = picture.crop(
                (cuts[0] * across, cuts[1] * down, (1 - cuts[2]) * across, (1 - cuts[3]) * down)
            )
        except (OSError, ValueError, Image.DecompressionBombError):
            self.unread += width * height > _LARGE
            return []
        if not _shows_text(picture, width):
            return []
        # OCR enlarges whatever is narrow, so a strip is laid on a larger sheet.
        sheet = Image.new(
            picture.mode, (picture.width + 40, max(picture.height + 40, picture.width // 2)), "white"
        )
        sheet.paste(picture, (20, 20))
        lines = self._scanner.read(sheet, f"picture {len(self._known) + 1}")
        self.unread += lines is None or any(line.illegible for line in lines)
        return paragraph(assemble([lines])[0]) if lines else []


def _shows_text(picture: "Image", width: float) -> bool:
    from clausebook.documents.pictures import holds_text

    is_page_made_small = picture.width >= 1000 and picture.height > picture.width
    return holds_text(picture, width) or (is_page_made_small and holds_text(picture, _PAGE_WIDTH))


def _size(reference: Element) -> tuple[float, float]:
    """As it is shown, in points."""
    for frame in reference.iterancestors(qn("wp:inline"), qn("wp:anchor")):
        if (extent := frame.find(qn("wp:extent"))) is not None:
            return Emu(integer(extent.get("cx"), 0)).pt, Emu(integer(extent.get("cy"), 0)).pt
    style = _SIDE.findall(reference.getparent().get("style", ""))
    sides = {side: float(number) * _POINTS[unit] for side, number, unit in style}
    return sides.get("width", 0), sides.get("height", 0)
