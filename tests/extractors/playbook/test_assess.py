import json
from pathlib import Path

import pytest

from clausebook.documents.document import Document
from clausebook.documents.formats import read
from clausebook.extractors.offline.case import Case
from clausebook.extractors.playbook import load_playbook
from clausebook.facts import REVIEW_BELOW, Fact, Finding, Span, State

DATA = Path(__file__).parents[3] / "data"
DEFAULT = load_playbook(None)
TEXT = Document(
    'Liability is capped at $9. Neither party shall compete. It is between Elm Ltd ("Elm") and Oak Ltd ("Oak").'
)
CLAUSE = Span(0, 26)
BAN = Finding.of_items([Fact(State.FOUND, "Neither party shall compete.", Span(27, 55), 0.9)])


def found(value):
    return Finding.of(Fact(State.FOUND, value, CLAUSE, 0.9))


def listed(*values):
    return Finding.of_items(Fact(State.FOUND, value, CLAUSE, 0.9) for value in values)


def assess(document=TEXT, **changes):
    """The default playbook on a license that trips nothing, but for the changes."""
    findings = dict.fromkeys(DEFAULT.needs, Finding.absent()) | {
        "contract_kind": found("license"),
        "parties": listed({"name": "Elm Ltd", "role": None}, {"name": "Oak Ltd", "role": None}),
        "governing_law": found("Ohio"),
        "cap_on_liability": listed("Liability is capped."),
    }
    return DEFAULT.assess(document, findings | changes)


def rules(result):
    return [risk["rule"] for risk in result["risks"].value]


def test_contract_that_trips_nothing_is_low():
    result = assess()
    assert (rules(result), result["risk_level"].value) == ([], "low")


def test_gravest_risk_comes_first_sets_the_level_and_cites_its_clause():
    result = assess(governing_law=Finding.absent(), non_compete=BAN)
    assert rules(result) == ["non-compete", "no-governing-law"]
    assert [fact.span for fact in result["risks"].facts] == [BAN.facts[0].span, None]
    assert result["risk_level"].value == "high"


@pytest.mark.parametrize(
    ("state", "words"),
    [(State.NOT_FOUND, "none found, check"), (State.NOT_STATED, "not stated"), (State.BLANK, "left blank")],
)
def test_absence_says_how_sure_it_is(state, words):
    [risk] = assess(governing_law=Finding.absent(state))["risks"].value
    assert risk["reason"] == f"Governing law: {words}"


@pytest.mark.parametrize(("kind", "flagged"), [("nda", []), ("license", ["no-liability-cap"])])
def test_rule_covers_only_its_kinds(kind, flagged):
    uncapped = Document(TEXT.text.replace("capped at $9", "hard to tell"))
    assert rules(assess(uncapped, contract_kind=found(kind), cap_on_liability=listed())) == flagged


@pytest.mark.parametrize(
    ("notice", "rule"),
    [
        (found("P2W"), "renewal-on-short-notice"),
        (found("P1M"), "renewal-on-short-notice"),
        (found("P31D"), "automatic-renewal"),
        (Finding.absent(), "renewal-without-notice"),
    ],
)
def test_automatic_renewal_is_judged_by_its_notice(notice, rule):
    assert rules(assess(automatic_renewal=found(True), notice_period=notice)) == [rule]
    assert rules(assess(automatic_renewal=found(False), notice_period=notice)) == []


@pytest.mark.parametrize("field", DEFAULT.needs)
@pytest.mark.parametrize("state", [State.FAILED, State.UNVERIFIED, State.CONFLICTING])
def test_doubtful_input_is_neither_low_nor_an_absence(field, state):
    result = assess(**{field: Finding.absent(state)})
    assert rules(result) == []
    assert result["risk_level"].value is None
    assert result["risk_level"].unresolved
    assert field in result["risk_level"].facts[0].reason


def test_missing_inputs_fail_the_level():
    assert DEFAULT.assess(TEXT, {})["risk_level"].failed


def test_unread_page_is_never_low():
    level = assess(Document(TEXT.text, (0, 5), unread_pages=(2,)))["risk_level"]
    assert level.value is None
    assert "page 2" in level.facts[0].reason


def test_medium_with_a_failed_input_goes_to_review_and_high_stands():
    failed = {"uncapped_liability": Finding.absent(State.FAILED), "blank_form": found(True)}
    result = assess(**failed)
    assert result["risks"].failed
    assert result["risk_level"].value == "medium"
    assert result["risk_level"].facts[0].confidence < REVIEW_BELOW
    assert assess(**failed, non_compete=BAN)["risk_level"].value == "high"


@pytest.mark.parametrize(
    ("test", "tripping", "harmless"),
    [
        ('field = "x", above = "P1Y"', found("P13M"), found("P12M")),
        ('field = "x", below = 2027-01-01', found("2026-12-31"), found("2027-01-01")),
        ('field = "x", at_least = 5, at_most = 9', found(5), found(10)),
        ('field = "x.amount", above = 100', found({"amount": 100.5}), found({"amount": 100})),
        ('field = "x", not_one_of = ["new york"]', found("Texas"), found("New York")),
        ('field = "x", not_one_of = ["new york"]', found("Texas"), Finding.absent()),
        (
            'field = "x.kind", one_of = "ban"',
            listed({"kind": "duty"}, {"kind": "ban"}),
            listed({"kind": "duty"}),
        ),
        ('field = "x", contains = ["sole  discretion"]', listed("In its Sole\ndiscretion."), listed("Sole.")),
        ('field = "x", contains = ["连带责任"]', listed("承担连带\n责任"), listed("承担责任")),
        (
            'field = "x.amount", is = "present"',
            Finding({"amount": 0}, (Fact(State.FOUND, 0, pointer="/amount"),)),
            Finding({"unit": "kg"}, (Fact(State.FOUND, "kg", pointer="/unit"),)),
        ),
    ],
)
def test_users_own_test_on_their_own_field(tmp_path, test, tripping, harmless):
    playbook = own_playbook(tmp_path, test)
    assert playbook.needs == ("x",)
    assert playbook.assess(TEXT, {"x": tripping})["risk_level"].value == "high"
    assert playbook.assess(TEXT, {"x": harmless})["risk_level"].value == "low"


def test_value_that_cannot_be_compared_is_not_low(tmp_path):
    level = own_playbook(tmp_path, 'field = "x", above = 3').assess(TEXT, {"x": found("P5Y")})["risk_level"]
    assert level.value is None
    assert "cannot be compared" in level.facts[0].reason


def test_reason_shows_the_value_in_words(tmp_path):
    result = own_playbook(tmp_path, 'field = "x", above = "P1Y"').assess(TEXT, {"x": found("P1Y6M")})
    assert result["risks"].value == [{"rule": "own", "severity": "high", "reason": "It is 1 year 6 months"}]


def own_playbook(folder, test):
    path = folder / "own.toml"
    rule = f'[[rule]]\nid = "own"\nseverity = "high"\nreason = "It is {{x}}"\nwhen = [{{ {test} }}]\n'
    path.write_text(rule, encoding="utf-8")
    return load_playbook(path)


@pytest.mark.parametrize(
    "expected",
    [json.loads(line) for line in (DATA / "expected-risks.jsonl").read_text(encoding="utf-8").splitlines()],
    ids=lambda expected: Path(expected["file"]).name,
)
def test_samples_get_their_expected_risks_offline(expected):
    document = read(DATA / expected["file"])
    case = Case(document)
    result = DEFAULT.assess(document, {name: case.finding(name) for name in DEFAULT.needs})
    assert case.finding("contract_kind").value == expected["contract_kind"]
    assert sorted(rules(result)) == sorted(expected["risks"])
    assert result["risk_level"].value == expected["risk_level"]
