"""`--dry-run`: the requests that a run would send, built as the run would build them, and counted."""

import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from clausebook.corrections.apply import StandingCorrections
from clausebook.errors import UnreadableError, UnsupportedError
from clausebook.extractors.engine import Progress, Task, Working
from clausebook.job import Job, job_for
from clausebook.llm.budget import Charge, most_for, prompt_tokens
from clausebook.messages import Reply, Request
from clausebook.pipeline.consult import check_the_engine
from clausebook.pipeline.crew import Crew
from clausebook.pipeline.discover import Item, list_folder, look_over
from clausebook.pipeline.plan import Policy, held_for, plan, stands
from clausebook.pipeline.tally import Watcher
from clausebook.settings import Settings
from clausebook.store import corrections, files, results, runs
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.summary import Estimate
from clausebook.workspace import Workspace, storable

_TOKENS_A_FIELD = 60
"""A guess at a value with its quote. Only the upper figure is a bound."""


class _CountingDesk:
    def __init__(self, recall_tokens: int) -> None:
        self._recall = Charge(recall_tokens)
        self.calls, self.likely, self.most = 0, Charge(), Charge()

    def progress(self) -> Progress:
        return Progress()

    def ask(self, request: Request, key: str, working: Working) -> Reply:
        fields = (request.schema or {})["properties"]
        self.calls += 1
        self.likely += Charge(prompt_tokens(request), min(_TOKENS_A_FIELD * len(fields), request.max_tokens))
        self.most += most_for(request) + self._recall
        return Reply(json.dumps(dict.fromkeys(fields)))

    def reject(self, key: str) -> None:
        pass


def estimate(folder: Path, settings: Settings, watcher: Watcher, refresh: bool, redo: bool) -> Estimate:
    """Files are read, and their readings kept for the real run. No result changes."""
    root, workspace = folder.expanduser().resolve(), Workspace(settings.workspace)
    job = job_for(settings)
    entries = list_folder(root, workspace)
    workspace.create()
    with Database(workspace) as database:
        with database.transaction() as tx:
            job = job.following(corrections.pinned(tx, job.schema.name))
            shown = results.current_results(tx, job.schema.name)
            since = runs.redo_since(tx, storable(root), job.schema.name, job.engine.name) if redo else 0
        check_the_engine(job, watcher)
        items = look_over(database, root, entries, job.read_options.version).items
        unsettled = [i for i in items if not stands(job, i.file, shown.get(i.file.path), refresh, redo)]
        read = _read(job, database, watcher, unsettled)
        count = _Count(job, database, Policy(refresh, since), _CountingDesk(settings.recall_tokens))
        to_extract = sum(map(count.add, {file.text_sha: file for file in read}.values()))
    desk = count.desk
    unreadable = len(unsettled) - len(read)
    return Estimate(
        schema=job.schema.name,
        model=job.engine.name,
        documents=len(items),
        to_extract=to_extract,
        reused=len(items) - to_extract - unreadable,
        unreadable=unreadable,
        calls=desk.calls,
        prompt_tokens=desk.likely.prompt_tokens,
        completion_tokens=desk.likely.completion_tokens,
        cost=job.price(desk.likely.prompt_tokens, desk.likely.completion_tokens),
        most_tokens=desk.most.tokens,
        most_cost=job.price(desk.most.prompt_tokens, desk.most.completion_tokens),
    )


def _read(job: Job, database: Database, watcher: Watcher, items: list[Item]) -> list[File]:
    """Those of the files that have a text."""
    unread = {item.file.sha256: item for item in items if item.file.status is FileStatus.PENDING}
    crew, texts = Crew(job), {}
    try:
        readings = crew.readers.map(partial(_text_of, job, database, crew, watcher), unread.values())
        for number, (item, text_sha) in enumerate(zip(unread.values(), readings, strict=True), 1):
            texts[item.file.sha256] = text_sha
            watcher.advanced("Reading", number, len(unread), item.file.name)
    finally:
        crew.pool.close()
        crew.drain()
    return [
        replace(item.file, reader=job.read_options.version, text_sha=text_sha)
        for item in items
        if (text_sha := item.file.text_sha or texts.get(item.file.sha256))
    ]


def _text_of(job: Job, database: Database, crew: Crew, watcher: Watcher, item: Item) -> str | None:
    try:
        document = crew.pool.read(item.source, job.read_options, watcher.note)
    except (UnreadableError, UnsupportedError) as error:
        watcher.note(str(error))
        return None
    if item.has_changed():
        return None
    with database.transaction() as tx:
        sha256 = str(item.file.sha256)
        return files.save_readings(tx, job.read_options.version, {sha256: document})[sha256]


@dataclass
class _Count:
    job: Job
    database: Database
    policy: Policy
    desk: _CountingDesk

    def __post_init__(self) -> None:
        self._corrections = StandingCorrections()

    def add(self, file: File) -> bool:
        """Count a document's requests. False if its checkpoints serve it."""
        job = self.job
        with self.database.transaction() as tx:
            document = files.load_document(tx, file)
            (held,) = held_for(tx, job.engine, [file], [document])
            corrected = self._corrections.for_file(tx, job, file, document).settled if job.client else {}
        current = plan(job, held, self.policy, corrected)
        if current.missing and job.client:
            task = Task(current.missing, current.findings | corrected, job.conventions, job.schema.goal)
            if job.focused:
                from clausebook.pipeline.focus import excerpts

                # By words alone: an embedder could be a call or a download, and the amount of text is the same.
                task = replace(task, excerpts=excerpts(document, current.missing, None))
            job.engine.extract(document, task, self.desk)
        return bool(current.missing)
