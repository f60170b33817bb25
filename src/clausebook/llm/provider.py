"""Imports litellm, quietly and only when a model is needed, and asks it what it knows of a model."""

import logging
import os
import re
import threading
import warnings
from functools import cache
from typing import Any

from clausebook.errors import UsageError
from clausebook.messages import Window

ASSUMED_WINDOW = 8192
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
    total = total or min([entry.get("max_input_tokens") or ASSUMED_WINDOW, *dearer])
    longest = min(entry.get("max_output_tokens") or _LONGEST_REPLY // 2, _LONGEST_REPLY)
    return Window(total, reply or min(total // 4, longest))
