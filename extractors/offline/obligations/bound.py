"""Every provision of a contract that binds somebody, with the parties that it binds."""

import re
from dataclasses import dataclass, replace
from types import ModuleType

from clausebook.extractors.offline.case import Case, all_sentences
from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.extractors.offline.obligations import chinese, english
from clausebook.extractors.offline.obligations.english_grammar import BARE_VERB, modals
from clausebook.extractors.offline.obligations.list_items import Provision, provisions
from clausebook.extractors.offline.obligations.party_references import (
    ACROSS,
    SIGN,
    Binding,
    References,
    facing,
    references,
)
from clausebook.extractors.offline.patterns import lazy
from clausebook.facts import Span

_PAID = lazy(r"\b(?:be|is|are)\s+(?:paid|payable|reimbursed|remitted|made|due)", re.IGNORECASE)
_PAYS = lazy(rf"(?:({SIGN})\s+)?(?:shall|will|must|agrees\s+to)\s+(?:\w+ly\s+)?pay\b|paid\s+by\s+({SIGN})")
_SERVED = lazy(r"Services\b[^.;]{0,60}\bbe\s+(?:performed|provided|conducted|carried)")
_SERVES = lazy(rf"({SIGN})\s+(?:shall|will|agrees\s+to)\s+(?:perform|provide|render)\b[^.;]{{0,40}}services")
_SAME_TOPIC = 400
"""How far back a passive that names nobody looks for the side that is acting."""


_PLAINLY_BINDS = lazy(" (?:shall |require|due|payable|responsibility)")
_ORPHAN = lazy(rf"(?i:(?:(?:promptly|immediately|not|to)\s+){{0,2}}{BARE_VERB}|it\s+(?:will|shall)\b)")
_PROMISES = lazy(
    rf"({SIGN})[^.:;{SIGN[1:-1]}]{{0,60}}\b(?:agree|covenant|warrant|undertake)s?\b[^.:;]{{0,160}}:"
)
_ITEM_LETTER = lazy(r"[\s(](?:[a-z]|[ivx]{2,4})[.)]\s*$")
_LIST_REACH = 2500
_SHORTEST_ORPHAN = 30
_NAMES_DUTIES = lazy("duties|obligations|responsibilities|covenants")
_HEADING = lazy(r"[A-Z][\w'’/-]*(?:[\s,;&]+(?:[A-Z][\w'’/-]*|of|and|or|to|the|for|in|on|by)){0,9}[.:]?")


@dataclass(frozen=True, slots=True)
class Bound:
    provision: Provision
    bindings: list[Binding]
    """In order, on any side."""
    by_party: dict[str, list[Binding]]


def bound_provisions(case: Case) -> list[Bound]:
    """Take it with `case.once`."""
    text, named = case.text, case.once(references)

    def leads_in(words: str) -> bool:
        hinted = _may_bind(words) or _NAMES_DUTIES.search(words[:160].lower())
        return bool(hinted and language_of(words).lead_in(named.mask(words)))

    bound: list[Bound] = []
    implied = _ImpliedSubjects(named)
    body = chinese.body_start(text)
    for listed in provisions(text, case.once(all_sentences), leads_in):
        if listed.span.start < body:
            continue
        provision, found = listed, _bindings(text, listed, named)
        words = provision.span.of(text)
        if not found and not provision.lead and len(words) > _SHORTEST_ORPHAN and _ORPHAN.match(words):
            provision, found = _adopted(text, provision, bound[-1] if bound else None, named)
        if not found:
            continue
        by_party: dict[str, list[Binding]] = {}
        for each in found:
            side = each.side if each.side not in (None, ACROSS) else implied.of(words, provision.span)
            if side and each.side == ACROSS:
                side = facing(side)
            for party in named.named(side) if side else ():
                by_party.setdefault(party, []).append(each)
        implied.note(words, provision.span, found)
        if by_party:
            bound.append(Bound(provision, found, by_party))
    return bound


def _adopted(
    text: str, item: Provision, last: Bound | None, named: References
) -> tuple[Provision, list[Binding]]:
    """An item that a page break or a gap in the numbering has cut off from its list."""
    words, start = named.mask(item.span.of(text)), item.span.start
    if words.startswith("it"):
        if not _ITEM_LETTER.search(text, max(0, start - 12), start):
            return item, []
        promises = _PROMISES.findall(named.mask(text[max(0, start - _LIST_REACH) : start]))
        return item, english.bindings(f"{promises[-1]} agrees that {words}") if promises else []
    if last is None or start - last.provision.span.end > _LIST_REACH or next(modals(words), None):
        return item, []
    lead, earlier = last.provision.lead, last.provision.span
    if lead is None and (colon := text.find(":", *earlier)) > 0:
        lead = Span(earlier.start, colon + 1)
    if lead and language_of(lead.of(text)).lead_in(named.mask(lead.of(text))):
        item = replace(item, lead=lead, opens_item=True)
        return item, [replace(each, implied=True) for each in _bindings(text, item, named)]
    return item, []


class _ImpliedSubjects:
    """Who bears a duty that names nobody, going by what the contract has said so far."""

    def __init__(self, named: References) -> None:
        self._named = named
        self._payers: set[str] = set()
        self._servers: set[str] = set()
        self._last: tuple[str, str, Span] | None = None

    def note(self, words: str, span: Span, found: list[Binding]) -> None:
        if stated := [each.side for each in found if each.side and each.side != ACROSS]:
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


def language_of(words: str) -> ModuleType:
    return chinese if len(HAS_HAN.findall(words[:200])) * 4 > len(words[:200]) else english


def _bindings(text: str, provision: Provision, named: References) -> list[Binding]:
    words = provision.span.of(text)
    found: list[Binding] = []
    if provision.lead and not _HEADING.fullmatch(words):
        language, lead = language_of(provision.lead.of(text)), named.mask(provision.lead.of(text))
        found = language.under(language.lead_in(lead), lead, named.mask(words), provision.opens_item)
    elif _may_bind(words):
        found = language_of(words).bindings(named.mask(words))
    return found
