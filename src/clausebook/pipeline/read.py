"""Step 2: turn each new file into text, once, and load what is stored for a file that has been read."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from clausebook.corrections.apply import FileCorrections
from clausebook.documents.document import Document, ReadOptions
from clausebook.errors import UnreadableError, UnsupportedError
from clausebook.extractors.engine import Engine, Working
from clausebook.extractors.grounding.locate import Locator
from clausebook.facts import Finding, State
from clausebook.pipeline.discover import Item
from clausebook.pipeline.pools import Pools, group_size
from clausebook.pipeline.progress import Watcher
from clausebook.store import checkpoints, files, runs
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.database import Database, GroupCommit, Transaction
from clausebook.store.files import File, FileStatus
from clausebook.workspace import storable

if TYPE_CHECKING:
    from clausebook.pipeline.run import Run

_Parsed = tuple[list[File], Document | None]
"""Identical files, and the document that they hold if they could be read."""


@dataclass(frozen=True)
class ReadCounts:
    read: int
    read_ahead: int
    """Of `read`, those that were finished before they were asked for, as while Prefect was starting."""
    known: int
    """Files whose text an earlier run had stored."""
    failed: int
    pending: int


@dataclass(frozen=True)
class Stored:
    """All that the workspace holds for one file under the run's job."""

    file: File
    document: Document
    checkpoints: Sequence[Checkpoint]
    """Newest first."""
    corrections: FileCorrections
    asked_before: frozenset[str] = frozenset()
    """The fields that a paid engine was asked for, if it has read this file under this schema."""
    reused: bool = True
    """No engine has been asked about it in this run."""


class Reader:
    """Reads files in the background, in processes that can be killed. A dry run keeps only the texts."""

    def __init__(
        self, database: Database, options: ReadOptions, pools: Pools, watcher: Watcher, dry: bool
    ) -> None:
        self._database = database
        self._options = options
        self._pools = pools
        self._watcher = watcher
        self._dry = dry
        self._guard = threading.Lock()
        self._started: dict[str, Future[None]] = {}

    def start(self, items: Sequence[Item]) -> None:
        with self._guard:
            by_content: dict[tuple[str | None, str], list[Item]] = {}
            for item in items:
                if item.file.status is FileStatus.PENDING and item.file.path not in self._started:
                    by_content.setdefault((item.file.sha256, item.reader), []).append(item)
            save = GroupCommit(self._database, self._save_all, group_size(len(by_content)))
            finished = count(1)
            for copies in by_content.values():
                future = self._pools.for_reading(partial(self._read, copies, save, finished, len(by_content)))
                self._started |= {item.file.path: future for item in copies}

    def finish(self, items: Sequence[Item]) -> ReadCounts:
        """Read those of the files that have no text yet, or wait for them if they have been started."""
        self.start(items)
        started = [(item, self._started[item.file.path]) for item in items if item.file.path in self._started]
        ahead = sum(future.done() and item.file.status is FileStatus.READ for item, future in started)
        wait([future for _, future in started])
        read = sum(item.file.status is FileStatus.READ for item, _ in started)
        with_text = sum(item.file.status is FileStatus.READ for item in items)
        failed = sum(item.unreadable for item in items)
        return ReadCounts(read, ahead, with_text - read, failed, len(items) - with_text - failed)

    def _read(
        self,
        copies: Sequence[Item],
        save: GroupCommit[_Parsed, list[File]],
        finished: Iterator[int],
        total: int,
    ) -> None:
        """Parse the first of some identical files, and record the outcome for them all."""
        for index, first in enumerate(copies):
            document, status, reason = self._parse(first)
            if not first.has_changed():
                rest = copies[index:]
                read = [
                    replace(
                        item.file,
                        reader=item.reader,
                        status=status,
                        reason=reason and reason.replace(first.file.name, item.file.name, 1),
                    )
                    for item in rest
                ]
                for item, file in zip(rest, save((read, document)), strict=True):
                    item.file = file
                break
            # Whatever was read cannot be filed under the hash that was taken before.
            reason = f"{first.file.name} changed while it was read. The next run takes it."
            (first.file,) = save(([replace(first.file, reason=reason)], None))
        self._watcher.advanced("Reading", next(finished), total, copies[0].file.name)

    def _parse(self, item: Item) -> tuple[Document | None, FileStatus, str | None]:
        def named(message: object) -> str:
            """The copy of an inner file is named by its hash."""
            return storable(str(message).replace(item.source.name, item.file.name, 1))

        try:
            document = self._pools.processes.read(
                item.source, self._options, lambda message: self._watcher.note(named(message))
            )
        except UnsupportedError as error:
            return None, FileStatus.UNSUPPORTED, named(error)
        except UnreadableError as error:
            return None, FileStatus.UNREADABLE, named(error)
        return document, FileStatus.READ, None

    def _save_all(self, tx: Transaction, parsed: Sequence[_Parsed]) -> list[list[File]]:
        by_reader: dict[str, dict[str, Document]] = {}
        for (first, *_), document in parsed:
            if document:
                by_reader.setdefault(str(first.reader), {})[str(first.sha256)] = document
        hashes = {reader: files.save_readings(tx, reader, read) for reader, read in by_reader.items()}
        saved = [
            [replace(f, text_sha=hashes[str(f.reader)][str(f.sha256)] if document else None) for f in copies]
            for copies, document in parsed
        ]
        if not self._dry:
            files.save_files(tx, [file for copies in saved for file in copies])
        return saved


def stored(run: "Run", file: File) -> Stored:
    return run.in_a_group(_load_all, file)


def with_latest_corrections(run: "Run", stored: Stored) -> Stored:
    with run.database.transaction() as tx:
        corrections = run.corrections.for_file(tx, run.job, stored.file, stored.document)
    return replace(stored, corrections=corrections)


def _load_all(run: "Run", tx: Transaction, wanted: Sequence[File]) -> list[Stored]:
    documents = files.load_documents(tx, wanted)
    held = _checkpoints(tx, run.job.engine, wanted, documents)
    corrections = run.corrections.for_files(tx, run.job, wanted, documents)
    if not run.dry:
        runs.add_in_flight(tx, run.id, [file.path for file in wanted], asdict(Working("extract")))
    job, asked = run.job, [frozenset[str]()] * len(wanted)
    if job.engine.paid and job.implied and any(held):
        asked = checkpoints.asked_before(tx, wanted, job.engine.identity, job.stored_schema)
    return [Stored(*parts) for parts in zip(wanted, documents, held, corrections, asked, strict=True)]


def _checkpoints(
    tx: Transaction, engine: Engine, wanted: Sequence[File], documents: Sequence[Document]
) -> list[list[Checkpoint]]:
    own = checkpoints.checkpoints_for(tx, [str(file.text_sha) for file in wanted], engine.identity)
    if not engine.paid:
        return own
    return [
        held or _from_another_reading(tx, engine, file, document, others)
        for held, file, document, others in zip(
            own, wanted, documents, files.other_readings(tx, wanted), strict=True
        )
    ]


def _from_another_reading(
    tx: Transaction, engine: Engine, file: File, document: Document, others: Sequence[File]
) -> list[Checkpoint]:
    """Paid results moved from another text of the same file, so that a new reader bills nothing.

    They come out stale, and a value whose quote is no longer there is held back.
    """
    for other in others:
        (earlier,) = checkpoints.checkpoints_for(tx, [str(other.text_sha)], engine.identity)
        old = files.load_document(tx, other)
        # Somebody who switches OCR on wants the model to see the scanned pages. An upgrade asks for nothing.
        same_options = str(other.reader).partition("/")[2] == str(file.reader).partition("/")[2]
        if earlier and (same_options or set(old.unread_pages) <= set(document.unread_pages)):
            locator = Locator(document.text)
            sees_more = bool(
                {*document.ocr_pages} - {*old.ocr_pages} or (document.ocr_spans and not old.ocr_spans)
            )
            moved = [
                replace(
                    c,
                    key=replace(c.key, context="another reading"),
                    finding=_moved(c.finding, old, locator, sees_more),
                )
                for c in reversed(earlier)
            ]
            return checkpoints.save_checkpoints(tx, [(str(file.text_sha), moved)])[0][::-1]
    return []


def _moved(finding: Finding, old: Document, new: Locator, sees_more: bool) -> Finding:
    """`sees_more`: OCR has now read words that the model never saw."""
    if sees_more and all(fact.state in (State.NOT_STATED, State.NOT_FOUND) for fact in finding.facts):
        return Finding.absent(
            State.UNVERIFIED, "OCR now reads more of this file. Run with --refresh to redo it."
        )
    facts = [replace(f, span=new.locate(f.span.of(old.text))) if f.span else f for f in finding.facts]
    if old.unread_pages:
        # A model cannot say what the pages that it never saw leave unstated.
        facts = [replace(f, state=State.NOT_FOUND) if f.state is State.NOT_STATED else f for f in facts]
    if any(before.span and not after.span for before, after in zip(finding.facts, facts, strict=True)):
        return Finding.held_back(facts, "The file now reads differently. Run with --refresh to redo it.")
    return replace(finding, facts=tuple(facts))
