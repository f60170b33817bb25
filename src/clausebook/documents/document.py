"""A document as the pipeline sees it."""

from bisect import bisect_right
from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """The text of one file. Every offset in the project counts code points of `text`."""

    text: str
    page_starts: tuple[int, ...] = ()
    """Where each page begins; empty for a format without fixed pages."""
    ocr_pages: tuple[int, ...] = ()
    """The pages, counted from 1, whose text came from OCR."""
    notes: tuple[str, ...] = ()
    """What a reviewer should know of the reading, such as pending tracked changes."""
    unread_pages: tuple[int, ...] = ()
    """Pages that are not blank and gave no text. With any, nothing may be called `not_stated`."""

    @property
    def pages(self) -> int | None:
        return len(self.page_starts) or None

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None
