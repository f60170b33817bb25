"""Workspaces that are made once, and then only read."""

import os
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pytest

from clausebook.corrections.reviewer import Reviewer
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.office import Office
from tests.scripted import ScriptedModel, said

ROOT = Path(__file__).parents[2]
OFFLINE = {"schema": "contract", "model": "offline", "api_base": None}
_SCRATCH = TemporaryDirectory()

SCRIPT = '</script><script>document.title="run"</script><img src=x onerror="document.title=1">'
FORMULA = '=HYPERLINK("#A1","open")'
MARKUP = "<r><t>markup</t></r>"
ESCAPES = "\x1b[2J\x07\u202eevil.txt"
LONG = "more than a cell holds " * 2000 + "ends here"
_NULLABLE_TEXT = {"type": ["string", "null"]}


def archive(fields, contracts, **more):
    """`contracts` gives each file's text and what a scripted model replies to it."""

    def script(asked):
        reply = next(reply for text, reply in contracts.values() if text.split() == asked.contract.split())
        return dict.fromkeys(asked.fields) | {name: reply[name] for name in asked.fields if name in reply}

    with ScriptedModel(script) as model:
        office = _office(model)
        office.define(fields, **more)
        for name, (text, _) in contracts.items():
            (office.folder / name).write_text(text, "utf-8")
        with own_settings():
            office.run()
    return office


@cache
def samples():
    """The project's samples and one empty file, read offline."""
    with ScriptedModel(None) as model:
        office = _office(model)
    shutil.copytree(ROOT / "data" / "contracts", office.folder, dirs_exist_ok=True)
    (office.folder / "empty.pdf").touch()
    with own_settings():
        office.run(**OFFLINE)
    return office


@cache
def awkward():
    """Names and values that a browser, a spreadsheet or a terminal would obey, and every kind of gap."""

    def noted(note):
        text = f"A fictional note, in force until 31 May 2099.\n\nIt reads: {note} and ends."
        return text, {"note": said(note, note), "expiry_date": said("2099-05-31", "until 31 May 2099")}

    fields = {
        "note": _NULLABLE_TEXT,
        "expiry_date": _NULLABLE_TEXT | {"format": "date"},
        "<b>=1+1": _NULLABLE_TEXT | {"description": SCRIPT},
    }
    contracts = {
        "<img src=x onerror=alert(1)> #1.txt": noted(SCRIPT),
        "=1+1.txt": noted(FORMULA),
        "markup.txt": noted(MARKUP),
        ESCAPES: noted("甲方 😀 乙方"),
        "long.txt": noted("more than a cell holds"),
        "silent.txt": ("A fictional page that says nothing.", {}),
        "invented.txt": ("A fictional page, misread.", {"note": said("Narnia", "the laws of Narnia")}),
        "empty.txt": ("", {}),
    }
    office = archive(fields, contracts)
    with own_settings(), Database(office.workspace) as database:
        Reviewer(database, load_settings(**office.settings)).correct("long.txt", "note", LONG)
    return office


def _office(model):
    return Office(Path(mkdtemp(dir=_SCRATCH.name)).resolve(), model)


@contextmanager
def own_settings():
    """A fixture that outlives one test is made before the one that hides the developer's settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CLAUSEBOOK_")]:
            patch.delenv(name)
        patch.setenv("CLAUSEBOOK_EMBEDDER", "words")
        patch.setattr("clausebook.settings.FILE", Path(_SCRATCH.name, "none.toml"))
        yield
