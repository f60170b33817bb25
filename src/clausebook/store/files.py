"""Files, and the readings made of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from clausebook.digest import text_digest
from clausebook.documents.document import Document
from clausebook.facts import Json
from clausebook.store.database import AMONG, Transaction, as_json


class FileStatus(StrEnum):
    READ = "read"
    UNREADABLE = "unreadable"
    UNSUPPORTED = "unsupported"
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


def save_files(tx: Transaction, files: Sequence[File]) -> None:
    if files:
        tx.run(f"DELETE FROM files WHERE path {AMONG}", as_json([file.path for file in files]))
        tx.insert(
            "files", [{field.name: getattr(file, field.name) for field in fields(File)} for file in files]
        )


def update_file(tx: Transaction, file: File) -> None:
    sql = "UPDATE files SET sha256 = ?, reader = ?, text_sha = ?, status = ?, reason = ? WHERE path = ?"
    tx.run(sql, file.sha256, file.reader, file.text_sha, str(file.status), file.reason, file.path)


def texts_by_file_hash(tx: Transaction, reader: str) -> dict[str, str]:
    """The hash of the text that this reader got from each file it has read."""
    return dict(tx.rows("SELECT sha256, text_sha FROM readings WHERE reader = ?", reader))


def save_reading(tx: Transaction, sha256: str, reader: str, document: Document) -> str:
    text_sha = text_digest(document.text)
    if not tx.value("SELECT true FROM texts WHERE text_sha = ?", text_sha):
        tx.run("INSERT INTO texts VALUES (?, ?)", text_sha, document.text)
    layout = {field.name: getattr(document, field.name) for field in fields(Document) if field.name != "text"}
    tx.run("DELETE FROM readings WHERE sha256 = ? AND reader = ?", sha256, reader)
    notes = " ".join(document.notes) or None
    tx.run(
        "INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?)",
        sha256,
        reader,
        text_sha,
        document.pages,
        notes,
        as_json(layout),
    )
    return text_sha


def load_document(tx: Transaction, file: File) -> Document:
    layout = tx.value("SELECT layout FROM readings WHERE sha256 = ? AND reader = ?", file.sha256, file.reader)
    members = {name: _frozen(value) for name, value in json.loads(layout).items()}
    return Document(load_text(tx, str(file.text_sha)), **members)


def load_text(tx: Transaction, text_sha: str) -> str:
    return str(tx.value("SELECT text FROM texts WHERE text_sha = ?", text_sha))


def other_texts_of(tx: Transaction, file: File) -> list[str]:
    """The hashes of the texts that other readers, or earlier versions, got from the same bytes."""
    sql = "SELECT text_sha FROM readings WHERE sha256 = ? AND text_sha <> ? GROUP BY ALL ORDER BY max(rowid)"
    return [text_sha for (text_sha,) in tx.rows(sql, file.sha256, file.text_sha)]


def _frozen(value: Json) -> Json:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
