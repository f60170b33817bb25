"""Which of the parties is party B."""

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText, layout
from clausebook.extractors.offline.fields.parties import found_parties
from clausebook.extractors.offline.obligations.party_names import lettered_roles, roles_by_name
from clausebook.extractors.offline.parties.party import Party
from clausebook.extractors.sides import (
    NOT_YOUR_OWN,
    SETTLE_IT,
    aliases_in,
    has_no_role,
    is_called_party_b,
    is_own,
    performers,
)
from clausebook.facts import REVIEW_BELOW, Fact, Finding, State
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy

_GUESS = REVIEW_BELOW - 0.1
_BY_ROLE, _BY_WORDING = 0.8, 0.6
_PLAIN_MARGIN = 3
_ENGAGED = "The party that the contract engages to perform."
_MUTUAL_GUESS = REVIEW_BELOW + 0.05
"""Still visibly a guess, but not one for the review queue: both sides have the same duties."""

_MUTUAL = lazy(
    r"\b(?:mutual|two[ -]way|reciprocal|bilateral) (?:non|confiden)|(?:双向|相互|双方)保密协议"
    r"|\b(?:each|either) (?:party|of the parties)[^.]{0,120}(?:disclos|furnish|provid|access)[^.]{0,120}\bother\b"
)
_A_PERSON = lazy(r"\b(?:i|employee|executive)\b")
_HEADED = lazy(r"party b ?\([a-z ]{4,24}\)\s*:\s*")
_OPENING, _SEARCHED = 4000, 20_000
_TO = r"(?: hereby)? (?:to |unto )?(?:the )?$"
_AS_OBJECT = (
    (4, lazy(rf"\b(?:appoints?|engages?|retains?|hires?|employs?)(?: the services of)?{_TO}")),
    (1, lazy(rf"\bgrants?{_TO}")),
    (2, lazy(rf"\b(?:pay|compensate){_TO}")),
    (2, lazy(r"\b(?:purchase|buy|order)(?: \w+){0,3} from (?:the )?$")),
)
"""Words just before the name of the party that performs, each with its worth."""
_LICENSED = ((3, lazy(rf"\b(?:grants?|appoints?){_TO}")), (-1, lazy(rf"\bpay{_TO}")))
"""A licensee or distributor is party B, though it is the one that pays."""
_LICENCE, _SERVICES = (
    lazy(r"licen[sc]|distribut|resell|franchis"),
    lazy(r"service|develop|research|supply|support|manufactur"),
)
_AS_SUBJECT = (
    (
        2,
        lazy(
            r" (?:shall|will|agrees to|(?:desires|wishes|is willing) to) (?:\w+ ){0,2}?"
            r"(?:(?:provide|perform|render|furnish)\b[^.;]{0,50}\bservices|manufacture|supply|sell and deliver"
            r"|develop|produce|host|serve as|act as)"
        ),
    ),
    (-2, lazy(r" (?:shall|will|agrees to|desires to|wishes to) (?:purchase|buy|engage|retain|sponsor)\b")),
)


def party_b(case: Case) -> Finding:
    found = case.once(found_parties)
    low = case.once(ContractText).low
    roles_of_b = {role for letter, role in lettered_roles(low[:_OPENING]) if letter == "party b"}
    lettered = [party for party in found if roles_of_b & set(map(fold, party.aliases))]
    if roles_of_b and (headed := _HEADED.search(low, 0, _OPENING)):
        lettered = [p for p in found if p.name and low.startswith(fold(p.name), headed.end())] or lettered
    for party in found:
        if party in lettered or (not lettered and is_called_party_b("/".join(party.aliases))):
            if party.name:
                return Finding.of(Fact(State.FOUND, party.name, party.span, party.confidence))
            return _chosen(party, party.confidence, "The contract does not name it, so it goes by its role.")
    if len(found) < 2:
        return Finding.absent(reason="Fewer than two parties were found.")
    others = [party for party in found if not is_own(party.name or "", case.preferences.own_parties)] or found
    if len(others) == 1:
        return _chosen(others[0], others[0].confidence, NOT_YOUR_OWN)
    roles = {party.label: "/".join(party.aliases) for party in others}
    if len(performers(roles)) != 1:
        defined = roles_by_name(case)
        roles = {label: "/".join(filter(None, (role, defined.get(label)))) for label, role in roles.items()}
    by_role = performers(roles)
    performing = [party for party in others if party.label in by_role]
    title = low[max(0, low.find("agreement") - 60) : low.find("agreement")]
    licenses = bool(_LICENCE.search(title)) and not _SERVICES.search(title)
    if len(performing) == 1 and len(others) == 2 and not licenses and _SERVICES.search(title):
        # An "Adviser" may itself be the one that is served.
        other = next(party for party in others if party not in performing)
        served, serving = (
            _performing(each, roles[each.label], low, licenses) for each in (*performing, other)
        )
        is_a_person = _A_PERSON.search(fold(roles[performing[0].label]))
        if has_no_role(roles[other.label]) and not is_a_person and serving - served >= _PLAIN_MARGIN:
            return _chosen(other, _BY_WORDING, _ENGAGED)
    # Several borrowers are one side.
    if performing and (len(performing) == 1 or set(performing[0].aliases) & set(performing[1].aliases)):
        return _chosen(performing[0], _BY_ROLE, "The party that performs, going by the parties' roles.")
    if len(found) == 2 and _MUTUAL.search(low, 0, case.once(layout).preamble.end + 1000):
        return _chosen(
            found[1], _MUTUAL_GUESS, f"A guess: the second party to a mutual contract. {SETTLE_IT}"
        )
    scores = {party: _performing(party, roles[party.label], low, licenses) for party in performing or others}
    best, second = sorted(scores, key=lambda party: -scores[party])[:2]
    if (margin := scores[best] - scores[second]) >= _PLAIN_MARGIN:
        return _chosen(best, _BY_WORDING, _ENGAGED)
    if margin:
        return _chosen(best, _GUESS, f"A guess: the party that seems to perform. {SETTLE_IT}")
    if performing or len(others) < len(found):
        return _chosen(best, _GUESS, "A guess: the first of several parties that fit.")
    return _chosen(found[1], _GUESS, f"A guess: the second party named. {SETTLE_IT}")


def _performing(party: Party, role: str, low: str, licenses: bool) -> int:
    """How plainly the contract engages this party, where it gives the parties no roles."""
    short = without_legal_form(party.label)
    names = {fold(name) for name in (*aliases_in(role), short) if len(name) > 1}
    if not role:
        names.add(fold(short).split()[0])
    as_object, as_subject = (_LICENSED, ()) if licenses else (_AS_OBJECT, _AS_SUBJECT)
    met = set()
    for name in names:
        at = low.find(name, 0, _SEARCHED)
        while at >= 0:
            before = " ".join(low[max(0, at - 40) : at].split()) + " "
            met |= {cue for cue in as_object if cue[1].search(before)}
            met |= {cue for cue in as_subject if cue[1].match(low, at + len(name))}
            at = low.find(name, at + 1, _SEARCHED)
    # "The Company" is mostly the one that drew the contract up and is performed for.
    return sum(worth for worth, _ in met) - bool(names & {"company", "corporation"})


def _chosen(party: Party, confidence: float, reason: str) -> Finding:
    return Finding.of(Fact(State.DERIVED, party.label, party.span, min(confidence, party.confidence), reason))


FIELDS = (
    FieldSpec(
        "party_b",
        party_b,
        derived_from=("parties",),
        input_in_any_shape=True,
        signs=(signs.PREAMBLE,),
        in_opening=True,
        in_signatures=True,
    ),
)
