"""Serves the review app on loopback, to whoever has its address. The address holds a secret, new at each start."""

import os
import re
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clausebook.errors import ClausebookError, UsageError
from clausebook.settings import Settings
from clausebook.store.database import Database
from clausebook.web.app import ReviewApp
from clausebook.web.results import Results
from clausebook.workspace import Workspace

DEFAULT_PORT = 8765
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Served:
    address: str
    _server: uvicorn.Server
    _listener: socket.socket

    def run(self) -> None:
        """Until Ctrl-C, or `stop`."""
        with suppress(KeyboardInterrupt):
            self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


@contextmanager
def serving(settings: Settings, port: int | None) -> Iterator[Served]:
    """With no port: the usual one, or a free one if that is taken."""
    workspace = Workspace(settings.workspace)
    workspace.require()
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        results = stack.enter_context(Results(stack.enter_context(Database(workspace))))
        app = stack.enter_context(closing(ReviewApp(results, settings)))
        threading.Thread(target=_warm_up, args=(app,), daemon=True).start()
        results.revision()
        # A cookie would also go to every other program on loopback, so the secret is part of each path.
        secret = secrets.token_urlsafe(24)
        guarded = _Guard(Starlette(routes=[Mount(f"/{secret}", routes=app.routes())]), secret)
        config = uvicorn.Config(
            guarded,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=3,
        )
        yield Served(
            f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/", uvicorn.Server(config), listener
        )


def _warm_up(app: ReviewApp) -> None:
    with suppress(ClausebookError):
        app.originals.warm_up()


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"Port {port} cannot be used: {cause}. Choose another with --port.") from None
    # Connections inherit it. Without it, each small reply would wait 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Guard:
    """Refuses a request that lacks the secret, or that another site has made a browser send."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._secret = app, secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
            return "Clausebook answers only its own pages, at 127.0.0.1."
        if not secrets.compare_digest(
            f"{scope['path']}/".split("/")[1].encode(errors="replace"), self._secret
        ):
            return "Open the whole address that `clausebook serve` printed. It is new each time."
        return None
