"""Checks values against the user's JSON Schema, formats included."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache

import jsonschema
from jsonschema import Draft202012Validator, FormatChecker, ValidationError
from jsonschema.protocols import Validator
from referencing import Registry

from clausebook.facts import Json, pointer_to
from clausebook.text.durations import ISO_DURATION

FORMATS = FormatChecker()
_LONGEST_PROBLEM = 200


@FORMATS.checks("duration")
def is_duration(value: object) -> bool:
    return not isinstance(value, str) or ISO_DURATION.fullmatch(value) is not None


def _multiple_of(_: Validator, step: Json, value: Json, __: Json) -> Iterator[ValidationError]:
    # In binary floating point, 19.99 is no multiple of 0.01.
    if type(value) in (int, float):
        quotient = Decimal(str(value)) / Decimal(str(step))
        if quotient != quotient.to_integral_value():
            yield ValidationError(f"{value!r} is not a multiple of {step}")


@cache
def _exact(dialect: type[Validator]) -> type[Validator]:
    extended: type[Validator] = jsonschema.validators.extend(dialect, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
    return extended


def dialect_of(schema: Json) -> type[Validator]:
    return jsonschema.validators.validator_for(schema, default=Draft202012Validator)


def errors(schema: Json, value: Json) -> Iterator[ValidationError]:
    # `$schema` is left out because jsonschema would switch back to its stock validator on meeting it.
    bare = {k: v for k, v in schema.items() if k != "$schema"} if isinstance(schema, dict) else schema
    # An empty registry keeps jsonschema from fetching references.
    validator = _exact(dialect_of(schema))(bare, format_checker=FORMATS, registry=Registry())
    return validator.iter_errors(value)


def describe(error: ValidationError) -> str:
    message = error.message
    if len(message) > _LONGEST_PROBLEM:
        # jsonschema opens with the value and ends with the rule.
        message = f"{message[: _LONGEST_PROBLEM // 3]} … {message[-_LONGEST_PROBLEM * 2 // 3 :]}"
    return f"at {pointer_to(*error.absolute_path)}: {message}" if error.absolute_path else message


def problem_with(schema: Json, value: Json) -> str | None:
    """What is wrong with a value, in a line; None if it is valid."""
    error = jsonschema.exceptions.best_match(errors(schema, value))
    return None if error is None else describe(error)


def allows(schema: Json, value: Json) -> bool:
    return next(errors(schema, value), None) is None
