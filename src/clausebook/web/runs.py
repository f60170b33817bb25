"""Runs that are started from the browser: one at a time, in a thread, after any run that holds the workspace."""

import json
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from clausebook.errors import ClausebookError, UsageError
from clausebook.export.display import harmless
from clausebook.extractors.schema import BUILT_IN, built_in, schema_name
from clausebook.facts import Json
from clausebook.flows.added_columns import after_spending
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline import dry_run
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, Run, open_run
from clausebook.settings import Settings
from clausebook.store import runs
from clausebook.store.public.publish import publish_changes
from clausebook.store.public.review_reader import reviewing
from clausebook.summary import Summary
from clausebook.web.results import Results

OFFLINE = "offline"
_STOPPED = "It was stopped. Finished work is kept."
_SECONDS_BETWEEN_PUBLICATIONS = 2
_OUTCOMES_KEPT = 10


@dataclass(frozen=True)
class Task:
    purpose: str
    """What it is doing, for whoever watches."""
    schemas: tuple[str, ...]
    model: str


class Runs(Watcher):
    def __init__(self, results: Results, settings: Settings) -> None:
        self._results, self._settings, self._workspace = results, settings, results.workspace
        self._guard = threading.Lock()
        self._waiting: list[Task] = []
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()
        self._run: Run | None = None
        self._progress: dict[str, Json] | None = None
        self._ended: list[dict[str, Json]] = []

    @property
    def is_paid(self) -> bool:
        return self._settings.model != OFFLINE

    def state(self) -> dict[str, Json]:
        """`progress` is of a run started here, or else of another that holds the workspace."""
        progress = self._progress
        if progress is None and self._workspace.is_running():
            with self._results.database.transaction() as tx:
                latest = runs.latest_run(tx)
            counts = latest.counts if latest and latest.outcome == "running" else runs.Counts()
            progress = {
                "purpose": "Another run is under way",
                "finished": counts.finished,
                "total": counts.documents,
            }
        return {"progress": progress, "ours": self._progress is not None, "ended": self._ended}

    def task(self, purpose: str, schemas: Sequence[str] | None = None) -> Task:
        """With no schemas, all of them. It is refused if it would replace what another model has read."""
        added = [self._workspace.added_columns.stem] * self._workspace.added_columns.exists()
        schemas = schemas or [*dict.fromkeys([*self._results.stored, *added])]
        with self._results.database.transaction() as tx:
            models = runs.latest_models(tx)
        for model in {models.get(each, OFFLINE) for each in schemas} - {OFFLINE, self._settings.model}:
            raise UsageError(
                f"These results were read by {model}, and a run from here would replace them. Start the app again "
                f"with `clausebook serve --model {model}`, and with --api-base if your runs have one."
            )
        return Task(purpose, tuple(schemas), self._settings.model)

    def estimate(self, task: Task, draft: Json = None) -> dict[str, Json]:
        """`draft` is a schema to count in place of the saved one."""
        counted = []
        for schema in task.schemas:
            with self._settings_for(schema, task.model, draft) as settings:
                counted += [
                    dry_run.estimate(each, settings, Watcher(), False, False)
                    for each in self._folders(schema)
                ]
        costs = {
            name: None if None in (each := [getattr(one, name) for one in counted]) else sum(each)
            for name in ("cost", "most_cost")
        }
        return {
            "model": harmless(task.model),
            "documents": max((each.to_extract for each in counted), default=0),
            "calls": sum(each.calls for each in counted),
            "tokens": sum(each.prompt_tokens + each.completion_tokens for each in counted),
            "cost": costs["cost"],
            "mostCost": costs["most_cost"],
        }

    def start(self, task: Task) -> None:
        with self._guard:
            self._stopping.clear()
            if task not in self._waiting:
                self._waiting.append(task)
            if self._thread is None:
                self._progress = {"purpose": task.purpose}
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._guard:
            self._waiting.clear()
            self._stopping.set()
            if self._run:
                self._run.stop(_STOPPED)

    def close(self) -> None:
        thread = self._thread
        self.stop()
        if thread:
            thread.join(20)

    def advanced(self, stage: str, finished: int, total: int, detail: str = "") -> None:
        self._tell(finished=finished, total=total, detail=f"{stage}: {detail}" if detail else stage)

    def note(self, message: str) -> None:
        self._tell(detail=message)

    def _tell(self, detail: str, **counts: int) -> None:
        if progress := self._progress:
            self._progress = progress | counts | {"detail": harmless(detail)}

    def _work(self) -> None:
        while True:
            with self._guard:
                if not self._waiting:
                    self._thread = self._progress = None
                    return
                task = self._waiting.pop(0)
                self._progress = {"purpose": task.purpose}
            summaries: list[Summary] = []
            try:
                for summary in self._carry_out(task):
                    summaries.append(summary)
                    if summary.stopped:
                        break
                problem = next((each.stopped for each in summaries if each.stopped), None)
            except ClausebookError as error:
                problem = str(error)
            except Exception as error:
                traceback.print_exc()
                problem = f"The run failed ({type(error).__name__}). The terminal has more."
            number = self._ended[-1]["number"] + 1 if self._ended else 1
            outcome = _outcome(summaries) | {"number": number, "problem": harmless(problem or "")}
            self._ended = [*self._ended, outcome][-_OUTCOMES_KEPT:]

    def _carry_out(self, task: Task) -> Iterator[Summary]:
        """The caps on spending hold for the task as a whole."""
        done: list[Summary] = []
        for schema in task.schemas:
            for folder in self._folders(schema):
                while self._workspace.is_running() and not self._stopping.wait(0.5):
                    self.note("Waiting for another run to finish")
                if self._stopping.is_set():
                    raise UsageError(_STOPPED)
                with self._settings_for(schema, task.model) as settings:
                    order = Order.for_folder(folder, after_spending(settings, done))
                with open_run(order, self) as run, self._watched(run):
                    done.append(without_prefect(run))
                yield done[-1]

    @contextmanager
    def _watched(self, run: Run) -> Iterator[None]:
        """Publishes often, so that the table fills in, but for no more than a fifth of the time."""
        ended = threading.Event()

        def publish() -> None:
            pause = 0.0
            while not ended.wait(pause):
                began = time.monotonic()
                with suppress(ClausebookError):  # The run itself says so at its end.
                    publish_changes(run.database)
                pause = max(_SECONDS_BETWEEN_PUBLICATIONS, 4 * (time.monotonic() - began))

        publisher = threading.Thread(target=publish, daemon=True)
        with self._guard:
            self._run = run
            if self._stopping.is_set():
                run.stop(_STOPPED)
        self._tell("Starting", finished=run.tally.counts.finished, total=run.tally.counts.documents)
        publisher.start()
        try:
            yield
        finally:
            self._run = None
            ended.set()
            publisher.join()

    def _folders(self, schema: str) -> list[Path]:
        """Those that it has been run on. Added columns are for every folder."""
        with reviewing(self._workspace, self._results.today) as reader:
            known = reader.runs()
        is_added = schema == self._workspace.added_columns.stem
        folders = {Path(each["folder"]) for each in known if is_added or each["schema"] == schema}
        # If none is left, the run says which is missing.
        folders = {each for each in folders if each.exists()} or folders
        return sorted(each for each in folders if not folders & {*each.parents})

    @contextmanager
    def _settings_for(self, schema: str, model: str, draft: Json = None) -> Iterator[Settings]:
        """As the schema was last run, with its playbook. The schema's file lasts as long as this context."""
        stored = self._results.stored.get(schema)
        chosen = {"model": model}
        if stored:
            earlier = Settings(**stored.settings)
            chosen |= {name: getattr(earlier, name) for name in stored.settings if getattr(earlier, name)}
        with TemporaryDirectory(prefix="clausebook-") as folder:
            if not draft and schema == self._workspace.added_columns.stem:
                source = str(self._workspace.added_columns)
            elif (
                self._settings.schema_ not in BUILT_IN and schema_name(Path(self._settings.schema_)) == schema
            ):
                source = self._settings.schema_
            elif stored and _is_built_in(schema, stored.definition):
                source = schema
            else:
                source = str(Path(folder, f"{schema}.json"))
                Path(source).write_text(json.dumps(draft or (stored and stored.definition)), "utf-8")
            yield self._settings.model_copy(update=chosen | {"schema_": source})


def _is_built_in(name: str, definition: Json) -> bool:
    """It may be an earlier release's, which has fewer fields."""
    ours = built_in(name).definition if name in BUILT_IN else {}
    return (
        bool(ours)
        and ours["title"] == definition.get("title")
        and {*definition["properties"]} <= {*ours["properties"]}
    )


def _outcome(summaries: Sequence[Summary]) -> dict[str, Json]:
    learned: dict[str, int] = {}
    for each in (each for summary in summaries for each in summary.learned):
        learned[each.field] = learned.get(each.field, 0) + each.changed
    return {
        "read": max((each.done + each.needs_review - each.reused for each in summaries), default=0),
        "failed": len({failure.path for each in summaries for failure in each.failures}),
        "cost": sum(each.cost or 0 for each in summaries),
        "learned": learned,
    }
