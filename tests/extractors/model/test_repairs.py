"""Valid: a bad reply gets a bounded repair, and nothing is invented to make a record."""

import json

import pytest

from tests.office import FIELDS, faithful
from tests.scripted import Refuse, Say, said

pytestmark = pytest.mark.long

FILLER = "".join(
    f"2.{n} The parties note item {n} of the schedule, which changes nothing.\n\n" for n in range(1, 200)
)


def first(reply):
    replies = iter([reply])
    return lambda asked: next(replies, None) or faithful(asked)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Say("| field | value |\n|---|---|\n| law | Oregon |"), "a Markdown table"),
        (Say("The contract is governed by Oregon law."), "prose"),
        (Say("{}"), "missing from the reply"),
        (Say(""), "was empty"),
        (Say(None), "was empty"),
        (Say("{'law': 'Oregon'}"), "not valid JSON"),
        (Say('{"law": {"quotes": [], "value": NaN}}'), "NaN is not a number"),
        (
            Say('{"supplier": "Birchwood", "start": "2026-03-03", "law": "Oregon"}'),
            "must be null, or an object",
        ),
    ],
)
def test_bad_reply_is_repaired_by_stating_the_error(office, model, reply, error):
    office.add()
    model.script = first(reply)
    assert office.run().done == 1
    _, repair = model.requests
    assert error in repair.state
    assert office.record()["law"] == "Oregon"


@pytest.mark.parametrize(
    "wrap", ["```json\n{}\n```", "Here it is: {} Hope that helps!", "<think>{{?}}</think>{}"]
)
def test_wrapping_around_good_json_costs_no_repair(office, model, wrap):
    office.add()
    model.script = lambda asked: wrap.format(json.dumps(faithful(asked)))
    summary = office.run()
    assert (summary.done, summary.calls) == (1, 1)


@pytest.mark.parametrize(
    ("definition", "wrong", "error"),
    [
        ({"enum": ["goods", "services"]}, "stuff", "is not one of"),
        ({"type": "string", "format": "date"}, "2026-02-30", "is not a 'date'"),
        ({"type": "string", "format": "duration"}, "a while", "is not a 'duration'"),
    ],
)
def test_field_that_stays_invalid_fails_alone_and_repairs_do_not_pile_up(
    office, model, definition, wrong, error
):
    office.add()
    office.define(FIELDS | {"kind": definition})
    model.script = lambda asked: faithful(asked) | {"kind": said(wrong, "deliver the goods")}

    assert office.run().failed == 1

    _, second, third = model.requests
    assert second.fields == third.fields == ["kind"]
    assert error in third.state
    assert len(str(second.body)) == len(str(third.body))
    ((state, reason),) = office.facts("kind", "state, reason")
    assert (state, error in reason) == ("failed", True)
    assert office.sql("SELECT law, kind, status, unresolved_fields FROM deal") == [
        ("Oregon", None, "failed", ["kind"])
    ]


@pytest.mark.parametrize("finish_reason", ["length", "stop"])
def test_cut_off_reply_keeps_its_finished_fields_and_asks_for_less(office, model, finish_reason):
    office.add()

    def run_out_of_room(asked):
        whole = json.dumps(faithful(asked))
        return Say(whole[: whole.index("starts on")], finish_reason) if len(asked.fields) > 1 else whole

    model.script = run_out_of_room
    assert office.run().done == 1
    assert [asked.fields for asked in model.requests] == [list(FIELDS), ["start"], ["law"]]


def test_one_field_that_is_cut_off_is_asked_of_less_text(office, model):
    office.add(more=FILLER)
    office.define({"law": FIELDS["law"]})
    model.script = lambda asked: (
        Say('{"law": {"quo', "length") if len(asked.contract) > 9000 else faithful(asked)
    )
    office.run()
    assert office.record() == {"law": "Oregon"}


def test_model_that_is_always_cut_off_costs_a_bounded_number_of_calls(office, model):
    office.add(more=FILLER)
    model.script = lambda asked: Say('{"sup', "length")
    assert office.run().failed == 1
    assert len(model.requests) <= 24
    assert office.sql("SELECT DISTINCT state FROM facts") == [("failed",)]


@pytest.mark.parametrize("silently", [False, True])
def test_prompt_too_long_for_the_server_is_read_in_smaller_parts(office, model, silently):
    office.add(more=FILLER)

    def small_window(asked):
        if len(asked.prompt) < 8000:
            return faithful(asked)
        if silently:
            return Say(json.dumps(dict.fromkeys(asked.fields)), prompt_tokens=2048)
        return Refuse(400, "the request exceeds the available context size")

    model.script = small_window
    office.run()
    assert office.record() == {"supplier": "Birchwood Tools, Inc.", "start": "2026-03-03", "law": "Oregon"}


def test_parts_already_answered_are_not_paid_for_again_after_a_failure(office, model):
    office.add(more=FILLER)
    model.script = lambda asked: "prose" if "3. Law" in asked.contract else faithful(asked)
    assert office.run(context_window=3000).failed == 1
    model.script = faithful
    summary = office.run(context_window=3000)
    assert (summary.done, summary.calls) == (1, 1)


def test_required_field_with_no_value_gives_no_record_rather_than_an_invented_one(office):
    office.add()
    office.define(FIELDS | {"cap": {"type": "number"}}, required=["cap"])
    assert office.run().needs_review == 1
    assert office.record() is None
    assert office.facts("cap") == [("not_stated", None)]
    assert office.sql("SELECT law FROM deal") == [("Oregon",)]


def test_rule_across_fields_is_checked_after_merging(office):
    office.add()
    office.define(FIELDS | {"cap": {"type": "number"}}, dependentRequired={"law": ["cap"]})
    assert office.run().needs_review == 1
    ((record, reason),) = office.sql("SELECT record, reason FROM records")
    assert record is None
    assert "'cap' is a dependency of 'law'" in reason


def test_text_that_no_database_can_hold_does_not_break_the_run(office, model):
    office.add()
    model.script = lambda asked: json.dumps(faithful(asked) | {"law": said("Or\ud800\x00gon", "laws of")})
    assert office.run().needs_review == 1


def test_reply_that_is_cut_off_while_thinking_is_no_answer(office, model):
    office.add()
    model.script = first(
        Say('<think>Start from {"supplier": null, "start": null, "law": null} and', "length")
    )
    office.run()
    assert office.record()["law"] == "Oregon"
