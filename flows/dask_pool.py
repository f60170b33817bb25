"""A Dask cluster in the place of the local worker processes. Model calls and commits stay with the run.

Each job travels with all that it needs, so the workers share no disk with the run.
"""

import logging
import os
import pickle
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar, cast

import dask.config
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect_dask.task_runners import DaskTaskRunner

from clausebook.documents import formats
from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.errors import RunStoppedError
from clausebook.extractors.offline.engine import OfflineEngine, rules_version
from clausebook.models.catalogue import Model, models_folder
from clausebook.models.fetch import LocalModels, ModelUnavailableError, Prepared, prepare
from clausebook.process_pool import ProcessPool
from clausebook.settings import load_settings


@dataclass(frozen=True)
class Read:
    name: str
    content: bytes
    options: ReadOptions

    def do(self, workers: ProcessPool) -> Document:
        cache = self.options.page_cache
        options = self.options if cache and cache.parent.is_dir() else replace(self.options, page_cache=None)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, self.name)).write_bytes(self.content)
            return workers.read(path, options)


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    timeout: float

    def do(self, workers: ProcessPool) -> Any:
        args = [_on_this_machine(each) if isinstance(each, OfflineEngine) else each for each in self.args]
        return workers.call(self.function, *args, timeout=self.timeout)


def _on_this_machine(engine: OfflineEngine) -> OfflineEngine:
    """The run's paths need not be there on a worker, which then uses its own copies of the same models."""
    models = {
        model: ready
        if ready.graph.is_file() and ready.tokenizer.is_file()
        else _own_copy(model, ready.fingerprint)
        for model, ready in engine.models.prepared.items()
    }
    shared = engine.cache and engine.cache.parent.is_dir()
    return replace(engine, models=LocalModels(models), cache=engine.cache if shared else None)


@cache
def _own_copy(model: Model, fingerprint: str) -> Prepared:
    try:
        ready = prepare(model, models_folder(load_settings().local_models), logging.getLogger(__name__).info)
    except ModelUnavailableError as error:
        raise RunStoppedError(f"A Dask worker lacks a local model. {error}") from None
    if ready.fingerprint != fingerprint:
        raise RunStoppedError(
            f"A Dask worker has another version of the {model}. Give each the same local_models."
        )
    return ready


DaskJob = Read | Call


def pack(jobs: Sequence[DaskJob], options: ReadOptions) -> bytes:
    return pickle.dumps((jobs, options, _versions(options)))


def run_batch(batch: bytes) -> bytes:
    """A pickled list, with each job's result or its error."""
    jobs, options, versions = pickle.loads(batch)
    if versions != _versions(options):
        # Its results would be checkpointed as the work of this machine's readers and rules.
        other = RunStoppedError(
            "A Dask worker has another version of Clausebook, or differs in having the ocr extra. "
            "Install the same on every worker, and run again."
        )
        return pickle.dumps([other] * len(jobs))
    return pickle.dumps([_outcome(job) for job in jobs])


def _outcome(job: DaskJob) -> Any:
    try:
        return job.do(_workers())
    except OSError as error:
        return RunStoppedError(f"A Dask worker could not do its work: {error}. Check that its disk has room.")
    except Exception as error:
        return error


@cache
def _workers() -> ProcessPool:
    """Processes that can be killed, so that one bad file costs no Dask worker. They end with it."""
    return ProcessPool(os.cpu_count() or 1)


def _versions(options: ReadOptions) -> tuple[str, dict[str, str]]:
    return rules_version(), formats.reader_versions(options)


T = TypeVar("T")

LONGEST_WAIT = 60.0
"""Seconds to wait for a cluster that has no workers."""
# A task on Dask costs some 300 ms, so each carries several documents.
_LARGEST_BATCH = 16
_MOST_THREADS = 256
_POLL = 0.1


@task(cache_policy=NO_CACHE, persist_result=False)
def work_on_cluster(batch: bytes) -> bytes:
    """Prefect stores neither a task's parameters nor, here, its result."""
    return run_batch(batch)


@contextmanager
def dask_pool(address: str, options: ReadOptions) -> Iterator["DaskPool"]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}))
        runner = stack.enter_context(DaskTaskRunner(address=address, client_kwargs={"timeout": 10}))
        try:
            runner.client.wait_for_workers(1, LONGEST_WAIT)
            threads = sum(runner.client.nthreads().values())
        except Exception as error:
            raise RunStoppedError(
                f"The Dask scheduler at {address} cannot be used ({error}). "
                "Start it and its workers, or run without --scheduler."
            ) from None
        yield stack.enter_context(closing(DaskPool(runner, threads, options)))


class DaskPool:
    """Gathers the jobs of many threads into batches, and has one under way for each thread of the cluster."""

    def __init__(self, runner: DaskTaskRunner, threads: int, options: ReadOptions) -> None:
        self._runner = runner
        self._options = options
        self._senders = min(threads + 1, _MOST_THREADS)
        self.width = min(self._senders * _LARGEST_BATCH, _MOST_THREADS)
        self._waiting: SimpleQueue[tuple[DaskJob, Future[Any]]] = SimpleQueue()
        self._closed = threading.Event()
        for _ in range(self._senders):
            # With the flow's context, so that Prefect files the tasks under its run.
            threading.Thread(target=copy_context().run, args=(self._serve,), daemon=True).start()

    def call(self, function: Callable[..., T], *args: Any, timeout: float) -> T:
        return cast(T, self._ask(Call(function, args, timeout)))

    def read(self, path: Path, options: ReadOptions, progress: Progress) -> Document:
        content = None
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= options.max_file_mb * MEGABYTE:
                content = path.read_bytes()
        if content is None:
            return formats.read(path, options)  # It refuses the file, in the usual words.
        return cast(Document, self._ask(Read(path.name, content, options)))

    def close(self) -> None:
        self._closed.set()

    def _ask(self, job: DaskJob) -> Any:
        answer: Future[Any] = Future()
        self._waiting.put((job, answer))
        while not wait([answer], 1).done:
            if self._closed.is_set():
                raise RunStoppedError("The run was stopped.")
        if isinstance(outcome := answer.result(), Exception):
            raise outcome
        return outcome

    def _serve(self) -> None:
        while not self._closed.wait(_POLL):
            batch = []
            with suppress(Empty):
                for _ in range(min(1 + self._waiting.qsize() // self._senders, _LARGEST_BATCH)):
                    batch.append(self._waiting.get_nowait())
            if batch:
                for (_, answer), outcome in zip(batch, self._send([each for each, _ in batch]), strict=True):
                    answer.set_result(outcome)

    def _send(self, jobs: list[DaskJob]) -> list[Any]:
        """Dask itself sends a batch again if its worker dies."""
        try:
            future = self._runner.submit(work_on_cluster, {"batch": pack(jobs, self._options)})
            had_workers = time.monotonic()
            while not future.wrapped_future.done():
                future.wait(1)
                if self._closed.is_set() or time.monotonic() > had_workers + LONGEST_WAIT:
                    raise TimeoutError("it has no workers left")
                if not future.wrapped_future.done() and self._runner.client.nthreads():  # type: ignore[no-untyped-call]
                    had_workers = time.monotonic()
            return list(pickle.loads(future.result()))
        except Exception as error:
            broken = RunStoppedError(
                f"The Dask cluster at {self._runner.address} failed ({type(error).__name__}: {error}). Check that "
                "its workers are up, have Clausebook and reach Prefect's server. Finished work is kept."
            )
            return [broken] * len(jobs)
