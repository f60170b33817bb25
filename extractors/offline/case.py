"""What an offline rule is given: one document, and the passes over it that several rules share."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from clausebook.documents.document import Document
from clausebook.extractors.engine import Preferences
from clausebook.extractors.fields import spec_of
from clausebook.facts import Finding, Span
from clausebook.text.blanks import blanks
from clausebook.text.sentences import sentences

if TYPE_CHECKING:
    from clausebook.extractors.offline.any_field.reading import Learned

T = TypeVar("T")


class Case:
    """One document under extraction, with the work that its rules share."""

    def __init__(
        self,
        document: Document,
        preferences: Preferences | None = None,
        known: Mapping[str, Finding] | None = None,
        learned: "Mapping[str, Learned] | None" = None,
    ) -> None:
        self.document = document
        self.text = document.text
        self.preferences = preferences or Preferences()
        self.learned = learned or {}
        """What a user's examples taught, by field."""
        self._findings = dict(known or {})
        self._shared: dict[Callable[[Case], Any], Any] = {}

    def finding(self, field: str) -> Finding:
        """The finding for a field: the one already held, else what its rule gives."""
        if field not in self._findings:
            if (rule := spec_of(field).rule) is None:
                raise LookupError(f"{field} has no offline rule")
            self._findings[field] = rule(self)
        return self._findings[field]

    def assume(self, compute: Callable[["Case"], T], result: T) -> None:
        """Takes a result for that of `compute`, which then never runs."""
        self._shared[compute] = result

    def once(self, compute: Callable[["Case"], T]) -> T:
        """The result of `compute` for this document, worked out on first use."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return cast(T, self._shared[compute])


def all_sentences(case: Case) -> list[Span]:
    return sentences(case.text)


def all_blanks(case: Case) -> list[Span]:
    return blanks(case.text)
