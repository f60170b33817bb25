"""Duties, party B and the user's own party in a workspace, under both engines."""

import json
import re
import shlex

import pytest
from typer.testing import CliRunner

from clausebook.cli import app
from clausebook.cli.run import summary_lines
from clausebook.corrections.reviewer import Reviewer
from clausebook.errors import UsageError
from clausebook.pipeline.conventions import pin, snapshot
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.scripted import said

pytestmark = pytest.mark.long

OFFLINE = {"schema": "contract", "model": "offline"}
BUYER, SUPPLIER = "Quillfeather Stores LLC", "Birchwood Tools, Inc."
SUPPLY = (
    f'SUPPLY AGREEMENT (fictional)\n\nThis agreement is made on 3 March 2026 between {SUPPLIER} ("Supplier") and '
    f'{BUYER} ("Buyer").\n\n1. Supplier shall deliver the goods. Buyer shall pay a fee of $900.\n\n'
    "2. Supplier shall not:\n\n(a) bleach the sacks; or\n\n(b) sell to rival shops.\n\n"
    "3. Each party shall keep the prices confidential.\n"
)


def alliance(first, second):
    return (
        f'ALLIANCE AGREEMENT (fictional)\n\nThis agreement is between {first} ("North") and {second} ("South").\n\n'
        "1. North shall chair the meetings. South shall take the minutes.\n"
    )


def reads_duties(asked):
    def duty(party, text, kind="duty"):
        return {"party": party, "text": text, "kind": kind, "deadline": None}

    duties = [
        duty("Supplier", "Supplier shall deliver the goods."),
        duty("QUILLFEATHER STORES", "Buyer shall pay a fee of $900."),
        duty("Supplier", "sell to rival shops.", "prohibition"),
        duty("each party", "Each party shall keep the prices confidential."),
    ]
    parties = [{"name": SUPPLIER, "role": "Supplier"}, {"name": BUYER, "role": "Buyer"}]
    answers = {
        "parties": said(parties, f'{SUPPLIER} ("Supplier")', f'{BUYER} ("Buyer")'),
        "party_b": said(SUPPLIER, f"between {SUPPLIER}"),
        "duties": said(duties, *(each["text"] for each in duties)),
    }
    return {name: answers.get(name) for name in asked.fields}


def correct(office, *said):
    with Database(office.workspace) as database:
        Reviewer(database, load_settings(workspace=office.workspace.folder)).correct(*said)


def own(office, *words):
    done = CliRunner().invoke(app, ["own", f"--workspace={office.workspace.folder}", *words])
    assert done.exit_code == 0, done.output
    return done.output


def texts(office, table="obligations", where="true"):
    return [text for (text,) in office.sql(f"SELECT text FROM {table} WHERE {where}")]


def test_model_is_asked_for_all_duties_once_and_changing_sides_costs_no_call(office, model):
    model.script = reads_duties
    office.add(text=SUPPLY)
    office.workspace.create()
    with Database(office.workspace) as database:
        pin(database, "Leave out duties to cooperate.", None, "obligations")
    office.run(schema="contract")
    (asked,) = model.take()
    assert "obligations" not in asked.fields
    assert "For duties: Leave out duties to cooperate." in asked.state
    mutual = "Each party shall keep the prices confidential."
    assert office.sql("SELECT party, text, topic FROM duties") == [
        (SUPPLIER, "Supplier shall deliver the goods.", "delivery"),
        (SUPPLIER, "Supplier shall not: sell to rival shops.", "exclusivity"),
        (SUPPLIER, mutual, "confidentiality"),
        (BUYER, "Buyer shall pay a fee of $900.", "payment"),
        (BUYER, mutual, "confidentiality"),
    ]
    assert texts(office) == texts(office, "duties", f"party = '{SUPPLIER}'")

    own(office, "birchwood tools")
    assert office.record()["party_b"] == BUYER
    assert texts(office) == ["Buyer shall pay a fee of $900.", mutual]
    correct(office, "a.txt", "party_b", "Supplier")
    assert len(texts(office)) == 3
    summary = office.run(schema="contract", refresh=True)
    assert (summary.calls, summary.stale, len(texts(office))) == (0, 0, 3)

    office.add("b.txt", SUPPLY + "\n4. Fictional.")
    office.run(schema="contract")
    assert 'Our own organisations are: ["birchwood tools"]' in model.take()[0].state


def test_own_party_is_proposed_once_under_any_spelling_and_kept(office):
    spellings = (
        BUYER,
        "QUILLFEATHER STORES, L.L.C.",
        "Quillfeather Stores Limited",
        "Quilfeather Stores LLC",
    )
    for name, other in zip(spellings, ("Alder", "Birch", "Cedar", "Damson"), strict=True):
        office.add(f"{other}.txt", alliance(f"{other} Works Ltd", name))
    summary = office.run(**OFFLINE)
    assert (summary.proposal.contracts, summary.proposal.of) == (4, 4)
    ((reason,),) = office.sql("SELECT reason FROM review_queue WHERE field = 'party_b'")
    assert "a guess in 4 contracts" in reason

    command = next(line for line in summary_lines(summary) if re.search(r"clausebook'? own ", line))
    assert "4 contracts" in own(office, shlex.split(command)[-1])
    assert [name for (name,) in office.sql("SELECT party_b FROM contract")] == [
        f"{other} Works Ltd" for other in ("Alder", "Birch", "Cedar", "Damson")
    ]
    assert texts(office) == ["North shall chair the meetings."] * 4
    assert office.sql("FROM review_queue WHERE field = 'party_b'") == []
    with Database(office.workspace) as database:
        assert "Quil" in "".join(snapshot(database, load_settings()).pinned.lines())
    assert office.run(**OFFLINE).proposal is None

    own(office, "--undo", summary.proposal.name)
    assert office.run(**OFFLINE).proposal == summary.proposal
    assert texts(office) == ["South shall take the minutes."] * 4


def test_nobody_is_proposed_among_contracts_between_the_same_two(office):
    for number in range(3):
        office.add(f"{number}.txt", alliance(BUYER, SUPPLIER) + f"\nCopy {number}.")
    assert office.run(**OFFLINE).proposal is None


def test_amendment_has_the_party_b_of_its_base_also_after_a_correction(office):
    office.add(text=SUPPLY)
    office.add(
        "b.txt",
        "AMENDMENT NO. 1 TO SUPPLY AGREEMENT (fictional)\n\nThis amendment is made on 1 May 2027 between "
        f'{SUPPLIER} ("Birchwood") and {BUYER} ("Quillfeather"), and amends their Supply Agreement of 3 March 2026.'
        "\n\n1. Birchwood shall label each crate. Quillfeather shall unload the lorry.\n",
    )
    office.run(**OFFLINE)
    assert office.record("b.txt")["party_b"] == SUPPLIER
    assert texts(office, where="name = 'b.txt'") == ["Birchwood shall label each crate."]
    correct(office, "a.txt", "party_b", BUYER)
    assert texts(office, where="name = 'b.txt'") == ["Quillfeather shall unload the lorry."]
    office.run(**OFFLINE, redo=True)
    assert office.record("b.txt")["party_b"] == BUYER


@pytest.mark.parametrize("field", ["obligations", "duties"])
def test_correction_of_either_list_shows_in_the_other(office, field):
    office.add(text=SUPPLY)
    office.run(**OFFLINE)
    correct(office, "a.txt", f"/{field}/0", "null")
    assert "Supplier shall deliver the goods." not in texts(office) + texts(office, "duties")
    assert texts(office) == texts(office, "duties", f"party = '{SUPPLIER}'") != []
    duties = office.sql("SELECT party, text FROM duties")
    correct(office, "a.txt", "party_b", BUYER)
    assert office.sql("SELECT party, text FROM duties") == duties


def test_party_b_with_no_duty_is_in_the_queue(office):
    office.add(text=SUPPLY[: SUPPLY.index("1. ")] + "Buyer shall pay a fee of $900.")
    office.run(**OFFLINE)
    ((problem, reason),) = office.sql("SELECT problem, reason FROM review_queue WHERE field = 'obligations'")
    assert problem == "no_duties"
    assert SUPPLIER in reason


def test_schema_called_duties_keeps_its_table(office):
    schema = office.schema.with_name("duties.json")
    schema.write_text(json.dumps({"type": "object", "properties": {"law": {"type": ["string", "null"]}}}))
    office.add()
    office.run(schema=schema)
    assert office.sql("SELECT law FROM duties") == [("Oregon",)]


def test_one_duty_or_risk_is_corrected_and_the_rest_keep_following(office):
    bans = "4. Supplier shall not compete with Buyer.\n\n5. Buyer shall buy the goods exclusively from Supplier.\n"
    office.add(text=f"{SUPPLY}\n{bans}")
    office.run(**OFFLINE)

    def pointer(field, words):
        sql = "SELECT pointer FROM facts WHERE field = ? AND contains(value::VARCHAR, ?)"
        return office.sql(sql, field, words)[0][0]

    def duty(words):
        return office.sql("SELECT party, importance, quote FROM duties WHERE contains(text, ?)", words)

    def risk(rule):
        return office.sql("SELECT severity, against, quote IS NOT NULL FROM risks WHERE rule = ?", rule)

    ((_, _, quote),) = duty("bleach")
    correct(office, "a.txt", pointer("duties", "bleach") + "/party", "buyer")
    correct(office, "a.txt", pointer("duties", "bleach") + "/importance", "routine")
    assert duty("bleach") == [(BUYER, "routine", quote)]
    assert "bleach" in texts(office, "duties")[-1]
    assert "bleach" not in "".join(texts(office))
    added = json.dumps({"party": "each party", "text": "keep the prices"})
    correct(office, "a.txt", f"/duties/{len(texts(office, 'duties'))}", added)
    assert texts(office, "duties").count("keep the prices") == 2
    with pytest.raises(UsageError, match="Alder is none of its parties"):
        correct(office, "a.txt", "/duties/0/party", "Alder")

    correct(office, "a.txt", pointer("risks", "non-compete") + "/against", "Buyer")
    assert risk("non-compete") == [("high", [BUYER], True)]
    assert office.facts("risk_level", "reason") == [("Rule non-compete. A person has corrected the risks.",)]
    correct(office, "a.txt", pointer("risks", "non-compete") + "/severity", "low")
    assert (risk("non-compete"), risk("exclusivity")) == (
        [("low", [BUYER], True)],
        [("medium", [BUYER], True)],
    )
    own(office, SUPPLIER)
    assert (risk("exclusivity"), office.record()["risk_level"]) == ([("low", [BUYER], True)], "low")
