"""What is drawn on a page, from bottom to top, as pdfium lists it.

Some files have an object for every letter. So objects are plain addresses, and the calls that are made for
each go straight to pdfium, without pypdfium2's typed pointers.
"""

import ctypes
import struct
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress, repeat
from math import atan2, degrees, dist
from typing import TYPE_CHECKING, Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from clausebook.documents.layout.lines import Box
from clausebook.documents.pdf.page import upright

if TYPE_CHECKING:
    from PIL.Image import Image

ADDRESS = ctypes.c_void_p
FOUR_FLOATS = struct.Struct("4f").unpack
UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)

_ONLY_STROKED: int = raw.FPDF_TEXTRENDERMODE_STROKE
_DEEPEST_FORM = 12
_FAR = 50_000
_PALE, _CLEAR = 224, 26
_COVERING_ANNOTATIONS = (
    raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_WIDGET,
)  # fmt: skip


def direct(function: Any, result: Any, *first: Any) -> Callable[..., Any]:
    """Only the `first` arguments are converted. The others must be `byref`s or small integers."""
    call: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result, *first))
    if not first:
        call.argtypes = None
    return call  # type: ignore[no-any-return]


_INT = ctypes.c_int
_ON_PAGE = direct(raw.FPDFPage_GetObject, ADDRESS)
_IN_FORM = direct(raw.FPDFFormObj_GetObject, ADDRESS, ADDRESS, ctypes.c_ulong)
_COUNT_IN_FORM = direct(raw.FPDFFormObj_CountObjects, _INT, ADDRESS)
_KIND = direct(raw.FPDFPageObj_GetType, _INT, ADDRESS)
_TEXT_MODE = direct(raw.FPDFTextObj_GetTextRenderMode, _INT, ADDRESS)
_FILL = direct(raw.FPDFPageObj_GetFillColor, _INT, ADDRESS)
_STROKE = direct(raw.FPDFPageObj_GetStrokeColor, _INT, ADDRESS)
_CLIP = direct(raw.FPDFPageObj_GetClipPath, ADDRESS, ADDRESS)
_PATHS_IN_CLIP = direct(raw.FPDFClipPath_CountPaths, _INT, ADDRESS)
_POINTS_IN_CLIP = direct(raw.FPDFClipPath_CountPathSegments, _INT, ADDRESS)
_CLIP_POINT = direct(raw.FPDFClipPath_GetPathSegment, ADDRESS, ADDRESS)
_PLACE = direct(raw.FPDFPathSegment_GetPoint, _INT, ADDRESS)
_BOUNDS = direct(raw.FPDFPageObj_GetBounds, _INT, ADDRESS)
_MATRIX = direct(raw.FPDFPageObj_GetMatrix, _INT, ADDRESS)
_FONT_SIZE = direct(raw.FPDFTextObj_GetFontSize, _INT, ADDRESS)
_DRAW_MODE = direct(raw.FPDFPath_GetDrawMode, _INT, ADDRESS)
_SEGMENTS = direct(raw.FPDFPath_CountSegments, _INT, ADDRESS)
_TRANSFORM = direct(raw.FPDFPageObj_Transform, None, ADDRESS, *[ctypes.c_double] * 6)
_SET_ACTIVE = direct(raw.FPDFPageObj_SetIsActive, _INT, ADDRESS)


def _slots(kind: Any, count: int) -> tuple[Any, list[Any]]:
    """Places for pdfium to write four-byte answers to, and a pointer to each."""
    array = (kind * count)()
    return array, [ctypes.byref(array, 4 * at) for at in range(count)]


_BATCH = 256
_FLOATS, _INTO_FLOATS = _slots(ctypes.c_float, 4)
_NUMBERS, _INTO_NUMBERS = _slots(ctypes.c_uint, 4)
_GREENS, _INTO_GREENS = _slots(ctypes.c_uint, _BATCH)
_ALPHAS, _INTO_ALPHAS = _slots(ctypes.c_uint, _BATCH)


@dataclass(frozen=True, slots=True)
class Shape:
    """A filled path, a picture or an annotation, which may cover what was drawn before it."""

    box: Box
    layer: int
    """How many text objects were drawn before it."""
    level: float = 255
    """Its brightness, from 0 for black."""


class Drawing:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page, self.rotation = page, page.get_rotation()
        left, bottom, right, top = page.get_bbox()
        self.frame = upright(left, bottom, right, top, self.rotation)
        """The part of the page that is shown."""
        self.texts: list[int] = []
        self.modes: list[int] = []
        self.rules: list[Box] = []
        """The thin horizontal lines."""
        self.outlines: list[Box] = []
        """The shapes that are not filled, which may be the cells of a table."""
        self.fills: list[Shape] = []
        self.pictures: list[Shape] = []
        self.has_typing = False
        self._in_clear_forms: list[int] = []
        self._paths: list[int] = []
        self._forms: list[tuple[int, int, pdfium.PdfMatrix]] = []
        handle = ctypes.byref(page.raw.contents)
        self.count: int = raw.FPDFPage_CountObjects(page.raw)
        self._list(list(map(_ON_PAGE, repeat(handle), range(self.count))), None, 0)
        self._list_annotations()

    @cached_property
    def layers(self) -> dict[int, int]:
        """For each text object, how many were drawn before it."""
        return dict(zip(self.texts, range(len(self.texts)), strict=True))

    @property
    def borders(self) -> list[Box]:
        """The rules, with the top and the bottom of each outline."""
        edges = ((left, y, right, y) for left, top, right, bottom in self.outlines for y in (top, bottom))
        return [*self.rules, *edges]

    @property
    def strokes(self) -> int:
        return sum(map(_SEGMENTS, self._paths))

    def draw(
        self, scale: float, in_colour: bool = False, area: Box | None = None, annotations: bool = True
    ) -> "Image":
        left, top, right, bottom = (
            side - edge for side, edge in zip(area or self.frame, self.frame, strict=True)
        )
        crop = left, -bottom, -right, top
        picture: Image = self.page.render(
            scale, crop=crop, grayscale=not in_colour, draw_annots=annotations, may_draw_forms=annotations
        ).to_pil()
        return picture

    def remove(self, texts: Collection[int | None]) -> None:
        """Takes text objects off the page in memory."""
        for each in texts:
            _SET_ACTIVE(each, 0)
            _TRANSFORM(each, 1, 0, 0, 1, _FAR, _FAR)  # pdfium would still drop a twin in the same place.
        self.forget(texts)

    def forget(self, texts: Collection[int | None]) -> None:
        """Stops listing text objects that are off the page, so that nothing puts them back."""
        kept = [each not in texts for each in self.texts]
        before = [0, *accumulate(kept)]
        self.texts, self.modes = list(compress(self.texts, kept)), list(compress(self.modes, kept))
        self.fills, self.pictures = (
            [replace(each, layer=before[each.layer]) for each in shapes]
            for shapes in (self.fills, self.pictures)
        )
        self.__dict__.pop("layers", None)

    def share(self, box: Box) -> float:
        """How much of the page a box takes up."""
        left, top, right, bottom = self.frame
        return (box[2] - box[0]) * (box[3] - box[1]) / max((right - left) * (bottom - top), 1)

    def pale_texts(self, characters: int) -> list[int]:
        """The text objects that are nearly white or clear. Where each is one letter, a sample gives cause."""
        sample = self.texts[:: min(1 + 4 * len(self.texts) // max(characters, 1), 4)]
        for start in range(0, len(sample), _BATCH):
            batch, unused = sample[start : start + _BATCH], repeat(_INTO_NUMBERS[0])
            count = len(list(map(_FILL, batch, unused, _INTO_GREENS, unused, _INTO_ALPHAS)))
            if max(_GREENS[:count]) >= _PALE or min(_ALPHAS[:count]) <= _CLEAR:
                return [each for each in self.texts if level_of(each) >= _PALE]
        return []

    def clipped_texts(self, characters: int) -> list[int]:
        """The text objects that reach out of their clipping path. Here too a sample gives cause."""
        areas: dict[int, Box] = {}

        def clipped(texts: list[int]) -> Iterator[int]:
            clips = list(map(_CLIP, texts))
            # pdfium has already dropped each lone rectangle that clips nothing.
            for item, clip, paths in zip(texts, clips, map(_PATHS_IN_CLIP, clips), strict=True):
                if paths > 0:
                    if (shared := _CLIP_POINT(clip, paths - 1, 0)) not in areas:
                        areas[shared] = _clip_area(clip, paths)
                    _BOUNDS(item, *_INTO_FLOATS)
                    left, bottom, right, top = FOUR_FLOATS(_FLOATS)
                    area = areas[shared]
                    # A line that a page break cuts through is still read.
                    shown = min(top, area[3]) - max(bottom, area[1])
                    if left < area[0] - 6 or right > area[2] + 6 or shown < 0 or area[3] - area[1] < 3:
                        yield item

        sample = self.texts[:: min(1 + 16 * len(self.texts) // max(characters, 1), 16)]
        found = list(clipped(self.texts)) if any(clipped(sample)) else []
        return [each for each in found if not self._has_twin(each)]

    def _has_twin(self, text: int) -> bool:
        """Some programs draw a line several times, and clip each copy to another part of it."""
        at, box = self.layers[text], self.box_of(text)
        near = (each for each in self.texts[max(at - 5, 0) : at + 6] if each != text)
        return any(dist(box, self.box_of(each)) < 0.5 for each in near)

    def directions(self) -> dict[int, list[int]]:
        """The text objects by the way that they run, in degrees anticlockwise on the unrotated page."""
        outer = {at: matrix for start, end, matrix in self._forms[::-1] for at in range(start, end)}
        found: dict[int, list[int]] = {}
        own = raw.FS_MATRIX()
        for at, each in enumerate(self.texts):
            _MATRIX(each, ctypes.byref(own))
            _FONT_SIZE(each, _INTO_FLOATS[0])
            x, y = (own.a, own.b) if _FLOATS[0] >= 0 else (-own.a, -own.b)
            if matrix := outer.get(at):
                x, y = x * matrix.a + y * matrix.c, x * matrix.b + y * matrix.d
            angle = degrees(atan2(y, x))
            square = 90 * round(angle / 90)
            found.setdefault((square if abs(angle - square) < 10 else round(angle)) % 360, []).append(each)
        return found

    def box_of(self, text: int) -> Box:
        at = self.layers[text]
        return self._box(
            text, next((matrix for start, end, matrix in self._forms if start <= at < end), None)
        )

    def length(self, texts: Iterable[int]) -> float:
        boxes = (self._box(each, None) for each in texts)
        return sum(max(right - left, bottom - top) for left, top, right, bottom in boxes)

    def _list(self, objects: list[int], matrix: pdfium.PdfMatrix | None, depth: int) -> None:
        modes = list(map(_TEXT_MODE, objects))
        done = 0
        for _ in range(modes.count(-1)):  # What is not text.
            at = modes.index(-1, done)
            self.texts += objects[done:at]
            self.modes += modes[done:at]
            self._add(objects[at], matrix, depth)
            done = at + 1
        self.texts += objects[done:]
        self.modes += modes[done:]

    def _add(self, item: int, matrix: pdfium.PdfMatrix | None, depth: int) -> None:
        kind = _KIND(item)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            self._paths.append(item)
            box = self._box(item, matrix)
            if box[3] - box[1] < 2.5 < box[2] - box[0]:
                self.rules.append(box)
            elif box[3] - box[1] > 4 and box[2] - box[0] > 3:
                _DRAW_MODE(item, *_INTO_NUMBERS[:2])
                is_filled, is_stroked = _NUMBERS[:2]
                if is_filled:
                    self.fills.append(Shape(box, len(self.texts), level_of(item)))
                elif is_stroked and (_SEGMENTS(item) == 2 or level_of(item, _STROKE) >= _PALE):
                    self.fills.append(Shape(box, len(self.texts)))  # A thick line, or a white scribble.
                if is_stroked:
                    self.outlines.append(box)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            self.pictures.append(Shape(self._box(item, matrix), len(self.texts)))
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            own = raw.FS_MATRIX()
            _MATRIX(item, ctypes.byref(own))
            inner = pdfium.PdfMatrix.from_raw(own)
            inner, start = inner.multiply(matrix) if matrix else inner, len(self.texts)
            self._list([_IN_FORM(item, at) for at in range(_COUNT_IN_FORM(item))], inner, depth + 1)
            self._forms.append((start, len(self.texts), inner))
            if _FILL(item, *_INTO_NUMBERS) and _NUMBERS[3] <= _CLEAR:
                self._in_clear_forms += self.texts[start:]

    def _list_annotations(self) -> None:
        for index in range(raw.FPDFPage_GetAnnotCount(self.page.raw)):
            annotation, rect = raw.FPDFPage_GetAnnot(self.page.raw, index), raw.FS_RECTF()
            subtype = raw.FPDFAnnot_GetSubtype(annotation)
            self.has_typing |= subtype in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
            if subtype in _COVERING_ANNOTATIONS and raw.FPDFAnnot_GetRect(annotation, rect):
                (left, right), (bottom, top) = (
                    sorted((rect.left, rect.right)),
                    sorted((rect.bottom, rect.top)),
                )
                self.fills.append(Shape(upright(left, bottom, right, top, self.rotation), len(self.texts)))
            raw.FPDFPage_CloseAnnot(annotation)

    def _box(self, item: int, matrix: pdfium.PdfMatrix | None) -> Box:
        _BOUNDS(item, *_INTO_FLOATS)
        left, bottom, right, top = matrix.on_rect(*FOUR_FLOATS(_FLOATS)) if matrix else FOUR_FLOATS(_FLOATS)
        return upright(left, bottom, right, top, self.rotation)

    def faded_texts(self) -> list[int]:
        """Those whose own fill does not say how they look: they are outlined in white, or in a clear group."""
        stroked = (
            compress(self.texts, map(_ONLY_STROKED.__eq__, self.modes)) if _ONLY_STROKED in self.modes else ()
        )
        return [*self._in_clear_forms, *(each for each in stroked if level_of(each, _STROKE) >= _PALE)]

    def unpainted_texts(self) -> list[int]:
        if not any(self.modes):
            return []
        return list(compress(self.texts, map(UNPAINTED.__contains__, self.modes)))


def level_of(item: int, colour: Callable[..., int] = _FILL) -> float:
    """The brightness of an object's fill, or of its stroke, on white paper."""
    if not colour(item, *_INTO_NUMBERS):
        return 0
    red, green, blue, alpha = _NUMBERS
    return float(255 - (255 - (0.299 * red + 0.587 * green + 0.114 * blue)) * alpha / 255)


def _clip_area(clip: int, paths: int) -> Box:
    """Left, bottom, right and top, in the space of the object that it clips."""
    boxes = []
    for path in range(paths):
        points = []
        count = _POINTS_IN_CLIP(clip, path)
        for at in range(3 if count == 5 else count):  # Three corners settle a rectangle.
            _PLACE(_CLIP_POINT(clip, path, at), *_INTO_FLOATS[:2])
            points.append(_FLOATS[:2])
        xs, ys = zip(*points or [(0, 0)], strict=True)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return max(lefts), max(bottoms), min(rights), min(tops)


def is_in_a_layer(item: int) -> bool:
    """Whether it is optional content, which the file may have switched off."""
    handle = ctypes.cast(item, raw.FPDF_PAGEOBJECT)
    name, size = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    marks = (raw.FPDFPageObj_GetMark(handle, at) for at in range(raw.FPDFPageObj_CountMarks(handle)))
    return any(raw.FPDFPageObjMark_GetName(mark, name, 6, size) and name[:] == [*b"OC", 0] for mark in marks)


@contextmanager
def without(objects: Iterable[int]) -> Iterator[None]:
    """Meanwhile the page is drawn and read without them."""
    objects = list(objects)
    for each in objects:
        _SET_ACTIVE(each, 0)
    try:
        yield
    finally:
        for each in objects:
            _SET_ACTIVE(each, 1)
