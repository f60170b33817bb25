"""Puts a draft in the place of `results.duckdb`.

DuckDB lets an idle reader block a writer, and people leave their SQL client open overnight. A file that is
replaced, never written to, cannot be blocked. So that an update need not copy the archive, the file that was
replaced is kept as the next draft. It is used only if nothing has it open, which only Linux can tell.

A client in its default mode locks the file, may write to it, and keeps a log beside it that DuckDB would replay on
whatever file has that name. Our own commands then read a private copy, which lasts until the next publication.
"""

import hashlib
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

import duckdb
from filelock import FileLock

from clausebook.store.database import StoreError
from clausebook.workspace import Workspace


class ResultsFile:
    def __init__(self, workspace: Workspace) -> None:
        self.draft = workspace.private / "draft.duckdb"
        self.spill = workspace.private / "draft.spill"
        self.copy = workspace.private / "copy.duckdb"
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
        return not self._results.exists() or self.is_from_other_code() or any(self._requests.glob("*"))

    def is_from_other_code(self) -> bool:
        return code_version() not in self._stamped()

    def is_as_published(self) -> bool:
        return self._is_untouched(self._results) and not self.has_a_log()

    def has_a_log(self) -> bool:
        return _log_of(self._results).exists()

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
        for earlier in (self._spare, self.copy):
            if self._is_untouched(earlier) and _is_unused(earlier):
                earlier.replace(self.draft)
                return True
        for earlier in (self._results, self.copy):
            if self._is_untouched(earlier):
                with suppress(PermissionError):  # Windows does not share a file that is open for writing.
                    shutil.copyfile(earlier, self.draft)
                    if self._is_untouched(earlier):
                        return True
        return False

    def keep_as_copy(self) -> None:
        self.draft.chmod(0o600)
        self._write_stamps([*self._stamped(), _stamp(self.draft)])
        self.draft.replace(self.copy)

    def replace(self) -> None:
        self.draft.chmod(0o600)
        self.copy.unlink(missing_ok=True)
        self._spare.unlink(missing_ok=True)
        if _is_unused(self.draft):  # Otherwise this system cannot tell, and a spare would never be used.
            self._keep_spare()
        # Readers go on with the old file until it is replaced.
        old = [self._results] if self._is_untouched(self._results) and not self.is_from_other_code() else []
        self._write_stamps(
            [code_version(), *(_stamp(f) for f in (self.draft, self._spare, *old) if f.exists())]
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
        with suppress(OSError):
            return _stamp(file) in self._stamped()
        return False

    def _stamped(self) -> list[str]:
        with suppress(OSError, ValueError):
            return self._stamps.read_text().splitlines()
        return []

    def _write_stamps(self, lines: Sequence[str]) -> None:
        """In one step, since readers take no lock."""
        partial = self._stamps.with_suffix(".partial")
        partial.write_text("\n".join(lines))
        partial.replace(self._stamps)

    def _drop_draft(self) -> None:
        for leftover in (self.draft, _log_of(self.draft)):
            leftover.unlink(missing_ok=True)


def sources() -> list[Path]:
    """The code that a published file is stamped with. The path is resolved, since `rglob` follows no link."""
    return sorted(Path(__file__).resolve().parents[2].rglob("*.py"))


@cache
def code_version() -> str:
    """An upgrade may publish other tables from the same rows."""
    return duckdb.__version__ + hashlib.sha256(b"".join(path.read_bytes() for path in sources())).hexdigest()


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
