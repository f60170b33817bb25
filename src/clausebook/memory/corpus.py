"""The current documents, cut into slices. Each text is cut once, and the cut is kept in the database."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clausebook.documents.document import Document
from clausebook.documents.passages import passages
from clausebook.facts import Span
from clausebook.memory.matching import Progress, Rows, Slices
from clausebook.memory.slices import key_of, slices
from clausebook.memory.words import WordIndex, codes, terms
from clausebook.store.database import Database
from clausebook.store.memory import clauses

CUT_VERSION = 1
"""Raise this when passages, slices or terms would come out otherwise, so that texts are cut again."""
_TEXTS_AT_ONCE = 32
_SLICE = np.dtype([("key", "<i8"), *((name, "<i4") for name in ("start", "end", "first", "last", "codes"))])
"""`first` and `last` are the offsets of the passage around the slice."""


class Corpus:
    def __init__(self, database: Database, text_shas: Sequence[str], progress: Progress) -> None:
        self._database = database
        self.text_shas = text_shas
        cuts = _cuts(database, text_shas, progress)
        self._table = np.frombuffer(b"".join(cuts[sha][0] for sha in text_shas), _SLICE)
        sizes = [len(cuts[sha][0]) // _SLICE.itemsize for sha in text_shas]
        self._firsts = np.cumsum([0, *sizes])
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        all_codes = np.frombuffer(b"".join(cuts[sha][1] for sha in text_shas), "<u4")
        words = WordIndex(all_codes, self._table["codes"].astype(np.int64))
        self.slices = Slices(self._table["key"].copy(), words, self._read)

    def text_sha(self, row: int) -> str:
        return self.text_shas[int(self._owners[row])]

    def span(self, row: int) -> Span:
        return Span(int(self._table["start"][row]), int(self._table["end"][row]))

    def passage(self, row: int) -> Span:
        return Span(int(self._table["first"][row]), int(self._table["last"][row]))

    def by_urgency(self) -> Rows:
        """Quotes of facts first, then wording that many contracts share. Documents take turns."""
        _, same, copies = np.unique(self.slices.keys, return_inverse=True, return_counts=True)
        rows = np.arange(len(self._table))
        return np.lexsort((rows * 2654435761 % 2**32, -copies[same], ~self._quoted()))

    def _quoted(self) -> NDArray[np.bool_]:
        with self._database.transaction() as tx:
            quotes = clauses.quoted_spans(tx)
        numbers = {sha: number for number, sha in enumerate(self.text_shas)}
        quoted = np.zeros(len(self._table), bool)
        for sha, start, end in quotes:
            if sha in numbers:
                own = slice(self._firsts[numbers[sha]], self._firsts[numbers[sha] + 1])
                quoted[own] |= (self._table["start"][own] < end) & (self._table["end"][own] > start)
        return quoted

    def _read(self, rows: Sequence[int]) -> list[str]:
        with self._database.transaction() as tx:
            texts = clauses.texts(tx, [*{self.text_sha(row) for row in rows}])
        return [self.span(row).of(texts[self.text_sha(row)]) for row in rows]


def _cuts(database: Database, text_shas: Sequence[str], progress: Progress) -> dict[str, tuple[bytes, bytes]]:
    with database.transaction() as tx:
        cuts = clauses.cuts(tx, CUT_VERSION, text_shas)
    missing = [sha for sha in text_shas if sha not in cuts]
    # The cutting is done between transactions, so that a batch is not kept from the database.
    for first in range(0, len(missing), _TEXTS_AT_ONCE):
        with database.transaction() as tx:
            texts = clauses.texts(tx, missing[first : first + _TEXTS_AT_ONCE])
        made = {sha: _cut(text) for sha, text in texts.items()}
        with database.transaction() as tx:
            clauses.save_cuts(tx, CUT_VERSION, made)
        cuts |= made
        progress("Indexing words", first + len(made), len(missing))
    return cuts


def _cut(text: str) -> tuple[bytes, bytes]:
    rows: list[tuple[int, ...]] = []
    all_codes: list[int] = []
    for passage in passages(Document(text)):
        for span in slices(text, passage.start, passage.end):
            if own := codes(terms(span.of(text))):
                rows.append((key_of(span.of(text)), *span, passage.start, passage.end, len(own)))
                all_codes += own
    return np.array(rows, _SLICE).tobytes(), np.array(all_codes, "<u4").tobytes()
