"""The pipeline, top to bottom: one document's steps, a batch's, and the Prefect flow that carries them.

`open_run` has taken the first step, `discover`, by the time that any of this is called. Prefect is imported
only where it is used, so that a run can read while it starts, and `evaluate` can go without it.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from clausebook.errors import RunStoppedError
from clausebook.facts import Status
from clausebook.flows import outcomes
from clausebook.pipeline import commit, extract, plan, read, recall
from clausebook.pipeline.discover import Item
from clausebook.pipeline.run import INTERRUPTED, Run
from clausebook.store.files import File, FileStatus
from clausebook.summary import Summary

# A task costs some 40 ms, and hundreds of them stall Prefect's temporary server. So each takes a batch.
_MOST_BATCHES = 40
_SMALLEST_BATCH = 16
_BATCHES_AT_ONCE = 3


def one_document(run: Run, file: File) -> Status:
    with run.turn_at(file):
        stored = read.stored(run, file)
        while True:
            planned = plan.fields(run.job, run.policy, stored)
            if planned.missing:
                recalled = recall.for_document(run, stored.document, planned.missing)
                extracted = extract.fields(run, stored, planned, recalled)  # validated and grounded
                stored = commit.findings(run, stored, planned, extracted)
            elif status := commit.record(run, stored, planned):  # corrections laid over
                return status
            else:
                stored = read.with_latest_corrections(run, stored)


@dataclass(frozen=True)
class ExtractCounts:
    done: int
    needs_review: int
    failed: int
    pending: int
    skipped: int
    """Files that have no text. Reading has counted them as failed or pending."""


def extract_batch(run: Run, batch: Sequence[Item]) -> ExtractCounts:
    def one(item: Item) -> Status | None:
        if item.file.status is FileStatus.READ:
            status = one_document(run, item.file)
            run.publish_if_due()
            return status
        if item.unreadable:
            run.tally.add(item.file, Status.FAILED, item.file.reason)
        else:
            run.watcher.note(str(item.file.reason))
        return None

    futures = [run.pools.for_extraction(partial(one, item)) for item in batch]
    ended = Counter(future.result() for future in futures)
    skipped = sum(item.file.status is not FileStatus.READ for item in batch)
    return ExtractCounts(
        ended[Status.DONE], ended[Status.NEEDS_REVIEW], ended[Status.FAILED], ended[None] - skipped, skipped
    )


def without_prefect(run: Run) -> Summary:
    """The whole run as one batch."""
    run.reader.finish(run.outstanding)
    extract_batch(run, run.outstanding)
    return run.end()


def as_tasks(run: Run) -> None:
    """The body of the flow, whether a person or a schedule starts it.

    Prefect stores parameters and states. So a task is given only its batch's number, and gives only counts.
    """
    from prefect import allow_failure, task
    from prefect.cache_policies import NO_CACHE

    batch_task = partial(task, cache_policy=NO_CACHE, persist_result=False)

    @batch_task(name="read", task_run_name="read-{number}")
    def read_task(number: int) -> Any:
        return outcomes.task_state(run.reader.finish(batches[number]))

    @batch_task(name="extract", task_run_name="extract-{number}")
    def extract_task(number: int) -> Any:
        return outcomes.task_state(extract_batch(run, batches[number]))

    @batch_task(name="publish")
    def publish_task() -> Any:
        return outcomes.publication_state(run.end(), run.published)

    with ExitStack() as stack:
        try:
            if run.outstanding and (address := run.job.settings.scheduler):
                from clausebook.flows.dask_pool import dask_pool

                cluster = stack.enter_context(dask_pool(address, run.job.read_options))
                run.pools.move_to(cluster, cluster.width)
            batches = _batches(run)
            run.reader.start(run.outstanding)
            futures = [read_task.submit(0)] if batches[0] else []
            for number in range(1, len(batches)):
                futures.append(reading := read_task.submit(number))
                futures.append(extract_task.submit(number, wait_for=[allow_failure(reading)]))
            for future in futures:
                if isinstance(error := future.result(raise_on_failure=False), BaseException):
                    raise error
        except RunStoppedError as error:
            run.stop(str(error))
        except BaseException:
            run.stop(INTERRUPTED)  # Otherwise Prefect would wait here for every document.
            raise
    publish_task(return_state=True)
    outcomes.report(run.end())


@dataclass(frozen=True)
class _KeptHere:
    """Prefect sends a flow's function to Dask's workers, with all that it closes over. This arrives as None."""

    run: Run

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()


def as_flow(run: Run) -> None:
    from prefect import flow

    kept = _KeptHere(run)

    @flow(flow_run_name="{schema_name}-run-{run_id}", **flow_options())
    def extraction(run_id: int, schema_name: str) -> None:
        as_tasks(kept.run)

    with suppress(outcomes.RunFailedError):
        extraction(run.id, run.job.schema.name)


def flow_options() -> dict[str, Any]:
    from prefect.task_runners import ThreadPoolTaskRunner

    runner: ThreadPoolTaskRunner[Any] = ThreadPoolTaskRunner(max_workers=2 * _BATCHES_AT_ONCE)
    return {"name": "clausebook-extract", "task_runner": runner, "persist_result": False}


def _batches(run: Run) -> list[Sequence[Item]]:
    """The files to work on, from batch 1. Batch 0 has those that could not be read when the run was opened."""
    items, waiting = run.outstanding, {item.file.path for item in run.outstanding}
    unreadable = [item for item in run.inventory.items if item.unreadable and item.file.path not in waiting]
    size = max(_SMALLEST_BATCH, 2 * run.pools.width, -(-len(items) // _MOST_BATCHES))
    return [unreadable, *(items[start : start + size] for start in range(0, len(items), size))]
