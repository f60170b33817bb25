"""What a lawyer would look for in each clause type. The ranker learns how far to trust each cue.

Cues matter most for the rare types, of which the training set has only a handful. After changing one, train
the model again.
"""

from clausebook.extractors.offline.clauses import cues_rights, cues_trade
from clausebook.extractors.offline.clauses.patterns import WONT

CUES = cues_trade.CUES | cues_rights.CUES

FORMS = (
    r"[\"”] (?:shall )?(?:means?|ha[sv]e? the meaning)\b",
    r"\bwhereas\b",
    r"\b(?:shall|will|must|agrees?|may|hereby)\b",
    WONT,
    r"\b(?:if|in the event)\b",
    r"\b(?:except|notwithstanding|provided,? (?:however|that))",
    r"\bnothing\b",
    r"during the term",
    r"[%$*]",
)
"""Kinds of sentence (a definition, a recital, a promise, a ban), which count differently for each type."""
