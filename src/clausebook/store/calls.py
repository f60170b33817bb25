"""Every attempt to call a model. Its row is written before it is sent, so that one never answered has one too."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import chain

from clausebook.facts import Json
from clausebook.messages import Usage
from clausebook.store.database import TEXTS, Transaction, among, as_json


@dataclass(frozen=True)
class Opening:
    path: str
    working: dict[str, Json]
    request_chars: int
    recalled: Sequence[str]


@dataclass(frozen=True)
class Closing:
    call_id: int
    outcome: str
    usage: Usage


def open_calls(tx: Transaction, run_id: int, calls: Sequence[Opening]) -> list[int]:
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


def close_calls(tx: Transaction, calls: Sequence[Closing]) -> None:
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
