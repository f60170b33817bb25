"""Gives a flow a Prefect server: the user's where one is configured, else a temporary one."""

import logging
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from clausebook.errors import RunStoppedError
from clausebook.llm.errors import redact

_QUIET_AND_LOCAL = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}
_NOT_INHERITED = re.compile(r"PREFECT_(PROFILE|(API|SERVER)_DATABASE_)")
_SECONDS_BETWEEN_CHECKS = 0.5
_DIED = "Prefect's temporary server died. Finished work is kept: run the same command to go on."
_PROGRAM = (sys.executable, "-P", "-m", "clausebook.flows.prefect_server_main")
_TEMPORARY = {"PREFECT_UI_ENABLED": "0", "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false"}
_LASTING = {"PREFECT_UI_API_URL": "/api", "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false"}


class ServerProcess:
    """The temporary server, or with a `port` and a `home` the whole one.

    A server migrates its database, after which an older Prefect cannot use it. So it never gets the user's.
    """

    def __init__(self, credentials: str, port: int | None = None, home: Path | None = None) -> None:
        self.credentials = credentials
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._is_temporary = home is None
        self.home = home or Path(tempfile.mkdtemp(prefix="clausebook-prefect-"))
        database = f"sqlite+aiosqlite:///{self.home / 'prefect.db'}"
        switches = {
            "PREFECT_HOME": str(self.home),
            "PREFECT_PROFILES_PATH": str(self.home / "profiles.toml"),
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": database,
            "PREFECT_API_DATABASE_CONNECTION_URL": database,
            "PREFECT_SERVER_API_AUTH_STRING": credentials,
            "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        }
        inherited = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.match(name)}
        self._process = subprocess.Popen(
            [*_PROGRAM, *([] if port is None else [str(port)])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=inherited | switches | (_TEMPORARY if port is None else _LASTING),
            start_new_session=True,  # Ctrl-C is for the run, which still needs the server to end well.
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> int:
        """Its port."""
        assert self._process.stdout is not None
        if port := self._process.stdout.readline().strip():
            return int(port)
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        raise RunStoppedError(
            f"Prefect's server did not start: {' '.join(last_words)} "
            "Run again, or set PREFECT_API_URL to a server."
        )

    def close(self) -> None:
        if self._log.closed:
            return
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._log.close()
        if self._is_temporary:
            shutil.rmtree(self.home, ignore_errors=True)


def quieten_prefect() -> None:
    """Nothing imports Prefect before this: it reads these switches as it is imported."""
    for name, value in _QUIET_AND_LOCAL.items():
        os.environ.setdefault(name, value)


def configured_server() -> str | None:
    from prefect.settings import get_current_settings

    return os.environ.get("PREFECT_API_URL") or get_current_settings().api.url


class PrefectServer:
    """Starts no process until it is asked to, and leaves none behind."""

    def __init__(self) -> None:
        self._temporary: ServerProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def start(self) -> None:
        """Does not wait, nor import Prefect, which takes seconds too. A profile may yet name a server."""
        quieten_prefect()
        if not (self._temporary or os.environ.get("PREFECT_API_URL")):
            self._temporary = ServerProcess(f"clausebook:{secrets.token_hex(16)}")

    @contextmanager
    def connected(self, if_lost: Callable[[str], None] = lambda reason: None) -> Iterator[None]:
        """Flows that are called inside report to this server. `if_lost` is told if the temporary one dies."""
        self.start()
        # The flow engine is imported here, while the server is still starting.
        from prefect import flow_engine, settings, task_engine  # noqa: F401

        configured = configured_server()
        updates: dict[Any, Any] = {settings.PREFECT_API_URL: configured}
        if self._temporary and not configured:
            updates = {
                settings.PREFECT_API_URL: f"http://127.0.0.1:{self._temporary.wait_until_ready()}/api",
                settings.PREFECT_API_AUTH_STRING: self._temporary.credentials,
            }
            bypass_proxies_for_loopback()
        else:
            self._close()
        with settings.temporary_settings(updates) as current:
            if configured:
                _check_reachable(configured)
            left = threading.Event()

            def watch(server: ServerProcess) -> None:
                while not left.wait(_SECONDS_BETWEEN_CHECKS):
                    if not server.alive:
                        current.client.max_retries = 0  # Or each request would wait for it for a minute.
                        if_lost(_DIED)
                        return

            if self._temporary and not configured:
                threading.Thread(target=watch, args=(self._temporary,), daemon=True).start()
            try:
                yield
            finally:
                left.set()
                _flush() if configured or (self._temporary and self._temporary.alive) else _discard()

    def _close(self) -> None:
        if self._temporary:
            self._temporary.close()


@contextmanager
def prefect_server() -> Iterator[None]:
    with PrefectServer() as server, server.connected():
        yield


def bypass_proxies_for_loopback() -> None:
    if any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        if "127.0.0.1" not in listed.split(","):
            os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{listed},127.0.0.1".lstrip(",")


def _check_reachable(address: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            named_by, to_remove = _source_of_address()
            raise RunStoppedError(
                f"{named_by} names the Prefect server at {redact(address)}, which does not answer "
                f"({redact(str(error))}). Start it, or {to_remove} to use a temporary one."
            )


def _source_of_address() -> tuple[str, str]:
    """What names the server, and how to take that back."""
    from prefect.context import get_settings_context

    if os.environ.get("PREFECT_API_URL"):
        return "PREFECT_API_URL", "unset PREFECT_API_URL"
    profile = get_settings_context().profile
    if profile.to_environment_variables().get("PREFECT_API_URL") == configured_server():
        return f'Your Prefect profile "{profile.name}"', "run `prefect config unset PREFECT_API_URL`"
    return "A .env, prefect.toml or pyproject.toml in this folder", "take the address out of that file"


def _flush() -> None:
    """Task states travel as events. They must be sent while the server is still there."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker, APILogWorker):
        worker.drain_all(timeout=5)


def _discard() -> None:
    """At exit, Prefect would try each unsent event for ten seconds. It has no public way to give them up."""
    from prefect.events.worker import EventsWorker

    logging.getLogger("EventsWorker").disabled = True
    with suppress(AttributeError):
        for worker in [*EventsWorker._instances.values()]:  # type: ignore[misc]
            worker._queue.queue.clear()
