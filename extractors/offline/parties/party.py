"""A party as either language's rules find it."""

from dataclasses import dataclass

from clausebook.facts import Span

WITHOUT_A_NAME = 0.6
"""The confidence in a party that is known only by its role."""


@dataclass(frozen=True)
class Party:
    name: str | None
    """None where the contract leaves it blank, or says only "the undersigned"."""
    aliases: tuple[str, ...]
    """What the contract calls it; the first is its role."""
    span: Span
    confidence: float
    blank: bool = False

    @property
    def role(self) -> str | None:
        return self.aliases[0] if self.aliases else None

    @property
    def label(self) -> str:
        """An unnamed party goes by its role."""
        return self.name or self.role or ""
