"""Other words for what a note is about, by which a question may find it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from clausebook.memory.archive import NOTES, Aliases
from clausebook.memory.statements import matter_of
from clausebook.memory.topics import TOPICS
from clausebook.store.memory.entries import Entry

_MOST_EARLIER = 4
_LONGEST = 200


class Wordings:
    """A note's subject, its topics' names in both languages, and the notes that it superseded.

    Without party and values, many notes share them, so each is kept once. They only lead to the current note.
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
                    matter(aliases.without(old.party, old.text[:_LONGEST]))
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
