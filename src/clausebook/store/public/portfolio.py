"""What the workbook reads from `results.duckdb`: every contract as in force on a day."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any

from clausebook.facts import Json, State, pointer_to
from clausebook.families.amendment import Quote
from clausebook.families.terms import Cited, Term
from clausebook.store.public.members import NOT_TERMS
from clausebook.store.public.query import open_results
from clausebook.store.public.reader import Published
from clausebook.workspace import Workspace

Row = dict[str, Any]


@dataclass(frozen=True)
class ContractInForce:
    path: str
    name: str
    status: str
    standing: str
    changed_by: list[str]
    changed_fields: list[str]
    doubt: str | None
    terms: dict[str, Term]


@dataclass(frozen=True)
class FieldInForce:
    name: str
    schema: str
    """The first of those that have it."""
    shape: Json
    """Its type: a name, `[item]` or `{member: type}`."""


class Portfolio(Published):
    every_schema = False
    """Whether the other schemas' fields and files are shown too."""

    def fields_in_force(self) -> list[FieldInForce]:
        """The chosen schema's come first."""
        first: dict[str, FieldInForce] = {}
        for name, schema, shape in self._rows(
            f"SELECT field, schema, shape FROM internal.fields WHERE {self._shown} "
            f"AND field NOT IN {NOT_TERMS} ORDER BY NOT {self._ours}, schema, rowid"
        ):
            first.setdefault(name, FieldInForce(name, schema, json.loads(shape)))
        return [*first.values()]

    def contracts(self) -> list[ContractInForce]:
        terms: dict[str, dict[str, list[Cited]]] = defaultdict(lambda: defaultdict(list))
        for fact in self._dicts(
            f"FROM in_force_facts_on('{self.today}') ORDER BY path, field, length(pointer), pointer"
        ):
            terms[fact["path"]][fact["field"]].append(_cited(fact))
        rows = self._dicts(
            "SELECT path, name, status, standing, changed_by, changed_fields, doubt "
            f"FROM in_force_on('{self.today}') WHERE path IN (SELECT path FROM records WHERE {self._shown}) "
            "ORDER BY path"
        )
        return [
            ContractInForce(**row, terms={name: tuple(term) for name, term in terms[row["path"]].items()})
            for row in rows
        ]

    def key_duties(self) -> list[Row]:
        """`contract` is the path of the base, for a duty that an amendment states."""
        if "importance" not in self._connection.table("duties").columns:  # A user's schema has the name.
            return []
        return self._dicts(
            "SELECT d.*, coalesce(base, path) AS contract FROM (SELECT *, rowid AS place FROM duties) d "
            "LEFT JOIN (SELECT path, min(parent_path) AS base FROM amendments WHERE applied GROUP BY path) "
            f"USING (path) WHERE importance = 'key' AND {self._ours} "
            "ORDER BY contract, party, base IS NOT NULL, path, place"
        )

    def risk_sides(self) -> dict[tuple[str, str], Row]:
        """By the file's path and the rule."""
        rows = self._dicts(f"SELECT path, rule, against, none_found FROM risks ORDER BY {self._ours}")
        return {(row["path"], row["rule"]): row for row in rows}

    def files_in_trouble(self) -> list[Row]:
        """Those that failed, were not reached, are out of date or were partly read."""
        return self._dicts(
            f"SELECT path, status, stale, reason FROM records WHERE {self._shown} "
            "AND (status IN ('failed', 'pending') OR stale "
            "OR path IN (SELECT path FROM internal.doubts WHERE problem = 'unread_pages')) "
            "QUALIFY row_number() OVER (PARTITION BY path ORDER BY schema) = 1 ORDER BY path"
        )

    @property
    def _shown(self) -> str:
        return "true" if self.every_schema else self._ours


@contextmanager
def portfolio(workspace: Workspace, schema: str | None, today: date | None = None) -> Iterator[Portfolio]:
    with open_results(workspace) as connection:
        results = Portfolio(connection, schema, today or date.today())
        results.every_schema = schema is None
        yield results


def _cited(fact: Row) -> Cited:
    return Cited(
        fact["value"] and json.loads(fact["value"]),
        State(fact["state"]),
        fact["source_path"],
        Quote(text=fact["quote"], page=fact["page"], clause=fact["clause"]),
        fact["pointer"].removeprefix(pointer_to(fact["field"])),
        fact["since"],
        fact["confidence"],
        fact["origin"],
        fact["reason"],
    )
