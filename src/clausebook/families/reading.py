"""Puts together what the rules, a model and people have read in one file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from clausebook.documents.document import Document
from clausebook.facts import Finding
from clausebook.families.amendment import BASE, Action, Change, Kind, Quote, Recital
from clausebook.families.changes.model import changes_from, checked, with_recital
from clausebook.families.changes.rules import changes_in
from clausebook.families.identity import PREAMBLE, Identity
from clausebook.families.recitals import last_day_in, recital_of
from clausebook.families.terms import Member
from clausebook.text.dates import DateOrder
from clausebook.text.passages import item_at

CLOSING = 700
"""How much of a file's end is searched for the day on which it was signed."""


class Ends(NamedTuple):
    opening: str
    closing: str
    length: int


def identity_of(
    member: Member,
    ends: Ends,
    said: Mapping[str, Finding],
    by_a_model: Finding | None,
    order: DateOrder | None,
) -> Identity:
    contract, base = member.contract, said.get(BASE)
    kind, start, title = contract["contract_kind"], contract["effective_date"], contract["title"].value
    linked_to = tuple(base.value[each] for each in ("sha256", "text_sha")) if base and base.value else ()
    denied = not linked_to and (base is not None or (kind.corrected and kind.value != "amendment"))
    recital = None
    if ends.length and not denied:
        recital = recital_of(
            ends.opening, ends.length, title, kind.value == "amendment" or bool(linked_to), order
        )
        recital = with_recital(recital, by_a_model) if by_a_model else recital
    if recital and recital.kind is Kind.RELATED and kind.corrected and kind.value == "amendment":
        recital = replace(recital, kind=Kind.AMENDMENT)
    return replace(
        member.identity,
        title=title,
        day=_day(recital, start.day, ends, order) if recital and not start.corrected else start.day,
        parties=tuple(contract.parties),
        preamble=ends.opening[:PREAMBLE],
        closing=ends.closing,
        recital=recital,
        linked_to=linked_to,
    )


def changes_of(
    identity: Identity, document: Document, by_a_model: tuple[Finding, str] | None, order: DateOrder | None
) -> list[Change]:
    """A restatement has none: its own terms take the place of the base's."""
    if identity.recital is None or identity.stands_alone:
        return []
    recital = replace(identity.recital, day=identity.day)
    changes = changes_in(document.text, recital, order)
    if by_a_model:
        changes += checked(changes_from(*by_a_model, document.text, order), changes)
    return [replace(each, quote=_placed(each.quote, document)) for each in changes]


def said_by_people(said: Mapping[str, Finding], document: Document) -> Iterator[Change]:
    for field, finding in said.items():
        fact = finding.facts[0]
        quote = _placed(Quote(fact.span.of(document.text), *fact.span), document) if fact.span else Quote()
        if field != BASE:
            yield Change(Action.SET, field, finding.value, quote, doubt=fact.reason, origin="correction")


def _day(recital: Recital, effective: date | None, ends: Ends, order: DateOrder | None) -> date | None:
    """An engine may take the base's date, or the start of an extension, for the amendment's own."""
    plausible = effective if effective not in recital.days else None
    if recital.kind in (Kind.RELATED, Kind.RESTATEMENT):
        return plausible or recital.day or effective
    signed = last_day_in(ends.closing, order)
    return recital.day or (signed if signed not in recital.days else None) or plausible


def _placed(quote: Quote, document: Document) -> Quote:
    if quote.start is None:
        return quote
    return quote._replace(page=document.page_at(quote.start), clause=item_at(document.text, quote.start))
