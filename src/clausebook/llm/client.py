"""Sends requests to a model: the one place that limits concurrent calls, retries, falls back and gives up."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from typing import Any, Protocol

from clausebook.digest import digest
from clausebook.errors import RunStoppedError
from clausebook.llm import provider
from clausebook.llm.dialect import Dialect, Format, Rule, from_the_tool, names_a_format
from clausebook.llm.errors import ErrorKind, ProviderError, classify, redact, shown
from clausebook.llm.model import Model
from clausebook.llm.reply_limit import LimitChangedError, OnlyThoughtError, ReplyLimit
from clausebook.llm.retries import retrying
from clausebook.llm.sender import Sender
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import CallFailedError, PromptTooLongError, Reply, Request, Usage

_DOWN_AFTER = 3
"""Requests in a row that may use up all their attempts before the provider counts as down."""
_NAMES_THE_LIMIT = re.compile(r"max_\w*tokens|in the completion|output tokens")
_WAY_OUT = {
    ErrorKind.TOO_LONG: "{model} has no room for a reply that long. Set --context-window to the model's true "
    "size, or lower max_output_tokens.",
    ErrorKind.BAD_KEY: "The key for {model} is missing or was refused. Set CLAUSEBOOK_API_KEY, or the "
    "provider's own variable, and run again.",
    ErrorKind.NO_SUCH_MODEL: "There is no model {model}. Check --model and --api-base.",
    ErrorKind.NO_CREDIT: "The account for {model} is out of credit, or past its quota. Run again when it has more.",
    ErrorKind.REJECTED: "{model} rejects even a short request with no contract in it. Check the account, and "
    "the settings model, max_output_tokens, reasoning_effort and extra_parameters.",
    ErrorKind.RATE_LIMITED: "{model} stays over its rate limit. Lower --concurrency, or set "
    "requests_per_minute or tokens_per_minute, and run again to go on.",
}
_DOWN = "{model} is not answering. Check that it is up, and run again to go on."


class Meter(Protocol):
    """Is told of every attempt, failed ones too."""

    def opened(self, request: Request) -> None: ...

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None: ...


class Client:
    """Safe to call from many threads."""

    def __init__(self, model: Model, sleep: Callable[[float], None] | None = None) -> None:
        self.model = model
        self.announce: Callable[[str], None] = lambda message: None
        """Is told, once each, of what the client does otherwise than it was asked to."""
        self.last_format = Format.TEXT
        """How the latest reply was held to its schema."""
        self._dialect = Dialect(model)
        self._sender = Sender(model.timeout)
        self._sleep = sleep or self._pause
        self._guard = threading.Lock()
        self._probing = threading.Lock()
        self._announced: set[str] = set()
        self._taken: set[tuple[Format, str]] = set()
        """Each format and schema that has been answered."""
        self._always_rejected: set[str] = set()
        self._limit = ReplyLimit(model, partial(self._say_once, "thinking"))
        self._failures_in_a_row = 0
        self._answers = 0
        self._slots = threading.Semaphore(model.concurrency)
        # Recording a call takes a moment before and after it. So that no slot is idle meanwhile, a few more
        # calls may be under way than are sent. Not under a rate limit, where a call must go when it is counted.
        spare = 0 if model.rate_limited else 2 * (model.concurrency // 8)
        self._under_way = threading.Semaphore(model.concurrency + spare)

    def complete(self, request: Request, meter: Meter) -> Reply:
        try:
            return self._in_the_best_format(request, meter)
        except ProviderError as fault:
            raise self._verdict(fault) from None

    def close(self) -> None:
        """Cancel the calls in flight. Their callers get RunStoppedError."""
        self._sender.close()

    def _in_the_best_format(self, request: Request, meter: Meter) -> Reply:
        formats, schema = self._dialect.formats(request), digest(request.schema)
        refused: dict[Format, str] = {}
        probed = bool(request.tools)  # A conversation has no other request to be spared.
        while isinstance(reply := self._in_format(request, formats[0], meter), ProviderError):
            fault, rejected = reply, reply.kind is ErrorKind.REJECTED
            if self._may_be_the_reply_limit(fault):
                self._stop_if_all_are_rejected(request, fault, meter)
            named = names_a_format(fault) and len(formats) > 1
            if not (rejected or (named and fault.kind is ErrorKind.SERVER_ERROR)):
                raise fault
            if rejected and not probed and not (named and fault.detail not in refused.values()):
                self._stop_if_all_are_rejected(request, fault, meter)
                probed = True
            if len(formats) == 1 or (not named and (formats[0], schema) in self._taken):
                raise fault
            refused[formats.pop(0)] = fault.detail
        with self._guard:
            self._failures_in_a_row = 0
            self._answers += 1
            # Only a success proves that a format was at fault, and not this one request.
            self._dialect.refused = refused | self._dialect.refused
            self._taken.add((formats[0], schema))
        self.last_format = formats[0]
        if request.schema and not formats[0].structured:
            reason = next(iter(self._dialect.refused.values()), "litellm cannot send it a schema")
            self._say_once(
                "format",
                f"{self.model.name} goes on without structured output, {formats[0].value}: {_sentence(reason)} "
                "Replies are still checked against the schema, but may need more repairs.",
            )
        return reply

    def _in_format(self, request: Request, reply_format: Format, meter: Meter) -> Reply | ProviderError:
        while True:
            rules = self._dialect.rules
            tries = retrying(self.model.attempts, self.model.backoff, self._sleep, lambda: self._answers)
            try:
                return tries(self._attempt, request, reply_format, rules, meter)
            except LimitChangedError:
                continue
            except ProviderError as fault:
                if not self._dialect.learn(fault, rules):
                    return fault

    def _may_be_the_reply_limit(self, fault: ProviderError) -> bool:
        """If that limit alone is past the server's window, no part of a contract is short enough."""
        untried = self._limit.raised or not self._answers
        return fault.kind is ErrorKind.TOO_LONG and untried and bool(_NAMES_THE_LIMIT.search(fault.detail))

    def _stop_if_all_are_rejected(self, request: Request, fault: ProviderError, meter: Meter) -> None:
        """A request with no contract and no schema tells a fault of the run from a fault of one document."""
        with self._probing:
            if fault.detail not in self._always_rejected:
                probe, rules = Request("Be brief.", "Reply with OK.", request.max_tokens), self._dialect.rules
                try:
                    self._attempt(probe, Format.TEXT, rules, _WithoutReplies(meter))
                except LimitChangedError:
                    pass
                except ProviderError as answer:
                    if answer.kind is fault.kind and not self._dialect.learn(answer, rules):
                        self._always_rejected.add(fault.detail)
        if fault.detail in self._always_rejected:
            raise self._stop(fault)

    def _attempt(self, wanted: Request, reply_format: Format, rules: frozenset[Rule], meter: Meter) -> Reply:
        # A call is under way until its reply is kept, which bounds the replies that a kill can lose.
        with self._under_way, self._limit.applied(wanted) as request:
            arguments = self._dialect.arguments(request, reply_format, rules)
            meter.opened(request)
            try:
                with self._slots:
                    response = self._sender.send(arguments)
            except (CancelledError, RunStoppedError):
                meter.closed("interrupted", Usage(), None)
                raise RunStoppedError("The run was stopped.") from None
            except Exception as error:
                fault = classify(error, self.model.secrets, _text_of(request))
                meter.closed(
                    fault.kind, Usage() if fault.kind is ErrorKind.TIMEOUT else Usage(0, 0, 0.0), None
                )
                raise fault from None
            return self._received(response, request, reply_format, meter)

    def _received(self, response: Any, request: Request, reply_format: Format, meter: Meter) -> Reply:
        reply, usage = provider.reply_of(response), self.model.usage_of(response)
        if refusal := provider.refusal_in(response):
            meter.closed(ErrorKind.REFUSED, usage, None)
            raise ProviderError(ErrorKind.REFUSED, shown(refusal, self.model.secrets, _text_of(request)))
        if _prompt_was_cut(request, usage):
            meter.closed("prompt_cut", usage, None)
            raise ProviderError(
                ErrorKind.TOO_LONG, f"the server read only {usage.prompt_tokens:,} tokens of it"
            )
        if provider.only_thought(response, request.max_tokens):
            meter.closed("cut_off", usage, None)
            raise OnlyThoughtError
        if reply_format is Format.TOOL and reply.calls:
            reply = from_the_tool(reply, request)
        elif reply_format is Format.TOOL and reply.text and not reply.cut_off:
            self._tool_was_ignored()
        meter.closed("cut_off" if reply.cut_off else "ok", usage, reply)
        return reply

    def _tool_was_ignored(self) -> None:
        reason = "it did not use the tool that holds the schema"
        if not self._dialect.is_claude:  # Claude has no JSON mode to fall back on.
            with self._guard:
                self._dialect.refused = self._dialect.refused | {Format.TOOL: reason}
        self._say_once(
            "format",
            f"{self.model.name} answered without structured output: {reason}. "
            "Replies are still checked against the schema, but may need more repairs.",
        )

    def _say_once(self, topic: str, message: str) -> None:
        with self._guard:
            is_new = topic not in self._announced
            self._announced.add(topic)
        if is_new:
            self.announce(message)

    def _pause(self, seconds: float) -> None:
        if self._sender.closed.wait(seconds):
            raise RunStoppedError("The run was stopped.")

    def _verdict(self, fault: ProviderError) -> Exception:
        """A fault that would meet every request stops the run; any other costs this request."""
        name, words = self.model.name, _sentence(fault.detail)
        # If the key has worked, a 403 is a filter's answer to this one text.
        if fault.kind is ErrorKind.REFUSED or (
            fault.kind is ErrorKind.BAD_KEY and fault.forbidden and self._answers
        ):
            return CallFailedError(f"{name} refused the request: {words}")
        if fault.kind is ErrorKind.TOO_LONG:
            return PromptTooLongError(f"The request was too long for {name}: {words}")
        if fault.kind is ErrorKind.REJECTED:
            return CallFailedError(f"{name} rejected the request: {words}")
        if not fault.kind.transient:
            return self._stop(fault)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _DOWN_AFTER or (
            fault.kind is ErrorKind.UNREACHABLE and not self._answers
        ):
            return self._stop(fault)
        return CallFailedError(
            f"{name} gave no reply in {self.model.attempts} attempts ({fault.kind}: {fault.detail})."
        )

    def _stop(self, fault: ProviderError) -> RunStoppedError:
        where = f" at {redact(self.model.api_base)}" if self.model.api_base else ""
        way_out = _WAY_OUT.get(fault.kind, _DOWN).format(model=self.model.name + where)
        return RunStoppedError(f"{_sentence(fault.detail)} {way_out}")


class _WithoutReplies:
    """Counts a call whose reply must not be kept as the answer to the request in hand."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    def opened(self, request: Request) -> None:
        self._meter.opened(request)

    def closed(self, outcome: str, usage: Usage, reply: Reply | None) -> None:
        self._meter.closed(outcome, usage, None)


def _sentence(words: str) -> str:
    return words if words.endswith((".", "!", "?", "。")) else f"{words}."


def _text_of(request: Request) -> str:
    return " ".join([*(message.text for message in request.earlier), request.user])


def _prompt_was_cut(request: Request, usage: Usage) -> bool:
    """Ollama, for one, drops what does not fit and answers as if it had read it all."""
    text = _text_of(request)
    read, sent = usage.prompt_tokens or 0, estimate_tokens(" ".join(text.split()))
    filled_a_window = read >= 2047 and (read & (read - 1) == 0 or read & (read + 1) == 0)
    is_latin = len(text.encode("ascii", "ignore")) > 0.9 * len(text)
    # The estimate runs to three times the truth on Chinese, and no real window is under 256 tokens.
    return 256 <= read < sent * (0.9 if filled_a_window else 0.45 if is_latin else 0.25)
