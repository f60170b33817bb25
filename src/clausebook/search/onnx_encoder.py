"""Runs the graph that `onnx_bert` builds."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

WINDOW_TOKENS = 128
"""Sentence models are trained on this many tokens. A longer text is the mean of its windows."""
MOST_CHARACTERS = 4000
BATCH_TOKENS = 512


class OnnxEncoder:
    def __init__(self, name: str, graph: Path, tokenizer: Path) -> None:
        self.name = name
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Threads that spin while they wait take the processor from the rest of the run.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._width = self._session.get_outputs()[0].shape[1]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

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
        # The tokenizer refuses lone surrogates, which a command line can hold.
        plain = " ".join(text.split())[:MOST_CHARACTERS].encode(errors="replace").decode()
        opening, *words, closing = self._tokenizer.encode(plain).ids
        count = max(1, -(-len(words) // (WINDOW_TOKENS - 2)))
        edges = [len(words) * index // count for index in range(count + 1)]
        return [[opening, *words[edges[index] : edges[index + 1]], closing] for index in range(count)]
