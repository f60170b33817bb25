"""Joins wrapped lines into paragraphs, across columns and pages."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

from clausebook.documents.characters import is_wide, tidy
from clausebook.documents.layout.flow import Flow
from clausebook.documents.layout.hyphens import Hyphens
from clausebook.documents.layout.lines import Line
from clausebook.documents.layout.running import Running, sheets
from clausebook.documents.markers import marker_at

SOFT_HYPHEN = "\xad"
_MOST_IN_FOOTNOTE = 6


def assemble(pages: Sequence[Sequence[Line]], slack: float = 0.02) -> tuple[str, tuple[int, ...]]:
    """The text, with a blank line between paragraphs, and the offset at which each page begins.

    A running header or footer is kept once, where it breaks no sentence. `slack` is how far, as a share
    of the text's width, the reader may be wrong about where a line ends.
    """
    for lines in pages:
        for line in lines:
            line.text = tidy(line.text) + (SOFT_HYPHEN if line.text.endswith(SOFT_HYPHEN) else "")
    parted = sheets([[line for line in lines if line.text.strip(SOFT_HYPHEN)] for lines in pages])
    text = _Text()
    hyphens = Hyphens([line for sheet in parted for line in sheet.body])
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


def _paragraphs(pages: Sequence[Sequence[Line]], slack: float) -> list[list[tuple[Line, bool]]]:
    """Each page's lines, with whether each goes on from the one before."""
    flow = Flow(pages, slack)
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
