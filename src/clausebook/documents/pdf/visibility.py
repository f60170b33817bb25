"""Finds the characters that nobody sees: white, clear, minute, switched off, covered, or off the page.

Colours and boxes give cause. The page is then drawn with and without the text in question, which settles it
whatever the clipping, blending and order of what lies around it.
"""

import re
from collections.abc import Collection, Sequence
from math import ceil, floor
from typing import TYPE_CHECKING

from clausebook.documents.document import BLACKED_OUT
from clausebook.documents.layout.lines import HIDDEN, Box, Line
from clausebook.documents.pdf.characters import Characters
from clausebook.documents.pdf.objects import Drawing, Shape, is_in_a_layer, level_of, without

if TYPE_CHECKING:
    from PIL.Image import Image

_SCAN = 0.5
"""A picture on this share of the page is the page, and text under it may be a scanner's."""
_SMALLEST_SCAN = 0.1
_STAMP = 600
"""In points, the length of the text that a scan may carry besides a scanner's."""
_MOST_PATCHES = 30
_SCALE, _LONGEST_SIDE = 2.0, 3000
_NOTICEABLE = 24
"""The least change in brightness, of 255, that shows."""
_DARK, _PAPER = 70, 235
_SAME_COLOUR = 6
_MINUTE = 2.0
"""In points, the height of a line too small to be seen as text."""
_NARROW = 0.3
"""And the width of such a letter."""
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+")


def is_recognised(drawing: Drawing) -> bool:
    """Whether most of the text is a scanner's own OCR, which lies invisibly over or under the picture."""
    layer = _scanners_texts(drawing)
    if not layer or not (drawing.pictures or drawing.strokes > 300):
        return False
    rest = drawing.length(set(drawing.texts) - layer)
    if rest > drawing.length(layer):
        return False
    if drawing.pictures and sum(drawing.share(each.box) for each in drawing.pictures) < _SMALLEST_SCAN:
        return False
    if under := layer.difference(drawing.unpainted_texts()):
        with without(under):
            bare = drawing.draw(1)
        if bare.tobytes() != drawing.draw(1).tobytes():
            return False
    if rest < _STAMP:
        return True
    # With so much text of its own, the picture may be only the paper.
    look, sample = _Look(drawing, drawing.texts), sorted(layer)[:: 1 + len(layer) // 20]
    return 2 * sum(look.has_ink(drawing.box_of(each)) for each in sample) > len(sample)


def _scanners_texts(drawing: Drawing) -> set[int]:
    """The text objects that are not painted, or that lie under a picture of the whole page."""
    top = max((each.layer for each in drawing.pictures if drawing.share(each.box) >= _SCAN), default=0)
    return {*drawing.unpainted_texts(), *drawing.texts[:top]}


def unseen_on_a_scan(drawing: Drawing, characters: Characters, lines: Sequence[Line]) -> dict[int, str]:
    """A scanner's words that have since been cropped off or painted out, and white words added to them."""
    found = dict.fromkeys(_off_the_page(lines, drawing.frame), HIDDEN)
    patches = [each for each in drawing.fills if drawing.share(each.box) < _SCAN]
    if len(drawing.pictures) < _MOST_PATCHES:
        patches += (each for each in drawing.pictures if drawing.share(each.box) < _SMALLEST_SCAN)
    layer = _scanners_texts(drawing)
    white = {each for each in set(drawing.texts) - layer if level_of(each) > _PAPER}
    if len(patches) > _MOST_PATCHES or not (patches or white):
        return found
    look = _Look(drawing, drawing.texts)
    blank = [each.box for each in patches if not look.has_ink(each.box)]
    for word in _WORD.finditer(characters.text):
        item, boxes = characters.object_of(word.start()), [*map(characters.glyph, range(*word.span()))]
        middles = [((left + right) / 2, (top + bottom) / 2) * 2 for left, top, right, bottom in boxes]
        if item in white:
            is_gone = not any(look.shows(box, None) for box in boxes)
        else:
            is_gone = item in layer and 2 * sum(any(_meet(at, box) for box in blank) for at in middles) > len(
                boxes
            )
        if is_gone:
            found |= {
                at: HIDDEN
                for at in range(*word.span())
                if item in white or word[0][at - word.start() :] not in ",."
            }
    return found


def unseen(drawing: Drawing, characters: Characters, lines: Sequence[Line], layered: bool) -> dict[int, str]:
    """What stands for each character that is not seen, by its index. `layered`: the file has optional content."""
    found = dict.fromkeys(_off_the_page(lines, drawing.frame), HIDDEN)
    covered = _covered(drawing, characters, lines)
    unpainted = set(drawing.unpainted_texts())
    clipped = set(drawing.clipped_texts(len(characters.text)))
    # Of these, only a look tells.
    unknown = {*clipped, *drawing.faded_texts(), *(filter(is_in_a_layer, drawing.texts) if layered else ())}
    doubted = {*drawing.pale_texts(len(characters.text)), *unpainted, *unknown}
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
    look = _Look(drawing, set(objects.values()), [*map(characters.glyph, objects)])
    for at, item in objects.items():
        box = characters.ink(at)
        if at not in covered and _on_an_outline(box, characters.glyph(at), drawing) and look.has_ink(box):
            continue
        if item in unpainted:
            if not look.has_ink(characters.glyph(at)) or not _on_a_picture(box, drawing):
                found[at] = HIDDEN
        elif not look.shows(box, None if at in covered or item in unknown else level_of(item)):
            found[at] = BLACKED_OUT if look.backdrop(box) < _DARK else HIDDEN
    _keep_words_whole(found, characters, objects, unpainted | clipped)
    return found


def shown_entries(typed: Sequence[Line], white: Collection[Line], drawing: Drawing) -> list[Line]:
    """What was typed into fields and notes, but for what is off the page or white on white."""
    backdrops = [each.box for each in drawing.pictures] + [e.box for e in drawing.fills if e.level < _PAPER]

    def shows(line: Line) -> bool:
        box = line.left, line.top, line.right, line.bottom
        return _meet(box, drawing.frame) and (line not in white or any(_meet(box, e) for e in backdrops))

    return list(filter(shows, typed))


def _off_the_page(lines: Sequence[Line], frame: Box) -> list[int]:
    """Minute lines, and the words wholly outside the frame. One that is cut stays whole: $48 is not $48,000."""
    left, top, right, bottom = frame
    found: list[int] = []
    for line in lines:
        if (
            left < line.left < line.right - _NARROW * len(line.text)
            and line.right < right
            and top < line.top < line.bottom - _MINUTE < bottom - _MINUTE
        ):
            continue
        is_minute = line.height < _MINUTE and line.right - line.left < 0.6 * _MINUTE * len(line.text)
        for word in _WORD.finditer(line.text) if line.glyph else ():
            assert line.glyph
            start, end = line.first + word.start(), line.first + word.end()
            boxes = line.glyph(start), line.glyph(end - 1)
            is_squeezed = len(word[0]) > 2 and all(0 < box[2] - box[0] < _NARROW for box in boxes)
            is_small = is_minute and boxes[0][3] - boxes[0][1] < _MINUTE
            if is_small or is_squeezed or not any(_meet(box, frame) for box in boxes):
                found += range(start, end)
    return found


def _covered(drawing: Drawing, characters: Characters, lines: Sequence[Line]) -> set[int]:
    """The characters that a shape was drawn over, or that have the colour of the shape behind them."""
    shapes = [each for each in drawing.fills if each.layer or each.level < _PAPER]
    shapes += (each for each in drawing.pictures if each.layer)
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
        if drawing.layers[item] < shape.layer:
            return True
        level = level_of(item) if shape.level < _PAPER else 0
        return max(level, shape.level) < _DARK or abs(level - shape.level) < _SAME_COLOUR

    places: Sequence[int] = range(line.first, line.first + len(line.text))
    if not any(map(is_under, (places[0], places[len(places) // 2], places[-1]))):
        return []
    left, _, right, _ = shape.box
    places = [at for at in places if characters.text[at] != "_"]  # A blank is there to be written over.
    return [at for at in places if left < sum(characters.glyph(at)[::2]) / 2 < right and is_under(at)]


def _keep_words_whole(
    found: dict[int, str], characters: Characters, objects: dict[int, int], rough: Collection[int]
) -> None:
    """A thin letter may peep out at a box's edge, and `rough` objects lose only whole words: $48 is not $48,000."""
    for word in _WORD.finditer(characters.text):
        doubted = [at for at in range(*word.span()) if at in objects]
        gone = [at for at in doubted if at in found]
        is_a_sign = len(gone) < len(word[0]) and all(characters.text[at] in "-‐‑–’'" for at in gone)
        if gone and (is_a_sign or (objects[gone[0]] in rough and len(gone) < len(word[0]))):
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

    def __init__(self, drawing: Drawing, texts: Collection[int], places: Sequence[Box] = ()) -> None:
        """Given `places`, only the band of the page that holds them is drawn."""
        from PIL import ImageChops

        left, top, right, bottom = drawing.frame
        self._scale = min(_SCALE, _LONGEST_SIDE / max(right - left, bottom - top, 1))
        if places and self._scale == _SCALE:
            highest, lowest = min(box[1] for box in places), max(box[3] for box in places)
            top += max(floor(min(highest, bottom) - top - 5), 0)
            bottom = min(max(lowest, top) + 5, bottom)
        self._frame = left, top, right, bottom
        whole = drawing.draw(self._scale, area=self._frame)
        with without(texts):
            self._bare = drawing.draw(self._scale, area=self._frame)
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
