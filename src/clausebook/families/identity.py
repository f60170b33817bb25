"""What a file is linked by: its parties, title, dates and numbers, and the keys that it is looked up by."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import combinations

from clausebook.families.amendment import Kind, Recital
from clausebook.families.names import companies_in, name_of, same_party
from clausebook.families.recitals import references_in
from clausebook.families.wording import one_line, sentences_of
from clausebook.text.dates import days_in
from clausebook.text.normalise import fold

PREAMBLE = 1200
"""A contract gives its own date and number within this many characters, or beside its signatures."""
_MOST_NAMES = 8
_OF_AN_EARLIER_ONE = re.compile(
    r"^(?!.*\bis (?:made|entered|dated|effective)).*(?:supersede|replaces|previously|(?:are|were) parties to"
    r"|entered into an? )"
    r"|取代|鉴于"
)
_MOST_DAYS = 6
BY_DAY = "on "
"""Starts a key that is a day, with one party or none. It is the last resort, for a name that was misread."""


@dataclass(frozen=True)
class Identity:
    """All that a file is linked by."""

    path: str
    text_sha: str
    sha256: str = ""
    title: str | None = None
    day: date | None = None
    parties: tuple[str, ...] = ()
    preamble: str = ""
    closing: str = ""
    recital: Recital | None = None
    """None for a contract in its own right."""
    linked_to: tuple[str, ...] = ()
    """The hashes of the file that a person gave as its base."""

    @property
    def amends(self) -> bool:
        return self.recital is not None and self.recital.kind is not Kind.RELATED

    @property
    def is_related(self) -> bool:
        return self.recital is not None and self.recital.kind is Kind.RELATED

    @property
    def stands_alone(self) -> bool:
        """Whether it has terms of its own, for an amendment to change."""
        return self.recital is None or self.recital.kind in (Kind.RELATED, Kind.RESTATEMENT)

    def without_text(self) -> "Identity":
        """What is still needed once it has been linked."""
        recital = self.recital and replace(self.recital, text="", heading="")
        return replace(self, preamble="", closing="", recital=recital)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """An amendment also goes by the former names and the earlier parties that it mentions."""
        text = self.recital.text if self.recital else one_line(self.preamble) if len(self.parties) < 2 else ""
        others = [name for name in companies_in(text) if not is_among(name, self.parties)]
        return (*self.parties, *others)[:_MOST_NAMES]

    @cached_property
    def letters(self) -> str:
        return re.sub(r"\W|\b(?:the|and)\b", "", fold(self.recital.text if self.recital else self.preamble))

    @cached_property
    def references(self) -> set[str]:
        return set(references_in(one_line(self.preamble[: PREAMBLE // 2]))[:2])

    @cached_property
    def days(self) -> set[date]:
        """Any day by which another document may recite it."""
        if self.recital and self.stands_alone and self.day:
            return {self.day} | days_in(self.preamble) - set(self.recital.days)
        said = (each for text in (self.preamble, self.closing) for each in sentences_of(text))
        own = " ".join(each.text for each in said if not _OF_AN_EARLIER_ONE.search(each.low))
        return days_in(own) | ({self.day} if self.day else set())

    @cached_property
    def keys(self) -> set[str]:
        stems = sorted({name_of(name).stem for name in self.names} - {""})
        # A contract is as often recited by the day on which it was signed as by that on which it took effect.
        days = {*filter(None, [self.day]), *sorted(days_in(self.preamble[: PREAMBLE // 2]))[:2]}
        references, own_days = self.references, {*days} if self.stands_alone else set()
        if self.recital:
            own_days |= set(self.recital.days[:1])
            days |= set(self.recital.days[:_MOST_DAYS] or sorted(days_in(self.recital.text))[:_MOST_DAYS])
            references = references | set(self.recital.references)
        return {
            *map(" ".join, combinations(stems, 2)),
            *(f"{BY_DAY}{day} {stem}" for stem in stems for day in days),
            *(f"{BY_DAY}{day}" for day in own_days),
            *(f"#{reference}" for reference in references),
            *filter(None, (self.text_sha, self.sha256, *self.linked_to)),
        }


def is_among(name: str, others: Iterable[str]) -> bool:
    return any(same_party(name, other) for other in others)
