"""A sheet as plain data, and a term as the cell that shows it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from clausebook.export.display import harmless, shortened
from clausebook.export.words import value_in_words
from clausebook.facts import BY_A_PERSON, REVIEW_BELOW, WAITS_FOR_REFRESH, Json, State
from clausebook.families.terms import Term

LONGEST = 300
MOST_LINES = 8
NO_VALUE = {
    State.FAILED: "failed",
    State.CONFLICTING: "unclear",
    State.UNVERIFIED: "unclear",
    State.REDACTED: "hidden in this copy",
    State.BLANK: "left blank",
    State.NOT_FOUND: "not found",
    State.NOT_STATED: "not stated",
}
"""What is shown in place of a value, worst first."""
_NOT_READ = "not read"
PLACEHOLDERS = frozenset({*NO_VALUE.values(), _NOT_READ})
_FIRST_YEAR = 1901


class Look(Enum):
    PLAIN = auto()
    CHECKED = auto()
    ABSENT = auto()
    UNCLEAR = auto()
    FAILED = auto()
    HIGH = auto()
    MEDIUM = auto()
    LOW = auto()
    TITLE = auto()
    SECTION = auto()
    HEADING = auto()
    NOTE = auto()


LEVELS = {"high": Look.HIGH, "medium": Look.MEDIUM, "low": Look.LOW}


class Cell(NamedTuple):
    value: str | float | date | None = None
    look: Look = Look.PLAIN
    doubted: bool = False
    opens: str | None = None
    """The path of the file that it links to."""

    @property
    def needs_a_look(self) -> bool:
        return self.doubted or self.look in (Look.UNCLEAR, Look.FAILED)


@dataclass(frozen=True)
class Sheet:
    name: str
    widths: Sequence[int]
    rows: Sequence[Sequence[Cell]]
    headings: Sequence[str] = ()
    hidden: bool = False


def text(words: str | None, look: Look = Look.PLAIN, doubted: bool = False) -> Cell:
    """Never a wall of text."""
    lines = harmless(words or "").splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [f"and {len(lines) - MOST_LINES + 1} more…"]
    return Cell(shortened("\n".join(lines), LONGEST) or None, look, doubted)


def value_cell(value: Json, look: Look = Look.PLAIN, doubted: bool = False) -> Cell:
    if type(value) in (int, float) and abs(value) < 1e15:
        return Cell(value, look, doubted)
    if isinstance(value, str) and len(value) == len("2000-01-01") and value[4] == value[7] == "-":
        with suppress(ValueError):
            value = date.fromisoformat(value)
    if isinstance(value, date) and value.year >= _FIRST_YEAR:
        return Cell(value, look, doubted)
    return text(value_in_words(value, "\n"), look, doubted)


def term_cell(term: Term, value: Json, status: str) -> Cell:
    """`value` is the term's, or one member of it. `status` is the contract's, for a term that was not read."""
    if not term or any(each.reason == WAITS_FOR_REFRESH for each in term):
        return Cell("failed", Look.FAILED) if status == "failed" else Cell(_NOT_READ, Look.ABSENT)
    checked = all(each.origin in BY_A_PERSON for each in term)
    if value not in (None, []):
        shown = value_cell(
            value, Look.CHECKED if checked else Look.PLAIN, any(each.in_doubt for each in term)
        )
        # A code such as P2D or acme_eu only looks like a period or a database name.
        quoted = isinstance(value, str) and any(value in (each.quote.text or "") for each in term)
        return shown._replace(value=text(value).value) if quoted and isinstance(shown.value, str) else shown
    of_a_member = State.NOT_STATED if checked else State.NOT_FOUND
    state = next((worst for worst in NO_VALUE if any(each.state is worst for each in term)), of_a_member)
    if state.unresolved:
        return Cell(NO_VALUE[state], Look.FAILED if state is State.FAILED else Look.UNCLEAR)
    weak = any(each.confidence is not None and each.confidence < REVIEW_BELOW for each in term)
    return Cell(NO_VALUE[state], Look.CHECKED if checked else Look.ABSENT, weak)
