"""Sorts a provider's errors by what should be done about them, and takes keys and contract text out of them."""

import json
import os
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import StrEnum
from itertools import groupby
from typing import Any

_TOO_LONG = re.compile(
    r"context.{0,20}(?:length|window|size|limit|too long)|maximum context|too many (?:input )?tokens|max_model_len"
    r"|(?:prompt|input|request|message)s?\b.{0,40}(?:too (?:long|large|big)|exceed)|reduce the length|token limit"
    r"|range of input length",
    re.IGNORECASE,
)
_PAST_THE_TIER = re.compile(r"request too large|tokens must be reduced", re.IGNORECASE)
_TIER = re.compile(r"\blimit:? (\d[\d,]*), requested", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(
    r"model.{0,80}(?:not found|not_found|does not exist|not exist)|(?:invalid|unknown|no such|not a valid) model"
    r"|model identifier is invalid",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|missing|no)\W.{0,20}api.?key|api.?key.{0,60}(?:invalid|not valid|must be set)"
    r"|missing credentials|unable to locate credentials",
    re.IGNORECASE,
)
# Not "You exceeded your current quota": Gemini says that of a quota of one minute.
_NO_CREDIT = re.compile(
    r"insufficient.(?:quota|balance|credits)|credit.balance|spend_limit_exceeded|billing_(?:hard_limit|error|not_active)"
    r"|specified (?:\w+ )?API usage limits|arrearage|account is in good standing|(?-i:PerDay)"
    r"|exceeded_current_quota|余额不足|欠费",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content.?(?:filter|policy|management policy|exists risk)|data.?inspection.?failed|inappropriate content"
    r"|invalid_prompt|ResponsibleAIPolicy",
    re.IGNORECASE,
)
_NOT_REACHED = re.compile(r"connection (?:error|refused)|cannot connect|connect call failed", re.IGNORECASE)
_DELAY = re.compile(
    r"""(?:retryDelay["']: ?["']|(?:retry|try again) (?:in|after) )((?:[\d.]+ ?[a-z]+)+)""", re.IGNORECASE
)
_SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(ms|millis|h|m|s)")
_SECONDS = {"ms": 0.001, "millis": 0.001, "s": 1, "m": 60, "h": 3600}
_PREFIXES = re.compile(r"^(?:litellm\.\w+: |\w+(?:Error|Exception)(?::| -) ?)+")
_MARKUP = re.compile(r"<(style|script)\b.*?(?:</\1>|$)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_MESSAGE_KEYS = ("message", "Message", "msg", "detail")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-f]{4})|[nrt])")
_KEY_LIKE = re.compile(r"\bsk-[\w*-]{8,}|(?<=Bearer )\S+|(?<=key=)[^\s&]+|(?<=://)[^/\s@]+(?=@)")
_LONGEST_DETAIL = 300
_ECHO_BYTES = 24
"""This much of a request in an error is an echo: some four English words, or eight Chinese characters."""

SECRET_NAME = re.compile(r"KEY|TOKEN(?!S)|SECRET|PASSWORD|CREDENTIAL|HEADERS")


class ErrorKind(StrEnum):
    """Also what `calls.outcome` shows for a failed attempt."""

    BAD_KEY = "bad_key"
    NO_SUCH_MODEL = "no_such_model"
    NO_CREDIT = "no_credit"
    TOO_LONG = "too_long"
    REFUSED = "refused"
    """By the model or a content filter, for what the text says."""
    REJECTED = "rejected"
    """As a bad request."""
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"

    @property
    def transient(self) -> bool:
        return self in (
            ErrorKind.RATE_LIMITED,
            ErrorKind.SERVER_ERROR,
            ErrorKind.TIMEOUT,
            ErrorKind.UNREACHABLE,
        )


@dataclass
class ProviderError(Exception):
    kind: ErrorKind
    detail: str
    """The provider's own words, short and free of keys and contract text."""
    retry_after: float | None = None
    forbidden: bool = False
    tier: int | None = None
    """The tokens a minute that the account is allowed, if one request has asked for more."""


def classify(error: Exception, secrets: Iterable[str | None], sent: str) -> ProviderError:
    """`sent` is the request's text, which some servers repeat in their errors."""
    response = _response_behind(error)
    status = getattr(error if response is None else response, "status_code", None)
    if isinstance(error, TimeoutError) or status == 408:
        return ProviderError(ErrorKind.TIMEOUT, "no reply in time")
    body = "" if response is None else response.text
    words, codes = _words_and_codes(body)
    words = words or body or _PREFIXES.sub("", str(error).partition("Traceback")[0].strip())
    words = _without_echoes(redact(words, *secrets), sent)
    tier = _TIER.search(words)
    return ProviderError(
        _kind(status, f"{words} {_without_echoes(codes, sent)}"),
        words[:_LONGEST_DETAIL] or (type(error).__name__ if response is None else f"HTTP {status}"),
        _delay({} if response is None else response.headers, body),
        forbidden=status == 403,
        tier=int(tier[1].replace(",", "")) if tier else None,
    )


def shown(words: str, secrets: Iterable[str | None], sent: str) -> str:
    """A model's own words of refusal, as they may be shown and stored."""
    return _without_echoes(redact(words, *secrets), sent)[:_LONGEST_DETAIL]


def redact(text: str, *keys: str | None) -> str:
    """Providers echo keys in their errors, and errors end up in databases."""
    secrets = [value for name, value in os.environ.items() if SECRET_NAME.search(name) and len(value) >= 8]
    for secret in sorted(filter(None, [*keys, *secrets]), key=len, reverse=True):
        text = text.replace(secret, "[key]")
    return _KEY_LIKE.sub("[key]", text)


def _response_behind(error: BaseException | None) -> Any:
    """The response as it came, if one did. litellm's errors drop its codes, and some change its status."""
    while error is not None and not type(error).__name__.endswith("HTTPStatusError"):
        error = error.__cause__ or error.__context__
    return getattr(error, "response", None)


def _words_and_codes(body: str) -> tuple[str, str]:
    """An error's message, and all else that it has."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        # A proxy's page says why only after its styles.
        return _MARKUP.sub(" ", body).strip() if body.lstrip().startswith("<") else "", ""
    error = error[0] if isinstance(error, list) and error else error
    error = error.get("error") or error if isinstance(error, dict) else error
    if not isinstance(error, dict):
        return str(error), ""
    words = next((error.pop(key) for key in _MESSAGE_KEYS if error.get(key)), None)
    # A gateway, such as OpenRouter, passes on what the provider behind it said.
    behind = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    return ": ".join(str(each) for each in (words, behind) if each), str(error)


def _without_echoes(words: str, sent: str) -> str:
    unescaped = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", words[:4000])
    plain = re.sub(r"\\+(?=[\"'])", "", unescaped).encode(errors="replace").decode()
    words, sent = " ".join(plain.split())[:1500], " ".join(sent.split())
    echoed = [False] * len(words)
    for at in range(len(words)):
        # From each letter both ways, since letters differ in bytes and an echo must be covered to its ends.
        after = words[at : at + _ECHO_BYTES].encode()[:_ECHO_BYTES].decode(errors="ignore")
        before = words[: at + 1].encode()[-_ECHO_BYTES:].decode(errors="ignore")
        for start, piece in ((at, after), (at + 1 - len(before), before)):
            if len(piece.encode()) > _ECHO_BYTES - 3 and piece in sent:
                echoed[start : start + len(piece)] = [True] * len(piece)
    runs = groupby(zip(words, echoed, strict=True), key=lambda pair: pair[1])
    return "".join("[text]" if echo else "".join(letter for letter, _ in run) for echo, run in runs)


def _kind(status: object, message: str) -> ErrorKind:
    if status == 402 or _NO_CREDIT.search(message):
        return ErrorKind.NO_CREDIT
    if status in (401, 403) or _BAD_KEY.search(message):
        return ErrorKind.BAD_KEY
    if status == 429:
        return ErrorKind.TOO_LONG if _PAST_THE_TIER.search(message) else ErrorKind.RATE_LIMITED
    if status == 404 or _NO_SUCH_MODEL.search(message):
        return ErrorKind.NO_SUCH_MODEL
    if status == 413 or (_TOO_LONG.search(message) and "deadline" not in message):
        return ErrorKind.TOO_LONG
    if isinstance(status, int) and 400 <= status < 500 and status not in (409, 424):
        return ErrorKind.REFUSED if _FILTERED.search(message) else ErrorKind.REJECTED
    return ErrorKind.UNREACHABLE if _NOT_REACHED.search(message) else ErrorKind.SERVER_ERROR


def _delay(headers: Mapping[str, str], body: str) -> float | None:
    try:
        if value := headers.get("retry-after-ms"):
            return int(float(value)) / 1000
        if value := headers.get("retry-after"):
            is_date = not value[0].isdigit()
            return parsedate_to_datetime(value).timestamp() - time.time() if is_date else float(value)
    except (ValueError, OverflowError):
        pass
    delays = [_SPAN.findall(delay.lower()) for delay in _DELAY.findall(body[:4000])]
    return max((sum(float(n) * _SECONDS[unit] for n, unit in spans) for spans in delays), default=None)
