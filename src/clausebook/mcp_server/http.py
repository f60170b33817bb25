"""Streamable HTTP, on loopback or on a Unix socket, and always behind a bearer token."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings

from clausebook.errors import UsageError
from clausebook.settings import Settings
from clausebook.workspace import Workspace

_HOSTS = [host + port for host in ("127.0.0.1", "localhost") for port in ("", ":*")]


class Token:
    """The setting, or else a file. That is read for each request, so that replacing it revokes the old token."""

    def __init__(self, settings: Settings) -> None:
        self._fixed = settings.mcp_token.get_secret_value().strip() if settings.mcp_token else ""
        self.file = None if self._fixed else Workspace(settings.workspace).private / "mcp.token"
        if self.file and not self._current():
            self.file.unlink(missing_ok=True)
            self.file.touch(0o600)
            self.file.write_text(secrets.token_urlsafe(32) + "\n")

    async def verify_token(self, token: str) -> AccessToken | None:
        right = self._current()
        if right and secrets.compare_digest(token.encode(errors="replace"), right):
            return AccessToken(token=token, client_id="owner", scopes=[])
        return None

    def _current(self) -> bytes:
        try:
            return self.file.read_bytes().strip() if self.file else self._fixed.encode()
        except OSError:
            return b""


@contextmanager
def on_loopback(port: int) -> Iterator[tuple[socket.socket, str]]:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"Port {port} cannot be used: {cause}. Choose another with --port.") from None
    with listener:
        yield listener, f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


@contextmanager
def on_unix_socket(path: Path) -> Iterator[tuple[socket.socket, str]]:
    if not hasattr(socket, "AF_UNIX"):
        raise UsageError("This system has no Unix sockets. Use --http.")
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            _clear_if_dead(path)
            listener.bind(str(path))
            # Nobody can connect before `listen`. uvicorn's own socket would be open to all.
            path.chmod(0o600)
        except OSError as error:
            cause = error.strerror or error
            raise UsageError(f"No socket can be made at {path}: {cause}. Choose another path.") from None
        try:
            listener.listen()
            yield listener, f"http://localhost/mcp on the socket {path}"
        finally:
            path.unlink(missing_ok=True)


def _clear_if_dead(path: Path) -> None:
    """A killed server leaves its socket behind."""
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(str(path))
            except ConnectionRefusedError:
                path.unlink()


def serve(server: MCPServer[None], listener: socket.socket) -> None:
    security = TransportSecuritySettings(
        allowed_hosts=_HOSTS, allowed_origins=[f"http://{host}" for host in _HOSTS]
    )
    # Without sessions, a client carries on across a restart.
    app = server.streamable_http_app(json_response=True, stateless_http=True, transport_security=security)
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
