"""A workspace that release 0.1.0 stored opens whole, and an upgrade bills nothing."""

import json

import pytest

from tests.released.workspace import model_at_the_stored_address, model_flags, unpack
from tests.scripted import Refuse

PAID = ("birchwood.txt", "cedar.docx", "damson.pdf")


@pytest.fixture
def at(tmp_path):
    return unpack(tmp_path)


def as_released(at):
    return json.loads((at.root / "results.json").read_text())


def paid(results):
    """Risks are left out, since the playbook works them out for nothing."""
    return [fact for fact in results["facts"] if fact[0] in PAID and not fact[2].startswith("/risk")]


def assert_what_people_said_is_kept(at):
    assert at.sql("SELECT parse_filename(path), field, kind, who, why FROM corrections ORDER BY 1") == [
        ["alder.txt", "governing_law", "correction", "Ada", "A side letter changed it."],
        ["cedar.docx", "law", "confirmation", "Ada", None],
    ]
    assert at.sql("SELECT governing_law FROM contract WHERE name = 'alder.txt'") == [["Washington"]]
    assert [each["text"] for each in at.json("state")["conventions"]] == ["Amounts exclude tax."]
    assert "only through its portal" in at("memory", "search", "Cedar Forge invoices")
    assert [(each["name"], each["turns"]) for each in at.json("ask", "--list")] == [("audit", 1)]


def test_it_opens_whole(at, model):
    counts = {e["schema"]: (e["done"] + e["needs_review"], e["failed"]) for e in at.json("status")["schemas"]}
    assert counts == {"contract": (6, 1), "deal": (3, 0)}
    assert at.results() == as_released(at)
    assert at.sql("SELECT count(*) FROM in_force WHERE name = 'alder.txt'") == [[1]]
    assert_what_people_said_is_kept(at)

    for file in (at.root / "report.html", at.root / "contracts.csv"):
        at("report" if file.suffix == ".html" else "export", file)
        assert all(words in file.read_text("utf-8") for words in (*PAID, "Washington", "Cedar Forge LLC"))

    model.script = lambda _: "Yes."
    at("ask", "Are you sure?", "--conversation=audit", *model_flags(model))
    resumed = json.dumps(model.requests[0].messages)
    assert "Which law governs the Cedar contract?" in resumed
    assert "Texas law governs it." in resumed


@pytest.mark.usefixtures("prefect")
def test_a_rerun_makes_no_call_and_leaves_what_was_paid_for(at):
    with model_at_the_stored_address(lambda _: Refuse(401)) as model:
        for schema in ("contract", at.own_schema):
            summary = at.json("run", at.paid, f"--schema={schema}", *model_flags(model))
            assert [summary[count] for count in ("calls", "failed", "removed")] == [0, 0, 0]
            assert summary["stale"] == (len(PAID) if schema == "contract" else 0)
            assert summary["done"] + summary["needs_review"] == len(PAID)
        assert model.requests == []
    assert at.sql("SELECT count(*) FROM records WHERE status = 'pending'") == [[0]]
    assert at.sql("FROM deadlines WHERE doubt LIKE '%stale%'") == []
    assert at.json("run", at.offline, code=1)["failed"] == 1

    kept = paid(at.results())
    assert [fact for fact in paid(as_released(at)) if fact not in kept] == []
    assert at.sql("SELECT law FROM deal ORDER BY name") == [["Oregon"], ["Texas"], ["Ontario"]]
    assert at.sql("SELECT name FROM records WHERE stale ORDER BY 1") == [[name] for name in PAID]
    assert_what_people_said_is_kept(at)

    waiting = "SELECT DISTINCT field FROM facts WHERE state = 'not_found' AND reason LIKE 'An upgrade added%'"
    added = {field for (field,) in at.sql(waiting)}
    assert added >= {"term_kind", "termination_notice", "fees"}
    with model_at_the_stored_address(lambda asked: dict.fromkeys(asked.fields)) as model:
        summary = at.json("run", at.paid, "--refresh", *model_flags(model))
        asked = {field for request in model.requests for field in request.fields}
    assert (summary["stale"], at.sql(waiting)) == (0, [])
    assert asked >= added
    assert asked.isdisjoint({"title", "contract_kind"})
