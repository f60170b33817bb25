"""Remakes the records that a correction bears on, from their checkpoints and with no call to a model.

MERGED: Finds the file and the field that a person names, and what stands for them now.
"""

from dataclasses import dataclass
from pathlib import Path

from clausebook.corrections import similar
from clausebook.corrections.apply import FileCorrections, StandingCorrections, settle
from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field
from clausebook.facts import Finding
from clausebook.job import Job, stored_job
from clausebook.process_pool import ProcessPool
from clausebook.record import Settled, assessed, result_of
from clausebook.settings import Settings
from clausebook.store import checkpoints, corrections, files, results
from clausebook.store.corrections import Correction
from clausebook.store.database import Transaction
from clausebook.store.files import File, FileStatus
from clausebook.workspace import storable


@dataclass(frozen=True)
class StoredFindings:
    """One file under one schema."""

    file: File
    job: Job
    document: Document
    bearing: FileCorrections
    settled: Settled

    def field(self, name: str) -> Field:
        return _field(self.job, name)

    def finding(self, name: str) -> Finding:
        findings = self.settled.findings
        return findings.get(name) or assessed(self.job, self.document, findings)[name]


class FindingsLoader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._corrections = StandingCorrections()
        self._jobs: dict[str, Job] = {}

    def named(self, tx: Transaction, name: str, field: str | None, schema: str | None) -> StoredFindings:
        file = _file(tx, name)
        schema = self._schema_with(tx, file, field, schema)
        if dossier := self.of(tx, file, files.load_document(tx, file), schema):
            return dossier
        raise UsageError(f"{file.name} has no result yet under {schema}. Let a run finish it first.")

    def of(self, tx: Transaction, file: File, document: Document, schema: str) -> StoredFindings | None:
        job = self._job(tx, schema)
        if (ids := results.finding_ids(tx, file, job.stored_schema)) is None:
            return None
        held = {each.key.field: each for each in checkpoints.checkpoints_by_id(tx, ids)}
        bearing = self._corrections.for_file(tx, job, file, document)
        with ProcessPool(1) as pool:
            return StoredFindings(file, job, document, bearing, settle(job, document, held, bearing, pool))

    def _schema_with(self, tx: Transaction, file: File, field: str | None, schema: str | None) -> str:
        jobs = [
            self._job(tx, each) for each in corrections.schemas_of(tx, file.path) if schema in (None, each)
        ]
        if not jobs:
            raise UsageError(f"{file.name} has not been run under {schema or 'any schema'}.")
        having = [job for job in jobs if field is None or job.schema.field(field)]
        # A playbook's input can be corrected too, though it is no field of the schema.
        having = having or [job for job in jobs if field in job.definitions]
        if not having:
            known = ", ".join(each.name for job in jobs for each in job.schema.fields)
            raise UsageError(f"{file.name} has no field {field}. It has: {known}.")
        if len({digest(_field(job, field).definition) if field else job.schema.name for job in having}) > 1:
            raise UsageError(f"Choose one with --schema: {', '.join(job.schema.name for job in having)}.")
        return having[0].schema.name

    def _job(self, tx: Transaction, schema: str) -> Job:
        stored = results.stored_schemas(tx)[schema]
        key = digest(schema, stored.definition, stored.settings)
        if key not in self._jobs:
            self._jobs[key] = stored_job(stored, self._settings)
        return self._jobs[key]


def _field(job: Job, name: str) -> Field:
    return next(field for field in (*job.fields, *job.computed) if field.name == name)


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


def remake_records(tx: Transaction, dossiers: FindingsLoader, correction: Correction) -> list[str]:
    """After a correction is made or undone. Gives the paths of the other contracts that it sends to review."""
    doubted = []
    for file in corrections.files_touched(tx, correction, _suspects(tx, correction)):
        document = files.load_document(tx, file)
        for schema in corrections.schemas_of(tx, file.path):
            if dossier := dossiers.of(tx, file, document, schema):
                job, settled = dossier.job, dossier.settled
                result = result_of(job, document, settled)
                results.remake_result(tx, file, job.stored_schema, result, settled.waits_for_a_run)
                mark = similar.doubt(correction)
                facts = (
                    settled.findings[correction.field].facts if correction.field in settled.doubted else ()
                )
                if any(fact.reason == mark for fact in facts):
                    doubted.append(file.path)
    return list(dict.fromkeys(doubted))


def _suspects(tx: Transaction, correction: Correction) -> list[str]:
    """A quick first look, which spares most of an archive the remaking."""
    misread = corrections.quotes_where(tx, correction.field, similar.snippets(correction.misread))
    paths = [path for path, quote in misread if quote and similar.may_be_from(quote, correction.misread)]
    paths += [
        path
        for path, text in corrections.texts_with(tx, similar.snippets(correction.overlooked))
        if similar.place_of(correction.overlooked, text)
    ]
    return paths + corrections.paths_doubted_by(tx, correction.field)
