"""Reads one file of any supported type."""

import stat
from pathlib import Path

from clausebook.documents.document import Document
from clausebook.documents.encoding import decode
from clausebook.documents.kinds import Kind, kind_of
from clausebook.documents.options import MEGABYTE, ReadOptions
from clausebook.documents.pages import Progress
from clausebook.errors import ClausebookError, UnreadableError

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
            from clausebook.documents.pdf import with_pypdf

            return with_pypdf.read_pdf(path, options, progress)
        case Kind.PDF:
            from clausebook.documents.pdf import with_pdfium

            return with_pdfium.read_pdf(path, options, progress)
        case Kind.DOCX:
            from clausebook.documents.docx.body import read_docx

            return read_docx(path, path.name, options)
        case Kind.DOC | Kind.RTF | Kind.ODT:
            from clausebook.documents.office import read_converted

            return read_converted(path, kind, options)
        case Kind.IMAGE:
            from clausebook.documents.images import read_image

            return read_image(path, options, progress)
    _check_size(path, options.max_unpacked_mb)
    if kind is Kind.TEXT:
        from clausebook.documents.text import read_text

        return read_text(decode(path.read_bytes()))
    from clausebook.documents.markup import read_html, read_markdown

    return read_html(path) if kind is Kind.HTML else read_markdown(path)


def _check_size(path: Path, limit_mb: int) -> None:
    size = path.stat().st_size / MEGABYTE
    if size > limit_mb:
        raise UnreadableError(
            f"{path.name} is {size:,.0f} MB, and the limit for its type is {limit_mb} MB. Split it up."
        )
