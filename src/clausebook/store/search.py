"""What search reads: the current documents, how they were cut, and the facts that quote them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clausebook.facts import Json, Span
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.files import File, file_from
from clausebook.store.public.tables import CURRENT_RECORDS

_QUOTING = f"({CURRENT_RECORDS}) r JOIN facts f USING (result_id)"


@dataclass(frozen=True, slots=True)
class QuotingFact:
    schema: str
    field: str
    value: Json
    state: str
    quote: str


def current_files(tx: Transaction) -> list[File]:
    sql = "FROM files WHERE status = 'read' ORDER BY path"
    return [*map(file_from, tx.rows(sql))]


def cuts(tx: Transaction, version: int, text_shas: Sequence[str]) -> dict[str, tuple[bytes, bytes]]:
    sql = f"SELECT text_sha, slices, words FROM text_slices WHERE version = ? AND text_sha {AMONG}"
    return {
        text_sha: (slices, words) for text_sha, slices, words in tx.rows(sql, version, as_json(text_shas))
    }


def all_slices(tx: Transaction, version: int) -> list[bytes]:
    return [slices for (slices,) in tx.rows("SELECT slices FROM text_slices WHERE version = ?", version)]


def texts(tx: Transaction, text_shas: Sequence[str]) -> dict[str, str]:
    return dict(tx.rows(f"SELECT text_sha, text FROM texts WHERE text_sha {AMONG}", as_json(text_shas)))


def save_cuts(tx: Transaction, version: int, made: Mapping[str, tuple[bytes, bytes]]) -> None:
    tx.run(f"DELETE FROM text_slices WHERE text_sha {AMONG}", as_json([*made]))
    for text_sha, (slices, words) in made.items():
        tx.run("INSERT INTO text_slices VALUES (?, ?, ?, ?)", text_sha, version, slices, words)


def quoted_spans(tx: Transaction) -> list[tuple[str, int, int]]:
    """The text's hash and the offsets of each current fact's quote."""
    return tx.rows(
        f"SELECT DISTINCT t.text_sha, f.char_start, f.char_end FROM {_QUOTING} "
        "JOIN files t ON t.path = r.path WHERE f.char_start IS NOT NULL"
    )


def facts_quoting(tx: Transaction, path: str, span: Span) -> list[QuotingFact]:
    rows = tx.rows(
        f"SELECT r.schema, f.field, f.value, f.state, f.quote FROM {_QUOTING} "
        "WHERE r.path = ? AND f.char_start < ? AND f.char_end > ? ORDER BY r.schema, f.position",
        path,
        span.end,
        span.start,
    )
    return [QuotingFact(row[0], row[1], row[2] and json.loads(row[2]), *row[3:]) for row in rows]
