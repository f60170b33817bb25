"""The term, each renewal and the notice period: three questions asked of the same durations."""

import re
from dataclasses import replace

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.scanning import Hinted
from clausebook.extractors.offline.terms.length_cues import NOTICE, RENEWAL, TERM
from clausebook.extractors.offline.terms.ranking import Candidate, Mention, best, decide, rank
from clausebook.extractors.offline.terms.reading import BLANK, Reading
from clausebook.extractors.values import durations
from clausebook.facts import Finding

_BLANK_LENGTH = Hinted(
    rf"{BLANK}\)?[ -]?(?:(?:calendar |business )?(?:year|month|week|day(?! of))|个?月(?! ?[{BLANK}\d日])"
    rf"|年(?! ?[{BLANK}\d月])|个?工作日|天|(?<![月]{BLANK})日)"
    rf"|(?:(?:term|period)(?: of this agreement)?(?: of| is| shall be|:)? |期限为)(?P<whole>{BLANK})"
    r"(?!\)?[ -]?(?:year|month|week|day|calendar|business|[个年月日天]))",
    hints=BLANK,
    reach=40,
)
_SUGGESTION = re.compile(r"\[[^\[\]]{1,30}\]")
"""A length that a form proposes, still in its brackets."""
_RECURRING = Hinted(
    r"(?:renew\w*|extend\w*|successive) "
    r"(?:automatically |thereafter |for |on an? |additional ){0,3}(annual|yearly|monthly)"
    r"|(annual|yearly|monthly) renewal",
    hints="annual|yearly|monthly",
    reach=70,
)
_SAME_AGAIN = Hinted(
    r"(?:of (?:the same|equal|like) (?:length|duration)|like (?:term|period)s?)|相同期限|同等期限",
    hints="length|duration|like |期限",
    reach=15,
)


def lengths(case: Case) -> list[Mention]:
    """Every duration, and every blank left for one."""
    reading = case.once(Reading)
    mentions = [Mention(*blank.span(blank.lastgroup or 0)) for blank in _BLANK_LENGTH.finditer(reading.low)]
    for length in durations(reading.low):
        start, end = length.start, length.end
        if not reading.chinese and (suggested := _SUGGESTION.match(reading.low, max(0, start - 1))):
            mentions.append(Mention(suggested.start(), max(end, suggested.end())))
            continue
        short = re.fullmatch(r"P(?:T\d+H|\d\d?D|\dW)", length.value)
        note = "Counted in business days." if length.working_days else None
        if length.other:
            note = f"The words and the figures disagree: {reading.text[start:end]}."
        marks = frozenset({"short"} if short else ())
        mentions.append(Mention(start, end, length.value, length.other, marks, note))
    return mentions


def stated_terms(case: Case) -> list[Candidate]:
    return rank(case.once(Reading), case.once(lengths), TERM)


def renewal_term(case: Case) -> Finding:
    reading = case.once(Reading)
    derived = frozenset({"derived"})
    mentions = [
        Mention(*word.span(word.lastindex or 0), "P1M" if "monthly" in word[0] else "P1Y", marks=derived)
        for word in _RECURRING.finditer(reading.low)
    ]
    if first := best(case.once(stated_terms)):
        note = "As long as the initial term."
        mentions += [
            replace(first.mention, start=same.start(), end=same.end(), marks=derived, note=note)
            for same in _SAME_AGAIN.finditer(reading.low)
        ]
    return decide(reading, rank(reading, [*case.once(lengths), *mentions], RENEWAL))


def notice_period(case: Case) -> Finding:
    reading = case.once(Reading)
    return decide(reading, rank(reading, case.once(lengths), NOTICE))
