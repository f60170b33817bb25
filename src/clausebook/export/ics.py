"""The calendar export: an all-day event for each deadline still to come."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from icalendar import Alarm, Calendar, Event, Timezone

from clausebook.digest import digest
from clausebook.export.display import harmless, place_in_words
from clausebook.store.public.reader import Published

_REMINDERS = {"notice": (30, 7, 1), "expiry": (30, 7), "renewal": (7,)}
_MORNING = timedelta(hours=9)
_EPOCH = datetime(2025, 1, 1, tzinfo=UTC)


def headline(deadline: Mapping[str, Any]) -> str:
    if deadline["kind"] == "expiry":
        return "Term ends" if deadline["renews"] else "Expires"
    return "Renews" if deadline["kind"] == "renewal" else "Last day for notice"


def write_calendar(results: Published, file: Path) -> tuple[int, int]:
    """Returns the number of events, and of deadlines that have no date."""
    deadlines, now = results.deadlines(), datetime.now(UTC).replace(microsecond=0)
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//Clausebook//Deadlines//EN")
    calendar.add("x-wr-calname", "Contract deadlines")
    events: dict[str, Event] = {}
    for deadline in deadlines:
        if deadline["due_date"] and deadline["due_date"] >= results.today:
            # Neither the path nor the date is in the id: a rename or a correction updates the same event.
            uid = (
                digest(*(deadline[part] for part in ("sha256", "schema", "kind", "renewals"))) + "@clausebook"
            )
            events.setdefault(uid, _event(uid, deadline, now))
    for event in events.values():
        calendar.add_component(event)
    if not events:  # A calendar must have a component, and an earlier file's events must not stay.
        calendar.add_component(Timezone.from_tzid("UTC"))
    file.write_bytes(calendar.to_ical())
    return len(events), sum(deadline["due_date"] is None for deadline in deadlines)


def _event(uid: str, deadline: Mapping[str, Any], now: datetime) -> Event:
    firm = deadline["certainty"] == "firm"
    summary = harmless(f"{'' if firm else '[Check] '}{headline(deadline)}: {deadline['about']}").replace(
        "\n", " "
    )
    source = deadline["source_path"] != deadline["path"] and Path(deadline["source_path"]).name
    place = ", ".join(filter(None, (source, place_in_words(deadline["page"], deadline["clause"]))))
    lines = [
        deadline["doubt"],
        deadline["notice_closed"] and "The last day for notice to end this term has passed.",
        f"Worked out as: {deadline['basis']}",
        deadline["quote"] and f"“{deadline['quote']}”" + (f" ({place})" if place else ""),
        deadline["amended_by"] and f"Amendments: {', '.join(deadline['amended_by'])}.",
        deadline["path"],
    ]
    event = Event()
    event.add("uid", uid)
    event.add("dtstamp", now)
    # Calendars keep their own copy unless the sequence has risen.
    event.add("sequence", max(0, int((now - _EPOCH).total_seconds())))
    event.add("dtstart", deadline["due_date"])
    event.add("dtend", deadline["due_date"] + timedelta(days=1))
    event.add("summary", _as_text(summary))
    event.add("description", _as_text(harmless("\n\n".join(line for line in lines if line))))
    event.add("status", "CONFIRMED" if firm else "TENTATIVE")
    event.add("transp", "TRANSPARENT")
    for days in _REMINDERS[deadline["kind"]]:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", _as_text(summary))
        alarm.add("trigger", _MORNING - timedelta(days=days))
        event.add_component(alarm)
    return event


def _as_text(text: str) -> str:
    """Some calendars show an event's text as HTML."""
    return text.replace("<", "‹").replace(">", "›")
