"""Names and values for readers: no database names, and no ISO dates or periods."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from clausebook.export.display import in_words
from clausebook.facts import Json

STANDINGS = {
    "active": "Active",
    "not_started": "Not started",
    "expired": "Expired",
    "terminated": "Terminated",
    "unknown": "Unknown",
}
_HEADINGS = {
    "party_b": "Party B",
    "effective_date": "Start date",
    "expiry_date": "End date",
    "term_kind": "Kind of term",
    "contract_kind": "Kind of contract",
    "automatic_renewal": "Renews by itself",
    "max_renewals": "Most renewals",
    "termination_notice": "Notice to terminate",
    "fees": "Recurring fees",
    "risk_level": "Risk",
    "non-compete": "Non-compete",
}
_CAPITALS = frozenset({"ip", "nda", "vat", "id", "sla", "gdpr", "usd", "eur", "gbp", "cny", "rmb", "po"})
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b", re.ASCII)
_ISO_PERIOD = re.compile(r"\bP(?:\d+[YMWD])+\b|\bP(?:\d+[YMWD])*T\d+H\b", re.ASCII)
# Not inside a file's name or a command.
_DATABASE_NAME = re.compile(r"(?<![\w./\\`-])[a-z]+(?:_[a-z]+)+(?![\w/\\`-]|\.\w)")


def heading(name: str) -> str:
    """For a field, a rule or a topic: `payment_days` and `paymentDays` give "Payment days"."""
    if name in _HEADINGS:
        return _HEADINGS[name]
    words = _spaced(name)
    return words[:1].upper() + words[1:]


def day_in_words(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def value_in_words(value: Json, between: str = "; ") -> str:
    """Like `in_words`, which exports use, with dates spelt out and choices read as words."""
    if isinstance(value, list):
        return between.join(map(value_in_words, value))
    if isinstance(value, dict) and value.keys() == {"amount", "currency", "per"}:
        money = {name: value[name] for name in ("amount", "currency")}
        return f"{in_words(money)} per {value_in_words(value['per'])}"
    if isinstance(value, dict) and value.keys() != {"amount", "currency"}:
        first, *rest = [
            value_in_words(member)
            if isinstance(member, str)
            else f"{_spaced(name)}: {value_in_words(member)}"
            for name, member in value.items()
            if member not in (None, [])
        ] or [""]
        return f"{first} ({', '.join(rest)})" if rest else first
    if isinstance(value, date):
        return day_in_words(value)
    if isinstance(value, str) and _ISO_DAY.fullmatch(value):
        return plain(value)
    if isinstance(value, str) and (value in _CAPITALS or _DATABASE_NAME.fullmatch(value)):
        return _spaced(value)
    return in_words(value)


def plain(sentence: str) -> str:
    """One of Clausebook's own reasons or doubts, with its field names, dates and periods in words."""

    def day(match: re.Match[str]) -> str:
        with suppress(ValueError):
            return day_in_words(date.fromisoformat(match[0]))
        return match[0]

    def name(match: re.Match[str]) -> str:
        words = heading(match[0])
        starts = not sentence[: match.start()].strip() or sentence[: match.start()].endswith(". ")
        return words if starts or words[:2].isupper() else words[0].lower() + words[1:]

    named = _DATABASE_NAME.sub(name, re.sub(r"(?:^|(?<=\. ))term\b(?![\w.-])", "Term", sentence))
    return _ISO_PERIOD.sub(lambda match: in_words(match[0]), _ISO_DAY.sub(day, named))


def deadline_in_words(deadline: Mapping[str, Any]) -> str:
    """How a row of `deadlines` was worked out: "90 days before 15 April 2027, when the first term ends"."""
    if not deadline["due_date"] or not deadline["term_end"]:
        return ""
    end = day_in_words(deadline["term_end"])
    if deadline["renewals"]:
        term = f"the {_ordinal(deadline['renewals'])} renewal of {in_words(deadline['renewal_term'])}"
    elif deadline["basis"].startswith("effective_date"):
        term = f"the term of {in_words(deadline['term'])} from {day_in_words(deadline['effective_date'])}"
    else:
        term = "the term"
    if deadline["kind"] == "notice":
        return f"{in_words(deadline['notice_period'])} before {end}, when {term} ends"
    if deadline["kind"] == "renewal":
        return f"The day after {end}, when {term} ends"
    return f"The last day of {term}"


def _spaced(name: str) -> str:
    words = re.sub(r"(?<=[a-z])([A-Z])(?=[a-z])", lambda match: f" {match[1].lower()}", name)
    parts = re.split(r"[_\s]+" if " " in name else r"[_\s-]+", words)
    return " ".join(part.upper() if part in _CAPITALS else part for part in parts if part) or name


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
