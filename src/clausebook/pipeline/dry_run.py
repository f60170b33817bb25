"""`--dry-run`: the steps of a run up to its requests, which are counted instead of sent."""

import json
import threading
from functools import partial
from pathlib import Path

from clausebook.errors import RunStoppedError
from clausebook.extractors.engine import Progress, Working
from clausebook.llm.budget import Charge, Price, most_for, prompt_tokens
from clausebook.messages import Reply, Request
from clausebook.pipeline import extract, plan, read
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, Run, open_run
from clausebook.settings import Settings
from clausebook.store.files import File, FileStatus
from clausebook.summary import Estimate

_TOKENS_A_FIELD = 60
"""A guess at a value with its quote. Only the upper figure is a bound."""


def estimate(folder: Path, settings: Settings, watcher: Watcher, refresh: bool, redo: bool) -> Estimate:
    """Files are read, and their texts kept for the real run. No result changes."""
    with open_run(Order.for_folder(folder, settings, refresh, redo), watcher, dry=True) as run:
        counted = _CountedCalls(settings.recall_tokens, run.job.price)
        run.reader.finish(run.outstanding)
        texts = {item.file.text_sha: item.file for item in run.outstanding if item.file.text_sha}
        counts = [run.pools.for_extraction(partial(_count, run, file, counted)) for file in texts.values()]
        to_extract = sum(bool(count.result()) for count in counts)
        if run.pools.stopped:
            raise RunStoppedError(run.pools.stopped)
    job, items = run.job, run.inventory.items
    unreadable = [item.file for item in items if item.file.status is not FileStatus.READ]
    for file in unreadable:
        watcher.note(str(file.reason))
    priced = job.price(0, 0) is not None
    return Estimate(
        schema=job.schema.name,
        model=job.engine.name,
        documents=len(items),
        to_extract=to_extract,
        reused=len(items) - to_extract - len(unreadable),
        unreadable=len(unreadable),
        calls=counted.calls,
        prompt_tokens=counted.likely.prompt_tokens,
        completion_tokens=counted.likely.completion_tokens,
        cost=counted.likely.cost if priced else None,
        most_tokens=counted.most.tokens,
        most_cost=counted.most.cost if priced else None,
    )


class _CountedCalls:
    """Answers every request with "not stated", and adds up what it would have cost."""

    def __init__(self, recall_tokens: int, price: Price) -> None:
        self.calls, self.likely, self.most = 0, Charge(), Charge()
        self._recall = Charge(recall_tokens)
        self._price = price
        self._guard = threading.Lock()

    def progress(self) -> Progress:
        return Progress()

    def ask(self, request: Request, key: str, working: Working) -> Reply:
        fields = (request.schema or {})["properties"]
        likely = Charge(prompt_tokens(request), min(_TOKENS_A_FIELD * len(fields), request.max_tokens))
        with self._guard:
            self.calls += 1
            self.likely += likely.priced(self._price)
            self.most += (most_for(request) + self._recall).priced(self._price)
        return Reply(json.dumps(dict.fromkeys(fields)))

    def reject(self, key: str) -> None:
        pass


def _count(run: Run, file: File, counted: _CountedCalls) -> bool:
    """Count a document's requests. False if its checkpoints serve it."""
    stored = read.stored(run, file)
    planned = plan.fields(run.job, run.policy, stored)
    if planned.missing and run.job.client:
        # Nothing is recalled: an embedder could be a call or a download. `most` allows for it.
        run.job.engine.extract(stored.document, extract.task_for(run, stored.document, planned, ()), counted)
    return bool(planned.missing)
