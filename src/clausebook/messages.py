"""What goes to a model and what comes back, in no provider's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from clausebook.errors import ClausebookError
from clausebook.facts import Json


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Json]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them: they may not be JSON."""


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    answers: str | None = None
    """For a tool's result: the id of the call."""
    reasoning: Mapping[str, Json] = field(default_factory=dict)
    """For the model's own message: what came with its reply."""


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
    earlier: tuple[Message, ...] = ()
    """In a conversation: what stands between `system` and `user`."""
    tools: tuple[Tool, ...] = ()


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    calls: tuple[ToolCall, ...] = ()
    reasoning: Mapping[str, Json] = field(default_factory=dict)
    """The model's thinking, as it came. Some providers want it back with the results of its calls."""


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
