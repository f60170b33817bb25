"""Every provider is held to the schema, and the user is told when one cannot be."""

import json
from pathlib import Path

import jsonschema
import pytest

from clausebook.extractors.model.response_format import is_strict, wire_schema
from clausebook.extractors.schema import built_in, load_schema, parse_schema
from clausebook.messages import Request
from tests.office import faithful
from tests.providers import PROVIDERS, Anthropic, DashScope, Gemini, OpenAI, ThinkingClaude
from tests.scripted import Refuse, Say, said

pytestmark = pytest.mark.long

EXAMPLES = sorted((Path(__file__).parents[2] / "schemas" / "examples").glob("*.json"))
TEXT = {"type": ["string", "null"]}
OWN = {
    "one field": {"law": TEXT},
    "nine flat fields": {f"field_{n}": TEXT for n in range(9)},
    "names as people write them": {f"付款 期限 {n}": TEXT for n in range(20)},
    "an open object": {"fees": {"type": "object", "additionalProperties": {"type": "number"}}},
    "a long enum": {"code": {"enum": [f"c{n}" for n in range(1001)]}},
}


def request_for(fields):
    wire = wire_schema(fields)
    return Request("Reply in JSON.", "user", 1000, wire, is_strict(wire))


def own(name):
    return request_for(parse_schema("own", {"properties": OWN[name]}).fields)


@pytest.fixture(scope="module")
def requests():
    schemas = [built_in("contract"), built_in("clauses"), *map(load_schema, EXAMPLES)]
    return [*(request_for(schema.fields) for schema in schemas), *map(own, OWN)]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_schema_gets_structured_output(client, model, log, notes, requests, provider):
    caller = client(provider)
    for request in requests:
        answer = {name: {"quotes": ["期限"], "value": None} for name in request.schema["properties"]}
        model.script = lambda asked, answer=answer: answer
        assert json.loads(caller.complete(request, log).text) == answer
        held_to = jsonschema.Draft202012Validator(model.requests[-1].schema)
        assert held_to.is_valid(answer) or held_to.is_valid({"facts": answer})
        assert not held_to.is_valid({})
    assert log.count("rejected") <= 3
    assert notes == []


def test_claude_is_held_strictly_where_it_can_be_and_is_never_sent_what_it_refuses(client, model, log):
    caller = client(Anthropic)
    model.script = lambda asked: {}
    for name in ("nine flat fields", "one field"):
        caller.complete(own(name), log)
    assert [asked.format for asked in model.requests] == ["tool", "json_schema"]
    assert model.requests[0].body["tool_choice"] == "tool"


def test_a_run_with_claude_gives_the_record(office, model, speak):
    office.add()
    assert office.run(schema="contract", **speak(Anthropic)).calls == 1
    assert (model.requests[0].format, office.record()["party_b"]) == ("tool", "Birchwood Tools, Inc.")


@pytest.mark.parametrize(
    ("words", "taken", "sent"),
    [
        ("response_format is not supported", "tool", ["json_schema", "tool", "tool"]),
        ("no schema or tools", "json_object", ["json_schema", "tool", "json_object", "json_object"]),
        ("no schema, tools or JSON mode", "text", ["json_schema", "tool", "json_object", "text", "text"]),
        ("invalid argument", "text", ["json_schema", "tool", "json_object", "text", "text"]),
    ],
)
def test_refused_format_falls_back_and_is_remembered(client, model, log, notes, words, taken, sent):
    model.script = lambda asked: {} if asked.format in (taken, "text") else Refuse(400, words)
    caller = client()
    assert [caller.complete(own("one field"), log).text for _ in range(2)] == ["{}"] * 2
    assert [asked.format for asked in model.requests if asked.prompt == "user"] == sent
    assert ["without structured output" in note and words in note for note in notes] == [True] * (
        taken != "tool"
    )


def test_server_that_ignores_the_tool_gets_json_mode_from_then_on(client, model, log, notes):
    model.script = lambda asked: Refuse(400, "no json_schema") if asked.format == "json_schema" else "{}"
    caller = client()
    assert [caller.complete(own("one field"), log).text for _ in range(2)] == ["{}"] * 2
    assert [asked.format for asked in model.requests] == ["json_schema", "tool", "json_object"]
    assert len(notes) == 1


def test_claude_that_answers_beside_the_tool_is_still_offered_it(client, model, log, notes):
    model.script = lambda asked: "{}"
    caller = client(ThinkingClaude)
    assert [caller.complete(own("nine flat fields"), log).text for _ in range(2)] == ["{}"] * 2
    assert ([asked.format for asked in model.requests], len(notes)) == (["tool", "tool"], 1)


@pytest.mark.parametrize(
    "begun", [{}, {"signers": said(["Quillfeather Stores LLC"], "Quillfeather Stores LLC")}]
)
def test_tool_call_that_is_cut_off_is_not_taken_for_a_whole_one(office, model, speak, begun):
    """Claude closes the JSON of a call that ran out of room."""
    office.add()
    office.define({"signers": {"type": "array", "items": {"type": "string"}}} | OWN["nine flat fields"])
    names = ["Quillfeather Stores LLC", "Birchwood Tools, Inc."]

    def script(asked):
        if len(asked.fields) > 5:
            return Say(None, "length", calls=((asked.tools[0], begun),))
        return faithful(asked) | {"signers": said(names, *names)}

    model.script = script
    assert office.run(**speak(Anthropic)).calls == 3
    assert office.record()["signers"] == names


def test_a_run_says_that_it_goes_on_without_structured_output(office, model, monkeypatch):
    heard = []
    monkeypatch.setattr("clausebook.pipeline.progress.Watcher.note", lambda _, note: heard.append(note))
    office.add_many(3)
    model.script = lambda asked: faithful(asked) if asked.format == "text" else Refuse(400, "no schema")
    assert office.run().done == 3
    assert ["without structured output" in note for note in heard] == [True]


@pytest.mark.parametrize(
    ("provider", "name", "temperature"),
    [(Gemini, None, None), (Gemini, "gemini/gemini-2.5-flash-lite", 0), (OpenAI, None, 0)],
)
def test_temperature_is_zero_unless_litellm_advises_against_it(
    client, model, log, provider, name, temperature
):
    model.script = lambda asked: {}
    client(provider, name).complete(own("one field"), log)
    assert model.requests[0].body.get("temperature") == temperature


@pytest.mark.parametrize(
    ("provider", "name", "effort", "sent"),
    [
        (OpenAI, None, "low", {"reasoning_effort": "low"}),
        (OpenAI, "azure/legal-prod", "low", {"reasoning_effort": "low"}),
        (DashScope, "openai/own-server", "none", {"reasoning_effort": "none"}),
        (Anthropic, None, "low", {"thinking": {"type": "enabled", "budget_tokens": 1024}}),
    ],
)
def test_reasoning_effort_reaches_the_provider(client, model, log, provider, name, effort, sent):
    model.script = lambda asked: {}
    request = Request("JSON", "user", 8000, own("nine flat fields").schema)
    client(provider, name, reasoning_effort=effort).complete(request, log)
    assert sent.items() <= model.requests[-1].sent.items()


def test_new_settings_are_sent_and_outdate_results_without_a_call(office, model):
    office.add()
    more = {"enable_thinking": False, "seed": 7, "extra_headers": {"X-Team": "legal"}}
    office.run(extra_parameters=more)
    (asked,) = model.take()
    assert (asked.body["enable_thinking"], asked.body["seed"], asked.headers["x-team"]) == (False, 7, "legal")
    assert office.run(extra_parameters=more | {"extra_headers": {"X-Team": "sales"}}).stale == 0
    assert office.run(extra_parameters=more, reasoning_effort="High").stale == 1
    assert model.requests == []
