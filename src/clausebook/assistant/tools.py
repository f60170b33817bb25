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
_LONGEST_GOODBYE = 10

Arguments = dict[str, Json]
_LONGEST_DESCRIPTION = 1000


class LinkError(ClausebookError):
    """A server could not be reached, or did not answer. The message is written to follow the server's name."""


class Link:
    """A connection to one MCP server, opened on first use and again after it breaks.

    `dial` is given the file for a child process's stderr.
    """

    def __init__(self, portal: BlockingPortal, dial: Callable[[TextIO], Client], timeout: float) -> None:
        self._portal = portal
        self._dial = dial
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


class CallError(ClausebookError):
    """A failed tool call. The message is sent to the model, so that it can try again."""


@dataclass(frozen=True)
class Offer:
    tool: Tool
    run: Callable[[Arguments], str]
    needs_yes: bool = False


def carry_out(call: ToolCall, offers: Sequence[Offer], confirm: Callable[[str, Arguments], bool]) -> str:
    offer = next((each for each in offers if each.tool.name == call.name), None)
    if offer is None:
        names = ", ".join(each.tool.name for each in offers)
        raise CallError(f"There is no tool {call.name[:64]}. The tools are: {names}.")
    arguments = _arguments(call, offer.tool)
    if offer.needs_yes and not confirm(call.name, arguments):
        raise CallError("The user did not allow this, so nothing was done. Do not try it again.")
    return offer.run(arguments)


@contextmanager
def connected(own: MCPServer[Any], settings: Settings, note: Callable[[str], None]) -> Iterator[list[Offer]]:
    """A server of the settings that cannot be reached is left out, and `note` is told."""
    with start_blocking_portal() as portal, ExitStack() as links:
        link = Link(portal, lambda _: Client(own), settings.tool_timeout)
        links.callback(link.close)
        offers = [
            _offer(link, tool.name, tool, not (_reads(tool) or tool.name == "save_note"))
            for tool in link.tools()
        ]
        for name, server in settings.mcp_servers.items():
            link = Link(portal, dialling(server), server.timeout or settings.tool_timeout)
            links.callback(link.close)
            offers += _others(name, server, link, note)
        yield [*{offer.tool.name: offer for offer in offers}.values()]


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return redact(" ".join(str(error).split()))[:500].rstrip(".") or type(error).__name__


def _others(name: str, server: McpServer, link: Link, note: Callable[[str], None]) -> list[Offer]:
    try:
        listed = {tool.name: tool for tool in link.tools()}
    except LinkError as error:
        note(f"The MCP server {name} {error}. Going on without its tools.")
        return []
    if missing := [each for each in server.tools if each not in listed]:
        note(f"The MCP server {name} has no tool {', '.join(missing)}. It has: {', '.join(listed)[:500]}.")
    # Another server's read-only hint is not trusted: only the user's settings count.
    return [
        _offer(
            link,
            re.sub(r"[^\w-]", "_", f"{name}__{each}", flags=re.ASCII)[:64],
            tool,
            each not in server.read_only,
        )
        for each, tool in listed.items()
        if each in server.tools
    ]


def _reads(tool: types.Tool) -> bool:
    return bool(tool.annotations and tool.annotations.read_only_hint)


def _offer(link: Link, name: str, tool: types.Tool, needs_yes: bool) -> Offer:
    described = Tool(name, (tool.description or "")[:_LONGEST_DESCRIPTION], tool.input_schema)
    return Offer(described, partial(_call, link, tool.name, needs_yes), needs_yes)


def _call(link: Link, name: str, writes: bool, arguments: Arguments) -> str:
    try:
        result = link.call(name, arguments)
    except LinkError as error:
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
