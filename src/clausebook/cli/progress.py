"""Shows a run's progress on stderr: bars on a terminal, plain lines elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column
from rich.text import Text

from clausebook.cli.terminal import complain, one_line
from clausebook.pipeline.progress import Watcher


class Lines(Watcher):
    def __init__(self) -> None:
        self._guard = threading.Lock()

    def advanced(self, stage: str, finished: int, total: int, detail: str = "") -> None:
        self.note(f"{stage} {finished}/{total} {detail}".rstrip())

    def note(self, message: str) -> None:
        with self._guard:
            complain(one_line(message))


class _Bars(Watcher):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._guard = threading.Lock()
        self._bars: dict[str, TaskID] = {}

    def advanced(self, stage: str, finished: int, total: int, detail: str = "") -> None:
        with self._guard:
            if stage not in self._bars:
                self._bars[stage] = self._progress.add_task(stage, detail="")
            self._progress.update(self._bars[stage], completed=finished, total=total, detail=one_line(detail))

    def note(self, message: str) -> None:
        self._progress.console.print(Text(one_line(message)))


@contextmanager
def watching() -> Iterator[Watcher]:
    console = Console(stderr=True)
    if not (sys.stderr.isatty() and console.is_interactive):
        yield Lines()
        return
    detail = TextColumn("{task.fields[detail]}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (
        TextColumn("{task.description}"),
        BarColumn(24),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        detail,
    )
    with Progress(*columns, console=console, expand=True, redirect_stdout=False) as progress:
        yield _Bars(progress)
