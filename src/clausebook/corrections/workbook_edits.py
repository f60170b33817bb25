"""Takes the cells that a person edited in `report FILE.xlsx` as corrections."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.corrections.cell_values import CellReader
from clausebook.corrections.reviewer import Reviewer
from clausebook.digest import digest
from clausebook.errors import UsageError
from clausebook.export.words import heading, value_in_words
from clausebook.export.workbook import as_written, contracts
from clausebook.export.workbook.as_written import AsWritten, mark, mark_of_sheet
from clausebook.export.workbook.cells import PLACEHOLDERS
from clausebook.export.workbook.contracts import FILE, LOCATION, ContractTable, FieldColumn
from clausebook.export.xlsx_reading import SavedSheet, as_typed, saved_sheets
from clausebook.extractors.engine import Field
from clausebook.extractors.parse_value import NotAValueError, kind_of_term
from clausebook.extractors.schema import parse_schema
from clausebook.extractors.validation import problem_with
from clausebook.facts import Json
from clausebook.families.terms import value_of
from clausebook.settings import Settings
from clausebook.store import results
from clausebook.store.database import Database
from clausebook.store.public.portfolio import ContractInForce, portfolio
from clausebook.text.dates import DateOrder

_SAME_START = 30


@dataclass(frozen=True)
class EditedValue:
    """One field of one contract."""

    file: str
    heading: str
    was: str
    now: str
    problem: str | None = None
    """Why it is not taken."""
    contract: ContractInForce | None = None
    column: FieldColumn | None = None
    typed: str = ""
    """As `correct` takes it."""


@dataclass(frozen=True)
class WorkbookEdits:
    values: list[EditedValue]
    other_sheets: list[str]
    """Those that were changed too. Nothing is taken from them."""


def edits_in(file: Path, database: Database, settings: Settings) -> WorkbookEdits:
    """Changes nothing."""
    try:
        sheets = saved_sheets(file.read_bytes(), file)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    try:
        written = AsWritten.read([cells for _, cells in sheets[as_written.NAME].lines()])
    except (KeyError, ValueError, IndexError):
        raise UsageError(
            f"{file} was not written by `clausebook report`, or has lost its hidden sheet. "
            "For a table of your own, use `clausebook teach`."
        ) from None
    with portfolio(database.workspace, written.schema, written.day) as published:
        table = ContractTable(published)
    with database.transaction() as tx:
        stored = results.stored_schemas(tx)
    fields = {
        (name, field.name): field
        for name, schema in stored.items()
        for field in parse_schema(name, schema.definition).fields
    }
    comparison = _Comparison(written, table, fields, settings.date_order)
    values = [each for row in _rows(sheets, written, file) for each in comparison.edits(row)]
    changed = [
        name
        for name, was in written.other_sheets.items()
        if name in sheets and mark_of_sheet(cells for _, cells in sheets[name].lines()) != was
    ]
    return WorkbookEdits(values, changed)


def correct_all(edits: Sequence[EditedValue], reviewer: Reviewer, why: str) -> list[EditedValue]:
    """Returns those that were refused after all, each with its problem."""
    refused = []
    with reviewer.batch():
        for edit in edits:
            if edit.contract is None or edit.column is None:
                continue
            path, field = edit.contract.path, edit.column.field
            try:
                if field.name in edit.contract.changed_fields:
                    reviewer.correct_in_force(path, field.name, edit.typed, why=why)
                else:
                    reviewer.correct(path, field.name, edit.typed, schema=field.schema, why=why)
            except UsageError as error:
                refused.append(replace(edit, problem=str(error)))
    return refused


def _rows(sheets: dict[str, SavedSheet], written: AsWritten, file: Path) -> Iterator[dict[str, str]]:
    """By heading. Rows and columns may have been sorted, moved, added or deleted, and the sheet renamed."""
    known = {name.casefold(): name for name in written.headings}
    for _, sheet in sorted(sheets.items(), key=lambda each: each[0] != contracts.NAME):
        header: list[str] = []
        seen: set[str] = set()
        for place, cells in sheet.lines() if sheet.is_visible else ():
            if not header:
                names = [known.get(cell.casefold(), "") for cell in cells]
                header = names if FILE in names and LOCATION in names else []
                if repeated := [name for name in header if name and header.count(name) > 1]:
                    raise UsageError(f"{place} has the column {repeated[0]} twice.")
            elif (row := dict(zip(header, cells, strict=True)))[LOCATION] not in ("", LOCATION):
                marks = written.rows.get(digest(row[LOCATION]))
                if not marks or marks[0] != mark(row[FILE]):
                    raise UsageError(
                        f"{place}: its {FILE} and {LOCATION} are not as written. If only some columns were "
                        "sorted, undo that. Nothing was changed."
                    )
                if row[LOCATION] in seen:
                    raise UsageError(f"{place} repeats {row[FILE]}. Keep one of the two rows.")
                seen.add(row[LOCATION])
                yield row
        if header:
            return
    raise UsageError(f"{file} has no sheet with the columns {FILE} and {LOCATION}, which tell its contracts.")


class _Comparison:
    """Of a cell as it was written, as it is in the file, and as the workspace would write it now."""

    def __init__(
        self,
        written: AsWritten,
        table: ContractTable,
        fields: dict[tuple[str, str], Field],
        date_order: DateOrder | None,
    ) -> None:
        self._written = written
        self._table = table
        self._fields = fields
        self._reader = CellReader(date_order)
        self._columns = {each.heading: each for each in table.columns}
        self._places = {as_typed(row[-1].value): place for place, row in enumerate(table.rows)}

    def edits(self, row: dict[str, str]) -> Iterator[EditedValue]:
        marks = dict(zip(self._written.headings, self._written.rows[digest(row[LOCATION])], strict=True))
        place = self._places.get(row[LOCATION])
        cells = {} if place is None else dict(zip(self._table.headings, self._table.rows[place], strict=True))
        by_field: dict[str, list[tuple[FieldColumn, EditedValue]]] = {}
        for name, typed in row.items():
            if not name or mark(typed) == marks[name]:
                continue
            current = as_typed(cells[name].value) if name in cells else ""
            if name in cells and (mark(typed) == mark(current) or (not typed and current in PLACEHOLDERS)):
                continue
            edit = EditedValue(row[FILE], name, value_in_words(current), value_in_words(typed), typed=typed)
            if name not in cells:
                yield replace(edit, problem="The workspace no longer has this contract or this column.")
            elif not (column := self._columns.get(name)):
                yield replace(edit, problem="This column is worked out. Correct what it comes from.")
            else:
                if mark(current) != marks[name]:
                    edit = replace(
                        edit, problem="It has changed in the workspace since the workbook was written."
                    )
                elif current.endswith("…") and _keeps_some_of(current, typed):
                    edit = replace(
                        edit, problem="The cell shows only part of the value. Use `clausebook serve`."
                    )
                by_field.setdefault(column.field.name, []).append((column, edit))
        for edits in by_field.values() if place is not None else ():
            yield from self._as_one(self._table.contracts[place or 0], edits)

    def _as_one(
        self, contract: ContractInForce, edits: list[tuple[FieldColumn, EditedValue]]
    ) -> Iterator[EditedValue]:
        """An object's members are one value. An edit that gives the value in the workspace is none."""
        column, first = edits[0]
        field = self._fields[column.field.schema, column.field.name]
        term = contract.terms.get(field.name, ())
        value = current = value_of(term)
        problem = next((edit.problem for _, edit in edits if edit.problem), None)
        if field.name == "term" and (kind := kind_of_term(first.typed)):
            if current is not None or value_of(contract.terms.get("term_kind", ())) != kind:
                yield first if problem else replace(first, contract=contract, column=column)
            return
        last = first
        try:
            # An amount comes last, since it may be typed with its currency.
            for each, last in sorted(edits, key=lambda pair: pair[0].member[-1:] == ("amount",)):
                value = self._reader.edited(value, field.definition, each.member, last.typed)
            if value is not None and (invalid := problem_with(field.definition, value)):
                raise NotAValueError(invalid)
        except NotAValueError as error:
            yield replace(last, problem=problem or f"{str(error)[:1].upper()}{str(error)[1:]}.")
            return
        if value == current and (value is not None or first.was == "not stated"):
            return
        if problem:
            yield replace(first, problem=problem)
            return
        if column.member in ((), ("amount",), ("currency",)):
            name = heading(field.name) if column.member else first.heading
            was, now = first.was if current is None else value_in_words(current), _in_words(value)
        else:
            name = "; ".join(edit.heading for _, edit in edits)
            was = "; ".join(edit.was for _, edit in edits)
            now = "; ".join(_in_words(each.part_of(value)) for each, _ in edits)
        typed = json.dumps(value, ensure_ascii=False)
        yield EditedValue(first.file, name, was, now, None, contract, column, typed)


def _in_words(value: Json) -> str:
    return "not stated" if value is None else value_in_words(value)


def _keeps_some_of(shown: str, typed: str) -> bool:
    """Then the person has edited the part that they saw, and does not mean to lose the rest."""
    return "…" in typed or any(line[:_SAME_START] in typed for line in shown.splitlines() if line)
