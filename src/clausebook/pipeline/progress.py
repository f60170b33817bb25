"""Counts a run's documents as they finish, and tells whoever is watching."""

import threading
from dataclasses import replace

from clausebook.extractors.engine import Progress
from clausebook.facts import Status
from clausebook.store.files import File
from clausebook.store.runs import Counts
from clausebook.summary import Failure


class Watcher:
    """Is told of a run's progress, from any thread. This base class shows nothing."""

    def advanced(self, stage: str, finished: int, total: int, detail: str = "") -> None:
        pass

    def note(self, message: str) -> None:
        pass


class Tally:
    def __init__(self, documents: int, watcher: Watcher) -> None:
        self.counts = Counts(documents)
        self.failures: list[Failure] = []
        self._watcher = watcher
        self._guard = threading.Lock()

    def add(
        self,
        file: File,
        status: Status,
        reason: str | None = None,
        *,
        reused: bool = False,
        stale: bool = False,
        quietly: bool = False,
    ) -> None:
        with self._guard:
            counts = self.counts
            self.counts = counts = replace(
                counts,
                **{status.value: getattr(counts, status.value) + 1},
                reused=counts.reused + reused,
                stale=counts.stale + stale,
            )
            if status is Status.FAILED:
                self.failures.append(Failure(file.path, file.name, reason or ""))
            if not quietly:
                outcome = status.replace("_", " ") + (", reused" if reused else "")
                self._watcher.advanced(
                    "Extracting", counts.finished, counts.documents, f"{file.name}: {outcome}"
                )

    def progress(self) -> Progress:
        return Progress(self.counts.finished, self.counts.documents)
