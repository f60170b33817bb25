"""What a cell says of its values, and what it is sorted and filtered by."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from clausebook.export.display import harmless, shortened, size_of
from clausebook.export.words import STANDINGS, heading, plain, value_in_words
from clausebook.facts import Json
from clausebook.store.public.grid import NAME, SIDES, STANDING, STATUS, Worded
from clausebook.text.normalise import comparable

LEVELS = ("low", "medium", "high")
STATUSES = {"read": "Read", "partly_read": "Partly read", "failed": "Failed", "pending": "Not read yet"}
SIDES_IN_WORDS = {
    "us": "against us",
    "both": "against both",
    "them": "against them",
    None: "side not known",
    "absent": "clause not found",
}
_LONGEST_CELL = 240
_LONGEST_ITEM = 120
_EPOCH = date(1970, 1, 1)


def worded(forms: Mapping[str, Json], key: str, values: Sequence[Json]) -> Worded:
    form = forms.get(key, {})
    if key in (NAME, STANDING):
        text = harmless(STANDINGS[values[0]] if key == STANDING else Path(values[0]).as_posix())
        return _cell(text, None, [text])
    if key == STATUS:
        status, reason = STATUSES[values[0]], values[1]
        return _cell(
            f"{status}: {harmless(plain(reason))}" if values[0] == "failed" and reason else status,
            None,
            [status],
        )
    if key == SIDES:
        items = sorted(f"{harmless(heading(rule))}: {SIDES_IN_WORDS[side]}" for rule, side in values)
        return _cell("; ".join(items), len(items), items)
    if key in ("duties", "obligations") and all(
        isinstance(each, dict) and "importance" in each for each in values
    ):
        weighty = sum(each["importance"] == "key" for each in values)
        noun = "duty" if len(values) == 1 else "duties"
        return _cell(
            f"{len(values)} {noun}{f', {weighty} key' if 0 < weighty < len(values) else ''}", len(values), []
        )
    items = [headline(each, form.get("item", form)) for each in values]
    number = _number(key, values[0]) if len(values) == 1 or _number(key, values[0]) is not None else None
    return _cell("; ".join(items), number, [each for each in items if len(each) <= _LONGEST_ITEM])


def headline(value: Json, form: Json) -> str:
    """A value in a few words. An item is known by its name or its rule."""
    if isinstance(value, dict) and isinstance(value.get("rule"), str):
        return harmless(heading(value["rule"]))
    if isinstance(value, dict) and value.keys() == {"name", "role"}:
        return harmless(str(value["name"]))
    return in_full(value, form)


def in_full(value: Json, form: Json) -> str:
    chosen = (words for option, words in form.get("options", ()) if option == value)
    return next(chosen, None) or harmless(value_in_words(value))


def _number(key: str, value: Json) -> float | None:
    """A date counts in days from 1970, and a period in days."""
    if key == "risk_level" and value in LEVELS:
        return LEVELS.index(value)
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            return (date.fromisoformat(value) - _EPOCH).days
    return size_of(value["amount"] if isinstance(value, dict) and "amount" in value else value)


def _cell(text: str, number: float | None, items: Sequence[str]) -> Worded:
    folded = comparable(text)
    order = re.sub(r"\d+", lambda digits: digits[0].zfill(12), folded[:_LONGEST_CELL])
    return Worded(shortened(text, _LONGEST_CELL), number, folded, order, items)
