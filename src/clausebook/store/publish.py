"""Publishes the public tables into a fresh `results.duckdb`, by atomic replacement.

DuckDB lets an idle reader block a writer, and people leave their SQL client open overnight. A file that is
replaced, never written to, cannot be blocked.
"""

import time
from pathlib import Path

from clausebook.store.database import Database, StoreError, Transaction
from clausebook.store.results import stored_schemas
from clausebook.store.tables import CURRENT_RECORDS, TABLES, Table
from clausebook.store.typed import identifier, literal, table_for


def publish(database: Database) -> None:
    workspace = database.workspace
    draft = workspace.private / "draft.duckdb"
    with database.session() as session:
        for leftover in (draft, _log_of(draft)):
            leftover.unlink(missing_ok=True)
        # Without the older storage version, DuckDB 1.x clients refuse the file.
        session.run(f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION 'v1.0.0')")
        try:
            session.run(f"CREATE OR REPLACE TEMP TABLE current_records AS {CURRENT_RECORDS}")
            session.run("BEGIN")
            for table in (*TABLES, *map(table_for, stored_schemas(session).values())):
                _create(session, table)
            session.run("COMMIT; CHECKPOINT draft; DETACH draft; DROP TABLE current_records")
        except BaseException:
            database.close()
            draft.unlink(missing_ok=True)
            raise
        draft.chmod(0o600)
        _replace(draft, workspace.results)


def _create(session: Transaction, table: Table) -> None:
    name = f"draft.{identifier(table.name)}"
    columns = [
        f"{column.sql or identifier(column.name)} AS {identifier(column.name)}" for column in table.columns
    ]
    comments = [
        f"COMMENT ON COLUMN {name}.{identifier(c.name)} IS {literal(c.comment)}" for c in table.columns
    ]
    session.run(f"CREATE TABLE {name} AS SELECT {', '.join(columns)} FROM {table.source}")
    session.run("; ".join([f"COMMENT ON TABLE {name} IS {literal(table.comment)}", *comments]))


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
