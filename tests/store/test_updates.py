"""Publishing a correction's rows alone gives what publishing everything gives."""

import random
import shutil
from collections import Counter
from contextlib import suppress

import duckdb
import pytest

from clausebook import UsageError
from clausebook.corrections.reviewer import Reviewer
from clausebook.process_pool import ProcessPool, WorkerLostError
from clausebook.settings import load_settings
from clausebook.store.database import Database
from clausebook.store.public import publish
from clausebook.store.public.query import open_results
from clausebook.workspace import Workspace
from tests.office import contract
from tests.store.test_results_file import holding

pytestmark = pytest.mark.long

OFFLINE = {"model": "offline", "schema": "contract"}
TERM = (
    "2.1 The term is two years. It renews automatically for successive one-year terms unless either party "
    "gives 90 days' notice.\n\n2.2 Disputes about the annex are decided under Nevada rules, which prevail.\n\n"
)
AMENDMENT = (
    "AMENDMENT TO SUPPLY AGREEMENT\n\nThis amendment is made on 1 June 2027 between Quillfeather Stores LLC "
    '("Buyer") and {} ("Supplier"). It changes the Supply Agreement dated 3 March 2026.\n'
)
VALUES = {
    "effective_date": ["3 March 2026", "1 May 2028", "null"],
    "title": ["Amendment to Supply Agreement", "Supply Agreement", "Amended and Restated Supply Agreement"],
    "/parties/1/name": ["Alder Ltd", "Beech Ltd", "Cedar Ltd"],
    "contract_kind": ["amendment", "nda"],
    "term": ["three years", "null"],
    "governing_law": ["Nevada"],
}


@pytest.fixture
def reviewer(office, monkeypatch):
    """Its workspace is small, but is published as a large one is."""
    monkeypatch.setattr(publish, "FEW_CONTRACTS", 0)
    for name in ("Alder", "Beech", "Cedar"):
        text = contract(f"{name} Ltd", more=TERM).replace(" (fictional)", "\n\n(fictional)")
        office.add(f"{name}.txt", text)
    for name in ("Alder", "Beech"):
        office.add(f"{name}-amendment.txt", AMENDMENT.format(f"{name} Ltd"))
    office.run(**OFFLINE)
    with Database(office.workspace) as database, ProcessPool(1) as pool:
        yield Reviewer(database, load_settings(**office.settings | OFFLINE), "ida", pool)


def tables(workspace):
    with open_results(workspace) as results:
        listed = "SELECT table_schema || '.' || table_name FROM information_schema.tables"
        names = [name for (name,) in results.execute(listed).fetchall()]
        found = {
            name: Counter(results.execute(f"SELECT t::VARCHAR FROM {name} t").fetchall()) for name in names
        }
        comments = "SELECT table_name, column_name, data_type, comment FROM duckdb_columns() ORDER BY ALL"
        return found | {"comments": results.execute(comments).fetchall()}


def published_afresh(office):
    copy = Workspace(office.folder.with_name("copy"))
    shutil.rmtree(copy.folder, ignore_errors=True)
    copy.create()
    shutil.copy(office.workspace.database, copy.database)
    return tables(copy)


def forbid_whole_publication(patch):
    patch.setattr(publish, "_make_afresh", lambda *_: pytest.fail("It published everything."))


def law(office):
    return office.sql("SELECT governing_law FROM contract WHERE name = 'Alder.txt'")[0][0]


def steps(chance, files):
    """First those that move a link in each way, then any."""
    yield "correct", "Cedar.txt", "/parties/1/name", "Alder Ltd"
    yield "correct", "Alder.txt", "effective_date", "1 May 2028"
    yield "correct", "Beech-amendment.txt", "/parties/1/name", "Alder Ltd"
    yield "correct", "Alder-amendment.txt", "contract_kind", "nda"
    yield "undo", "Cedar.txt", "parties", None
    for _ in range(8):
        file, field = chance.choice(files), chance.choice([*VALUES])
        yield chance.choice(["correct", "correct", "confirm"]), file, field, chance.choice(VALUES[field])
        if chance.random() < 0.3:
            yield "undo", file, field, None


def test_every_table_is_as_after_a_whole_publication(office, reviewer, monkeypatch):
    seen = []
    for action, file, field, value in steps(
        random.Random(3), sorted(f.name for f in office.folder.iterdir())
    ):
        with monkeypatch.context() as patch, suppress(UsageError):
            forbid_whole_publication(patch)
            getattr(reviewer, action)(file, field, *[value] * (action == "correct"))
        seen.append(tables(office.workspace))
        assert seen[-1] == published_afresh(office), (action, file, field)
    for name in ("amendments", "deadlines", "review_queue", "fact_history", "changes"):
        assert len({frozenset(each[f"main.{name}"]) for each in seen}) > 4, name


def test_correction_that_was_not_published_is_published_by_the_next_reader(office, reviewer, monkeypatch):
    monkeypatch.setattr("clausebook.corrections.reviewer.publish_changes", lambda _: None)
    monkeypatch.setattr("clausebook.corrections.reviewer.follow_bases", lambda *_: None)
    forbid_whole_publication(monkeypatch)
    before = office.workspace.results.stat().st_ino
    reviewer.correct("Alder.txt", "governing_law", "Nevada")
    assert office.workspace.results.stat().st_ino == before
    assert law(office) == "Nevada"


@pytest.mark.parametrize("read_only", [True, False])
def test_client_in_another_process_never_blocks_corrections(office, reviewer, read_only):
    client = holding(office.workspace.results, read_only)
    try:
        for value in ("Utah", "Iowa", "Ohio"):
            reviewer.correct("Alder.txt", "governing_law", value)
            assert law(office) == value
    finally:
        client.communicate(b"\n")


def test_file_that_someone_has_open_is_never_written_to(office, reviewer):
    with office.workspace.results.open("rb") as opened:
        before = opened.read()
        for value in ("Utah", "Iowa", "Ohio"):
            reviewer.correct("Alder.txt", "governing_law", value)
        opened.seek(0)
        assert opened.read() == before
    assert law(office) == "Ohio"


def test_what_a_client_wrote_does_not_come_back(office, reviewer):
    with duckdb.connect(office.workspace.results) as client:
        client.execute("DELETE FROM facts")
    for value in ("Utah", "Iowa"):
        reviewer.correct("Alder.txt", "governing_law", value)
        assert tables(office.workspace) == published_afresh(office)


def test_lost_worker_keeps_the_correction_and_holds_back_what_the_rules_derived(
    office, reviewer, monkeypatch
):
    def lost(*_, **__):
        raise WorkerLostError("crashed")

    expiry = "SELECT status, term::VARCHAR, expiry_date::VARCHAR FROM contract WHERE name = 'Alder.txt'"
    with monkeypatch.context() as patch:
        patch.setattr(ProcessPool, "call", lost)
        reviewer.correct("Alder.txt", "term", "three years")
    assert office.sql(expiry) == [("needs_review", "3 years", None)]
    office.run(**OFFLINE)
    assert office.sql(expiry)[0][2].startswith("2029-03")


def test_correction_made_while_another_is_being_worked_out_is_not_lost(office, reviewer, monkeypatch):
    call = ProcessPool.call

    def after_another_person(*arguments, **options):
        monkeypatch.setattr(ProcessPool, "call", call)
        with Database(office.workspace) as database:
            Reviewer(database, load_settings(**office.settings)).correct("Alder.txt", "term", "three years")
        return call(*arguments, **options)

    monkeypatch.setattr(ProcessPool, "call", after_another_person)
    reviewer.correct("Alder.txt", "governing_law", "Nevada")
    assert (law(office), office.record("Alder.txt")["term"]) == ("Nevada", "P3Y")
