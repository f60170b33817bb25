"""Paid once: finished work survives a rerun, a rename, a copy and a new field."""

import shutil
from dataclasses import replace

import pytest

from clausebook.documents import formats
from clausebook.flows.extraction import without_prefect
from clausebook.pipeline import conventions
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.office import FIELDS, contract, faithful
from tests.scripted import Refuse, said

pytestmark = pytest.mark.long

RECORD = {"supplier": "Birchwood Tools, Inc.", "start": "2026-03-03", "law": "Oregon"}


def pin(office, text, field=None):
    with Database(office.workspace) as database:
        return conventions.pin(database, text, None, field)


def test_rerun_rename_and_copy_cost_no_calls(office, model):
    path = office.add()
    assert (office.run().calls, office.record()) == (1, RECORD)
    assert office.run().reused == 1

    shutil.copy(path, office.folder / "copy.txt")
    path.rename(office.folder / "renamed.txt")
    summary = office.run()

    assert len(model.requests) == 1
    assert (summary.done, summary.reused, summary.removed) == (2, 2, 1)
    assert office.record("renamed.txt") == office.record("copy.txt") == RECORD
    assert office.sql("SELECT name FROM documents WHERE status = 'removed'") == [("a.txt",)]
    assert office.sql("SELECT DISTINCT name FROM facts ORDER BY 1") == [("copy.txt",), ("renamed.txt",)]


def test_copies_of_one_text_in_one_run_share_a_call(office, model):
    for name in ("a.txt", "b.txt"):
        office.add(name)
    (office.folder / "c.txt").write_bytes(contract().encode("utf-16"))
    assert office.run().done == 3
    assert len(model.requests) == 1


def test_edited_file_is_redone_and_its_old_facts_stay_as_history(office):
    office.add()
    office.run()
    office.add(law="Nevada")
    assert office.run().calls == 1
    assert office.facts("law", "value") == [('"Nevada"',)]
    assert office.sql("SELECT value, run_id FROM fact_history WHERE field = 'law'") == [('"Oregon"', 1)]


def test_new_field_is_asked_for_alone(office, model):
    office.add()
    office.run()
    model.take()
    office.define(FIELDS | {"fee": {"type": "integer"}})
    office.run()
    assert [asked.fields for asked in model.take()] == [["fee"]]
    assert office.record() == RECORD | {"fee": 900}


def test_changed_definition_is_asked_again_but_a_moved_one_is_not(office, model):
    office.add()
    office.run()
    model.take()
    changed = {"law": FIELDS["law"] | {"description": "The state."}, "start": {"$ref": "#/$defs/day"}}
    office.define(FIELDS | changed, **{"$defs": {"day": FIELDS["start"]}})
    office.run()
    assert [asked.fields for asked in model.take()] == [["law"]]


def test_another_model_is_asked_and_going_back_is_free(office):
    office.add()
    calls = [office.run(model=name).calls for name in ("openai/first", "openai/second", "openai/first")]
    assert calls == [1, 1, 0]
    assert office.facts("law", "origin") == [("openai/first",)]


def test_pin_marks_results_stale_and_only_refresh_redoes_them(office, model):
    office.add()
    office.run()
    pin(office, "Give the state alone.", field="law")
    model.take()

    summary = office.run()
    assert (summary.calls, summary.stale, office.record()) == (0, 1, RECORD)
    assert office.sql("SELECT stale FROM records") == [(True,)]

    assert office.run(refresh=True).stale == 0
    assert [asked.fields for asked in model.take()] == [["law"]]
    assert office.sql("SELECT stale FROM records") == [(False,)]


def test_unpinning_makes_results_current_again(office):
    office.add()
    office.run()
    convention = pin(office, "Be brief.")
    assert office.run().stale == 1
    with Database(office.workspace) as database:
        conventions.unpin(database, convention.id)
    summary = office.run()
    assert (summary.stale, summary.calls) == (0, 0)


def test_redo_asks_again_and_an_interrupted_redo_goes_on(office, model):
    office.add_many(3)
    office.run()
    model.script = lambda asked: Refuse(401) if "Maker002" in asked.contract else faithful(asked)
    assert office.run(redo=True, concurrency=1).stopped
    model.script = faithful
    assert office.run(redo=True).calls == 1
    assert office.run(redo=True).calls == 3


def test_obligations_are_redone_only_if_party_b_comes_out_different(office, model):
    from clausebook.extractors.schema import built_in

    office.define({name: built_in("contract").field(name).definition for name in ("party_b", "obligations")})
    office.add()
    office.run()
    model.take()

    pin(office, "Party B is the seller.", field="party_b")
    office.run(refresh=True)
    assert [asked.fields for asked in model.take()] == [["party_b"]]

    pin(office, "No, it is the buyer.", field="party_b")
    buyer = said("Quillfeather Stores LLC", "between Quillfeather Stores LLC")
    model.script = lambda asked: {"party_b": buyer, "obligations": None}
    office.run(refresh=True)
    first, second = model.take()
    assert (first.fields, second.fields) == (["party_b"], ["obligations"])
    assert 'party_b: "Quillfeather Stores LLC"' in second.state


def test_failure_is_never_reused_and_only_the_failed_field_is_asked_again(office, model):
    office.add()
    model.script = lambda asked: faithful(asked) | {"start": said("soon", "starts on")}
    assert office.run().failed == 1
    model.take()
    model.script = faithful
    assert office.run().done == 1
    assert [asked.fields for asked in model.take()] == [["start"]]


def test_failed_redo_leaves_the_earlier_result_and_says_so(office, model):
    office.add()
    office.run()
    model.script = lambda asked: "I cannot help with that."
    assert office.run(redo=True).failed == 1
    assert office.record() == RECORD
    ((stale, reason),) = office.sql("SELECT stale, reason FROM records")
    assert stale
    assert "latest run failed" in reason


def test_new_reading_of_the_same_file_is_not_billed_again(office, monkeypatch):
    from clausebook.documents.document import Document
    from clausebook.process_pool import ProcessPool

    office.add()
    office.run()
    raise_version(monkeypatch, "text")
    improved = "Header\n" + contract().replace("3 March", "8 March")
    monkeypatch.setattr(ProcessPool, "read", lambda *_: Document(improved))

    summary = office.run()

    assert (summary.calls, summary.stale) == (0, 1)
    ((quote, start, end),) = office.facts("law", "quote, char_start, char_end")
    assert quote == improved[start:end] == "the laws of Oregon."
    assert office.facts("start", "state") == [("unverified",)]
    assert office.run(refresh=True).calls == 1
    assert office.record()["start"] == "2026-03-08"


def test_upgrade_of_the_engine_makes_results_stale(office, monkeypatch):
    office.add()
    office.run()
    monkeypatch.setattr("clausebook.extractors.model.engine.REVISION", 999)
    summary = office.run()
    assert (summary.calls, summary.stale) == (0, 1)


def test_offline_results_refresh_themselves(office, monkeypatch):
    office.add()
    office.run(model="offline", schema="contract")
    assert office.run(model="offline", schema="contract").reused == 1
    monkeypatch.setattr("clausebook.extractors.offline.engine.rules_version", lambda: "newer")
    summary = office.run(model="offline", schema="contract")
    assert (summary.reused, summary.stale, summary.done) == (0, 0, 1)


def test_a_convention_gives_the_offline_engine_nothing_to_do(office, cli):
    office.settings |= {"schema": "contract", "model": "offline"}
    office.add()
    office.run()
    cli("pin", "Give the state alone", "--workspace", office.workspace.folder)
    with open_run(Order.for_folder(office.folder, load_settings(**office.settings)), Watcher()) as run:
        assert run.outstanding == []


def raise_version(monkeypatch, name):
    raised = tuple(replace(each, version=999) if each.name == name else each for each in formats.FORMATS)
    monkeypatch.setattr(formats, "FORMATS", raised)


def test_new_version_of_one_format_has_only_its_files_read_again(office, model, monkeypatch):
    office.add()
    office.add("b.html", "<html><body><p>A fictional page.</p></body></html>")
    office.run()
    model.take()
    raise_version(monkeypatch, "text")
    order = Order.for_folder(office.folder, load_settings(**office.settings))
    with open_run(order, Watcher()) as run:
        assert [item.file.name for item in run.outstanding] == ["a.txt"]
        assert without_prefect(run).done == 2
    assert model.take() == []
