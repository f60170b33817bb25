"""The shape of text from formats without pages, so that Word, HTML and Markdown come out alike."""

from collections.abc import Sequence

from clausebook.documents.characters import plain, tidy

STRUCK_NOTE = "It has struck-through text, which was left out."


def paragraph(text: str) -> list[str]:
    """Nothing for a blank one, and several where it has empty lines."""
    lines = "\n".join(tidy(line) for line in plain(text).split("\n"))
    return [part.strip() for part in lines.split("\n\n") if part.strip()]


def row(cells: Sequence[Sequence[str]]) -> list[str]:
    """A table's row, given each cell's paragraphs. A tab ties a one-paragraph cell to the next cell."""
    found: list[list[str]] = []
    ties = False
    for cell in filter(None, cells):
        if ties:
            found[-1].append(cell[0])
        found += ([text] for text in cell[ties:])
        ties = len(cell) == 1
    return ["\t".join(tied) for tied in found]
