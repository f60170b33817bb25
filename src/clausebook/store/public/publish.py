"""Publishes the public tables as `results.duckdb`: all of them, or only the rows that are out of date.

The file lists the version of each contract's rows and of each workspace-wide table. To update it, the private
rows of the contracts whose version has changed are copied into memory, under the names of the private tables,
and each public table's one SELECT is run on that copy. So a new table needs no code for updates.
"""

import re
from collections.abc import Callable, Sequence

import duckdb

from clausebook.digest import digest
from clausebook.store.database import CONFIG, Database, StoreError, Transaction, among, utc_now
from clausebook.store.public import deadlines, families, in_force, members, risks
from clausebook.store.public.columns import Table, identifier, literal
from clausebook.store.public.results_file import ResultsFile, code_version
from clausebook.store.public.review_queue import DOUBTS, REVIEW_QUEUE
from clausebook.store.public.schema_table import table_for
from clausebook.store.public.tables import CURRENT_RECORDS, MACROS, PARTLY_READ, TABLES
from clausebook.store.results import StoredSchema, stored_schemas

MEMORY_LIMITS = (384, 1536, 6144, 24576)
"""In megabytes, tried in turn. DuckDB takes 2,048 rows at a time, so very long texts need more than the first."""
FEW_CONTRACTS = 50
"""A smaller workspace is always published whole, which is about as quick and keeps its rows in order."""

_MOST_CHANGED = 1000
_OUT_OF_MEMORY = re.compile(r"failed to (?:pin|allocate)|could not allocate")
_STORED = (*TABLES, DOUBTS, members.MEMBERS, risks.AS_READ)
_VIEWS = (REVIEW_QUEUE, deadlines.DEADLINES)

# Results, facts, findings and texts are only ever added, and these rows name the ones that count.
_CONTRACT_VERSIONS = """
    SELECT path, hash(f, s.version, by_bytes.version, by_text.version) AS version FROM files f
    LEFT JOIN (SELECT path, sum(hash(s)) AS version FROM shown s GROUP BY 1) s USING (path)
    LEFT JOIN (SELECT sha256, sum(hash(id, undone_at)) AS version FROM corrections GROUP BY 1) by_bytes
        USING (sha256)
    LEFT JOIN (SELECT text_sha, sum(hash(id, undone_at)) AS version FROM corrections GROUP BY 1) by_text
        USING (text_sha)
"""
_VERSIONS = Table.internal(
    "versions", "The version of each contract's published rows.", ("path", "version"), "temp.versions"
)
_CONTRACT_ROWS = {
    "files": ("path", "FROM changed"),
    "shown": ("path", "FROM changed"),
    "results": ("path", "FROM changed"),
    "facts": ("result_id", "SELECT id FROM results"),
    "findings": ("id", "SELECT unnest(finding_ids) FROM shown"),
    "readings": ("sha256", "SELECT sha256 FROM files"),
    "texts": ("text_sha", "SELECT text_sha FROM files"),
    "corrections": ("path", "SELECT path FROM store.corrections"),
    "schemas": ("name", "SELECT name FROM store.schemas"),
    "own_parties": ("name", "SELECT name FROM store.own_parties"),
}
"""The private tables that a per-contract table may read: each one's key, and the keys of the changed contracts."""


def publish(database: Database) -> None:
    """If any contract has changed, the file is made afresh: compact, and with its rows in order."""
    _publish(database, most_changed=0)


def publish_changes(database: Database) -> None:
    """Replaces the rows of the contracts that have changed. The private database is held only to copy them."""
    _publish(database, _MOST_CHANGED)


def publish_afresh(database: Database) -> None:
    """No bytes of an earlier publication remain."""
    _publish(database, most_changed=None)


def make_copy(database: Database) -> None:
    """For our own commands, while a client has `results.duckdb` locked or has written to it."""
    _publish(database, _MOST_CHANGED, ResultsFile.keep_as_copy)


def _publish(
    database: Database, most_changed: int | None, finish: Callable[[ResultsFile], None] = ResultsFile.replace
) -> None:
    """DuckDB would keep the whole archive in memory. Under a limit, it spills into the private folder."""
    file = ResultsFile(database.workspace)
    database.workspace.require_writable()
    with database.explaining_failures(), file.locked():
        for megabytes in MEMORY_LIMITS:
            try:
                _make_draft(megabytes, database, file, most_changed)
                return finish(file)
            except duckdb.Error as error:
                # A commit that runs out of memory says so only in words.
                if not isinstance(error, duckdb.OutOfMemoryException) and not _OUT_OF_MEMORY.search(
                    str(error)
                ):
                    raise
    raise StoreError("There was not enough memory to publish the results. What was committed is kept.")


def _make_draft(megabytes: int, database: Database, file: ResultsFile, most_changed: int | None) -> None:
    config = CONFIG | {"memory_limit": f"{megabytes}MB", "temp_directory": str(file.spill)}
    with duckdb.connect(":memory:", config=config) as connection:
        tx = Transaction(connection, utc_now(), {})
        tx.run("SET enable_progress_bar = false")
        if most_changed is None or not _updated(tx, database, file, most_changed):
            _make_afresh(tx, database, file)
        tx.run("CHECKPOINT draft; DETACH draft")


def _make_afresh(tx: Transaction, database: Database, file: ResultsFile) -> None:
    tx.run("DETACH DATABASE IF EXISTS draft; RESET max_vacuum_tasks")
    file.start_empty()
    _attach_draft(tx, file)
    with database.lent_to(tx):
        file.note_requests()
        schemas = [*stored_schemas(tx).values()]
        tables = [*_tables(schemas), *families.tables(schemas)]
        tx.run(f"CREATE OR REPLACE TEMP TABLE versions AS {_CONTRACT_VERSIONS}")
        _prepare(tx, schemas)
        tx.run("BEGIN; CREATE SCHEMA draft.internal")
        for table in tables:
            _create(tx, "TABLE", table)
        _create(tx, "TABLE", _contents(tx, schemas))
        # Views and macros must name the file's own tables, whatever name it is later opened under.
        tx.run("USE draft")
        for view in (*_VIEWS, *in_force.views(schemas)):
            if all(view.name != schema.name for schema in schemas):
                _create(tx, "VIEW", view)
        for macro in (deadlines.DEADLINES_ON, *in_force.macros(schemas), *MACROS):
            tx.run(f"CREATE MACRO {macro.name}({macro.parameters}) AS TABLE {macro.sql}")
            tx.run(f"COMMENT ON MACRO TABLE {macro.name} IS {literal(macro.comment)}")
        families.work_out_all(tx, schemas)
        tx.run("COMMIT")


def _updated(tx: Transaction, database: Database, file: ResultsFile, most_changed: int) -> bool:
    """False, with nothing done, if the file must be made afresh."""
    if not file.start_from_published():
        return False
    try:
        _attach_draft(tx, file)
        published = dict(tx.rows("FROM draft.internal.contents"))
    except (duckdb.IOException, duckdb.CatalogException):
        return False
    with database.lent_to(tx):
        file.note_requests()
        schemas = [*stored_schemas(tx).values()]
        contents = _contents(tx, schemas)
        outdated = {name for name, version in tx.rows(contents.select) if version != published.get(name)}
        if "layout" in outdated or tx.rows(
            "FROM draft.internal.versions ANTI JOIN files USING (path) LIMIT 1"
        ):
            return False
        tx.run(
            f"CREATE TEMP TABLE versions AS {_CONTRACT_VERSIONS} EXCEPT FROM draft.internal.versions; "
            "CREATE TEMP TABLE changed AS SELECT path FROM temp.versions"
        )
        paths = [path for (path,) in tx.rows("FROM changed")]
        if len(paths) > most_changed or (paths and tx.value("SELECT count(*) FROM files") < FEW_CONTRACTS):
            members.keep_unchanged(tx)
            return False
        whole = [table for table in _STORED if not table.per_contract and table.name in outdated]
        for table in whole:
            tx.run(f"CREATE TEMP TABLE new_{table.name} AS {table.select}")
        tx.run("USE memory")
        if paths:
            _copy_contracts(tx)
    # Merging the new rows' blocks with the old ones would write every table again.
    tx.run("SET max_vacuum_tasks = 0; BEGIN")
    for table in whole:
        _create(tx, "OR REPLACE TABLE", table, f"FROM new_{table.name}")
    _create(tx, "OR REPLACE TABLE", contents)
    if paths:
        _replace_contracts(tx, schemas, paths)
    tx.run("COMMIT")
    return True


def _copy_contracts(tx: Transaction) -> None:
    for table, (key, keys) in _CONTRACT_ROWS.items():
        # Asked for by their keys, DuckDB would decompress the other rows as well.
        rows = [row for (row,) in tx.rows(f"SELECT rowid FROM store.{table} WHERE {key} IN ({keys})")]
        parts = [f"FROM store.{table} WHERE {test}" for test in _tests_for(rows)]
        tx.run(f"CREATE TABLE {table} AS {' UNION ALL '.join(parts)}")


def _tests_for(rowids: Sequence[int]) -> list[str]:
    """One for each block of 2,048 rows, which is what DuckDB reads at a time."""
    blocks: dict[int, list[int]] = {}
    for rowid in sorted(rowids):
        blocks.setdefault(rowid // 2048, []).append(rowid)
    return [
        f"rowid BETWEEN {rows[0]} AND {rows[-1]} AND rowid IN ({', '.join(map(str, rows))})"
        for rows in blocks.values()
    ] or ["false"]


def _replace_contracts(tx: Transaction, schemas: Sequence[StoredSchema], paths: Sequence[str]) -> None:
    _prepare(tx, schemas)
    families.note_changes(tx)
    for table in _tables(schemas):
        if table.per_contract:
            tx.run(f"DELETE FROM draft.{table.place} WHERE {among('path', paths)}", *paths)
            tx.run(f"INSERT INTO draft.{table.place} {table.select}")
    families.work_out_changed(tx, schemas, paths)


def _tables(schemas: Sequence[StoredSchema]) -> list[Table]:
    own = [table_for(schema) for schema in schemas]
    return [*(table for table in _STORED if all(table.place != each.place for each in own)), _VERSIONS, *own]


def _prepare(tx: Transaction, schemas: Sequence[StoredSchema]) -> None:
    """Makes the temporary tables that the public ones select from."""
    tx.run(f"CREATE TEMP TABLE current_records AS {CURRENT_RECORDS}")
    tx.run(f"CREATE TEMP TABLE partly_read AS {PARTLY_READ}")
    families.prepare(tx, schemas)


def _contents(tx: Transaction, schemas: Sequence[StoredSchema]) -> Table:
    """The version of each workspace-wide table, and of the layout: which tables there are, and their SQL."""
    versions = {
        "layout": digest(
            code_version(), [(each.name, each.shape, [*each.columns.items()]) for each in schemas]
        )
    }
    for table in _STORED:
        if not table.per_contract:
            versions[table.name] = str(tx.value(f"SELECT sum(hash(t)) FROM ({table.select}) t"))
    rows = ", ".join(f"({literal(name)}, {literal(version)})" for name, version in versions.items())
    about = "The version of each workspace-wide table."
    return Table.internal("contents", about, ("name", "version"), f"(VALUES {rows}) v(name, version)")


def _attach_draft(tx: Transaction, file: ResultsFile) -> None:
    # Without the older storage version, DuckDB 1.x clients refuse the file.
    tx.run(f"ATTACH {literal(str(file.draft))} AS draft (STORAGE_VERSION 'v1.0.0')")


def _create(tx: Transaction, what: str, table: Table, select: str | None = None) -> None:
    name, kind = f"draft.{table.place}", what.split()[-1]
    comments = [
        f"COMMENT ON COLUMN {name}.{identifier(c.name)} IS {literal(c.comment)}" for c in table.columns
    ]
    tx.run(f"CREATE {what} {name} AS {select or table.select}")
    tx.run("; ".join([f"COMMENT ON {kind} {name} IS {literal(table.comment)}", *comments]))
