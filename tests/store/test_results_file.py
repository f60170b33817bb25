import stat
import subprocess
import sys

import duckdb
import pytest

from clausebook import UsageError
from clausebook.process_pool import ProcessPool
from clausebook.store.database import Database
from clausebook.store.migrations import FORMAT_VERSION
from clausebook.store.public.query import Caps, select
from tests.office import FIELDS, faithful
from tests.scripted import said

pytestmark = pytest.mark.long

DESIGNED = {
    "documents": "path name sha256 pages status reason text",
    "records": "path name schema status reason stale record",
    "facts": "path name schema field pointer value state quote page clause char_start char_end confidence origin",
}


def holding(path, mode):
    """An SQL client that has been left open."""
    code = (
        f"import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only={mode}); print('open', flush=True)\n"
        "while sql := input(): c.execute(sql); print('done', flush=True)"
    )
    client = subprocess.Popen(
        [sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert client.stdout.readline().strip() == b"open"
    return client


@pytest.mark.parametrize("read_only", [True, False])
def test_client_left_open_never_blocks_a_run(office, read_only):
    office.add()
    office.run()
    client = holding(office.workspace.results, read_only)
    try:
        office.add("b.txt", law="Nevada")
        assert office.run().done == 2
        assert office.sql("SELECT law FROM deal") == [("Oregon",), ("Nevada",)]
    finally:
        client.communicate(b"\n")


def tell(client, sql):
    client.stdin.write(sql.encode() + b"\n")
    client.stdin.flush()
    assert client.stdout.readline().strip() == b"done"


def test_commands_work_while_a_client_has_the_file_locked_and_leave_it_alone(office, cli, tmp_path):
    office.add()
    office.run()
    at, client = ("--workspace", office.workspace.folder), holding(office.workspace.results, False)
    try:
        tell(client, "CREATE TABLE mine AS SELECT 1; DELETE FROM deal")
        assert cli("sql", "SELECT law FROM deal", "--csv", *at).out == "law\nOregon\n"
        with ProcessPool(1) as workers:  # As MCP asks.
            assert select(workers, office.workspace, "SELECT law FROM deal", 0, Caps(60)) == [
                {"law": "Oregon"}
            ]
        tell(client, "CHECKPOINT")
        assert cli("export", tmp_path / "out.csv", *at).code == 0
        assert "Oregon" in (tmp_path / "out.csv").read_text()
    finally:
        client.communicate(b"\n")
    with duckdb.connect(office.workspace.results) as again:
        assert again.sql("FROM mine").fetchall() == [(1,)]
    assert cli("correct", "a.txt", "law", "Ohio", *at).code == 0
    assert office.sql("SELECT law FROM deal") == [("Ohio",)]
    assert not (office.workspace.private / "copy.duckdb").exists()


def test_log_of_a_client_that_holds_an_earlier_file_is_not_replayed(office):
    office.add()
    office.run()
    client = holding(office.workspace.results, False)
    try:
        office.add("b.txt", law="Nevada")
        office.run()
        tell(client, "DELETE FROM deal")
    finally:
        client.kill()
        client.communicate()
    assert office.workspace.results.with_suffix(".duckdb.wal").exists()
    assert office.sql("SELECT law FROM deal") == [("Oregon",), ("Nevada",)]


def test_results_hold_the_public_tables_alone_with_comments_for_duckdb_1(office):
    office.add()
    office.run()
    columns = office.sql("SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal")
    for table, names in DESIGNED.items():
        assert {(table, name) for name in names.split()} <= {row[:2] for row in columns}
    assert all(comment for *_, comment in columns)
    assert not {"findings", "replies"} & {row[0] for row in columns}
    ((tags,),) = office.sql("SELECT tags FROM duckdb_databases() WHERE database_name = 'results'")
    assert tags["storage_version"] == "v1.0.0+"
    assert stat.S_IMODE(office.workspace.folder.stat().st_mode) == 0o700


def test_quote_is_its_slice_in_code_points_with_its_clause(office):
    office.add(supplier="𠮷野家 😀 Ltd")
    office.run()
    rows = office.sql("SELECT quote, text, char_start, char_end FROM facts JOIN documents USING (path)")
    assert len(rows) == 3
    assert all(quote == text[start:end] for quote, text, start, end in rows)
    assert office.facts("law", "clause, page") == [("3", None)]


def test_field_names_and_descriptions_stay_text_in_sql(office, model):
    odd = "a/b\"; DROP TABLE facts; --'"
    office.add()
    office.define(
        {odd: {"type": "string", "description": "it's '; --"}, "Law": FIELDS["law"], "law": FIELDS["law"]}
    )
    model.script = lambda asked: faithful(asked) | {odd: said("Oregon", "laws of Oregon")}
    office.run()
    assert office.sql("SELECT * EXCLUDE (path, unresolved_fields) FROM deal") == [
        ("a.txt", "Oregon", None, "Oregon", "done")
    ]


@pytest.mark.parametrize(
    ("value", "interval"), [("P1Y6M", "18 months"), ("P2W", "14 days"), ("PT48H", "48 hours")]
)
def test_duration_becomes_an_interval(office, model, value, interval):
    office.add(text=f"The term is {interval}.")
    office.define({"term": {"type": "string", "format": "duration"}})
    model.script = lambda asked: {"term": said(value, interval)}
    office.run()
    assert office.sql("SELECT term = ?::INTERVAL FROM deal", interval) == [(True,)]


def test_schema_cannot_take_the_name_of_a_public_table(office):
    office.add()
    with pytest.raises(UsageError, match="table facts"):
        office.run(schema=office.schema.rename(office.schema.with_name("facts.json")))


def test_workspace_from_a_newer_version_is_refused_untouched(office):
    office.add()
    office.run()
    with duckdb.connect(office.workspace.database) as connection:
        connection.execute("INSERT INTO format VALUES (?)", [FORMAT_VERSION + 1])
    with pytest.raises(UsageError, match="newer Clausebook"):
        office.run()
    assert office.sql("SELECT count(*) FROM runs") == [(1,)]


def test_another_process_gets_its_turn_while_this_one_is_busy(office):
    office.workspace.create()
    pin = [sys.executable, "-m", "clausebook", "pin", "Be exact.", "--workspace", office.workspace.folder]
    with Database(office.workspace) as database, subprocess.Popen(pin, stdout=subprocess.DEVNULL) as other:
        while other.poll() is None:
            with database.transaction() as tx:
                tx.value("SELECT count(*) FROM runs")
    assert office.sql("SELECT text FROM conventions") == [("Be exact.",)]


def test_transaction_that_raises_leaves_nothing(office):
    def half_done(database):
        with database.transaction() as tx:
            tx.run("INSERT INTO texts VALUES ('a', 'b')")
            raise KeyError

    office.workspace.create()
    with Database(office.workspace) as database:
        with pytest.raises(KeyError):
            half_done(database)
        with database.transaction() as tx:
            assert tx.value("SELECT count(*) FROM texts") == 0


def test_rerun_with_nothing_to_do_adds_its_row_and_a_file_that_was_written_to_is_made_afresh(office):
    office.add()
    office.run()
    facts = office.sql("FROM facts")
    office.run()
    assert (office.sql("SELECT id, reused FROM runs"), office.sql("FROM facts")) == ([(1, 0), (2, 1)], facts)
    with duckdb.connect(office.workspace.results) as client:
        client.execute("DELETE FROM facts")
    office.run()
    assert office.sql("FROM facts") == facts
