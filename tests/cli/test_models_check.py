import pytest

from tests.office import faithful
from tests.providers import Anthropic, Mistral, OpenAI
from tests.scripted import Compatible, Refuse


@pytest.fixture
def check(cli, model, speak, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(provider, *flags, name=None):
        name = speak(provider, name)["model"]
        return cli("models", "check", f"--model={name}", f"--api-base={model.url}", *flags)

    return invoke


@pytest.mark.parametrize(("provider", "way"), [(OpenAI, "JSON schema"), (Anthropic, "tool")])
def test_good_model_passes_on_one_request_for_the_real_schema(check, model, tmp_path, provider, way):
    result = check(provider)
    assert (result.code, result.err) == (0, "")
    assert all(words in result.out for words in (way, "tokens", "per million"))
    (asked,) = model.requests
    assert {"parties", "duties", "fees"} <= asked.schema["properties"].keys()
    assert [*tmp_path.iterdir()] == []


def test_unknown_window_and_price_are_named_with_their_settings(check, monkeypatch):
    result = check(Compatible)
    assert result.code == 0
    assert all(words in result.out for words in ("--context-window", "input_price"))
    monkeypatch.setenv("CLAUSEBOOK_MAX_COST", "5")
    assert check(Compatible).code == 1


def test_reply_that_breaks_the_schema_fails_and_is_not_repaired(check, model):
    model.script = lambda asked: "It is a supply agreement."
    result = check(OpenAI)
    assert (result.code, len(model.requests), "prose" in result.out) == (1, 1, True)


def test_model_without_structured_output_is_said_to_be_so(check, model):
    model.script = lambda asked: faithful(asked) if asked.format == "text" else Refuse(400, "no schema")
    result = check(OpenAI)
    assert (result.code, "without structured output" in result.out) == (0, True)


def test_wrong_key_fails_with_the_providers_words_and_without_the_key(check, model):
    model.script = lambda asked: Refuse(401, "Incorrect API key provided: dummy-key")
    result = check(OpenAI)
    assert result.code == 1
    assert result.err.startswith("Incorrect API key provided: [key]")


def test_retirement_is_told(check):
    assert "2026-07-31" in check(Mistral, name="mistral/open-mistral-nemo").out


def test_offline_engine_needs_no_check(cli):
    result = cli("models", "check")
    assert (result.code, "--model" in result.err) == (2, True)
