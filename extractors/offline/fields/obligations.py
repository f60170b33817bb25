"""Party B's obligations: each provision that binds it, alone or together with the other side."""

import re
from types import ModuleType

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline.case import Case, all_sentences
from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.extractors.offline.obligations import chinese, english
from clausebook.extractors.offline.obligations.english_grammar import modals
from clausebook.extractors.offline.obligations.list_items import Provision, provisions
from clausebook.extractors.offline.obligations.party_references import BOTH, SIGN, B, Binding, Sides, sides
from clausebook.extractors.offline.obligations.time_limits import chinese_deadline, english_deadline
from clausebook.extractors.offline.patterns import lazy
from clausebook.facts import Fact, Finding, Span, State

_PAID = lazy(r"\b(?:be|is|are)\s+(?:paid|payable|reimbursed|remitted|made|due)", re.IGNORECASE)
_PAYS = lazy(rf"(?:({SIGN})\s+)?(?:shall|will|must|agrees\s+to)\s+(?:\w+ly\s+)?pay\b|paid\s+by\s+({SIGN})")
_SERVED = lazy(r"Services\b[^.;]{0,60}\bbe\s+(?:performed|provided|conducted|carried)")
_SERVES = lazy(rf"({SIGN})\s+(?:shall|will|agrees\s+to)\s+(?:perform|provide|render)\b[^.;]{{0,40}}services")
_SAME_TOPIC = 400
"""How far back a passive that names nobody looks for the side that is acting."""


_PLAINLY_BINDS = lazy(" (?:shall |require|due|payable)")
_NAMES_DUTIES = lazy("duties|obligations|responsibilities|covenants")
_HEADING = lazy(r"[A-Z][\w'’/-]*(?:[\s,;&]+(?:[A-Z][\w'’/-]*|of|and|or|to|the|for|in|on|by)){0,9}[.:]?")
_LEAD_IN_REACH = 1500
_STATED, _IMPLIED = 0.85, 0.6


def obligations(case: Case) -> Finding:
    text, named = case.text, case.once(sides)

    def leads_in(words: str) -> bool:
        hinted = _may_bind(words) or _NAMES_DUTIES.search(words[:160].lower())
        return bool(hinted and _language(words).lead_in(named.mask(words)))

    facts = []
    implied = _ImpliedSubjects(named)
    body = chinese.body_start(text)
    for provision in provisions(text, case.once(all_sentences), leads_in):
        if provision.span.start < body or not (found := _bindings(text, provision, named)):
            continue
        words = provision.span.of(text)
        if ours := [each for each in found if (each.side or implied.of(words, provision.span)) in (B, BOTH)]:
            facts.append(_fact(text, provision, named, found, ours))
        implied.note(words, provision.span, found)
    if named.unplaced:
        roles = " or ".join(f"the {role.title()}" for role in named.unplaced)
        reason = f"Nothing says whether party B is {roles}. Correct party_b to its role to list its duties."
        facts.append(Fact(State.UNVERIFIED, reason=reason))
    return Finding.of_items(facts)


class _ImpliedSubjects:
    """Who bears a duty that names nobody, going by what the contract has said so far."""

    def __init__(self, named: Sides) -> None:
        self._named = named
        self._payers: set[str] = set()
        self._servers: set[str] = set()
        self._last: tuple[str, str, Span] | None = None

    def note(self, words: str, span: Span, found: list[Binding]) -> None:
        if stated := [each.side for each in found if each.side]:
            self._last = stated[-1], words, span
            masked = self._named.mask(words)
            if pays := _PAYS.search(masked):
                self._payers.add(pays[1] or pays[2] or stated[0])
            if "services" in masked and (serves := _SERVES.search(masked)):
                self._servers.add(serves[1])

    def of(self, words: str, span: Span) -> str | None:
        acting, said = None, ""
        if self._last and span.start - self._last[2].end <= _SAME_TOPIC:
            acting, said, _ = self._last
        # After "Supplier shall send invoices", it is not the supplier by whom "invoices shall be paid".
        if _PAID.search(words) and "pay " not in said:
            return _only(self._payers)
        return (_SERVED.search(words) and _only(self._servers)) or acting


def _only(sides: set[str]) -> str | None:
    return next(iter(sides)) if len(sides) == 1 else None


def _may_bind(words: str) -> bool:
    """Most sentences bind nobody, and are passed over before the costly masking."""
    low = words.lower()
    return bool(_PLAINLY_BINDS.search(low) or next(modals(low), None) or HAS_HAN.search(low))


def _language(words: str) -> ModuleType:
    return chinese if len(HAS_HAN.findall(words[:200])) * 4 > len(words[:200]) else english


def _bindings(text: str, provision: Provision, named: Sides) -> list[Binding]:
    words = provision.span.of(text)
    found: list[Binding] = []
    if provision.lead and not _HEADING.fullmatch(words):
        language, lead = _language(provision.lead.of(text)), named.mask(provision.lead.of(text))
        found = language.under(language.lead_in(lead), lead, named.mask(words), provision.opens_item)
    elif _may_bind(words):
        found = _language(words).bindings(named.mask(words))
    return found


def _fact(text: str, provision: Provision, named: Sides, found: list[Binding], ours: list[Binding]) -> Fact:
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


def _stands_alone(words: str, named: Sides) -> bool:
    return any(each.side and not each.implied for each in _language(words).bindings(named.mask(words)))


def _deadline(text: str, span: Span, named: Sides, found: list[Binding], ours: list[Binding]) -> str | None:
    """Only in party B's part of the sentence: the other side's time limit is not its deadline."""
    duty = next((each for each in ours if not each.forbids), None)
    if duty is None:
        return None
    words = span.of(text)
    theirs = [each.start for each in found if each not in ours]
    start = duty.start if any(at < duty.start for at in theirs) else 0
    end = min((at for at in theirs if at > duty.start), default=len(words))
    find = chinese_deadline if _language(words) is chinese else english_deadline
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
