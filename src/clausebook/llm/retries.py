"""When a request that met a passing fault is sent again, and when it is given up."""

from collections.abc import Callable

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential, wait_random

from clausebook.llm.errors import ErrorKind, ProviderError

_LONGEST_BACKOFF = 60.0
_LONGEST_WAIT = 300.0
_AFTER_A_429 = 3
"""Times the usual wait. Quotas are by the minute, and the default attempts then last a minute and a half."""


def retrying(
    attempts: int, backoff: float, sleep: Callable[[float], None], answers: Callable[[], int] = lambda: 0
) -> Retrying:
    """For one request. `answers` counts the replies that all requests have had."""
    used, answers_before = 0, answers()

    def give_up(state: RetryCallState) -> bool:
        nonlocal used, answers_before
        # While others are answered, the quota is only busy, and this request's turn will come.
        busy = _fault(state).kind is ErrorKind.RATE_LIMITED and answers() > answers_before
        used, answers_before = 1 if busy else used + 1, answers()
        return used >= attempts

    def wait(state: RetryCallState) -> float:
        fault = _fault(state)
        first = backoff * (_AFTER_A_429 if fault.kind is ErrorKind.RATE_LIMITED else 1)
        usual = (wait_exponential(first, _LONGEST_BACKOFF) + wait_random(0, backoff))(state)
        return min(max(fault.retry_after or 0.0, usual), _LONGEST_WAIT)

    is_passing = retry_if_exception(lambda error: isinstance(error, ProviderError) and error.kind.transient)
    return Retrying(retry=is_passing, stop=give_up, wait=wait, sleep=sleep, reraise=True)


def _fault(state: RetryCallState) -> ProviderError:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, ProviderError)
    return fault
