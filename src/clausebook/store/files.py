"""Files, and the readings made of them."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from itertools import chain
from typing import Any

from clausebook.digest import text_digest
from clausebook.documents.document import Document
from clausebook.facts import Json
from clausebook.store.database import AMONG, Transaction, among, as_json


class FileStatus(StrEnum):
    READ = "read"
    UNREADABLE = "unreadable"
    UNSUPPORTED = "unsupported"
    UNPACKED = "unpacked"
    REMOVED = "removed"
    PENDING = "pending"


@dataclass(frozen=True, slots=True)
class File:
    path: str
    name: str
    sha256: str | None
    reader: str | None = None
    text_sha: str | None = None
    status: FileStatus = FileStatus.PENDING
    reason: str | None = None


def file_from(row: Sequence[Any]) -> File:
    return File(row[0], row[1], row[2], row[3], row[4], FileStatus(row[5]), row[6])


def files_under(tx: Transaction, root: str, separator: str) -> dict[str, File]:
    rows = tx.rows(
        "FROM files WHERE path = ? OR starts_with(path, ?)", root, root.rstrip(separator) + separator
    )
    return {row[0]: file_from(row) for row in rows}


def files_named(tx: Transaction, name: str, path: str) -> list[File]:
    """The file at this path, else those whose path ends in this name."""
    present = "FROM files WHERE status <> 'removed' AND"
    ends = f"{present} ends_with(replace(path, '\\', '/'), '/' || ?) ORDER BY path"
    return [*map(file_from, tx.rows(f"{present} path = ?", path) or tx.rows(ends, name.replace("\\", "/")))]


def read_files_at(tx: Transaction, paths: Collection[str]) -> list[File]:
    sql = f"FROM files WHERE status = 'read' AND path {AMONG} ORDER BY path"
    return [*map(file_from, tx.rows(sql, as_json([*paths])))] if paths else []


def save_files(tx: Transaction, files: Sequence[File]) -> None:
    if files:
        tx.run(f"DELETE FROM files WHERE path {AMONG}", as_json([file.path for file in files]))
        tx.insert(
            "files", [{field.name: getattr(file, field.name) for field in fields(File)} for file in files]
        )


def texts_by_file_hash(tx: Transaction, reader: str) -> dict[str, str]:
    """The hash of the text that this reader got from each file it has read."""
    return dict(tx.rows("SELECT sha256, text_sha FROM readings WHERE reader = ?", reader))


def save_readings(tx: Transaction, reader: str, documents: Mapping[str, Document]) -> dict[str, str]:
    """By the file's hash: takes its reading, and gives the hash of its text."""
    hashes = {sha256: text_digest(document.text) for sha256, document in documents.items()}
    texts = {hashes[sha256]: document.text for sha256, document in documents.items()}
    for (held,) in tx.rows(
        f"SELECT DISTINCT text_sha FROM texts WHERE {among('text_sha', [*texts])}", *texts
    ):
        del texts[held]
    if texts:
        tx.run(f"INSERT INTO texts VALUES {', '.join(['(?, ?)'] * len(texts))}", *chain(*texts.items()))
    tx.run(f"DELETE FROM readings WHERE reader = ? AND {among('sha256', [*hashes])}", reader, *hashes)
    rows = [
        {"sha256": sha256, "reader": reader, "text_sha": hashes[sha256], "pages": document.pages}
        | {"notes": " ".join(document.notes) or None, "layout": as_json(_layout_of(document))}
        for sha256, document in documents.items()
    ]
    tx.insert("readings", rows)
    return hashes


def load_documents(tx: Transaction, files: Sequence[File]) -> list[Document]:
    shas, text_shas = [file.sha256 for file in files], [file.text_sha for file in files]
    sql = f"SELECT sha256, reader, layout FROM readings WHERE {among('sha256', shas)}"
    layouts = {(sha256, reader): json.loads(layout) for sha256, reader, layout in tx.rows(sql, *shas)}
    sql = f"SELECT rowid FROM texts WHERE {among('text_sha', text_shas)}"
    rows = [row for (row,) in tx.rows(sql, *text_shas)]
    # Asked for by their hashes, DuckDB would decompress every text in the archive.
    sql = f"SELECT text_sha, text FROM texts WHERE rowid BETWEEN ? AND ? AND {among('rowid', rows)}"
    texts = dict(tx.rows(sql, min(rows), max(rows), *rows))
    return [
        Document(
            texts[f.text_sha], **{name: _frozen(part) for name, part in layouts[f.sha256, f.reader].items()}
        )
        for f in files
    ]


def load_document(tx: Transaction, file: File) -> Document:
    return load_documents(tx, [file])[0]


def load_text(tx: Transaction, text_sha: str) -> str:
    return str(tx.value("SELECT text FROM texts WHERE text_sha = ?", text_sha))


def other_readings(tx: Transaction, files: Sequence[File]) -> list[list[File]]:
    """Each file as other readers, or earlier versions, read the same bytes into another text. Newest first."""
    shas = [file.sha256 for file in files]
    sql = f"SELECT sha256, reader, text_sha FROM readings WHERE {among('sha256', shas)} ORDER BY rowid DESC"
    rows = tx.rows(sql, *shas)
    return [
        [
            replace(file, reader=reader, text_sha=text_sha)
            for sha256, reader, text_sha in rows
            if sha256 == file.sha256 and text_sha != file.text_sha
        ]
        for file in files
    ]


def _layout_of(document: Document) -> dict[str, Json]:
    return {field.name: getattr(document, field.name) for field in fields(Document) if field.name != "text"}


def _frozen(value: Json) -> Json:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
