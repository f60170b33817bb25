"""The parties, and what the contract calls them."""

from dataclasses import replace
from itertools import islice

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.parties.chinese import chinese_parties
from clausebook.extractors.offline.parties.english import english_parties
from clausebook.extractors.offline.parties.party import WITHOUT_A_NAME, Party
from clausebook.extractors.offline.parties.roles import is_role
from clausebook.facts import Fact, Finding, State
from clausebook.text.legal_forms import has_legal_form
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy

_ONLY_ONE = 0.4
"""The confidence that a contract names no other party."""

_EMPLOYMENT = lazy(r"\b(your|my) (?:continued )?employment\b")
_THE_EMPLOYEE = lazy(r"(?i)\b(?:you|i|employee|executive|undersigned)\b")
_A_FIRM = lazy(r"\b(?:company|corporation|employer|bank|group|university|trust)\b")


def found_parties(case: Case) -> list[Party]:
    contract = case.once(ContractText)
    found = chinese_parties(contract) if contract.chinese else []
    return found or _with_the_employee(english_parties(case), contract)


def _with_the_employee(found: list[Party], contract: ContractText) -> list[Party]:
    """A paper that speaks of "your employment" is made with a person, whom it need not name. No firm is its "you"."""
    spoken = list(islice(_EMPLOYMENT.finditer(contract.low), 2))
    if len(spoken) < 2 or any(_THE_EMPLOYEE.search("/".join(party.aliases)) for party in found):
        return found
    names = ("Employee", "you" if spoken[0][1] == "your" else "I")
    firms = [party for party in found if _is_a_firm(party)]
    people = [party for party in found if party.name and party not in firms]
    if len(people) == 1:
        return [replace(p, aliases=(*p.aliases, *names)) if p in people else p for p in found]
    if people or not firms:
        return found
    return [*firms, Party(None, names, contract.quote(*spoken[0].span()), WITHOUT_A_NAME)]


def _is_a_firm(party: Party) -> bool:
    name = fold(party.name or "")
    return has_legal_form(name) or bool(_A_FIRM.search(fold(" ".join((name, *party.aliases)))))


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
