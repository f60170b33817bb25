"""Changes to notice periods and to renewal."""

import re
from collections.abc import Iterator

from clausebook.families.amendment import Action, Change
from clausebook.families.changes.statement import CUE, DELETES, NOTICE_AFTER, Statement
from clausebook.families.wording import (
    ends_with,
)
from clausebook.text.durations import durations
from clausebook.text.renewal import automatic_renewal_in

ONLY_STATED = "The amendment states it, with no words of change."
_NOTICE_BEFORE = re.compile(
    r"(?:notice|通知期)(?:(?!successive|renew for).){0,200}\Z|(?:提前|[满期]前).{0,6}\Z"
)
_AT_WILL = re.compile(r"convenience|without cause|any ?time|any reason|随时|无需理由|任意解除")
_AGAINST_RENEWAL = re.compile(r"renew|end of the|expir|期满|届满|到期|续")


def periods_in(statement: Statement) -> Iterator[Change]:
    """Notice periods, and the length of a renewal."""
    low = statement.low
    renews = automatic_renewal_in(low)
    if (
        renews
        and statement.amending
        and not DELETES.search(low)
        and re.search(r"shall|will|renews|自动", low)
    ):
        yield Change(Action.SET, "automatic_renewal", True)
    old = None
    for each in durations(statement.text):
        before = ends_with(_NOTICE_BEFORE, low, each.start, 210)
        is_notice = (statement.has("notice_period") and (before or NOTICE_AFTER.match(low, each.end))) or (
            not statement.has("expiry_date")
            and not statement.has("renewal_term")
            and statement.is_about("notice_period", each.start)
        )
        if (
            is_notice
            and re.search(r"breach|default|\bcure|for cause|audit|inspect|price|insur|违约|检查|调价", low)
            and not _AGAINST_RENEWAL.search(low)
        ):
            continue
        if is_notice:
            about = f"{low} {statement.topic}"
            at_will = _AT_WILL.search(about) and not _AGAINST_RENEWAL.search(low)
            field = "termination_notice" if at_will else "notice_period"
            if not re.search(
                r"terminat|renew|expir|notice period|period of notice|解除|终止|续|期满|通知期", about
            ):
                continue
        elif (cue := renews or CUE["renewal_term"].search(low)) and each.end > cue.start():
            field = "renewal_term"
        else:
            continue
        if statement.is_old(each.start, each.end):
            old = statement.text[each.start : each.end]
        else:
            action = statement.action(each.start) if field != "renewal_term" or not renews else Action.SET
            doubt = each.doubt or (None if statement.amending else ONLY_STATED)
            yield Change(action, field, each.value, old=old, doubt=doubt)
