"""Shows values and quotes to people, as text that a terminal, spreadsheet or calendar cannot execute."""

import re
from datetime import date
from decimal import Decimal

from clausebook.facts import Json, Span
from clausebook.text.durations import Duration
from clausebook.text.normalise import HAN

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
LONGEST_CELL = 32_767
_FORMULA = re.compile(r"[\t\n]|\s*[=+\-@＝＋－＠]")
_CUT = " […cut: too long for a cell]"

_LONGEST_WORD = 30
_CHINESE = re.compile(f"[{HAN}]{{4}}")


def in_words(value: Json, between: str = "; ") -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return between.join(map(in_words, value))
    if isinstance(value, dict):
        return _object_in_words(value)
    if isinstance(value, Decimal):
        return f"{value:f}".rstrip("0").rstrip(".") if "." in f"{value:f}" else f"{value:f}"
    if isinstance(value, date):
        return value.isoformat()
    duration = Duration.parse(value)
    return str(value) if duration is None else duration.words


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest].rstrip() + "…"


def size_of(value: Json) -> float | None:
    """What a number, an amount or a duration is sorted by."""
    if _is_money(value):
        value = value["amount"]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if abs(value) < 1e300 else None
    duration = Duration.parse(value)
    return None if duration is None else duration.approximate_days


def harmless(text: str) -> str:
    """Control characters, and those that reverse the writing, are spelt out rather than obeyed."""
    return CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def no_formula(text: str) -> str:
    """CSV cannot say that a cell is text. Spreadsheets take a leading apostrophe to mean it."""
    return "'" + text if _FORMULA.match(text) else text


def within_a_cell(text: str) -> str:
    """Excel counts in UTF-16, where a rare character or an emoji is two."""
    if len(text) * 2 <= LONGEST_CELL or len(units := text.encode("utf-16-le")) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def around(quote: Span, text: str, reach: int) -> Span:
    """About `reach` characters on each side, cut between words where the language has spaces."""
    # Chinese says as much in a third of the characters.
    reach //= 3 if _CHINESE.search(text, quote.start, quote.end) else 1
    start, end = max(0, quote.start - reach), min(len(text), quote.end + reach)
    if start and (space := text.find(" ", start, min(start + _LONGEST_WORD, quote.start))) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(end - _LONGEST_WORD, quote.end), end)) >= 0:
        end = space
    return Span(start, end)


def place_in_words(page: int | None, clause: str | None) -> str:
    return ", ".join([*([f"page {page}"] if page else []), *([f"clause {clause}"] if clause else [])])


def _object_in_words(value: dict[str, Json]) -> str:
    if _is_money(value):
        return f"{value['currency'] or ''} {value['amount']:,}".removesuffix(".0").strip()
    first, *rest = [
        in_words(member) if isinstance(member, str) else f"{name}: {in_words(member)}"
        for name, member in value.items()
        if member not in (None, [])
    ] or [""]
    return f"{first} ({', '.join(rest)})" if rest else first


def _is_money(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() == {"amount", "currency"}
        and type(value["amount"]) in (int, float)
    )
