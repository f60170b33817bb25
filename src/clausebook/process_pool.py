"""Runs parsers and rules in processes that can be killed, so that one bad file never costs the run."""

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Condition, Thread
from typing import IO, Any, Protocol, Self, TypeVar, cast

import psutil

from clausebook.documents import formats
from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.errors import ClausebookError, RunStoppedError, UnreadableError
from clausebook.process_worker import receive, send

T = TypeVar("T")

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from clausebook.process_worker import serve; serve(int(sys.argv[2]))"
)
_POLL_SECONDS = 0.05
_DEFAULTS = ReadOptions()


class WorkerLostError(ClausebookError):
    """A call hung, crashed or ran out of memory. The message has no subject: "crashed", for example."""


class Pool(Protocol):
    """Processes, here or on other machines."""

    def call(self, function: Callable[..., T], *args: Any, timeout: float) -> T: ...

    def read(self, path: Path, options: ReadOptions, progress: Progress) -> Document: ...

    def close(self) -> None: ...


class ProcessPool:
    """Up to `count` processes, each started when it is first needed. Safe to share between threads."""

    def __init__(self, count: int) -> None:
        self._count = max(1, count)
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._changed = Condition()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        function: Callable[..., T],
        *args: Any,
        timeout: float,
        progress: Progress | None = None,
        max_memory_mb: int = _DEFAULTS.max_memory_mb,
    ) -> T:
        """Returns or raises what the importable `function` does.

        If `progress` is given, the function gets a `progress` keyword that relays to it, and each report
        starts the timeout afresh.
        """
        request = pickle.dumps((function, args, progress is not None))
        worker = self._take()
        try:
            kind, answer = worker.run(request, timeout, max_memory_mb, progress)
        except BaseException as error:
            self._retire(worker)
            if self._closed and isinstance(error, WorkerLostError):
                raise RunStoppedError("The run was stopped.") from None
            raise
        with self._changed:
            self._idle.append(worker)
            self._changed.notify()
        if kind == "error":
            raise answer[0] from RuntimeError(f"In the worker:\n{answer[1]}")
        return cast(T, answer)

    def read(
        self, path: Path, options: ReadOptions = _DEFAULTS, progress: Progress | None = None
    ) -> Document:
        try:
            return self.call(
                formats.read,
                path,
                options,
                timeout=options.max_seconds,
                progress=progress or (lambda _: None),
                max_memory_mb=options.max_memory_mb,
            )
        except WorkerLostError as error:
            raise UnreadableError(
                f"{path.name} could not be read: the reader {error}. Save a fresh copy, or split it up."
            ) from error

    @contextmanager
    def one_fewer(self) -> Iterator[None]:
        """Leave a core to something else for a while."""
        count, self._count = self._count, max(1, self._count - 1)
        try:
            yield
        finally:
            with self._changed:
                self._count = count
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            workers, self._all = self._all, set()
            self._changed.notify_all()
        for worker in workers:
            worker.kill()

    def _take(self) -> "_Worker":
        with self._changed:
            while not self._closed:
                if self._idle:
                    worker = self._idle.pop()
                    if worker.alive:
                        return worker
                    self._retire(worker)
                elif len(self._all) < self._count:
                    worker = _Worker()
                    self._all.add(worker)
                    return worker
                else:
                    self._changed.wait()
        raise RunStoppedError("The run was stopped.")

    def _retire(self, worker: "_Worker") -> None:
        with self._changed:
            if worker in self._all:
                self._all.remove(worker)
                worker.kill()
            self._changed.notify()


class _Worker:
    def __init__(self) -> None:
        far_end, self._lifeline = os.pipe()
        try:
            # Its own session keeps Ctrl-C away, and lets one signal end whatever it has started.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path))), str(far_end)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=() if sys.platform == "win32" else (far_end,),
                start_new_session=True,
            )
        finally:
            os.close(far_end)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        self._gone = False
        Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._gone

    def run(
        self, request: bytes, timeout: float, max_memory_mb: int, progress: Progress | None
    ) -> tuple[str, Any]:
        with suppress(OSError, ValueError):  # A dead worker is reported by `_listen`.
            send(self._requests, request)
        deadline = time.monotonic() + timeout
        too_big = WorkerLostError(f"needed more than the limit of {max_memory_mb:,} MB of memory")
        while True:
            try:
                reply = self._replies.get(timeout=_POLL_SECONDS)
            except Empty:
                if self._megabytes() > max_memory_mb:
                    raise too_big from None
                if time.monotonic() > deadline:
                    raise WorkerLostError(f"took longer than the limit of {timeout:g} seconds") from None
                continue
            if reply is None:
                raise WorkerLostError("crashed")
            kind, answer = pickle.loads(reply)
            if kind == "error" and isinstance(answer[0], MemoryError):
                raise WorkerLostError("ran out of memory")
            if kind != "progress":
                return kind, answer
            if progress:
                progress(answer)
            deadline = time.monotonic() + timeout

    def kill(self) -> None:
        # The process is reaped only here, so its id cannot have passed to another.
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        os.close(self._lifeline)
        with suppress(OSError, ValueError):
            self._requests.close()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as stream:
            while (reply := receive(stream)) is not None:
                self._replies.put(reply)
        self._gone = True
        self._replies.put(None)

    def _megabytes(self) -> float:
        try:
            return float(psutil.Process(self._process.pid).memory_info().rss / MEGABYTE)
        except psutil.Error:
            return 0
