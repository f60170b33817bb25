"""Folders that move, and shares that only look as if they had."""

import shutil
import zipfile
from pathlib import Path

import pytest

from clausebook.pipeline import discover, moves
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store import files, paths, runs
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus
from clausebook.workspace import Workspace, storable
from tests.families.texts import amendment, base
from tests.office import contract

pytestmark = pytest.mark.long

OFFLINE = {"model": "offline", "schema": "contract"}


def test_moved_folder_keeps_its_rows_history_corrections_links_and_ends(office, cli, tmp_path):
    office.add("base.txt", base())
    office.add("ended.txt", base("Cedar Forge LLC"))
    with zipfile.ZipFile(office.folder / "mail.zip", "w") as archive:
        archive.writestr(
            "one.txt", amendment("1. The total price is increased by $5,000.", recites="Old Deal")
        )
    office.run(**OFFLINE)
    for command in (("correct", "base.txt", "governing_law", "Ohio"), ("link", "one.txt", "base.txt")):
        assert cli(*command, "--workspace", office.workspace.folder).code == 0
    assert cli("end", "ended.txt", "2025-06-30", "--workspace", office.workspace.folder).code == 0
    office.run(**OFFLINE)  # It learns from the correction.
    names = ("documents", "facts", "changes", "corrections", "amendments", "in_force", "deadlines")
    before = [str(office.sql(f"FROM {name} ORDER BY ALL")) for name in names]

    summary = office.run(folder=office.folder.rename(tmp_path / "signed"), **OFFLINE)

    assert (summary.moved, summary.reused, summary.removed) == (3, 3, 0)
    after = [str(office.sql(f"FROM {name} ORDER BY ALL")) for name in names]
    assert after == [rows.replace(str(office.folder), str(tmp_path / "signed")) for rows in before]
    assert office.sql(
        "SELECT governing_law, contract_value.amount, standing FROM in_force_on(DATE '2026-06-01') ORDER BY name"
    ) == [("Ohio", 95_000, "active"), ("Oregon", 90_000, "terminated")]


def test_large_workspace_loses_the_old_paths_too_and_pays_only_for_what_was_edited(
    office, monkeypatch, tmp_path
):
    monkeypatch.setattr("clausebook.store.public.publish.FEW_CONTRACTS", 0)
    office.add_many(4)
    office.run()
    folder = office.folder.rename(tmp_path / "signed")
    (folder / "c000.txt").write_text(contract(law="Nevada"))
    (folder / "c001.txt").unlink()

    with open_run(Order.for_folder(folder, load_settings(**office.settings)), Watcher()):
        assert {Path(path).parent for (path,) in office.sql("SELECT path FROM documents")} == {folder}
    assert office.run(folder=folder).calls == 1
    assert office.sql("SELECT name, law FROM deal") == [
        ("c000.txt", "Nevada"),
        ("c002.txt", "Oregon"),
        ("c003.txt", "Oregon"),
    ]
    assert office.sql("SELECT DISTINCT cause FROM changes WHERE field = 'law'") == [("edited file",)]


class Archive:
    """Files that hold their first name as their text, and the rows that runs on them would leave."""

    def __init__(self, root, database):
        self.root, self.database = root, database

    def put(self, *names):
        for name in names:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(Path(name).name)

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def run(self, name):
        root = self.root / name
        found = [
            File(storable(e.path), "", storable(e.path.read_text(errors="replace")))
            for e in discover.walk(root)
        ]
        with self.database.transaction() as tx:
            known = files.files_under(tx, storable(root), "/")
        moved = moves.find(self.database, root, [file for file in found if file.path not in known], found)
        with self.database.transaction() as tx:
            paths.move(tx, moved.new_paths)
            gone = files.files_under(tx, storable(root), "/").keys() - {file.path for file in found}
            files.save_files(
                tx, [*found, *(File(path, "", None, status=FileStatus.REMOVED) for path in gone)]
            )
            runs.begin_run(tx, storable(root), "contract", "offline", False)
        return [str(Path(folder).relative_to(self.root)) for folder in moved.left]

    def rows(self):
        with self.database.transaction() as tx:
            rows = tx.rows("SELECT path FROM files WHERE status <> 'removed' ORDER BY 1")
        return " ".join(str(Path(path).relative_to(self.root)) for (path,) in rows)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    (workspace := Workspace(tmp_path_factory.mktemp("workspace"))).create()
    with Database(workspace) as opened:
        yield opened


@pytest.fixture
def archive(database, tmp_path):
    with database.transaction() as tx:
        tx.run("DELETE FROM files; DELETE FROM runs")
    archive = Archive(tmp_path, database)
    archive.put("p/old/a", "p/old/b", "p/old/sub/c", "p/other")
    archive.run("p/old")
    return archive


@pytest.mark.parametrize(
    ("steps", "run", "rows"),
    [
        ([("p", "q")], "q/old", "q/old/a q/old/b q/old/sub/c"),
        ([("p/old", "all/2025")], "all", "all/2025/a all/2025/b all/2025/sub/c"),
        ([("p/old", "new")], "new/sub", "new/a new/b new/sub/c"),
        ([("p/old", "new"), ("new/a", "new/x"), ("new/b", "new/y")], "new", "new/sub/c new/x new/y"),
        (
            [("p/old/a", "new/a"), ("p/old/b", "new/b"), ("p/old/sub", "new/sub")],
            "new",
            "new/a new/b new/sub/c",
        ),
        ([("p/old/a", "new/x")], "new", "new/x p/old/b p/old/sub/c"),
        ([("p/old/sub", "new")], "new", "new/c p/old/a p/old/b"),
    ],
    ids=["parent", "into another", "part run", "files renamed", "emptied", "one file", "subfolder"],
)
def test_rows_follow(archive, steps, run, rows):
    for step in steps:
        archive.move(*step)
    assert (archive.run(run), archive.rows()) == ([], rows)


def test_rows_follow_a_folder_that_leaves_a_link_and_then_comes_back(archive):
    archive.move("p/old", "new")
    (archive.root / "p/old").symlink_to(archive.root / "new")
    archive.run("new")
    assert archive.rows() == "new/a new/b new/sub/c"
    (archive.root / "p/old").unlink()
    archive.move("new", "p/old")
    archive.run("p/old")
    assert archive.rows() == "p/old/a p/old/b p/old/sub/c"


def test_a_copy_is_no_move(archive):
    shutil.copytree(archive.root / "p/old", archive.root / "new")
    assert (archive.run("new"), archive.rows()) == ([], "new/a new/b new/sub/c p/old/a p/old/b p/old/sub/c")


def test_copy_takes_over_once_the_old_folder_is_deleted(office, cli, tmp_path):
    office.add_many(2)
    office.run()
    assert cli("correct", "c000.txt", "law", "Ohio", "--workspace", office.workspace.folder).code == 0
    copy = shutil.copytree(office.folder, tmp_path / "signed")
    office.run(folder=copy)
    shutil.rmtree(office.folder)

    summary = office.run(folder=copy)

    assert (summary.moved, summary.calls) == (2, 0)
    assert office.sql("SELECT path, law FROM deal") == [
        (str(copy / "c000.txt"), "Ohio"),
        (str(copy / "c001.txt"), "Oregon"),
    ]


def test_unmounted_share_loses_nothing_to_a_copy_that_has_rows_of_its_own(archive):
    shutil.copytree(archive.root / "p/old", archive.root / "new")
    archive.run("new")
    rows = archive.rows()
    shutil.rmtree(archive.root / "p")
    (archive.root / "p").mkdir()
    assert (archive.run("new"), archive.rows()) == (["p/old"], rows)


@pytest.mark.parametrize(("gone", "emptied"), [("p/old", False), ("p/old", True), ("p", True)])
def test_unmounted_share_loses_nothing_to_a_folder_with_a_copy_of_one_file(archive, gone, emptied):
    shutil.rmtree(archive.root / gone)
    if emptied:
        (archive.root / gone).mkdir()
    archive.put("new/a", "new/z")
    assert (archive.run("new"), archive.rows()) == (["p/old"], "new/a new/z p/old/a p/old/b p/old/sub/c")


def test_unmounted_share_keeps_the_rest_when_most_of_it_turns_up(archive):
    shutil.rmtree(archive.root / "p")
    (archive.root / "p").mkdir()
    archive.put("new/a", "new/b")
    assert (archive.run("new"), archive.rows()) == (["p/old"], "new/a new/b p/old/sub/c")
