"""Offline extractors for party B's obligations, and for the playbook's profile of a contract."""

from clausebook.extractors.offline.case import Extractor
from clausebook.extractors.offline.fields.profile import automatic_renewal, blank_form, contract_kind
from clausebook.extractors.offline.obligations.field import obligations

EXTRACTORS: dict[str, Extractor] = {
    "obligations": obligations,
    "contract_kind": contract_kind,
    "automatic_renewal": automatic_renewal,
    "blank_form": blank_form,
}
