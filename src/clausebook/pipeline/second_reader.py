"""Has the offline engine read the key terms too, for nothing, and marks where it and the model differ."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field, Recalled, Task
from clausebook.extractors.fields import is_built_in
from clausebook.extractors.grounding.locate import letters_and_digits
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.extractors.offline.parties.roles import is_short_name
from clausebook.extractors.offline.ranker import same
from clausebook.facts import REVIEW_BELOW, Fact, Finding, Json, State
from clausebook.job import preferences, ships_with_clausebook
from clausebook.process_pool import WorkerLostError
from clausebook.store.database import as_json

if TYPE_CHECKING:
    from clausebook.pipeline.run import Run

_COMPARED = (
    *("effective_date", "expiry_date", "term", "renewal_term", "notice_period", "termination_notice"),
    *("governing_law", "contract_value"),
)
_SURE_AGAINST_SILENCE = 0.9
_CONFIDENCE = 0.4
_LONGEST_QUOTE = 200


def compared(
    run: "Run",
    document: Document,
    fields: Sequence[Field],
    found: Mapping[str, Finding],
    shown: Sequence[Recalled],
) -> dict[str, Finding]:
    """The model's findings. Its values stand, but for a short name given as a role: only their doubt may change."""
    if any(f.name == "parties" and ships_with_clausebook(f) for f in fields):
        found = {**found, "parties": _with_true_roles(found["parties"])}
    job = run.job
    # The offline engine knows nothing of a convention, or of a correction that the model was shown.
    told = {each.field for each in job.conventions} | {each.field for each in shown if each.correction}
    wanted = [f for f in fields if f.name in _COMPARED and f.name not in told and is_built_in(f)]
    if not wanted:
        return dict(found)
    extract = OfflineEngine(preferences(job.settings)).extract
    try:
        second = run.pools.processes.call(
            extract, document, Task(wanted), timeout=job.read_options.max_seconds
        )
    except WorkerLostError:
        return dict(found)  # What was paid for must not be lost with it.
    return dict(found) | {
        name: _checked(name, found[name], each.facts[0], document.text) for name, each in second.items()
    }


def _with_true_roles(parties: Finding) -> Finding:
    def checked(party: Json) -> Json:
        named = isinstance(party, dict) and all(isinstance(party.get(key), str) for key in ("name", "role"))
        return party | {"role": None} if named and is_short_name(party["role"], party["name"]) else party

    facts = tuple(replace(fact, value=checked(fact.value)) for fact in parties.facts)
    return Finding(parties.value and list(map(checked, parties.value)), facts)


def _checked(name: str, first: Finding, second: Fact, text: str) -> Finding:
    fact, sure = first.facts[0], second.confidence or 0.0
    silent = fact.state in (State.NOT_STATED, State.NOT_FOUND)
    if silent and second.state is State.REDACTED:
        return Finding.of(second)
    if not (second.state.supported and second.span and sure >= REVIEW_BELOW):
        return first
    quote = " ".join(second.span.of(text).split())[:_LONGEST_QUOTE]
    reason = f"The offline engine reads {as_json(second.value)}, from “{quote}”"
    # A model is not asked to work out what the contract does not state.
    if silent and second.state is State.FOUND and sure >= _SURE_AGAINST_SILENCE:
        return Finding.of(replace(fact, span=second.span, confidence=_CONFIDENCE, reason=reason))
    if first.value is None or _agree(name, first.value, second):
        return first
    doubted = (
        replace(f, confidence=_CONFIDENCE, reason=reason) if f.state.supported else f for f in first.facts
    )
    return replace(first, facts=tuple(doubted))


def _agree(name: str, value: Json, second: Fact) -> bool:
    if name == "governing_law":
        # "State of New York", "PRC law" and "German" are other names, and not other laws.
        ours, theirs = letters_and_digits(second.value), letters_and_digits(value)
        return ours in theirs or theirs in ours or second.state is State.DERIVED
    if name == "expiry_date" and second.state is State.DERIVED and value[:4].isdecimal() and len(value) == 10:
        return abs(date.fromisoformat(value) - date.fromisoformat(second.value)).days <= 1
    return same(value) == same(second.value)
