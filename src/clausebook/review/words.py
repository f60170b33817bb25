"""Values as people read them."""

import re
from datetime import date
from decimal import Decimal

from clausebook.facts import Json

_DURATION = re.compile(r"P(?=\d|T\d)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(\d+)H)?", re.ASCII)
_UNITS = {"year": 365.25, "month": 365.25 / 12, "week": 7, "day": 1, "hour": 1 / 24}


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
    if parts := _parts(value):
        return " ".join(f"{number} {unit}{'s' * (number != 1)}" for unit, number in parts.items())
    return str(value)


def size_of(value: Json) -> float | None:
    """What a number, an amount or a duration is sorted by."""
    if _is_money(value):
        value = value["amount"]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if abs(value) < 1e300 else None
    parts = _parts(value)
    return sum(_UNITS[unit] * number for unit, number in parts.items()) if parts else None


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


def _parts(value: Json) -> dict[str, int]:
    match = _DURATION.fullmatch(value) if isinstance(value, str) and len(value) < 30 else None
    return {unit: int(n) for unit, n in zip(_UNITS, match.groups(), strict=True) if n} if match else {}
