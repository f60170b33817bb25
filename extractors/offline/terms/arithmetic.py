"""The term and the expiry date: each as stated, or else worked out from the other and the start."""

import calendar
import re
from datetime import date, timedelta

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.terms.days import days, stated_ends
from clausebook.extractors.offline.terms.lengths import stated_terms
from clausebook.extractors.offline.terms.ranking import Context, best, decide
from clausebook.extractors.offline.terms.reading import Reading
from clausebook.extractors.values.periods import months_and_hours
from clausebook.facts import Fact, Finding, State

_DAY = timedelta(days=1)
_MOST_FOR_DERIVED = 0.8
_COUNTED_FROM = re.compile(
    r"(?: period| term)?,? ?(?:from|after|following|of|(?:commenc|beginn|start)ing \w+) (?P<event>.{0,60})"
)
_THE_START = re.compile(
    r"effective|commencement date|start date|hereof|(?:such|that) date|date (?:of this|first|set forth|above)"
    r"|this agreement|execution|sign"
)
_STARTS_ON_EVENT = re.compile(
    r"(?:commenc\w+|begin\w*|effective) (?:on|upon|as of) (?:the|that) (?:date|day) "
    r"(?:(?:up)?on which|that|when|of (?!this|exec|sig|last|the last|its))|自[^,。]{0,12}"
    r"(?:验收|交付|开通|到账|发放|上线|开业)"
)
_TO_THE_ANNIVERSARY = re.compile(r"anniversary|^(?: period| term)? (?:after|following|from|thereafter)")
_ENDS_ON_ANNIVERSARY = re.compile(r"\b(?:terminat|end|expir)\w* (?:up)?on the (?:\S+ ){1,3}anniversary")


def expiry_date(case: Case) -> Finding:
    reading = case.once(Reading)
    if best(case.once(stated_ends)):
        return decide(reading, case.once(stated_ends))
    start, length, stated = (
        case.finding("effective_date"),
        case.finding("term"),
        best(case.once(stated_terms)),
    )
    if not (start.value and length.value and stated and (parts := months_and_hours(length.value))):
        return Finding.absent()
    context = Context(reading, stated.mention)
    first_day = _day_in_sentence(case, stated.mention.start) or start.value
    counted_from = _COUNTED_FROM.match(context.after)
    from_other_event = counted_from and not re.search(rf"{_THE_START.pattern}|\d{{4}}", counted_from["event"])
    if from_other_event or _STARTS_ON_EVENT.search(context.sentence):
        return Finding.absent(reason="The term runs from an event that the contract does not date.")
    first = date.fromisoformat(first_day)
    end = _plus_months(first, parts[0])
    # A month that has no such day ends the term on its last: a year from 29 February takes in 28 February.
    cut_short = end.day < first.day and not parts[1]
    end += timedelta(hours=parts[1])
    # A term "commencing on" a day includes it; one that runs "from" or "after" a day does not.
    to_the_anniversary = _ENDS_ON_ANNIVERSARY.search(context.sentence) or any(
        map(_TO_THE_ANNIVERSARY.search, (context.words, context.after[:20]))
    )
    if not (to_the_anniversary or cut_short):
        end -= _DAY
    return _derived(end.isoformat(), f"Worked out as {length.value} from {first_day}.", length, start)


def term(case: Case) -> Finding:
    reading = case.once(Reading)
    if best(case.once(stated_terms)):
        return decide(reading, case.once(stated_terms))
    if not (ending := best(case.once(stated_ends))):
        return Finding.absent()
    end = decide(reading, case.once(stated_ends))
    if end.facts[0].state is State.BLANK:
        return end
    first_day = _day_in_sentence(case, ending.mention.start, before=True)
    if not (first_day and end.value):
        return Finding.absent()
    first, last = date.fromisoformat(first_day), date.fromisoformat(end.value)
    for following in (last + _DAY, last):
        months = 12 * (following.year - first.year) + following.month - first.month
        if months > 0 and _plus_months(first, months) == following:
            length = f"P{months}M" if months % 12 else f"P{months // 12}Y"
            return _derived(length, f"Worked out from {first} to {last}.", end)
    return Finding.absent()


def _day_in_sentence(case: Case, offset: int, before: bool = False) -> str | None:
    """The first settled date in the sentence at `offset`: the day that its term starts."""
    start, end = case.once(Reading).sentence(offset, offset + 1)
    inside = (day for day in case.once(days) if start <= day.start < (offset if before else end))
    return next((day.value for day in inside if not day.other), None)


def _plus_months(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _derived(value: str, reason: str, *sources: Finding) -> Finding:
    """A computed value. It cites its first source, and is no surer than any of them."""
    sure = min(_MOST_FOR_DERIVED, *(source.facts[0].confidence or 1.0 for source in sources))
    return Finding.of(Fact(State.DERIVED, value, sources[0].facts[0].span, sure, reason))
