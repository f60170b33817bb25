"""Writes a file whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from clausebook.errors import ClausebookError, UsageError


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
        raise UsageError(f"{file} cannot be written: {error.strerror}. Choose another place.") from None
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
            f"{file} was not written: {error.strerror or error}. Check that the disk has room and that no "
            "program has the file open. Any earlier file of that name is as it was."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
