import hashlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from filelock import FileLock

from clausebook.models import fetch as module
from clausebook.models.fetch import ModelUnavailableError
from clausebook.search.embedder import load_embedder
from tests.memory.tiny_bert import reference_vector, write_tiny_bert

TEXTS = ["pay within 30 days", "no", "keep it secret", "ok", ""]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "user_cache_path", lambda *args, **kwargs: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path, cache):
    return write_tiny_bert(tmp_path / "tiny")


def test_vectors_match_a_plain_forward_pass(folder):
    vectors = load_embedder(str(folder)).embed(TEXTS)
    expected = np.array([reference_vector(folder, text) for text in TEXTS])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors - expected, axis=1).max() < 0.05
    assert np.linalg.norm(expected[1] - expected[3]) > 0.2
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


def test_a_vector_does_not_depend_on_its_batch(folder):
    embedder = load_embedder(str(folder))
    assert np.allclose(embedder.embed(TEXTS), [embedder.embed([text])[0] for text in TEXTS], atol=1e-3)
    assert embedder.embed([]).shape == (0, 32)


def test_the_end_of_a_long_passage_counts(folder):
    first, second = load_embedder(str(folder)).embed(["a " * 200 + "b " * 50, "a " * 200 + "z " * 50])
    assert np.linalg.norm(first - second) > 0.02


def test_odd_text_gets_a_vector(folder):
    assert np.isfinite(load_embedder(str(folder)).embed(["\udc80\x00", "条" * 100_000])).all()


def test_the_graph_is_built_once_even_by_rivals(folder):
    said = []
    with ThreadPoolExecutor(3) as pool:
        names = {e.name for e in pool.map(lambda _: load_embedder(str(folder), said.append), range(3))}
    names.add(load_embedder(str(folder), said.append).name)
    assert said == ["Preparing the embedding model tiny, once."]
    assert len(names) == 1


def test_a_damaged_graph_is_rebuilt(folder, cache):
    before = load_embedder(str(folder)).embed(TEXTS)
    next(cache.rglob("*.onnx")).write_bytes(b"cut short")
    assert np.array_equal(load_embedder(str(folder)).embed(TEXTS), before)


def test_new_weights_in_the_same_folder_get_a_new_name(folder):
    before = load_embedder(str(folder))
    after = load_embedder(str(write_tiny_bert(folder, seed=1)))
    assert after.name != before.name
    assert not np.allclose(after.embed(TEXTS), before.embed(TEXTS), atol=0.05)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"x"), "cannot be used"),
        (lambda folder: write_tiny_bert(folder, model_type="mpnet"), "model_type is mpnet"),
        (lambda folder: folder.rename(folder.with_name("moved")), "neither a folder nor a name"),
    ],
)
def test_an_unusable_folder_is_named_with_the_cause(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(ModelUnavailableError, match=cause) as caught:
        load_embedder(str(folder))
    assert str(folder) in str(caught.value)


LOAD = """
from clausebook.models.fetch import ModelUnavailableError
from clausebook.search.embedder import load_embedder
for name, download in [("acme/tiny", False), ("acme/absent", True), ("acme/tiny", True), ("acme/tiny", True)]:
    try:
        print(load_embedder(name, print, download).embed(["a"]).shape)
    except ModelUnavailableError as error:
        print(error)
"""


def test_a_download_is_announced_first_and_happens_once(folder, tmp_path):
    log = tmp_path / "log"

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            with log.open("a") as file:
                print("hub:", self.command, file=file)
            known = self.path.startswith("/acme/tiny/resolve/")
            body = (folder / self.path.rsplit("/", 1)[1]).read_bytes() if known else b""
            self.send_response(200 if known else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server, log.open("a") as output:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        environment |= dict.fromkeys(["HOME", "HF_HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        subprocess.run([sys.executable, "-u", "-c", LOAD], env=environment, stdout=output, check=True)
        server.shutdown()
    lines = log.read_text().splitlines()
    assert "acme/tiny has not been downloaded" in lines[0]
    assert any("acme/absent could not be downloaded" in line and "404" in line for line in lines)
    assert lines.index("Downloading the embedding model acme/tiny (0 MB), once.") < lines.index("hub: GET")
    assert lines[-2:] == ["(1, 32)", "(1, 32)"]


@pytest.mark.long
def test_the_default_model_matches_clauses_across_languages():
    try:
        embedder = load_embedder()
    except ModelUnavailableError as error:
        if "CI" in os.environ:
            raise
        pytest.skip(str(error))
    twins = {
        "The buyer pays the invoice within thirty days.": "买方应在三十日内支付发票款项。",
        "Each party keeps the other's trade secrets confidential.": "各方应对对方的商业秘密予以保密。",
        "Disputes go to arbitration in Singapore.": "争议提交新加坡仲裁解决。",
        "The tenant repairs any damage to the premises.": "承租人应修复房屋的任何损坏。",
    }
    likeness = embedder.embed(list(twins)) @ embedder.embed(list(twins.values())).T
    assert likeness.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert likeness.diagonal().min() > 0.6


def test_a_rival_that_finishes_while_this_one_waits_for_the_lock_is_seen(folder, monkeypatch):
    said = []

    def after_a_rival(path):
        monkeypatch.setattr("clausebook.models.fetch.FileLock", FileLock)
        load_embedder(str(folder), said.append)
        return FileLock(path)

    monkeypatch.setattr("clausebook.models.fetch.FileLock", after_a_rival)
    load_embedder(str(folder), said.append)
    assert said == ["Preparing the embedding model tiny, once."]
