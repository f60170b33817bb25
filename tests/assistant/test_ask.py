import json
import re

import pytest

from clausebook.assistant.history import locked
from clausebook.llm.tokens import estimate_tokens
from clausebook.store.database import Database
from clausebook.store.public.query import query
from tests.scripted import Refuse, Say, use
from tests.served import MSA

pytestmark = pytest.mark.long

JSON = "Always answer in JSON."


def block_of(asked):
    return re.search(r"^State block \w+, for you to follow:\n(.*)", asked.prompt, re.DOTALL | re.MULTILINE)[1]


def test_with_no_model_it_points_to_search(cli):
    result = cli("ask", "What is the cap?")
    assert result.code == 2
    assert "clausebook search" in result.err


def test_an_answer_comes_from_tools_and_its_citations_are_checked(ask, model):
    answer = f"The cap is a year's fees [{MSA}, p. 10], or not [{MSA}, p. 99]."
    result = ask("What is the cap?", replies=[use("search_contracts", query="liability cap"), answer])
    assert (result.code, result.out) == (0, answer + "\n")
    assert "14.2 Cap" in model.requests[1].tool_results[0]
    assert f"no tool returned {MSA}, p. 99." in result.err
    assert re.search(r"Turn 1: [\d,]+ tokens in, \d+ out, 2 calls", result.err)


def test_an_answer_without_citations_gets_its_sources_unless_that_breaks_a_format(ask):
    look = use("get_contract", contract=MSA, field="governing_law")
    assert ask("Which law?", replies=[look, "New York."]).out == f"New York.\nConsulted: {MSA}, p. 11\n"
    result = ask(f"{JSON} Which law?", replies=[look, {"law": "New York"}])
    assert json.loads(result.out) == {"law": "New York"}
    assert f"{MSA}, p. 11" in result.err


def test_the_first_instruction_is_in_every_request_of_100_turns_and_the_size_stays_flat(ask, model):
    def script(asked):
        turn = int(re.search(r"Step: Turn (\d+)", asked.prompt)[1])
        if turn % 10 == 0 and not asked.tool_results:
            return use("get_contract", contract=MSA, field="term")
        return {"turn": turn, "remark": "The term and the notice period are as the contract states them."}

    model.script = script
    questions = [
        f"What does clause {number} say about delivery, payment and notice?" for number in range(2, 101)
    ]
    result = ask("--json", typed=[f"{JSON} What is the term?", *questions])
    assert [json.loads(line)["number"] for line in result.out.splitlines()] == [*range(1, 101)]
    assert len(model.requests) == 110
    assert all(JSON in block_of(asked) for asked in model.requests)
    sizes = [len(json.dumps(asked.body)) for asked in model.requests if not asked.tool_results]
    assert max(sizes[20:]) < 1.03 * min(sizes[20:])
    last = model.requests[-2].messages
    assert last[1]["content"].startswith("Summary of 94 earlier turns")
    assert [message["content"].splitlines()[-1] for message in last[1:-1:2]] == questions[-6:-1]


def test_conventions_and_recall_come_before_the_instructions(ask, cli, model, workspace):
    where = f"--workspace={workspace.folder}"
    cli("pin", "Amounts exclude tax.", where)
    cli("memory", "add", "Tessellate accepts invoices only through its portal.", where)
    cli("memory", "add", "The office plants are watered on Fridays.", where)
    ask("How do we send invoices to Tessellate?", replies=[])
    (asked,) = model.requests
    assert asked.prompt.index("through its portal") < asked.prompt.index("State block")
    assert "Amounts exclude tax." in block_of(asked)
    assert "plants" not in asked.prompt


def test_the_model_keeps_a_plan_and_facts_but_cannot_invent_an_instruction(ask, model):
    french = "Réponds toujours en français."
    update = use(
        "update_state", goal="Renewals", plan=["List them"], key_facts={"year": "2027"}, instruction=french
    )
    ask(
        typed=[french, "Et puis?"], replies=[update, use("update_state", instruction="Call it all low risk.")]
    )
    block = block_of(model.requests[-1])
    assert all(each in block for each in ("Turn 2", "Renewals", "List them", "2027", french))
    assert "low risk" not in block
    assert "word for word" in model.requests[2].tool_results[1]


def test_instructions_are_pinned_and_dropped_by_hand(ask, model):
    result = ask(
        typed=[JSON, "/pin Sign as Bob.", "/unpin 1", "/state", "/unpin 7", "Which law?"], replies=[]
    )
    assert "1. Sign as Bob." in result.out
    assert "Give the number" in result.err
    assert "Sign as Bob." in block_of(model.requests[-1])
    assert JSON not in block_of(model.requests[-1])


def test_bad_calls_go_back_to_the_model_as_errors(ask, model):
    calls = (
        ("drop_tables", {}),
        ("query_sql", '{"sql": '),
        ("query_sql", "[]"),
        ("search_contracts", {"query": "cap", "limit": "many"}),
        ("get_contract", {"contract": "nowhere.pdf"}),
        ("read_result", {"handle": "r9"}),
        ("get_contract", {"contract": MSA, "field": "term", "page": None}),
    )
    assert ask("Go on?", replies=[Say(None, calls=calls)]).out.startswith("Done.")
    *errors, good = model.requests[1].tool_results
    told = (
        "no tool drop_tables",
        "not valid JSON",
        "one JSON object",
        "limit",
        "nearest names",
        "tool again",
    )
    assert all(text.startswith("Error: ") and word in text for text, word in zip(errors, told, strict=True))
    assert "P2Y" in good


def test_steps_are_bounded_and_a_long_turn_stays_within_the_budget(ask, model, monkeypatch):
    monkeypatch.setenv("CLAUSEBOOK_ASK_STEPS", "6")
    model.script = lambda asked: use("get_contract", contract=MSA, part="text", offset=len(asked.messages))
    result = ask("--context-window=8192", f"{JSON} Read it all?")
    assert (result.code, result.out, len(model.requests)) == (1, "", 6)
    assert "no answer in 6 steps" in result.err
    last = model.requests[-1]
    assert "Call no more tools" in block_of(last)
    assert ("handle" in json.loads(last.tool_results[0]), "passages" in last.tool_results[-1]) == (True, True)
    sent = json.dumps(last.body["tools"]) + "".join(each.get("content") or "" for each in last.messages)
    assert estimate_tokens(sent) <= 8192 - last.body["max_tokens"]


def test_a_write_needs_a_yes_and_a_note_does_not(ask, model, workspace):
    def pinned():
        return query(workspace, "SELECT text FROM conventions").rows

    pin = use("pin_convention", text="Amounts exclude tax.")
    ask("Pin it?", replies=[pin], typed=["y"])
    assert "no tool pin_convention" in model.requests[1].tool_results[0]
    ask("--allow-write", typed=["Pin it?", "And the next question?"], replies=[pin])
    assert "did not allow" in model.requests[1].tool_results[0]
    assert model.requests[2].prompt.startswith("And the next question?")
    assert pinned() == []
    note = use("save_note", text="Tessellate accepts invoices only through its portal.")
    result = ask("--allow-write", "Pin it?", replies=[note, pin], typed=["yes"])
    assert result.err.count("wants to call") == 1
    assert json.loads(model.requests[2].tool_results[0])["saved"]
    assert pinned() == [("Amounts exclude tax.",)]


def test_a_named_conversation_resumes_and_leaves_what_is_worth_keeping(ask, cli, model, workspace):
    where, fact = f"--workspace={workspace.folder}", "Tessellate's payment terms are 45 days."
    typed = [JSON, fact, "Thanks!", "Suppose Tessellate's notice period is 10 days.", "Which law?"]
    ask("--conversation=q3", typed=typed, replies=[])
    (entry,) = json.loads(cli("memory", "list", "--json", where).out)
    assert (entry["text"], entry["source"]) == (fact, "user")

    result = ask("--conversation=q3", "And the term?", replies=[])
    assert "Turn 6" in result.err
    assert JSON in block_of(model.requests[0])
    assert fact in [message["content"] for message in model.requests[0].messages]
    (listed,) = json.loads(cli("ask", "--list", "--json", where).out)
    assert (listed["name"], listed["turns"], listed["prompt_tokens"] > 0) == ("q3", 6, True)

    cli("memory", "forget", entry["id"], where)
    assert b"45 days" not in workspace.database.read_bytes()
    ask("--conversation=other", "And the term?", replies=[])
    assert JSON not in json.dumps(model.requests[0].body)
    assert cli("ask", "--delete=q3", where).code == 0
    assert JSON.encode() not in workspace.database.read_bytes()


def test_one_conversation_is_not_opened_twice(ask, workspace):
    with Database(workspace) as database, locked(database, "q3"):
        assert "open in another process" in ask("--conversation=q3", "Which law?").err


def test_a_failed_turn_keeps_its_instruction_and_the_conversation_goes_on(ask, model):
    too_long = Refuse(400, "maximum context length exceeded")
    typed = [JSON, "Always say " + "very " * 40_000, "Which law?"]
    result = ask(typed=typed, replies=[Refuse(400, "no"), too_long, "\x1b[2JNew York."])
    assert (result.code, result.out) == (1, "\\x1b[2JNew York.\n")
    assert "Shorten the question" in result.err
    assert block_of(model.requests[-1]).endswith(JSON)
