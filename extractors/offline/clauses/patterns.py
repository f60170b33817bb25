"""The notation of the clause rules, and the parts that they share.

English patterns are matched against lower-case text with single spaces. In any pattern, `~` stands for a few
words and `~~` for most of a sentence; both are bounded, so that matching stays linear.
"""

import re
from functools import cache
from typing import NamedTuple

NOT = r"\b(?:not|neither|no|nor|never|refrain|prohibited)\b"
WONT = r"\b(?:(?:shall|will|may|must|agrees?|undertakes?) not|neither|nor|refrain|prohibited|not to)\b"
COMPETE = r"\bcompet(?:e\b|es\b|ing|it)"
PERIOD = r"(?:\b(?:days?|months?|years?)\b|\*)"

MOST_WORDINGS = 5


class Cues(NamedTuple):
    topic: str
    """A word without which the clause is unlikely. In a heading, it names the clause."""
    wordings: tuple[str, ...]
    """The usual ways to say it, the surest first."""
    against: str
    """A sign of something else on the same topic."""
    kin: str
    """The types that tend to share a sentence with it."""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("~~", ".{0,250}?").replace("~", ".{0,60}?"))
