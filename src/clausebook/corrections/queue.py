"""The review queue as questions to put to a person, in the order that teaches the most."""

from collections.abc import Sequence
from dataclasses import dataclass

from clausebook.facts import Json
from clausebook.job import stored_job
from clausebook.settings import Settings
from clausebook.store import results
from clausebook.store.database import Database
from clausebook.store.public.reader import openings, review_queue

_MOST_COMPARED = 200
"""Of one field's doubts. The published order has already put one of each wording first."""


@dataclass(frozen=True)
class Question:
    """One row of the queue, or the rival values of one conflict."""

    rows: Sequence[dict[str, Json]]

    def __getitem__(self, column: str) -> Json:
        return self.rows[0][column]

    @property
    def key(self) -> str:
        """Stays the same when a change to another item shifts this one's pointer."""
        return repr(
            [self[column] for column in ("path", "schema", "field", "problem", "value", "char_start")]
        )

    @property
    def can_be_accepted(self) -> bool:
        has_an_answer = self["value"] is not None or self["state"] == "not_found"
        return len(self.rows) == 1 and has_an_answer and self["state"] != "failed"


def questions(queue: Sequence[dict[str, Json]]) -> list[Question]:
    grouped: dict[tuple[str, str, str | None], list[dict[str, Json]]] = {}
    for row in queue:
        grouped.setdefault((row["path"], row["schema"], row["pointer"]), []).append(row)
    return [Question(rows) for rows in grouped.values()]


def in_teaching_order(database: Database, settings: Settings, schema: str | None) -> list[dict[str, Json]]:
    """The published queue. Among the places of a field that is learned, what would teach the most comes first."""
    queue = review_queue(database.workspace, schema)
    places: dict[str, dict[str, list[int]]] = {}
    for at, row in enumerate(queue):
        if row["problem"] == "low_confidence" and row["origin"] == "offline":
            places.setdefault(row["schema"], {}).setdefault(row["field"], []).append(at)
    for name, by_field in places.items():
        with database.transaction() as tx:
            job = stored_job(results.stored_schemas(tx)[name], settings)
            wanted = [field.name for field in job.learnable if len(by_field.get(field.name, ())) > 1]
            answered = {field: results.quotes_answered(tx, name, field) for field in wanted}
        for field in wanted:
            _reorder(queue, by_field[field][:_MOST_COMPARED], answered[field], database)
    return queue


def _reorder(
    queue: list[dict[str, Json]], places: Sequence[int], answered: Sequence[str], database: Database
) -> None:
    from clausebook.extractors.offline.any_field.learning import most_instructive

    rows = [queue[at] for at in places]
    opening = openings(database.workspace, [row["path"] for row in rows if not row["quote"]])
    doubts = [(row["quote"] or opening.get(row["path"], ""), row["confidence"]) for row in rows]
    for at, index in zip(places, most_instructive(doubts, answered), strict=True):
        queue[at] = rows[index] | {"rank": queue[at]["rank"]}
