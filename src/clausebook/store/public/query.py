"""Runs SQL on the published results: a user's, which can read nothing else, or a model's, which is capped as well."""

import json
import math
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import duckdb

from clausebook.errors import UsageError
from clausebook.facts import Json
from clausebook.process_pool import ProcessPool, WorkerLostError
from clausebook.store.database import NO_DOWNLOADS, Database
from clausebook.store.public.columns import identifier, literal
from clausebook.store.public.publish import make_copy, publish_changes
from clausebook.store.public.results_file import ResultsFile
from clausebook.workspace import Workspace

MOST_ROWS = 100
_MOST_COLUMNS = 60
_LONGEST_ROW = 4000
_LONGEST_ERROR = 600
_PYTHON_MEGABYTES = 256
_START_SECONDS = 10
_MOST_TRIES = 5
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
    """The results as last published, whatever an SQL client is doing with `results.duckdb`."""
    config = NO_DOWNLOADS | {"python_enable_replacements": False}
    # `connect(path)` could give back a file that has since been replaced.
    with ExitStack() as stack, duckdb.connect(":memory:", config=config) as connection:
        if can_publish := os.access(workspace.database, os.F_OK) and not workspace.is_read_only:
            scratch = workspace.private
            _attach_published(connection, workspace)
        else:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="clausebook-")))
            _attach_as_it_is(connection, workspace, scratch)
        # By default DuckDB would spill contract text into the current folder.
        connection.execute(f"SET temp_directory = {literal(str(scratch / f'spill-{uuid4().hex}'))}")
        connection.execute("USE results; SET enable_progress_bar = false")
        if not writes_files:
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        try:
            yield connection
        except (duckdb.CatalogException, duckdb.BinderException):
            if can_publish or not ResultsFile(workspace).is_from_other_code():
                raise
            raise UsageError(
                f"{workspace.results} is from another version of Clausebook, and cannot be brought up to date "
                "in a read-only workspace. Work on a copy of the whole workspace."
            ) from None


def _attach_published(connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
    file = ResultsFile(workspace)
    with Database(workspace) as database:
        if file.is_due():
            publish_changes(database)
        for _ in range(_MOST_TRIES):  # A publication may replace the one file and remove the other meanwhile.
            if file.is_as_published() and not (error := _attach(connection, workspace.results)):
                if file.is_as_published():
                    return
                connection.execute("DETACH results")
            if not file.copy.exists():
                make_copy(database)
            if not (error := _attach(connection, file.copy)):
                return
            file.copy.unlink(missing_ok=True)
    raise UsageError(f"{workspace.results} cannot be opened: {error}")


def _attach_as_it_is(connection: duckdb.DuckDBPyConnection, workspace: Workspace, scratch: Path) -> None:
    if not workspace.results.exists():
        workspace.require()
        workspace.require_writable()
    if ResultsFile(workspace).has_a_log() or _attach(connection, workspace.results):
        copy = Path(shutil.copyfile(workspace.results, scratch / "copy.duckdb"))
        if error := _attach(connection, copy):
            raise UsageError(f"{workspace.results} is damaged. A run makes it again. ({error})")


def _attach(connection: duckdb.DuckDBPyConnection, file: Path) -> str | None:
    """Gives the reason if it cannot."""
    try:
        connection.execute(f"ATTACH {literal(str(file))} AS results (READ_ONLY)")
    except duckdb.Error as error:
        return str(error)
    return None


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


@dataclass(frozen=True)
class Caps:
    seconds: float = 10
    megabytes: int = 512


def select(workers: ProcessPool, workspace: Workspace, sql: str, offset: int, caps: Caps) -> list[Json]:
    """Up to one row more than `MOST_ROWS`, which tells that there are more.

    It runs in a process that can be killed, since some of DuckDB's functions heed neither of its own limits.
    """
    with open_results(workspace):  # Publishing is not the query's to pay for, nor to be killed with it.
        pass
    try:
        return workers.call(
            _select,
            *(workspace, sql, offset, caps),
            timeout=caps.seconds + _START_SECONDS,
            max_memory_mb=caps.megabytes + _PYTHON_MEGABYTES,
        )
    except WorkerLostError as error:
        raise UsageError(f"The query {error}. Ask for less.") from None


def _select(workspace: Workspace, sql: str, offset: int, caps: Caps) -> list[Json]:
    # Opened unlocked, to be locked more tightly here.
    with open_results(workspace, writes_files=True) as connection:
        connection.execute(
            f"SET threads = 1; SET memory_limit = '{caps.megabytes}MB'; SET temp_directory = ''; "
            f"SET max_execution_time = {round(caps.seconds * 1000)}; SET enable_external_access = false; "
            "SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true"
        )
        try:
            if [each.type for each in connection.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
                raise UsageError("Give exactly one SELECT statement. Nothing can be changed from here.")
            relation = connection.sql(sql)
            if len(relation.columns) > _MOST_COLUMNS:
                raise UsageError(f"Select at most {_MOST_COLUMNS} columns.")
            longest = _LONGEST_ROW // min(len(relation.columns), 16)
            rows = plain_rows(relation.limit(MOST_ROWS + 1, offset))
            cells = [tuple(_short(_plain(cell), longest) for cell in row) for row in rows]
            return [*Rows([name[:100] for name in relation.columns], cells).as_dicts()]
        except (duckdb.Error, ValueError, OverflowError) as error:
            raise UsageError(_explained(error, caps)) from None


def _explained(error: Exception, caps: Caps) -> str:
    if isinstance(error, duckdb.OutOfMemoryException):
        return f"The query needed more than {caps.megabytes} MB of memory. Ask for less."
    if isinstance(error, duckdb.InterruptException):
        return f"The query took more than {caps.seconds:g} seconds. Ask for less."
    if isinstance(error, duckdb.PermissionException):
        return "A query can read the results' tables, and no file. SHOW TABLES lists them."
    return f"The query failed. {str(error)[:_LONGEST_ERROR]}"


def _plain(cell: object) -> Json:
    if isinstance(cell, dict):
        return {str(key): _plain(member) for key, member in cell.items()}
    if isinstance(cell, list | tuple):
        return [*map(_plain, cell)]
    if isinstance(cell, Decimal) and Decimal(str(float(cell))) == cell:
        return int(cell) if cell == cell.to_integral_value() else float(cell)
    if cell is None or isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell)):
        return cell
    return str(cell)


def _short(cell: Json, longest: int) -> Json:
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    if len(text) <= longest:
        return cell
    return f"{text[:longest]}…[cut at {longest} of {len(text)} characters: use substr, or fewer columns]"
