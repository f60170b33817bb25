"""Connects to MCP servers, lists their tools as one set, and checks each call that a model makes."""

import json
import math
import re
import tempfile
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from anyio.abc import TaskStatus
from anyio.from_thread import BlockingPortal, start_blocking_portal
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult
from referencing import Registry

from clausebook.documents.plain_text import decode
from clausebook.errors import ClausebookError
from clausebook.facts import Json
from clausebook.llm.errors import redact
from clausebook.messages import Tool, ToolCall
from clausebook.settings import McpServer, Settings

_MOST_LISTINGS = 50
_CLOSE_SECONDS = 10

Arguments = dict[str, Json]
_LONGEST_DESCRIPTION = 1000


class ServerError(ClausebookError):
    """A server could not be reached, or did not answer. The message is written to follow the server's name."""


class Connection:
    """A connection to one MCP server, opened on first use and again after it breaks.

    `make_client` is given the file for a child process's stderr.
    """

    def __init__(
        self, portal: BlockingPortal, make_client: Callable[[TextIO], Client], timeout: float
    ) -> None:
        self._portal = portal
        self._make_client = make_client
        self._timeout = timeout
        self._open: tuple[Future[None], Client, anyio.Event] | None = None

    def tools(self) -> list[types.Tool]:
        found: list[types.Tool] = []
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
        """Returns the error that broke the connection, if any. A failed request only sees that it closed."""
        if self._open:
            (holder, _, closing), self._open = self._open, None
            self._portal.call(closing.set)
            with suppress(Exception):
                return holder.exception(_CLOSE_SECONDS)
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
            raise ServerError(f"gave no answer in {self._timeout:g} seconds") from None
        except Exception as error:
            raise ServerError(f"failed: {_cause(self.close() or error)}") from None

    async def _hold(self, task_status: TaskStatus[tuple[Client, anyio.Event]]) -> None:
        """The SDK's client must be opened and closed by one task."""
        closing = anyio.Event()
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
            try:
                with anyio.fail_after(self._timeout) as scope:
                    async with self._make_client(stderr) as client:
                        scope.deadline = math.inf
                        task_status.started((client, closing))
                        await closing.wait()
            except TimeoutError:
                raise
            except Exception as error:
                stderr.seek(0)
                raise ServerError(f"{_cause(error)} {stderr.read()[-200:]}") from None


def client_factory(server: McpServer) -> Callable[[TextIO], Client]:
    def make_client(stderr: TextIO) -> Client:
        if server.url:
            return Client(server.url, auth=TokenFile(server.token_file))
        # The SDK passes on a few harmless variables and these, so no model's key reaches the child.
        program = StdioServerParameters(command=str(server.command), args=[*server.args], env=server.env)
        return Client(stdio_client(program, stderr))

    return make_client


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
                raise ServerError(
                    f"it refused the token in {self._path}" if self._path else "it needs a token_file"
                )

    def _signed(self, request: httpx2.Request) -> httpx2.Request:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _read(self) -> str:
        try:
            token = (
                decode(self._path.expanduser().read_bytes(), self._path.name).strip() if self._path else ""
            )
        except OSError as error:
            raise ServerError(f"{self._path} cannot be read ({error.strerror})") from None
        if not (token.isascii() and token.isprintable()):
            raise ServerError(f"{self._path} must hold the token alone, on one line")
        return token


class CallError(ClausebookError):
    """A failed tool call. The message is sent to the model, so that it can try again."""


@dataclass(frozen=True)
class AvailableTool:
    tool: Tool
    run: Callable[[Arguments], str]
    needs_yes: bool = False


def run_tool_call(
    call: ToolCall, tools: Sequence[AvailableTool], confirm: Callable[[str, Arguments], bool]
) -> str:
    available = next((each for each in tools if each.tool.name == call.name), None)
    if available is None:
        names = ", ".join(each.tool.name for each in tools)
        raise CallError(f"There is no tool {call.name[:64]}. The tools are: {names}.")
    arguments = _arguments(call, available.tool)
    if available.needs_yes and not confirm(call.name, arguments):
        raise CallError("The user did not allow this, so nothing was done. Do not try it again.")
    return available.run(arguments)


@contextmanager
def connected(
    own: MCPServer[Any], settings: Settings, note: Callable[[str], None]
) -> Iterator[list[AvailableTool]]:
    """A server of the settings that cannot be reached is left out, and `note` is told."""
    with start_blocking_portal() as portal, ExitStack() as connections:
        connection = Connection(portal, lambda _: Client(own), settings.tool_timeout)
        connections.callback(connection.close)
        tools = [
            _from_server(connection, tool.name, tool, not (_reads(tool) or tool.name == "save_note"))
            for tool in connection.tools()
        ]
        for name, server in settings.mcp_servers.items():
            connection = Connection(portal, client_factory(server), server.timeout or settings.tool_timeout)
            connections.callback(connection.close)
            tools += _others(name, server, connection, note)
        yield [*{each.tool.name: each for each in tools}.values()]


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return redact(" ".join(str(error).split()))[:500].rstrip(".") or type(error).__name__


def _others(
    name: str, server: McpServer, connection: Connection, note: Callable[[str], None]
) -> list[AvailableTool]:
    try:
        listed = {tool.name: tool for tool in connection.tools()}
    except ServerError as error:
        note(f"The MCP server {name} {error}. Going on without its tools.")
        return []
    if missing := [each for each in server.tools if each not in listed]:
        note(f"The MCP server {name} has no tool {', '.join(missing)}. It has: {', '.join(listed)[:500]}.")
    # Another server's read-only hint is not trusted: only the user's settings count.
    return [
        _from_server(
            connection,
            re.sub(r"[^\w-]", "_", f"{name}__{each}", flags=re.ASCII)[:64],
            tool,
            each not in server.read_only,
        )
        for each, tool in listed.items()
        if each in server.tools
    ]


def _reads(tool: types.Tool) -> bool:
    return bool(tool.annotations and tool.annotations.read_only_hint)


def _from_server(connection: Connection, name: str, tool: types.Tool, needs_yes: bool) -> AvailableTool:
    described = Tool(name, (tool.description or "")[:_LONGEST_DESCRIPTION], tool.input_schema)
    return AvailableTool(described, partial(_call, connection, tool.name, needs_yes), needs_yes)


def _call(connection: Connection, name: str, writes: bool, arguments: Arguments) -> str:
    try:
        result = connection.call(name, arguments)
    except ServerError as error:
        raise CallError(f"The server {error}." + " It may still have done the work." * writes) from None
    text = "\n".join(map(_text_of, result.content))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    if result.is_error:
        raise CallError(text.removeprefix(f"Error executing tool {name}: "))
    return text or "Done, with no result."


def _text_of(content: types.ContentBlock) -> str:
    inner = content.resource if isinstance(content, types.EmbeddedResource) else content
    if isinstance(inner, types.TextContent | types.TextResourceContents):
        return inner.text
    return f"[{content.type}, not shown: {getattr(inner, 'uri', 'only text is read')}]"


def _arguments(call: ToolCall, tool: Tool) -> Arguments:
    try:
        given = json.loads(call.arguments)
        json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise CallError(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(given, dict):
        raise CallError("The arguments must be one JSON object.")
    # Many models write null for an argument that they mean to leave out.
    bare = {name: value for name, value in given.items() if value is not None}
    for arguments in (given, bare):
        if (problem := _problem(arguments, tool.parameters)) is None:
            return arguments
    raise CallError(f"Bad arguments for {tool.name}: {problem}")


def _problem(arguments: Arguments, schema: Mapping[str, Json]) -> str | None:
    try:
        # With an empty registry, no reference in another server's schema is fetched.
        error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(arguments))
    except Exception:
        return None  # A schema that cannot be applied here is left to its server.
    return error and f"{'.'.join(map(str, error.path)) or 'the object'}: {error.message[:300]}."
