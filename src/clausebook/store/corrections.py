"""What people have said: corrections, confirmations and labels of a file's fields, and pinned conventions."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from clausebook.facts import Convention, Finding, Span
from clausebook.store.checkpoints import decode, encode
from clausebook.store.database import Transaction, among
from clausebook.store.files import File, file_from

LABEL = "label"
"""The kind of what `teach` imports. The other kinds are "correction" and "confirmation"."""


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
    pointed_at: Sequence[Span] = ()
    """The places that the person gave or accepted, unlike those that were only found for their value."""
    forgotten: bool = False
    """It stands for its own contract, and is no example for others."""

    @property
    def subject(self) -> str:
        """The field of a file that it is about. A later correction of the same subject takes its place."""
        return f"{self.sha256} {self.schema} {self.field}"


_NAMES = [field.name for field in fields(Correction)]


def current_revision(tx: Transaction) -> int:
    """Changes whenever a correction is made, undone or forgotten."""
    return int(tx.value("SELECT count(*) + count(undone_at) + count(*) FILTER (forgotten) FROM corrections"))


def standing(tx: Transaction, without: Sequence[int] = ()) -> list[Correction]:
    """For each field of each file, the latest that has not been undone. Newest first."""
    latest = "QUALIFY id = max(id) OVER (PARTITION BY sha256, schema, field)"
    return _select(tx, f"NOT list_contains(?::BIGINT[], id) {latest}", [*without])


def labels(tx: Transaction, schema: str) -> list[Correction]:
    """Those that have not been undone, whether or not something later stands in their place. Newest first."""
    return _select(tx, "kind = ? AND schema = ?", LABEL, schema)


def _select(tx: Transaction, condition: str, *parameters: object) -> list[Correction]:
    sql = f"SELECT {', '.join(_NAMES)} FROM corrections WHERE undone_at IS NULL AND {condition} ORDER BY id DESC"
    members = [dict(zip(_NAMES, row, strict=True)) for row in tx.rows(sql, *parameters)]
    return [
        Correction(
            finding=decode(each.pop("finding")),
            pointed_at=tuple(Span(*span) for span in each.pop("pointed_at") or ()),
            **each,
        )
        for each in members
    ]


def with_ids(tx: Transaction, made: Sequence[Correction]) -> list[Correction]:
    return [replace(each, id=id_) for each, id_ in zip(made, tx.new_ids(len(made)), strict=True)]


def save(tx: Transaction, made: Sequence[Correction]) -> None:
    rows = [{name: getattr(c, name) for name in _NAMES} | {"finding": encode(c.finding)} for c in made]
    tx.insert("corrections", rows)


def undo(tx: Transaction, undone: Sequence[Correction]) -> None:
    ids = [each.id for each in undone]
    tx.run(f"UPDATE corrections SET undone_at = ? WHERE {among('id', ids)}", tx.now, *ids)


def note_unremembered(tx: Transaction, changed: Sequence[Correction]) -> None:
    ids = tx.new_ids(len(changed))
    tx.insert(
        "unremembered", [{"id": id_, "subject": c.subject} for id_, c in zip(ids, changed, strict=True)]
    )


def unremembered(tx: Transaction) -> dict[int, str]:
    return dict(tx.rows("SELECT id, subject FROM unremembered"))


def note_remembered(tx: Transaction, last_id: int) -> None:
    tx.run("DELETE FROM unremembered WHERE id <= ?", last_id)


def forget(tx: Transaction, id_: int) -> Correction | None:
    """Gives the correction, unless it has been undone."""
    tx.run("UPDATE corrections SET forgotten = true WHERE id = ?", id_)
    return next(iter(_select(tx, "id = ?", id_)), None)


def earlier_hashes(tx: Transaction, path: str) -> set[str]:
    """The hashes that the file at this path has had."""
    return {sha256 for (sha256,) in tx.rows("SELECT DISTINCT sha256 FROM results WHERE path = ?", path)}


def readers_of(tx: Transaction, text_sha: str) -> list[tuple[str, str]]:
    """The identity and the name of each engine that has answered for a text."""
    return tx.rows("SELECT DISTINCT engine, origin FROM findings WHERE text_sha = ? AND NOT failed", text_sha)


def files_of(tx: Transaction, said: Sequence[Correction]) -> list[File]:
    """Those that these corrections apply to, or once did."""
    shas, texts = [*{each.sha256 for each in said}], [*{each.text_sha for each in said}]
    sql = (
        f"FROM files WHERE status = 'read' AND ({among('sha256', shas)} OR {among('text_sha', texts)} "
        f"OR path IN (SELECT path FROM results WHERE {among('sha256', shas)})) ORDER BY path"
    )
    return [*map(file_from, tx.rows(sql, *shas, *texts, *shas))]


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
