"""`clausebook pin` and `unpin`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import complain, say, say_json
from clausebook.facts import Convention


def pin(
    text: Annotated[str, Argument(metavar="TEXT", help="The instruction, in plain words.")],
    schema: Annotated[str | None, Option(metavar="NAME|FILE", help="Only under this schema.")] = None,
    field: Annotated[str | None, Option(metavar="NAME", help="Only where this field is asked for.")] = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Pin a convention to every request to a model, from the next run until it is unpinned."""
    from clausebook.cli.opening import opened
    from clausebook.pipeline import pinning

    with opened(workspace, create=True) as (_, database):
        convention = pinning.pin(database, text, schema, field)
    if as_json:
        say_json(asdict(convention))
    else:
        say(f"Pinned {describe(convention)}")
        complain("The next run marks a model's earlier results as stale; `run --refresh` redoes them.")


def unpin(
    id_: Annotated[int, Argument(metavar="ID", help="As `pin` and `state` show it.")],
    workspace: options.WorkspaceOption = None,
) -> None:
    """Take a convention out of future requests."""
    from clausebook.cli.opening import opened
    from clausebook.pipeline import pinning

    with opened(workspace) as (_, database):
        say(f"Unpinned {describe(pinning.unpin(database, id_))}")


def describe(convention: Convention) -> str:
    limits = [
        f"{kind} {name}"
        for kind, name in (("schema", convention.schema), ("field", convention.field))
        if name
    ]
    return f"{convention.id}: {convention.text}" + (f" ({', '.join(limits)})" if limits else "")
