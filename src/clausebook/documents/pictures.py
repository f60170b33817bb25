"""Looks at a picture before OCR does: whether it shows text at all, and what lies over that text."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PIL import Image

GLANCE = 2.0
"""The pixels to a point at which `holds_text` looks at a picture."""

_STROKES_IN_A_LINE = 22
"""A row of pixels through some twenty letters crosses this many strokes."""
_TALLEST_LETTERS = 15 * GLANCE
_LONGEST_SIDE = 4000
_SMALLEST_SEAL = 0.04
"""As a share of the page's longer side."""


def holds_text(picture: Image.Image, width: float) -> bool:
    """Whether it has lines of small print, which a logo, a signature, a bar code and a photograph lack.

    `width` is the picture's on the page, in points.
    """
    scale = min(GLANCE * width / picture.width, _LONGEST_SIDE / max(picture.size))
    size = max(round(picture.width * scale), 2), max(round(picture.height * scale), 2)
    grey = picture.convert("L")
    if abs(scale - 1) > 0.3:
        grey = grey.resize(size, Image.Resampling.BILINEAR)
    counts = grey.histogram()
    paper = int(np.searchsorted(np.cumsum(counts), sum(counts) / 2))
    least = max(30, max(abs(level - paper) for level, count in enumerate(counts) if count) // 3)
    ink = np.asarray(grey.point([abs(level - paper) > least for level in range(256)])).view(np.bool_)
    if np.count_nonzero(ink) > 0.35 * ink.size:
        return False
    ink = _without_rules(_without_rules(ink).T).T
    strokes = (ink[:, 1:] > ink[:, :-1]).sum(axis=1, dtype=np.uint16)
    top, printed, longest = 0, 0, []
    for busy, rows in groupby(strokes >= _STROKES_IN_A_LINE / 2):
        bottom = top + len(list(rows))
        if busy and _is_print(ink, top, bottom):
            # On a tilted scan the lines run into each other.
            longest.append(strokes[top:bottom].max() // (1 if bottom - top <= _TALLEST_LETTERS else 3))
            printed += int(np.count_nonzero(ink[top:bottom]))
        top = bottom
    full = sum(each >= _STROKES_IN_A_LINE for each in longest)
    # A logo may have a line or two of small print, but that is not most of its ink.
    return bool(full > 2 or ((full or len(longest) > 3) and printed > 0.35 * np.count_nonzero(ink)))


def _without_rules(ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Without the thin lines that run right across it, as the borders of a table do."""
    filled = np.count_nonzero(ink, axis=1) > max(0.6 * ink.shape[1], 20 * GLANCE)
    reach = int(2 * GLANCE)
    padded = np.pad(filled, reach)
    is_rule = filled & ~padded[: -2 * reach] & ~padded[2 * reach :]
    return ink & ~is_rule[:, None] if is_rule.any() else ink


def _is_print(ink: NDArray[np.bool_], top: int, bottom: int) -> bool:
    """Whether these rows are thin strokes that change from row to row, with paper above and below."""
    band = ink[top:bottom]
    if len(band) < 2.5 * GLANCE or (band[1:] != band[:-1]).sum() < 0.15 * band.sum():
        return False
    columns = np.flatnonzero(band.any(axis=0))
    reach = int(5 * GLANCE)
    around = ink[max(top - reach, 0) : top], ink[bottom : bottom + reach]
    return all(len(rows) < reach or rows[:, columns].mean(axis=1).min() < 0.04 for rows in around)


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
