"""`clausebook.run`: the command of the same name, for Python."""

import os
from pathlib import Path
from typing import Any

from clausebook.flows.launch import launch
from clausebook.pipeline.tally import Watcher
from clausebook.settings import load_settings
from clausebook.summary import Summary


def run(
    folder: str | os.PathLike[str], *, refresh: bool = False, redo: bool = False, **settings: Any
) -> Summary:
    """Extract facts from the contracts in a folder, or from one file, and return the summary.

    Any setting may be given by name, such as `schema`, `model`, `api_base` or `workspace`. Wrong usage
    raises `UsageError` before any work. Failed documents and an early stop, Ctrl-C included, are told in
    the summary. Nothing is printed.
    """
    return launch(Path(folder), load_settings(**settings), Watcher(), refresh, redo)
