"""A workspace of sample contracts, and the MCP server on it, as the SDK's own client sees it."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client

from clausebook.flows.extraction import without_prefect
from clausebook.mcp_server.app import open_server
from clausebook.pipeline.progress import Watcher
from clausebook.pipeline.run import Order, open_run
from clausebook.search.embedder import Meaning
from clausebook.settings import Settings
from clausebook.store.database import Database
from clausebook.workspace import Workspace

SAMPLES = Path(__file__).parent.parent / "data" / "contracts"
MSA, LEASE, SUPPLY = "master-services-agreement.pdf", "office-lease-zh.pdf", "supply-agreement.docx"
_made = []


def sample_workspace(factory):
    """A fresh copy of one offline run, and the folder that was run."""
    if not _made:
        root = factory.mktemp("samples")
        (root / "contracts").mkdir()
        for name in (MSA, LEASE, SUPPLY):
            shutil.copy(SAMPLES / name, root / "contracts")
        (root / "contracts" / "broken.pdf").write_text("not a PDF\0")
        settings = Settings(workspace=root / "workspace", workers=1, embedder="words")
        with open_run(Order.for_folder(root / "contracts", settings), Watcher()) as run:
            without_prefect(run)
        (root / "contracts" / "broken.pdf").unlink()
        _made.append(root)
    copy = shutil.copytree(_made[0] / "workspace", factory.mktemp("copy") / "workspace")
    return Workspace(copy), _made[0] / "contracts"


class Session:
    """The client's methods, without `await`."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def __getattr__(self, method):
        return lambda *arguments: self._portal.call(getattr(self._client, method), *arguments)

    def call(self, tool, **arguments):
        result = self.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    def read(self, uri):
        return json.loads(self.read_resource(uri).contents[0].text)

    def pages(self, tool, **arguments):
        found = [self.call(tool, **arguments)]
        while found[-1]["more"]:
            found.append(self.call(tool, **arguments, offset=found[-1]["next_offset"]))
        return found


@contextmanager
def session(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Session(portal, client)


@contextmanager
def in_process(workspace, **options):
    with (
        Database(workspace) as database,
        open_server(database, Settings(workspace=workspace.folder), Meaning.of(None), **options) as server,
        session(server) as client,
    ):
        yield client


def command(workspace, *flags):
    return [sys.executable, "-m", "clausebook", "mcp", f"--workspace={workspace.folder}", *map(str, flags)]


@contextmanager
def listening(workspace, *flags):
    """`clausebook mcp` as a process of its own. Gives its address."""
    with subprocess.Popen(command(workspace, *flags), stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()
