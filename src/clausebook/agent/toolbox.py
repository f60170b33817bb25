"""The tools of all servers under one list, and the checks that a model's call must pass."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from anyio.from_thread import start_blocking_portal
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from mcp import Client, types
from mcp.server.mcpserver import MCPServer
from referencing import Registry

from clausebook.agent.links import Link, LinkError, dialling
from clausebook.errors import ClausebookError
from clausebook.facts import Json
from clausebook.messages import Tool, ToolCall
from clausebook.settings import McpServer, Settings

Arguments = dict[str, Json]
_LONGEST_DESCRIPTION = 1000


class CallError(ClausebookError):
    """Goes back to the model, which may do better."""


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


def _others(name: str, server: McpServer, link: Link, note: Callable[[str], None]) -> list[Offer]:
    try:
        listed = {tool.name: tool for tool in link.tools()}
    except LinkError as error:
        note(f"The MCP server {name} {error}. Going on without its tools.")
        return []
    if missing := [each for each in server.tools if each not in listed]:
        note(f"The MCP server {name} has no tool {', '.join(missing)}. It has: {', '.join(listed)[:500]}.")
    # A stranger's own word that a tool only reads counts for nothing.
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
        # With an empty registry, no reference in a stranger's schema is fetched.
        error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(arguments))
    except Exception:
        return None  # A schema that cannot be applied here is left to its server.
    return error and f"{'.'.join(map(str, error.path)) or 'the object'}: {error.message[:300]}."
