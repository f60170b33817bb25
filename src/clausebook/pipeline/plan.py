"""Step 3: decide which files need work, and which of a document's fields its checkpoints can serve."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from clausebook.digest import digest
from clausebook.extractors.engine import Field
from clausebook.extractors.fields import spec_of
from clausebook.extractors.validation import allows
from clausebook.facts import Finding, Status
from clausebook.families.recitals import is_amendment
from clausebook.job import Job, key_for, ships_with_clausebook
from clausebook.pipeline.read import Stored
from clausebook.store.checkpoints import Checkpoint, Key
from clausebook.store.files import File
from clausebook.store.results import CurrentResult


@dataclass(frozen=True)
class Policy:
    """What a run does again although it has a result."""

    refresh: bool = False
    """Redo paid results that are stale."""
    since_run: int = 0
    """For `--redo`: disregard the work of earlier runs."""


@dataclass
class Plan:
    corrected: Mapping[str, Finding]
    """The values of people that the engine is told."""
    held: dict[str, Checkpoint] = field(default_factory=dict)
    stale: set[str] = field(default_factory=set)
    missing: list[Field] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    """Fields that an upgrade added after the document was paid for. They wait for `--refresh`."""

    @property
    def known(self) -> dict[str, Finding]:
        return {name: checkpoint.finding for name, checkpoint in self.held.items()} | dict(self.corrected)


def fingerprint(job: Job, file: File) -> str:
    """While this is unchanged, a file's result is up to date and its checkpoints need not be loaded."""
    return digest(job.digest, file.sha256, file.reader)


def is_up_to_date(job: Job, policy: Policy, file: File, result: CurrentResult) -> bool:
    return (
        result.fingerprint == fingerprint(job, file)
        and result.status is not Status.FAILED
        and not (policy.since_run or (policy.refresh and result.stale))
    )


def fields(job: Job, policy: Policy, stored: Stored) -> Plan:
    by_field: dict[str, list[Checkpoint]] = {}
    for checkpoint in sorted(stored.checkpoints, key=lambda each: each.focused):
        # A full reading serves a focused one, never the reverse.
        if checkpoint.run_id >= policy.since_run and (job.focused or not checkpoint.focused):
            by_field.setdefault(checkpoint.key.field, []).append(checkpoint)
    # Offline checkpoints hold the rules' own values. Corrections are laid over them when the record is made.
    plan = Plan(stored.corrections.settled if job.engine.paid else {})
    more = job.of_amendments if job.of_amendments and is_amendment(stored.document.text) else ()
    for wanted in sorted((*job.fields, *more), key=lambda each: bool(spec_of(each.name).depends_on)):
        if job.engine.paid and _is_a_view(job, wanted.name, plan):
            continue
        candidates, inputs = by_field.get(wanted.name, []), spec_of(wanted.name).depends_on
        key = key_for(job, wanted.name, plan.known if inputs else {})
        waiting = any(each.name in inputs and each.name not in plan.corrected for each in plan.missing)
        if waiting and job.engine.paid and any(replace(c.key, inputs=key.inputs) == key for c in candidates):
            # Its input is being redone, and may come out the same. The next plan will tell.
            continue
        if exact := next((c for c in candidates if c.key == key and not waiting), None):
            plan.held[wanted.name] = exact
        elif job.engine.paid and not policy.refresh and (kept := _outdated(wanted, key, candidates)):
            plan.held[wanted.name] = kept
            plan.stale.add(wanted.name)
        elif _is_added(job, wanted.name, stored) and not (policy.refresh or policy.since_run):
            plan.added.append(wanted.name)
        else:
            plan.missing.append(wanted)
    return plan


def _is_a_view(job: Job, name: str, plan: Plan) -> bool:
    """Once a model has been asked for all duties, party B's are taken from them when the record is made."""
    has_duties = "duties" in plan.held or any(each.name == "duties" for each in plan.missing)
    return name == "obligations" and has_duties and {name, "duties"} <= job.shipped


def _is_added(job: Job, name: str, stored: Stored) -> bool:
    return name in job.implied and bool(stored.asked_before) and name not in stored.asked_before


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
