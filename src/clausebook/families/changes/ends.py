"""Changes to a contract's end: a new date, a new length, an extension or an early end."""

import re
from collections.abc import Iterator
from datetime import date

from clausebook.families.amendment import ENDED, Action, Change, Kind, Recital
from clausebook.families.changes.statement import (
    CONDITIONAL,
    CUE,
    DATED,
    FROM,
    NOTICE_AFTER,
    OLD,
    OPTIONAL,
    THE_CONTRACT,
    Statement,
    is_a_deadline,
)
from clausebook.families.wording import (
    CHINESE_CONTRACT,
    CONTRACT,
    ends_with,
)
from clausebook.text.dates import dates
from clausebook.text.durations import Duration, durations
from clausebook.text.renewal import automatic_renewal_in

IMPLIED = "No day is given, so its own is taken."
_NO_RENEWAL = re.compile(
    r"(?:not|no longer) (?:be )?(?:automatically )?renew|no (?:further |automatic )+renewal"
    r"|notice of non-?renewal of|不再?(?:自动)?续"
)
_ENDS = re.compile(
    rf"{CONTRACT}\b[^;]{{0,160}}?\b(?:is|are|shall|will|be)"
    r"(?: (?:be|hereby|stand|deemed|mutually|accordingly|therefore))* "
    r"(?:terminate|cancel|rescind|surrender|end\b|ended|cease|come to an end)"
    rf"|(?:terminat(?:e|es|ing|ion of)|cancels?|surrenders?|\bend) {THE_CONTRACT}|{CONTRACT} (?:terminates|ends)"
    r"|termination (?:is|shall|will|takes) .{0,20}effect"
    rf"|(?:解除|终止).{{0,40}}(?:{CHINESE_CONTRACT}|》)|(?:{CHINESE_CONTRACT}|》).{{0,40}}(?:解除|终止)(?!日|后|前|之)"
)
_EARLY = re.compile(
    r"hereby (?:terminat|cancel)|(?:is|are) terminated|agree\w* to terminate|terminat\w+ early|early terminat"
    r"|mutual|提前(?:解除|终止)|同意.{0,30}(?:解除|终止)"
)
_AT_ONCE = re.compile(
    r"immediate|forthwith|hereby|date hereof|date of this|effective date|即日|(?:签[订署]|生效)之?日"
)


def early_end_in(statement: Statement, recital: Recital) -> Iterator[Change]:
    low = statement.low
    if _NO_RENEWAL.search(low) and not re.search(
        r"unless|if |notice (?:period|required)|[如若未]|提前|通知期", low
    ):
        yield from (Change(Action.SET, "automatic_renewal", False), *new_end_in(statement, recital))
        return
    if (
        not _ENDS.search(low)
        or OPTIONAL.search(low)
        or re.search(
            r"surviv|\bunless\b|(?:upon|after|following) (?:the )?(?:termination|expir)|[除止]后", low
        )
    ):
        return
    if not (recital.kind is Kind.TERMINATION or _EARLY.search(low)) or (
        CONDITIONAL.search(low) and recital.kind is not Kind.TERMINATION
    ):
        return
    days = [
        each
        for each in dates(statement.text, statement.order)
        if date.fromisoformat(each.value) not in recital.days
        and not ends_with(DATED, low, each.start)
        and not ends_with(OLD, low, each.start)
    ]
    if days:
        yield Change(Action.SET, ENDED, days[0].value, doubt=_either_way(days[0].other))
    elif recital.day and (
        length := next((Duration.parse(each.value) for each in durations(statement.text)), None)
    ):
        last = length.last_day(recital.day, counts_first_day=False)
        yield Change(
            Action.SET, ENDED, str(last), doubt=f"It is counted from {recital.day}, the notice's own date."
        )
    elif recital.day and _AT_ONCE.search(low) and "termination date" not in low:
        yield Change(Action.SET, ENDED, str(recital.day), doubt=IMPLIED)
    else:
        yield Change(Action.UNCLEAR, ENDED)


def new_end_in(statement: Statement, recital: Recital) -> Iterator[Change]:
    """A new end date, or else a new length or an extension."""
    low, field = statement.low, "expiry_date"
    cue = CUE[field].search(low)
    starts, ends = None, []
    for each in dates(statement.text, statement.order):
        day = date.fromisoformat(each.value)
        if ends_with(FROM, low, each.start) or low.startswith("起", each.end):
            starts = day if cue and each.start > cue.start() else starts
        elif day in recital.days or ends_with(DATED, low, each.start) or is_a_deadline(low, each):
            continue
        elif statement.is_about(field, each.start) and not statement.is_old(each.start, each.end):
            ends += [each] if statement.amending or day > (recital.day or day) else []
    if OPTIONAL.search(low, 0, ends[-1].start if ends else len(low)):
        return
    if not ends:
        yield from _length(statement, starts)
        return
    doubt = _either_way(ends[-1].other)
    if len({each.value for each in ends}) > 1:
        doubt = "More than one end date is given."
    elif re.search(r"(?:earlier|earliest|later|latest) (?:to occur |date )?of|whichever", low):
        doubt = "It may end at another event instead."
    yield Change(Action.SET, field, ends[-1].value, doubt=doubt)


def _length(statement: Statement, starts: date | None) -> Iterator[Change]:
    low, renews = statement.low, automatic_renewal_in(statement.low)
    if not statement.amending or (statement.has("renewal_term") and not statement.has("expiry_date")):
        return
    for each in durations(statement.text):
        is_notice = CUE["notice_period"].search(low, 0, each.start) or (
            NOTICE_AFTER.match(low, each.end) and statement.has("notice_period")
        )
        if is_notice or (renews and each.start > renews.start()) or statement.is_old(each.start, each.end):
            continue
        if statement.is_about("expiry_date", each.start):
            action = statement.action(each.start)
            if starts and action is not Action.DECREASE:
                # Whether that is the old term's last day or the new one's first is told from the contract.
                yield Change(Action.INCREASE, "expiry_date", each.value, old=str(starts), doubt=each.doubt)
            else:
                yield Change(
                    action, "term" if action is Action.SET else "expiry_date", each.value, doubt=each.doubt
                )
            return


def _either_way(other: str | None) -> str | None:
    return other and f"The date can also be read as {other}."
