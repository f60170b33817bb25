"""Finds the files inside ZIP archives, e-mails and PDFs, within limits.

An inner file's path is the outer file's, followed by its names. It is only ever a label: what is unpacked is
written under its hash.
"""

import hashlib
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO

from clausebook.documents.document import MEGABYTE, ReadOptions
from clausebook.documents.formats import container_kind, refusing
from clausebook.documents.plain_text import decode
from clausebook.errors import UnreadableError

MAX_DEPTH = 5
"""A file inside a file counts as one level."""

_DEFAULTS = ReadOptions()
_LITTER = frozenset({
    ".ds_store", ".localized", ".directory", ".gitignore", ".gitkeep", "thumbs.db", "desktop.ini", "icon\r",
    "__macosx", ".git", ".svn", ".hg", ".trash", ".trashes", ".spotlight-v100", ".fseventsd",
    ".temporaryitems", "$recycle.bin", "system volume information",
})  # fmt: skip
_LITTER_PREFIXES = ("~$", "._", ".~lock.", ".trash-", "~wrl")
# What mail programs and PDF writers attach by themselves.
_AUTOMATIC_ATTACHMENTS = (".p7s", ".asc", ".vcf", ".ics", ".joboptions", ".xmp", ".c2pa")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SUFFIX = re.compile(r"\.[a-z0-9]{1,12}")
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


@dataclass(frozen=True, slots=True)
class InnerFile:
    names: tuple[str, ...]
    """Its path from the outermost file, which itself has no names."""
    copy: Path | None = None
    sha256: str | None = None
    problem: str | None = None
    only_holds_files: bool = False
    """It has no text of its own, as an archive has none."""


@dataclass(frozen=True, slots=True)
class _Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


class _OverLimitError(UnreadableError):
    """Refuses the outermost file as a whole."""


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.lower().startswith(_LITTER_PREFIXES)


def unpack(path: Path, folder: Path, options: ReadOptions) -> list[InnerFile]:
    """The file itself, then every file inside it, each copied into `folder`."""
    return _Unpacking(path.name, folder, options).contents(InnerFile((), path), 0)


def file_bytes(path: str | Path, options: ReadOptions = _DEFAULTS) -> bytes:
    """The bytes of the file at a row's path, also where that leads into another file."""
    path = Path(path)
    outer = next((each for each in (path, *path.parents) if os.path.isfile(each)), path)  # noqa: PTH113
    names = path.relative_to(outer).parts
    with refusing(path.name):
        if not names:
            return outer.read_bytes()
        with TemporaryDirectory(prefix="clausebook-") as folder:
            found = _Unpacking(outer.name, Path(folder), options, names).contents(InnerFile((), outer), 0)
            for each in found:
                if each.names == names and each.copy:
                    return each.copy.read_bytes()
    raise UnreadableError(f"{path.name} is no longer in {outer.name}, or cannot be unpacked. Run again.")


class _Unpacking:
    def __init__(self, name: str, folder: Path, options: ReadOptions, only: tuple[str, ...] = ()) -> None:
        self._name, self._folder, self._options, self._only = name, folder, options, only
        self._files = self._bytes = 0

    def contents(self, file: InnerFile, depth: int) -> list[InnerFile]:
        name = file.names[-1] if file.names else self._name
        if (
            not file.copy
            or (self._only and file.names == self._only)
            or not (kind := container_kind(file.copy))
        ):
            return [file]
        inner: list[InnerFile] = []
        try:
            with refusing(name), _opened(file.copy, kind, self._options) as (members, has_text):
                if members and depth == MAX_DEPTH:
                    raise UnreadableError(
                        f"{name} holds files deeper than the limit of {MAX_DEPTH} levels. Unpack it into the folder."
                    )
                if not members and kind == "ZIP":
                    raise UnreadableError(f"{name} is an empty archive. Check that it is the right file.")
                self._count(members)
                for names, member in zip(_distinct_names(members), members, strict=True):
                    whole = (*file.names, *names)
                    if not self._only or self._only[: len(whole)] == whole:
                        inner += self.contents(self._copied(whole, member), depth + 1)
        except UnreadableError as error:
            if depth and isinstance(error, _OverLimitError):
                raise
            problem = str(error).replace(file.copy.name, name)
            if kind == "PDF":  # Its own pages are still worth reading.
                return [file, InnerFile((*file.names, "attachments"), problem=problem)]
            return [replace(file, problem=problem)]
        return [replace(file, only_holds_files=bool(members) and not has_text), *inner]

    def _count(self, members: Sequence[_Member]) -> None:
        """Goes by the stated sizes, so that a refusal comes before any unpacking."""
        options = self._options
        self._files += len(members)
        self._bytes += sum(each.size for each in members if each.size <= options.max_file_mb * MEGABYTE)
        if self._files > options.max_inner_files:
            raise _OverLimitError(
                f"{self._name} holds more than the limit of {options.max_inner_files:,} files. "
                "Unpack it into the folder, or raise max_inner_files."
            )
        if self._bytes > options.max_inner_mb * MEGABYTE:
            raise _OverLimitError(
                f"{self._name} unpacks to more than the limit of {options.max_inner_mb:,} MB. "
                "Unpack it into the folder, or raise max_inner_mb."
            )

    def _copied(self, names: tuple[str, ...], member: _Member) -> InnerFile:
        name, limit = names[-1], self._options.max_file_mb
        if member.size > limit * MEGABYTE:
            size = f"{member.size / MEGABYTE:,.0f} MB"
            return InnerFile(
                names, problem=f"{name} unpacks to {size}, and the limit is {limit} MB. Split it up."
            )
        digest = hashlib.sha256()
        try:
            with (
                refusing(name),
                member.open() as source,
                NamedTemporaryFile(dir=self._folder, delete=False) as target,
            ):
                while chunk := source.read(MEGABYTE):
                    digest.update(chunk)
                    target.write(chunk)
        except UnreadableError as error:
            return InnerFile(names, problem=str(error))
        # Text formats are told apart by their suffixes.
        suffix = PurePosixPath(name).suffix.lower()
        copy = self._folder / (digest.hexdigest() + (suffix if _SUFFIX.fullmatch(suffix) else ""))
        return InnerFile(names, Path(target.name).replace(copy), digest.hexdigest())


@contextmanager
def _opened(path: Path, kind: str, options: ReadOptions) -> Iterator[tuple[list[_Member], bool]]:
    """A file's members, and whether it has text of its own."""
    with ExitStack() as stack:
        if kind == "ZIP":
            members, has_text = _zipped(stack.enter_context(zipfile.ZipFile(path))), False
        else:
            attached, has_text = _attached(path, kind, options)
            members = [
                _Member(name, len(data), partial(BytesIO, data))
                for name, data in attached
                if not name.lower().endswith(_AUTOMATIC_ATTACHMENTS)
            ]
        yield [each for each in members if not any(map(is_litter, _parts(each.name)))], has_text


def _attached(path: Path, kind: str, options: ReadOptions) -> tuple[list[tuple[str, bytes]], bool]:
    if path.stat().st_size > options.max_file_mb * MEGABYTE:
        return [], True  # Its reader refuses it.
    if kind == "PDF":
        from clausebook.documents.pdf.attachments import attached_files

        return attached_files(path, options)
    from clausebook.documents import mail

    message = mail.parse(path.read_bytes())
    return list(mail.attachments(message)), bool(mail.body_of(message, path.name).text.strip())


def _zipped(archive: zipfile.ZipFile) -> list[_Member]:
    def opened(entry: zipfile.ZipInfo, name: str) -> IO[bytes]:
        if entry.flag_bits & _ENCRYPTED:
            raise UnreadableError(
                f"{_parts(name)[-1]} is in a password-protected archive. Unpack it yourself."
            )
        return archive.open(entry)

    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    return [
        _Member(name, entry.file_size, partial(opened, entry, name))
        for entry, name in zip(entries, _zip_names(entries), strict=True)
    ]


def _zip_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    """Windows writes names in its own code page, and macOS in UTF-8, and neither says so."""
    names = [entry.filename for entry in entries]
    unsaid = [
        at for at, e in enumerate(entries) if not e.flag_bits & _NAMED_IN_UTF8 and not names[at].isascii()
    ]
    if unsaid:
        try:
            decoded = decode("\n".join(names[at] for at in unsaid).encode("cp437")).split("\n")
            for at, name in list(zip(unsaid, decoded, strict=True)):
                names[at] = name
        except (ValueError, UnreadableError):
            pass
    return names


def _parts(name: str) -> tuple[str, ...]:
    parts = re.split(r"[/\\]", _UNPRINTABLE.sub("", name))
    return tuple(part for part in parts if part.strip(". ")) or ("unnamed",)


def _distinct_names(members: Sequence[_Member]) -> Iterator[tuple[str, ...]]:
    """A second "a.pdf" is "a (2).pdf"."""
    wanted = [_parts(member.name) for member in members]
    taken = {names[:end] for names in wanted for end in range(1, min(len(names), 50))}
    numbers: dict[tuple[str, ...], Iterator[int]] = {}
    for names in wanted:
        free, last = names, PurePosixPath(names[-1])
        while free in taken:
            free = (*names[:-1], f"{last.stem} ({next(numbers.setdefault(names, count(2)))}){last.suffix}")
        taken.add(free)
        yield free
