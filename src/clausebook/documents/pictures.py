"""Looks at a picture before OCR does: whether it shows text at all, and what lies over that text."""

from itertools import groupby

import numpy as np
from PIL import Image

GLANCE = 2.0
"""The pixels to a point at which `holds_text` expects a picture."""

_STROKES_IN_A_LINE = 22
"""A row of pixels through some twenty letters crosses this many strokes."""
_TALLEST_LETTERS = 13 * GLANCE
_SMALLEST_SEAL = 0.04
"""As a share of the page's longer side."""


def holds_text(picture: Image.Image) -> bool:
    """Whether it has lines of small print, which a logo, a signature, a bar code and a photograph lack."""
    levels = np.asarray(picture.convert("L"), dtype=np.int16)
    contrast = np.abs(levels - int(np.median(levels)))
    ink = contrast > max(30, int(contrast.max()) // 3)
    if ink.mean() > 0.35:
        return False
    strokes = (ink[:, 1:] & ~ink[:, :-1]).sum(axis=1)
    bands, top = [], 0
    for busy, rows in groupby(strokes >= _STROKES_IN_A_LINE / 2):
        bottom = top + len(list(rows))
        band = ink[top:bottom]
        if busy and len(band) >= 2.5 * GLANCE and (band[1:] != band[:-1]).sum() > 0.08 * band.sum():
            bands.append((len(band), int(strokes[top:bottom].max())))
        top = bottom
    return len(bands) > 2 or any(
        most >= (_STROKES_IN_A_LINE if height <= _TALLEST_LETTERS else 3 * _STROKES_IN_A_LINE)
        for height, most in bands
    )


def without_seals(picture: Image.Image) -> Image.Image:
    """In grey, with the ink of red and blue seals taken out. Coloured text elsewhere stays."""
    grey = picture.convert("L")
    if picture.mode == "L":
        return grey
    colours = np.asarray(picture.convert("RGB"))
    brightest = colours.max(axis=2)
    coloured = brightest - colours.min(axis=2) > 60
    if not 0 < coloured.mean() < 0.3:
        return grey
    from scipy import ndimage

    levels = np.array(grey)
    patches, _ = ndimage.label(ndimage.maximum_filter(coloured, 5))
    for box in ndimage.find_objects(patches):
        shorter, longer = sorted(side.stop - side.start for side in box)
        # A seal's rim makes one patch, far taller than a line of text, and mostly empty.
        if (
            shorter > _SMALLEST_SEAL * max(picture.size)
            and longer < 3 * shorter
            and coloured[box].mean() < 0.5
        ):
            seal = float(np.median(brightest[box][coloured[box]]))
            lifted = np.minimum(brightest[box] * (255 / (0.85 * seal)), 255)
            levels[box] = lifted if seal > 110 else levels[box]
    return Image.fromarray(levels)


def ink_level(picture: Image.Image, corners: list[list[float]]) -> float:
    """How dark the letters in a slanted box are, from 0 for black."""
    top_left, top_right, bottom_right, bottom_left = corners
    quad = [*top_left, *bottom_left, *bottom_right, *top_right]
    levels = np.asarray(picture.transform((400, 24), Image.Transform.QUAD, quad, fillcolor=255))
    return float(np.percentile(levels, 5))


def without_lighter_than(picture: Image.Image, level: float) -> Image.Image:
    return picture.point(lambda each: min(255, round(each * 255 / level)))
