"""Work for another machine. It travels with all it needs, so that workers share no disk with the run."""

import os
import pickle
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from clausebook.documents.document import Document
from clausebook.documents.options import ReadOptions
from clausebook.documents.workers import Workers
from clausebook.errors import RunStoppedError
from clausebook.extractors.offline.engine import rules_version


@dataclass(frozen=True)
class Read:
    name: str
    content: bytes
    options: ReadOptions

    def do(self, workers: Workers) -> Document:
        cache = self.options.page_cache
        options = self.options if cache and cache.parent.is_dir() else replace(self.options, page_cache=None)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, self.name)).write_bytes(self.content)
            return workers.read(path, options)


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    timeout: float

    def do(self, workers: Workers) -> Any:
        return workers.call(self.function, *self.args, timeout=self.timeout)


Errand = Read | Call


def pack(errands: Sequence[Errand], options: ReadOptions) -> bytes:
    return pickle.dumps((errands, options, _versions(options)))


def carry_out(parcel: bytes) -> bytes:
    """A pickled list, with each errand's result or its error."""
    errands, options, versions = pickle.loads(parcel)
    if versions != _versions(options):
        # Its results would be checkpointed as the work of this machine's readers and rules.
        other = RunStoppedError(
            "A Dask worker has another version of Clausebook, or differs in having the ocr extra. "
            "Install the same on every worker, and run again."
        )
        return pickle.dumps([other] * len(errands))
    return pickle.dumps([_outcome(errand) for errand in errands])


def _outcome(errand: Errand) -> Any:
    try:
        return errand.do(_workers())
    except OSError as error:
        return RunStoppedError(f"A Dask worker could not do its work: {error}. Check that its disk has room.")
    except Exception as error:
        return error


@cache
def _workers() -> Workers:
    """Processes that can be killed, so that one bad file costs no Dask worker. They end with it."""
    return Workers(os.cpu_count() or 1)


def _versions(options: ReadOptions) -> tuple[str, str]:
    return rules_version(), options.version
