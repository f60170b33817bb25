"""The reading stage: each distinct file is read once, in a process that can be killed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from clausebook.documents.document import Document, ReadOptions
from clausebook.errors import UnreadableError, UnsupportedError
from clausebook.pipeline.discover import Item
from clausebook.process_pool import Pool
from clausebook.store import files
from clausebook.store.database import Database, GroupCommit, Transaction
from clausebook.store.files import File, FileStatus
from clausebook.workspace import storable


class Reading:
    def __init__(
        self, database: Database, options: ReadOptions, say: Callable[[str], None], gather: int
    ) -> None:
        self._options = options
        self._say = say
        self._save = GroupCommit(database, self._save_all, gather)

    def read(self, copies: Sequence[Item], pool: Pool) -> None:
        """Read the first of some identical files, and record the outcome for them all."""
        first = copies[0]
        document, status, reason = None, FileStatus.READ, None
        try:
            document = pool.read(first.source, self._options, self._say)
        except UnsupportedError as error:
            status, reason = FileStatus.UNSUPPORTED, storable(str(error))
        except UnreadableError as error:
            status, reason = FileStatus.UNREADABLE, storable(str(error))
        if first.has_changed():
            # Whatever was read cannot be filed under the hash that was taken before.
            reason = f"{first.file.name} changed while it was read. The next run takes it."
            (first.file,) = self._save(([replace(first.file, reason=reason)], None))
            if copies[1:]:
                self.read(copies[1:], pool)
            return
        read = [
            replace(
                item.file,
                reader=self._options.version,
                status=status,
                reason=reason and reason.replace(first.file.name, item.file.name, 1),
            )
            for item in copies
        ]
        for item, file in zip(copies, self._save((read, document)), strict=True):
            item.file = file

    def _save_all(
        self, tx: Transaction, read: Sequence[tuple[list[File], Document | None]]
    ) -> list[list[File]]:
        documents = {str(copies[0].sha256): document for copies, document in read if document}
        hashes = files.save_readings(tx, self._options.version, documents)
        saved = [
            [replace(file, text_sha=hashes[str(file.sha256)] if document else None) for file in copies]
            for copies, document in read
        ]
        files.save_files(tx, [file for copies in saved for file in copies])
        return saved
