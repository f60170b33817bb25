"""Changes of party: an assignment, a new name, or one that joins.

A change holds the words that name the party who goes, and those that name the one who comes.
"""

import re
from collections.abc import Iterator

from clausebook.families.amendment import Action, Change
from clausebook.families.changes.cues import OPTIONAL
from clausebook.families.changes.statement import Statement
from clausebook.families.names import companies_in
from clausebook.families.wording import CHINESE_CONTRACT, CONTRACT
from clausebook.text.patterns import lazy

_NAMES_THE_CONTRACT = lazy(rf"{CONTRACT}|{CHINESE_CONTRACT}|》")
_OF_THE_CONTRACT = (
    r"(?P<old>.*?)\b(?:assigns|novates|transfers|(?:has|have) (?:assigned|transferred))\b(?<!and assigns)"
    r"(?P<new>.*(?:obligations|interest|rights).*)",
    r"(?P<old>.*?)\bnovates\b(?P<new>.*)",
    r".*\b(?:novated|assigned|transferred) (?:from|by) (?P<old>.*?) to (?P<new>.*)",
    r"(?P<old>.*权利.*?)转[让移][给予至](?P<new>.*)",
    r"(?P<old>.*权利.*)由(?P<new>.*?)(?:概括)?(?:承[继接担受]|受让|继承).*",
)
_OF_A_PARTY = (
    r".*chang\w+ (?:of |its |their )?(?:\w+ )?name from (?P<old>.*?) to (?P<new>.*)",
    r"(?P<old>.*?)(?:chang\w+ (?:of |its |their )?(?:\w+ )?name to|is now (?:known as|named|called)"
    r"|(?:been|was|is) renamed|merged (?:with and )?into)(?P<new>.*)",
    r"(?P<old>.*?)(?:更名为|(?:名称|主体).{0,40}?变更为)(?P<new>.*)",
    r"(?P<old>.*?[甲乙丙]方(?:由.{2,30}?)?)变更为(?P<new>.*)",
    r"(?P<new>.*?)(?:(?:is|be) (?:hereby )?substituted for|takes? the place of"
    r"|\b(?:replaces|shall replace|succeeds)(?= .{0,80}\bas\b)"
    r"|取代)(?P<old>.*)",
)
_REFERENCES = lazy(r".*\breferences? (?:in .{1,40}? )?to (?P<old>.*?) (?:shall|will|are|is)\b(?P<new>.*)")
_JOINS = lazy(r"(?:is|be) (?:hereby )?(?:added|joined) as a|becomes? a party|joins the")
_WITH_THE_CONTRACT, _ALONE = (
    [re.compile(each) for each in table] for table in (_OF_THE_CONTRACT, _OF_A_PARTY)
)
_HINTS = lazy(
    r"assign|novat|transfer|name|known as|called|merged|substituted|place|succeeds|reference|[转由更取]"
)
_LONGEST = 800


def parties_in(statement: Statement) -> Iterator[Change]:
    text, low = statement.text[:_LONGEST], statement.low[:_LONGEST]
    if statement.is_new_wording or OPTIONAL.search(low) or re.search(r"\b(?:shall not|neither)\b|不得", low):
        return
    if joins := _JOINS.search(low):
        yield Change(Action.INCREASE, "parties", text[: joins.start()])
    elif _HINTS.search(low):
        wordings = [*(_WITH_THE_CONTRACT if _NAMES_THE_CONTRACT.search(low) else ()), *_ALONE]
        wordings += [_REFERENCES] if "reference" in low and companies_in(text) else []
        if match := next(filter(None, (each.fullmatch(low) for each in wordings)), None):
            yield Change(
                Action.REPLACE,
                "parties",
                text[slice(*match.span("new"))],
                old=text[slice(*match.span("old"))],
            )
