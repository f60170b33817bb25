"""The schema that goes to the provider. Replies are validated against the user's own, never this one.

Strict modes take a small part of JSON Schema: closed objects whose properties are all required,
arrays, enums and `anyOf`. So optional members become nullable, and bounds and formats are left to
the state block and to validation.
"""

from collections.abc import Sequence

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.validation import allows
from clausebook.facts import Json

_NULL = {"type": "null"}
_WORTH_SHARING = 16
"""A shape that this many fields have is sent once. Below that, the schema stays as plain as can be."""


def wire_schema(fields: Sequence[Field]) -> schema_types.Shape:
    # Quotes come first, so that a model copies the evidence before it commits to a value.
    quotes = {"type": "array", "items": {"type": "string"}}
    answers = [_closed({"quotes": quotes, "value": _wire(field.definition, True)}) for field in fields]
    common = max(answers, key=answers.count, default={})
    shared = {"$defs": {"answer": common}} if answers.count(common) >= _WORTH_SHARING else {}
    if shared:
        answers = [{"$ref": "#/$defs/answer"} if answer == common else answer for answer in answers]
    pairs = zip(fields, answers, strict=True)
    return _closed({field.name: {"anyOf": [answer, _NULL]} for field, answer in pairs}) | shared


def is_strict(wire: Json) -> bool:
    """False where the user's schema leaves a value's shape open, which no strict mode can express."""
    if "$ref" in wire:
        return True
    if not all(map(is_strict, wire.get("$defs", {}).values())):
        return False
    if "anyOf" in wire:
        return all(map(is_strict, wire["anyOf"]))
    if wire.get("type") == "object":
        return "properties" in wire and all(map(is_strict, wire["properties"].values()))
    return is_strict(wire["items"]) if "items" in wire else "type" in wire


def from_wire(value: Json, schema: Json) -> Json:
    """Undo what the wire schema forced: drop the nulls that stand for absent members."""
    form = schema_types.branch_for(schema, value)
    if isinstance(value, list):
        return [from_wire(item, schema_types.item_schema(form, index)) for index, item in enumerate(value)]
    if isinstance(value, dict):
        members = {
            name: from_wire(member, schema_types.member_schema(form, name)) for name, member in value.items()
        }
        if all(member is None for member in members.values()):
            return None
        return {
            name: member
            for name, member in members.items()
            if member is not None or allows(schema_types.member_schema(form, name), None)
        }
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _closed(properties: dict[str, Json]) -> schema_types.Shape:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _wire(schema: Json, nullable: bool = False) -> schema_types.Shape:
    options: list[schema_types.Shape] = []
    for option in [*map(_wire_form, schema_types.branches(schema)), *([_NULL] if nullable else [])]:
        if option not in options:
            options.append(option)
    if {} in options:
        return {}
    return {"anyOf": options} if len(options) > 1 else (options or [_NULL])[0]


def _wire_form(form: schema_types.Shape) -> schema_types.Shape:
    kind = form.get("type")
    if kind is None:
        return {}
    if kind == "null":
        return _NULL
    if (options := schema_types.options_of(form)) is not None and kind not in ("object", "array"):
        return {"type": kind, "enum": options}
    if kind == "array":
        by_position = form.get("prefixItems") or form.get("items")
        items = {"anyOf": by_position} if isinstance(by_position, list) else schema_types.item_schema(form)
        return {"type": "array", "items": _wire(items)}
    if kind == "object" and form.get("properties"):
        required = form.get("required", [])
        return _closed(
            {name: _wire(member, name not in required) for name, member in form["properties"].items()}
        )
    return {"type": kind}
