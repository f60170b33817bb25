"""The parties that notes are about, and which of them a query names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from clausebook.memory.archive import Aliases, mentions, plain
from clausebook.memory.words import HAN

NOBODY = -1
_OPENING = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W_{HAN}]+)")


class Parties:
    def __init__(self, names: Iterable[str], aliases: Aliases) -> None:
        self._numbers: dict[str, int] = {"": NOBODY}
        self._by_opening: dict[str, set[tuple[str, int]]] = defaultdict(set)
        own_names: dict[str, int] = {}
        for name in filter(None, dict.fromkeys(names)):
            self._numbers[name] = number = own_names.setdefault(aliases.own_name(name), len(own_names))
            for each in map(plain, aliases.names_of(name)):
                for opening in _openings(each)[:1]:
                    self._by_opening[opening].add((each, number))

    def number_of(self, name: str) -> int:
        return self._numbers[name]

    def named_in(self, query: str) -> tuple[list[int], list[str]]:
        """Their numbers, and their names as the query has them. "Birchwood" will do for "Birchwood Tools"."""
        text = plain(query)
        found: list[tuple[str, int]] = []
        for opening in dict.fromkeys(_openings(text)):
            known = sorted(self._by_opening.get(opening, ()))
            whole = [(name, number) for name, number in known if mentions(text, name)]
            # Only capitals show that "General" is a short name here, and not the word.
            short = opening.isascii() and opening.title() in query and not whole
            found += [(opening, number) for _, number in known] if short else whole
        # Beside a name with its capital, a word without one is only a word.
        found = [
            each for each in found if not re.search(rf"\b{re.escape(each[0])}\b", query, re.ASCII)
        ] or found
        return sorted({number for _, number in found}), sorted(
            {name for name, _ in found}, key=len, reverse=True
        )


def _openings(text: str) -> list[str]:
    """Where a name might begin: each word, and each pair of Chinese characters."""
    return [pair or word for pair, word in _OPENING.findall(text)]
