"""Settles party B and its obligations when a record is made, so that changing sides asks no engine again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from clausebook.extractors import duties
from clausebook.extractors.fields import conform
from clausebook.extractors.sides import (
    NAMES_PARTY_B,
    NOT_YOUR_OWN,
    is_own,
    party_called,
    performers,
    roles_in,
)
from clausebook.facts import Fact, Finding, State
from clausebook.job import Job
from clausebook.store.sides import Inherited


def settle_sides(
    job: Job,
    text: str,
    read: Mapping[str, Finding],
    corrected: Mapping[str, Finding],
    inherited: Inherited | None,
    by_a_model: bool,
) -> dict[str, Finding]:
    """What takes the place of `party_b`, `duties` and `obligations` as they were `read`."""
    findings, settled = {**read, **corrected}, {}
    roles, has_duties = roles_in(findings), "duties" in read and "duties" in job.shipped
    if has_duties and by_a_model and "duties" not in corrected:
        findings["duties"] = settled["duties"] = duties.from_a_model(read["duties"], roles, text)
    is_a_view = has_duties and "obligations" in job.shipped
    if "party_b" not in read or ("obligations" in read and not is_a_view):
        return settled  # Those obligations were read for the party B of that time, and for no other.
    party_b = findings["party_b"]
    chosen = "party_b" not in corrected and _party_b(findings, job.settings.own_parties, inherited)
    if chosen and not NAMES_PARTY_B.search(text):
        field = next(each for each in job.fields if each.name == "party_b")
        party_b = settled["party_b"] = conform(Finding.of(chosen), field)
    if not is_a_view:
        return settled
    if "obligations" not in read or party_b.value != findings["party_b"].value:
        amends = "contract_kind" in findings and findings["contract_kind"].value == "amendment"
        settled["obligations"] = duties.obligations_of(party_b.value, findings["duties"], roles, amends)
    if party_b.value and "obligations" in corrected and not findings["duties"].failed:
        given = corrected["obligations"]
        settled["duties"] = duties.with_obligations(findings["duties"], party_b.value, given, roles)
    return settled


def _party_b(findings: Mapping[str, Finding], own: Sequence[str], inherited: Inherited | None) -> Fact | None:
    """None where the engine's stands."""
    roles, read = roles_in(findings), findings["party_b"]
    if read.failed:
        return None
    had = party_called(read.value, roles) if isinstance(read.value, str) else None
    confidence = read.facts[0].confidence or 0
    if inherited and (name := party_called(inherited.party_b, roles)):
        if name == had and confidence >= (inherited.confidence or 0):
            return None
        reason = f"Party B of {inherited.base}, which this amends."
        return replace(_as_party_b(name, findings, reason), confidence=inherited.confidence)
    others = {name: role for name, role in roles.items() if not is_own(name, own)}
    if not 0 < len(others) < len(roles):
        return None
    if len(others) == 1:
        chosen = _as_party_b(next(iter(others)), findings, NOT_YOUR_OWN)
        return None if had == chosen.value and confidence >= (chosen.confidence or 0) else chosen
    if had in others:
        return None
    guess = _as_party_b(
        [*performers(others), *others][0], findings, "A guess among the parties that are not your own."
    )
    return replace(guess, confidence=duties.DOUBTFUL)


def _as_party_b(name: str, findings: Mapping[str, Finding], reason: str) -> Fact:
    party = findings["parties"].facts[0]
    for fact in findings["parties"].facts:
        if name == (fact.value.get("name") if isinstance(fact.value, dict) else fact.value):
            party = fact
    return Fact(State.DERIVED, name, party.span, party.confidence, reason)
