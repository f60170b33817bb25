import numpy as np
import pytest

from clausebook.search.embedder import Meaning
from clausebook.settings import load_settings
from tests.providers import DashScope
from tests.scripted import Refuse, Vectors


def hosted(model, heard, name="openai/m", **more):
    settings = load_settings(embedder=f"litellm:{name}", embedder_api_base=model.url, **more)
    return Meaning.from_settings(settings, heard.append)


def test_vectors_come_in_order_and_of_unit_length(model):
    model.script = lambda asked: Vectors([(1, [0, 2]), (0, [3, 4])])
    assert np.allclose(hosted(model, []).embed(["a", "b"]), [[0.6, 0.8], [0, 1]])
    assert model.requests[0].body["input"] == ["a", "b"]


@pytest.mark.parametrize(("name", "refused"), [("dashscope/text-embedding-v4", 0), ("openai/m", 1)])
def test_batches_fit_dashscope(model, speak, name, refused):
    speak(DashScope)
    model.script = lambda asked: Vectors([(n, [1, int(text)]) for n, text in enumerate(asked.body["input"])])
    vectors = hosted(model, [], name, api_base=model.url).embed([*map(str, range(25))])
    assert np.allclose(vectors[:, 1] / vectors[:, 0], range(25))
    assert len(model.requests) == 3 + refused


def test_the_chat_key_goes_only_to_the_chat_server(model):
    model.script = lambda asked: Vectors([(0, [1, 0])])
    hosted(model, [], api_key="chat-key").embed(["a"])
    hosted(model, [], api_key="chat-key", api_base=model.url).embed(["a"])
    assert [asked.headers["authorization"] for asked in model.requests] == ["Bearer none", "Bearer chat-key"]


@pytest.mark.parametrize(
    "answer", [Refuse(401, "bad key"), Vectors([(0, [1, 0])]), Vectors([(0, [0]), (1, [1])])]
)
def test_a_failing_server_leaves_words_and_says_so_once(model, answer):
    model.script = lambda asked: answer
    heard = []
    meaning = hosted(model, heard)
    assert meaning.embed(["a", "b"]) is meaning.embed(["c"]) is None
    assert len(heard) == len(model.requests) == 1
    assert heard[0].startswith("The embedding model openai/m")
    assert heard[0].endswith("by words alone.")
