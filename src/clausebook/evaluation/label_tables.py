"""Reads a table of labels, CSV or XLSX, as people save it: a row for each file and a column for each field."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clausebook.errors import UsageError
from clausebook.export.xlsx_reading import saved_sheets

_FILE_COLUMNS = ("file", "path", "filename", "file_name", "文件", "文件名", "name", "document", "contract")
_MOST_TITLE_ROWS = 20

_Lines = Sequence[tuple[str, list[str]]]
"""Each row's place, and its cells."""


class Row(NamedTuple):
    place: str
    file: str
    cells: dict[str, str]


def column_key(name: str) -> str:
    """`Governing Law` heads the column of `governing_law`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def csv_rows(text: str, path: Path) -> list[Row]:
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(f"{path}, line {reader.line_num}", [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num} is not CSV ({error}).") from None
        if (rows := _below_the_header(lines, path)) is not None:
            return rows
    raise UsageError(f'{path} is neither JSONL, nor a CSV with a "file" column and a column for each field.')


def xlsx_rows(data: bytes, path: Path) -> list[Row]:
    """Those of the first visible sheet that has a header."""
    for sheet in saved_sheets(data, path).values():
        if sheet.is_visible and (rows := _below_the_header([*sheet.lines()], path)) is not None:
            return rows
    raise UsageError(f'No sheet of {path} has a "file" column and a column for each field.')


def _below_the_header(lines: _Lines, path: Path) -> list[Row] | None:
    """None if there is no header. A spreadsheet may have a title above it."""
    for index, (_, header) in enumerate(lines[:_MOST_TITLE_ROWS]):
        names = [column_key(cell) for cell in header]
        key = next((names.index(name) for name in _FILE_COLUMNS if name in names), None)
        if key is not None and sum(map(bool, names)) > 1:
            if repeated := [
                cell for cell, name in zip(header, names, strict=True) if name and names.count(name) > 1
            ]:
                raise UsageError(f"{path} has the column {repeated[0]} twice.")
            filled = [(place, cells) for place, cells in lines[index + 1 :] if any(cells) and cells != header]
            return [_row(place, cells, header, key) for place, cells in filled]
    return None


def _row(place: str, cells: list[str], header: list[str], key: int) -> Row:
    named = header + [""] * (len(cells) - len(header))
    if len(cells) > len(header) and any(cell for name, cell in zip(named, cells, strict=True) if not name):
        raise UsageError(f"{place} has more cells than the header. Put quotes around a value with a comma.")
    cells = cells + [""] * (len(header) - len(cells))
    if not cells[key]:
        raise UsageError(f"{place} names no file.")
    columns = enumerate(zip(header, cells, strict=False))
    return Row(place, cells[key], {name: cell for at, (name, cell) in columns if name and at != key})
