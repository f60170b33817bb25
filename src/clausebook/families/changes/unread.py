"""What is left when the values of a statement have been read: terms that it touches, and values of no known term."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from clausebook.families.amendment import Action, Change, Recital
from clausebook.families.changes.cues import CHANGES, CUES, OPTIONAL, OTHER_MATTER, THE_WHOLE_SUM
from clausebook.families.changes.periods import OTHER_NOTICE
from clausebook.families.changes.statement import Statement
from clausebook.families.changes.sums import fee_period, is_a_unit_price
from clausebook.families.wording import ITSELF
from clausebook.text.blanks import redactions
from clausebook.text.patterns import lazy
from clausebook.text.rates import percentages

_READ_WITH = {
    "expiry_date": {"term", "renewal_term", "automatic_renewal"},
    "renewal_term": {"automatic_renewal", "notice_period", "expiry_date"},
    "notice_period": {"termination_notice", "automatic_renewal"},
    "fees": {"contract_value"},
    "contract_value": {"fees"},
}
"""The words for one term turn up in a change of these others."""
_GOES_ON = lazy(
    r"(?:full force|in effect|in force|binding|unamended|继续有效|继续履行)(?!.{0,30}(?:until|through|for |至))"
)
_SAYS_SOMETHING = lazy(r"\b(?:is|are|be|shall|will|means?|agrees?|hereby)\b|[为按至。,]$|[为按至]")
_FOR_THE_OTHER = lazy(r"\b(?:instead of|rather than|in (?:lieu|place) of|for|replaces)\W*\Z")
_TO_THE_OTHER = lazy(
    r"\b(?:to|with|by|be|becomes?|reads?|as|insert\w*|substitut\w*|deleted and)\W*(?:\w+\W+){0,4}\Z|[为至到成].{0,6}\Z"
)
_IS = lazy(r"\b(?:be|becomes?|reads?)\W*\Z")
_LONGER = lazy(r"exten[ds]|renew|prolong|延|续")
_ENDS = lazy(r"\bends?\b|expir|terminat|终止|到期")
_MORE = lazy(r"additional|\bextra\b|新增|另[行加]")
_REACH = 120


def touched(statement: Statement, read: Sequence[Change]) -> Iterator[Change]:
    """The terms that it speaks of, and of which no value was read."""
    low, fields, hidden = statement.low, {each.field for each in read}, redactions(statement.text)
    for field in CUES:
        cue = statement.cue(field)
        if not cue or field in fields or fields & _READ_WITH.get(field, set()):
            continue
        if not statement.is_about(field, cue.end()) or _is_of_something_else(statement, field):
            continue
        is_subject = statement.is_subject(field)
        near = [span for span in hidden if cue.start() - 30 < span.end and span.start < cue.end() + _REACH]
        if any(statement.is_about(field, max(span.start, cue.end())) for span in near):
            yield Change(Action.REDACTED, field, tentative=not (statement.changes or is_subject))
        elif OPTIONAL.search(low) or not statement.is_about(field, cue.end() + 15):
            continue
        elif field == "governing_law":
            if (statement.changes or statement.is_new_wording) and _SAYS_SOMETHING.search(low):
                yield Change(Action.UNCLEAR, field)
        elif statement.is_new_wording or not _SAYS_SOMETHING.search(low):
            continue
        elif statement.changes and CHANGES.search(low, max(0, cue.start() - 40), cue.end() + 90):
            yield Change(Action.UNCLEAR, field, partial=not is_subject)
        elif is_subject and _is_named_plainly(statement, field) and not statement.sums:
            yield Change(Action.UNCLEAR, field, partial=True)


def one_for_another(statement: Statement) -> Iterator[Change]:
    """ "The period in Section 12 goes from 90 days to 60 days": the old value tells which term that is."""
    text, low = statement.text, statement.low
    for mentions in (statement.days, statement.lengths, statement.sums, percentages(low)):
        if len(mentions) != 2:
            continue
        first, second = (text[each.start : each.end] for each in mentions)
        between = low[mentions[0].end : mentions[1].start]
        is_a_range = re.fullmatch(r"\W*(?:to|起?至)\W*", between) and not statement.changes
        tentative = bool(OTHER_MATTER.search(low) or OTHER_NOTICE.search(low))
        if _FOR_THE_OTHER.search(between) and statement.changes:
            yield Change(Action.REPLACE, None, first, old=second, tentative=tentative)
        elif _TO_THE_OTHER.search(between) and not is_a_range and (statement.changes or _IS.search(between)):
            yield Change(Action.REPLACE, None, second, old=first, tentative=tentative)


def stray(statement: Statement, recital: Recital) -> Iterator[Change]:
    """A value in a sentence that changes something, where no term was recognised. It may be that of any."""
    low = statement.low
    if OTHER_MATTER.search(low) or OPTIONAL.search(low) or re.search(r'definition of "', low):
        return
    days = [
        each
        for each in statement.days
        if date.fromisoformat(each.value) > (recital.day or date.min)
        and not (statement.starts_on(each) or statement.only_mentions(each))
    ]
    lasts = [each for each in days if re.search(r"(?:until|through|至) ?\Z", low[: each.start])]
    is_longer = _LONGER.search(low) and any(each.value[-1] in "YMD" for each in statement.lengths)
    if statement.changes and (is_longer or (days and (_LONGER.search(low) or _ENDS.search(low)))):
        yield Change(Action.UNCLEAR, "expiry_date", tentative=True)
    elif lasts or (statement.changes and days):
        yield Change(Action.UNCLEAR, "expiry_date", max(each.value for each in days), tentative=True)
    elif (
        statement.changes
        and statement.lengths
        and re.search(r"notice|通知", low)
        and not OTHER_NOTICE.search(low)
    ):
        yield Change(Action.UNCLEAR, "notice_period", tentative=True)
    if (statement.changes or _MORE.search(low)) and any(not is_a_unit_price(low, s) for s in statement.sums):
        yield _unclear_sum(statement)


def figures(statement: Statement) -> Iterator[Change]:
    """The terms that its periods and sums might be of, for an amendment in which no change at all was read."""
    low = statement.low
    if OTHER_MATTER.search(low) or OPTIONAL.search(low) or re.search(r"\b(?:was|were|has paid) \W?\d", low):
        return
    if statement.lengths and re.search(r"notice|通知", low):
        if _ENDS.search(low) and not OTHER_NOTICE.search(low):
            yield Change(Action.UNCLEAR, "notice_period", tentative=True)
    elif any(each.value[-1] in "YM" for each in statement.lengths):
        yield Change(Action.UNCLEAR, "expiry_date", tentative=True)
    is_a_share = percentages(low) and (statement.cue("fees") or statement.cue("contract_value"))
    if is_a_share or any(not is_a_unit_price(low, each) for each in statement.sums):
        yield _unclear_sum(statement)


def _unclear_sum(statement: Statement) -> Change:
    return Change(Action.UNCLEAR, "fees" if fee_period(statement.text) else "contract_value", tentative=True)


def _is_named_plainly(statement: Statement, field: str) -> bool:
    if field == "contract_value":
        return bool(THE_WHOLE_SUM.search(statement.low))
    if field == "notice_period":
        return "period" in statement.low
    opens = re.search(r"\b(?:the|this|it|its)\b|[本原]", statement.low[:60])
    return field == "expiry_date" and bool(opens) and not statement.is_of_a_part(field)


def _is_of_something_else(statement: Statement, field: str) -> bool:
    low = statement.low
    if field == "expiry_date":
        return bool(_GOES_ON.search(low))
    if field == "governing_law":
        return bool(re.search(ITSELF, low))
    if field == "notice_period":
        return bool(OTHER_NOTICE.search(low)) or not re.search(r"period|days|months|renew|terminat|通知", low)
    return field == "fees" and bool(statement.cue("contract_value") or statement.cue("notice_period"))
