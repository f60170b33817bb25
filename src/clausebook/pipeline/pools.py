"""A run's threads and worker processes, and the one switch that stops them."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from clausebook.errors import ClausebookError
from clausebook.job import Job
from clausebook.llm.budget import Budget
from clausebook.process_pool import Pool, ProcessPool

T = TypeVar("T")

_MOST_PROCESSES = 8
_LARGEST_GROUP = 8


class Pools:
    """Parsers and offline rules run in `processes`. Each document under way has a thread that waits for them."""

    def __init__(self, job: Job, budget: Budget) -> None:
        self.stopped: str | None = None
        """Why the run was stopped, if it was."""
        self._job = job
        self._budget = budget
        self._guard = threading.Lock()
        count = job.settings.workers or min(_cores(), _MOST_PROCESSES)
        self.local = ProcessPool(count)
        # Some threads keep the processes busy while the others wait to commit together.
        self._use(self.local, count + 2 * _LARGEST_GROUP)

    def move_to(self, processes: Pool, width: int) -> None:
        """Go on with other processes, which take `width` documents at a time."""
        self.drain()
        self.processes.close()
        self._use(processes, width)

    def for_reading(self, work: Callable[[], T]) -> Future[T | None]:
        return self._reading.submit(self._unless_stopped, work)

    def for_extraction(self, work: Callable[[], T]) -> Future[T | None]:
        return self._extraction.submit(self._unless_stopped, work)

    def stop(self, reason: str) -> None:
        """Cancel what is in flight. The first reason given is the one that is told."""
        with self._guard:
            self.stopped = self.stopped or reason
        self._budget.close(reason)
        self.processes.close()
        if self._job.client:
            self._job.client.close()

    def drain(self) -> None:
        self._reading.shutdown()
        self._extraction.shutdown()

    def _use(self, processes: Pool, width: int) -> None:
        self.processes = processes
        # The client limits the calls. The extra threads ground and commit while others use its slots.
        calls = self._job.settings.concurrency
        self.width = calls + 3 * (calls // 4) if self._job.client else width
        self._reading = ThreadPoolExecutor(width, "read")
        self._extraction = ThreadPoolExecutor(self.width, "extract")

    def _unless_stopped(self, work: Callable[[], T]) -> T | None:
        """An error that gets this far is not one document's, so it stops the run."""
        try:
            return None if self.stopped else work()
        except ClausebookError as error:
            self.stop(str(error))
        except Exception as error:
            self.stop(f"Clausebook broke down: {type(error).__name__}: {error}. Finished work is kept.")
        return None


def group_size(documents: int, at_most: int = _LARGEST_GROUP) -> int:
    """How many documents are worth waiting for, to commit them together. In a small run, one."""
    return max(1, min(at_most, _LARGEST_GROUP, documents // 8))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
