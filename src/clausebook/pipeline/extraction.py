"""The extraction stage, for one document: plan the missing fields, extract them, commit."""

import threading
from dataclasses import asdict, dataclass
from weakref import WeakValueDictionary

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.documents.workers import WorkerLostError
from clausebook.errors import ClausebookError
from clausebook.extractors.engine import Engine, Working
from clausebook.facts import Finding, Status
from clausebook.pipeline.consult import Consult, Outcome
from clausebook.pipeline.corrections import Bearing, Corrections
from clausebook.pipeline.job import Job
from clausebook.pipeline.plan import Plan, Policy, carried_over, key_for, plan, ships_with_clausebook
from clausebook.pipeline.record import result_of
from clausebook.pipeline.settle import settle
from clausebook.pipeline.tally import Tally
from clausebook.store import checkpoints, corrections, files, results, runs
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.database import Database, Transaction
from clausebook.store.files import File
from clausebook.store.results import Result, Shown
from clausebook.store.runs import StoredRun


def fingerprint(job: Job, file: File) -> str:
    """While this is unchanged, a file's result stands and needs no look at all."""
    return digest(job.digest, file.sha256, file.reader)


def stands(job: Job, file: File, shown: Shown | None, refresh: bool, redo: bool) -> bool:
    return (
        shown is not None
        and shown.fingerprint == fingerprint(job, file)
        and shown.status is not Status.FAILED
        and not (redo or (refresh and shown.stale))
    )


def held_for(tx: Transaction, engine: Engine, file: File, document: Document) -> list[Checkpoint]:
    """A text's checkpoints, newest first. Paid ones are carried over from an earlier reading of the file."""
    text_sha = str(file.text_sha)
    held = checkpoints.checkpoints_for(tx, text_sha, engine.identity)
    if engine.paid and not held:
        for other in reversed(files.other_texts_of(tx, file)):
            if earlier := checkpoints.checkpoints_for(tx, other, engine.identity):
                moved = carried_over(earlier[::-1], files.load_text(tx, other), document.text)
                return checkpoints.save_checkpoints(tx, text_sha, moved)[::-1]
    return held


@dataclass
class Extraction:
    job: Job
    policy: Policy
    run: StoredRun
    database: Database
    tally: Tally
    consult: Consult

    def __post_init__(self) -> None:
        self._corrections = Corrections()
        self._guard = threading.Lock()
        self._turns: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    def process(self, file: File) -> None:
        # Two copies of one text take turns, so that the second finds the first one's checkpoints.
        with self._guard:
            turn = self._turns.setdefault(str(file.text_sha), threading.Semaphore())
        with turn:
            self._process(file)

    def _process(self, file: File) -> None:
        with self.database.transaction() as tx:
            document = files.load_document(tx, file)
            held = held_for(tx, self.job.engine, file, document)
            bearing = self._corrections.bearing(tx, self.job, file, document)
            current = plan(self.job, held, self.policy, self._inputs(bearing))
            reused = not current.missing
            if not reused:
                runs.take_off(tx, self.run.id, file.path, asdict(Working("extract")))
        while True:
            if current.missing:
                held = self._extract(file, document, current, self._inputs(bearing)) + held
            else:
                result = result_of(self.job, document, settle(self.job, document, current.held, bearing))
                with self.database.transaction() as tx:
                    # A person may have made a correction in the meantime.
                    if corrections.revision(tx) == bearing.revision:
                        return self._commit(tx, file, current, result, reused)
                    bearing = self._corrections.bearing(tx, self.job, file, document)
            current = plan(self.job, held, self.policy, self._inputs(bearing))

    def _inputs(self, bearing: Bearing) -> dict[str, Finding]:
        """The corrected values that a model is told. Offline checkpoints are the rules' own, and are settled later."""
        return bearing.settled if self.job.engine.paid else {}

    def _commit(self, tx: Transaction, file: File, current: Plan, result: Result, reused: bool) -> None:
        results.save_result(
            tx,
            file,
            self.job.stored_schema,
            result,
            finding_ids=[checkpoint.id for checkpoint in current.held.values()],
            fingerprint=fingerprint(self.job, file),
            stale=bool(current.stale),
            run_id=self.run.id,
        )
        runs.land(tx, file.path)
        self.tally.add(file, result.status, result.reason, reused=reused, stale=bool(current.stale))
        runs.save_counts(tx, self.run.id, self.tally.counts)

    def _extract(
        self, file: File, document: Document, current: Plan, corrected: dict[str, Finding]
    ) -> list[Checkpoint]:
        job, text_sha = self.job, str(file.text_sha)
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
        with self.database.transaction() as tx:
            if job.engine.paid:
                # After a failure, the good replies still serve the parts that they were for.
                any_failed = any(finding.failed for finding in outcome.findings.values())
                checkpoints.drop_replies(tx, text_sha, job.engine.identity, only_rejected=any_failed)
            return checkpoints.save_checkpoints(tx, text_sha, made)
