"""`clausebook sql`."""

from typing import Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import say_csv, say_json, say_table
from clausebook.errors import UsageError


def sql(
    query: Annotated[str, Argument(metavar="QUERY")],
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Run a query on results.duckdb, read-only. Start with: SHOW TABLES"""
    from clausebook.settings import load_settings
    from clausebook.store.query import query_for_display
    from clausebook.workspace import Workspace

    if as_json and as_csv:
        raise UsageError("Choose one of --json and --csv.")
    found = query_for_display(Workspace(load_settings(workspace=workspace).workspace), query)
    if as_json:
        say_json(found.as_dicts())
    elif as_csv:
        say_csv(found.columns, found.rows)
    else:
        say_table(found.columns, found.rows)
