"""Checks an answer's citations against the files and pages that tools really returned."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clausebook.facts import Json

RULE = (
    "Take facts about contracts from tools. Cite each as [file, p. N], or [file] if it has no page, "
    "within any format that the user asks for. Say so when a value is doubtful or not found."
)
_FILE = r"\.(?:pdf|docx?|rtf|odt|txt|md|html?|png|jpe?g|tiff?)"
_PAGE = r"[\s,，:(（\"'*`]{0,5}(?:on |at )?(?:pp?\.?|pages?|第)[\s\":]{0,4}(\d{1,5})"
_CITED = re.compile(rf"(?<=[^\s*])({_FILE})(?![a-z])(?:{_PAGE})?", re.IGNORECASE)
_NAME = re.compile(r"(?<=\[)[^\[\]\n\"';]+\Z|[\w.()-]+\Z")


class Place(NamedTuple):
    file: str
    page: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, p. {self.page}" if self.page else self.file


def places_in(result: Json, file: str | None = None, depth: int = 4) -> Iterator[Place]:
    """A page belongs to the nearest file that is named beside it or above it."""
    if isinstance(result, dict):
        names = (value for value in result.values() if isinstance(value, str) and len(value) < 256)
        own = next((name for name in names if re.fullmatch(rf"(?i)[^/\\\n]+{_FILE}", name)), None)
        file = result["file"] if isinstance(result.get("file"), str) else own or file
        if file:
            yield Place(file, result["page"] if isinstance(result.get("page"), int) else None)
    if depth and isinstance(result, dict | list):
        for member in result.values() if isinstance(result, dict) else result:
            yield from places_in(member, file, depth - 1)


def cited(answer: str, seen: Iterable[Place]) -> tuple[list[Place], list[Place]]:
    """The answer's citations: those that a tool returned, and those that none did."""
    known = {*seen}
    known |= {Place(place.file) for place in known}
    names = sorted({place.file for place in known}, key=len, reverse=True)
    places = []
    for match in _CITED.finditer(answer):
        # A name with spaces has no clear start, so known names are matched from its end.
        before = answer[max(0, match.end(1) - 300) : match.end(1)]
        if name := next((each for each in names if _ends_with(before, each)), None) or _last_name(before):
            places.append(Place(name, int(match[2]) if match[2] else None))
    unique = dict.fromkeys(places)
    return [place for place in unique if place in known], [place for place in unique if place not in known]


def _ends_with(text: str, name: str) -> bool:
    return text.endswith(name) and not re.match(r"[A-Za-z0-9_-]", text[-len(name) - 1 : -len(name)])


def _last_name(text: str) -> str | None:
    return match[0] if (match := _NAME.search(text)) else None
