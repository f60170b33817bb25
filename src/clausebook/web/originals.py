"""Shows the workspace's contracts themselves. A file is shown only while it is the one that was read."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from clausebook.documents import page_view
from clausebook.documents.containers import file_bytes
from clausebook.documents.document import Document, ReadOptions
from clausebook.documents.formats import refusing
from clausebook.documents.page_view import PagedFile
from clausebook.errors import ClausebookError, UnreadableError, UsageError
from clausebook.export.display import CONTROLS, harmless
from clausebook.facts import Json, Span
from clausebook.process_pool import ProcessPool, WorkerLostError
from clausebook.store import files
from clausebook.store.files import File, FileStatus
from clausebook.web import highlight
from clausebook.web.highlight import Excerpt
from clausebook.web.results import NotFoundError, Results

T = TypeVar("T")

_WIDTHS = (200, 4000)
_MOST_MARKED_PAGES = 6
_SECONDS = 60
_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")


@dataclass(frozen=True)
class _Read:
    file: File
    document: Document


class Originals:
    def __init__(self, results: Results, options: ReadOptions) -> None:
        self._results, self._options = results, options
        # A damaged file must not take the server with it, and pdfium is not thread-safe.
        self._pool = ProcessPool(1)
        self._copies = TemporaryDirectory(prefix="clausebook-")
        self._read = lru_cache(maxsize=16)(self._load)
        self._paged = lru_cache(maxsize=16)(self._open)

    def close(self) -> None:
        self._pool.close()
        self._copies.cleanup()

    def warm_up(self) -> None:
        self._pool.call(highlight.spans_on_page, "", Excerpt(""), timeout=_SECONDS)

    def outline(self, id_: str) -> dict[str, Json]:
        """The size of each page. There are none for a format without pages, or if `problem` says why."""
        read = self._reading(id_)
        try:
            pages = self._call(read, page_view.sizes) if read.document.pages else []
        except ClausebookError as error:
            return {"pages": [], "problem": harmless(str(error)), "version": read.file.sha256}
        return {"pages": pages, "version": read.file.sha256}

    def text(self, id_: str) -> dict[str, Json]:
        """One character stands for each, so that offsets hold."""
        return {"text": CONTROLS.sub("\ufffd", self._reading(id_).document.text)}

    def picture(self, id_: str, number: int, width: int) -> bytes:
        read = self._reading(id_, number)
        return self._call(read, page_view.picture, number, min(max(width, _WIDTHS[0]), _WIDTHS[1]))

    def words(self, id_: str, number: int) -> list[Json]:
        read = self._reading(id_, number)
        return self._call(read, highlight.words, number, number in read.document.ocr_pages)

    def marks(self, id_: str, quote: Span) -> list[Json]:
        """For each page that the quote is on, its number and the boxes to highlight."""
        read = self._reading(id_)
        document, marked = read.document, []
        first, last = (bisect_right(document.page_starts, at) for at in (quote.start, quote.end - 1))
        for number in range(max(first, 1), min(last + 1, first + _MOST_MARKED_PAGES)):
            page = _span_of_page(document, number)
            part = Span(max(quote.start, page.start), min(quote.end, page.end))
            boxes = self._call(
                read, highlight.marks, number, number in document.ocr_pages, Excerpt.of(document.text, part)
            )
            marked.append({"page": number, "boxes": boxes})
        return marked

    def locate(self, id_: str, number: int | None, selected: Excerpt) -> tuple[str, Span]:
        """The contract's text, and the place in it of words that were selected on a page or in the text."""
        document = self._reading(id_, number).document
        whole = Span(0, len(document.text))
        for region in (_span_of_page(document, number), whole) if number else (whole,):
            if span := highlight.span_in_text(region.of(document.text), selected):
                return document.text, Span(region.start + span.start, region.start + span.end)
        raise UsageError(
            "Those words are not in the text that was read. Select fewer, or select them under Text."
        )

    def original(self, id_: str) -> tuple[str, bytes]:
        """Its name and its bytes. A file that could not be read is given too, so that one can see why."""
        file = self._file(self._results.path_of(id_))
        return file.name, self._bytes(file)

    def _reading(self, id_: str, page: int | None = None) -> _Read:
        path = self._results.path_of(id_)
        read = self._read(self._results.cached(f"file {id_}", lambda: self._file(path)))
        if page is not None and not 1 <= page <= (read.document.pages or 0):
            raise NotFoundError(f"{read.file.name} has no page {page}.")
        return read

    def _file(self, path: str) -> File:
        with self._results.database.transaction() as tx:
            found = [each for each in files.files_named(tx, path, path) if each.path == path]
        if not found:
            raise NotFoundError(f"{Path(path).name} is no longer in this workspace.")
        return found[0]

    def _load(self, file: File) -> _Read:
        if file.status is not FileStatus.READ:
            raise NotFoundError(file.reason or f"{file.name} has not been read yet.")
        with self._results.database.transaction() as tx:
            return _Read(file, files.load_document(tx, file))

    def _bytes(self, file: File) -> bytes:
        if not any(each.is_file() for each in (Path(file.path), *Path(file.path).parents)):
            raise NotFoundError(f"{file.name} is no longer at {file.path}.")
        data = self._pool.call(file_bytes, file.path, self._options, timeout=self._options.max_seconds)
        if hashlib.sha256(data).hexdigest() != file.sha256:
            raise NotFoundError(f"{file.name} has changed since it was read. Run again to read it afresh.")
        return data

    def _open(self, file: File, _stamp: object) -> PagedFile:
        data, path = self._bytes(file), Path(file.path)
        if not path.is_file():  # It is inside another file.
            path = Path(self._copies.name, str(file.sha256))
            path.write_bytes(data)
        return PagedFile(path, str(file.sha256), not data.startswith(_IMAGE_SIGNATURES), self._options)

    def _call(self, read: _Read, work: Callable[..., T], *arguments: Any) -> T:
        name, path = read.file.name, Path(read.file.path)
        try:
            with refusing(name):
                stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
                return self._pool.call(work, self._paged(read.file, stamp), *arguments, timeout=_SECONDS)
        except WorkerLostError as error:
            raise UnreadableError(f"{name} cannot be shown: drawing it {error}.") from None


def _span_of_page(document: Document, number: int) -> Span:
    return Span(*(*document.page_starts, len(document.text))[number - 1 : number + 1])
