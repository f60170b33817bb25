"""Takes stock of a folder: what is in it, what has changed, and what has gone."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.documents.discover import Entry, discover
from clausebook.errors import UsageError
from clausebook.store import files
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.workspace import Workspace


@dataclass(slots=True)
class Item:
    """One file's way through a run."""

    source: Path
    file: File
    failed_before: bool = False
    """These same bytes could not be read last time."""

    def has_changed(self) -> bool:
        try:
            return hash_of(self.source) != self.file.sha256
        except OSError:
            return True


@dataclass(frozen=True)
class Stock:
    items: list[Item]
    changed: list[File]
    gone: list[File]


def storable(name: str | Path) -> str:
    """A file's name as text. Bytes that are not UTF-8 are shown as escapes."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def hash_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def list_folder(root: Path, workspace: Workspace) -> list[Entry]:
    if not root.exists():
        raise UsageError(
            f"There is no folder or file at {storable(root)}. Check the path, and that it is mounted."
        )
    if root == workspace.folder:
        raise UsageError(f"{storable(root)} is the workspace itself. Choose another with --workspace.")
    if not (entries := discover(root, skip=[workspace.folder])):
        # An unmounted share looks like this, and must not read as the removal of every contract.
        raise UsageError(
            f"There are no files in {storable(root)}. Check that it is mounted. Nothing was changed."
        )
    return entries


def look_over(database: Database, root: Path, entries: Sequence[Entry], reader: str) -> Stock:
    """Compare the folder with what is known of it."""
    with database.transaction() as tx:
        known = files.files_under(tx, storable(root), os.sep)
        texts = files.texts_by_file_hash(tx, reader)
    items = [_item(entry, known, texts, reader) for entry in entries]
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
    return Stock(items, changed, gone)


def _item(entry: Entry, known: Mapping[str, File], texts: Mapping[str, str], reader: str) -> Item:
    file = File(storable(entry.path), storable(entry.path.name), None)
    problem = entry.problem
    if problem is None:
        try:
            sha256 = hash_of(entry.path)
        except OSError as error:
            problem = f"{file.name} cannot be opened: {error.strerror}."
        else:
            if sha256 in texts:
                return Item(
                    entry.path, File(file.path, file.name, sha256, reader, texts[sha256], FileStatus.READ)
                )
            earlier = known.get(file.path, file)
            refused = earlier.status in (FileStatus.UNREADABLE, FileStatus.UNSUPPORTED)
            return Item(entry.path, replace(file, sha256=sha256), refused and earlier.sha256 == sha256)
    return Item(entry.path, replace(file, status=FileStatus.UNREADABLE, reason=storable(problem)))
