"""What a command says, and still does, when its surroundings fail it."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from clausebook.store.database import Database
from tests.office import FIELDS
from tests.scripted import Say

pytestmark = pytest.mark.long

PROGRAM = (sys.executable, "-m", "clausebook")
# Permissions bind root only once it has given up the right to override them.
AS_A_USER = (
    ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.geteuid() == 0 else ()
)
COMMANDS = """
import sys
from clausebook.cli import main
workspace, *lines = sys.argv[1:]
for line in lines:
    sys.argv[1:] = [*line.split("|"), "--workspace", workspace]
    try:
        main()
    except SystemExit as end:
        print("exit", end.code or 0, flush=True)
"""


def commands(office, *lines, prefix=(), **options):
    """In one process of their own. Gives each one's exit code, and all that they printed."""
    # Under a limit on file size, Python would leave bytecode that is cut short.
    command = [*prefix, sys.executable, "-B", "-c", COMMANDS, office.workspace.folder, *lines]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    codes = [int(line[5:]) for line in done.stdout.splitlines() if line.startswith("exit ")]
    return codes, done.stdout, done.stderr


@pytest.fixture
def done(office):
    office.add()
    office.run()
    return office


@pytest.mark.skipif(AS_A_USER and not shutil.which("setpriv"), reason="root can write anywhere")
def test_read_only_workspace_can_be_read_and_says_why_it_cannot_be_changed(done, tmp_path):
    subprocess.run(["chmod", "-R", "a-w", done.workspace.folder], check=True)
    reading = (
        "sql|FROM deal",
        "status",
        "search|laws",
        f"export|{tmp_path}/a.csv",
        f"report|{tmp_path}/a.html",
    )
    writing = ("correct|a.txt|law|Ohio", "pin|Be exact.", f"run|{done.folder}", "own|Quillfeather Stores LLC")
    codes, out, err = commands(done, *reading, *writing, prefix=AS_A_USER)
    subprocess.run(["chmod", "-R", "u+w", done.workspace.folder], check=True)
    assert codes == [0] * len(reading) + [2] * len(writing), err
    assert out.count("Oregon") >= 2
    assert err.count(f"The workspace {done.workspace.folder} is read-only.") == len(writing)


def test_full_disk_during_an_export_is_named_and_the_earlier_file_is_kept(done, tmp_path):
    """The system refuses to let a file grow, as a full disk does."""
    files = [tmp_path / f"out.{kind}" for kind in ("xlsx", "csv", "jsonl", "parquet")]
    reports = [tmp_path / "report.html", tmp_path / "report.xlsx"]
    for file in files + reports:
        file.write_text("earlier")
    codes, _, err = commands(
        done,
        *(f"export|{file}" for file in files),
        *(f"report|{file}" for file in reports),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
    )
    assert [line.partition(" (")[0] for line in err.splitlines()] == [
        f"{file} was not written: the disk is full" for file in files + reports
    ]
    assert set(codes) == {1}
    assert {file.read_text() for file in files + reports} == {"earlier"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_meets_a_full_disk_fails_with_that_cause(done):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [*PROGRAM, "sql", "FROM deal", "--workspace", done.workspace.folder]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (
        1,
        "No space left on device: the output was not written in full.\n",
    )


@pytest.mark.usefixtures("prefect")
def test_closed_pipe_does_not_stop_a_run(office):
    office.add_many(3)
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(office.command("run"), stdout=writer, stderr=writer, check=False).returncode == 0
    os.close(writer)
    assert office.sql("SELECT outcome, done FROM runs") == [("finished", 3)]


@pytest.mark.parametrize(
    ("during", "message", "law"),
    [
        ("commit", "Interrupted. Nothing was changed.\n", "Oregon"),
        ("publish_changes", "Interrupted, but the change had been saved.\n", "Ohio"),
    ],
)
def test_ctrl_c_inside_a_query_of_correct_says_whether_it_was_saved(
    done, cli, monkeypatch, during, message, law
):
    def interrupted_query(*_):
        with Database(done.workspace) as database, database.transaction() as tx:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            tx.value("SELECT sum(hash(range)) FROM range(100_000_000_000)")

    monkeypatch.setattr(f"clausebook.corrections.reviewer.{during}", interrupted_query)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        ended = cli("correct", "a.txt", "law", "Ohio", "--workspace", done.workspace.folder)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert (ended.code, ended.err) == (130, message)
    assert done.sql("SELECT law FROM deal") == [(law,)]


def test_failed_extraction_gives_its_cause_before_a_few_of_its_fields(office, model):
    office.add()
    office.define({f"field_{n}": FIELDS["law"] for n in range(40)})
    model.script = lambda _: Say("Certainly!")
    (failure,) = office.run().failures
    cause, _, fields = failure.reason.partition(" Failed: ")
    assert "JSON" in cause
    assert fields == "field_0, field_1, field_2, field_3, field_4 and 35 more."


def test_one_correction_names_only_a_few_of_the_contracts_that_it_sends_to_review(office, cli):
    office.add_many(14)
    office.run()
    out = cli("correct", "c000.txt", "law", "Ohio", "--workspace", office.workspace.folder).out
    assert "13 other contracts" in out
    assert out.count(str(office.folder)) == 10
    assert "and 3 more" in out
