"""What people have said: corrections and confirmations of a file's fields, and the conventions that they pinned."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from clausebook.facts import Convention, Finding
from clausebook.store.checkpoints import decode, encode
from clausebook.store.database import Transaction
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

    @property
    def subject(self) -> str:
        """The field of a file that it is about. A later correction of the same subject takes its place."""
        return f"{self.sha256} {self.schema} {self.field}"


_NAMES = [field.name for field in fields(Correction)]


def current_revision(tx: Transaction) -> int:
    """Changes whenever a correction is made or undone."""
    return int(tx.value("SELECT count(*) + count(undone_at) FROM corrections"))


def standing(tx: Transaction, without: int = 0) -> list[Correction]:
    """For each field of each file, the latest that has not been undone. Newest first."""
    rows = tx.rows(
        f"SELECT {', '.join(_NAMES)} FROM corrections WHERE undone_at IS NULL AND id <> ? "
        "QUALIFY id = max(id) OVER (PARTITION BY sha256, schema, field) ORDER BY id DESC",
        without,
    )
    members = [dict(zip(_NAMES, row, strict=True)) for row in rows]
    return [Correction(finding=decode(each.pop("finding")), **each) for each in members]


def with_id(tx: Transaction, correction: Correction) -> Correction:
    return replace(correction, id=tx.new_ids()[0])


def save(tx: Transaction, correction: Correction) -> None:
    row = {name: getattr(correction, name) for name in _NAMES}
    tx.insert("corrections", [row | {"finding": encode(correction.finding)}])


def undo(tx: Transaction, correction: Correction) -> None:
    tx.run("UPDATE corrections SET undone_at = ? WHERE id = ?", tx.now, correction.id)


def earlier_hashes(tx: Transaction, path: str) -> set[str]:
    """The hashes that the file at this path has had."""
    return {sha256 for (sha256,) in tx.rows("SELECT DISTINCT sha256 FROM results WHERE path = ?", path)}


def readers_of(tx: Transaction, text_sha: str) -> list[tuple[str, str]]:
    """The identity and the name of each engine that has answered for a text."""
    return tx.rows("SELECT DISTINCT engine, origin FROM findings WHERE text_sha = ? AND NOT failed", text_sha)


def files_of(tx: Transaction, correction: Correction) -> list[File]:
    """Those that a correction applies to, or once did."""
    sql = (
        "FROM files WHERE status = 'read' AND (sha256 = ? OR text_sha = ? "
        "OR path IN (SELECT path FROM results WHERE sha256 = ?)) ORDER BY path"
    )
    return [*map(file_from, tx.rows(sql, correction.sha256, correction.text_sha, correction.sha256))]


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
