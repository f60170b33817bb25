"""A page's characters as pdfium gives them, with their places, and the lines that they make."""

import ctypes
import re
from collections.abc import Callable
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from clausebook.documents.layout.lines import OUTSIZE, Box, Line
from clausebook.documents.pdf.objects import ADDRESS, FOUR_FLOATS, direct
from clausebook.documents.pdf.page import upright
from clausebook.documents.raised_marks import raised

_MEASURE = direct(raw.FPDFText_GetLooseCharBox, ctypes.c_int)
_OBJECT_OF = direct(raw.FPDFText_GetTextObject, ADDRESS)
_MAY_END_A_MARK = re.compile(r"[0-9](?:[abc](?![a-z])|(?![0-9]|,[0-9](?![0-9])))")
_CROWDED = 0.28
"""The width of a letter in line heights, where 0.4 is usual."""
_LONGEST_MARK = 7


class Characters:
    """Good until the page is closed."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._textpage, self._rotation = page.get_textpage(), page.get_rotation()
        self._handle = ctypes.byref(self._textpage.raw.contents)
        self.text = text_of_page(self._textpage).replace("\xa0", " ")
        self.glyph = self._glyphs()

    def object_of(self, index: int) -> int | None:
        """None for a space or a line end that pdfium has made up."""
        found: int | None = _OBJECT_OF(self._handle, index)
        return found

    def ink(self, index: int) -> Box:
        """The box of the character's own shape, where `glyph` gives the room that it takes in the line."""
        left, bottom, right, top = self._textpage.get_charbox(index)
        return upright(left, bottom, right, top, self._rotation)

    def lines(self) -> list[Line]:
        lines = []
        offset, glyph = 0, self.glyph
        # pdfium writes U+FFFE, and no line break, for a hyphen at a line's end.
        for row in self.text.replace("\ufffe", "\ufffe\n").split("\n"):
            if words := row.strip():
                lines += _measured(words.replace("\ufffe", "-"), offset + row.index(words[0]), glyph)
            offset += len(row) + (not row.endswith("\ufffe"))
        return lines

    def raise_marks(self, lines: list[Line]) -> None:
        """Makes superscripts of the figures that are small, raised, and close behind another character."""
        text, glyph = self.text, self.glyph
        for each in lines:
            if each.text[1:2].isdigit() and each.text[0].isdigit():
                self._raise_opening_mark(each)
        following = iter(lines)
        line = next(following, None)
        for found in _MAY_END_A_MARK.finditer(text):
            last = found.end() - 1
            while line and line.first + len(line.text) <= last:
                line = next(following, None)
            if line is None:
                return
            _, top, _, bottom = glyph(last)
            # Most figures are the size of their line, and on its baseline.
            if last - line.first > 2 and bottom > line.bottom - 1:
                continue
            start = self._start_of_mark(last, top, bottom)
            if start is not None and start >= line.first:
                at, end = start - line.first, last + 1 - line.first
                line.text = line.text[:at] + raised(line.text[at:end]) + line.text[end:]

    def _raise_opening_mark(self, line: Line) -> None:
        """The number of a footnote that begins with a figure."""
        _, top, _, bottom = self.glyph(line.first)
        for at in range(1, min(len(line.text), 4)):
            _, its_top, _, its_bottom = self.glyph(line.first + at)
            if not line.text[at].isdigit():
                return
            if 0.18 * (its_bottom - its_top) < its_bottom - bottom and bottom - top < its_bottom - its_top:
                line.text = raised(line.text[:at]) + line.text[at:]
                return

    def _start_of_mark(self, last: int, top: float, bottom: float) -> int | None:
        text, start = self.text, last
        for at in range(last - 1, max(last - _LONGEST_MARK - 3, -1), -1):
            if text[at].isspace():
                continue
            _, its_top, its_right, its_bottom = self.glyph(at)
            if abs(its_bottom - bottom) < 0.5 and (text[at].isdigit() or text[at] == ","):
                start = at
                continue
            height = its_bottom - its_top
            is_raised = 0.18 * height < its_bottom - bottom < 0.7 * height and bottom - top < 1.02 * height
            is_close = -0.3 * height < self.glyph(start)[0] - its_right < 0.2 * height
            return start if is_raised and is_close and text[at] not in "_$£€¥(" else None
        return None

    def _glyphs(self) -> Callable[[int], Box]:
        handle, rotation, box = self._handle, self._rotation, raw.FS_RECTF()
        place = ctypes.byref(box)

        def glyph(index: int) -> Box:
            _MEASURE(handle, index, place)
            left, top, right, bottom = FOUR_FLOATS(box)
            return upright(left, bottom, right, top, rotation) if rotation else (left, -top, right, -bottom)

        return glyph


def text_of_page(textpage: pdfium.PdfTextPage) -> str:
    """The page's text with one character for each of pdfium's, so that indexes find their boxes."""
    length = textpage.count_chars()
    text: str = textpage.get_text_range(errors="surrogatepass") if length else ""
    if len(text) == length:
        return text
    codes = (raw.FPDFText_GetUnicode(textpage.raw, index) for index in range(length))
    return "".join("\ufffe" if code == 2 else chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)


def _measured(words: str, first: int, glyph: Callable[[int], Box], whole: bool = False) -> list[Line]:
    """One line, or two where pdfium has run a watermark or an overprinted line into it."""
    left, top, _, bottom = glyph(first)
    _, end_top, right, end_bottom = glyph(first + len(words) - 1)
    height, end_height = bottom - top, end_bottom - end_top
    if not whole and (end_height > OUTSIZE * height or height > OUTSIZE * end_height):
        boxes = ((at, glyph(first + at)) for at, letter in enumerate(words) if not letter.isspace())
        halfway = (height + end_height) / 2
        cut = next((at for at, box in boxes if (box[3] - box[1] > halfway) != (height > halfway)), 0)
        if 2 < cut < len(words) - 2:
            before = _measured(words[:cut].rstrip(), first, glyph, whole=True)
            return before + _measured(words[cut:], first + cut, glyph, whole=True)
    if not whole and abs(end_bottom - bottom) > 0.3 * height and (cuts := _steps_aside(words, first, glyph)):
        spans = pairwise([0, *cuts, len(words)])
        parts = [_measured(words[at:end].rstrip(), first + at, glyph, True)[0] for at, end in spans]
        for last, part in pairwise(parts):
            part.cut_from = last.first
        return parts
    if not whole and 0.1 < (right - left) / (height * len(words) or 1) < _CROWDED and len(words) > 16:
        # Too many letters for its length: a second text may begin again on top of the first.
        starts = [(word.start(), glyph(first + word.start())[0]) for word in re.finditer(r"\S", words)]
        cut = next((at for (_, before), (at, x) in pairwise(starts) if x < before - 3 * height), 0)
        if cut and sum(b > a for (_, a), (_, b) in pairwise(starts)) > 0.8 * len(starts):
            return _measured(words[:cut].rstrip(), first, glyph, True) + _measured(
                words[cut:], first + cut, glyph, True
            )
    slanted = end_bottom < top + height / 4 or end_top > bottom - height / 4
    if end_height > height and not slanted:
        top, bottom = end_top, end_bottom
    return [Line(words, left, top, right if right > left else left, bottom, glyph, first, slanted)]


def _steps_aside(words: str, first: int, glyph: Callable[[int], Box]) -> list[int]:
    """Where the text jumps to another column, half a line up or down, and pdfium has begun no new line."""
    cuts = []
    for space in re.finditer(r" +", words):
        _, top, end, bottom = glyph(first + space.start() - 1)
        start, its_top, _, its_bottom = glyph(first + space.end())
        height = bottom - top
        if (
            min(abs(its_top - top), abs(its_bottom - bottom)) > 0.3 * height
            and abs(start - end) > 0.9 * height
        ):
            cuts.append(space.end())
    return cuts
