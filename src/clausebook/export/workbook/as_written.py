"""The hidden sheet that tells a person's edits from values that have since changed in the workspace.

It holds a short hash of each cell as it was written, and no contract text.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from clausebook.digest import digest
from clausebook.export.workbook.cells import Cell, Sheet
from clausebook.export.xlsx_reading import as_typed
from clausebook.store.public.portfolio import Portfolio

NAME = "As written"
_VERSION = "Clausebook workbook 1"
_LENGTH = 8


@dataclass(frozen=True)
class AsWritten:
    day: date
    schema: str | None
    headings: list[str]
    rows: dict[str, list[str]]
    """The marks of each row's cells, by the mark of its location."""
    other_sheets: dict[str, str]

    @classmethod
    def read(cls, lines: Sequence[Sequence[str]]) -> "AsWritten":
        """Raises ValueError if this is not what `sheet` wrote."""
        (version, day, about, *_), headings, *rows = lines
        if version != _VERSION:
            raise ValueError(version)
        schema, other_sheets = json.loads(about)
        marks = {row[0]: row[1].split() for row in rows}
        return cls(date.fromisoformat(day), schema, [*filter(None, headings)], marks, other_sheets)


def sheet(results: Portfolio, contracts: Sheet, others: Sequence[Sheet]) -> Sheet:
    marks = {each.name: mark_of_sheet([each.headings, *map(_typed, each.rows)]) for each in others}
    about = json.dumps([None if results.every_schema else results.schema, marks])
    lines = [[_VERSION, results.today.isoformat(), about], contracts.headings]
    for row in map(_typed, contracts.rows):
        lines.append([digest(row[-1]), " ".join(map(mark, row))])
    return Sheet(NAME, (), [[*map(Cell, line)] for line in lines], hidden=True)


def mark(typed: str) -> str:
    """Spreadsheet programs change white space as they save."""
    return digest(" ".join(typed.split()))[:_LENGTH]


def mark_of_sheet(rows: Iterable[Sequence[str]]) -> str:
    """The same however the rows are sorted."""
    return digest(sorted(mark(" ".join(row)) for row in rows if any(row)))


def _typed(row: Sequence[Cell]) -> list[str]:
    return [as_typed(cell.value) for cell in row]
