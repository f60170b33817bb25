"""A connection to one MCP server, made when it is needed and made again after it breaks."""

import math
import tempfile
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from anyio.abc import TaskStatus
from anyio.from_thread import BlockingPortal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import CallToolResult, Tool

from clausebook.documents.encoding import decode
from clausebook.errors import ClausebookError
from clausebook.facts import Json
from clausebook.llm.faults import redact
from clausebook.settings import McpServer

_MOST_LISTINGS = 50
_LONGEST_GOODBYE = 10


class LinkError(ClausebookError):
    """A server could not be reached, or did not answer. The message reads on from the server's name."""


class Link:
    """`dial` is given the file to which a child process may write its complaints."""

    def __init__(self, portal: BlockingPortal, dial: Callable[[TextIO], Client], timeout: float) -> None:
        self._portal = portal
        self._dial = dial
        self._timeout = timeout
        self._open: tuple[Future[None], Client, anyio.Event] | None = None

    def tools(self) -> list[Tool]:
        found: list[Tool] = []
        cursors: list[str | None] = [None]
        for _ in range(_MOST_LISTINGS):
            listing = self._request(lambda client: client.list_tools(cursor=cursors[-1]))
            found += listing.tools
            if not listing.next_cursor:
                break
            cursors.append(listing.next_cursor)
        return found

    def call(self, tool: str, arguments: dict[str, Json]) -> CallToolResult:
        result: CallToolResult = self._request(lambda client: client.call_tool(tool, arguments))
        return result

    def close(self) -> BaseException | None:
        """Gives what broke the connection, of which a request learns only that it closed."""
        if self._open:
            (holder, _, closing), self._open = self._open, None
            self._portal.call(closing.set)
            with suppress(Exception):
                return holder.exception(_LONGEST_GOODBYE)
        return None

    def _request(self, send: Callable[[Client], Any]) -> Any:
        """Never sent twice: a tool that timed out may have done its work."""

        async def in_time(client: Client) -> Any:
            with anyio.fail_after(self._timeout):
                return await send(client)

        try:
            if self._open is None:
                holder, (client, closing) = self._portal.start_task(self._hold)
                self._open = holder, client, closing
            return self._portal.call(in_time, self._open[1])
        except TimeoutError:
            raise LinkError(f"gave no answer in {self._timeout:g} seconds") from None
        except Exception as error:
            raise LinkError(f"failed: {_cause(self.close() or error)}") from None

    async def _hold(self, task_status: TaskStatus[tuple[Client, anyio.Event]]) -> None:
        """The SDK's client must be opened and closed by one task."""
        closing = anyio.Event()
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as complaints:
            try:
                with anyio.fail_after(self._timeout) as scope:
                    async with self._dial(complaints) as client:
                        scope.deadline = math.inf
                        task_status.started((client, closing))
                        await closing.wait()
            except TimeoutError:
                raise
            except Exception as error:
                complaints.seek(0)
                raise LinkError(f"{_cause(error)} {complaints.read()[-200:]}") from None


def dialling(server: McpServer) -> Callable[[TextIO], Client]:
    def dial(complaints: TextIO) -> Client:
        if server.url:
            return Client(server.url, auth=TokenFile(server.token_file))
        # The SDK passes on a few harmless variables and these, so no model's key reaches the child.
        program = StdioServerParameters(command=str(server.command), args=[*server.args], env=server.env)
        return Client(stdio_client(program, complaints))

    return dial


class TokenFile(httpx2.Auth):
    """A bearer token that another program may renew: after a 401 the file is read again."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._token = self._read()

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        sent = self._token
        if (yield self._signed(request)).status_code == 401:
            self._token = self._read()
            if self._token == sent or (yield self._signed(request)).status_code == 401:
                raise LinkError(
                    f"it refused the token in {self._path}" if self._path else "it needs a token_file"
                )

    def _signed(self, request: httpx2.Request) -> httpx2.Request:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _read(self) -> str:
        try:
            token = decode(self._path.expanduser().read_bytes()).strip() if self._path else ""
        except OSError as error:
            raise LinkError(f"{self._path} cannot be read ({error.strerror})") from None
        if not (token.isascii() and token.isprintable()):
            raise LinkError(f"{self._path} must hold the token alone, on one line")
        return token


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return redact(" ".join(str(error).split()))[:500].rstrip(".") or type(error).__name__
