"""`clausebook schedule`, as a process, with the Prefect server that it starts."""

import re
import subprocess
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest

from tests.flows.test_resume import alive
from tests.office import faithful, wait_until
from tests.scripted import Refuse


class Patient(httpx.Client):
    """Prefect answers 503 while its SQLite database is locked, and its own clients try again."""

    def send(self, request, **options):
        for _ in range(30):
            if (response := super().send(request, **options)).status_code != 503:
                break
            time.sleep(0.5)
        return response


@pytest.fixture
def scheduler(office, prefect_home, monkeypatch, tmp_path):
    office.add_many(2)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    monkeypatch.setenv("PREFECT_RUNNER_POLL_FREQUENCY", "1")
    monkeypatch.setenv("CLAUSEBOOK_API_KEY", "hunter2-secret")
    log = tmp_path / "log"
    flags = ("--cron=0 2 1 1 *", "--prune-cron=0 3 1 1 *", "--timezone=Asia/Shanghai", "--port=0")
    with log.open("w") as stream:
        process = subprocess.Popen(office.command("schedule", *flags), stdout=stream, stderr=stream)
    try:
        wait_until(lambda: "Serving" in log.read_text() or process.poll() is not None)
        address = re.search(r"http://127.0.0.1:\d+", log.read_text())[0]
        password = (office.workspace.private / "prefect-password").read_text().strip()
        with Patient(base_url=address, auth=tuple(password.split(":")), timeout=60, trust_env=False) as api:
            yield process, api, log
    finally:
        process.kill()
        process.wait()


@pytest.mark.long
def test_deployments_are_served_summarised_supervised_and_leave_nothing_behind(office, scheduler):
    process, api, log = scheduler

    def find(kind, **filters):
        return api.post(f"/api/{kind}/filter", json=filters).raise_for_status().json()

    def run_now(deployment):
        id_ = (
            api.post(f"/api/deployments/{deployment['id']}/create_flow_run", json={})
            .raise_for_status()
            .json()["id"]
        )
        wait_until(lambda: api.get(f"/api/flow_runs/{id_}").json()["end_time"])
        summaries = {"type": {"any_": ["markdown"]}}
        (artifact,) = find("artifacts", flow_runs={"id": {"any_": [id_]}}, artifacts=summaries)
        return api.get(f"/api/flow_runs/{id_}").json()["state"], artifact["data"]

    wait_until(lambda: len(find("deployments")) == 2)
    extraction, maintenance = sorted(find("deployments"), key=lambda each: each["entrypoint"])
    assert api.get("/", follow_redirects=True).headers["content-type"].startswith("text/html")
    assert api.post("/api/deployments/filter", auth=("clausebook", "wrong")).status_code == 401

    office.model.script = lambda asked: Refuse(400, "No schema here.") if asked.schema else faithful(asked)
    state, summary = run_now(extraction)
    assert state["type"] == "COMPLETED"
    assert "goes on without structured output" in log.read_text()
    assert "| Done | 2 |" in summary
    assert office.record("c001.txt")["supplier"] == "Maker001 Ltd"
    assert run_now(maintenance)[0]["type"] == "COMPLETED"

    (server,) = [
        c
        for c in psutil.Process(process.pid).children()
        if "clausebook.flows.prefect_server_main" in c.cmdline()
    ]
    server.kill()

    def answers():
        try:
            return "again" in log.read_text() and api.get("/api/health").is_success
        except httpx.TransportError:
            return False

    wait_until(answers)
    office.folder.rename(office.folder.with_name("unmounted"))
    state, summary = run_now(extraction)
    assert state["type"] == "FAILED"
    assert "Check the path, and that it is mounted" in summary
    assert office.sql("SELECT DISTINCT status FROM documents") == [("read",)]

    def coming():
        waiting = {"state": {"type": {"any_": ["SCHEDULED"]}}, "deployment_id": {"any_": [extraction["id"]]}}
        return find("flow_runs", flow_runs=waiting)

    wait_until(coming)
    start = datetime.fromisoformat(coming()[0]["expected_start_time"]).astimezone(ZoneInfo("Asia/Shanghai"))
    assert (start.month, start.day, start.hour) == (1, 1, 2)
    stored = str([find(kind) for kind in ("deployments", "flow_runs", "task_runs", "artifacts", "logs")])
    assert not re.search("hunter2|Maker|c001", stored + log.read_text())

    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    wait_until(lambda: not any(map(alive, children)), 20)


@pytest.mark.usefixtures("prefect_home")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cron=nightly"], '"nightly" is no cron expression'),
        (["--cron=0 2 * * *", "--timezone=Mars/Olympus"], 'no time zone "Mars/Olympus"'),
        (["--cron=0 2 * * *"], "There are no files in"),
    ],
)
def test_what_would_fail_in_the_night_is_refused_at_once(office, cli, monkeypatch, flags, message):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    result = cli("schedule", office.folder, "--workspace", office.workspace.folder, *flags)
    assert result.code == 2
    assert message in result.err
