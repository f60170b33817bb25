"""Makes a record from findings. It is valid or absent, and never patched up to be valid."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from clausebook.documents.document import Document
from clausebook.extractors import contradictions, validation
from clausebook.extractors.fields import conform
from clausebook.extractors.playbook.rules import SEVERITIES, rules_in_words
from clausebook.extractors.schema import Schema
from clausebook.facts import BY_A_PERSON, Fact, Finding, Json, Span, State, Status, pointer_to
from clausebook.job import Job
from clausebook.store.results import PlacedFact, Result
from clausebook.text.passages import item_at

_OCR_DISCOUNT = 0.85
_MOST_REASONS = 3
_MOST_FIELDS_NAMED = 5
_NOT_FILLED_IN = Finding.of(
    Fact(State.NOT_FOUND, reason="Only people fill this in, and nobody has.", origin="nobody")
)


@dataclass(frozen=True)
class Settled:
    """A document's findings with the corrections applied."""

    findings: dict[str, Finding]
    doubted: list[str]
    """Fields that read a clause as a corrected contract once did."""
    waits_for_a_run: bool
    """A field that depends on a corrected value is still to be read again, so the next run must not skip it."""


def result_of(job: Job, document: Document, settled: Settled) -> Result:
    read = {name: _for_this_reading(each, document) for name, each in settled.findings.items()}
    findings = assessed(job, document, contradictions.flagged(read, document.text))
    record, problem = _record(job.schema, findings)
    own = {field.name: findings[field.name] for field in job.schema.fields}
    facts = [_place(name, fact, document) for name, finding in own.items() for fact in finding.facts]
    # A playbook input is no field of the schema, but its failure is the document's.
    failed = {name: finding for name, finding in findings.items() if finding.failed}
    unresolved = {name: finding for name, finding in own.items() if finding.unresolved}
    # The playbook fails because its inputs did, so they tell the cause.
    causes = {name: finding for name, finding in failed.items() if name in read} or failed
    reasons = [*_reasons(causes or unresolved), *([problem] if problem and not failed else [])]
    if doubted := [name for name in settled.doubted if name in own and name not in unresolved]:
        reasons.append(f"{', '.join(doubted)}: the same reading was corrected in another contract.")
    if document.unread_pages:
        reasons.append(f"{len(document.unread_pages)} of its pages could not be read.")
    status = Status.FAILED if failed else Status.NEEDS_REVIEW if reasons else Status.DONE
    values = {name: finding.value for name, finding in own.items()}
    return Result(status, " ".join(reasons) or None, record, values, list(unresolved), facts)


def assessed(job: Job, document: Document, findings: Mapping[str, Finding]) -> dict[str, Finding]:
    """The findings, with the playbook's for those of its fields that no person has set."""
    findings = {field.name: _NOT_FILLED_IN for field in job.by_people} | dict(findings)
    if not job.computed:
        return dict(findings)
    computed = job.playbook.assess(document, findings, job.settings.own_parties)
    if "risks" in findings and not findings["risks"].unresolved:
        if any(field.name == "risks" for field in job.computed):
            findings["risks"] = _as_now(findings["risks"], computed["risks"])
        computed["risk_level"] = _level_of(findings["risks"])
    return {field.name: conform(computed[field.name], field) for field in job.computed} | dict(findings)


def _as_now(corrected: Finding, computed: Finding) -> Finding:
    """The risks that a person left alone go on following the playbook, and the user's side."""
    now = {fact.value["rule"]: fact for fact in computed.facts if fact.value}
    if not all(
        isinstance(fact.value, dict) and {"rule", "severity", "reason"} == fact.value.keys()
        for fact in corrected.facts
    ):
        return corrected
    kept = (fact if fact.origin in BY_A_PERSON else now.get(fact.value["rule"]) for fact in corrected.facts)
    return Finding.of_items(filter(None, kept), State.NOT_STATED)


def _level_of(risks: Finding) -> Finding:
    given = [risk["severity"] for risk in risks.value or () if isinstance(risk, dict) and "severity" in risk]
    if len(given) < len(risks.value or ()):
        return Finding.absent(State.UNVERIFIED, "The corrected risks have no severities.")
    level = max(given, key=SEVERITIES.index, default=SEVERITIES[0])
    behind = [str(risk.get("rule")) for risk in risks.value or () if risk["severity"] == level]
    reason = f"{rules_in_words(behind)} A person has corrected the risks."
    return Finding.of(Fact(State.DERIVED, level, reason=reason))


def _for_this_reading(finding: Finding, document: Document) -> Finding:
    """Allows for this file's unread pages and OCR, which a checkpoint, shared by equal texts, knows nothing of."""

    def adjusted(fact: Fact) -> Fact:
        if fact.state is State.NOT_STATED and document.unread_pages:
            return replace(fact, state=State.NOT_FOUND)
        is_misreadable = fact.span and document.is_from_ocr(fact.span.start, fact.span.end)
        if is_misreadable and fact.confidence and fact.origin not in BY_A_PERSON:
            return replace(fact, confidence=round(fact.confidence * _OCR_DISCOUNT, 3))
        return fact

    return replace(finding, facts=tuple(map(adjusted, finding.facts)))


def _record(schema: Schema, findings: Mapping[str, Finding]) -> tuple[Json, str | None]:
    record: dict[str, Json] = {}
    lacking = []
    for field in schema.fields:
        value = findings[field.name].value
        if value is not None or validation.allows(field.definition, None):
            record[field.name] = value
        elif field.required:
            lacking.append(field.name)
    if lacking:
        return None, f"There is no record: the schema requires {', '.join(lacking)}, with no supported value."
    # An optional field with nothing to say may be null, empty or left out. A rule across fields can tell them apart.
    spare = {
        field.name for field in schema.fields if not field.required and record.get(field.name) in (None, [])
    }
    if not (problem := validation.problem_with(schema.definition, record)):
        return record, None
    leaner = {name: value for name, value in record.items() if name not in spare}
    if validation.allows(schema.definition, leaner):
        return leaner, None
    return None, f"There is no record: the values break a rule of the schema ({problem})."


def _reasons(unresolved: Mapping[str, Finding]) -> list[str]:
    fields_by_reason: dict[tuple[State, str], list[str]] = {}
    for name, finding in unresolved.items():
        fact = next(fact for fact in finding.facts if fact.state.unresolved)
        fields_by_reason.setdefault((fact.state, fact.reason or ""), []).append(name)
    reasons = [_reason(*why, names) for why, names in fields_by_reason.items()]
    return reasons[:_MOST_REASONS] + (["See facts for the rest."] if len(reasons) > _MOST_REASONS else [])


def _reason(state: State, reason: str, fields: list[str]) -> str:
    """The cause of a failure comes first, since it is seldom the fields' own."""
    named = ", ".join(fields[:_MOST_FIELDS_NAMED])
    if len(fields) > _MOST_FIELDS_NAMED:
        named += f" and {len(fields) - _MOST_FIELDS_NAMED} more"
    return (f"{reason} Failed: {named}." if state is State.FAILED else f"{named}: {state}. {reason}").strip()


def _place(field: str, fact: Fact, document: Document) -> PlacedFact:
    origin = fact.origin or "playbook"
    pointer = pointer_to(field) + fact.pointer
    placed = PlacedFact(
        field,
        pointer,
        fact.value,
        fact.state,
        origin,
        confidence=fact.confidence,
        reason=fact.reason,
        details=fact.details,
    )
    if fact.span is None:
        return placed
    start, end = fact.span
    page, clause = (
        document.page_at(start),
        item_at(document.text, _own_start(fact.value, fact.span, document.text)),
    )
    return replace(
        placed, quote=fact.span.of(document.text), page=page, clause=clause, char_start=start, char_end=end
    )


def _own_start(value: Json, quote: Span, text: str) -> int:
    """Where a list item's own words start. Its quote may start at the lead-in, which has another number."""
    words = value.get("text") if isinstance(value, dict) else None
    at = text.rfind(words, *quote) if isinstance(words, str) and words else -1
    return max(at, quote.start)
