"""Which of the parties is party B."""

import re

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText, layout
from clausebook.extractors.offline.fields.parties import found_parties
from clausebook.extractors.offline.parties.party import Party
from clausebook.extractors.offline.patterns import lazy
from clausebook.facts import REVIEW_BELOW, Fact, Finding, State
from clausebook.text.legal_forms import UNMISTAKABLE_FORMS
from clausebook.text.normalise import fold

_GUESS = REVIEW_BELOW - 0.1
_SAFE_GUESS = REVIEW_BELOW + 0.05
"""Still visibly a guess, but not one for the review queue: a person would have nothing to change."""

_PERFORMS = lazy(
    r"recipient|receiving party|employee|executive|consultant|contractor|supplier|vendor|provider|licensee"
    r"|distributor|reseller|tenant|lessee|borrower|counterparty|\byou\b|undersigned|接[收受]方|受托|承租|承包|供[方货应]|卖方|劳动者"
)
_MUTUAL = lazy(
    r"\b(?:mutual|two[ -]way|reciprocal|bilateral) (?:non|confiden)|(?:双向|相互|双方)保密协议"
    r"|\b(?:each|either) (?:party|of the parties)[^.]{0,120}(?:disclos|furnish|provid|access)[^.]{0,120}\bother\b"
)


def party_b(case: Case) -> Finding:
    found = case.once(found_parties)
    for party in found:
        if any(alias.lower() in ("乙方", "party b") for alias in party.aliases):
            if party.name:
                return Finding.of(Fact(State.FOUND, party.name, party.span, party.confidence))
            return _chosen(party, party.confidence, "The contract does not name it, so it goes by its role.")
    others = [party for party in found if not _is_own(party, case.preferences.own_parties)]
    if len(others) == 1 < len(found):
        return _chosen(others[0], others[0].confidence, "The one party that is not your own.")
    if others and len(others) < len(found):
        return _chosen(others[0], _GUESS, "A guess: the first of several parties that are not your own.")
    if len(found) < 2:
        return Finding.absent(reason="Fewer than two parties were found.")
    first, second = found[:2]
    reason = "A guess: the second party named. Set own_parties to settle it."
    mutual = _MUTUAL.search(case.once(ContractText).low, 0, case.once(layout).preamble.end + 1000)
    safe = len(found) == 2 and not _performs(first) and (mutual or _performs(second))
    return _chosen(second, _SAFE_GUESS if safe else _GUESS, reason)


def _chosen(party: Party, confidence: float, reason: str) -> Finding:
    return Finding.of(Fact(State.DERIVED, party.label, party.span, min(confidence, party.confidence), reason))


def _performs(party: Party) -> bool:
    return bool(_PERFORMS.search(" ".join(party.aliases).lower()))


def _is_own(party: Party, own_parties: tuple[str, ...]) -> bool:
    """Whether a setting names this party, with or without its legal form: "Acme" is "Acme Tools, Inc."."""
    name = _bare(party.name or "")
    for own in filter(None, map(_bare, own_parties)):
        if f"{name} ".startswith(f"{own} ") or (not own.isascii() and own in name):
            return True
    return False


def _bare(name: str) -> str:
    plain = fold(name).replace(".", "").replace("&", " and ")
    return " ".join(word for word in re.findall(r"\w+", plain) if word not in {"the", *UNMISTAKABLE_FORMS})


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
