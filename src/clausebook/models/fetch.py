"""Gets a model's files, from the hub or a folder, and builds its graph. Each is done once."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from filelock import FileLock
from platformdirs import user_cache_path

from clausebook.errors import ClausebookError
from clausebook.models.catalogue import EMBEDDER, MODELS, WORDS, Model, Output, models_folder

if TYPE_CHECKING:
    from clausebook.models.sessions import PairSession, VectorSession

Announce: TypeAlias = Callable[[str], None]

MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
GRAPH_VERSION = 1
"""Raise this when the same model and text would give another output, so that all that holds one is rebuilt."""

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
HUB_TIMEOUT_SECONDS = 5


class ModelUnavailableError(ClausebookError):
    """A local model is not on this machine and cannot be fetched, or cannot be run."""


@dataclass(frozen=True)
class Prepared:
    """A model whose graph is built. It can be sent to a worker process, and opened there."""

    label: str
    fingerprint: str
    """Names its exact weights."""
    graph: Path
    tokenizer: Path

    def vectors(self, threads: int = 0) -> "VectorSession":
        _switch_off_telemetry()
        from clausebook.models.sessions import VectorSession

        return VectorSession(f"{self.label}@{self.fingerprint}", self.graph, self.tokenizer, threads)

    def pairs(self) -> "PairSession":
        _switch_off_telemetry()
        from clausebook.models.sessions import PairSession

        return PairSession(self.graph, self.tokenizer)


@dataclass(frozen=True)
class LocalModels:
    """The models that are ready for use. With none, reading goes by words alone."""

    prepared: Mapping[Model, Prepared] = field(default_factory=dict)

    @classmethod
    def load(
        cls, models: Sequence[Model], setting: str | None, announce: Announce, download: bool = True
    ) -> Self:
        """All of these models, or else none. `setting` is the value of `local_models`."""
        if not models:
            return cls()
        if setting == WORDS:
            announce("Reading your own fields by words alone, as local_models is set to words.")
            return cls()
        try:
            return cls(
                {model: prepare(model, models_folder(setting), announce, download) for model in models}
            )
        except ModelUnavailableError as error:
            announce(f"{error} Reading your own fields by words alone, which is less accurate.")
            return cls()


def prepare(model: Model, folder: Path | None, announce: Announce, download: bool = True) -> Prepared:
    """`folder` is one that `fetch_all` filled. With it, or once the model is here, no connection is opened."""
    own = Path(model.name).expanduser()
    if own.is_dir():
        label, files = own.resolve().name, _from_folder(model, own)
    elif not HUB_NAME.fullmatch(model.name):
        raise ModelUnavailableError(f"The {model} is neither a folder nor a name like {EMBEDDER.name}.")
    elif folder:
        label, files = model.name, _from_folder(model, folder / model.name)
    else:
        label, files = model.name, _from_hub(model, announce, download)
    try:
        fingerprint = _fingerprint(files)
        graph = user_cache_path("clausebook", appauthor=False) / "models" / f"{fingerprint}.onnx"
        prepared = Prepared(label, fingerprint, graph, files["tokenizer.json"])
        _build(prepared, model, files, announce)
    except Exception as error:  # ONNX Runtime, tokenizers and safetensors share no narrower class.
        raise ModelUnavailableError(f"The {model} cannot be used: {_cause(error)}") from error
    return prepared


def fetch_all(folder: Path, announce: Announce) -> None:
    """Put every model into a folder, which the `local_models` setting can name on a closed network."""
    for model in MODELS:
        target = folder / model.name
        try:
            target.mkdir(parents=True, exist_ok=True)
            if not all((target / name).is_file() for name in MODEL_FILES):
                for name, source in _from_hub(model, announce, download=True).items():
                    Path(shutil.copyfile(source, target / f"{name}.partial")).replace(target / name)
        except OSError as error:
            raise ModelUnavailableError(
                f"The {model} cannot be put in {folder}: {error.strerror}."
            ) from error
        announce(f"The {model} ({model.licence}) is in {target}.")


def _switch_off_telemetry() -> None:
    """Both libraries report usage unless they are told otherwise before they are imported."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def _from_folder(model: Model, folder: Path) -> dict[str, Path]:
    if missing := [name for name in MODEL_FILES if not (folder / name).is_file()]:
        raise ModelUnavailableError(f"The {model.purpose} model in {folder} lacks {', '.join(missing)}.")
    return {name: folder / name for name in MODEL_FILES}


def _from_hub(model: Model, announce: Announce, download: bool) -> dict[str, Path]:
    _switch_off_telemetry()
    import huggingface_hub as hub

    cached = {name: hub.try_to_load_from_cache(model.name, name) for name in MODEL_FILES}
    files = {name: Path(path) for name, path in cached.items() if isinstance(path, str)}
    if len(files) == len(MODEL_FILES):
        return files
    if not download:
        command = "search" if model.output is Output.VECTOR else "run"
        raise ModelUnavailableError(
            f"The {model} has not been downloaded; `clausebook {command}` fetches it."
        )
    try:
        # Unlike a download, this request is not retried, so a machine with no network hears at once.
        size = sum(
            hub.get_hf_file_metadata(hub.hf_hub_url(model.name, name), timeout=HUB_TIMEOUT_SECONDS).size or 0
            for name in MODEL_FILES
        )
        terms = f", {model.licence}" if model.licence else ""
        announce(f"Downloading the {model} ({size / 1e6:,.0f} MB{terms}), once.")
        return {name: Path(hub.hf_hub_download(model.name, name)) for name in MODEL_FILES}
    except Exception as error:  # The hub's HTTP client, and so its errors, differ between versions.
        raise ModelUnavailableError(
            f"The {model} could not be downloaded: {_cause(error)} Go online once, or run "
            "`clausebook models fetch FOLDER` on a machine that is online, and set local_models to that folder."
        ) from error


def _fingerprint(files: Mapping[str, Path]) -> str:
    """Tells models apart by samples from all over each file, as hashing 500 MB would delay every search."""
    digest = hashlib.sha256(str(GRAPH_VERSION).encode())
    for name in MODEL_FILES:
        size = files[name].stat().st_size
        digest.update(str(size).encode())
        with files[name].open("rb") as file:
            for offset in range(0, size, max(4096, size // 512)):
                file.seek(offset)
                digest.update(file.read(4096))
    return digest.hexdigest()[:16]


def _build(prepared: Prepared, model: Model, files: Mapping[str, Path], announce: Announce) -> None:
    """A graph that has run is marked with its size, so that one cut short is noticed without loading it."""
    graph, mark = prepared.graph, prepared.graph.with_suffix(".size")

    def is_built() -> bool:
        return graph.exists() and mark.exists() and mark.read_text() == str(graph.stat().st_size)

    if is_built():
        return
    from clausebook.models.bert_graph import bert_graph

    graph.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(graph.with_suffix(".lock")):
        if is_built():  # Another process built it while this one waited.
            return
        announce(f"Preparing the {model.purpose} model {prepared.label}, once.")
        graph.write_bytes(bert_graph(files["config.json"], files["model.safetensors"], model.output))
        (prepared.vectors if model.output is Output.VECTOR else prepared.pairs)()
        mark.write_text(str(graph.stat().st_size))


def _cause(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return (lines[0] if lines else type(error).__name__).rstrip(".") + "."
