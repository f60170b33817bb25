"""Writes sheets to a file, in their colours."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from clausebook.export.workbook.cells import Cell, Look, Sheet
from clausebook.export.xlsx import MOST_ROWS, new_workbook, write_cell

_MOST_LINKS = 65_530
_LONGEST_LINK = 2_079
_A4 = 9
_LINE_HEIGHT, _TITLE_HEIGHT = 14.5, 26
_DOUBT: dict[str, object] = {"bg_color": "#FFF6CC", "font_color": "#6B5200"}
_LEVEL: dict[str, object] = {"bold": True}
_LOOKS: dict[Look, dict[str, object]] = {
    Look.PLAIN: {},
    Look.CHECKED: {"font_color": "#16623A", "bold": True},
    Look.ABSENT: {"font_color": "#737B87", "italic": True},
    Look.UNCLEAR: _DOUBT | {"italic": True},
    Look.FAILED: {"font_color": "#B3261E", "bold": True, "italic": True},
    Look.HIGH: _LEVEL | {"bg_color": "#C5372C", "font_color": "#FFFFFF"},
    Look.MEDIUM: _LEVEL | {"bg_color": "#F6B26B", "font_color": "#3D2300"},
    Look.LOW: _LEVEL | {"bg_color": "#CDE8D2", "font_color": "#14432A"},
    Look.TITLE: {"bold": True, "font_size": 16, "text_wrap": False},
    Look.SECTION: {"bold": True, "font_size": 12, "bottom": 2, "bottom_color": "#24364B", "text_wrap": False},
    Look.HEADING: {"bold": True, "bg_color": "#24364B", "font_color": "#FFFFFF"},
    Look.NOTE: {"font_color": "#555E6B", "text_wrap": False},
}


def write_sheets(file: Path, sheets: Sequence[Sheet]) -> None:
    with new_workbook(file) as book:

        @cache
        def style(look: Look, doubted: bool, number_format: str, is_link: bool, in_table: bool) -> Any:
            chosen: dict[str, object] = {"valign": "top", "text_wrap": True, "align": "left", "indent": 1}
            chosen |= {"bottom": 1, "bottom_color": "#DDE2E8"} if in_table else {}
            # The mark is in the format: it shows on paper, and the cell still holds a date or a number.
            chosen |= {"num_format": number_format + '" (?)"' * doubted}
            chosen |= _LOOKS[look] | (_DOUBT if doubted and "bg_color" not in _LOOKS[look] else {})
            return book.add_format(chosen | ({"font_color": "#1A56B0", "underline": 1} if is_link else {}))

        for sheet in sheets:
            _write_sheet(book.add_worksheet(sheet.name), sheet, style)


def _write_sheet(page: Any, sheet: Sheet, style: Callable[[Look, bool, str, bool, bool], Any]) -> None:
    for place, width in enumerate(sheet.widths):
        page.set_column(place, place, width)
    rows, links = [*sheet.rows], 0
    if sheet.headings:
        if len(rows) > MOST_ROWS:
            rows[MOST_ROWS - 1 :] = [
                [Cell("Excel holds no more rows. Use `clausebook export`.", Look.FAILED)]
            ]
        rows.insert(0, [Cell(name, Look.HEADING) for name in sheet.headings])
        page.freeze_panes(1, 1)
        page.autofilter(0, 0, len(rows) - 1, len(sheet.headings) - 1)
        page.repeat_rows(0)
        page.repeat_columns(0)
    for number, row in enumerate(rows):
        # LibreOffice and previews do not fit a row to its text.
        lines = max((_lines(*each) for each in zip(row, sheet.widths, strict=False)), default=1)
        page.set_row(number, _TITLE_HEIGHT if row and row[0].look is Look.TITLE else 4 + _LINE_HEIGHT * lines)
        for place, cell in enumerate(row):
            link = _link(cell.opens) if cell.opens and links < _MOST_LINKS else None
            look = style(cell.look, cell.doubted, _number_format(cell), bool(link), bool(sheet.headings))
            if link:
                page.write_url(number, place, link, look, "link")
                links += 1
            if cell.value is None:
                page.write_blank(number, place, None, look)
            else:
                write_cell(page, number, place, cell.value, look)
    page.hide_gridlines(2)
    page.set_paper(_A4)
    if sheet.headings:
        page.set_landscape()
    page.fit_to_pages(max(1, round(sum(sheet.widths) / 220)), 0)
    if sheet.hidden:
        page.hide()


def _lines(cell: Cell, width: int) -> int:
    """About how many lines it wraps to. A heading leaves room for its filter's button."""
    if not isinstance(cell.value, str) or _LOOKS[cell.look].get("text_wrap") is False:
        return 1
    room = (width - 2 - 3 * (cell.look is Look.HEADING)) * 0.95
    return sum(max(1, math.ceil(cell_len(line) / room)) for line in cell.value.splitlines()) or 1


def _number_format(cell: Cell) -> str:
    """Text is not formatted as text, or a date that is typed over it would stay text."""
    if isinstance(cell.value, date):
        return "d mmm yyyy"
    if isinstance(cell.value, str):
        return "General;-General;General;@" if cell.doubted else "General"
    if cell.value is None or abs(cell.value) < 10_000:  # A year, or a rate of 0.0125.
        return "General"
    return "#,##0" if cell.value % 1 == 0 else "#,##0.00"


def _link(path: str) -> str | None:
    """A contract inside another file opens that file."""
    outer = next((each for each in Path(path).parents if each.is_file()), Path(path))
    # XlsxWriter takes whatever follows "file://" for a Windows path. It leaves the scheme in capitals alone.
    link = outer.as_uri() if outer.drive else outer.as_uri().replace("file", "FILE", 1)
    return link if len(link) <= _LONGEST_LINK else None
