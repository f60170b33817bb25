"""The workspace that release 0.1.0 stored, and the command line that opens it."""

import errno
import io
import json
import runpy
import tarfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import duckdb

from tests.scripted import ScriptedModel

ARCHIVE = Path(__file__).with_name("workspace.tar.xz")
MADE_IN = Path("/var/tmp/clausebook-release")
PORT = 23917
"""A paid result is keyed by its model's address. The system hands out no port this low by itself."""


def unpack(root):
    """As if the release had run in `root`. It stores absolute paths."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(root, filter="data")
    for file in root.rglob("*.duckdb"):
        with duckdb.connect(file) as database:
            columns = database.sql(
                "SELECT schema_name, table_name, column_name FROM duckdb_columns() SEMI JOIN duckdb_tables() "
                "USING (table_oid) WHERE data_type = 'VARCHAR' AND regexp_matches(column_name, 'path|folder')"
            ).fetchall()
            for schema, table, column in columns:
                moved = f'UPDATE {schema}."{table}" SET {column} = replace({column}, ?, ?)'
                database.execute(moved, [str(MADE_IN), str(root)])
    return Installation(root)


def model_at_the_stored_address(script):
    """Waits its turn if another test process has the port."""
    deadline = time.monotonic() + 120
    while True:
        try:
            return ScriptedModel(script, PORT)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def model_flags(model):
    return "--model=openai/scripted", f"--api-base={model.url}", "--context-window=32000"


def clausebook(*arguments, code=0):
    """What `python -m clausebook` prints, run in this process."""
    out, err, ended = io.StringIO(), io.StringIO(), 0
    with patch("sys.argv", ["clausebook", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            runpy.run_module("clausebook", run_name="__main__")
        except SystemExit as exit_:
            ended = exit_.code or 0
    assert ended == code, f"clausebook {arguments} ended with {ended}:\n{out.getvalue()}{err.getvalue()}"
    return out.getvalue()


class Installation:
    """A workspace beside two folders of contracts: one that the rules read, and one that a model read."""

    def __init__(self, root):
        self.root, self.workspace = root, root / "workspace"
        self.offline, self.paid, self.own_schema = root / "offline", root / "paid", root / "deal.json"

    def __call__(self, *arguments, code=0):
        return clausebook(*arguments, f"--workspace={self.workspace}", code=code)

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code))

    def sql(self, query):
        return [list(row.values()) for row in self.json("sql", query)]

    def results(self):
        """Every record and fact."""
        facts = "pointer, value, state, quote, page, clause, char_start, char_end, confidence, origin"
        return {
            "records": self.sql("SELECT name, schema, status, record FROM records ORDER BY name, schema"),
            "facts": self.sql(f"SELECT name, schema, {facts} FROM facts ORDER BY ALL"),
        }
