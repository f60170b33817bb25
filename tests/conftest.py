import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.scripted import ScriptedModel


@pytest.fixture(autouse=True)
def _own_settings_only(monkeypatch):
    """No test reads the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith("CLAUSEBOOK_") or name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLAUSEBOOK_EMBEDDER", "words")
    monkeypatch.setenv("CLAUSEBOOK_LOCAL_MODELS", "words")
    monkeypatch.setattr("clausebook.settings.FILE", Path("no such folder", "clausebook.toml"))


@pytest.fixture
def model():
    from tests.office import faithful

    with ScriptedModel(faithful) as scripted:
        yield scripted


@pytest.fixture
def office(tmp_path, model):
    from tests.office import Office

    return Office(tmp_path, model)


@pytest.fixture
def speak(model, monkeypatch):
    """Makes the scripted model one of `providers`, and gives the settings that reach it."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_"))]:
        monkeypatch.delenv(name)
    # With these, no SDK looks elsewhere for credentials or for its server.
    for name, value in {
        "CLAUSEBOOK_API_KEY": "dummy-key",
        "AWS_ACCESS_KEY_ID": "dummy-id",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_REGION_NAME": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "OLLAMA_API_BASE": f"http://127.0.0.1:{model.port}",
    }.items():
        monkeypatch.setenv(name, value)

    def as_provider(provider, name=None):
        model.provider = provider()
        return {"model": name or provider.model, "api_base": model.url, "context_window": None}

    return as_provider


@pytest.fixture
def cli(monkeypatch):
    """Runs a command in this process."""
    from clausebook.cli import main

    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["clausebook", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as exit_:
            main()
        return SimpleNamespace(code=exit_.value.code or 0, out=out.getvalue(), err=err.getvalue())

    return invoke


@pytest.fixture(scope="session")
def prefect_home(tmp_path_factory):
    """One for all test processes, so that Prefect builds its database once."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "prefect"
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            patch.delenv(name)
        patch.setenv("PREFECT_HOME", str(home))
        yield home


@pytest.fixture(scope="session")
def _prefect_server(prefect_home):
    from clausebook.flows.prefect_server import prefect_server

    with prefect_server():
        from prefect.settings import get_current_settings

        api = get_current_settings().api
        yield {"PREFECT_API_URL": api.url, "PREFECT_API_AUTH_STRING": api.auth_string.get_secret_value()}


@pytest.fixture
def prefect(_prefect_server, monkeypatch):
    """A running Prefect server, configured as a user's own would be."""
    for name, value in _prefect_server.items():
        monkeypatch.setenv(name, value)
