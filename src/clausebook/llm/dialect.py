"""How a request is put to one model: the format of its reply, and the parameters that its server takes."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property
from typing import Any

from clausebook.facts import Json
from clausebook.llm.errors import ErrorKind, ProviderError
from clausebook.llm.model import Model
from clausebook.llm.provider import load_litellm, messages_of, tools_of
from clausebook.messages import Message, Reply, Request, Tool

_TOOL = "facts"
_CALL_THE_TOOL = f" Give the JSON object by calling the tool {_TOOL}."
_PLAIN_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
_NAMES_A_FORMAT = re.compile(
    r"(?:response|output)[_ .]?(?:format|config)|schema|grammar|\btool|function.?call|json.(?:mode|object)"
    r"|structured.output",
    re.IGNORECASE,
)
_AFTER_RESULTS = Message("assistant", "I have the results.")


class Format(Enum):
    """The ways to ask for JSON, best first."""

    SCHEMA = "as a JSON schema"
    TOOL = "as a tool"
    JSON = "in JSON mode"
    TEXT = "as plain text"

    @property
    def structured(self) -> bool:
        return self in (Format.SCHEMA, Format.TOOL)


class Rule(Enum):
    """What some servers insist on, with the words in which they say so. An error teaches the first that it matches."""

    MAX_COMPLETION_TOKENS = r"max_completion_tokens"
    NO_TEMPERATURE = r"temperature"
    NO_THINKING = r"enable_thinking.*false"
    NO_FORCED_TOOL = r"tool_?choice"
    REASONING_IN_EVERY_REPLY = r"reasoning_content.*(?:passed back|missing)|missing.*reasoning_content"
    NO_REASONING_BACK = r"reasoning_content|thinking_blocks"
    NO_USER_AFTER_TOOL = r"role .user. after (?:role )?.tool."


class Dialect:
    """Begins with what is known of the model, and learns the rest from its server's errors."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._learned: set[Rule] = set()
        self.refused: dict[Format, str] = {}
        """The formats that the server does not take, each with the reason."""

    @property
    def rules(self) -> frozenset[Rule]:
        return self._known_rules.union(self._learned)

    def learn(self, fault: ProviderError, kept: frozenset[Rule]) -> bool:
        """Whether the fault states a rule that the request, which kept to `kept`, broke."""
        stated = next((rule for rule in Rule if re.search(rule.value, fault.detail, re.IGNORECASE)), None)
        if fault.kind is not ErrorKind.REJECTED or stated is None or stated in kept:
            return False
        self._learned.add(stated)
        return True

    def formats(self, request: Request) -> list[Format]:
        """Those that are worth trying, best first."""
        if not request.schema:
            return [Format.TEXT]
        useless = {*self._not_sent, *self.refused}
        # Claude takes at most 16 unions in a strict schema, which is eight fields. A tool has no such limit.
        if self.is_claude and not (
            request.strict and load_litellm().AnthropicConfig.native_output_schema(request.schema)
        ):
            useless.add(Format.SCHEMA)
        return [each for each in Format if each not in useless]

    def arguments(self, request: Request, reply_format: Format, rules: frozenset[Rule]) -> dict[str, Any]:
        """For litellm's `acompletion`."""
        model, (name, provider) = self._model, self._model.route
        limit = "max_completion_tokens" if Rule.MAX_COMPLETION_TOKENS in rules else "max_tokens"
        arguments: dict[str, Any] = {
            "model": f"{provider}/{name}",
            limit: request.max_tokens,
            "api_base": model.api_base,
            "api_key": model.key_to_send,
            "timeout": model.timeout,
            "max_retries": 0,
            "drop_params": True,
        }
        if reply_format is Format.SCHEMA:
            shape = {"name": _TOOL, "schema": request.schema, "strict": request.strict}
            arguments["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif reply_format is Format.JSON:
            arguments["response_format"] = {"type": "json_object"}
        elif reply_format is Format.TOOL:
            request = replace(request, system=request.system + _CALL_THE_TOOL, tools=(_tool_for(request),))
            if Rule.NO_FORCED_TOOL not in rules:
                arguments["tool_choice"] = {"type": "function", "function": {"name": _TOOL}}
        arguments["messages"] = messages_of(replace(request, earlier=_earlier(request.earlier, rules)))
        if request.tools:
            arguments["tools"] = tools_of(request.tools)
        if Rule.NO_TEMPERATURE not in rules:
            arguments["temperature"] = 0.0
        if Rule.NO_THINKING in rules:
            arguments["enable_thinking"] = False
        if provider.startswith("ollama"):
            arguments["num_ctx"] = model.window().total
        if model.reasoning_effort:
            arguments["reasoning_effort"] = model.reasoning_effort
            if provider in ("openai", "azure") and not model.listing:
                arguments["allowed_openai_params"] = ["reasoning_effort"]  # Or litellm would drop it.
        # A copy, since litellm writes into what it is given.
        extra: dict[str, Any] = json.loads(json.dumps(model.extra_parameters))
        return arguments | extra

    @cached_property
    def is_claude(self) -> bool:
        name, provider = self._model.route
        return provider == "anthropic" or "claude" in name.lower()

    @cached_property
    def _known_rules(self) -> frozenset[Rule]:
        model, name = self._model, self._model.route[0].lower().rpartition("/")[2]
        thinks = model.reasoning_effort not in (None, "none")
        new_gemini = name.startswith("gemini") and load_litellm().VertexGeminiConfig.is_gemini_3_or_newer(
            name
        )
        applies = {
            # litellm warns that Gemini 3 can loop at a low temperature.
            Rule.NO_TEMPERATURE: new_gemini or (self.is_claude and thinks),
            Rule.NO_FORCED_TOOL: self.is_claude and thinks,
            Rule.REASONING_IN_EVERY_REPLY: model.route[1] == "deepseek",
            Rule.NO_USER_AFTER_TOOL: model.route[1] == "mistral" or re.search("[sx]tral", name),
        }
        return frozenset(rule for rule in applies if applies[rule])

    @cached_property
    def _not_sent(self) -> set[Format]:
        """The formats that litellm would leave out of the request without a word."""
        name, provider = self._model.route
        if provider.startswith("ollama"):  # Asking litellm would make it ask the server.
            return set()
        supported = load_litellm().get_supported_openai_params(name, provider)
        needs = {Format.SCHEMA: "response_format", Format.TOOL: "tools", Format.JSON: "response_format"}
        dropped = {each for each in needs if supported is not None and needs[each] not in supported}
        return dropped | ({Format.JSON} if self.is_claude or provider == "bedrock" else set())


def names_a_format(fault: ProviderError) -> bool:
    return bool(_NAMES_A_FORMAT.search(fault.detail))


def from_the_tool(reply: Reply, request: Request) -> Reply:
    """A reply that came as a call of the tool, as if it had come as text."""
    text = reply.calls[0].arguments
    if _needs_wrapping(request):
        try:
            inner = json.loads(text)[_TOOL]
            text = inner if isinstance(inner, str) else json.dumps(inner, ensure_ascii=False)
        except (ValueError, LookupError, TypeError, RecursionError):
            text = re.sub(rf'^\s*\{{\s*"{_TOOL}"\s*:', "", text)
    return replace(reply, text=text, calls=())


def _needs_wrapping(request: Request) -> bool:
    """Claude takes only plain names for a tool's parameters, but any name within one."""
    return not all(map(_PLAIN_NAME.fullmatch, (request.schema or {}).get("properties", ())))


def _tool_for(request: Request) -> Tool:
    shape: dict[str, Json] = dict(request.schema or {})
    if _needs_wrapping(request):
        shared = {"$defs": shape.pop("$defs")} if "$defs" in shape else {}
        shape = {"type": "object", "properties": {_TOOL: shape}, "required": [_TOOL]} | shared
    return Tool(_TOOL, "Takes your whole reply. Always call it, once.", shape)


def _earlier(messages: Sequence[Message], rules: frozenset[Rule]) -> tuple[Message, ...]:
    if Rule.NO_USER_AFTER_TOOL in rules and messages and messages[-1].role == "tool":
        messages = [*messages, _AFTER_RESULTS]
    if Rule.NO_REASONING_BACK in rules:
        return tuple(replace(message, reasoning={}) for message in messages)
    blank = {"reasoning_content": " "} if Rule.REASONING_IN_EVERY_REPLY in rules else {}
    return tuple(
        replace(message, reasoning={**blank, **message.reasoning}) if message.role == "assistant" else message
        for message in messages
    )
