"""`clausebook drop` leaves no row and no word of a contract in any file of the workspace."""

import json
import zipfile
from dataclasses import asdict

import duckdb
import pytest

from clausebook.assistant.state_block import ConversationState
from clausebook.memory import Memory
from clausebook.search.clauses import ClauseSearch
from clausebook.search.faiss_index import VectorFile
from clausebook.store import conversations
from clausebook.store.conversations import Turn
from clausebook.store.database import Database
from tests.memory.concepts import Concepts
from tests.office import contract

pytestmark = pytest.mark.long

SECRET = "Zanzibarite"
CLAUSE = f"The {SECRET} crystals are weighed by night in the cellar of the old mill."


def traces(workspace, word=SECRET):
    """Where the word is: in a file's bytes, or in a table, since DuckDB compresses some text."""
    found = []
    for file in (each for each in workspace.folder.rglob("*") if each.is_file()):
        found += [file.name] * (word.encode() in file.read_bytes())
        if file.suffix == ".duckdb":
            with duckdb.connect() as connection:
                connection.execute(f"ATTACH '{file}' AS f (READ_ONLY)")
                for table in connection.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall():
                    rows = connection.sql(f"SELECT t::VARCHAR FROM f.{'.'.join(table)} t").fetchall()
                    found += [f"{file.name} {table[1]}"] * (word in str(rows))
    return found


def vectors(workspace):
    file = VectorFile(workspace.private / "clauses.faiss", None)
    file.refresh()
    return len(file.keys)


@pytest.fixture
def run(office, cli):
    return lambda *words: cli(*words, "--workspace", office.workspace.folder)


def test_dropped_folder_leaves_nothing_and_the_rest_stays_paid_for(office, run, tmp_path):
    office.add("kept.txt")
    office.run()
    with Database(office.workspace) as database:
        ClauseSearch(database, Concepts()).index()
    vectors_before = vectors(office.workspace)
    office.add("secret/a.txt", supplier=f"{SECRET} Draft Ltd")
    with zipfile.ZipFile(office.folder / "secret" / "mail.zip", "w") as archive:
        archive.writestr("b.txt", contract(f"{SECRET} Inner Ltd"))
    office.run()
    secret = office.add("secret/a.txt", supplier=f"{SECRET} Ltd", more=f"{CLAUSE}\n\n")
    office.run()
    run("correct", "a.txt", "supplier", f"{SECRET} crystals")
    run("correct", "a.txt", "law", "Ohio")
    (labels := tmp_path / "labels.jsonl").write_text(
        json.dumps({"file": str(secret), "expected": {"law": "Ohio"}})
    )
    flags = [flag for flag in office.command("evaluate")[5:] if "workspace" not in flag]
    assert run("evaluate", labels, *flags).code == 0
    with Database(office.workspace) as database:
        ClauseSearch(database, Concepts()).index()
        Memory(database).add(f"It says: {CLAUSE}", source="contract", author="person")
        Memory(database).add("Birchwood invoices monthly.", source="user", author="person")
        with database.transaction() as tx:
            conversations.save_state(tx, "talk", asdict(ConversationState().knowing({"clause": CLAUSE})), 0)
            conversations.add_turn(tx, "talk", Turn(1, "What is weighed?", f'"{CLAUSE}"'))
    for cache in ("pages/0.json", "unpacked/0/b.txt", "model_outputs/0.npz"):
        (office.workspace.private / cache).parent.mkdir(parents=True, exist_ok=True)
        (office.workspace.private / cache).write_text(SECRET)
    assert {"store.duckdb texts", "results.duckdb facts", "store.duckdb memories"} <= {
        *traces(office.workspace)
    }
    assert office.sql("SELECT status FROM records WHERE name = 'kept.txt'") == [("needs_review",)]
    assert vectors(office.workspace) > vectors_before
    spent = office.sql("SELECT calls, prompt_tokens FROM runs")

    dropped = run("drop", office.folder / "secret", "--yes")

    assert "Dropped 3 files and 2 corrections." in dropped.out
    assert traces(office.workspace) == traces(office.workspace, "a.txt") == []
    assert vectors(office.workspace) == vectors_before
    assert office.sql("SELECT name, status FROM records") == [("kept.txt", "done")]
    assert office.sql("SELECT calls, prompt_tokens FROM runs") == spent
    assert "invoices monthly" in run("memory", "list").out
    assert secret.exists()
    assert office.run(folder=office.folder / "kept.txt").calls == 0


def test_a_copy_keeps_the_text_and_its_correction_but_an_earlier_name_does_not(office, run):
    office.add("first.txt", supplier=f"{SECRET} Ltd")
    office.add("copy.txt", supplier=f"{SECRET} Ltd")
    office.run()
    run("correct", "first.txt", "law", "Ohio")
    assert "The same text is kept for 1 other file" in run("drop", "first.txt", "--yes").out
    assert office.sql("SELECT name, law FROM deal") == [("copy.txt", "Ohio")]
    (office.folder / "first.txt").unlink()
    (office.folder / "copy.txt").rename(office.folder / "renamed.txt")
    office.run()
    assert "Dropped 2 files and 1 correction." in run("drop", "renamed.txt", "--yes").out
    assert traces(office.workspace) == []


def test_nothing_goes_unasked_or_by_a_wrong_name_and_a_drop_cut_short_is_finished(office, run, monkeypatch):
    office.add(supplier=f"{SECRET} Ltd")
    office.run()
    assert "Add --yes" in run("drop", "a.txt").err
    assert "has nothing at" in run("drop", str(office.folder)[:-1], "--yes").err
    assert office.sql("SELECT count(*) FROM records") == [(1,)]

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("clausebook.pipeline.drop.drop_unused_vectors", interrupt)
        ended = run("drop", "a.txt", "--yes")
    assert (ended.code, ended.err) == (130, "Interrupted.\n")
    assert traces(office.workspace)
    assert "Finished" in run("drop", "a.txt", "--yes").out
    assert traces(office.workspace) == []
