"""Decides, field by field, what a document's checkpoints can serve and what is still to be done.

MERGED: What earlier runs have left for a file: a result that still stands, or checkpoints to build one from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.extractors.engine import DEPENDS_ON, Engine, Field
from clausebook.extractors.grounding.locate import Locator
from clausebook.extractors.validation import allows
from clausebook.facts import Fact, Finding, Status
from clausebook.job import Job, key_for, ships_with_clausebook
from clausebook.store import checkpoints
from clausebook.store.checkpoints import Checkpoint, Key
from clausebook.store.database import Transaction
from clausebook.store.files import File, load_document, other_readings
from clausebook.store.results import CurrentResult


@dataclass(frozen=True)
class Policy:
    refresh: bool = False
    """Redo paid results that are outdated."""
    since_run: int = 0
    """For `--redo`: disregard the work of earlier runs."""


@dataclass
class Plan:
    held: dict[str, Checkpoint] = field(default_factory=dict)
    stale: set[str] = field(default_factory=set)
    missing: list[Field] = field(default_factory=list)

    @property
    def findings(self) -> dict[str, Finding]:
        return {name: checkpoint.finding for name, checkpoint in self.held.items()}


def plan(
    job: Job, checkpoints: Sequence[Checkpoint], policy: Policy, corrected: Mapping[str, Finding]
) -> Plan:
    """`checkpoints` are those of one text under the job's engine, newest first."""
    by_field: dict[str, list[Checkpoint]] = {}
    for checkpoint in sorted(checkpoints, key=lambda each: each.focused):
        # A full reading serves a focused one, never the reverse.
        if checkpoint.run_id >= policy.since_run and (job.focused or not checkpoint.focused):
            by_field.setdefault(checkpoint.key.field, []).append(checkpoint)
    result = Plan()
    for wanted in sorted(job.fields, key=lambda each: each.name in DEPENDS_ON):
        candidates = by_field.get(wanted.name, [])
        key = key_for(job, wanted.name, {**result.findings, **corrected} if wanted.name in DEPENDS_ON else {})
        unsettled = [
            f for f in result.missing if f.name in DEPENDS_ON.get(wanted.name, ()) and f.name not in corrected
        ]
        if (
            unsettled
            and job.engine.paid
            and any(replace(c.key, inputs=key.inputs) == key for c in candidates)
        ):
            # Its input is being redone, and may come out the same. The next plan will tell.
            continue
        if exact := next((c for c in candidates if c.key == key and not unsettled), None):
            result.held[wanted.name] = exact
        elif job.engine.paid and not policy.refresh and (kept := _outdated(wanted, key, candidates)):
            result.held[wanted.name] = kept
            result.stale.add(wanted.name)
        else:
            result.missing.append(wanted)
    return result


def _outdated(wanted: Field, key: Key, candidates: Sequence[Checkpoint]) -> Checkpoint | None:
    """A result for the same question, from before a convention, a setting or an upgrade."""
    for candidate in candidates:
        value = candidate.finding.value
        reworded = candidate.built_in and ships_with_clausebook(wanted)
        same = candidate.key.definition == key.definition or (
            reworded and (value is None or allows(wanted.definition, value))
        )
        if same and candidate.key.inputs == key.inputs:
            return candidate
    return None


def carried_over(checkpoints: Sequence[Checkpoint], old_text: str, new_text: str) -> list[Checkpoint]:
    """Paid results moved to another reading of the same file, so that a new reader re-bills nothing.

    They come out stale, and a value whose quote is no longer there is held back.
    """
    locator = Locator(new_text)

    def moved(finding: Finding) -> Finding:
        facts: list[Fact] = [
            replace(fact, span=locator.locate(fact.span.of(old_text))) if fact.span else fact
            for fact in finding.facts
        ]
        if any(old.span and not new.span for old, new in zip(finding.facts, facts, strict=True)):
            return Finding.held_back(facts, "The file now reads differently. Run with --refresh to redo it.")
        return replace(finding, facts=tuple(facts))

    return [
        replace(c, key=replace(c.key, context="another reading"), finding=moved(c.finding))
        for c in checkpoints
    ]


def fingerprint(job: Job, file: File) -> str:
    """While this is unchanged, a file's result stands and needs no look at all."""
    return digest(job.digest, file.sha256, file.reader)


def stands(job: Job, file: File, shown: CurrentResult | None, refresh: bool, redo: bool) -> bool:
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
