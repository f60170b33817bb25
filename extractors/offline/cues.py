"""Weighs each mention of a value by the cues around it, and turns the best into a finding."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from clausebook.extractors.offline.contract_text import HAS_HAN, ContractText
from clausebook.facts import Fact, Finding, Json, State
from clausebook.text.blanks import redactions

ENOUGH = 3.0
"""The score below which a candidate is not an answer. Every cue's weight is set against it."""


@dataclass(frozen=True)
class Mention:
    """A value, or the blank left for one, at a place in the tidied text."""

    start: int
    end: int
    value: Json = None
    other: Json = None
    """A second reading that the text does not rule out."""
    marks: frozenset[str] = frozenset()
    """What is known of it beyond its sentence, such as "preamble"."""
    note: str | None = None


class Context:
    """The folded words around a mention."""

    def __init__(self, contract: ContractText, mention: Mention) -> None:
        first, last = contract.sentence(mention.start, mention.end)
        self.marks = mention.marks
        self.before = contract.low[max(first, mention.start - 400) : mention.start]
        self.near = self.before[-90:]
        self.words = contract.low[mention.start : mention.end]
        self.after = contract.low[mention.end : min(last, mention.end + 300)]
        self.sentence = self.before + self.words + self.after
        self.heading = contract.low[max(0, first - 50) : min(first + 40, mention.start)]


@dataclass(frozen=True)
class Cue:
    """A named piece of evidence. It holds when every part that is given holds."""

    name: str
    weight: float
    before: str = ""
    """Found in the sentence before the mention."""
    just_before: str = ""
    """Ends where the mention starts."""
    just_after: str = ""
    """Starts where the mention ends."""
    after: str = ""
    sentence: str = ""
    heading: str = ""
    """Found around the start of the sentence."""
    words: str = ""
    """Found in the mention itself."""
    mark: str = ""
    unless_mark: str = ""

    def holds(self, context: Context) -> bool:
        if (self.mark and self.mark not in context.marks) or self.unless_mark in context.marks:
            return False
        for part, pattern in self._patterns:  # noqa: SIM110 - a generator here costs as much as the search
            if not pattern.search(getattr(context, part)):
                return False
        return True

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        parts = (
            ("words", self.words),
            ("after", self.just_after and rf"\A(?:{self.just_after})"),
            ("near", self.just_before and rf"(?:{self.just_before})\Z"),
            ("heading", self.heading),
            ("after", self.after),
            ("before", self.before),
            ("sentence", self.sentence),
        )
        return [(part, re.compile(pattern)) for part, pattern in parts if pattern]


@dataclass(frozen=True)
class FieldCues:
    """The cues for one field, by language. A mention whose sentence lacks `topic` is not weighed."""

    topic: str
    english: Sequence[Cue]
    chinese: Sequence[Cue]


@dataclass(frozen=True)
class Candidate:
    mention: Mention
    score: float
    cues: frozenset[str] = field(default_factory=frozenset)


def rank(contract: ContractText, mentions: Iterable[Mention], rules: FieldCues) -> list[Candidate]:
    """The mentions with any evidence for them, best first; the earlier wins a tie."""
    topic = re.compile(rules.topic)
    candidates = []
    for mention in sorted(mentions, key=lambda mention: mention.start):
        context = Context(contract, mention)
        if topic.search(context.sentence) or topic.search(context.heading):
            cues = rules.chinese if HAS_HAN.search(context.near + context.words) else rules.english
            held = [cue for cue in cues if cue.holds(context)]
            score = sum(cue.weight for cue in held)
            if score > 0:
                candidates.append(Candidate(mention, score, frozenset(cue.name for cue in held)))
    return sorted(candidates, key=lambda candidate: -candidate.score)


def hidden(contract: ContractText, before: str = "", after: str = "") -> Iterator[Mention]:
    """The redactions that have these words just before or just after them. The words are taken in."""
    low, marks = contract.low, frozenset({"redacted"})
    for start, end in redactions(contract.text):
        if unit := after and re.compile(after).match(low, end):
            yield Mention(start, unit.end(), marks=marks)
        elif sign := before and re.compile(rf"(?:{before})\Z").search(low, max(0, start - 40), start):
            yield Mention(sign.start(), end, marks=marks)


def confidence(score: float, rival: float = 0.0) -> float:
    """0.5 at a score of `ENOUGH`, and 0.9 three points above it. A close second candidate lowers it."""
    odds_against = math.exp(0.75 * (ENOUGH - score))
    if rival >= ENOUGH:
        odds_against += 0.8 * math.exp(rival - score)
    return round(min(0.98, 1 / (1 + odds_against)), 2)


def best(candidates: Sequence[Candidate]) -> Candidate | None:
    return candidates[0] if candidates and candidates[0].score >= ENOUGH else None


def decide(contract: ContractText, candidates: Sequence[Candidate]) -> Finding:
    """The best candidate as a finding: a value, a blank, a conflict, or nothing."""
    if not (winner := best(candidates)):
        return Finding.absent()
    mention = winner.mention
    span = contract.quote(mention.start, mention.end)
    if "redacted" in mention.marks:
        return Finding.of(Fact(State.REDACTED, span=span, reason="This copy hides it."))
    if mention.value is None:
        return Finding.of(Fact(State.BLANK, span=span, reason="The form leaves this unfilled."))
    if mention.other is not None:
        readings = (mention.value, mention.other)
        return Finding.of(*(Fact(State.CONFLICTING, value, span, reason=mention.note) for value in readings))
    rival = next((c.score for c in candidates if c.mention.value not in (mention.value, None)), 0.0)
    state = State.DERIVED if "derived" in mention.marks else State.FOUND
    return Finding.of(Fact(state, mention.value, span, confidence(winner.score, rival), mention.note))
