"""The folder that holds everything Clausebook knows, who may work in it, and how a file is written whole."""

import errno
import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from clausebook.errors import ClausebookError, UsageError

_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @property
    def results(self) -> Path:
        return self.folder / "results.duckdb"

    @property
    def added_columns(self) -> Path:
        """The schema of the columns that were added in the review app."""
        return self.folder / "added_columns.json"

    @property
    def private(self) -> Path:
        """All but the results, so that nobody opens the wrong database and blocks a run."""
        return self.folder / ".clausebook"

    @property
    def database(self) -> Path:
        return self.private / "store.duckdb"

    @property
    def page_cache(self) -> Path:
        return self.private / "pages"

    @property
    def model_outputs(self) -> Path:
        """What the local models made of each text."""
        return self.private / "model_outputs"

    @property
    def evaluation(self) -> "Workspace":
        """Where `evaluate` keeps its own results."""
        return Workspace(self.private / "evaluation")

    @property
    def is_read_only(self) -> bool:
        parts = (self.folder, self.private, self.database)
        return any(os.access(part, os.F_OK) and not os.access(part, os.W_OK) for part in parts)

    def require_writable(self) -> None:
        if self.is_read_only:
            raise UsageError(
                f"The workspace {self.folder} is read-only. `sql`, `report` and `export` work on it. "
                "To change it, get permission to write there, or work on a copy."
            )

    def create(self) -> None:
        self.require_writable()
        try:
            if not self.folder.exists() or not any(self.folder.iterdir()):
                self.folder.mkdir(parents=True, exist_ok=True)
                self.folder.chmod(0o700)
            self.private.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise UsageError(
                f"The workspace {self.folder} cannot be made: {error.strerror}. Choose another with --workspace."
            ) from None

    def require(self) -> None:
        if not self.database.exists():
            raise UsageError(
                f"There is no workspace at {self.folder}. Start one with `clausebook run FOLDER`, "
                "or name yours with --workspace."
            )

    @contextmanager
    def held_for_a_run(self) -> Iterator[None]:
        """One run at a time. The system drops the lock with the process, so a dead run holds nothing."""
        lock, holder = FileLock(self.private / "run.lock"), self.private / "run.holder"
        try:
            lock.acquire(timeout=1)  # `is_running` takes the lock for an instant.
        except Timeout:
            who = holder.read_text("utf-8") if holder.exists() else "another process"
            raise UsageError(
                f"A run is already using {self.folder}: {who}. Wait for it, or stop it."
            ) from None
        try:
            since = datetime.now().astimezone().isoformat(" ", "seconds")
            with suppress(OSError):  # A full disk is told by the database, with the way out.
                holder.write_text(f"process {os.getpid()} on {socket.gethostname()}, since {since}", "utf-8")
            yield
        finally:
            lock.release()

    def is_running(self) -> bool:
        if self.is_read_only:
            return False
        try:
            with FileLock(self.private / "run.lock", timeout=0):
                return False
        except Timeout:
            return True


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Gives a draft beside `file`, which takes its place once it is complete."""
    target = file.expanduser().resolve()
    draft = target.with_name(f".clausebook-{uuid4().hex}.part")
    try:
        if target.exists() and not target.is_file():
            raise UsageError(f"{file} is not a file. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {cause_of(error)}. Choose another place.") from None
    try:
        if target.exists():
            draft.chmod(target.stat().st_mode | 0o600)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise ClausebookError(
            f"{file} was not written: {cause_of(error)}. {way_out(error, 'has the file open')} "
            "Any earlier file of that name is as it was."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def cause_of(error: Exception) -> str:
    """DuckDB and others put the system's words for a full disk after much else."""
    if full := next((words for words in _NO_ROOM if words in str(error)), None):
        return f"the disk is full ({full})"
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def way_out(error: Exception, what_others_do: str) -> str:
    if any(words in str(error) for words in _NO_ROOM):
        return "Check that the disk has room."
    return f"Check the permissions, and that no other program {what_others_do}."


def storable(name: str | Path) -> str:
    """A file's name as text. Bytes that are not UTF-8 are shown as escapes."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
