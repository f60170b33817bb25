"""Gives a flow a Prefect server: the user's where one is configured, else a temporary one."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from clausebook.errors import RunStoppedError
from clausebook.llm.faults import redact

_QUIET_AND_LOCAL = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}
_SERVER_ONLY = {"PREFECT_UI_ENABLED": "0", "PREFECT_API_BLOCKS_REGISTER_ON_START": "false"}


@contextmanager
def prefect_server() -> Iterator[None]:
    """Nothing imports Prefect before this: it reads these switches as it is imported."""
    for name, value in _QUIET_AND_LOCAL.items():
        os.environ.setdefault(name, value)
    with ExitStack() as stack:
        # Started before the import, which takes seconds too. A profile may yet name a server.
        starting = None if os.environ.get("PREFECT_API_URL") else stack.enter_context(_TemporaryServer())
        from prefect import settings

        configured = os.environ.get("PREFECT_API_URL") or settings.get_current_settings().api.url
        updates: dict[Any, Any] = {settings.PREFECT_API_URL: configured}
        if starting and not configured:
            updates = {
                settings.PREFECT_API_URL: starting.wait_until_ready(),
                settings.PREFECT_API_AUTH_STRING: starting.credentials,
            }
            _bypass_proxies_for_loopback()
        else:
            stack.close()
        with settings.temporary_settings(updates):
            if configured:
                _check_reachable(configured)
            try:
                yield
            finally:
                _flush()


class _TemporaryServer:
    def __enter__(self) -> "_TemporaryServer":
        self.credentials = f"clausebook:{secrets.token_hex(16)}"
        self._log = tempfile.TemporaryFile()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "clausebook.flows.temporary_server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _SERVER_ONLY | {"PREFECT_SERVER_API_AUTH_STRING": self.credentials},
            start_new_session=True,  # Ctrl-C is for the run, which still needs the server to end well.
        )
        return self

    def wait_until_ready(self) -> str:
        assert self._process.stdout is not None
        if port := self._process.stdout.readline().strip():
            return f"http://127.0.0.1:{int(port)}/api"
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-3:]
        raise RunStoppedError(
            f"Prefect's temporary server did not start: {' '.join(last_words)} "
            "Set PREFECT_HOME to an empty folder, or PREFECT_API_URL to a server, and run again."
        )

    def __exit__(self, *_: object) -> None:
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._log.close()


def _bypass_proxies_for_loopback() -> None:
    if any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        if "127.0.0.1" not in listed.split(","):
            os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{listed},127.0.0.1".lstrip(",")


def _check_reachable(address: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise RunStoppedError(
                f"The Prefect server at {redact(address)} does not answer ({redact(str(error))}). "
                "Start it, or unset PREFECT_API_URL to use a temporary one."
            )


def _flush() -> None:
    """Task states travel as events. They must be sent while the server is still there."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker, APILogWorker):
        worker.drain_all(timeout=5)
