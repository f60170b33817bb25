"""Sends requests to a model: the one place that limits concurrent calls, retries, falls back and gives up."""

import asyncio
import os
import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from clausebook.errors import RunStoppedError
from clausebook.llm import provider
from clausebook.llm import provider as chat
from clausebook.llm.errors import ErrorKind, ProviderError, classify, redact
from clausebook.llm.provider import load_litellm
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import CallFailedError, PromptTooLongError, Reply, Request, Usage, Window

_FORMATS = ("json_schema", "json_object", "text")
_LONGEST_WAIT = 300.0
_DOWN_AFTER = 3
"""Requests in a row that may use up all their attempts before the provider counts as down."""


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


class Meter(Protocol):
    """Is told of every attempt, failed ones too."""

    def opened(self, request: Request) -> None: ...

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None: ...


class Client:
    """Safe to call from many threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._format = 0
        self._temperature: float | None = 0.0
        self._failures_in_a_row = 0
        self._answered = False
        self._sender = _Sender(model.timeout)
        self._slots = threading.Semaphore(model.concurrency)
        # Recording a call takes a moment before and after it. So that no slot is idle meanwhile, a few more
        # calls may be under way than are sent. Not under a rate limit, where a call must go when it is counted.
        spare = 0 if model.rate_limited else 2 * (model.concurrency // 8)
        self._under_way = threading.Semaphore(model.concurrency + spare)

    @cached_property
    def listing(self) -> dict[str, Any]:
        return provider.listing(self.model.name, self.model.api_base)

    def window(self) -> Window:
        return provider.window_of(self.listing, self.model.context_window, self.model.max_output_tokens)

    def price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        rates = [
            self.listing.get(listed) if per_million is None else per_million / 1e6
            for per_million, listed in (
                (self.model.input_price, "input_cost_per_token"),
                (self.model.output_price, "output_cost_per_token"),
            )
        ]
        if rates[0] is None or rates[1] is None:
            return None
        return float(prompt_tokens * rates[0] + completion_tokens * rates[1])

    def complete(self, request: Request, meter: Meter) -> Reply:
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, ProviderError) and error.kind.transient),
            stop=stop_after_attempt(self.model.attempts),
            wait=self._wait,
            sleep=self._pause,
            reraise=True,
        )
        level = self._format if request.schema else len(_FORMATS) - 1
        while True:
            temperature = self._temperature
            try:
                reply = retrying(self._attempt, request, _FORMATS[level], temperature, meter)
            except ProviderError as fault:
                if (
                    fault.kind is ErrorKind.REJECTED
                    and temperature is not None
                    and "temperature" in fault.detail
                ):
                    self._temperature = None
                elif self._may_be_the_format(fault) and level < len(_FORMATS) - 1:
                    level += 1
                else:
                    raise self._verdict(fault) from None
            else:
                # Only a success proves that the format was at fault, and not this one request.
                self._format = max(self._format, level) if request.schema else self._format
                self._failures_in_a_row, self._answered = 0, True
                return reply

    def close(self) -> None:
        """Cancel the calls in flight. Their callers get RunStoppedError."""
        self._sender.close()

    def _attempt(self, request: Request, reply_format: str, temperature: float | None, meter: Meter) -> Reply:
        arguments = self._arguments(request, reply_format, temperature)
        # A call is under way until its reply is kept, which bounds the replies that a kill can lose.
        with self._under_way:
            return self._send(request, arguments, meter)

    def _send(self, request: Request, arguments: dict[str, Any], meter: Meter) -> Reply:
        meter.opened(request)
        try:
            with self._slots:
                response = self._sender.send(arguments)
        except (CancelledError, RunStoppedError):
            meter.closed("interrupted", Usage(), None)
            raise RunStoppedError("The run was stopped.") from None
        except Exception as error:
            fault = classify(error, self.model.api_key)
            meter.closed(fault.kind, Usage() if fault.kind is ErrorKind.TIMEOUT else Usage(0, 0, 0.0), None)
            raise fault from None
        reply, usage = _reply_of(response), self._usage_of(response)
        if _prompt_was_cut(request, usage):
            meter.closed("prompt_cut", usage, None)
            raise ProviderError(
                ErrorKind.TOO_LONG, f"the server read only {usage.prompt_tokens:,} tokens of it"
            )
        meter.closed("cut_off" if reply.cut_off else "ok", usage, reply)
        return reply

    def _arguments(self, request: Request, reply_format: str, temperature: float | None) -> dict[str, Any]:
        model = self.model
        name, served_by = provider.provider_of(model.name, model.api_base)
        arguments: dict[str, Any] = {
            "model": f"{served_by}/{name}",
            "messages": chat.messages_of(request),
            "max_tokens": request.max_tokens,
            "temperature": temperature,
            "api_base": model.api_base,
            "api_key": model.api_key,
            "timeout": model.timeout,
            "max_retries": 0,
            "drop_params": True,
        }
        if (
            served_by == "openai"
            and model.api_base
            and not (model.api_key or os.environ.get("OPENAI_API_KEY"))
        ):
            arguments["api_key"] = (
                "none"  # A local server wants no key, but the OpenAI client insists on one.
            )
        if request.tools:
            arguments["tools"] = chat.tools_of(request.tools)
        if served_by.startswith("ollama"):
            arguments["num_ctx"] = self.window().total
        if reply_format == "json_schema":
            shape = {"name": "facts", "schema": request.schema, "strict": request.strict}
            arguments["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif reply_format == "json_object":
            arguments["response_format"] = {"type": "json_object"}
        return arguments

    def _usage_of(self, response: Any) -> Usage:
        usage = getattr(response, "usage", None)
        if not getattr(usage, "prompt_tokens", 0):
            return Usage()  # litellm shows missing usage as zero.
        tokens = response.usage.prompt_tokens, response.usage.completion_tokens or 0
        return Usage(*tokens, self.price(*tokens))

    def _wait(self, state: RetryCallState) -> float:
        fault = state.outcome.exception() if state.outcome else None
        asked = getattr(fault, "retry_after", None) or 0.0
        backoff = (wait_exponential(self.model.backoff, 60) + wait_random(0, self.model.backoff))(state)
        return min(max(asked, backoff), _LONGEST_WAIT)

    def _pause(self, seconds: float) -> None:
        if self._sender.closed.wait(seconds):
            raise RunStoppedError("The run was stopped.")

    @staticmethod
    def _may_be_the_format(fault: ProviderError) -> bool:
        named = any(word in fault.detail for word in ("response_format", "json_schema", "grammar"))
        return fault.kind is ErrorKind.REJECTED or (fault.kind is ErrorKind.SERVER_ERROR and named)

    def _verdict(self, fault: ProviderError) -> Exception:
        """A fault that would meet every request stops the run; any other costs this request."""
        name = self.model.name
        where = f" at {redact(self.model.api_base)}" if self.model.api_base else ""
        fatal = {
            ErrorKind.BAD_KEY: f"The key for {name}{where} is missing or was refused. Set CLAUSEBOOK_API_KEY, "
            "or the provider's own variable, and run again.",
            ErrorKind.NO_SUCH_MODEL: f"There is no model {name}{where}. Check --model and --api-base.",
            ErrorKind.NO_CREDIT: f"The account for {name}{where} is out of credit. Add some and run again.",
        }
        if fault.forbidden and self._answered:  # The key works, so a filter has refused this one text.
            return CallFailedError(f"{name} refused the request: {fault.detail}")
        if fault.kind in fatal:
            return RunStoppedError(f"{fatal[fault.kind]} The provider said: {fault.detail}")
        if fault.kind is ErrorKind.TOO_LONG:
            return PromptTooLongError(f"The request was too long for {name}: {fault.detail}.")
        if not fault.kind.transient:
            return CallFailedError(f"{name} rejected the request: {fault.detail}")
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _DOWN_AFTER or (
            fault.kind is ErrorKind.UNREACHABLE and not self._answered
        ):
            return RunStoppedError(
                f"{name}{where} is not answering ({fault.kind}: {fault.detail}). "
                "Check that it is up, and run again to go on."
            )
        return CallFailedError(
            f"{name} gave no reply in {self.model.attempts} attempts ({fault.kind}: {fault.detail})."
        )


def _reply_of(response: Any) -> Reply:
    if not response.choices:
        return Reply("")
    choice = response.choices[0]
    return Reply(
        choice.message.content or "", choice.finish_reason == "length", chat.calls_of(choice.message)
    )


def _prompt_was_cut(request: Request, usage: Usage) -> bool:
    """Ollama, for one, drops what does not fit and answers as if it had read it all."""
    text = " ".join([*(message.text for message in request.earlier), request.user])
    read, sent = usage.prompt_tokens or 0, estimate_tokens(" ".join(text.split()))
    filled_a_window = read >= 2047 and (read & (read - 1) == 0 or read & (read + 1) == 0)
    is_latin = len(text.encode("ascii", "ignore")) > 0.9 * len(text)
    # The estimate runs to three times the truth on Chinese, and no real window is under 256 tokens.
    return 256 <= read < sent * (0.9 if filled_a_window else 0.45 if is_latin else 0.25)


class _Sender:
    """Sends calls on one event loop, so that they can be given a deadline and be cancelled."""

    def __init__(self, timeout: float) -> None:
        self.closed = threading.Event()
        self._timeout = timeout
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def send(self, arguments: dict[str, Any]) -> Any:
        litellm = load_litellm()
        with self._lock:
            if self.closed.is_set():
                raise RunStoppedError
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=(self._loop,), name="model-calls", daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(self._within_timeout(litellm, arguments), self._loop)
        return future.result()

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            loop, self._loop = self._loop, None
        if loop is not None:
            asyncio.run_coroutine_threadsafe(_cancel_everything(), loop).result()
            loop.call_soon_threadsafe(loop.stop)

    async def _within_timeout(self, litellm: Any, arguments: dict[str, Any]) -> Any:
        # litellm's own timeout is per read, and a trickled reply outlasts it.
        return await asyncio.wait_for(litellm.acompletion(**arguments), self._timeout)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


async def _cancel_everything() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await load_litellm().close_litellm_async_clients()
