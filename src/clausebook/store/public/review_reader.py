"""What the review app reads from `results.duckdb`: the files, and all that stands behind each cell."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import duckdb

from clausebook.facts import BY_A_PERSON, REVIEW_BELOW
from clausebook.store.public.columns import literal
from clausebook.store.public.query import open_results, plain_rows
from clausebook.workspace import Workspace

Row = dict[str, Any]

LOOKS = ("failed", "doubt", "guess", "redacted", "blank", "found", "derived", "not_stated", "not_found")
"""How a fact is shown. A cell takes the first of these that one of its facts has."""

_LOOK = f"""CASE WHEN state IN ('conflicting', 'unverified') THEN 'doubt'
    WHEN state IN ('found', 'derived', 'not_found') AND confidence < {REVIEW_BELOW} THEN 'guess' ELSE state END"""
_FACT = (
    "field, pointer, state, quote, page, clause, char_start, char_end, confidence, origin, reason, "
    f"{_LOOK} AS look, coalesce(origin IN {(*BY_A_PERSON, 'label')}, false) AS checked"
)


def row_id(path: str) -> str:
    """Names a file in addresses, for as long as it stays where it is."""
    return hashlib.md5(path.encode(), usedforsecurity=False).hexdigest()[:16]


def _id_of(path: str) -> str:
    return f"('0x' || left(md5({path}), 16))::UBIGINT"


def signed_facts(test: str) -> str:
    """What each file says by itself."""
    more = "path AS source_path, NULL::DATE AS since, position, false AS amended"
    return f"SELECT path, schema, value, {_FACT}, {more} FROM facts WHERE {test}"


def amended_facts(test: str, today: date) -> str:
    """What takes the place of those, where a contract has been amended."""
    more = "source_path, since, rowid AS position, true AS amended"
    return (
        f"SELECT path, NULL AS schema, value::JSON AS value, {_FACT}, {more} FROM internal.changed_facts "
        f"WHERE {test} AND {_valid_on(today)}"
    )


def heads(today: date, test: str = "true") -> str:
    """A row for each file, with its place in its family. `version` changes with anything that its row shows."""
    return f"""
        SELECT *, hash(path, parent, standing, status, reason, changed_fields, published, changes) AS version,
            row_number() OVER (ORDER BY number, since, path)::INTEGER AS place
        FROM (
            SELECT {_id_of("path")} AS id, path, {_id_of("parent_path")} AS parent, parent_path, number, since,
                CASE WHEN status <> 'failed' THEN standing END AS standing, doubt, reason, stale, published, changes,
                coalesce(changed_fields, []) AS changed_fields,
                CASE WHEN status <> 'failed' AND partly THEN 'partly_read' ELSE status END AS status
            FROM (
                SELECT path, bool_or(stale) AS stale,
                    CASE WHEN bool_or(status = 'failed') THEN 'failed' WHEN bool_and(status = 'pending') THEN 'pending'
                        ELSE 'read' END AS status,
                    arg_min(reason, (status <> 'failed', schema))
                        FILTER (status IN ('failed', 'needs_review')) AS reason
                FROM records WHERE {test} GROUP BY path
            )
            LEFT JOIN (SELECT path, version AS published FROM internal.versions) USING (path)
            LEFT JOIN (SELECT path, standing, changed_fields, doubt FROM in_force_on('{today}')) USING (path)
            LEFT JOIN (
                SELECT path, min(parent_path) AS parent_path, min(number) AS number, min(effective_date) AS since
                FROM amendments WHERE applied GROUP BY path
            ) USING (path)
            LEFT JOIN (
                SELECT path, sum(hash(c)) AS changes FROM internal.changed_facts c
                WHERE {_valid_on(today)} GROUP BY path
            ) USING (path)
            LEFT JOIN (
                SELECT DISTINCT path, true AS partly FROM internal.doubts WHERE problem = 'unread_pages'
            ) USING (path)
        )"""


def _valid_on(day: date) -> str:
    return f"valid_from <= '{day}' AND '{day}' < valid_to"


class ReviewReader:
    """With `paths` None, a method gives the rows of every file."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, today: date) -> None:
        self._connection = connection
        self._today = today

    def heads(self, paths: Sequence[str] | None) -> list[Row]:
        notes = f"SELECT path, name, sha256, notes, status AS reading FROM documents WHERE {_among(paths)}"
        return self._rows(f"FROM ({heads(self._today, _among(paths))}) JOIN ({notes}) USING (path)")

    def facts(self, paths: Sequence[str] | None) -> list[Row]:
        test = _among(paths)
        return self._rows(
            f"FROM (({signed_facts(test)}) UNION ALL ({amended_facts(test, self._today)})) ORDER BY position"
        )

    def links(self, paths: Sequence[str] | None) -> list[Row]:
        """Those from these files, and to them."""
        test = f"{_among(paths)} OR {_among(paths, 'parent_path')}"
        return self._rows(
            f"SELECT DISTINCT * EXCLUDE (schema) FROM amendments WHERE {test} ORDER BY number, effective_date, path"
        )

    def corrections(self, paths: Sequence[str] | None) -> list[Row]:
        """By where each file is now, latest first."""
        return self._rows(
            "SELECT d.path, c.* EXCLUDE (path) FROM corrections c "
            f"JOIN (SELECT path, sha256 FROM documents WHERE {_among(paths)}) d USING (sha256) ORDER BY id DESC"
        )

    def changes(self, paths: Sequence[str] | None) -> list[Row]:
        """Those that no person made."""
        return self._rows(f"FROM changes WHERE {_among(paths)} AND field IS NOT NULL AND cause <> 'person'")

    def deadlines(self, paths: Sequence[str] | None) -> list[Row]:
        """One set for each contract, however many schemas give it dates."""
        return self._rows(
            f"FROM deadlines_on('{self._today}') WHERE {_among(paths)} "
            "QUALIFY dense_rank() OVER (PARTITION BY path ORDER BY schema <> 'contract', schema) = 1 "
            "ORDER BY due_date NULLS LAST, path, kind"
        )

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        sql = f"SELECT path, coalesce(text, '') FROM documents WHERE {_among(paths)}"
        return dict(self._connection.execute(sql).fetchall())

    def troubles(self) -> list[Row]:
        """The files that failed or were partly read."""
        return self._rows(
            f"SELECT path, name, h.status, h.reason, notes FROM ({heads(self._today)}) h JOIN documents USING (path) "
            "WHERE h.status IN ('failed', 'partly_read') ORDER BY h.status, path"
        )

    def doubts(self) -> int:
        """How many stops the queue has."""
        sql = "SELECT count(*) FROM (SELECT DISTINCT path, field FROM review_queue)"
        return int(self._connection.execute(sql).fetchall()[0][0])

    def least_sure(self, schema: str, field: str, most: int) -> list[Row]:
        """The files in which no person has checked a field, those that the engine is least sure of first."""
        return self._rows(
            f"SELECT path, name FROM facts WHERE schema = {literal(schema)} AND field = {literal(field)} "
            f"GROUP BY path, name HAVING NOT bool_or(origin IN {BY_A_PERSON}) "
            f"ORDER BY min(confidence) NULLS LAST, md5(path) LIMIT {most}"
        )

    def runs(self) -> list[Row]:
        """The latest for each folder and schema, latest first."""
        return self._rows(
            "FROM runs QUALIFY row_number() OVER (PARTITION BY folder, schema ORDER BY id DESC) = 1 ORDER BY id DESC"
        )

    def _rows(self, sql: str) -> list[Row]:
        relation = self._connection.sql(sql)
        return [dict(zip(relation.columns, row, strict=True)) for row in plain_rows(relation)]


@contextmanager
def reviewing(workspace: Workspace, today: date) -> Iterator[ReviewReader]:
    with open_results(workspace) as connection:
        yield ReviewReader(connection, today)


def _among(paths: Sequence[str] | None, column: str = "path") -> str:
    return "true" if paths is None else f"{column} IN ({', '.join(map(literal, paths)) or 'NULL'})"
