"""Any JSON Schema, on the wire and back."""

import json
from datetime import date
from decimal import Decimal

import jsonschema
import pytest

from clausebook.extractors.model.response_format import is_strict, wire_schema
from clausebook.extractors.schema import built_in, parse_schema
from tests.office import FIELDS, contract, faithful
from tests.scripted import said

pytestmark = pytest.mark.long

LEASE = {
    "$defs": {
        "party": {
            "type": "object",
            "required": ["name"],
            "properties": {"name": {"type": "string", "minLength": 2}, "email": {"type": "string"}},
        }
    },
    "type": "object",
    "required": ["landlord", "use"],
    "additionalProperties": False,
    "properties": {
        "landlord": {"$ref": "#/$defs/party"},
        "guarantors": {"type": "array", "items": {"$ref": "#/$defs/party"}},
        "use": {"enum": ["office", "retail"]},
        "name": {"type": "string"},
        "pets": {"type": "boolean"},
        "rent": {
            "type": "object",
            "properties": {
                "monthly": {"type": "number", "multipleOf": 0.01},
                "reviews": {"type": "array", "items": {"type": "string", "format": "date"}},
            },
        },
        "deposit": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
    },
}
TEXT = (
    "Harrow Estates Ltd lets the unit to the tenant for use as offices. No animals are allowed.\n\n"
    "The rent is $1,919.99 a month. It is reviewed on 1 May 2027 and on 1 May 2028.\n\n"
    "Ida Marsh and Otto Venn guarantee the rent."
)
REPLY = {
    "landlord": said({"name": "Harrow Estates Ltd", "email": None}, "Harrow Estates Ltd lets the unit"),
    "guarantors": said(
        [{"name": n, "email": None} for n in ("Ida Marsh", "Otto Venn")], "Ida Marsh and Otto Venn"
    ),
    "use": said("office", "for use as offices"),
    "name": None,
    "pets": said(False, "No animals are allowed."),
    "rent": said(
        {"monthly": 1919.99, "reviews": ["2027-05-01", "2028-05-01"]},
        "The rent is $1,919.99 a month.",
        "reviewed on 1 May 2027 and on 1 May 2028",
    ),
    "deposit": None,
}


def test_nested_schema_gives_a_valid_record_typed_columns_and_a_fact_for_each_piece(office, model):
    office.add(text=TEXT)
    office.schema.write_text(json.dumps(LEASE))
    model.script = lambda asked: REPLY

    assert office.run().done == 1

    jsonschema.validate(REPLY, model.requests[0].body["response_format"]["json_schema"]["schema"])
    assert office.record() == {
        "landlord": {"name": "Harrow Estates Ltd"},
        "guarantors": [{"name": "Ida Marsh"}, {"name": "Otto Venn"}],
        "use": "office",
        "pets": False,
        "rent": {"monthly": 1919.99, "reviews": ["2027-05-01", "2028-05-01"]},
        "deposit": None,
    }
    assert dict(office.sql("SELECT pointer, state FROM facts")) == {
        "/landlord": "found",
        "/guarantors/0": "found",
        "/guarantors/1": "found",
        "/use": "derived",
        "/name": "not_stated",
        "/pets": "derived",
        "/rent/monthly": "found",
        "/rent/reviews/0": "found",
        "/rent/reviews/1": "found",
        "/deposit": "not_stated",
    }
    assert office.sql(
        "SELECT name, name_value, pets, rent.monthly, rent.reviews[2], guarantors[1].name FROM deal"
    ) == [("a.txt", None, False, Decimal("1919.99"), date(2028, 5, 1), "Ida Marsh")]


TREE = {
    "properties": {"clause": {"$ref": "#/$defs/c"}},
    "$defs": {"c": {"properties": {"sub": {"$ref": "#/$defs/c"}}}},
}


@pytest.mark.parametrize(
    "schema",
    [parse_schema("lease", LEASE), parse_schema("tree", TREE), built_in("contract"), built_in("clauses")],
)
def test_wire_schema_fits_strict_modes(schema):
    def check(node):
        if "$ref" in node:
            return check(wire["$defs"][node["$ref"].removeprefix("#/$defs/")])
        assert node.keys() <= {
            "type",
            "properties",
            "required",
            "additionalProperties",
            "items",
            "enum",
            "anyOf",
            "$defs",
        }
        assert "anyOf" in node or isinstance(node["type"], str)
        if node.get("type") == "object":
            assert node["additionalProperties"] is False
            assert node["required"] == list(node["properties"])
        for child in [
            *node.get("properties", {}).values(),
            *node.get("anyOf", []),
            *filter(None, [node.get("items")]),
        ]:
            check(child)
        return None

    wire = wire_schema(schema.fields)
    check(wire)
    assert is_strict(wire)
    jsonschema.validate(dict.fromkeys(wire["properties"]), wire)


def test_open_ended_object_is_sent_as_not_strict(office, model):
    office.add()
    office.define({"fees": {"type": "object", "additionalProperties": {"type": "number"}}})
    model.script = lambda asked: {"fees": said({"goods": 900}, "a fee of $900")}
    office.run()
    assert model.requests[0].body["response_format"]["json_schema"]["strict"] is False
    assert office.record() == {"fees": {"goods": 900}}


FILLER = "".join(
    f"2.{n} The parties note item {n} of the schedule, which changes nothing.\n\n" for n in range(1, 200)
)


def test_parts_that_disagree_are_conflicting_with_both_quotes(office):
    office.add(text="The annex is under the laws of Nevada.\n\n" + contract(more=FILLER))
    assert office.run(context_window=3000).needs_review == 1
    assert office.facts("law", "state, quote") == [
        ("conflicting", "the laws of Nevada."),
        ("conflicting", "the laws of Oregon."),
    ]
    assert office.record()["law"] is None


def test_lists_from_several_parts_are_joined_without_repeats(office, model):
    office.add(text="Ida Marsh signs.\n\n" + FILLER + "IDA MARSH and Otto Venn sign.")
    office.define({"signers": {"type": "array", "items": {"type": "string"}}})

    def signers(asked):
        names = [name for name in ("Ida Marsh", "IDA MARSH", "Otto Venn") if name in asked.contract]
        return {"signers": said(names, *names)}

    model.script = signers
    office.run(context_window=3000)
    assert office.record() == {"signers": ["Ida Marsh", "Otto Venn"]}


def test_unsupported_value_is_kept_out_of_the_record_and_goes_to_review(office, model):
    office.add(start="10 February 2017")
    model.script = lambda asked: faithful(asked) | {"start": said("2019-02-10", "starts on 10 February 2017")}
    assert office.run().needs_review == 1
    assert office.record() == dict(zip(FIELDS, ("Birchwood Tools, Inc.", None, "Oregon"), strict=True))
    ((value, state, reason),) = office.sql("SELECT value, state, reason FROM review_queue")
    assert (value, state, "2017-02-10" in reason) == ('"2019-02-10"', "unverified", True)


def test_risks_are_computed_and_never_asked_of_a_model(office, model):
    office.add()
    office.run(schema="contract")
    (asked,) = model.requests
    assert not {"risks", "risk_level"} & set(asked.fields)
    assert office.sql("SELECT DISTINCT origin FROM facts WHERE field IN ('risks', 'risk_level')") == [
        ("playbook",)
    ]
    jsonschema.validate(office.record(), built_in("contract").definition)
