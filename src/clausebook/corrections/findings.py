"""Loads a file's findings as they stand: its checkpoints, with the corrections applied. No model is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from clausebook.corrections.apply import FileCorrections, StandingCorrections, settle
from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field
from clausebook.extractors.schema import schema_name
from clausebook.facts import Finding
from clausebook.job import Job, stored_job
from clausebook.process_pool import Pool
from clausebook.record import Settled, assessed
from clausebook.settings import Settings
from clausebook.store import checkpoints, corrections, files, results, sides
from clausebook.store.corrections import LABEL, Correction
from clausebook.store.database import Database, Transaction
from clausebook.store.files import File, FileStatus
from clausebook.workspace import storable

_FILES_AT_ONCE = 25


@dataclass(frozen=True)
class StoredFindings:
    """One file under one schema."""

    file: File
    job: Job
    document: Document
    checkpoint_ids: Sequence[int]
    corrections: FileCorrections
    settled: Settled
    read_offline: bool

    def is_learned(self, name: str) -> bool:
        return self.read_offline and any(field.name == name for field in self.job.learnable)

    def field(self, name: str) -> Field:
        return _field(self.job, name)

    def finding(self, name: str) -> Finding:
        findings = self.settled.findings
        if name in findings and all(field.name != name for field in self.job.computed):
            return findings[name]
        return assessed(self.job, self.document, findings)[name]


class FindingsLoader:
    """Holds the database only to read from it. The rules run in the pool, between transactions."""

    def __init__(self, database: Database, settings: Settings, pool: Pool) -> None:
        self.database = database
        self._settings = settings
        self._pool = pool
        self._standing = StandingCorrections()
        self._jobs: dict[str, Job] = {}

    def named(self, name: str, field: str | None, schema: str | None) -> StoredFindings:
        """The file and the schema that a person means."""
        with self.database.transaction() as tx:
            file = file_named(tx, name)
            if schema and schema not in results.stored_schemas(tx):
                schema = schema_name(Path(schema))
            schema = self._schema_with(tx, file, field, schema)
        for found in self.of([file], self._standing, schema):
            return found
        raise UsageError(f"{file.name} has no result yet under {schema}. Let a run finish it first.")

    def of(
        self, wanted: Sequence[File], standing: StandingCorrections, schema: str | None = None
    ) -> Iterator[StoredFindings]:
        """Each file under each schema that it has a result for, or under the one given."""
        for start in range(0, len(wanted), _FILES_AT_ONCE):
            some, loaded = wanted[start : start + _FILES_AT_ONCE], []
            with self.database.transaction() as tx:
                documents = files.load_documents(tx, some)
                for name in [schema] if schema else results.stored_schemas(tx):
                    job = self._job(tx, name)
                    all_ids = results.checkpoint_ids(tx, some, job.stored_schema)
                    by_id = {c.id: c for c in checkpoints.checkpoints_by_id(tx, [*chain(*all_ids.values())])}
                    for file, document in zip(some, documents, strict=True):
                        if (ids := all_ids.get(file.path)) is not None:
                            held = {by_id[id_].key.field: by_id[id_] for id_ in sorted(ids)}
                            loaded.append(
                                (file, job, document, ids, held, standing.for_file(tx, job, file, document))
                            )
            for file, job, document, ids, held, said in loaded:
                settled = settle(job, document, held, said, self._pool)
                offline = all(each.origin == job.engine.name for each in held.values())
                yield StoredFindings(file, job, document, ids, said, settled, offline)

    def _schema_with(self, tx: Transaction, file: File, field: str | None, schema: str | None) -> str:
        jobs = [self._job(tx, each) for each in results.schemas_of(tx, file.path) if schema in (None, each)]
        if not jobs:
            raise UsageError(f"{file.name} has not been run under {schema or 'any schema'}.")
        having = [job for job in jobs if field is None or job.schema.field(field)]
        # A playbook's input can be corrected too, though it is no field of the schema.
        having = having or [job for job in jobs if field in job.definitions]
        if not having:
            known = ", ".join(each.name for job in jobs for each in job.schema.fields)
            raise UsageError(
                f"{file.name} has no field {field}. It has: {known}. A new field needs a run first."
            )
        if len({digest(_field(job, field).definition) if field else job.schema.name for job in having}) > 1:
            raise UsageError(f"Choose one with --schema: {', '.join(job.schema.name for job in having)}.")
        return having[0].schema.name

    def _job(self, tx: Transaction, schema: str) -> Job:
        stored = results.stored_schemas(tx)[schema]
        accepted = sides.own_parties(tx)
        key = digest(schema, stored.definition, stored.settings, accepted)
        if key not in self._jobs:
            self._jobs[key] = stored_job(stored, self._settings).owning(accepted)
        return self._jobs[key]


def taught_only(tx: Transaction, name: str, field: str, schema: str | None) -> Correction | None:
    """The standing label of a file that is not among the results."""
    given = Path(name).expanduser()
    path = storable(given.parent.resolve() / given.name)
    schemas = (schema, schema_name(Path(schema))) if schema else results.stored_schemas(tx)
    found = [
        each
        for each in corrections.standing(tx)
        if each.kind == LABEL
        and each.field == field
        and each.schema in schemas
        and (each.path == path or Path(each.path).name == storable(name))
    ]
    known = files.files_named(tx, storable(name), path) if found else []
    if any(each.schema in results.schemas_of(tx, file.path) for file in known for each in found):
        return None
    if len(found) > 1:
        choices = ", ".join(f"{each.path} under {each.schema}" for each in found)
        raise UsageError(f"Several labels fit. Give the path and the --schema of one: {choices}.")
    return next(iter(found), None)


def _field(job: Job, name: str) -> Field:
    return next(field for field in job.all_fields if field.name == name)


def file_named(tx: Transaction, name: str) -> File:
    given = Path(name).expanduser()
    found = files.files_named(tx, storable(name), storable(given.parent.resolve() / given.name))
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
