"""What corrections, the summary and the MCP tools read of a family from `results.duckdb`."""

import json
from collections.abc import Sequence
from typing import Any

from clausebook.facts import Json
from clausebook.store.public.query import Rows, open_results, plain_rows
from clausebook.summary import Amended, TermChange
from clausebook.workspace import Workspace

_MOST_TOLD = 20
_SHOWN = "state IN ('found', 'derived')"
_VALUE = f"""CASE WHEN bool_or(pointer ~ '/[^/]*/\\d+')
    THEN to_json(list(value::JSON ORDER BY pointer) FILTER ({_SHOWN}))
    ELSE any_value(value::JSON) FILTER ({_SHOWN}) END"""
# A row's value is compared with that of the period before it, or with the contract as signed.
_CHANGED_BY = f"""
    WITH terms AS (
        SELECT path, field, valid_from, valid_to, {_VALUE} AS value,
            bool_or(source_path = $1 OR starts_with(reason, $3 || ' ')) AS is_its,
            bool_or(NOT {_SHOWN} AND state <> 'not_stated' OR confidence < 0.5) AS in_doubt
        FROM internal.changed_facts WHERE path = $2 GROUP BY ALL
    ), signed AS (
        SELECT field, arg_min(value, (schema <> 'contract', schema)) AS value FROM (
            SELECT schema, field, {_VALUE} AS value FROM facts
            WHERE path = $2 AND field IN (SELECT field FROM terms) AND pointer ~ '/[^/]*(/\\d+)?' GROUP BY ALL
        ) GROUP BY field
    )
    SELECT t.field, CASE WHEN before.field IS NULL THEN signed.value ELSE before.value END, t.value, t.in_doubt
    FROM terms t LEFT JOIN terms before ON before.field = t.field AND before.valid_to = t.valid_from
    LEFT JOIN signed ON signed.field = t.field
    WHERE t.is_its QUALIFY row_number() OVER (PARTITION BY t.field ORDER BY t.valid_from) = 1 ORDER BY t.field
"""


def family_of(workspace: Workspace, path: str) -> list[str]:
    """The paths of a file's base and of its amendments, in order. A file with no family is its own base."""
    with open_results(workspace) as connection:
        bases = "SELECT coalesce(min(parent_path), $1) FROM amendments WHERE applied AND path = $1"
        ((base,),) = connection.execute(bases, [path]).fetchall()
        sql = (
            "SELECT DISTINCT path, effective_date, number FROM amendments WHERE applied AND parent_path = ? "
            "ORDER BY effective_date, number, path"
        )
        return [base, *(row[0] for row in connection.execute(sql, [base]).fetchall())]


def last_source(workspace: Workspace, base: str, field: str) -> str | None:
    """The file that a term comes from after all amendments."""
    sql = "SELECT arg_max(source_path, valid_from) FROM internal.changed_facts WHERE path = ? AND field = ?"
    with open_results(workspace) as connection:
        source: str | None = connection.execute(sql, [base, field]).fetchall()[0][0]
        return source


def base_with_another_value(workspace: Workspace, path: str, field: str) -> str | None:
    """The name of a file's base, if the file's own value of a field is not the one in force."""
    sql = """
        SELECT name FROM internal.terms t WHERE valid_to = DATE '9999-12-31' AND len(changed_by) > 0
            AND path = (SELECT coalesce(min(parent_path), $1) FROM amendments WHERE applied AND path = $1)
            AND $2 IN ('expiry_date', 'term', 'notice_period', 'renewal_term', 'contract_value', 'fees')
            AND (path <> $1 OR list_contains(changed_fields, $2))"""
    with open_results(workspace) as connection:
        return next((name for (name,) in connection.execute(sql, [path, field]).fetchall()), None)


def what_they_changed(workspace: Workspace, paths: Sequence[str]) -> tuple[tuple[Amended, ...], int]:
    """For the first few amendments among these files, and how many there are."""
    sql = (
        "SELECT path, name, min(parent_path) FILTER (applied), min(parent_name) FILTER (applied), "
        "bool_or(kind = 'termination'), any_value(clauses) FROM amendments "
        "WHERE path IN (SELECT unnest(?)) GROUP BY ALL HAVING bool_or(applied OR kind <> 'restatement') ORDER BY path"
    )
    with open_results(workspace) as connection:
        found = connection.execute(sql, [[*paths]]).fetchall()
        told = []
        for path, name, base, base_name, ends_it, clauses in found[:_MOST_TOLD]:
            rows = connection.execute(_CHANGED_BY, [path, base, name]).fetchall() if base else []
            changes = [
                TermChange(field, json.loads(old or "null"), json.loads(new or "null"), bool(doubt))
                for field, old, new, doubt in rows
            ]
            told.append(
                Amended(
                    name,
                    base_name,
                    tuple(each for each in changes if each.old != each.new or each.in_doubt),
                    ends_it,
                    tuple(clauses),
                )
            )
        return tuple(told), len(found)


def in_force_now(workspace: Workspace, path: str) -> dict[str, Json]:
    """How a file stands in its family today, with the terms that are, or will be, no longer as signed."""
    base = family_of(workspace, path)[0]
    with open_results(workspace) as connection:

        def dicts(sql: str) -> list[dict[str, Any]]:
            relation = connection.sql(sql, params=[base])
            return Rows(relation.columns, list(plain_rows(relation))).as_dicts()

        terms = dicts(
            "SELECT DISTINCT field, value, f.state, f.confidence, d.name AS source, since::VARCHAR AS since, "
            "quote, page, clause, f.reason FROM internal.changed_facts f JOIN documents d ON d.path = source_path "
            "WHERE f.path = $1 "
            "AND (valid_to = DATE '9999-12-31' OR current_date < valid_to) "
            "ORDER BY field, since, value"
        )
        about = dicts("SELECT name AS contract, standing, changed_by, doubt FROM in_force WHERE path = ?")
    changed = [each | {"value": json.loads(each["value"] or "null")} for each in terms]
    return about[0] | {"changed_terms": changed} if about else {}
