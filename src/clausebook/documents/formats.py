"""Reads one file of any supported type.

MERGED: Tells what a file is by its content.
"""

import re
import stat
import zipfile
from enum import Enum, auto
from pathlib import Path

from clausebook.documents.document import MEGABYTE, Document, ReadOptions
from clausebook.documents.pages import Progress
from clausebook.documents.plain_text import decode, wide_encoding
from clausebook.errors import ClausebookError, UnreadableError, UnsupportedError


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


_DEFAULTS = ReadOptions()


def read(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress | None = None) -> Document:
    """The file's text, read in this process. `Workers.read` adds the limits on time and memory."""
    path = Path(path)
    try:
        document = _read(path, options, progress or (lambda _: None))
    except (ClausebookError, MemoryError):
        raise
    except Exception as error:
        # Parsers raise all kinds of errors on a damaged file.
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableError(
                f"{path.name} cannot be opened ({error.strerror}). Check the file and its permissions."
            ) from error
        raise UnreadableError(
            f"{path.name} seems damaged ({type(error).__name__}: {str(error)[:200]}). "
            "Get a fresh copy, or open it and save it again."
        ) from error
    if not document.text.strip():
        raise UnreadableError(f"{path.name} holds no text. Check that it is the right file.")
    return document


def _read(path: Path, options: ReadOptions, progress: Progress) -> Document:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError(f"{path.name} is not a regular file. Give the path of a contract.")
    if status.st_size == 0:
        raise UnreadableError(f"{path.name} is empty (0 bytes). Get a fresh copy.")
    _check_size(path, options.max_file_mb)
    # Each format's libraries are imported only when a file of that format turns up.
    match kind := kind_of(path):
        case Kind.PDF if options.pdf_reader == "pypdf":
            from clausebook.documents.pdf import pypdf

            return pypdf.read_pdf(path, options, progress)
        case Kind.PDF:
            from clausebook.documents.pdf import pdfium

            return pdfium.read_pdf(path, options, progress)
        case Kind.DOCX:
            from clausebook.documents.docx.body import read_docx

            return read_docx(path, path.name, options)
        case Kind.DOC | Kind.RTF | Kind.ODT:
            from clausebook.documents.libreoffice import read_converted

            return read_converted(path, kind, options)
        case Kind.IMAGE:
            from clausebook.documents.images import read_image

            return read_image(path, options, progress)
    _check_size(path, options.max_unpacked_mb)
    if kind is Kind.TEXT:
        from clausebook.documents.plain_text import read_text

        return read_text(decode(path.read_bytes()))
    from clausebook.documents.html import read_html, read_markdown

    return read_html(path) if kind is Kind.HTML else read_markdown(path)


def _check_size(path: Path, limit_mb: int) -> None:
    size = path.stat().st_size / MEGABYTE
    if size > limit_mb:
        raise UnreadableError(
            f"{path.name} is {size:,.0f} MB, and the limit for its type is {limit_mb} MB. Split it up."
        )
