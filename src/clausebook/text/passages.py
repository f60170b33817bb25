"""Cuts a document into passages along its clauses and paragraphs."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from clausebook.facts import Span
from clausebook.text.clause_numbers import Marker, Outline, follows, marker_at
from clausebook.text.numbers import HAN_ONE_TO_TEN
from clausebook.text.patterns import lazy
from clausebook.text.sentences import line_ends_paragraph, sentences, trimmed

MAX_LENGTH = 1500
_MAX_HEADING = 90

_LINE_BREAK = lazy(r"\n\s*")
# Text saved from a web page often has whole pages on one line, with clauses running on.
_RUN_ON_CLAUSE = lazy(
    rf"""[.:;。]["”)]?(?:
        [ ]++(?=(?:(?:Section|SECTION|ARTICLE)[ ](?:\d\d?(?:\.\d\d?)?|[IVX]{{1,6}})\.?
                  |\d\d?\.(?:\d\d?\.?){{0,4}})[ ]++(?:["“]?[A-Z]|\([A-Z](?![a-z])))
      | [ ]{{2,}}+(?=\((?:[a-z]|[ivx]{{2,5}})\)[ ])
      | (?<=。)[ ]*+(?=第[{HAN_ONE_TO_TEN}百]{{1,5}}条[ ])
    )""",
    re.VERBOSE,
)
_REFERENCE = lazy(r"\b(?:No|Nos|Sec|Art|Rev|Ver|Fig|[A-Z])\.\Z")
_ANNEX = lazy(
    r"(?:(?i:schedule|exhibit|annex|appendix|attachment)[ ](?:\d\d?|[A-Z]|[IVX]{2,5})\b(?![.-]?\d)"
    rf"|(?:SCHEDULE|EXHIBIT|ANNEX|APPENDIX)(?=:|\Z)|附[件录](?:[ ]?[{HAN_ONE_TO_TEN}\d]{{1,2}}|(?=：|\Z)))"
)
_SIGNATURES = lazy(r"(?i:in witness whereof|as witness the|\[signature page)|[（(]以下无正文")
_TITLE = lazy(r"(?:AGREEMENT|CONTRACT|TERMS|CONDITIONS|ADDENDUM|RECITALS|FORM|合同书?|协议书?)\Z")
_HEADING_END = lazy(r"[.:：。](?:\s|$)|[：。]|\n")
_CONTENTS = lazy(r"(?i:(?:table\s+of\s+)?contents|index)\b|目\s*录")
_PAGE_NUMBER = lazy(r"(?:[ ]{3}|\t|[.…]{3}[ ]?)\d{1,3}(?!\S)")
_PROSE = lazy(r"\b(?:shall|will|must|may|means|agrees?|is|are|has|have)\b|[a-z]{3} [a-z]+\.\Z|[。；]")
_LABEL = rf"[(（](?P<label>[a-zA-Z]|[ivx]{{2,6}}|\d\d?|[{HAN_ONE_TO_TEN}]{{1,3}})[)）]"
_CITED_ITEM = lazy(_LABEL)
_ITEM_IN_LINE = lazy(
    rf"(?:(?P<stop>[:;,.：；，。—])\s*|\s(?=(?:and|or|to|not|shall|will)\s))(?:[a-z/]{{2,6}}\s+)?{_LABEL}"
)
_FIRST_LABELS = ("a", "i", "1", "A", "一")
_LONGEST_LIST = 6000
_SMALL_WORDS = frozenset({
    "a", "an", "the", "and", "or", "of", "to", "in", "on", "by", "for", "at", "as", "not", "no", "etc", "with",
    "from", "upon", "under", "into", "this", "against", "after",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    clause: str | None = None
    """How a lawyer would cite it: "12.3(b)", "第五条", "Schedule 2, 1.1"."""
    heading: str | None = None
    """The nearest heading over it, without its number."""


def clause_at(passages: Sequence[Passage], offset: int) -> str | None:
    index = bisect_right(passages, offset, key=lambda passage: passage.start)
    return passages[index - 1].clause if index else None


def item_at(text: str, offset: int) -> str | None:
    """Like `clause_at`, but down to an item that runs on in its paragraph: the (b) of "1.2 ...: (a) ...; (b) ..."."""
    cut = passages(text)
    index = bisect_right(cut, offset, key=lambda passage: passage.start) - 1
    if index < 0 or not (clause := cut[index].clause):
        return None
    while index and cut[index - 1].clause == clause and offset - cut[index - 1].start < _LONGEST_LIST:
        index -= 1
    own = [item[0] for item in _CITED_ITEM.finditer(clause)]
    items, opened, in_sentence = list(own), cut[index].start, False
    for item in _ITEM_IN_LINE.finditer(text, opened, offset + 8):
        label, bracket = item["label"], item.start("label") - 1
        if bracket > offset or (own and items == own and label == own[-1][1:-1]):
            continue
        level = next((at for at in reversed(range(len(items))) if follows(label, items[at][1:-1])), None)
        if level is not None or label in _FIRST_LABELS:
            # A list that starts again is another list, and not one inside the last.
            again = in_sentence and len(sentences(text, opened, bracket)) > 1
            kept = items[:level] if level is not None else items[:-1] if again else items
            items = [*kept, f"（{label}）" if label[0] in HAN_ONE_TO_TEN else f"({label})"]
            opened, in_sentence = item.end(), item["stop"] not in (".", "。")
    if items == own or (in_sentence and len(sentences(text, opened, offset + 1)) > 1):
        return clause
    return clause.removesuffix("".join(own)) + "".join(items)


@lru_cache(maxsize=32)
def passages(text: str) -> tuple[Passage, ...]:
    """The passages in order. They cover all of the text but the space between them."""
    found: list[Passage] = []
    waiting: Passage | None = None
    for paragraph, is_heading in _cited(text):
        start = paragraph.start
        # A heading says little alone, so it opens the passage that follows.
        if waiting and paragraph.start - waiting.start < 2 * _MAX_HEADING and _is_under(paragraph, waiting):
            start = waiting.start
        elif waiting:
            found.append(waiting)
        waiting = None
        if is_heading:
            waiting = Passage(start, paragraph.end, paragraph.clause, paragraph.heading)
        else:
            pieces = _pieces(text, start, paragraph.end)
            found.extend(Passage(*piece, paragraph.clause, paragraph.heading) for piece in pieces)
    return (*found, waiting) if waiting else tuple(found)


def _is_under(paragraph: Passage, heading: Passage) -> bool:
    """A short clause can look like a heading, but must not be cited as the clause that follows it."""
    if (
        heading.clause is None
        or heading.clause.endswith(("章", "节", "部分"))
        or not heading.clause.strip("IVXL")
    ):
        return True
    return (paragraph.clause or "").startswith(heading.clause)


def _cited(text: str) -> Iterator[tuple[Passage, bool]]:
    """Each paragraph with its citation, and whether it is only a heading."""
    outline = Outline()
    annex: str | None = None
    last_in_body: str | None = None
    headings: dict[int, str] = {}
    after_heading = seen_body = in_item = False
    for start, end in _paragraphs(text):
        marker = marker_at(text, start, end)
        heading, is_heading = _heading(text, marker.end if marker else start, end, marker)
        if annex and marker and _resumes(marker, last_in_body) and not outline.depth:
            annex = None  # The annexes were only listed.
        if marker:
            depth, in_item = _enter(outline, marker, text, end), True
            headings = {level: words for level, words in headings.items() if 0 < level < depth}
            if heading:
                headings[depth] = heading
        elif seen_body and end - start <= _MAX_HEADING and (named := _annex(text, start, end)):
            last_in_body = last_in_body if annex else outline.clause
            outline.clear()
            annex, headings, is_heading = named, {0: text[start:end]}, True
        elif _SIGNATURES.match(text, start) or (is_heading and not after_heading and _is_title(heading)):
            outline.clear()
            headings = {0: heading} if heading and is_heading else {}
        elif heading and is_heading:
            headings[max(headings, default=0) if outline.depth == 0 else _depth(outline)] = heading
        elif not after_heading:
            in_item = False
        cited = outline.citation if in_item else outline.clause
        clause = ", ".join(part for part in (annex, cited) if part) or None
        yield Passage(start, end, clause, headings[max(headings)] if headings else None), is_heading
        after_heading = is_heading
        if _CONTENTS.fullmatch(text, start, end) and start < len(text) / 10:
            seen_body = False
        elif not seen_body and outline.depth and not is_heading and end - start > _MAX_HEADING // 3:
            # A table of contents has numbers and long lines too, but says nothing.
            seen_body = _PROSE.search(text, start, end) is not None


def _resumes(marker: Marker, last: str | None) -> bool:
    """Whether this is the clause after the last one of the body: 8 or 8.1 after 7.4, or 7.5."""
    if not last or not re.fullmatch(r"[\d.]+", marker.label) or not re.fullmatch(r"[\d.]+", last):
        return False
    (top, *rest), (last_top, *last_rest) = marker.label.split("."), last.split(".")
    return follows(top, last_top) or bool(
        top == last_top and rest and last_rest and follows(rest[0], last_rest[0])
    )


def _enter(outline: Outline, marker: Marker, text: str, end: int) -> int:
    """Enters the clause, and its first item too where that shares the line: "4.2 (a) The ..."."""
    outline.enter(marker)
    depth = _depth(outline)
    inner = marker_at(text, trimmed(text, marker.end, min(end, marker.end + 8)).start, end)
    if inner and inner.form == "bracket" and inner.label in ("a", "i", "1", "A"):
        outline.enter(inner)
    return depth


def _is_title(heading: str | None) -> bool:
    """Whether an unnumbered heading opens another document in the same file, and so ends the clause."""
    return _TITLE.search(heading or "") is not None


def _depth(outline: Outline) -> int:
    return outline.depth + (outline.citation or "").count(".")


def _annex(text: str, start: int, end: int) -> str | None:
    named = _ANNEX.match(text, start, end)
    if named is None or text[end - 1] in ".;,。；" or _PAGE_NUMBER.search(text, named.end() + 2, end):
        return None
    kind, _, number = named[0].partition(" ")
    return f"{kind.title()} {number}".strip()


def _paragraphs(text: str) -> Iterator[Span]:
    cuts = [
        gap.end()
        for gap in _LINE_BREAK.finditer(text)
        if gap.end() < len(text) and line_ends_paragraph(text, gap.start(), gap.end())
    ]
    cuts += [
        gap.end()
        for gap in _RUN_ON_CLAUSE.finditer(text)
        if not _REFERENCE.search(text[max(0, gap.start() - 4) : gap.start() + 1])
    ]
    start = 0
    for cut in [*sorted(cuts), len(text)]:
        span = trimmed(text, start, cut)
        if span.end > span.start:
            yield span
        start = cut


def _heading(text: str, start: int, end: int, marker: Marker | None) -> tuple[str | None, bool]:
    """The heading that opens a paragraph, if any, and whether the paragraph holds nothing else."""
    opening = text[start : min(end, start + _MAX_HEADING + 10)].lstrip(" \t\n.:：、–—-")
    stop = _HEADING_END.search(opening)
    words = (opening[: stop.start()] if stop else opening).strip()
    alone = end - start <= _MAX_HEADING and not (stop and opening[stop.end() :].strip())
    if not words:
        return None, alone and marker is not None
    if len(words) > _MAX_HEADING or not (marker or alone) or "\t" in words:
        return None, False
    if words[0] >= "\u2e80":
        titled = len(words) <= 20 and not any(mark in words for mark in "，；,;_")
        titled = titled and not (stop and (stop[0] == "。" or not marker))
    else:
        long_words = [word for word in words.split() if word not in _SMALL_WORDS]
        titled = words[0].isupper() and not words.endswith((",", ";", " and", " or"))
        capitals = not any(word[0].islower() for word in long_words)
        # "12. Ending the contract" is a heading; "12. Fees are due." is not.
        titled = titled and (capitals or bool(marker and alone and not stop))
        titled = titled and bool(marker or not stop)
    return (words, alone) if titled else (None, False)


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """A paragraph in pieces of similar length, cut between sentences wherever they allow."""
    if end - start <= MAX_LENGTH:
        yield Span(start, end)
        return
    aim = (end - start) / -(-(end - start) // MAX_LENGTH)
    parts = [part for sentence in sentences(text, start, end) for part in _shortened(text, *sentence)]
    first, last = parts[0]
    for part in parts[1:]:
        if part.end - first > MAX_LENGTH or last - first >= aim:
            yield Span(first, last)
            first = part.start
        last = part.end
    yield Span(first, last)


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > MAX_LENGTH:
        limit = start + MAX_LENGTH
        marks = (text.rfind(mark, start + MAX_LENGTH // 3, limit) for mark in ";；,， ")
        cut = next((at + 1 for at in marks if at >= 0), limit)
        yield trimmed(text, start, cut)
        start = cut
        while text[start].isspace():
            start += 1
    yield Span(start, end)
