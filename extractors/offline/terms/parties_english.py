"""Who enters into an English contract, as against who is only mentioned in it."""

import re
from collections.abc import Iterator

from clausebook.extractors.offline.terms.labels import BRACKET, UNNAMED, aliases_in, label_before
from clausebook.extractors.offline.terms.layout import Layout
from clausebook.extractors.offline.terms.party import WITHOUT_A_NAME, Party
from clausebook.extractors.offline.terms.ranking import ENOUGH, confidence
from clausebook.extractors.offline.terms.reading import BLANK, Reading
from clausebook.extractors.offline.terms.sightings import LISTED, Entity, Sightings

WEIGHTS = {
    "has a legal form": 1.5,
    "follows between": 3.0,
    "follows and": 3.0,
    "labelled as a party": 4.5,
    "is a company in the list": 1.0,
    "is described": 1.5,
    "is given an alias": 2.0,
    "is the employer": 2.0,
    "is addressed": 1.5,
    "signs": 2.5,
    "signs in person": 1.5,
    "signs and is introduced": 0.5,
    "only outside the preamble": -1.5,
    "only related to a party": -4.0,
    "not the shape of a name": -1.0,
    "only an attention line": -3.0,
}
"""What each thing seen of a name, at any of its mentions, says for its being a party."""

_ENOUGH_FOR_A_THIRD = 5.0
_MOST_UNCONFIRMED = 0.85
"""For a name that neither signs nor is described, or is one of several: often an affiliate drawn in."""
_OFTEN_SHORTENED = ("incorporated", "limited")
"""People file these names under "Inc." and "Ltd.", so the party is sure but its spelling is not."""
_DOUBT = 1.0
"""A name can be wrong in its extent as well as in being a party, so it needs more to be as sure."""
_FROM_SIGNATURE_ALONE = 0.7
_UNDERSIGNED = "the undersigned"
_PRONOUNS = {"i": "I", "you": "you"}
_PROMISE = re.compile(
    r"\b(i|you|employee|executive|recipient|receiving party|consultant) (?:hereby )?"
    r"(?:agrees?|will|shall|acknowledges?)\b"
)
_PERSONAL = re.compile(
    r"\b(?:my|your) (?:continued )?employment|\bi (?:hereby )?agree|\"(?:employee|executive|director|consultant)\""
)


def english_parties(reading: Reading, parts: Layout) -> list[Party]:
    sightings = Sightings(reading, parts)
    personal = bool(_PERSONAL.search(reading.low, 0, parts.preamble.end + 1500))
    chosen = _choose(sightings.entities, personal)
    # A letter names its reader first, though the writer is the first party.
    chosen.sort(key=lambda entity: ("is addressed" in entity.seen, entity.name.start))
    placed = [(entity.name.start, _party(reading, entity, personal, len(chosen) > 2)) for entity in chosen]
    if len(placed) >= 2:
        return [party for _, party in placed]
    taken = {alias.lower() for entity in chosen for alias in entity.aliases}
    unnamed = [(at, party) for at, party in _unnamed(reading, parts) if party.label.lower() not in taken]
    unnamed = unnamed or [*_implied(reading, parts, taken)]
    if sightings.signers and personal and not any(entity.name.is_person for entity in chosen):
        signer = sightings.signers[0]
        roles = unnamed.pop()[1].aliases if unnamed else ()
        span = reading.quote(signer.start, signer.end)
        placed.append((signer.start, Party(signer.text, roles, span, _FROM_SIGNATURE_ALONE)))
    return [party for _, party in sorted([*placed, *unnamed[: 2 - len(placed)]], key=lambda pair: pair[0])]


def _score(entity: Entity, personal: bool) -> float:
    seen, name = entity.seen, entity.name
    inferred = {
        "signs and is introduced": "opening" in seen and seen & {"signs", "signs in person"},
        "only outside the preamble": not seen & {"preamble", "signs", "is addressed", "labelled as a party"},
        "only related to a party": "itself" not in seen,
        "is a company in the list": name.has_legal_form and seen & LISTED and "is described" not in seen,
        "has a legal form": name.has_legal_form,
        "not the shape of a name": not (name.is_person or name.is_organisation),
        "only an attention line": name.is_person and "is addressed" in seen and not personal,
    }
    return sum(WEIGHTS.get(cue, 0.0) for cue in seen | {cue for cue, holds in inferred.items() if holds})


def _choose(entities: list[Entity], personal: bool) -> list[Entity]:
    chosen: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: -_score(entity, personal)):
        if _score(entity, personal) >= _needed(entity, chosen) and not any(_same(entity, c) for c in chosen):
            chosen.append(entity)
    return chosen


def _needed(entity: Entity, chosen: list[Entity]) -> float:
    """Once the preamble has listed two parties, one more must be in that list or sign."""
    if len(chosen) < 2:
        return ENOUGH
    if sum(bool(other.seen & LISTED) for other in chosen) >= 2:
        return _ENOUGH_FOR_A_THIRD if entity.seen & {*LISTED, "signs"} else _ENOUGH_FOR_A_THIRD + 1
    only_signatures = not any("opening" in other.seen for other in chosen)
    return ENOUGH if only_signatures else _ENOUGH_FOR_A_THIRD


def _same(a: Entity, b: Entity) -> bool:
    each_listed = a.seen & LISTED and b.seen & LISTED and a.aliases and b.aliases and a.aliases != b.aliases
    is_alias = not a.name.has_legal_form and a.name.text.lower() in map(str.lower, b.aliases)
    return is_alias or (a.name.resembles(b.name) and not each_listed)


def _party(reading: Reading, entity: Entity, personal: bool, one_of_many: bool) -> Party:
    if "is addressed" in entity.seen:
        entity.call("you")
    span = reading.quote(entity.name.start, max(entity.name.end, entity.introduced_until))
    sure = confidence(_score(entity, personal) - _DOUBT)
    confirmed = entity.seen & {"signs", "signs in person", "is described"}
    if one_of_many or not confirmed or entity.name.words[-1] in _OFTEN_SHORTENED:
        sure = min(sure, _MOST_UNCONFIRMED)
    return Party(entity.name.text, tuple(entity.aliases), span, sure)


def _unnamed(reading: Reading, parts: Layout) -> Iterator[tuple[int, Party]]:
    """Parties that have a role and no name."""
    low, roles = reading.low, set()
    for gap in [*UNNAMED.finditer(low, *parts.preamble), *re.compile(BLANK).finditer(low, *parts.preamble)]:
        bare = gap[0] == BLANK
        bracket = BRACKET.search(low, gap.end(), gap.end() + 600)
        if label := bare and label_before(reading, gap.start()):
            aliases, end = [label], gap.end()
        elif bracket and bracket.start() <= gap.end() + (3 if bare else 250):
            aliases, end = aliases_in(reading, bracket), bracket.end()
        else:
            continue
        if aliases and aliases[0] not in roles:
            roles.add(aliases[0])
            if aliases[0].lower() in _PRONOUNS:
                aliases.insert(0, _UNDERSIGNED)
            span = reading.quote(gap.start(), end)
            yield gap.start(), Party(None, tuple(aliases), span, WITHOUT_A_NAME, blank="the " not in gap[0])


def _implied(reading: Reading, parts: Layout, taken: set[str]) -> Iterator[tuple[int, Party]]:
    """The other side of a one-sided paper, known only as whoever agrees: "I", "you" or "the Employee"."""
    for promise in _PROMISE.finditer(reading.low, parts.preamble.start, parts.preamble.end + 2500):
        called = reading.text[promise.start(1) : promise.end(1)]
        if taken and promise[1] not in taken and (called == "you" or not called.islower()):
            aliases = (_UNDERSIGNED, _PRONOUNS[promise[1]]) if promise[1] in _PRONOUNS else (called,)
            yield len(reading.low), Party(None, aliases, reading.quote(*promise.span()), WITHOUT_A_NAME)
            return
