"""What each provider's errors and refusals lead to."""

import itertools
import json
import threading

import pytest

from clausebook.errors import RunStoppedError
from clausebook.messages import CallFailedError, Request
from tests.office import contract, faithful
from tests.providers import Anthropic, Azure, Bedrock, DashScope, DeepSeek, Gemini, Mistral, Ollama, OpenAI
from tests.scripted import Compatible, Refuse, Say

pytestmark = pytest.mark.long

REQUEST = Request("Reply in JSON.", "user", 1000)
QUOTA = "You exceeded your current quota, please check your plan and billing details."
FILLER = "".join(f"2.{n} The parties note item {n}, which changes nothing.\n\n" for n in range(1, 400))


def in_turn(*replies):
    remaining = iter(replies)
    return lambda asked: next(remaining, "fine")


def test_400_that_meets_every_request_stops_the_run_with_the_providers_words_first(office, model):
    office.add_many(12)
    model.script = lambda asked: Refuse(400, "This region is closed to your organisation.")
    summary = office.run(concurrency=4)
    assert summary.stopped.startswith("This region is closed to your organisation.")
    assert (summary.failed, summary.pending) == (0, 12)
    assert len(model.requests) <= 8  # Those that were under way, and the short one.
    model.script = faithful
    assert office.run().done == 12


def test_400_that_meets_one_contract_fails_it_alone_and_it_is_sent_once(office, model):
    office.add_many(4)

    def script(asked):
        if "Maker002" in asked.prompt:
            return Refuse(400, "Cannot process this.")
        return faithful(asked) if "Maker" in asked.prompt else "OK"

    model.script = script
    summary = office.run(concurrency=1)
    assert (summary.done, summary.failed, summary.stopped) == (3, 1, None)
    assert sum("Maker002" in asked.prompt for asked in model.requests) == 1


@pytest.mark.parametrize(
    ("provider", "refusal", "advice"),
    [
        (OpenAI, Refuse(429, QUOTA, code="insufficient_quota"), "credit"),
        (OpenAI, Refuse(429, "You have none left.", code="credit_balance_exhausted"), "credit"),
        (OpenAI, Refuse(429, "Limit reached.", code="project_spend_limit_exceeded"), "credit"),
        (Anthropic, Refuse(400, "You have reached your specified API usage limits."), "credit"),
        (Anthropic, Refuse(400, "Your credit balance is too low to access the Anthropic API."), "credit"),
        (DashScope, Refuse(400, "Access denied, your account is not in good standing.", code="Arrearage"), "credit"),
        (OpenAI, Refuse(429, "余额不足或无可用资源包,请充值。", code="1113"), "credit"),
        (OpenAI, Refuse(429, "Your account is suspended.", code="exceeded_current_quota_error"), "credit"),
        (DeepSeek, Refuse(402, "Insufficient Balance"), "credit"),
        (Gemini, Refuse(429, QUOTA, more={"details": [{"quotaId": "RequestsPerDayPerProject"}]}), "quota"),
        (Gemini, Refuse(400, "API key not valid. Please pass a valid API key."), "CLAUSEBOOK_API_KEY"),
        (Bedrock, Refuse(400, "The provided model identifier is invalid."), "--model"),
        (Azure, Refuse(404, "The API deployment does not exist.", code="DeploymentNotFound"), "--model"),
        (Ollama, Refuse(404, "model 'qwen3:8b' not found"), "--model"),
        (Mistral, Refuse(401, "Unauthorized"), "CLAUSEBOOK_API_KEY"),
    ],
)  # fmt: skip
def test_fault_of_the_account_stops_at_once(client, model, log, provider, refusal, advice):
    caller = client(provider)
    model.provider.objection = lambda asked: refusal
    with pytest.raises(RunStoppedError) as stop:
        caller.complete(REQUEST, log)
    assert str(stop.value).startswith(refusal.message)
    assert advice in str(stop.value).removeprefix(refusal.message)
    assert len(model.requests) == 1


def test_reply_limit_that_is_past_the_servers_window_stops_the_run(client, model, log):
    words = "'max_tokens' is too large: 1000. This model's maximum context length is 512 tokens."
    model.script = lambda asked: Refuse(400, words)
    with pytest.raises(RunStoppedError, match=r"^'max_tokens' is too large.*max_output_tokens"):
        client().complete(REQUEST, log)


def test_unknown_extra_parameter_stops_the_run_and_names_the_setting(client, log):
    with pytest.raises(RunStoppedError, match=r"^Unknown parameter: 'colour'.*extra_parameters"):
        client(OpenAI, extra_parameters={"colour": "red"}).complete(REQUEST, log)


def test_azure_is_given_max_completion_tokens_and_no_temperature_once_it_has_asked(client, model, log):
    model.script = in_turn()
    caller = client(Azure)
    assert [caller.complete(REQUEST, log).text for _ in range(2)] == ["fine"] * 2
    assert (log, model.requests[-1].body["max_completion_tokens"]) == (["rejected"] * 2 + ["ok"] * 2, 1000)


def thinks(tokens, answer=None):
    def script(asked):
        if asked.limit > tokens:
            return answer(asked)
        return Say(None, "length", thinking="Let me see.", thinking_tokens=asked.limit)

    return script


@pytest.mark.parametrize("provider", [OpenAI, Anthropic, Bedrock, Gemini, DeepSeek, Ollama])
def test_reply_used_up_by_thinking_gets_a_higher_limit_which_is_kept(client, model, log, notes, provider):
    model.script = thinks(1500, lambda asked: "fine")
    caller = client(provider)
    assert [caller.complete(REQUEST, log).text for _ in range(2)] == ["fine"] * 2
    assert [asked.limit for asked in model.requests] == [1000, 4000, 4000]
    assert ["max_output_tokens" in note for note in notes] == [True]


@pytest.mark.parametrize(
    "script",
    [
        thinks(10**9),
        lambda asked: Say("<think>Let me see", "length"),
        lambda asked: Say('{"supplier": {"quo', "length", thinking_tokens=asked.limit - 5),
    ],
)
def test_thinking_that_uses_up_the_higher_limit_stops_the_run(office, model, script):
    office.add_many(3)
    model.script = script
    summary = office.run(concurrency=1)
    assert (summary.calls, summary.failed, summary.pending) == (2, 0, 3)
    assert "max_output_tokens" in summary.stopped
    assert 8000 == model.requests[0].limit < model.requests[1].limit < 32_000


def test_only_one_request_pays_to_learn_that_the_higher_limit_is_too_low(office, model):
    office.add_many(10)
    model.script = thinks(10**9)
    assert office.run(concurrency=4).pending == 10
    limits = [asked.limit for asked in model.requests]
    assert len(limits) - 1 == limits.count(8000) <= 4


def test_requests_go_together_again_once_the_higher_limit_has_proved_enough(office, model):
    office.add_many(4)
    answered, together = itertools.count(), threading.Barrier(3, timeout=60)

    def answer(asked):
        if next(answered):
            together.wait()
        return faithful(asked)

    model.script = thinks(8000, answer)
    assert office.run(concurrency=4, attempts=1).done == 4


def test_higher_limit_does_not_break_a_cap(office, model):
    office.add()
    model.script = thinks(10**9)
    summary = office.run(max_tokens=12_000)
    assert (summary.calls, "--max-tokens" in summary.stopped) == (1, True)


@pytest.mark.parametrize("tier", [30_000, 6000])
def test_request_too_large_for_the_rate_tier_is_made_smaller(office, model, speak, tier):
    office.add(more=FILLER * 4)

    def script(asked):
        if (size := len(asked.prompt) // 4 + asked.limit) <= tier:
            return faithful(asked)
        words = f"Request too large for gpt in org-1 on tokens per min (TPM): Limit {tier}, Requested {size}."
        return Refuse(429, words, code="rate_limit_exceeded")

    model.script = script
    assert office.run(**speak(OpenAI)).done == 1
    assert office.record()["law"] == "Oregon"
    assert office.sql("SELECT DISTINCT outcome FROM calls ORDER BY 1") == [("ok",), ("too_long",)]


def test_retries_outlast_a_quota_of_a_minute(client, model, log, waits):
    throttled = Refuse(429, "Too many tokens, please wait before trying again.")
    model.script = lambda asked: "fine" if sum(waits) > 65 else throttled
    assert client(Bedrock).complete(REQUEST, log).text == "fine"


def test_request_keeps_its_place_while_others_use_the_quota(client, model, log):
    caller = client(attempts=2)

    def script(asked):
        if asked.prompt == "other" or log.count("rate_limited") == 5:
            return "fine"
        caller.complete(Request("system", "other", 10), log)
        return Refuse(429)

    model.script = script
    assert caller.complete(REQUEST, log).text == "fine"


@pytest.mark.parametrize(
    ("provider", "refusal", "seconds"),
    [
        (Gemini, Refuse(429, QUOTA, more={"details": [{"retryDelay": "37s"}]}), 37),
        (Gemini, Refuse(429, QUOTA + " Please retry in 41.5s."), 41.5),
        (OpenAI, Refuse(429, "Rate limit reached. Please try again in 1m12s."), 72),
        (OpenAI, Refuse(429, "Rate limit reached.", {"retry-after-ms": "26000"}), 26),
        (Azure, Refuse(429, "You exceeded the token rate limit. Please retry after 54 seconds."), 54),
        (Anthropic, Refuse(429, "This request would exceed your rate limit.", {"retry-after": "29"}), 29),
        (Anthropic, Refuse(529, "Overloaded", {"retry-after": "9999"}), 300),
    ],
)
def test_delay_that_the_provider_asks_for_is_obeyed(client, model, log, waits, provider, refusal, seconds):
    model.script = in_turn(refusal)
    assert client(provider).complete(REQUEST, log).text == "fine"
    assert waits == [seconds]


@pytest.mark.parametrize(
    ("provider", "refusal", "named"),
    [
        (OpenAI, Say(None, refusal="I cannot help with that."), "I cannot help with that."),
        (Azure, Say('{"sup', "content_filter"), "content filter"),
        (Azure, Refuse(400, "The response was filtered.", code="content_filter"), "was filtered"),
        (Anthropic, Say(None, "content_filter"), "refusal"),
        (Bedrock, Say(None, "content_filter"), "content filter"),
        (Gemini, Say(None, "content_filter"), "RECITATION"),
        (DashScope, Refuse(400, "Input is inappropriate.", code="data_inspection_failed"), "inappropriate"),
        (DeepSeek, Refuse(400, "Content Exists Risk"), "Content Exists Risk"),
    ],
)
def test_refusal_is_named_and_not_sent_again(client, model, log, provider, refusal, named):
    model.script = lambda asked: refusal
    with pytest.raises(CallFailedError, match=f"refused.*{named}"):
        client(provider).complete(REQUEST, log)
    assert [outcome for outcome in log if outcome != "rejected"] == ["refused"]


def test_refusal_is_the_first_reason_under_a_schema_with_a_playbook(office, model):
    office.add()
    model.script = lambda asked: Say(None, "content_filter")
    (failure,) = office.run(schema="contract").failures
    assert failure.reason.startswith("openai/scripted refused the request: a content filter")
    assert len(failure.reason) < 300


def test_max_completion_tokens_is_used_however_the_server_asks_for_it(client, model, log):
    model.script = in_turn(Refuse(400, "This deployment only accepts max_completion_tokens."))
    assert client().complete(REQUEST, log).text == "fine"
    assert "max_completion_tokens" in model.requests[-1].body


def test_refusal_is_stored_with_its_cost_and_the_run_goes_on(office, model, speak):
    office.add_many(5)
    model.script = lambda asked: (
        faithful(asked) if "Maker004" in asked.prompt else Say(None, "content_filter")
    )
    summary = office.run(concurrency=1, **speak(Gemini))
    assert (summary.done, summary.failed, summary.calls, summary.stopped) == (1, 4, 5, None)
    assert office.sql("SELECT count(*) FROM calls WHERE outcome = 'refused' AND cost > 0") == [(4,)]
    assert office.sql("SELECT count(*) FROM records WHERE reason LIKE '%RECITATION%'") == [(4,)]


@pytest.mark.parametrize(
    "text", [contract(), "甲方：青岚科技有限公司。\n乙方应于每月五日前支付租金，逾期按日加收违约金。"]
)
@pytest.mark.parametrize("echo", [str, repr, json.dumps])
def test_contract_text_and_keys_that_a_provider_echoes_are_taken_out(client, model, log, text, echo):
    model.script = lambda asked: Refuse(422, f"Bad input with dummy-key, hush-hush-1: {echo(text)}")
    caller = client(Compatible, extra_parameters={"extra_headers": {"X-Auth": "hush-hush-1"}})
    with pytest.raises(RunStoppedError) as stop:
        caller.complete(Request("system", text, 100), log)
    message = str(stop.value)
    assert message.startswith("Bad input with [key], [key]:")
    assert not [word for word in ("Birchwood", "SUPPLY", "青岚", "租金", "\\u") if word in message]
