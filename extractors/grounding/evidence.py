"""A document's text as evidence: what a stretch of it says."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeVar

from clausebook.extractors import values
from clausebook.extractors.engine import DateOrder
from clausebook.extractors.grounding.locate import Locator
from clausebook.facts import Span

_CONTEXT = 60


class Mention(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


M = TypeVar("M", bound=Mention)


class Evidence:
    def __init__(self, text: str, date_order: DateOrder | None = None) -> None:
        self.text = text
        self.locator = Locator(text)
        self._preferred_order = date_order
        self._mentions: dict[tuple[object, Span], list[tuple[Any, Span]]] = {}

    def mentions(self, find: Callable[[str], Sequence[M]], quote: Span) -> list[tuple[M, Span]]:
        """The mentions that a quote touches, each with the quote widened to hold all of it.

        They are read in context: "five days" quoted from "twenty-five days" means twenty-five.
        """
        if (find, quote) not in self._mentions:
            base = self.context_start(quote)
            self._mentions[find, quote] = [
                (mention, Span(min(quote.start, base + mention.start), max(quote.end, base + mention.end)))
                for mention in find(self.text[base : quote.end + _CONTEXT])
                if base + mention.start < quote.end and base + mention.end > quote.start
            ]
        return self._mentions[find, quote]

    @staticmethod
    def context_start(quote: Span) -> int:
        """The offset from which a mention's own offsets count."""
        return max(quote.start - _CONTEXT, 0)

    def dates(self, text: str) -> Sequence[values.DateMention]:
        found = values.dates(text)
        return values.dates(text, self._date_order) if any(date.other for date in found) else found

    @cached_property
    def _date_order(self) -> DateOrder | None:
        return values.date_order_of(self.text) or self._preferred_order
