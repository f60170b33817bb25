"""Corrections and confirmations: what people said of a file's fields.

MERGED: Conventions: instructions that a person pinned. They stay until a person unpins them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from clausebook.facts import Convention, Finding
from clausebook.store.checkpoints import decode, encode
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.files import File, file_from


@dataclass(frozen=True)
class Correction:
    path: str
    sha256: str
    text_sha: str
    schema: str
    field: str
    definition: str
    kind: str
    finding: Finding
    was: str | None
    """The value before, as JSON."""
    misread: Sequence[str]
    """The sentences that the wrong value was taken from."""
    overlooked: Sequence[str]
    """The sentences that the right one is in."""
    who: str
    why: str | None
    made_at: datetime
    id: int = 0


DOUBT = "A person corrected the same reading of this clause in another contract"
_NAMES = [field.name for field in fields(Correction)]


def current_revision(tx: Transaction) -> int:
    """Changes whenever a correction is made or undone."""
    return int(tx.value("SELECT count(*) + count(undone_at) FROM corrections"))


def standing(tx: Transaction) -> list[Correction]:
    """For each field of each file, the latest that has not been undone. Newest first."""
    rows = tx.rows(
        f"SELECT {', '.join(_NAMES)} FROM corrections WHERE undone_at IS NULL "
        "QUALIFY id = max(id) OVER (PARTITION BY sha256, schema, field) ORDER BY id DESC"
    )
    members = [dict(zip(_NAMES, row, strict=True)) for row in rows]
    return [Correction(finding=decode(each.pop("finding")), **each) for each in members]


def save(tx: Transaction, correction: Correction) -> Correction:
    saved = replace(correction, id=tx.new_ids()[0])
    tx.insert(
        "corrections", [{name: getattr(saved, name) for name in _NAMES} | {"finding": encode(saved.finding)}]
    )
    return saved


def undo(tx: Transaction, correction: Correction) -> None:
    tx.run("UPDATE corrections SET undone_at = ? WHERE id = ?", tx.now, correction.id)


def earlier_hashes(tx: Transaction, path: str) -> set[str]:
    """The hashes that the file at this path has had."""
    return {sha256 for (sha256,) in tx.rows("SELECT DISTINCT sha256 FROM results WHERE path = ?", path)}


def files_named(tx: Transaction, name: str, path: str) -> list[File]:
    """The file at this path, else those whose path ends in this name."""
    present = "FROM files WHERE status <> 'removed' AND"
    ends = f"{present} ends_with(replace(path, '\\', '/'), '/' || ?) ORDER BY path"
    return [*map(file_from, tx.rows(f"{present} path = ?", path) or tx.rows(ends, name.replace("\\", "/")))]


def schemas_of(tx: Transaction, path: str) -> list[str]:
    return [schema for (schema,) in tx.rows("SELECT schema FROM shown WHERE path = ? ORDER BY 1", path)]


def quotes_where(tx: Transaction, field: str, snippets: Sequence[str]) -> list[tuple[str, str | None]]:
    """The paths and quotes of a field's current facts, in files whose text has one of the snippets."""
    sql = (
        "SELECT DISTINCT path, quote FROM files JOIN shown USING (path) JOIN facts USING (result_id) "
        "WHERE field = ? AND text_sha IN "
        f"(SELECT text_sha FROM texts WHERE {_has_any(snippets)})"
    )
    return [(path, quote) for path, quote in tx.rows(sql, field, *snippets)]


def texts_with(tx: Transaction, snippets: Sequence[str]) -> list[tuple[str, str]]:
    """The paths and texts of the files that have one of the snippets."""
    sql = f"SELECT path, text FROM files JOIN texts USING (text_sha) WHERE {_has_any(snippets)}"
    return tx.rows(sql, *snippets)


def readers_of(tx: Transaction, text_sha: str) -> list[tuple[str, str]]:
    """The identity and the name of each engine that has answered for a text."""
    return tx.rows("SELECT DISTINCT engine, origin FROM findings WHERE text_sha = ? AND NOT failed", text_sha)


def paths_doubted_by(tx: Transaction, field: str) -> list[str]:
    """Files whose field is under review because of some correction."""
    sql = "SELECT DISTINCT path FROM shown JOIN facts USING (result_id) WHERE field = ? AND starts_with(reason, ?)"
    return [path for (path,) in tx.rows(sql, field, DOUBT)]


def files_touched(tx: Transaction, correction: Correction, paths: Sequence[str]) -> list[File]:
    """Those that a correction applies to or once did, and those at the given paths."""
    sql = (
        f"FROM files WHERE status = 'read' AND (sha256 = ? OR text_sha = ? OR path {AMONG} "
        "OR path IN (SELECT path FROM results WHERE sha256 = ?)) ORDER BY path"
    )
    return [
        *map(
            file_from, tx.rows(sql, correction.sha256, correction.text_sha, as_json(paths), correction.sha256)
        )
    ]


def _has_any(snippets: Sequence[str]) -> str:
    return " OR ".join(["contains(text, ?)"] * len(snippets)) or "false"


def pinned(tx: Transaction, schema: str | None = None) -> list[Convention]:
    """Those that apply under a schema, or all of them."""
    rows = tx.rows("SELECT id, text, schema, field FROM conventions WHERE unpinned_at IS NULL ORDER BY id")
    return [Convention(*row) for row in rows if schema is None or row[2] in (None, schema)]


def pin(tx: Transaction, text: str, schema: str | None, field: str | None) -> Convention:
    """Pinning the same thing twice gives the first one back."""
    for convention in pinned(tx):
        if (convention.text, convention.schema, convention.field) == (text, schema, field):
            return convention
    id_ = tx.value("SELECT coalesce(max(id), 0) + 1 FROM conventions")
    tx.run("INSERT INTO conventions VALUES (?, ?, ?, ?, ?, NULL)", id_, text, schema, field, tx.now)
    return Convention(id_, text, schema, field)


def unpin(tx: Transaction, id_: int) -> Convention | None:
    convention = next((each for each in pinned(tx) if each.id == id_), None)
    if convention:
        tx.run("UPDATE conventions SET unpinned_at = ? WHERE id = ?", tx.now, id_)
    return convention
