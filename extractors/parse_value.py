"""A field's value as a person types it: JSON, plain text, "3 March 2024" or "two years"."""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal

from clausebook.extractors import schema_types
from clausebook.extractors.grounding.locate import letters_and_digits
from clausebook.extractors.validation import allows, errors, problem_with
from clausebook.facts import Json
from clausebook.text.dates import DateOrder, dates
from clausebook.text.durations import durations
from clausebook.text.money import amounts
from clausebook.text.numbers import numbers

_OPEN_ENDED = re.compile(
    r"(?:in )?perpetu\w+|indefinite\w*|open.?ended|unlimited|for ?ever|permanent|no (?:end|expiry|fixed term)(?: date)?"
    r"|until (?:terminated|cancell?ed|further notice)|永久.*|长期.*|无(?:固定)?期限|不定期"
)
_UNTIL_EVENT = re.compile(r"until[ _]\D+|至\D+止")
_ANSWERS = dict.fromkeys(("yes", "y", "true", "是"), True) | dict.fromkeys(("no", "n", "false", "否"), False)
_KINDS = {
    "boolean": "yes or no",
    "integer": "a whole number",
    "number": "a number",
    "date": "a date, such as 3 March 2027",
    "duration": "a period, such as 90 days",
}


class NotAValueError(ValueError):
    pass


def typed_value(text: str, schema: Json, date_order: DateOrder | None = None) -> Json:
    """The first reading of the text that the schema allows. `null` is None under any schema."""
    text = text.strip()
    if text == "null":
        return None
    readings = list(_readings(text, schema, date_order))
    for reading in readings:
        if allows(schema, reading):
            return reading
    if not readings:
        raise NotAValueError("it is empty; type null for no value")
    options = ", ".join(map(str, schema_types.choices(schema)))
    wanted = f"one of {options}" if options else _KINDS.get(str(schema_types.outline(schema)))
    if wanted and all(error.validator in ("type", "format", "enum") for error in errors(schema, readings[0])):
        raise NotAValueError(f"{text!r} is not {wanted}")
    raise NotAValueError(problem_with(schema, readings[0]))


def values_in(words: str, schema: Json, date_order: DateOrder | None = None) -> list[Json]:
    """Each value that some words of a contract state and the schema allows. Text is the words themselves."""
    words = " ".join(words.split())
    kind = schema_types.outline(schema)
    options = schema_types.choices(schema)
    found: list[Json]
    if options:
        whole = letters_and_digits(words)
        found = [each for each in options if each is not None and letters_and_digits(str(each)) in whole]
    elif kind == "date":
        found = [value for each in dates(words, date_order) for value in (each.value, each.other)]
    elif kind == "duration":
        found = [value for each in durations(words) for value in (each.value, each.other)]
    elif kind in ("integer", "number"):
        sums = amounts(words)
        others = [n for n in numbers(words) if not any(s.start <= n.start < s.end for s in sums)]
        found = [*(_plain(each.amount) for each in sums), *(_plain(each.value) for each in others)]
    elif isinstance(kind, dict) and "amount" in kind:
        found = [{"amount": _plain(each.amount), "currency": each.currency} for each in amounts(words)]
    else:
        found = [words.strip(" ,;:，；：、")] if kind == "string" else []
    distinct = [each for at, each in enumerate(found) if each not in (None, "") and each not in found[:at]]
    return [each for each in distinct if allows(schema, each)]


def kind_of_term(text: str) -> str | None:
    """The `term_kind` that is meant by a term without a length, such as "perpetual"."""
    words = " ".join(text.lower().split()).strip(' ."')
    return (
        "open_ended"
        if _OPEN_ENDED.fullmatch(words)
        else "until_event"
        if _UNTIL_EVENT.fullmatch(words)
        else None
    )


def _readings(text: str, schema: Json, date_order: DateOrder | None) -> Iterator[Json]:
    if not text:
        return
    try:
        parsed = json.loads(text, parse_constant=str)
        if not isinstance(parsed, float) or math.isfinite(parsed):
            yield parsed
    except ValueError:
        pass
    yield text
    whole = letters_and_digits(text)
    yield from (option for option in schema_types.choices(schema) if letters_and_digits(str(option)) == whole)
    if text.lower() in _ANSWERS:
        yield _ANSWERS[text.lower()]

    def is_all_of(start: int, end: int) -> bool:
        return letters_and_digits(text[start:end]) == whole

    for date in dates(text, date_order):
        if is_all_of(date.start, date.end) and date.other and schema_types.outline(schema) == "date":
            raise NotAValueError(f"{text} may be {date.value} or {date.other}; write it as YYYY-MM-DD")
        if is_all_of(date.start, date.end):
            yield date.value
    yield from (p.value for p in durations(text) if is_all_of(p.start, p.end) and not p.other)
    for sum_ in amounts(text):
        if is_all_of(sum_.start, sum_.end) and sum_.other is None:
            yield {"amount": _plain(sum_.amount), "currency": sum_.currency}
            yield _plain(sum_.amount)
    if not text.startswith(("-", "−", "(")):
        yield from (_plain(n.value) for n in numbers(text) if is_all_of(n.start, n.end))


def _plain(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)
