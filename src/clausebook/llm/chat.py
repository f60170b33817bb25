"""Conversations and tool calls in the form that litellm takes and gives, and the room that they take."""

import json
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import Message, Request, Tool, ToolCall

_FRAME = 5
"""The tokens that a chat template puts around one message."""


def messages_of(request: Request) -> list[dict[str, Any]]:
    return [
        {"role": "system", "content": request.system},
        *map(_sent, request.earlier),
        {"role": "user", "content": request.user},
    ]


def tools_of(tools: Sequence[Tool]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": vars(tool).copy()} for tool in tools]


def calls_of(message: Any) -> tuple[ToolCall, ...]:
    calls: dict[str, ToolCall] = {}
    for call in getattr(message, "tool_calls", None) or ():
        # Some servers give no id, or the same one to every call.
        id_ = call.id if call.id and call.id not in calls else uuid.uuid4().hex[:9]
        calls[id_] = ToolCall(id_, call.function.name or "", call.function.arguments or "{}")
    return tuple(calls.values())


def tokens_in(messages: Iterable[Message]) -> int:
    return sum(
        _FRAME
        + estimate_tokens(message.text)
        + sum(_FRAME + estimate_tokens(call.name + call.arguments) for call in message.calls)
        for message in messages
    )


def prompt_tokens(request: Request) -> int:
    tools = json.dumps(tools_of(request.tools), ensure_ascii=False) if request.tools else ""
    return 2 * _FRAME + estimate_tokens(request.system + tools + request.user) + tokens_in(request.earlier)


def _sent(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
    if not message.calls:
        return {"role": message.role, "content": message.text}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in message.calls
    ]
    return {"role": message.role, "content": message.text or None, "tool_calls": calls}
