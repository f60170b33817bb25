"""Changes the path that a file's rows are under, or deletes them with its text.

Tables are found by their columns `path`, `sha256`, `text_sha` and `result_id`, so a new one needs no code here.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.files import File, file_from

_HISTORY = ("results", "corrections", "calls")
"""Their rows of one path add up. Each other table has the present state of a path."""
_HAD = " UNION ALL ".join(
    f"SELECT path, sha256, text_sha FROM {t}" for t in ("files", "results", "corrections")
)
_UNUSED = f"text_sha NOT IN (SELECT text_sha FROM ({_HAD}) WHERE text_sha NOTNULL UNION SELECT text_sha FROM readings)"


def twins_outside(tx: Transaction, prefix: str, hashes: Collection[str]) -> list[File]:
    """The files with any of these bytes whose paths do not start with `prefix`."""
    sql = (
        f"FROM files WHERE status <> 'removed' AND NOT starts_with(path, ?) AND sha256 {AMONG} ORDER BY path"
    )
    return [*map(file_from, tx.rows(sql, prefix, as_json([*hashes])))]


def move(tx: Transaction, new_paths: Mapping[str, str]) -> None:
    """A new path may have rows from an earlier time. Its history is kept, and its state gives way."""
    rows = [{"old": old, "new": new, "name": Path(new).name} for old, new in new_paths.items()]
    layout = as_json([dict.fromkeys(("old", "new", "name"), "VARCHAR")])
    tx.run(
        "CREATE TEMP TABLE moves AS SELECT unnest(from_json(?, ?), recursive := true)", as_json(rows), layout
    )
    for table in _tables_with(tx, "path"):
        if table not in _HISTORY:
            # Where both paths are in the results already, the new one has the later state.
            tx.run(
                f"DELETE FROM {table} WHERE path IN (SELECT if(f.status <> 'removed', old, new) "
                "FROM moves JOIN files f ON f.path = new)"
            )
        renamed = ", name = moves.name" * (table == "files")
        tx.run(f"UPDATE {table} SET path = new{renamed} FROM moves WHERE path = old")
    tx.run("DROP TABLE moves")


def known(tx: Transaction) -> list[str]:
    """Those of files that were only taught, too."""
    return [
        path for (path,) in tx.rows("SELECT path FROM files UNION SELECT path FROM corrections ORDER BY 1")
    ]


def hashes_of(tx: Transaction, paths: Collection[str]) -> set[str]:
    """Of the bytes and the texts that these files have, or have had."""
    rows = tx.rows(f"SELECT sha256, text_sha FROM ({_HAD}) WHERE path {AMONG}", as_json([*paths]))
    return {each for row in rows for each in row if each}


def having(tx: Transaction, hashes: Collection[str]) -> dict[str, bool]:
    """The files that have or had any of these bytes or texts, and whether each is in the results or only taught."""
    sql = f"""
        SELECT DISTINCT path, coalesce(status <> 'removed', true) FROM ({_HAD}) had
        LEFT JOIN files USING (path) WHERE had.sha256 {AMONG} OR had.text_sha {AMONG} ORDER BY path"""
    return dict(tx.rows(sql, *[as_json([*hashes])] * 2))


def hand_over_corrections(tx: Transaction, paths: Collection[str]) -> None:
    """What was said of these files still holds for a copy that stays."""
    tx.run(
        f"""UPDATE corrections SET path = heir FROM (
            SELECT c.id, min(had.path) AS heir FROM corrections c JOIN ({_HAD}) had
            ON had.sha256 = c.sha256 OR had.text_sha = c.text_sha
            WHERE c.path {AMONG} AND had.path NOT {AMONG} AND had.path IN (SELECT path FROM files) GROUP BY 1
        ) heirs WHERE corrections.id = heirs.id""",
        *[as_json([*paths])] * 2,
    )


def correction_ids(tx: Transaction, paths: Collection[str]) -> set[int]:
    return {id_ for (id_,) in tx.rows(f"SELECT id FROM corrections WHERE path {AMONG}", as_json([*paths]))}


def delete(tx: Transaction, paths: Collection[str]) -> None:
    """Calls stay without their path, so that what each run cost is still known."""
    listed = as_json([*paths])
    for table in _tables_with(tx, "result_id"):
        tx.run(f"DELETE FROM {table} WHERE result_id IN (SELECT id FROM results WHERE path {AMONG})", listed)
    tx.run(f"UPDATE calls SET path = '' WHERE path {AMONG}", listed)
    for table in _tables_with(tx, "path"):
        tx.run(f"DELETE FROM {table} WHERE path {AMONG}", listed)
    tx.run(f"DELETE FROM readings WHERE sha256 NOT IN (SELECT sha256 FROM ({_HAD}) WHERE sha256 NOTNULL)")


def unused_texts(tx: Transaction) -> Iterator[str]:
    """Those that `delete` has left to no file, and those that only a dry run has read."""
    rows = tx.rows(f"SELECT rowid // 512, min(rowid), max(rowid) FROM texts WHERE {_UNUSED} GROUP BY 1")
    for _, first, last in rows:
        sql = f"SELECT text FROM texts WHERE rowid BETWEEN ? AND ? AND {_UNUSED}"
        yield from (text for (text,) in tx.rows(sql, first, last))


def delete_unused_texts(tx: Transaction) -> None:
    for table in _tables_with(tx, "text_sha"):
        if table not in ("files", "readings", *_HISTORY):
            tx.run(f"DELETE FROM {table} WHERE {_UNUSED}")


def text_hashes(tx: Transaction) -> set[str]:
    return {text_sha for (text_sha,) in tx.rows("SELECT text_sha FROM texts")}


def _tables_with(tx: Transaction, column: str) -> Sequence[str]:
    """`files` comes last, since the others are changed by what it holds."""
    sql = (
        "SELECT table_name FROM duckdb_columns() WHERE database_name = current_database() AND NOT internal "
        "AND column_name = ? ORDER BY table_name = 'files', table_name"
    )
    return [name for (name,) in tx.rows(sql, column)]
