"""Writes to the terminal. Text from contracts and file names stays text: it cannot move the cursor."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING

from clausebook.export.display import CONTROLS, harmless, in_words, no_formula

if TYPE_CHECKING:
    from rich.console import Console

__all__ = [
    "cell_text",
    "complain",
    "counted",
    "harmless",
    "one_line",
    "say",
    "say_csv",
    "say_json",
    "say_table",
]

_NARROWEST = 12
_WIDEST = 500


def one_line(text: str) -> str:
    return harmless(re.sub(r"[\t\n]+", " ", text))


def say(text: str = "") -> None:
    print(harmless(text))


def complain(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    text = json.dumps(_finite(value), ensure_ascii=False, indent=2, default=_plain)
    print(CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def say_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def cell(value: object) -> str:
        text = "" if value is None else harmless(cell_text(value))
        return no_formula(text) if isinstance(value, str) else text

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in rows)


def say_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned by the width that a terminal gives each character: two cells for Chinese."""
    from rich.cells import cell_len
    from rich.console import Console

    lines = [[*map(one_line, columns)], *([one_line(cell_text(cell)) for cell in row] for row in rows)]
    widths = [min(_WIDEST, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    console = Console()
    # In a pipe nothing is wrapped, so that each row stays one line.
    if not sys.stdout.isatty() or sum(widths) + 3 * (len(widths) - 1) <= console.width:
        lines.insert(1, ["─" * width for width in widths])
        for line in lines if columns else ():
            cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
            print("   ".join(cells).rstrip())
    elif sum(min(width, _NARROWEST) + 3 for width in widths) <= console.width:
        _say_wrapped(console, lines[0], lines[1:])
    else:
        for number, line in enumerate(lines[1:], 1):
            _say_wrapped(console, [f"row {number}", ""], [*zip(lines[0], line, strict=True)])
            print()


def _say_wrapped(console: "Console", columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console.print(table)


def cell_text(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, list | dict | bool):
        return json.dumps(_finite(value), ensure_ascii=False, default=_plain)
    return in_words(value) if isinstance(value, Decimal) else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _finite(value: object) -> object:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key if isinstance(key, str) else str(key): _finite(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_finite, value)]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        if value == value.to_integral_value():
            return int(value)
        return float(value) if Decimal(str(float(value))) == value else in_words(value)
    return value.isoformat() if isinstance(value, date) else str(value)
