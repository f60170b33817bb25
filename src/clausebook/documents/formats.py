"""The table of formats, and reading a file by it. A new format needs a reader module and a row here."""

import codecs
import mmap
import re
import stat
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.errors import ClausebookError, UnreadableError, UnsupportedError

_DEFAULTS = ReadOptions()
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d[\s%]")
_HTML_TAG = re.compile(r"<(?:!doctype html|html|head|body|meta|p|div|h1|table)[\s>]", re.IGNORECASE)
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TEXT_SUFFIXES = ("", ".txt", ".text")
_HTML_SUFFIXES = (".htm", ".html", ".xhtml")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_MHTML_SUFFIXES = (".mht", ".mhtml")
_MAIL_HEADER = re.compile(rb"^([!-9;-~]{2,60}):", re.MULTILINE)
# A stream's own dictionary is never compressed, and that of an embedded file has one of these.
_EMBEDDED_FILE = re.compile(rb"/(?:EmbeddedFile|Params|application#2[Ff])")


class _Sample:
    """What a file's format is told by. Only text needs its name too: a CSV is text, but no contract."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.suffix = path.suffix.lower()
        with path.open("rb") as file:
            self.head = file.read(8192)
        self.is_zip = self.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        self.is_compound = self.head.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
        self.is_utf16 = self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    @cached_property
    def is_text(self) -> bool:
        if self.is_zip or self.is_compound:
            return False
        return self.is_utf16 or len(_CONTROLS.findall(self.head)) <= len(self.head) / 100

    @cached_property
    def zip_names(self) -> list[str]:
        if not self.is_zip:
            return []
        try:
            with zipfile.ZipFile(self.path) as archive:
                return archive.namelist()
        except zipfile.BadZipFile as error:
            raise UnreadableError(
                f"{self.path.name} is damaged or incomplete ({error}). Get a fresh copy."
            ) from error

    def has_stream(self, name: str) -> bool:
        """Whether this is a compound file, the container of older Office formats, with that stream."""
        return self.is_compound and name.encode("utf-16-le") in self.path.read_bytes()


def _starts_with(*signatures: bytes) -> Callable[[_Sample], bool]:
    return lambda file: file.head.startswith(signatures)


def _is_odt(file: _Sample) -> bool:
    if "mimetype" not in file.zip_names:
        return False
    with zipfile.ZipFile(file.path) as archive, archive.open("mimetype") as stated:
        return stated.read(100).startswith(b"application/vnd.oasis.opendocument.text")


def _is_docx(file: _Sample) -> bool:
    names = map(str.lower, file.zip_names)
    return any(name.startswith(("word/", "word\\")) and name.endswith(".xml") for name in names)


def _is_archive(file: _Sample) -> bool:
    return file.is_zip and not {"[Content_Types].xml", "mimetype"} & {*file.zip_names} and not _is_docx(file)


def _is_msg(file: _Sample) -> bool:
    if not file.has_stream("__substg1.0_"):
        return False
    import olefile

    # A Word document may have a message inside it, as well as the other way round.
    with olefile.OleFileIO(str(file.path)) as compound:
        return any(entry.name.startswith("__substg1.0_") for entry in compound.root.kids)


def _mail_headers(file: _Sample) -> set[bytes]:
    head = file.head.removeprefix(codecs.BOM_UTF8).lstrip().replace(b"\r", b"")
    if file.suffix in (".txt", ".text", *_MARKDOWN_SUFFIXES) or not (
        _MAIL_HEADER.match(head) or head[:5] == b"From "
    ):
        return set()
    return set(_MAIL_HEADER.findall(head.partition(b"\n\n")[0].lower()))


def _is_mhtml(file: _Sample) -> bool:
    headers = _mail_headers(file)
    is_mail = file.suffix == ".eml" or {b"to", b"received"} & headers
    return b"content-type" in headers and (file.suffix in _MHTML_SUFFIXES or not is_mail)


def _is_email(file: _Sample) -> bool:
    headers = _mail_headers(file)
    return bool(headers) and (file.suffix == ".eml" or bool({b"mime-version", b"received"} & headers))


def _is_doc(file: _Sample) -> bool:
    return file.has_stream("WordDocument") and not file.has_stream("EncryptedPackage")


def _is_pdf(file: _Sample) -> bool:
    if file.is_zip or file.is_compound or file.suffix in _TEXT_SUFFIXES + _HTML_SUFFIXES:
        return file.head.startswith(b"%PDF-")
    # Mail and web servers sometimes leave a few lines before a PDF's header.
    return file.head.startswith(b"%PDF-") or bool(_PDF_HEADER.search(file.head[:1024]))


def _is_markdown(file: _Sample) -> bool:
    return file.is_text and file.suffix in _MARKDOWN_SUFFIXES


def _is_html(file: _Sample) -> bool:
    # A web page named .pdf is the sign-in page of a download that failed.
    if not file.is_text or file.suffix == ".pdf":
        return False
    opening = file.head.decode("utf-16" if file.is_utf16 else "utf-8-sig", errors="replace").lstrip()
    return file.suffix in _HTML_SUFFIXES or (opening.startswith("<") and bool(_HTML_TAG.search(opening)))


def _is_plain_text(file: _Sample) -> bool:
    # In "Lease v1.2" and "Acme Inc. NDA", what follows the dot is no file type.
    suffix = file.suffix
    return file.is_text and (suffix in _TEXT_SUFFIXES or not suffix[1:].isalnum() or suffix[1].isdigit())


@dataclass(frozen=True)
class Format:
    name: str
    sniff: Callable[[_Sample], bool]
    suffixes: tuple[str, ...]
    reader: str
    """`module:function` in this package, given (path, options, progress). It is imported on first use."""
    version: int
    """Raise it when a file of this format would give another text: only such files are read again."""
    is_text: bool = False


# The first row whose sniff accepts a file is its format. DOC, RTF and ODT are converted to DOCX, so a change
# to the DOCX reader raises their versions too.
FORMATS = (
    Format("RTF", _starts_with(b"{\\rtf"), (".rtf",), "libreoffice:read_rtf", version=2),
    Format("PNG", _starts_with(b"\x89PNG\r\n\x1a\n"), (".png",), "images:read_image", version=2),
    Format("JPEG", _starts_with(b"\xff\xd8\xff"), (".jpg", ".jpeg"), "images:read_image", version=2),
    Format("TIFF", _starts_with(b"II*\0", b"MM\0*"), (".tif", ".tiff"), "images:read_image", version=2),
    Format("PDF", _is_pdf, (".pdf",), "pdf.{pdf_reader}:read_pdf", version=2),
    Format("ODT", _is_odt, (".odt",), "libreoffice:read_odt", version=2),
    Format("DOCX", _is_docx, (".docx", ".docm"), "docx.body:read_docx", version=2),
    Format("MSG", _is_msg, (".msg",), "mail:read_email", version=2),
    Format("DOC", _is_doc, (".doc",), "libreoffice:read_doc", version=2),
    Format("MHTML", _is_mhtml, _MHTML_SUFFIXES, "mail:read_mhtml", version=2),
    Format("EML", _is_email, (".eml",), "mail:read_email", version=2),
    Format("Markdown", _is_markdown, _MARKDOWN_SUFFIXES, "html:read_markdown", version=2, is_text=True),
    Format("HTML", _is_html, _HTML_SUFFIXES, "html:read_html", version=2, is_text=True),
    Format("text", _is_plain_text, _TEXT_SUFFIXES, "plain_text:read_plain_text", version=1, is_text=True),
)


def _format_of(path: Path) -> Format:
    file = _Sample(path)
    for each in FORMATS:
        if each.sniff(file):
            return each
    raise _refusal(file)


def format_name(path: Path) -> str:
    return _format_of(path).name


def container_kind(path: Path) -> str | None:
    """The format of a file that may have others inside it: ZIP, EML, MSG or PDF."""
    with suppress(Exception):  # A file whose format cannot be told gets its error when it is read.
        if _is_archive(_Sample(path)):
            return "ZIP"
        name = _format_of(path).name
        if name == "PDF":
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return name if _EMBEDDED_FILE.search(data) else None
        return name if name in ("EML", "MSG") else None
    return None


def reader_version(path: Path, options: ReadOptions) -> str:
    """Names all that decides this file's text. A reading stored under another version is made again."""
    versions = {each.version for each in FORMATS}
    version = min(versions)
    if len(versions) > 1:
        # A file whose format cannot be told gets its error when it is read.
        with suppress(Exception):
            version = _format_of(path).version
    return _version_key(version, options)


def reader_versions(options: ReadOptions) -> dict[str, str]:
    """Every format's version, by its name. Two machines that agree on these read files alike."""
    return {each.name: _version_key(each.version, options) for each in FORMATS}


def read(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress | None = None) -> Document:
    """The file's text, read in this process. `ProcessPool.read` adds the limits on time and memory."""
    path = Path(path)
    with refusing(path.name):
        document = _read(path, options, progress or (lambda _: None))
    if not document.text.strip():
        raise UnreadableError(f"{path.name} holds no text. Check that it is the right file.")
    return document


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Parsers raise all kinds of errors on a damaged file. This makes each one that names the file."""
    try:
        yield
    except (ClausebookError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableError(
                f"{name} cannot be opened ({error.strerror}). Check the file and its permissions."
            ) from error
        raise UnreadableError(
            f"{name} seems damaged ({type(error).__name__}: {str(error)[:200]}). "
            "Get a fresh copy, or open it and save it again."
        ) from error


def _read(path: Path, options: ReadOptions, progress: Progress) -> Document:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError(f"{path.name} is not a regular file. Give the path of a contract.")
    if status.st_size == 0:
        raise UnreadableError(f"{path.name} is empty (0 bytes). Get a fresh copy.")
    _check_size(path, options.max_file_mb)
    found = _format_of(path)
    if found.is_text:
        _check_size(path, options.max_unpacked_mb)
    reader = resolve_name(f"clausebook.documents.{found.reader.format(pdf_reader=options.pdf_reader)}")
    document: Document = reader(path, options, progress)
    return document


def _version_key(version: int, options: ReadOptions) -> str:
    return f"{version}/{options.pdf_reader}/{'ocr' if options.uses_ocr else 'no-ocr'}"


def _refusal(file: _Sample) -> ClausebookError:
    name = file.path.name
    *others, last = sorted((each.name for each in FORMATS), key=str.lower)
    supported = f"Clausebook reads {', '.join(others)} and {last}."
    if "[Content_Types].xml" in file.zip_names or "mimetype" in file.zip_names:
        return UnsupportedError(f"{name} is a spreadsheet, a presentation or the like. {supported}")
    if file.is_zip:
        return UnsupportedError(
            f"{name} is a ZIP archive, with no text of its own. A run reads the files inside it."
        )
    if file.has_stream("EncryptedPackage"):
        return UnreadableError(f"{name} is password-protected. Save a copy without the password.")
    if file.is_compound:
        return UnsupportedError(f"{name} is an Office file, but not a Word document. {supported}")
    if any(file.suffix in each.suffixes for each in FORMATS if not each.is_text):
        return UnreadableError(
            f"{name} is not a {file.suffix[1:].upper()} file inside: it is damaged, or a download that "
            "failed. Get a fresh copy or, if it is plain text or a web page, name it .txt or .html."
        )
    return UnsupportedError(f"{name} is not of a supported type. {supported}")


def _check_size(path: Path, limit_mb: int) -> None:
    size = path.stat().st_size / MEGABYTE
    if size > limit_mb:
        raise UnreadableError(
            f"{path.name} is {size:,.0f} MB, and the limit for its type is {limit_mb} MB. Split it up."
        )
