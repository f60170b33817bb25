"""The facts that deadlines and amendments are worked out from."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from clausebook.facts import Json, State


class Input(NamedTuple):
    field: str
    value: Json = None
    """None unless it is supported."""
    state: State = State.NOT_FOUND
    origin: str | None = None
    confidence: float | None = None
    reason: str | None = None
    quote: str | None = None
    page: int | None = None
    clause: str | None = None
    lead_in: str | None = None
    lead_out: str | None = None

    @property
    def corrected(self) -> bool:
        return self.origin == "correction"

    @property
    def day(self) -> date | None:
        try:
            return date.fromisoformat(self.value)
        except (TypeError, ValueError):
            return None


@dataclass(slots=True)
class Contract:
    path: str
    name: str
    schema: str
    status: str
    stale: bool
    partly_read: bool
    text_sha: str
    inputs: dict[str, Input] = field(default_factory=dict)
    parties: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> Input:
        return self.inputs.get(name) or Input(name)
