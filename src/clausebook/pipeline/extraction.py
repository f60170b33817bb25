"""The extraction stage, for one document: plan the missing fields, extract them, commit."""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from weakref import WeakValueDictionary

from clausebook.corrections.apply import FileCorrections, StandingCorrections, settle
from clausebook.documents.document import Document
from clausebook.errors import ClausebookError
from clausebook.extractors.engine import Working
from clausebook.facts import Finding
from clausebook.job import Job, key_for, ships_with_clausebook
from clausebook.pipeline.consult import Consult, Outcome
from clausebook.pipeline.plan import Plan, Policy, fingerprint, held_for, plan
from clausebook.pipeline.tally import Tally
from clausebook.process_pool import Pool, WorkerLostError
from clausebook.record import result_of
from clausebook.store import checkpoints, corrections, results, runs
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.database import Database, GroupCommit, Transaction
from clausebook.store.files import File, load_documents
from clausebook.store.results import NewResult
from clausebook.store.runs import StoredRun


@dataclass(frozen=True)
class _Finished:
    made: NewResult
    reused: bool
    revision: int
    """Of the corrections that it was made with."""


@dataclass
class Extraction:
    job: Job
    policy: Policy
    run: StoredRun
    database: Database
    tally: Tally
    consult: Consult
    gather: int
    pool: Pool

    def __post_init__(self) -> None:
        self._corrections = StandingCorrections()
        self._guard = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._load = GroupCommit(self.database, self._load_all, self.gather)
        self._keep = GroupCommit(self.database, self._keep_all, self.gather)
        self._commit = GroupCommit(self.database, self._commit_all, self.gather)

    def process(self, file: File) -> None:
        # Two copies of one text take turns, so that the second finds the first one's checkpoints.
        with self._guard:
            turn = self._turns.setdefault(str(file.text_sha), threading.Semaphore())
        with turn:
            self._process(file)

    def _process(self, file: File) -> None:
        job, reused = self.job, True
        document, held, bearing = self._load(file)
        while True:
            # A model is told the corrected values. Offline checkpoints are the rules' own, and are settled later.
            corrected = bearing.settled if job.engine.paid else {}
            current = plan(job, held, self.policy, corrected)
            if current.missing:
                held, reused = self._extract(file, document, current, corrected) + held, False
                continue
            settled = settle(job, document, current.held, bearing, self.pool)
            result = result_of(job, document, settled)
            ids = [checkpoint.id for checkpoint in current.held.values()]
            made = NewResult(
                file,
                result,
                ids,
                None if settled.waits_for_a_run else fingerprint(job, file),
                bool(current.stale),
            )
            if self._commit(_Finished(made, reused, bearing.revision)):
                return
            with self.database.transaction() as tx:
                bearing = self._corrections.for_file(tx, job, file, document)

    def _extract(
        self, file: File, document: Document, current: Plan, corrected: dict[str, Finding]
    ) -> list[Checkpoint]:
        job = self.job
        try:
            outcome = self.consult(file, document, current.missing, current.findings | corrected)
        except WorkerLostError as error:
            outcome = Outcome.failure(current.missing, str(error))
        except ClausebookError:
            raise
        except Exception as error:  # A fault that one document sets off must not cost the others their run.
            outcome = Outcome.failure(
                current.missing, f"Extraction broke down: {type(error).__name__}: {error}"
            )
        known = current.findings | outcome.findings | corrected
        made = [
            Checkpoint(
                key_for(job, field.name, known),
                outcome.findings[field.name],
                job.engine.name,
                self.run.id,
                built_in=ships_with_clausebook(field),
                focused=outcome.focused,
                taught=[r.correction for r in outcome.recalled if r.correction and r.field == field.name],
            )
            for field in current.missing
        ]
        return self._keep((str(file.text_sha), made))

    def _load_all(
        self, tx: Transaction, files: Sequence[File]
    ) -> list[tuple[Document, list[Checkpoint], FileCorrections]]:
        documents = load_documents(tx, files)
        held = held_for(tx, self.job.engine, files, documents)
        bearings = self._corrections.for_files(tx, self.job, files, documents)
        runs.add_in_flight(tx, self.run.id, [file.path for file in files], asdict(Working("extract")))
        return list(zip(documents, held, bearings, strict=True))

    def _keep_all(
        self, tx: Transaction, made: Sequence[tuple[str, list[Checkpoint]]]
    ) -> list[list[Checkpoint]]:
        if self.job.engine.paid:
            # After a failure, the good replies still serve the parts that they were for.
            for failed in (False, True):
                texts = [text for text, own in made if any(each.finding.failed for each in own) == failed]
                checkpoints.drop_replies(tx, texts, self.job.engine.identity, only_rejected=failed)
        return checkpoints.save_checkpoints(tx, made)

    def _commit_all(self, tx: Transaction, finished: Sequence[_Finished]) -> list[bool]:
        """False for a document that must be settled again, since a person has made a correction meanwhile."""
        revision = corrections.current_revision(tx)
        fresh = [each for each in finished if each.revision == revision]
        results.save_results(tx, self.job.stored_schema, self.run.id, [each.made for each in fresh])
        runs.remove_in_flight(tx, [each.made.file.path for each in fresh])
        for each in fresh:
            file, result = each.made.file, each.made.result
            self.tally.add(file, result.status, result.reason, reused=each.reused, stale=each.made.stale)
        runs.save_counts(tx, self.run.id, self.tally.counts)
        return [each.revision == revision for each in finished]
