"""Joins wrapped lines and hyphenated words into paragraphs, across columns and pages."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from statistics import median

from clausebook.documents.layout.headers_footers import Running, sheets
from clausebook.documents.layout.lines import Line
from clausebook.text.clause_numbers import marker_at
from clausebook.text.normalise import HAN, is_han, is_wide, tidy

_CLOSED = re.compile(r"""(?:[.:;!?。：；！？]["”’)\]）]?|; (?:and|or))\Z""")
_LEADS_ON = re.compile(r"(?:,|\b(?:the|of|to|a|an|by|in|with|between|for|on|from|under|Mr\.|Ms\.|No\.))\Z")
_NUMBER_WORD = re.compile(r"(?:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve)|teen|rty)\Z")
_WORD = re.compile(r"[a-z]++[ ,]")
_LABEL = re.compile(rf"[A-Z][A-Za-z ]{{1,24}}:(?: |$)|[{HAN}（）() ]{{2,12}}：")
_BOXES = "☐☒□☑"
_BULLETS = (*_BOXES, "•", "●", "▪", "■", "◦", "·", "- ", "* ", "– ")

_LAST_WORD = re.compile(r"[^\W\d_]{1,30}\Z")
_FIRST_WORD = re.compile(r"[^\W\d_]{1,30}")
_PREFIXES = frozenset({
    "non", "self", "third", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
})  # fmt: skip
_ENDINGS = frozenset({
    "tion", "tions", "sion", "ment", "ments", "ing", "ity", "ties", "ance", "ence", "tial", "ly", "ed",
    "ated",
})  # fmt: skip

_SOFT_HYPHEN = "\xad"
_MOST_IN_FOOTNOTE = 6


class _Flow:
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
        margin = line.margin or margin
        self._room = margin - line.right - self._slack * (self._right - self._left)
        if self._lines_in_paragraph and abs(self._paragraph_right - line.right) < line.height:
            self._room = 0.0  # A block set narrower than the page.
        self._paragraph_right = line.right
        self._lines_in_paragraph += 1
        return continues

    def _follows(self, last: Line, line: Line) -> bool:
        text = line.text
        if line.opens or line.overprints or last.overprints:
            return False
        if text.startswith(_BULLETS) and not (text[0] in _BOXES and last.text.count(text[0]) > 1):
            return False
        jumped = self._new_page or (line.bottom < last.top and line.left > last.left)
        pitch = 0.0 if jumped else (line.bottom - last.bottom) / max(last.height, line.height, 0.1)
        spaced = pitch > self._pitch * 1.22 or pitch < 0
        if not spaced and last.text[-1].isalpha() and text[0].islower() and _WORD.match(text):
            return True
        if not spaced and last.text[-1].isdigit() and text[0] in "年月日元万" and len(last.text) > 12:
            return _LABEL.match(text) is None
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
        return sparse and not line.margin and not line.text.isupper() and not any(map(is_wide, line.text))

    def _is_full(self, last: Line, line: Line) -> bool:
        """Whether the next line's first word would not have fitted on this one."""
        if is_wide(line.text[0]) or is_wide(last.text[-1]):
            return self._room < 2.6 * max((last.right - last.left) / len(last.text), 0.7 * last.height)
        word = line.text.find(" ")
        letters = (word if word >= 0 else len(line.text)) + 1
        return self._room < 1.25 * letters * min((line.right - line.left) / len(line.text), line.height)


class _Hyphens:
    """Tells "agree-ment" from "non-compete" by how the document writes the word elsewhere."""

    def __init__(self, lines: Sequence[Line]) -> None:
        pairs = (
            self._halves(above.text, below.text) for above, below in pairwise(lines) if above.text[-1] == "-"
        )
        broken = {halves for halves in pairs if halves}
        self._verdicts: dict[tuple[str, str], bool] = {}
        self._hyphenates = False
        if broken:
            # One pass over the distinct words, however many of them are broken.
            words = set(" ".join(line.text for line in lines).lower().split())
            words = {word.strip(".,;:()\"'“”’") for word in words}
            for first, second in broken:
                if f"{first}-{second}" in words or first + second in words:
                    self._verdicts[first, second] = f"{first}-{second}" not in words
                elif first in _PREFIXES or (first in words and second in words and len(second) > 3):
                    self._verdicts[first, second] = False
            self._hyphenates = any(self._verdicts.get(pair) and pair[0] not in _PREFIXES for pair in broken)
            self._hyphenates |= any(pair[1] in _ENDINGS for pair in broken)

    def is_soft(self, before: str, after: str) -> bool:
        halves = self._halves(before, after)
        return halves is not None and self._verdicts.get(halves, self._hyphenates)

    @staticmethod
    def _halves(before: str, after: str) -> tuple[str, str] | None:
        if before[-1] != "-":
            return None
        first, second = _LAST_WORD.search(before[-31:-1]), _FIRST_WORD.match(after)
        if not first or not second or (second[0][0].isupper() and not first[0].isupper()):
            return None
        return first[0].lower(), second[0].lower()


def assemble(pages: Sequence[Sequence[Line]], slack: float = 0.02) -> tuple[str, tuple[int, ...]]:
    """The text, with a blank line between paragraphs, and the offset at which each page begins.

    A running header or footer is kept once, where it breaks no sentence. `slack` is how far, as a share
    of the text's width, the reader may be wrong about where a line ends.
    """
    for lines in pages:
        for line in lines:
            line.text = tidy(line.text) + (_SOFT_HYPHEN if line.text[-1:] == _SOFT_HYPHEN else "")
    parted = sheets([[line for line in lines if line.text.strip(_SOFT_HYPHEN)] for lines in pages])
    text = _Text()
    hyphens = _Hyphens([line for sheet in parted for line in sheet.body])
    for sheet, body in zip(parted, _paragraphs([sheet.body for sheet in parted], slack), strict=True):
        if not sheet.body:
            text.hold(sheet.header)
        for at, (line, continues) in enumerate(body):
            if at == 0:
                text.open_page(sheet.header, continues)
            if continues:
                text.extend(line.text, hyphens)
            else:
                text.begin(line.text)
        text.close_page(sheet.footer)
    return text.finish()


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
        self._footer, self._opening = [each for each in self._footer if each.must_show and continues], True
        if not continues:
            self._show(header)

    def hold(self, header: list[Running]) -> None:
        """A page with no body."""
        self.open_page(header, continues=False)
        if self._opening:
            self._page_starts.append(self._length)
            self._opening = False

    def close_page(self, footer: list[Running]) -> None:
        self._footer = [*dict.fromkeys([*self._footer, *footer])]

    def begin(self, text: str) -> None:
        self._add("\n\n" if self._pieces else "", text)

    def extend(self, text: str, hyphens: _Hyphens) -> None:
        last = self._pieces[-1]
        if last[-1].isascii() and last[-1].isalpha() and text[0] < "\u2e80":
            self._add(" ", text)
            return
        if hyphens.is_soft(last, text):
            self._trim()
        hyphenated = last[-1] in "-/" and last[-2:-1].isalnum() and not text.startswith(("and ", "or "))
        tight = hyphenated or last[-1] == _SOFT_HYPHEN or is_wide(last[-1]) or is_wide(text[0])
        # A figure may be wrapped anywhere in Chinese text.
        figure = (last[-1] + text[0]).isdigit() and any(map(is_wide, last[-8:]))
        self._add("" if tight or figure else " ", text)

    def finish(self) -> tuple[str, tuple[int, ...]]:
        self._show(self._footer)
        return "".join(self._pieces).rstrip(_SOFT_HYPHEN), tuple(self._page_starts)

    def _show(self, lines: list[Running]) -> None:
        for line in lines:
            if line.identity not in self._shown:
                self._shown.add(line.identity)
                self.begin(line.text)

    def _trim(self) -> None:
        self._pieces[-1] = self._pieces[-1][:-1]
        self._length -= 1

    def _add(self, joint: str, text: str) -> None:
        if self._pieces and self._pieces[-1].endswith(_SOFT_HYPHEN):
            self._trim()
        if self._opening:
            self._page_starts.append(self._length + len(joint))
            self._opening = False
        self._pieces += (joint, text)
        self._length += len(joint) + len(text)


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
    if end in "，、" or is_han(end):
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
    return max(lines, key=lambda line: 0 if line.opens else len(line.text))  # A row holds several lines.


def _paragraphs(pages: Sequence[Sequence[Line]], slack: float) -> list[list[tuple[Line, bool]]]:
    """Each page's lines, with whether each goes on from the one before."""
    flow = _Flow(pages, slack)
    marked: list[list[tuple[Line, bool]]] = []
    for lines in pages:
        flow.turn_page(lines)
        page = [(line, flow.continues(line)) for line in lines]
        resumes = page and lines[0].text[0].islower() and not marker_at(lines[0].text)
        if resumes and marked and _lift_footnote(marked[-1], page[0][1]):
            page[0] = lines[0], True
        marked.append(page)
    return marked


def _lift_footnote(page: list[tuple[Line, bool]], joined: bool) -> bool:
    """Moves a footnote or letterhead above the paragraph that it cuts off from the next page."""
    starts = [at for at, (_, continues) in enumerate(page) if not continues]
    for paragraph, note in reversed(list(pairwise(starts))):
        if len(page) - note > _MOST_IN_FOOTNOTE:
            break
        cut, first, last = page[note - 1][0], page[note][0], page[-1][0]
        wide = cut.right - cut.left
        apart = first.top - cut.bottom > 0.5 * cut.height
        ended = not joined or last.right - last.left < 0.7 * wide
        if apart and ended and len(cut.text) > 60 and cut.text[-1].isalpha() and not cut.text.isupper():
            page[paragraph:] = page[note:] + page[paragraph:note]
            return True
    return False
