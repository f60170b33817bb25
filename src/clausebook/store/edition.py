"""Tells whether `results.duckdb` already shows all but the latest runs, as it does on most nights."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from clausebook.digest import digest
from clausebook.store.database import Transaction
from clausebook.workspace import Workspace

_ONLY_ADDED_TO = ("texts", "readings", "findings", "results", "facts")
"""These are large, and their counts tell. Every other table is hashed."""


def contents(session: Transaction) -> str:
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
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
