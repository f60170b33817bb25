"""Publishes the public tables into a fresh `results.duckdb`, by atomic replacement.

DuckDB lets an idle reader block a writer, and people leave their SQL client open overnight. A file that is
replaced, never written to, cannot be blocked.

MERGED: Tells whether `results.duckdb` already shows all but the latest runs, as it does on most nights.
"""

import hashlib
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb

from clausebook.digest import digest
from clausebook.store.database import Database, StoreError, Transaction
from clausebook.store.public.columns import Table, identifier, literal
from clausebook.store.public.deadlines import AMENDMENTS, DEADLINES, DEADLINES_ON, RULES, work_out
from clausebook.store.public.derived_tables import CHANGES_BETWEEN, table_for
from clausebook.store.public.tables import CURRENT_RECORDS, FIELDS, PARTLY_READ, TABLES
from clausebook.store.results import stored_schemas
from clausebook.workspace import Workspace

_ONLY_ADDED_TO = ("texts", "readings", "findings", "results", "facts")
"""These are large, and their counts tell. Every other table is hashed."""


def _contents(session: Transaction) -> str:
    """Changes with anything that is published, apart from the runs."""
    own = "database_name = current_database() AND table_name <> 'runs'"
    parts = [
        f"(SELECT {'count(*)' if table in _ONLY_ADDED_TO else 'sum(hash(t))'} FROM {table} t)"
        for (table,) in session.rows(f"SELECT table_name FROM duckdb_tables() WHERE {own} ORDER BY 1")
    ]
    return digest(_code(), *session.rows(f"SELECT {', '.join(parts)}")[0])


def is_published(workspace: Workspace, contents: str) -> bool:
    """False as well if someone has written to the file."""
    try:
        return _note(workspace).read_text() == _stamp(workspace, contents)
    except (OSError, ValueError):
        return False


def note_published(workspace: Workspace, contents: str) -> None:
    with suppress(OSError):
        _note(workspace).write_text(_stamp(workspace, contents))


def _note(workspace: Workspace) -> Path:
    return workspace.private / "published"


def _stamp(workspace: Workspace, contents: str) -> str:
    status = workspace.results.stat()
    return f"{contents} {status.st_size} {status.st_mtime_ns}"


@cache
def _code() -> str:
    """An upgrade may publish other tables from the same rows."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


MEMORY_LIMITS = (384, 1536, 6144, 24576)
"""In megabytes, tried in turn. DuckDB takes 2,048 rows at a time, so very long texts need more than the first."""

_OUT_OF_MEMORY = re.compile(r"failed to (?:pin|allocate)|could not allocate")
_TEMPORARY = ("current_records", "partly_read", "deadline_rules", "amendment_links")


def publish(database: Database) -> None:
    """DuckDB would keep the whole archive in memory. Under a limit, it spills into the private folder."""
    for megabytes in MEMORY_LIMITS:
        with suppress(duckdb.OutOfMemoryException):
            return _publish_within(database, megabytes)
    raise StoreError("There was not enough memory to publish the results. What was committed is kept.")


def _publish_within(database: Database, megabytes: int) -> None:
    workspace = database.workspace
    draft = workspace.private / "draft.duckdb"
    with database.session() as session:
        for leftover in (draft, _log_of(draft)):
            leftover.unlink(missing_ok=True)
        try:
            session.run(f"SET memory_limit = '{megabytes}MB'; SET enable_progress_bar = false")
            contents = _contents(session)
            if only_the_runs_differ := is_published(workspace, contents):
                shutil.copyfile(workspace.results, draft)
            # Without the older storage version, DuckDB 1.x clients refuse the file.
            session.run(f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION 'v1.0.0')")
            if only_the_runs_differ:
                session.run("DROP TABLE draft.runs")
                _create(session, "TABLE", "draft", next(t for t in TABLES if t.name == "runs"))
            else:
                _fill_draft(session)
            session.run("CHECKPOINT draft; DETACH draft; RESET memory_limit")
        except BaseException as error:
            database.close()
            for leftover in (draft, _log_of(draft)):
                leftover.unlink(missing_ok=True)
            # A commit that runs out of memory says so only in words.
            if isinstance(error, duckdb.Error) and _OUT_OF_MEMORY.search(str(error)):
                raise duckdb.OutOfMemoryException(str(error)) from None
            raise
        draft.chmod(0o600)
        _replace(draft, workspace.results)
        note_published(workspace, contents)


def _fill_draft(session: Transaction) -> None:
    schemas = stored_schemas(session).values()
    session.run(f"CREATE OR REPLACE TEMP TABLE current_records AS {CURRENT_RECORDS}")
    session.run(f"CREATE OR REPLACE TEMP TABLE partly_read AS {PARTLY_READ}")
    work_out(session, schemas)
    session.run("BEGIN; CREATE SCHEMA draft.internal")
    for table in (*TABLES, AMENDMENTS, *map(table_for, schemas)):
        _create(session, "TABLE", "draft", table)
    for table in (RULES, FIELDS):
        _create(session, "TABLE", "draft.internal", table)
    # Views and macros must name the file's own tables, whatever name it is later opened under.
    private = session.value("SELECT current_database()")
    session.run("USE draft")
    _create(session, "VIEW", "draft", DEADLINES)
    for macro in (DEADLINES_ON, CHANGES_BETWEEN):
        session.run(f"CREATE MACRO {macro.name}({macro.parameters}) AS TABLE {macro.sql}")
        session.run(f"COMMENT ON MACRO TABLE {macro.name} IS {literal(macro.comment)}")
    session.run(f"COMMIT; USE {identifier(private)}")
    session.run("; ".join(f"DROP TABLE temp.{name}" for name in _TEMPORARY))


def _create(session: Transaction, kind: str, place: str, table: Table) -> None:
    name = f"{place}.{identifier(table.name)}"
    comments = [
        f"COMMENT ON COLUMN {name}.{identifier(c.name)} IS {literal(c.comment)}" for c in table.columns
    ]
    session.run(f"CREATE {kind} {name} AS {table.select}")
    session.run("; ".join([f"COMMENT ON {kind} {name} IS {literal(table.comment)}", *comments]))


def _log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def _replace(draft: Path, results: Path) -> None:
    # A client that wrote to the old file may have left a log, which must not be replayed on the new one.
    _log_of(results).unlink(missing_ok=True)
    for _ in range(10):
        try:
            draft.replace(results)
            return
        except PermissionError:  # Windows does not replace a file that is open.
            time.sleep(0.2)
    raise StoreError(f"{results} is held open by another program. Close it and run again; no work is lost.")
