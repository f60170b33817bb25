"""Passes over the whole text that several extractors need. Ask for them through `Case.once`."""

from clausebook.documents.sentences import sentences
from clausebook.extractors.offline.case import Case
from clausebook.extractors.values import blanks
from clausebook.facts import Span


def all_sentences(case: Case) -> list[Span]:
    return sentences(case.text)


def all_blanks(case: Case) -> list[Span]:
    return blanks(case.text)
