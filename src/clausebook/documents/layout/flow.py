"""Decides where one paragraph ends and the next begins."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from clausebook.documents.characters import is_wide
from clausebook.documents.layout.lines import Line
from clausebook.documents.markers import marker_at

_CLOSED = re.compile(r"""(?:[.:;!?。：；！？]["”’)\]）]?|; (?:and|or))\Z""")
_LEADS_ON = re.compile(r"(?:,|\b(?:the|of|to|a|an|by|in|with|between|for|on|from|under|Mr\.|Ms\.|No\.))\Z")
_NUMBER_WORD = re.compile(r"(?:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve)|teen|rty)\Z")
_WORD = re.compile(r"[a-z]++[ ,]")
_LABEL = re.compile(r"[A-Z][A-Za-z ]{1,24}:(?: |$)|[\u4e00-\u9fff（）() ]{2,12}：")
_BOXES = "☐☒□☑"
_BULLETS = (*_BOXES, "•", "●", "▪", "■", "◦", "·", "- ", "* ", "– ")


class Flow:
    """Decides, line by line, whether a paragraph goes on."""

    def __init__(self, pages: Sequence[Sequence[Line]], slack: float) -> None:
        self._slack = slack
        wrapped = [[pair for pair in pairwise(lines) if _wraps(*pair)] for lines in pages if lines]
        steps = list(map(_steps, wrapped))
        self._coming = zip(wrapped, steps, strict=True)
        self._usual_pitch = _pitch([step for page in steps for step in page]) or 1.25
        self._pitch = self._usual_pitch
        self._widest = median([_margin(lines) for lines in pages if len(lines) > 8] or [0.0])
        self._spread = median([_spread(_densest(lines)) for lines in pages if lines] or [0.0])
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
        wrapped, steps = next(self._coming)
        self._pitch = _pitch(steps) or max(self._usual_pitch, min(_steps(pairwise(lines)), default=0))
        self._left = min(line.left for line in lines)
        self._right = _margin(lines)
        if len(wrapped) < 3:
            # Nothing shows that any line here reaches the margin: a page of short lines is no narrow page.
            self._right = max(self._right, self._widest, self._left + 22 * lines[0].height)
        self._middle = (self._left + self._right) / 2
        if len(wrapped) >= 8:
            # A wide table or a long address does not move the margin at which prose wraps.
            self._right = min(
                self._right, sorted(above.right for above, _ in wrapped)[-1 - len(wrapped) // 10]
            )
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
        if text.startswith(_BULLETS) and not (text[0] in _BOXES and last.text.count(text[0]) > 1):
            return False
        jumped = self._new_page or (line.bottom < last.top and line.left > last.left)
        pitch = 0.0 if jumped else (line.bottom - last.bottom) / max(last.height, line.height, 0.1)
        spaced = pitch > self._pitch * 1.22 or pitch < 0
        if not spaced and last.text[-1].isalpha() and text[0].islower() and _WORD.match(text):
            return True
        closed = _CLOSED.search(last.text[-6:]) is not None
        marker = marker_at(text)
        if not marker and not closed and pitch >= 0:
            # The middle of a paragraph may be followed by a page's end or by an old page break.
            mid_sentence = self._lines_in_paragraph > 1 and last.text[-1].isalpha()
            if text[0].islower():
                return not spaced or mid_sentence or self._is_full(last, line) or len(last.text) > 60
            leads_on = mid_sentence and len(text) > 60 and not _LABEL.match(text) and not text[:9].isupper()
            if leads_on and (self._new_page or (pitch < 2.7 and _LEADS_ON.search(last.text[-9:]))):
                return True
        if is_wide(last.text[-1]) and _wraps(last, line) and 0 <= pitch < 2.7 and not marker:
            return self._is_full(last, line)
        if (
            last.text.endswith("__")
            and text[0] != "_"
            and (marker or _LABEL.match(text) or "：" in last.text)
        ):
            return False
        if spaced or self._is_table_row(last):
            return False
        if not self._is_full(last, line):
            if marker:
                return marker.label.isdigit() and _NUMBER_WORD.search(last.text[-9:]) is not None
            nearly_full = last.text[-1].islower() and self._room < 0.3 * (last.right - last.left)
            leads_on = nearly_full or _LEADS_ON.search(last.text[-9:]) is not None
            return bool(leads_on and len(last.text) > 45 and not _LABEL.match(text))
        if last.text[-1] == "；" and not marker:
            return True
        if marker and (closed or marker.form in ("article", "chapter", "counted", "counted_item")):
            return False
        if _LABEL.match(text) and (closed or _LABEL.match(last.text)) and self._lines_in_paragraph == 1:
            return False
        if jumped:
            return not closed or text[0].islower()
        indented = line.left > last.left + line.height and self._lines_in_paragraph > 1
        return not (indented and (closed or marker))

    def _is_table_row(self, line: Line) -> bool:
        sparse = _spread(line) > min(1.5 * self._spread, 1)
        return sparse and not line.text.isupper() and not any(map(is_wide, line.text))

    def _is_full(self, last: Line, line: Line) -> bool:
        """Whether the next line's first word would not have fitted on this one."""
        if is_wide(line.text[0]) or is_wide(last.text[-1]):
            return self._room < 2.6 * max((last.right - last.left) / len(last.text), 0.7 * last.height)
        word = line.text.find(" ")
        letters = (word if word >= 0 else len(line.text)) + 1
        return self._room < 1.25 * letters * min((line.right - line.left) / len(line.text), line.height)


def _margin(lines: Sequence[Line]) -> float:
    """The right margin, taking no notice of a stray line beyond it."""
    rights = sorted(line.right for line in lines)
    return rights[-1 - min(2, len(rights) // 15)]


def _pitch(steps: Sequence[float]) -> float | None:
    """The usual step from a line to the next of the same paragraph, in line heights."""
    return median(steps) if len(steps) >= 2 else None


def _wraps(above: Line, below: Line) -> bool:
    """Whether the words alone show that a sentence runs from one line to the next."""
    end = above.text[-1]
    if end in "，、" or "\u4e00" <= end <= "\u9fff":
        return len(above.text) > 25
    return below.text[0].islower() and end not in ".:;"


def _steps(pairs: Iterable[tuple[Line, Line]]) -> list[float]:
    return [
        (below.bottom - above.bottom) / max(above.bottom - above.top, below.bottom - below.top, 0.1)
        for above, below in pairs
        if below.top + below.bottom > 2 * above.bottom
    ]


def _spread(line: Line) -> float:
    """The width of its mean character, in line heights."""
    return (line.right - line.left) / len(line.text) / max(line.height, 0.1)


def _densest(lines: Sequence[Line]) -> Line:
    return max(lines, key=lambda line: len(line.text))
