"""Work that has been paid for: findings by field, and the replies of unfinished documents."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from clausebook.facts import Fact, Finding, Span, State
from clausebook.messages import Reply
from clausebook.store.database import Transaction, among, as_json
from clausebook.store.files import File
from clausebook.store.results import StoredSchema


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
    """The corrections that a model was shown as examples, or that the offline engine had learned from."""


_COLUMNS = (
    "field, definition, engine, context, inputs, finding, origin, run_id, built_in, id, focused, taught"
)


def checkpoints_for(tx: Transaction, text_shas: Sequence[str], engine: str) -> list[list[Checkpoint]]:
    """Those of each text, newest first. Failures are never reused, so they are not among them."""
    wanted = f"{among('text_sha', text_shas)} AND engine = ? AND NOT failed"
    rows = tx.rows(
        f"SELECT text_sha, {_COLUMNS} FROM findings WHERE {wanted} ORDER BY id DESC", *text_shas, engine
    )
    return [[_checkpoint(row[1:]) for row in rows if row[0] == text_sha] for text_sha in text_shas]


def asked_before(
    tx: Transaction, files: Sequence[File], engine: str, schema: StoredSchema
) -> list[frozenset[str]]:
    """For each file, the fields that the engine has been asked of it, if that was under this schema too.

    The file may have had another name or another reading then, and the asking may have failed.
    """
    hashes = [str(sha) for file in files for sha in (file.sha256, file.text_sha)]
    sql = f"""
        SELECT r.sha256, r.text_sha, list(DISTINCT f.field) FROM results r JOIN findings f USING (text_sha)
        WHERE ({among("r.sha256", hashes)} OR {among("r.text_sha", hashes)})
            AND r.schema = ? AND r.shape = ? AND f.engine = ?
            AND EXISTS (FROM facts WHERE result_id = r.id AND origin = f.origin)
        GROUP BY r.sha256, r.text_sha"""
    rows = tx.rows(sql, *hashes, *hashes, schema.name, schema.shape, engine)
    return [
        frozenset(
            name for sha, text, names in rows if sha == file.sha256 or text == file.text_sha for name in names
        )
        for file in files
    ]


def checkpoints_by_id(tx: Transaction, ids: Sequence[int]) -> list[Checkpoint]:
    sql = f"SELECT {_COLUMNS} FROM findings WHERE id IN ({', '.join(map(str, ids)) or 'NULL'})"
    return [_checkpoint(row) for row in tx.rows(sql)]


def _checkpoint(row: tuple[Any, ...]) -> Checkpoint:
    return Checkpoint(Key(*row[:5]), decode(row[5]), *row[6:])


def save_checkpoints(
    tx: Transaction, by_text: Sequence[tuple[str, Sequence[Checkpoint]]]
) -> list[list[Checkpoint]]:
    """Takes each text's hash with its checkpoints, and gives them back with their ids."""
    ids = iter(tx.new_ids(sum(len(made) for _, made in by_text)))
    saved = [[replace(each, id=next(ids)) for each in made] for _, made in by_text]
    rows = [
        {name: getattr(each.key, name) for name in Key.__slots__}
        | {name: getattr(each, name) for name in ("id", "origin", "run_id", "built_in", "focused", "taught")}
        | {"text_sha": text_sha, "failed": each.finding.failed, "finding": encode(each.finding)}
        for (text_sha, _), made in zip(by_text, saved, strict=True)
        for each in made
    ]
    tx.insert("findings", rows)
    return saved


def texts_with_replies(tx: Transaction) -> set[str]:
    return {text_sha for (text_sha,) in tx.rows("SELECT DISTINCT text_sha FROM replies")}


def kept_reply(tx: Transaction, text_sha: str, engine: str, key: str, since_run: int) -> Reply | None:
    sql = "SELECT text, cut_off FROM replies WHERE text_sha = ? AND engine = ? AND key = ? AND run_id >= ?"
    rows = tx.rows(sql, text_sha, engine, key, since_run)
    return Reply(*rows[0]) if rows else None


def keep_replies(
    tx: Transaction, engine: str, run_id: int, replies: Sequence[tuple[str, str, Reply]]
) -> None:
    """Each with its text's hash and its request's key."""
    rows = [
        {"text_sha": text_sha, "engine": engine, "key": key, "run_id": run_id, "rejected": False}
        | {"text": reply.text.encode("utf-8", "replace").decode(), "cut_off": reply.cut_off}
        for text_sha, key, reply in replies
    ]
    tx.insert("replies", rows)


def reject_reply(tx: Transaction, text_sha: str, engine: str, key: str) -> None:
    tx.run(
        "UPDATE replies SET rejected = true WHERE text_sha = ? AND engine = ? AND key = ?",
        text_sha,
        engine,
        key,
    )


def drop_replies(tx: Transaction, text_shas: Sequence[str], engine: str, only_rejected: bool) -> None:
    if text_shas:
        sql = (
            f"DELETE FROM replies WHERE {among('text_sha', text_shas)} AND engine = ? AND (rejected OR NOT ?)"
        )
        tx.run(sql, *text_shas, engine, only_rejected)


def encode(finding: Finding) -> str:
    facts = [
        [f.state, f.value, f.span, f.confidence, f.reason, f.pointer, f.origin, *filter(None, [f.details])]
        for f in finding.facts
    ]
    return as_json([finding.value, facts])


def decode(encoded: str) -> Finding:
    whole, facts = json.loads(encoded)
    return Finding(
        whole, tuple(Fact(State(s), value, span and Span(*span), *rest) for s, value, span, *rest in facts)
    )
