"""A model as the user named it, and what litellm's list knows of it: its provider, window and prices."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from clausebook.facts import Json
from clausebook.llm.errors import SECRET_NAME
from clausebook.llm.provider import load_litellm, provider_of
from clausebook.messages import Usage, Window
from clausebook.settings import Settings

_ASSUMED_WINDOW = 8192
_LONGEST_REPLY = 16_384
_DEARER_ABOVE = re.compile(r"input_cost_per_token_above_(\d+)k_tokens")
_ROUTES = re.compile(r"^(?:converse|invoke|gpt5_series|o_series|responses)/")


@dataclass(frozen=True)
class Model:
    name: str
    api_base: str | None = None
    api_key: str | None = field(default=None, repr=False)
    context_window: int | None = None
    max_output_tokens: int | None = None
    concurrency: int = 4
    rate_limited: bool = False
    timeout: float = 300.0
    attempts: int = 6
    backoff: float = 1.0
    input_price: float | None = None
    output_price: float | None = None
    """US dollars per million tokens."""
    reasoning_effort: str | None = None
    extra_parameters: Mapping[str, Json] = field(default_factory=dict, repr=False)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Model":
        return cls(
            settings.model,
            api_key=settings.api_key.get_secret_value() if settings.api_key else None,
            rate_limited=bool(settings.requests_per_minute or settings.tokens_per_minute),
            **settings.model_dump(include={each.name for each in fields(cls)} - {"api_key"}),
        )

    @property
    def secrets(self) -> list[str | None]:
        hidden = {k: v for k, v in self.extra_parameters.items() if SECRET_NAME.search(k.upper())}
        return [self.api_key, *(text for text in _texts_in(hidden) if len(text) >= 8)]

    @property
    def tuning(self) -> dict[str, Json]:
        """The settings that change what the model replies. Empty while they are left at their defaults."""
        given = {k: v for k, v in sorted(self.extra_parameters.items()) if not SECRET_NAME.search(k.upper())}
        return given | ({"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {})

    @cached_property
    def route(self) -> tuple[str, str]:
        """Its bare name and its provider. This, and all that follows, imports litellm."""
        return provider_of(self.name, self.api_base)

    @cached_property
    def listing(self) -> dict[str, Any]:
        """litellm's own entry. Empty for a model that it does not know."""
        name, provider, known = _ROUTES.sub("", self.route[0]), self.route[1], load_litellm().model_cost
        entry = known.get(f"{provider}/{name}") or known.get(name) or {}
        # An Ollama model's window is whatever it was loaded with.
        return {} if provider.startswith("ollama") else dict(entry)

    @property
    def key_to_send(self) -> str | None:
        # A local server wants no key, but OpenAI's client will not start without one.
        keyless = self.api_base and self.route[1] == "openai" and not os.environ.get("OPENAI_API_KEY")
        return self.api_key or ("none" if keyless else None)

    @property
    def known_window(self) -> int | None:
        return self.context_window or self.listing.get("max_input_tokens")

    def window(self) -> Window:
        # Some models charge more for all of a long prompt, so by default a prompt stays below that length.
        total = self.context_window or min([self.known_window or _ASSUMED_WINDOW, *self._dearer_above])
        longest = min(self.listing.get("max_output_tokens") or _LONGEST_REPLY // 2, _LONGEST_REPLY)
        return Window(total, self.max_output_tokens or min(total // 4, longest))

    def room_for_a_reply(self, prompt_tokens: int) -> int | None:
        """The most that the model can write after such a prompt, as far as that is known."""
        window = self.window().total if self.route[1].startswith("ollama") else self.known_window
        bounds = (self.listing.get("max_output_tokens"), window - prompt_tokens if window else None)
        return min((int(bound) for bound in bounds if bound is not None), default=None)

    def price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        """US dollars for one call, with nothing cached. None where a rate is unknown."""
        listed = self._rates_at(prompt_tokens)
        output = max(
            listed.get("output_cost_per_token", -1), listed.get("output_cost_per_reasoning_token", -1)
        )
        per_input = (
            listed.get("input_cost_per_token", -1) if self.input_price is None else self.input_price / 1e6
        )
        per_output = output if self.output_price is None else self.output_price / 1e6
        if min(per_input, per_output) < 0:
            return None
        return float(prompt_tokens * per_input + completion_tokens * per_output)

    def usage_of(self, response: Any) -> Usage:
        usage = getattr(response, "usage", None)
        if not getattr(usage, "prompt_tokens", 0):
            return Usage()  # litellm shows missing usage as zero.
        tokens = response.usage.prompt_tokens, response.usage.completion_tokens or 0
        # litellm's figure allows for tiers, cached tokens and off-peak hours. It is 0 for an unknown price.
        own_prices = self.input_price is not None or self.output_price is not None
        listed = None if own_prices else response._hidden_params.get("response_cost")
        return Usage(*tokens, listed or self.price(*tokens))

    @cached_property
    def _dearer_above(self) -> list[int]:
        return sorted(int(tier[1]) * 1000 for key in self.listing if (tier := _DEARER_ABOVE.fullmatch(key)))

    def _rates_at(self, prompt_tokens: int) -> dict[str, Any]:
        rates = {name: rate for name, rate in self.listing.items() if rate is not None}
        for tier in self.listing.get("tiered_pricing") or ():
            if max(prompt_tokens, 1) > tier.get("range", [0])[0]:
                rates |= tier
        for length in self._dearer_above:
            if prompt_tokens > length:
                above = f"_above_{length // 1000}k_tokens"
                rates |= {
                    name.removesuffix(above): rate for name, rate in rates.items() if name.endswith(above)
                }
        return rates


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        for member in value.values():
            yield from _texts_in(member)
    elif isinstance(value, str):
        yield value
