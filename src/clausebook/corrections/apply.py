"""Applies corrections to a document: its own win, and those of other contracts mark the same reading for review."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from clausebook.corrections import similar
from clausebook.corrections.sides import settle_sides
from clausebook.documents.document import Document
from clausebook.extractors.engine import Field, Task
from clausebook.extractors.fields import is_built_in, spec_of
from clausebook.extractors.grounding.locate import Locator
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.extractors.validation import allows
from clausebook.facts import BY_A_PERSON, WAITS_FOR_REFRESH, Fact, Finding, State, pointer_to
from clausebook.job import Job, key_for, preferences, ships_with_clausebook
from clausebook.process_pool import Pool, WorkerLostError
from clausebook.record import Settled
from clausebook.store import files
from clausebook.store.checkpoints import Checkpoint
from clausebook.store.corrections import LABEL, Correction, current_revision, earlier_hashes, standing
from clausebook.store.database import Transaction, as_json
from clausebook.store.files import File
from clausebook.store.sides import Inherited, inherited

_DOUBTED_CONFIDENCE = 0.3


@dataclass(frozen=True)
class FileCorrections:
    """What people have said that matters to one file under one job."""

    revision: int = 0
    own: Mapping[str, Correction] = field(default_factory=dict)
    findings: Mapping[str, Finding] = field(default_factory=dict)
    """For each of `own`, what takes the place of the engine's finding."""
    others: Sequence[Correction] = ()
    inherited: Inherited | None = None
    """For an amendment, the party B of its base."""

    @property
    def settled(self) -> dict[str, Finding]:
        """Those that other fields may build on."""
        return {name: f for name, f in self.findings.items() if f.value is not None or not f.unresolved}


class StandingCorrections:
    """The standing corrections, read again only when one has been made or undone."""

    def __init__(
        self, assumed: Sequence[Correction] | None = None, bases: Mapping[str, Inherited] | None = None
    ) -> None:
        """`assumed` and `bases` take the place of what is stored, to see what a change would do before it is saved."""
        self._is_assumed = assumed is not None
        self._bases = bases
        self._revision = 0
        self._standing = assumed or ()

    def for_file(self, tx: Transaction, job: Job, file: File, document: Document) -> FileCorrections:
        return self.for_files(tx, job, [file], [document])[0]

    def for_files(
        self, tx: Transaction, job: Job, each_file: Sequence[File], documents: Sequence[Document]
    ) -> list[FileCorrections]:
        if not self._is_assumed and (revision := current_revision(tx)) != self._revision:
            self._revision, self._standing = revision, standing(tx)
        bases: Mapping[str, Inherited] = {}
        if "party_b" in job.definitions:
            bases = inherited(tx, [file.path for file in each_file]) if self._bases is None else self._bases
        return [
            replace(self._on(tx, job, file, document), inherited=bases.get(file.path))
            for file, document in zip(each_file, documents, strict=True)
        ]

    def _on(self, tx: Transaction, job: Job, file: File, document: Document) -> FileCorrections:
        revision = self._revision
        if not self._standing:
            return FileCorrections(revision)
        fields = {each.name: each for each in job.all_fields}
        relevant = [each for each in self._standing if job.shares_field(each)]
        earlier = earlier_hashes(tx, file.path)
        own: dict[str, Correction] = {}
        for each in [c for c in relevant if _is_of(c, file)] + [c for c in relevant if c.sha256 in earlier]:
            own.setdefault(each.field, each)
        own = {name: each for name, each in own.items() if not _has_lapsed(each, own, job)}
        findings = {name: _finding(tx, each, fields[name], file, document) for name, each in own.items()}
        others = [each for each in relevant if each.field not in own and casts_doubt(each)]
        return FileCorrections(revision, own, findings, others)


def casts_doubt(said: Correction) -> bool:
    """Whether it sends contracts with the same clause to review. A label is no verdict on an engine's reading."""
    return said.kind != LABEL and not said.forgotten


def settle(
    job: Job, document: Document, held: Mapping[str, Checkpoint], corrections: FileCorrections, pool: Pool
) -> Settled:
    """The findings of a document, from its checkpoints and what people have corrected. No model is asked."""
    findings = {name: checkpoint.finding for name, checkpoint in held.items()}
    corrected = {
        n: f for n, f in corrections.settled.items() if n in findings and f.value != findings[n].value
    }
    derived, rules_lost = _derive_again(job, document, held, corrected, pool)
    findings |= derived
    outdated = [
        name
        for name in held.keys() - corrections.own.keys()
        if spec_of(name).depends_on
        and held[name].origin != OfflineEngine.name
        and held[name].key.inputs != key_for(job, name, findings | corrections.settled).inputs
    ]
    for name in outdated:
        reason = f"It was read for another {' and '.join(spec_of(name).depends_on)}. The next run asks the model again."
        findings[name] = Finding.outdated(findings[name], reason)
    by_a_model = "duties" in held and held["duties"].origin != OfflineEngine.name
    findings |= settle_sides(
        job, document.text, findings, corrections.settled, corrections.inherited, by_a_model
    )
    if "obligations" in findings and "obligations" not in held:
        held = {**held, "obligations": held["duties"]}
    doubts = []
    for correction in corrections.others:
        name = correction.field
        lesson = _still_in_doubt(correction, held[name]) if name in held and name not in doubts else None
        if lesson and (marked := _doubted(findings[name], lesson, document)):
            findings[name] = marked
            doubts.append(name)
    stamped = {name: _with_origin(held[name].origin, finding) for name, finding in findings.items()}
    unread = _with_origin("upgrade", Finding.absent(reason=WAITS_FOR_REFRESH))
    added = {each.name: unread for each in job.fields if each.name not in held}
    return Settled(added | stamped | dict(corrections.findings), doubts, rules_lost or bool(outdated))


def _still_in_doubt(correction: Correction, checkpoint: Checkpoint) -> Correction | None:
    """What is left of a correction's warning, for an engine that may have had it as an example."""
    if correction.id not in checkpoint.taught:
        return correction
    if checkpoint.origin != OfflineEngine.name:
        return None
    # One example may not be enough. But where the right value was in the misread sentence, quoting that is no fault.
    return replace(
        correction, misread=[each for each in correction.misread if each not in correction.overlooked]
    )


def _doubted(finding: Finding, correction: Correction, document: Document) -> Finding | None:
    """The finding marked for review, if it reads a clause as a corrected contract once did."""
    if finding.unresolved or finding.value == correction.finding.value:
        return None
    return _as_misread(finding, correction, document.text) or _as_overlooked(
        finding, correction, document.text
    )


def _as_overlooked(finding: Finding, correction: Correction, text: str) -> Finding | None:
    nothing = finding.value in (None, [])
    if not (nothing or isinstance(finding.value, list)):
        return None
    place = similar.place_of(correction.overlooked, text)
    quoted = [fact.span for fact in finding.facts if fact.span and fact.value is not None]
    if not place or any(span.start < place.end and span.end > place.start for span in quoted):
        return None
    missed = Fact(State.UNVERIFIED, span=place, reason=similar.doubt(correction))
    if nothing:
        return Finding(None, (missed,))
    return replace(finding, facts=(*finding.facts, replace(missed, pointer=pointer_to(len(finding.value)))))


def _as_misread(finding: Finding, correction: Correction, text: str) -> Finding | None:
    if finding.value in (None, []) or not any(each in text for each in similar.snippets(correction.misread)):
        return None
    alike = [
        fact.span is not None
        and similar.may_be_from(fact.span.of(text), correction.misread)
        and similar.is_among(similar.sentence_around(fact.span, text).of(text), correction.misread)
        for fact in finding.facts
    ]
    facts = [
        replace(f, confidence=_DOUBTED_CONFIDENCE, reason=similar.doubt(correction)) if same else f
        for f, same in zip(finding.facts, alike, strict=True)
    ]
    return replace(finding, facts=tuple(facts)) if any(alike) else None


def _has_lapsed(said: Correction, own: Mapping[str, Correction], job: Job) -> bool:
    """A confirmation of a derived value ends when one of its inputs is corrected afterwards."""
    if said.kind != "confirmation" or said.was != as_json(said.finding.value):
        return False
    inputs = [*spec_of(said.field).depends_on]
    if any(fact.state is State.DERIVED for fact in said.finding.facts):
        inputs += spec_of(said.field).derived_from
    if any(each.name == said.field for each in job.computed):
        inputs = [*own]
    later = [own[name] for name in inputs if name in own and own[name].id > said.id]
    return any(each.was != as_json(each.finding.value) and each.kind != "confirmation" for each in later)


def _is_of(correction: Correction, file: File) -> bool:
    return correction.sha256 == file.sha256 or correction.text_sha == file.text_sha


def _finding(
    tx: Transaction, correction: Correction, wanted: Field, file: File, document: Document
) -> Finding:
    said = correction.finding
    changed = None
    if not _is_of(correction, file):
        changed = "The document's text has"
    elif said.value not in (None, []) and not allows(wanted.definition, said.value):
        changed = "The field's definition has"
    if changed:
        reason = (
            f"{changed} changed since {correction.who} gave {as_json(said.value)[:80]}. "
            "Confirm that, correct it again, or undo the correction to take the engine's value."
        )
        origin = "correction" if correction.kind == LABEL else correction.kind
        return Finding.of(Fact(State.CONFLICTING, said.value, reason=reason, origin=origin))
    if correction.text_sha == file.text_sha:
        return said
    # The same bytes, by another reader: the value stands, and its quote is looked for again.
    old_text, locator = files.load_text(tx, correction.text_sha), Locator(document.text)
    moved = [replace(fact, span=fact.span and locator.locate(fact.span.of(old_text))) for fact in said.facts]
    quoteless = [
        replace(f, state=State.DERIVED) if f.state is State.FOUND and not f.span else f for f in moved
    ]
    return replace(said, facts=tuple(quoteless))


def _derive_again(
    job: Job, document: Document, held: Mapping[str, Checkpoint], corrected: Mapping[str, Finding], pool: Pool
) -> tuple[dict[str, Finding], bool]:
    """Runs the offline rules with the corrected values. If they are lost (True), their old values go to review."""
    again = [f for f in job.fields if f.name in held and held[f.name].origin == OfflineEngine.name]
    known = {f.name: corrected[f.name] for f in again if f.name in corrected and _rules_can_use(f.name, job)}
    if not known:
        return {}, False
    # The lessons are not at hand, so a field that was learned keeps its reading, unless it builds on what has changed.
    learned = {
        f.name: held[f.name].finding
        for f in again
        if held[f.name].taught and not _builds_on(f.name, known.keys(), held)
    }
    usable = {name: finding for name, finding in learned.items() if _rules_can_use(name, job)}
    task = Task([f for f in again if is_built_in(f) and f.name not in {*corrected, *learned}], usable | known)
    rules = OfflineEngine(preferences(job.settings))
    try:
        found = pool.call(rules.extract, document, task, timeout=job.read_options.max_seconds)
    except WorkerLostError as error:
        reason = (
            f"It was read before {' and '.join(known)} was corrected, and reading it again {error}. "
            "The next run tries again."
        )
        return {f.name: Finding.outdated(held[f.name].finding, reason) for f in task.fields}, True
    # What the untaught rules read in the text itself, the examples have overruled.
    given = [each.value for each in known.values()]
    overruled = [
        name
        for name, each in found.items()
        if held[name].taught and each.facts[0].state is State.FOUND and each.value not in given
    ]
    return {name: each for name, each in found.items() if name not in overruled}, False


def _builds_on(name: str, corrected: Collection[str], held: Mapping[str, Checkpoint]) -> bool:
    """A value that the text states builds on nothing, unless it was taken over from another field."""
    spec, finding = spec_of(name), held[name].finding
    if any(each in corrected for each in spec.depends_on):
        return True
    sources = [held[each].finding.value for each in spec.derived_from if each in corrected]
    return bool(sources) and (finding.facts[0].state is not State.FOUND or finding.value in sources)


def _rules_can_use(name: str, job: Job) -> bool:
    field = next(field for field in job.fields if field.name == name)
    return ships_with_clausebook(field) or spec_of(name).input_in_any_shape


def _with_origin(origin: str, finding: Finding) -> Finding:
    facts = (fact if fact.origin in BY_A_PERSON else replace(fact, origin=origin) for fact in finding.facts)
    return replace(finding, facts=tuple(facts))
