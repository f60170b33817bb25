"""An engine's way to the model for one document: every attempt is recorded, and every reply kept."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from clausebook.extractors.engine import Progress, Working
from clausebook.llm.budget import Budget, Charge
from clausebook.llm.client import Client
from clausebook.messages import Reply, Request, Usage
from clausebook.store import checkpoints, runs
from clausebook.store.database import Database, GroupCommit, Transaction
from clausebook.store.files import File
from clausebook.store.runs import CallEnd, CallStart, StoredRun


@dataclass
class Line:
    """What all of a run's desks share."""

    database: Database
    client: Client
    budget: Budget
    run: StoredRun
    engine: str
    progress: Callable[[], Progress]

    def __post_init__(self) -> None:
        with self.database.transaction() as tx:
            self.with_replies = checkpoints.texts_with_replies(tx)
            """The hashes of the texts that may have kept replies. The others need no look."""
        self.open = GroupCommit(self.database, self._open_all)
        self.close = GroupCommit(self.database, self._close_all)

    def _open_all(self, tx: Transaction, opened: Sequence[CallStart]) -> list[int]:
        return runs.open_calls(tx, self.run.id, opened)

    def _close_all(
        self, tx: Transaction, closed: Sequence[tuple[CallEnd, str, str, Reply | None]]
    ) -> list[None]:
        runs.close_calls(tx, [closing for closing, *_ in closed])
        replies = [(text_sha, key, reply) for _, text_sha, key, reply in closed if reply is not None]
        checkpoints.keep_replies(tx, self.engine, self.run.id, replies)
        self.with_replies.update(text_sha for text_sha, *_ in replies)
        return [None] * len(closed)


class RecordingDesk:
    def __init__(self, line: Line, file: File) -> None:
        self._line = line
        self._path = file.path
        self._text_sha = str(file.text_sha)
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
        line, is_new = self._line, key not in self._asked
        self._key, self._working, self._call_id = key, working, 0
        self.shown.update(request.recalled)
        self._asked.add(key)
        if is_new and self._text_sha in line.with_replies:
            with line.database.transaction() as tx:
                if kept := checkpoints.kept_reply(
                    tx, self._text_sha, line.engine, key, line.run.redo_since or 0
                ):
                    return kept
        return line.client.complete(request, self)

    def reject(self, key: str) -> None:
        with self._line.database.transaction() as tx:
            checkpoints.reject_reply(tx, self._text_sha, self._line.engine, key)
            runs.mark_bad_reply(tx, self._call_id)

    def opened(self, request: Request) -> None:
        self._reserved = self._line.budget.reserve(request)
        size = len(request.system) + len(request.user)
        self._call_id = self._line.open(CallStart(self._path, asdict(self._working), size, request.recalled))

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None:
        try:
            self._line.close((CallEnd(self._call_id, outcome, usage), self._text_sha, self._key, reply))
        finally:
            # Its place is freed only now, so that a kill loses no more replies than there are places.
            self._line.budget.settle(self._reserved, outcome, usage)
