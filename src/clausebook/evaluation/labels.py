"""Reads labels, and fits them to a schema. They are JSONL, or a table with a row for each file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from clausebook.documents.plain_text import decode
from clausebook.errors import ClausebookError, UsageError
from clausebook.evaluation.label_tables import Row, column_key, csv_rows, xlsx_rows
from clausebook.evaluation.scoring import label_value
from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.parse_value import NotAValueError
from clausebook.extractors.schema import Schema
from clausebook.facts import Json, Span
from clausebook.pipeline.discover import walk
from clausebook.text.dates import DateOrder
from clausebook.text.normalise import caseless

_NOTHING = ("null", "n/a", "na", "none", "-", "–", "—", "#n/a", "not stated", "无", "未约定")
_FORMULA_ERROR = re.compile(r"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MOST_PROBLEMS = 10


@dataclass(frozen=True)
class Labelled:
    place: str
    """The labels' file and line, for errors."""
    file: Path
    expected: Mapping[str, list[Json]]
    """A field that is absent is not labelled. An empty list means that the contract does not state it."""
    spans: Mapping[str, list[Span]] = field(default_factory=dict)
    """Where the clauses are, in the file's own text."""
    quotes: Mapping[str, list[str]] = field(default_factory=dict)
    cells: Mapping[str, str] = field(default_factory=dict)
    """For a table's row, `expected` as it was typed."""

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys([*self.expected, *self.spans, *self.quotes])]


def read_labels(path: Path, folder: Path | None = None) -> list[Labelled]:
    """Files are named relative to `folder`, by default the labels' own."""
    files = _Folder(folder or path.parent, searched=folder is not None)
    labels: dict[Path, Labelled] = {}
    for label in _as_written(path):
        file = files.find(str(label.file), label.place)
        if file in labels:
            raise UsageError(f"{label.place}: {label.file} is already labelled at {labels[file].place}.")
        labels[file] = replace(label, file=file)
    if not labels:
        raise UsageError(f"{path} has no labels.")
    return list(labels.values())


def field_for(schema: Schema, name: str) -> Field | None:
    """The field that a label's name or a column's heading means: by its name, or else by its title."""
    key = column_key(name)
    alike = [f for f in schema.fields if column_key(f.name) == key]
    titled = [f for f in schema.fields if column_key(str(f.definition.get("title", ""))) == key]
    return schema.field(name) or next(iter(alike + titled), None)


def fitted(
    labels: Sequence[Labelled], schema: Schema, date_order: DateOrder | None
) -> tuple[list[Labelled], list[str]]:
    """The labels under the schema's own field names, with their values in its own forms; and the other names."""
    fields = {name: field_for(schema, name) for name in {name for label in labels for name in label.names}}
    ignored = sorted(name for name, each in fields.items() if not each)
    if len(ignored) == len(fields):
        raise UsageError(f"The schema {schema.name} has none of the labelled fields: {', '.join(ignored)}.")

    def renamed(by_name: Mapping[str, Json]) -> dict[str, Json]:
        return {each.name: value for name, value in by_name.items() if (each := fields[name])}

    made, problems = [], []
    for label in labels:
        expected = {}
        for name, values in label.expected.items():
            if each := fields[name]:
                written = _option_in(label.cells.get(name, ""), each) or values
                try:
                    expected[each.name] = [label_value(value, each, date_order) for value in written]
                except NotAValueError as error:
                    problems.append(f"{label.place}: the label for {name} does not fit: {error}.")
        others = map(renamed, (label.spans, label.quotes, label.cells))
        made.append(Labelled(label.place, label.file, expected, *others))
    refuse(problems)
    return made, ignored


def refuse(problems: Sequence[str]) -> None:
    """Several at once, so that a spreadsheet can be mended in one go."""
    if problems:
        more = len(problems) - _MOST_PROBLEMS
        raise UsageError("\n".join([*problems[:_MOST_PROBLEMS], *[f"And {more:,} more."] * (more > 0)]))


def _cell_values(cell: str) -> list[Json]:
    if cell.startswith(("[", "{")):
        try:
            return _listed(json.loads(cell))
        except ValueError:
            pass
    if cell.lower() in _NOTHING:
        return []
    return [value.strip() for value in re.split(r"[;；\n]", cell) if value.strip()]


class _Folder:
    """In a folder that the user named, a file may also go by its bare name, in any case, with or without its suffix."""

    def __init__(self, root: Path, searched: bool) -> None:
        self._root = root.expanduser()
        self._searched = searched

    def find(self, name: str, place: str) -> Path:
        for file in (self._root / name, self._root / name.replace("\\", "/")):
            if file.is_file():
                # A run knows a link by its own name.
                return file.parent.resolve() / file.name
        found = self._by_name.get(caseless(name), []) if self._searched else []
        if len(found) > 1:
            raise UsageError(f"{place}: {name} may be {' or '.join(map(str, found[:3]))}. Give its path.")
        if not found:
            advice = "Check its name." if self._searched else "Name its folder with --folder."
            raise UsageError(f"{place}: there is no file {self._root / name}. {advice}")
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for entry in walk(self._root.resolve()):
            for name in {entry.path.name, entry.path.stem}:
                by_name[caseless(name)].append(entry.path)
        return by_name


def _as_written(path: Path) -> list[Labelled]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"The labels {path} cannot be opened: {error.strerror}.") from None
    if data.startswith(_OLD_OFFICE):
        raise UsageError(f"{path} is an old or a password-protected workbook. Save it as plain XLSX or CSV.")
    if data.startswith(_ZIP):
        return [*map(_from_row, xlsx_rows(data, path))]
    try:
        text = decode(data, path.name)
    except ClausebookError as error:
        raise UsageError(f"The labels {path} cannot be read: {error}") from None
    if text.lstrip().startswith("["):
        raise UsageError(f"{path} is a JSON array. Write one object on each line, without the brackets.")
    return [*(_jsonl(text, path) if text.lstrip().startswith("{") else map(_from_row, csv_rows(text, path)))]


def _from_row(row: Row) -> Labelled:
    if error := next(filter(_FORMULA_ERROR.fullmatch, row.cells.values()), None):
        raise UsageError(f"{row.place} has a formula's error, {error}. Mend it, and save the file again.")
    expected = {name: _cell_values(cell) for name, cell in row.cells.items()}
    return Labelled(row.place, Path(row.file), expected, cells=row.cells)


def _jsonl(text: str, path: Path) -> Iterator[Labelled]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            # Data frames write NaN for a missing value. An infinity stays text, and so is no number.
            row = json.loads(line, parse_constant=lambda name: None if name == "NaN" else name)
            expected, spans, quotes = (row.get(key) or {} for key in ("expected", "spans", "quotes"))
            label = Labelled(
                place,
                Path(row["file"]),
                {name: _listed(value) for name, value in expected.items()},
                {name: [Span(int(a), int(b)) for a, b in each] for name, each in spans.items()},
                {name: [quote.strip() for quote in _listed(each)] for name, each in quotes.items()},
            )
            if not label.names:
                raise KeyError
        except json.JSONDecodeError as error:
            raise UsageError(f"{place}, column {error.colno} is not JSON ({error.msg}).") from None
        except (KeyError, AttributeError, TypeError, ValueError):
            raise UsageError(
                f'{place}: a label is {{"file": NAME, "expected": {{FIELD: [VALUES]}}}}. It may have '
                '"quotes": {FIELD: [TEXTS]} and "spans": {FIELD: [[START, END]]}.'
            ) from None
        yield label


def _option_in(cell: str, wanted: Field) -> list[Json]:
    """A choice may be called "none", or have a semicolon in it."""
    forms = schema_types.value_branches(wanted.definition)
    options = [option for form in forms for option in schema_types.options_of(form) or ()]
    return [option for option in options if isinstance(option, str) and caseless(option) == caseless(cell)][
        :1
    ]


def _listed(value: Json) -> list[Json]:
    values = value if isinstance(value, list) else [value]
    stripped = (each.strip() if isinstance(each, str) else each for each in values)
    return [each for each in stripped if each not in (None, "")]
