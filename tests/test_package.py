"""The wheel, built from a clean copy and used outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {
    "src/clausebook": "clausebook",
    "flows": "clausebook/flows",
    "extractors": "clausebook/extractors",
    "schemas": "clausebook/schemas",
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(copy):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=copy, check=True)
    (file,) = (copy / "dist").iterdir()
    return zipfile.ZipFile(file)


def test_wheel_holds_every_source_file_under_one_import_name(copy, wheel):
    expected = {
        f"{package}/{path.relative_to(copy / folder).as_posix()}"
        for folder, package in SOURCES.items()
        for path in (copy / folder).rglob("*")
        if path.is_file()
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.long
@pytest.mark.usefixtures("prefect")
def test_wheel_does_the_job_outside_the_checkout(wheel, tmp_path):
    wheel.extractall(site := tmp_path / "site")
    shutil.copy(ROOT / "data" / "contracts" / "mutual-nda.pdf", tmp_path)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import clausebook.flows as f; print(f.__file__)").startswith(str(site))
    summary = json.loads(python("-m", "clausebook", "run", "mutual-nda.pdf", "--json"))
    assert summary["done"] + summary["needs_review"] == 1
    python("-m", "clausebook", "report", "report.html")
    assert "mutual-nda.pdf" in (tmp_path / "report.html").read_text("utf-8")
