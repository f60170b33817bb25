"""Turns texts into vectors, with a sentence-transformers BERT model run on ONNX Runtime.

MERGED: The embedder that the settings choose: loaded when first needed, and done without when it cannot be had.
"""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from clausebook.errors import ClausebookError
from clausebook.search.faiss_index import Vectors
from clausebook.settings import Settings

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
VECTOR_VERSION = 1
"""Raise this when the same model and text would give another vector, so that indexes are rebuilt."""

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
HUB_TIMEOUT_SECONDS = 5


class EmbedderUnavailableError(ClausebookError):
    """The embedding model is not on this machine and cannot be fetched, or cannot be run."""


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Names the model and its exact weights. Vectors from different names cannot be compared."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text, in order."""


def load_embedder(
    name_or_folder: str = DEFAULT_EMBEDDER,
    announce: Callable[[str], None] = lambda message: None,
    download: bool = True,
) -> Embedder:
    """Load a model by its Hugging Face name or from a folder. Once it is here, no connection is opened."""
    # Both libraries report usage unless they are told otherwise before they are imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from clausebook.search.onnx_encoder import OnnxEncoder

    folder = Path(name_or_folder).expanduser()
    if folder.is_dir():
        label, files = folder.resolve().name, _from_folder(folder)
    elif HUB_NAME.fullmatch(name_or_folder):
        label, files = name_or_folder, _from_hub(name_or_folder, announce, download)
    else:
        raise EmbedderUnavailableError(
            f"The embedding model {name_or_folder} is neither a folder nor a name like {DEFAULT_EMBEDDER}."
        )
    try:
        fingerprint = _fingerprint(files)
        graph = user_cache_path("clausebook", appauthor=False) / "embedders" / f"{fingerprint}.onnx"

        def encoder() -> Embedder:
            return OnnxEncoder(f"{label}@{fingerprint}", graph, files["tokenizer.json"])

        try:
            return encoder()
        except Exception:  # Not built yet, or damaged: the graph is only a cache.
            _build(graph, files, lambda: announce(f"Preparing the embedding model {label}, once."))
            return encoder()
    except Exception as error:  # ONNX Runtime, tokenizers and safetensors share no narrower class.
        raise EmbedderUnavailableError(
            f"The embedding model {name_or_folder} cannot be used: {_cause(error)}"
        ) from error


def _from_folder(folder: Path) -> dict[str, Path]:
    if missing := [name for name in MODEL_FILES if not (folder / name).is_file()]:
        raise EmbedderUnavailableError(f"The embedding model in {folder} lacks {', '.join(missing)}.")
    return {name: folder / name for name in MODEL_FILES}


def _from_hub(model: str, announce: Callable[[str], None], download: bool) -> dict[str, Path]:
    import huggingface_hub as hub

    cached = {name: hub.try_to_load_from_cache(model, name) for name in MODEL_FILES}
    files = {name: Path(path) for name, path in cached.items() if isinstance(path, str)}
    if len(files) == len(MODEL_FILES):
        return files
    way_out = f"Go online once, or name a folder that holds its {', '.join(MODEL_FILES)}."
    if not download:
        raise EmbedderUnavailableError(
            f"The embedding model {model} has not been downloaded; `clausebook search` fetches it."
        )
    try:
        # Unlike a download, this request is not retried, so a machine with no network hears at once.
        size = sum(
            hub.get_hf_file_metadata(hub.hf_hub_url(model, name), timeout=HUB_TIMEOUT_SECONDS).size or 0
            for name in MODEL_FILES
        )
        announce(f"Downloading the embedding model {model} ({size / 1e6:,.0f} MB), once.")
        return {name: Path(hub.hf_hub_download(model, name)) for name in MODEL_FILES}
    except Exception as error:  # The hub's HTTP client, and so its errors, differ between versions.
        raise EmbedderUnavailableError(
            f"The embedding model {model} could not be downloaded: {_cause(error)} {way_out}"
        ) from error


def _fingerprint(files: Mapping[str, Path]) -> str:
    """Tells models apart by samples from all over each file, as hashing 500 MB would delay every search."""
    digest = hashlib.sha256(str(VECTOR_VERSION).encode())
    for name in MODEL_FILES:
        size = files[name].stat().st_size
        digest.update(str(size).encode())
        with files[name].open("rb") as file:
            for offset in range(0, size, max(4096, size // 512)):
                file.seek(offset)
                digest.update(file.read(4096))
    return digest.hexdigest()[:16]


def _build(graph: Path, files: Mapping[str, Path], starting: Callable[[], None]) -> None:
    from clausebook.search.onnx_bert import bert_graph

    def identity() -> int | None:
        return graph.stat().st_mtime_ns if graph.exists() else None

    graph.parent.mkdir(parents=True, exist_ok=True)
    before = identity()
    with FileLock(graph.with_suffix(".lock")):
        if identity() != before:  # Another process built it while this one waited.
            return
        starting()
        partial = graph.with_suffix(".partial")
        try:
            partial.write_bytes(bert_graph(files["config.json"], files["model.safetensors"]))
            partial.replace(graph)
        finally:
            partial.unlink(missing_ok=True)


def _cause(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return (lines[0] if lines else type(error).__name__).rstrip(".") + "."


WORDS = "words"
_LITELLM = "litellm:"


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
            name = settings.embedder or DEFAULT_EMBEDDER
            if name == WORDS:
                return None
            if not name.startswith(_LITELLM):
                return load_embedder(name, announce, download)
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
