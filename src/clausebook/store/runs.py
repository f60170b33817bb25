"""Runs, the documents that they have in flight, and their calls to a model.

A call's row is written before it is sent, so that one that is never answered has a row too.
"""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from itertools import chain

from clausebook.facts import Json
from clausebook.messages import Usage
from clausebook.store.database import TEXTS, Transaction, among, as_json


@dataclass(frozen=True)
class Counts:
    """`done`, `needs_review` and `failed` divide the finished documents; `reused` and `stale` cut across them."""

    documents: int = 0
    done: int = 0
    needs_review: int = 0
    failed: int = 0
    reused: int = 0
    stale: int = 0

    @property
    def finished(self) -> int:
        return self.done + self.needs_review + self.failed

    @property
    def pending(self) -> int:
        return self.documents - self.finished


@dataclass(frozen=True)
class Spending:
    calls: int
    unanswered: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


@dataclass(frozen=True)
class StoredRun:
    id: int
    folder: str
    schema: str
    model: str
    redo_since: int | None
    """For `--redo`: work from this run on counts as redone."""
    started_at: datetime
    finished_at: datetime | None
    outcome: str
    reason: str | None
    counts: Counts


SPENDING = """
    count(c.id) AS calls,
    count(c.id) FILTER (c.outcome IN ('timeout', 'interrupted', 'unanswered')) AS unanswered,
    coalesce(sum(c.prompt_tokens), 0)::BIGINT AS prompt_tokens,
    coalesce(sum(c.completion_tokens), 0)::BIGINT AS completion_tokens,
    CASE WHEN count(c.id) FILTER (c.cost IS NULL
                                  AND c.outcome IN ('ok', 'bad_reply', 'cut_off', 'prompt_cut', 'refused')) = 0
         THEN coalesce(sum(c.cost), 0) END AS cost
"""


def begin_run(tx: Transaction, folder: str, schema: str, model: str, redo: bool) -> StoredRun:
    """Only the holder of the run lock calls this, so any run still marked as running is dead."""
    tx.run("UPDATE runs SET outcome = 'killed' WHERE outcome = 'running'")
    tx.run("UPDATE calls SET outcome = 'unanswered' WHERE outcome = 'in_flight'")
    tx.run("DELETE FROM in_flight")
    since = redo_since(tx, folder, schema, model) if redo else None
    row = (_next_id(tx), folder, schema, model, since, tx.now)
    tx.run("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, NULL, 'running', NULL, 0, 0, 0, 0, 0, 0)", *row)
    return StoredRun(*row, None, "running", None, Counts())


def redo_since(tx: Transaction, folder: str, schema: str, model: str) -> int:
    """The first run whose work a `--redo` keeps: one that was cut short goes on from where it was."""
    sql = (
        "SELECT CASE WHEN outcome <> 'finished' THEN redo_since END FROM runs "
        "WHERE folder = ? AND schema = ? AND model = ? ORDER BY id DESC LIMIT 1"
    )
    return int(tx.value(sql, folder, schema, model) or _next_id(tx))


def _next_id(tx: Transaction) -> int:
    return int(tx.value("SELECT coalesce(max(id), 0) + 1 FROM runs"))


def save_counts(tx: Transaction, run_id: int, counts: Counts) -> None:
    sql = "UPDATE runs SET documents = ?, done = ?, needs_review = ?, failed = ?, reused = ?, stale = ? WHERE id = ?"
    tx.run(sql, *astuple(counts), run_id)


def end_run(tx: Transaction, run_id: int, outcome: str, reason: str | None) -> None:
    tx.run(
        "UPDATE runs SET finished_at = ?, outcome = ?, reason = ? WHERE id = ?",
        tx.now,
        outcome,
        reason,
        run_id,
    )


def folders(tx: Transaction) -> list[str]:
    return [folder for (folder,) in tx.rows("SELECT DISTINCT folder FROM runs")]


def latest_models(tx: Transaction) -> dict[str, str]:
    """By schema, the engine of its latest run."""
    return dict(tx.rows("SELECT schema, arg_max(model, id) FROM runs GROUP BY 1"))


def latest_run(tx: Transaction) -> StoredRun | None:
    for id_, folder, schema, model, since, start, end, outcome, reason, *counts in tx.rows(
        "FROM runs ORDER BY id DESC LIMIT 1"
    ):
        return StoredRun(id_, folder, schema, model, since, start, end, outcome, reason, Counts(*counts))
    return None


def spending(tx: Transaction, run_id: int) -> Spending:
    return Spending(*tx.rows(f"SELECT {SPENDING} FROM calls c WHERE run_id = ?", run_id)[0])


def add_in_flight(tx: Transaction, run_id: int, paths: Sequence[str], working: Json) -> None:
    tx.insert("in_flight", [{"run_id": run_id, "path": path, "working": as_json(working)} for path in paths])


def remove_in_flight(tx: Transaction, paths: Sequence[str]) -> None:
    tx.run(f"DELETE FROM in_flight WHERE {among('path', paths)}", *paths)


def in_flight(tx: Transaction) -> dict[str, Json]:
    return {
        path: json.loads(working)
        for path, working in tx.rows("SELECT path, working FROM in_flight ORDER BY 1")
    }


@dataclass(frozen=True)
class CallStart:
    path: str
    working: dict[str, Json]
    request_chars: int
    recalled: Sequence[str]


@dataclass(frozen=True)
class CallEnd:
    call_id: int
    outcome: str
    usage: Usage


def open_calls(tx: Transaction, run_id: int, calls: Sequence[CallStart]) -> list[int]:
    """A document has one call at a time, so its path tells the calls apart."""
    paths, cases = [call.path for call in calls], " ".join(["WHEN ? THEN ?"] * len(calls))
    steps = chain(*((call.path, as_json(call.working)) for call in calls))
    tx.run(
        f"UPDATE in_flight SET working = CASE path {cases} END WHERE {among('path', paths)}", *steps, *paths
    )
    rows = ", ".join([f"(nextval('ids'), ?, ?, ?, ?, ?, 'in_flight', {TEXTS})"] * len(calls))
    sql = f"INSERT INTO calls (id, run_id, path, step, request_chars, started_at, outcome, recalled) VALUES {rows}"
    values = [
        (run_id, c.path, c.working["step"], c.request_chars, tx.now, as_json(c.recalled)) for c in calls
    ]
    ids = dict(tx.rows(f"{sql} RETURNING path, id", *chain(*values)))
    return [ids[path] for path in paths]


def close_calls(tx: Transaction, calls: Sequence[CallEnd]) -> None:
    columns = "finished_at = ?, outcome = ?, prompt_tokens = ?, completion_tokens = ?, cost = ?"
    for call in calls:
        tx.run(
            f"UPDATE calls SET {columns} WHERE id = ?",
            tx.now,
            str(call.outcome),
            *astuple(call.usage),
            call.call_id,
        )


def mark_bad_reply(tx: Transaction, call_id: int) -> None:
    tx.run("UPDATE calls SET outcome = 'bad_reply' WHERE id = ? AND outcome = 'ok'", call_id)


def first_read_in(tx: Transaction, run_id: int) -> list[str]:
    """The paths of the files that had no result before this run, under any name or schema."""
    sql = "SELECT unnest(list(DISTINCT path)) FROM results GROUP BY sha256 HAVING min(run_id) = ?"
    return [path for (path,) in tx.rows(sql, run_id)]
