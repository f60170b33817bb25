"""Where a contract introduces its parties, and where they sign."""

import re
from dataclasses import dataclass

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.scanning import Hinted
from clausebook.extractors.offline.terms.reading import Reading
from clausebook.facts import Span

INSTRUMENT = r"(?:agreement|contract|amendment|addendum|lease|licen[cs]e|deed|nda|order|memorandum|letter)"
"""What a contract calls itself."""

_SEARCHED = 30_000
_JOINING = re.compile(
    r"\b(?:between|among(?:st)?)\b|parties ?:|(?:entered into|made)(?: and entered into)? by\b(?!,? (?:and|&) )"
)
_MAKING = re.compile(rf"{INSTRUMENT}|\b(?:made|entered|dated|effective)\b|parties ?:")
_NOT_MAKING = re.compile(r"\bwhereas\b|(?:conflict|inconsistenc|discrepanc|difference|dispute)\w* between\Z")
_DESCRIBING = re.compile(r'\([^()]{0,60}"|\(herein|\(the |, an? [a-z .]{0,40}(?:corporation|company)')
_SELF_NAMING = re.compile(rf'\bthis [^.]{{0,120}}{INSTRUMENT}|"{INSTRUMENT}"')
_BODY = re.compile(
    r"\bwhereas\b|\brecitals?\b|r e c i t|witnesseth|w i t n e|\bbackground\b|now,? therefore|鉴于|第一条"
    r"|(?:agree[sd]?|agreed) as follows|(?<=[.:] )(?:article |section )?(?:1|i)\.(?:1|0)? [a-z]"
)
_GREETING = re.compile(r"\bdear [^:,]{1,50}[:,]|\bgentlemen ?[:,]|\bsirs? ?[:,]")
_SIGNING = Hinted(
    r"/s/|\bby ?:|in witness|\bsigned (?:by|for|on)\b|signature ?[:)]|very truly|sincerely|yours faithfully"
    r"|(?:accepted|agreed|acknowledged|confirmed),? (?:and|&) (?:agreed|accepted)|\bby _|盖章|签字|签章",
    hints="/s/|by:|by :|by _|witness|signed |signature|truly|sincerely|faithfully|agreed|accepted|章|签",
    reach=30,
)
_CLOSING = re.compile(r"in witness|very truly|sincerely|yours faithfully")
_EXECUTED = re.compile(r"/s/|in witness")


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
    reading = case.once(Reading)
    low = reading.low
    greeting = _GREETING.search(low, 0, 2000)
    joining = _joining(reading)
    if joining and (not greeting or joining < greeting.end() + 900):
        start = max(reading.sentence(joining - 1, joining).start, joining - 600)
        anchor = joining
    else:
        joining, start = None, greeting.end() if greeting else 0
        anchor = start + 150
    body = _BODY.search(low, anchor, anchor + 1800)
    end = body.start() if body else min(len(low), anchor + 1200)
    if closing := _CLOSING.search(low, anchor, end):
        end = closing.start()
    signatures = _signatures(low, end)
    exhibits = next((zone.end for zone in signatures if _EXECUTED.search(low, *zone)), len(low))
    return Layout(Span(start, end), joining, greeting.start() if greeting else None, signatures, exhibits)


def _joining(reading: Reading) -> int | None:
    """The first "between" that makes this contract and describes its parties, else a cover page's."""
    low, on_cover = reading.low, None
    for word in _JOINING.finditer(low, 0, _SEARCHED):
        start, end = word.span()
        before = low[max(0, start - 400) : end]
        if not _MAKING.search(before) or _NOT_MAKING.search(before):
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
