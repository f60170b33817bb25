"""Examples: how they come in, what a run makes of them, and how they go out again."""

import io
import json
import pickle
from datetime import datetime

import pytest
from openpyxl import Workbook

from clausebook import UsageError
from clausebook.corrections import learning
from clausebook.corrections.queue import in_teaching_order
from clausebook.corrections.reviewer import Reviewer
from clausebook.evaluation.evaluate import evaluate
from clausebook.evaluation.labels import read_labels
from clausebook.evaluation.teach import teach
from clausebook.extractors.schema import load_schema
from clausebook.facts import Fact, Finding, Span, State
from clausebook.pipeline import extract
from clausebook.pipeline.progress import Watcher
from clausebook.process_pool import WorkerLostError
from clausebook.settings import load_settings
from clausebook.store.database import Database
from clausebook.store.public.publish import publish
from tests.office import FIELDS, contract

pytestmark = pytest.mark.long

# The description fits the ten days, so only examples can show that the other period is meant.
DAYS = {"type": ["integer", "null"], "description": "The number of days to pay an invoice."}
TERMS = (
    "2.1 Buyer shall pay each invoice within 10 days.\n\n"
    "2.2 Retention money is released to Supplier within {} days after final acceptance.\n\n"
)
OWNER = {"type": "string", "x-filled-by": "people"}


def taught(office, labels, name="labels.jsonl", **more):
    path = office.folder.parent / name
    if labels is not None:
        path.write_text(labels if isinstance(labels, str) else "\n".join(map(json.dumps, labels)), "utf-8")
    return teach(read_labels(path, office.folder.parent), load_settings(**office.settings), Watcher(), **more)


def elsewhere(office, name, **terms):
    (office.folder.parent / name).write_text(contract(**terms), "utf-8")
    return name


def retention_labels(office):
    return [
        {"file": elsewhere(office, f"t{n}.txt", more=TERMS.format(n)), "expected": {"days": [n]}}
        for n in (20, 25, 35, 40, 50, 55)
    ]


def stored(office, sql):
    with Database(office.workspace) as database, database.transaction() as tx:
        return tx.rows(sql)


@pytest.fixture
def offline(office):
    office.settings["model"] = "offline"
    office.define({"days": DAYS, "law": {"type": ["string", "null"], "description": "The governing law."}})
    return office


def test_labels_change_other_contracts_in_their_field_alone_until_they_are_taken_out(offline, cli):
    offline.add(more=TERMS.format(45))
    offline.run()
    assert offline.record()["days"] == 10

    labels = retention_labels(offline)
    assert taught(offline, labels).fields["days"].new == 6
    again = taught(offline, labels).fields["days"]
    assert (again.new, again.unchanged, again.examples) == (0, 6, 6)
    (learned,) = offline.run().learned

    assert (learned.field, learned.examples, learned.changed) == ("days", 6, 1)
    assert [(c.name, c.old, c.new) for c in learned.first_changes] == [("a.txt", 10, 45)]
    assert offline.sql("SELECT field, new_value, cause, examples FROM changes WHERE run_id = 2") == [
        ("days", "45", "learning", 6)
    ]
    assert offline.sql("SELECT name FROM documents") == [("a.txt",)]
    assert stored(offline, "SELECT field FROM findings WHERE run_id = 2") == [("days",)]
    shown = json.loads(cli("status", "--workspace", offline.workspace.folder, "--json").out)["fields"]
    assert [(f["field"], f["examples"], f["accuracy"]) for f in shown] == [("days", 6, 1), ("law", 0, None)]

    assert taught(offline, labels, undo=True).fields["days"].undone == 6
    assert not [path for path in (offline.workspace.private / "learned").rglob("*") if path.is_file()]
    (unlearned,) = offline.run().learned
    assert (unlearned.examples, unlearned.changed, offline.record()["days"]) == (0, 1, 10)


def test_run_with_nothing_to_do_learns_nothing_and_lost_learning_keeps_the_results(offline, monkeypatch):
    offline.add(more=TERMS.format(45))
    first, *others = retention_labels(offline)
    taught(offline, others)
    offline.run()

    def lost(*_):
        raise WorkerLostError("took longer than the limit of 1 seconds")

    monkeypatch.setattr(learning.Learner, "learned", lost)
    assert offline.run().reused == 1
    taught(offline, [first])
    (failure,) = offline.run().failures
    assert "Learning days from its examples took longer" in failure.reason
    assert offline.record()["days"] == 45


def test_forgotten_correction_stands_for_its_own_contract_and_teaches_no_other(offline, cli):
    offline.add(more=TERMS.format(45))
    offline.add("b.txt", more=TERMS.format(60))
    offline.run()
    at = ("--workspace", offline.workspace.folder)
    assert "The next run applies" in cli("correct", "b.txt", "days", "60", *at).out
    assert offline.run().learned[0].examples == 1
    ((id_,),) = stored(offline, "SELECT id FROM memories")
    cli("memory", "forget", id_, *at)
    offline.run()
    assert (offline.record()["days"], offline.record("b.txt")["days"]) == (10, 60)
    assert offline.sql("SELECT forgotten FROM corrections") == [(True,)]


def test_evaluation_has_what_other_contracts_taught_and_never_its_own_labels(offline):
    offline.add(more=TERMS.format(45))
    own = {"file": "contracts/a.txt", "expected": {"days": [45]}}
    taught(offline, [*retention_labels(offline), own])
    (path := offline.folder.parent / "own.jsonl").write_text(json.dumps(own))
    arguments = read_labels(path), load_settings(**offline.settings), Watcher()
    with_examples, without = evaluate(*arguments), evaluate(*arguments, taught=False)
    assert (with_examples.examples, with_examples.total.right) == (6, 1)
    assert (without.examples, without.total.right) == (0, 0)


def test_label_wins_at_once_bills_nothing_and_does_not_overturn_a_later_correction(office, model):
    office.add()
    office.run()
    model.take()
    labels = [{"file": "a.txt", "expected": {"law": ["Atlantis"], "start": []}, "quotes": {"law": "no such"}}]
    report = taught(office, labels)
    assert [(r.problem, r.value) for r in report.remarks] == [
        ("value_not_found", "Atlantis"),
        ("quote_not_found", "no such"),
    ]
    assert office.record() == {"supplier": "Birchwood Tools, Inc.", "start": None, "law": "Atlantis"}
    with Database(office.workspace) as database:
        Reviewer(database, load_settings(**office.settings)).correct("a.txt", "law", "Utah")
    assert taught(office, labels).remarks[-1].problem == "corrected_since"
    office.run(refresh=True)
    assert (office.record()["law"], model.requests) == ("Utah", [])


@pytest.mark.parametrize("shared", [False, True])
def test_taught_file_reaches_a_hosted_model_only_by_leave(office, model, shared):
    taught(office, [{"file": elsewhere(office, "t.txt", law="Vermont"), "expected": {"law": "Vermont"}}])
    office.add()
    office.run(share_offline_examples=shared)
    assert office.sql("SELECT len(recalled) FROM calls") == [(int(shared),)]
    assert ("Vermont" in repr(model.requests[0])) is shared


def test_one_label_of_a_file_outside_the_results_can_be_undone(office, cli):
    taught(office, [{"file": elsewhere(office, "t.txt"), "expected": {"law": "Oregon", "start": []}}])
    told = cli("correct", "t.txt", "law", "--undo", "--workspace", office.workspace.folder)
    assert "no longer an example" in told.out
    assert office.sql("SELECT field FROM corrections WHERE undone_at IS NULL") == [("start",)]


def test_workbook_is_read_as_people_keep_it(office):
    more = {
        "rate": {"type": "number", "title": "利率"},
        "renews": {"type": "boolean"},
        "cap": {"enum": ["none", "fees_paid"]},
        "sites": {"type": "array", "items": {"type": "string"}},
    }
    office.define(FIELDS | more)
    office.add()
    office.add("B.txt", law="Utah")
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Labels")
    sheet.append(["Our contracts"])
    sheet.append([])
    sheet.append([None, "File name", "Supplier", "Start", "利率", "Renews", "Cap", "Sites"])
    sheet.append([None, "a.txt", "Birchwood; and heirs", datetime(2026, 3, 3), 0.075, True, "None", "x; y"])
    sheet.append([None, "b", "n/a", None, 3, "no", "Fees paid", None])
    sheet["E4"].number_format = "0.0%"
    sheet.merge_cells("D4:D5")
    book.save(office.folder.parent / "labels.xlsx")
    assert taught(office, None, "labels.xlsx").empty_cells == 1
    assert [value and json.loads(value) for (value,) in office.sql("SELECT value FROM corrections")] == [
        *("Birchwood; and heirs", "2026-03-03", 7.5, True, "none", ["x", "y"]),
        *(None, "2026-03-03", 3, False, "fees_paid", []),
    ]
    sheet["E5"] = "=1+2"
    book.save(office.folder.parent / "labels.xlsx")
    with pytest.raises(UsageError, match="cell E5 has a formula with no value"):
        taught(office, None, "labels.xlsx")


def test_spans_and_quotes_give_clauses_and_one_bad_label_keeps_all_out(office):
    office.define(
        FIELDS | {"duties": {"type": "array", "items": {"type": "string"}}, "pays": {"type": "boolean"}}
    )
    duty = "Supplier shall deliver the goods to the warehouse of Buyer."
    start = office.add().read_text().index(duty)
    label = {
        "file": "a.txt",
        "spans": {"duties": [[start, start + len(duty)]]},
        "quotes": {"pays": "pay a fee"},
    }
    with pytest.raises(UsageError, match=r"line 1: the label for law .* not within"):
        taught(office, [label | {"spans": label["spans"] | {"law": [[9000, 9001]]}}])
    assert stored(office, "FROM corrections") == []
    taught(office, [label])
    office.run()
    assert office.facts("duties", "quote, origin") == [(duty, "correction")]
    assert office.facts("pays", "value, quote") == [("true", "pay a fee")]


def test_field_of_people_is_asked_of_no_engine_and_is_no_example(office, model, cli):
    office.define(
        {
            "law": FIELDS["law"],
            "owner": OWNER,
            "teams": OWNER | {"type": "array", "items": {"type": "string"}},
        }
    )
    office.add()
    office.run()
    assert model.take()[0].fields == ["law"]
    assert office.facts("owner", "state, origin") == [("not_found", "nobody")]
    at = ("--workspace", office.workspace.folder, "--schema", office.schema)
    assert cli("correct", "a.txt", "owner", "Buyer", *at).err == ""
    cli("correct", "a.txt", "teams", "Legal; Sales", *at)
    office.run(redo=True)
    assert office.record() == {"law": "Oregon", "owner": "Buyer", "teams": ["Legal", "Sales"]}
    assert office.facts("owner", "quote") == [(None,)]
    assert stored(office, "FROM memories") == []


@pytest.mark.parametrize(
    ("definition", "told"),
    [
        ({"x-filled-by": "me"}, 'can only be "people"'),
        ({"x-filled_by": "people"}, "did you mean"),
        ({"properties": {"name": OWNER}}, "marks a whole field"),
    ],
)
def test_mark_that_would_be_ignored_is_refused(office, definition, told):
    office.define({"owner": definition})
    with pytest.raises(UsageError, match=told):
        load_schema(office.schema)


def test_queue_asks_about_each_wording_before_it_repeats_one(offline):
    for n in range(3):
        offline.add(f"a{n}.txt", more=TERMS.format(40 + n))
    offline.add(
        "z.txt", more="2.1 Payment of the invoice falls due 30 days from its receipt by the customer.\n\n"
    )
    offline.run()
    with Database(offline.workspace) as database:
        with database.transaction() as tx:
            tx.run(
                "UPDATE facts SET confidence = CASE WHEN field <> 'days' THEN 1 WHEN value = '10' THEN 0.3 ELSE 0.4 END"
            )
            tx.run("UPDATE shown SET note = 'so that it is published again'")
        publish(database)
        names = [row["name"] for row in in_teaching_order(database, load_settings(**offline.settings), None)]
    assert names == ["a0.txt", "z.txt", "a1.txt", "a2.txt"]
    assert offline.run().weak_values == 4
    assert offline.sql("SELECT list(name ORDER BY rank) FROM review_queue") == [(names,)]


def test_doubtful_none_is_asked_about_and_can_be_accepted(office, cli, monkeypatch):
    office.add()
    doubtful = Finding.of(Fact(State.NOT_FOUND, span=Span(0, 16), confidence=0.4, reason="It may be here."))
    monkeypatch.setattr(extract, "_offline", lambda *_: extract.Extracted(dict.fromkeys(FIELDS, doubtful)))
    assert office.run(model="offline").weak_values == 3
    monkeypatch.setattr("sys.stdin", io.StringIO("a\nq\n"))
    assert "Value: not stated" in cli("review", "--workspace", office.workspace.folder).out
    assert office.sql("SELECT kind, value FROM corrections") == [("confirmation", None)]
    assert office.sql("SELECT count(*) FROM review_queue") == [(2,)]


def test_cache_of_what_was_learned_cannot_run_code():
    with pytest.raises(pickle.UnpicklingError):
        learning._PlainUnpickler(io.BytesIO(pickle.dumps(print))).load()
