"""What a run reports when it ends, and what a dry run expects of it."""

from dataclasses import dataclass
from pathlib import Path

from clausebook.facts import Json


@dataclass(frozen=True)
class Failure:
    path: str
    name: str
    reason: str


@dataclass(frozen=True)
class Proposal:
    """An organisation that is likely the user's own. `clausebook own NAME` accepts it."""

    name: str
    contracts: int
    """How many it is a party to."""
    of: int
    """How many have parties."""


@dataclass(frozen=True)
class ValueChange:
    name: str
    """The file's."""
    old: Json
    new: Json


@dataclass(frozen=True)
class Learning:
    """A field that the offline engine read with its examples, and what that changed."""

    field: str
    examples: int
    changed: int
    """Contracts whose value is now another."""
    first_changes: tuple[ValueChange, ...]


@dataclass(frozen=True)
class TermChange:
    field: str
    old: Json
    new: Json
    in_doubt: bool


@dataclass(frozen=True)
class Amended:
    """An amendment that is new in this run, and what it changed."""

    name: str
    base: str | None
    """The base's file name. None if it was not found, or is not clear."""
    changes: tuple[TermChange, ...]
    ends_it: bool = False
    clauses: tuple[str, ...] = ()
    """The numbers of the base's clauses that it edits."""


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What a run did. `done`, `needs_review`, `failed` and `pending` add up to `documents`."""

    run_id: int
    schema: str
    model: str
    documents: int
    done: int
    needs_review: int
    failed: int
    pending: int
    reused: int
    """Documents that were served wholly from checkpoints."""
    stale: int
    removed: int
    failures: tuple[Failure, ...]
    stopped: str | None
    """Why the run stopped early, if it did."""
    calls: int
    unanswered: int
    """Calls that timed out or were interrupted. They may be billed, and are in no other figure."""
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    """US dollars; None where the model's price is unknown."""
    seconds: float
    results: Path
    proposal: Proposal | None = None
    learned: tuple[Learning, ...] = ()
    amended: tuple[Amended, ...] = ()
    """The first 20 of `new_amendments`."""
    new_amendments: int = 0
    moved: int = 0
    """Files whose rows followed them here from another folder."""
    weak_values: int = 0
    """Values of low confidence under this schema, in fields that an answer in `review` would teach."""
    added_columns: "Summary | None" = None
    """The run that followed, for the columns that were added in the review app. It has its own counts and cost."""

    @property
    def ok(self) -> bool:
        followed = self.added_columns is None or self.added_columns.ok
        return not (self.failed or self.pending) and self.stopped is None and followed


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What a run would do. `to_extract`, `reused` and `unreadable` add up to `documents`."""

    schema: str
    model: str
    documents: int
    to_extract: int
    reused: int
    unreadable: int
    calls: int
    """Without repairs and retries."""
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    """US dollars; None where the model's price is unknown."""
    most_tokens: int
    """What those calls take if every reply is as long as it may be."""
    most_cost: float | None
