import json

import pytest

from clausebook.flows.added_columns import fill_added_columns
from clausebook.pipeline.progress import Watcher
from clausebook.settings import load_settings

pytestmark = pytest.mark.long

FEE = {"type": "object", "properties": {"fee": {"type": ["number", "null"], "description": "The fee."}}}


@pytest.fixture
def added(office):
    """A workspace whose added column the model has read, and a contract that has come since."""
    office.add()
    office.run()
    office.workspace.added_columns.write_text(json.dumps(FEE))
    office.run(schema=office.workspace.added_columns)
    office.add("b.txt", law="Maine")
    return office


def follow(office, **settings):
    before = office.run(**settings)
    office.model.take()
    return fill_added_columns(office.folder, load_settings(**office.settings | settings), before, Watcher())


@pytest.mark.usefixtures("prefect")
def test_run_fills_in_the_added_columns_of_a_new_contract(added):
    summary = added.run_flow()
    assert (summary.schema, summary.added_columns.calls) == ("deal", 1)
    assert added.sql("SELECT name, fee FROM added_columns ORDER BY name") == [("a.txt", 900), ("b.txt", 900)]


def test_columns_that_a_model_read_are_not_replaced_by_an_offline_run(added):
    assert follow(added, model="offline") is None
    assert added.sql("SELECT origin FROM facts WHERE field = 'fee'") == [("openai/scripted",)]


def test_columns_that_were_read_offline_are_not_sent_to_a_model(office):
    office.add()
    office.workspace.create()
    office.workspace.added_columns.write_text(json.dumps(FEE))
    assert (follow(office).model, office.model.take()) == ("offline", [])


def test_cap_holds_for_the_two_runs_together(added):
    before = added.run()
    added.model.take()
    settings = load_settings(**added.settings, max_tokens=before.prompt_tokens + before.completion_tokens + 1)
    followed = fill_added_columns(added.folder, settings, before, Watcher())
    assert (followed.pending, added.model.take()) == (1, [])
