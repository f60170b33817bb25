"""What is read from a document that changes another: which contract it means, and what it changes."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from clausebook.facts import Json

IN_FORCE = "in force"
"""The schema under which `corrections` keeps what people say of a family. No schema can have this name."""
BASE = "base"
ENDED = "ended"
"""Beside a contract's fields, people can correct these two: what a file amends, and a contract's last day."""
BY_A_MODEL = "amendment_changes"
"""The field in which a model gives its reading of an amendment."""


class Kind(StrEnum):
    AMENDMENT = "amendment"
    RESTATEMENT = "restatement"
    TERMINATION = "termination"
    ASSIGNMENT = "assignment"
    RELATED = "related"
    """A statement of work or a schedule. It is made under a contract, and changes no term."""


@dataclass(frozen=True, slots=True)
class Recital:
    """What a document says of itself, and of the contract that it belongs to."""

    kind: Kind
    number: int | None = None
    day: date | None = None
    """When it takes effect."""
    titles: tuple[str, ...] = ()
    days: tuple[date, ...] = ()
    """The dates that it gives for earlier contracts, the first named first."""
    references: tuple[str, ...] = ()
    """Contract numbers."""
    text: str = ""
    """Its opening, less the sentences about contracts that it leaves alone."""
    heading: str = ""
    months: tuple[str, ...] = ()
    """Such as 2024-03, where it gives no day for the contract."""
    of_a_subsidiary: bool = False
    """By its title, it amends a statement of work or an order, and not the contract over that."""


class Action(StrEnum):
    SET = "set"
    INCREASE = "increase"
    DECREASE = "decrease"
    REPLACE = "replace"
    """The words `old` give way to the words `value`."""
    REWRITE = "rewrite"
    """The clauses `sections` give way to the text `value`, which is empty if they are deleted."""
    REDACTED = "redacted"
    UNCLEAR = "unclear"


class Quote(NamedTuple):
    text: str | None = None
    start: int | None = None
    end: int | None = None
    page: int | None = None
    clause: str | None = None

    def overlaps(self, other: "Quote") -> bool:
        return (self.start or 0) < (other.end or 0) and (other.start or 0) < (self.end or 0)


_NO_QUOTE = Quote()


@dataclass(frozen=True, slots=True)
class Change:
    action: Action
    field: str | None
    """None where only the contract that is changed can tell."""
    value: Json = None
    quote: Quote = _NO_QUOTE
    old: str | None = None
    sections: tuple[str, ...] = ()
    since: date | None = None
    """By default, the amendment's own day."""
    until: date | None = None
    """The last day of a change that is for a time."""
    partial: bool = False
    """It is for one product, site or loan, and not for the whole contract."""
    tentative: bool = False
    """Its words may be of another matter. It counts if it names the base's clause for the term, or its value."""
    with_the_extension: bool = False
    """It applies from the day after the old end."""
    doubt: str | None = None
    origin: str = "offline"
