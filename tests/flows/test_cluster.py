"""A real Dask scheduler and two worker processes, on loopback."""

import json
import pickle
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from clausebook.documents.document import Document, ReadOptions
from clausebook.extractors.engine import Field, Preferences, Task
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.flows import dask_pool
from clausebook.flows.launch import launch
from clausebook.models.catalogue import EMBEDDER
from clausebook.models.fetch import LocalModels, Prepared
from clausebook.pipeline.progress import Watcher
from clausebook.settings import load_settings
from tests.flows.test_extraction import latest_flow_run
from tests.office import contract, wait_until

pytestmark = pytest.mark.long

SAMPLES = Path(__file__).parents[2] / "data" / "contracts"
FACTS = "SELECT * FROM facts ORDER BY ALL"
FILES = "SELECT name, status, reason, text FROM documents ORDER BY ALL"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, _prefect_server):
    folder = tmp_path_factory.mktemp("dask")
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(program, *flags):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--scheduler-file", file]
            loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            process = subprocess.Popen([*command, *loopback, *flags], cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port=0")
        workers = [start("worker", "--nthreads=1", "--no-nanny", f"--name={name}") for name in "ab"]
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        from distributed import Client

        with Client(json.loads(file.read_text())["address"], set_as_default=False) as client:
            client.wait_for_workers(2, 120)
            yield client.scheduler.address, workers


@pytest.mark.usefixtures("prefect")
def test_cluster_gives_the_facts_of_a_local_run_though_a_worker_is_killed_at_work(office, cluster):
    address, workers = cluster
    office.add_many(6)
    for name in ("mutual-nda.pdf", "technical-services-zh.docx"):
        shutil.copy(SAMPLES / name, office.folder)
    (office.folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    office.settings |= {"schema": "contract", "model": "offline"}
    office.run()
    local = office.sql(FACTS), office.sql(FILES)
    shutil.rmtree(office.workspace.folder)

    def busy():
        return [worker for worker in workers if psutil.Process(worker.pid).children()]

    def kill_the_first_to_work():
        wait_until(busy)
        busy()[0].kill()

    threading.Thread(target=kill_the_first_to_work, daemon=True).start()
    summary = launch(office.folder, load_settings(**office.settings, scheduler=address), Watcher())

    assert (summary.stopped, summary.failed, summary.pending) == (None, 1, 0)
    assert sorted(worker.poll() is None for worker in workers) == [False, True]
    assert (office.sql(FACTS), office.sql(FILES)) == local


@pytest.mark.usefixtures("prefect")
def test_with_a_model_the_cluster_reads_and_the_calls_stay_under_the_runs_cap(office, model, cluster):
    office.add_many(4)
    schema = office.schema.rename(office.schema.with_name("spread.json"))
    summary = office.run_flow(
        schema=schema, scheduler=cluster[0], max_tokens=1500, max_output_tokens=200, concurrency=1
    )
    assert "--max-tokens" in summary.stopped
    assert 0 < summary.done == len(model.requests) < 4
    wait_until(lambda: any("work_on_cluster" in task.name for task in latest_flow_run("spread-run-1")[1]))


@pytest.mark.usefixtures("prefect")
def test_scheduler_that_cannot_be_used_leaves_the_files_pending(office):
    office.add()
    summary = office.run_flow(scheduler="nonsense://127.0.0.1")
    assert "run without --scheduler" in summary.stopped
    assert (summary.pending, summary.failed) == (1, 0)


def test_worker_without_the_runs_paths_looks_for_its_own_models(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUSEBOOK_LOCAL_MODELS", str(tmp_path))
    elsewhere = tmp_path / "another machine"
    by_words = OfflineEngine(Preferences(), cache=elsewhere / "cache")
    ready = Prepared("embedder", "0", elsewhere / "graph", elsewhere / "tokenizer")
    task = Task([Field("fee", {"type": "integer", "description": "The fee that the buyer pays."})])
    calls = [
        dask_pool.Call(OfflineEngine.extract, (engine, Document(contract()), task), 60)
        for engine in (by_words, replace(by_words, models=LocalModels({EMBEDDER: ready})))
    ]
    found, refused = pickle.loads(dask_pool.run_batch(dask_pool.pack(calls, ReadOptions())))
    dask_pool._workers().close()
    dask_pool._workers.cache_clear()
    assert (found["fee"].value, elsewhere.exists()) == (900, False)
    assert "A Dask worker lacks a local model" in str(refused)


def test_worker_with_other_rules_does_no_work(monkeypatch):
    batch = dask_pool.pack([dask_pool.Call(len, ("text",), 10)], ReadOptions())
    monkeypatch.setattr(dask_pool, "rules_version", lambda: "another")
    (outcome,) = pickle.loads(dask_pool.run_batch(batch))
    assert "another version of Clausebook" in str(outcome)
