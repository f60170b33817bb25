"""The stretches of text that are scored: sentences, mended across page breaks, each with its clause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from clausebook.documents.document import Document
from clausebook.documents.passages import passages
from clausebook.documents.sentences import sentences
from clausebook.facts import Span

SHORTEST = 60
"""Anything shorter is a heading, a page number or a list item, which says too little alone."""
LONGEST = 1200

_LEADS_ON = (":", ";", ",", " and", " or", "：")
_FINISHED = re.compile(r"""[.!?。！？]["”’')\]）]*\Z""")


@dataclass(frozen=True, slots=True)
class Unit:
    start: int
    end: int
    passage: Span
    heading: str

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@lru_cache(maxsize=4)
def units(document: Document) -> Sequence[Unit]:
    """In order, covering all of the text but the space between them."""
    text = document.text
    found: list[Unit] = []
    for sentence in _sentences(document):
        if found and sentence.end - found[-1].start <= LONGEST and _runs_on(text, found[-1], sentence):
            last = found.pop()
            clause = Span(last.passage.start, sentence.passage.end)
            found.append(Unit(last.start, sentence.end, clause, sentence.heading or last.heading))
        else:
            found.append(sentence)
    return found


def _sentences(document: Document) -> Iterator[Unit]:
    for passage in passages(document):
        for start, end in sentences(document.text, passage.start, passage.end):
            yield Unit(start, end, Span(passage.start, passage.end), passage.heading or "")


def _runs_on(text: str, last: Unit, following: Unit) -> bool:
    ending = text[max(last.start, last.end - 6) : last.end]
    finished = _FINISHED.search(ending) is not None
    if last.end - last.start < SHORTEST:
        # A short, whole sentence stays out of the next clause.
        is_sentence = finished and (ending[-1] > "\u2e80" or text[last.start : last.end].count(" ") > 5)
        return not is_sentence
    if finished:
        return False
    # The items of a list finish the sentence that leads into them.
    return ending.endswith(_LEADS_ON) or text[following.start].islower() or ending[-1].isdigit()
