"""Offline extractors for obligations."""

from clausebook.extractors.offline.case import Extractor

EXTRACTORS: dict[str, Extractor] = {}
