"""Whom a clause works against. It reads the clause's own words, so it serves either engine and costs no call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from clausebook.documents.document import Document
from clausebook.extractors.engine import Preferences
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.fields.parties import found_parties
from clausebook.extractors.offline.obligations.party_references import BOTH, NEITHER, References, references
from clausebook.extractors.offline.parties.party import Party
from clausebook.extractors.playbook.wording import (
    PARTIES,
    PARTY,
    Wording,
    is_ordinary,
    wording_of,
)
from clausebook.extractors.sides import Side, own_side, roles_in
from clausebook.facts import Fact, Finding, Span
from clausebook.text.normalise import HAN
from clausebook.text.patterns import lazy, with_gaps
from clausebook.text.sentences import sentence_at, sentences

_LONGEST_CLAUSE = 4000
_LEAD_IN_WITHIN = 2000
_MOST_CLAUSES = 8
_ABOUT_PARTIES = ("parties", "party_b")

_PARTIES = lazy(PARTIES)
_SIGN = lazy(PARTY)
_SPARE_SPACE = lazy(rf"(?<={PARTY}) (?=[',.;:)])|(?<=[{HAN}]) | (?=[{HAN}])")
_INVERTED = lazy(rf"(?:neither|no event|no circumstances)\b[^.;]{{0,80}}?({PARTIES})")
_AS_OBJECT = lazy(
    r"(?:\b(?:of|to|by|with|from|for|against|than|on|upon|between|through|notif(?:y|ies)|pays?|gives?|giving"
    r"|grants?|appoints?|provides?) |(?:[向与对经给为予于和同]|通知|告知|授权|委托|支付|赔偿|获得|取得|损害))\Z"
)
_ACTS = lazy(
    r"(?: \([^)]{0,150}\)|,[^.;]{0,120}?,| (?:and|or|nor) (?:any|its|all|each)\b[^.;]{0,70}?)?"
    r" (?:\w+ly |hereby |hereto |further |also )*"
    r"(?:shall|will|may|must|can|is|are|has|have|does|do|be|not|agree|undertake|reserve|\w+s)\b"
    rf"|(?!的|书面|同意|事先)[{HAN}]"
)
_SUBORDINATE = lazy(r"\b(?:if|unless|long as|which|whom|when|where|until|event(?: that)?),? \Z")
_LEADS_IN = lazy(r"[:：]\s")


@dataclass(frozen=True)
class Reading:
    """What one or more clauses of a type do."""

    fact: Fact
    """The clause that matters most, quoting only its sentence that binds."""
    against: tuple[str, ...] = ()
    """Empty where it cannot be told."""
    sentence: str = ""
    ordinary: bool = False
    rank: int = 0
    """The place in `Wording.binds` of what its sentence shows. The lower, the surer it is that the sentence binds."""


class ClauseSides:
    """One contract, as its clauses bear on its parties. Nothing is worked out until a rule is tripped."""

    def __init__(
        self,
        document: Document,
        findings: Mapping[str, Finding],
        own_parties: Sequence[str],
        told: tuple[str, ...] = (),
    ) -> None:
        """`told` is whom a person says that a clause works against."""
        # A schema may lack the parties, or hold them in a shape of its own. The rules then read them, for nothing.
        known = {
            name: findings[name]
            for name in _ABOUT_PARTIES
            if name in findings and _is_usable(name, findings[name])
        }
        self._case = Case(document, Preferences(tuple(own_parties)), known)
        if "party_b" in known and len(roles_in(known)) > 1:
            # To find the parties again would take twice as long as all the rest.
            self._case.assume(found_parties, list[Party]())
        self.text = document.text
        self._own_parties = own_parties
        self._told = told

    @cached_property
    def ours(self) -> Side:
        side = own_side({name: self._case.finding(name) for name in _ABOUT_PARTIES}, self._own_parties)
        if side.parties or not self._named.party_b:
            return side
        return Side(
            tuple(party for party in self._named.parties if party != self._named.party_b), known=False
        )

    def side_of(self, reading: Reading) -> str | None:
        """Whether it works against "us", "them" or "both"."""
        against = set(reading.against)
        if len(against) > 1 and against >= set(self._named.parties):
            return "both"
        if not against or not self.ours.parties or against & set(self._named.unplaced):
            return None
        ours = against & set(self.ours.parties)
        return "them" if not ours else "us" if ours == against else "both"

    def read(self, field: str, facts: Sequence[Fact]) -> Reading:
        """Of the clauses together, since a contract may give each party a clause of its own."""
        wording = wording_of(field)
        if wording is None:
            return Reading(facts[0])
        each = [self._read(wording, fact) for fact in facts[:_MOST_CLAUSES]]
        # A clause that only speaks of a ban, or defines its terms, must not add a party to one that states it.
        surest = min((one.rank for one in each if one.against), default=None)
        each = [one for one in each if surest is None or (one.against and one.rank == surest)]
        everyone = set(self._named.parties)
        mirrored = {
            party for one in each if set(one.against) != everyone for party in one.against
        } >= everyone
        each = [
            replace(
                one,
                ordinary=is_ordinary(field, one.sentence, mirrored or set(one.against) in (everyone, set())),
            )
            for one in each
        ]
        worst = min(
            each, key=lambda one: (self.side_of(one) not in ("us", "both"), not one.against, one.ordinary)
        )
        return replace(worst, against=self._in_order({party for one in each for party in one.against}))

    @property
    def _named(self) -> References:
        return self._case.once(references)

    def _read(self, wording: Wording, fact: Fact) -> Reading:
        if fact.span is None:
            return Reading(fact, self._told)
        masked = {span: self._masked(span) for span in self._sentences(fact.span)}
        tiers = (
            [span for span, words in masked.items() if with_gaps(sign).search(words)]
            for sign in wording.binds
        )
        rank, binding = next((tier for tier in enumerate(tiers) if tier[1]), (len(wording.binds), []))
        meant = {span: self._against(wording, masked[span]) for span in binding or masked}
        if not any(meant.values()) and meant:
            first = next(iter(meant))
            meant[first] = self._against(wording, f"{self._lead_in(first)} {masked[first]}")
        against = {party for parties in meant.values() for party in parties}
        if not against and wording.mutual_by_default:
            against = set(self._named.parties)
        if binding:
            start, end = max(
                binding, key=lambda span: (bool(meant[span] & set(self.ours.parties)), bool(meant[span]))
            )
            fact = replace(fact, span=Span(max(start, fact.span.start), min(end, fact.span.end)))
        against = set(self._told) or against
        return Reading(fact, self._in_order(against), " ".join(masked[span] for span in meant), rank=rank)

    def _sentences(self, quote: Span) -> list[Span]:
        """Whole ones, though a model may quote a part. The items of a list stay with the words that lead in."""
        last = min(quote.end, quote.start + _LONGEST_CLAUSE)
        start, end = sentence_at(self.text, quote.start).start, sentence_at(self.text, last - 1).end
        found: list[Span] = []
        for span in sentences(self.text, min(start, quote.start), max(end, last)):
            if found and not found[-1].of(self.text).rstrip("\"”')）").endswith((*".!?。！？",)):
                found[-1] = Span(found[-1].start, span.end)
            else:
                found.append(span)
        return [span for span in found if span.end > quote.start and span.start < last]

    def _masked(self, span: Span) -> str:
        masked = self._named.mask(span.of(self.text)).replace(NEITHER, f"neither {BOTH}")
        return _SPARE_SPACE.sub("", " ".join(masked.split()))

    def _lead_in(self, item: Span) -> str:
        """The "Supplier shall not:" above an item of a list."""
        colons = [*_LEADS_IN.finditer(self.text, max(0, item.start - _LEAD_IN_WITHIN), item.start)]
        is_item = colons and ";" in self.text[colons[-1].end() : item.end].replace("；", ";")
        if not (is_item or (colons and not self.text[colons[-1].end() : item.start].strip())):
            return ""
        return self._masked(sentence_at(self.text, colons[-1].start()))

    def _against(self, wording: Wording, sentence: str) -> set[str]:
        for way in wording.ways:
            against: set[str] = set()
            for match in with_gaps(way.pattern).finditer(sentence):
                who = match.groupdict().get("who")
                if (
                    against
                    and not who
                    and not _SIGN.search(sentence, max(0, match.start() - 2), match.start())
                ):
                    continue  # Further on in a long sentence, only a subject right before its verb is sure.
                signs = who or _actor(sentence, match.start())
                meant = set(self._named.named("".join(_SIGN.findall(signs)))) if signs else set()
                others = set(self._named.parties) - meant
                against |= (others or meant) if way.favours and meant else meant
            if against:
                return against
        return set()

    def _in_order(self, parties: set[str]) -> tuple[str, ...]:
        return tuple(party for party in (*self._named.parties, *self._named.unplaced) if party in parties)


def _actor(sentence: str, at: int) -> str:
    """The signs of the subject of the words at a place."""
    if inverted := _INVERTED.match(sentence, at):
        return inverted[1]
    ranked = [(rank, found.start(), signs) for rank, found, signs in _subjects(sentence, at)]
    return max(ranked)[2] if ranked else ""


def _subjects(sentence: str, end: int) -> Iterator[tuple[int, re.Match[str], str]]:
    """The subject of a main clause ranks above that of a condition, and both above a party that is only named."""
    for found in _PARTIES.finditer(sentence, 0, end):
        signs, before = found[0], sentence[max(0, found.start() - 16) : found.start()]
        acts = bool(_ACTS.match(sentence, found.end()))
        if _AS_OBJECT.search(before) and not before.endswith(("each of ", "either of ")):
            if len(signs) == 1 or not acts:
                continue
            signs = signs[-1]
        if not sentence.startswith("'", found.end()):
            yield acts * (1 if _SUBORDINATE.search(before) else 2), found, signs


def _is_usable(name: str, finding: Finding) -> bool:
    return isinstance(finding.value, list if name == "parties" else str) and bool(finding.value)
