"""`clausebook drop`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from clausebook.cli import options
from clausebook.cli.terminal import counted, one_line, say
from clausebook.errors import UsageError

_MOST_PATHS = 10


def drop(
    names: Annotated[
        list[str], Argument(metavar="PATH...", help="A folder or a contract. It need not be on the disk.")
    ],
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    workspace: options.WorkspaceOption = None,
) -> None:
    """Erase contracts from the workspace, with their text, history and corrections. Your files are not touched."""
    from clausebook.pipeline import drop as dropping

    with options.opened(workspace) as (settings, database):
        database.workspace.require_writable()
        with database.workspace.held_for_a_run():
            chosen = dropping.select(database, names)
            what = counted(len(chosen.paths), "file")
            if chosen.corrections:
                what += f" and {counted(chosen.corrections, 'correction')}"
            _list(chosen.paths)
            if chosen.paths and not yes:
                if not sys.stdin.isatty():
                    raise UsageError(
                        f"This would erase {what} from the workspace for good. Add --yes to do it."
                    )
                confirm(f"Erase {what} from the workspace for good?", abort=True)
            dropping.drop(database, settings, chosen.paths)
    say(f"Dropped {what}." if chosen.paths else "Finished the drop that was cut short.")
    if chosen.copies:
        say(f"The same text is kept for {counted(len(chosen.copies), 'other file')}:")
        _list(chosen.copies)
    if any(Path(path).is_file() for path in chosen.paths):
        say("What is still in a folder comes back with the next run on that folder.")


def _list(paths: Sequence[str]) -> None:
    for path in paths[:_MOST_PATHS]:
        say(f"  {one_line(path)}")
    if len(paths) > _MOST_PATHS:
        say(f"  and {len(paths) - _MOST_PATHS:,} more")
