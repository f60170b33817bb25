"""Starts and ends the process in `server.py`."""

import os
import subprocess
import sys
import tempfile
from typing import Self

from clausebook.errors import RunStoppedError

_TEMPORARY = {"PREFECT_UI_ENABLED": "0", "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false"}
_LASTING = {"PREFECT_UI_API_URL": "/api", "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false"}


class ServerProcess:
    """The temporary server, or with a `port` the whole one."""

    def __init__(self, credentials: str, port: int | None = None) -> None:
        self.credentials = credentials
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        switches = {
            "PREFECT_SERVER_API_AUTH_STRING": credentials,
            "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "clausebook.flows.server", *([] if port is None else [str(port)])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | switches | (_TEMPORARY if port is None else _LASTING),
            start_new_session=True,  # Ctrl-C is for the run, which still needs the server to end well.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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
            "Set PREFECT_HOME to an empty folder, or PREFECT_API_URL to a server, and run again."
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
