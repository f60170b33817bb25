"""Finds the files under a folder."""

import os
import stat
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from clausebook.errors import UsageError

_LITTER = frozenset({
    ".ds_store", ".localized", ".directory", ".gitignore", ".gitkeep", "thumbs.db", "desktop.ini", "icon\r",
    "__macosx", ".git", ".svn", ".hg", ".trash", ".trashes", ".spotlight-v100", ".fseventsd",
    ".temporaryitems", "$recycle.bin", "system volume information",
})  # fmt: skip
_LITTER_PREFIXES = ("~$", "._", ".~lock.", ".trash-", "~wrl")


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    problem: str | None = None
    """Why it cannot be read, where that is plain without opening it."""


def discover(root: Path, skip: Collection[Path] = ()) -> list[Entry]:
    """Every file under `root`, or `root` itself, but for lock files, system litter and `skip`.

    Links are followed. A folder that has several names is listed once, under its real one if that is in
    `root`. `root` itself is never skipped.
    """
    if not os.path.lexists(root):
        raise UsageError(f"{root} does not exist. Give a folder of contracts, or one file.")
    visited = {identity for path in skip if (identity := _identity(path))} - {_identity(root)}
    entries = []
    waiting = deque([root])
    while waiting:
        path = waiting.popleft()
        try:
            status = path.stat()
            if (status.st_dev, status.st_ino) in visited:
                continue
            if stat.S_ISDIR(status.st_mode):
                if status.st_ino:  # Some network drives number every folder 0.
                    visited.add((status.st_dev, status.st_ino))
                children = sorted(child for child in path.iterdir() if not _is_litter(child.name))
                waiting.extendleft(child for child in children if not child.is_symlink())
                waiting.extend(child for child in children if child.is_symlink())
            elif stat.S_ISREG(status.st_mode):
                entries.append(Entry(path))
            else:
                entries.append(Entry(path, f"{path.name} is a pipe, socket or device, not a file."))
        except OSError as error:
            entries.append(Entry(path, _problem(path, error)))
    return sorted(entries, key=lambda entry: entry.path.parts)


def _is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.lower().startswith(_LITTER_PREFIXES)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def _problem(path: Path, error: OSError) -> str:
    if os.path.islink(path) and not isinstance(error, PermissionError):  # noqa: PTH114  It never raises.
        return f"{path.name} is a broken link ({error.strerror}). Mend it or remove it."
    return f"{path.name} cannot be opened ({error.strerror}). Check its permissions and run again."
