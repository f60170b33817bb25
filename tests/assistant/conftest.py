import io
import sys

import pytest

from tests.served import sample_workspace


@pytest.fixture
def workspace(tmp_path_factory):
    return sample_workspace(tmp_path_factory)[0]


@pytest.fixture
def ask(cli, model, workspace, monkeypatch):
    """`clausebook ask`, with a model that gives `replies` in turn, and then says "Done."."""

    def invoke(*arguments, typed=(), replies=None):
        if replies is not None:
            waiting = iter(replies)
            model.script = lambda asked: next(waiting, "Done.")
        model.take()
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        flags = ["--model=openai/scripted", f"--api-base={model.url}", f"--workspace={workspace.folder}"]
        return cli("ask", *flags, *arguments)

    monkeypatch.setenv("CLAUSEBOOK_BACKOFF", "0")
    return invoke
