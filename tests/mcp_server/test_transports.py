import json
import os
import socket
import stat
import subprocess
from pathlib import Path

import httpx2
import pytest
from mcp import MCPError, StdioServerParameters

from clausebook.assistant.tools import TokenFile
from clausebook.errors import UsageError
from clausebook.mcp_server.http import on_loopback, on_unix_socket
from tests.office import wait_until
from tests.served import LEASE, MSA, command, listening, sample_workspace, session

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    },
}
ACCEPT = {"Accept": "application/json, text/event-stream"}


pytestmark = [pytest.mark.long, pytest.mark.usefixtures("prefect_home")]


def drive_everything(client, folder):
    contract = client.call("get_contract", contract=MSA, field="governing_law")
    note = client.call("save_note", text="Tessellate accepts invoices only through its portal.")
    calls = {
        # First, while it has nothing to redo and so needs no Prefect.
        "start_run": ({"folder": str(folder)}, '"run": 2'),
        "search_contracts": ({"query": "liability cap"}, '"page": 10'),
        "get_contract": ({"contract": LEASE, "part": "text"}, "办公用房租赁合同"),
        "query_sql": ({"sql": "SELECT count(*) AS n FROM contract WHERE status = 'done'"}, '"n": 3'),
        "run_status": ({}, '"done": 3'),
        "search_memory": ({"query": "Tessellate invoices"}, "only through its portal"),
        "save_note": ({"text": "ok thanks"}, "passing remark"),
        "correct_fact": ({"contract": MSA, "field": "term", "value": "3 years"}, "P3Y"),
        "pin_convention": ({"text": "Amounts exclude tax."}, '"id": 1'),
    }
    assert {tool.name for tool in client.list_tools().tools} == calls.keys()
    for tool, (arguments, expected) in calls.items():
        assert expected in json.dumps(client.call(tool, **arguments), ensure_ascii=False)
    wait_until(lambda: client.call("run_status")["run"]["outcome"] == "finished")

    resources = {
        "memory://recent": "its portal",
        "memory://{id}": "its portal",
        "contract://{id}": "New York",
        "clausebook://schemas": "non_compete",
        "clausebook://schemas/{name}": "The contract's title",
        "clausebook://state": "Amounts exclude tax.",
    }
    listed = {each.uri for each in client.list_resources().resources}
    listed |= {each.uri_template for each in client.list_resource_templates().resource_templates}
    assert listed == resources.keys()
    for uri, expected in resources.items():
        id_ = note["id"] if uri.startswith("memory") else contract["id"]
        assert expected in json.dumps(client.read(uri.format(id=id_, name="contract")))
    with pytest.raises(MCPError, match="no entry 99"):
        client.read("memory://99")

    prompts = {"review_contract": ({"contract": MSA}, contract["id"]), "weekly_report": ({}, "past 7 days")}
    assert {prompt.name for prompt in client.list_prompts().prompts} == prompts.keys()
    for prompt, (arguments, expected) in prompts.items():
        assert expected in client.get_prompt(prompt, arguments).messages[0].content.text


def test_the_sdk_drives_everything_over_stdio(tmp_path_factory):
    workspace, folder = sample_workspace(tmp_path_factory)
    program, *arguments = command(workspace, "--allow-write", "--folder", folder)
    with session(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
        drive_everything(client, folder)


def test_the_sdk_drives_everything_over_http_and_only_with_the_token(tmp_path_factory):
    workspace, folder = sample_workspace(tmp_path_factory)
    file = workspace.private / "mcp.token"
    with listening(workspace, "--http", "--port=0", "--allow-write", "--folder", folder) as url:
        assert url.startswith("http://127.0.0.1:")
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        first = {"Authorization": f"Bearer {file.read_text().strip()}"}

        def status(headers):
            return httpx2.post(url, json=HELLO, headers=ACCEPT | headers, trust_env=False).status_code

        assert [status(each) for each in (first, {}, {"Authorization": "Bearer wrong"})] == [200, 401, 401]
        assert status(first | {"Origin": "http://example.test"}) == 403
        with session(url, auth=TokenFile(file)) as client:
            drive_everything(client, folder)
            file.write_text("a-renewed-token\n")
            assert status(first) == 401
            assert client.call("run_status")["run"]["id"] == 2


@pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="no Unix sockets")
def test_a_unix_socket_is_private_and_takes_the_token_of_the_settings(tmp_path_factory, monkeypatch):
    workspace, _ = sample_workspace(tmp_path_factory)
    monkeypatch.setenv("CLAUSEBOOK_MCP_TOKEN", "from-the-settings")
    monkeypatch.chdir(workspace.folder)  # A socket's path must be short.
    path = Path("mcp.sock")
    with socket.socket(socket.AF_UNIX) as killed:
        killed.bind(str(path))
    with listening(workspace, "--socket", path) as url:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        with pytest.raises(UsageError, match="in use"), on_unix_socket(path):
            pass
        with httpx2.Client(transport=httpx2.HTTPTransport(uds=str(path)), headers=ACCEPT) as http:
            assert http.post(url, json=HELLO).status_code == 401
            signed = {"Authorization": "Bearer from-the-settings"}
            assert http.post(url, json=HELLO, headers=signed).json()["result"]["serverInfo"]
    assert not path.exists()


def test_stdout_carries_only_protocol(tmp_path_factory, monkeypatch):
    workspace, _ = sample_workspace(tmp_path_factory)
    monkeypatch.setenv("CLAUSEBOOK_EMBEDDER", str(workspace.private))
    search = {"name": "search_contracts", "arguments": {"query": "rent"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(workspace), text=True, encoding="utf-8", **pipes) as process:
        for message in (HELLO, HELLO | {"id": 2, "method": "tools/call", "params": search}):
            print(json.dumps(message), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()).keys() == {"jsonrpc", "id", "result"}
        rest, complaints = process.communicate()
    assert (rest, process.returncode) == ("", 0)
    assert "words alone" in complaints


def test_a_busy_port_and_a_file_in_the_way_are_refused(tmp_path):
    with (
        on_loopback(0) as (taken, _),
        pytest.raises(UsageError, match="Choose another with --port"),
        on_loopback(taken.getsockname()[1]),
    ):
        pass
    (precious := tmp_path / "notes").write_text("mine")
    with pytest.raises(UsageError, match="socket"), on_unix_socket(precious):
        pass
    assert precious.read_text() == "mine"
