"""The two flows that `clausebook schedule` serves. Prefect starts each run in a process of its own.

They take no parameters, so whoever can reach the Prefect server cannot point them at another folder or model.
Deployments store this module's path and the flows' names, so those must not change.
"""

import os
import sys
import threading
import time
from contextlib import ExitStack
from datetime import datetime

import psutil
from prefect import flow
from prefect.artifacts import create_markdown_artifact

from clausebook.errors import ClausebookError
from clausebook.flows.added_columns import fill_added_columns
from clausebook.flows.extraction import as_tasks, flow_options
from clausebook.flows.maintenance import prune_memory
from clausebook.flows.outcomes import RunFailedError
from clausebook.flows.schedule import ScheduleOptions
from clausebook.llm.errors import redact
from clausebook.memory import Memory
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import Settings
from clausebook.store.database import Database
from clausebook.summary import Summary
from clausebook.workspace import Workspace


@flow(**flow_options())
def extraction() -> None:
    """Extract facts from what is new or changed in the folder."""
    try:
        options, settings = _join_schedule()
        with (
            ExitStack() as afterwards,
            open_run(Order.for_folder(options.folder, settings), _LoggedNotes()) as run,
        ):
            # Also after a file has failed, and once this run has let go of the workspace.
            afterwards.callback(lambda: _fill_added_columns(options, settings, run.end()))
            try:
                as_tasks(run)
            finally:
                ended = run.end()
                _log(
                    f"run {ended.run_id}: {ended.done} done, {ended.needs_review} to review, {ended.failed} failed, "
                    f"{ended.pending} pending. {ended.stopped or ''}"
                )
    except ClausebookError as error:
        _log(f"no run: {error}")
        refusal = f"The run did not start. {redact(str(error))}"
        create_markdown_artifact(f"```\n{refusal.replace('`', '')}\n```", key="clausebook-summary")
        raise RunFailedError(refusal) from None


@flow(name="clausebook-maintain", persist_result=False)
def maintenance() -> None:
    """Expire, merge and archive the entries of memory."""
    workspace = Workspace(_join_schedule()[1].workspace)
    with Database(workspace) as database:
        retired = len(prune_memory(Memory(database)))
    _log(f"memory pruned: {retired} entries retired")
    create_markdown_artifact(f"{retired} entries of memory were retired.", key="clausebook-maintenance")


def _fill_added_columns(options: ScheduleOptions, settings: Settings, before: Summary) -> None:
    if added := fill_added_columns(options.folder, settings, before, _LoggedNotes()):
        _log(f"added columns: {added.failed} failed, {added.pending} pending. {added.stopped or ''}")


def _join_schedule() -> tuple[ScheduleOptions, Settings]:
    """The options of the `schedule` that started this process, which from now on ends when that does."""
    options = ScheduleOptions.from_environment()
    threading.Thread(target=_end_with, args=(psutil.Process(options.server_pid),), daemon=True).start()
    return options, options.settings()


def _end_with(scheduler: psutil.Process) -> None:
    try:
        while scheduler.is_running() and scheduler.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)


class _LoggedNotes(Watcher):
    """On stderr alone, since a note may name a file."""

    def note(self, message: str) -> None:
        _log(message)


def _log(message: str) -> None:
    printable = "".join(character if character.isprintable() else " " for character in message)
    print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {printable.rstrip()}", file=sys.stderr, flush=True)
