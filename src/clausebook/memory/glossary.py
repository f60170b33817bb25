"""The exact channel: glossary terms, party aliases and decisions. They are looked up, never ranked.

MERGED: The parties that notes are about, and which of them a query names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from clausebook.search.keyword_index import HAN, fold
from clausebook.store.memory import Entry

NOTES, CORRECTIONS = "notes", "corrections"
GLOSSARY, ALIASES, DECISIONS = "glossary", "aliases", "decisions"
RECALLED = (NOTES, CORRECTIONS)
EXACT = (GLOSSARY, ALIASES, DECISIONS)

_BY_CHINESE = re.compile(rf" (?=[{HAN}])|(?<=[{HAN}]) ")
_POSSESSIVE = re.compile(r"\A(?:['’]s?|的)")
_LEGAL_FORM = re.compile(
    r"(?:,? (?:inc|ltd|llc|corp|gmbh|plc|co|limited)\.?){1,2}$|(?:股份)?(?:有限)?公司$|集团$"
)


def plain(text: str) -> str:
    """Folded, with line breaks and spacing evened out, as `mentions` wants it."""
    return _BY_CHINESE.sub("", " ".join(fold(text).split()))


def mentions(plain_text: str, phrase: str) -> bool:
    wanted = plain(phrase)
    return wanted in plain_text and bool(_bounded(wanted).search(plain_text))


def applying(entries: Iterable[Entry], plain_text: str) -> list[Entry]:
    """Those whose subject the text has, word for word. An alias applies under either of its names."""
    exact = [entry for entry in entries if entry.collection in EXACT]
    aliases = Aliases(exact)
    return [
        entry
        for entry in exact
        if any(mentions(plain_text, name) for name in aliases.names_of(entry.subject or ""))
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
        self._party = {plain(e.subject): e.text for e in entries if e.collection == ALIASES and e.subject}
        self._others: dict[str, list[str]] = defaultdict(list)
        for alias, party in self._party.items():
            self._others[_bare(party)] += [alias, party, _bare(party)]
        self._any = self._party and _bounded(*sorted({*self._party, *self._others}, key=len, reverse=True))

    def own_name(self, name: str) -> str:
        """Folded and without its legal form, so that it is the same for all of a party's names."""
        return _bare(self._party.get(plain(name), name))

    def names_of(self, name: str) -> list[str]:
        return [name, *self._others.get(self.own_name(name), ())]

    def resolve(self, text: str) -> str:
        """The text with each party under its own name."""
        if not self._any:
            return text
        return self._any.sub(lambda match: self._party.get(plain(match[0]), match[0]), text)

    def without(self, party: str, text: str) -> str:
        """What a text says, apart from whom it says it of."""
        for name in sorted(self.names_of(party), key=len, reverse=True) if party else ():
            at = text.lower().find(name.lower())
            if at >= 0:
                text = text[:at] + _POSSESSIVE.sub("", text[at + len(name) :])
        return " ".join(text.split())


@lru_cache(maxsize=1024)
def _bare(name: str) -> str:
    return _LEGAL_FORM.sub("", plain(name))


@lru_cache(maxsize=1024)
def _bounded(*phrases: str) -> re.Pattern[str]:
    edge = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.compile(f"{edge}(?:{'|'.join(map(re.escape, phrases))}){edge}", re.IGNORECASE)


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
