"""Real processes, really killed."""

import json
import os
import signal
import threading
from collections import Counter
from functools import partial

import psutil
import pytest

from tests.office import contract, faithful, wait_until

pytestmark = pytest.mark.long

FILLER = "".join(
    f"2.{n} The parties note item {n} of the schedule, which changes nothing.\n\n" for n in range(1, 200)
)


def hang_on(model, *marks):
    hanging = []

    def script(asked):
        if any(mark in asked.contract for mark in marks):
            hanging.append(asked)
            model.released.wait()
        return faithful(asked)

    model.script = script
    return hanging


def alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.usefixtures("prefect_home")
def test_after_kill_9_nothing_lives_on_the_state_shows_and_only_calls_in_flight_are_paid_twice(
    office, model, cli
):
    office.add_many(5)
    office.add("c001.txt", contract(supplier="Maker001 Ltd", law="Nevada", more=FILLER))
    office.settings["context_window"] = 3000
    hanging = hang_on(model, "Nevada", "Maker003")
    run = office.start("--concurrency=2")
    try:
        wait_until(lambda: len(hanging) == 2 or run.poll() is not None)
        children = psutil.Process(run.pid).children(recursive=True)
        assert any("clausebook.flows.prefect_server_main" in child.cmdline() for child in children)
        assert "(running)" in cli("state", "--workspace", office.workspace.folder).out
    finally:
        run.kill()
        run.communicate()
    wait_until(lambda: not any(map(alive, children)), 20)

    state = cli("state", "--workspace", office.workspace.folder).out
    assert "(killed)" in state
    assert "2 of 5 documents finished" in state
    assert "c003.txt" in state
    assert 'supplier: "Maker001 Ltd"' in state.partition("c001.txt")[2]

    model.script = faithful
    assert office.run().done == 5
    paid = Counter(asked.contract for asked in model.requests)
    assert {text for text, times in paid.items() if times > 1} == {asked.contract for asked in hanging}
    assert office.record("c001.txt") == {"supplier": "Maker001 Ltd", "start": "2026-03-03", "law": "Nevada"}
    assert office.sql("SELECT outcome FROM runs") == [("killed",), ("finished",)]
    assert office.sql("SELECT count(*) FROM calls WHERE outcome = 'unanswered'") == [(2,)]


@pytest.mark.usefixtures("prefect")
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_the_run_with_its_summary_and_the_same_command_goes_on(office, model, signal_number):
    office.add_many(3)
    hanging = hang_on(model, "Maker002")
    # A shell's background job ignores SIGINT, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    run = office.start("--concurrency=1", "--json", start_new_session=True, preexec_fn=heed)
    watchdog = threading.Timer(120, run.kill)
    watchdog.start()
    wait_until(lambda: hanging or run.poll() is not None)
    os.killpg(run.pid, signal_number)
    out, err = run.communicate()
    watchdog.cancel()

    summary = json.loads(out)
    assert (run.returncode, summary["done"], summary["pending"]) == (1, 2, 1)
    assert [line for line in err.splitlines() if line and not line.startswith(("Reading", "Extracting"))] == [
        "The run stopped early. It was interrupted. Run the same command to go on."
    ]
    assert office.sql("SELECT status FROM records") == [("done",), ("done",), ("pending",)]
    model.script = faithful
    assert office.run().calls == 1
