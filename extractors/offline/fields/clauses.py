"""The fields of the `clauses` schema: one for each clause type in `clauses/cues.py`."""

from functools import partial
from typing import TYPE_CHECKING

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.cues import CUES
from clausebook.facts import REVIEW_BELOW, Fact, Finding, State

if TYPE_CHECKING:
    from clausebook.extractors.offline.clauses.candidates import ClauseCandidates

FIRST_FROM = 0.42
"""A missed clause costs more than a look, so the best candidate is kept, for review, even when doubtful."""


def clauses_of_type(name: str, case: Case) -> Finding:
    candidates = case.once(_candidates)
    facts = [
        Fact(State.DERIVED, span.of(case.text), span, round(confidence, 3))
        for rank, (span, confidence) in enumerate(candidates.of_type(name))
        if confidence >= (REVIEW_BELOW if rank else FIRST_FROM)
    ]
    if facts:
        return Finding.of_items(facts)
    return Finding([], (Fact(State.NOT_FOUND, reason=candidates.why_not_searched(name)),))


def _candidates(case: Case) -> "ClauseCandidates":
    # Imported here because the classifier needs numpy.
    from clausebook.extractors.offline.clauses.candidates import clause_candidates

    return clause_candidates(case.document)


FIELDS = tuple(FieldSpec(name, partial(clauses_of_type, name)) for name in CUES)
