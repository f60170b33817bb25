"""Summarises and pages large tool results, and checks an answer's citations against what tools returned."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

from clausebook.assistant.tools import Arguments, CallError
from clausebook.facts import Json
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import Tool
from clausebook.search.keyword_index import terms

READ_RESULT = Tool(
    "read_result",
    "Read part of a tool result that was too large to show: from a character offset, or where find next occurs.",
    {
        "type": "object",
        "properties": {
            "handle": {"type": "string"},
            "offset": {"type": "integer", "minimum": 0},
            "find": {"type": "string"},
        },
        "required": ["handle"],
        "additionalProperties": False,
    },
)
_MOST_KEPT = 20_000_000
_PIECE = 300
_MOST_SEARCHED = 3000
_MOST_MEMBERS = 12

RULE = (
    "Take facts about contracts from tools. Cite each as [file, p. N], or [file] if it has no page, "
    "within any format that the user asks for. Say so when a value is doubtful or not found."
)
_FILE = r"\.(?:pdf|docx?|rtf|odt|txt|md|html?|png|jpe?g|tiff?)"
_PAGE = r"[\s,，:(（\"'*`]{0,5}(?:on |at )?(?:pp?\.?|pages?|第)[\s\":]{0,4}(\d{1,5})"
_CITED = re.compile(rf"(?<=[^\s*])({_FILE})(?![a-z])(?:{_PAGE})?", re.IGNORECASE)
_NAME = re.compile(r"(?<=\[)[^\[\]\n\"';]+\Z|[\w.()-]+\Z")


class ToolResults:
    """`room` is the most tokens that one result may take."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._kept: dict[str, str] = {}
        self._numbers = count(1)

    def admitted(self, text: str, question: str) -> str:
        if estimate_tokens(text) <= self._room:
            return text
        summary = self._stub(text) | {"lines": text.count("\n") + 1}
        parts = {
            "shape": _shape(parsed(text), 3),
            "start": text[:_PIECE],
            "likely_parts": _likely(text, question),
            "end": text[-_PIECE:],
        }
        for name, part in parts.items():
            if part and estimate_tokens(_compact(summary | {name: part})) <= self._room:
                summary[name] = part
        return _compact(summary)

    def put_away(self, text: str) -> str:
        """For an earlier result of this turn, which must make room for a later one."""
        return _compact(self._stub(text)) if estimate_tokens(text) > 80 else text

    def read(self, arguments: Arguments) -> str:
        handle, start = arguments["handle"], int(arguments.get("offset", 0))
        if (text := self._kept.get(handle)) is None:
            raise CallError(f"No result is kept as {handle[:20]}. Call its tool again.")
        if wanted := arguments.get("find"):
            if not (match := re.compile(re.escape(wanted), re.IGNORECASE).search(text, start)):
                raise CallError(f"That does not occur in {handle} after offset {start}.")
            start = max(start, match.start() - min(_PIECE, self._room // 4))

        def page(length: int) -> str:
            end = min(len(text), start + length)
            more = {"more": True, "next_offset": end} if end < len(text) else {"more": False}
            return _compact({"handle": handle, "offset": start, "text": text[start:end]} | more)

        fitting = bisect_right(range(1, 4 * self._room), self._room, key=lambda n: estimate_tokens(page(n)))
        return page(max(1, fitting))

    def _stub(self, text: str) -> dict[str, Json]:
        handle = f"r{next(self._numbers)}"
        while self._kept and sum(map(len, self._kept.values())) + len(text) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        self._kept[handle] = text
        return {
            "note": "Not shown in full. Page with read_result.",
            "handle": handle,
            "characters": len(text),
        }


def parsed(text: str) -> Json:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


class Citation(NamedTuple):
    file: str
    page: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, p. {self.page}" if self.page else self.file


def places_in(result: Json, file: str | None = None, depth: int = 4) -> Iterator[Citation]:
    """A page belongs to the nearest file that is named beside it or above it."""
    if isinstance(result, dict):
        names = (value for value in result.values() if isinstance(value, str) and len(value) < 256)
        own = next((name for name in names if re.fullmatch(rf"(?i)[^/\\\n]+{_FILE}", name)), None)
        file = result["file"] if isinstance(result.get("file"), str) else own or file
        if file:
            yield Citation(file, result["page"] if isinstance(result.get("page"), int) else None)
    if depth and isinstance(result, dict | list):
        for member in result.values() if isinstance(result, dict) else result:
            yield from places_in(member, file, depth - 1)


def cited(answer: str, seen: Iterable[Citation]) -> tuple[list[Citation], list[Citation]]:
    """The answer's citations: those that a tool returned, and those that none did."""
    known = {*seen}
    known |= {Citation(place.file) for place in known}
    names = sorted({place.file for place in known}, key=len, reverse=True)
    places = []
    for match in _CITED.finditer(answer):
        # A name with spaces has no clear start, so known names are matched from its end.
        before = answer[max(0, match.end(1) - 300) : match.end(1)]
        if name := next((each for each in names if _ends_with(before, each)), None) or _last_name(before):
            places.append(Citation(name, int(match[2]) if match[2] else None))
    unique = dict.fromkeys(places)
    return [place for place in unique if place in known], [place for place in unique if place not in known]


def _shape(value: Json, depth: int) -> Json:
    if isinstance(value, list):
        return {"items": len(value)} | ({"first": _shape(value[0], depth - 1)} if value and depth else {})
    if isinstance(value, dict):
        if not depth:
            return f"<object of {len(value)} members>"
        shown = {name[:40]: _shape(each, depth - 1) for name, each in islice(value.items(), _MOST_MEMBERS)}
        return shown | ({"…": f"{len(value) - len(shown)} more"} if len(value) > _MOST_MEMBERS else {})
    return f"<text of {len(value)} characters>" if isinstance(value, str) and len(value) > 100 else value


def _likely(text: str, question: str) -> list[Json]:
    """The pieces that have the question's rarer words."""
    asked = set(terms(question))
    words = {
        start: asked.intersection(terms(text[start : start + _PIECE + 40]))
        for start in range(0, len(text), _PIECE)[:_MOST_SEARCHED]
    }
    rarity = {word: 1 / (sum(word in each for each in words.values()) or 1) for word in asked}
    best = sorted(filter(words.get, words), key=lambda start: -sum(rarity[word] for word in words[start]))
    starts = (max(0, start - 80) for start in sorted(best[:2]))
    return [{"offset": start, "text": text[start : start + _PIECE + 160]} for start in starts]


def _compact(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _ends_with(text: str, name: str) -> bool:
    return text.endswith(name) and not re.match(r"[A-Za-z0-9_-]", text[-len(name) - 1 : -len(name)])


def _last_name(text: str) -> str | None:
    return match[0] if (match := _NAME.search(text)) else None
