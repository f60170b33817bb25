"""Caps and rate limits for a whole run. Every attempt passes through here, from any thread."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from clausebook.errors import RunStoppedError
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import Request, Usage
from clausebook.settings import Settings

Price: TypeAlias = Callable[[int, int], float | None]

_MINUTE = 60.0
_TURNED_AWAY = ("rate_limited", "rejected", "refused", "too_long", "bad_key", "no_such_model", "no_credit")
"""Outcomes for which the provider wrote nothing."""


@dataclass(frozen=True)
class Charge:
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0

    def __add__(self, other: "Charge") -> "Charge":
        return Charge(
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.cost + other.cost,
        )

    def priced(self, price: Price) -> "Charge":
        """For one call. A rate can depend on a prompt's length, so a sum of calls is never priced."""
        return replace(self, cost=price(self.prompt_tokens, self.completion_tokens) or 0.0)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def prompt_tokens(request: Request) -> int:
    return estimate_tokens(request.system + request.user + json.dumps(request.schema, separators=(",", ":")))


def most_for(request: Request) -> Charge:
    # A cap must hold for any tokenizer, so this errs higher than the estimate that fills a window.
    size = len(request.system) + len(request.user) + len(json.dumps(request.schema))
    return Charge(max(math.ceil(prompt_tokens(request) * 1.1), size // 3), request.max_tokens)


class Budget:
    """A call is let through only if the cap holds even at its largest reply, and those of all calls in flight."""

    def __init__(
        self,
        settings: Settings,
        price: Price,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._settings = settings
        self._price = price
        self._clock = clock
        self._changed = threading.Condition()
        self._spent = Charge()
        self._in_flight: list[Charge] = []
        self._last_minute: deque[tuple[float, int]] = deque()
        self._closed: str | None = None

    def reserve(self, request: Request) -> Charge:
        charge = most_for(request).priced(self._price)
        with self._changed:
            while not self._closed:
                if cap := self._broken_by(sum(self._in_flight, self._spent + charge)):
                    if not self._in_flight:
                        self.close(self._spent_message(cap, charge))
                        break
                    self._changed.wait()  # A call in flight will most likely cost less than was reserved.
                elif (pause := self._pause_before(charge)) > 0:
                    self._changed.wait(min(pause, 0.5))
                else:
                    self._in_flight.append(charge)
                    self._last_minute.append((self._clock(), charge.tokens))
                    return charge
            raise RunStoppedError(self._closed)

    def settle(self, reserved: Charge, outcome: str, usage: Usage) -> None:
        if usage.prompt_tokens:
            charge = Charge(usage.prompt_tokens, usage.completion_tokens or 0).priced(self._price)
            charge = charge if usage.cost is None else replace(charge, cost=usage.cost)
        else:
            # With no count from the provider, an attempt is taken to have cost all that it could have.
            charge = (
                Charge(reserved.prompt_tokens).priced(self._price) if outcome in _TURNED_AWAY else reserved
            )
        with self._changed:
            self._in_flight.remove(reserved)
            self._spent += charge
            self._changed.notify_all()

    def close(self, reason: str) -> None:
        with self._changed:
            self._closed = self._closed or reason
            self._changed.notify_all()

    def _broken_by(self, total: Charge) -> str | None:
        max_tokens, max_cost = self._settings.max_tokens, self._settings.max_cost
        if max_tokens is not None and total.tokens > max_tokens:
            return f"--max-tokens {max_tokens}"
        if max_cost is not None and total.cost > max_cost:
            return f"--max-cost {max_cost:g}"
        return None

    def _spent_message(self, cap: str, charge: Charge) -> str:
        return (
            f"The next call could go over {cap}: it may take {charge.prompt_tokens:,} tokens in and "
            f"{charge.completion_tokens:,} out (max_output_tokens). The rest is pending for the next run."
        )

    def _pause_before(self, charge: Charge) -> float:
        now, recent = self._clock(), self._last_minute
        while recent and recent[0][0] <= now - _MINUTE:
            recent.popleft()
        requests, tokens = self._settings.requests_per_minute, self._settings.tokens_per_minute
        too_many = requests is not None and len(recent) >= requests
        too_much = tokens is not None and sum(n for _, n in recent) + charge.tokens > tokens
        # A request that is larger than a minute's allowance goes alone.
        return recent[0][0] + _MINUTE - now if recent and (too_many or too_much) else 0.0
