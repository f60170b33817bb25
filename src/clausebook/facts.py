"""The plain types that pass between layers: what was found in a document, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self, TypeAlias

Json: TypeAlias = Any

REVIEW_BELOW = 0.5
"""A value with less confidence than this is kept, and listed for review."""

WAITS_FOR_REFRESH = "An upgrade added this field, and it has not been read yet. `run --refresh` reads it."

BY_A_PERSON = ("correction", "confirmation")
"""The origins of facts that a person gave."""


class State(StrEnum):
    FOUND = "found"
    DERIVED = "derived"
    NOT_STATED = "not_stated"
    NOT_FOUND = "not_found"
    BLANK = "blank"
    REDACTED = "redacted"
    CONFLICTING = "conflicting"
    UNVERIFIED = "unverified"
    FAILED = "failed"

    @property
    def supported(self) -> bool:
        """Whether a value in this state may enter a record."""
        return self in (State.FOUND, State.DERIVED)

    @property
    def is_gap(self) -> bool:
        """Whether the contract has a place for the value, which is unfilled or hidden."""
        return self in (State.BLANK, State.REDACTED)

    @property
    def unresolved(self) -> bool:
        """Whether this state keeps a record from being done."""
        return self in (State.CONFLICTING, State.UNVERIFIED, State.FAILED)


class Span(NamedTuple):
    """A stretch of a document's text, in code points. Quotes are only ever stored as spans."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Fact:
    """One value or list item with its evidence, or the reason why there is none."""

    state: State
    value: Json = None
    span: Span | None = None
    confidence: float | None = None
    reason: str | None = None
    pointer: str = ""
    """JSON Pointer from the field's value to this piece of it; empty for the whole value."""
    origin: str | None = None
    """What gave it. Engines leave this to the pipeline."""
    details: Json = None
    """What is known of it that the record has no place for, such as whom a risk works against."""


@dataclass(frozen=True, slots=True)
class Finding:
    """All that is known of one field in one document. `value` holds supported facts only."""

    value: Json
    facts: tuple[Fact, ...]

    @classmethod
    def of(cls, *facts: Fact) -> Self:
        """A single value, or the rival values of a conflict."""
        return cls(next((fact.value for fact in facts if fact.state.supported), None), facts)

    @classmethod
    def of_items(cls, items: Iterable[Fact], if_empty: State = State.NOT_FOUND) -> Self:
        """A list. Supported items come first, so that their pointers match the record."""
        ordered = sorted(items, key=lambda item: not item.state.supported)
        facts = tuple(replace(item, pointer=f"/{index}") for index, item in enumerate(ordered))
        return cls([fact.value for fact in facts if fact.state.supported], facts or (Fact(if_empty),))

    @classmethod
    def absent(cls, state: State = State.NOT_FOUND, reason: str | None = None) -> Self:
        return cls(None, (Fact(state, reason=reason),))

    @classmethod
    def held_back(cls, facts: Iterable[Fact], reason: str) -> Self:
        """Facts that were supported one by one, and still cannot enter the record."""
        doubted = (
            replace(fact, state=State.UNVERIFIED, confidence=None, reason=reason)
            if fact.state.supported
            else fact
            for fact in facts
        )
        return cls(None, tuple(doubted))

    @classmethod
    def outdated(cls, finding: "Finding", reason: str) -> Self:
        """A finding that answered another question, so that even "none" cannot be trusted."""
        supported = [fact for fact in finding.facts if fact.state.supported]
        return cls.held_back(supported, reason) if supported else cls.absent(State.UNVERIFIED, reason)

    @property
    def waits(self) -> bool:
        """Whether no engine has been asked for it yet, since that would have cost money."""
        return any(fact.reason == WAITS_FOR_REFRESH for fact in self.facts)

    @property
    def failed(self) -> bool:
        return any(fact.state is State.FAILED for fact in self.facts)

    @property
    def unresolved(self) -> bool:
        return any(fact.state.unresolved for fact in self.facts)


@dataclass(frozen=True)
class Convention:
    """An instruction that a person pinned. It may be limited to one schema or one field."""

    id: int
    text: str
    schema: str | None = None
    field: str | None = None

    def covers(self, field: str) -> bool:
        return self.field in (None, field)


class Status(StrEnum):
    """What became of a document under a schema."""

    DONE = "done"
    NEEDS_REVIEW = "needs_review"
    FAILED = "failed"
    PENDING = "pending"


def pointer_to(*steps: str | int) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def steps_of(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
