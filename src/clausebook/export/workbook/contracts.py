"""The sheet of contracts: a row for each as in force, and a column for each field."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from rich.cells import cell_len

from clausebook.export.display import harmless
from clausebook.export.words import STANDINGS, heading, plain
from clausebook.export.workbook.cells import LEVELS, Cell, Look, Sheet, term_cell, text
from clausebook.facts import Json
from clausebook.families.terms import value_of
from clausebook.store.public.portfolio import ContractInForce, FieldInForce, Portfolio, Row

NAME = "Contracts"
FILE, LOCATION = "File", "Location"
_BEFORE = {FILE: 36, "Standing": 15}
_DUE = {"expiry": "Current term ends", "notice": "Give notice by"}
_AFTER = {"Amended by": 30, "To check": 40, LOCATION: 15}
_FIRST_FIELDS = ("risk_level", "title", "party_b", "parties")
_WITHOUT_A_LENGTH = {"open_ended": "open-ended", "until_event": "until an event"}
_MOST_MEMBERS = 30
"""An object with more has one cell. Sources lists them all."""


@dataclass(frozen=True)
class FieldColumn:
    heading: str
    field: FieldInForce
    member: tuple[str, ...] = ()
    """The way to it. An object has a column for each member, so that an amount can be summed."""

    def part_of(self, value: Json) -> Json:
        for step in self.member:
            value = value.get(step) if isinstance(value, dict) else None
        return value


class ContractTable:
    def __init__(self, results: Portfolio) -> None:
        self.today = results.today
        self.contracts = results.contracts()
        self.deadlines = results.deadlines()
        self._due = {(each["path"], each["kind"]): each for each in reversed(self.deadlines)}
        self._folder = _common_folder([each.path for each in self.contracts])
        fields = sorted(results.fields_in_force(), key=_order)
        self.columns = [*self._columns([each for each in fields if not self._lists_risks(each.name)])]
        self._first = sum(each.field.name in _FIRST_FIELDS for each in self.columns)
        due = [*_DUE.values()] if self.deadlines else []
        own = [each.heading for each in self.columns]
        self.headings = [*_BEFORE, *own[: self._first], *due, *own[self._first :], *_AFTER]
        self.rows = [self._row(each) for each in self.contracts]

    def sheet(self) -> Sheet:
        return Sheet(NAME, [*map(self._width, enumerate(self.headings))], self.rows, self.headings)

    def file_cell(self, path: str) -> Cell:
        inside = path.removeprefix(self._folder).lstrip("/\\") if path.startswith(self._folder) else path
        return Cell(harmless(inside), opens=path)

    def column(self, name: str) -> list[Cell]:
        """The cells under a heading. There are none if the schema lacks that field."""
        return [row[self.headings.index(name)] for row in self.rows] if name in self.headings else []

    def _lists_risks(self, field: str) -> bool:
        """The playbook's findings have a sheet of their own."""
        return field == "risks" and all(
            isinstance(each.value, dict) and "severity" in each.value
            for contract in self.contracts
            for each in contract.terms.get(field, ())
            if each.value is not None
        )

    def _columns(self, fields: list[FieldInForce]) -> Iterator[FieldColumn]:
        taken = {name.casefold() for name in (*_BEFORE, *_DUE.values(), *_AFTER)}
        for field in fields:
            members = [*_members(field.shape)]
            for member, words in members if len(members) <= _MOST_MEMBERS else [((), "")]:
                name = harmless(heading(field.name) + words)
                numbered = (name if number == 1 else f"{name} {number}" for number in count(1))
                name = next(free for free in numbered if free.casefold() not in taken)
                taken.add(name.casefold())
                yield FieldColumn(name, field, member)

    def _row(self, contract: ContractInForce) -> list[Cell]:
        cells = [_cell(contract, column) for column in self.columns]
        doubts = dict.fromkeys(
            heading(column.field.name)
            for column, cell in zip(self.columns, cells, strict=True)
            if cell.needs_a_look
        )
        unread = contract.status in ("failed", "pending") and not contract.terms
        to_check = [
            "The file was not read." if unread else ", ".join(doubts),
            plain(contract.doubt or ""),
        ]
        due = [due_cell(self._due.get((contract.path, kind))) for kind in _DUE] if self.deadlines else []
        return [
            self.file_cell(contract.path),
            Cell(STANDINGS[contract.standing], Look.PLAIN if contract.standing == "active" else Look.ABSENT),
            *cells[: self._first],
            *due,
            *cells[self._first :],
            text("\n".join(contract.changed_by)),
            text("\n".join(filter(None, to_check))),
            Cell(harmless(contract.path), Look.NOTE),
        ]

    def _width(self, column: tuple[int, str]) -> int:
        place, name = column
        lines = (line for row in self.rows[:200] for line in str(row[place].value or "").splitlines())
        longest = max(map(cell_len, lines), default=0)
        return (_BEFORE | _AFTER).get(name) or min(42, max(longest + 6, len(name) // 2 + 9, 14))


def due_cell(deadline: Row | None) -> Cell:
    if deadline is None:
        return Cell()
    if deadline["due_date"] is None:
        return Cell("no date", Look.UNCLEAR)
    return Cell(deadline["due_date"], doubted=deadline["certainty"] != "firm")


def _cell(contract: ContractInForce, column: FieldColumn) -> Cell:
    name = column.field.name
    term = contract.terms.get(name, ())
    value: Json = value_of(term)
    if column.member[-1:] == ("currency",) and value is None:
        return Cell()
    value = column.part_of(value)
    if name == "term" and value is None and not any(each.in_doubt or each.state.is_gap for each in term):
        kind = contract.terms.get("term_kind", ())
        if words := _WITHOUT_A_LENGTH.get(str(value_of(kind))):
            return term_cell(kind, words, contract.status)
    cell = term_cell(term, value, contract.status)
    if name == "risk_level" and isinstance(value, str) and value in LEVELS:
        return cell._replace(value=heading(value), look=LEVELS[value])
    return cell


def _members(shape: Json) -> Iterator[tuple[tuple[str, ...], str]]:
    """The way to each, in the schema's order, and what it adds to the field's heading."""
    if not isinstance(shape, dict):
        yield (), ""
    elif shape.keys() == {"amount", "currency"}:
        yield from ((("amount",), ""), (("currency",), ": currency"))
    else:
        for name, inner in shape.items():
            yield from (((name, *way), f": {heading(name).lower()}{words}") for way, words in _members(inner))


def _order(field: FieldInForce) -> int:
    return _FIRST_FIELDS.index(field.name) if field.name in _FIRST_FIELDS else len(_FIRST_FIELDS)


def _common_folder(paths: list[str]) -> str:
    try:
        return os.path.commonpath([Path(path).parent for path in paths])
    except ValueError:  # There are none, or they are on several drives.
        return ""
