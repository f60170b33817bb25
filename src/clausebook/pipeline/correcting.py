"""Takes what a person says of a file's field, and remakes the records that it bears on."""

import getpass
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.editing import Editor, schema_at
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.evidence import Evidence
from clausebook.extractors.typed_in import NotAValueError, typed_value
from clausebook.facts import BY_A_PERSON, Finding, Json, Status, steps_of
from clausebook.pipeline import lessons, teaching
from clausebook.pipeline.corrections import Corrections
from clausebook.pipeline.inventory import storable
from clausebook.pipeline.job import Job, stored_job
from clausebook.pipeline.record import assessed, result_of
from clausebook.pipeline.settle import settle
from clausebook.settings import Settings
from clausebook.store import checkpoints, corrections, files, results
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.corrections import Correction
from clausebook.store.database import Database, Transaction, as_json
from clausebook.store.files import File, FileStatus
from clausebook.store.publish import publish


@dataclass(frozen=True)
class Change:
    file: File
    field: str
    value: Json
    sent_to_review: Sequence[str] = ()
    """The paths of other contracts that read the same clause the same way."""


@dataclass(frozen=True)
class _Subject:
    file: File
    job: Job
    document: Document
    findings: dict[str, Finding]


class Reviewer:
    def __init__(self, database: Database, settings: Settings, who: str | None = None) -> None:
        self._database = database
        self._settings = settings
        self._who = storable(who or _user())
        self._corrections = Corrections()
        self._jobs: dict[str, Job] = {}
        self._batching = False

    def correct(
        self,
        file: str,
        field: str,
        value: str,
        *,
        schema: str | None = None,
        why: str | None = None,
        quote: str | None = None,
    ) -> Change:
        """`field` is a name or a pointer such as /parties/0/name, and `value` is as a person types it."""
        name, steps = _name_and_steps(field)
        subject = self._subject(file, name, schema)
        evidence = Evidence(subject.document.text)
        place = evidence.locator.locate(quote) if quote else None
        if quote and not place:
            raise UsageError(f"The quote is not in {subject.file.name}. Copy it from `clausebook read`.")

        def edit(editor: Editor, finding: Finding) -> Finding:
            given = typed_value(storable(value), schema_at(editor.field, steps), self._settings.date_order)
            return replace(editor, quote=place).set(finding, steps, given)

        with self.batch():
            return self._record(subject, name, "correction", why, edit)

    def confirm(
        self, file: str, field: str | None = None, *, schema: str | None = None, why: str | None = None
    ) -> list[Change]:
        """With no field: each one that has something to accept, except those that the playbook computes."""
        name, steps = _name_and_steps(field) if field else (None, [])
        subject = self._subject(file, name, schema)
        changes = []
        with self.batch():
            for each in (
                [name]
                if name
                else [f.name for f in subject.job.schema.fields if f not in subject.job.computed]
            ):
                try:
                    changes.append(
                        self._record(subject, each, "confirmation", why, lambda e, f: e.accept(f, steps))
                    )
                except UsageError:
                    if name:
                        raise
        return changes

    def undo(self, file: str, field: str, *, schema: str | None = None) -> Change:
        """Take back the latest correction or confirmation of a field. The one before it, if any, stands again."""
        name, _ = _name_and_steps(field)
        subject = self._subject(file, name, schema)
        with self.batch():
            with self._database.transaction() as tx:
                latest = self._corrections.bearing(tx, subject.job, subject.file, subject.document).own.get(
                    name
                )
                if latest is None:
                    raise UsageError(f"{subject.file.name} has no correction of {name} to undo.")
                corrections.undo(tx, latest)
                self._remake_all(tx, latest)
            teaching.reteach(self._database, latest)
        return Change(subject.file, name, self._subject(subject.file.path, name, schema).findings[name].value)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Publish once, after all the changes made inside."""
        outermost, self._batching = not self._batching, True
        try:
            yield
        finally:
            if outermost:
                self._batching = False
                publish(self._database)

    def _record(
        self,
        subject: _Subject,
        name: str,
        kind: str,
        why: str | None,
        edit: Callable[[Editor, Finding], Finding],
    ) -> Change:
        file, text, before = subject.file, subject.document.text, subject.findings[name]
        field = _field(subject.job, name)
        why = why and storable(why)
        reason = f"{'Corrected' if kind == 'correction' else 'Confirmed'} by {self._who}{f': {why}' if why else '.'}"
        try:
            after = edit(Editor(field, Evidence(text, self._settings.date_order), kind, reason), before)
        except NotAValueError as error:
            raise UsageError(f"{name} of {file.name} was left as it is: {error}.") from None
        with self._database.transaction() as tx:
            earlier = self._corrections.bearing(tx, subject.job, file, subject.document).own.get(name)
            # What is taught is the way from the engine's reading to the person's, however many steps that took.
            misread = [
                *(earlier.misread if earlier else ()),
                *lessons.sentences_quoted(_engines(before), after, text),
            ]
            overlooked = (
                lessons.sentences_quoted(after, _engines(before), text)
                if kind == "correction" or earlier
                else []
            )
            was = earlier.was if earlier else None if before.value is None else as_json(before.value)
            place = (file.path, str(file.sha256), str(file.text_sha), subject.job.schema.name, name)
            correction = Correction(
                *place,
                digest(field.definition),
                kind,
                after,
                was,
                misread,
                overlooked,
                self._who,
                why,
                tx.now,
            )
            correction = corrections.save(tx, correction)
            others = self._remake_all(tx, correction)
        teaching.reteach(self._database, correction)
        return Change(file, name, after.value, others)

    def _subject(self, name: str, field: str | None, schema: str | None) -> _Subject:
        with self._database.transaction() as tx:
            file = _file(tx, name)
            jobs = [
                self._job(tx, each)
                for each in corrections.schemas_of(tx, file.path)
                if schema in (None, each)
            ]
            having = [job for job in jobs if field is None or job.schema.field(field)]
            # A playbook's input can be corrected too, though it is no field of the schema.
            having = having or [job for job in jobs if field in job.definitions]
            if not having:
                known = ", ".join(each.name for job in jobs for each in job.schema.fields)
                raise UsageError(
                    f"{file.name} has no field {field}. It has: {known}."
                    if jobs
                    else f"{file.name} has not been run under {schema or 'any schema'}."
                )
            if (
                len({digest(_field(job, field).definition) if field else job.schema.name for job in having})
                > 1
            ):
                raise UsageError(f"Choose one with --schema: {', '.join(job.schema.name for job in having)}.")
            job, document = having[0], files.load_document(tx, file)
            if (held := _held(tx, job, file)) is None:
                raise UsageError(
                    f"{file.name} has no result yet under {job.schema.name}. Let a run finish it first."
                )
            bearing = self._corrections.bearing(tx, job, file, document)
        return _Subject(
            file, job, document, assessed(job, document, settle(job, document, held, bearing).findings)
        )

    def _remake_all(self, tx: Transaction, correction: Correction) -> list[str]:
        """Returns the paths of the other contracts that now need review because of it."""
        misread = corrections.quotes_where(tx, correction.field, lessons.snippets(correction.misread))
        overlooked = corrections.quotes_where(tx, correction.field, lessons.snippets(correction.overlooked))
        paths = [path for path, quote in misread if quote and lessons.may_be_from(quote, correction.misread)]
        paths += [path for path, quote in overlooked if quote is None]
        paths += corrections.paths_doubted_by(tx, correction.field)
        doubted = []
        for file in corrections.files_touched(tx, correction, paths):
            document = files.load_document(tx, file)
            for schema in corrections.schemas_of(tx, file.path):
                job = self._job(tx, schema)
                if (held := _held(tx, job, file)) is not None:
                    settled = settle(job, document, held, self._corrections.bearing(tx, job, file, document))
                    result = result_of(job, document, settled)
                    results.remake_result(tx, file, job.stored_schema, result, settled.waits_for_a_run)
                    if correction.field in settled.doubted and result.status is not Status.DONE:
                        doubted.append(file.path)
        return list(dict.fromkeys(doubted))

    def _job(self, tx: Transaction, schema: str) -> Job:
        stored = results.stored_schemas(tx)[schema]
        key = digest(schema, stored.definition, stored.settings)
        if key not in self._jobs:
            self._jobs[key] = stored_job(stored, self._settings)
        return self._jobs[key]


def _engines(finding: Finding) -> Finding:
    return replace(finding, facts=tuple(f for f in finding.facts if f.origin not in BY_A_PERSON))


def _held(tx: Transaction, job: Job, file: File) -> dict[str, Checkpoint] | None:
    ids = results.finding_ids(tx, file, job.stored_schema)
    return None if ids is None else {each.key.field: each for each in checkpoints.checkpoints_by_id(tx, ids)}


def _field(job: Job, name: str) -> Field:
    return next(field for field in (*job.fields, *job.computed) if field.name == name)


def _name_and_steps(field: str) -> tuple[str, list[str]]:
    name, *steps = steps_of(field) if field.startswith("/") else [field]
    return name, steps


def _file(tx: Transaction, name: str) -> File:
    given = Path(name).expanduser()
    found = corrections.files_named(tx, storable(name), storable(given.parent.resolve() / given.name))
    if not found:
        raise UsageError(
            f"This workspace has no file {storable(name)}. Give its name or its path, as in `records`."
        )
    if len({file.sha256 for file in found}) > 1:
        raise UsageError(
            f"Several files are called {name}. Give one path of: {', '.join(f.path for f in found)}"
        )
    if found[0].status is not FileStatus.READ:
        raise UsageError(
            f"{found[0].name} has not been read, so it has no fields. {found[0].reason or ''}".strip()
        )
    return found[0]


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
