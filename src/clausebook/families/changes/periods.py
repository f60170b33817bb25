"""Changes to notice periods and to renewal."""

import re
from collections.abc import Iterator

from clausebook.families.amendment import Action, Change
from clausebook.families.changes.cues import DELETES, THE_CONTRACT
from clausebook.families.changes.statement import Statement
from clausebook.families.wording import CHINESE_CONTRACT, CONTRACT, ITSELF, ends_with
from clausebook.text.durations import DurationMention
from clausebook.text.patterns import lazy
from clausebook.text.renewal import automatic_renewal_in

_NOTICE_AFTER = lazy(
    r"\W{0,3}(?:of )?(?:\w+ ){0,3}notice| (?:before|prior|in advance|ahead)|[前内]?,?.{0,12}(?:通知|告知|提出)"
)
_NOTICE_BEFORE = lazy(
    r"(?:notice|notif|通知[期时])(?:(?!successive|renew for).){0,200}\Z|(?:提前|[满期]前).{0,6}\Z"
)
_FROM_TO = lazy(r"\bfrom [^,]{1,30} to \Z")
_AT_WILL = lazy(r"convenience|without cause|any ?time|(?:any|no) reason|随时|无需理由|任意解除")
_MAY_TERMINATE = lazy(r"may (?:be )?(?:terminate|end|cancel)|可以?.{0,20}解除")
_AGAINST_RENEWAL = lazy(r"renew|end of the|expir|期满|届满|到期|续")
_ENDS_THE_CONTRACT = lazy(
    rf"\b(?:terminate|end|cancel) (?:it\b|{THE_CONTRACT})|{CONTRACT} may be terminated|non-?renewal"
    r"|not (?:\w+ )?to (?:renew|extend)"
    r"|(?:prevent|stop|avoid) (?:\w+ )?renewal|notice of termination|termination notice"
    rf"|(?:解除|终止)[本原该]?{CHINESE_CONTRACT}|不再?续"
)
OTHER_NOTICE = lazy(
    r"breach|default|\bcure|for cause|audit|inspect|price|insur|change of|changes|prepay|borrowing|notices shall"
    r"|违约|检查|调价|更换"
)


def is_notice(statement: Statement, length: DurationMention) -> bool:
    low = statement.low
    if statement.cue("notice_period"):
        return bool(ends_with(_NOTICE_BEFORE, low, length.start, 210) or _NOTICE_AFTER.match(low, length.end))
    return statement.is_about("notice_period", length.start)


def periods_in(statement: Statement) -> Iterator[Change]:
    low, old = statement.low, None
    if re.search(rf"(?:terminate|renew|解除|终止) ?(?:{ITSELF})", low) and not statement.is_new_wording:
        return
    renews = automatic_renewal_in(low)
    is_the_contracts = bool(
        statement.changes
        or statement.is_new_wording
        or re.search(rf"{CONTRACT}|{CHINESE_CONTRACT}|renew|续约", low)
        or statement.is_subject("notice_period")
    )
    if renews and not DELETES.search(low) and re.search(r"shall|will|renews|自动", low):
        yield Change(Action.SET, "automatic_renewal", True, tentative=not is_the_contracts)
    for each in statement.lengths:
        tentative, cue = not is_the_contracts, renews or statement.cue("renewal_term")
        if is_notice(statement, each):
            if OTHER_NOTICE.search(low) and not (_AGAINST_RENEWAL.search(low) or _AT_WILL.search(low)):
                continue
            about = f"{low} {statement.topic}"
            at_will = (_AT_WILL.search(about) or _MAY_TERMINATE.search(low)) and not _AGAINST_RENEWAL.search(
                low
            )
            field = "termination_notice" if at_will else "notice_period"
            says_so = statement.is_subject("notice_period") and re.search("period|通知[期时]", low)
            is_clear = says_so or renews or _ENDS_THE_CONTRACT.search(low)
            tentative = not is_clear
        elif cue and (each.end > cue.start() or cue.start() - each.end < 3):
            field = "renewal_term"
        else:
            continue
        if statement.is_old(each.start, each.end):
            old = statement.text[each.start : each.end]
        else:
            action = (
                Action.SET if field == "renewal_term" and renews else statement.action(each.start, each.end)
            )
            # "From 90 to 60 days" is no range here.
            doubt = None if statement.changes and ends_with(_FROM_TO, low, each.start) else each.doubt
            yield Change(action, field, each.value, old=old, doubt=doubt, tentative=tentative)
