"""A correction teaches the way to read a clause, and never supplies a value."""

import pytest

from clausebook.corrections.reviewer import Reviewer
from clausebook.memory import Memory
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.office import faithful
from tests.scripted import said

pytestmark = pytest.mark.long

ANNEX = (
    "2.1 Despite clause 3, disputes about the annex are decided under {} rules, and those rules prevail; "
    "write to ida.marsh@example.com.\n\n"
)
LEASE = "LEASE (fictional)\n\nThe tenant rents a shop from the landlord, subject to the laws of Maine."
FILLER = "".join(
    f"9.{n} The parties note item {n} of the schedule, which changes nothing.\n\n" for n in range(1, 200)
)


def correct(office, field="law", undo=False, **settings):
    office.add("a.txt", more=ANNEX.format("Nevada"))
    office.run(**settings)
    with Database(office.workspace) as database:
        reviewer = Reviewer(database, load_settings(**office.settings))
        reviewer.correct("a.txt", field, "Nevada", why="The annex overrides clause 3.")
        if undo:
            reviewer.undo("a.txt", field)
    office.model.take()


def examples(asked):
    return asked.prompt.partition("\n<examples-")[2].partition("</examples-")[0]


def test_example_goes_fenced_and_masked_to_the_same_template_and_not_to_an_unrelated_contract(office, model):
    correct(office)
    office.add("next.txt", supplier="Larch Ltd", law="Utah", more=ANNEX.format("Iowa"))
    office.add("unrelated.txt", text=LEASE)
    model.script = lambda asked: (
        faithful(asked) | ({"law": said("Iowa", "under Iowa rules")} if examples(asked) else {})
    )

    office.run(concurrency=1)

    similar, unrelated = model.requests
    assert 'read as "Oregon"' in examples(similar)
    assert 'a person gave "Nevada"' in examples(similar)
    assert "The annex overrides clause 3." in examples(similar)
    assert "ida.marsh" not in examples(similar)
    assert "Nevada" not in similar.contract + similar.state + unrelated.prompt
    assert office.sql("SELECT law, status FROM deal WHERE name = 'next.txt'") == [("Iowa", "done")]
    ((correction,),) = office.sql("SELECT id FROM corrections")
    assert office.sql("SELECT recalled FROM calls WHERE run_id = 2") == [
        ([f"correction {correction}"],),
        ([],),
    ]


@pytest.mark.parametrize("quote", ["decided under Nevada rules", "decided under Iowa rules"])
def test_value_copied_from_the_example_is_held_back(office, model, quote):
    correct(office)
    office.add("next.txt", more=ANNEX.format("Iowa"))
    model.script = lambda asked: faithful(asked) | {"law": said("Nevada", quote)}
    office.run()
    assert office.sql("SELECT law, unresolved_fields FROM deal WHERE name = 'next.txt'") == [(None, ["law"])]


def test_long_contract_gets_the_example_with_the_part_that_has_the_clause(office, model):
    correct(office)
    office.add("next.txt", more=FILLER + ANNEX.format("Iowa") + FILLER)
    office.run(context_window=4000)
    assert len(model.requests) > 2
    assert [bool(examples(asked)) for asked in model.requests] == [
        "Iowa" in a.contract for a in model.requests
    ]


def test_undone_correction_teaches_nothing(office, model):
    correct(office, undo=True)
    office.add("next.txt", more=ANNEX.format("Iowa"))
    office.run()
    assert not examples(model.requests[0])


@pytest.mark.parametrize("allowed", [False, True])
def test_text_that_was_only_read_offline_goes_to_a_model_only_by_a_setting(office, model, allowed):
    correct(office, "governing_law", model="offline", schema="contract")
    new = office.add("next.txt", more=ANNEX.format("Iowa"))
    office.run(folder=new, schema="contract", share_offline_examples=allowed)
    assert ("Nevada" in model.requests[0].prompt) is allowed


@pytest.mark.parametrize(("reader", "shown"), [("ollama_chat/small", False), ("openai/other", True)])
def test_text_that_only_a_local_model_has_read_stays_here_too(office, model, reader, shown):
    correct(office, model="openai/other")
    with Database(office.workspace) as database, database.transaction() as tx:
        tx.run("UPDATE findings SET origin = ?", reader)
    office.run(folder=office.add("next.txt", more=ANNEX.format("Iowa")))
    assert bool(examples(model.requests[0])) is shown


def test_example_of_a_list_shows_only_the_items_that_changed(office, model):
    office.define({"courts": {"type": "array", "items": {"type": "string"}}})
    model.script = lambda asked: {"courts": said(["Oregon"], "the laws of Oregon")}
    correct(office, "/courts/1")
    office.add("next.txt", more=ANNEX.format("Iowa"))
    office.run()
    assert 'a person added ["Nevada"]' in examples(model.requests[0])
    assert "Oregon" not in examples(model.requests[0])


def test_glossary_entry_goes_only_to_contracts_that_have_its_term_and_rebills_nothing(office, model):
    office.add("a.txt")
    office.run()
    model.take()
    with Database(office.workspace) as database:
        meaning = "A warehouse is any of our depots."
        Memory(database).add(
            meaning, collection="glossary", subject="warehouse", source="user", author="person"
        )
    office.add("b.txt", law="Utah")
    office.add("c.txt", text=LEASE)
    assert office.run(concurrency=1).stale == 0
    assert [meaning in asked.prompt for asked in model.requests] == [True, False]
    assert meaning not in model.requests[0].state
