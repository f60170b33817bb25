import threading
import time

import pytest

from clausebook.errors import RunStoppedError
from clausebook.llm.model import Model
from clausebook.messages import CallFailedError, Request
from tests.office import faithful
from tests.scripted import Refuse

REQUEST = Request("system", "user", 100, {"type": "object"})


def in_turn(*replies):
    remaining = iter(replies)
    return lambda asked: next(remaining, "fine")


def test_429_and_5xx_are_retried_with_growing_waits_and_retry_after(client, model, log, waits):
    model.script = in_turn(Refuse(500), Refuse(503), Refuse(502), Refuse(429, headers={"Retry-After": "77"}))
    assert client().complete(REQUEST, log).text == "fine"
    assert log == ["server_error"] * 3 + ["rate_limited", "ok"]
    assert len(model.requests) == 5
    assert 1 <= waits[0] <= 2 <= waits[1] <= 4 <= waits[2] <= 5
    assert waits[3] == 77


def test_call_that_hangs_is_given_up_and_retried(client, model, log):
    model.script = lambda asked: "fine"
    client().complete(REQUEST, log)  # The first call pays for litellm's imports.
    model.take()
    model.script = lambda asked: "fine" if len(model.requests) > 1 else str(model.released.wait())
    log.clear()
    assert client(timeout=1).complete(REQUEST, log).text == "fine"
    assert log[0] == "timeout"


def test_refused_temperature_is_dropped(client, model, log):
    model.script = lambda asked: (
        Refuse(400, "'temperature' must be 1") if "temperature" in asked.body else "fine"
    )
    assert client().complete(REQUEST, log).text == "fine"
    assert model.requests[-1].format == "json_schema"


def test_provider_that_stays_down_stops_the_run(client, model, log):
    model.script = lambda asked: Refuse(503)
    caller = client(attempts=2)
    for expected in (CallFailedError, CallFailedError, RunStoppedError):
        with pytest.raises(expected):
            caller.complete(REQUEST, log)
    assert len(model.requests) == 6


def test_calls_run_concurrently_up_to_the_limit(office, model):
    office.add_many(8)
    together, active, peaks = threading.Barrier(4, timeout=60), set(), []

    def meet(asked):
        active.add(asked.contract)
        together.wait()
        time.sleep(0.05)
        peaks.append(len(active))
        active.remove(asked.contract)
        return faithful(asked)

    model.script = meet
    assert office.run(concurrency=4).done == 8
    assert max(peaks) == 4


def test_known_model_brings_its_window_and_price():
    known = Model("gpt-5.4-mini")
    assert known.window().total == 272_000
    assert known.price(1_000_000, 0) > 0
    assert Model("gpt-5.4-mini", context_window=4000).window().total == 4000
