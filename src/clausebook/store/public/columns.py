"""How a public table is described, and the columns that several of them share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from clausebook.store.database import Transaction, as_json

_BATCH = 2000


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Column(NamedTuple):
    name: str
    comment: str
    sql: str | None = None
    """By default, the source's column of the same name."""


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    columns: Sequence[Column]
    source: str
    """All that follows FROM."""
    per_contract: bool = True
    """It has a `path`, and a path's rows depend on that contract alone. Otherwise it is replaced whole."""
    is_internal: bool = False

    @classmethod
    def internal(
        cls, name: str, comment: str, names: Iterable[str], source: str, per_contract: bool = True
    ) -> Self:
        columns = [Column(each, "Internal. It may change in any release.") for each in names]
        return cls(name, comment, columns, source, per_contract, is_internal=True)

    @property
    def place(self) -> str:
        return f"{'internal' if self.is_internal else 'main'}.{identifier(self.name)}"

    @property
    def select(self) -> str:
        columns = (f"{c.sql or identifier(c.name)} AS {identifier(c.name)}" for c in self.columns)
        return f"SELECT {', '.join(columns)} FROM {self.source}"


class Macro(NamedTuple):
    """A query with parameters, kept in the published file. Its SQL must be valid in DuckDB 1.1 too."""

    name: str
    parameters: str
    comment: str
    sql: str


def fill(tx: Transaction, table: str, types: Mapping[str, str], rows: Sequence[Mapping[str, object]]) -> None:
    """Makes a temporary table of rows that were worked out in Python, for a public table to select from."""
    select = f"SELECT r.* FROM (SELECT unnest(from_json(?, '{json.dumps([types])}')) AS r)"
    tx.run(f"CREATE OR REPLACE TEMP TABLE {table} AS {select}", as_json(rows[:_BATCH]))
    for start in range(_BATCH, len(rows), _BATCH):
        tx.run(f"INSERT INTO temp.{table} {select}", as_json(rows[start : start + _BATCH]))


CURRENT_FACTS = (
    "(SELECT r.path, r.name, r.schema, r.status, f.* FROM current_records r JOIN facts f USING (result_id))"
)
PATH = Column("path", "The file's absolute path.")
NAME = Column("name", "The file's name.")
SCHEMA = Column("schema", "The schema that it was read under.")
STATUS = Column("status", "The record's status: done, needs_review, failed or pending.")
UNRESOLVED = Column("unresolved_fields", "Fields that are unverified, conflicting or failed.")
FIELD = Column("field", "The schema's top-level property.")
POINTER = Column("pointer", "JSON Pointer to the value in the record, such as /parties/0.")
VALUE = Column("value", "The value. Only found and derived ones are in the record.", "value::JSON")
STATE = Column(
    "state", "found, derived, not_stated, not_found, blank, redacted, conflicting, unverified or failed."
)
REASON = Column("reason", "Why the value is in doubt or missing, or how it was derived.")
CONFIDENCE = Column("confidence", "From 0 to 1.")
ORIGIN = Column(
    "origin", "What gave the value: offline, a model's name, playbook, correction or confirmation."
)
CITATION = (
    Column("quote", "The contract's own words."),
    Column("page", "The page on which the quote starts, from 1. NULL for a format without fixed pages."),
    Column("clause", "The number of the clause in which the quote starts."),
)
OFFSETS = (
    Column("char_start", "quote = documents.text[char_start:char_end], in code points from 0."),
    Column("char_end", "The offset just after the quote."),
)
FACT = (FIELD, POINTER, VALUE, STATE, *CITATION, *OFFSETS, CONFIDENCE, ORIGIN, REASON)
