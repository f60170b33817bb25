"""Embeds text with a model that litellm can reach."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clausebook.digest import text_digest
from clausebook.llm.errors import ErrorKind, ProviderError, classify
from clausebook.llm.model import Model
from clausebook.llm.provider import load_litellm
from clausebook.llm.retries import retrying
from clausebook.messages import CallFailedError

_TIMEOUT_SECONDS = 60
_ATTEMPTS = 3
_BACKOFF = 0.5
_LONGEST_PAUSE = 5.0
"""Search and recall can go on by words, so they do not wait out a quota."""
_BATCH = 100
_SMALL_BATCH = 10
"""The most texts that DashScope takes in a call."""


class HostedEmbedder:
    def __init__(self, model: str, api_base: str | None = None, api_key: str | None = None) -> None:
        self._model = Model(model, api_base, api_key)
        self._batch = _SMALL_BATCH if "dashscope" in f"{model} {api_base}" else _BATCH
        # An address may hold a password, and this name is written into the index.
        self.name = f"litellm:{model}@{text_digest(api_base or '')[:8]}"

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        texts = [text.encode(errors="replace").decode() for text in texts]
        rows: list[NDArray[np.float32]] = []
        while batch := texts[len(rows) : len(rows) + self._batch]:
            try:
                rows += list(self._vectors(retrying(_ATTEMPTS, _BACKOFF, _pause)(self._ask, batch), batch))
            except ProviderError as fault:
                if fault.kind not in (ErrorKind.REJECTED, ErrorKind.TOO_LONG) or len(batch) <= _SMALL_BATCH:
                    raise CallFailedError(
                        f"The embedding model {self._model.name} failed ({fault.kind}): {fault.detail.rstrip('.')}."
                    ) from None
                self._batch = _SMALL_BATCH
        return np.array(rows, np.float32)

    def _vectors(self, response: Any, texts: Sequence[str]) -> NDArray[np.float32]:
        try:
            ordered = sorted(response.data, key=lambda item: item["index"])
            vectors = np.array([item["embedding"] for item in ordered], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            if len(vectors) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
                raise ValueError
        except (ValueError, TypeError, LookupError):
            raise CallFailedError(
                f"The embedding model {self._model.name} did not answer with a vector for each text."
            ) from None
        vectors /= lengths
        return vectors

    def _ask(self, texts: Sequence[str]) -> Any:
        model, (name, provider) = self._model, self._model.route
        try:
            return load_litellm().embedding(
                model=f"{provider}/{name}",
                input=texts,
                api_base=model.api_base,
                api_key=model.key_to_send,
                timeout=_TIMEOUT_SECONDS,
                max_retries=0,
            )
        except Exception as error:
            raise classify(error, model.secrets, " ".join(texts)) from None


def _pause(seconds: float) -> None:
    time.sleep(min(seconds, _LONGEST_PAUSE))
