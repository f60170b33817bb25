"""Splits English and Chinese text into sentences."""

import re

from clausebook.facts import Span
from clausebook.text.clause_numbers import marker_at
from clausebook.text.legal_forms import ABBREVIATED_FORMS
from clausebook.text.patterns import lazy

_STOP = lazy(r"""(?P<chinese>[。！？][”’」』）)]{0,3})|[.!?]["”’')\]]{0,3}(?=\s)|\n""")
_NEXT = lazy(r"\S")
_WORD_BEFORE = lazy(r"(?<![\w.])[\w.]{1,12}\Z")
_INITIALS = lazy(r"(?:[A-Za-z]\.){0,5}[A-Za-z]|Ph\.D")
_LEADS_ON = frozenset({
    "mr", "mrs", "ms", "messrs", "dr", "prof", "st", "ste", "no", "nos", "art", "sec", "secs", "para", "ch",
    "vs", "v", "cf", "e.g", "i.e", "viz", "approx", "attn", "tel", "dept", "reg", "stat", "civ", "fed", "rev",
    "jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec", "ft", "sq", "pp",
    "cal", "del", "gen", "bus", "ann", "fig", "mt", "ext", "rm", "fl", "incl", "excl",
})  # fmt: skip
_MAY_END = ABBREVIATED_FORMS | {
    "llc", "llp", "plc", "gmbh", "bros", "jr", "sr", "esq", "etc", "seq", "al", "ave", "blvd", "rd", "mfg", "intl",
}  # fmt: skip
_OPENER = lazy(
    r"(?:The|This|These|That|Such|Each|Either|Neither|Any|All|No|Nothing|If|In|It|For|Upon|Unless|Except"
    r"|Notwithstanding|Subject|During|Whereas|WHEREAS|NOW|We|You)\b|\d\d?\.\d{0,2}\.?\s+[A-Z]"
)
_LABELLED = lazy(r"(?:\d\d?\. )?[A-Z][\w'’ ()/.-]{1,34}(?::[ \t]|\t)")
_LONGEST_ROW = 300
_NEARBY = 700
_WRAPPED_FROM = 50
"""A shorter line that ends without punctuation is a heading or part of an address."""


def sentences(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The sentences of `text[start:end]`, trimmed. A clause's number stays with its first sentence."""
    end = len(text) if end is None else min(end, len(text))
    spans: list[Span] = []
    first = following = _next(text, start, end)
    for stop in _STOP.finditer(text, start, end):
        if stop.start() < following:
            continue
        following = _next(text, stop.end(), end)
        if following == end:
            break
        if stop[0] == "\n":
            ends = line_ends_paragraph(text, stop.start(), following)
        else:
            ends = bool(stop["chinese"]) or _full_stop(text, first, stop, following)
        if ends:
            spans.append(trimmed(text, first, stop.end()))
            first = following
    if first < end:
        spans.append(trimmed(text, first, end))
    return spans


def sentence_at(text: str, offset: int) -> Span:
    """The sentence that holds the offset, or else the next one. It splits only the text nearby."""
    near = sentences(text, max(0, offset - _NEARBY), offset + _NEARBY)
    return next((span for span in near if span.end > offset), Span(offset, offset + 1))


def line_ends_paragraph(text: str, line_end: int, following: int) -> bool:
    """Whether the break between two lines is meant, and not the wrapping of a long line."""
    before = text[max(0, line_end - 2 * _WRAPPED_FROM) : line_end].rpartition("\n")[2].rstrip()
    if not before or text.count("\n", line_end, following) > 1:
        return True
    if _LABELLED.match(text, following):
        # Two rows of a form, each with its label.
        line_start = text.rfind("\n", max(0, line_end - _LONGEST_ROW), line_end) + 1
        if (line_start or line_end <= _LONGEST_ROW) and _LABELLED.match(text, line_start):
            return True
    marker = marker_at(text, following, following + 80)
    if marker and (before.endswith((*".:;。：；", " and", " or")) or marker.form == "article"):
        return True
    if text[following].islower() and not marker:
        return False
    if before[-1] in ":：。" or (before[-1] == "." and not _abbreviation(before[:-1])):
        return True
    width = len(before) + sum(character >= "\u2e80" for character in before)
    return width < _WRAPPED_FROM


def trimmed(text: str, start: int, end: int) -> Span:
    start = _next(text, start, end)
    return Span(start, start + len(text[start:end].rstrip()))


def _next(text: str, start: int, end: int) -> int:
    found = _NEXT.search(text, start, end)
    return found.start() if found else end


def _abbreviation(before: str) -> str | None:
    found = _WORD_BEFORE.search(before[-13:])
    if not found:
        return None
    word = found[0].lower()
    return word if word in _LEADS_ON or word in _MAY_END or _INITIALS.fullmatch(found[0]) else None


def _full_stop(text: str, first: int, stop: re.Match[str], following: int) -> bool:
    if stop.start() - first < 20:
        marker = marker_at(text, first, following + 1)
        if marker and marker.end >= stop.start():
            return False
    if text.count("\n", stop.end(), following) > 1:
        return True
    if text[following].islower() or text[following] in ",;.":
        return False
    word = _abbreviation(text[max(first, stop.start() - 13) : stop.start()]) if stop[0][0] == "." else None
    if word is None:
        return True
    return word not in _LEADS_ON and _OPENER.match(text, following) is not None
