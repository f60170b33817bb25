"""The limit on a reply's tokens: raised once for a model that thinks at length, and lowered to fit a rate tier."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from clausebook.errors import RunStoppedError
from clausebook.llm import budget, provider
from clausebook.llm.errors import ErrorKind, ProviderError
from clausebook.llm.model import Model
from clausebook.messages import Request

_ROOM_TO_THINK = 4
"""Times the usual limit, once thinking has used that up."""


class OnlyThoughtError(Exception):
    """Thinking used up the limit. Asking for fewer fields would pay for the same thinking again."""


class LimitChangedError(Exception):
    """The request is worth sending again, with the limit that it now gets."""


class ReplyLimit:
    def __init__(self, model: Model, announce: Callable[[str], None]) -> None:
        self.raised = False
        self._model = model
        self._announce = announce
        self._tier: int | None = None
        self._trial = threading.Lock()
        self._is_enough = False
        self._stopped: str | None = None

    @contextmanager
    def applied(self, request: Request) -> Iterator[Request]:
        """The request as one attempt is to send it. Learns from how that attempt ends."""
        with ExitStack() as held:
            # A reply of the raised length is dear, so one goes alone until that has proved enough.
            if self.raised and not self._is_enough:
                held.enter_context(self._trial)
                if self._is_enough:
                    held.close()
            if self._stopped:
                raise RunStoppedError(self._stopped)
            was_raised, limit = self.raised, self._for(request)
            try:
                yield replace(request, max_tokens=limit)
            except OnlyThoughtError:
                self._raise(request, limit)
                raise LimitChangedError from None
            except ProviderError as fault:
                if fault.kind is ErrorKind.TOO_LONG and fault.tier:
                    self._tier = fault.tier
                    if self._for(request) < limit:  # A tier counts the reply's limit too.
                        raise LimitChangedError from None
                raise
            self._is_enough |= was_raised

    def _for(self, request: Request) -> int:
        limit = request.max_tokens
        if not (self.raised or self._tier):
            return limit
        prompt = max(budget.prompt_tokens(request), provider.prompt_tokens(request))
        if self.raised:
            room = self._model.room_for_a_reply(prompt)
            limit = _ROOM_TO_THINK * limit if room is None else max(limit, min(_ROOM_TO_THINK * limit, room))
        return min(limit, max(self._tier - prompt, self._tier // 4, 1)) if self._tier else limit

    def _raise(self, request: Request, used_up: int) -> None:
        self.raised = True
        spent = f"{self._model.name} used up its reply of {used_up:,} tokens on thinking"
        if (limit := self._for(request)) <= used_up:
            reason = f"{spent}. Raise max_output_tokens, or lower reasoning_effort, and run again."
            # In a conversation, the next question may need less thought.
            self._stopped = None if request.tools else reason
            raise RunStoppedError(reason) from None
        self._announce(f"{spent}, so the limit is now {limit:,}. max_output_tokens sets it.")
