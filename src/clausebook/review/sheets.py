"""Tables for spreadsheets, which have no nested values."""

from collections.abc import Iterator, Sequence
from typing import Any

from clausebook.review.text import harmless
from clausebook.review.words import in_words
from clausebook.store.published import Published

FIRST_FIELD = 3
"""In the contracts sheet, the fields follow name, status and unresolved_fields."""


def flat_sheet(results: Published, name: str) -> tuple[list[str], Iterator[list[Any]]]:
    """An object gets a column for each member, so that an amount can be summed."""
    columns, rows = results.sheet(name)
    members = results.members(name)
    names = [
        f"{column}.{member}" if member else column for column in columns for member in members[column] or [""]
    ]
    return names, (_spread(row, [members[column] for column in columns]) for row in rows)


def cell_text(value: object) -> str:
    return harmless(value if isinstance(value, str) else in_words(value, "\n"))


def _spread(row: Sequence[Any], members: Sequence[Sequence[str]]) -> list[Any]:
    cells: list[Any] = []
    for cell, names in zip(row, members, strict=True):
        cells += [(cell or {}).get(name) for name in names] if names else [cell]
    return cells
