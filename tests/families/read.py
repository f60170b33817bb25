"""Families from texts, by the offline engine and with no database."""

from functools import cache

from clausebook.deadlines.inputs import Contract, Input
from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.facts import Finding
from clausebook.families.amendment import Quote
from clausebook.families.family import families
from clausebook.families.identity import Identity
from clausebook.families.links import links, to_bases
from clausebook.families.reading import CLOSING, Ends, changes_of, identity_of
from clausebook.families.recitals import OPENING
from clausebook.families.terms import Cited, Member
from clausebook.text.passages import item_at

FIELDS = (
    *(
        "title",
        "parties",
        "party_b",
        "effective_date",
        "expiry_date",
        "term",
        "renewal_term",
        "notice_period",
    ),
    *("termination_notice", "automatic_renewal", "contract_kind", "governing_law", "contract_value", "fees"),
)
TO_LINK = ("title", "parties", "effective_date", "contract_kind", "governing_law")


@cache
def member(name, text):
    case, terms, inputs = Case(Document(text)), {}, {}
    for field in FIELDS:
        is_needed = name == "base" or field in TO_LINK or "RESTATED" in text
        finding = case.finding(field) if is_needed else Finding.absent()
        quotes = [
            Quote(f.span.of(text), *f.span, clause=item_at(text, f.span.start)) if f.span else Quote()
            for f in finding.facts
        ]
        terms[field] = tuple(
            Cited(f.value, f.state, name, quote, f.pointer, None, f.confidence, "offline", f.reason)
            for f, quote in zip(finding.facts, quotes, strict=True)
        )
        first = terms[field][0]
        inputs[field] = Input(
            field, finding.value, first.state, "offline", first.confidence, first.reason, quotes[0].text
        )
    parties = [each["name"] for each in inputs["parties"].value]
    contracts = [Contract(name, name, "contract", "done", False, False, text, inputs, parties)]
    unread = Member(Identity(name, str(hash(text))), name, "done", contracts)
    identity = identity_of(unread, Ends(text[:OPENING], text[-CLOSING:], len(text)), {}, None, None)
    return Member(
        identity, name, "done", contracts, changes_of(identity, Document(text), None, None), terms=terms
    )


def families_of(**texts):
    files = {name: member(name, text) for name, text in texts.items()}
    identities = {name: each.identity for name, each in files.items()}
    found = to_bases(identities, [*links(identities.values(), identities.values())])
    return {family.base.name: family for family in families(files, found)}
