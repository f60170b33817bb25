"""Runs a user's SQL on the published results, which it can read and nothing more."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb

from clausebook.errors import UsageError
from clausebook.store.columns import literal
from clausebook.store.database import NO_DOWNLOADS, Database
from clausebook.store.publish import publish
from clausebook.workspace import Workspace


@dataclass(frozen=True)
class Rows:
    columns: Sequence[str]
    rows: Sequence[tuple[Any, ...]]

    def as_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@contextmanager
def open_results(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    """The results as last published. `connect(path)` could give back a file that has since been replaced."""
    if not workspace.results.exists():
        workspace.require()
        with Database(workspace) as database:
            publish(database)
    with duckdb.connect(
        ":memory:", config=NO_DOWNLOADS | {"python_enable_replacements": False}
    ) as connection:
        try:
            connection.execute(
                f"ATTACH {literal(str(workspace.results))} AS results (READ_ONLY); USE results"
            )
        except duckdb.Error as error:
            raise UsageError(
                f"{workspace.results} cannot be opened. If an SQL client has it open for writing, close it or "
                f"reopen it read-only; if it is damaged, delete it and it will be made again. ({error})"
            ) from None
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield connection


def query(workspace: Workspace, sql: str, *parameters: object) -> Rows:
    with open_results(workspace) as connection:
        connection.execute(sql, parameters)
        return Rows([column[0] for column in connection.description], connection.fetchall())


def query_for_display(workspace: Workspace, sql: str) -> Rows:
    """JSON comes back parsed, and intervals as DuckDB writes them: Python would make 360 days of a year."""
    with open_results(workspace) as connection:
        try:
            if (relation := connection.sql(sql)) is None:
                return Rows([], [])
            types = [str(kind) for kind in relation.types]
            nested = [kind != "INTERVAL" and ("INTERVAL" in kind or "JSON" in kind) for kind in types]
            columns = [
                f"to_json(#{place})"
                if as_json
                else f"#{place}::VARCHAR"
                if kind == "INTERVAL"
                else f"#{place}"
                for place, (kind, as_json) in enumerate(zip(types, nested, strict=True), 1)
            ]
            rows = relation.select(", ".join(columns)).fetchall()
        except duckdb.Error as error:
            raise UsageError(f"The query failed. {error}") from None
        parsed = [
            tuple(
                json.loads(cell) if as_json and cell else cell
                for cell, as_json in zip(row, nested, strict=True)
            )
            for row in rows
        ]
        return Rows(relation.columns, parsed)
