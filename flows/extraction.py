"""The extraction flow: read, extract and publish, a batch of document ids at a time."""

from collections.abc import Sequence
from contextlib import suppress

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from clausebook.pipeline.run import INTERRUPTED, Run
from clausebook.summary import Summary

# A task costs some 40 ms, and hundreds of them stall Prefect's temporary server.
_MOST_BATCHES = 40
_SMALLEST_BATCH = 16
_BATCHES_AT_ONCE = 3


class RunFailedError(Exception):
    """Makes Prefect show the run as failed. It holds counts only, since Prefect stores it."""


def extract_contracts(run: Run) -> Summary:
    """The run and its summary stay in this closure: Prefect stores parameters, and they would hold keys."""
    summaries: list[Summary] = []

    @task(cache_policy=NO_CACHE, persist_result=False)
    def read(ids: Sequence[int]) -> None:
        run.read(ids)

    @task(cache_policy=NO_CACHE, persist_result=False)
    def extract(ids: Sequence[int]) -> None:
        """Plan the missing fields, extract, validate, ground and commit."""
        run.extract(ids)

    @task(cache_policy=NO_CACHE, persist_result=False)
    def publish() -> None:
        summaries.append(run.publish())

    @flow(
        name="clausebook-extract",
        flow_run_name="{schema_name}-run-{run_id}",
        task_runner=ThreadPoolTaskRunner(max_workers=2 * _BATCHES_AT_ONCE),
        persist_result=False,
    )
    def extraction(run_id: int, schema_name: str) -> None:
        try:
            extractions: list[PrefectFuture[None]] = [
                extract.submit(batch, wait_for=[read.submit(batch)], return_state=False)
                for batch in _batches(run.outstanding, run.concurrency)
            ]
            for extracted in extractions:
                extracted.result()
        except BaseException:
            run.stop(INTERRUPTED)  # Otherwise Prefect would wait here for every document.
            raise
        publish()
        if not (summary := summaries[0]).ok:
            raise RunFailedError(
                f"{summary.failed} failed and {summary.pending} pending, of {summary.documents}"
            )

    with suppress(RunFailedError):
        extraction(run.stored.id, run.job.schema.name)
    return summaries[0]


def _batches(ids: Sequence[int], concurrency: int) -> list[Sequence[int]]:
    size = max(_SMALLEST_BATCH, 2 * concurrency, -(-len(ids) // _MOST_BATCHES))
    return [ids[start : start + size] for start in range(0, len(ids), size)]
