"""Settles each field of a document between the engine's checkpoints and what people have said."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from clausebook.documents.document import Document
from clausebook.extractors.engine import DEPENDS_ON, Task
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.facts import Finding
from clausebook.pipeline.corrections import Bearing, doubted
from clausebook.pipeline.job import Job, preferences
from clausebook.pipeline.plan import key_for, ships_with_clausebook
from clausebook.store.checkpoints import Checkpoint


@dataclass(frozen=True)
class Settled:
    findings: dict[str, Finding]
    doubted: list[str]
    """Fields that read a clause as a corrected contract once did."""
    waits_for_a_run: bool
    """A model must be asked again, since a value that a field depends on was corrected."""


def settle(job: Job, document: Document, held: Mapping[str, Checkpoint], bearing: Bearing) -> Settled:
    findings = {name: checkpoint.finding for name, checkpoint in held.items()}
    corrected = {n: f for n, f in bearing.settled.items() if n in findings and f.value != findings[n].value}
    if corrected:
        findings |= _offline_again(job, document, held, corrected)
    outdated = [
        name
        for name in DEPENDS_ON.keys() & held.keys() - bearing.own.keys()
        if held[name].origin != OfflineEngine.name
        and held[name].key.inputs != key_for(job, name, findings | bearing.settled).inputs
    ]
    for name in outdated:
        reason = (
            f"It was read for another {' and '.join(DEPENDS_ON[name])}. The next run asks the model again."
        )
        findings[name] = Finding.outdated(findings[name], reason)
    doubts = []
    for correction in bearing.others:
        name = correction.field
        untaught = name in held and correction.id not in held[name].taught and name not in doubts
        if untaught and (marked := doubted(findings[name], correction, document)):
            findings[name] = marked
            doubts.append(name)
    stamped = {name: _from(held[name].origin, finding) for name, finding in findings.items()}
    return Settled(stamped | dict(bearing.findings), doubts, bool(outdated))


def _offline_again(
    job: Job, document: Document, held: Mapping[str, Checkpoint], corrected: Mapping[str, Finding]
) -> dict[str, Finding]:
    """Rules cost nothing, so whatever they derived from a corrected value is derived again."""
    again = [f for f in job.fields if f.name in held and held[f.name].origin == OfflineEngine.name]
    known = {
        f.name: corrected[f.name] for f in again if f.name in corrected and _as_the_rules_give_it(f.name, job)
    }
    task = Task([field for field in again if field.name not in corrected], known)
    return OfflineEngine(preferences(job.settings)).extract(document, task) if known else {}


def _as_the_rules_give_it(name: str, job: Job) -> bool:
    field = next(field for field in job.fields if field.name == name)
    return ships_with_clausebook(field) or name in ("party_b", "effective_date", "term")


def _from(origin: str, finding: Finding) -> Finding:
    return replace(finding, facts=tuple(replace(fact, origin=origin) for fact in finding.facts))
