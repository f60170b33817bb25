"""`clausebook report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from clausebook.cli import options
from clausebook.cli.export import AsOfOption, ResultsOption
from clausebook.cli.terminal import counted, say


def report(
    file: Annotated[Path, Argument(metavar="FILE.html")],
    schema: ResultsOption = None,
    as_of: AsOfOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Write one web page that works offline: contracts by fields, with quotes, risks and deadlines."""
    from clausebook.review.report import write_report
    from clausebook.settings import load_settings
    from clausebook.store.published import published
    from clausebook.workspace import Workspace

    source = Workspace(load_settings(workspace=workspace).workspace)
    with published(source, schema, as_of.date() if as_of else None) as results:
        say(f"Wrote {file}: {counted(write_report(results, file), 'file')}. Open it in a browser.")
