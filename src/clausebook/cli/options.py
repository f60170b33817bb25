"""The options that several commands share, and opening the workspace that they name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from clausebook.errors import ClausebookError, is_interruption

if TYPE_CHECKING:
    from clausebook.settings import Settings
    from clausebook.store.database import Database

WorkspaceOption = Annotated[
    Path | None,
    Option("--workspace", metavar="FOLDER", help="Where results are kept. [default: ./workspace]"),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
SchemaOption = Annotated[
    str | None,
    Option("--schema", metavar="NAME|FILE", help="contract (the default), clauses, or a JSON Schema file."),
]
ModelOption = Annotated[
    str | None, Option("--model", metavar="NAME", help="offline (the default), or a litellm model.")
]
ApiBaseOption = Annotated[str | None, Option("--api-base", metavar="URL", help="The model server's address.")]
ConcurrencyOption = Annotated[
    int | None, Option("--concurrency", metavar="N", help="Model calls at a time. [default: 4]")
]
WindowOption = Annotated[
    int | None,
    Option("--context-window", metavar="TOKENS", help="The model's window, if litellm does not know it."),
]
NoOcrOption = Annotated[bool, Option("--no-ocr", help="Do not read scanned pages.")]
ReadingOption = Annotated[
    str | None,
    Option("--reading", metavar="full|focused", help="focused sends a model only the likeliest passages."),
]
MaxCostOption = Annotated[
    float | None, Option("--max-cost", metavar="USD", help="Stop before spending more.")
]
MaxTokensOption = Annotated[int | None, Option("--max-tokens", metavar="N", help="Stop before using more.")]
SchedulerOption = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Read and apply the rules on a Dask cluster.")
]
RedoOption = Annotated[bool, Option("--redo", help="Extract everything again.")]


class InterruptionError(ClausebookError):
    """Ctrl-C, with what became of the change."""


@contextmanager
def opened(folder: Path | None, create: bool = False) -> Iterator[tuple["Settings", "Database"]]:
    from clausebook.settings import load_settings
    from clausebook.store.database import Database
    from clausebook.workspace import Workspace

    settings = load_settings(workspace=folder)
    workspace = Workspace(settings.workspace)
    if create:
        workspace.create()
    else:
        workspace.require()
    with Database(workspace) as database:
        yield settings, database


@contextmanager
def correcting(folder: Path | None) -> Iterator[tuple["Settings", "Database"]]:
    """As `opened`, for a command that keeps what a person says. After Ctrl-C it tells whether that was saved."""
    before = None
    try:
        with opened(folder) as (settings, database):
            database.workspace.require_writable()
            before = _revision(database)
            yield settings, database
    except BaseException as error:
        if not is_interruption(error):
            raise
        saved = False
        if before is not None:
            with database:
                saved = _revision(database) != before
        told = "Interrupted, but the change had been saved." if saved else "Interrupted. Nothing was changed."
        raise InterruptionError(told) from None


def _revision(database: "Database") -> int:
    from clausebook.store.corrections import current_revision

    with database.transaction() as tx:
        return current_revision(tx)
