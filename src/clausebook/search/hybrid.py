"""Scores text against a query, by meaning through FAISS and by words, as one relevance from 0 to 1.

Text is cut into slices that an embedder reads whole, so that the end of a long clause is found too.
"""

import hashlib
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clausebook.facts import Span
from clausebook.search.embedder import Meaning
from clausebook.search.faiss_index import Keys, VectorFile, Vectors
from clausebook.search.keyword_index import WordIndex
from clausebook.store.database import StoreError
from clausebook.text.normalise import HAN
from clausebook.text.sentences import sentences, trimmed

Rows = NDArray[np.int64]
Scores = NDArray[np.float32]
Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the number of items finished, and the total."""

_BATCH = 32
_SAVE_EVERY_SECONDS = 15
_WORDS_WEIGHT = 0.8

WIDEST = 450
"""About 110 tokens, of the 128 that sentence models read. A Chinese character is three wide."""
_JOINED = 250
"""Short sentences share a slice up to this width. More would blur what each says."""
_HAN = re.compile(f"[{HAN}]")
_BREAKS = (re.compile(r"[;；]|:\s|："), re.compile(r",\s|[，、]"), re.compile(r"\s"))


def quietly(stage: str, finished: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Slices:
    """A row for each slice. `read` gives the texts of some rows."""

    keys: Keys
    words: WordIndex
    read: Callable[[Sequence[int]], list[str]]


class Matcher:
    """Not for use by two threads at once."""

    def __init__(self, path: Path, meaning: Meaning) -> None:
        self._path = path
        self._meaning = meaning
        self._file: VectorFile | None = None
        self._slices = Slices(np.empty(0, np.int64), WordIndex.of([]), lambda rows: [])
        self._placed: tuple[Keys, Keys] | None = None
        self._positions: Keys = np.empty(0, np.int64)

    def cover(self, slices: Slices) -> None:
        """Search these slices from now on, and drop the vectors of all others."""
        self._slices = slices
        if not (embedder := self._meaning.embedder):
            return
        self._file = file = self._file or VectorFile(self._path, embedder.name)
        file.refresh()
        if file.discarded:
            self._meaning.announce(f"The index {self._path.name} {file.discarded}, and is being rebuilt.")
            file.discarded = None
        if not self._is_placed():
            file.keep_only(slices.keys)
            self._save()

    def vector_of(self, query: str) -> Vectors | None:
        vectors = self._meaning.embed([query])
        if vectors is None or self._file is None:
            return None
        vector: Vectors = vectors[0]
        if not self._file.fits(vector):  # A server now has another model behind the same name.
            self._file.clear()
        return vector

    def unembedded(self) -> NDArray[np.bool_]:
        return self._where() < 0

    def embed(self, rows: Rows, progress: Progress = quietly, seconds: float = np.inf) -> None:
        """Give these rows vectors, in order, while time lasts. What is done is kept, even after Ctrl-C."""
        if not (file := self._file):
            return
        rows = rows[self.unembedded()[rows]]
        rows = rows[np.sort(np.unique(self._slices.keys[rows], return_index=True)[1])]
        started = saved = time.monotonic()
        waiting, finished = self._texts(rows), 0
        try:
            while time.monotonic() - started < seconds and (texts := [*islice(waiting, _BATCH)]):
                if (vectors := self._meaning.embed(texts)) is None:
                    return
                file.add(self._slices.keys[rows[finished : finished + len(texts)]], vectors)
                finished += len(texts)
                progress("Embedding", finished, len(rows))
                if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
                    self._save()
                    saved = time.monotonic()
        finally:
            self._save()

    def match(
        self,
        words: Mapping[int, float],
        vector: Vectors | None,
        count: int,
        *groups: NDArray[np.bool_],
        also: Sequence[int] = (),
    ) -> tuple[Rows, Scores]:
        """Each group's nearest `count` rows by words and by meaning, and the rows in `also`, with their relevance."""
        coverage = self._slices.words.coverage(words)
        found = [np.array(also, np.int64), *(best(coverage * group, count) for group in groups)]
        if vector is None or not self._file or not len(self._file.keys):
            rows = np.unique(np.concatenate(found))
            return rows, coverage[rows]
        positions = self._where()
        for members in filter(len, map(np.flatnonzero, groups)):
            # The last place takes the marks of rows that have no vector, whose position is -1.
            among, near = np.zeros((2, len(self._file.keys) + 1), bool)
            among[positions[members]] = True
            near[self._file.nearest(vector, count, among[:-1])] = True
            found.append(members[near[positions[members]]])
        rows = np.unique(np.concatenate(found))
        known = positions[rows] >= 0
        cosine = np.zeros(len(rows), np.float32)
        cosine[known] = self._file.at(positions[rows[known]]) @ vector
        # Either kind of evidence is enough alone, and both together count for more.
        doubt = (1 - cosine.clip(0, 1)) * (1 - _WORDS_WEIGHT * coverage[rows] ** 1.5)
        return rows, (1 - doubt).astype(np.float32)

    def _texts(self, rows: Rows) -> Iterable[str]:
        for first in range(0, len(rows), 8 * _BATCH):
            yield from self._slices.read(rows[first : first + 8 * _BATCH].tolist())

    def _is_placed(self) -> bool:
        placed = self._placed
        return bool(placed and self._file and placed[0] is self._slices.keys and placed[1] is self._file.keys)

    def _where(self) -> Keys:
        if not self._file:
            return np.full(len(self._slices.keys), -1)
        if not self._is_placed():
            self._positions = self._file.positions(self._slices.keys)
            self._placed = self._slices.keys, self._file.keys
        return self._positions

    def _save(self) -> None:
        try:
            if self._file:
                self._file.save()
        except OSError as error:
            raise StoreError(
                f"The index {self._path} could not be saved: {error.strerror}. Check that the disk has room."
            ) from None


def best(scores: Scores, count: int) -> Rows:
    """The rows with the highest scores above zero, best first."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return rows[np.lexsort((rows, -scores[rows]))]


def slices(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """They end where sentences do. Only a sentence too long for one is cut, at its best pause."""
    whole = trimmed(text, start, len(text) if end is None else end)
    if width(whole.of(text)) <= _JOINED:
        return [whole] if whole.start < whole.end else []
    found: list[Span] = []
    for sentence in sentences(text, *whole):
        for piece in _pieces(text, sentence):
            # A heading or a clause's number says little alone.
            room = WIDEST if found and width(found[-1].of(text)) < _JOINED // 4 else _JOINED
            if found and width(text[found[-1].start : piece.end]) <= room:
                found[-1] = Span(found[-1].start, piece.end)
            else:
                found.append(piece)
    return found


def key_of(text: str) -> int:
    """The key of a slice's vector. Slices with the same words share one, across contracts."""
    plain = " ".join(text.split()).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(plain, digest_size=8).digest()) >> 1


def width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(_HAN.findall(text))


def _pieces(text: str, sentence: Span) -> Iterator[Span]:
    start, end = sentence
    while start < end:
        reach = min(end, start + WIDEST)
        while (excess := width(text[start:reach]) - WIDEST) > 0:
            reach -= -(-excess // 3)
        if reach < end:
            pauses = ([*each.finditer(text, (start + reach) // 2, reach)] for each in _BREAKS)
            reach = next((found[-1].end() for found in pauses if found), reach)
        if (piece := trimmed(text, start, reach)).start < piece.end:
            yield piece
        start = reach
