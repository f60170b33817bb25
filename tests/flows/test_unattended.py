"""What a job must survive, and never do, with nobody watching."""

import os
import resource
import subprocess

import pytest

from benchmarks.faults import Trial, disturbed, undisturbed

pytestmark = pytest.mark.long

# Python loads this into every process of the run. It stops a connection as well as noting it.
SENTRY = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host is not None:
        with open(os.environ["SENTRY_LOG"], "a") as log:
            print(host, file=log)
        if host not in ("127.0.0.1", "::1", "localhost"):
            raise OSError("beyond loopback")

sys.addaudithook(watch)
"""


@pytest.mark.usefixtures("prefect")
def test_faults_and_kills_leave_the_facts_of_an_undisturbed_run(tmp_path):
    trial = Trial(documents=24, kills=2, seed=1)
    calm, rough = undisturbed(trial, tmp_path), disturbed(trial, tmp_path)
    assert (rough.kills, len(calm.facts)) == (2, 24 * 3)
    assert len(rough.faults) >= 4
    assert rough.facts == calm.facts
    assert rough.records == calm.records
    assert rough.paid_twice <= trial.kills * trial.concurrency
    assert rough.leaks == []


@pytest.mark.usefixtures("prefect_home")
def test_offline_run_connects_to_loopback_alone_and_writes_only_progress_to_stderr(office, tmp_path):
    office.add_many(2)
    office.settings |= {"schema": "contract", "model": "offline", "api_base": None}
    (tmp_path / "sitecustomize.py").write_text(SENTRY)
    log = tmp_path / "hosts"
    run = office.start(env=os.environ | {"PYTHONPATH": str(tmp_path), "SENTRY_LOG": str(log)})
    _, err = run.communicate()
    assert run.returncode == 0
    assert [line.split()[0] for line in err.splitlines()] == ["Reading"] * 2 + ["Extracting"] * 2
    assert set(log.read_text().split()) - {"::1", "localhost"} == {"127.0.0.1"}


def test_full_disk_stops_the_run_with_its_cause_and_nothing_is_lost(office):
    """The system refuses to let a file grow, as a full disk does."""
    office.settings |= {"schema": "contract", "model": "offline", "api_base": None}
    office.add_many(2)
    office.run()
    before = office.sql("FROM facts ORDER BY ALL")
    office.add("new.txt")
    done = subprocess.run(
        office.command("run"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert "Check that the disk has room" in done.stderr
    assert "Traceback" not in done.stderr
    assert office.sql("FROM facts ORDER BY ALL") == before
    summary = office.run()
    assert (summary.ok, summary.documents, summary.reused) == (True, 3, 2)
