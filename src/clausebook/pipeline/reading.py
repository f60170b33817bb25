"""The reading stage: each distinct file is read once, in a process that can be killed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from clausebook.documents.options import ReadOptions
from clausebook.documents.workers import Pool
from clausebook.errors import UnreadableError, UnsupportedError
from clausebook.pipeline.inventory import Item, storable
from clausebook.store import files
from clausebook.store.database import Database
from clausebook.store.files import FileStatus


def read_copies(
    copies: Sequence[Item],
    database: Database,
    workers: Pool,
    options: ReadOptions,
    say: Callable[[str], None],
) -> None:
    """Read the first of some identical files, and record the outcome for them all."""
    first = copies[0]
    document, status, reason = None, FileStatus.READ, None
    try:
        document = workers.read(first.source, options, say)
    except UnsupportedError as error:
        status, reason = FileStatus.UNSUPPORTED, storable(str(error))
    except UnreadableError as error:
        status, reason = FileStatus.UNREADABLE, storable(str(error))
    if first.has_changed():
        # Whatever was read cannot be filed under the hash that was taken before.
        first.file = replace(
            first.file, reason=f"{first.file.name} changed while it was read. The next run takes it."
        )
        with database.transaction() as tx:
            files.update_file(tx, first.file)
        if copies[1:]:
            read_copies(copies[1:], database, workers, options, say)
        return
    with database.transaction() as tx:
        text_sha = (
            files.save_reading(tx, str(first.file.sha256), options.version, document) if document else None
        )
        for item in copies:
            own_reason = reason and reason.replace(first.file.name, item.file.name, 1)
            item.file = replace(
                item.file, reader=options.version, text_sha=text_sha, status=status, reason=own_reason
            )
            files.update_file(tx, item.file)
