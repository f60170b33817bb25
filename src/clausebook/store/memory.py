"""The entries of long-term memory, with their history and their conflicts, and the erasing of forgotten ones."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

import duckdb

from clausebook.facts import Json
from clausebook.store.database import NO_DOWNLOADS, Database, StoreError, Transaction, as_json
from clausebook.store.public.columns import literal

_IDS = "IN (SELECT unnest(from_json(?, '[\"BIGINT\"]')))"


class Source(StrEnum):
    """Where an entry's words came from."""

    USER = "user"
    CONTRACT = "contract"
    TOOL = "tool"
    MODEL = "model"


class Author(StrEnum):
    """Who stands behind an entry."""

    PERSON = "person"
    MODEL = "model"


class Standing(StrEnum):
    """Only a current entry is recalled. The others are history."""

    CURRENT = "current"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"
    EXPIRED = "expired"
    MERGED = "merged"
    ARCHIVED = "archived"
    FORGOTTEN = "forgotten"


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    text: str
    collection: str
    source: Source
    author: Author
    subject: str | None
    scope: str | None
    """The field that it is about, if it is about one."""
    data: Json
    run_id: int | None
    confidence: float
    importance: float
    created_at: datetime
    affirmed_at: datetime
    """When it was last said. Its age counts from here."""
    expires_at: datetime | None = None
    used_at: datetime | None = None
    status: Standing = Standing.CURRENT
    replaced_by: int | None = None
    party: str = ""
    """Whom a note was read to be about, folded. Empty if it names nobody."""
    topics: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    """The kinds of value that a note gives: time, money, name and so on."""
    event: bool = False
    """Whether a note tells of something that happened, and not of how things stand."""
    conflicts: tuple[int, ...] = ()
    """Current entries that may contradict this one."""
    score: float | None = None
    """Set by recall."""

    def lives_at(self, now: datetime) -> bool:
        return self.status is Standing.CURRENT and (self.expires_at is None or now < self.expires_at)


_STORED = Entry.__slots__[:-2]
_READERS: dict[str, Callable[[Json], object]] = {
    "source": Source,
    "author": Author,
    "status": Standing,
    "data": lambda data: data and json.loads(data),
    "topics": tuple,
    "units": tuple,
}
_CONVERTED = [(_STORED.index(name), convert) for name, convert in _READERS.items()]


def revision(tx: Transaction) -> int:
    return int(tx.value("SELECT number FROM memory_revision"))


def next_id(tx: Transaction) -> int:
    return int(tx.value("SELECT coalesce(max(id), 0) + 1 FROM memories"))


def save(tx: Transaction, entries: Sequence[Entry]) -> None:
    rows = [{name: getattr(entry, name) for name in _STORED} for entry in entries]
    tx.insert(
        "memories", [row | {"data": None if row["data"] is None else as_json(row["data"])} for row in rows]
    )
    save_conflicts(tx, entries)


def save_conflicts(tx: Transaction, entries: Sequence[Entry]) -> None:
    pairs = [{"older": other, "newer": entry.id} for entry in entries for other in entry.conflicts]
    tx.insert("memory_conflicts", pairs)
    _changed(tx)


def listed(tx: Transaction, now: datetime, history: bool = False) -> list[Entry]:
    return _where(tx, now, "status <> 'forgotten'" if history else "status = 'current'")


def superseded(tx: Transaction, now: datetime) -> list[Entry]:
    return _where(tx, now, "status = 'superseded' AND collection = 'notes'")


def in_collection(tx: Transaction, now: datetime, collection: str, subject: str | None = None) -> list[Entry]:
    condition = "status = 'current' AND collection = ? AND (?::VARCHAR IS NULL OR lower(subject) = lower(?))"
    return _where(tx, now, condition, collection, subject, subject)


def by_id(tx: Transaction, now: datetime, id_: int) -> Entry | None:
    return next(iter(_where(tx, now, "id = ?::HUGEINT", id_)), None)


def mentioning(
    tx: Transaction, now: datetime, collection: str, words: Sequence[str], most: int
) -> list[Entry]:
    """The latest current entries that have any of the words; with no words, simply the latest."""
    tests = " OR ".join(["contains(lower(text), lower(?))"] * len(words)) or "true"
    latest = (
        f"SELECT id FROM memories WHERE status = 'current' AND collection = ? AND ({tests}) ORDER BY id DESC"
    )
    return _where(tx, now, f"id IN ({latest} LIMIT ?)", collection, *words, most)


def retire(tx: Transaction, ids: Collection[int], status: Standing, replaced_by: int | None = None) -> None:
    if ids:
        sql = f"UPDATE memories SET status = ?, replaced_by = ? WHERE status = 'current' AND id {_IDS}"
        tx.run(sql, status.value, replaced_by, as_json([*ids]))
        _changed(tx)


def affirm(tx: Transaction, entry: Entry) -> None:
    names = ("source", "author", "confidence", "importance", "affirmed_at", "expires_at")
    sql = f"UPDATE memories SET {', '.join(f'{name} = ?' for name in names)} WHERE id = ?"
    tx.run(sql, *(getattr(entry, name) for name in names), entry.id)
    _changed(tx)


def mark_used(tx: Transaction, ids: Collection[int], now: datetime) -> None:
    tx.run(f"UPDATE memories SET used_at = ? WHERE id {_IDS}", now, as_json([*ids]))


def blank(tx: Transaction, ids: Collection[int]) -> None:
    tx.run(
        "UPDATE memories SET text = '', subject = NULL, scope = NULL, data = NULL, party = '', topics = [], "
        f"units = [], status = 'forgotten' WHERE id {_IDS}",
        as_json([*ids]),
    )
    _changed(tx)


def _changed(tx: Transaction) -> None:
    tx.run("UPDATE memory_revision SET number = number + 1")


def _where(tx: Transaction, now: datetime, condition: str, *parameters: object) -> list[Entry]:
    rows = tx.rows(f"SELECT {', '.join(_STORED)} FROM memories WHERE {condition} ORDER BY id", *parameters)
    rivals = _conflicts(tx, now) if rows else {}
    return [_entry(row, rivals.get(row[0], ())) for row in rows]


def _entry(row: tuple[Json, ...], conflicts: tuple[int, ...]) -> Entry:
    members: list[Json] = [*row, conflicts]
    for place, convert in _CONVERTED:
        members[place] = convert(members[place])
    return Entry(*members)


def _conflicts(tx: Transaction, now: datetime) -> dict[int, tuple[int, ...]]:
    living = "(SELECT id FROM memories WHERE status = 'current' AND coalesce(expires_at > $1, true))"
    sql = (
        f"SELECT DISTINCT * FROM memory_conflicts WHERE older IN {living} AND newer IN {living} ORDER BY ALL"
    )
    rivals: dict[int, tuple[int, ...]] = {}
    for older, newer in tx.rows(sql, now):
        rivals[older] = (*rivals.get(older, ()), newer)
        rivals[newer] = (*rivals.get(newer, ()), older)
    return rivals


def drop_echoes(tx: Transaction, pieces: Iterable[str]) -> None:
    """A model may have repeated what it was shown. The document that the reply was for asks again."""
    for piece in pieces:
        tx.run("DELETE FROM replies WHERE contains(text, ?)", piece)
        for column in ("question", "answer"):
            reworded = f"{column} = replace({column}, $1, '[forgotten]')"
            tx.run(f"UPDATE conversation_turns SET {reworded} WHERE contains({column}, $1)", piece)


def rewrite(database: Database) -> None:
    """Copies the rows into a fresh file, since DuckDB leaves deleted text in its bytes even after a checkpoint."""
    workspace = database.workspace
    fresh = workspace.private / "fresh.duckdb"
    with database.closed_to_all():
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
                f"It is no longer used, but its words are still in {workspace.database}: {error}. "
                "Check that the disk has room for a copy of that file, and give the command again."
            ) from None
        finally:
            _remove(fresh)


def _remove(database: Path) -> None:
    for path in (database, database.with_name(database.name + ".wal")):
        path.unlink(missing_ok=True)
