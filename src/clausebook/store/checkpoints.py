"""Work that has been paid for: findings by field, and the replies of unfinished documents."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from clausebook.facts import Fact, Finding, Span, State
from clausebook.messages import Reply
from clausebook.store.database import Transaction, as_json


@dataclass(frozen=True, slots=True)
class Key:
    """With the text's hash, all that a field's result depends on. Each part but `field` is a digest."""

    field: str
    definition: str
    engine: str
    context: str
    inputs: str


@dataclass(frozen=True, slots=True)
class Checkpoint:
    key: Key
    finding: Finding
    origin: str
    run_id: int
    built_in: bool = False
    """The definition was one that ships with Clausebook, and so may be reworded by an upgrade."""
    id: int = 0
    focused: bool = False
    """Only excerpts were read."""
    taught: Sequence[int] = ()
    """The corrections that the model was shown as examples."""


_COLUMNS = (
    "field, definition, engine, context, inputs, finding, origin, run_id, built_in, id, focused, taught"
)


def checkpoints_for(tx: Transaction, text_sha: str, engine: str) -> list[Checkpoint]:
    """Newest first. Failures are never reused, so they are not among them."""
    sql = f"SELECT {_COLUMNS} FROM findings WHERE text_sha = ? AND engine = ? AND NOT failed ORDER BY id DESC"
    return [_checkpoint(row) for row in tx.rows(sql, text_sha, engine)]


def checkpoints_by_id(tx: Transaction, ids: Sequence[int]) -> list[Checkpoint]:
    sql = f"SELECT {_COLUMNS} FROM findings WHERE id IN ({', '.join(map(str, ids)) or 'NULL'})"
    return [_checkpoint(row) for row in tx.rows(sql)]


def _checkpoint(row: tuple[Any, ...]) -> Checkpoint:
    return Checkpoint(Key(*row[:5]), decode(row[5]), *row[6:])


def save_checkpoints(tx: Transaction, text_sha: str, checkpoints: Sequence[Checkpoint]) -> list[Checkpoint]:
    saved = [
        replace(each, id=id_) for each, id_ in zip(checkpoints, tx.new_ids(len(checkpoints)), strict=True)
    ]
    rows = [
        {name: getattr(each.key, name) for name in Key.__slots__}
        | {name: getattr(each, name) for name in ("id", "origin", "run_id", "built_in", "focused", "taught")}
        | {"text_sha": text_sha, "failed": each.finding.failed, "finding": encode(each.finding)}
        for each in saved
    ]
    tx.insert("findings", rows)
    return saved


def texts_with_replies(tx: Transaction) -> set[str]:
    return {text_sha for (text_sha,) in tx.rows("SELECT DISTINCT text_sha FROM replies")}


def kept_reply(tx: Transaction, text_sha: str, engine: str, key: str, since_run: int) -> Reply | None:
    sql = "SELECT text, cut_off FROM replies WHERE text_sha = ? AND engine = ? AND key = ? AND run_id >= ?"
    rows = tx.rows(sql, text_sha, engine, key, since_run)
    return Reply(*rows[0]) if rows else None


def keep_reply(tx: Transaction, text_sha: str, engine: str, key: str, reply: Reply, run_id: int) -> None:
    text = reply.text.encode("utf-8", "replace").decode()
    tx.run(
        "INSERT INTO replies VALUES (?, ?, ?, ?, ?, false, ?)",
        text_sha,
        engine,
        key,
        text,
        reply.cut_off,
        run_id,
    )


def reject_reply(tx: Transaction, text_sha: str, engine: str, key: str) -> None:
    tx.run(
        "UPDATE replies SET rejected = true WHERE text_sha = ? AND engine = ? AND key = ?",
        text_sha,
        engine,
        key,
    )


def drop_replies(tx: Transaction, text_sha: str, engine: str, only_rejected: bool) -> None:
    sql = "DELETE FROM replies WHERE text_sha = ? AND engine = ? AND (rejected OR NOT ?)"
    tx.run(sql, text_sha, engine, only_rejected)


def encode(finding: Finding) -> str:
    facts = [[f.state, f.value, f.span, f.confidence, f.reason, f.pointer, f.origin] for f in finding.facts]
    return as_json([finding.value, facts])


def decode(encoded: str) -> Finding:
    whole, facts = json.loads(encoded)
    return Finding(
        whole, tuple(Fact(State(s), value, span and Span(*span), *rest) for s, value, span, *rest in facts)
    )
