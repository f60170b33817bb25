"""Searches a long text for a pattern only around the words that it cannot do without."""

import re
from collections.abc import Iterator


class Hinted:
    """A pattern of which every match holds a hint, and lies within `reach` characters of it.

    Python tries a list of alternatives at every character, which takes ten times as long as finding the hints.
    """

    def __init__(self, pattern: str, hints: str, reach: int) -> None:
        self.pattern = re.compile(pattern)
        self._hints = hints.split("|")
        self._reach = reach

    def finditer(self, text: str, start: int = 0) -> Iterator[re.Match[str]]:
        for first, last in self._windows(text, start):
            for match in self.pattern.finditer(text, first, last):
                # At the edge of a window, the start of a word would pass for a whole one.
                if match.end() < last or self.pattern.match(text, match.start()):
                    yield match

    def _windows(self, text: str, start: int) -> list[tuple[int, int]]:
        places = []
        for hint in self._hints:
            at = text.find(hint, start)
            while at >= 0:
                places.append(at)
                at = text.find(hint, at + 1)
        windows: list[tuple[int, int]] = []
        for at in sorted(places):
            first = max(start, at - self._reach)
            if windows and first <= windows[-1][1]:
                first = windows.pop()[0]
            windows.append((first, at + self._reach))
        return windows
