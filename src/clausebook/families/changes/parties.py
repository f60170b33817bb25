"""Changes of party: an assignment, a new name, or one that joins."""

import re
from collections.abc import Iterator

from clausebook.families.amendment import Action, Change
from clausebook.families.changes.statement import OPTIONAL, Statement
from clausebook.families.wording import (
    CHINESE_CONTRACT,
    CONTRACT,
)

_NEW_PARTY = re.compile(
    r"(?P<assigns>\b(?:assigns|novates|transfers|(?:has|have) (?:assigned|transferred))\b(?<!and assigns)"
    r"|转让[给予至]|转移[给至])"
    r"|(?P<renamed>changed? (?:of |its |their )?(?:\w+ )?name|is now (?:known as|named|called)|更名为"
    r"|名称.{0,40}?变更为|主体.{0,40}?变更为)"
    r"|(?P<replaces>(?:is|be) (?:hereby )?substituted for|(?:replaces|shall replace|succeeds|in place of) "
    r"(?=.{0,80}\bas\b)|取代|承继)"
    r"|(?P<joins>(?:is|be) (?:hereby )?(?:added|joined) as a|becomes? a party|joins the)"
)


def parties_in(statement: Statement) -> Iterator[Change]:
    """The words that name the party who goes, and those that name the one who comes."""
    match = _NEW_PARTY.search(statement.low)
    if (
        not match
        or OPTIONAL.search(statement.low)
        or re.search(r"\b(?:not|neither)\b|不得", statement.low[: match.start()])
    ):
        return
    before, after = statement.text[: match.start()], statement.text[match.end() :]
    if match["assigns"]:
        whole = re.search(rf"{CONTRACT}|{CHINESE_CONTRACT}|》", statement.low)
        if whole and re.search(r"obligations|interest|rights|novat|权利", statement.low):
            yield Change(Action.REPLACE, "parties", after, old=before)
    elif match["renamed"]:
        old, to, new = (
            re.split(r"( to |为)", match[0] + after + " to ", maxsplit=1)
            if match[0][-1] != "为"
            else (match[0], "", after)
        )
        yield Change(
            Action.REPLACE,
            "parties",
            new or after,
            old=f"{old} {before}" if to and "from" in old else before + old,
        )
    elif match["replaces"]:
        yield Change(Action.REPLACE, "parties", before, old=after)
    else:
        yield Change(Action.INCREASE, "parties", before)
