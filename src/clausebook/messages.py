"""What goes to a model and what comes back, in no provider's terms."""

from dataclasses import dataclass

from clausebook.errors import ClausebookError
from clausebook.facts import Json


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    max_tokens: int
    schema: dict[str, Json] | None = None
    """The shape of the reply, for servers that take structured output."""
    strict: bool = True
    recalled: tuple[str, ...] = ()
    """Names the memories and corrections that are in it, for the record of calls."""


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False


@dataclass(frozen=True)
class Window:
    """A model's room, in tokens. `total` holds the prompt and the reply together."""

    total: int
    reply: int


@dataclass(frozen=True)
class Usage:
    """What an attempt cost. None is unknown, which is not zero."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None


class CallFailedError(ClausebookError):
    """This request got no usable reply. Others may."""


class PromptTooLongError(CallFailedError):
    """The server refused the prompt for its size, or cut it."""
