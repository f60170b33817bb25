"""Tells whether `results.duckdb` already shows all but the latest runs, as it does on most nights."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from clausebook.digest import digest
from clausebook.store.database import Transaction
from clausebook.workspace import Workspace

_CHANGED_IN_PLACE = ("files", "shown", "schemas", "corrections", "calls")
_ONLY_ADDED_TO = ("readings", "findings", "results")


def contents(session: Transaction) -> str:
    """Changes with anything that is published, apart from the runs."""
    parts = [f"(SELECT sum(hash(t)) FROM {table} t)" for table in _CHANGED_IN_PLACE]
    parts += [f"(SELECT count(*) FROM {table})" for table in _ONLY_ADDED_TO]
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
