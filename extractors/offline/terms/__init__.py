"""Offline extractors for terms."""

from clausebook.extractors.offline.case import Extractor

EXTRACTORS: dict[str, Extractor] = {}
