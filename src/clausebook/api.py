"""`clausebook.run`: the command of the same name, for Python."""

import os
from pathlib import Path
from typing import Any, Literal, overload

from clausebook.flows.launch import launch
from clausebook.pipeline.dry_run import estimate
from clausebook.pipeline.progress import Watcher
from clausebook.settings import load_settings
from clausebook.summary import Estimate, Summary


@overload
def run(
    folder: str | os.PathLike[str],
    *,
    refresh: bool = ...,
    redo: bool = ...,
    dry_run: Literal[False] = ...,
    **settings: Any,
) -> Summary: ...


@overload
def run(
    folder: str | os.PathLike[str],
    *,
    refresh: bool = ...,
    redo: bool = ...,
    dry_run: Literal[True],
    **settings: Any,
) -> Estimate: ...


def run(
    folder: str | os.PathLike[str],
    *,
    refresh: bool = False,
    redo: bool = False,
    dry_run: bool = False,
    **settings: Any,
) -> Summary | Estimate:
    """Extract facts from the contracts in a folder, or from one file, and return the summary.

    Any setting may be given by name, such as `schema`, `model`, `api_base` or `workspace`. Wrong usage
    raises `UsageError` before any work. Failed documents and an early stop, Ctrl-C included, are told in
    the summary. A dry run returns an estimate instead. Nothing is printed.
    """
    start = estimate if dry_run else launch
    return start(Path(folder), load_settings(**settings), Watcher(), refresh, redo)
