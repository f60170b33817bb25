"""The embedder that the settings choose: loaded when first needed, and done without when it cannot be had."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from clausebook.errors import ClausebookError
from clausebook.models.catalogue import EMBEDDER, WORDS, models_folder
from clausebook.models.fetch import prepare
from clausebook.search.faiss_index import Vectors
from clausebook.settings import Settings

_LITELLM = "litellm:"


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Names the model and its exact weights. Vectors from different names cannot be compared."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text, in order."""


def load_embedder(
    name_or_folder: str = EMBEDDER.name,
    announce: Callable[[str], None] = lambda message: None,
    download: bool = True,
    folder: Path | None = None,
) -> Embedder:
    """Load a model by its Hugging Face name or from a folder. Once it is here, no connection is opened."""
    model = (
        EMBEDDER if name_or_folder == EMBEDDER.name else replace(EMBEDDER, name=name_or_folder, licence="")
    )
    return prepare(model, folder, announce, download).vectors()


class Meaning:
    """`load` is told whether it may download. `announce` hears what the user should know."""

    def __init__(
        self, load: Callable[[bool], Embedder | None], announce: Callable[[str], None] = lambda message: None
    ) -> None:
        self._load = load
        self.announce = announce
        self._guard = threading.Lock()
        self._loaded = False
        self._embedder: Embedder | None = None
        self.problem: str | None = None
        """Why there is no embedder, though one was asked for."""

    @classmethod
    def of(cls, embedder: "Embedder | Meaning | None") -> "Meaning":
        if isinstance(embedder, Meaning):
            return embedder
        given = embedder
        return cls(lambda download: given)

    @classmethod
    def from_settings(
        cls, settings: Settings, announce: Callable[[str], None] = lambda message: None
    ) -> Self:
        def load(download: bool) -> Embedder | None:
            name = settings.embedder or EMBEDDER.name
            if name == WORDS:
                return None
            if not name.startswith(_LITELLM):
                return load_embedder(name, announce, download, models_folder(settings.local_models))
            from clausebook.llm.embeddings import HostedEmbedder

            # The chat model's key goes to the chat model's server, and to no other.
            same_server = settings.api_base and settings.embedder_api_base == settings.api_base
            key = settings.api_key.get_secret_value() if settings.api_key and same_server else None
            return HostedEmbedder(name.removeprefix(_LITELLM), settings.embedder_api_base, key)

        return cls(load, announce)

    def without_downloads(self) -> "Meaning":
        return Meaning(lambda download: self._embedder or self._load(False), self.announce)

    @property
    def embedder(self) -> Embedder | None:
        with self._guard:
            if not self._loaded:
                try:
                    self._embedder = self._load(True)
                except ClausebookError as error:
                    self._do_without(error)
                self._loaded = True
            return self._embedder

    def embed(self, texts: Sequence[str]) -> Vectors | None:
        """None when there is no embedder, or it has just failed."""
        try:
            return embedder.embed(texts) if (embedder := self.embedder) else None
        except ClausebookError as error:
            self._do_without(error)
            return None

    def _do_without(self, error: ClausebookError) -> None:
        self._embedder, self.problem = None, str(error)
        self.announce(f"{error} Going on by words alone.")
