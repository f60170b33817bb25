"""Changes to a contract's end: a new date, a new length, an extension or an early end."""

import re
from collections.abc import Iterator
from datetime import date

from clausebook.families.amendment import ENDED, Action, Change, Kind, Recital
from clausebook.families.changes.cues import OPTIONAL, THE_CONTRACT
from clausebook.families.changes.periods import is_notice
from clausebook.families.changes.scope import is_conditional
from clausebook.families.changes.statement import Statement
from clausebook.families.wording import CHINESE_CONTRACT, CONTRACT
from clausebook.text.dates import DateMention
from clausebook.text.durations import Duration, DurationMention
from clausebook.text.patterns import lazy
from clausebook.text.renewal import automatic_renewal_in, renewal_limit

IMPLIED = "No day is given, so its own is taken."

_NO_RENEWAL = lazy(
    r"(?:not|no longer) (?:be |to |wish to |intend to )?(?:automatically )?renew|no (?:further |automatic )+renewal"
    r"|notice of non-?renewal of|不再?(?:自动)?续"
)
_ENDS = lazy(
    rf"{CONTRACT}\b[^;]{{0,160}}?\b(?:is|are|shall|will|be)"
    r"(?:,? (?:be|and|is|hereby|stand|deemed|mutually|accordingly|therefore|automatically))*,? "
    r"(?:terminate|cancel|rescind|surrender|end\b|ended|cease|come to an end|(?:null and )?void|of no further)"
    rf"|(?:terminat(?:e|es|ing|ion of)|cancel(?:s|ling)?|surrenders?|\bend) {THE_CONTRACT}"
    rf"|{CONTRACT} (?:terminates|ends)|termination (?:is|shall|will|takes) .{{0,20}}effect"
    r"|effective date of (?:the )?termination"
    r"|\b(?:last|final) day of (?:the |our |your )?\w+ (?:is|will be|shall be)"
    rf"|(?:解除|终止).{{0,40}}(?:{CHINESE_CONTRACT}|》)|(?:{CHINESE_CONTRACT}|》).{{0,40}}(?:解除|终止)(?!日|后|前|之)"
)
_EARLY = lazy(
    r"hereby (?:terminat|cancel)|(?:is|are|be) (?:terminated|cancel|rescind)|agree\w* to terminate|terminat\w+ early"
    r"|early terminat|mutual|of no further|cease to|解除|提前终止|同意.{0,30}终止|[起日]终止"
)
_LATER_MATTER = lazy(
    r"surviv|\bunless\b|(?:upon|after|following) (?:the )?(?:termination|expir)"
    r"|\b(?:after|when|until) the [\w ]{1,40} is terminated|[除止]后|通知对方"
)
_OF_NOTICE = lazy("notice period|通知(?:期|时[间限])")
_A_PART_ENDS = lazy(
    r"^\W*(?:[\d.]+ )?(?:the )?(?:schedule|exhibit|annex|appendix|section|clause|article"
    r"|licen[cs]e (?:to|for|granted))\b"
    r"|\b(?:with respect to|in respect of|as to|in relation to|in part|insofar as)\b|部分"
    r"|^(?!.*(?:[根依]据|按照)).*第.{1,4}条(?!.{0,6}[约规]定)"
)
_UNDONE = lazy(r"extension\b.* (?:rescinded|revoked|withdrawn|cancell?ed|void)|撤销|作废")
_AT_ONCE = lazy(
    r"immediate|forthwith|hereby|date hereof|date of (?:execution of )?this|effective date|即日|(?:签[订署]|生效)之?日"
)
_UP_TO = lazy(r" ?(?:起?[至到]|-|—|to |through |until )(?:and including )?\Z")
_STATES = lazy(r"(?:\b(?:is|be|of|for|to|means?|now)|[:为至])\W*(?:an? )?\Z")
_RUNS_FROM = lazy(
    r"\W{0,2}(?:period |term )?(?:from|after|following|of|(?:commenc|beginn|start)ing(?: \w+)?) (?P<day>[^,;]{1,70})"
)
_THE_OLD_END = lazy(
    rf"expir|\bend\b|terminat|\bterm\b|current|present|that date|thereafter|^{THE_CONTRACT}\W*$"
)
_THE_FIRST_DAY = lazy(
    rf"(?<!amendment )(?:effective|commencement|start) date(?! of this a[md])|date of {THE_CONTRACT}"
)


def early_end_in(statement: Statement, recital: Recital) -> Iterator[Change]:
    low, is_termination = statement.low, recital.kind is Kind.TERMINATION
    is_a_rule = re.search(r"unless|if |[如若未]", low) or (statement.lengths and not is_termination)
    if _NO_RENEWAL.search(low) and not is_a_rule and "notice period" not in low:
        yield from (Change(Action.SET, "automatic_renewal", False), *new_end_in(statement, recital))
        return
    ends = _ENDS.search(low)
    if not ends or OPTIONAL.search(low, 0, ends.end()) or _LATER_MATTER.search(low, 0, ends.end() + 1):
        return
    if not is_termination and (not _EARLY.search(low) or is_conditional(low) or _OF_NOTICE.search(low)):
        return
    if _A_PART_ENDS.search(low):
        yield Change(Action.UNCLEAR, "expiry_date", partial=True)
        return
    days = [
        each
        for each in statement.days
        if date.fromisoformat(each.value) not in recital.days
        and not (statement.only_mentions(each) or statement.is_old(each.start, each.end))
    ]
    if days:
        nearest = min(days, key=lambda each: min(abs(each.start - ends.end()), abs(ends.end() - each.end)))
        yield Change(Action.SET, ENDED, nearest.value, doubt=_either_way(nearest))
    elif recital.day and statement.lengths and (length := Duration.parse(statement.lengths[0].value)):
        last = length.last_day(recital.day, counts_first_day=False)
        yield Change(
            Action.SET, ENDED, last and str(last), doubt=f"It is counted from {recital.day}, its own date."
        )
    elif recital.day and _AT_ONCE.search(low) and not re.search(r"termination date|closing|\bwhen\b", low):
        yield Change(Action.SET, ENDED, str(recital.day), doubt=IMPLIED)
    else:
        yield Change(Action.UNCLEAR, ENDED)


def new_end_in(statement: Statement, recital: Recital) -> Iterator[Change]:
    """New end dates, or else a new length or an extension."""
    low, field, cue = statement.low, "expiry_date", statement.cue("expiry_date")
    if _UNDONE.search(low):
        return
    starts, ends = None, []
    for each, following in zip(statement.days, [*statement.days[1:], None], strict=False):
        day = date.fromisoformat(each.value)
        opens_a_range = following and _UP_TO.match(low[each.end : following.start])
        if statement.starts_on(each) or opens_a_range:
            takes_effect = re.search(r"effect\w* (?:\w+ ){0,2}\Z", low[: each.start])
            starts = day if cue and each.start > cue.start() and not takes_effect else starts
        elif day in recital.days or statement.only_mentions(each) or low.endswith("after ", 0, each.start):
            continue
        elif statement.is_about(field, each.start) and not statement.is_old(each.start, each.end):
            is_later = day > (recital.day or date.min) and not re.match("到期|届满", low[each.end :])
            is_stated = is_later or statement.is_new_wording or (statement.changes and not following)
            ends += [each] if is_stated and not OPTIONAL.search(low, 0, each.start) else []
    event = re.search(r"(?:earlier|earliest|later|latest) (?:to occur |date )?of|whichever|以[先较]", low)
    for each in ends:
        doubt = _either_way(each) or (event and "It may end at another event instead.") or None
        tentative = not (
            statement.changes or statement.is_subject(field) or (cue and re.search(CONTRACT, low))
        )
        yield Change(Action.SET, field, each.value, doubt=doubt, tentative=tentative)
    # "It expires on 31 May, and is renewed for a year" has a date, and the length is the change.
    if not ends or (statement.lengths and statement.lengths[-1].start > ends[-1].end):
        yield from (each for each in _length(statement, starts, recital) if not ends or each.field == field)


def _either_way(day: DateMention) -> str | None:
    return day.other and f"The date can also be read as {day.other}."


def _length(statement: Statement, starts: date | None, recital: Recital) -> Iterator[Change]:
    low, field, renews = statement.low, "expiry_date", automatic_renewal_in(statement.low)
    if statement.cue("renewal_term") and not statement.cue(field):
        return
    for each in statement.lengths:
        if is_notice(statement, each) or (renews and each.start > renews.start()):
            continue
        is_its = statement.is_about(field, each.start) or statement.is_added_to(field, each.end)
        if not is_its or statement.is_old(each.start, each.end) or OPTIONAL.search(low, 0, each.start):
            continue
        if re.search(r"(?:month|year)[ -]to[ -](?:month|year)|within \Z", low[: each.end][-30:]):
            continue
        action, length = statement.action(each.start, each.end), _in_all(statement, each)
        runs_from = _RUNS_FROM.match(low, each.end)
        anchor = runs_from["day"] if runs_from else ""
        doubt = each.doubt
        if starts and action is not Action.DECREASE:
            # Whether that is the old term's last day or the new one's first is told from the contract.
            yield Change(Action.INCREASE, field, length, old=str(starts), doubt=doubt)
        elif _THE_FIRST_DAY.search(anchor) and (statement.is_new_wording or re.search(CONTRACT, anchor)):
            yield Change(Action.SET, "term", length, doubt=doubt, tentative=not statement.cue(field))
        elif (anchor and not _THE_OLD_END.search(anchor)) or re.search(
            r"自本.{0,12}(?:生效|签[订署]).{0,2}日", low
        ):
            doubt = f"It is counted from {recital.day}, the amendment's date, and may run from another."
            yield (
                Change(Action.INCREASE, field, length, old=str(recital.day), doubt=doubt)
                if recital.day
                else Change(Action.UNCLEAR, field)
            )
        else:
            sets = action is Action.SET and not anchor
            tentative = sets and not (
                _STATES.search(low[: each.start])
                and statement.cue(field)
                and (statement.changes or statement.is_subject(field))
            )
            action = Action.INCREASE if action is Action.SET and anchor else action
            yield Change(action, "term" if sets else field, length, doubt=doubt, tentative=tentative)
        return


def _in_all(statement: Statement, length: DurationMention) -> str:
    """ "Two additional one-year periods" are two years."""
    one = Duration.parse(length.value)
    times = renewal_limit(statement.low[: length.end + 20]) or 1
    if not one or times == 1:
        return length.value
    return Duration(months=times * one.total_months, days=times * one.total_days).iso
