"""The review table: a row for each file and a cell for each column, kept in memory to filter, sort and page.

It is made from `results.duckdb`, which it holds open only to catch up with a publication. Then only the rows
that have changed are made again.
"""

import json
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

import duckdb

from clausebook.errors import UsageError
from clausebook.facts import Json
from clausebook.store.database import NO_DOWNLOADS, Transaction, utc_now
from clausebook.store.public.columns import fill, literal
from clausebook.store.public.review_reader import LOOKS, amended_facts, heads, signed_facts
from clausebook.workspace import Workspace

NAME, STANDING, STATUS, SIDES = "@name", "@standing", "@status", "@sides"
"""The columns that are no field of a schema."""
ANY = "@any"
"""In a filter: any column."""

_MOST_CHOICES = 200
_FEW_PATHS = 200
_IS_DUTY = "CASE WHEN field IN ('duties', 'obligations') THEN json_exists(value, '$.text') ELSE false END"
_TABLES = """
    CREATE OR REPLACE TABLE rows (id UBIGINT, parent UBIGINT, version UBIGINT, place INTEGER, shown VARCHAR);
    CREATE OR REPLACE TABLE texts (id UBIGINT, text VARCHAR);
    CREATE OR REPLACE TABLE cells (
        id UBIGINT, key VARCHAR, look VARCHAR, checked BOOLEAN, number DOUBLE, folded VARCHAR, "order" VARCHAR,
        items VARCHAR[]
    )"""
_WORDED = {"key": "VARCHAR", "given": "VARCHAR", "text": "VARCHAR", "number": "DOUBLE"} | {
    "folded": "VARCHAR",
    "order": "VARCHAR",
    "items": "VARCHAR[]",
}


class Source(NamedTuple):
    """A field that fills a column. Schemas that define a field alike share one."""

    key: str
    schema: str
    field: str


class Worded(NamedTuple):
    """A cell's values, to show and to compare."""

    text: str
    number: float | None
    folded: str
    """The text as searches see it."""
    order: str
    items: Sequence[str]
    """What a filter offers to choose from."""


class Filter(NamedTuple):
    key: str
    test: Literal["is", "has", "min", "max", "look"]
    values: Sequence[Json]
    """Any one of them passes."""


@dataclass(frozen=True)
class View:
    words: Sequence[Sequence[str]] = ()
    """Each word of a search, in its spellings. A row must hold every word."""
    filters: Sequence[Filter] = ()
    sort: str = NAME
    descending: bool = False
    offset: int = 0
    limit: int | None = None


@dataclass(frozen=True)
class Page:
    matching: int
    total: int
    rows: Sequence[Json]
    """Each has an id, its cells, and its amendments as rows."""


class Grid:
    """Safe to share between threads."""

    def __init__(self, workspace: Workspace, word: Callable[[str, Sequence[Json]], Worded]) -> None:
        self._workspace, self._word = workspace, word
        self._connection = duckdb.connect(config=NO_DOWNLOADS | {"python_enable_replacements": False})
        self._tx = Transaction(self._connection, utc_now(), {})
        self._tx.run("SET enable_progress_bar = false; SET temp_directory = ''")
        self._guard = threading.Lock()
        self._layout: object = None
        self.root = ""
        """The folder that holds all the files."""

    def close(self) -> None:
        with self._guard:
            self._connection.close()

    def refresh(self, sources: Sequence[Source], today: date) -> None:
        """`sources` come in order of precedence."""
        with self._guard:
            try:
                self._tx.run(
                    f"ATTACH {literal(str(self._workspace.results))} AS results (READ_ONLY); USE results"
                )
            except duckdb.Error as error:
                raise UsageError(
                    f"{self._workspace.results} cannot be opened. Close any SQL client that has it open for writing."
                ) from error
            try:
                self._catch_up(sources, today)
            except BaseException:
                self._layout = None
                raise
            finally:
                self._tx.run("USE memory; DETACH results")

    def page(self, view: View) -> Page:
        tests, parameters = ["parent IS NULL"], list[object]()
        for spellings in view.words:
            either = " OR ".join(["contains(text, ?)"] * len(spellings))
            tests.append(f"id IN ({_families(f'texts WHERE {either}')})")
            parameters += spellings
        for each in view.filters:
            either = " OR ".join(_test(each.test, value) for value in each.values)
            chosen = f"cells WHERE ? IN (key, '{ANY}') AND ({either})"
            # What is wrong with an amendment is wrong with its contract. Its values are not the contract's.
            of_any_file = each.test == "look" or each.key in (NAME, STATUS)
            tests.append(f"id IN ({_families(chosen) if of_any_file else f'SELECT id FROM {chosen}'})")
            parameters += [each.key, *each.values]
        way = "DESC" if view.descending else "ASC"
        sql = f"""
            SELECT id, count(*) OVER () FROM (SELECT id, place FROM rows WHERE {" AND ".join(tests)})
            LEFT JOIN (SELECT id, number, "order", look FROM cells WHERE key = ?) USING (id)
            ORDER BY number {way} NULLS LAST, nullif("order", '') {way} NULLS LAST, look, place LIMIT ? OFFSET ?"""
        with self._guard:
            found = self._tx.rows(sql, *parameters, view.sort, view.limit, view.offset)
            total = self._tx.value("SELECT count(*) FROM rows WHERE parent IS NULL")
            return Page(found[0][1] if found else 0, total, self._rows([id_ for id_, _ in found]))

    def choices(self, key: str, containing: str = "") -> list[tuple[str, int]]:
        """The commonest items of a column, each with the number of contracts that have it."""
        whose = "" if key in (NAME, STATUS) else "AND id IN (SELECT id FROM rows WHERE parent IS NULL)"
        sql = f"""
            SELECT item, count(DISTINCT id) FROM (SELECT id, unnest(items) AS item FROM cells WHERE key = ? {whose})
            WHERE contains(lower(item), lower(?)) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_CHOICES}"""
        with self._guard:
            return [(item, count) for item, count in self._tx.rows(sql, key, containing)]

    def all_rows(self) -> Sequence[Json]:
        """With what each cell is filtered and sorted by, for a reader that has no database."""
        rows = self.page(View()).rows
        by_id = {each["id"]: each for row in rows for each in (row, *row.get("amendments", ()))}
        with self._guard:
            compared = self._tx.rows("""SELECT id, key, "order", items FROM cells WHERE "order" > '' """)
        for id_, key, order, items in compared:
            cell = by_id[f"{id_:016x}"]["cells"][key]
            cell |= {"order": order} | ({} if items == [cell["text"]] else {"items": items})
        return rows

    def paths(self) -> list[str]:
        with self._guard:
            return [path for (path,) in self._tx.rows("SELECT path FROM heads ORDER BY path")]

    def path_of(self, id_: int) -> str | None:
        with self._guard:
            path: str | None = self._tx.value("SELECT path FROM memory.heads WHERE id = ?", id_)
        return path

    def _rows(self, ids: Sequence[int]) -> list[Json]:
        listed = ", ".join(f"{id_}::UBIGINT" for id_ in ids) or "NULL"
        test = f"coalesce(parent, id) IN ({listed})" if len(ids) <= _FEW_PATHS else "true"
        found = self._tx.rows(f"SELECT id, parent, shown FROM rows WHERE {test} ORDER BY place")
        rows = {id_: {"id": f"{id_:016x}", "cells": json.loads(shown)} for id_, _, shown in found}
        for id_, parent, _ in found:
            if parent in rows:
                rows[parent].setdefault("amendments", []).append(rows[id_])
        return [rows[id_] for id_ in ids]

    def _catch_up(self, sources: Sequence[Source], today: date) -> None:
        tx = self._tx
        tx.run(f"CREATE OR REPLACE TABLE memory.heads AS {heads(today)}")
        self.root = _common_folder(tx.rows("SELECT min(path), max(path) FROM memory.heads")[0])
        if self._layout != (layout := (tuple(sources), self.root)):
            tx.run(f"USE memory; {_TABLES}; USE results")
            ranked = [each._asdict() | {"rank": rank} for rank, each in enumerate(sources)]
            fill(tx, "sources", dict.fromkeys(Source._fields, "VARCHAR") | {"rank": "INTEGER"}, ranked)
        tx.run(
            "CREATE OR REPLACE TEMP TABLE due AS FROM memory.heads ANTI JOIN memory.rows USING (id, version); "
            "CREATE OR REPLACE TEMP TABLE old AS SELECT id FROM memory.rows ANTI JOIN memory.heads USING (id, version)"
        )
        for table in ("rows", "texts", "cells"):
            tx.run(f"DELETE FROM memory.{table} WHERE id IN (FROM old)")
        if paths := tx.rows(f"SELECT path FROM due LIMIT {_FEW_PATHS + 1}"):
            few = ", ".join(literal(path) for (path,) in paths)
            self._make_rows(f"path IN ({few if len(paths) <= _FEW_PATHS else 'SELECT path FROM due'})", today)
        tx.run(
            "UPDATE memory.rows r SET place = h.place FROM memory.heads h WHERE h.id = r.id AND h.place <> r.place"
        )
        self._layout = layout

    def _make_rows(self, chosen: str, today: date) -> None:
        tx = self._tx
        tx.run(f"CREATE OR REPLACE TEMP TABLE gathered AS {_gathered(chosen, today)}")
        tx.run(f"INSERT INTO gathered BY NAME {_other_cells(chosen, today, len(self.root))}")
        worded = [
            {"key": key, "given": given, **self._word(key, json.loads(given))._asdict()}
            for key, given in tx.rows("SELECT DISTINCT key, given FROM gathered WHERE given IS NOT NULL")
        ]
        fill(tx, "worded", _WORDED, worded)
        cells = "gathered LEFT JOIN worded USING (key, given)"
        shown = (
            "json_merge_patch('{}', json_object('look', look, 'text', text, 'number', number, "
            "'checked', nullif(checked, false), 'amended', nullif(amended, false)))"
        )
        tx.run(
            f'INSERT INTO memory.cells SELECT id, key, look, checked, number, folded, "order", items '
            f"FROM {cells} ORDER BY key; "
            f"INSERT INTO memory.rows SELECT id, parent, version, place, shown FROM due JOIN "
            f"(SELECT id, json_group_object(key, {shown}) AS shown FROM {cells} GROUP BY id) USING (id); "
            "INSERT INTO memory.texts SELECT id, string_agg(concat_ws(chr(10), folded, held), chr(10)) "
            f"FROM {cells} GROUP BY id; DROP TABLE gathered; DROP TABLE worded"
        )


def _gathered(chosen: str, today: date) -> str:
    """A row for each cell that has facts: its look, its supported values, and all the words behind it."""
    facts = f"""(
        SELECT id, key, rank, f.* FROM ({signed_facts(chosen)}) f JOIN sources USING (schema, field)
        JOIN due USING (path) WHERE NOT list_contains(changed_fields, key)
        UNION ALL
        SELECT id, field, -1, f.* FROM ({amended_facts(chosen, today)}) f JOIN due USING (path)
        WHERE field IN (SELECT key FROM sources)
    )"""
    given = f"CASE WHEN {_IS_DUTY} THEN json_object('importance', value->'importance') ELSE value END"
    members = (
        "CASE json_type(value) WHEN 'OBJECT' THEN array_to_string(value->>'$.*', ' ') ELSE value->>'$' END"
    )
    held = f"CASE WHEN {_IS_DUTY} THEN value->>'text' ELSE concat_ws(chr(10), {members}, quote) END"
    return f"""
        SELECT id, key, {list(LOOKS)}[min(list_position({list(LOOKS)}, look))] AS look,
            bool_and(checked) AS checked, bool_or(amended) AS amended,
            to_json(list({given} ORDER BY position) FILTER (state IN ('found', 'derived')))::VARCHAR AS given,
            CASE WHEN key <> 'obligations' OR 'duties' NOT IN (SELECT key FROM sources)
                THEN lower(string_agg({held}, chr(10))) END AS held
        FROM {facts} GROUP BY id, key, rank QUALIFY rank = min(rank) OVER (PARTITION BY id, key)"""


def _other_cells(chosen: str, today: date, root_length: int) -> str:
    """The cells of files that have no facts under a schema, and those of the columns that are no fields."""
    plain = "'found' AS look, false AS checked, false AS amended"
    risks = f"""
        SELECT id, path, source_path, value->>'rule' AS rule FROM (
            FROM ({signed_facts(chosen)}) UNION ALL FROM ({amended_facts(chosen, today)})
        ) JOIN due USING (path)
        WHERE field = 'risks' AND state IN ('found', 'derived') AND amended = list_contains(changed_fields, 'risks')"""
    side = "CASE WHEN none_found THEN 'absent' ELSE coalesce(side, CASE WHEN len(against) > 1 THEN 'both' END) END"
    sides = f"SELECT path, rule, {side} AS side FROM internal.risks_as_read"
    return f"""
        SELECT id, key, CASE WHEN bool_or(r.status = 'failed') THEN 'failed' ELSE 'pending' END AS look,
            false AS checked, false AS amended, NULL::VARCHAR AS given, NULL::VARCHAR AS held
        FROM (SELECT path, schema, status FROM records WHERE {chosen}) r JOIN sources USING (schema)
        JOIN due USING (path) ANTI JOIN gathered USING (id, key) GROUP BY id, key
        UNION ALL SELECT id, '{NAME}', {plain}, json_array(ltrim(path[{root_length + 1}:], '/\\')), NULL FROM due
        UNION ALL SELECT id, '{STATUS}', {plain}, json_array(status, reason), NULL FROM due
        UNION ALL SELECT id, '{STANDING}', {plain}, json_array(standing), NULL FROM due WHERE standing IS NOT NULL
        UNION ALL SELECT id, '{SIDES}', {plain}, to_json(list(DISTINCT [rule, coalesce(quoted.side, base.side)])), NULL
        FROM ({risks}) LEFT JOIN ({sides}) base USING (path, rule)
        LEFT JOIN (SELECT path AS source_path, rule, side FROM ({sides})) quoted USING (source_path, rule)
        WHERE rule IS NOT NULL GROUP BY id"""


def _test(test: str, value: Json) -> str:
    if test == "look":
        return "checked AND ? = 'checked'" if value == "checked" else "look = ?"
    tests = {"is": "list_contains(items, ?)", "has": "contains(folded, ?)", "min": "number >= ?"}
    return tests.get(test, "number <= ?")


def _families(source: str) -> str:
    return f"SELECT coalesce(parent, id) FROM rows WHERE id IN (SELECT id FROM {source})"


def _common_folder(paths: Sequence[str | None]) -> str:
    try:
        return os.path.commonpath([Path(path).parent for path in paths if path])
    except ValueError:  # There are none, or they are on several drives.
        return ""
