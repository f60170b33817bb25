"""Tells running headers, footers and page numbers from the body of each page."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from clausebook.documents.layout.lines import OUTSIZE, Line
from clausebook.text.clause_numbers import marker_at

_DEPTH = 5
_NUMBER = re.compile(r"[0-9]+")
_LABELLED = re.compile(
    r"(?i:page) ?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?|[-–—] ?(?:\d{1,4}|[ivx]{1,5}) ?[-–—]|\d{1,4} of \d{1,4}"
    r"|(?:[第共] ?\d{1,4} ?[页頁][ ，,/]{0,3}){1,2}|<PAGE>(?: {1,9}\d{1,4})?"
)
_OLD_NUMBER = re.compile(r"- ?[1-9]\d? ?-|<PAGE>(?: \d{1,4})?|Page \d{1,4} of \d{1,4}")
_BARE = re.compile(r"(?:[A-Z]-)?\d{1,4}(?: ?/ ?\d{1,4})?")
_HEADING = re.compile(r"(?i:schedule|exhibit|annex|appendix|attachment|part) \d{1,3}\W?$|附件")
_STATEMENT = re.compile(
    r" [a-z]+ .*[.;:]$|[。；]$|\w[:：\t] ?\S| (?:is|are|shall|will|may|must|per) |[$£€¥￥] ?\d|\d ?(?:元|%|days)"
)
_LEGEND = re.compile(
    r"(?i)confidential|omitted|redacted|copyright|©|rights reserved|\b(?:page|draft|version|source|initials|ref|id)\b"
    r"|://|www\.|\b(?:tel|fax|no\.):|机密|保密文件|编号"
)


@dataclass(frozen=True, slots=True)
class Running:
    text: str
    identity: Hashable
    """The same for each page's copy, whatever its page number."""
    must_show: bool = False
    """It waits for the end of the paragraph, since there may be no other copy."""


@dataclass(frozen=True, slots=True)
class Sheet:
    header: list[Running]
    body: list[Line]
    footer: list[Running]


def sheets(pages: Sequence[Sequence[Line]]) -> list[Sheet]:
    """Each page in three parts. Lines that are only a page number are dropped."""
    marks = [_watermarks(lines) for lines in pages]
    pages = [
        [line for line in lines if line not in own] if own else lines
        for lines, own in zip(pages, marks, strict=True)
    ]
    edges = []
    seen: dict[Hashable, dict[int, float]] = defaultdict(dict)
    for number, lines in enumerate(pages, 1):
        downward = sorted(lines, key=lambda line: line.top)
        edges.append((downward[: _DEPTH + 1], downward[: -_DEPTH - 2 : -1]))
        for line in (*downward[:_DEPTH], *downward[_DEPTH:][-_DEPTH:]):
            for identity in _identities(line.text, number):
                seen[identity][number] = line.top
    peeled = [
        [_peel(edge, number, len(pages), seen) for edge in both] for number, both in enumerate(edges, 1)
    ]
    repeated = _merely_repeated(edges, peeled)
    result = []
    for number, (lines, both) in enumerate(zip(pages, peeled, strict=True), 1):
        header, footer = ([*dropwhile(lambda each: each[1] in repeated, edge[::-1])] for edge in both)
        header.reverse()
        gone = {id(line) for line, _ in header + footer}
        if len(gone) == len(lines) and len(lines) > 1:
            # Copies of one short page are not all header.
            header = footer = []
            gone = {id(line) for line in lines if _LABELLED.fullmatch(line.text)}
        # A filing printed to PDF has its old page numbers in the middle of the new pages.
        body = [line for line in lines if id(line) not in gone and not _OLD_NUMBER.fullmatch(line.text)]
        stamps = [Running(m.text, m.text, m.aside) for m in marks[number - 1] if not _is_page_number(m.text)]
        result.append(Sheet(_worded(header), body, _worded(footer) + stamps))
    return result


def _merely_repeated(
    edges: Sequence[tuple[list[Line], list[Line]]], peeled: Sequence[Sequence[list[tuple[Line, Hashable]]]]
) -> set[Hashable]:
    """The recurring lines that are the body's: they read as its lines do, and never stand within a sentence."""
    verdicts: dict[Hashable, bool] = {}
    for page, both in enumerate(peeled):
        for side, running in enumerate(both):
            # The body's first line after this edge: on this page for a header, and on the next for a footer.
            after = min(page + side, len(edges) - 1)
            opening = edges[after][0][len(peeled[after][0]) :][:1]
            interrupts = bool(opening) and opening[0].text[0].islower()
            body = edges[page][side][len(running) :]
            for line, identity in running:
                if verdicts.get(identity, True):
                    verdicts[identity] = (
                        identity == line.text and not interrupts and _is_like_body(line, body)
                    )
    return {identity for identity, is_body in verdicts.items() if is_body}


def _is_like_body(line: Line, body: Sequence[Line]) -> bool:
    if line.at_edge or not _STATEMENT.search(line.text) or _LEGEND.search(line.text):
        return False
    return not body or any(
        abs(other.height - line.height) < 0.12 * line.height and abs(other.left - line.left) < 3 * line.height
        for other in body
    )


def _watermarks(lines: Sequence[Line]) -> list[Line]:
    """Large words laid across the text. They count as a footer, so that they interrupt nothing."""
    asides = [line for line in lines if line.aside]
    if len(lines) < 2:
        return asides
    usual = max(lines, key=lambda line: len(line.text)).height
    large = [line for line in lines if line.bottom - line.top > OUTSIZE * usual and not line.aside][:20]
    # A drop capital is large too, but has the text beside it.
    return asides + [
        line for line in large if len(line.text) > 2 and (line.slanted or _covers_text(line, lines))
    ]


def _covers_text(mark: Line, lines: Sequence[Line]) -> bool:
    return any(
        line is not mark and line.left < mark.right and mark.left < line.right and line.level_with(mark)
        for line in lines
    )


def _worded(peeled: list[tuple[Line, Hashable]]) -> list[Running]:
    return [Running(line.text, identity) for line, identity in peeled if not _is_page_number(line.text)]


def _is_page_number(text: str) -> bool:
    return bool(_LABELLED.fullmatch(text) or _BARE.fullmatch(text))


def _identities(text: str, page: int) -> list[Hashable]:
    """The text itself, and the text with a number in it taken as counting the pages."""
    if len(text) > 200 or _HEADING.match(text):
        return [text]
    if not _NUMBER.search(text):
        return [text]
    counted = [
        (text[: found.start()], int(found[0]) - page, text[found.end() :])
        for found in _NUMBER.finditer(text)
        if len(found[0]) <= 4
    ]
    if counted and marker_at(text):
        return [text]
    return [*counted] if _BARE.fullmatch(text) else [text, *counted]


def _peel(
    inward: list[Line], page: int, pages: int, seen: dict[Hashable, dict[int, float]]
) -> list[tuple[Line, Hashable]]:
    """The running lines at one edge: those that recur, up to a clear gap before the body."""
    peeled: list[tuple[Line, Hashable]] = []
    kept = 0
    for at, line in enumerate(inward[:_DEPTH]):
        identity = _recurring(line, page, pages, seen)
        if identity is None:
            break
        peeled.append((line, identity))
        inner = inward[at + 1] if at + 1 < len(inward) else None
        gap = max(inner.top - line.bottom, line.top - inner.bottom) if inner else line.height
        if gap > 0.4 * line.height or _LABELLED.fullmatch(line.text):
            kept = len(peeled)
    return peeled[:kept]


def _recurring(line: Line, page: int, pages: int, seen: dict[Hashable, dict[int, float]]) -> Hashable:
    if _LABELLED.fullmatch(line.text) or line.text == str(page):
        return line.text
    for identity in _identities(line.text, page):
        tops = seen.get(identity, {})
        if len(tops) < 2:
            continue
        if len(tops) >= max(3, pages / 2) or _BARE.fullmatch(line.text):
            return identity
        near = [tops[other] for other in range(page - 4, page + 5) if other in tops]
        if sum(abs(top - line.top) < line.height for top in near) >= (2 if pages <= 3 else 3):
            return identity
    return None
