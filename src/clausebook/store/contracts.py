"""One contract as the workspace has it right now, which during a run is ahead of the published file."""

import json
from collections.abc import Mapping

from clausebook.facts import Json
from clausebook.store.corrections import files_named
from clausebook.store.database import Transaction
from clausebook.store.files import File, file_from
from clausebook.store.tables import CURRENT_RECORDS

ID_LENGTH = 12
_RECORD = ("schema", "status", "reason", "stale")
_FACT = ("schema", "field", "pointer", "value", "state", "quote", "page", "clause", "confidence", "reason")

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
    return [fact | {"value": fact["value"] and json.loads(fact["value"])} for fact in facts]
