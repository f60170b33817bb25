"""Offline extractors for a contract's key terms. Each lists its candidates and ranks them by named cues."""

from clausebook.extractors.offline.case import Extractor
from clausebook.extractors.offline.fields import contract_value, dates, governing_law, term, title
from clausebook.extractors.offline.parties import fields
from clausebook.extractors.offline.parties.fields import aliases

EXTRACTORS: dict[str, Extractor] = {
    "title": title.title,
    "parties": fields.parties,
    "party_b": fields.party_b,
    "effective_date": dates.effective_date,
    "expiry_date": dates.expiry_date,
    "term": dates.term,
    "renewal_term": term.renewal_term,
    "notice_period": term.notice_period,
    "governing_law": governing_law.governing_law,
    "contract_value": contract_value.contract_value,
}

__all__ = ["EXTRACTORS", "aliases"]
