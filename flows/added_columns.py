"""The run that follows another, to fill in the columns that were added in the review app."""

from collections.abc import Sequence
from pathlib import Path

from clausebook.errors import UsageError
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import Settings
from clausebook.store import runs
from clausebook.store.database import Database
from clausebook.summary import Summary
from clausebook.workspace import Workspace


def fill_added_columns(folder: Path, settings: Settings, before: Summary, watcher: Watcher) -> Summary | None:
    """They keep the engine that last read them, so that no model is paid for them without an estimate."""
    workspace = Workspace(settings.workspace)
    file = workspace.added_columns
    if before.stopped or before.schema == file.stem or not file.exists():
        return None
    with Database(workspace) as database, database.transaction() as tx:
        model = runs.latest_models(tx).get(file.stem, OfflineEngine.name)
    if model not in (OfflineEngine.name, settings.model):
        watcher.note(
            f"The columns of {file} were left as they are: {model} reads them, and this run has another."
        )
        return None
    chosen = after_spending(settings, [before]).model_copy(update={"schema_": str(file), "model": model})
    try:
        with open_run(Order.for_folder(folder, chosen), watcher) as run:
            return without_prefect(run)
    except UsageError as error:
        watcher.note(f"The added columns were not filled in. {error}")
        return None


def after_spending(settings: Settings, earlier: Sequence[Summary]) -> Settings:
    """With what some runs have left of the caps."""
    spent = {
        "max_cost": sum(each.cost or 0 for each in earlier),
        "max_tokens": sum(each.prompt_tokens + each.completion_tokens for each in earlier),
    }
    caps = {name: getattr(settings, name) for name in spent}
    return settings.model_copy(update={name: max(0, cap - spent[name]) for name, cap in caps.items() if cap})
