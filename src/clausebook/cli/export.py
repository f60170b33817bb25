"""`clausebook export` and `report`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import counted, say

ResultsOption = Annotated[
    str | None,
    Option("--schema", metavar="NAME", help="Whose results. [default: contract, or the one run last]"),
]
AsOfOption = Annotated[
    datetime | None,
    Option(
        "--as-of", metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="The day for deadlines. [default: today]"
    ),
]


def export(
    file: Annotated[Path, Argument(metavar="FILE")],
    table: Annotated[
        str | None,
        Option(
            "--table",
            metavar="NAME",
            help="For CSV and Parquet: contracts (the default), obligations, duties, risks, deadlines or evidence.",
        ),
    ] = None,
    schema: ResultsOption = None,
    as_of: AsOfOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Write the results to a .xlsx, .csv, .jsonl, .parquet or .ics file."""
    from clausebook.export.formats import export as write
    from clausebook.settings import load_settings
    from clausebook.store.public.reader import published
    from clausebook.workspace import Workspace

    source = Workspace(load_settings(workspace=workspace).workspace)
    with published(source, schema, as_of.date() if as_of else None) as results:
        say(f"Wrote {file}: {write(results, file, table)}.")


def report(
    file: Annotated[Path, Argument(metavar="FILE.html")],
    schema: ResultsOption = None,
    as_of: AsOfOption = None,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Write one web page that works offline: contracts by fields, with quotes, risks and deadlines."""
    from clausebook.export.report import write_report
    from clausebook.settings import load_settings
    from clausebook.store.public.reader import published
    from clausebook.workspace import Workspace

    source = Workspace(load_settings(workspace=workspace).workspace)
    with published(source, schema, as_of.date() if as_of else None) as results:
        say(f"Wrote {file}: {counted(write_report(results, file), 'file')}. Open it in a browser.")
