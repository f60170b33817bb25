"""The run that a flow carries. It is no parameter: Prefect stores those, and a run holds keys and text."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from clausebook.pipeline.run import Run

_RUN: ContextVar[Run] = ContextVar("run")


@contextmanager
def carrying(run: Run) -> Iterator[None]:
    token = _RUN.set(run)
    try:
        yield
    finally:
        _RUN.reset(token)


def current_run() -> Run:
    return _RUN.get()
