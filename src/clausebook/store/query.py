"""Runs a user's SQL on the published results, which it can read and nothing more."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from typing import Any
from uuid import uuid4

import duckdb

from clausebook.errors import UsageError
from clausebook.store.columns import identifier, literal
from clausebook.store.database import NO_DOWNLOADS, Database
from clausebook.store.publish import publish
from clausebook.workspace import Workspace

_INTERVAL = re.compile(r"""("[^"]*"|'[^']*')|\bINTERVAL\b(?! )""")


@dataclass(frozen=True)
class Rows:
    columns: Sequence[str]
    rows: Sequence[tuple[Any, ...]]

    def as_dicts(self) -> list[dict[str, Any]]:
        """A join may give two columns one name, and neither is lost."""
        names: list[str] = []
        for name in self.columns:
            numbered = (f"{name}_{number}" for number in count(1))
            names.append(next(free for free in chain([name], numbered) if free not in names))
        return [dict(zip(names, row, strict=True)) for row in self.rows]


@contextmanager
def open_results(workspace: Workspace, writes_files: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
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
        # By default DuckDB would spill contract text into the current folder.
        connection.execute(f"SET temp_directory = {literal(str(workspace.private / f'spill-{uuid4().hex}'))}")
        connection.execute("SET enable_progress_bar = false")
        if not writes_files:
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield connection


def query(workspace: Workspace, sql: str, *parameters: object) -> Rows:
    with open_results(workspace) as connection:
        connection.execute(sql, parameters)
        return Rows([column[0] for column in connection.description], connection.fetchall())


def query_for_display(workspace: Workspace, sql: str) -> Rows:
    with open_results(workspace) as connection:
        try:
            if not connection.extract_statements(sql):
                raise UsageError("The query is empty. Start with: SHOW TABLES")
            if (relation := connection.sql(sql)) is None:
                return Rows([], [])
            return Rows(relation.columns, list(plain_rows(relation)))
        except duckdb.Error as error:
            raise UsageError(f"The query failed. {error}") from None


def with_intervals_as_text(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Python would make 360 days of a year, and most readers of Parquet twelve bytes."""
    columns = (
        f"#{place}::{_INTERVAL.sub(_as_text, str(kind))} AS {identifier(name)}"
        if "INTERVAL" in str(kind)
        else f"#{place} AS {identifier(name)}"
        for place, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1)
    )
    return relation.select(", ".join(columns))


def plain_rows(relation: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """JSON comes back parsed, and intervals as DuckDB writes them."""
    is_json = [bool(re.search(r"\bJSON\b", str(kind))) for kind in relation.types]
    columns = (f"to_json(#{place})" if wanted else f"#{place}" for place, wanted in enumerate(is_json, 1))
    for row in with_intervals_as_text(relation).select(", ".join(columns)).iter_rows():
        yield tuple(
            json.loads(cell) if wanted and cell else cell for cell, wanted in zip(row, is_json, strict=True)
        )


def _as_text(match: re.Match[str]) -> str:
    return match[1] or "VARCHAR"
