"""Questions about a JSON Schema whose `$ref`s are resolved."""

from collections.abc import Callable
from typing import TypeAlias

from clausebook.errors import UsageError
from clausebook.facts import Json

Shape: TypeAlias = dict[str, Json]

_MOST_FORMS = 2000
_SCHEMA_MAPS = {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
_SCHEMA_VALUES = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
_ANNOTATIONS = {"title", "description", "examples", "default", "$comment", "$schema", "$id", "deprecated"}
_JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def map_subschemas(schema: Shape, change: Callable[[Json], Json]) -> Shape:
    """A copy with `change` applied to each direct subschema, and to nothing that is only data."""
    changed = dict(schema)
    for keyword, value in schema.items():
        if keyword in _SCHEMA_MAPS and isinstance(value, dict):
            changed[keyword] = {name: change(sub) for name, sub in value.items()}
        elif keyword in _SCHEMA_VALUES:
            changed[keyword] = [change(sub) for sub in value] if isinstance(value, list) else change(value)
    return changed


def without_annotations(schema: Json) -> Json:
    if not isinstance(schema, dict):
        return schema
    bare = {keyword: value for keyword, value in schema.items() if keyword not in _ANNOTATIONS}
    return map_subschemas(bare, without_annotations)


def json_type(value: Json) -> str:
    return _JSON_TYPES[type(value)]


def branches(schema: Json) -> list[Shape]:
    """The forms that a value may take, each with one `type` (or none, for anything) and no combinators.

    They describe a value well enough to ask for it and to store it. Validation uses the schema itself.
    """
    if not isinstance(schema, dict):
        return [{}] if schema else []
    if schema.get("not") == {}:
        return []
    own = {keyword: value for keyword, value in schema.items() if keyword not in ("allOf", "anyOf", "oneOf")}
    forms = [own | {"type": kind} for kind in _declared_types(own)] or [own]
    groups = [[part] for part in schema.get("allOf", [])]
    groups += [schema[keyword] for keyword in ("anyOf", "oneOf") if keyword in schema]
    for group in groups:
        options = [form for option in group for form in branches(option)]
        if len(forms) * len(options) > _MOST_FORMS:
            raise UsageError(f"its alternatives give one value more than {_MOST_FORMS:,} forms")
        forms = [both for a in forms for b in options if (both := _intersect(a, b)) is not None]
    return forms


def _declared_types(schema: Shape) -> list[str]:
    allowed = [schema["const"]] if "const" in schema else schema.get("enum")
    if allowed is not None:
        return list(dict.fromkeys(json_type(option) for option in allowed))
    if "type" in schema:
        return [schema["type"]] if isinstance(schema["type"], str) else list(schema["type"])
    return [kind for kind, keyword in (("object", "properties"), ("array", "items")) if keyword in schema]


def _intersect(a: Shape, b: Shape) -> Shape | None:
    kinds = {form["type"] for form in (a, b) if "type" in form}
    if len(kinds) > 1 and kinds != {"integer", "number"}:
        return None
    both = b | a
    if "properties" in both:
        ours, theirs = a.get("properties", {}), b.get("properties", {})
        shared = {name: {"allOf": [ours[name], theirs[name]]} for name in ours if name in theirs}
        both["properties"] = ours | theirs | shared
    if "required" in both:
        both["required"] = list(dict.fromkeys([*a.get("required", []), *b.get("required", [])]))
    return both


def value_branches(schema: Json) -> list[Shape]:
    """The branches other than null."""
    return [form for form in branches(schema) if form.get("type") != "null"]


def branch_for(schema: Json, value: Json) -> Shape:
    """The branch that a value most nearly belongs to; empty if there is none."""
    kinds = {json_type(value), None} | ({"number", "integer"} if type(value) in (int, float) else set())
    fitting = [form for form in branches(schema) if form.get("type") in kinds]
    if isinstance(value, dict):
        fitting.sort(key=lambda form: len(value.keys() ^ form.get("properties", {}).keys()))
    return fitting[0] if fitting else {}


def options_of(form: Shape) -> list[Json] | None:
    """The values that a branch is limited to, if it is."""
    allowed = [form["const"]] if "const" in form else form.get("enum")
    return None if allowed is None else [o for o in allowed if json_type(o) == form.get("type")]


def choices(schema: Json) -> list[Json]:
    """The values that its branches list, other than null."""
    return [option for form in value_branches(schema) for option in options_of(form) or ()]


def member_schema(form: Shape, name: str) -> Json:
    return form.get("properties", {}).get(name, form.get("additionalProperties", True))


def item_schema(form: Shape, index: int = 0) -> Json:
    items = form.get("items", True)
    by_position = items if isinstance(items, list) else form.get("prefixItems", [])
    if index < len(by_position):
        return by_position[index]
    return True if isinstance(items, list) else items


def outline(schema: Json) -> Json:
    """A value's type alone: a name, `[item]` or `{member: type}`; "json" where it has no single type."""
    forms = value_branches(schema)
    kinds = {form.get("type", "json") for form in forms}
    if kinds == {"integer", "number"}:
        return "number"
    if len(kinds) != 1 or (len(forms) > 1 and kinds & {"array", "object"}):
        return "json"
    form, kind = forms[0], kinds.pop()
    if kind == "array":
        by_position = "prefixItems" in form or isinstance(form.get("items"), list)
        return "json" if by_position else [outline(item_schema(form))]
    if kind == "object":
        return {name: outline(member) for name, member in form.get("properties", {}).items()} or "json"
    if kind == "string" and len(forms) == 1 and form.get("format") in ("date", "date-time", "duration"):
        return form["format"]
    return kind
