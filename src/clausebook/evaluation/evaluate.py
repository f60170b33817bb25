"""Runs an engine on labelled files and scores it.

The run has a workspace of its own inside the user's, with the same conventions and no corrections or memory.
Its checkpoints make a second evaluation free, and never touch the user's results.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.documents.plain_text import decode
from clausebook.errors import ClausebookError, UsageError
from clausebook.evaluation import scoring
from clausebook.evaluation.labels import Labelled, column_key
from clausebook.evaluation.scoring import Score
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.locate import Locator
from clausebook.extractors.parse_value import NotAValueError
from clausebook.extractors.schema import Schema, load_schema
from clausebook.facts import Json, State, steps_of
from clausebook.flows.extraction import without_prefect
from clausebook.job import job_for
from clausebook.pipeline.discover import FolderEntry
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import INTERRUPTED, Order, open_run
from clausebook.settings import Settings
from clausebook.store import corrections, status
from clausebook.store.database import Database
from clausebook.summary import Summary
from clausebook.workspace import Workspace, storable


@dataclass(frozen=True)
class Miss:
    file: str
    field: str
    expected: Sequence[Json]
    returned: Sequence[Json]
    state: str


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, Score]
    misses: list[Miss]
    held_back: Score
    """Of the values that were kept out of records as unverified or conflicting, how many were right."""
    ignored: list[str]
    """Labelled names that are no field of the schema."""
    summary: Summary

    @property
    def total(self) -> Score:
        return sum(self.scores.values(), Score())


def evaluate(
    labels: Sequence[Labelled], settings: Settings, watcher: Watcher, redo: bool = False
) -> Evaluation:
    schema = load_schema(settings.schema_)
    labels, ignored = _fitted(labels, schema, settings)
    wanted = {name for label in labels for name in (*label.expected, *label.spans)}
    own, users = (
        Workspace(Workspace(settings.workspace).private / "evaluation"),
        Workspace(settings.workspace),
    )
    settings = settings.model_copy(update={"workspace": own.folder})
    job = job_for(settings, _narrowed(schema, wanted))
    if users.database.exists():
        with Database(users) as database, database.transaction() as tx:
            job = job.following(corrections.pinned(tx, schema.name))
    users.create()
    entries = [FolderEntry(label.file) for label in labels]
    with open_run(Order(job, Path(labels[0].file.anchor), entries, refresh=True, redo=redo), watcher) as run:
        try:
            without_prefect(run)
        except KeyboardInterrupt:
            run.stop(INTERRUPTED)
    if (summary := run.end()).stopped:
        raise ClausebookError(f"The evaluation stopped early, so it has no score. {summary.stopped}")
    with Database(own) as database:
        scored = _Scores({field.name: Score() for field in job.schema.fields})
        for label in labels:
            with database.transaction() as tx:
                scored.add(label, status.latest_reading(tx, storable(label.file), schema.name))
    return Evaluation(scored.scores, scored.misses, scored.held_back, ignored, summary)


def _fitted(
    labels: Sequence[Labelled], schema: Schema, settings: Settings
) -> tuple[list[Labelled], list[str]]:
    """The labels under the schema's own field names, with their values in its own forms."""
    by_key = {column_key(field.name): field for field in schema.fields}

    def field_of(name: str) -> Field | None:
        return schema.field(name) or by_key.get(column_key(name))

    fitted = []
    for label in labels:
        expected = {}
        for name, values in label.expected.items():
            if field := field_of(name):
                try:
                    expected[field.name] = [
                        scoring.label_value(v, field, settings.date_order) for v in values
                    ]
                except NotAValueError as error:
                    raise UsageError(f"{label.place}: the label for {name} does not fit: {error}.") from None
        spans = {
            f.name: each
            for name, each in label.spans.items()
            if (f := field_of(name)) and f.name not in expected
        }
        fitted.append(replace(label, expected=expected, spans=spans))
    names = {name for label in labels for name in (*label.expected, *label.spans)}
    ignored = sorted(name for name in names if not field_of(name))
    if len(ignored) == len(names):
        raise UsageError(f"The schema {schema.name} has none of the labelled fields: {', '.join(ignored)}.")
    return fitted, ignored


def _narrowed(schema: Schema, wanted: set[str]) -> Schema:
    """Only what is labelled is extracted, so that measuring four fields does not pay for thirteen."""
    fields = tuple(replace(field, required=False) for field in schema.fields if field.name in wanted)
    definition = {
        "description": schema.goal,
        "properties": {field.name: field.definition for field in fields},
    }
    return Schema(schema.name, definition, fields)


class _Scores:
    def __init__(self, scores: dict[str, Score]) -> None:
        self.scores = scores
        self.misses: list[Miss] = []
        self.held_back = Score()

    def add(self, label: Labelled, reading: status.ReadStatus) -> None:
        facts = defaultdict(list)
        for fact in reading.facts:
            facts[fact.field].append(fact)
        original = decode(label.file.read_bytes(), label.file.name) if label.spans and reading.text else ""
        locator = Locator(reading.text if label.spans else "")
        for name in (*label.expected, *label.spans):
            value = reading.values.get(name)
            returned = value if isinstance(value, list) else [] if value is None else [value]
            if name in label.expected:
                expected = label.expected[name]
                score = scoring.compare(returned, expected)
                held = [
                    f.value
                    for f in facts[name]
                    if f.state.unresolved and f.value is not None and _is_whole(f.pointer)
                ]
                lacking = [each for each in expected if not scoring.compare(returned, [each]).right]
                self.held_back += scoring.compare(held, lacking)
            else:
                first = next((f.span for f in facts[name] if f.state.supported and f.span), None)
                score = scoring.compare_places(first, scoring.moved(label.spans[name], original, locator))
                expected, returned = [span.of(original) for span in label.spans[name][:1]], returned[:1]
            self.scores[name] += score
            if score.right < max(score.returned, score.labelled):
                state = facts[name][0].state if facts[name] else State.FAILED
                self.misses.append(Miss(label.file.name, name, expected, returned, state))


def _is_whole(pointer: str) -> bool:
    steps = steps_of(pointer)[1:]
    return not steps or (len(steps) == 1 and steps[0].isdecimal())
