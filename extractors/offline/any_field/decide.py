"""Step 4: from scores to values with a confidence, each grounded as a language model's answer would be."""

import math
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
"""A less likely value is left out. Between this and the bar it is kept, and goes to review."""
_ITEM_SHARE = 0.15
"""A list's items are rivals in the ranking, so each needs only this share of the best one's probability."""
_KEEP_FROM = {("quantity", False): 0.4, ("text", False): 0.25, ("clause", True): 0.4}
"""Where it differs, by the group and whether the field has examples."""
NONE_BAR = 0.65
"""A less likely "none" goes to review."""
_BARS = {"quantity": 0.9, "text": 0.7, "name": 0.9, "clause": 0.9, "yes_or_no": 0.9, "choice": 0.95}
"""The probability from which a value needs no review. The ranker is too sure of fields that it has not met."""
_HIGHEST_BAR = 0.999
_WRONG_SHARE = 0.1


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    probability: float


def bar_for(question: Question, held_out: Sequence[tuple[float, bool]] = ()) -> float:
    """The probability from which a value needs no review.

    `held_out` has the probability of each value read from an example that was left out, and whether it was right.
    The bar rises until nine in ten of those above it are right.
    """
    bar = _BARS[group_of(question)]
    for probability, _ in sorted(each for each in held_out if each[0] >= bar):
        above = [right for other, right in held_out if other >= probability]
        if above.count(False) <= _WRONG_SHARE * len(above):
            break
        bar = min(probability + (1 - probability) / 10, _HIGHEST_BAR)
    return bar


def choose(
    table: Table, scores: Floats, question: Question, many: bool = False
) -> tuple[list[Choice], float]:
    """The values to keep, the likeliest first, and the probability that the contract states none."""
    likeliest, none = pooled([candidate.value for candidate in table.candidates], scores.tolist())
    ranked = [Choice(table.candidates[at], probability) for at, probability in likeliest]
    allowed = [
        choice
        for choice in ranked[:30]
        if choice.candidate.value is None or allows(question.form, choice.candidate.value)
    ]
    if not allowed:
        return [], none
    best, least = allowed[0], _KEEP_FROM.get((group_of(question), table.taught), KEEP_FROM)
    if many or question.kind is Kind.CLAUSE:
        # Several passages or items can be right at once, so each is weighed against "none" more than the rest.
        kept: list[Choice] = []
        for choice in allowed if many else [best]:
            rivals = max(best.probability - choice.probability if many else 1 - none - choice.probability, 0)
            chance = choice.probability / max(choice.probability + none + rivals / 3, 1e-9)
            overlaps = any(_overlap(choice.candidate, other.candidate) for other in kept)
            if chance >= least and choice.probability >= _ITEM_SHARE * best.probability and not overlaps:
                kept.append(Choice(choice.candidate, chance))
        return kept, none
    if question.kind is Kind.YES_OR_NO:
        least = max(least, none)
    # Rivals that differ only in where they start or end agree that the answer is there.
    support = sum(
        choice.probability
        for choice in allowed
        if choice is best or _overlap(choice.candidate, best.candidate)
    )
    return [best] if support >= least else [], none


def grounded(contract: IndexedContract, question: Question, choice: Choice, bar: float | None = None) -> Fact:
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
    sure = min(_confidence(choice.probability, bar or bar_for(question)), surest)
    confidence = sure if verdict.state.supported else None
    shown = None if verdict.state is State.BLANK else candidate.value
    return Fact(verdict.state, shown, verdict.span, confidence, verdict.reason or doubt)


def doubtful_none(contract: IndexedContract, table: Table, scores: Floats, none: float) -> Fact:
    """No value is likely enough to keep, and yet the contract probably states one."""
    nearest = contract.passages[table.candidates[int(np.argmax(scores))].passage].span
    confidence = _confidence(none, NONE_BAR)
    return Fact(
        State.NOT_FOUND, None, nearest, confidence, "This passage may state it, but no value is clear."
    )


def _confidence(probability: float, bar: float) -> float:
    """The probability with its odds divided by the bar's, so that the bar falls on `REVIEW_BELOW`."""
    odds, against = probability * (1 - bar), (1 - probability) * bar
    return max(math.floor(100 * odds / (odds + against)) / 100, 0.01)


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
