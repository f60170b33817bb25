import json

import pytest

from tests.memory.tiny_bert import write_tiny_bert

pytestmark = pytest.mark.long

WEIGHED = "Before they leave the yard of the carrier in winter, widgets are weighed"


@pytest.fixture
def search(office, cli):
    office.add(more="2A. Odd. The \x1b[2J gadget [bold]stays[/bold] here.\n\n")
    office.run()
    return lambda *arguments: cli("search", *arguments, "--workspace", office.workspace.folder)


def test_search_prints_the_place_the_words_and_the_facts(search):
    result = search("governing law", "--limit", 1)
    assert result.out.startswith("1. a.txt, clause 3 (")
    assert "governed by the laws of Oregon.\n   - law: Oregon (found)" in result.out
    assert "by words alone" in result.err
    assert json.loads(search("Oregon", "--json").out)[0]["facts"][0]["value"] == "Oregon"
    assert json.loads(search("aardvark", "--json").out) == []
    assert "[bold]stays" in search("gadget").out
    assert "\x1b" not in search("gadget").out
    assert search().code == search("law", "--limit", 0).code == 2


def test_a_local_model_is_used_and_a_missing_one_is_done_without(search, monkeypatch, tmp_path):
    monkeypatch.setattr("clausebook.models.fetch.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setenv("CLAUSEBOOK_EMBEDDER", str(tmp_path / "tiny"))
    result = search("Oregon")
    assert (result.code, "Oregon" in result.out) == (0, True)
    assert "Going on by words alone." in result.err
    assert search("--index").code == 1
    write_tiny_bert(tmp_path / "tiny")
    coverage = json.loads(search("--index", "--json").out)
    assert coverage["embedded"] == coverage["slices"] > 0
    assert search("Oregon").err == ""


def test_contracts_are_listed_a_line_each_and_facts_are_shown_in_words(office, cli):
    office.add("long.txt", more="".join(f"2.{n} {WEIGHED}.\n\n" for n in range(80)))
    office.add("short.txt", more=f"2.1 {WEIGHED} by an independent surveyor.\n\n")
    office.run(model="offline", schema="contract")
    at = ("--workspace", office.workspace.folder)
    first, second = cli("search", "widgets", "--by-contract", "--limit", 2, *at).out.splitlines()
    assert first.startswith("1. long.txt, clause 2.")
    assert second.startswith("2. short.txt, clause 2.1 (")
    assert second.endswith("independent surveyor.")
    assert "- parties: Birchwood Tools, Inc. (Supplier) (found)" in cli("search", "Birchwood", *at).out
