"""Finds the clauses nearest to a query in the workspace's current documents.

Each text is cut into slices once, and the slices are kept in the database.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from clausebook.errors import UsageError
from clausebook.facts import Span
from clausebook.search.embedder import Embedder, Meaning
from clausebook.search.faiss_index import Vectors, keep_only
from clausebook.search.hybrid import Matcher, Progress, Rows, Scores, Slices, best, key_of, quietly, slices
from clausebook.search.keyword_index import WordIndex, codes, terms
from clausebook.store import search
from clausebook.store.database import Database
from clausebook.store.files import File, load_document
from clausebook.store.search import QuotingFact
from clausebook.text.passages import item_at, passages

_CUT_VERSION = 1
"""Raise this when passages, slices or terms would come out otherwise, so that texts are cut again."""
_INDEX = "clauses.faiss"
_TEXTS_AT_ONCE = 32
_SLICE = np.dtype([("key", "<i8"), *((name, "<i4") for name in ("start", "end", "first", "last", "codes"))])
"""`first` and `last` are the offsets of the passage around the slice."""

_SMALL_BACKLOG = 1000
"""A search embeds this many slices without being asked. Of more, it does what `PATIENCE` seconds allow."""
PATIENCE = 5.0
_LIKELY = 40
_FLOOR = 0.15
_FULL_LENGTH = 16
"""A slice with fewer codes is a heading or a signature line: near any short query, and seldom what is wanted."""


class _Corpus:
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
        """The order to embed in: quotes of facts, then wording that many contracts share, then shuffled."""
        _, same, copies = np.unique(self.slices.keys, return_inverse=True, return_counts=True)
        rows = np.arange(len(self._table))
        return np.lexsort((rows * 2654435761 % 2**32, -copies[same], ~self._quoted()))

    def _quoted(self) -> NDArray[np.bool_]:
        with self._database.transaction() as tx:
            quotes = search.quoted_spans(tx)
        numbers = {sha: number for number, sha in enumerate(self.text_shas)}
        quoted = np.zeros(len(self._table), bool)
        for sha, start, end in quotes:
            if sha in numbers:
                own = slice(self._firsts[numbers[sha]], self._firsts[numbers[sha] + 1])
                quoted[own] |= (self._table["start"][own] < end) & (self._table["end"][own] > start)
        return quoted

    def _read(self, rows: Sequence[int]) -> list[str]:
        with self._database.transaction() as tx:
            texts = search.texts(tx, [*{self.text_sha(row) for row in rows}])
        return [self.span(row).of(texts[self.text_sha(row)]) for row in rows]


@dataclass(frozen=True)
class Hit:
    path: str
    name: str
    page: int | None
    clause: str | None
    score: float
    text: str
    """The whole passage: `documents.text[char_start:char_end]`."""
    char_start: int
    char_end: int
    match: str
    """The part of the passage that matched. `page` is where it starts."""
    facts: Sequence[QuotingFact]


@dataclass(frozen=True)
class Coverage:
    """How many of the documents' slices can be found by meaning. All of them can be found by words."""

    embedded: int
    slices: int


@dataclass(frozen=True)
class Found:
    hits: Sequence[Hit]
    by_meaning: bool
    coverage: Coverage


class ClauseSearch:
    """Keep one for many searches: each first catches up with the database. Safe to call from many threads."""

    def __init__(self, database: Database, embedder: Embedder | Meaning | None = None) -> None:
        self._database = database
        self._matcher = Matcher(database.workspace.private / _INDEX, Meaning.of(embedder))
        self._corpus = _Corpus(database, [], quietly)
        self._guard = threading.Lock()

    def search(
        self,
        query: str,
        limit: int = 5,
        progress: Progress = quietly,
        patience: float = PATIENCE,
        *,
        by_contract: bool = False,
    ) -> Found:
        """With `by_contract`, each contract has one hit: its best passage."""
        if not any(map(str.isalnum, query)):
            raise UsageError("A search needs some words.")
        with self._guard:
            if not self._catch_up(progress):
                return Found([], False, Coverage(0, 0))
            words, vector = codes(terms(query)), self._matcher.vector_of(query)
            if vector is not None and self._matcher.unembedded().any():
                self._embed_for(words, vector, progress, patience)
            count = 10 * limit + _LIKELY
            rows, scores = self._ranked(words, vector, count)
            # A few long contracts may hold all of the best passages.
            while by_contract and len(rows) >= count and len({*map(self._corpus.text_sha, rows)}) < limit:
                count *= 4
                rows, scores = self._ranked(words, vector, count)
            hits = [*islice(self._hits(rows, scores, by_contract), limit)]
            return Found(hits, vector is not None, self._coverage())

    def index(self, progress: Progress = quietly) -> Coverage:
        """Embed all that is not embedded yet. If it is stopped, the next call goes on from there."""
        with self._guard:
            if not self._catch_up(progress):
                return Coverage(0, 0)
            self._matcher.embed(self._corpus.by_urgency(), progress)
            return self._coverage()

    def _catch_up(self, progress: Progress) -> bool:
        with self._database.transaction() as tx:
            text_shas = [*dict.fromkeys(str(file.text_sha) for file in search.current_files(tx))]
        if text_shas != self._corpus.text_shas:
            self._corpus = _Corpus(self._database, text_shas, progress)
        if text_shas:
            self._matcher.cover(self._corpus.slices)
        return bool(text_shas)

    def _embed_for(
        self, words: Mapping[int, float], vector: Vectors, progress: Progress, patience: float
    ) -> None:
        """Work off some of the backlog, and embed the slices that are likeliest to answer this query."""
        matcher, index = self._matcher, self._corpus.slices.words
        small = matcher.unembedded().sum() <= _SMALL_BACKLOG and patience > 0
        matcher.embed(self._corpus.by_urgency(), progress, np.inf if small else patience)
        matcher.embed(best(index.coverage(words), _LIKELY))
        # A query in another language shares no word with its answers, but they share words with each other.
        leads, _ = self._ranked(words, vector, _LIKELY)
        if len(leads) and matcher.unembedded().any():
            alike = np.sum([index.coverage(index.codes_of(row)) for row in leads[:3]], axis=0)
            matcher.embed(best(alike, _LIKELY))

    def _ranked(self, words: Mapping[int, float], vector: Vectors | None, count: int) -> tuple[Rows, Scores]:
        lengths = self._corpus.slices.words.counts
        rows, scores = self._matcher.match(words, vector, count, np.ones(len(lengths), bool))
        scores = (scores * (0.75 + 0.25 * (lengths[rows] / _FULL_LENGTH).clip(max=1))).astype(np.float32)
        order = np.lexsort((rows, lengths[rows], -scores))
        order = order[scores[order] >= _FLOOR]
        return rows[order], scores[order]

    def _hits(self, rows: Rows, scores: Scores, by_contract: bool) -> Iterator[Hit]:
        # Looked up afresh, since a batch may have changed or removed a file while slices were embedded.
        files: dict[str | None, list[File]] = defaultdict(list)
        with self._database.transaction() as tx:
            for file in search.current_files(tx):
                files[file.text_sha].append(file)
        seen = set()
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
            place = self._corpus.text_sha(row), None if by_contract else self._corpus.passage(row)
            if place not in seen:
                seen.add(place)
                yield from (self._hit(file, row, score) for file in files[place[0]])

    def _hit(self, file: File, row: int, score: float) -> Hit:
        passage, match = self._corpus.passage(row), self._corpus.span(row)
        with self._database.transaction() as tx:
            document, facts = load_document(tx, file), search.facts_quoting(tx, file.path, passage)
        return Hit(
            file.path,
            file.name,
            document.page_at(match.start),
            item_at(document.text, match.start),
            round(score, 3),
            passage.of(document.text),
            *passage,
            match.of(document.text),
            facts,
        )

    def _coverage(self) -> Coverage:
        missing = self._matcher.unembedded()
        return Coverage(int((~missing).sum()), len(missing))


def drop_unused_vectors(database: Database) -> None:
    """Those of texts that the workspace no longer has."""
    with database.transaction() as tx:
        kept = np.frombuffer(b"".join(search.all_slices(tx, _CUT_VERSION)), _SLICE)
    keep_only(database.workspace.private / _INDEX, kept["key"])


def _cuts(database: Database, text_shas: Sequence[str], progress: Progress) -> dict[str, tuple[bytes, bytes]]:
    with database.transaction() as tx:
        cuts = search.cuts(tx, _CUT_VERSION, text_shas)
    missing = [sha for sha in text_shas if sha not in cuts]
    # The cutting is done between transactions, so that a batch is not kept from the database.
    for first in range(0, len(missing), _TEXTS_AT_ONCE):
        with database.transaction() as tx:
            texts = search.texts(tx, missing[first : first + _TEXTS_AT_ONCE])
        made = {sha: _cut(text) for sha, text in texts.items()}
        if not database.workspace.is_read_only:
            with database.transaction() as tx:
                search.save_cuts(tx, _CUT_VERSION, made)
        cuts |= made
        progress("Indexing words", first + len(made), len(missing))
    return cuts


def _cut(text: str) -> tuple[bytes, bytes]:
    rows: list[tuple[int, ...]] = []
    all_codes: list[int] = []
    for passage in passages(text):
        for span in slices(text, passage.start, passage.end):
            if own := codes(terms(span.of(text))):
                rows.append((key_of(span.of(text)), *span, passage.start, passage.end, len(own)))
                all_codes += own
    return np.array(rows, _SLICE).tobytes(), np.array(all_codes, "<u4").tobytes()
