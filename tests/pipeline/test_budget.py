import threading

import pytest

from clausebook import UsageError
from clausebook.llm.budget import Budget
from clausebook.messages import Request, Usage
from clausebook.settings import load_settings
from tests.scripted import Refuse, Say

pytestmark = pytest.mark.long


def greedy(asked):
    """Uses every token that it is allowed."""
    return Say('{"supplier": null, "start": null, "law": null}'.ljust(4 * asked.body["max_tokens"]))


@pytest.mark.parametrize(
    "cap", [{"max_tokens": 9000}, {"max_cost": 0.009, "input_price": 1, "output_price": 1}]
)
def test_cap_holds_under_concurrency_and_the_rest_is_pending_for_the_next_run(office, model, cap):
    office.add_many(12)
    model.script = greedy
    summary = office.run(concurrency=8, max_output_tokens=1000, **cap)
    assert 6000 < summary.prompt_tokens + summary.completion_tokens <= 9000
    assert "could go over --max-" in summary.stopped
    assert (summary.done, summary.failed, summary.pending) == (summary.calls, 0, 12 - summary.calls)
    assert office.run().calls == summary.pending


def test_attempt_that_gets_no_answer_counts_as_spent(office, model):
    office.add()
    model.script = lambda asked: Refuse(503)
    summary = office.run(max_tokens=4000, max_output_tokens=1000)
    assert (len(model.requests), summary.pending) == (2, 1)


def test_cost_cap_on_a_model_of_unknown_price_is_refused(office, model):
    office.add()
    with pytest.raises(UsageError, match="input_price"):
        office.run(max_cost=5)
    assert model.requests == []


@pytest.mark.parametrize("limit", [{"requests_per_minute": 2}, {"tokens_per_minute": 2500}])
def test_call_past_a_rate_limit_waits_for_the_minute_to_pass(limit):
    now = [0.0]
    budget, request = Budget(load_settings(**limit), lambda *_: None, lambda: now[0]), Request("s", "u", 1000)
    for _ in range(2):
        budget.settle(budget.reserve(request), "ok", Usage(5, 5))
    third = threading.Thread(target=budget.reserve, args=(request,), daemon=True)
    third.start()
    third.join(0.2)
    assert third.is_alive()
    now[0] = 60
    third.join(30)
    assert not third.is_alive()
