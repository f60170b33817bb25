import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import psutil
import pytest

from clausebook.documents.document import ReadOptions
from clausebook.errors import RunStoppedError, UnreadableError
from clausebook.process_pool import ProcessPool, WorkerLostError
from tests.documents import mishaps


@pytest.fixture
def workers():
    with ProcessPool(1) as started:
        yield started


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_results_and_errors_come_back_from_one_reused_process(workers, tmp_path):
    pid = workers.call(os.getpid, timeout=30)
    with pytest.raises(ValueError, match="invalid literal"):
        workers.call(int, "x", timeout=30)
    (tmp_path / "a.txt").write_text("Terms.")
    assert workers.read(tmp_path / "a.txt").text == "Terms."
    assert workers.call(os.getpid, timeout=30) == pid != os.getpid()


@pytest.mark.parametrize(
    ("call", "limits", "cause"),
    [
        ((time.sleep, 60), {"timeout": 0.2}, "longer than the limit of 0.2 seconds"),
        ((mishaps.crash,), {"timeout": 30}, "crashed"),
        ((mishaps.eat_memory,), {"timeout": 30, "max_memory_mb": 100}, "limit of 100 MB"),
    ],
)
def test_a_loss_costs_that_call_only(workers, call, limits, cause):
    with ThreadPoolExecutor(2) as threads:
        lost = threads.submit(workers.call, *call, **limits)
        other = threads.submit(workers.call, abs, -3, timeout=30)
        with pytest.raises(WorkerLostError, match=cause):
            lost.result()
        assert other.result() == 3


def test_slow_file_is_unreadable_by_name(workers, tmp_path):
    (tmp_path / "slow.md").write_text("A *clause*.\n\n" * 50_000)
    with pytest.raises(UnreadableError, match=r"^slow\.md could not be read: the reader took longer"):
        workers.read(tmp_path / "slow.md", ReadOptions(max_seconds=0.01))


def test_progress_is_relayed_and_renews_the_timeout_and_nothing_is_printed(workers, capfd):
    reports = []
    workers.call(abs, 1, timeout=30)
    assert workers.call(mishaps.plod, timeout=1.4, progress=reports.append) == "done"
    assert reports == ["0", "1", "2", "3"]
    assert capfd.readouterr() == ("", "")


def test_closing_kills_the_workers_and_stops_waiting_calls(workers):
    started = SimpleQueue()
    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(workers.call, mishaps.spin, timeout=60, progress=started.put) for _ in "ab"]
        pid = int(started.get(timeout=30))
        workers.close()
        assert [type(call.exception()) for call in calls] == [RunStoppedError] * 2
    assert not is_running(pid)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_worker_ignores_ctrl_c(workers):
    pid = workers.call(os.getpid, timeout=30)
    os.kill(pid, signal.SIGINT)
    assert workers.call(os.getpid, timeout=30) == pid


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends when it next gets the GIL")
def test_stuck_worker_does_not_outlive_a_killed_parent(tmp_path, pytestconfig):
    (tmp_path / "unguarded.py").write_text(
        f"import sys; sys.path.append({str(pytestconfig.rootpath)!r})\n"
        "from clausebook.process_pool import ProcessPool\n"
        "from tests.documents.mishaps import spin\n"
        "ProcessPool(1).call(spin, timeout=60, progress=lambda pid: print(pid, flush=True))\n"
    )
    with subprocess.Popen([sys.executable, tmp_path / "unguarded.py"], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 10
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.02)
    if is_running(pid):
        os.kill(pid, signal.SIGKILL)
        pytest.fail("The worker outlived its parent.")
