"""Step 1: list a folder's files, and compare them with what the workspace knows of it."""

import hashlib
import os
import stat
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import reader_version
from clausebook.errors import UsageError
from clausebook.store import files
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.workspace import Workspace, storable

_LITTER = frozenset({
    ".ds_store", ".localized", ".directory", ".gitignore", ".gitkeep", "thumbs.db", "desktop.ini", "icon\r",
    "__macosx", ".git", ".svn", ".hg", ".trash", ".trashes", ".spotlight-v100", ".fseventsd",
    ".temporaryitems", "$recycle.bin", "system volume information",
})  # fmt: skip
_LITTER_PREFIXES = ("~$", "._", ".~lock.", ".trash-", "~wrl")
_UNREADABLE = (FileStatus.UNREADABLE, FileStatus.UNSUPPORTED)


@dataclass(frozen=True, slots=True)
class FolderEntry:
    path: Path
    problem: str | None = None
    """Why it cannot be read, where that is plain without opening it."""


@dataclass(slots=True)
class Item:
    """A file of the folder. `file` is replaced once it has been read."""

    source: Path
    reader: str
    """The version of the reader for its format."""
    file: File
    failed_before: bool = False
    """These same bytes could not be read last time."""

    @property
    def unreadable(self) -> bool:
        return self.file.status in _UNREADABLE

    def has_changed(self) -> bool:
        try:
            return _hash_of(self.source) != self.file.sha256
        except OSError:
            return True


@dataclass(frozen=True)
class Inventory:
    items: list[Item]
    changed: list[File]
    """Files that are new, or not as the workspace has them."""
    gone: list[File]


def list_folder(root: Path, workspace: Workspace) -> list[FolderEntry]:
    if not root.exists():
        raise UsageError(
            f"There is no folder or file at {storable(root)}. Check the path, and that it is mounted."
        )
    if root == workspace.folder:
        raise UsageError(f"{storable(root)} is the workspace itself. Choose another with --workspace.")
    if not (entries := walk(root, skip=[workspace.folder])):
        # An unmounted share looks like this, and must not read as the removal of every contract.
        raise UsageError(
            f"There are no files in {storable(root)}. Check that it is mounted. Nothing was changed."
        )
    return entries


def take_inventory(
    database: Database, root: Path, entries: Sequence[FolderEntry], options: ReadOptions
) -> Inventory:
    readers = [reader_version(entry.path, options) if not entry.problem else "" for entry in entries]
    with database.transaction() as tx:
        known = files.files_under(tx, storable(root), os.sep)
        texts = {reader: files.texts_by_file_hash(tx, reader) for reader in set(readers)}
    items = [
        _item(entry, reader, known, texts[reader]) for entry, reader in zip(entries, readers, strict=True)
    ]
    present = {item.file.path for item in items}
    unlisted = tuple(storable(entry.path) + os.sep for entry in entries if entry.problem)
    gone = [
        replace(file, status=FileStatus.REMOVED, reason="It is no longer in the folder.")
        for path, file in known.items()
        if path not in present and file.status is not FileStatus.REMOVED and not path.startswith(unlisted)
    ]
    changed = [
        item.file for item in items if item.file != known.get(item.file.path) and not item.failed_before
    ]
    return Inventory(items, changed, gone)


def _item(entry: FolderEntry, reader: str, known: Mapping[str, File], texts: Mapping[str, str]) -> Item:
    file = File(storable(entry.path), storable(entry.path.name), None)
    problem = entry.problem
    if problem is None:
        try:
            sha256 = _hash_of(entry.path)
        except OSError as error:
            problem = f"{file.name} cannot be opened: {error.strerror}."
        else:
            if sha256 in texts:
                read = File(file.path, file.name, sha256, reader, texts[sha256], FileStatus.READ)
                return Item(entry.path, reader, read)
            earlier = known.get(file.path, file)
            failed_before = earlier.status in _UNREADABLE and earlier.sha256 == sha256
            return Item(entry.path, reader, replace(file, sha256=sha256), failed_before)
    return Item(entry.path, reader, replace(file, status=FileStatus.UNREADABLE, reason=storable(problem)))


def _hash_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def walk(root: Path, skip: Collection[Path] = ()) -> list[FolderEntry]:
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
                entries.append(FolderEntry(path))
            else:
                entries.append(FolderEntry(path, f"{path.name} is a pipe, socket or device, not a file."))
        except OSError as error:
            entries.append(FolderEntry(path, _problem(path, error)))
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
