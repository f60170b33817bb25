"""Offline extractors for a contract's key terms. Each lists its candidates and ranks them by named cues."""

from clausebook.extractors.offline.case import Extractor
from clausebook.extractors.offline.terms import arithmetic, days, law, lengths, parties, price, title
from clausebook.extractors.offline.terms.parties import aliases

EXTRACTORS: dict[str, Extractor] = {
    "title": title.title,
    "parties": parties.parties,
    "party_b": parties.party_b,
    "effective_date": days.effective_date,
    "expiry_date": arithmetic.expiry_date,
    "term": arithmetic.term,
    "renewal_term": lengths.renewal_term,
    "notice_period": lengths.notice_period,
    "governing_law": law.governing_law,
    "contract_value": price.contract_value,
}

__all__ = ["EXTRACTORS", "aliases"]
