"""What a query asks for, and how well a note answers it. An embedder sees only that they are alike."""

from dataclasses import dataclass
from typing import Self

from clausebook.memory.archive import NOTES
from clausebook.memory.topics import take_topics, whole_words
from clausebook.memory.units import asked_for
from clausebook.store.memory.entries import Entry

_WHAT = whole_words(r"what|which|什么|哪")
_OF_THE_PAST = whole_words(r"did|was|were|happened|last time|上次|曾|了[吗没]")
# What is left of a note's relevance when it has:
_OTHER_TOPIC = 0.5
_NO_TOPIC = 0.8
_UNASKED_TOPIC = 0.7
_OTHER_UNIT = 0.5
_NO_VALUE = 0.7
_AN_EVENT = 0.7


@dataclass(frozen=True)
class Question:
    topics: frozenset[str]
    units: frozenset[str]
    """The kinds of value that would answer it, if it says."""
    for_a_value: bool
    of_the_past: bool

    @classmethod
    def of(cls, query: str) -> Self:
        topics, units = take_topics(query)[0], asked_for(query)
        return cls(
            topics, units, bool(topics or units or _WHAT.search(query)), bool(_OF_THE_PAST.search(query))
        )

    def fit(self, entry: Entry, relevance: float, of_the_party: bool) -> float:
        if self.topics.intersection(entry.topics):
            relevance = 1 - (1 - relevance) / 2
        elif self.topics:
            # To an embedder, a payment term and a notice period are both some number of days.
            relevance *= _OTHER_TOPIC if entry.topics else _NO_TOPIC
        elif entry.topics and self.for_a_value and of_the_party:
            # A question about a known topic would most likely have named it.
            relevance *= _UNASKED_TOPIC
        return relevance * (
            self._as_an_answer(entry) if self.for_a_value and entry.collection == NOTES else 1
        )

    def _as_an_answer(self, entry: Entry) -> float:
        """A standing length of time answers "how long?" better than a remark on the same subject does."""
        if self.units:
            worth = _OTHER_UNIT if self.units.isdisjoint(entry.units) else 1
        else:
            worth = 1 if entry.units and (entry.topics or entry.units != ("name",)) else _NO_VALUE
        return worth * (_AN_EVENT if entry.event and not self.of_the_past else 1)
