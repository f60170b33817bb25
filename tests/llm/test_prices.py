import re
from pathlib import Path

import pytest

from clausebook.llm.budget import Budget
from clausebook.llm.model import Model
from clausebook.messages import Request, Usage
from clausebook.settings import load_settings
from tests.providers import Anthropic, Bedrock, DashScope, Gemini, OpenAI
from tests.scripted import Say

REQUEST = Request("system", "user", 1000)
TIERED = "dashscope/qwen3-max"


@pytest.mark.parametrize("provider", [OpenAI, Anthropic, Bedrock, Gemini])
def test_cached_tokens_cost_their_own_price(client, model, log, provider):
    model.script = lambda asked: Say("four" * 100, prompt_tokens=10_000, cached_tokens=8000)
    caller = client(provider)
    caller.complete(REQUEST, log)
    counts = {"input_cost_per_token": 2000, "cache_read_input_token_cost": 8000, "output_cost_per_token": 100}
    assert log.usage.prompt_tokens == 10_000
    assert log.usage.cost == pytest.approx(sum(caller.model.listing[rate] * n for rate, n in counts.items()))


@pytest.mark.parametrize(("prompt", "tier"), [(10_000, 0), (50_000, 1)])
def test_call_costs_what_its_tier_does(client, model, log, prompt, tier):
    model.script = lambda asked: Say("four" * 100, prompt_tokens=prompt)
    caller = client(DashScope, TIERED)
    caller.complete(REQUEST, log)
    rates = caller.model.listing["tiered_pricing"][tier]
    cost = pytest.approx(prompt * rates["input_cost_per_token"] + 100 * rates["output_cost_per_token"])
    assert (log.usage.cost, caller.model.price(prompt, 100)) == (cost, cost)


def test_long_prompt_costs_the_higher_rate():
    listed = Model("gemini/gemini-3.1-pro-preview")
    rate = listed.listing["input_cost_per_token_above_200k_tokens"]
    assert listed.price(300_000, 0) == pytest.approx(300_000 * rate)


def test_own_prices_win_and_an_unlisted_price_is_unknown(client, model, log):
    model.script = lambda asked: Say("four" * 100, prompt_tokens=1000, cached_tokens=800)
    client(OpenAI, input_price=1, output_price=10).complete(REQUEST, log)
    assert log.usage.cost == pytest.approx(0.002)
    client(DashScope).complete(REQUEST, log)
    assert log.usage.cost is None


def test_many_short_calls_are_not_priced_as_one_long_one():
    price = Model(TIERED).price
    budget = Budget(load_settings(max_cost=21 * price(10_000, 1000)), price)
    for _ in range(20):
        budget.settle(budget.reserve(REQUEST), "ok", Usage(10_000, 1000, price(10_000, 1000)))
    assert budget.reserve(REQUEST).cost < price(10_000, 1000)


def test_no_model_that_the_manual_names_is_due_to_be_retired():
    root = Path(__file__).parents[2]
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("src/**/*.py")]
    names = {name for page in pages for name in re.findall(r"openai/gpt[\w.-]*\w", page.read_text("utf-8"))}
    listings = [Model(name).listing for name in names]
    assert listings
    assert all(listing and "deprecation_date" not in listing for listing in listings), names
