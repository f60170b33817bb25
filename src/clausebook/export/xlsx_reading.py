"""Reads a workbook's cells as the text that a person would have typed."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from clausebook.errors import UsageError


@dataclass(frozen=True)
class SavedSheet:
    _values: Any
    _formulas: Any
    _file: Path

    @property
    def is_visible(self) -> bool:
        return bool(self._values.sheet_state == "visible")

    def lines(self) -> Iterator[tuple[str, list[str]]]:
        """Each row's place, and its cells."""
        place = f"{self._file}, sheet {self._values.title}"
        # A value that is merged down a column is that of each of its rows.
        tops = {
            (row, merged.min_col): merged.start_cell
            for merged in self._values.merged_cells.ranges
            for row in range(merged.min_row, merged.max_row + 1)
        }
        for number, row in enumerate(self._values.iter_rows(), 1):
            cells = [tops.get((number, column), cell) for column, cell in enumerate(row, 1)]
            for cell in cells:
                # A formula that gives empty text is stored as a string; one that was never worked out is not.
                blank = cell.value is None and cell.data_type == "n"
                if blank and self._formulas[cell.coordinate].data_type == "f":
                    raise UsageError(
                        f"{place}, cell {cell.coordinate} has a formula with no value. Mend it in a spreadsheet "
                        "program, and save the file again."
                    )
            yield f"{place}, row {number}", [as_typed(cell.value, cell.number_format) for cell in cells]


def saved_sheets(data: bytes, path: Path) -> dict[str, SavedSheet]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which are not read.
            values, formulas = (load_workbook(io.BytesIO(data), data_only=flag) for flag in (True, False))
    except Exception as error:  # zipfile, the XML parser and openpyxl share no narrower class.
        raise UsageError(f"{path} is not a workbook that can be read ({error}). Save it as XLSX.") from None
    return {sheet.title: SavedSheet(sheet, formulas[sheet.title], path) for sheet in values.worksheets}


def as_typed(value: object, number_format: str = "") -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        is_percent = number_format.endswith("%") and not number_format.endswith("\\%")
        number = Decimal(f"{value:.15g}") * (100 if is_percent else 1)
        return f"{number.normalize():f}{'%' * is_percent}"
    return "" if value is None else str(value).strip()
