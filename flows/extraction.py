"""The extraction flow: read, extract and publish, a batch of document ids at a time."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from clausebook.errors import RunStoppedError
from clausebook.flows.current import carrying, current_run
from clausebook.flows.outcome import RunFailedError, tell_prefect
from clausebook.pipeline.run import INTERRUPTED, Run
from clausebook.summary import Summary

# A task costs some 40 ms, and hundreds of them stall Prefect's temporary server.
_MOST_BATCHES = 40
_SMALLEST_BATCH = 16
_BATCHES_AT_ONCE = 3

FLOW: dict[str, Any] = {
    "name": "clausebook-extract",
    "task_runner": ThreadPoolTaskRunner(max_workers=2 * _BATCHES_AT_ONCE),
    "persist_result": False,
}


@task(cache_policy=NO_CACHE, persist_result=False)
def read(ids: Sequence[int]) -> None:
    current_run().read(ids)


@task(cache_policy=NO_CACHE, persist_result=False)
def extract(ids: Sequence[int]) -> None:
    """Plan the missing fields, recall, extract, validate, ground and commit."""
    current_run().extract(ids)


@task(cache_policy=NO_CACHE, persist_result=False)
def publish() -> None:
    current_run().publish()


@flow(flow_run_name="{schema_name}-run-{run_id}", **FLOW)
def extraction(run_id: int, schema_name: str) -> None:
    carry(current_run())


def carry(run: Run) -> None:
    """The body of the flow, whether a person or a schedule starts it."""
    with ExitStack() as stack:
        try:
            if run.outstanding and (address := run.job.settings.scheduler):
                from clausebook.flows.dask_pool import dask_cluster

                cluster = stack.enter_context(dask_cluster(address, run.job.read_options))
                run.crew.move_to(cluster, cluster.width)
            run.read_ahead()
            extractions: list[PrefectFuture[None]] = [
                extract.submit(batch, wait_for=[read.submit(batch)], return_state=False)
                for batch in _batches(run.outstanding, run.crew.width)
            ]
            for extracted in extractions:
                extracted.result()
        except RunStoppedError as error:
            run.stop(str(error))
        except BaseException:
            run.stop(INTERRUPTED)  # Otherwise Prefect would wait here for every document.
            raise
    publish()
    tell_prefect(run.publish())


def extract_contracts(run: Run) -> Summary:
    with carrying(run), suppress(RunFailedError):
        extraction(run.stored.id, run.job.schema.name)
    return run.publish()


def _batches(ids: Sequence[int], width: int) -> list[Sequence[int]]:
    size = max(_SMALLEST_BATCH, 2 * width, -(-len(ids) // _MOST_BATCHES))
    return [ids[start : start + size] for start in range(0, len(ids), size)]
