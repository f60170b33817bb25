"""Whether a new note replaces an old one. Hiding a true note is worse than showing two, so a doubt keeps both."""

import re
from enum import Enum, auto

from clausebook.memory.note_parser import ParsedNote, scale_of, statement
from clausebook.search.keyword_index import terms
from clausebook.text.normalise import HAN, caseless, is_han

_NO_DIFFERENCE = re.compile(rf"\b(?:a|an|the)\b|[^\w$€£¥%<>+.,]|(?<!\d)[.,]|[.,](?!\d)|(?<=[{HAN}])的")


class Relation(Enum):
    SEPARATE = auto()
    REPLACES = auto()
    UNCLEAR = auto()
    DEPENDS_ON_MEANING = auto()
    """Each gives one party a value of one kind, in other words. Only their meaning can tell more."""


def gist(text: str) -> str:
    """The same for two texts that differ only in case, spacing, punctuation and articles."""
    return _NO_DIFFERENCE.sub("", caseless(text))


def relation(older: str, newer: str) -> Relation:
    old, new = statement(older), statement(newer)
    if new.added or not _may_be_one_party(old.party, new.party):
        return Relation.SEPARATE
    # A change may amend what happened ("ordered 5", "the order is now 7"), unless it speaks of something else.
    amends = new.changed and not (old.event and (new.topics or new.rest - old.rest))
    if old.event != new.event and old.rest != new.rest and not amends:
        return Relation.SEPARATE
    found = _on_one_party(old, new)
    return Relation.UNCLEAR if found is Relation.REPLACES and old.party != new.party else found


def contradicts(instruction: str, note: str) -> bool:
    """A note that is left out of a request is not lost, so a doubtful case counts as a contradiction."""
    told, noted = statement(instruction), statement(note)
    if gist(instruction) == gist(note):
        return False
    # A rule about one party says nothing of another. A general rule binds them all.
    if told.party and noted.party and not _may_be_one_party(told.party, noted.party):
        return False
    if told.topics & noted.topics and (told.values or noted.values):
        return (told.values != noted.values) != (told.negated != noted.negated)
    one, other = set(terms(instruction)) - set(terms(told.party)), set(terms(note)) - set(terms(noted.party))
    if len(one & other) < max(1, min(len(one), len(other)) / 2):
        return False
    return told.negated != noted.negated or bool(one - other and other - one)


def _may_be_one_party(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return one == other or bool(short and long.startswith(short if is_han(short) else short + " "))


def _on_one_party(old: ParsedNote, new: ParsedNote) -> Relation:
    if old.topics != new.topics:
        vague = new.changed and new.values and not (new.topics or new.rest)  # "Acme is now at 60 days."
        if vague and old.units == new.units:
            return Relation.UNCLEAR
        return Relation.SEPARATE if old.topics and new.topics else _in_other_words(old, new)
    if old.rest == new.rest:
        return _on_one_matter(old, new)
    shared = 2 * len(old.rest & new.rest) >= max(1, min(len(old.rest), len(new.rest)))
    if not (old.topics or shared):
        return _in_other_words(old, new)
    if old.negated != new.negated and shared:
        return Relation.UNCLEAR
    if not (old.values and old.units == new.units):
        return Relation.UNCLEAR if new.changed and not (old.values or new.values) else Relation.SEPARATE
    # "For hardware" beside "for software": two cases of one matter.
    differing = old.rest ^ new.rest
    two_cases = len(old.rest - new.rest) == len(new.rest - old.rest) == 1 and not new.changed
    # A word and its translation differ too.
    two_cases = two_cases and len({*map(is_han, differing)}) == 1
    return Relation.SEPARATE if two_cases or old.values == new.values else Relation.UNCLEAR


def _in_other_words(old: ParsedNote, new: ParsedNote) -> Relation:
    comparable = old.values and old.units == new.units and not (old.negated or new.negated)
    scales = [{scale_of(value) for unit, value in each.values if unit == "time"} for each in (old, new)]
    return Relation.DEPENDS_ON_MEANING if comparable and scales[0] == scales[1] else Relation.SEPARATE


def _on_one_matter(old: ParsedNote, new: ParsedNote) -> Relation:
    if old.negated != new.negated:
        denied = old if old.negated else new
        denies_it = old.values == new.values or not denied.values
        return (
            Relation.REPLACES if denies_it and (old.topics or old.rest or old.values) else Relation.SEPARATE
        )
    if not (old.topics or old.rest) or not (old.values and new.values):
        return (
            Relation.UNCLEAR if new.changed and old.values and old.units == new.units else Relation.SEPARATE
        )
    if old.negated and old.values != new.values:
        return Relation.SEPARATE
    if old.units != new.units:
        if not old.topics:
            return Relation.SEPARATE
        return Relation.REPLACES if new.changed and "name" not in old.units | new.units else Relation.UNCLEAR
    if new.changed or old.values == new.values:
        return Relation.REPLACES
    if new.reported:  # How a party once did is not what it is bound to do.
        return Relation.UNCLEAR
    # Two events, or two names where there is room for several, may both be true.
    may_both_hold = old.past or new.past or bool(new.units & {"name", "date", "weekday"})
    return Relation.UNCLEAR if may_both_hold and not old.topics else Relation.REPLACES
