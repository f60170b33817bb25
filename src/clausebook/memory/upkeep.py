"""What pruning does: expire, merge and archive. Nothing is erased; it all stays as history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from clausebook.memory.admission import merged
from clausebook.memory.archive import ALIASES, NOTES, Aliases
from clausebook.memory.relations import gist
from clausebook.memory.shelf import authority
from clausebook.store.database import Transaction, as_json
from clausebook.store.memory import entries
from clausebook.store.memory.entries import Entry, Standing

STEPS = (Standing.EXPIRED, Standing.MERGED, Standing.ARCHIVED)
KEPT_FOR_GOOD = 0.9
"""A note of this importance is never archived."""
_IDLE_DAYS = 90
"""How long a note of no importance may go unused. Each quarter of importance doubles it."""


@dataclass(frozen=True)
class Change:
    entry: Entry
    becomes: Standing
    reason: str
    into: Entry | None = None


def planned(current: Sequence[Entry], now: datetime) -> list[Change]:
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
        if entry.collection == NOTES and entry.importance < KEPT_FOR_GOOD and idle > allowed:
            reason = f"unused for {idle.days} days, at importance {entry.importance:g}"
            changes.append(Change(entry, Standing.ARCHIVED, reason))
    return changes


def carry_out(tx: Transaction, changes: Sequence[Change]) -> None:
    for change in changes:
        if change.into:
            entries.affirm(tx, change.into)
            if change.entry.used_at and change.entry.used_at > (change.into.used_at or datetime.min):
                entries.mark_used(tx, [change.into.id], change.entry.used_at)
            entries.retire(tx, [change.entry.id], change.becomes, change.into.id)
    for step in (Standing.EXPIRED, Standing.ARCHIVED):
        entries.retire(tx, [change.entry.id for change in changes if change.becomes is step], step)


def _may_merge(first: Entry, other: Entry) -> bool:
    """Under two subjects, "net 30" is two facts, and either may be superseded alone."""
    return first.subject == other.subject or other.subject is None
