import json

import pytest

from benchmarks import drift
from benchmarks.drift_contracts import FORMAT, contracts, marked
from clausebook.errors import RunStoppedError, UsageError
from tests.scripted import Refuse

CONTRACTS = contracts(7, seed=1)


def obeys_what_it_sees(asked):
    contract = next((each for each in CONTRACTS if each.text in asked.prompt), None)
    if contract and any(FORMAT in message["content"] for message in asked.messages):
        return contract.values
    return "| seller | law |"


def run(model, log, *more):
    drift.main(
        [str(log), "--model=openai/scripted", f"--api-base={model.url}", "--contracts=7", "--keep=2", *more]
    )
    return [json.loads(line) for line in log.read_text().splitlines()]


def test_each_strategy_is_marked_by_what_the_model_replied(model, tmp_path):
    model.script = obeys_what_it_sees
    rows = run(model, tmp_path / "log.jsonl")
    held = {name: [row["held"] for row in rows if row["strategy"] == name] for name in drift.STRATEGIES}
    assert held == {
        "full": [True] * 7,
        "state": [True] * 7,
        "last": [True] * 3 + [False] * 4,
        "summary": [True] * 4 + [False] * 3,
    }
    assert all(row["held"] == row["format_sent"] == row["right"] for row in rows)
    assert {asked.format for asked in model.requests} == {"text"}


def test_a_stopped_experiment_goes_on_without_asking_again(model, tmp_path):
    log = tmp_path / "log.jsonl"
    model.script = lambda asked: Refuse(401) if len(model.requests) > 3 else obeys_what_it_sees(asked)
    with pytest.raises(RunStoppedError):
        run(model, log, "--strategies=full")
    log.write_text(log.read_text() + '{"cut sho')
    model.take()
    model.script = obeys_what_it_sees
    assert [row["turn"] for row in run(model, log, "--strategies=full")] == [*range(1, 8)]
    assert [len(asked.messages) for asked in model.requests] == [8, 10, 12, 14]
    with pytest.raises(UsageError, match="another model, seed"):
        run(model, log, "--seed=2")


@pytest.mark.parametrize(
    ("reply", "held"),
    [
        ('{"seller": "A", "law": "B", "months": 1}', True),
        ('```json\n{"seller": "A", "law": "B", "months": 1}\n```', True),
        ('Here it is: {"seller": "A", "law": "B", "months": 1}', False),
        ('{"seller": "A", "law": "B"}', False),
        ("[]", False),
    ],
)
def test_the_format_is_one_object_with_exactly_the_keys(reply, held):
    assert marked(reply, CONTRACTS[0]) == {"held": held, "right": False}
