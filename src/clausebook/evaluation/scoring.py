"""Compares what a run gave with what was labelled."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from clausebook.documents.plain_text import decode
from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.locate import Locator, letters_and_digits
from clausebook.extractors.parse_value import NotAValueError, typed_value
from clausebook.extractors.validation import is_duration
from clausebook.facts import Json, Span
from clausebook.text.dates import DateOrder
from clausebook.text.durations import months_and_hours

_TEXT_FILES = (".txt", ".text", ".md", ".markdown", "")
_LONGEST_HIT = 1500
_ENOUGH_OVERLAP = 80
_DAY_NUMBER = re.compile(r"\d{5}")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d00")


@dataclass(frozen=True)
class Score:
    right: int = 0
    returned: int = 0
    labelled: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.right + other.right, self.returned + other.returned, self.labelled + other.labelled)

    @property
    def precision(self) -> float | None:
        return self.right / self.returned if self.returned else None

    @property
    def recall(self) -> float | None:
        return self.right / self.labelled if self.labelled else None

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.returned + self.labelled) if self.returned + self.labelled else None


def label_value(label: Json, field: Field, date_order: DateOrder | None) -> Json:
    """A label in the field's own form: "3 March 2024" as a date. A party may be labelled by its name alone."""
    outline, schema = schema_types.outline(field.definition), field.definition
    if isinstance(outline, list):
        outline, schema = outline[0], schema_types.item_schema(schema_types.branch_for(schema, []))
    if isinstance(label, dict) and isinstance(outline, dict):
        members = schema_types.branch_for(schema, {})["properties"]
        if unknown := label.keys() - members.keys():
            raise NotAValueError(f"{field.name} has no member {min(unknown)}, only {', '.join(members)}")
        return {
            name: member
            if isinstance(member, list)
            else label_value(member, Field(name, members[name]), date_order)
            for name, member in label.items()
        }
    if not isinstance(label, str) or outline in ("string", "json"):
        return label
    if outline in ("number", "integer") and _THOUSANDS_OR_DECIMALS.fullmatch(label):
        raise NotAValueError(f"{label} may be {label.replace('.', '')} or a decimal; write it in another way")
    if outline == "date" and _DAY_NUMBER.fullmatch(label):
        raise NotAValueError(f"{label} looks like a spreadsheet's day number; format the cell as a date")
    try:
        return typed_value(label.removesuffix(" 00:00:00").removesuffix("T00:00:00"), schema, date_order)
    except NotAValueError:
        if not isinstance(outline, dict):
            raise
        first = next(iter(outline))
        return label_value(
            label, Field(first, schema_types.branch_for(schema, {})["properties"][first]), date_order
        )


def matches(value: Json, label: Json) -> bool:
    """Text compares without case, spaces or punctuation; P12M equals P1Y; an object by the members labelled."""
    if isinstance(value, dict) and isinstance(label, dict):
        return all(matches(value.get(name), member) for name, member in label.items())
    if isinstance(value, dict):
        return bool(value) and matches(next(iter(value.values())), label)
    if isinstance(value, list) and isinstance(label, list):
        return len(value) == len(label) == compare(value, label).right
    return _comparable(value) == _comparable(label)


def compare(values: Sequence[Json], labels: Sequence[Json]) -> Score:
    unmatched = list(labels)
    for value in values:
        if (at := next((i for i, label in enumerate(unmatched) if matches(value, label)), None)) is not None:
            del unmatched[at]
    return Score(len(labels) - len(unmatched), len(values), len(labels))


def compare_places(first: Span | None, labels: Sequence[Span | None]) -> Score:
    """The first clause returned is right if it is short and overlaps a labelled one by 80 characters or half."""
    hit = (
        first is not None
        and first.end - first.start <= _LONGEST_HIT
        and any(
            min(first.end, label.end) - max(first.start, label.start)
            >= min(_ENOUGH_OVERLAP, (label.end - label.start) / 2)
            for label in labels
            if label
        )
    )
    return Score(int(hit), int(first is not None), int(bool(labels)))


def own_text(file: Path, as_read: str) -> str:
    """What a label's offsets count in: a text file itself, and for other formats the text that is read from it."""
    return decode(file.read_bytes(), file.name) if file.suffix.lower() in _TEXT_FILES else as_read


def moved(spans: Sequence[Span], original: str, locator: Locator) -> list[Span | None]:
    """Labels count in the file's own text, which reading may have tidied."""
    if len(original) == len(locator.text):
        return list(spans)
    return [locator.locate(span.of(original)) for span in spans]


def _comparable(value: Json) -> Hashable:
    if isinstance(value, str):
        return (is_duration(value) and months_and_hours(value)) or letters_and_digits(value)
    return Decimal(str(value)) if type(value) in (int, float) else repr(value)
