"""Opens the workspace that a command names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clausebook.settings import Settings, load_settings
from clausebook.store.database import Database
from clausebook.workspace import Workspace


@contextmanager
def opened(folder: Path | None, create: bool = False) -> Iterator[tuple[Settings, Database]]:
    settings = load_settings(workspace=folder)
    workspace = Workspace(settings.workspace)
    if create:
        workspace.create()
    else:
        workspace.require()
    with Database(workspace) as database:
        yield settings, database
