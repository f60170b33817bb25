"""The server that a run starts for itself, and the one that a profile names."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.flows.test_resume import hang_on
from tests.office import faithful, wait_until


@pytest.fixture
def home(prefect_home, tmp_path):
    (home := tmp_path / "prefect").mkdir()
    return home


@pytest.mark.long
def test_it_leaves_the_users_database_alone_and_its_death_ends_the_run(office, model, home):
    with closing(sqlite3.connect(own := home / "prefect.db")) as connection:
        connection.execute("CREATE TABLE from_an_older_prefect (id)")
    before = own.read_bytes()
    office.add_many(40)
    hanging = hang_on(model, "Maker002")
    named = {"PREFECT_HOME": str(home), "PREFECT_API_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{own}"}
    run = office.start("--concurrency=1", env=os.environ | named)
    try:
        wait_until(lambda: hanging or run.poll() is not None, 240)
        (server,) = (
            c for c in psutil.Process(run.pid).children() if "prefect_server_main" in c.cmdline()[-1]
        )
        folder = Path(server.environ()["PREFECT_HOME"])
        server.kill()
        _, err = run.communicate(timeout=120)
    finally:
        run.kill()
    assert run.returncode == 1
    assert [line for line in err.splitlines() if line and not line.startswith(("Reading", "Extracting"))] == [
        "The run stopped early. Prefect's temporary server died. Finished work is kept: run the same command to go on."
    ]
    assert own.read_bytes() == before
    assert not folder.exists()
    model.script = faithful
    summary = office.run()
    assert (summary.done, summary.reused >= 1) == (40, True)


@pytest.mark.long
def test_server_that_a_profile_names_and_that_is_down_is_blamed_on_the_profile(office, model, home):
    office.add()
    (home / "profiles.toml").write_text(
        f'active = "work"\n[profiles.work]\nPREFECT_API_URL = "{model.url}"\n'
    )
    _, err = office.start(env=os.environ | {"PREFECT_HOME": str(home)}).communicate()
    assert (
        f'Your Prefect profile "work" names the Prefect server at {model.url}, which does not answer' in err
    )
    assert "prefect config unset PREFECT_API_URL" in err
