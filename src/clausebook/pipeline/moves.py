"""Finds the contracts that have come to a run's folder from elsewhere, so that their rows follow them.

A file has moved if its old place is gone and its bytes are at a new one. An unmounted share is gone as well, and
the run's folder may hold copies of a few of its files. So a folder has moved only if most of it has turned up.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clausebook.documents.containers import is_litter
from clausebook.store import files, paths, runs
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.workspace import storable

_MOUNTED_IN = re.compile(r"/(Volumes|mnt|net|(run/)?media(/[^/]+)?)|.*/gvfs")
"""Folders in which a share's own folder vanishes when it is unmounted."""
_MOST_COPIES_COMPARED = 20


@dataclass(frozen=True)
class Moves:
    new_paths: dict[str, str]
    """By the old path."""
    contracts: int
    """How many of them have not been removed."""
    left: dict[str, int]
    """Folders that are gone and have copies here, with the number of files whose rows stay there."""


def find(database: Database, root: Path, arrived: Sequence[File], present: Sequence[File]) -> Moves:
    """Both hold files of `root`: those that the workspace does not have at their paths, and all of them."""
    here, disk, found = Path(storable(root)), _Disk(), [*dict.fromkeys([*arrived, *present])]
    with database.transaction() as tx:
        hashes = {file.sha256 for file in found if file.sha256}
        twins = paths.twins_outside(tx, str(here).rstrip(os.sep) + os.sep, hashes)
        folders = {Path(folder) for folder in runs.folders(tx)} if twins else set()
    by_hash: dict[str | None, list[Path]] = defaultdict(list)
    for file in found if twins else ():
        if file.sha256:
            by_hash[file.sha256].append(Path(file.path))
    gone = {
        place
        for twin in twins
        if not Path(twin.path).is_relative_to(here)
        and (place := disk.place_left(Path(twin.path), by_hash[twin.sha256][0], folders))
    }
    new_paths: dict[str, str] = {}
    left: dict[str, int] = {}
    free, contracts = {Path(file.path): file.sha256 for file in arrived}, 0
    copies = {Path(file.path): file.sha256 for file in found} if gone else {}
    for place, held in _files_of(database, gone, here):
        members = [file for file in held if file.path not in new_paths]
        # A copy that has rows already takes over from a folder that was deleted, but never from a share.
        heirs = free if disk.looks_unmounted(place) else copies
        moved = _followed(place, members, _new_place(place, members, by_hash) or here, heirs, by_hash, disk)
        new_paths |= {old: str(new) for old, new in moved.items()}
        for new in moved.values():
            free.pop(new, None)
            copies.pop(new, None)
        current = [file for file in members if file.status is not FileStatus.REMOVED]
        contracts += sum(file.path in moved and file.status is not FileStatus.UNPACKED for file in current)
        stay = sum(file.path not in moved and not disk.has(Path(file.path)) for file in current)
        if stay and left.keys().isdisjoint(map(str, place.parents)):
            left[str(place)] = stay
    return Moves(new_paths, contracts, left)


def _files_of(database: Database, places: Collection[Path], here: Path) -> list[tuple[Path, list[File]]]:
    """For each place, outermost first, the rows under it that are not under `here`."""
    held: dict[Path, list[File]] = {place: [] for place in sorted(places)}
    for anchor in {place.anchor for place in places}:
        with database.transaction() as tx:
            rows = files.files_under(tx, anchor, os.sep)
        for file in rows.values():
            if not (path := Path(file.path)).is_relative_to(here):
                for place in filter(held.__contains__, (path, *path.parents)):
                    held[place].append(file)
    return [*held.items()]


def _new_place(
    place: Path, members: Sequence[File], by_hash: Mapping[str | None, Sequence[Path]]
) -> Path | None:
    """Where most of the files are that have kept both their bytes and their names below `place`."""
    votes: Counter[Path] = Counter()
    for file in members:
        below = Path(file.path).relative_to(place).parts
        for new in by_hash.get(file.sha256, ())[:_MOST_COPIES_COMPARED]:
            if (start := len(new.parts) - len(below)) > 0 and new.parts[start:] == below:
                votes[Path(*new.parts[:start])] += 1
    return max(votes, key=lambda each: (votes[each], each.name == place.name), default=None)


def _followed(
    place: Path,
    members: Sequence[File],
    new_place: Path,
    free: Mapping[Path, str | None],
    by_hash: Mapping[str | None, Sequence[Path]],
    disk: "_Disk",
) -> dict[str, Path]:
    """The new path of each of a place's files. Empty if the place has not moved."""
    expected = {file.path: new_place / Path(file.path).relative_to(place) for file in members}
    current = [file for file in members if file.status is not FileStatus.REMOVED]
    same = {f.path: expected[f.path] for f in current if f.sha256 and free.get(expected[f.path]) == f.sha256}
    taken = {*same.values()}
    for file in current:
        if file.path not in same and not disk.has(Path(file.path)):
            renamed = (path for path in by_hash.get(file.sha256, ()) if path in free and path not in taken)
            if path := next(renamed, None):
                same[file.path] = path
                taken.add(path)
    if disk.looks_unmounted(place):
        return same if 2 * len(same) > len(current) else {}
    others = {
        file.path: expected[file.path]
        for file in members
        if file.path not in same and expected[file.path] not in taken and not disk.has(Path(file.path))
    }
    named = [others[file.path] for file in current if file.path in others and disk.has(others[file.path])]
    edited = sum(path in free for path in named)
    # The others follow too, so that the run finds them edited or removed.
    return others | same if edited <= len(same) and 2 * (len(same) + len(named)) > len(current) else {}


class _Disk:
    """Answers for paths as they are stored, and asks the system once for each."""

    def __init__(self) -> None:
        self._exists = cache(self._exists_now)
        self._is_empty = cache(self._is_empty_now)

    def has(self, path: Path) -> bool:
        """A file inside another is there as long as that one is."""
        return (nearest := self._nearest(path)) is not None and (nearest == path or _real(nearest).is_file())

    def place_left(self, old: Path, new: Path, folders: Collection[Path]) -> Path | None:
        """The folder or file that has gone with `old`: at most the folder that a run was given."""
        ran_on = next((each for each in (old, *old.parents) if each in folders), None)
        if self.has(old):
            with suppress(OSError):  # A link, or another spelling, leads from the old folder to the new.
                if _real(old.parent).samefile(_real(new.parent)):
                    return ran_on or old.parent
            return None
        for place in (old, *old.parents):
            if place == ran_on or (self._exists(place.parent) and not self._is_empty(place.parent)):
                break
        return place

    def looks_unmounted(self, place: Path) -> bool:
        nearest = self._nearest(place)
        return nearest is None or self._is_empty(nearest) or bool(_MOUNTED_IN.fullmatch(str(nearest)))

    def _nearest(self, path: Path) -> Path | None:
        return next((each for each in (path, *path.parents) if self._exists(each)), None)

    @staticmethod
    def _exists_now(path: Path) -> bool:
        try:
            _real(path).stat()
        except OSError as error:
            return isinstance(error, PermissionError)
        return True

    @staticmethod
    def _is_empty_now(path: Path) -> bool:
        with suppress(OSError):
            return all(is_litter(child.name) for child in _real(path).iterdir())
        return False


def _real(path: Path) -> Path:
    """The reverse of `storable`."""
    return Path(re.sub(r"\\x([89a-f][0-9a-f])", lambda m: chr(0xDC00 + int(m[1], 16)), str(path)))
