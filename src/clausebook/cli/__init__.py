"""The command line. Commands import what they need as they run, so that each starts quickly."""

import atexit
import gc
import sys

import typer

from clausebook.cli import (
    ask,
    drop,
    evaluate,
    export,
    family,
    mcp,
    memory,
    models,
    options,
    own,
    review,
    run,
    search,
    serve,
    status,
    streams,
    teach,
)
from clausebook.cli.terminal import complain
from clausebook.errors import ClausebookError, UsageError, is_interruption

_INTERRUPTED = 130
"""The exit code after Ctrl-C, which Typer gives too."""

app = typer.Typer(
    name="clausebook",
    help="Turn a folder of contracts into schema-valid, quoted facts in DuckDB.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    run.run,
    status.read,
    status.status,
    status.sql,
    status.state,
    own.own,
    drop.drop,
    memory.pin,
    memory.unpin,
    serve.serve,
    review.correct,
    review.confirm,
    review.review,
    family.link,
    family.end,
    teach.teach,
    search.search,
    export.export,
    export.report,
    export.import_edits,
    evaluate.evaluate,
    mcp.mcp,
    ask.ask,
    run.schedule,
):
    app.command()(command)
app.add_typer(memory.app, name="memory")
app.add_typer(models.app, name="models")


def main() -> None:
    streams.set_up()
    # Prefect and litellm load a million objects, and each full collection would walk them all.
    gc.set_threshold(50_000, 20, 50)
    # A thread back from DuckDB waits this long for a busy one, with the database held, at every statement.
    sys.setswitchinterval(0.001)
    atexit.register(gc.freeze)  # The last collection would take a second, and nothing waits on it.
    try:
        try:
            app(prog_name="clausebook")
        finally:
            sys.stdout.flush()
    except options.InterruptionError as error:
        complain(str(error))
        sys.exit(_INTERRUPTED)
    except ClausebookError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BaseException as error:
        if is_interruption(error) or (isinstance(error, SystemExit) and error.code == _INTERRUPTED):
            complain("Interrupted.")
            sys.exit(_INTERRUPTED)
        if isinstance(error, OSError) and error.strerror and error.filename:
            complain(f"{error.strerror}: {error.filename}")
            sys.exit(1)
        raise
