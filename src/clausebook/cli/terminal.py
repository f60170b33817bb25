"""Writes to the terminal. Text from contracts and file names stays text: it cannot move the cursor."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return harmless(re.sub(r"[\t\n]+", " ", text))


def say(text: str = "") -> None:
    print(harmless(text))


def complain(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2, default=_plain)
    print(_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def say_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(Text(one_line(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(cell_text(cell))) for cell in row))
    # In a pipe nothing is wrapped, so that each row stays one line.
    Console(width=None if sys.stdout.isatty() else 1_000_000).print(table)


def cell_text(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    return str(_plain(value) if isinstance(value, Decimal | timedelta) else value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value.isoformat() if isinstance(value, date) else str(value)
