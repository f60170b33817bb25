"""How corrections bear on a document: its own win, and those made elsewhere cast doubt on the same reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from clausebook.documents.document import Document
from clausebook.extractors.engine import DEPENDS_ON, Field
from clausebook.extractors.grounding.locate import Locator
from clausebook.extractors.validation import allows
from clausebook.facts import Fact, Finding, State, pointer_to
from clausebook.pipeline import lessons
from clausebook.pipeline.job import Job
from clausebook.store import corrections, files
from clausebook.store.corrections import Correction
from clausebook.store.database import Transaction, as_json
from clausebook.store.files import File

_DOUBTED = 0.3
_DERIVED_FROM = {"expiry_date": ("effective_date", "term"), "party_b": ("parties",)}


@dataclass(frozen=True)
class Bearing:
    """What people have said that matters to one file under one job."""

    revision: int = 0
    own: Mapping[str, Correction] = field(default_factory=dict)
    findings: Mapping[str, Finding] = field(default_factory=dict)
    """For each of `own`, what takes the place of the engine's finding."""
    others: Sequence[Correction] = ()

    @property
    def settled(self) -> dict[str, Finding]:
        """Those that other fields may build on."""
        return {name: f for name, f in self.findings.items() if f.value is not None or not f.unresolved}


class Corrections:
    """The standing corrections, read again only when one has been made or undone."""

    def __init__(self) -> None:
        self._revision = 0
        self._standing: list[Correction] = []

    def bearing(self, tx: Transaction, job: Job, file: File, document: Document) -> Bearing:
        return self.bearings(tx, job, [file], [document])[0]

    def bearings(
        self, tx: Transaction, job: Job, each_file: Sequence[File], documents: Sequence[Document]
    ) -> list[Bearing]:
        if (revision := corrections.revision(tx)) != self._revision:
            self._revision, self._standing = revision, corrections.standing(tx)
        return [self._on(tx, job, *pair) for pair in zip(each_file, documents, strict=True)]

    def _on(self, tx: Transaction, job: Job, file: File, document: Document) -> Bearing:
        revision = self._revision
        if not self._standing:
            return Bearing(revision)
        fields = {each.name: each for each in (*job.fields, *job.computed)}
        relevant = [each for each in self._standing if job.shares_field(each)]
        earlier = corrections.earlier_hashes(tx, file.path)
        own: dict[str, Correction] = {}
        for each in [c for c in relevant if _is_of(c, file)] + [c for c in relevant if c.sha256 in earlier]:
            own.setdefault(each.field, each)
        own = {name: each for name, each in own.items() if not _has_lapsed(each, own, job)}
        findings = {name: _finding(tx, each, fields[name], file, document) for name, each in own.items()}
        return Bearing(revision, own, findings, [each for each in relevant if each.field not in own])


def doubted(finding: Finding, correction: Correction, document: Document) -> Finding | None:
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
    place = lessons.place_of(correction.overlooked, text)
    quoted = [fact.span for fact in finding.facts if fact.span and fact.value is not None]
    if not place or any(span.start < place.end and span.end > place.start for span in quoted):
        return None
    missed = Fact(State.UNVERIFIED, span=place, reason=lessons.doubt(correction))
    if nothing:
        return Finding(None, (missed,))
    return replace(finding, facts=(*finding.facts, replace(missed, pointer=pointer_to(len(finding.value)))))


def _as_misread(finding: Finding, correction: Correction, text: str) -> Finding | None:
    if finding.value in (None, []) or not any(each in text for each in lessons.snippets(correction.misread)):
        return None
    alike = [
        fact.span is not None
        and lessons.may_be_from(fact.span.of(text), correction.misread)
        and lessons.is_among(lessons.sentence_around(fact.span, text).of(text), correction.misread)
        for fact in finding.facts
    ]
    facts = [
        replace(f, confidence=_DOUBTED, reason=lessons.doubt(correction)) if same else f
        for f, same in zip(finding.facts, alike, strict=True)
    ]
    return replace(finding, facts=tuple(facts)) if any(alike) else None


def _has_lapsed(said: Correction, own: Mapping[str, Correction], job: Job) -> bool:
    """To confirm a value that was worked out from another is not to keep it once that other is corrected."""
    if said.kind != "confirmation" or said.was != as_json(said.finding.value):
        return False
    inputs = [*DEPENDS_ON.get(said.field, ())]
    if any(fact.state is State.DERIVED for fact in said.finding.facts):
        inputs += _DERIVED_FROM.get(said.field, ())
    if any(each.name == said.field for each in job.computed):
        inputs = [*own]
    later = [own[name] for name in inputs if name in own and own[name].id > said.id]
    return any(each.was != as_json(each.finding.value) and each.kind == "correction" for each in later)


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
        return Finding.of(Fact(State.CONFLICTING, said.value, reason=reason, origin=correction.kind))
    if correction.text_sha == file.text_sha:
        return said
    # The same bytes, by another reader: the value stands, and its quote is looked for again.
    old_text, locator = files.load_text(tx, correction.text_sha), Locator(document.text)
    moved = [replace(fact, span=fact.span and locator.locate(fact.span.of(old_text))) for fact in said.facts]
    quoteless = [
        replace(f, state=State.DERIVED) if f.state is State.FOUND and not f.span else f for f in moved
    ]
    return replace(said, facts=tuple(quoteless))
