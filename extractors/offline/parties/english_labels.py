"""Parties that a form or a table names: after a label, under a role, or in a column of names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.parties.english_names import Name, name_in_cell
from clausebook.extractors.offline.parties.roles import ROLE
from clausebook.facts import Span
from clausebook.text.patterns import lazy

_ROLE = lazy(rf'(?:\(?\d\d?[.)] )?(?:the )?"?(?P<role>{ROLE})"?')
_NOT_A_ROLE = lazy(
    r"^(?:(?:if|to|for|by|of|and|name|title|attn|with|each|any|no|other)\b)"
    r"|\b(?:director|officer|manager|representative|city|county|district|bank|parties|user|executive|associate)s?$"
)
_NAME = r"(?:(?:full|legal|registered|entity|company|party|business) ){0,3}name"
_NAME_LABEL = lazy(rf"{_NAME}(?: of (?:the )?(?:party|company|entity))?|company|(?:legal )?entity|party")
_ROLE_HEADING = lazy(r"role|capacity|designation|defined term|referred to as|short name")
_LABEL = lazy(rf"(?P<label>[^:]{{2,50}}?)(?:'s)?(?: (?P<name>{_NAME}))?(?: ?\([^()]{{1,40}}\))? ?(?::|\Z) ?")
_FORM_LABEL = lazy(rf"\b(?:between|and) the (?P<role>{ROLE}): ?(?:\([^()]{{1,50}}\) ?)?")
_LINE, _CELL = lazy(r"[^\n]+"), lazy(r"[^\t|]+")
_ROWS_UNDER_A_ROLE = 7


@dataclass(frozen=True)
class Labelled:
    name: Name
    role: str | None
    start: int
    """Where the label or the table's heading starts."""


def labelled_names(contract: ContractText) -> list[Labelled]:
    """In the order of the text."""
    rows = [_cells(contract.text, *line.span()) for line in _LINE.finditer(contract.text)]
    rows = [row for row in rows if row]
    found = [*_in_running_form(contract)]
    for index, row in enumerate(rows):
        # A label has a colon, and a table has cells.
        if row[0].end - row[0].start < 200 and (len(row) > 1 or ":" in row[0].of(contract.low)):
            found += (
                [*_under_roles(contract, rows, index)]
                or [*_in_columns(contract, rows, index)]
                or [*_after_labels(contract, row)]
            )
    return sorted(found, key=lambda each: (each.name.start, each.start))


def _cells(text: str, start: int, end: int) -> list[Span]:
    cells = (cell for cell in _CELL.finditer(text, start, end) if cell[0].strip())
    return [Span(c.end() - len(c[0].lstrip()), c.start() + len(c[0].rstrip())) for c in cells]


def _role(contract: ContractText, start: int, end: int) -> str | None:
    if end - start > 50:
        return None
    role = _ROLE.fullmatch(contract.low, start, end - contract.low.endswith(":", start, end))
    if not role or (_NOT_A_ROLE.search(role["role"]) and role["role"] != "executive"):
        return None
    return contract.text[role.start("role") : role.end("role")]


def _is(pattern: re.Pattern[str], contract: ContractText, cell: Span) -> bool:
    return bool(pattern.fullmatch(cell.of(contract.low).rstrip(":")))


def _in_running_form(contract: ContractText) -> Iterator[Labelled]:
    """BETWEEN the Owner: ... and the Contractor: ..."""
    for label in _FORM_LABEL.finditer(contract.low, 0, 6000):
        if name := name_in_cell(contract.text, label.end(), label.end() + 150):
            yield Labelled(name, contract.text[label.start("role") : label.end("role")], label.start())


def _after_labels(contract: ContractText, row: list[Span]) -> Iterator[Labelled]:
    """ "Supplier: Birch Grain LLC", in one cell or two."""
    for cell, following in pairwise([*row, None]):
        if not cell or not (label := _LABEL.match(contract.low, *cell)):
            continue
        role = _role(contract, *label.span("label"))
        value = Span(label.end(), cell.end) if label.end() < cell.end else following
        if not value or not (role or label["label"] == "party"):
            continue
        if name := name_in_cell(contract.text, *value):
            yield Labelled(name, None if label["label"] == "party" else role, cell.start)


def _under_roles(contract: ContractText, rows: list[list[Span]], index: int) -> Iterator[Labelled]:
    """A row of roles, with the names below them: at once, or in the row that is labelled "Name"."""
    cells = rows[index]
    roles = [_role(contract, *cell) for cell in cells[:8]]
    if len(cells) > 2 and not roles[0]:
        roles = roles[1:]
    if not all(roles) or (len(roles) == 1 and not contract.low.endswith(":", *cells[0])):
        return
    for distance, row in enumerate(rows[index + 1 : index + _ROWS_UNDER_A_ROLE]):
        values = _named_values(contract, row)
        if not values and not distance and ":" not in row[0].of(contract.low):
            values = row
        found = [name_in_cell(contract.text, *value) for value in values]
        if len(found) == len(roles) and all(found):
            yield from (Labelled(n, role, cells[0].start) for n, role in zip(found, roles, strict=True) if n)
            return


def _named_values(contract: ContractText, row: list[Span]) -> list[Span]:
    """The cells after "Company", or what follows "Name:" in each."""
    if _is(_NAME_LABEL, contract, row[0]):
        return [cell for cell in row if not _is(_NAME_LABEL, contract, cell)]
    colons = [contract.low.find(":", *cell) for cell in row]
    return [
        Span(colon + 1, cell.end)
        for cell, colon in zip(row, colons, strict=True)
        if colon > 0 and _NAME_LABEL.fullmatch(contract.low, cell.start, colon)
    ]


def _in_columns(contract: ContractText, rows: list[list[Span]], index: int) -> Iterator[Labelled]:
    """A table with a party on each row, under a heading that has "Party", or both "Name" and "Role"."""
    heading = rows[index]
    if len(heading) < 2:
        return
    names = [at for at, cell in enumerate(heading) if _is(_NAME_LABEL, contract, cell)]
    roles = [at for at, cell in enumerate(heading) if _is(_ROLE_HEADING, contract, cell)]
    if not names or not (roles or any(heading[at].of(contract.low).startswith("party") for at in names)):
        return
    role_column = roles[0] if roles else names[0] if len(names) > 1 else None
    for row in rows[index + 1 : index + 200]:
        if len(row) != len(heading):
            return
        if name := name_in_cell(contract.text, *row[names[-1]]):
            role = None if role_column is None else _role(contract, *row[role_column])
            if role or not roles or name.is_organisation:
                yield Labelled(name, role, row[0].start)
