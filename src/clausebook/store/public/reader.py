"""What the queue, the report and the exports read from `results.duckdb`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import duckdb

from clausebook.errors import UsageError
from clausebook.facts import Json
from clausebook.store.public.columns import identifier, literal
from clausebook.store.public.query import Rows, open_results, plain_rows, with_intervals_as_text
from clausebook.workspace import Workspace

SHEETS = ("contracts", "obligations", "risks", "deadlines", "evidence")
_OPENING = 600
_OF_THE_RECORD = "status, unresolved_fields"


class Published:
    """One schema's results. A run that publishes meanwhile does not change what this sees."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: str | None, today: date) -> None:
        self._connection = connection
        self.today = today
        self.schema = _choose_schema(connection, schema)
        self._ours = f"schema = {literal(self.schema)}"

    def fields(self) -> dict[str, str | None]:
        """In the schema's order, with their descriptions."""
        return dict(
            self._rows(f"SELECT field, description FROM internal.fields WHERE {self._ours} ORDER BY rowid")
        )

    def sheet_fields(self) -> list[str]:
        """Those that the contracts sheet has columns for."""
        return [field for field in self.fields() if field not in self._exported_apart()]

    def exported_tables(self) -> list[str]:
        """The workbook keeps to `SHEETS`. A CSV or Parquet file may hold the duties instead."""
        return [*SHEETS, *self._exported_apart()]

    def sheet(self, name: str) -> tuple[Sequence[str], Iterator[tuple[Any, ...]]]:
        relation = self._sheet(name)
        return relation.columns, plain_rows(relation)

    def members(self, name: str) -> dict[str, list[str]]:
        """For each of a sheet's columns, its members if it is an object."""
        sheet = self._sheet(name)
        return {
            column: [member for member, _ in kind.children] if kind.id == "struct" else []
            for column, kind in zip(sheet.columns, sheet.types, strict=True)
        }

    def write_parquet(self, name: str, file: Path) -> int:
        sheet = self._sheet(name)
        try:
            with_intervals_as_text(sheet).write_parquet(str(file), use_tmp_file=False)
        except duckdb.IOException as error:
            raise OSError(str(error)) from None
        return int(sheet.count("*").fetchall()[0][0])

    def records(self) -> Iterator[dict[str, Json]]:
        sql = f"SELECT path, name, {_OF_THE_RECORD}, stale, record FROM records WHERE {self._ours} ORDER BY path"
        relation = self._connection.sql(sql)
        return (dict(zip(relation.columns, row, strict=True)) for row in plain_rows(relation))

    def without_a_record(self) -> int:
        return int(self._rows(f"SELECT count(*) FROM records WHERE {self._ours} AND record IS NULL")[0][0])

    def doubts(self) -> dict[tuple[str, str], str]:
        """The state of each field that is unresolved, blank or redacted, by path and field."""
        sql = (
            f"SELECT path, field, min(state) FROM facts WHERE {self._ours} "
            "AND state IN ('blank', 'redacted', 'conflicting', 'failed', 'unverified') GROUP BY ALL"
        )
        return {(path, field): state for path, field, state in self._rows(sql)}

    def paths_with_facts(self) -> set[str]:
        return {path for (path,) in self._rows(f"SELECT DISTINCT path FROM facts WHERE {self._ours}")}

    def deadlines(self) -> list[dict[str, Any]]:
        return self._dicts(
            f"SELECT d.*, sha256 FROM deadlines_on('{self.today}') d JOIN documents USING (path) "
            f"WHERE {self._ours} ORDER BY due_date NULLS LAST, path, kind"
        )

    def _sheet(self, name: str) -> duckdb.DuckDBPyRelation:
        records = f"(SELECT path, {_OF_THE_RECORD}, stale, reason FROM records WHERE {self._ours})"
        if name == "contracts":
            own = {row[0].lower() for row in self._rows(f"DESCRIBE {identifier(self.schema)}")}
            more = ", ".join(f"r.{c} AS {'record_' * (c in own)}{c}" for c in ("stale", "reason"))
            left_out = ", ".join(["path, name", _OF_THE_RECORD, *self._exported_apart()])
            return self._connection.sql(
                f"SELECT t.name, t.status, t.unresolved_fields, t.* EXCLUDE ({left_out}), {more}, "
                f"t.path FROM {identifier(self.schema)} t JOIN {records} r USING (path) ORDER BY t.path"
            )
        source, left_out, order = {
            "obligations": ("obligations", "status", "t.path, t.rowid"),
            "duties": ("duties", "status", "t.path, t.rowid"),
            "risks": (self._risks(), "status, rowid, side", "t.path, t.rowid"),
            "deadlines": (f"deadlines_on('{self.today}')", "status", "due_date NULLS LAST, t.path, kind"),
            "evidence": ("facts", "position", "t.path, position"),
        }[name]
        # Programs may read columns by place, so those that a release added come last.
        added = {"risks": ", against, none_found", "deadlines": ", source_path, about"}.get(name, "")
        return self._connection.sql(
            f"SELECT t.* EXCLUDE (path, schema, {left_out}{added}), r.status, r.unresolved_fields, t.path{added} "
            f"FROM {source} t JOIN {records} r USING (path) WHERE {self._ours} ORDER BY {order}"
        )

    def _risks(self) -> str:
        """A file that release 0.1.0 published lacks two columns, until the next run."""
        if "against" in self._connection.table("risks").columns:
            return "(SELECT *, rowid FROM risks)"
        return "(SELECT *, rowid, NULL::VARCHAR[] AS against, quote IS NULL AS none_found, NULL AS side FROM risks)"

    def _exported_apart(self) -> list[str]:
        """All the duties of a contract are too long for a cell. A user's own field of that name stays one."""
        sql = "SELECT 1 FROM duckdb_columns() WHERE table_name = ? AND column_name = ? AND data_type LIKE ?"
        has = self._connection.execute(sql, [self.schema, "duties", "STRUCT(party %importance %"]).fetchall()
        return ["duties"] if has and self.schema != "duties" else []

    def _rows(self, sql: str) -> list[Any]:
        return self._connection.execute(sql).fetchall()

    def _dicts(self, sql: str) -> list[dict[str, Any]]:
        relation = self._connection.sql(sql)
        return Rows(relation.columns, relation.fetchall()).as_dicts()


@contextmanager
def published(workspace: Workspace, schema: str | None, today: date | None = None) -> Iterator[Published]:
    with open_results(workspace, writes_files=True) as connection:
        yield Published(connection, schema, today or date.today())


def review_queue(workspace: Workspace, schema: str | None = None) -> list[dict[str, Json]]:
    with open_results(workspace) as connection:
        chosen = f"WHERE schema = {literal(_choose_schema(connection, schema))}" if schema else ""
        relation = connection.sql(f"FROM review_queue {chosen} ORDER BY rank")
        return Rows(relation.columns, list(plain_rows(relation))).as_dicts()


def weak_values(workspace: Workspace, schema: str, fields: Sequence[str]) -> int:
    """How many values of these fields are in the queue for their low confidence."""
    sql = "SELECT count(*) FROM review_queue WHERE problem = 'low_confidence' AND schema = ? AND field IN ?"
    with open_results(workspace) as connection:
        return int(connection.execute(sql, [schema, [*fields]]).fetchall()[0][0])


def text_of(workspace: Workspace, path: str) -> str:
    with open_results(workspace) as connection:
        row = connection.execute("SELECT text FROM documents WHERE path = ?", [path]).fetchone()
        return str(row[0] or "") if row else ""


def openings(workspace: Workspace, paths: Sequence[str]) -> dict[str, str]:
    if not paths:
        return {}
    with open_results(workspace) as connection:
        sql = f"SELECT path, left(text, {_OPENING}) FROM documents WHERE list_contains(?, path)"
        return dict(connection.execute(sql, [paths]).fetchall())


def _choose_schema(connection: duckdb.DuckDBPyConnection, wanted: str | None) -> str:
    """By default `contract`, or else the one that was run last."""
    sql = "SELECT schema FROM runs GROUP BY 1 ORDER BY schema <> 'contract', schema = 'added_columns', max(id) DESC"
    known: list[str] = [name for (name,) in connection.execute(sql).fetchall()]
    if not known:
        raise UsageError("This workspace has no results yet. Start with `clausebook run FOLDER`.")
    for name in (wanted, Path(wanted).stem) if wanted else known:
        if name in known:
            return name
    raise UsageError(f"Nothing has been run under the schema {wanted}. Use one of: {', '.join(known)}.")
