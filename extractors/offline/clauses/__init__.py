"""The offline extractors of the `clauses` schema: a trained model for English, and rules for Chinese."""

import re
from functools import partial
from typing import NamedTuple

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case, Extractor
from clausebook.extractors.offline.clauses import chinese, english
from clausebook.extractors.offline.clauses.chinese import Paragraph
from clausebook.extractors.offline.clauses.english import Clause, Scored
from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.facts import REVIEW_BELOW, Fact, Finding, State

FIRST_FROM = 0.38
"""A missed clause costs more than a look, so the best candidate is kept, for review, even when doubtful."""

_ENGLISH = re.compile(r"\b(?:the|shall|will|of|and|any|may|not)\b", re.IGNORECASE)
_SAMPLES, _SAMPLE_LENGTH = 10, 400


class ClauseCandidates(NamedTuple):
    """A document as each language's extractor sees it. A bilingual contract has both."""

    english: Scored | None
    chinese: list[Paragraph]
    mainly_chinese: bool

    def candidates(self, name: str) -> list[Clause]:
        """Best first, however doubtful."""
        found = self.english.clauses(name) if self.english else []
        if name in chinese.RULES:
            spans = {clause.span for clause in found if clause.confidence >= REVIEW_BELOW}
            found += [clause for clause in chinese.clauses(name, self.chinese) if clause.span not in spans]
        return sorted(found, key=lambda clause: -clause.confidence)


def read(document: Document) -> ClauseCandidates:
    text = document.text
    step = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    sample = " ".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    han, words = sum(map(len, chinese.HAN.findall(sample))), len(_ENGLISH.findall(sample))
    return ClauseCandidates(
        english.scored(document) if words * 300 > len(sample) else None,
        chinese.paragraphs(document) if HAS_HAN.search(text) else [],
        mainly_chinese=han > 20 * words,
    )


def _reading(case: Case) -> ClauseCandidates:
    return read(case.document)


def _extract(name: str, case: Case) -> Finding:
    reading = case.once(_reading)
    facts = [
        Fact(State.DERIVED, span.of(case.text), span, round(confidence, 3))
        for rank, (span, confidence) in enumerate(reading.candidates(name))
        if confidence >= (REVIEW_BELOW if rank else FIRST_FROM)
    ]
    if facts:
        return Finding.of_items(facts)
    reason = None
    if reading.mainly_chinese and name not in chinese.RULES:
        reason = (
            "The offline engine has no rule for this type of clause in Chinese. Use --model to look for it."
        )
    elif not reading.mainly_chinese and reading.english is None:
        reason = (
            "The offline engine finds clauses in English and Chinese prose only. Use --model for this text."
        )
    return Finding([], (Fact(State.NOT_FOUND, reason=reason),))


EXTRACTORS: dict[str, Extractor] = {name: partial(_extract, name) for name in english.TYPES}
