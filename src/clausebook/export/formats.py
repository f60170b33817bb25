"""Exports one schema's results in the format that the file's name asks for. Writes CSV and JSONL itself."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from clausebook.errors import UsageError
from clausebook.export.display import CONTROLS, harmless, in_words, no_formula, within_a_cell
from clausebook.store.public.reader import SHEETS, Published
from clausebook.workspace import replacing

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


def export(results: Published, file: Path, table: str | None = None) -> str:
    """Returns what was written, in words."""
    kind = file.suffix.lower().removeprefix(".")
    if kind not in _WRITERS:
        raise UsageError(f"{file.name} must end in one of: {', '.join(f'.{each}' for each in _WRITERS)}.")
    if table and kind not in ("csv", "parquet"):
        raise UsageError("--table is for .csv and .parquet files, which hold one table each.")
    if table and table not in results.exported_tables():
        raise UsageError(
            f"There is no table {table} to export. Use one of: {', '.join(results.exported_tables())}."
        )
    with replacing(file) as draft:
        return _WRITERS[kind](results, table or SHEETS[0], draft)


def _xlsx(results: Published, _: str, file: Path) -> str:
    from clausebook.export.xlsx import write_workbook

    return ", ".join(f"{name} ({count:,})" for name, count in write_workbook(results, file).items())


def _csv(results: Published, table: str, file: Path) -> str:
    def cell(value: object) -> str:
        text = cell_text(value)
        return within_a_cell(no_formula(text)) if isinstance(value, str | list | dict) else text

    columns, rows = flat_sheet(results, table)
    count = 0
    # Without the byte-order mark, Excel reads the file in the system's code page and garbles Chinese.
    with file.open("w", encoding="utf-8-sig", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(map(cell, columns))
        for row in rows:
            writer.writerow(map(cell, row))
            count += 1
    return f"{table} ({count:,})"


def _jsonl(results: Published, _: str, file: Path) -> str:
    count = 0
    with file.open("w", encoding="utf-8", newline="\n") as out:
        for row in results.records():
            if row["record"] is not None:
                line = CONTROLS.sub(
                    lambda match: f"\\u{ord(match[0]):04x}", json.dumps(row, ensure_ascii=False)
                )
                # Some readers take these two for the end of a line.
                out.write(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n")
                count += 1
    lacking = results.without_a_record()
    return f"records ({count:,})" + (f"; files with no record, left out ({lacking:,})" if lacking else "")


def _parquet(results: Published, table: str, file: Path) -> str:
    return f"{table} ({results.write_parquet(table, file):,})"


def _ics(results: Published, _: str, file: Path) -> str:
    from clausebook.export.ics import write_calendar

    events, undated = write_calendar(results, file)
    return f"coming deadlines ({events:,})" + (f"; with no date, left out ({undated:,})" if undated else "")


_WRITERS: dict[str, Callable[[Published, str, Path], str]] = {
    "xlsx": _xlsx,
    "csv": _csv,
    "jsonl": _jsonl,
    "parquet": _parquet,
    "ics": _ics,
}


def _spread(row: Sequence[Any], members: Sequence[Sequence[str]]) -> list[Any]:
    cells: list[Any] = []
    for cell, names in zip(row, members, strict=True):
        cells += [(cell or {}).get(name) for name in names] if names else [cell]
    return cells
