"""An engine's way to the model for one document: every attempt is recorded, and every reply kept."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from clausebook.extractors.engine import Progress, Working
from clausebook.llm.client import Client
from clausebook.messages import Reply, Request, Usage
from clausebook.pipeline.budget import Budget, Charge
from clausebook.store import checkpoints, runs
from clausebook.store.database import Database
from clausebook.store.files import File
from clausebook.store.runs import StoredRun


@dataclass(frozen=True)
class Line:
    """What all of a run's desks share."""

    database: Database
    client: Client
    budget: Budget
    run: StoredRun
    engine: str
    progress: Callable[[], Progress]
    with_replies: set[str]
    """The hashes of the texts that may have kept replies. The others need no look."""


class RecordingDesk:
    def __init__(self, line: Line, file: File) -> None:
        self._line = line
        self._database = line.database
        self._run = line.run
        self._path = file.path
        self._shelf = (str(file.text_sha), line.engine)
        self._reserved = Charge()
        self.shown: set[str] = set()
        """The names of what was recalled into any of its requests."""
        self._asked: set[str] = set()
        self._key = ""
        self._working = Working("")
        self._call_id = 0

    def progress(self) -> Progress:
        return self._line.progress()

    def ask(self, request: Request, key: str, working: Working) -> Reply:
        self._key, self._working, self._call_id = key, working, 0
        self.shown.update(request.recalled)
        if key not in self._asked and self._shelf[0] in self._line.with_replies:
            self._asked.add(key)
            with self._database.transaction() as tx:
                if kept := checkpoints.kept_reply(tx, *self._shelf, key, self._run.redo_since or 0):
                    return kept
        self._asked.add(key)
        return self._line.client.complete(request, self)

    def reject(self, key: str) -> None:
        with self._database.transaction() as tx:
            checkpoints.reject_reply(tx, *self._shelf, key)
            runs.mark_bad_reply(tx, self._call_id)

    def opened(self, request: Request) -> None:
        self._reserved = self._line.budget.reserve(request)
        with self._database.transaction() as tx:
            runs.note_working(tx, self._path, asdict(self._working))
            size = len(request.system) + len(request.user)
            self._call_id = runs.open_call(
                tx, self._run.id, self._path, self._working.step, size, request.recalled
            )

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None:
        try:
            with self._database.transaction() as tx:
                runs.close_call(tx, self._call_id, outcome, usage)
                if reply is not None:
                    checkpoints.keep_reply(tx, *self._shelf, self._key, reply, self._run.id)
                    self._line.with_replies.add(self._shelf[0])
        finally:
            # The slot is freed only now, so that a kill loses no more replies than there are slots.
            self._line.budget.settle(self._reserved, outcome, usage)
