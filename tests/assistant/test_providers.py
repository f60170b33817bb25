"""`ask` keeps each provider's rules for a conversation with tools."""

import json
from dataclasses import replace

import pytest

from tests.providers import PROVIDERS, Bedrock, DeepSeek, Gemini, Mistral, Ollama, ThinkingClaude
from tests.scripted import Compatible, Refuse, use

THOUGHT = "The plan comes first."
STEP = replace(use("update_state", goal="Find the cap"), thinking=THOUGHT)


@pytest.mark.parametrize(
    ("provider", "name"),
    [*((each, None) for each in PROVIDERS), (Mistral, "openai/own-server"), (DeepSeek, "openai/own-server")],
)
def test_two_turns_with_tool_calls(ask, model, speak, provider, name):
    flag = f"--model={speak(provider, name)['model']}"
    result = ask(
        flag, typed=["What is the cap?", "And the term?"], replies=[STEP, STEP, "One.", STEP, "Two."]
    )
    assert (result.code, result.out.split()) == (0, ["One.", "Two."]), result.err
    last = model.requests[-1]
    assert "state block is updated" in last.tool_results[0]
    assert "State block" in last.prompt
    if provider in (DeepSeek, ThinkingClaude, Bedrock, Ollama):
        assert THOUGHT in json.dumps(last.sent)
    if provider is Gemini:
        assert "c2lnbmVk" in json.dumps(last.sent)
    if provider in (Mistral, DeepSeek) and not name:
        assert len(model.requests) == 5


def test_reasoning_is_kept_from_a_server_that_will_not_have_it_back(ask, speak):
    class Strict(Compatible):
        def objection(self, asked):
            if any("reasoning_content" in message for message in asked.messages):
                return Refuse(400, "messages.2: property 'reasoning_content' is unsupported")
            return None

    speak(Strict)
    assert ask("What is the cap?", replies=[STEP, "One."]).out.split() == ["One."]
