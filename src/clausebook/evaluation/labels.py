"""Reads labels: JSONL, or a CSV with a row for each file."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from clausebook.documents.plain_text import decode
from clausebook.errors import ClausebookError, UsageError
from clausebook.facts import Json, Span

_FILE_COLUMNS = ("file", "path", "name", "filename", "file_name", "文件", "文件名")


@dataclass(frozen=True)
class Labelled:
    place: str
    """The labels' file and line, for errors."""
    file: Path
    expected: Mapping[str, list[Json]]
    """A field that is absent is not scored. An empty list means that the contract does not state it."""
    spans: Mapping[str, list[Span]]
    """Where the clauses are, in the file's own text."""


def read_labels(path: Path, folder: Path | None = None) -> list[Labelled]:
    """Files are named relative to `folder`, by default the labels' own."""
    try:
        text = decode(path.read_bytes(), path.name)
    except OSError as error:
        raise UsageError(f"The labels {path} cannot be opened: {error.strerror}.") from None
    except ClausebookError as error:
        raise UsageError(f"The labels {path} cannot be read: {error}") from None
    if text.lstrip().startswith("["):
        raise UsageError(f"{path} is a JSON array. Write one object on each line, without the brackets.")
    rows = _jsonl(text, path) if text.lstrip().startswith("{") else _csv(text, path)
    labels: dict[Path, Labelled] = {}
    for line, name, expected, spans in rows:
        place = f"{path}, line {line}"
        base = folder or path.parent
        file = next((f for f in (base / name, base / name.replace("\\", "/")) if f.is_file()), None)
        if file is None:
            raise UsageError(f"{place}: there is no file {base / name}. Name its folder with --folder.")
        if (file := file.resolve()) in labels:
            raise UsageError(f"{place}: {name} is already labelled at {labels[file].place}.")
        labels[file] = Labelled(place, file, expected, spans)
    if not labels:
        raise UsageError(f"{path} has no labels.")
    return list(labels.values())


_Row = tuple[int, str, dict[str, list[Json]], dict[str, list[Span]]]


def _jsonl(text: str, path: Path) -> Iterator[_Row]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            expected = {field: _listed(value) for field, value in row.get("expected", {}).items()}
            spans = {f: [Span(int(a), int(b)) for a, b in each] for f, each in row.get("spans", {}).items()}
            if not (isinstance(row["file"], str) and (expected or spans)):
                raise KeyError
        except json.JSONDecodeError as error:
            raise UsageError(
                f"{path}, line {number}, column {error.colno} is not JSON ({error.msg})."
            ) from None
        except (KeyError, AttributeError, TypeError, ValueError):
            raise UsageError(
                f'{path}, line {number}: a label is {{"file": NAME, "expected": {{FIELD: [VALUES]}}}}, '
                'or has "spans": {FIELD: [[START, END]]}.'
            ) from None
        yield number, row["file"], expected, spans


def _csv(text: str, path: Path) -> Iterator[_Row]:
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num} is not CSV ({error}).") from None
        # A spreadsheet may have a title above its header.
        for index, (_, header) in enumerate(rows[:20]):
            names = [column_key(cell) for cell in header]
            key = next((names.index(name) for name in _FILE_COLUMNS if name in names), None)
            if key is not None and sum(map(bool, names)) > 1:
                return _csv_rows(rows[index + 1 :], header, key, path)
    raise UsageError(f'{path} is neither JSONL, nor a CSV with a "file" column and a column for each field.')


def _csv_rows(rows: list[tuple[int, list[str]]], header: list[str], key: int, path: Path) -> Iterator[_Row]:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UsageError(f"{path} has the column {repeated[0]} twice.")
    for number, cells in rows:
        if not any(cells) or cells == header:
            continue
        named = header + [""] * (len(cells) - len(header))
        if any(
            cell for name, cell in zip(named, cells, strict=False) if not name and len(cells) > len(header)
        ):
            raise UsageError(
                f"{path}, line {number} has more cells than the header. Put quotes around a value with a comma."
            )
        cells += [""] * (len(header) - len(cells))  # noqa: PLW2901
        if not cells[key]:
            raise UsageError(f"{path}, line {number} names no file.")
        columns = [
            (name, cell)
            for at, (name, cell) in enumerate(zip(header, cells, strict=False))
            if name and at != key
        ]
        yield number, cells[key], {name: _cell_values(cell) for name, cell in columns}, {}


def column_key(name: str) -> str:
    """`Governing Law` heads the column of `governing_law`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _cell_values(cell: str) -> list[Json]:
    if cell.startswith(("[", "{")):
        try:
            return _listed(json.loads(cell))
        except ValueError:
            pass
    if cell.lower() in ("null", "n/a", "na", "none", "-", "#n/a"):
        return []
    return [value.strip() for value in re.split(r"[;；\n]", cell) if value.strip()]


def _listed(value: Json) -> list[Json]:
    return [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
