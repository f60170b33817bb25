"""The model engine: any schema, any provider."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.extractors.engine import Desk, Field, Preferences, Task
from clausebook.extractors.model.reading import Reading
from clausebook.extractors.model.request import Layout
from clausebook.extractors.state_block import Pinned
from clausebook.facts import Convention, Finding, Span, State
from clausebook.messages import Window

REVISION = 1
"""Raise this when a change to prompts or grounding would alter results. Stored ones become stale."""

_NAMES_PARTY_B = re.compile(r"乙\s*方|\bparty\s+b\b", re.IGNORECASE)
_GUESS = 0.4


@dataclass(frozen=True)
class ModelEngine:
    name: str
    endpoint: str | None
    window: Callable[[], Window]
    """Asked only when there is work, since looking a model up means importing litellm."""
    preferences: Preferences
    paid = True

    @property
    def identity(self) -> str:
        return digest("model", self.name, self.endpoint)

    def context(self, field: Field, conventions: Sequence[Convention]) -> str:
        own_parties = self.preferences.own_parties if field.name == "party_b" else ()
        date_order = (
            self.preferences.date_order if '"date' in str(field.definition).replace("'", '"') else None
        )
        pinned = sorted(convention.text for convention in conventions if convention.covers(field.name))
        return digest(REVISION, pinned, own_parties, date_order)

    def check(self, task: Task) -> None:
        self._layout(task).check()

    def extract(self, document: Document, task: Task, desk: Desk) -> dict[str, Finding]:
        reading = Reading(document, task, self._layout(task), self.preferences, desk)
        if task.excerpts:
            findings = reading.read(task.excerpts, State.NOT_FOUND)
        else:
            findings = reading.read((Span(0, len(document.text)),), State.NOT_STATED)
        if "party_b" in findings and not (
            self.preferences.own_parties or _NAMES_PARTY_B.search(document.text)
        ):
            findings["party_b"] = _as_a_guess(findings["party_b"])
        return findings

    def _layout(self, task: Task) -> Layout:
        return Layout(
            self.window(), Pinned(task.fields, task.conventions, task.goal, self.preferences.own_parties)
        )


def _as_a_guess(party_b: Finding) -> Finding:
    reason = "The contract does not say who party B is. Set own_parties to settle it."
    facts = [replace(f, confidence=_GUESS, reason=reason) if f.state.supported else f for f in party_b.facts]
    return replace(party_b, facts=tuple(facts))
