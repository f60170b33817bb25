import json
import sys
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal

from clausebook.assistant.tools import Connection, ServerError, client_factory
from clausebook.settings import McpServer
from tests.scripted import use
from tests.served import listening

pytestmark = pytest.mark.long

OTHER = {"command": sys.executable, "args": [str(Path(__file__).with_name("other_server.py"))]}


@pytest.fixture
def name_servers(monkeypatch):
    return lambda **servers: monkeypatch.setenv("CLAUSEBOOK_MCP_SERVERS", json.dumps(servers))


def test_a_stdio_server_is_held_to_its_allow_list_and_its_large_result_is_paged(
    ask, model, name_servers, monkeypatch, tmp_path
):
    monkeypatch.setenv("CLAUSEBOOK_API_KEY", "the-models-key")
    reads = ["ledger", "variables"]
    name_servers(
        books=OTHER | {"tools": [*reads, "save_note", "typo"], "read_only": reads, "env": {"TEAM": "legal"}}
    )
    replies = [
        use("books__ledger"),
        use("read_result", handle="r1", find="ZEPPELIN"),
        use("books__unlisted"),
        use("books__save_note", path=str(tmp_path / "written")),
        use("books__variables"),
    ]
    result = ask("Who paid for the zeppelin?", "--context-window=32000", replies=replies)
    assert "has no tool typo" in result.err
    assert "books__unlisted" not in model.requests[0].tools
    summary, page, unlisted, write, variables = (asked.tool_results[-1] for asked in model.requests[1:])
    assert json.loads(summary)["characters"] > 300_000
    assert json.loads(summary)["shape"]["rows"]["items"] == 5000
    assert "zeppelin hire" in summary
    assert len(summary) < 3000
    assert "zeppelin hire" in json.loads(page)["text"]
    assert "no tool books__unlisted" in unlisted
    assert "did not allow" in write
    assert not (tmp_path / "written").exists()
    assert variables == "TEAM=legal"


def test_a_slow_tool_times_out_and_a_crashed_server_is_started_again():
    with start_blocking_portal() as portal:
        link = Connection(portal, client_factory(McpServer(**OTHER, tools=())), 60)
        try:
            with pytest.raises(ServerError, match="failed"):
                link.call("crash", {})
            assert link.call("unlisted", {}).content[0].text == "reached"
            link._timeout = 0.2
            with pytest.raises(ServerError, match=r"no answer in 0\.2 seconds"):
                link.call("slow", {})
        finally:
            link.close()


def test_servers_that_do_not_start_are_left_out(ask, name_servers):
    mute = {"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"], "timeout": 0.3}
    name_servers(gone={"command": "no-such-program", "tools": ["a"]}, mute=mute | {"tools": ["a"]})
    result = ask("Which law?", replies=[])
    assert (result.code, result.out) == (0, "Done.\n")
    assert "gone failed" in result.err
    assert "mute gave no answer in 0.3 seconds" in result.err


def test_the_token_is_read_afresh_after_a_401(ask, model, name_servers, workspace, tmp_path):
    theirs, ours = workspace.private / "mcp.token", tmp_path / "token"
    theirs.write_text("first-token")
    ours.write_text("\ufefffirst-token\r\n", "utf-8")

    def script(asked):
        step = len(asked.tool_results)
        if step == 1:
            theirs.write_text("second-token")
            ours.write_text("second-token")
        if step == 2:
            theirs.write_text("third-token")
        if step == 3:
            ours.write_text("third-token")
        return use("team__run_status") if step < 4 else "Done."

    model.script = script
    with listening(workspace, "--port=0") as url:
        tools = dict.fromkeys(("tools", "read_only"), ("run_status",))
        name_servers(team={"url": url, "token_file": str(ours)} | tools)
        result = ask("How did it go?")
    results = model.requests[-1].tool_results
    assert ['"outcome":"finished"' in each for each in results] == [True, True, False, True]
    assert f"refused the token in {ours}" in results[2]
    assert "Traceback" not in result.err
