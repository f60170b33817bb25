"""What memory matches word for word: glossary terms, decisions, and the names and aliases of parties."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from clausebook.store.memory import Entry
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.normalise import HAN, comparable

NOTES, CORRECTIONS = "notes", "corrections"
GLOSSARY, ALIASES, DECISIONS = "glossary", "aliases", "decisions"
RECALLED = (NOTES, CORRECTIONS)
EXACT = (GLOSSARY, ALIASES, DECISIONS)
NOBODY = -1

_BY_CHINESE = re.compile(rf" (?=[{HAN}])|(?<=[{HAN}]) ")
_OPENING = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W_{HAN}]+)")
_POSSESSIVE = re.compile(r"\A(?:['’]s?|的)")


def searchable(text: str) -> str:
    """The form that `mentions` searches: caseless, with single spaces and none beside Chinese."""
    return _BY_CHINESE.sub("", comparable(text))


def mentions(searchable_text: str, phrase: str) -> bool:
    wanted = searchable(phrase)
    return wanted in searchable_text and bool(_bounded(wanted).search(searchable_text))


def applying(entries: Iterable[Entry], searchable_text: str) -> list[Entry]:
    """Those whose subject the text has, word for word. An alias applies under either of its names."""
    exact = [entry for entry in entries if entry.collection in EXACT]
    aliases = Aliases(exact)
    return [
        entry
        for entry in exact
        if any(mentions(searchable_text, name) for name in aliases.names_of(entry.subject or ""))
    ]


def as_line(entry: Entry) -> str:
    """An entry as a reader, or a model, is shown it."""
    if entry.collection == ALIASES:
        return f'"{entry.subject}" is another name for {entry.text}'
    return f"{entry.subject}: {entry.text}" if entry.collection in EXACT else entry.text


def as_shown(entry: Entry) -> str:
    """As a model is shown it. It cannot ask which of two rival notes holds, so it is told their dates."""
    doubt = f" (Noted on {entry.affirmed_at:%Y-%m-%d}; another note may conflict.)"
    return as_line(entry) + (doubt if entry.conflicts else "")


class Aliases:
    """An alias is an entry's subject, and the party's own name is its text."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._party = {
            searchable(e.subject): e.text for e in entries if e.collection == ALIASES and e.subject
        }
        self._others: dict[str, list[str]] = defaultdict(list)
        for alias, party in self._party.items():
            self._others[_bare(party)] += [alias, party, _bare(party)]
        self._any = self._party and _bounded(*sorted({*self._party, *self._others}, key=len, reverse=True))

    def own_name(self, name: str) -> str:
        """Caseless and without its legal form, so that it is the same for all of a party's names."""
        return _bare(self._party.get(searchable(name), name))

    def names_of(self, name: str) -> list[str]:
        return [name, *self._others.get(self.own_name(name), ())]

    def resolve(self, text: str) -> str:
        """The text with each party under its own name."""
        if not self._any:
            return text
        return self._any.sub(lambda match: self._party.get(searchable(match[0]), match[0]), text)

    def without(self, party: str, text: str) -> str:
        """What a text says, apart from whom it says it of."""
        for name in sorted(self.names_of(party), key=len, reverse=True) if party else ():
            at = text.lower().find(name.lower())
            if at >= 0:
                text = text[:at] + _POSSESSIVE.sub("", text[at + len(name) :])
        return " ".join(text.split())


class Parties:
    """Numbers the parties that notes are about, and finds which of them a query names."""

    def __init__(self, names: Iterable[str], aliases: Aliases) -> None:
        self._numbers: dict[str, int] = {"": NOBODY}
        self._by_opening: dict[str, set[tuple[str, int]]] = defaultdict(set)
        own_names: dict[str, int] = {}
        for name in filter(None, dict.fromkeys(names)):
            self._numbers[name] = number = own_names.setdefault(aliases.own_name(name), len(own_names))
            for each in map(searchable, aliases.names_of(name)):
                for opening in _openings(each)[:1]:
                    self._by_opening[opening].add((each, number))

    def number_of(self, name: str) -> int:
        return self._numbers[name]

    def named_in(self, query: str) -> tuple[list[int], list[str]]:
        """Their numbers, and their names as the query has them. "Birchwood" will do for "Birchwood Tools"."""
        text = searchable(query)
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


@lru_cache(maxsize=1024)
def _bare(name: str) -> str:
    return without_legal_form(searchable(name).removesuffix("集团"))


@lru_cache(maxsize=1024)
def _bounded(*phrases: str) -> re.Pattern[str]:
    edge = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.compile(f"{edge}(?:{'|'.join(map(re.escape, phrases))}){edge}", re.IGNORECASE)


def _openings(text: str) -> list[str]:
    """Where a name might begin: each word, and each pair of Chinese characters."""
    return [pair or word for pair, word in _OPENING.findall(text)]
