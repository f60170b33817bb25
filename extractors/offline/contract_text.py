"""A tidied copy of a contract for rules to read, and where its preamble and signature blocks are.

Rules work in the copy's offsets. `ContractText.span` and `quote` give the document's own.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from clausebook.extractors.offline.case import Case, all_blanks, all_sentences
from clausebook.facts import Span
from clausebook.text.blanks import not_agreed, rests_of_lines
from clausebook.text.dates import MONTH
from clausebook.text.normalise import HAN, fold
from clausebook.text.patterns import HintedPattern, lazy
from clausebook.text.sentences import line_ends_paragraph

BLANK = "▁"
"""Stands in the tidied text for an unfilled place of a form."""

HAS_HAN = lazy(f"[{HAN}]")
_WIDE = lazy(f"[{HAN}，、；（）“”]")
_ODD_SPACE = lazy(r"\s(?:\s+|(?<! ))")
_SPACED_OUT = lazy(rf"(?<![{HAN}][{HAN}])(?<=[{HAN}])[ \u3000]+(?=[{HAN}])")
_LABEL_LINE = lazy(rf"[{HAN}]{{1,4}}[方人][一二三\d]?(?:[（(][^（）()\n]{{1,12}}[）)])?[：:]")
_LONGEST_QUOTE = 600
_SHORT = 6000


INSTRUMENT = r"(?:agreement|contract|amendment|addendum|lease|licen[cs]e|deed|nda|order|memorandum|letter)"
"""What a contract calls itself."""

_SEARCHED = 30_000
_JOINING = lazy(
    r"\b(?:between|b e t w e e n|among(?:st)?)\b|(?:parties|participants|partners) are ?:|parties ?:|parties(?= \(1\) )"
    r"|(?:entered into|made)(?: and entered into)? by\b(?!,? (?:and|&) )"
)
_MAKING = lazy(rf"{INSTRUMENT}|\b(?:made|entered|dated|effective)\b|parties ?:|parties\Z| are ?:\Z")
_NOT_MAKING = lazy(
    r"\bwhereas\b|(?:conflict|inconsistenc|discrepanc|difference|dispute)\w* between\Z"
    rf"|\b(?!is |was |are |being |and |{INSTRUMENT} )[a-z]+ made by\Z"
)
_BETWEEN_FIGURES = lazy(rf" (?!1\. )(?:\d\d?[ :.]|{MONTH} \d|[$€£])")
_NAMES_NOBODY = lazy(
    r" (?:the parties on|(?:owner|contractor|buyer|seller|landlord|licensor)"
    r"(?:,| and) (?:the )?[a-z]+(?:or|er|ant|ee|ion)\b)"
)
"""A title's "between Owner and Contractor"."""
_DESCRIBING = lazy(r'\([^()]{0,60}"|\(herein|\(the |, an? [a-z .]{0,40}(?:corporation|company)')
_SELF_NAMING = lazy(rf'\bthis [^.]{{0,120}}{INSTRUMENT}|"{INSTRUMENT}"')
_BODY = lazy(
    r"\bwhereas\b|\brecitals?\b|r e c i t|witnesseth|w i t n e|\bbackground\b|now,? therefore|鉴于|第一条"
    r"|(?:agree[sd]?|agreed) as follows|(?<=[.:] )(?:article |section )?(?:1|i)\.(?:1|0)? [a-z]"
)
_GREETING = lazy(r"\bdear [^:,]{1,50}[:,]|\bgentlemen ?[:,]|\bsirs? ?[:,]")
_BARE_GREETING = lazy(r"(?m)^(?:Dear|Hi|Hello) [A-Z][^\n:,]{1,40},?$")
_SIGNING = HintedPattern(
    r"/s/|\bby ?:|in witness|\bsigned (?:by|for|on)\b|signature ?[:)]|very truly|sincerely|yours faithfully"
    r"|(?:accepted|agreed|acknowledged|confirmed),? (?:and|&) (?:agreed|accepted)|\bby _|盖章|签字|签章",
    hints="/s/|by:|by :|by _|witness|signed |signature|truly|sincerely|faithfully|agreed|accepted|章|签",
    reach=30,
)
_CLOSING = lazy(r"in witness|very truly|sincerely|yours faithfully")
_EXECUTED = lazy(r"/s/|in witness")


class ContractText:
    """Wrapped lines are joined, runs of space are one character, and each blank is `BLANK`."""

    def __init__(self, case: Case) -> None:
        self.source = case.text
        self._sentences = case.once(all_sentences)
        pieces: list[str] = []
        self._here, self._there = [0], [0]
        taken = length = 0
        for start, end, replacement in sorted(_tidyings(case), key=lambda edit: (edit[0], -edit[1])):
            if start < taken:
                continue
            pieces += (self.source[taken:start], replacement)
            length += start - taken + len(replacement)
            taken = end
            if end - start != len(replacement):
                self._here.append(length)
                self._there.append(end)
        self.text = "".join([*pieces, self.source[taken:]])
        self.low = fold(self.text).replace("\n", " ")
        """`text` folded and on one line, at the same offsets."""
        opening = self.text[:3000]
        self.chinese = len(HAS_HAN.findall(opening)) > len(opening) / 10
        self.is_short = len(self.text) < _SHORT
        """About two pages at most."""

    def span(self, start: int, end: int) -> Span:
        """The document's own span for a stretch of the tidied text."""
        return Span(_carry(start, self._here, self._there), _carry(end, self._here, self._there))

    def sentence(self, start: int, end: int) -> Span:
        """The sentence around a stretch of the tidied text, with the label before it, if any."""
        first = max(0, bisect_right(self._starts, start) - 1)
        begins = self._starts[first]
        if first and start - begins < 80:
            label = self.low[self._starts[first - 1] : begins].rstrip()
            if len(label) < 60 and (label.endswith(":") or (start == begins and label[-1:].isalpha())):
                begins = self._starts[first - 1]
        last = bisect_right(self._starts, max(start, end - 1))
        return Span(begins, self._starts[last] if last < len(self._starts) else len(self.text))

    def quote(self, start: int, end: int) -> Span:
        """The document's span for the sentence around a stretch, cut at words if it runs on."""
        first, last = self.sentence(start, end)
        if last - first > _LONGEST_QUOTE:
            if start - first > 350:
                first = self.low.find(" ", start - 300, start) + 1 or start - 100
            if last - end > 250:
                last = max(self.low.rfind(" ", end, end + 200), end + 60 * self.chinese, end)
        return self.span(first, first + len(self.text[first:last].rstrip()))

    def is_agreed(self, offset: int) -> bool:
        """False in a form's note for the drafter, and in an option that was not chosen."""
        at = bisect_right(self._not_agreed, offset, key=lambda option: option.start)
        return not at or offset >= self._not_agreed[at - 1].end

    @cached_property
    def _not_agreed(self) -> list[Span]:
        return [
            Span(*(_carry(at, self._there, self._here) for at in each)) for each in not_agreed(self.source)
        ]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(_carry(span.start, self._there, self._here) for span in self._sentences[1:])]


@dataclass(frozen=True)
class Layout:
    """Offsets are those of the tidied text."""

    preamble: Span
    joining: int | None
    """Where the list of parties starts: just after "between"."""
    greeting: int | None
    """Where a letter's salutation is."""
    signatures: tuple[Span, ...]
    exhibits: int
    """Where the contract proper has been signed, and whatever is attached begins."""

    def is_signature(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.signatures)


def layout(case: Case) -> Layout:
    contract = case.once(ContractText)
    low = contract.low
    greeting = _BARE_GREETING.search(contract.text, 0, 1000) or _GREETING.search(low, 0, 2000)
    joining = _joining(contract)
    if joining and (not greeting or joining < greeting.end() + 900):
        start = max(contract.sentence(joining - 1, joining).start, joining - 600)
        anchor = joining
    else:
        joining, start = None, greeting.end() if greeting else 0
        anchor = start + 150
    if joining:
        anchor = _last_listed(contract, joining)
    body = _BODY.search(low, anchor, anchor + 1800)
    end = body.start() if body else min(len(low), anchor + 1200)
    if closing := _CLOSING.search(low, anchor, end):
        end = closing.start()
    signatures = _signatures(low, end)
    exhibits = next((zone.end for zone in signatures if _EXECUTED.search(low, *zone)), len(low))
    return Layout(Span(start, end), joining, greeting.start() if greeting else None, signatures, exhibits)


def listing_at(contract: ContractText, joining: int) -> Span:
    """The sentence that lists the parties, which may start on the line after "between:"."""
    first = joining + 2 * contract.low.startswith(": ", joining)
    return contract.sentence(first, first + 1)


def _last_listed(contract: ContractText, joining: int) -> int:
    """Near the end of the list of parties, however long: its last numbered item, or its one sentence."""
    at, number = joining, 1
    while item := re.compile(rf"(?<!\S)\(?{number}[.)] ").search(
        contract.low, at, at + (600 if number > 1 else 40)
    ):
        if number > 1 and _BODY.search(contract.low, at, item.start()):
            break
        at, number = item.end(), number + 1
    end = min(listing_at(contract, joining).end, joining + _SEARCHED)
    body = _BODY.search(contract.low, at, end)
    return max(at, (body.start() if body else end) - 1000)


def _carry(offset: int, origin: list[int], target: list[int]) -> int:
    index = bisect_right(origin, offset) - 1
    moved = target[index] + offset - origin[index]
    return min(moved, target[index + 1]) if index + 1 < len(target) else moved


def _tidyings(case: Case) -> Iterator[tuple[int, int, str]]:
    text = case.text
    yield from ((*span, BLANK) for span in case.once(all_blanks))
    chinese = bool(HAS_HAN.search(text))
    if chinese:
        yield from ((*space.span(), "") for space in _SPACED_OUT.finditer(text))
        yield from ((*rest, "") for rest in rests_of_lines(text))
    for space in _ODD_SPACE.finditer(text):
        start, end = space.span()
        line_end = text.find("\n", start, end)
        if line_end < 0:
            yield start, end, "\t" if "\t" in space[0] else " "
        elif end == len(text) or line_ends_paragraph(text, line_end, end) or _LABEL_LINE.match(text, end):
            yield start, end, "\n"
        else:
            yield start, end, "" if chinese and _WIDE.search(text, max(0, start - 1), end + 1) else " "


def _joining(contract: ContractText) -> int | None:
    """The first "between" that makes this contract and describes its parties, else a cover page's."""
    low, on_cover = contract.low, None
    for word in _JOINING.finditer(low, 0, _SEARCHED):
        start, end = word.span()
        before = low[max(0, start - 400) : end]
        opens = start < 300 and "between" in word[0]
        if (
            not (opens or _MAKING.search(before))
            or _NOT_MAKING.search(before)
            or _NAMES_NOBODY.match(low, end)
            or _BETWEEN_FIGURES.match(low, end)
        ):
            continue
        early = start < 1500
        if _DESCRIBING.search(low, end, end + 400) and (early or _SELF_NAMING.search(before)):
            following = _JOINING.search(low, end + 20, end + 600)
            repeated = following and "(" not in low[end : following.start()]
            if not repeated and (early or not _BODY.search(low, 0, start) or "contents" in low[:start]):
                return end
        if early and on_cover is None:
            on_cover = end
    return on_cover


def _signatures(low: str, after: int) -> tuple[Span, ...]:
    zones: list[Span] = []
    for sign in _SIGNING.finditer(low, min(after, len(low) // 2)):
        start, end = max(0, sign.start() - 160), min(len(low), sign.end() + 260)
        if zones and start <= zones[-1].end:
            start = zones.pop().start
        zones.append(Span(start, end))
    return tuple(zones)
