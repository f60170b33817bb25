"""Joins wrapped lines into paragraphs, across columns and pages."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise
from statistics import median

from clausebook.documents.characters import is_wide, tidy
from clausebook.documents.layout.hyphens import Hyphens
from clausebook.documents.layout.lines import Line
from clausebook.documents.layout.running import Running, sheets
from clausebook.documents.markers import marker_at

SOFT_HYPHEN = "\xad"
_CLOSED = re.compile(r"""(?:[.:;!?。：；！？]["”’)\]）]?|; (?:and|or))\Z""")
_LEADS_ON = re.compile(r"(?:,|\b(?:the|of|to|a|an|by|in|with|between|for|on|from|under|Mr\.|Ms\.|No\.))\Z")
_LABEL = re.compile(r"[A-Z][A-Za-z ]{1,24}:(?: |$)|[\u4e00-\u9fff（）() ]{2,12}：")
_BULLETS = ("•", "●", "▪", "■", "◦", "·", "☐", "☒", "□", "☑", "- ", "* ", "– ")


def assemble(pages: Sequence[Sequence[Line]], slack: float = 0.02) -> tuple[str, tuple[int, ...]]:
    """The text, with a blank line between paragraphs, and the offset at which each page begins.

    A running header or footer is kept once, where it breaks no sentence. `slack` is how far, as a share
    of the text's width, the reader may be wrong about where a line ends.
    """
    for lines in pages:
        for line in lines:
            line.text = tidy(line.text) + (SOFT_HYPHEN if line.text.endswith(SOFT_HYPHEN) else "")
    parted = sheets([[line for line in lines if line.text.strip(SOFT_HYPHEN)] for lines in pages])
    flow = _Flow([sheet.body for sheet in parted], slack)
    text = _Text()
    hyphens = Hyphens([line for sheet in parted for line in sheet.body])
    for sheet in parted:
        flow.turn_page(sheet.body)
        if not sheet.body:
            text.hold(sheet.header)
        for at, line in enumerate(sheet.body):
            continues = flow.continues(line)
            if at == 0:
                text.open_page(sheet.header, continues)
            if continues:
                text.extend(line.text, hyphens)
            else:
                text.begin(line.text)
        text.close_page(sheet.footer)
    return text.finish()


class _Flow:
    """Decides, line by line, whether a paragraph goes on."""

    def __init__(self, pages: Sequence[Sequence[Line]], slack: float) -> None:
        self._slack = slack
        self._usual_pitch = _pitch([pair for lines in pages for pair in pairwise(lines)]) or 1.25
        self._pitch = self._usual_pitch
        self._widest = median([_margin(lines) for lines in pages if len(lines) > 8] or [0.0])
        self._left = self._right = self._middle = self._column_right = 0.0
        self._last: Line | None = None
        self._new_page = False
        self._room = 0.0
        self._paragraph_right = 0.0
        self._lines_in_paragraph = 0

    def turn_page(self, lines: Sequence[Line]) -> None:
        self._new_page = True
        if not lines:
            self._last = None
            return
        self._pitch = _pitch(list(pairwise(lines))) or self._usual_pitch
        self._left = min(line.left for line in lines)
        self._right = _margin(lines)
        if sum(below.text[0].islower() for below in lines) < 3:
            # Nothing shows that any line here reaches the margin: a page of short lines is no narrow page.
            self._right = max(self._right, self._widest, self._left + 22 * lines[0].height)
        self._middle = (self._left + self._right) / 2
        first = [line for line in lines if line.right < self._middle]
        second = [line for line in lines if line.left > self._middle]
        wraps = sum(line.text[0].islower() or line.text[-1] == "。" for line in first) >= 2
        two_columns = wraps and len(second) >= 4 and len(first) + len(second) > 0.6 * len(lines)
        self._column_right = _margin(first) if two_columns else self._right

    def continues(self, line: Line) -> bool:
        continues = self._last is not None and self._follows(self._last, line)
        if not continues:
            self._paragraph_right, self._lines_in_paragraph = 0.0, 0
        self._last, self._new_page = line, False
        margin = self._column_right if line.right < self._middle else self._right
        self._room = margin - line.right - self._slack * (self._right - self._left)
        if self._lines_in_paragraph and abs(self._paragraph_right - line.right) < line.height:
            self._room = 0.0  # A block set narrower than the page.
        self._paragraph_right = line.right
        self._lines_in_paragraph += 1
        return continues

    def _follows(self, last: Line, line: Line) -> bool:
        text = line.text
        if text.startswith(_BULLETS):
            return False
        jumped = self._new_page or (line.bottom < last.top and line.left > last.left)
        pitch = 0.0 if jumped else (line.bottom - last.bottom) / max(last.height, line.height, 0.1)
        spaced = pitch > self._pitch * 1.22 or pitch < 0
        closed = _CLOSED.search(last.text[-6:]) is not None
        marker = marker_at(text)
        if text[0].islower() and not marker and not closed and 0 <= pitch < max(2.7, self._pitch * 1.3):
            return not spaced or self._is_full(last, line) or len(last.text) > 60
        if spaced:
            return False
        if not self._is_full(last, line):
            leads_on = _LEADS_ON.search(last.text[-9:]) and len(last.text) > 45
            return bool(leads_on and not marker and not _LABEL.match(text))
        if marker and (closed or marker.form in ("article", "chapter", "counted", "counted_item")):
            return False
        if _LABEL.match(text) and (closed or _LABEL.match(last.text)) and self._lines_in_paragraph == 1:
            return False
        if jumped:
            return not closed or text[0].islower()
        indented = line.left > last.left + line.height and self._lines_in_paragraph > 1
        return not (indented and (closed or marker))

    def _is_full(self, last: Line, line: Line) -> bool:
        """Whether the next line's first word would not have fitted on this one."""
        if is_wide(line.text[0]) or is_wide(last.text[-1]):
            return self._room < 2.2 * (last.right - last.left) / len(last.text)
        word = line.text.find(" ")
        letters = (word if word >= 0 else len(line.text)) + 1
        return self._room < 1.25 * letters * min((line.right - line.left) / len(line.text), line.height)


def _margin(lines: Sequence[Line]) -> float:
    """The right margin, taking no notice of a stray line beyond it."""
    rights = sorted(line.right for line in lines)
    return rights[-1 - min(2, len(rights) // 15)]


def _pitch(pairs: Sequence[tuple[Line, Line]]) -> float | None:
    """The usual step from a line to the next of the same paragraph, in line heights."""
    steps = [
        (below.bottom - above.bottom) / max(above.height, below.height, 0.1)
        for above, below in pairs
        if below.bottom > above.bottom
        and (below.text[0].islower() or (len(above.text) > 25 and "\u4e00" <= above.text[-1] <= "\u9fff"))
        and above.text[-1] not in ".:;"
    ]
    return median(steps) if len(steps) >= 3 else None


class _Text:
    """The growing text, and where its pages begin."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._page_starts: list[int] = []
        self._shown: set[Hashable] = set()
        self._footer: list[Running] = []
        self._opening = False

    def open_page(self, header: list[Running], continues: bool) -> None:
        if not continues:
            self._show(self._footer)
        self._footer, self._opening = [], True
        if not continues:
            self._show(header)

    def hold(self, header: list[Running]) -> None:
        """A page with no body."""
        self.open_page(header, continues=False)
        if self._opening:
            self._page_starts.append(self._length)
            self._opening = False

    def close_page(self, footer: list[Running]) -> None:
        self._footer = footer

    def begin(self, text: str) -> None:
        self._add("\n\n" if self._pieces else "", text)

    def extend(self, text: str, hyphens: Hyphens) -> None:
        last = self._pieces[-1]
        if hyphens.is_soft(last, text):
            self._trim()
        hyphenated = last[-1] in "-/" and last[-2:-1].isalnum() and not text.startswith(("and ", "or "))
        tight = hyphenated or last[-1] == SOFT_HYPHEN or is_wide(last[-1]) or is_wide(text[0])
        # A figure may be wrapped anywhere in Chinese text.
        figure = (last[-1] + text[0]).isdigit() and any(map(is_wide, last[-8:]))
        self._add("" if tight or figure else " ", text)

    def finish(self) -> tuple[str, tuple[int, ...]]:
        self._show(self._footer)
        return "".join(self._pieces).rstrip(SOFT_HYPHEN), tuple(self._page_starts)

    def _show(self, lines: list[Running]) -> None:
        for line in lines:
            if line.identity not in self._shown:
                self._shown.add(line.identity)
                self.begin(line.text)

    def _trim(self) -> None:
        self._pieces[-1] = self._pieces[-1][:-1]
        self._length -= 1

    def _add(self, joint: str, text: str) -> None:
        if self._pieces and self._pieces[-1].endswith(SOFT_HYPHEN):
            self._trim()
        if self._opening:
            self._page_starts.append(self._length + len(joint))
            self._opening = False
        self._pieces += (joint, text)
        self._length += len(joint) + len(text)
