import numpy as np
import pytest

from clausebook.search.embedder import Meaning
from clausebook.settings import load_settings
from tests import scripted


def serve(monkeypatch, model, answer, status=200):
    model.script = lambda asked: None
    monkeypatch.setattr(scripted, "_response", lambda asked, _: (status, {}, answer))


def vectors(*rows):
    data = [{"object": "embedding", "index": index, "embedding": row} for index, row in rows]
    return {"object": "list", "model": "m", "data": data, "usage": {"prompt_tokens": 1, "total_tokens": 1}}


def hosted(model, heard, **more):
    settings = load_settings(embedder="litellm:openai/m", embedder_api_base=model.url, **more)
    return Meaning.from_settings(settings, heard.append)


def test_vectors_come_in_order_and_of_unit_length(model, monkeypatch):
    serve(monkeypatch, model, vectors((1, [0, 2]), (0, [3, 4])))
    assert np.allclose(hosted(model, []).embed(["a", "b"]), [[0.6, 0.8], [0, 1]])
    assert model.requests[0].body["input"] == ["a", "b"]


def test_the_chat_key_goes_only_to_the_chat_server(model, monkeypatch):
    serve(monkeypatch, model, vectors((0, [1, 0])))
    hosted(model, [], api_key="chat-key").embed(["a"])
    hosted(model, [], api_key="chat-key", api_base=model.url).embed(["a"])
    assert [asked.headers["authorization"] for asked in model.requests] == ["Bearer none", "Bearer chat-key"]


@pytest.mark.parametrize(
    ("status", "answer"),
    [
        (401, {"error": {"message": "bad key"}}),
        (200, vectors((0, [1, 0]))),
        (200, vectors((0, [0]), (1, [1]))),
    ],
)
def test_a_failing_server_leaves_words_and_says_so_once(model, monkeypatch, status, answer):
    serve(monkeypatch, model, answer, status)
    heard = []
    meaning = hosted(model, heard)
    assert meaning.embed(["a", "b"]) is meaning.embed(["c"]) is None
    assert len(heard) == len(model.requests) == 1
    assert heard[0].startswith("The embedding model openai/m")
    assert heard[0].endswith("by words alone.")
