"""Party B's obligations: each provision that binds it, alone or together with the other side."""

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations import chinese
from clausebook.extractors.offline.obligations.bound import bound_provisions, language_of
from clausebook.extractors.offline.obligations.list_items import Provision
from clausebook.extractors.offline.obligations.party_references import Binding, References, references
from clausebook.extractors.offline.obligations.time_limits import chinese_deadline, english_deadline
from clausebook.facts import Fact, Finding, Span, State

_LEAD_IN_REACH = 1500
_STATED, _IMPLIED = 0.85, 0.6


def obligations(case: Case) -> Finding:
    named = case.once(references)
    facts = [
        _fact(case.text, each.provision, named, each.bindings, each.by_party[named.party_b])
        for each in case.once(bound_provisions)
        if named.party_b in each.by_party
    ]
    if named.unplaced and not facts:
        roles = " or ".join(f"the {role}" for role in named.unplaced)
        reason = f"Nothing says whether party B is {roles}. Correct party_b to its role to list its duties."
        facts.append(Fact(State.UNVERIFIED, reason=reason))
    return Finding.of_items(facts)


def _fact(
    text: str, provision: Provision, named: References, found: list[Binding], ours: list[Binding]
) -> Fact:
    """An item's text is its own words. Its quote starts at the lead-in, which says who and whether "not"."""
    span, lead = provision.span, provision.lead
    deadline = _deadline(text, span, named, found, ours)
    reason = None
    if lead and provision.opens_item and not _stands_alone(span.of(text), named):
        reason = f"Listed under: {' '.join(lead.of(text).split())}"
        inherited = None if deadline or ours[0].forbids else _deadline(text, lead, named, ours[:1], ours[:1])
        deadline = deadline or inherited
        if inherited or span.end - lead.start <= _LEAD_IN_REACH:
            span = Span(lead.start, span.end)
    value = {
        "text": provision.span.of(text),
        "kind": "prohibition" if ours[0].forbids else "duty",
        "deadline": deadline,
    }
    return Fact(State.FOUND, value, span, _IMPLIED if ours[0].implied else _STATED, reason)


def _stands_alone(words: str, named: References) -> bool:
    return any(each.side and not each.implied for each in language_of(words).bindings(named.mask(words)))


def _deadline(
    text: str, span: Span, named: References, found: list[Binding], ours: list[Binding]
) -> str | None:
    """Only in party B's part of the sentence: the other side's time limit is not its deadline."""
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


FIELDS = (
    FieldSpec(
        "obligations",
        obligations,
        depends_on=("party_b",),
        weak_sign=r"\b(?:shall|must|will|agrees?|undertakes?|may not|responsible)\b|应|须|不得|负责",
        quote_worth=0.2,
        in_opening=True,
    ),
)
