"""The Excel export."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from clausebook.export.display import within_a_cell
from clausebook.export.formats import FIRST_FIELD, cell_text, flat_sheet
from clausebook.store.public.reader import SHEETS, Published

MOST_ROWS = 1_048_575
_FIRST_YEAR = 1901
_MOST_DIGITS = 15
_SAMPLE = 200
_WIDEST = 60
_AMBER: dict[str, object] = {"bg_color": "#FDF0CF", "font_color": "#7A4B00"}
_STYLES: dict[str, dict[str, object]] = {
    "header": {"bold": True, "bg_color": "#E8ECF1", "bottom": 1},
    "date": {"num_format": "yyyy-mm-dd", "align": "left"},
    "plain": {},
    "doubtful": _AMBER,
    "doubtful date": _AMBER | {"num_format": "yyyy-mm-dd", "align": "left"},
}

_Marks = Callable[[Sequence[Any]], dict[int, str]]
"""For a row: the cells that are in doubt, and what to show in those that are empty."""


def write_workbook(results: Published, file: Path) -> dict[str, int]:
    """Returns the number of rows of each sheet."""
    counts = {}
    with new_workbook(file) as book:
        styles = {name: book.add_format(style | {"valign": "top"}) for name, style in _STYLES.items()}
        for name in SHEETS:
            columns, rows = flat_sheet(results, name)
            marks = _marks(results, name, columns)
            counts[name] = _write_sheet(book, name, columns, islice(rows, MOST_ROWS), marks, styles)
            for number, first in enumerate(rows, 2):
                more = chain([first], islice(rows, MOST_ROWS - 1))
                counts[name] += _write_sheet(book, f"{name} {number}", columns, more, marks, styles)
    return counts


@contextmanager
def new_workbook(file: Path) -> Iterator[Workbook]:
    # Rows wait in files rather than in memory. They hold contract text, so the folder is private.
    with TemporaryDirectory() as scratch:
        packed = BytesIO()  # After a full disk, a ZIP file that is on it would print a traceback.
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            clear_frames(error.args[0].__traceback__)  # Frees the ZIP file while `packed` is still open.
            raise OSError(str(error)) from None
    file.write_bytes(packed.getvalue())


def _marks(results: Published, sheet: str, columns: Sequence[str]) -> _Marks:
    """An empty cell would make "failed" look like "not stated"."""
    if sheet == "deadlines":
        day, certainty = columns.index("due_date"), columns.index("certainty")
        return lambda row: {} if row[certainty] == "firm" else {day: "undated"}
    if sheet != "contracts":
        return lambda row: {}
    doubts = results.doubts()
    members = list(results.members(sheet).values())[FIRST_FIELD:]
    fields = [
        field for field, names in zip(results.sheet_fields(), members, strict=False) for _ in names or [""]
    ]
    with_facts = results.paths_with_facts()

    def marks(row: Sequence[Any]) -> dict[int, str]:
        status, path = row[1], row[-1]
        states = [doubts.get((path, field)) if path in with_facts else status for field in fields]
        return {place: state for place, state in enumerate(states, FIRST_FIELD) if state}

    return marks


def _write_sheet(
    book: Workbook,
    name: str,
    columns: Sequence[str],
    rows: Iterator[list[Any]],
    marks: _Marks,
    styles: dict[str, Any],
) -> int:
    sheet = book.add_worksheet(name)
    sample = list(islice(rows, _SAMPLE))
    for place, column in enumerate(columns):
        widest = max((cell_len(cell_text(row[place])[:_WIDEST]) for row in sample), default=0)
        sheet.set_column(place, place, min(_WIDEST, max(cell_len(column) + 4, widest + 2, 12)))
        write_cell(sheet, 0, place, column, styles["header"])
    number = 0
    for number, row in enumerate(chain(sample, rows), 1):
        marked = marks(row)
        for place, value in enumerate(row):
            dated = isinstance(value, date)
            if place in marked:
                shown = f"[{marked[place]}]" if value in (None, []) else value
                write_cell(sheet, number, place, shown, styles["doubtful date" if dated else "doubtful"])
            elif value not in (None, []):
                write_cell(sheet, number, place, value, styles["date" if dated else "plain"])
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, number, len(columns) - 1)
    return number


def write_cell(sheet: Any, row: int, column: int, value: object, style: object) -> None:
    """Never `write`, which would take text for a formula or a link."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, date) and not isinstance(value, datetime) and value.year >= _FIRST_YEAR:
        sheet.write_datetime(row, column, value, style)
    elif (
        isinstance(value, int | float | Decimal)
        and math.isfinite(value)
        and abs(int(value)) < 10**_MOST_DIGITS
    ):
        sheet.write_number(row, column, float(value), style)
    elif (text := within_a_cell(cell_text(value))).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup.
        sheet.write_string(row, column, within_a_cell(text + " "), style)
    else:
        sheet.write_string(row, column, text, style)
