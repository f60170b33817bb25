"""Every party's duties, and party B's part of them."""

from clausebook.extractors.duties import obligations_of, ranked, under_its_lead_in
from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations import chinese
from clausebook.extractors.offline.obligations.bound import Bound, bound_provisions, language_of
from clausebook.extractors.offline.obligations.party_references import Binding, References, references
from clausebook.extractors.offline.obligations.time_limits import chinese_deadline, english_deadline
from clausebook.extractors.sides import roles_in
from clausebook.facts import Fact, Finding, Span, State

_LEAD_IN_REACH = 1500
_STATED, _IMPLIED = 0.85, 0.6


def duties(case: Case) -> Finding:
    named = case.once(references)
    return ranked(
        _fact(case.text, each, party, named)
        for each in case.once(bound_provisions)
        for party in each.by_party
    )


def obligations(case: Case) -> Finding:
    named, roles = case.once(references), roles_in({"parties": case.finding("parties")})
    found = obligations_of(named.party_b, case.finding("duties"), roles, amends=False)
    if found.value or found.unresolved:
        return found
    if named.unplaced:
        unplaced = " or ".join(f"the {role}" for role in named.unplaced)
        reason = (
            f"Nothing says whether party B is {unplaced}. Correct party_b to its role to list its duties."
        )
        return Finding.of_items([Fact(State.UNVERIFIED, reason=reason)])
    return Finding.of_items([]) if case.finding("contract_kind").value == "amendment" else found


def _fact(text: str, bound: Bound, party: str, named: References) -> Fact:
    """An item's quote starts at its lead-in, which says who is bound."""
    provision, found, ours = bound.provision, bound.bindings, bound.by_party[party]
    span, lead, words = provision.span, provision.lead, provision.span.of(text)
    deadline = _deadline(text, span, named, found, ours)
    reason = None
    if lead and provision.opens_item and not _stands_alone(words, named):
        reason = f"Listed under: {' '.join(lead.of(text).split())}"
        inherited = None if deadline or ours[0].forbids else _deadline(text, lead, named, ours[:1], ours[:1])
        deadline = deadline or inherited
        if inherited or span.end - lead.start <= _LEAD_IN_REACH:
            span = Span(lead.start, span.end)
        leads = language_of(lead.of(text)).lead_in(named.mask(lead.of(text)))
        if (leads or ours[0]).forbids:
            words = under_its_lead_in(lead.of(text), words)
    value = {
        "party": party,
        "text": words,
        "kind": "prohibition" if ours[0].forbids else "duty",
        "deadline": deadline,
    }
    return Fact(State.FOUND, value, span, _IMPLIED if ours[0].implied else _STATED, reason)


def _stands_alone(words: str, named: References) -> bool:
    return any(each.side and not each.implied for each in language_of(words).bindings(named.mask(words)))


def _deadline(
    text: str, span: Span, named: References, found: list[Binding], ours: list[Binding]
) -> str | None:
    """Only in this party's part of the sentence: the other side's time limit is not its deadline."""
    duty = next((each for each in ours if not each.forbids), None)
    if duty is None:
        return None
    words = span.of(text)
    theirs = [each.start for each in found if each not in ours]
    start = duty.start if any(at < duty.start for at in theirs) else 0
    end = min((at for at in theirs if at > duty.start), default=len(words))
    find = chinese_deadline if language_of(words) is chinese else english_deadline
    limit = find(named.mask(words), start, end)
    return (limit.of(words).strip() or None) if limit else None


_WEAK_SIGN = r"\b(?:shall|must|will|agrees?|undertakes?|may not|responsible)\b|应|须|不得|负责"

FIELDS = (
    FieldSpec("duties", duties, weak_sign=_WEAK_SIGN, quote_worth=0.2, in_opening=True),
    FieldSpec(
        "obligations",
        obligations,
        depends_on=("party_b",),
        weak_sign=_WEAK_SIGN,
        quote_worth=0.2,
        in_opening=True,
    ),
)
