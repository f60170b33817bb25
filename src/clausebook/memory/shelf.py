"""The recall channel: the current notes and corrections, held ready to be filtered and ranked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from clausebook.memory.archive import RECALLED, Aliases
from clausebook.memory.matching import Matcher, Progress, Slices, quietly
from clausebook.memory.slices import key_of, slices
from clausebook.memory.statements import statement
from clausebook.memory.topics import take_topics
from clausebook.memory.words import WordIndex, codes, terms
from clausebook.store.memory.entries import Author, Entry, Source

FLOOR = 0.35
HALF_LIFE_DAYS = 180
_AGE_WEIGHT = 0.15
_CONFIDENCE_WEIGHT = 0.2
_GUESS = 0.85
"""What a model's entry is worth beside a person's."""
_OTHER_MATTER = 0.6
"""What an entry is worth that names another party, or another topic, than the query does."""
_CANDIDATES = 24
_TOPIC_WEIGHT = 1.5


@dataclass(frozen=True)
class Filter:
    collections: Collection[str]
    scopes: Collection[str | None] | None = None
    author: Author | str | None = None
    source: Source | str | None = None
    run_id: int | None = None
    since: datetime | None = None
    min_confidence: float = 0.0


class Shelf:
    def __init__(self, entries: Sequence[Entry], aliases: Aliases) -> None:
        self.entries = [entry for entry in entries if entry.collection in RECALLED]
        self._aliases = aliases
        cut = [[span.of(entry.text) for span in slices(entry.text)] for entry in self.entries]
        self._owners = np.repeat(np.arange(len(cut)), [*map(len, cut)])
        texts = [text for pieces in cut for text in pieces]
        words = WordIndex.of([np.array([*self._codes(text)], np.uint32) for text in texts])
        keys = np.array([*map(key_of, texts)], np.int64)
        self.slices = Slices(keys, words, lambda rows: [texts[row] for row in rows])
        self._expiry = np.array([e.expires_at or datetime.max for e in self.entries], "datetime64[us]")
        self._chosen: tuple[Filter, NDArray[np.bool_]] | None = None

    def ranked(
        self,
        matcher: Matcher,
        query: str,
        among: Filter,
        now: datetime,
        limit: int,
        floor: float = FLOOR,
        progress: Progress = quietly,
    ) -> Iterator[Entry]:
        """Best first. Of two in conflict, the person's or else the newer leads, and the other follows it."""
        allowed = (self._passing(among) & (self._expiry > np.datetime64(now)))[self._owners]
        if not allowed.any():
            return
        matcher.cover(self.slices)
        vector = matcher.vector_of(query)
        if vector is not None and (waiting := allowed & matcher.unembedded()).any():
            matcher.embed(np.flatnonzero(waiting), progress)
        rows, relevance = matcher.match(self._codes(query), vector, allowed, _CANDIDATES + 2 * limit)
        best: dict[int, float] = {}
        for owner, score in zip(self._owners[rows].tolist(), relevance.tolist(), strict=True):
            best[owner] = max(score, best.get(owner, 0))
        weighed = self._weighed(query, [(self.entries[owner], score) for owner, score in best.items()])
        scored = [(entry, score * standing(entry, now)) for entry, score in weighed if score >= floor]
        scored.sort(key=lambda pair: (-pair[1], -pair[0].id))
        left = {entry.id: (entry, score) for entry, score in scored}
        for entry, _ in scored:
            if entry.id in left:
                group = [left.pop(id_) for id_ in (entry.id, *entry.conflicts) if id_ in left]
                group.sort(key=lambda pair: authority(pair[0]), reverse=True)
                yield from (replace(each, score=round(score, 3)) for each, score in group)

    def _weighed(self, query: str, found: Sequence[tuple[Entry, float]]) -> Iterator[tuple[Entry, float]]:
        """An embedder hardly tells one company from another, or one period of days from another."""
        asked = self._aliases.resolve(query)
        topics, words = take_topics(asked)[0], set(terms(asked))
        said = [statement(self._aliases.resolve(entry.text)) for entry, _ in found]
        named = [bool(each.party) and words.issuperset(terms(each.party)) for each in said]
        for (entry, score), each, is_named in zip(found, said, named, strict=True):
            other_party = any(named) and not is_named and bool(each.party)
            other_topic = bool(topics and each.topics and not topics & each.topics)
            yield entry, score * _OTHER_MATTER ** (other_party + other_topic)

    def _codes(self, text: str) -> dict[int, float]:
        """With aliases resolved and topics named, so that words alone cross between the languages."""
        resolved = self._aliases.resolve(text)
        found = codes(terms(resolved)) | (codes(terms(text)) if resolved != text else {})
        for topic in take_topics(text)[0]:
            found |= dict.fromkeys(codes([f"#{topic}"]), _TOPIC_WEIGHT)
        return found

    def _passing(self, among: Filter) -> NDArray[np.bool_]:
        if self._chosen is None or self._chosen[0] != among:
            self._chosen = among, np.array([_passes(entry, among) for entry in self.entries], bool)
        return self._chosen[1]


def standing(entry: Entry, now: datetime) -> float:
    """What age, confidence and authorship leave of an entry's relevance."""
    days = max(0.0, (now - entry.affirmed_at).total_seconds() / 86_400)
    fresh: float = 1 - _AGE_WEIGHT * (1 - 0.5 ** (days / HALF_LIFE_DAYS))
    sure = 1 - _CONFIDENCE_WEIGHT * (1 - entry.confidence)
    return fresh * sure * (1 if entry.author is Author.PERSON else _GUESS)


def authority(entry: Entry) -> tuple[bool, datetime, int]:
    return entry.author is Author.PERSON, entry.affirmed_at, entry.id


def _passes(entry: Entry, among: Filter) -> bool:
    return (
        entry.collection in among.collections
        and (among.scopes is None or entry.scope in among.scopes)
        and among.author in (None, entry.author)
        and among.source in (None, entry.source)
        and among.run_id in (None, entry.run_id)
        and (among.since is None or entry.affirmed_at >= among.since)
        and entry.confidence >= among.min_confidence
    )
