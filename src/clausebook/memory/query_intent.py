"""What a query asks for, and how well a note answers it. An embedder sees only that they are alike."""

from dataclasses import dataclass
from typing import Self

from clausebook.memory.glossary import NOTES
from clausebook.memory.note_parser import without_filler
from clausebook.memory.topics import suggested_by, take_topics, whole_words, without_usual
from clausebook.search.keyword_index import terms
from clausebook.store.memory import Entry

_ASKS = (
    ({"time", "date", "frequency"}, r"how (?:long|soon|fast|quickly|often|many (?:hour|day|week|month|year)s)"
        r"|多久|多长|(?:多少|几)个?(?:小时|[天日周月年])"),
    ({"money"}, r"多少钱"),
    ({"time", "share", "money", "number"}, r"how (?:much|many|big|large|high)|多少|多大|多高"),
    ({"name"}, r"who|whom|谁|哪位"),
)  # fmt: skip
_QUESTIONS = [(frozenset(units), whole_words(pattern)) for units, pattern in _ASKS]
_ASKING = whole_words(r"what|which|do|does|什么|[吗呢?？]")
_WHAT = whole_words(r"what|which|什么|哪")
_OF_THE_PAST = whole_words(r"did|was|were|happened|last time|上次|曾|了[吗没]")
# The share of the doubt about a note that goes when it has the question's topic:
_NAMED_TOPIC = 0.5
_HINTED_TOPIC = 0.2
# What is left of a note's relevance when it has:
_OTHER_TOPIC = 0.5
_NO_TOPIC = 0.8
_UNASKED_TOPIC = 0.7
_OTHER_UNIT = 0.5
_NO_VALUE = 0.7
_AN_EVENT = 0.7


@dataclass(frozen=True)
class QueryIntent:
    topics: frozenset[str]
    sure: bool
    """It names its topics, or has nothing but hints of them. "What do we pay for crates?" does neither."""
    units: frozenset[str]
    """The kinds of value that would answer it, if it says."""
    for_a_value: bool
    of_the_past: bool

    @classmethod
    def of(cls, query: str) -> Self:
        units = _units_asked_for(query)
        topics, sure = take_topics(query, ())[0], True
        if not topics:
            topics, sure = _hinted(query, units)
        for_a_value = bool(topics or units or _WHAT.search(query))
        return cls(topics, sure, units, for_a_value, bool(_OF_THE_PAST.search(query)))

    def fit(self, entry: Entry, relevance: float, of_the_party: bool) -> float:
        if self.topics.intersection(entry.topics):
            relevance += (1 - relevance) * (_NAMED_TOPIC if self.sure else _HINTED_TOPIC)
        elif self.topics:
            # To an embedder, a payment term and a notice period are both some number of days.
            relevance *= _OTHER_TOPIC if entry.topics else (_NO_TOPIC if self.sure else 1)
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


def without_asking(question: str) -> str:
    for _, pattern in _QUESTIONS:
        question = pattern.sub(" ", question)
    return _ASKING.sub(" ", question)


def _units_asked_for(question: str) -> frozenset[str]:
    """The units that an answer may have. Empty if the question does not say."""
    return next((units for units, pattern in _QUESTIONS if pattern.search(question)), frozenset())


def _hinted(query: str, units: frozenset[str]) -> tuple[frozenset[str], bool]:
    """Of the topics that a query hints at, those that account for most of its words, and whether for all."""
    asked = without_asking(query)
    left = {
        topic: len(terms(without_filler(without_usual(asked, [topic]))))
        for topic in suggested_by(query, units or None)
    }
    fewest = min(left.values(), default=0)
    return frozenset(topic for topic in left if left[topic] == fewest), not fewest
