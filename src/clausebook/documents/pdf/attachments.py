"""The files that a PDF carries: a portfolio's documents, attachments, and files pinned to a page."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pypdf import PdfReader
from pypdf.errors import PyPdfError

from clausebook.documents.document import MEGABYTE, ReadOptions
from clausebook.documents.pdf.pypdf import open_pdf
from clausebook.errors import UnreadableError

_LONGEST_COVER = 400
"""A portfolio's own page only tells people to open it in another viewer."""


def attached_files(path: Path, options: ReadOptions) -> tuple[list[tuple[str, bytes]], bool]:
    """Each file with its name, and whether the PDF has text of its own. It stops once past a limit."""
    try:
        pdf = open_pdf(path, options)
    except (UnreadableError, PyPdfError):
        return [], True  # Its reader says why.
    found: list[tuple[str, bytes]] = []
    seen, size = set(), 0
    for described in _described_files(pdf):
        streams = described["/EF"] if isinstance(described, dict) and "/EF" in described else {}
        stream = next((streams[key] for key in ("/UF", "/F") if key in streams), None)
        if stream is not None and id(stream) not in seen:
            seen.add(id(stream))
            name = next((described[key] for key in ("/UF", "/F") if key in described), "attachment")
            found.append(
                (name.decode(errors="replace") if isinstance(name, bytes) else name, stream.get_data())
            )
            size += len(found[-1][1])
        if len(found) > options.max_inner_files or size > options.max_inner_mb * MEGABYTE:
            break
    is_portfolio = "/Collection" in pdf.root_object and len(pdf.pages) == 1
    return found, not (is_portfolio and len(pdf.pages[0].extract_text()) < _LONGEST_COVER)


def _described_files(pdf: PdfReader) -> Iterator[Any]:
    root: Any = pdf.root_object
    waiting = (
        [root["/Names"]["/EmbeddedFiles"]] if "/Names" in root and "/EmbeddedFiles" in root["/Names"] else []
    )
    seen = set()
    while waiting:
        node = waiting.pop().get_object()
        if isinstance(node, dict) and id(node) not in seen:
            seen.add(id(node))
            yield from (each.get_object() for each in _listed(node, "/Names")[1::2])
            waiting += _listed(node, "/Kids")[::-1]
    for page in pdf.pages:
        for reference in _listed(page, "/Annots"):
            annotation = reference.get_object()
            if (
                isinstance(annotation, dict)
                and annotation.get("/Subtype") == "/FileAttachment"
                and "/FS" in annotation
            ):
                yield annotation["/FS"]


def _listed(node: Any, key: str) -> list[Any]:
    return list(node[key]) if key in node and isinstance(node[key], list) else []
