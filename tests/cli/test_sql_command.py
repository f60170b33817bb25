import csv
import io
import json
import re
import unicodedata

import pytest

from tests.export.archives import ESCAPES, FORMULA, ROOT, awkward, samples

pytestmark = pytest.mark.long

QUERIES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "results.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def sql(cli):
    def run(office, *arguments):
        ran = cli("sql", "--workspace", office.workspace.folder, *arguments)
        assert (ran.code, ran.err) == (0, "")
        return ran.out

    return run


def test_chinese_is_aligned(sql):
    def width(text):
        return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)

    _, _, *rows = sql(samples(), "SELECT party_b, '|' FROM contract").splitlines()
    assert any("公司" in row for row in rows)
    assert len({width(row) for row in rows}) == 1


@pytest.mark.parametrize("flags", [[], ["--csv"], ["--json"]])
def test_file_name_cannot_drive_the_terminal(sql, flags):
    out = sql(awkward(), "SELECT name, [name], {'in': name} FROM documents", *flags)
    assert "evil.txt" in out
    assert not set(out) & set("\x1b\x07\u202e")


def test_json_is_exact_and_csv_holds_no_formula(sql):
    query = "SELECT name, note, -1 AS number FROM deal"
    assert ESCAPES in [row["name"] for row in json.loads(sql(awkward(), query, "--json"))]
    assert ["'=1+1.txt", "'" + FORMULA, "-1"] in csv.reader(io.StringIO(sql(awkward(), query, "--csv")))


def test_columns_of_one_name_are_both_kept(sql):
    assert json.loads(sql(samples(), "SELECT 1 AS a, 2 AS a", "--json")) == [{"a": 1, "a_1": 2}]


@pytest.mark.parametrize("query", QUERIES, ids=lambda query: query.splitlines()[0])
def test_query_in_the_manual_runs(sql, query):
    sql(samples(), "--", query)
    # So that there is an answer on whatever day the test runs, and after one run.
    query = query.replace("FROM deadlines", "FROM deadlines_on('2027-10-01')").replace("(1, 2)", "(0, 1)")
    assert json.loads(sql(samples(), "--json", "--", query))


def test_manual_names_every_table(sql):
    manual = (ROOT / "docs" / "results.md").read_text("utf-8")
    tables = [row["name"] for row in json.loads(sql(samples(), "SHOW TABLES", "--json"))]
    assert [name for name in tables if f"`{name}`" not in manual] == []
    assert len(QUERIES) >= 10
