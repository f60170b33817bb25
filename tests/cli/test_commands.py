import json
import shlex

import pytest

from tests.office import contract
from tests.scripted import Refuse

pytestmark = pytest.mark.long


@pytest.fixture
def here(office, cli, monkeypatch):
    monkeypatch.setenv("CLAUSEBOOK_WORKSPACE", str(office.workspace.folder))
    return cli


@pytest.mark.usefixtures("prefect")
def test_run_prints_progress_then_a_summary_whose_query_works(office, here):
    office.add()
    (office.folder / "bad\x1b[2J.pdf").touch()

    ran = here("run", office.folder)

    assert ran.code == 1
    assert "Extracting 2/2" in ran.err
    assert "\x1b" not in ran.out + ran.err
    words = " ".join(ran.out.split())
    assert "done 1 to review 0 failed 1 reused 0" in words
    assert "Failed: bad\\x1b[2J.pdf is empty" in words
    assert "Tokens 0 in, 0 out, 0 calls Cost $0.0000" in words
    assert "Birchwood Tools, Inc." in here(*shlex.split(ran.out.partition("Try ")[2])[1:]).out


@pytest.mark.usefixtures("prefect")
def test_wrong_key_is_one_message_and_exit_1(office, model, here):
    office.add_many(3)
    model.script = lambda asked: Refuse(401, "bad key")
    ran = here("run", office.folder, "--model", "openai/scripted", "--api-base", model.url)
    assert (ran.code, (ran.out + ran.err).count("was refused")) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["run", "no such folder"], "no folder or file"),
        (["run", ".", "--schema", "nothing.json"], "nothing.json cannot be opened"),
        (["run", ".", "--concurrency", "0"], "concurrency"),
        (["read", "nothing.pdf"], "no file at nothing.pdf"),
        (["status"], "no workspace"),
        (["state"], "no workspace"),
        (["sql", "SELECT 1"], "no workspace"),
    ],
)
def test_wrong_usage_exits_2_and_does_nothing(office, here, arguments, told):
    ran = here(*arguments)
    assert (ran.code, ran.out, told in ran.err) == (2, "", True)
    assert not office.workspace.folder.exists()


def test_read_prints_the_text_and_its_passages(office, here):
    path = office.add()
    assert here("read", path).out.split() == contract().split()
    assert [part["clause"] for part in json.loads(here("read", path, "--json").out)["passages"]][-1] == "3"


def test_status_counts_and_gives_reasons(office, here):
    office.add()
    (office.folder / "empty.pdf").touch()
    office.run()
    assert "empty.pdf is empty" in here("status").out
    listed = json.loads(here("status", "--json").out)
    assert listed["schemas"] == [
        {"schema": "deal", "done": 1, "needs_review": 0, "failed": 1, "pending": 0, "stale": 0}
    ]
    assert (listed["last_run"]["outcome"], listed["last_run"]["calls"]) == ("finished", 1)


def test_sql_gives_true_types_and_cannot_write(office, here, tmp_path):
    office.add()
    office.run()
    query = "SELECT start, INTERVAL 2 YEAR AS term, 1.50 AS fee, (SELECT record FROM records) AS r FROM deal"
    assert json.loads(here("sql", query, "--json").out) == [
        {"start": "2026-03-03", "term": "2 years", "fee": 1.5, "r": office.record()}
    ]
    assert "facts" in here("sql", "SHOW TABLES").out
    for refused in ("DELETE FROM facts", f"COPY facts TO '{tmp_path}/out.csv'", "SELECT nothing FROM facts"):
        assert here("sql", refused).code == 2


def test_pin_shows_in_state_until_it_is_unpinned(here):
    assert here("pin", "Dates are day first.", "--field", "effective_date").out.startswith("Pinned 1:")
    assert "1: Dates are day first. (field effective_date)" in here("state").out
    assert here("unpin", "1").code == 0
    assert json.loads(here("state", "--json").out)["conventions"] == []
    assert [here("unpin", "1").code, here("pin", "x", "--field", "typo").code, here("pin", " ").code] == [
        2,
        2,
        2,
    ]
