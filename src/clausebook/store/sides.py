"""What the workspace knows of sides: the user's own organisations, and the party B that each amendment inherits."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clausebook.store.database import Transaction, among


class Inherited(NamedTuple):
    """Party B of the contract that an amendment amends."""

    party_b: str
    confidence: float | None
    base: str
    """That file's name."""


def own_parties(tx: Transaction) -> tuple[str, ...]:
    return tuple(name for (name,) in tx.rows("SELECT name FROM own_parties ORDER BY name"))


def save_own_parties(tx: Transaction, names: Sequence[str]) -> None:
    tx.run("DELETE FROM own_parties")
    tx.insert("own_parties", [{"name": name} for name in names])


def inherited(tx: Transaction, paths: Sequence[str] | None = None) -> dict[str, Inherited]:
    """By the amendment's path."""
    chosen = "true" if paths is None else among("path", paths)
    rows = tx.rows(f"SELECT path, party_b, confidence, base FROM inherited WHERE {chosen}", *paths or ())
    return {path: Inherited(*rest) for path, *rest in rows}


def save_inherited(tx: Transaction, by_path: Mapping[str, Inherited]) -> None:
    tx.run("DELETE FROM inherited")
    tx.insert("inherited", [{"path": path} | each._asdict() for path, each in by_path.items()])
