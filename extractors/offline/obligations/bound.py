"""Every provision of a contract that binds somebody, with the parties that it binds."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import ModuleType
from typing import NamedTuple

from clausebook.extractors.offline.case import Case, all_sentences
from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.extractors.offline.obligations import chinese, english
from clausebook.extractors.offline.obligations.english_grammar import BARE_VERB, modals
from clausebook.extractors.offline.obligations.english_passives import WORK
from clausebook.extractors.offline.obligations.english_plain import HINT
from clausebook.extractors.offline.obligations.list_items import Provision, provisions
from clausebook.extractors.offline.obligations.party_references import (
    ACROSS,
    BOTH,
    NEITHER,
    SIGN,
    Binding,
    References,
    facing,
    references,
)
from clausebook.facts import Span
from clausebook.text.patterns import lazy

_PAID = lazy(
    r"\b(?:be|is|are)\s+(?:\w+\s+and\s+)?(?:paid|repaid|payable|reimbursed|remitted|due)"
    r"|\bpayments?\b[^.;]{0,80}\b(?:be|is|are)\s+(?:made|received|in|by)\b",
    re.IGNORECASE,
)
_PAYS = lazy(rf"(?:({SIGN})\s+)?(?:shall|will|must|agrees\s+to)\s+(?:\w+ly\s+)?pay\b|paid\s+by\s+({SIGN})")
_PAID_BACK = lazy(r"(?i)refund|credit|commission|rebate|reimburs|damages|salary|bonus|returned")
_SERVED = lazy(
    r"\bbe\s+(?:\w+ly\s+)?(?:performed|provided|conducted|carried|done|completed?|constructed|rendered|accomplished"
    r"|delivered|shipped|supplied|packed|packaged|labell?ed|installed|manufactured|replaced|repaired|made|free)\b"
    r"|\b(?:shall|will|must)\s+(?:conform|meet|take\s+place)"
)
_BILLED = lazy(
    r"(?i)(?:\w+\s+){0,2}invoices?\s+(?:\w+\s+){1,2}be\s+(?:issued|submitted|sent|rendered|raised)"
)
_ORDERED = lazy(
    r"(?i)(?:\w+\s+){0,2}(?<!change\s)orders?\s+(?:\w+\s+){1,2}be\s+(?:placed|submitted|sent|issued|in\s+writing)"
)
_SERVES = lazy(
    rf"({SIGN})\s+(?:shall|will|agrees\s+to)\s+(?:(?:perform|provide|render|furnish|complete|execute|deliver)\b"
    r"[^.;]{0,40}(?:services|work\b|products|goods|labor)|manufacture|construct|supply|ship)"
)
_ONLY_SERVES = (
    "contractor",
    "builder",
    "consultant",
    "supplier",
    "provider",
    "service provider",
    "manufacturer",
    "seller",
    "vendor",
)
_ONLY_PAYS = ("customer", "client", "buyer", "purchaser", "subscriber", "tenant", "lessee", "borrower")
_SAME_TOPIC = 400
"""How far back a passive that names nobody looks for the side that is acting."""


_PLAINLY_BINDS = (" shall ", " will ", " requires", " require ", " due", " payable", "responsibility")
_LEGAL_EFFECT = lazy(
    r" (?:shall|will) (?:not )?(?:mean|constitute|survive|inure|prevail|commence on|have the (?:meaning|option)"
    r"|be (?:deemed|construed|governed|binding|effective|considered|interpreted|void|null|valid|amended))\b"
)
"""A modal that binds nobody, whatever its subject."""
_ORPHAN = lazy(
    rf"(?i:(?:(?:promptly|immediately|not|to|directly\s+or\s+indirectly,?)\s+){{0,2}}{BARE_VERB}|it\s+(?:will|shall)\b)|Shall\s|(?:shall|will)\s+not\s"
)
_COLON = lazy(r":(?=\s)")
_GIVES_LEAVE = lazy(r"\b(?:may(?! not)|rights?|licen[sc]e|entitled|means)\b[^.;]*$")
_SUBJECT_WITHIN = 60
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

    read: list[tuple[Provision, list[Binding]]] = []
    listing: _Listing | None = None
    body = chinese.body_start(text)
    for listed in provisions(text, case.once(all_sentences), leads_in):
        if listed.span.start < body:
            continue
        provision, found = listed, _bindings(text, listed, named)
        words = provision.span.of(text)
        if not found and not provision.lead and len(words) > _SHORTEST_ORPHAN and _ORPHAN.match(words):
            provision, found = _adopted(text, provision, listing, named)
        listing = _listing_after(text, provision, found, listing, named)
        if found:
            read.append((provision, found))
    return list(_with_parties(text, read, named))


def _with_parties(
    text: str, read: list[tuple[Provision, list[Binding]]], named: References
) -> Iterator[Bound]:
    implied = _ImpliedSubjects(text, named, read)
    for provision, found in read:
        words, inferred = provision.span.of(text), None
        by_party: dict[str, list[Binding]] = {}
        for each in found:
            side = each.side
            if side in (None, ACROSS):
                inferred = implied.of(words, provision.span)
                side = facing(inferred) if inferred and side else inferred
            for party in named.named(side) if side else ():
                by_party.setdefault(party, []).append(each)
        implied.note(words, provision.span, found, inferred)
        if by_party:
            yield Bound(provision, found, by_party)


def _adopted(
    text: str, item: Provision, listing: "_Listing | None", named: References
) -> tuple[Provision, list[Binding]]:
    """An item that a page break or a gap in the numbering has cut off from its list."""
    words, start = named.mask(item.span.of(text)), item.span.start
    if words.startswith("it"):
        if not _ITEM_LETTER.search(text, max(0, start - 12), start):
            return item, []
        promises = _PROMISES.findall(named.mask(text[max(0, start - _LIST_REACH) : start]))
        return item, english.bindings(f"{promises[-1]} agrees that {words}") if promises else []
    if listing is None or start - listing.end > _LIST_REACH:
        return item, []
    lead, modal = named.mask(listing.lead.of(text)), next(modals(words), None)
    if modal and 0 < modal.start() < _SUBJECT_WITHIN and "which" not in words[: modal.start()]:
        return item, []
    item = replace(item, lead=listing.lead, opens_item=True)
    return item, [replace(each, implied=True) for each in english.under(listing.binding, lead, words, True)]


class _Listing(NamedTuple):
    """A lead-in that binds, and how far its items have been read."""

    lead: Span
    binding: Binding
    end: int


def _listing_after(
    text: str, provision: Provision, found: list[Binding], last: _Listing | None, named: References
) -> _Listing | None:
    """The list that a bare "Keep the books" after this provision would belong to."""
    lead, (start, end) = provision.lead, provision.span
    if lead is None and text.find(":", start, end) > 0 and (colon := _COLON.search(text, start, end)):
        lead = Span(start, colon.start() + 1)
    if lead is None:
        return last
    if last and lead == last.lead:
        return last._replace(end=end)
    if language_of(words := lead.of(text)) is not english or _GIVES_LEAVE.search(words[-200:]):
        return None
    masked = named.mask(words)
    binding = (english.lead_in(masked) if found else None) or english.last_binding(masked)
    return _Listing(lead, binding, end) if binding else last


class _ImpliedSubjects:
    """Who bears a duty that names nobody, going by what the rest of the contract says."""

    def __init__(self, text: str, named: References, read: list[tuple[Provision, list[Binding]]]) -> None:
        self._named = named
        self._last: tuple[str, str, Span] | None = None
        payers: Counter[str] = Counter()
        servers: Counter[str] = Counter()
        for provision, found in read:
            if stated := _stated(found):
                masked = named.mask(provision.span.of(text))
                if "pa" in masked and (pays := _PAYS.search(masked)):
                    payers[pays[1] or pays[2] or stated[0]] += 1
                servers.update(_SERVES.findall(masked)[:1])
        self._payer, self._server = _main(payers), _main(servers)
        if not servers:
            self._server = _with_role(named, _ONLY_SERVES)
        self._customer = None if payers else _with_role(named, _ONLY_PAYS)

    def note(self, words: str, span: Span, found: list[Binding], inferred: str | None) -> None:
        if side := next(reversed(_stated(found)), inferred):
            self._last = side, words, span

    def of(self, words: str, span: Span) -> str | None:
        acting, said = None, ""
        if self._last and span.start - self._last[2].end <= _SAME_TOPIC:
            acting, said, _ = self._last
        # After "Supplier shall send invoices", it is not the supplier by whom "invoices shall be paid".
        if _PAID.search(words):
            if "pay " in said and acting != BOTH:
                return acting
            by_role = None if _PAID_BACK.search(words) else self._customer
            return self._payer or (acting if "paid" in said else by_role)
        if self._server and _BILLED.match(words):
            return self._server
        if self._server and _ORDERED.match(words):
            return facing(self._server)
        if WORK.match(" ".join(words[:80].lower().split())):
            return (self._server if _SERVED.search(words) else None) or acting or self._server
        return acting


def _with_role(named: References, roles: tuple[str, ...]) -> str | None:
    return next((sign for word, sign in named.signs.items() if word in roles), None)


def _stated(found: list[Binding]) -> list[str]:
    return [each.side for each in found if each.side and each.side != ACROSS]


def _main(sides: Counter[str]) -> str | None:
    """The one party that does a thing more often than any other."""
    counted = [each for each in sides.most_common() if each[0] not in (BOTH, NEITHER)]
    return counted[0][0] if counted and all(counted[0][1] > count for _, count in counted[1:]) else None


def _may_bind(words: str) -> bool:
    """Most sentences bind nobody, and are passed over before the costly masking."""
    low = words.lower()
    if " shall " in low or " will " in low:
        low = _LEGAL_EFFECT.sub(" ", low)
    if any(map(low.__contains__, _PLAINLY_BINDS)):
        return True
    return bool(next(modals(low), None) or HINT.search(low) or (not low.isascii() and HAS_HAN.search(low)))


def language_of(words: str) -> ModuleType:
    if words.isascii():
        return english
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
