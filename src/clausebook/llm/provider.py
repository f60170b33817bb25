"""What is particular to litellm: its import, and its form of messages, tools and replies."""

import json
import logging
import os
import threading
import uuid
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from clausebook.errors import UsageError
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import Message, Reply, Request, Tool, ToolCall

_IMPORT_LOCK = threading.Lock()
_STAY_LOCAL = (
    "LITELLM_LOCAL_MODEL_COST_MAP",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS",
    "LITELLM_LOCAL_BLOG_POSTS",
    "LITELLM_LOCAL_POLICY_TEMPLATES",
)

_REASONING = ("reasoning_content", "thinking_blocks")
_FRAME = 5
"""The tokens that a chat template puts around one message."""


@cache
def load_litellm() -> Any:
    """Importing it takes seconds, and by default fetches price lists and reads `.env`."""
    with _IMPORT_LOCK:
        for switch in _STAY_LOCAL:
            os.environ.setdefault(switch, "True")
        os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
        # pydantic says this of litellm's own types, as each provider is first used.
        warnings.filterwarnings("ignore", r"Items? .* on TypedDict class .*ReadOnly", UserWarning)
        import litellm

        litellm.disable_hf_tokenizer_download = True
        litellm.suppress_debug_info = True
        # A call that is cancelled as it starts leaves this behind.
        warnings.filterwarnings("ignore", r"coroutine '.*acompletion.*' was never awaited", RuntimeWarning)
        if "LITELLM_LOG" not in os.environ:
            logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
        return litellm


def provider_of(model: str, api_base: str | None) -> tuple[str, str]:
    """The model's bare name and its provider. An unknown name at a given address is taken for OpenAI's API."""
    try:
        name, provider, *_ = load_litellm().get_llm_provider(model)
    except Exception:
        if api_base:
            return model, "openai"
        raise UsageError(
            f'litellm does not know which provider serves the model "{model}". Name it as provider/model, '
            "such as openai/gpt-5.4-mini or ollama_chat/llama3.2, or use --model offline."
        ) from None
    return str(name), str(provider)


def messages_of(request: Request) -> list[dict[str, Any]]:
    return [
        {"role": "system", "content": request.system},
        *map(_sent, request.earlier),
        {"role": "user", "content": request.user},
    ]


def tools_of(tools: Sequence[Tool]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": vars(tool).copy()} for tool in tools]


def reply_of(response: Any) -> Reply:
    if not response.choices:
        return Reply("")
    choice, message = response.choices[0], response.choices[0].message
    reasoning = {name: given for name in _REASONING if (given := getattr(message, name, None))}
    return Reply(message.content or "", choice.finish_reason == "length", _calls_of(message), reasoning)


def refusal_in(response: Any) -> str | None:
    """The model's words of refusal, or the name of the filter that stopped it."""
    for choice in response.choices[:1]:
        if refusal := getattr(choice.message, "refusal", None):
            return str(refusal)
        if choice.finish_reason == "content_filter":
            own: dict[str, Any] = {}
            for part in (choice.message, choice):
                own |= getattr(part, "provider_specific_fields", None) or {}
            reason = own.get("native_finish_reason") or own.get("stop_reason") or "content_filter"
            return f"a content filter stopped the reply ({reason})"
    return None


def only_thought(response: Any, limit: int) -> bool:
    """Whether a reply was cut off with no answer begun, or with half of its limit gone on thinking."""
    reply = reply_of(response)
    if not reply.cut_off:
        return False
    thought, _, text = reply.text.rpartition("</think>")
    answer = text.strip() + "".join(call.arguments for call in reply.calls)
    if not answer or answer.startswith("<think>"):
        return True
    usage = getattr(response, "usage", None)
    counted = getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", None)
    # For Claude, litellm counts only the summary that is shown of the thinking.
    if not counted or "thinking_blocks" in reply.reasoning:
        written = getattr(usage, "completion_tokens", None) or limit
        counted = written - estimate_tokens(answer) if thought or reply.reasoning else 0
    return bool(counted >= limit / 2)


def _calls_of(message: Any) -> tuple[ToolCall, ...]:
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
        return {"role": message.role, "content": message.text, **message.reasoning}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in message.calls
    ]
    return {"role": message.role, "content": message.text or None, "tool_calls": calls, **message.reasoning}
