"""What the rules of either language conclude about a clause."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Binding:
    """One side must, or must not, do something."""

    side: str | None
    """The side's sign; None where the clause is passive and names nobody."""
    forbids: bool
    start: int
    """Where the clause begins in its sentence."""
    implied: bool = False
    """Whether the side was inferred, and not the clause's own subject."""
