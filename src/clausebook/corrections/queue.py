"""The review queue as questions to put to a person."""

from collections.abc import Sequence
from dataclasses import dataclass

from clausebook.facts import Json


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
        return len(self.rows) == 1 and self["value"] is not None and self["state"] != "failed"


def questions(queue: Sequence[dict[str, Json]]) -> list[Question]:
    grouped: dict[tuple[str, str, str | None], list[dict[str, Json]]] = {}
    for row in queue:
        grouped.setdefault((row["path"], row["schema"], row["pointer"]), []).append(row)
    return [Question(rows) for rows in grouped.values()]
