"""A run: what its steps share, how it is opened, and how it ends."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from clausebook.corrections.apply import StandingCorrections
from clausebook.corrections.own_party import follow_bases, propose
from clausebook.facts import Status
from clausebook.job import Job, job_for
from clausebook.llm.budget import Budget
from clausebook.pipeline import discover, extract, learn, plan
from clausebook.pipeline.call_log import CallLog
from clausebook.pipeline.discover import FolderEntry, Inventory, Item
from clausebook.pipeline.plan import Policy
from clausebook.pipeline.pools import Pools, group_size
from clausebook.pipeline.progress import Tally, Watcher
from clausebook.pipeline.read import Reader
from clausebook.pipeline.recall import Recall
from clausebook.settings import Settings
from clausebook.store import corrections, files, results, runs, sides
from clausebook.store.database import Database, GroupCommit, StoreError, Transaction
from clausebook.store.files import File
from clausebook.store.public.family_reader import what_they_changed
from clausebook.store.public.publish import publish, publish_changes
from clausebook.store.public.reader import weak_values
from clausebook.store.results import CurrentResult
from clausebook.summary import Amended, Learning, Summary
from clausebook.workspace import Workspace, storable

T = TypeVar("T")
R = TypeVar("R")

INTERRUPTED = "It was interrupted. Run the same command to go on."
_PUBLISH_EVERY = 60.0


@dataclass(frozen=True)
class Order:
    """What a run is asked for. Making one checks the settings, the schema and the folder."""

    job: Job
    root: Path
    entries: Sequence[FolderEntry]
    refresh: bool = False
    redo: bool = False
    teacher: Workspace | None = None
    """For an evaluation: the workspace whose examples are learned from, but for those of the run's own files."""

    @classmethod
    def for_folder(
        cls, folder: Path, settings: Settings, refresh: bool = False, redo: bool = False
    ) -> "Order":
        root, job = folder.expanduser().resolve(), job_for(settings)
        return cls(job, root, discover.list_folder(root, Workspace(settings.workspace)), refresh, redo)


@dataclass(eq=False)
class Run:
    id: int
    """0 for a dry run, which is not recorded and changes no result."""
    job: Job
    policy: Policy
    inventory: Inventory
    outstanding: Sequence[Item]
    """The files that need work."""
    database: Database
    pools: Pools
    reader: Reader
    recall: Recall | None
    call_log: CallLog | None
    """Only a run that has work for a model has a `recall` and a `call_log`."""
    lessons: learn.Lessons
    tally: Tally
    watcher: Watcher
    began: float

    def __post_init__(self) -> None:
        self.corrections = StandingCorrections()
        self.published = False
        self.reread: set[str] = set()
        """The fields that an engine has been asked for."""
        self._summary: Summary | None = None
        self._guard = threading.Lock()
        self._groups: dict[object, GroupCommit[Any, Any]] = {}
        self._turns: WeakValueDictionary[str | None, threading.Semaphore] = WeakValueDictionary()
        self._next_publication = self.began + _PUBLISH_EVERY

    @property
    def dry(self) -> bool:
        return not self.id

    def in_a_group(self, work: Callable[["Run", Transaction, Sequence[T]], Sequence[R]], item: T) -> R:
        """The item's result from `work`, in one transaction with the items that other threads bring."""
        with self._guard:
            if work not in self._groups:
                # Threads that wait for a group make no calls, so most of a model's must not be waiting.
                at_most = self.job.settings.concurrency // 4 if self.job.client else self.pools.width
                size = group_size(len(self.outstanding), at_most)
                self._groups[work] = GroupCommit(self.database, partial(work, self), size)
        return cast(R, self._groups[work](item))

    def turn_at(self, file: File) -> threading.Semaphore:
        """Two copies of one text take turns, so that the second finds the first one's checkpoints."""
        with self._guard:
            return self._turns.setdefault(file.text_sha, threading.Semaphore())

    def stop(self, reason: str) -> None:
        self.pools.stop(reason)

    def publish_if_due(self) -> None:
        """A long run shows its results as it goes."""
        with self._guard:
            if (start := time.monotonic()) < self._next_publication:
                return
            self._next_publication = float("inf")
        publish_changes(self.database)
        # A larger archive takes longer to publish, so it is published less often.
        self._next_publication = time.monotonic() + max(_PUBLISH_EVERY, 30 * (time.monotonic() - start))

    def end(self) -> Summary:
        """Close the run's record and publish its results, however far it got. Later calls only repeat the summary."""
        if self._summary:
            return self._summary
        self.pools.drain()
        proposal = None
        stopped, counts, spent = self.pools.stopped, self.tally.counts, runs.Spending(0, 0, 0, 0, None)
        learned: tuple[Learning, ...] = ()
        amended: tuple[Amended, ...] = ()
        weak = new_amendments = 0
        try:
            with self.database.transaction() as tx:
                spent = runs.spending(tx, self.id)
                if self.outstanding and self.job.learnable:
                    learned = learn.outcome(tx, self.id, self.job, self.reread)
                new = runs.first_read_in(tx, self.id) if self.outstanding else []
                runs.save_counts(tx, self.id, counts)
                runs.end_run(tx, self.id, "stopped" if stopped else "finished", stopped)
            publish(self.database)
            if learnable := [field.name for field in self.job.learnable]:
                weak = weak_values(self.database.workspace, self.job.schema.name, learnable)
            if new:
                amended, new_amendments = what_they_changed(self.database.workspace, new)
            if not stopped:
                follow_bases(self.database, self.job.settings)
                paths = {item.file.path for item in self.inventory.items}
                proposal = propose(self.database.workspace, paths, self.job.settings.own_parties)
            self.published = True
        except StoreError as error:
            stopped = stopped or str(error)
        self._summary = Summary(
            run_id=self.id,
            schema=self.job.schema.name,
            model=self.job.engine.name,
            **asdict(counts),
            pending=counts.pending,
            removed=len(self.inventory.gone),
            moved=self.inventory.moved,
            failures=tuple(sorted(self.tally.failures, key=lambda failure: failure.path)),
            stopped=stopped,
            **asdict(spent),
            seconds=round(time.monotonic() - self.began, 1),
            results=self.database.workspace.results,
            proposal=proposal,
            learned=learned,
            amended=amended,
            new_amendments=new_amendments,
            weak_values=weak,
        )
        return self._summary


@contextmanager
def open_run(
    order: Order, watcher: Watcher, *, dry: bool = False, before_work: Callable[[], object] = lambda: None
) -> Iterator[Run]:
    """Take the workspace, find out what needs work, and begin. On leaving, the run has ended.

    `before_work` is called as soon as it is known that there is any, before the slow imports.
    """
    began, workspace = time.monotonic(), Workspace(order.job.settings.workspace)
    workspace.create()
    with ExitStack() as stack:
        if not dry:
            stack.enter_context(workspace.held_for_a_run())
        database = stack.enter_context(Database(workspace))
        job = learn.with_models(order.job, order.teacher or workspace, watcher, download=not dry)
        root = storable(order.root)
        with database.transaction() as tx:
            job = job.following([*job.conventions, *corrections.pinned(tx, job.schema.name)])
            job = job.owning(sides.own_parties(tx))
            since = runs.redo_since(tx, root, job.schema.name, job.engine.name) if order.redo else 0
        policy, budget = Policy(order.refresh, since), Budget(job.settings, job.price)
        pools = Pools(job, budget)
        stack.callback(pools.drain)
        stack.callback(pools.stop, INTERRUPTED)

        copies = stack.enter_context(discover.unpacking_folder(workspace, dry))
        entries = [*discover.with_inner_files(order.entries, copies, job.read_options, pools.local)]
        inventory = discover.take_inventory(database, order.root, entries, job.read_options)
        if not dry:
            if moved := discover.follow_moves(database, order.root, inventory, watcher):
                inventory = discover.take_inventory(database, order.root, entries, job.read_options)
                inventory = replace(inventory, moved=moved)
            with database.transaction() as tx:
                files.save_files(tx, inventory.changed + inventory.gone)
        reader = Reader(database, job.read_options, pools, watcher, dry)
        # A file that failed is tried again, but not at the price of starting Prefect every night.
        reader.finish([item for item in inventory.items if item.failed_before])
        if job.engine.paid and not (order.refresh or order.redo):
            inventory = discover.hold_back(database, inventory, watcher, dry)
        with database.transaction() as tx:
            current = results.current_results(tx, job.schema.name)
        teacher = stack.enter_context(Database(order.teacher)) if order.teacher else database
        unseen = {item.file.sha256 for item in inventory.items} if order.teacher else ()
        examples = learn.frozen_examples(teacher, job, unseen)
        job = job.learning_from(examples)
        tally = Tally(len(inventory.items), watcher)
        outstanding = _outstanding(job, policy, inventory, current, tally)

        if outstanding:
            before_work()
        if outstanding or dry:
            extract.check_engine(job, watcher)
        scope = job.schema.name + " evaluation" * bool(order.teacher)
        lessons = learn.lessons(
            teacher, job, examples if outstanding and not dry else {}, pools.local, watcher, scope
        )
        run_id = 0 if dry else _record_start(database, order, inventory, current, tally)
        recall = call_log = None
        if job.client and outstanding and not dry:
            recall = Recall(database, job, watcher)
            call_log = CallLog(database, job.client, job.engine.identity, budget, tally, run_id, since)
        run = Run(
            run_id,
            job,
            policy,
            inventory,
            outstanding,
            database,
            pools,
            reader,
            recall,
            call_log,
            lessons,
            tally,
            watcher,
            began,
        )
        try:
            yield run
        except BaseException:
            run.stop(INTERRUPTED)
            raise
        finally:
            if not dry:
                run.end()


def _outstanding(
    job: Job, policy: Policy, inventory: Inventory, current: Mapping[str, CurrentResult], tally: Tally
) -> list[Item]:
    """The files that need work. The others are counted as finished."""
    outstanding = []
    for item in inventory.items:
        result = current.get(item.file.path)
        if item.unreadable:
            tally.add(item.file, Status.FAILED, item.file.reason, quietly=True)
        elif result and plan.is_up_to_date(job, policy, item.file, result):
            tally.add(item.file, result.status, reused=True, stale=result.stale, quietly=True)
        else:
            outstanding.append(item)
    # Those that failed go last, or a few that always time out would look like a provider that is down.
    failed = {path for path, result in current.items() if result.status is Status.FAILED}
    return sorted(outstanding, key=lambda item: item.file.path in failed)


def _record_start(
    database: Database, order: Order, inventory: Inventory, current: Mapping[str, CurrentResult], tally: Tally
) -> int:
    job, new = order.job, [item.file.path for item in inventory.items if item.file.path not in current]
    with database.transaction() as tx:
        run_id = runs.begin_run(tx, storable(order.root), job.schema.name, job.engine.name, order.redo).id
        results.save_schema(tx, job.stored_schema)
        results.add_pending(tx, new, job.schema.name)
        runs.save_counts(tx, run_id, tally.counts)
    return run_id
