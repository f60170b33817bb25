import json
import subprocess
import sys

import pytest

import clausebook
from tests.office import faithful, wait_until
from tests.scripted import Refuse

pytestmark = pytest.mark.long


def latest_flow_run(name):
    from prefect import get_client
    from prefect.client.schemas.filters import FlowRunFilter

    with get_client(sync_client=True) as client:
        (run,) = client.read_flow_runs(flow_run_filter=FlowRunFilter(name={"any_": [name]}))
        return run, client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [run.id]}))


@pytest.mark.usefixtures("prefect")
def test_flow_and_its_tasks_are_recorded_on_the_users_server_without_keys_or_text(office):
    office.add_many(20)
    schema = office.schema.rename(office.schema.with_name("carried.json"))

    summary = clausebook.run(
        office.folder, **office.settings | {"schema": schema, "api_key": "hunter2-secret"}
    )

    assert isinstance(summary, clausebook.Summary)
    assert (summary.done, summary.ok, summary.results) == (20, True, office.workspace.results)
    wait_until(lambda: len(latest_flow_run("carried-run-1")[1]) == 5)
    run, tasks = latest_flow_run("carried-run-1")
    assert run.state.is_completed()
    assert sorted(task.name.partition("-")[0] for task in tasks) == [
        "extract",
        "extract",
        "publish",
        "read",
        "read",
    ]
    stored = json.dumps([each.model_dump(mode="json") for each in (run, *tasks)])
    assert "hunter2" not in stored
    assert "Maker" not in stored


def task_states(name, count):
    def finished():
        return {task.name: task.state for task in latest_flow_run(name)[1] if task.state.is_final()}

    wait_until(lambda: len(finished()) == count)
    return finished()


@pytest.mark.usefixtures("prefect")
def test_each_task_tells_its_counts_and_fails_with_a_file_of_its_batch(office, model):
    office.add_many(3)
    (office.folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    model.script = lambda asked: "no JSON" if "Maker001" in asked.contract else faithful(asked)
    schema = office.schema.rename(office.schema.with_name("truthful.json"))

    assert office.run_flow(schema=schema).failed == 2

    states = task_states("truthful-run-1", 3)
    assert [name for name, state in sorted(states.items()) if state.is_failed()] == ["extract-1", "read-1"]
    assert states["read-1"].message.startswith("3 read")
    assert "1 failed" in states["read-1"].message
    assert states["extract-1"].message.startswith("2 done, 1 failed, 1 skipped")
    assert "broken" not in str([state.message for state in states.values()])

    model.script = faithful
    assert office.run_flow(schema=schema).failed == 1

    states = task_states("truthful-run-2", 4)
    assert [name for name, state in states.items() if state.is_failed()] == ["read-0"]
    assert states["read-1"].message == "1 read by an earlier run."
    assert states["extract-1"].message == "1 done."


@pytest.mark.usefixtures("prefect")
def test_run_that_stops_shows_as_failed_in_prefect(office, model):
    office.add()
    model.script = lambda asked: Refuse(401)
    assert office.run_flow(schema=office.schema.rename(office.schema.with_name("refused.json"))).stopped
    assert latest_flow_run("refused-run-1")[0].state.is_failed()
    assert task_states("refused-run-1", 3)["extract-1"].message.startswith("1 pending")


@pytest.mark.usefixtures("prefect_home")
def test_configured_server_that_does_not_answer_is_one_clear_message(office, model, monkeypatch):
    office.add()
    monkeypatch.setenv("PREFECT_API_URL", model.url)  # It is no Prefect server.
    summary = office.run_flow()
    assert "unset PREFECT_API_URL" in summary.stopped
    assert summary.pending == 1


def test_run_with_nothing_to_do_imports_neither_prefect_nor_litellm(office):
    office.add()
    (office.folder / "empty.pdf").touch()
    office.run()
    code = (
        "import clausebook, json, sys; summary = clausebook.run(sys.argv[1], **json.loads(sys.argv[2]));"
        "print(summary.reused, summary.failed, 'prefect' in sys.modules, 'litellm' in sys.modules)"
    )
    command = [sys.executable, "-c", code, office.folder, json.dumps(office.settings, default=str)]
    assert subprocess.check_output(command, text=True) == "1 1 False False\n"
