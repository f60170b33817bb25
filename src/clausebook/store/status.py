"""What the workspace holds right now. During a run and after a kill, that is ahead of the published file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from clausebook.facts import Json, Span, State
from clausebook.store.database import Transaction
from clausebook.store.files import File, file_from, files_named, load_text
from clausebook.store.public.tables import CURRENT_RECORDS


@dataclass(frozen=True)
class SchemaCounts:
    schema: str
    done: int
    needs_review: int
    failed: int
    pending: int
    stale: int


@dataclass(frozen=True)
class Problem:
    path: str
    name: str
    schema: str
    status: str
    reason: str


def counts_by_schema(tx: Transaction) -> list[SchemaCounts]:
    counts = ", ".join(
        f"count(*) FILTER (status = '{s}')" for s in ("done", "needs_review", "failed", "pending")
    )
    sql = f"SELECT schema, {counts}, count(*) FILTER (stale) FROM ({CURRENT_RECORDS}) GROUP BY 1 ORDER BY 1"
    return [SchemaCounts(*row) for row in tx.rows(sql)]


def problems(tx: Transaction) -> list[Problem]:
    sql = (
        f"SELECT path, name, schema, status, reason FROM ({CURRENT_RECORDS}) "
        "WHERE status IN ('failed', 'needs_review') ORDER BY status, path"
    )
    return [Problem(*row) for row in tx.rows(sql)]


@dataclass(frozen=True)
class BareFact:
    field: str
    pointer: str
    value: Json
    state: State
    span: Span | None


@dataclass(frozen=True)
class ReadStatus:
    text: str = ""
    values: Mapping[str, Json] = field(default_factory=dict)
    facts: Sequence[BareFact] = ()


def latest_reading(tx: Transaction, path: str, schema: str) -> ReadStatus:
    """What a file shows under a schema. Empty if it has no result, or its latest run failed to renew it."""
    sql = (
        f"SELECT result_id, field_values FROM ({CURRENT_RECORDS}) WHERE path = ? AND schema = ? AND NOT stale"
    )
    for result_id, values in tx.rows(f"{sql} AND result_id IS NOT NULL", path, schema):
        text = load_text(tx, tx.value("SELECT text_sha FROM files WHERE path = ?", path))
        columns = "field, pointer, value, state, char_start, char_end"
        sql = f"SELECT {columns} FROM facts WHERE result_id = ? ORDER BY position"
        facts = [
            BareFact(
                name,
                pointer,
                value and json.loads(value),
                State(state),
                None if end is None else Span(start, end),
            )
            for name, pointer, value, state, start, end in tx.rows(sql, result_id)
        ]
        return ReadStatus(text, json.loads(values), facts)
    return ReadStatus()


ID_LENGTH = 12
_RECORD = ("schema", "status", "reason", "stale")
_FACT = (
    "schema",
    "field",
    "pointer",
    "value",
    "state",
    "quote",
    "page",
    "clause",
    "confidence",
    "reason",
    "details",
)

WEEKLY: Mapping[str, str] = {
    "What changed": "SELECT name, cause, list(field) FILTER (field NOTNULL) AS fields FROM changes "
    "WHERE changed_at >= timezone('UTC', now()) - INTERVAL {days} DAY GROUP BY ALL ORDER BY cause, name",
    "Deadlines in the next 90 days": "SELECT name, kind, due_date, certainty, doubt, page FROM deadlines "
    "WHERE days_left BETWEEN 0 AND 90 ORDER BY due_date, name, kind",
    "High risks": "SELECT name, rule, reason, page FROM risks WHERE severity = 'high' ORDER BY name, rule",
    "Waiting for review": "SELECT name, field, reason, page FROM review_queue ORDER BY rank",
}
"""Queries on the published file, for an assistant to run."""


def id_of(file: File) -> str | None:
    return file.sha256 and file.sha256[:ID_LENGTH]


def called(tx: Transaction, name: str) -> list[File]:
    """By path, name or id. Copies of one file share an id."""
    by_id = "FROM files WHERE status <> 'removed' AND starts_with(sha256, ?) ORDER BY path"
    return files_named(tx, name, name) or [
        *map(file_from, tx.rows(by_id, name) if len(name) >= ID_LENGTH else ())
    ]


def names_like(tx: Transaction, name: str, most: int) -> list[str]:
    sql = (
        "SELECT DISTINCT name FROM files WHERE status <> 'removed' ORDER BY contains(lower(name), lower($1)) DESC, "
        "jaro_winkler_similarity(lower(name), lower($1)) DESC, name LIMIT $2"
    )
    return [found for (found,) in tx.rows(sql, name, most)]


def records_of(tx: Transaction, file: File) -> list[dict[str, Json]]:
    sql = f"SELECT {', '.join(_RECORD)} FROM ({CURRENT_RECORDS}) WHERE path = ? ORDER BY schema"
    return [dict(zip(_RECORD, row, strict=True)) for row in tx.rows(sql, file.path)]


def facts_of(tx: Transaction, file: File) -> list[dict[str, Json]]:
    sql = (
        f"SELECT {', '.join(_FACT)} FROM (SELECT schema, result_id FROM ({CURRENT_RECORDS}) WHERE path = ?) "
        "JOIN facts USING (result_id) ORDER BY schema <> 'contract', schema, position"
    )
    facts = [dict(zip(_FACT, row, strict=True)) for row in tx.rows(sql, file.path)]
    return [
        fact | {name: fact[name] and json.loads(fact[name]) for name in ("value", "details")}
        for fact in facts
    ]
