"""Small fictional contracts in misread/, each with a value that is easy to get wrong. The labels are a model's."""

import json
from pathlib import Path

import pytest

from clausebook.facts import REVIEW_BELOW
from tests.export.archives import OFFLINE
from tests.extractors.offline.fields.cases import case_of, finding

FOLDER = Path(__file__).with_name("misread")
CASES = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text("utf-8").splitlines()]
VALUES = [
    (case["file"], *pair) for case in CASES for pair in case["expect"].items() if "_due_" not in pair[0]
]


@pytest.mark.parametrize(("file", "field", "expected"), VALUES, ids=[f"{f} {name}" for f, name, _ in VALUES])
def test_the_value_is_right(file, field, expected):
    value = case_of((FOLDER / file).read_text("utf-8")).finding(field).value
    value = [party["name"] for party in value] if field == "parties" else value
    assert value in (
        expected["any_of"] if isinstance(expected, dict) and "any_of" in expected else [expected]
    )


def test_nothing_is_due_after_the_one_extension_and_no_deadline_is_firm_on_a_weak_term(office):
    office.add("once.txt", (FOLDER / "renews-once.txt").read_text("utf-8"))
    office.add(
        more="The term of this Agreement is two years.\n\nThe term of this Agreement is five years.\n\n"
    )
    office.run(**OFFLINE)
    assert office.sql("FROM deadlines_on('2025-01-01') WHERE name = 'once.txt' AND days_left > 0") == []
    assert office.sql("SELECT certainty FROM deadlines WHERE name = 'a.txt'") == [("doubtful",)]
    queued = office.sql("SELECT field FROM review_queue WHERE name = 'a.txt'")
    assert {("term",), ("expiry_date",), ("term_kind",)} <= set(queued)


def test_a_notice_in_the_next_sentence_is_dated_and_a_last_day_stops_renewals_being_firm(office):
    office.add("next.txt", (FOLDER / "notice-in-the-next-sentence.txt").read_text("utf-8"))
    office.add(
        more="The term is one year. It renews automatically each year, but shall not go beyond 2028.\n\n"
    )
    office.run(**OFFLINE)
    due = "SELECT due_date::VARCHAR, certainty FROM deadlines_on('2030-01-01') WHERE name = ? AND kind = ?"
    assert office.sql(due, "next.txt", "notice") == [("2030-11-30", "firm")]
    assert "firm" not in office.sql(due, "a.txt", "expiry")[0]


@pytest.mark.parametrize(
    ("field", "clause", "value"),
    [
        ("term_kind", "This Agreement remains in effect until either party cancels it.", "open_ended"),
        ("term_kind", "This Agreement shall continue until the bridge has been accepted.", "until_event"),
        ("term_kind", "Buyer is granted a perpetual, royalty-free licence to the drawings.", None),
        ("term_kind", "本协议自签订之日起生效，长期有效。", "open_ended"),
        ("term", "This Agreement's duty of secrecy lasts for seven years from the Effective Date.", None),
        (
            "term",
            "After expiry, Supplier shall continue the Services for six months to help with the move.",
            None,
        ),
        ("termination_notice", "Buyer may terminate this Agreement at any time on 45 days' notice.", "P45D"),
        ("termination_notice", "This Agreement renews each year unless a party gives 45 days' notice.", None),
        ("automatic_renewal", "Buyer may renew this Agreement for one further term of two years.", False),
        ("max_renewals", "This Agreement renews automatically for up to three further one-year terms.", 3),
        (
            "fees",
            "Buyer shall pay a support fee of $900 a month.",
            [{"amount": 900, "currency": "USD", "per": "month"}],
        ),
        ("fees", "Supplier shall pay damages of $900 per day of delay.", []),
        ("fees", "年租金为人民币12万元。", [{"amount": 120000, "currency": "CNY", "per": "year"}]),
    ],
)
def test_what_a_contract_really_says(field, clause, value):
    assert finding(field, clause).value == value


@pytest.mark.parametrize(
    ("field", "clause"),
    [
        ("contract_value", "The total price is $[***]."),
        ("term", "The term of this Agreement is [***] years."),
        (
            "termination_notice",
            "Either party may terminate this Agreement for convenience on [***] days' notice.",
        ),
    ],
)
def test_a_struck_out_value_is_redacted(field, clause):
    (fact,) = finding(field, clause).facts
    assert (fact.state, fact.value, fact.span is None) == ("redacted", None, False)


def test_a_sum_that_was_only_partly_understood_is_never_confident():
    (fact,) = finding("contract_value", "The total price is 250.000 USD.").facts
    assert (fact.confidence < REVIEW_BELOW, "separator" in fact.reason) == (True, True)


@pytest.mark.parametrize(
    ("clause", "is_sure"),
    [
        ("Governing Law: Any dispute shall be brought in the courts of Maryland.", False),
        ("Applicable law and jurisdiction. The place of jurisdiction is Cologne, Germany.", False),
        ("Governing Law; English Language. Notices are given in writing.", False),
        ("This Agreement is made in Nevada and is governed by the laws thereof.", True),
        ("Governing Law: Ohio.", True),
    ],
)
def test_a_place_is_no_sure_law_unless_its_law_is_named(clause, is_sure):
    (fact,) = case_of(f"SUPPLY AGREEMENT\n\n1. {clause}\n").finding("governing_law").facts
    assert (fact.value is not None and fact.confidence >= REVIEW_BELOW) == is_sure
