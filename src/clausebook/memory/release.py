"""The gate on the way out: the current instruction wins, and the rest must fit a budget."""

from collections.abc import Iterable, Iterator, Sequence

from clausebook.facts import Convention
from clausebook.llm.tokens import estimate_tokens
from clausebook.memory.archive import ALIASES, CORRECTIONS, as_line, as_shown
from clausebook.memory.relations import contradicts
from clausebook.store.memory.entries import Entry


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
    """An entry goes whole or not at all, since half of a note may say the opposite."""
    for entry in entries:
        cost = estimate_tokens(as_shown(entry))
        if (tokens is None or cost <= tokens) and not overruled_by(entry, instructions):
            tokens = None if tokens is None else tokens - cost
            yield entry
