import io
import json

import pytest

from tests.export.archives import OFFLINE
from tests.office import faithful
from tests.scripted import said

pytestmark = pytest.mark.long


@pytest.fixture
def review(office, cli, monkeypatch):
    def answer(*typed, flags=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        return cli("review", "--workspace", office.workspace.folder, *flags)

    return answer


@pytest.fixture
def misread(office, model):
    """Three files whose law is quoted rightly and read wrongly."""
    for name, law in (("a.txt", "Oregon"), ("b\x1b[2J.txt", "Nevada"), ("c.txt", "Maine")):
        office.add(name, law=law)
    model.script = lambda asked: (
        (reply := faithful(asked)) | {"law": said("[red]Utah", *reply["law"]["quotes"])}
    )
    office.run()


@pytest.mark.usefixtures("misread")
def test_walk_shows_the_evidence_and_takes_accept_correct_and_skip(office, review):
    ran = review("a", "c", "Nevada", "s")

    assert "Value: [red]Utah" in ran.out
    assert "governed by »the laws of Oregon.«" in ran.out
    assert "\x1b" not in ran.out
    assert ran.out.endswith("1 accepted, 1 corrected, 1 skipped. 1 item still in the queue.\n")
    assert office.sql("SELECT law, status FROM deal") == [
        ("[red]Utah", "done"),
        ("Nevada", "done"),
        (None, "needs_review"),
    ]
    ((item,),) = [json.loads(review(flags=["--json"]).out)]
    assert (item["name"], item["problem"], item["quote"]) == ("c.txt", "unverified", "the laws of Maine.")
    assert item["reason"] in ran.out


@pytest.mark.usefixtures("misread")
def test_end_of_input_or_an_unknown_answer_changes_nothing(office, review):
    ran = review("what", "c")
    assert (ran.code, ran.out.splitlines()[-1]) == (
        0,
        "0 accepted, 0 corrected, 0 skipped. 3 items still in the queue.",
    )
    assert office.sql("FROM corrections") == []


def test_conflict_comes_before_a_guess_and_is_settled_by_choosing(office, review):
    def add(name, day, more=""):
        parties = "Quillfeather Stores LLC and Birchwood Tools, Inc."
        office.add(
            name,
            f"SUPPLY AGREEMENT\n\nThis fictional Agreement is effective as of {day} between {parties}\n\n{more}",
        )

    compete = "Each party shall not compete with the other party anywhere in the world."
    add("a-sure.txt", "March 3, 2026")
    add("b-unsure.txt", "03/04/2026")
    add("c-risky.txt", "05/06/2026", f"1. Non-Competition. {compete}")
    office.run(**OFFLINE)

    queue = [(row["name"], row["problem"]) for row in json.loads(review(flags=["--json"]).out)]
    assert queue[:4] == [("c-risky.txt", "conflicting")] * 2 + [("b-unsure.txt", "conflicting")] * 2
    assert queue[-1][1] == "guess"

    ran = review("c", "someday", "2", "q")
    assert "left as it is" in ran.err
    (chosen,) = office.sql("SELECT effective_date::VARCHAR FROM contract WHERE name = 'c-risky.txt'")[0]
    assert f"[2] {chosen}" in ran.out


def test_empty_queue_says_so(office, review):
    office.add()
    office.run()
    assert (review().out, review(flags=["--json"]).out) == ("Nothing needs review.\n", "[]\n")
