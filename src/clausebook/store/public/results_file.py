"""Puts a draft in the place of `results.duckdb`.

DuckDB lets an idle reader block a writer, and people leave their SQL client open overnight. A file that is
replaced, never written to, cannot be blocked. So that an update need not copy the archive, the file that was
replaced is kept as the next draft. It is used only if nothing has it open, which only Linux can tell.
"""

import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from clausebook.store.database import StoreError
from clausebook.workspace import Workspace


class ResultsFile:
    def __init__(self, workspace: Workspace) -> None:
        self.draft = workspace.private / "draft.duckdb"
        self.spill = workspace.private / "draft.spill"
        self._results = workspace.results
        self._spare = workspace.private / "spare.duckdb"
        self._stamps = workspace.private / "published"
        self._lock = workspace.private / "publish.lock"
        self._requests = workspace.private / "unpublished"
        self._served: list[Path] = []
        self._fresh = False

    def request(self) -> None:
        """Called inside a transaction. If its process dies before it publishes, the next reader does."""
        self._requests.mkdir(exist_ok=True)
        (self._requests / uuid4().hex).touch()

    def is_due(self) -> bool:
        return not self._results.exists() or any(self._requests.glob("*"))

    def note_requests(self) -> None:
        """Called while the private database is held: the draft will show all that these asked for."""
        self._served = [*self._requests.glob("*")]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One publication at a time. It is taken before the private database, never after."""
        with FileLock(self._lock):
            try:
                yield
            finally:
                self._drop_draft()

    def start_empty(self) -> None:
        self._drop_draft()
        self._spare.unlink(missing_ok=True)
        self._fresh = True

    def start_from_published(self) -> bool:
        """Makes the draft some earlier publication. False if there is none that nobody has written to."""
        self._drop_draft()
        if self._is_untouched(self._spare) and _is_unused(self._spare):
            self._spare.replace(self.draft)
        elif self._is_untouched(self._results):
            shutil.copyfile(self._results, self.draft)
        return self.draft.exists()

    def replace(self) -> None:
        self.draft.chmod(0o600)
        self._spare.unlink(missing_ok=True)
        if _is_unused(self.draft):  # Otherwise this system cannot tell, and a spare would never be used.
            self._keep_spare()
        self._stamps.write_text(
            "\n".join(_stamp(file) for file in (self.draft, self._spare) if file.exists())
        )
        # A client that wrote to the old file may have left a log, which must not be replayed on the new one.
        _log_of(self._results).unlink(missing_ok=True)
        self._move_draft()
        for request in self._served:
            request.unlink(missing_ok=True)

    def _keep_spare(self) -> None:
        try:
            if self._fresh or not self._is_untouched(self._results):
                shutil.copy(self.draft, self._spare)
                with self._spare.open("rb") as written:  # Or the next correction would wait for the disk.
                    os.fsync(written.fileno())
            else:
                os.link(self._results, self._spare)
        except OSError:  # It only saves time, so a full disk goes without.
            self._spare.unlink(missing_ok=True)

    def _move_draft(self) -> None:
        for _ in range(10):
            try:
                self.draft.replace(self._results)
                return
            except PermissionError:  # Windows does not replace a file that is open.
                time.sleep(0.2)
        raise StoreError(
            f"{self._results} is held open by another program. Close it and run again; no work is lost."
        )

    def _is_untouched(self, file: Path) -> bool:
        with suppress(OSError, ValueError):
            return _stamp(file) in self._stamps.read_text().splitlines()
        return False

    def _drop_draft(self) -> None:
        for leftover in (self.draft, _log_of(self.draft)):
            leftover.unlink(missing_ok=True)


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def _is_unused(file: Path) -> bool:
    """It has no other name, and no process has it open: only then does Linux grant a write lease."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), file.open("rb") as opened:
            # A program that opens it meanwhile sends a signal, and the default one would end this process.
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            return file.stat().st_nlink == 1
    return False
