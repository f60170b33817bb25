"""Sorts a provider's errors by what should be done about them."""

import os
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import StrEnum

_TOO_LONG = re.compile(
    r"context.{0,20}(?:length|window|size|limit|too long)|maximum context|too many (?:input )?tokens|max_model_len"
    r"|(?:prompt|input|request|message)s?\b.{0,40}(?:too (?:long|large|big)|exceed)|reduce the length|token limit",
    re.IGNORECASE,
)
_NO_SUCH_MODEL = re.compile(
    r"model.{0,80}(?:not found|not_found|does not exist|not exist)|(?:invalid|unknown|no such|not a valid) model",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|missing|no)\W.{0,20}api.?key|api.?key.{0,60}(?:invalid|not valid|must be set)"
    r"|missing credentials|unable to locate credentials",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient.quota|credit balance|insufficient (?:balance|credits)", re.IGNORECASE)
_NOT_REACHED = re.compile(r"connection (?:error|refused)|cannot connect|connect call failed", re.IGNORECASE)
_PREFIXES = re.compile(r"^(?:litellm\.\w+: |\w+(?:Error|Exception)(?::| -) ?)+")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_KEY_LIKE = re.compile(r"\bsk-[\w*-]{8,}|(?<=Bearer )\S+|(?<=key=)[^\s&]+|(?<=://)[^/\s@]+(?=@)")


class ErrorKind(StrEnum):
    """Also what `calls.outcome` shows for a failed attempt."""

    BAD_KEY = "bad_key"
    NO_SUCH_MODEL = "no_such_model"
    NO_CREDIT = "no_credit"
    TOO_LONG = "too_long"
    REJECTED = "rejected"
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
    """The provider's own words, short and free of keys."""
    retry_after: float | None = None
    forbidden: bool = False


def classify(error: Exception, key: str | None) -> ProviderError:
    status = getattr(error, "status_code", None)
    detail = redact(_PREFIXES.sub("", " ".join(str(error).partition("Traceback")[0].split())), key)[:300]
    if isinstance(error, TimeoutError) or status == 408:
        return ProviderError(ErrorKind.TIMEOUT, "no reply in time")
    kind = _kind(status, str(error))
    return ProviderError(kind, detail or type(error).__name__, _retry_after(error), forbidden=status == 403)


def _kind(status: object, message: str) -> ErrorKind:
    if status in (401, 403) or _BAD_KEY.search(message):
        return ErrorKind.BAD_KEY
    if status == 402 or _NO_CREDIT.search(message):
        return ErrorKind.NO_CREDIT
    if status == 429:
        return ErrorKind.RATE_LIMITED
    if status == 404 or _NO_SUCH_MODEL.search(message):
        return ErrorKind.NO_SUCH_MODEL
    if status == 413 or (_TOO_LONG.search(message) and "deadline" not in message):
        return ErrorKind.TOO_LONG
    if isinstance(status, int) and 400 <= status < 500 and status != 409:
        return ErrorKind.REJECTED
    return ErrorKind.UNREACHABLE if _NOT_REACHED.search(message) else ErrorKind.SERVER_ERROR


def _retry_after(error: Exception) -> float | None:
    response_headers = getattr(getattr(error, "response", None), "headers", None)
    for headers in (getattr(error, "litellm_response_headers", None), response_headers):
        if value := (headers or {}).get("retry-after"):
            try:
                return (
                    float(value)
                    if value[0].isdigit()
                    else parsedate_to_datetime(value).timestamp() - time.time()
                )
            except ValueError:
                return None
    return None


def redact(text: str, key: str | None = None) -> str:
    """Providers echo keys in their errors, and errors end up in databases."""
    secrets = [value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= 8]
    for secret in sorted(filter(None, [key, *secrets]), key=len, reverse=True):
        text = text.replace(secret, "[key]")
    return _KEY_LIKE.sub("[key]", text)
