"""Records and their facts. Earlier ones stay as history."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clausebook.digest import text_digest
from clausebook.facts import Json, State, Status
from clausebook.store.database import TEXTS, Transaction, as_json
from clausebook.store.files import File


@dataclass(frozen=True, slots=True)
class PlacedFact:
    """A fact with its place in one file."""

    field: str
    pointer: str
    value: Json
    state: State
    origin: str
    quote: str | None = None
    page: int | None = None
    clause: str | None = None
    char_start: int | None = None
    char_end: int | None = None
    confidence: float | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str | None
    record: Json
    field_values: Mapping[str, Json]
    unresolved_fields: Sequence[str]
    facts: Sequence[PlacedFact]


@dataclass(frozen=True)
class StoredSchema:
    name: str
    definition: Json
    shape: str
    """A digest of what it allows. A record made under another shape is not shown."""
    columns: Mapping[str, Json]
    """For each field, its `type` in outline and its `description`."""
    settings: Mapping[str, Json]
    """Those that its latest run made records with, so that a correction remakes them the same way."""


@dataclass(frozen=True, slots=True)
class Shown:
    """What is known of the result that a path shows."""

    status: Status
    fingerprint: str | None
    stale: bool


def save_schema(tx: Transaction, schema: StoredSchema) -> None:
    tx.run("DELETE FROM schemas WHERE name = ?", schema.name)
    row = (
        schema.name,
        as_json(schema.definition),
        schema.shape,
        as_json(schema.columns),
        as_json(schema.settings),
    )
    tx.run("INSERT INTO schemas VALUES (?, ?, ?, ?, ?)", *row)


def stored_schemas(tx: Transaction) -> dict[str, StoredSchema]:
    return {
        name: StoredSchema(name, json.loads(definition), shape, json.loads(columns), json.loads(settings))
        for name, definition, shape, columns, settings in tx.rows("FROM schemas ORDER BY name")
    }


def shown_under(tx: Transaction, schema: str) -> dict[str, Shown]:
    sql = (
        "SELECT s.path, coalesce(r.status, 'pending'), s.fingerprint, s.stale FROM shown s "
        "LEFT JOIN results r ON r.id = s.result_id WHERE s.schema = ?"
    )
    return {path: Shown(Status(status), *rest) for path, status, *rest in tx.rows(sql, schema)}


def enrol(tx: Transaction, paths: Sequence[str], schema: str) -> None:
    """Give new paths their rows under a schema, as pending."""
    tx.insert("shown", [{"path": path, "schema": schema, "stale": False} for path in paths])


def finding_ids(tx: Transaction, file: File, schema: StoredSchema) -> list[int] | None:
    """The checkpoints behind the result that a file shows; None if it shows none."""
    result_id, current = _shown_result(tx, file, schema)
    sql = "SELECT finding_ids FROM shown WHERE path = ? AND schema = ? AND result_id = ?"
    return list(tx.value(sql, file.path, schema.name, result_id)) if current else None


def save_result(
    tx: Transaction,
    file: File,
    schema: StoredSchema,
    result: Result,
    *,
    finding_ids: Sequence[int],
    fingerprint: str,
    stale: bool,
    run_id: int,
) -> None:
    place = (file.path, schema.name)
    shown_id, current = _shown_result(tx, file, schema)
    if result.status is Status.FAILED and current not in (None, Status.FAILED):
        # A failure never takes the place of a success on the same text.
        note = f"The latest run failed, so this is the earlier result. {result.reason}"
        sql = "UPDATE shown SET stale = true, fingerprint = NULL, note = ? WHERE path = ? AND schema = ?"
        tx.run(sql, note, *place)
        return
    shown = (_store(tx, file, schema, result, shown_id, run_id), as_json(finding_ids), fingerprint, stale)
    columns = "result_id = ?, finding_ids = ?::BIGINT[], fingerprint = ?, stale = ?, note = NULL"
    tx.run(f"UPDATE shown SET {columns} WHERE path = ? AND schema = ?", *shown, *place)


def remake_result(
    tx: Transaction, file: File, schema: StoredSchema, result: Result, needs_a_run: bool
) -> None:
    """Replace a result after a correction. Its checkpoints are the same."""
    result_id = _store(tx, file, schema, result, _shown_result(tx, file, schema)[0], None)
    columns = "result_id = ?, fingerprint = CASE WHEN NOT ? THEN fingerprint END"
    tx.run(
        f"UPDATE shown SET {columns} WHERE path = ? AND schema = ?",
        result_id,
        needs_a_run,
        file.path,
        schema.name,
    )


def _shown_result(tx: Transaction, file: File, schema: StoredSchema) -> tuple[int | None, Status | None]:
    """Its id, and its status if it is of the file and the schema as they are now."""
    result_id = tx.value("SELECT result_id FROM shown WHERE path = ? AND schema = ?", file.path, schema.name)
    if result_id is None:
        return None, None
    sql = "SELECT status FROM results WHERE id = ? AND shape = ? AND text_sha = ? AND sha256 = ?"
    status = tx.value(sql, result_id, schema.shape, file.text_sha, file.sha256)
    return result_id, Status(status) if status else None


def _store(
    tx: Transaction,
    file: File,
    schema: StoredSchema,
    result: Result,
    shown_id: int | None,
    run_id: int | None,
) -> int:
    """The id of a new row, or of the one shown if nothing differs: history holds changes only."""
    row: dict[str, object] = {
        "shape": schema.shape,
        "sha256": file.sha256,
        "text_sha": file.text_sha,
        "status": result.status,
        "reason": result.reason,
        "record": _json_or_null(result.record),
        "field_values": as_json(result.field_values),
        "unresolved_fields": result.unresolved_fields,
    }
    facts = [{name: getattr(fact, name) for name in PlacedFact.__slots__} for fact in result.facts]
    content = text_digest(as_json([row, facts]))
    if shown_id is not None and tx.value("SELECT digest FROM results WHERE id = ?", shown_id) == content:
        return shown_id
    row |= {"path": file.path, "schema": schema.name, "digest": content, "run_id": run_id}
    row |= {
        "status": str(result.status),
        "unresolved_fields": as_json(result.unresolved_fields),
        "created_at": tx.now,
    }
    places = ", ".join(TEXTS if name == "unresolved_fields" else "?" for name in row)
    sql = f"INSERT INTO results (id, {', '.join(row)}) VALUES (nextval('ids'), {places}) RETURNING id"
    id_ = int(tx.value(sql, *row.values()))
    for position, fact in enumerate(facts):
        fact.update(result_id=id_, position=position, value=_json_or_null(fact["value"]))
    tx.insert("facts", facts)
    return id_


def _json_or_null(value: Json) -> str | None:
    return None if value is None else as_json(value)
