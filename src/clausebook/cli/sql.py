"""`clausebook sql`."""

from typing import Annotated

from typer import Argument

from clausebook.cli import options
from clausebook.cli.terminal import say_json, say_table


def sql(
    query: Annotated[str, Argument(metavar="QUERY")],
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run a query on results.duckdb, read-only. Start with: SHOW TABLES"""
    from clausebook.settings import load_settings
    from clausebook.store.query import query_for_display
    from clausebook.workspace import Workspace

    found = query_for_display(Workspace(load_settings(workspace=workspace).workspace), query)
    if as_json:
        say_json(found.as_dicts())
    else:
        say_table(found.columns, found.rows)
