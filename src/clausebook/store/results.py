"""Records and their facts. Earlier ones stay as history."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clausebook.digest import text_digest
from clausebook.facts import Json, State, Status
from clausebook.store.database import Transaction, among, as_json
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
    details: Json = None


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str | None
    record: Json
    field_values: Mapping[str, Json]
    unresolved_fields: Sequence[str]
    facts: Sequence[PlacedFact]


@dataclass(frozen=True)
class NewResult:
    """A result that a run has made, and from what."""

    file: File
    result: Result
    finding_ids: Sequence[int]
    fingerprint: str | None
    outdated: bool
    """It keeps a paid value that would now be asked for differently."""
    added: Sequence[str] = ()
    """Fields that an upgrade added, and that no model has been asked for."""

    @property
    def needs_refresh(self) -> bool:
        return self.outdated or bool(self.added)


@dataclass(frozen=True)
class RemadeResult:
    """A result that was made again after a correction, from the same checkpoints."""

    file: File
    result: Result
    checkpoint_ids: Sequence[int]
    needs_a_run: bool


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
class CurrentResult:
    """How a file's current result stands, which tells a run whether to skip it."""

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


def current_results(tx: Transaction, schema: str) -> dict[str, CurrentResult]:
    sql = (
        "SELECT s.path, coalesce(r.status, 'pending'), s.fingerprint, s.stale FROM shown s "
        "LEFT JOIN results r ON r.id = s.result_id WHERE s.schema = ?"
    )
    return {path: CurrentResult(Status(status), *rest) for path, status, *rest in tx.rows(sql, schema)}


def add_pending(tx: Transaction, paths: Sequence[str], schema: str) -> None:
    """Give new paths their rows under a schema, as pending."""
    tx.insert("shown", [{"path": path, "schema": schema, "stale": False} for path in paths])


def schemas_of(tx: Transaction, path: str) -> list[str]:
    return [schema for (schema,) in tx.rows("SELECT schema FROM shown WHERE path = ? ORDER BY 1", path)]


def checkpoint_ids(tx: Transaction, files: Sequence[File], schema: StoredSchema) -> dict[str, list[int]]:
    """By path, the checkpoints behind the current result of each file that has one."""
    current = zip(files, _shown_results(tx, files, schema), strict=True)
    paths = [file.path for file, shown in current if shown.status]
    sql = f"SELECT path, finding_ids FROM shown WHERE schema = ? AND {among('path', paths)}"
    return dict(tx.rows(sql, schema.name, *paths))


def last_id(tx: Transaction) -> int:
    return int(tx.value("SELECT coalesce(max(result_id), 0) FROM shown"))


def paths_changed_since(tx: Transaction, result_id: int) -> set[str]:
    return {path for (path,) in tx.rows("SELECT path FROM shown WHERE result_id > ?", result_id)}


def save_results(tx: Transaction, schema: StoredSchema, run_id: int, made: Sequence[NewResult]) -> None:
    replacing = []
    for each, shown in zip(made, _shown_results(tx, [each.file for each in made], schema), strict=True):
        if each.result.status is Status.FAILED and shown.status not in (None, Status.FAILED):
            # A failure never takes the place of a success on the same text.
            note = f"The latest run failed, so this is the earlier result. {each.result.reason}"
            sql = "UPDATE shown SET stale = true, fingerprint = NULL, note = ? WHERE path = ? AND schema = ?"
            tx.run(sql, note, each.file.path, schema.name)
        else:
            replacing.append((each, shown))
    relearned = _relearned(tx, schema, [each for each, _ in replacing])
    ids = _store(
        tx, schema, run_id, [(each.file, each.result, shown) for each, shown in replacing], relearned
    )
    rows = [
        {"path": each.file.path, "schema": schema.name, "result_id": id_}
        | {"finding_ids": each.finding_ids, "fingerprint": each.fingerprint, "stale": each.needs_refresh}
        | {"only_incomplete": bool(each.added) and not each.outdated}
        for (each, _), id_ in zip(replacing, ids, strict=True)
    ]
    paths = [row["path"] for row in rows]
    tx.run(f"DELETE FROM shown WHERE schema = ? AND {among('path', paths)}", schema.name, *paths)
    tx.insert("shown", rows)


def save_remade(tx: Transaction, schema: StoredSchema, remade: Sequence[RemadeResult]) -> None:
    """One whose checkpoints are no longer the current ones is not saved. The next run makes it instead."""
    files = [each.file for each in remade]
    current = checkpoint_ids(tx, files, schema)
    fresh = [
        (each.file, each.result, shown)
        for each, shown in zip(remade, _shown_results(tx, files, schema), strict=True)
        if current.get(each.file.path) == each.checkpoint_ids
    ]
    ids = dict(zip((file.path for file, *_ in fresh), _store(tx, schema, None, fresh, {}), strict=True))
    rows = [
        {"path": path, "id": ids.get(path), "again": each.needs_a_run or path not in ids}
        for each in remade
        for path in [each.file.path]
    ]
    tx.run(
        "UPDATE shown SET result_id = coalesce(r.id, result_id), "
        "fingerprint = CASE WHEN NOT r.again THEN fingerprint END "
        "FROM (SELECT unnest(from_json(?, ?)) AS r) WHERE shown.path = r.path AND schema = ?",
        as_json(rows),
        as_json([{"path": "VARCHAR", "id": "BIGINT", "again": "BOOLEAN"}]),
        schema.name,
    )


def quotes_answered(tx: Transaction, schema: str, field: str) -> list[str]:
    """What a field has quoted, now or earlier, in the contracts where a person has since given its value."""
    sql = """
        SELECT DISTINCT quote FROM facts WHERE field = $2 AND quote IS NOT NULL AND result_id IN (
            SELECT id FROM results WHERE schema = $1 AND text_sha IN (
                SELECT text_sha FROM corrections WHERE field = $2 AND undone_at IS NULL AND NOT forgotten))
        UNION SELECT unnest(overlooked) FROM corrections
        WHERE schema = $1 AND field = $2 AND undone_at IS NULL AND NOT forgotten ORDER BY 1
    """
    return [quote for (quote,) in tx.rows(sql, schema, field)]


def changed_by_learning(tx: Transaction, run_id: int) -> list[tuple[str, str, Json, Json]]:
    """The field, the file's name, and the values before and after, of each value that examples changed in a run."""
    sql = """
        SELECT name, relearned, before, field_values FROM (
            SELECT *, lag(field_values) OVER (PARTITION BY path, schema ORDER BY id) AS before FROM results
            WHERE path IN (SELECT path FROM results WHERE run_id = $1 AND relearned IS NOT NULL)
        ) JOIN (SELECT path, name FROM files) USING (path) WHERE run_id = $1 AND relearned IS NOT NULL ORDER BY path
    """
    rows = [(name, *map(json.loads, parts)) for name, *parts in tx.rows(sql, run_id)]
    return [
        (field, name, old.get(field), new.get(field))
        for name, fields, old, new in rows
        for field in fields
        if old.get(field) != new.get(field)
    ]


def _relearned(tx: Transaction, schema: StoredSchema, made: Sequence[NewResult]) -> dict[str, dict[str, int]]:
    """By path, the fields that the offline engine read with other examples than before, and with how many."""
    if not tx.value("SELECT count(*) FROM corrections"):
        return {}
    paths = [each.file.path for each in made]
    sql = f"SELECT path, finding_ids FROM shown WHERE schema = ? AND {among('path', paths)}"
    shown = {path: set(ids or ()) for path, ids in tx.rows(sql, schema.name, *paths)}
    swapped = {
        each.file.path: (old - {*each.finding_ids}, {*each.finding_ids} - old)
        for each in made
        if (old := shown.get(each.file.path))
    }
    ids = [id_ for old, new in swapped.values() for id_ in old | new]
    columns = "id, field, definition, text_sha, taught"
    sql = f"SELECT {columns} FROM findings WHERE engine = 'offline' AND {among('id', ids)}"
    rows = {id_: (tuple(question), taught) for id_, *question, taught in tx.rows(sql, *ids)}
    relearned = {}
    for path, pair in swapped.items():
        before, after = (dict(rows[id_] for id_ in each if id_ in rows) for each in pair)
        if fields := {key[0]: len(now) for key, now in after.items() if before.get(key, now) != now}:
            relearned[path] = fields
    return relearned


@dataclass(frozen=True)
class _Earlier:
    id: int = 0
    digest: str | None = None
    status: Status | None = None
    """None unless it is of the file and the schema as they are now."""


def _shown_results(tx: Transaction, files: Sequence[File], schema: StoredSchema) -> list[_Earlier]:
    paths = [file.path for file in files]
    sql = f"SELECT result_id FROM shown WHERE schema = ? AND result_id IS NOT NULL AND {among('path', paths)}"
    ids = [id_ for (id_,) in tx.rows(sql, schema.name, *paths)]
    sql = f"SELECT path, id, digest, status, shape, text_sha, sha256 FROM results WHERE {among('id', ids)}"
    rows = {row[0]: row[1:] for row in (tx.rows(sql, *ids) if ids else ())}

    def earlier(file: File, id_: int, digest: str, status: str, *made_of: str) -> _Earlier:
        is_current = made_of == (schema.shape, file.text_sha, file.sha256)
        return _Earlier(id_, digest, Status(status) if is_current else None)

    return [earlier(file, *rows[file.path]) if file.path in rows else _Earlier() for file in files]


def _store(
    tx: Transaction,
    schema: StoredSchema,
    run_id: int | None,
    made: Sequence[tuple[File, Result, _Earlier]],
    relearned: Mapping[str, Mapping[str, int]],
) -> list[int]:
    """For each, the id of a new row, or of the one shown if nothing differs: history holds changes only."""
    ids, rows, all_facts = tx.new_ids(len(made)), [], []
    for index, (file, result, shown) in enumerate(made):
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
        if (content := text_digest(as_json([row, facts]))) == shown.digest:
            ids[index] = shown.id
            continue
        row |= {"path": file.path, "schema": schema.name, "digest": content}
        row["relearned"] = _json_or_null(relearned.get(file.path))
        rows.append(row | {"id": ids[index], "run_id": run_id, "created_at": tx.now})
        all_facts += [
            fact
            | {"result_id": ids[index], "position": position}
            | {name: _json_or_null(fact[name]) for name in ("value", "details")}
            for position, fact in enumerate(facts)
        ]
    tx.insert("results", rows)
    tx.insert("facts", all_facts)
    return ids


def _json_or_null(value: Json) -> str | None:
    return None if value is None else as_json(value)
