"""Remakes the records that a correction bears on, from their checkpoints and with no call to a model."""

from clausebook.pipeline import lessons
from clausebook.pipeline.dossier import Dossiers
from clausebook.pipeline.record import result_of
from clausebook.store import corrections, files, results
from clausebook.store.corrections import Correction
from clausebook.store.database import Transaction


def remake_records(tx: Transaction, dossiers: Dossiers, correction: Correction) -> list[str]:
    """After a correction is made or undone. Gives the paths of the other contracts that it sends to review."""
    doubted = []
    for file in corrections.files_touched(tx, correction, _suspects(tx, correction)):
        document = files.load_document(tx, file)
        for schema in corrections.schemas_of(tx, file.path):
            if dossier := dossiers.of(tx, file, document, schema):
                job, settled = dossier.job, dossier.settled
                result = result_of(job, document, settled)
                results.remake_result(tx, file, job.stored_schema, result, settled.waits_for_a_run)
                mark = lessons.doubt(correction)
                facts = (
                    settled.findings[correction.field].facts if correction.field in settled.doubted else ()
                )
                if any(fact.reason == mark for fact in facts):
                    doubted.append(file.path)
    return list(dict.fromkeys(doubted))


def _suspects(tx: Transaction, correction: Correction) -> list[str]:
    """A quick first look, which spares most of an archive the remaking."""
    misread = corrections.quotes_where(tx, correction.field, lessons.snippets(correction.misread))
    paths = [path for path, quote in misread if quote and lessons.may_be_from(quote, correction.misread)]
    paths += [
        path
        for path, text in corrections.texts_with(tx, lessons.snippets(correction.overlooked))
        if lessons.place_of(correction.overlooked, text)
    ]
    return paths + corrections.paths_doubted_by(tx, correction.field)
