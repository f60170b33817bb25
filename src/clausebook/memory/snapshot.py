"""Memory as it stood when a run began, so that a contract's result does not depend on its place in the batch."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from clausebook.facts import Convention
from clausebook.memory.glossary import CORRECTIONS, NOTES, Aliases, applying, mentions, searchable
from clausebook.memory.ranking import Filter, RecallIndex, authority, released, weight_of
from clausebook.memory.redaction import mask
from clausebook.search.embedder import Meaning
from clausebook.search.hybrid import Matcher
from clausebook.search.keyword_index import likeness, terms, wording
from clausebook.store.memory import Author, Entry

ALIKE = 0.55
"""Passages with this much `likeness` are one clause, filled in or edited differently."""
_WORTH_EMBEDDING = 0.35
_SAME_MEANING = 0.9
_MOST_EMBEDDED = 3
_NOTE_FLOOR = 0.5
_MOST_NOTES = 5


@dataclass(frozen=True)
class Example:
    entry: Entry
    passage: int
    """Which of the contract's passages is like the corrected one."""
    likeness: float


class MemorySnapshot:
    """Safe to call from many threads. It never opens the database, and never downloads."""

    def __init__(
        self,
        entries: Sequence[Entry],
        superseded: Sequence[Entry],
        now: datetime,
        meaning: Meaning,
        index: Path,
        tokens: int,
    ) -> None:
        self._entries = entries
        self._superseded = superseded
        self._now = now
        self._meaning = meaning
        self._matcher = Matcher(index, meaning)
        self._tokens = tokens
        self._aliases = Aliases(entries)
        self._corrections = [entry for entry in entries if entry.collection == CORRECTIONS]
        self._notes = [entry for entry in entries if entry.collection == NOTES]
        self._guard = threading.Lock()
        self._on_field: dict[tuple[str, str], dict[int, float]] = {}

    def __bool__(self) -> bool:
        return bool(self._entries)

    def examples_for(
        self,
        passages: Sequence[str],
        fields: Collection[str],
        *,
        limit: int = 3,
        keep: Callable[[Entry], bool] = lambda entry: True,
    ) -> list[Example]:
        """Corrections of these fields whose passage is like one of these, closest first.

        `keep` is asked before the best are taken. Each field gets one example before any gets two.
        """
        wanted = {n for n, entry in enumerate(self._corrections) if entry.scope in fields and keep(entry)}
        near = self._near(passages, wanted) if wanted else []
        near.sort(key=lambda example: (example.likeness, authority(example.entry)), reverse=True)
        found = [example for example in near if example.likeness >= ALIKE]
        doubtful = [example for example in near if example.likeness < ALIKE][:_MOST_EMBEDDED]
        if len(found) < limit:
            found += [example for example in doubtful if self._means_the_same(example, passages)]
        turns = [sum(e.entry.scope == each.entry.scope for e in found[:n]) for n, each in enumerate(found)]
        return [found[n] for n in sorted(sorted(range(len(found)), key=turns.__getitem__)[:limit])]

    def notes_for(
        self,
        text: str,
        fields: Collection[str] | Mapping[str, str],
        conventions: Sequence[Convention | str] = (),
        *,
        tokens: int | None = None,
    ) -> list[Entry]:
        """The exact entries that apply, then the notes that bear on this contract. `as_line` words them.

        `fields` are names, or names with their descriptions.
        """
        if len(self._entries) == len(self._corrections):
            return []
        whole = searchable(text)
        exact = [entry for entry in applying(self._entries, whole) if entry.scope in (None, *fields)]
        notes = self._bearing_on(whole, fields) if self._notes else []
        passed = [*released([*exact, *notes], conventions, self._tokens if tokens is None else tokens)]
        return passed[: sum(entry.collection != NOTES for entry in passed) + _MOST_NOTES]

    def _near(self, passages: Sequence[str], wanted: Collection[int]) -> list[Example]:
        postings, sizes = self._wordings
        closest: dict[int, tuple[float, int]] = {}
        for place, passage in enumerate(passages):
            own = wording(passage)
            shared = Counter(number for feature in own for number in postings.get(feature, ()))
            for number, count in shared.items():
                dice = 2 * count / (len(own) + sizes[number])
                if number in wanted and dice > closest.get(number, (_WORTH_EMBEDDING, 0))[0]:
                    closest[number] = dice, place
        # Corrections are stored masked. Only the few passages that come near are worth masking to match.
        return [
            Example(entry, place, round(max(dice, likeness(entry.text, mask(passages[place]))), 3))
            for entry, (dice, place) in ((self._corrections[n], pair) for n, pair in closest.items())
        ]

    @cached_property
    def _wordings(self) -> tuple[dict[str, list[int]], list[int]]:
        postings, sizes = defaultdict(list), []
        for number, entry in enumerate(self._corrections):
            sizes.append(len(features := wording(entry.text)))
            for feature in features:
                postings[feature].append(number)
        return postings, sizes

    def _means_the_same(self, example: Example, passages: Sequence[str]) -> bool:
        vectors = self._meaning.embed([example.entry.text, mask(passages[example.passage])])
        return vectors is not None and float(vectors[0] @ vectors[1]) >= _SAME_MEANING

    def _bearing_on(self, whole: str, fields: Collection[str] | Mapping[str, str]) -> list[Entry]:
        """A note on a party goes only to that party's contracts. Any other must bear on a field or the text."""
        on_fields, words = self._on_fields(fields), set(terms(whole))
        found = []
        for entry, party, own in self._read_notes:
            if entry.scope not in (None, *fields):
                continue
            if party and not any(mentions(whole, name) for name in self._aliases.names_of(party)):
                continue
            relevance = 1.0 if entry.scope else on_fields.get(entry.id, 0.0)
            if party:
                relevance = _NOTE_FLOOR + (1 - _NOTE_FLOOR) * relevance
            elif own and len(own & words) >= 0.75 * len(own):
                relevance = max(relevance, _NOTE_FLOOR)
            if relevance >= _NOTE_FLOOR:
                found.append(replace(entry, score=round(relevance * weight_of(entry, self._now), 3)))
        # A guess that a person's note contradicts is left out. Two people's notes may both be true.
        vouched = {entry.id for entry in found if entry.author is Author.PERSON}
        found = [entry for entry in found if entry.id in vouched or vouched.isdisjoint(entry.conflicts)]
        return sorted(found, key=lambda entry: (entry.score, entry.id), reverse=True)

    @cached_property
    def _read_notes(self) -> list[tuple[Entry, str, set[str]]]:
        return [(e, e.party, set(terms(e.text))) for e in self._notes]

    def _on_fields(self, fields: Collection[str] | Mapping[str, str]) -> dict[int, float]:
        """How near each note is to any of the fields. Worked out once a run, as it is the same for all contracts."""
        nearest: dict[int, float] = {}
        for name in fields:
            key = name, fields[name] if isinstance(fields, Mapping) else ""
            with self._guard:
                if key not in self._on_field:
                    queries = filter(None, (name.replace("_", " "), key[1]))
                    among = Filter((NOTES,))
                    ranked = (
                        self._recall_index.ranked(self._matcher, q, among, self._now, 50) for q in queries
                    )
                    found = sorted((entry.score or 0, entry.id) for each in ranked for entry in each)
                    self._on_field[key] = {id_: score for score, id_ in found}
            for id_, score in self._on_field[key].items():
                nearest[id_] = max(score, nearest.get(id_, 0))
        return nearest

    @cached_property
    def _recall_index(self) -> RecallIndex:
        return RecallIndex(self._entries, self._superseded, self._aliases)
