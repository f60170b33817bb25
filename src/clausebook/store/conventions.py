"""Conventions: instructions that a person pinned. They stay until a person unpins them."""

from clausebook.facts import Convention
from clausebook.store.database import Transaction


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
