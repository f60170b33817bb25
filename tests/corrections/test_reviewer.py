"""A reviewer says a thing once."""

import json
import threading

import pytest

from clausebook import UsageError
from clausebook.corrections.reviewer import Reviewer
from clausebook.extractors.schema import built_in
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.office import FIELDS, contract, faithful, wait_until
from tests.scripted import said

pytestmark = pytest.mark.long

ANNEX = "2.1 Disputes about the annex are decided under {} rules, and those rules prevail.\n\n"
OFFLINE = {"model": "offline", "schema": "contract"}


@pytest.fixture
def reviewer(office):
    office.workspace.create()
    with Database(office.workspace) as database:
        yield Reviewer(database, load_settings(**office.settings), "ida")


def test_correction_is_stored_with_who_when_why_and_its_quote(office, reviewer):
    office.add(more=ANNEX.format("Nevada"))
    office.run()
    reviewer.correct("a.txt", "law", "Nevada", why="The annex prevails.")
    ((state, value, origin, quote, confidence),) = office.facts(
        "law", "state, value, origin, quote, confidence"
    )
    assert (state, value, origin, confidence) == ("found", '"Nevada"', "correction", 1)
    assert "under Nevada rules" in quote
    assert office.sql("SELECT was, value, who, why, made_at IS NOT NULL FROM corrections") == [
        ('"Oregon"', '"Nevada"', "ida", "The annex prevails.", True)
    ]


def test_correction_survives_rerun_redo_rename_and_another_model_and_can_be_undone(office, reviewer):
    path = office.add()
    office.run()
    reviewer.correct(str(path), "start", "4 July 2026")
    for arguments in ({}, {"redo": True}, {"model": "openai/other"}):
        office.run(**arguments)
        assert office.record()["start"] == "2026-07-04"
    path.rename(office.folder / "b.txt")
    office.run()
    assert office.record("b.txt")["start"] == "2026-07-04"

    assert reviewer.undo("b.txt", "start").value == office.record("b.txt")["start"] == "2026-03-03"


def test_wrong_correction_is_refused_and_changes_nothing(office, reviewer):
    office.add()
    office.add("x/twin.txt", law="Utah")
    office.add("y/twin.txt", law="Iowa")
    office.run()
    for file, field, value, told in (
        ("a.txt", "start", "soon", "is not a date"),
        ("a.txt", "start", "03/04/2026", "write it as YYYY-MM-DD"),
        ("a.txt", "strat", "2026-01-01", "It has: supplier, start, law"),
        ("z.txt", "start", "2026-01-01", "no file z.txt"),
        ("twin.txt", "start", "2026-01-01", "Several files"),
    ):
        with pytest.raises(UsageError, match=told):
            reviewer.correct(file, field, value)
    assert office.sql("SELECT count(*) FROM corrections") == [(0,)]


def test_changed_text_sends_the_correction_back_to_review_until_it_is_confirmed(office, reviewer):
    office.add()
    office.run()
    reviewer.correct("a.txt", "law", "Nevada")
    office.add(law="Utah")
    assert office.run().needs_review == 1
    assert office.record()["law"] is None
    assert (
        "text has changed since ida"
        in office.sql("SELECT reason FROM review_queue WHERE field = 'law'")[0][0]
    )
    reviewer.confirm("a.txt", "law")
    assert office.sql("SELECT law, status FROM deal") == [("Nevada", "done")]


def test_correction_is_taken_while_a_batch_is_running(office, model, reviewer):
    office.add()
    office.run()
    model.script = lambda asked: model.released.wait() and faithful(asked)
    model.take()
    batch = threading.Thread(target=office.run, kwargs={"redo": True})
    batch.start()
    wait_until(lambda: model.requests)
    reviewer.correct("a.txt", "law", "Nevada")
    assert office.record()["law"] == "Nevada"
    model.released.set()
    batch.join()
    assert office.record()["law"] == "Nevada"


def test_confirm_accepts_an_unverified_value_and_null_says_not_stated(office, model, reviewer):
    office.add()
    model.script = lambda asked: faithful(asked) | {"law": said("State of OR", "the laws of Oregon")}
    assert office.run().needs_review == 1
    assert [change.field for change in reviewer.confirm("a.txt")] == list(FIELDS)
    reviewer.correct("a.txt", "start", "null")
    assert office.sql("SELECT law, start, status FROM deal") == [("State of OR", None, "done")]
    assert office.facts("start", "state, origin") == [("not_stated", "correction")]


def test_items_of_a_list_are_corrected_confirmed_and_removed_one_by_one(office, model, reviewer):
    office.add()
    office.define({"parties": built_in("contract").field("parties").definition})
    names = ["Quillfeather Stores LLC", "Birchwood Tools, LLC", "Ghost Corp"]
    model.script = lambda asked: {
        "parties": said([{"name": n, "role": None} for n in names], "between Quillfeather Stores LLC")
    }
    office.run()

    reviewer.correct("a.txt", "/parties/1/name", "Birchwood Tools, Inc.")
    assert office.facts("parties", "state, origin") == [
        ("found", "openai/scripted"),
        ("found", "correction"),
        ("unverified", "openai/scripted"),
    ]
    reviewer.confirm("a.txt", "/parties/2")
    assert [party["name"] for party in office.record()["parties"]] == [
        names[0],
        "Birchwood Tools, Inc.",
        names[2],
    ]
    reviewer.correct("a.txt", "/parties/2", "null")
    assert office.sql("SELECT len(parties), status FROM deal") == [(2, "done")]


def test_offline_derived_values_follow_a_correction(office, reviewer):
    office.add(
        text=contract().replace(
            "starts on 3 March 2026", "is effective as of 3 March 2026 for a term of two years"
        )
    )
    office.run(**OFFLINE)
    assert office.record()["expiry_date"].startswith("2028-03")
    assert "deliver" in json.dumps(office.record()["obligations"])

    reviewer.confirm("a.txt")  # What was confirmed for the old term and party does not outlast them.
    reviewer.correct("a.txt", "term", "three years")
    reviewer.correct("a.txt", "party_b", "Quillfeather Stores LLC")
    reviewer.correct("a.txt", "governing_law", "null")

    for _ in range(2):
        record = office.record()
        assert record["expiry_date"].startswith("2029-03")
        assert [duty["text"] for duty in record["obligations"]] == ["Buyer shall pay a fee of $900."]
        assert any("law" in risk["rule"] for risk in record["risks"])
        office.run(redo=True, **OFFLINE)


def test_models_obligations_are_held_back_when_party_b_is_corrected_and_then_asked_again(
    office, model, reviewer
):
    office.define({name: built_in("contract").field(name).definition for name in ("party_b", "obligations")})
    office.add()
    office.run()
    model.take()
    reviewer.correct("a.txt", "party_b", "Quillfeather Stores LLC")
    assert office.sql("SELECT obligations, status FROM deal") == [(None, "needs_review")]

    assert office.run().done == 1
    (asked,) = model.take()
    assert asked.fields == ["obligations"]
    assert 'party_b: "Quillfeather Stores LLC"' in asked.state


@pytest.mark.parametrize(("settings", "field"), [({}, "law"), (OFFLINE, "governing_law")])
def test_finished_contracts_with_the_same_reading_go_to_review_unbilled(
    office, model, reviewer, settings, field
):
    office.add("a.txt", more=ANNEX.format("Nevada"))
    office.add("same.txt", law="Utah", more=ANNEX.format("Iowa"))
    office.add(
        "other.txt", text="LEASE (fictional)\n\nThe tenant and the landlord submit to the laws of Maine."
    )
    office.run(**settings)

    change = reviewer.correct("a.txt", field, "Nevada")

    statuses = "SELECT name, status FROM records ORDER BY name"
    assert change.sent_to_review == [str(office.folder / "same.txt")]
    assert office.run(**settings).calls == 0
    assert office.sql(statuses) == [("a.txt", "done"), ("other.txt", "done"), ("same.txt", "needs_review")]
    assert office.sql("SELECT name FROM review_queue WHERE field = ?", field) == [("same.txt",)]
    reviewer.undo("a.txt", field)
    assert {status for _, status in office.sql(statuses)} == {"done"}


def test_contract_that_overlooked_the_same_clause_goes_to_review(office, reviewer):
    office.define(FIELDS | {"forum": {"type": ["string", "null"]}})
    office.add("a.txt", more=ANNEX.format("Nevada"))
    office.add("same.txt", more=ANNEX.format("Iowa"))
    office.add("without.txt")
    office.run()
    reviewer.correct("a.txt", "forum", "Nevada")
    ((name, quote),) = office.sql("SELECT name, quote FROM review_queue")
    assert (name, "under Iowa rules" in quote) == ("same.txt", True)


def test_list_that_lacks_an_item_added_elsewhere_goes_to_review(office, model, reviewer):
    office.define({"courts": {"type": "array", "items": {"type": "string"}}})
    model.script = lambda asked: {"courts": said(["Oregon"], "the laws of Oregon")}
    office.add("a.txt", more=ANNEX.format("Nevada"))
    office.add("same.txt", more=ANNEX.format("Iowa"))
    office.add("without.txt")
    office.run()
    assert len(reviewer.correct("a.txt", "/courts/1", "Nevada").sent_to_review) == 1
    assert office.sql("SELECT name, pointer FROM review_queue") == [("same.txt", "/courts/1")]
    assert office.record("same.txt") == {"courts": ["Oregon"]}
    reviewer.correct("same.txt", "/courts/1", "Iowa")
    assert office.sql("SELECT DISTINCT status FROM deal") == [("done",)]


def test_commands_correct_confirm_and_undo(office, cli):
    office.add()
    office.run()
    where = ("--workspace", office.workspace.folder)
    assert (
        cli("correct", "a.txt", "law", "Nevada", "--who", "otto", *where).out
        == "Corrected: law of a.txt is Nevada\n"
    )
    assert cli("correct", "a.txt", "law", "--undo", *where).out == "Undone: law of a.txt is Oregon\n"
    assert cli("confirm", "a.txt", "law", *where).out == "Confirmed: law of a.txt is Oregon\n"
    assert "has no quote" in cli("correct", "a.txt", "law", "Utah", *where).err
    assert cli("correct", "a.txt", "law", "Utah", "--quote", "no such words", *where).code == 2
