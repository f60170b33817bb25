"""The benchmark forks, so each trial has a process of its own."""

import subprocess
import sys

import pytest

TRIAL = """
import shutil, sys
from pathlib import Path
from benchmarks.kill_steps import STEPS
from benchmarks.kills import measure

root, corrections = Path(sys.argv[1]), [step for step in STEPS if step.name in ("link", "end")]

def restore_a_backup(workspace):
    if workspace.results.exists():
        if not (backup := root / "backup.duckdb").exists():
            shutil.copy(workspace.database, backup)
        workspace.database.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        shutil.copy(backup, workspace.database)

if sys.argv[2] == "harm":
    outcome = measure(100, 1, root, [STEPS[0], *corrections], 3, restore_a_backup)
else:
    outcome = measure(2 * len(STEPS), 1, root, kills_a_step=2)
print(outcome.kills.total(), outcome.losses)
"""


def trial(root, kind):
    kills, losses = subprocess.check_output([sys.executable, "-c", TRIAL, root, kind], text=True).split(
        " ", 1
    )
    return int(kills), losses.strip()


@pytest.mark.long
def test_kills_in_every_step_lose_nothing(tmp_path):
    kills, losses = trial(tmp_path, "none")
    assert (kills >= 20, losses) == (True, "[]")


@pytest.mark.long
def test_a_loss_is_noticed(tmp_path):
    _, losses = trial(tmp_path, "harm")
    assert "committed rows are gone" in losses
