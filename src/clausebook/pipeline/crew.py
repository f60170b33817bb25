"""The threads that see documents through a run, and the processes that parse and apply rules for them."""

import os
from concurrent.futures import ThreadPoolExecutor

from clausebook.documents.workers import Pool, Workers
from clausebook.pipeline.job import Job

_MOST_WORKERS = 8


class Crew:
    def __init__(self, job: Job) -> None:
        self._job = job
        processes = job.settings.workers or min(_cores(), _MOST_WORKERS)
        # One thread more than processes keeps them busy while a thread commits.
        self._staff(Workers(processes), processes + 1)

    def move_to(self, pool: Pool, width: int) -> None:
        """Go on with another pool, which takes `width` documents at a time."""
        self.drain()
        self.pool.close()
        self._staff(pool, width)

    def drain(self) -> None:
        self.readers.shutdown()
        self.extractors.shutdown()

    def _staff(self, pool: Pool, width: int) -> None:
        calls = self._job.settings.concurrency
        self.pool = pool
        # The spare threads have the next requests ready while the others ground and commit.
        self.width = calls + calls // 3 if self._job.client else width
        self.readers = ThreadPoolExecutor(width, "read")
        self.extractors = ThreadPoolExecutor(self.width, "extract")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
