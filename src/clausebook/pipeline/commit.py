"""Step 6: keep an engine's findings as checkpoints, and store the record that is made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from clausebook.corrections.apply import settle
from clausebook.facts import Status
from clausebook.job import key_for, ships_with_clausebook
from clausebook.pipeline.extract import Extracted
from clausebook.pipeline.plan import Plan, fingerprint
from clausebook.pipeline.read import Stored
from clausebook.record import result_of
from clausebook.store import checkpoints, corrections, results, runs
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.database import Transaction
from clausebook.store.results import NewResult

if TYPE_CHECKING:
    from clausebook.pipeline.run import Run


@dataclass(frozen=True)
class _Finished:
    new: NewResult
    reused: bool
    revision: int
    """The revision of the corrections that this result used."""


def findings(run: "Run", stored: Stored, plan: Plan, extracted: Extracted) -> Stored:
    """From here on, a kill does not cost this work."""
    job, known = run.job, plan.known | extracted.findings | dict(plan.corrected)
    made = [
        Checkpoint(
            key_for(job, field.name, known),
            extracted.findings[field.name],
            job.engine.name,
            run.id,
            built_in=ships_with_clausebook(field),
            focused=extracted.focused,
            taught=job.taught(field.name)
            + [r.correction for r in extracted.shown if r.correction and r.field == field.name],
        )
        for field in plan.missing
    ]
    run.reread.update(field.name for field in plan.missing)
    saved = run.in_a_group(_save_checkpoints, (str(stored.file.text_sha), made))
    return replace(stored, checkpoints=[*saved, *stored.checkpoints], reused=False)


def record(run: "Run", stored: Stored, plan: Plan) -> Status | None:
    """Lay the corrections over the findings, and store the record. None if one was made meanwhile."""
    job, file, document = run.job, stored.file, stored.document
    settled = settle(job, document, plan.held, stored.corrections, run.pools.processes)
    new = NewResult(
        file,
        result_of(job, document, settled),
        [checkpoint.id for checkpoint in plan.held.values()],
        None if settled.waits_for_a_run else fingerprint(job, file),
        bool(plan.stale),
        plan.added,
    )
    saved = run.in_a_group(_save_results, _Finished(new, stored.reused, stored.corrections.revision))
    return new.result.status if saved else None


def _save_checkpoints(
    run: "Run", tx: Transaction, made: Sequence[tuple[str, list[Checkpoint]]]
) -> list[list[Checkpoint]]:
    if run.job.engine.paid:
        # After a failure, the good replies still serve the parts that they were for.
        for failed in (False, True):
            texts = [text for text, own in made if any(each.finding.failed for each in own) == failed]
            checkpoints.drop_replies(tx, texts, run.job.engine.identity, only_rejected=failed)
    return checkpoints.save_checkpoints(tx, made)


def _save_results(run: "Run", tx: Transaction, finished: Sequence[_Finished]) -> list[bool]:
    revision = corrections.current_revision(tx)
    current = [each for each in finished if each.revision == revision]
    results.save_results(tx, run.job.stored_schema, run.id, [each.new for each in current])
    runs.remove_in_flight(tx, [each.new.file.path for each in current])
    for each in current:
        result = each.new.result
        run.tally.add(
            each.new.file, result.status, result.reason, reused=each.reused, stale=each.new.needs_refresh
        )
    runs.save_counts(tx, run.id, run.tally.counts)
    return [each.revision == revision for each in finished]
