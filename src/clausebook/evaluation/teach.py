"""Takes labels in as examples, or takes them out again. No model is asked, and nothing is learned until a run.

A label is kept as a correction of its file, so it wins wherever that file is among the results. A file that is
not has its text stored, and no row anywhere.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clausebook.corrections import similar
from clausebook.corrections.examples import examples_for
from clausebook.corrections.reviewer import Reviewer
from clausebook.errors import ClausebookError, UsageError
from clausebook.evaluation.label_findings import LabelledText, Taught
from clausebook.evaluation.labels import Labelled, field_for, fitted, refuse
from clausebook.extractors.parse_value import NotAValueError
from clausebook.extractors.schema import BUILT_IN, Schema, load_schema, parse_schema
from clausebook.facts import Finding, Json
from clausebook.job import Job, offline_job
from clausebook.llm.budget import Budget
from clausebook.pipeline import discover
from clausebook.pipeline.pools import Pools
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.read import Reader
from clausebook.pipeline.run import INTERRUPTED
from clausebook.settings import Settings
from clausebook.store import corrections, files, results
from clausebook.store.corrections import LABEL, Correction
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.summary import Failure
from clausebook.workspace import Workspace

_NOTHING = Finding.absent()


@dataclass(frozen=True)
class Remark:
    """Something in a label that its author should look at."""

    name: str
    field: str
    problem: str
    """value_not_found, quote_not_found, value_passed_over or corrected_since."""
    value: Json


@dataclass
class FieldCounts:
    new: int = 0
    not_stated: int = 0
    """Of the new ones."""
    unchanged: int = 0
    undone: int = 0
    examples: int = 0
    """All that the field has now, corrections and confirmations too."""


@dataclass
class Report:
    schema: str
    files: int
    fields: dict[str, FieldCounts]
    ignored: list[str]
    """Labelled names that are no field of the schema."""
    remarks: list[Remark] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    """Files that could not be read."""
    empty_cells: int = 0
    """Those that newly taught "not stated"."""


def teach(
    labels: Sequence[Labelled],
    settings: Settings,
    watcher: Watcher,
    who: str | None = None,
    undo: bool = False,
) -> Report:
    """All or nothing: a label that does not fit is refused before any is kept."""
    workspace = Workspace(settings.workspace)
    job = offline_job(settings, _schema_for(labels, settings, workspace))
    labels, ignored = fitted(labels, job.schema, settings.date_order)
    names = {name for label in labels for name in label.names}
    counts = {each.name: FieldCounts() for each in job.schema.fields if each.name in names}
    report = Report(job.schema.name, len(labels), counts, ignored)
    workspace.require() if undo else workspace.create()
    with Database(workspace) as database:
        read = _read(labels, job, database, watcher)
        report.failures = [
            Failure(f.path, f.name, f.reason or "") for f in read if f.status is not FileStatus.READ
        ]
        pairs = [pair for pair in zip(labels, read, strict=True) if pair[1].status is FileStatus.READ]
        reviewer = Reviewer(database, settings, who)
        if undo:
            _take_out(pairs, database, reviewer, report)
        elif new := _Labels(job, database, reviewer.who, report).new(pairs, watcher):
            with database.transaction() as tx:
                # A schema that has results stays as its last run had it, or they would be hidden.
                if not results.current_results(tx, job.schema.name):
                    results.save_schema(tx, job.stored_schema)
            reviewer.save(new)
        if workspace.results.exists():
            reviewer.finish_earlier_work()
        with database.transaction() as tx:
            examples = examples_for(tx, job)
    for name, count in counts.items():
        count.examples = len(examples.get(name, ()))
    return report


def without_empty_cells(label: Labelled) -> Labelled:
    return replace(label, expected={n: v for n, v in label.expected.items() if label.cells.get(n) != ""})


def _schema_for(labels: Sequence[Labelled], settings: Settings, workspace: Workspace) -> Schema:
    """The one that is set, by file or by its name in the workspace. Else the one that the labels fit best."""
    stored: dict[str, Schema] = {}
    if workspace.database.exists():
        with Database(workspace) as database, database.transaction() as tx:
            stored = {n: parse_schema(n, each.definition) for n, each in results.stored_schemas(tx).items()}
    chosen = str(settings.schema_)
    if chosen in stored and chosen not in BUILT_IN and not Path(chosen).exists():
        return stored[chosen]
    if "schema_" in settings.model_fields_set:
        return load_schema(settings.schema_)
    names = {name for label in labels for name in label.names}
    schemas = [*({chosen: load_schema(chosen)} | stored).values()]
    fits = Counter({each.name: sum(bool(field_for(each, name)) for name in names) for each in schemas})
    best = [each for each in schemas if fits[each.name] == max(fits.values())]
    used = [each for each in best if each.name in stored] or best
    if not any(fits.values()):
        raise UsageError(
            f"No schema in use has any of: {', '.join(sorted(names))}. Give yours with --schema."
        )
    if len(used) > 1:
        raise UsageError(f"Choose one with --schema: {', '.join(each.name for each in used)}.")
    return load_schema(used[0].name) if used[0].name == chosen else used[0]


def _read(labels: Sequence[Labelled], job: Job, database: Database, watcher: Watcher) -> list[File]:
    """As a dry run reads: the texts are kept, and the files get no rows."""
    entries = [discover.FolderEntry(label.file) for label in labels]
    items = discover.take_inventory(database, labels[0].file, entries, job.read_options).items
    pools = Pools(job, Budget(job.settings, job.price))
    try:
        Reader(database, job.read_options, pools, watcher, dry=True).finish(items)
        if pools.stopped:
            raise ClausebookError(f"Nothing was taught. {pools.stopped}")
    finally:
        pools.stop(INTERRUPTED)
        pools.drain()
    return [item.file for item in items]


def _take_out(
    pairs: Sequence[tuple[Labelled, File]], database: Database, reviewer: Reviewer, report: Report
) -> None:
    named = {(key, name) for label, file in pairs for key in (file.sha256, file.path) for name in label.names}
    with database.transaction() as tx:
        kept = corrections.labels(tx, report.schema)
    if gone := [each for each in kept if {(each.sha256, each.field), (each.path, each.field)} & named]:
        reviewer.take_back(gone)
    for each in gone:
        report.fields[each.field].undone += 1


class _Labels:
    """Compares labels with what has been said already."""

    def __init__(self, job: Job, database: Database, who: str, report: Report) -> None:
        self._job = job
        self._database = database
        self._who = who
        self._report = report
        with database.transaction() as tx:
            standing = [each for each in corrections.standing(tx) if each.schema == job.schema.name]
            earlier = corrections.labels(tx, job.schema.name)
        self._standing = {(each.sha256, each.field): each for each in standing}
        self._earlier = {(each.sha256, each.field): each for each in reversed(earlier)}

    def new(self, pairs: Sequence[tuple[Labelled, File]], watcher: Watcher) -> list[Correction]:
        made: dict[tuple[str, str], tuple[Correction, Labelled]] = {}
        problems = []
        for number, (label, file) in enumerate(pairs, 1):
            with self._database.transaction() as tx:
                text = files.load_document(tx, file).text
            labelled = LabelledText(label, text, self._job.settings.date_order, f"Taught by {self._who}.")
            for wanted in [each for each in self._job.schema.fields if each.name in label.names]:
                try:
                    taught = labelled.taught(wanted)
                except NotAValueError as error:
                    problems.append(f"{label.place}: the label for {wanted.name} does not fit: {error}.")
                    continue
                said = self._correction(file, wanted.name, taught, text)
                first, first_label = made.setdefault((said.text_sha, said.field), (said, label))
                if first is said:
                    self._remark_on(file, wanted.name, taught)
                elif first.finding.value != said.finding.value:
                    problems.append(
                        f"{label.place}: the same text has another {said.field} at {first_label.place}."
                    )
            watcher.advanced("Finding the values", number, len(pairs), file.name)
        refuse(problems)
        return [said for said, label in made.values() if self._counted_as_new(said, label)]

    def _correction(self, file: File, name: str, taught: Taught, text: str) -> Correction:
        by_people = any(each.name == name for each in self._job.by_people)
        return Correction(
            path=file.path,
            sha256=str(file.sha256),
            text_sha=str(file.text_sha),
            schema=self._job.schema.name,
            field=name,
            definition=self._job.definitions[name],
            kind=LABEL,
            finding=taught.finding,
            was=None,
            misread=[],
            overlooked=[] if by_people else similar.sentences_quoted(taught.finding, _NOTHING, text),
            who=self._who,
            why=None,
            made_at=self._database.clock(),
            pointed_at=tuple(taught.pointed_at),
        )

    def _remark_on(self, file: File, name: str, taught: Taught) -> None:
        for problem, values in (
            ("value_not_found", taught.not_found),
            ("quote_not_found", taught.lost_quotes),
            ("value_passed_over", taught.passed_over),
        ):
            self._report.remarks += [Remark(file.name, name, problem, value) for value in values]

    def _counted_as_new(self, said: Correction, label: Labelled) -> bool:
        """A label that was taught before stays as it is, even where a person has since said otherwise."""
        counts, key = self._report.fields[said.field], (said.sha256, said.field)
        standing = self._standing.get(key)
        if any(_adds_nothing(said, each) for each in (standing, self._earlier.get(key))):
            counts.unchanged += 1
            if standing and standing.finding.value != said.finding.value:
                remark = Remark(Path(said.path).name, said.field, "corrected_since", standing.finding.value)
                self._report.remarks.append(remark)
            return False
        counts.new += 1
        counts.not_stated += said.finding.value in (None, [])
        self._report.empty_cells += label.cells.get(said.field) == ""
        return True


def _adds_nothing(said: Correction, earlier: Correction | None) -> bool:
    return (
        earlier is not None
        and earlier.finding.value == said.finding.value
        and (earlier.text_sha != said.text_sha or {*said.pointed_at} <= {*earlier.pointed_at})
    )
