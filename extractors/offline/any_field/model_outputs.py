"""What the local models say of one document, kept on disk so that it is worked out once."""

import hashlib
import io
import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clausebook.digest import text_digest
from clausebook.models.catalogue import ANSWERS, EMBEDDER, ENTAILMENT, RELEVANCE, Model
from clausebook.models.fetch import LocalModels, Prepared
from clausebook.text.normalise import is_han

if TYPE_CHECKING:
    from clausebook.models.sessions import PairSession

Floats: TypeAlias = NDArray[np.float32]

_LEAST_LIKENESS = 0.55
_MOST_WORDS_KEPT = 60_000


class _WordVectors:
    """Contracts share most of their words, so a process embeds each once."""

    def __init__(self, model: Prepared) -> None:
        self.session = model.vectors(threads=1)
        self._known: dict[str, Floats] = {}

    def of(self, words: Sequence[str]) -> Floats:
        if len(self._known) > _MOST_WORDS_KEPT:
            self._known.clear()
        new = [word for word in dict.fromkeys(words) if word not in self._known]
        self._known.update(zip(new, self.session.embed(new), strict=True))
        return np.array([self._known[word] for word in words])

    def real(self, words: Sequence[str]) -> list[int]:
        """Chinese is indexed by pairs of characters, most of which are no word."""
        return [at for at, word in enumerate(words) if not is_han(word) or self.session.knows(word)]


_word_vectors = cache(_WordVectors)


@cache
def _pairs(model: Prepared) -> "PairSession":
    return model.pairs()


class ModelOutputs:
    """The file holds numbers under hashes, and no text. A damaged one is started again."""

    def __init__(self, text: str, models: LocalModels, folder: Path | None) -> None:
        self.models = models
        self._path = folder and folder / f"{text_digest(text)}.npz"
        self._held: dict[int, Floats] = {}
        if self._path:
            with (
                suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
                np.load(self._path) as file,
            ):
                self._held = dict(
                    zip(file["keys"].tolist(), np.split(file["values"], file["ends"]), strict=False)
                )
        self._saved = len(self._held)

    def relevance(self, question: str, passage: str) -> float:
        return float(
            self._once(RELEVANCE, (question, passage), lambda m: _pairs(m).classes(question, passage))[0]
        )

    def answer(self, question: str, passage: str) -> Floats:
        """See `PairSession.span`."""
        return self._once(ANSWERS, (question, passage), lambda m: _pairs(m).span(question, passage)).reshape(
            -1, 4
        )

    def entailment(self, passage: str, statement: str) -> Floats:
        """Scores for contradiction, entailment and neither."""
        return self._once(ENTAILMENT, (passage, statement), lambda m: _pairs(m).classes(passage, statement))

    def meaning(self, text: str) -> Floats:
        """A unit vector."""
        return self._once(EMBEDDER, (text, ""), lambda m: _word_vectors(m).session.embed([text]))

    def like_words(self, terms: Sequence[str], words: Sequence[str]) -> Floats:
        """Rows of a term's position, a word's position and their likeness, for the pairs that are alike."""

        def compare(model: Prepared) -> Floats:
            vectors = _word_vectors(model)
            rows, columns = np.array(vectors.real(terms), int), np.array(vectors.real(words), int)
            if not (len(rows) and len(columns)):
                return np.empty(0, np.float32)
            likeness = vectors.of([terms[at] for at in rows]) @ vectors.of([words[at] for at in columns]).T
            row, column = np.nonzero(likeness > _LEAST_LIKENESS)
            return np.column_stack([rows[row], columns[column], likeness[row, column].round(2)])

        return self._once(EMBEDDER, (" ".join(terms), " ".join(words)), compare).reshape(-1, 3)

    def save(self) -> None:
        if not self._path or len(self._held) == self._saved:
            return
        packed = io.BytesIO()
        values = list(self._held.values())
        ends = np.cumsum([len(value) for value in values])
        np.savez(packed, keys=np.array(list(self._held), np.uint64), ends=ends, values=np.concatenate(values))
        partial = self._path.with_suffix(f".{os.getpid()}.partial")
        with suppress(OSError):  # It is only a cache.
            self._path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(packed.getvalue())
            partial.replace(self._path)
        self._saved = len(self._held)

    def _once(self, model: Model, texts: tuple[str, str], compute: Callable[[Prepared], Floats]) -> Floats:
        prepared = self.models.prepared[model]
        named = "\0".join((prepared.fingerprint, *texts)).encode(errors="replace")
        key = int.from_bytes(hashlib.blake2b(named, digest_size=8).digest())
        if key not in self._held:
            self._held[key] = np.asarray(compute(prepared), np.float32).ravel()
        return self._held[key]
