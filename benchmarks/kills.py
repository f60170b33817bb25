"""Kills each step of a day's work again and again with SIGKILL, and looks at the workspace after every kill.

A kill has to be cheap. So the victim is forked from this process, which has done the day's work once; a run goes
without Prefect; and what a worker process would do is done in the victim. It needs Linux or macOS.
"""

import gc
import json
import math
import multiprocessing
import os
import random
import shutil
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from io import StringIO
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb
import psutil

from benchmarks.kill_steps import STEPS, Said, Step, new_office
from clausebook.process_pool import ProcessPool
from clausebook.store.public.results_file import ResultsFile
from clausebook.workspace import Workspace
from tests.office import Office, faithful
from tests.scripted import ScriptedModel

_FORK = multiprocessing.get_context("fork")
_LONGEST_STEP = 300
_SHARE_BEFORE_PUBLISHING = 0.7
"""On so small an archive, publishing takes most of a step's time, and would get most of the kills."""
_STANDING = """
    SELECT parse_filename(path), field, {value}::VARCHAR FROM corrections WHERE undone_at IS NULL
    QUALIFY id = max(id) OVER (PARTITION BY sha256, schema, field)"""
_PUBLISHED = {
    "documents": "SELECT name, status FROM documents",
    "records": "SELECT name, schema, status, record FROM records",
    "facts": "SELECT name, schema, pointer, value, state, quote, confidence, origin FROM facts",
    "links": "SELECT name, schema, parent_name, applied FROM amendments",
    "terms in force": "SELECT name, pointer, value, state FROM in_force_facts_on(DATE '2026-06-01')",
    "corrections": _STANDING.format(value="value"),
}
_EXAMPLES = """
    SELECT parse_filename(path), field, text FROM memories JOIN corrections c ON c.id = (data->>'correction')::BIGINT
    WHERE status = 'current' ORDER BY ALL"""
_COMMITTED = " UNION ALL ".join(f"SELECT id FROM {table}" for table in ("findings", "results", "corrections"))

State = dict[str, list[Any]]


@dataclass
class Outcome:
    kills: Counter[str] = field(default_factory=Counter)
    """By step. Only those count that fell between its beginning and its word of success."""
    left: Counter[str] = field(default_factory=Counter)
    """What the kills left behind, which shows where they fell."""
    steps: int = 0
    acknowledged: int = 0
    """Corrections, labels, links and ends."""
    losses: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Times:
    """CPU seconds from a step's beginning."""

    before_publishing: float
    whole: float


def measure(
    kills: int,
    seed: int,
    root: Path,
    steps: Sequence[Step] = STEPS,
    kills_a_step: int = 10,
    after_a_kill: Callable[[Workspace], None] = lambda workspace: None,
) -> Outcome:
    """Repeats the day in fresh workspaces until there have been enough kills. A test does harm in `after_a_kill`."""
    outcome, dice = Outcome(), random.Random(seed)
    with _model() as address, patch.object(ProcessPool, "call", _call_here):
        office = new_office(root / "warm", address)
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            for step in steps:
                step.before(office)
                step.work(office, lambda _: None)
        gc.freeze()
        office, calm = new_office(root / "calm", address), []
        for step in steps:
            step.before(office)
            calm.append((_attempt(step, office), _state(office)))
        while outcome.kills.total() < kills and not outcome.losses:
            day = _Day(new_office(root / "rough", address), outcome)
            for step, (times, expected) in zip(steps, calm, strict=True):
                step.before(day.office)
                for _ in range(min(kills_a_step, kills - outcome.kills.total())):
                    latest = (
                        times.before_publishing if dice.random() < _SHARE_BEFORE_PUBLISHING else times.whole
                    )
                    if _attempt(step, day.office, dice.uniform(0, latest)):
                        break
                    after_a_kill(day.office.workspace)
                    day.check_after_a_kill(step)
                else:
                    _attempt(step, day.office)
                day.check_when_done(step, expected)
                if outcome.losses:
                    break
            shutil.rmtree(root / "rough")
    return outcome


class _Day:
    def __init__(self, office: Office, outcome: Outcome) -> None:
        self.office, self._outcome = office, outcome
        self._acknowledged: set[Said] = set()
        self._committed: set[Any] = set()

    def check_after_a_kill(self, step: Step) -> None:
        """Both files are opened read-only, so that the next victim finds them as the kill left them."""
        workspace, outcome = self.office.workspace, self._outcome
        outcome.kills[step.name] += 1
        outcome.left["a log of the private database"] += (workspace.private / "store.duckdb.wal").exists()
        outcome.left["a draft of the results"] += (workspace.private / "draft.duckdb").exists()
        if not self._committed and not workspace.results.exists():
            self._committed = self._committed_so_far()
            return
        committed, stored = _read(workspace.database, _COMMITTED, _STANDING.format(value="(finding->0)"))
        outcome.left["new work committed"] += not {*committed} <= self._committed
        if not step.deletes and (lost := self._committed - {*committed}):
            self._lose(step, f"{len(lost)} committed rows are gone")
        self._committed = {*committed}
        if 0 < len(_said(stored) & {*step.said}) < len(step.said):
            self._lose(step, "only some of what was said is kept")
        self._check_acknowledged(step, "the private database", stored)
        if self._acknowledged:
            self._check_acknowledged(
                step, "results.duckdb", *_read(workspace.results, _PUBLISHED["corrections"])
            )

    def check_when_done(self, step: Step, expected: State) -> None:
        self._outcome.steps += 1
        self._outcome.acknowledged += len(step.said)
        self._acknowledged.update(step.said)
        state = _state(self.office)
        self._check_acknowledged(step, "the results", state["corrections"])
        for name, rows in state.items():
            if rows != expected[name]:
                differing = sorted(map(str, {*rows} ^ {*expected[name]}))
                self._lose(step, f"{name} differ from an undisturbed day's: {differing[:4]}")
        self._committed = {*_read(self.office.workspace.database, _COMMITTED)[0]}

    def _committed_so_far(self) -> set[Any]:
        try:
            return {*_read(self.office.workspace.database, _COMMITTED)[0]}
        except (duckdb.CatalogException, duckdb.IOException):  # The first run has not made its tables yet.
            return set()

    def _check_acknowledged(self, step: Step, where: str, rows: Sequence[Any]) -> None:
        if lost := self._acknowledged - _said(rows):
            self._lose(step, f"{where} lacks {sorted(lost)}")

    def _lose(self, step: Step, what: str) -> None:
        self._outcome.losses.append(f"{step.name}, after kill {self._outcome.kills.total()}: {what}")


def _attempt(step: Step, office: Office, kill_after: float = math.inf) -> _Times | None:
    """None if the step was killed before it was done, after `kill_after` CPU seconds."""
    ours, theirs = _FORK.Pipe()
    victim = _FORK.Process(target=_work, args=(step, office, theirs))
    victim.start()
    theirs.close()
    draft, before_publishing = ResultsFile(office.workspace).draft, math.inf
    try:
        start, process = _heard(ours, step), psutil.Process(victim.pid)
        deadline = time.monotonic() + _LONGEST_STEP
        while not ours.poll(0.005):
            used = sum(process.cpu_times()[:2]) - start
            if used >= kill_after:
                victim.kill()
                victim.join()
                if victim.exitcode == -signal.SIGKILL and not _has_spoken(ours):
                    return None
                return _Times(used, used)
            if draft.exists():
                before_publishing = min(before_publishing, used)
            if time.monotonic() > deadline:
                raise TimeoutError(f"{step.name} hangs.")
        whole = _heard(ours, step) - start
        return _Times(min(before_publishing, whole), whole)
    finally:
        victim.kill()  # Also straight after success, so that nothing can be left to a tidy exit.
        victim.join()


def _has_spoken(pipe: Connection) -> bool:
    with suppress(EOFError):
        return pipe.recv() is not None
    return False


def _heard(pipe: Connection, step: Step) -> float:
    if not pipe.poll(_LONGEST_STEP):
        raise TimeoutError(f"{step.name} hangs.")
    try:
        return pipe.recv()
    except EOFError:
        raise RuntimeError(f"{step.name} failed, with the error above.") from None


def _work(step: Step, office: Office, pipe: Connection) -> None:
    def tell(event: str) -> None:
        pipe.send(time.process_time())
        if event == "done":
            threading.Event().wait(_LONGEST_STEP)
            os._exit(0)

    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        step.work(office, tell)
    tell("done")


_one_at_a_time = threading.Lock()


def _call_here(
    _: ProcessPool, function: Callable[..., Any], *args: Any, progress: Any = None, **__: Any
) -> Any:
    with _one_at_a_time:
        return function(*args, progress=progress) if progress else function(*args)


@contextmanager
def _model() -> Iterator[str]:
    """In a process of its own, since a fork would not take its threads along."""

    def serve() -> None:
        ours.close()
        with ScriptedModel(faithful) as model:
            theirs.send(model.url)
            theirs.poll(None)

    ours, theirs = _FORK.Pipe()
    server = _FORK.Process(target=serve)
    server.start()
    try:
        yield ours.recv()
    finally:
        server.kill()
        server.join()


def _state(office: Office) -> State:
    published = _read(
        office.workspace.results, *(f"FROM ({sql}) ORDER BY ALL" for sql in _PUBLISHED.values())
    )
    (examples,) = _read(office.workspace.database, _EXAMPLES)
    return dict(zip(_PUBLISHED, published, strict=True)) | {"examples for a model": examples}


def _read(file: Path, *queries: str) -> list[list[Any]]:
    with duckdb.connect(file, read_only=True, config={"threads": 1}) as connection:
        return [connection.execute(sql).fetchall() for sql in queries]


def _said(rows: Sequence[Any]) -> set[Said]:
    """A link's value is cut down to its base's name."""
    values = ((name, field, json.loads(value)) for name, field, value in rows)
    return {
        (name, field, value["name"] if isinstance(value, dict) else value) for name, field, value in values
    }
