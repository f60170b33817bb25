import json
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from clausebook.store.database import Database, StoreError
from clausebook.store.public.publish import publish
from clausebook.store.public.results_file import sources
from tests.export.archives import awkward, samples


def test_schema_table_has_true_types():
    columns = "effective_date, term = INTERVAL 2 YEAR, contract_value.amount, parties[2].role, risks[1].rule"
    ((*typed, rule),) = samples().sql(f"SELECT {columns} FROM contract WHERE name LIKE 'master%.pdf'")
    assert typed == [date(2026, 3, 1), True, Decimal(2_160_000), "Provider"]
    assert (rule,) in samples().sql("SELECT rule FROM risks WHERE name LIKE 'master%.pdf'")


def test_obligations_and_risks_have_a_row_for_each_item():
    counted = samples().sql("SELECT (SELECT count(quote) FROM obligations), (SELECT count(*) FROM risks)")
    assert counted == samples().sql("SELECT sum(len(obligations)), sum(len(risks)) FROM contract")
    assert all(counted[0])


def test_stored_queries_have_no_with_clause_which_duckdb_1_4_cannot_read():
    stored = samples().sql(
        "SELECT sql FROM duckdb_views() WHERE NOT internal "
        "UNION ALL SELECT macro_definition FROM duckdb_functions() WHERE database_name = 'results'"
    )
    assert ["WITH " in sql for (sql,) in stored] == [False] * 8


def test_stamp_covers_every_module_that_publishing_imports():
    code = (
        "import sys, clausebook.store.public.publish; "
        "[print(each.__file__) for name, each in sys.modules.items() if name.startswith('clausebook.')]"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    files = {Path(file).resolve() for file in loaded}
    assert len(files) > 20
    assert files <= set(sources())


def test_history_says_what_changed_between_runs_and_why(office, cli):
    def changes(source):
        rows = office.sql(f"SELECT name, field, old_value, new_value, cause FROM {source}")
        return [(n, f, old and json.loads(old), new and json.loads(new), why) for n, f, old, new, why in rows]

    office.add()
    office.run()
    office.add(law="Nevada")
    office.add("b.txt")
    office.run()
    cli("correct", "a.txt", "law", "Ohio", "--workspace", office.workspace.folder)
    office.run()

    assert changes("changes_between(1, 2)") == [
        ("a.txt", "law", "Oregon", "Nevada", "edited file"),
        ("b.txt", None, None, None, "new file"),
    ]
    assert changes("changes_between(2, 3)") == [("a.txt", "law", "Nevada", "Ohio", "person")]
    assert changes("changes_between(1, 3)")[0][2:4] == ("Oregon", "Ohio")
    assert office.sql(
        "SELECT quote FROM fact_history WHERE name = 'a.txt' AND field = 'law' ORDER BY run_id"
    ) == [
        ("the laws of Oregon.",),
        ("the laws of Nevada.",),
    ]


def test_publishing_asks_for_more_memory_when_it_must_and_else_keeps_the_earlier_file(monkeypatch):
    office = awkward()
    before = office.workspace.results.stat().st_ino
    with Database(office.workspace) as database:
        monkeypatch.setattr("clausebook.store.public.publish.MEMORY_LIMITS", (1,))
        with pytest.raises(StoreError, match="not enough memory"):
            publish(database)
        assert office.workspace.results.stat().st_ino == before

        monkeypatch.setattr("clausebook.store.public.publish.MEMORY_LIMITS", (1, 2, 4, 8, 16, 32, 384))
        publish(database)
    assert office.workspace.results.stat().st_ino != before
    assert office.sql("SELECT count(*) FROM records") == [(8,)]
