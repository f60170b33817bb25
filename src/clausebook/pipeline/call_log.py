"""Records every attempt to call a model, and keeps every reply until its document is finished."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from clausebook.extractors.engine import Progress, Working
from clausebook.llm.budget import Budget, Charge
from clausebook.llm.client import Client
from clausebook.messages import Reply, Request, Usage
from clausebook.pipeline.progress import Tally
from clausebook.store import checkpoints, runs
from clausebook.store.database import Database, GroupCommit, Transaction
from clausebook.store.files import File
from clausebook.store.runs import CallEnd, CallStart


@dataclass(frozen=True)
class _Ended:
    call: CallEnd
    text_sha: str
    key: str
    reply: Reply | None


@dataclass
class CallLog:
    """The model client, budget and record of calls, shared by all documents of a run."""

    database: Database
    client: Client
    engine: str
    budget: Budget
    tally: Tally
    run_id: int
    since_run: int
    """For `--redo`: replies that earlier runs kept are not used."""

    def __post_init__(self) -> None:
        with self.database.transaction() as tx:
            self.with_replies = checkpoints.texts_with_replies(tx)
            """The hashes of the texts that may have kept replies. For the others, the store is not asked."""
        self.start = GroupCommit(self.database, self._start_all)
        self.end = GroupCommit(self.database, self._end_all)

    def _start_all(self, tx: Transaction, started: Sequence[CallStart]) -> list[int]:
        return runs.open_calls(tx, self.run_id, started)

    def _end_all(self, tx: Transaction, ended: Sequence[_Ended]) -> list[None]:
        runs.close_calls(tx, [each.call for each in ended])
        replies = [(each.text_sha, each.key, each.reply) for each in ended if each.reply is not None]
        checkpoints.keep_replies(tx, self.engine, self.run_id, replies)
        self.with_replies.update(text_sha for text_sha, *_ in replies)
        return [None] * len(ended)


class RecordedCalls:
    """One document's calls: the engine's `ModelCaller`, and the client's `Meter`."""

    def __init__(self, log: CallLog, file: File) -> None:
        self.shown: set[str] = set()
        """The names of what was recalled into any of its requests."""
        self._log = log
        self._path = file.path
        self._text_sha = str(file.text_sha)
        self._reserved = Charge()
        self._asked: set[str] = set()
        self._key = ""
        self._working = Working("")
        self._call_id = 0

    def progress(self) -> Progress:
        return self._log.tally.progress()

    def ask(self, request: Request, key: str, working: Working) -> Reply:
        log, is_new = self._log, key not in self._asked
        self._key, self._working, self._call_id = key, working, 0
        self.shown.update(request.recalled)
        self._asked.add(key)
        if is_new and self._text_sha in log.with_replies:
            with log.database.transaction() as tx:
                if kept := checkpoints.kept_reply(tx, self._text_sha, log.engine, key, log.since_run):
                    return kept
        return log.client.complete(request, self)

    def reject(self, key: str) -> None:
        with self._log.database.transaction() as tx:
            checkpoints.reject_reply(tx, self._text_sha, self._log.engine, key)
            runs.mark_bad_reply(tx, self._call_id)

    def opened(self, request: Request) -> None:
        self._reserved = self._log.budget.reserve(request)
        size = len(request.system) + len(request.user)
        self._call_id = self._log.start(CallStart(self._path, asdict(self._working), size, request.recalled))

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None:
        try:
            self._log.end(_Ended(CallEnd(self._call_id, outcome, usage), self._text_sha, self._key, reply))
        finally:
            self._log.budget.settle(self._reserved, outcome, usage)
