"""What earlier runs have left for a file: a result that still stands, or checkpoints to build one from."""

from collections.abc import Sequence

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.extractors.engine import Engine
from clausebook.facts import Status
from clausebook.pipeline.job import Job
from clausebook.pipeline.plan import carried_over
from clausebook.store import checkpoints
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.database import Transaction
from clausebook.store.files import File, load_document, other_readings
from clausebook.store.results import Shown


def fingerprint(job: Job, file: File) -> str:
    """While this is unchanged, a file's result stands and needs no look at all."""
    return digest(job.digest, file.sha256, file.reader)


def stands(job: Job, file: File, shown: Shown | None, refresh: bool, redo: bool) -> bool:
    return (
        shown is not None
        and shown.fingerprint == fingerprint(job, file)
        and shown.status is not Status.FAILED
        and not (redo or (refresh and shown.stale))
    )


def held_for(
    tx: Transaction, engine: Engine, files: Sequence[File], documents: Sequence[Document]
) -> list[list[Checkpoint]]:
    """Each text's checkpoints, newest first. Paid ones are carried over from an earlier reading of the file."""
    held = checkpoints.checkpoints_for(tx, [str(file.text_sha) for file in files], engine.identity)
    if not engine.paid:
        return held
    return [
        own or _carried(tx, engine, file, document, others)
        for own, file, document, others in zip(held, files, documents, other_readings(tx, files), strict=True)
    ]


def _carried(
    tx: Transaction, engine: Engine, file: File, document: Document, others: Sequence[File]
) -> list[Checkpoint]:
    for other in others:
        (earlier,) = checkpoints.checkpoints_for(tx, [str(other.text_sha)], engine.identity)
        old = load_document(tx, other)
        # A model that never saw the scanned pages cannot say what they leave unstated.
        if earlier and set(old.unread_pages) <= set(document.unread_pages):
            moved = carried_over(earlier[::-1], old.text, document.text)
            return checkpoints.save_checkpoints(tx, [(str(file.text_sha), moved)])[0][::-1]
    return []
