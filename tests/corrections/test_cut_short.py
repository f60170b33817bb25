"""A correction is saved first. What follows from it is done later if its process dies in between."""

import json

import pytest

from tests.families.texts import amendment, base


class KilledError(Exception):
    pass


@pytest.fixture
def run(office, cli, monkeypatch):
    def kill(*_):
        raise KilledError

    def run(*words, killed_in=()):
        arguments = (*words, "--workspace", office.workspace.folder)
        if not killed_in:
            return cli(*arguments)
        with monkeypatch.context() as patch:
            for name in killed_in:
                patch.setattr(f"clausebook.corrections.{name}", kill)
            with pytest.raises(KilledError):
                cli(*arguments)
        return None

    return run


AFTER_THE_COMMIT = ("examples.update_memory", "reviewer.publish_changes")


def test_model_is_shown_the_example_of_a_correction_that_was_cut_short(office, model, run):
    office.add()
    office.run()
    run("correct", "a.txt", "law", "Ohio", killed_in=AFTER_THE_COMMIT)
    office.add("b.txt", supplier="Cedar Forge LLC")
    office.run()
    assert 'a person gave "Ohio"' in model.requests[-1].prompt


def test_teaching_again_publishes_what_was_saved_before(office, run, tmp_path):
    labels = tmp_path / "labels.jsonl"
    labels.write_text(json.dumps({"file": str(office.add()), "expected": {"law": "Ohio"}}))
    office.run()
    run("teach", labels, killed_in=AFTER_THE_COMMIT)
    before = office.workspace.results.stat().st_mtime_ns
    assert run("teach", labels).code == 0
    assert office.workspace.results.stat().st_mtime_ns != before


@pytest.mark.long
def test_amendment_gets_the_party_b_of_its_base_from_the_next_run(office, run, monkeypatch):
    office.add("base.txt", base())
    office.add("one.txt", amendment("1. The total price is increased by $5,000."))
    office.run(model="offline", schema="contract")
    with monkeypatch.context() as patch:
        saved = []
        patch.setattr("clausebook.store.sides.save_inherited", lambda *given: saved.append(given))
        run("correct", "base.txt", "party_b", "Quillfeather Stores LLC", killed_in=["own_party.result_of"])
    assert not saved
    office.run(model="offline", schema="contract")
    assert office.sql("SELECT DISTINCT party_b FROM contract") == [("Quillfeather Stores LLC",)]
