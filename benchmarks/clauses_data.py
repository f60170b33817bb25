"""CUAD's contracts with their labelled clauses, and the located F1 score."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.split import set_aside
from clausebook.documents.document import Document
from clausebook.facts import Span

LONGEST_HIT = 1500
ENOUGH_OVERLAP = 80


@dataclass(frozen=True)
class Labelled:
    document: Document
    spans: dict[str, list[Span]]
    pdf: Path | None = None

    def covers(self, field: str, span: Span) -> bool:
        return any(
            min(span.end, label.end) - max(span.start, label.start)
            >= min(ENOUGH_OVERLAP, (label.end - label.start) / 2)
            for label in self.spans[field]
        )

    def is_hit(self, field: str, span: Span) -> bool:
        return span.end - span.start <= LONGEST_HIT and self.covers(field, span)


def cuad(data: Path, aside: bool) -> list[Labelled]:
    """The set-aside third, or the rest."""
    folder = data / "cuad"
    rows = map(json.loads, (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Labelled(
            Document((folder / row["file"]).read_bytes().decode()),
            {field: [Span(*span) for span in spans] for field, spans in row["spans"].items()},
            folder / row["pdf"] if row.get("pdf") else None,
        )
        for row in rows
        if set_aside(row["file"]) == aside
    ]


@dataclass(frozen=True)
class Outcome:
    """What became of one (contract, type). `confidence` is None when no clause was returned."""

    field: str
    labelled: bool
    confidence: float | None = None
    hit: bool = False


def located_f1(outcomes: Iterable[Outcome]) -> str:
    outcomes = list(outcomes)
    hits, labelled = sum(one.hit for one in outcomes), sum(one.labelled for one in outcomes)
    returned = sum(one.confidence is not None for one in outcomes)
    return (
        f"precision {hits / max(returned, 1):.3f}  recall {hits / max(labelled, 1):.3f}  "
        f"F1 {2 * hits / max(returned + labelled, 1):.3f}  ({labelled} labelled)"
    )
