"""How files are read, and the limits past which they are refused."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

READER_VERSION = 1
"""Raise this whenever the same file would give another text, so that stored readings are redone."""

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, slots=True)
class ReadOptions:
    pdf_reader: Literal["pdfium", "pypdf"] = "pdfium"
    pdf_password: str | None = field(default=None, repr=False)
    ocr: bool = True
    page_cache: Path | None = None
    """A folder for each page's OCR, so that an interrupted scan goes on where it stopped."""
    max_file_mb: int = 500
    max_pages: int = 5000
    max_unpacked_mb: int = 200
    """The most text or XML that one file may hold. Pictures in a DOCX are never unpacked."""
    max_seconds: float = 300
    """The time for one file. Each page of OCR starts it afresh."""
    max_memory_mb: int = 4096

    @property
    def uses_ocr(self) -> bool:
        return self.ocr and find_spec("rapidocr") is not None

    @property
    def version(self) -> str:
        """Names all that decides a file's text. Installing OCR changes it, so scans are read again."""
        return f"{READER_VERSION}/{self.pdf_reader}/{'ocr' if self.uses_ocr else 'no-ocr'}"
