"""Finds the characters that nobody sees: white, clear, minute, switched off, covered, or off the page.

Colours and boxes give cause. The page is then drawn with and without the text in question, which settles it
whatever the clipping, blending and order of what lies around it.
"""

import re
from collections.abc import Collection, Sequence
from math import ceil, floor
from typing import TYPE_CHECKING

from clausebook.documents.layout.lines import HIDDEN, Box, Line
from clausebook.documents.pdf.characters import Characters
from clausebook.documents.pdf.objects import Drawing, Shape, is_in_a_layer, level_of, without

if TYPE_CHECKING:
    from PIL.Image import Image

BLACKED_OUT = "█"

_SCAN = 0.5
"""A picture on this share of the page is the page, and text under it is a scanner's."""
_SCALE, _LONGEST_SIDE = 2.0, 3000
_NOTICEABLE = 24
"""The least change in brightness, of 255, that shows."""
_DARK, _PAPER = 70, 235
_MINUTE = 2.0
"""In points, the height of a line too small to be seen as text."""
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+")


def is_recognised(drawing: Drawing) -> bool:
    """Whether most of the text is a scanner's own OCR, which lies invisibly over or under the picture."""
    if not drawing.texts:
        return False
    if any(
        2 * each.layer > len(drawing.texts) and drawing.share(each.box) > 0.9 for each in drawing.pictures
    ):
        with without(drawing.texts):
            bare = drawing.draw(1)
        return bool(bare.tobytes() == drawing.draw(1).tobytes())
    unpainted = drawing.unpainted_texts()
    if not unpainted or not (drawing.pictures or drawing.strokes > 300):
        return False
    return 2 * drawing.length(unpainted) > drawing.length(drawing.texts)


def unseen(drawing: Drawing, characters: Characters, lines: Sequence[Line], layered: bool) -> dict[int, str]:
    """What stands for each character that is not seen, by its index. `layered`: the file has optional content."""
    found = dict.fromkeys(_off_the_page(lines, drawing.frame), HIDDEN)
    covered = _covered(drawing, characters, lines)
    unpainted = set(drawing.unpainted_texts())
    optional = set(filter(is_in_a_layer, drawing.texts)) if layered else set()
    doubted = {*drawing.pale_texts(len(characters.text)), *unpainted, *optional}
    if not covered and not doubted:
        return found
    # What is minute or off the page needs no look.
    places = range(len(characters.text)) if doubted else covered
    objects = {
        at: item
        for at in places
        if at not in found
        and not characters.text[at].isspace()
        and (item := characters.object_of(at))
        and (item in doubted or at in covered)
    }
    if not objects:
        return found
    look = _Look(drawing, set(objects.values()))
    for at, item in objects.items():
        box = characters.ink(at)
        if at not in covered and _on_an_outline(box, characters.glyph(at), drawing) and look.has_ink(box):
            continue
        if item in unpainted:
            if not look.has_ink(characters.glyph(at)) or not _on_a_picture(box, drawing):
                found[at] = HIDDEN
        elif not look.shows(box, None if at in covered or item in optional else level_of(item)):
            found[at] = BLACKED_OUT if look.backdrop(box) < _DARK else HIDDEN
    _keep_words_whole(found, characters, objects, unpainted)
    return found


def _off_the_page(lines: Sequence[Line], frame: Box) -> list[int]:
    """Minute lines, and the words wholly outside the frame. One that is cut stays whole: $48 is not $48,000."""
    left, top, right, bottom = frame
    found: list[int] = []
    for line in lines:
        if (
            left < line.left
            and line.right < right
            and top < line.top < line.bottom - _MINUTE < bottom - _MINUTE
        ):
            continue
        is_minute = line.height < _MINUTE and line.right - line.left < 0.6 * _MINUTE * len(line.text)
        for word in _WORD.finditer(line.text) if line.glyph else ():
            assert line.glyph
            start, end = line.first + word.start(), line.first + word.end()
            boxes = line.glyph(start), line.glyph(end - 1)
            if (is_minute and boxes[0][3] - boxes[0][1] < _MINUTE) or not any(
                _meet(box, frame) for box in boxes
            ):
                found += range(start, end)
    return found


def _covered(drawing: Drawing, characters: Characters, lines: Sequence[Line]) -> set[int]:
    """The characters that a shape was drawn over, or that are as dark as the shape behind them."""
    shapes = [each for each in drawing.fills if each.layer or each.level < _DARK]
    shapes += (each for each in drawing.pictures if each.layer and drawing.share(each.box) < _SCAN)
    found: set[int] = set()
    for line in lines if shapes else ():
        middle = (line.top + line.bottom) / 2
        for shape in shapes:
            left, top, right, bottom = shape.box
            if top < middle < bottom and left < line.right and line.left < right:
                found.update(_under(shape, line, drawing, characters))
    return found


def _under(shape: Shape, line: Line, drawing: Drawing, characters: Characters) -> list[int]:
    def is_under(at: int) -> bool:
        item = characters.object_of(at)
        if item is None or item not in drawing.layers:
            return False
        return drawing.layers[item] < shape.layer or (shape.level < _DARK and level_of(item) < _DARK)

    places: Sequence[int] = range(line.first, line.first + len(line.text))
    if not any(map(is_under, (places[0], places[len(places) // 2], places[-1]))):
        return []
    left, _, right, _ = shape.box
    places = [at for at in places if characters.text[at] != "_"]  # A blank is there to be written over.
    return [at for at in places if left < sum(characters.glyph(at)[::2]) / 2 < right and is_under(at)]


def _keep_words_whole(
    found: dict[int, str], characters: Characters, objects: dict[int, int], unpainted: Collection[int]
) -> None:
    """A thin letter may peep out at a box's edge, and a scanner's text lies only roughly over its ink."""
    for word in _WORD.finditer(characters.text):
        doubted = [at for at in range(*word.span()) if at in objects]
        gone = [at for at in doubted if at in found]
        is_a_sign = len(gone) < len(word[0]) and all(characters.text[at] in "-‐‑–’'" for at in gone)
        if gone and (is_a_sign or (objects[gone[0]] in unpainted and len(gone) < len(doubted))):
            for at in gone:
                del found[at]
        elif gone:
            found |= {at: found[gone[0]] for at in doubted if gone[0] < at < gone[-1]}


def _on_an_outline(box: Box, room: Box, drawing: Drawing) -> bool:
    """Some programs draw a letter as a shape, and lay clear text over it so that it can be found."""
    shapes = (each.box for each in drawing.fills if each.level < _PAPER and _meet(box, each.box))
    return any(room[1] - 1 < top and bottom < room[3] + 1 for _, top, _, bottom in shapes)


def _on_a_picture(box: Box, drawing: Drawing) -> bool:
    return any(_meet(box, each.box) for each in drawing.pictures)


def _meet(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


class _Look:
    """The page drawn with and without some of its text."""

    def __init__(self, drawing: Drawing, texts: Collection[int]) -> None:
        from PIL import ImageChops

        left, top, right, bottom = self._frame = drawing.frame
        self._scale = min(_SCALE, _LONGEST_SIDE / max(right - left, bottom - top, 1))
        whole = drawing.draw(self._scale)
        with without(texts):
            self._bare = drawing.draw(self._scale)
        self._darkened = ImageChops.subtract(self._bare, whole)
        self._changed = ImageChops.difference(self._bare, whole)

    def shows(self, box: Box, level: float | None) -> bool:
        """`level` is the brightness of a letter that nothing covers."""
        backdrop = self.backdrop(box)
        if level is not None and level < 254.5 and abs(level - backdrop) > 2 * _NOTICEABLE:
            return True  # Even where this machine lacks the font to draw it.
        # White letters laid over black ones nick them, and are no more legible for that.
        change = self._darkened if backdrop > _PAPER else self._changed
        return max(self._pixels(change, box)) >= _NOTICEABLE

    def backdrop(self, box: Box) -> int:
        pixels = sorted(self._pixels(self._bare, box))
        return pixels[len(pixels) * 3 // 4]

    def has_ink(self, box: Box) -> bool:
        pixels = self._pixels(self._bare, box)
        return max(pixels) - min(pixels) > 2 * _NOTICEABLE

    def _pixels(self, picture: "Image", box: Box) -> bytes:
        """Those in the middle of the box, clear of its neighbours."""
        left, top, right, bottom = ((side - self._frame[at % 2]) * self._scale for at, side in enumerate(box))
        across, down = 0.2 * (right - left), 0.1 * (bottom - top)
        left, top = max(floor(left + across), 0), max(floor(top + down), 0)
        right, bottom = min(ceil(right - across), picture.width), min(ceil(bottom - down), picture.height)
        return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1))).tobytes()
