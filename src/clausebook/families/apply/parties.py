"""Works out the parties after an assignment, a new name or a joinder."""

import re
from collections.abc import Sequence

from clausebook.facts import Json
from clausebook.families.amendment import Action, Change
from clausebook.families.apply.step import Step
from clausebook.families.names import companies_in, same_party
from clausebook.families.terms import Term, as_items, value_of
from clausebook.text.normalise import comparable


def new_parties(step: Step, changes: Sequence[Change]) -> Term:
    before = parties = [
        each
        for each in step.terms.get("parties", ())
        if each.state.supported and each.pointer.count("/") == 1
    ]
    unclear = None
    for change in changes:
        names = [party_name(each.value) for each in parties]
        coming = [
            name
            for name in _named_in(step, change.value or "")
            if not any(same_party(name, n) for n in names)
        ]
        mentioned = _named_in(step, change.old or "", [each.value for each in parties])
        going = [each for name in mentioned for each in parties if same_party(name, party_name(each.value))]
        if coming and change.action is Action.INCREASE:
            new = (
                {"name": coming[0], "role": None}
                if parties and isinstance(parties[0].value, dict)
                else coming[0]
            )
            parties = [*parties, step.cited(change, new)]
        elif coming and going:
            new = going[-1].value | {"name": coming[0]} if isinstance(going[-1].value, dict) else coming[0]
            parties = [step.cited(change, new) if each is going[-1] else each for each in parties]
        elif coming or going or change.action is Action.UNCLEAR:
            unclear = change
    if parties is not before:
        return as_items(parties)
    return step.questioned("parties", unclear, "may change them") if unclear else ()


def _named_in(step: Step, words: str, others: Sequence[Json] = ()) -> list[str]:
    """The parties that some words mention by name or by role, in order."""
    low = comparable(words)
    places = {name: low.find(comparable(name)) for name in companies_in(words)}
    own = value_of(step.amendment.terms.get("parties", ())) or []
    roles: set[str] = set()
    for party in (*own, *others):
        role = party.get("role") if isinstance(party, dict) else None
        for called in filter(None, (party_name(party), role if role not in roles else None)):
            if match := re.search(rf"(?<![a-z]){re.escape(comparable(called))}(?![a-z])", low):
                places = {name: at for name, at in places.items() if not same_party(name, party_name(party))}
                places[party_name(party)] = match.start()
                break
        roles.add(role or "")
    return sorted(places, key=places.__getitem__)


def party_name(party: Json) -> str:
    return str(party.get("name") if isinstance(party, dict) else party)
