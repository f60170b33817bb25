"""What the workspace holds right now, also during a run and after a kill."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from clausebook.facts import Json, Span, State
from clausebook.store.database import Transaction
from clausebook.store.files import load_text
from clausebook.store.tables import CURRENT_RECORDS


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
class Reading:
    text: str = ""
    values: Mapping[str, Json] = field(default_factory=dict)
    facts: Sequence[BareFact] = ()


def latest_reading(tx: Transaction, path: str, schema: str) -> Reading:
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
        return Reading(text, json.loads(values), facts)
    return Reading()
