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
from clausebook.store.database import CONFIG, Transaction, utc_now
from clausebook.store.public.columns import fill, literal
from clausebook.store.public.review_reader import LOOKS, amended_facts, heads, signed_facts
from clausebook.workspace import Workspace

NAME, STANDING, STATUS, SIDES = "@name", "@standing", "@status", "@sides"
"""The columns that are no field of a schema."""
ANY = "@any"
"""In a filter: any column."""

_MOST_CHOICES = 200
_FEW_PATHS = 200
_FILES_AT_A_TIME = 2500
_MOST_REMADE = 3
"""After so many rows for each file, all is made afresh, to be rid of the old rows' words."""
_IS_DUTY = "CASE WHEN field IN ('duties', 'obligations') THEN json_exists(value, '$.text') ELSE false END"
_TABLES = """
    CREATE OR REPLACE TABLE rows (
        id UBIGINT, parent UBIGINT, family UBIGINT, version UBIGINT, place INTEGER, serial INTEGER, shown VARCHAR
    );
    CREATE OR REPLACE TABLE words (word VARCHAR, serials INTEGER[]);
    CREATE OR REPLACE TABLE cells (
        id UBIGINT, family UBIGINT, key VARCHAR, look VARCHAR, checked BOOLEAN, number DOUBLE, folded VARCHAR,
        "order" VARCHAR, items VARCHAR[]
    )"""
"""A row that is made again gets a new serial, so what `words` says of the old one need not be taken out."""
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
        self._connection = duckdb.connect(config=CONFIG)
        self._tx = Transaction(self._connection, utc_now(), {})
        self._tx.run("SET enable_progress_bar = false; SET temp_directory = ''")
        self._guard = threading.Lock()
        self._layout: object = None
        self._total = self._serial = 0
        self._paths: dict[int, str] = {}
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
                self._tx.run("USE memory; DETACH results; SET threads = 1")

    def page(self, view: View) -> Page:
        tests, parameters = ["parent IS NULL"], list[object]()
        for spellings in view.words:
            either = " OR ".join(["contains(word, ?)"] * len(spellings))
            having = f"SELECT unnest(serials) FROM words WHERE {either}"
            tests.append(f"id IN (SELECT family FROM rows WHERE serial IN ({having}))")
            parameters += spellings
        for each in view.filters:
            either = " OR ".join(_test(each.test, value) for value in each.values)
            column = "true" if each.key == ANY else f"key = {literal(each.key)}"
            # What is wrong with an amendment is wrong with its contract. Its values are not the contract's.
            whose = "family" if each.test == "look" or each.key in (NAME, STATUS) else "id"
            tests.append(f"id IN (SELECT {whose} FROM cells WHERE {column} AND ({either}))")
            parameters += each.values
        way = "DESC" if view.descending else "ASC"
        sql = f"""
            WITH passing AS MATERIALIZED (SELECT id, place FROM rows WHERE {" AND ".join(tests)})
            SELECT id, (SELECT count(*) FROM passing) FROM passing
            LEFT JOIN (SELECT id, number, "order", look FROM cells WHERE key = ?) USING (id)
            ORDER BY number {way} NULLS LAST, nullif("order", '') {way} NULLS LAST, look, place
            LIMIT {"ALL" if view.limit is None else view.limit} OFFSET {view.offset}"""
        with self._guard:
            found = self._tx.rows(sql, *parameters, view.sort)
            return Page(found[0][1] if found else 0, self._total, self._rows([id_ for id_, _ in found]))

    def choices(self, key: str, containing: str = "") -> list[tuple[str, int]]:
        """The commonest items of a column, each with the number of contracts that have it."""
        whose = "" if key in (NAME, STATUS) else "AND id = family"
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
        return sorted(self._paths.values())

    def path_of(self, id_: int) -> str | None:
        return self._paths.get(id_)

    def _rows(self, ids: Sequence[int]) -> list[Json]:
        found = self._tx.rows(
            f"SELECT id, parent, shown FROM rows WHERE family IN (SELECT unnest({[*ids]}::UBIGINT[])) ORDER BY place"
        )
        rows = {id_: {"id": f"{id_:016x}", "cells": json.loads(shown)} for id_, _, shown in found}
        for id_, parent, _ in found:
            if parent in rows:
                rows[parent].setdefault("amendments", []).append(rows[id_])
        return [rows[id_] for id_ in ids]

    def _catch_up(self, sources: Sequence[Source], today: date) -> None:
        tx = self._tx
        tx.run(f"CREATE OR REPLACE TEMP TABLE heads AS {heads(today)}")
        ((files, self._total, *ends),) = tx.rows(
            "SELECT count(*), count(*) FILTER (parent IS NULL), min(path), max(path) FROM heads"
        )
        self.root = _common_folder(ends)
        paths = dict(self._paths)
        if self._layout != (layout := (tuple(sources), self.root)) or self._serial > _MOST_REMADE * files:
            tx.run(f"USE memory; {_TABLES}; USE results")
            ranked = [each._asdict() | {"rank": rank} for rank, each in enumerate(sources)]
            fill(tx, "sources", dict.fromkeys(Source._fields, "VARCHAR") | {"rank": "INTEGER"}, ranked)
            paths, self._serial = {}, 0
        tx.run(
            f"CREATE OR REPLACE TEMP TABLE changed AS SELECT *, coalesce(parent, id) AS family, "
            f"{self._serial} + row_number() OVER (ORDER BY path) AS serial "
            "FROM heads ANTI JOIN memory.rows USING (id, version); "
            "CREATE OR REPLACE TEMP TABLE old AS SELECT id FROM memory.rows ANTI JOIN heads USING (id, version)"
        )
        for (id_,) in tx.rows("DELETE FROM memory.rows WHERE id IN (FROM old) RETURNING id"):
            del paths[id_]
        tx.run("DELETE FROM memory.cells WHERE id IN (FROM old)")
        changed = tx.rows("SELECT id, path FROM changed ORDER BY path")
        # For a query, more threads cost more than they save.
        tx.run(f"SET threads = {(os.cpu_count() or 1) if len(changed) > _FEW_PATHS else 1}")
        for start in range(0, len(changed), _FILES_AT_A_TIME):
            self._make_rows([path for _, path in changed[start : start + _FILES_AT_A_TIME]], today)
        if len(changed) > _FILES_AT_A_TIME:  # A filter then skips the blocks of other columns.
            tx.run("CREATE OR REPLACE TABLE memory.cells AS FROM memory.cells ORDER BY key")
        tx.run(
            "UPDATE memory.rows r SET place = h.place FROM heads h WHERE h.id = r.id AND h.place <> r.place"
        )
        self._layout, self._paths = layout, paths | dict(changed)
        self._serial += len(changed)

    def _make_rows(self, paths: Sequence[str], today: date) -> None:
        """The paths are in order, and are all those of `changed` from the first to the last."""
        tx, stretch = self._tx, f"path BETWEEN {literal(paths[0])} AND {literal(paths[-1])}"
        chosen = f"path IN ({', '.join(map(literal, paths))})" if len(paths) <= _FEW_PATHS else stretch
        tx.run(f"CREATE OR REPLACE TEMP TABLE due AS FROM changed WHERE {stretch}")
        tx.run(f"CREATE OR REPLACE TEMP TABLE gathered AS {_gathered(chosen, today)}")
        tx.run(f"INSERT INTO gathered BY NAME {_other_cells(chosen, today, len(self.root))}")
        worded = [
            {"key": key, "given": given, **self._word(key, json.loads(given))._asdict()}
            for key, given in tx.rows("SELECT DISTINCT key, given FROM gathered WHERE given IS NOT NULL")
        ]
        fill(tx, "worded", _WORDED, worded)
        cells = "gathered LEFT JOIN worded USING (key, given) JOIN due USING (id)"
        shown = (
            "json_merge_patch('{}', json_object('look', look, 'text', text, 'number', worded.number, "
            "'checked', nullif(checked, false), 'amended', nullif(amended, false)))"
        )
        words = "string_split(replace(replace(concat_ws(' ', folded, held), chr(10), ' '), chr(9), ' '), ' ')"
        tx.run(f"""
            INSERT INTO memory.cells
            SELECT id, family, key, look, checked, worded.number, folded, "order", items FROM {cells};
            INSERT INTO memory.rows SELECT id, parent, family, version, place, serial, json_group_object(key, {shown})
            FROM {cells} GROUP BY ALL""")
        tx.run(f"""
            INSERT INTO memory.words SELECT word, list(serial)
            FROM (SELECT DISTINCT unnest({words}) AS word, serial FROM {cells}) GROUP BY word;
            DROP TABLE gathered; DROP TABLE worded""")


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


def _common_folder(paths: Sequence[str | None]) -> str:
    try:
        return os.path.commonpath([Path(path).parent for path in paths if path])
    except ValueError:  # There are none, or they are on several drives.
        return ""
