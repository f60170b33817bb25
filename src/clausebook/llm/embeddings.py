"""Embeds text with a model that litellm can reach."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from clausebook.digest import text_digest
from clausebook.llm import provider
from clausebook.llm.errors import ProviderError, classify
from clausebook.messages import CallFailedError

_TIMEOUT_SECONDS = 60
_ATTEMPTS = 3


class HostedEmbedder:
    def __init__(self, model: str, api_base: str | None = None, api_key: str | None = None) -> None:
        self._model = model
        self._api_base = api_base
        self._api_key = api_key
        # An address may hold a password, and this name is written into the index.
        self.name = f"litellm:{model}@{text_digest(api_base or '')[:8]}"

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, ProviderError) and error.kind.transient),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(0.5),
            reraise=True,
        )
        try:
            response = retrying(self._ask, [text.encode(errors="replace").decode() for text in texts])
        except ProviderError as fault:
            raise CallFailedError(
                f"The embedding model {self._model} failed ({fault.kind}): {fault.detail.rstrip('.')}."
            ) from None
        try:
            ordered = sorted(response.data, key=lambda item: item["index"])
            vectors = np.array([item["embedding"] for item in ordered], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            if len(vectors) != len(texts) or not (np.isfinite(lengths) & (lengths > 0)).all():
                raise ValueError
        except (ValueError, TypeError, LookupError):
            raise CallFailedError(
                f"The embedding model {self._model} did not answer with a vector for each text."
            ) from None
        vectors /= lengths
        return vectors

    def _ask(self, texts: list[str]) -> Any:
        name, served_by = provider.provider_of(self._model, self._api_base)
        # A local server wants no key, but OpenAI's client will not start without one.
        keyless = self._api_base and served_by == "openai" and not os.environ.get("OPENAI_API_KEY")
        try:
            return provider.load_litellm().embedding(
                model=f"{served_by}/{name}",
                input=texts,
                api_base=self._api_base,
                api_key=self._api_key or ("none" if keyless else None),
                timeout=_TIMEOUT_SECONDS,
                max_retries=0,
            )
        except Exception as error:
            raise classify(error, self._api_key) from None
