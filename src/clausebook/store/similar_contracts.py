"""Narrows an archive down to the contracts that may have a clause, without loading their texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clausebook.store.database import Database, Transaction, among

_TEXTS_AT_ONCE = 2048
_LEAST_SHARE = 1 / 3
_FACTS = "facts JOIN shown USING (result_id) WHERE field = ?"


@dataclass(frozen=True)
class Outline:
    """What to look for, of one clause."""

    length: int
    snippets: Sequence[str]
    """A text that has the clause has one of these, exactly."""
    pieces: Sequence[str]
    """Short and in lower case. A like sentence has many of them."""


def with_reason(tx: Transaction, field: str, reasons: Sequence[str]) -> set[str]:
    sql = f"SELECT path FROM {_FACTS} AND {among('reason', reasons)}"
    return {path for (path,) in tx.rows(sql, field, *reasons)} if reasons else set()


def quoting(tx: Transaction, field: str, clause: Outline, least_bytes: int) -> dict[str, list[str]]:
    """The field's quotes that are worded somewhat like the clause or a part of it, each with its paths."""
    least = f"{len(clause.pieces) * _LEAST_SHARE} * least(1, length(quote) / {clause.length})"
    sql = (
        "SELECT quote, paths FROM (SELECT quote, lower(quote) AS words, list(path) AS paths "
        f"FROM {_FACTS} AND strlen(quote) >= ? GROUP BY quote) WHERE {_pieces_in_words(clause)} >= {least}"
    )
    return dict(tx.rows(sql, field, least_bytes, *clause.pieces))


def with_short_quote(tx: Transaction, field: str, least_bytes: int) -> dict[int, list[str]]:
    return _by_text(tx, f"path IN (SELECT path FROM {_FACTS} AND strlen(quote) < ?)", field, least_bytes)


def without_one_value(tx: Transaction, field: str) -> dict[int, list[str]]:
    """Those in which the field may have been overlooked: it is a list, or has no value under some schema."""
    supported = "state IN ('found', 'derived')"
    one_value = f"SELECT result_id FROM facts WHERE field = ? AND pointer = '/' || field AND {supported}"
    return _by_text(tx, f"path IN (SELECT path FROM shown WHERE result_id NOT IN ({one_value}))", field)


def passages(
    database: Database, by_text: Mapping[int, Sequence[str]], clause: Outline
) -> dict[str, list[str]]:
    """The text around each snippet that has like words there, with its paths.

    Others get the database between blocks of texts.
    """
    places = ", ".join(["strpos(text, ?)"] * len(clause.snippets))
    reach = 2 * clause.length
    blocks: dict[int, list[int]] = {}
    for rowid in by_text if clause.snippets else ():
        blocks.setdefault(rowid // _TEXTS_AT_ONCE, []).append(rowid)
    found: dict[str, list[str]] = {}
    for rows in blocks.values():
        sql = f"""
            SELECT id, passage FROM (SELECT *, lower(passage) AS words FROM (
                SELECT id, unnest(list_transform(list_filter([{places}], lambda place: place > 0),
                    lambda place: substr(text, greatest(1, place - {reach}), {2 * reach})
                )) AS passage
                FROM (SELECT rowid AS id, text FROM texts
                      WHERE rowid BETWEEN {min(rows)} AND {max(rows)} AND rowid IN (SELECT unnest({rows})))
            )) WHERE {_pieces_in_words(clause)} >= {len(clause.pieces) * _LEAST_SHARE}
        """
        with database.transaction() as tx:
            for rowid, passage in tx.rows(sql, *clause.snippets, *clause.pieces):
                found.setdefault(passage, []).extend(by_text[rowid])
    return found


def _by_text(tx: Transaction, test: str, *parameters: object) -> dict[int, list[str]]:
    """The paths that pass, by their text's rowid. Only `drop` changes that between transactions."""
    sql = f"SELECT texts.rowid, list(path) FROM files JOIN texts USING (text_sha) WHERE {test} GROUP BY 1"
    return dict(tx.rows(sql, *parameters))


def _pieces_in_words(clause: Outline) -> str:
    return " + ".join(["0", *["contains(words, ?)::INTEGER"] * len(clause.pieces)])
