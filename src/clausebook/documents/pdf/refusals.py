"""Why a PDF cannot be read, in the same words from either reader."""

from pathlib import Path

from clausebook.documents.options import ReadOptions
from clausebook.errors import UnreadableError


def locked(path: Path, options: ReadOptions) -> UnreadableError:
    if options.pdf_password:
        return UnreadableError(
            f"{path.name} is password-protected, and the password given does not open it. "
            "Check CLAUSEBOOK_PDF_PASSWORD and run again."
        )
    return UnreadableError(f"{path.name} is password-protected. Set CLAUSEBOOK_PDF_PASSWORD and run again.")


def damaged(path: Path, error: Exception) -> UnreadableError:
    cause = str(error).rstrip(".") or type(error).__name__
    return UnreadableError(f"{path.name} is a damaged or incomplete PDF ({cause}). Get a fresh copy.")


def unshown_form(path: Path) -> UnreadableError:
    return UnreadableError(
        f"{path.name} is a dynamic XFA form, whose pages hold only a notice. "
        "Open it in Adobe Reader and print it to PDF."
    )
