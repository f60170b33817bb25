"""Finds the parts of a page that show words which its text lacks, and draws them for OCR."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from clausebook.documents.layout.lines import HIDDEN, Box, Line
from clausebook.documents.pdf.objects import Drawing, without
from clausebook.documents.pdf.page import FEW_LETTERS, hides_text

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDE = 2000
"""In pixels, of a page drawn for OCR: about 180 dots an inch on A4 and Letter."""
_NARROWEST, _LOWEST = 90, 7
"""In points, of a picture that may be a pasted clause."""
_MOST_PICTURES = 40
_MARGIN, _LETTERHEAD = 0.06, 0.13
"""In shares of a page's height. Stationery begins within the first from an edge, and ends within the second."""


def is_a_scan(drawing: Drawing, text: str) -> bool:
    if len(text) >= FEW_LETTERS:
        return False
    return hides_text(len(text.strip()), sum(drawing.share(e.box) for e in drawing.pictures), drawing.strokes)


def pasted_text(drawing: Drawing, lines: Sequence[Line]) -> list[Box]:
    """The page's pictures, if they show lines of print that are not its own lines."""
    boxes = [_within(each.box, drawing.frame) for each in drawing.pictures]
    boxes = [b for b in boxes if b[2] - b[0] >= _NARROWEST and not _is_stationery(b, drawing.frame)]
    if sum(box[3] - box[1] for box in boxes) < _LOWEST:
        return []
    from clausebook.documents.pictures import GLANCE, holds_text

    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    area = min(lefts), min(tops), max(rights), max(bottoms)
    scale = min(GLANCE, 2 * _scale(drawing))
    with without(drawing.texts):
        picture = _only(drawing.draw(scale, area=area, annotations=False), area, boxes)
    paper = max(range(256), key=picture.histogram().__getitem__)
    for line in lines:
        picture.paste(paper, _pixels((line.left, line.top, line.right, line.bottom), area, scale))
    return boxes if holds_text(picture, area[2] - area[0]) else []


def _is_stationery(box: Box, frame: Box) -> bool:
    top, bottom = ((side - frame[1]) / max(frame[3] - frame[1], 1) for side in box[1::2])
    return (top < _MARGIN and bottom < _LETTERHEAD) or (bottom > 1 - _MARGIN and top > 1 - _LETTERHEAD)


def has_pasted_words(drawing: Drawing, lines: Sequence[Line]) -> bool:
    """Whether a picture that is too small to be a clause stands for words in a sentence, such as a price."""
    for box in (_within(each.box, drawing.frame) for each in drawing.pictures[:_MOST_PICTURES]):
        left, top, right, bottom = box
        if bottom - top < _LOWEST or right - left < 1.8 * (bottom - top):
            continue
        for line in lines:
            if top < (line.top + line.bottom) / 2 < bottom < top + 2 * line.height and _is_amid(box, line):
                with without(drawing.texts):
                    levels = drawing.draw(2, area=box, annotations=False).tobytes()
                if max(levels) - min(levels) > 100:
                    return True
    return False


def _is_amid(box: Box, line: Line) -> bool:
    start, end = line.index_at(box[0]), line.index_at(box[2])
    under, before = line.text[start:end], line.text[:start].rstrip()
    if any(map(str.isalnum, under)) or "_" in under:
        return False
    is_next = before.count(" ") > 2 and box[0] - line.edges(len(before) - 1)[1] < line.height
    return HIDDEN in under or (is_next and before[-1] not in ".:")


def whole(drawing: Drawing, in_colour: bool) -> "Image":
    """Without what was typed into its fields, which is known."""
    return drawing.draw(_scale(drawing), in_colour, annotations=not drawing.has_typing)


def parts(drawing: Drawing, boxes: Sequence[Box], in_colour: bool) -> "Image":
    """The page, blank but for these boxes, and without its own text."""
    with without(drawing.texts):
        return _only(whole(drawing, in_colour), drawing.frame, boxes)


def _scale(drawing: Drawing) -> float:
    left, top, right, bottom = drawing.frame
    return _LONGEST_SIDE / max(right - left, bottom - top, 1)


def _only(picture: "Image", area: Box, boxes: Sequence[Box]) -> "Image":
    from PIL import Image

    if area in boxes:
        return picture
    sheet = Image.new(picture.mode, picture.size, "white")
    for box in boxes:
        pixels = _within(_pixels(box, area, picture.width / (area[2] - area[0])), (0, 0, *picture.size))
        sheet.paste(picture.crop(pixels), (int(pixels[0]), int(pixels[1])))
    return sheet


def _pixels(box: Box, area: Box, scale: float) -> tuple[int, int, int, int]:
    left, top, right, bottom = ((side - area[at % 2]) * scale for at, side in enumerate(box))
    return int(left), int(top), ceil(right), ceil(bottom)


def _within(box: Box, frame: Box) -> Box:
    left, top = max(box[0], frame[0]), max(box[1], frame[1])
    return left, top, max(min(box[2], frame[2]), left), max(min(box[3], frame[3]), top)
