"""What both PDF readers share: page geometry, the signs of a scan, and their error messages."""

from pathlib import Path

from clausebook.documents.document import ReadOptions
from clausebook.documents.layout.lines import Box
from clausebook.errors import UnreadableError

FEW_LETTERS = 500
"""A page with more text than this is taken at its word."""


def upright(left: float, bottom: float, right: float, top: float, rotation: int) -> Box:
    """A box in PDF space as it lies on the page that a reader sees."""
    if rotation == 90:
        return bottom, left, top, right
    if rotation == 180:
        return -right, bottom, -left, top
    if rotation == 270:
        return -top, -right, -bottom, -left
    return left, -top, right, -bottom


def hides_text(letters: int, pictured: float, strokes: int) -> bool:
    """Whether a page may show words that its text lacks.

    `pictured` is the share of the page under images, and `strokes` counts the segments of its drawings,
    since text can be saved as outlines. A scan often carries a little real text, such as a signing stamp.
    """
    if letters < 20:
        return pictured > (0.02 if letters else 0) or strokes > 300
    return (letters < 120 and (pictured > 0.2 or strokes > 3000)) or (
        letters < FEW_LETTERS and pictured > 0.6
    )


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
