"""Tells what a file is by its content."""

import re
import zipfile
from enum import Enum, auto
from pathlib import Path

from clausebook.documents.encoding import decode, wide_encoding
from clausebook.errors import UnreadableError, UnsupportedError


class Kind(Enum):
    PDF = auto()
    DOCX = auto()
    DOC = auto()
    RTF = auto()
    ODT = auto()
    IMAGE = auto()
    HTML = auto()
    MARKDOWN = auto()
    TEXT = auto()


_SIGNATURES = {
    b"{\\rtf": Kind.RTF,
    b"\x89PNG\r\n\x1a\n": Kind.IMAGE,
    b"\xff\xd8\xff": Kind.IMAGE,
    b"II*\0": Kind.IMAGE,
    b"MM\0*": Kind.IMAGE,
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PDF = re.compile(rb"%PDF-\d\.\d[\s%]")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|meta|p|div|h1|table)[\s>]", re.IGNORECASE)
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TEXT_SUFFIXES = {"", ".txt", ".text", ".htm", ".html", ".xhtml"}
_MARKDOWN_SUFFIXES = {".md", ".markdown"}
_BINARY_SUFFIXES = {
    ".pdf",
    ".docx",
    ".docm",
    ".doc",
    ".rtf",
    ".odt",
    ".png",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
}
_SUPPORTED = "Clausebook reads PDF, DOCX, DOC, RTF, ODT, HTML, Markdown, text, PNG, JPEG and TIFF."


def kind_of(path: Path) -> Kind:
    """Only text is told by its name too: a CSV or a log is text, but no contract."""
    with path.open("rb") as file:
        head = file.read(8192)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped_kind(path)
    if head.startswith(_COMPOUND_FILE):
        return _compound_kind(path)
    suffix = path.suffix.lower()
    # Mail and web servers sometimes leave a few lines before a PDF's header.
    if head.startswith(b"%PDF-") or (suffix not in _TEXT_SUFFIXES and _PDF.search(head[:1024])):
        return Kind.PDF
    if wide_encoding(head) or len(_CONTROLS.findall(head)) <= len(head) / 100:
        opening = decode(head).lstrip()
        if suffix in _MARKDOWN_SUFFIXES:
            return Kind.MARKDOWN
        if opening.startswith("<") and _HTML.search(opening) and suffix != ".pdf":
            return Kind.HTML
        if suffix in (".htm", ".html", ".xhtml"):
            return Kind.HTML
        # In "Lease v1.2" and "Acme Inc. NDA", what follows the dot is no file type.
        if suffix in _TEXT_SUFFIXES or not suffix[1:].isalnum() or suffix[1].isdigit():
            return Kind.TEXT
    if suffix in _BINARY_SUFFIXES:
        raise UnreadableError(
            f"{path.name} is not a {suffix[1:].upper()} file inside: it is damaged, or a download that "
            "failed. Get a fresh copy or, if it is plain text or a web page, name it .txt or .html."
        )
    raise UnsupportedError(f"{path.name} is not of a supported type. {_SUPPORTED}")


def _zipped_kind(path: Path) -> Kind:
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            if "mimetype" in names:
                with archive.open("mimetype") as stated:
                    if stated.read(100).startswith(b"application/vnd.oasis.opendocument.text"):
                        return Kind.ODT
    except zipfile.BadZipFile as error:
        raise UnreadableError(f"{path.name} is damaged or incomplete ({error}). Get a fresh copy.") from error
    if any(name.lower().startswith(("word/", "word\\")) for name in names):
        return Kind.DOCX
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise UnsupportedError(f"{path.name} is a spreadsheet, a presentation or the like. {_SUPPORTED}")
    raise UnsupportedError(f"{path.name} is a ZIP archive. Unpack it into the folder and run again.")


def _compound_kind(path: Path) -> Kind:
    data = path.read_bytes()
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise UnreadableError(f"{path.name} is password-protected. Save a copy without the password.")
    is_mail = "__substg1.0_".encode("utf-16-le") in data
    if "WordDocument".encode("utf-16-le") in data and not is_mail:
        return Kind.DOC
    raise UnsupportedError(f"{path.name} is an Office file, but not a Word document. {_SUPPORTED}")
