import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from clausebook.models import fetch
from clausebook.models.catalogue import MODELS, Model, Output
from clausebook.models.fetch import LocalModels, fetch_all, prepare
from tests.memory.tiny_bert import write_tiny_bert


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "user_cache_path", lambda *args, **kwargs: tmp_path / "cache")


def with_heads(folder):
    """A tiny model whose heads all show the first two or three numbers of a hidden state."""
    weights = load_file(write_tiny_bert(folder) / "model.safetensors")
    for name, rows in {"pooler.dense": 32, "classifier": 3, "qa_outputs": 2}.items():
        weights |= {f"{name}.weight": np.eye(rows, 32, dtype="f"), f"{name}.bias": np.zeros(rows, "f")}
    save_file(weights, folder / "model.safetensors")
    return folder


def session(folder, output):
    return prepare(Model(str(folder), "test", output, ""), None, lambda message: None).pairs()


def test_a_classifier_reads_both_texts_in_order(tmp_path):
    classifier = session(with_heads(tmp_path / "tiny"), Output.CLASSES)
    scores = classifier.classes("pay", "rent")
    assert scores.shape == (3,)
    assert not np.allclose(scores, classifier.classes("rent", "pay"), atol=0.01)


def test_a_span_has_a_row_for_each_token_of_the_passage_alone(tmp_path):
    rows = session(with_heads(tmp_path / "tiny"), Output.SPAN).span("when", "in may")
    assert rows[:, :2].tolist() == [[0, 1], [1, 2], [3, 4], [4, 5], [5, 6]]


def test_a_fetched_folder_serves_every_model_with_no_hub(tmp_path, monkeypatch):
    said = []
    sources = {model: with_heads(tmp_path / f"source{n}") for n, model in enumerate(MODELS)}
    for n, source in enumerate(sources.values()):
        (source / "config.json").write_text((source / "config.json").read_text() + " " * n)
    monkeypatch.setattr(fetch, "_from_hub", lambda model, *_, **__: fetch._from_folder(model, sources[model]))
    fetch_all(tmp_path / "models", said.append)
    assert all(model.licence in line for model, line in zip(MODELS, said, strict=True))
    monkeypatch.delattr(fetch, "_from_hub")
    assert list(LocalModels.load(MODELS, str(tmp_path / "models"), said.append).prepared) == list(MODELS)
