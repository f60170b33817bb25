"""What every engine is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from clausebook.documents.document import Document
from clausebook.facts import Convention, Finding, Json, Span
from clausebook.messages import Reply, Request
from clausebook.text.dates import DateOrder

FILLED_BY = "x-filled-by"


@dataclass(frozen=True)
class Field:
    """A top-level property of a schema."""

    name: str
    definition: dict[str, Json]
    """Its JSON Schema, with `$ref` resolved."""
    required: bool = False

    @property
    def description(self) -> str:
        return str(self.definition.get("description", ""))

    @property
    def by_people(self) -> bool:
        """Only people fill it in: no engine is asked for it, and its values are no examples."""
        return self.definition.get(FILLED_BY) == "people"


@dataclass(frozen=True)
class Preferences:
    """The settings that change what a field's right value is."""

    own_parties: tuple[str, ...] = ()
    """The user's own organisations: never party B, unless the contract calls them that."""
    date_order: DateOrder | None = None
    """How to read 03/04/2024 where the document does not settle it."""


@dataclass(frozen=True)
class Recalled:
    """A note, or a correction as an example. It is dropped first when a request is short of room."""

    memory: int
    text: str
    field: str | None = None
    at: int | None = None
    """For an example: where this document has the passage that is like it."""
    correction: int | None = None

    @property
    def name(self) -> str:
        return f"memory {self.memory}" if self.correction is None else f"correction {self.correction}"


@dataclass(frozen=True)
class Task:
    """The fields still wanted from one document."""

    fields: Sequence[Field]
    known: Mapping[str, Finding] = field(default_factory=dict)
    """What is already held for this document, such as the `party_b` that `obligations` depends on."""
    conventions: Sequence[Convention] = ()
    goal: str = ""
    """What the schema says it is for."""
    excerpts: tuple[Span, ...] | None = None
    """For a focused reading, the only text to be read."""
    recalled: Sequence[Recalled] = ()


@dataclass(frozen=True)
class Progress:
    """How far the batch is. Counts only, so that a request does not grow with the batch."""

    finished: int = 0
    total: int = 0


@dataclass(frozen=True)
class Working:
    """The part of the state block that changes from request to request, all of one document."""

    step: str
    plan: str = ""
    key_facts: Mapping[str, Json] = field(default_factory=dict)
    findings: Sequence[str] = ()


class ModelCaller(Protocol):
    """Sends an engine's requests about one document, and keeps the replies."""

    def progress(self) -> Progress: ...

    def ask(self, request: Request, key: str, working: Working) -> Reply:
        """The model's reply, or the one kept under `key` by a run that did not finish."""

    def reject(self, key: str) -> None:
        """Mark a reply as bad, so that a later run does not take it for an answer."""


class Engine(Protocol):
    @property
    def name(self) -> str:
        """What a fact's `origin` shows."""

    @property
    def identity(self) -> str:
        """Part of a checkpoint's key, so that one engine's result is never reused for another."""

    @property
    def paid(self) -> bool:
        """Whether an outdated result is kept as stale, rather than redone."""

    def context(self, field: Field, conventions: Sequence[Convention]) -> str:
        """A digest of all else that bears on a field's result: revision, conventions and settings."""

    def check(self, task: Task) -> None:
        """Raise UsageError if the task cannot be done for any document."""

    def extract(self, document: Document, task: Task, caller: ModelCaller) -> dict[str, Finding]:
        """A finding for each of the task's fields."""
