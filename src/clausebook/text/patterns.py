"""Regular expressions that are compiled on first use, so that importing a module costs next to nothing."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, cast


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, but the work is done when the pattern is first used."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


@cache
def with_gaps(pattern: str) -> re.Pattern[str]:
    """`~` stands for a few words and `~~` for most of a sentence. Both are bounded, to keep matching linear."""
    return re.compile(pattern.replace("~~", ".{0,250}?").replace("~", ".{0,60}?"))


class HintedPattern:
    """A pattern of which every match holds a hint, and lies within `reach` characters of it.

    Python tries a list of alternatives at every character, which takes ten times as long as finding the hints.
    """

    def __init__(self, pattern: str, hints: str, reach: int) -> None:
        self.pattern = lazy(pattern)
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


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        # Kept on the instance, so that later uses go straight to the compiled pattern's own method.
        attribute = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, attribute)
        return attribute
