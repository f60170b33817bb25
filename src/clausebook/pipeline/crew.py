"""The threads that see documents through a run, and the processes that parse and apply rules for them."""

import os
from concurrent.futures import ThreadPoolExecutor

from clausebook.job import Job
from clausebook.process_pool import Pool, ProcessPool

_MOST_WORKERS = 8
_LARGEST_COMMIT = 8


class Crew:
    def __init__(self, job: Job) -> None:
        self._job = job
        processes = job.settings.workers or min(_cores(), _MOST_WORKERS)
        self.local = ProcessPool(processes)
        # Some threads keep the processes busy while the others gather to commit together.
        self._staff(self.local, processes + 2 * _LARGEST_COMMIT)

    def move_to(self, pool: Pool, width: int) -> None:
        """Go on with another pool, which takes `width` documents at a time."""
        self.drain()
        self.pool.close()
        self._staff(pool, width)

    def gather(self, documents: int, reading: bool) -> int:
        """How many documents are worth waiting for, to commit them together. In a small run, one."""
        spare = self._job.settings.concurrency // 4 if self._job.client and not reading else _LARGEST_COMMIT
        return max(1, min(spare, _LARGEST_COMMIT, documents // 8))

    def drain(self) -> None:
        self.readers.shutdown()
        self.extractors.shutdown()

    def _staff(self, pool: Pool, width: int) -> None:
        calls = self._job.settings.concurrency
        self.pool = pool
        # The spare threads have the next requests ready while the others ground and commit.
        self.width = calls + 3 * (calls // 4) if self._job.client else width
        self.readers = ThreadPoolExecutor(width, "read")
        self.extractors = ThreadPoolExecutor(self.width, "extract")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
