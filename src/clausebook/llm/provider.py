"""What is particular to litellm: its import, its list of models, and its form of messages and tools."""

import json
import logging
import os
import re
import threading
import uuid
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from clausebook.errors import UsageError
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import Message, Request, Tool, ToolCall, Window

_ASSUMED_WINDOW = 8192
_LONGEST_REPLY = 16_384
_DEARER_ABOVE = re.compile(r"input_cost_per_token_above_(\d+)k_tokens")
_IMPORT_LOCK = threading.Lock()
_STAY_LOCAL = (
    "LITELLM_LOCAL_MODEL_COST_MAP",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS",
    "LITELLM_LOCAL_BLOG_POSTS",
    "LITELLM_LOCAL_POLICY_TEMPLATES",
)

_FRAME = 5
"""The tokens that a chat template puts around one message."""


@cache
def load_litellm() -> Any:
    """Importing it takes seconds, and by default fetches price lists and reads `.env`."""
    with _IMPORT_LOCK:
        for switch in _STAY_LOCAL:
            os.environ.setdefault(switch, "True")
        os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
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
            "such as openai/gpt-4o-mini or ollama_chat/llama3.2, or use --model offline."
        ) from None
    return str(name), str(provider)


def listing(model: str, api_base: str | None) -> dict[str, Any]:
    """litellm's own entry for a model: its window and prices. Empty for one that it does not know."""
    name, provider = provider_of(model, api_base)
    known = load_litellm().model_cost
    entry = known.get(f"{provider}/{name}") or known.get(name) or {}
    # An Ollama model's window is whatever it was loaded with.
    return {} if provider.startswith("ollama") else dict(entry)


def window_of(entry: dict[str, Any], total: int | None, reply: int | None) -> Window:
    # Some models charge more for all of a long prompt. Below that length, the listed price and the caps hold.
    dearer = [int(tier[1]) * 1000 for key in entry if (tier := _DEARER_ABOVE.fullmatch(key))]
    total = total or min([entry.get("max_input_tokens") or _ASSUMED_WINDOW, *dearer])
    longest = min(entry.get("max_output_tokens") or _LONGEST_REPLY // 2, _LONGEST_REPLY)
    return Window(total, reply or min(total // 4, longest))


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
