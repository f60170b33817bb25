"""Step 4: from scores to values with a confidence, each grounded as a language model's answer would be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clausebook.extractors.grounding.support import Slot, judge
from clausebook.extractors.offline.any_field.candidates import Candidate
from clausebook.extractors.offline.any_field.indexed import IndexedContract
from clausebook.extractors.offline.any_field.model_outputs import Floats
from clausebook.extractors.offline.any_field.questions import Kind, Question
from clausebook.extractors.offline.any_field.rank import Table, group_of
from clausebook.extractors.offline.ranker import SUREST, pooled
from clausebook.extractors.validation import allows
from clausebook.facts import REVIEW_BELOW, Fact, State
from clausebook.text.blanks import redactions
from clausebook.text.durations import DurationMention, durations
from clausebook.text.money import AmountMention, amounts

KEEP_FROM = 0.3
"""A less likely value is left out. Between this and `REVIEW_BELOW` it is kept, and goes to review."""
_ITEM_SHARE = 0.15
"""A list's items are rivals in the ranking, so each needs only this share of the best one's probability."""
_UNTAUGHT_POWER, _UNTAUGHT_QUANTITY_FROM = 2, 0.5
"""The shipped weights are too sure of a field that they have not met: under 0.7, most of its values are wrong."""


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    probability: float


def choose(
    table: Table, scores: Floats, question: Question, many: bool = False
) -> tuple[list[Choice], float]:
    """The values to keep, the likeliest first, and the probability that the contract states none."""
    kept, none = _likeliest(table, scores, question, many)
    if table.taught:
        return kept, none
    return [Choice(choice.candidate, choice.probability**_UNTAUGHT_POWER) for choice in kept], none


def _likeliest(table: Table, scores: Floats, question: Question, many: bool) -> tuple[list[Choice], float]:
    likeliest, none = pooled([candidate.value for candidate in table.candidates], scores.tolist())
    ranked = [Choice(table.candidates[at], probability) for at, probability in likeliest]
    allowed = [
        choice
        for choice in ranked[:30]
        if choice.candidate.value is None or allows(question.form, choice.candidate.value)
    ]
    if not allowed:
        return [], none
    best = allowed[0]
    if many or question.kind is Kind.CLAUSE:
        # Several passages or items can be right at once, so each is weighed against "none" more than the rest.
        kept: list[Choice] = []
        for choice in allowed if many else [best]:
            rivals = max(best.probability - choice.probability if many else 1 - none - choice.probability, 0)
            chance = choice.probability / max(choice.probability + none + rivals / 3, 1e-9)
            overlaps = any(_overlap(choice.candidate, other.candidate) for other in kept)
            if chance >= KEEP_FROM and choice.probability >= _ITEM_SHARE * best.probability and not overlaps:
                kept.append(Choice(choice.candidate, chance))
        return kept, none
    least = max(KEEP_FROM, none) if question.kind is Kind.YES_OR_NO else KEEP_FROM
    if not table.taught and group_of(question) == "quantity":
        least = _UNTAUGHT_QUANTITY_FROM
    # Rivals that differ only in where they start or end agree that the answer is there.
    support = sum(
        choice.probability
        for choice in allowed
        if choice is best or _overlap(choice.candidate, best.candidate)
    )
    return [best] if support >= least else [], none


def grounded(contract: IndexedContract, question: Question, choice: Choice) -> Fact:
    candidate = choice.candidate
    quote = candidate.quote or contract.passages[candidate.passage].span
    if candidate.value is None:
        struck_out = redactions(candidate.span.of(contract.text))
        return Fact(State.REDACTED if struck_out else State.BLANK, span=quote)
    value = candidate.value["amount"] if isinstance(candidate.value, dict) else candidate.value
    slot = Slot(question.name, question.form, question.description)
    verdict = judge(value, slot, quote, contract.evidence)
    doubt = _doubt(contract, question, candidate)
    surest = REVIEW_BELOW - 0.05 if doubt else SUREST
    confidence = round(min(choice.probability, surest), 2) if verdict.state.supported else None
    shown = None if verdict.state is State.BLANK else candidate.value
    return Fact(verdict.state, shown, verdict.span, confidence, verdict.reason or doubt)


def doubtful_none(contract: IndexedContract, table: Table, scores: Floats, none: float) -> Fact:
    """No value is likely enough to keep, and yet the contract probably states one."""
    nearest = contract.passages[table.candidates[int(np.argmax(scores))].passage].span
    return Fact(
        State.NOT_FOUND, None, nearest, round(none, 2), "This passage may state it, but no value is clear."
    )


def _doubt(contract: IndexedContract, question: Question, candidate: Candidate) -> str | None:
    """Why a sum or a period may have been read only in part."""
    start = candidate.span.start - contract.passages[candidate.passage].span.start
    found: Sequence[AmountMention | DurationMention] = ()
    if question.kind is Kind.SUM:
        found = contract.mentions(amounts, candidate.passage)
    elif question.kind is Kind.DURATION:
        found = contract.mentions(durations, candidate.passage)
    return next((mention.doubt for mention in found if mention.start == start), None)


def _overlap(one: Candidate, other: Candidate) -> bool:
    whole = one.span == other.span and one.value != other.value and not one.source and not other.source
    return not whole and one.span.start < other.span.end and other.span.start < one.span.end
