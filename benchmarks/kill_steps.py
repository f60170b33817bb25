"""A day's work on a small fictional archive, as the steps that `benchmarks.kills` interrupts."""

import json
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from clausebook.cli import app
from clausebook.errors import UsageError
from clausebook.settings import load_settings
from clausebook.web.server import serving
from tests.families.texts import amendment, base
from tests.office import Office, contract

Said = tuple[str, str, Any]
"""A file's name, a field, and the value that a person gave."""

Tell = Callable[[str], None]
Work = Callable[[Office, Tell], None]

_OFFLINE = {"model": "offline", "schema": "contract"}
_LABELS: tuple[Said, ...] = (
    ("c000.txt", "supplier", "Quillfeather Stores LLC"),
    ("c001.txt", "start", "2026-03-03"),
    ("outside.txt", "law", "Utah"),
)


@dataclass(frozen=True)
class Step:
    name: str
    work: Work
    """It tells when the work has "begun". It is "done" when a user is told of success: at the latest, on return."""
    said: tuple[Said, ...] = ()
    before: Callable[[Office], None] = lambda office: None
    """What the user does to the files first, once."""
    deletes: bool = False


def new_office(root: Path, model_address: str) -> Office:
    root.mkdir()
    office = Office(root, SimpleNamespace(url=model_address))
    office.add_many(4)
    office.add("base.txt", base())
    with zipfile.ZipFile(office.folder / "mail.zip", "w") as archive:
        change = "1. The total price is increased by $5,000."
        archive.writestr("one.txt", amendment(change, recites="Earlier Deal"))
    (root / "outside.txt").write_text(contract("Outside Ltd", law="Utah"))
    places = {"outside.txt": root}
    lines = [
        json.dumps({"file": str(places.get(name, office.folder) / name), "expected": {field: value}})
        for name, field, value in _LABELS
    ]
    (root / "labels.jsonl").write_text("\n".join(lines))
    return office


def _run(**settings: str) -> Work:
    def work(office: Office, tell: Tell) -> None:
        tell("begun")
        summary = office.run(**settings)
        assert summary.ok, summary

    return work


def _command(*words: str) -> Work:
    def work(office: Office, tell: Tell) -> None:
        given = [word.format(root=office.schema.parent) for word in words]
        tell("begun")
        assert not app([*given, f"--workspace={office.workspace.folder}"], standalone_mode=False)

    return work


def _drop(office: Office, tell: Tell) -> None:
    try:
        _command("drop", "c003.txt", "--yes")(office, tell)
    except UsageError as error:  # The last kill fell after the work, and before its message.
        if "has nothing at" not in str(error):
            raise


def _move_and_add(office: Office) -> None:
    office.folder = office.folder.rename(office.folder.with_name("signed"))
    office.add("new.txt", supplier="Newcomer Ltd")


def _correct_in_the_app(office: Office, tell: Tell) -> None:
    """By the requests that the browser sends."""
    with serving(load_settings(workspace=office.workspace.folder), 0) as served:
        (thread := threading.Thread(target=served.run, daemon=True)).start()
        address = urlsplit(served.address)
        connection = HTTPConnection(address.netloc)

        def ask(path: str, body: dict[str, str] | None = None) -> Any:
            connection.request(
                "POST" if body else "GET", f"{address.path}api/{path}", body and json.dumps(body)
            )
            response = connection.getresponse()
            answer = json.load(response)
            assert response.status == 200, answer
            return answer

        (row,) = (row for row in ask("table")["rows"] if ask(f"files/{row['id']}")["name"] == "base.txt")
        seen = ask(f"files/{row['id']}")["cells"]["governing_law"]["seen"]
        tell("begun")
        ask(
            f"files/{row['id']}/cells",
            {"key": "governing_law", "action": "correct", "seen": seen, "value": "Ohio"},
        )
        tell("done")
        served.stop()
        thread.join()


STEPS = (
    Step("offline run", _run(**_OFFLINE)),
    Step("run with a model", _run()),
    Step("teach", _command("teach", "{root}/labels.jsonl", "--schema={root}/deal.json"), _LABELS),
    Step("link", _command("link", "one.txt", "base.txt"), (("one.txt", "base", "base.txt"),)),
    Step(
        "correct party B",
        _command("correct", "base.txt", "party_b", "Quillfeather Stores LLC"),
        (("base.txt", "party_b", "Quillfeather Stores LLC"),),
    ),
    Step("correct in the app", _correct_in_the_app, (("base.txt", "governing_law", "Ohio"),)),
    Step(
        "correct a model", _command("correct", "c002.txt", "law", "Nevada"), (("c002.txt", "law", "Nevada"),)
    ),
    Step("end", _command("end", "base.txt", "2026-09-30"), (("base.txt", "ended", "2026-09-30"),)),
    Step("run after a move", _run(), before=_move_and_add),
    Step("run that learns", _run(**_OFFLINE)),
    Step("drop", _drop, deletes=True),
)
