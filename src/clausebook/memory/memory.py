"""Adds to, recalls from, erases from and prunes a workspace's long-term memory."""

import json
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, Self

from clausebook.errors import UsageError
from clausebook.facts import Convention, Json
from clausebook.memory.admission import CONVENTIONS, Added, admit, merged, on_the_same_matter, refusal
from clausebook.memory.glossary import (
    ALIASES,
    CORRECTIONS,
    EXACT,
    NOTES,
    RECALLED,
    Aliases,
    applying,
    searchable,
)
from clausebook.memory.ranking import FLOOR, Filter, RecallIndex, authority, released
from clausebook.memory.redaction import mask
from clausebook.memory.snapshot import MemorySnapshot
from clausebook.memory.supersession import gist
from clausebook.search.embedder import Embedder, Meaning
from clausebook.search.faiss_index import keep_only
from clausebook.search.hybrid import Matcher, Progress, quietly
from clausebook.settings import Settings
from clausebook.store import memory
from clausebook.store.database import Database, Transaction, as_json, utc_now
from clausebook.store.memory import Author, Entry, Source, Standing
from clausebook.text.sentences import sentences

STEPS = (Standing.EXPIRED, Standing.MERGED, Standing.ARCHIVED)
_KEPT_FOR_GOOD = 0.9
"""A note of this importance is never archived."""
_IDLE_DAYS = 90
"""How long a note of no importance may go unused. Each quarter of importance doubles it."""
_LONGEST_NOTE = 4000
_SHORTEST_TRACE = 12


@dataclass(frozen=True)
class Change:
    """What pruning does to one entry. It is not erased, and stays as history."""

    entry: Entry
    becomes: Standing
    reason: str
    into: Entry | None = None


class Memory:
    """Safe to call from many threads, but not from inside a transaction. Only `recall` may download."""

    def __init__(
        self,
        database: Database,
        embedder: Embedder | Meaning | None = None,
        clock: Callable[[], datetime] = utc_now,
        tokens: int = 600,
    ) -> None:
        self._database = database
        self._meaning = Meaning.of(embedder)
        self._local_meaning = self._meaning.without_downloads()
        self._clock = clock
        self._tokens = tokens
        self._index = database.workspace.private / "memory.faiss"
        self._matcher = Matcher(self._index, self._meaning)
        self._lock = threading.Lock()
        self._indexed: tuple[int, RecallIndex] | None = None

    @classmethod
    def from_settings(
        cls, database: Database, settings: Settings, announce: Callable[[str], None] = lambda message: None
    ) -> Self:
        return cls(database, Meaning.from_settings(settings, announce), tokens=settings.recall_tokens)

    def add(
        self,
        text: str,
        *,
        collection: str = NOTES,
        source: Source | str,
        author: Author | str,
        subject: str | None = None,
        confidence: float | None = None,
        importance: float = 0.5,
        run_id: int | None = None,
        scope: str | None = None,
        data: Json = None,
        lifetime: timedelta | None = None,
    ) -> Added:
        """`text` is masked first. `data` is the caller's own JSON, and is stored as it is."""
        now = self._clock()
        subject = _one_line(subject or "") or None
        try:
            source, author, expires_at = Source(source), Author(author), lifetime and now + lifetime
        except (ValueError, OverflowError) as error:
            raise UsageError(f"This entry cannot be kept: {error}.") from None
        entry = Entry(
            id=0,
            text=mask(_one_line(text)),
            collection=collection,
            source=source,
            author=author,
            # A correction's subject holds a file's hash, which looks like a key.
            subject=mask(subject) if subject and collection != CORRECTIONS else subject,
            scope=scope,
            data=json.loads(as_json(data)),
            run_id=run_id,
            confidence=(1.0 if author is Author.PERSON else 0.6) if confidence is None else confidence,
            importance=importance,
            created_at=now,
            affirmed_at=now,
            expires_at=expires_at or None,
        )
        _check(entry, subject)
        if reason := refusal(entry):
            return Added(None, reason)
        with self._database.transaction() as tx:
            added, undecided = admit(tx, entry)
        return self._with_conflicts(added, undecided) if undecided else added

    def recall(
        self,
        query: str,
        *,
        collections: Collection[str] = (NOTES,),
        limit: int = 5,
        instructions: Sequence[Convention | str] = (),
        tokens: int | None = None,
        floor: float = FLOOR,
        progress: Progress = quietly,
        **filters: Any,
    ) -> list[Entry]:
        """The best entries, of those that pass the `filters` (see `Filter`) and that no instruction overrules."""
        if unknown := set(collections) - set(RECALLED):
            raise UsageError(f"Only {' and '.join(RECALLED)} are recalled, not {', '.join(sorted(unknown))}.")
        among = Filter(tuple(collections), **filters)
        with self._lock:
            ranked = self._recall_index().ranked(
                self._matcher, mask(query), among, self._clock(), limit, floor, progress
            )
            return [*islice(released(ranked, instructions, tokens), limit)]

    def look_up(self, text: str) -> list[Entry]:
        """The glossary terms, aliases and decisions whose subject the text has, word for word."""
        return applying([entry for name in EXACT for entry in self.current(name)], searchable(text))

    def current(self, collection: str, subject: str | None = None) -> list[Entry]:
        now = self._clock()
        with self._database.transaction() as tx:
            return [
                entry for entry in memory.in_collection(tx, now, collection, subject) if entry.lives_at(now)
            ]

    def listed(self, history: bool = False) -> list[Entry]:
        now = self._clock()
        with self._database.transaction() as tx:
            found = memory.listed(tx, now, history)
        lapsed = {e.id for e in found if e.status is Standing.CURRENT and not e.lives_at(now)}
        if history:
            return [replace(e, status=Standing.EXPIRED) if e.id in lapsed else e for e in found]
        return [entry for entry in found if entry.id not in lapsed]

    def frozen(self) -> MemorySnapshot:
        with self._database.transaction() as tx:
            superseded = memory.superseded(tx, self._clock())
        return MemorySnapshot(
            self.listed(), superseded, self._clock(), self._local_meaning, self._index, self._tokens
        )

    def used(self, ids: Collection[int]) -> None:
        if ids and not self._database.workspace.is_read_only:
            with self._database.transaction() as tx:
                memory.mark_used(tx, ids, self._clock())

    def retract(self, id_: int) -> None:
        """Stop recalling an entry, and keep it as history. What it superseded does not come back."""
        self._entry(id_)
        with self._database.transaction() as tx:
            memory.retire(tx, [id_], Standing.RETRACTED)

    def forget(self, id_: int) -> list[int]:
        """Erase an entry, and its copies in the history, from the workspace's bytes. Gives their ids."""
        entry = self._entry(id_)
        said = (entry.collection, gist(entry.text))
        with self._lock, self._database.transaction() as tx:
            past = (e for e in memory.listed(tx, self._clock(), True) if e.status is not Standing.CURRENT)
            ids = sorted({id_, *(e.id for e in past if (e.collection, gist(e.text)) == said)})
            memory.blank(tx, ids)
            memory.drop_echoes(tx, _traces(entry.text))
        self.erase_forgotten()
        return ids

    def erase_forgotten(self) -> None:
        """Takes all that has been deleted out of memory's index and the private database's bytes."""
        with self._lock:
            keep_only(self._index, self._recall_index().slices.keys)
            memory.rewrite(self._database)

    def prune(self, steps: Collection[Standing] = STEPS, dry_run: bool = False) -> list[Change]:
        now = self._clock()
        with self._database.transaction() as tx:
            changes = [each for each in _plan_pruning(memory.listed(tx, now), now) if each.becomes in steps]
            if not dry_run:
                _apply_pruning(tx, changes)
        return changes

    def _with_conflicts(self, added: Added, undecided: Sequence[Entry]) -> Added:
        """Done between transactions, since loading a model takes seconds."""
        assert added.entry is not None
        alike = on_the_same_matter(
            added.entry, undecided, Aliases(self.current(ALIASES)), self._local_meaning
        )
        if not alike:
            return added
        conflicts = [*added.conflicts, *alike]
        entry = replace(added.entry, conflicts=tuple(other.id for other in conflicts))
        with self._database.transaction() as tx:
            memory.save_conflicts(tx, [entry])
        return replace(added, entry=entry, conflicts=conflicts)

    def _entry(self, id_: int) -> Entry:
        with self._database.transaction() as tx:
            if entry := memory.by_id(tx, self._clock(), id_):
                return entry
        raise UsageError(
            f"Memory has no entry {id_}. `clausebook memory list --all` shows those that it has."
        )

    def _recall_index(self) -> RecallIndex:
        with self._database.session() as session:
            revision = memory.revision(session)
            if self._indexed and self._indexed[0] == revision:
                return self._indexed[1]
            current = memory.listed(session, self._clock())
            superseded = memory.superseded(session, self._clock())
        self._indexed = revision, RecallIndex(current, superseded, Aliases(current))
        return self._indexed[1]


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").encode(errors="replace").decode().split())


def _check(entry: Entry, subject: str | None) -> None:
    if entry.collection not in (*RECALLED, *EXACT, CONVENTIONS):
        raise UsageError(
            f"There is no collection {entry.collection}. Choose from {', '.join(RECALLED + EXACT)}."
        )
    if not entry.text:
        raise UsageError("An entry needs some text.")
    if entry.collection != CORRECTIONS and len(entry.text) > _LONGEST_NOTE:
        raise UsageError(f"An entry holds at most {_LONGEST_NOTE:,} characters. Give each fact its own.")
    if entry.collection in EXACT and not subject:
        raise UsageError(
            f"An entry of the {entry.collection} needs a subject: the words that it is looked up by."
        )
    if entry.subject != subject:
        # Masked, two subjects would be one, and each entry would supersede the other.
        raise UsageError("A subject cannot hold an email, a phone, ID or bank number, or a key. Use a name.")
    if not (0 <= entry.confidence <= 1 and 0 <= entry.importance <= 1):
        raise UsageError("Confidence and importance run from 0 to 1.")


def _traces(text: str) -> set[str]:
    """An entry's sentences, as they would stand in a reply's JSON."""
    pieces = [piece for span in sentences(text) if len(piece := span.of(text)) >= _SHORTEST_TRACE] or [text]
    forms = ((piece, json.dumps(piece)[1:-1], as_json(piece)[1:-1]) for piece in filter(None, pieces))
    return {form.rstrip(".。") or form for each in forms for form in each}


def _plan_pruning(current: Sequence[Entry], now: datetime) -> list[Change]:
    changes = [
        Change(entry, Standing.EXPIRED, f"expired on {entry.expires_at:%Y-%m-%d}")
        for entry in current
        if not entry.lives_at(now)
    ]
    living = [entry for entry in current if entry.lives_at(now)]
    aliases = Aliases(entry for entry in living if entry.collection == ALIASES)
    kept: dict[tuple[object, ...], Entry] = {}
    last_use: dict[int, datetime] = {}
    for entry in sorted(living, key=authority, reverse=True):
        subject = None if entry.collection == NOTES else entry.subject
        said = gist(aliases.resolve(entry.text))
        key = (entry.collection, subject, entry.scope, as_json(entry.data), said)
        if (first := kept.get(key)) and _may_merge(first, entry):
            kept[key] = first = merged(first, entry)
            changes.append(Change(entry, Standing.MERGED, f"says the same as {first.id}", first))
        else:
            kept[(*key, entry.id) if first else key] = first = entry
        moments = (entry.affirmed_at, entry.used_at, last_use.get(first.id))
        last_use[first.id] = max(filter(None, moments))
    for entry in kept.values():
        idle = now - last_use[entry.id]
        allowed = timedelta(_IDLE_DAYS * 2 ** (4 * entry.importance))
        if entry.collection == NOTES and entry.importance < _KEPT_FOR_GOOD and idle > allowed:
            reason = f"unused for {idle.days} days, at importance {entry.importance:g}"
            changes.append(Change(entry, Standing.ARCHIVED, reason))
    return changes


def _apply_pruning(tx: Transaction, changes: Sequence[Change]) -> None:
    for change in changes:
        if change.into:
            memory.affirm(tx, change.into)
            if change.entry.used_at and change.entry.used_at > (change.into.used_at or datetime.min):
                memory.mark_used(tx, [change.into.id], change.entry.used_at)
            memory.retire(tx, [change.entry.id], change.becomes, change.into.id)
    for step in (Standing.EXPIRED, Standing.ARCHIVED):
        memory.retire(tx, [change.entry.id for change in changes if change.becomes is step], step)


def _may_merge(first: Entry, other: Entry) -> bool:
    """Under two subjects, "net 30" is two facts, and either may be superseded alone."""
    return first.subject == other.subject or other.subject is None
