"""Loads a built-in schema or a user's own, and refuses a broken one before any work is done."""

import difflib
import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from clausebook.documents.plain_text import decode
from clausebook.errors import ClausebookError, UsageError
from clausebook.extractors import schema_limits, schema_types, validation
from clausebook.extractors.engine import FILLED_BY, Field
from clausebook.facts import Json, pointer_to

BUILT_IN = ("contract", "clauses")
_RECURSION = 3
"""How many times a `$ref` to itself is unrolled."""
_KEYWORDS = sorted(
    {*Draft202012Validator.VALIDATORS, "then", "else", "minContains", "maxContains", "additionalItems"}
    | {"$schema", "$id", "$defs", "$anchor", "$comment", "definitions", "dependencies", "id"}
    | {"title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly"}
)
_FORMATS = sorted({*validation.FORMATS.checkers, "hostname", "idn-hostname", "iri", "iri-reference"})


@dataclass(frozen=True)
class Schema:
    name: str
    definition: dict[str, Json]
    """As the user wrote it. Records are validated against this."""
    fields: tuple[Field, ...]

    @property
    def goal(self) -> str:
        return str(self.definition.get("description", ""))

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)


class _BrokenError(Exception):
    pass


def load_schema(name_or_path: str | Path) -> Schema:
    if name_or_path in BUILT_IN:
        return built_in(str(name_or_path))
    path = Path(name_or_path).expanduser()
    try:
        definition = _parse_json(decode(path.read_bytes()))
        _check_form(definition)
        schema_limits.check_references(definition)
        schema = _with_fields(schema_name(path), definition)
        schema_limits.check_size(schema.fields)
        return schema
    except OSError as error:
        raise UsageError(
            f"The schema {path} cannot be opened: {error.strerror}. "
            f"Give a JSON Schema file, or one of: {', '.join(BUILT_IN)}."
        ) from None
    except RecursionError:
        raise UsageError(
            f"The schema {path} cannot be used: it is more than {schema_limits.MOST_LEVELS} levels deep."
        ) from None
    except (_BrokenError, ClausebookError) as error:
        raise UsageError(f"The schema {path} cannot be used: {error}.") from None


def schema_name(path: Path) -> str:
    """The file's name as an SQL identifier: `Office-Lease.schema.json` gives `office_lease`."""
    return re.sub(r"\W+", "_", path.stem.lower().removesuffix(".schema")).strip("_") or "schema"


@cache
def built_in(name: str) -> Schema:
    text = resources.files("clausebook.schemas").joinpath(f"{name}.json").read_text("utf-8")
    definition = json.loads(text)
    return Schema(name, definition, _fields(_resolve(definition)))


@cache
def built_in_fields() -> dict[str, Field]:
    """Every field that ships with a definition, the playbook's inputs included."""
    return {field.name: field for name in (*BUILT_IN, "profile") for field in built_in(name).fields}


def parse_schema(name: str, definition: Json) -> Schema:
    """The limits are not checked: a workspace may hold a schema from before there were any."""
    _check_form(definition)
    return _with_fields(name, definition)


def _check_form(definition: Json) -> None:
    if not isinstance(definition, dict):
        raise _BrokenError('it must be a JSON object with "properties"')
    if not isinstance(definition.get("$schema", ""), str):
        raise _BrokenError('"$schema" must be a string')
    try:
        validation.dialect_of(definition).check_schema(definition)
    except SchemaError as error:
        raise _BrokenError(f"at {pointer_to(*error.absolute_path) or '/'}: {error.message}") from None
    _check_spelling(definition)


def _with_fields(name: str, definition: dict[str, Json]) -> Schema:
    fields = _fields(_resolve(definition))
    for field in fields:
        schema_types.map_subschemas(field.definition, _check_no_part_is_marked)
    return Schema(name, definition, fields)


def _check_no_part_is_marked(schema: Json) -> Json:
    if isinstance(schema, dict) and FILLED_BY in schema:
        raise _BrokenError(f'"{FILLED_BY}" marks a whole field, so it goes directly in a top-level property')
    return (
        schema_types.map_subschemas(schema, _check_no_part_is_marked) if isinstance(schema, dict) else schema
    )


def _parse_json(text: str) -> Json:
    def no_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise _BrokenError(f'"{key}" is given twice in one object')
        return dict(pairs)

    def no_constant(name: str) -> None:
        raise _BrokenError(f"{name} is not JSON")

    try:
        return json.loads(text, object_pairs_hook=no_repeats, parse_constant=no_constant)
    except json.JSONDecodeError as error:
        raise _BrokenError(f"line {error.lineno}, column {error.colno} is not JSON ({error.msg})") from None


def _check_spelling(schema: Json) -> Json:
    """JSON Schema ignores what it does not know, so `requried` would switch a check off in silence."""
    if not isinstance(schema, dict):
        return schema
    if schema.get("nullable") is True:
        raise _BrokenError('"nullable" is not JSON Schema; add "null" to the type, as in ["string", "null"]')
    if schema.get(FILLED_BY, "people") != "people":
        raise _BrokenError(
            f'"{FILLED_BY}" can only be "people"; leave it out for a field that an engine reads'
        )
    for keyword in schema.keys() - {FILLED_BY}:
        if re.fullmatch(r"(x[-_]?)?filled[-_]?by", keyword, re.IGNORECASE):
            raise _BrokenError(f'"{keyword}" is not a keyword; did you mean "{FILLED_BY}"?')
    words = [("keyword", keyword, _KEYWORDS) for keyword in schema if not keyword.startswith("x-")]
    if "format" in schema:
        words.append(("format", schema["format"], _FORMATS))
    for kind, word, known in words:
        by_lower = {name.lower(): name for name in known}
        if word not in known and (near := difflib.get_close_matches(word.lower(), by_lower, 1, 0.75)):
            raise _BrokenError(f'"{word}" is not a JSON Schema {kind}; did you mean "{by_lower[near[0]]}"?')
    return schema_types.map_subschemas(schema, _check_spelling)


def _resolve(root: dict[str, Json]) -> Json:
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(root))
    dialect = {"$schema": root["$schema"]} if validation.dialect_of(root) is not Draft202012Validator else {}
    budget = iter(range(schema_limits.MOST_PARTS))

    def inline(schema: Json, within: tuple[str, ...]) -> Json:
        if not isinstance(schema, dict):
            return schema
        if next(budget, None) is None:
            raise _BrokenError(f"its references expand to more than {schema_limits.MOST_PARTS:,} parts")
        kept = {
            k: v for k, v in schema.items() if k not in ("$ref", "$defs", "definitions", "$id", "$schema")
        }
        own = schema_types.map_subschemas(kept, lambda sub: inline(sub, within))
        if "$ref" not in schema:
            # Only where an older draft means something else by the same words does a part name its draft.
            older = isinstance(own.get("items"), list) or any(
                isinstance(own.get(bound), bool) for bound in ("exclusiveMinimum", "exclusiveMaximum")
            )
            return own | dialect if older else own
        reference = schema["$ref"]
        if within.count(reference) >= _RECURSION:
            return False
        try:
            target = inline(resolver.lookup(reference).contents, (*within, reference))
        except (Unresolvable, ValueError):
            raise _BrokenError(f'"$ref": "{reference}" does not point to a place in this file') from None
        if not isinstance(target, dict):
            return own if target is True else False
        if schema_types.without_annotations(own):
            return own | {"allOf": [*own.get("allOf", []), target]}
        return target | own

    return inline(root, ())


def _fields(resolved: Json) -> tuple[Field, ...]:
    forms = [form for form in schema_types.branches(resolved) if form.get("type") == "object"]
    definitions: dict[str, list[Json]] = {}
    for form in forms:
        conditional: dict[str, Json] = {}
        for case in ("then", "else"):
            conditional |= form[case].get("properties", {}) if isinstance(form.get(case), dict) else {}
        for name, definition in (
            form.get("properties", {}) | conditional | form.get("properties", {})
        ).items():
            if definition is not False and definition not in definitions.setdefault(name, []):
                definitions[name].append({} if definition is True else definition)
    if not definitions:
        raise _BrokenError('it must describe an object with "properties", one for each field')
    required = set.intersection(*(set(form.get("required", [])) for form in forms))
    if undefined := sorted(required - definitions.keys()):
        raise _BrokenError(f'"{undefined[0]}" is required, but is not among its "properties"')
    return tuple(
        Field(name, options[0] if len(options) == 1 else {"anyOf": options}, name in required)
        for name, options in definitions.items()
    )
