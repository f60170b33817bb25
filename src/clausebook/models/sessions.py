"""Runs the graphs that `bert_graph` builds."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

WINDOW_TOKENS = 128
"""Sentence models are trained on this many tokens. A longer text is the mean of its windows."""
MOST_CHARACTERS = 4000
BATCH_TOKENS = 512
PAIR_TOKENS = 320


def _session(graph: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    # Threads that spin while they wait take the processor from the rest of the run.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def _encodable(text: str) -> str:
    """The tokenizer refuses lone surrogates, which a command line can hold."""
    return text.encode(errors="replace").decode()


class PairSession:
    """Reads two texts together, such as a question and a passage, on one thread."""

    def __init__(self, graph: Path, tokenizer: Path) -> None:
        self._session = _session(graph, threads=1)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(PAIR_TOKENS)

    def classes(self, first: str, second: str) -> NDArray[np.float32]:
        """A score for each class."""
        scores: NDArray[np.float32] = self._run(first, second)[1][0][0]
        return scores

    def span(self, question: str, passage: str) -> NDArray[np.float32]:
        """A row for each of the passage's tokens: its two offsets, and its scores as an answer's start and end.

        The scores are those above the model's score for "no answer".
        """
        encoding, (scores,) = self._run(question, passage)
        rows = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
        offsets = np.array(encoding.offsets, np.float32)[rows]
        return np.hstack([offsets, scores[0, rows] - scores[0, 0]])

    def _run(self, first: str, second: str) -> tuple[Any, list[NDArray[np.float32]]]:
        encoding = self._tokenizer.encode(_encodable(first), _encodable(second))
        inputs = {"ids": encoding.ids, "segments": encoding.type_ids}
        return encoding, self._session.run(None, {k: np.array([v], np.int64) for k, v in inputs.items()})


class VectorSession:
    """Turns texts into unit vectors. With `threads` at 0 it uses every core."""

    def __init__(self, name: str, graph: Path, tokenizer: Path, threads: int = 0) -> None:
        self.name = name
        self._session = _session(graph, threads)
        self._width = self._session.get_outputs()[0].shape[1]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def knows(self, word: str) -> bool:
        """Whether a word is one token of the model's vocabulary."""
        return self._tokenizer.token_to_id(word) is not None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, text in enumerate(texts):
            for window in self._windows(text):
                by_length[len(window)].append((row, window))
        vectors = np.zeros((len(texts), self._width), np.float32)
        for length, windows in by_length.items():
            size = BATCH_TOKENS // length
            for first in range(0, len(windows), size):
                rows, ids = zip(*windows[first : first + size], strict=True)
                (means,) = self._session.run(None, {"ids": np.array(ids, np.int64)})
                np.add.at(vectors, list(rows), means)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _windows(self, text: str) -> list[list[int]]:
        """Token ids in windows of about equal length, each between the model's opening and closing marks."""
        plain = _encodable(" ".join(text.split())[:MOST_CHARACTERS])
        opening, *words, closing = self._tokenizer.encode(plain).ids
        count = max(1, -(-len(words) // (WINDOW_TOKENS - 2)))
        edges = [len(words) * index // count for index in range(count + 1)]
        return [[opening, *words[edges[index] : edges[index + 1]], closing] for index in range(count)]
