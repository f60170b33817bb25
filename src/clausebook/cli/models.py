"""`clausebook models fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from clausebook.cli.terminal import complain, one_line, say

app = Typer(help="The small local models that search and your own fields use.", no_args_is_help=True)


@app.command()
def fetch(folder: Annotated[Path, Argument(metavar="FOLDER", help="It is made if need be.")]) -> None:
    """Download every local model into a folder, to take to a closed network."""
    from clausebook.models.fetch import fetch_all

    folder = folder.expanduser().resolve()
    fetch_all(folder, complain)
    say(one_line(f"Copy {folder} to the other machine. There, set CLAUSEBOOK_LOCAL_MODELS to the copy."))
