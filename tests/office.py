"""A folder of small fictional contracts, a workspace, and a scripted model that reads them faithfully."""

import json
import re
import subprocess
import sys
import time
from datetime import datetime

from clausebook.facts import Json
from clausebook.flows.extraction import without_prefect
from clausebook.flows.launch import launch
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.settings import load_settings
from clausebook.store.public.query import query
from clausebook.workspace import Workspace
from tests.scripted import said

FIELDS: dict[str, Json] = {
    "supplier": {"type": ["string", "null"], "description": "The supplier's legal name."},
    "start": {"type": ["string", "null"], "format": "date"},
    "law": {"type": ["string", "null"]},
}
_READINGS = {
    "supplier": (r'and ([^\n]+?) \("Supplier"\)', str),
    "party_b": (r'and ([^\n]+?) \("Supplier"\)', str),
    "start": (
        r"starts on (\d+ \w+ \d{4})",
        lambda day: datetime.strptime(day, "%d %B %Y").date().isoformat(),
    ),
    "law": (r"the laws of ([\w ]+)\.", str),
    "fee": (r"a fee of \$(\d+)", int),
    "duties": (
        r"(Supplier shall deliver[^.]+\.)",
        lambda text: [{"party": "Supplier", "text": text, "kind": "duty", "deadline": None}],
    ),
    "obligations": (
        r"(Supplier shall deliver[^.]+\.)",
        lambda text: [{"text": text, "kind": "duty", "deadline": None}],
    ),
}


def contract(supplier="Birchwood Tools, Inc.", start="3 March 2026", law="Oregon", more=""):
    return (
        "SUPPLY AGREEMENT (fictional)\n\n"
        f'This agreement is between Quillfeather Stores LLC ("Buyer") and {supplier} ("Supplier").\n\n'
        f"1. Term. This agreement starts on {start}.\n\n"
        "2. Goods. Supplier shall deliver the goods to the warehouse of Buyer. Buyer shall pay a fee of $900.\n\n"
        f"{more}"
        f"3. Law. This agreement is governed by the laws of {law}.\n"
    )


def faithful(asked):
    """Answers each field that is asked for from the text that is shown."""
    reply = dict.fromkeys(asked.fields)
    for name in reply.keys() & _READINGS.keys():
        pattern, value = _READINGS[name]
        if match := re.search(pattern, asked.contract):
            reply[name] = said(value(match[1]), match[0])
    return reply


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class Office:
    def __init__(self, root, model):
        self.model = model
        self.folder = root / "contracts"
        self.folder.mkdir()
        self.workspace = Workspace(root / "workspace")
        self.schema = root / "deal.json"
        self.define(FIELDS)
        self.settings = {
            "workspace": self.workspace.folder,
            "schema": self.schema,
            "model": "openai/scripted",
            "api_base": model.url,
            "context_window": 32_000,
            "backoff": 0,
            "workers": 1,
        }

    def define(self, properties, **more):
        self.schema.write_text(json.dumps({"type": "object", "properties": properties} | more))

    def add(self, name="a.txt", text=None, **terms):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text or contract(**terms), "utf-8")
        return path

    def add_many(self, count):
        return [self.add(f"c{n:03}.txt", supplier=f"Maker{n:03} Ltd") for n in range(count)]

    def run(self, refresh=False, redo=False, folder=None, **settings):
        """The steps that the flow takes, without Prefect, which tests/flows adds."""
        chosen = load_settings(**self.settings | settings)
        with open_run(Order.for_folder(folder or self.folder, chosen, refresh, redo), Watcher()) as run:
            return without_prefect(run)

    def run_flow(self, **settings):
        return launch(self.folder, load_settings(**self.settings | settings), Watcher())

    def command(self, name, *flags):
        named = [
            f"--{flag.replace('_', '-')}={self.settings[flag]}" for flag in _FLAGS if self.settings[flag]
        ]
        return [sys.executable, "-m", "clausebook", name, str(self.folder), *named, *flags]

    def start(self, *flags, **popen):
        """`clausebook run` as a process of its own."""
        command = self.command("run", *flags)
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen)

    def sql(self, sql, *parameters):
        return query(self.workspace, sql, *parameters).rows

    def record(self, name="a.txt"):
        ((record,),) = self.sql("SELECT record FROM records WHERE name = ?", name)
        return record and json.loads(record)

    def facts(self, field, columns="state, value"):
        return self.sql(f"SELECT {columns} FROM facts WHERE field = ? ORDER BY name, pointer, value", field)


_FLAGS = ("workspace", "schema", "model", "api_base", "context_window")
