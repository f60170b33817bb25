"""Whether a document is a form that nobody has filled in."""

import re

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case, all_blanks
from clausebook.extractors.offline.fields.parties import found_parties
from clausebook.facts import Fact, Finding, Span, State
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy
from clausebook.text.sentences import sentence_at

_PARTY_GAP = lazy(r"(?:between|\band|[甲乙]\s*方[^\n：:]{0,12}[：:]|(?:人|方)[）)]?[：:])\s*$", re.IGNORECASE)
_NAMES_A_PARTY = lazy(r"name|party|company|customer|provider|supplier|名称", re.IGNORECASE)
_SIGNING = ("in witness whereof", "以下无正文")
_PREAMBLE = 2_500
_MANY_BLANKS = 8
_SURELY_NAMED = 0.75


def blank_form(case: Case) -> Finding:
    """A form lacks a party's name and more, or lacks a great deal. An open date alone does not make one.

    Once it names two parties it has been filled in, however many of its options were left open.
    """
    if sum(bool(party.name) and party.confidence >= _SURELY_NAMED for party in case.once(found_parties)) > 1:
        return Finding.absent()
    signing = [at for words in _SIGNING if (at := fold(case.text).find(words)) >= 0]
    body = case.text[: min(signing, default=None)]
    gaps = [gap for gap in case.once(all_blanks) if gap.end <= len(body)]
    opening = [gap for gap in gaps if gap.start < _PREAMBLE]
    nameless = [
        gap
        for gap in opening
        if _PARTY_GAP.search(body[max(0, gap.start - 30) : gap.start]) or _NAMES_A_PARTY.search(gap.of(body))
    ]
    if (nameless and len(gaps) > 1) or (len(opening) >= _MANY_BLANKS):
        first = (nameless or opening)[0]
        line = sentence_at(case.text, first.start)
        span = Span(min(line.start, first.start), max(line.end, first.end))
        return Finding.of(Fact(State.DERIVED, True, span, 0.85 if nameless else 0.6))
    return Finding.absent()


FIELDS = (FieldSpec("blank_form", blank_form, in_opening=True, in_signatures=True),)
