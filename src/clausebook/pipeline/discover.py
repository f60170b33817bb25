"""Step 1: list a folder's files and the files inside them, and compare them with what the workspace knows of it."""

import hashlib
import os
import shlex
import shutil
import stat
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from clausebook.documents.containers import InnerFile, is_litter, unpack
from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import container_kind, reader_version
from clausebook.errors import UsageError
from clausebook.pipeline import moves
from clausebook.pipeline.progress import Watcher
from clausebook.process_pool import Pool, WorkerLostError
from clausebook.store import files, paths
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.store.public.results_file import ResultsFile
from clausebook.workspace import Workspace, storable

_UNREADABLE = (FileStatus.UNREADABLE, FileStatus.UNSUPPORTED)
_BEFORE_UNPACKING = "1"
"""The readers' version while files inside others were not read."""
_WAITS = "An upgrade has made this file readable. Run with --refresh to have the model read it."


@dataclass(frozen=True, slots=True)
class FolderEntry:
    path: Path
    problem: str | None = None
    """Why it cannot be read, where that is plain without opening it."""
    copy: Path | None = None
    """Where a file that is inside another has been unpacked."""
    outer: Path | None = None
    """The file of the folder that it is inside."""
    only_holds_files: bool = False

    @property
    def source(self) -> Path:
        return self.copy or self.path


@dataclass(slots=True)
class Item:
    """A file of the folder. `file` is replaced once it has been read."""

    source: Path
    reader: str
    """The version of the reader for its format."""
    file: File
    failed_before: bool = False
    """These same bytes could not be read last time."""
    new_by_upgrade: bool = False
    """It was there before, and an earlier version of Clausebook could not read it."""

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
    arrived: list[File]
    """Those that the workspace does not have at their paths."""
    moved: int = 0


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


@contextmanager
def unpacking_folder(workspace: Workspace, dry: bool) -> Iterator[Path]:
    """Holds the copies of inner files for one run, which also clears away those of a run that was killed."""
    folder = Path(mkdtemp(prefix="clausebook-")) if dry else workspace.private / "unpacked"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def with_inner_files(
    entries: Sequence[FolderEntry], folder: Path, options: ReadOptions, pool: Pool
) -> Iterator[FolderEntry]:
    """Each entry, followed by the files inside it."""
    for entry in entries:
        if entry.problem or not (kind := container_kind(entry.path)):
            yield entry
            continue
        try:
            itself, *inner = pool.call(unpack, entry.path, folder, options, timeout=options.max_seconds)
        except WorkerLostError as error:
            problem = f"{entry.path.name} could not be unpacked: the reader {error}. Unpack it yourself."
            itself, inner = InnerFile((), problem=problem), []
            if kind == "PDF":
                itself, inner = InnerFile(()), [InnerFile(("attachments",), problem=problem)]
        yield replace(entry, problem=itself.problem, only_holds_files=itself.only_holds_files)
        for each in inner:
            path = entry.path.joinpath(*each.names)
            yield FolderEntry(path, each.problem, each.copy, entry.path, each.only_holds_files)


def take_inventory(
    database: Database, root: Path, entries: Sequence[FolderEntry], options: ReadOptions
) -> Inventory:
    readers = [reader_version(entry.source, options) if not entry.problem else "" for entry in entries]
    with database.transaction() as tx:
        known = files.files_under(tx, storable(root), os.sep)
        texts = {reader: files.texts_by_file_hash(tx, reader) for reader in set(readers)}
    items = [
        _item(entry, reader, known, texts[reader]) for entry, reader in zip(entries, readers, strict=True)
    ]
    _mark_new_by_upgrade(entries, items, known)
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
    arrived = [f for f in changed if f.path not in known or known[f.path].status is FileStatus.REMOVED]
    items = [item for item in items if item.file.status is not FileStatus.UNPACKED]
    return Inventory(items, changed, gone, arrived)


def follow_moves(database: Database, root: Path, inventory: Inventory, watcher: Watcher) -> int:
    """Gives the number of files whose rows are now under another path."""
    found = moves.find(database, root, inventory.arrived, [item.file for item in inventory.items])
    if found.new_paths:
        with database.transaction() as tx:
            paths.move(tx, found.new_paths)
            ResultsFile(database.workspace).request()
    for folder, count in found.left.items():
        watcher.note(
            f"Some of these files were also in {folder}, which is now missing or empty. It may only be unmounted, "
            f"so the rows there ({count:,}) are kept. If it is gone for good: clausebook drop {shlex.quote(folder)}"
        )
    return found.contracts


def hold_back(database: Database, inventory: Inventory, watcher: Watcher, dry: bool) -> Inventory:
    """Takes out the files that only an upgrade has made readable, so that it bills nothing by itself."""
    held = {
        item.file.path: item.file for item in inventory.items if item.new_by_upgrade and not item.unreadable
    }
    if held:
        watcher.note(
            f"An upgrade has made more files readable ({len(held)}). --refresh has the model read them."
        )
    if held and not dry:
        with database.transaction() as tx:
            files.save_files(tx, [File(f.path, f.name, f.sha256, reason=_WAITS) for f in held.values()])
    return replace(inventory, items=[item for item in inventory.items if item.file.path not in held])


def _item(entry: FolderEntry, reader: str, known: Mapping[str, File], texts: Mapping[str, str]) -> Item:
    file = File(storable(entry.path), storable(entry.path.name), None)
    problem = entry.problem
    if problem is None:
        try:
            sha256 = _hash_of(entry.source)
        except OSError as error:
            problem = f"{file.name} cannot be opened: {error.strerror}."
        else:
            if entry.only_holds_files:
                reason = "Each file inside it has a row of its own."
                unpacked = replace(file, sha256=sha256, status=FileStatus.UNPACKED, reason=reason)
                return Item(entry.source, reader, unpacked)
            if sha256 in texts:
                read = File(file.path, file.name, sha256, reader, texts[sha256], FileStatus.READ)
                return Item(entry.source, reader, read)
            earlier = known.get(file.path, file)
            failed_before = earlier.status in _UNREADABLE and earlier.sha256 == sha256
            return Item(entry.source, reader, replace(file, sha256=sha256), failed_before)
    return Item(entry.source, reader, replace(file, status=FileStatus.UNREADABLE, reason=storable(problem)))


def _mark_new_by_upgrade(
    entries: Sequence[FolderEntry], items: Sequence[Item], known: Mapping[str, File]
) -> None:
    never_unpacked = set()
    for entry, item in zip(entries, items, strict=True):
        earlier = known.get(item.file.path)
        if earlier is None:
            item.new_by_upgrade = entry.outer in never_unpacked
        elif earlier.sha256 == item.file.sha256:
            version = (earlier.reader or item.reader).partition("/")[0]
            failed_under_another = earlier.status in _UNREADABLE and version != item.reader.partition("/")[0]
            item.new_by_upgrade = failed_under_another or earlier.reason == _WAITS
            if version == _BEFORE_UNPACKING and earlier.reader:
                never_unpacked.add(entry.path)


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
                children = sorted(child for child in path.iterdir() if not is_litter(child.name))
                waiting.extendleft(child for child in children if not child.is_symlink())
                waiting.extend(child for child in children if child.is_symlink())
            elif stat.S_ISREG(status.st_mode):
                entries.append(FolderEntry(path))
            else:
                entries.append(FolderEntry(path, f"{path.name} is a pipe, socket or device, not a file."))
        except OSError as error:
            entries.append(FolderEntry(path, _problem(path, error)))
    return sorted(entries, key=lambda entry: entry.path.parts)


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
