"""Records and their facts. Earlier ones stay as history."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clausebook.digest import text_digest
from clausebook.facts import Json, State, Status
from clausebook.store.database import Transaction, as_json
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


def save_result(
    tx: Transaction,
    file: File,
    schema: StoredSchema,
    result: Result,
    *,
    finding_ids: Sequence[int],
    fingerprint: str | None,
    stale: bool,
    run_id: int | None,
) -> None:
    place = (file.path, schema.name)
    identity = {"shape": schema.shape, "sha256": file.sha256, "text_sha": file.text_sha}
    facts = [{name: getattr(fact, name) for name in PlacedFact.__slots__} for fact in result.facts]
    content = text_digest(as_json([identity, result.status, result.reason, result.record, facts]))
    result_id = tx.value("SELECT result_id FROM shown WHERE path = ? AND schema = ?", *place)
    sql = "SELECT digest, status <> 'failed' AND shape = ? AND text_sha = ? AND sha256 = ? FROM results WHERE id = ?"
    earlier = tx.rows(sql, schema.shape, file.text_sha, file.sha256, result_id) if result_id else []
    if result.status is Status.FAILED and earlier and earlier[0][1]:
        # A failure never takes the place of a success on the same text.
        note = f"The latest run failed, so this is the earlier result. {result.reason}"
        tx.run(
            "UPDATE shown SET stale = true, fingerprint = NULL, note = ? WHERE path = ? AND schema = ?",
            note,
            *place,
        )
        return
    if not earlier or earlier[0][0] != content:
        (result_id,) = tx.new_ids()
        row = {
            "id": result_id,
            "path": file.path,
            "schema": schema.name,
            "digest": content,
            "status": result.status,
            "reason": result.reason,
            "record": _json_or_null(result.record),
            "field_values": as_json(result.field_values),
            "unresolved_fields": result.unresolved_fields,
            "run_id": run_id,
            "created_at": tx.now,
        }
        tx.insert("results", [identity | row])
        for position, fact in enumerate(facts):
            fact.update(result_id=result_id, position=position, value=_json_or_null(fact["value"]))
        tx.insert("facts", facts)
    tx.run("DELETE FROM shown WHERE path = ? AND schema = ?", *place)
    shown = (result_id, as_json(finding_ids), fingerprint, stale)
    tx.run("INSERT INTO shown VALUES (?, ?, ?, ?::BIGINT[], ?, ?, NULL)", *place, *shown)


def _json_or_null(value: Json) -> str | None:
    return None if value is None else as_json(value)
