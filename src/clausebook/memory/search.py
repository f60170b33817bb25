"""Finds the clauses nearest to a query in the workspace's current documents."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from clausebook.documents.passages import clause_at, passages
from clausebook.errors import UsageError
from clausebook.memory.corpus import Corpus
from clausebook.memory.embedder import Embedder
from clausebook.memory.matching import Matcher, Progress, Rows, Scores, best, quietly
from clausebook.memory.meaning import Meaning
from clausebook.memory.vectors import Vectors
from clausebook.memory.words import codes, terms
from clausebook.store.database import Database
from clausebook.store.files import File, load_document
from clausebook.store.memory import clauses
from clausebook.store.memory.clauses import QuotingFact

SMALL_BACKLOG = 1000
"""A search embeds this many slices without being asked. Of more, it does what `PATIENCE` seconds allow."""
PATIENCE = 5.0
_LIKELY = 40
_FLOOR = 0.15
_FULL_LENGTH = 16
"""A slice with fewer codes is a heading or a signature line: near any short query, and seldom what is wanted."""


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
        self._matcher = Matcher(database.workspace.private / "clauses.faiss", Meaning.of(embedder))
        self._corpus = Corpus(database, [], quietly)
        self._guard = threading.Lock()

    def search(
        self, query: str, limit: int = 5, progress: Progress = quietly, patience: float = PATIENCE
    ) -> Found:
        if not any(map(str.isalnum, query)):
            raise UsageError("A search needs some words.")
        with self._guard:
            if not self._catch_up(progress):
                return Found([], False, Coverage(0, 0))
            words, vector = codes(terms(query)), self._matcher.vector_of(query)
            if vector is not None and self._matcher.unembedded().any():
                self._embed_for(words, vector, progress, patience)
            rows, scores = self._ranked(words, vector, 10 * limit + _LIKELY)
            hits = [*islice(self._hits(rows, scores), limit)]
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
            text_shas = [*dict.fromkeys(str(file.text_sha) for file in clauses.current_files(tx))]
        if text_shas != self._corpus.text_shas:
            self._corpus = Corpus(self._database, text_shas, progress)
        if text_shas:
            self._matcher.cover(self._corpus.slices)
        return bool(text_shas)

    def _embed_for(
        self, words: Mapping[int, float], vector: Vectors, progress: Progress, patience: float
    ) -> None:
        """Work off some of the backlog, and embed the slices that are likeliest to answer this query."""
        matcher, index = self._matcher, self._corpus.slices.words
        small = matcher.unembedded().sum() <= SMALL_BACKLOG and patience > 0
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

    def _hits(self, rows: Rows, scores: Scores) -> Iterator[Hit]:
        # Looked up afresh, since a batch may have changed or removed a file while slices were embedded.
        files: dict[str | None, list[File]] = defaultdict(list)
        with self._database.transaction() as tx:
            for file in clauses.current_files(tx):
                files[file.text_sha].append(file)
        seen = set()
        for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
            place = self._corpus.text_sha(row), self._corpus.passage(row)
            if place not in seen:
                seen.add(place)
                yield from (self._hit(file, row, score) for file in files[place[0]])

    def _hit(self, file: File, row: int, score: float) -> Hit:
        passage, match = self._corpus.passage(row), self._corpus.span(row)
        with self._database.transaction() as tx:
            document, facts = load_document(tx, file), clauses.facts_quoting(tx, file.path, passage)
        return Hit(
            file.path,
            file.name,
            document.page_at(match.start),
            clause_at(passages(document), match.start),
            round(score, 3),
            passage.of(document.text),
            *passage,
            match.of(document.text),
            facts,
        )

    def _coverage(self) -> Coverage:
        missing = self._matcher.unembedded()
        return Coverage(int((~missing).sum()), len(missing))
