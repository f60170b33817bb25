import json

import pytest


@pytest.fixture
def memory(cli, tmp_path):
    return lambda *arguments: cli("memory", *arguments, "--workspace", tmp_path / "workspace")


def test_notes_are_added_superseded_found_and_forgotten(memory):
    assert memory("list").code == 2
    assert memory("add", "Acme pays net 30.").out == "Kept 1: Acme pays net 30.\n"
    assert "It supersedes 1: Acme pays net 30." in memory("add", "Acme pays net 60.").out
    assert "It may conflict with 2" in memory("add", "Acme pays net 15 on rush orders.").out
    assert memory("add", "acme pays net 60").out.startswith("Entry 2 says this already.")
    assert [entry["id"] for entry in json.loads(memory("search", "Acme 账期", "--json").out)] == [2, 3]
    assert "may conflict with 3" in memory("list").out
    assert "superseded, see 2" in memory("list", "--all").out
    assert all(entry["used_at"] for entry in json.loads(memory("list", "--json").out))
    assert memory("forget", 3).out == "Erased 3.\n"
    assert "rush" not in memory("list", "--all").out


def test_a_refusal_says_why(memory):
    refused = memory("add", "ok thanks")
    assert (refused.code, "passing remark" in refused.err) == (1, True)
    assert "needs a subject" in memory("add", "Acme Inc.", "--collection", "aliases").err
    assert "has a field trem" in memory("add", "Count in months.", "--field", "trem").err
    assert memory("forget", 41).code == memory("search", " ").code == 2


def test_a_note_that_a_convention_overrules_is_marked(memory, cli, tmp_path):
    memory("add", "Report amounts in USD.")
    cli("pin", "Report amounts in EUR.", "--workspace", tmp_path / "workspace")
    assert "overruled by convention 1" in memory("search", "amounts").out


def test_prune_runs_as_a_flow_and_a_dry_run_changes_nothing(memory, prefect):
    memory("add", "ATI pays net 30.")
    memory("add", "Acme pays net 30.")
    memory("add", "Acme", "--collection", "aliases", "--subject", "ATI")
    planned = memory("prune", "--dry-run")
    assert "says the same as 2" in planned.out
    assert memory("prune").out == planned.out
    assert json.loads(memory("prune", "--json").out) == []
