"""Runs an engine on labelled files and scores it.

The run has a workspace of its own inside the user's, with the same conventions and no corrections or memory.
The offline engine has what it learned from the user's other contracts. The run's checkpoints make a second
evaluation free, and never touch the user's results.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.errors import ClausebookError, UsageError
from clausebook.evaluation import scoring
from clausebook.evaluation.labels import Labelled, fitted
from clausebook.evaluation.scoring import Score
from clausebook.extractors.grounding.locate import Locator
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
    """Labelled names that are no field of the schema, or one that only people fill in."""
    summary: Summary
    examples: int
    """How many the offline engine had learned from, all of other contracts."""

    @property
    def total(self) -> Score:
        return sum(self.scores.values(), Score())


def evaluate(
    labels: Sequence[Labelled], settings: Settings, watcher: Watcher, redo: bool = False, taught: bool = True
) -> Evaluation:
    schema = load_schema(settings.schema_)
    labels, ignored = fitted(labels, schema, settings.date_order)
    wanted = {name for label in labels for name in (*label.expected, *label.spans)}
    by_people = wanted & {field.name for field in schema.fields if field.by_people}
    if not (wanted := wanted - by_people):
        raise UsageError("The labels give no value or span of a field that an engine reads.")
    own, users = (
        Workspace(settings.workspace).evaluation,
        Workspace(settings.workspace),
    )
    settings = settings.model_copy(update={"workspace": own.folder})
    job = job_for(settings, _narrowed(schema, wanted))
    if users.database.exists():
        with Database(users) as database, database.transaction() as tx:
            job = job.following(corrections.pinned(tx, schema.name))
    users.create()
    entries = [FolderEntry(label.file) for label in labels]
    teacher = users if taught and users.database.exists() else None
    order = Order(job, Path(labels[0].file.anchor), entries, refresh=True, redo=redo, teacher=teacher)
    with open_run(order, watcher) as run:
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
    examples = sum(map(len, run.job.examples.values()))
    return Evaluation(
        scored.scores, scored.misses, scored.held_back, sorted({*ignored, *by_people}), summary, examples
    )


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
        by_place = label.spans.keys() - label.expected.keys()
        original = scoring.own_text(label.file, reading.text) if by_place and reading.text else ""
        locator = Locator(reading.text if by_place else "")
        for name in [name for name in dict.fromkeys([*label.expected, *label.spans]) if name in self.scores]:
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
