"""The parties, and what the contract calls them."""

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.parties.chinese import chinese_parties
from clausebook.extractors.offline.parties.english import english_parties
from clausebook.extractors.offline.parties.party import Party
from clausebook.extractors.offline.parties.roles import is_role
from clausebook.facts import Fact, Finding, State

_ONLY_ONE = 0.4
"""The confidence that a contract names no other party."""


def found_parties(case: Case) -> list[Party]:
    contract = case.once(ContractText)
    found = chinese_parties(contract) if contract.chinese else []
    return found or english_parties(case)


def aliases(case: Case) -> dict[str, set[str]]:
    """What the contract calls each party, by the party's name, or by its role if it has no name."""
    return {party.label: set(party.aliases) for party in case.once(found_parties)}


def parties(case: Case) -> Finding:
    facts = [
        Fact(
            State.FOUND,
            {"name": party.name, "role": _role_in_quote(case, party)},
            party.span,
            party.confidence,
        )
        if party.name
        else Fact(State.BLANK, span=party.span, reason=f"The form does not name {party.role}.")
        for party in case.once(found_parties)
        if party.name or party.blank
    ]
    if len(case.once(found_parties)) == len(facts) == 1 and facts[0].value:
        facts.append(Fact(State.NOT_FOUND, None, facts[0].span, _ONLY_ONE, "Only one party was found."))
    return Finding.of_items(facts)


def _role_in_quote(case: Case, party: Party) -> str | None:
    """The first alias that is a role and not a short name, if the quote can show it."""
    quote = "".join(party.span.of(case.text).split())
    low = case.once(ContractText).low
    roles = (alias for alias in party.aliases if is_role(alias, party.name or "", low))
    return next((role for role in roles if role.replace(" ", "") in quote), None)


FIELDS = (FieldSpec("parties", parties, signs=(signs.PREAMBLE,), in_opening=True, in_signatures=True),)
