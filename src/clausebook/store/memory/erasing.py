"""Takes deleted text out of the database's bytes, where DuckDB leaves it even after a checkpoint."""

import os
from collections.abc import Iterable
from pathlib import Path

import duckdb
from filelock import FileLock

from clausebook.store.columns import literal
from clausebook.store.database import NO_DOWNLOADS, Database, StoreError, Transaction


def drop_echoes(tx: Transaction, pieces: Iterable[str]) -> None:
    """A model may have repeated what it was shown. The document that the reply was for asks again."""
    for piece in pieces:
        tx.run("DELETE FROM replies WHERE contains(text, ?)", piece)
        for column in ("question", "answer"):
            reworded = f"{column} = replace({column}, $1, '[forgotten]')"
            tx.run(f"UPDATE conversation_turns SET {reworded} WHERE contains({column}, $1)", piece)


def rewrite(database: Database) -> None:
    """Copy the living rows into a fresh file, which takes the old one's place."""
    workspace = database.workspace
    fresh = workspace.private / "fresh.duckdb"
    database.close()
    # These are the locks that every `Database` takes, so nobody has the file open while it is replaced.
    with FileLock(workspace.private / "store.turnstile"), FileLock(workspace.private / "store.lock"):
        try:
            _remove(fresh)
            with duckdb.connect(config=NO_DOWNLOADS) as connection:
                connection.execute(
                    f"ATTACH {literal(str(workspace.database))} AS used; CHECKPOINT used; "
                    f"ATTACH {literal(str(fresh))} AS fresh; COPY FROM DATABASE used TO fresh; "
                    "CHECKPOINT fresh; DETACH fresh; DETACH used"
                )
            with fresh.open("rb+") as file:
                os.fsync(file.fileno())
            fresh.chmod(workspace.database.stat().st_mode)
            fresh.replace(workspace.database)
        except (duckdb.Error, OSError) as error:
            raise StoreError(
                f"The entry is no longer recalled, but its words are still in {workspace.database}: {error}. "
                "Check that the disk has room for a copy of that file, and forget it again."
            ) from None
        finally:
            _remove(fresh)


def _remove(database: Path) -> None:
    for path in (database, database.with_name(database.name + ".wal")):
        path.unlink(missing_ok=True)
