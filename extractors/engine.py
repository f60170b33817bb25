"""What every engine is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from clausebook.facts import Finding, Json

DateOrder = Literal["dmy", "mdy"]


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


@dataclass(frozen=True)
class Convention:
    """An instruction that a person pinned. It may be limited to one schema or one field."""

    id: int
    text: str
    schema: str | None = None
    field: str | None = None


@dataclass(frozen=True)
class Preferences:
    """The settings that change what a field's right value is."""

    own_parties: tuple[str, ...] = ()
    """The user's own organisations: never party B, unless the contract calls them that."""
    date_order: DateOrder | None = None
    """How to read 03/04/2024 where the document does not settle it."""


@dataclass(frozen=True)
class Task:
    """The fields still wanted from one document."""

    fields: Sequence[Field]
    known: Mapping[str, Finding] = field(default_factory=dict)
    """What is already held for this document, such as the `party_b` that `obligations` depends on."""
    conventions: Sequence[Convention] = ()
