"""Recall: filters the current notes and corrections, ranks them, and fits them into a budget."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from clausebook.facts import Convention
from clausebook.llm.tokens import estimate_tokens
from clausebook.memory.glossary import (
    ALIASES,
    CORRECTIONS,
    NOBODY,
    NOTES,
    RECALLED,
    Aliases,
    Parties,
    as_line,
    as_shown,
)
from clausebook.memory.note_parser import matter_of
from clausebook.memory.query_intent import QueryIntent, without_asking
from clausebook.memory.supersession import contradicts
from clausebook.memory.topics import TOPICS
from clausebook.search.hybrid import Matcher, Progress, Slices, key_of, quietly, slices
from clausebook.search.keyword_index import WordIndex, codes, terms
from clausebook.store.memory import Author, Entry, Source

FLOOR = 0.35
_HALF_LIFE_DAYS = 180
_AGE_WEIGHT = 0.15
_CONFIDENCE_WEIGHT = 0.2
_MODEL_WEIGHT = 0.85
"""What a model's entry is worth beside a person's."""
_NAMED = 0.36
"""The relevance that the party's name alone gives."""
_UNNAMED = 0.8
"""What a general note is worth when the query names a party."""
_NEAR = 0.45
_ANSWERED = 0.6
_NEARLY_AS_GOOD = 0.6
_PASSED_OVER = 0.5
_MOST_WEIGHED = 200
_CANDIDATES = 24
_TOPIC_WEIGHT = 1.5
_NO_OWNER = -1
_MOST_EARLIER = 4
_LONGEST_EARLIER = 200


@dataclass(frozen=True)
class Filter:
    collections: Collection[str]
    scopes: Collection[str | None] | None = None
    author: Author | str | None = None
    source: Source | str | None = None
    run_id: int | None = None
    since: datetime | None = None
    min_confidence: float = 0.0


class RecallIndex:
    """The current notes and corrections, ready to be ranked.

    A name outweighs all else in an embedding, and one company's is much like another's. So the party
    that a query names is matched exactly, and that party's notes are compared with the name left out of both.
    """

    def __init__(self, entries: Sequence[Entry], superseded: Sequence[Entry], aliases: Aliases) -> None:
        self.entries = [entry for entry in entries if entry.collection in RECALLED]
        self._aliases = aliases
        self._parties = Parties((entry.party for entry in self.entries), aliases)
        texts: list[str] = []
        embedded: list[str] = []
        matter = cache(matter_of)
        rows: list[tuple[int, int, bool]] = []
        for owner, entry in enumerate(self.entries):
            whole = [span.of(entry.text) for span in slices(entry.text)]
            nameless = [aliases.without(entry.party, text) or text for text in whole] if entry.party else []
            if entry.collection == NOTES and entry.subject and not entry.party:
                whole.append(entry.subject)
            texts += whole + nameless
            # Values are not embedded, or all notes with a figure would be alike. Keywords still find them.
            embedded += whole + [(entry.units and matter(text)) or text for text in nameless]
            party = self._parties.number_of(entry.party)
            rows += [(owner, party, False)] * len(whole) + [(owner, party, True)] * len(nameless)
        topics = [self.entries[owner].topics for owner, _, _ in rows]
        # These rows come last, and have no one owner. They are never searched, only scored for a party's notes.
        self._wordings, self._first_wording = _OtherWordings(self.entries, superseded, aliases), len(rows)
        texts += self._wordings.texts
        embedded += self._wordings.texts
        topics += [()] * len(self._wordings.texts)
        rows += [(_NO_OWNER, NOBODY, True)] * len(self._wordings.texts)
        self._owners, self._party_of, nameless_rows = np.array(rows, np.int64).reshape(-1, 3).T.copy()
        self._nameless, self._shared = nameless_rows.astype(bool), self._owners == _NO_OWNER
        coded = cache(lambda text, its_topics: np.array([*_codes(text, its_topics)], np.uint32))
        words = WordIndex.of([*map(coded, texts, topics)])
        keys = np.array([*map(key_of, embedded)], np.int64)
        self.slices = Slices(keys, words, lambda wanted: [embedded[row] for row in wanted])
        self._chosen: tuple[Filter, datetime, datetime, NDArray[np.bool_]] | None = None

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
        allowed = self._passing(among, now)
        if not allowed.any():
            return
        relevance = self._relevance(matcher, query, allowed, _CANDIDATES + 2 * limit, progress)
        left = {entry.id: (entry, score * weight_of(entry, now)) for entry, score in relevance}
        passed = [entry for entry, score in relevance if score >= floor]
        for entry in sorted(passed, key=lambda each: (-left[each.id][1], -each.id)):
            if entry.id in left:
                group = [left.pop(id_) for id_ in (entry.id, *entry.conflicts) if id_ in left]
                group.sort(key=lambda pair: authority(pair[0]), reverse=True)
                yield from (replace(each, score=round(score, 3)) for each, score in group)

    def _relevance(
        self, matcher: Matcher, query: str, allowed: NDArray[np.bool_], count: int, progress: Progress
    ) -> list[tuple[Entry, float]]:
        named, names = self._parties.named_in(query)
        matter = query
        for name in names:
            matter = self._aliases.without(name, matter)
        question = QueryIntent.of(matter)
        own, others = np.zeros_like(allowed), allowed & ~self._nameless
        if named:
            theirs = np.isin(self._party_of, named)
            mention = reduce(np.logical_or, (self.slices.words.having(codes(terms(n))) for n in names))
            own = allowed & np.where(theirs, self._nameless, mention & ~self._nameless)
            others &= (self._party_of == NOBODY) & ~own
        matcher.cover(self.slices)
        gist = (named and matter_of(without_asking(matter))) or matter
        vector = matcher.vector_of(gist) if terms(matter) else None
        if vector is not None and (waiting := (allowed | self._shared) & matcher.unembedded()).any():
            matcher.embed(np.flatnonzero(waiting), progress)
        # An entry that has the name is never missed, though nothing else of it matches.
        wordings = {row: self._wordings_of(row) for row in np.flatnonzero(own)[-_MOST_WEIGHED:].tolist()}
        also = [*chain(wordings, *wordings.values())]
        words = _codes(matter, question.topics if question.sure else ())
        rows, scores = matcher.match(words, vector, count, own, others, also=also)
        scored = dict(zip(rows.tolist(), scores.tolist(), strict=True))
        leading = rows[np.lexsort((-rows, -scores, ~own[rows]))]
        found = {row: scored[row] for row in leading[~self._shared[leading]][:_MOST_WEIGHED].tolist()}
        for row, its in wordings.items():
            found[row] = max([scored[row], *(scored[each] for each in its)])
        return self._weighed(found, question, own, bool(named))

    def _wordings_of(self, row: int) -> list[int]:
        entry = self.entries[int(self._owners[row])]
        return [self._first_wording + number for number in self._wordings.of(entry)]

    def _weighed(
        self, found: Mapping[int, float], question: QueryIntent, own: NDArray[np.bool_], named: bool
    ) -> list[tuple[Entry, float]]:
        """`own` marks the rows of the party that is named."""
        fits = {}
        for row, score in found.items():
            entry = self.entries[int(self._owners[row])]
            fits[row] = question.fit(entry, score, own[row])
            # A note that is near in meaning may be a poor answer, but that does not put it under the floor.
            if (
                not own[row]
                and score >= _NEAR
                and (not entry.topics or question.topics.intersection(entry.topics))
            ):
                fits[row] = max(fits[row], FLOOR + fits[row] / 10)
        # Once one of the party's notes answers well, its name alone does not bring up the others.
        top = max((fit for row, fit in fits.items() if own[row]), default=0)
        least = _NEARLY_AS_GOOD * top if top >= _ANSWERED else 0
        best: dict[int, float] = {}
        for row, fit in fits.items():
            if own[row]:
                score = _NAMED + (1 - _NAMED) * fit if fit >= least else fit * _PASSED_OVER
            else:
                score = fit * (_UNNAMED if named else 1)
            owner = int(self._owners[row])
            best[owner] = max(score, best.get(owner, 0))
        return [(self.entries[owner], fit) for owner, fit in best.items()]

    def _passing(self, among: Filter, now: datetime) -> NDArray[np.bool_]:
        """The rows that the filter lets through. The answer holds until the next entry expires."""
        if self._chosen is None or self._chosen[0] != among or not self._chosen[1] <= now < self._chosen[2]:
            passing = np.array([e.lives_at(now) and _passes(e, among) for e in self.entries], bool)
            until = min(
                (e.expires_at for e in self.entries if e.expires_at and e.expires_at > now), default=None
            )
            self._chosen = among, now, until or datetime.max, np.append(passing, False)[self._owners]
        return self._chosen[3]


def weight_of(entry: Entry, now: datetime) -> float:
    """The factor, up to 1, by which age, confidence and authorship scale an entry's relevance."""
    days = max(0.0, (now - entry.affirmed_at).total_seconds() / 86_400)
    fresh: float = 1 - _AGE_WEIGHT * (1 - 0.5 ** (days / _HALF_LIFE_DAYS))
    sure = 1 - _CONFIDENCE_WEIGHT * (1 - entry.confidence)
    return fresh * sure * (1 if entry.author is Author.PERSON else _MODEL_WEIGHT)


def authority(entry: Entry) -> tuple[bool, datetime, int]:
    return entry.author is Author.PERSON, entry.affirmed_at, entry.id


def overruled_by(entry: Entry, instructions: Sequence[Convention | str]) -> Convention | str | None:
    # A correction's text is a contract's, and an alias gives no instruction.
    if entry.collection in (CORRECTIONS, ALIASES):
        return None
    for each in instructions:
        if isinstance(each, Convention) and entry.scope and not each.covers(entry.scope):
            continue
        if contradicts(each.text if isinstance(each, Convention) else each, as_line(entry)):
            return each
    return None


def released(
    entries: Iterable[Entry], instructions: Sequence[Convention | str], tokens: int | None
) -> Iterator[Entry]:
    """The entries that no instruction overrules and that fit. None is cut: half a note may say the opposite."""
    for entry in entries:
        cost = estimate_tokens(as_shown(entry))
        if (tokens is None or cost <= tokens) and not overruled_by(entry, instructions):
            tokens = None if tokens is None else tokens - cost
            yield entry


class _OtherWordings:
    """Other words by which a question may find a note: its subject, its topics and the notes it superseded.

    Many notes share them once party and values are left out, so each is kept once.
    """

    def __init__(self, current: Sequence[Entry], superseded: Iterable[Entry], aliases: Aliases) -> None:
        replaced: dict[int | None, list[Entry]] = defaultdict(list)
        for old in superseded:
            replaced[old.replaced_by].append(old)
        matter = cache(matter_of)
        numbers: dict[str, int] = {}
        self._numbers: dict[int, list[int]] = {}
        for entry in current:
            if entry.collection != NOTES:
                continue
            texts = [
                name for topic in entry.topics if topic in TOPICS for name in (topic, TOPICS[topic].chinese)
            ]
            if entry.subject:
                texts.append(aliases.without(entry.party, entry.subject))
            if entry.id in replaced:
                said = (
                    matter(aliases.without(old.party, old.text[:_LONGEST_EARLIER]))
                    for old in _before(entry, replaced)
                )
                texts += [*dict.fromkeys(said)][:_MOST_EARLIER]
            self._numbers[entry.id] = [numbers.setdefault(text, len(numbers)) for text in texts if text]
        self.texts = [*numbers]

    def of(self, entry: Entry) -> Sequence[int]:
        """Their places in `texts`."""
        return self._numbers.get(entry.id, ())


def _before(entry: Entry, replaced: Mapping[int | None, list[Entry]]) -> Iterator[Entry]:
    """What an entry superseded, then what those did, and so on."""
    waiting = deque(replaced.get(entry.id, ()))
    while waiting:
        yield (old := waiting.popleft())
        waiting += replaced.get(old.id, ())


def _codes(text: str, topics: Collection[str]) -> dict[int, float]:
    """A topic is one more word, and the same in both languages."""
    return codes(terms(text)) | {code: _TOPIC_WEIGHT for topic in topics for code in codes([f"#{topic}"])}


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
