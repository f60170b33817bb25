import json

import pytest

from clausebook import UsageError
from clausebook.extractors.schema import built_in, load_schema, parse_schema
from clausebook.extractors.schema_types import outline
from clausebook.extractors.validation import allows
from tests.scripted import said


def with_field(definition):
    return json.dumps({"type": "object", "properties": {"a": definition}})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n "type": "object",\n "properties": {,}\n}', "line 3"),
        ("", "line 1"),
        ("[]", "must be a JSON object"),
        ('{"type": "object"}', '"properties"'),
        ('{"properties": {"a": {}, "a": {}}}', '"a" is given twice'),
        ('{"properties": {"a": {}}, "required": ["b"]}', '"b" is required'),
        ('{"properties": {"a": {}}, "requried": ["a"]}', 'did you mean "required"'),
        (with_field({"type": "text"}), "/properties/a/type"),
        (with_field({"type": "string", "pattern": "("}), "/properties/a/pattern"),
        (with_field({"type": "string", "format": "datetime"}), 'did you mean "date-time"'),
        (with_field({"type": "string", "nullable": True}), '"nullable"'),
        (with_field({"$ref": "#/$defs/missing"}), "does not point to a place in this file"),
        (with_field({"$ref": "other.json"}), "does not point to a place in this file"),
    ],
)
def test_broken_schema_is_refused_naming_the_file_and_the_cause(tmp_path, text, cause):
    (path := tmp_path / "lease.json").write_text(text)
    with pytest.raises(UsageError) as refusal:
        load_schema(path)
    assert "lease.json" in str(refusal.value)
    assert cause in str(refusal.value)


def test_remote_reference_is_refused_and_not_fetched(tmp_path, model):
    (path := tmp_path / "lease.json").write_text(with_field({"$ref": f"{model.url}/party.json"}))
    with pytest.raises(UsageError, match="does not point"):
        load_schema(path)


def test_missing_schema_names_the_built_in_ones():
    with pytest.raises(UsageError, match="contract, clauses"):
        load_schema("contracts")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_schema_loads_as_windows_saves_it(tmp_path, encoding):
    text = '{\r\n"properties": {"租金": {"type": "number", "description": "每月应当支付的租金"}}\r\n}'
    (path := tmp_path / "Office-Lease.schema.json").write_bytes(text.encode(encoding))
    schema = load_schema(path)
    assert (schema.name, schema.fields[0].name) == ("office_lease", "租金")


def test_fields_named_like_keywords_and_private_keywords_are_fine():
    properties = {"requried": {"type": "string", "x-owner": "legal"}, "$ref": {"const": {"tpye": 1}}}
    assert [field.name for field in parse_schema("s", {"properties": properties}).fields] == list(properties)


def test_fields_come_through_a_root_reference_and_all_of():
    base = {"properties": {"a": {"type": "string"}}, "required": ["a"]}
    schema = parse_schema(
        "s", {"allOf": [{"$ref": "#/$defs/b"}, {"properties": {"c": {}}}], "$defs": {"b": base}}
    )
    assert [(field.name, field.required) for field in schema.fields] == [("a", True), ("c", False)]


def test_older_draft_keeps_its_meaning():
    definition = {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": {"a": {"type": "number", "minimum": 5, "exclusiveMinimum": True}},
    }
    (field,) = parse_schema("s", definition).fields
    assert [allows(field.definition, value) for value in (5, 6)] == [False, True]


@pytest.mark.parametrize(
    ("schema", "value", "valid"),
    [
        ({"multipleOf": 0.01}, 19.99, True),
        ({"multipleOf": 0.01}, 19.995, False),
        ({"format": "date"}, "2023-02-29", False),
        ({"format": "date-time"}, "2024-02-29", False),
        ({"format": "duration"}, "P1Y6M", True),
        ({"format": "duration"}, "P", False),
        ({"format": "email"}, "nobody", False),
        ({"format": "uri"}, "not a uri", False),
    ],
)
def test_formats_and_decimal_steps_are_checked(schema, value, valid):
    assert allows(schema, value) is valid


def test_outline_gives_each_field_its_type():
    types = {field.name: outline(field.definition) for field in built_in("contract").fields}
    assert types["parties"] == [{"name": "string", "role": "string"}]
    assert (types["term"], types["expiry_date"], types["risk_level"]) == ("duration", "date", "string")
    assert outline({"type": ["string", "number"]}) == "json"


def nested(levels, wrap, inner=None):
    inner = inner or {"type": "string"}
    return inner if not levels else wrap(nested(levels - 1, wrap, inner))


def in_an_object(member):
    return {"type": "object", "properties": {"a": member}}


def in_a_list(item):
    return {"type": "array", "items": item}


def referring(**definitions):
    return in_an_object({"$ref": "#/$defs/x"}) | {"$defs": definitions}


EITHER = {"anyOf": [{"minProperties": 1}, {"maxProperties": 9}]}
PAST_A_LIMIT = {
    "objects": (nested(17, in_an_object), "more than 16 levels deep"),
    "lists": (in_an_object(nested(16, in_a_list)), "more than 16 levels deep"),
    "far too deep": (nested(300, in_an_object), "more than 16 levels deep"),
    "cycle": (
        referring(
            x={"allOf": [{"$ref": "#/$defs/y"}]}, y={"anyOf": [{"$ref": "#/$defs/x"}, {"type": "null"}]}
        ),
        "leads back to itself",
    ),
    "own name": (referring(x={"$ref": "#/$defs/x"}), "leads back to itself"),
    "root": (in_an_object({}) | {"not": {"$ref": "#"}}, "leads back to itself"),
    "dynamic": (referring(x={"$dynamicAnchor": "n", "if": {"$dynamicRef": "#n"}}), "leads back to itself"),
    "chain": (in_an_object(nested(17, lambda part: {"allOf": [part]})), "stand inside each other"),
    "product": (in_an_object({"allOf": [EITHER] * 40}), "more than 2,000 forms"),
    "doubling": (nested(16, lambda member: in_an_object(member) | EITHER), "more than 20,000 parts"),
}


@pytest.mark.parametrize("engine", ["offline", "openai/scripted"])
@pytest.mark.parametrize("case", ["objects", "cycle"])
def test_schema_past_a_limit_costs_no_call_and_leaves_no_workspace(office, model, case, engine):
    office.add()
    office.schema.write_text(json.dumps(PAST_A_LIMIT[case][0]))
    with pytest.raises(UsageError, match=PAST_A_LIMIT[case][1]):
        office.run(model=engine, api_base=None if engine == "offline" else model.url)
    assert not model.requests
    assert not office.workspace.folder.exists()


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_schema_past_a_limit_is_refused_with_that_limit(tmp_path, case):
    (path := tmp_path / "deep.json").write_text(json.dumps(PAST_A_LIMIT[case][0]))
    with pytest.raises(UsageError, match=f"deep.json.*{PAST_A_LIMIT[case][1]}"):
        load_schema(path)


def test_reference_that_comes_back_through_a_member_is_no_cycle(tmp_path):
    clause = {"anyOf": [in_an_object(in_a_list({"$ref": "#/$defs/x"})), {"type": "null"}]}
    (path := tmp_path / "tree.json").write_text(json.dumps(referring(x=clause)))
    assert allows(load_schema(path).fields[0].definition, {"a": [{"a": []}]})


def test_schema_at_the_limit_is_published_in_the_least_memory(office, model, monkeypatch):
    monkeypatch.setattr("clausebook.store.public.publish.MEMORY_LIMITS", (384,))
    office.add()
    office.define({"deep": nested(15, in_an_object), "lists": nested(15, in_a_list)})
    value = nested(15, lambda member: {"a": member}, "Oregon")
    model.script = lambda asked: {"deep": said(value, "laws of Oregon"), "lists": None}
    assert office.run().done == 1
    assert office.sql(f"SELECT deep{'.a' * 15} FROM deal") == [("Oregon",)]
