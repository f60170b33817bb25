"""The candidates for each clause type in a document, whichever language it is in."""

import re
from typing import NamedTuple

from clausebook.documents.document import Document
from clausebook.extractors.offline.clauses import chinese, english
from clausebook.extractors.offline.clauses.chinese import Paragraph
from clausebook.extractors.offline.clauses.english import Clause, Scored
from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.facts import REVIEW_BELOW
from clausebook.text.patterns import lazy

_ENGLISH = lazy(r"\b(?:the|shall|will|of|and|any|may|not)\b", re.IGNORECASE)
_SAMPLES, _SAMPLE_LENGTH = 10, 400


class ClauseCandidates(NamedTuple):
    """A document as each language's extractor sees it. A bilingual contract has both."""

    english: Scored | None
    chinese: list[Paragraph]
    mainly_chinese: bool

    def of_type(self, name: str) -> list[Clause]:
        """Best first, however doubtful."""
        found = self.english.clauses(name) if self.english else []
        if name in chinese.RULES:
            spans = {clause.span for clause in found if clause.confidence >= REVIEW_BELOW}
            found += [clause for clause in chinese.clauses(name, self.chinese) if clause.span not in spans]
        return sorted(found, key=lambda clause: -clause.confidence)

    def why_not_searched(self, name: str) -> str | None:
        if self.mainly_chinese and name not in chinese.RULES:
            return "The offline engine has no rule for this type of clause in Chinese. Use --model to look for it."
        if not self.mainly_chinese and self.english is None:
            return "The offline engine finds clauses in English and Chinese prose only. Use --model for this text."
        return None


def clause_candidates(document: Document) -> ClauseCandidates:
    text = document.text
    step = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    sample = " ".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    han, words = len(HAS_HAN.findall(sample)), len(_ENGLISH.findall(sample))
    return ClauseCandidates(
        english.scored(document) if words * 300 > len(sample) else None,
        chinese.paragraphs(document) if HAS_HAN.search(text) else [],
        mainly_chinese=han > 20 * words,
    )
