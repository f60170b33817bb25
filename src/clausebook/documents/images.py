"""Reads PNG, JPEG and TIFF files as scans."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps

from clausebook.documents.document import Document, Progress, ReadOptions
from clausebook.documents.pages import Page, read_pages
from clausebook.errors import UnreadableError

_MAX_PIXELS = 170_000_000
"""A4 at 1,200 dots an inch fits."""


def read_image(path: Path, options: ReadOptions, progress: Progress) -> Document:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=("PNG", "JPEG", "TIFF")) as image,
        ):
            # The later frames of a phone's JPEG are previews and depth maps.
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            return read_pages(path, _pages(image, count), count, options, progress)
    except Image.DecompressionBombError as error:
        raise UnreadableError(
            f"{path.name} has more than the limit of {_MAX_PIXELS:,} pixels a page. Scan it at 300 dpi."
        ) from error


def _pages(image: Image.Image, count: int) -> Iterator[Page]:
    for index in range(count):
        image.seek(index)
        if image.width * image.height > _MAX_PIXELS:
            raise Image.DecompressionBombError
        yield Page(picture=lambda _: on_paper(image))


def on_paper(image: Image.Image) -> Image.Image:
    """Upright, with white behind whatever is transparent."""
    across, down = image.info.get("dpi", (1, 1))
    if across and down and 1.5 < across / down < 4:
        # A fax has half as many rows to the inch as columns.
        image = image.resize((image.width, round(image.height * across / down)))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level * (1 / 257))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L", "I") else "RGB")
