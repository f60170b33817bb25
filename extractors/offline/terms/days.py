"""The days on which a contract starts and ends."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.terms.day_cues import END, START
from clausebook.extractors.offline.terms.layout import Layout, layout
from clausebook.extractors.offline.terms.ranking import Candidate, Mention, decide, rank
from clausebook.extractors.offline.terms.reading import BLANK, Reading
from clausebook.extractors.values import date_order_of, dates
from clausebook.extractors.values.days import MONTH
from clausebook.extractors.values.folding import fold
from clausebook.facts import Finding

_GAP = rf"[{BLANK} ]{{0,6}}"
_YEAR_SLOT = rf"(?:(?:19|20)\d?\d?{_GAP}|{BLANK})"
_DATE_SLOT = re.compile(
    rf"(?:{BLANK}(?:st|nd|rd|th)? ?|(?<=this )|(?<=the ))day of{_GAP}(?:{MONTH})?{_GAP},? ?{_YEAR_SLOT}?"
    rf"|(?:{MONTH} ?)?{BLANK}[{BLANK} /]{{0,6}}, ?{_YEAR_SLOT}"
    rf"|(?:\d{{2,4}}{BLANK}?|{BLANK}) ?年{_GAP}月{_GAP}日"
    rf"|(?:as of|dated|effective) (?P<rest>(?:{MONTH} )?, ?{_YEAR_SLOT})"
    rf"|(?:(?:as of|dated?|effective|\bon|until|from)[ :|]{{1,3}}|[自至从]|日期:|时间:)(?P<whole>{BLANK})"
    rf"(?! ?(?:day|年|,))"
)
_SIGN_OF_A_SLOT = re.compile(rf"{BLANK}|day of| , ?[12]")
_WRITTEN_OUT = "Read in the order that matches the same date written out elsewhere in the contract."
_ON_SIGNING = re.compile(
    r"date (?:of (?:the )?)?(?:last|latest|later|signed"
    r"|(?:set forth|written|stated|indicated|shown) (?:below|on the sig))"
    r"|(?:last|latest|later) (?:date|signature)"
    r"|本(?:合[同约]|协议)[^,。]{0,30}(?:签字|盖章|签署|签订|签章)[^,。]{0,8}生效"
)
_SIGNATURE_DATE = re.compile(r"(?:(?<!effective )\bdate|\bdated:|^dated|日期|时间)[ :|_]*\Z|/s/")
_ATTESTING = re.compile(r"in witness|\b(?:executed|signed|accepted|agreed|acknowledged)\b[^.]{0,90}\Z")


def days(case: Case) -> list[Mention]:
    """Every date, and every blank left for one, marked with its place in the contract."""
    reading, parts = case.once(Reading), case.once(layout)
    found = dates(reading.low)
    if any(date.other for date in found):
        found = dates(reading.low, date_order_of(reading.low) or case.preferences.date_order)
    certain = {date.value for date in found if not date.other}
    mentions = []
    for date in found:
        mention = Mention(date.start, date.end, date.value)
        if date.other and len(written_out := certain & {date.value, date.other}) == 1:
            mention = replace(
                mention, value=written_out.pop(), marks=frozenset({"derived"}), note=_WRITTEN_OUT
            )
        elif date.other:
            note = (
                f"{reading.text[date.start : date.end]} can be read month first or day first, and the "
                "contract does not show which. Set date_order to settle it."
            )
            mention = replace(mention, other=date.other, note=note)
        mentions.append(mention)
    filled = {offset for date in found for offset in range(date.start, date.end)}
    mentions += [slot for slot in _slots(reading.low) if filled.isdisjoint(range(slot.start, slot.end))]
    return _placed(reading, parts, sorted(mentions, key=lambda mention: mention.start))


def _slots(low: str) -> Iterator[Mention]:
    taken = 0
    for sign in _SIGN_OF_A_SLOT.finditer(low):
        if sign.start() >= taken and (
            slot := _DATE_SLOT.search(low, max(taken, sign.start() - 20), sign.end() + 40)
        ):
            start, taken = slot.span(slot.lastgroup or 0)
            yield Mention(start, taken, marks=frozenset({"blank"}))


def _placed(reading: Reading, parts: Layout, mentions: list[Mention]) -> list[Mention]:
    marks = {mention: {*mention.marks, *_place(reading, parts, mention)} for mention in mentions}
    if signed := [mention for mention in mentions if "signature" in marks[mention]]:
        # Later signature blocks belong to exhibits.
        block = [mention for mention in signed if mention.start < signed[0].start + 1500]
        last = max(block, key=lambda mention: (mention.value, not mention.other))
        marks[last].add("last signature")
        if _ON_SIGNING.search(reading.low, 0, len(reading.low) if reading.chinese else parts.preamble.end):
            marks[last].add("pointed to")
    return [replace(mention, marks=frozenset(marks[mention])) for mention in mentions]


def _place(reading: Reading, parts: Layout, mention: Mention) -> tuple[str, ...]:
    start, end = mention.start, mention.end
    line = fold(reading.text[max(0, start - 40) : start].rpartition("\n")[2])
    ends_line = len(reading.text[end : end + 4].partition("\n")[0]) < 3
    alone = len(line.strip()) < 8 and ends_line
    signed_below = start > len(reading.low) / 2 and parts.is_signature(start) and _SIGNATURE_DATE.search(line)
    if start < parts.preamble.end and not signed_below:
        if start < (parts.greeting or 0) or (alone and start < 1000):
            return "opening", "head"
        return ("opening", "preamble") if start >= parts.preamble.start else ("opening",)
    if mention.value and (parts.is_signature(start) or len(reading.low) - end < 300):
        attested = _ATTESTING.search(reading.low, max(0, start - 200), start)
        if (
            attested
            or _SIGNATURE_DATE.search(line)
            or (ends_line and "source:" not in line and len(line) < 30)
        ):
            return ("signature",)
    return ("exhibit",) if start > parts.exhibits and not mention.value else ()


def starts(case: Case) -> list[Candidate]:
    return rank(case.once(Reading), case.once(days), START)


def stated_ends(case: Case) -> list[Candidate]:
    start = case.finding("effective_date").value or ""
    later = [day for day in case.once(days) if day.value is None or day.other or day.value > start]
    return rank(case.once(Reading), later, END)


def effective_date(case: Case) -> Finding:
    return decide(case.once(Reading), case.once(starts))
