"""What the rules of either language conclude about a clause."""

from dataclasses import dataclass

# One sign stands for each side in a masked sentence, whatever the contract calls it.
B, OTHER, BOTH, NEITHER = "Ⓑ", "Ⓐ", "Ⓜ", "Ⓝ"
SIGN = f"[{B}{OTHER}{BOTH}{NEITHER}]"


@dataclass(frozen=True, slots=True)
class Binding:
    """One side must, or must not, do something."""

    side: str | None
    """The side's sign; None where the clause is passive and names nobody."""
    forbids: bool
    start: int = 0
    """Where the clause begins in its sentence."""
    implied: bool = False
    """Whether the side was inferred, and not the clause's own subject."""
