"""Runs SQL that a model wrote: one SELECT on the published results, capped in rows, time and memory."""

import json
import math
from dataclasses import dataclass
from decimal import Decimal

import duckdb

from clausebook.documents.workers import WorkerLostError, Workers
from clausebook.errors import UsageError
from clausebook.facts import Json
from clausebook.store.query import Rows, open_results, plain_rows
from clausebook.workspace import Workspace

MOST_ROWS = 100
_MOST_COLUMNS = 60
_LONGEST_ROW = 4000
_LONGEST_ERROR = 600
_PYTHON_MEGABYTES = 256
_START_SECONDS = 10


@dataclass(frozen=True)
class Caps:
    seconds: float = 10
    megabytes: int = 512


def select(workers: Workers, workspace: Workspace, sql: str, offset: int, caps: Caps) -> list[Json]:
    """Up to one row more than `MOST_ROWS`, which tells that there are more.

    It runs in a process that can be killed, since some of DuckDB's functions heed neither of its own limits.
    """
    if not workspace.results.exists():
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
            raise UsageError(_told(error, caps)) from None


def _told(error: Exception, caps: Caps) -> str:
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
