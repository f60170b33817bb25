"""Flags key terms that cannot all be right, whether an engine or a person gave them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date

from clausebook.facts import BY_A_PERSON, Fact, Finding
from clausebook.text.dates import days_in
from clausebook.text.durations import Duration
from clausebook.text.normalise import comparable
from clausebook.text.sentences import sentence_at
from clausebook.text.term_wording import runs_from

_FIELDS = ("effective_date", "term", "expiry_date", "term_kind")
_CONFIDENCE = 0.3
_SLACK = 3
"""Days. Contracts differ on whether a term's first and last day count."""


def flagged(findings: Mapping[str, Finding], text: str) -> dict[str, Finding]:
    """The findings, with low confidence and a reason on the values that are likeliest to be at fault."""
    facts = {
        name: findings[name].facts[0]
        for name in _FIELDS
        if name in findings and isinstance(findings[name].value, str)
    }
    changed = dict(findings)
    for names, reason in _contradictions(facts, text):
        # A person's value stands against an engine's. Among people's own, a confirmation settles it.
        suspects = [name for name in names if facts[name].origin not in BY_A_PERSON]
        if not suspects and all(facts[name].origin == "correction" for name in names):
            suspects = list(names)
        for name in suspects[:2]:
            least = min(_CONFIDENCE, facts[name].confidence or 1.0)
            changed[name] = Finding.of(replace(facts[name], confidence=least, reason=reason))
    return changed


def _contradictions(facts: Mapping[str, Fact], text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each with its fields, the likeliest to be at fault first."""
    start, end = _day(facts.get("effective_date")), _day(facts.get("expiry_date"))
    length = Duration.parse(facts["term"].value) if "term" in facts else None
    if start and end and end < start:
        yield ("expiry_date", "effective_date"), f"It ends on {end}, before it starts on {start}."
    elif start and end and length and (last := length.last_day(start)) and not _adds_up(facts, length, text):
        reason = f"{length.words.capitalize()} from {start} end on {last}, but the expiry date is {end}."
        yield ("expiry_date", "term", "effective_date"), reason
    if "term_kind" in facts and facts["term_kind"].value == "open_ended":
        for name in filter(facts.__contains__, ("term", "expiry_date")):
            yield ("term_kind", name), f"The term is open-ended, but {name} is {facts[name].value}."


def _adds_up(facts: Mapping[str, Fact], length: Duration, text: str) -> bool:
    """A term may start after its contract takes effect: on a day that its clause names, or at an event."""
    start, end = (date.fromisoformat(facts[name].value) for name in ("effective_date", "expiry_date"))
    clauses = [
        sentence_at(text, span.start).of(text) + " " + span.of(text)
        for name in ("term", "expiry_date")
        if (span := facts[name].span)
    ]
    first_days = {start}
    if facts["effective_date"].origin != "correction":
        first_days.update(*map(days_in, clauses))
        if len(first_days - {end}) == 1 and any(runs_from(comparable(clause), start) for clause in clauses):
            return True
    last_days = filter(None, map(length.last_day, first_days))
    # An end that the offline engine worked out may count from a day that is named elsewhere.
    worked_out = (facts["expiry_date"].reason or "").startswith(f"Worked out as {facts['term'].value} ")
    return worked_out or any(abs((last - end).days) <= _SLACK for last in last_days)


def _day(fact: Fact | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(fact.value) if fact else None
    return None
