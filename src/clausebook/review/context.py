"""The text around a quote."""

import re

from clausebook.facts import Span

_LONGEST_WORD = 30
_CHINESE = re.compile(r"[\u4e00-\u9fff]{4}")


def around(quote: Span, text: str, reach: int) -> Span:
    """About `reach` characters on each side, cut between words where the language has spaces."""
    # Chinese says as much in a third of the characters.
    reach //= 3 if _CHINESE.search(text, quote.start, quote.end) else 1
    start, end = max(0, quote.start - reach), min(len(text), quote.end + reach)
    if start and (space := text.find(" ", start, min(start + _LONGEST_WORD, quote.start))) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(end - _LONGEST_WORD, quote.end), end)) >= 0:
        end = space
    return Span(start, end)


def place_in_words(page: int | None, clause: str | None) -> str:
    return ", ".join([*([f"page {page}"] if page else []), *([f"clause {clause}"] if clause else [])])
