"""One run over a folder, as steps that a flow calls: survey, read, extract, publish."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path

from clausebook.errors import ClausebookError
from clausebook.facts import Status
from clausebook.job import Job, job_for
from clausebook.llm.budget import Budget
from clausebook.pipeline.call_log import Line
from clausebook.pipeline.consult import Consult, ConsultRules, check_the_engine
from clausebook.pipeline.crew import Crew
from clausebook.pipeline.discover import FolderEntry, Item, list_folder, look_over
from clausebook.pipeline.extraction import Extraction
from clausebook.pipeline.plan import Policy, stands
from clausebook.pipeline.read import Reading
from clausebook.pipeline.tally import Tally, Watcher
from clausebook.settings import Settings
from clausebook.store import corrections, files, results, runs
from clausebook.store.database import Database, StoreError
from clausebook.store.files import FileStatus
from clausebook.store.public.publish import publish
from clausebook.summary import Summary
from clausebook.workspace import Workspace, storable

INTERRUPTED = "It was interrupted. Run the same command to go on."
_PUBLISH_EVERY = 60.0


@contextmanager
def open_run(
    folder: Path, settings: Settings, watcher: Watcher, refresh: bool, redo: bool
) -> Iterator["Run"]:
    """Check all that can be checked, take the workspace, and survey the folder."""
    root, workspace = folder.expanduser().resolve(), Workspace(settings.workspace)
    job = job_for(settings)
    entries = list_folder(root, workspace)
    workspace.create()
    with workspace.held_for_a_run(), Database(workspace) as database:
        with database.transaction() as tx:
            job = job.following(corrections.pinned(tx, job.schema.name))
        with closing(Run(job, database, watcher)) as run:
            run.survey(root, entries, refresh, redo)
            yield run


class Run:
    """Documents are known to a flow by their ids alone, so that no text passes through Prefect."""

    def __init__(self, job: Job, database: Database, watcher: Watcher) -> None:
        self.job = job
        self.outstanding: list[int] = []
        """The ids of the documents that need work."""
        self.stopped: str | None = None
        self._summary: Summary | None = None
        self._database = database
        self._watcher = watcher
        self._began = time.monotonic()
        self._next_publication = self._began + _PUBLISH_EVERY
        self._items: list[Item] = []
        self._readings: dict[int, Future[None]] = {}
        self._guard = threading.Lock()
        self._budget = Budget(job.settings, job.price)
        self.crew = Crew(job)

    def survey(self, root: Path, entries: Sequence[FolderEntry], refresh: bool, redo: bool) -> None:
        job = self.job
        stock = look_over(self._database, root, entries, job.read_options.version)
        self._items, self._removed = stock.items, len(stock.gone)
        with self._database.transaction() as tx:
            files.save_files(tx, stock.changed + stock.gone)
        self._tally = Tally(len(self._items), self._watcher)
        # A file that failed is tried again, but not at the price of starting Prefect every night.
        self._start_reading([id_ for id_, item in enumerate(self._items) if item.failed_before])
        for reading in self._readings.values():
            reading.result()
        with self._database.transaction() as tx:
            shown = results.current_results(tx, job.schema.name)
        for id_, item in enumerate(self._items):
            standing = shown.get(item.file.path)
            if item.file.status in (FileStatus.UNREADABLE, FileStatus.UNSUPPORTED):
                self._tally.add(item.file, Status.FAILED, item.file.reason, quietly=True)
            elif standing and stands(job, item.file, standing, refresh, redo):
                self._tally.add(item.file, standing.status, reused=True, stale=standing.stale, quietly=True)
            else:
                self.outstanding.append(id_)
        # Last, or a few that always time out would look like a provider that is down, and block the rest.
        failed = {path for path, standing in shown.items() if standing.status is Status.FAILED}
        self.outstanding.sort(key=lambda id_: self._items[id_].file.path in failed)
        if self.outstanding:
            check_the_engine(job, self._watcher)
        with self._database.transaction() as tx:
            self.stored = runs.begin_run(tx, storable(root), job.schema.name, job.engine.name, redo)
            results.save_schema(tx, job.stored_schema)
            results.add_pending(
                tx, [item.file.path for item in self._items if item.file.path not in shown], job.schema.name
            )
            runs.save_counts(tx, self.stored.id, self._tally.counts)
        policy = Policy(refresh, self.stored.redo_since or 0)
        gather = self.crew.gather(len(self.outstanding), reading=False)
        self._extraction = Extraction(
            job, policy, self.stored, self._database, self._tally, self._consult(), gather, self.crew.pool
        )

    def _consult(self) -> Consult:
        job, client = self.job, self.job.client
        if client is None or not self.outstanding:
            return ConsultRules(job, self.crew)
        # Memory takes a moment to import, which a run with nothing to do is spared.
        from clausebook.pipeline.briefing import ConsultModel, briefing_for

        line = Line(
            self._database, client, self._budget, self.stored, job.engine.identity, self._tally.progress
        )
        return ConsultModel(briefing_for(job, self._database, self._watcher), line)

    def read_ahead(self) -> None:
        """Start reading without waiting for it, so that it overlaps with Prefect's start."""
        self._start_reading(self.outstanding)

    def read(self, ids: Sequence[int]) -> None:
        self._start_reading(ids)
        wait([self._readings[id_] for id_ in ids if id_ in self._readings])

    def extract(self, ids: Sequence[int]) -> None:
        wait(
            [
                self.crew.extractors.submit(self._unless_stopped, partial(self._extract, self._items[id_]))
                for id_ in ids
            ]
        )

    def stop(self, reason: str) -> None:
        """Cancel what is in flight. The first reason given is the one that is told."""
        with self._guard:
            self.stopped = self.stopped or reason
        self._budget.close(reason)
        self.crew.pool.close()
        if self.job.client:
            self.job.client.close()

    def publish(self) -> Summary:
        """End the run, however far it got, and publish its results, once."""
        self._summary = self._summary or self._end()
        return self._summary

    def _end(self) -> Summary:
        self.crew.drain()
        spent = runs.Spending(0, 0, 0, 0, None)
        try:
            with self._database.transaction() as tx:
                spent = runs.spending(tx, self.stored.id)
                runs.save_counts(tx, self.stored.id, self._tally.counts)
                runs.end_run(tx, self.stored.id, "stopped" if self.stopped else "finished", self.stopped)
            publish(self._database)
        except StoreError as error:
            self.stopped = self.stopped or str(error)
        return Summary(
            run_id=self.stored.id,
            schema=self.job.schema.name,
            model=self.job.engine.name,
            **asdict(self._tally.counts),
            pending=self._tally.counts.pending,
            removed=self._removed,
            failures=tuple(sorted(self._tally.failures, key=lambda failure: failure.path)),
            stopped=self.stopped,
            **asdict(spent),
            seconds=round(time.monotonic() - self._began, 1),
            results=self._database.workspace.results,
        )

    def close(self) -> None:
        self.stop(INTERRUPTED)
        self.crew.drain()

    def _start_reading(self, ids: Sequence[int]) -> None:
        with self._guard:
            by_content: dict[str | None, list[int]] = {}
            for id_ in ids:
                if self._items[id_].file.status is FileStatus.PENDING and id_ not in self._readings:
                    by_content.setdefault(self._items[id_].file.sha256, []).append(id_)
            gather = self.crew.gather(len(by_content), reading=True)
            reading = Reading(self._database, self.job.read_options, self._watcher.note, gather)
            finished = count(1)
            for copies in by_content.values():
                work = partial(
                    self._read, reading, [self._items[id_] for id_ in copies], finished, len(by_content)
                )
                self._readings |= dict.fromkeys(copies, self.crew.readers.submit(self._unless_stopped, work))

    def _read(self, reading: Reading, copies: Sequence[Item], finished: Iterator[int], total: int) -> None:
        name = copies[0].file.name
        reading.read(copies, self.crew.pool)
        self._watcher.advanced("Reading", next(finished), total, name)

    def _extract(self, item: Item) -> None:
        if item.file.status is FileStatus.READ:
            self._extraction.process(item.file)
        elif item.file.status is FileStatus.PENDING:
            self._watcher.note(str(item.file.reason))
        else:
            self._tally.add(item.file, Status.FAILED, item.file.reason)
        self._publish_now_and_then()

    def _publish_now_and_then(self) -> None:
        with self._guard:
            if (start := time.monotonic()) < self._next_publication:
                return
            self._next_publication = float("inf")
        publish(self._database)
        # Publishing copies the whole archive, so a larger one is published less often.
        self._next_publication = time.monotonic() + max(_PUBLISH_EVERY, 30 * (time.monotonic() - start))

    def _unless_stopped(self, work: Callable[[], None]) -> None:
        try:
            if not self.stopped:
                work()
        except ClausebookError as error:
            self.stop(str(error))
        except Exception as error:
            self.stop(f"Clausebook broke down: {type(error).__name__}: {error}. Finished work is kept.")
