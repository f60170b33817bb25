"""Gives a flow a Prefect server: the user's where one is configured, else a temporary one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from clausebook.errors import RunStoppedError
from clausebook.flows.server_process import ServerProcess
from clausebook.llm.faults import redact

_QUIET_AND_LOCAL = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


def quieten_prefect() -> None:
    """Nothing imports Prefect before this: it reads these switches as it is imported."""
    for name, value in _QUIET_AND_LOCAL.items():
        os.environ.setdefault(name, value)


def configured_server() -> str | None:
    from prefect.settings import get_current_settings

    return os.environ.get("PREFECT_API_URL") or get_current_settings().api.url


@contextmanager
def prefect_server() -> Iterator[None]:
    quieten_prefect()
    with ExitStack() as stack:
        # Started before the import, which takes seconds too. A profile may yet name a server.
        starting = None
        if not os.environ.get("PREFECT_API_URL"):
            starting = stack.enter_context(ServerProcess(f"clausebook:{secrets.token_hex(16)}"))
        from prefect import settings

        configured = configured_server()
        updates: dict[Any, Any] = {settings.PREFECT_API_URL: configured}
        if starting and not configured:
            updates = {
                settings.PREFECT_API_URL: f"http://127.0.0.1:{starting.wait_until_ready()}/api",
                settings.PREFECT_API_AUTH_STRING: starting.credentials,
            }
            bypass_proxies_for_loopback()
        else:
            stack.close()
        with settings.temporary_settings(updates):
            if configured:
                _check_reachable(configured)
            try:
                yield
            finally:
                _flush()


def bypass_proxies_for_loopback() -> None:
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
