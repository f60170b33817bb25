"""Scores a built-in field's candidates with the shipped weights, and keeps, flags or leaves out the best."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.cues import (
    IN_A_SHORT_CONTRACT,
    OFF_TOPIC,
    Candidate,
    Mention,
    Ranker,
    candidates,
)
from clausebook.extractors.offline.ranker import SUREST, pooled
from clausebook.facts import REVIEW_BELOW, Fact, Finding, State

_MENTION_FROM = 0.3
"""A less likely value is not worth a reviewer's look."""
KEEP_FROM = 0.45
"""A less likely value is left out of the record."""
HAND_OVER_FROM = 0.8
"""A less likely value goes to review. Half is too low a bar for what nobody will read."""
_MISREAD = 0.5
"""How likely a value is at most, if its words were only partly understood."""
_OFF_TOPIC_SCORE = -5.0


@dataclass(frozen=True)
class Choice:
    mention: Mention
    probability: float
    rival: Mention | None = None
    """The next likeliest value, if it is likely enough to be named to a reviewer."""


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    """By ranker and feature. `python -m benchmarks.key_terms_training` makes the file."""
    text = resources.files(__package__).joinpath("key_term_weights.json").read_text("utf-8")
    return dict(json.loads(text))


def shipped_scores(ranker: Ranker, found: Sequence[Candidate]) -> list[float]:
    """A short contract has weights of its own: with few rivals, a faint cue is enough."""
    usual = shipped_weights()[ranker.name]
    for_short = shipped_weights().get(weights_for_short(ranker), usual)

    def score(each: Candidate) -> float:
        weights = for_short if IN_A_SHORT_CONTRACT in each.cues else usual
        return sum(weights.get(feature, 0.0) for feature in (*each.cues, *each.words))

    return [_OFF_TOPIC_SCORE if OFF_TOPIC in each.cues else score(each) for each in found]


def weights_for_short(ranker: Ranker) -> str:
    return f"{ranker.name}, {IN_A_SHORT_CONTRACT}"


def scored(case: Case, field: str, ranker: Ranker) -> tuple[list[Candidate], list[float]]:
    """The candidates and their scores, moved by what the field's examples taught."""
    learned = case.learned.get(field)
    lesson = learned.lessons.get((ranker.name,)) if learned else None
    found = candidates(case, ranker, off_topic_too=lesson is not None)
    scores = shipped_scores(ranker, found)
    if lesson:
        from clausebook.extractors.offline.lessons import shifted

        scores = shifted(scores, found, lesson)
    return found, scores


def choose(case: Case, field: str, ranker: Ranker) -> Choice | None:
    """The likeliest value, unless it is too unlikely to mention."""
    found, scores = scored(case, field, ranker)
    ranked, none = pooled([each.mention.value for each in found], scores)
    if not ranked or ranked[0][1] < _MENTION_FROM:
        return None
    (at, probability), *others = ranked
    rivals = (found[other].mention for other, chance in others if chance > (1 - probability) / 3)
    if none < 1 - HAND_OVER_FROM:  # It is surely stated, and only the choice between rivals is open.
        probability = max(probability, KEEP_FROM)
    return Choice(found[at].mention, probability, next(rivals, None))


def each_alone(case: Case, field: str, ranker: Ranker) -> list[Choice]:
    """For the items of a list, which are no rivals: each candidate is weighed against "none" alone."""
    pairs = zip(*scored(case, field, ranker), strict=True)
    return [Choice(each.mention, 1 - pooled([None], [score])[1]) for each, score in pairs]


def confidence(probability: float) -> float:
    """The probability itself for what can be handed over. The rest is scaled to below `REVIEW_BELOW`."""
    if probability < HAND_OVER_FROM:
        probability *= (REVIEW_BELOW - 0.01) / HAND_OVER_FROM
    return round(min(probability, SUREST), 2)


def finding(case: Case, choice: Choice | None) -> Finding:
    """A value, a blank, a redaction, a conflict, or nothing."""
    if choice is None:
        return Finding.absent()
    contract, mention = case.once(ContractText), choice.mention
    span = contract.quote(mention.start, mention.end)
    if choice.probability < KEEP_FROM:
        if mention.value is None:
            return Finding.absent()
        reason = "This passage may state it, but no value is clear."
        return Finding.of(Fact(State.NOT_FOUND, None, span, confidence(1 - choice.probability), reason))
    if "redacted" in mention.marks:
        return Finding.of(Fact(State.REDACTED, span=span, reason="This copy hides it."))
    if mention.value is None:
        return Finding.of(Fact(State.BLANK, span=span, reason="The form leaves this unfilled."))
    if mention.other is not None:
        readings = (mention.value, mention.other)
        return Finding.of(*(Fact(State.CONFLICTING, value, span, reason=mention.note) for value in readings))
    probability, doubt = choice.probability, mention.doubt
    if doubt:
        probability = min(probability, _MISREAD)
    elif probability < HAND_OVER_FROM and choice.rival and choice.rival.value is not None:
        words = " ".join(contract.text[choice.rival.start : choice.rival.end].split())
        doubt = f"The contract also has “{words}”, which may be meant instead."
    elif probability < HAND_OVER_FROM:
        doubt = "The quote may be about something else."
    state = State.DERIVED if "derived" in mention.marks else State.FOUND
    explained = " ".join(filter(None, (mention.note, doubt))) or None
    return Finding.of(Fact(state, mention.value, span, confidence(probability), explained))


def read(case: Case, field: str, ranker: Ranker) -> Finding:
    return finding(case, choose(case, field, ranker))


def derived(value: object, reason: str, *sources: Finding, doubt: str | None = None) -> Finding:
    """A value that is worked out from others. It cites the first, and is right only if all of them are."""
    facts = [source.facts[0] for source in sources]
    probability = _MISREAD if doubt else 1.0
    for fact in facts:
        probability *= fact.confidence or 1.0
    if not doubt and probability < HAND_OVER_FROM:
        doubt = "What it is worked out from is not certain."
    explained = " ".join(filter(None, (reason, doubt))) or None
    return Finding.of(Fact(State.DERIVED, value, facts[0].span, confidence(probability), explained))
