"""Offline extractors for clauses."""

from clausebook.extractors.offline.case import Extractor

EXTRACTORS: dict[str, Extractor] = {}
