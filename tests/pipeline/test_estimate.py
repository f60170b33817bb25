import json

import pytest

import clausebook
from tests.flows.test_resume import FILLER
from tests.office import FIELDS, contract

PRICES = {"input_price": 2, "output_price": 8}


def dry_run(office, **more):
    return clausebook.run(office.folder, dry_run=True, **office.settings | more)


def test_dry_run_makes_no_call_and_foretells_the_run(office, model):
    office.add_many(3)
    office.add("copy.txt", supplier="Maker000 Ltd")
    office.add("long.txt", contract(more=FILLER))
    (office.folder / "empty.pdf").touch()
    office.settings |= PRICES | {"context_window": 3000}

    expected = dry_run(office)
    assert not model.requests
    assert not office.workspace.results.exists()

    summary = office.run()
    assert (expected.documents, expected.to_extract, expected.reused, expected.unreadable) == (6, 4, 1, 1)
    assert expected.calls == summary.calls > 4
    assert expected.prompt_tokens == pytest.approx(summary.prompt_tokens, rel=0.5)
    assert expected.most_tokens > summary.prompt_tokens + summary.completion_tokens
    assert expected.cost == pytest.approx((expected.prompt_tokens * 2 + expected.completion_tokens * 8) / 1e6)
    assert expected.most_cost > summary.cost


def test_dry_run_counts_only_what_is_missing_and_changes_no_result(office):
    first, _ = office.add_many(2)
    office.run()
    assert (dry_run(office).calls, dry_run(office, redo=True).calls) == (0, 2)
    everything = dry_run(office, redo=True)
    office.define(FIELDS | {"fee": {"type": ["integer", "null"]}})
    first.unlink()
    one_field = dry_run(office)
    assert (one_field.calls, one_field.completion_tokens) == (1, everything.completion_tokens / 6)
    assert office.run().removed == 1


def test_command_says_when_the_cost_is_unknown(office, cli):
    office.add()
    arguments = office.command("run", "--dry-run")[3:]
    assert "Cost     unknown" in cli(*arguments).out
    assert json.loads(cli(*arguments, "--json").out)["calls"] == 1
