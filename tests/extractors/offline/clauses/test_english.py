import textwrap
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.cues import CUES, MOST_WORDINGS
from clausebook.extractors.offline.clauses.english import TYPES, units
from clausebook.extractors.schema import built_in
from clausebook.facts import REVIEW_BELOW, State
from tests.extractors.offline.clauses.fictional import ENGLISH, contract


def finding(text, name):
    return Case(Document(text)).finding(name)


def wrapped(text):
    return "\n".join(textwrap.fill(line, 70) for line in text.split("\n"))


def test_every_field_of_the_schema_has_an_extractor():
    assert list(TYPES) == [field.name for field in built_in("clauses").fields]
    assert all(len(cues.wordings) <= MOST_WORDINGS for cues in CUES.values())


def test_the_weights_are_small():
    assert len(files("clausebook.extractors.offline.clauses").joinpath("weights.npz").read_bytes()) < 10e6


@pytest.mark.parametrize("layout", [str, wrapped])
@pytest.mark.parametrize("name", ENGLISH)
def test_a_clause_is_found_among_the_others_and_quoted_exactly(name, layout):
    text = layout(contract(*ENGLISH.values()))
    first = finding(text, name).facts[0]
    assert first.state is State.DERIVED
    assert first.value == first.span.of(text)
    assert " ".join(first.value.split()).endswith(ENGLISH[name])
    assert first.confidence >= REVIEW_BELOW


@pytest.mark.parametrize("name", ENGLISH)
def test_a_clause_is_found_in_a_very_short_contract(name):
    assert ENGLISH[name] in finding(contract(ENGLISH[name], padding=0), name).value[0]


def test_boilerplate_has_no_clause_of_any_type():
    case = Case(Document(contract()))
    assert [name for name in TYPES if case.finding(name).value != []] == []
    assert case.finding("insurance").facts[0].state is State.NOT_FOUND


@pytest.mark.parametrize(
    ("name", "clause"),
    [
        (
            "third_party_beneficiary",
            "Third Parties. This Agreement has no intended third party beneficiaries.",
        ),
        (
            "minimum_commitment",
            "Orders. The Customer has no minimum annual purchase commitment for the Products.",
        ),
        (
            "liquidated_damages",
            "Exit. The Customer shall pay no termination fee if it terminates this Agreement.",
        ),
        (
            "non_compete",
            "Competition. Nothing in this Agreement stops a party from selling competing products.",
        ),
        (
            "non_compete",
            "Nothing in this Agreement shall restrict either party's right to market products competitive with "
            "those of the other, as long as it shall not thereby breach this Agreement.",
        ),
        ("cap_on_liability", "Remedies. An injunction shall not be the exclusive remedy for a breach."),
        ("termination_for_convenience", "Talks. Either party may terminate discussions at any time."),
        ("exclusivity", "Appointment. The Customer appoints the Supplier as a non-exclusive distributor."),
        ("termination_for_convenience", "Breach. A party may terminate on notice if the other is in breach."),
    ],
)
def test_a_clause_that_says_the_opposite_is_not_returned(name, clause):
    assert finding(contract(clause), name).value == []


@pytest.mark.parametrize(
    ("name", "clause"),
    [
        ("uncapped_liability", "Nothing in this agreement limits or excludes liability for fraud."),
        ("uncapped_liability", "The Supplier's liability for the loss of customer data is unlimited."),
        ("cap_on_liability", "The Supplier's entire liability is capped at £50,000."),
        ("liquidated_damages", "If a van is late, the Supplier shall pay a penalty of £50."),
        ("non_compete", "The Supplier shall not compete with the Customer in Wales."),
        ("most_favored_nation", "The Customer is given most favoured customer terms."),
        ("unlimited_all_you_can_eat_license", "The licence covers an unlimited number of users."),
        ("non_disparagement", "The Supplier shall not disparage the Customer."),
        ("third_party_beneficiary", "Cedar Bank is an intended third-party beneficiary of this Agreement."),
    ],
)
def test_a_textbook_wording_is_found_without_a_heading(name, clause):
    first = finding(contract(clause), name).facts[0]
    assert first.value.endswith(clause)
    assert first.confidence >= REVIEW_BELOW


def test_several_clauses_come_best_first_and_do_not_overlap():
    second = "Damages. Neither party shall be liable for any indirect, special or consequential damages."
    facts = finding(contract(ENGLISH["cap_on_liability"], second), "cap_on_liability").facts
    assert len(facts) == 2
    assert facts[0].confidence >= facts[1].confidence
    earlier, later = sorted(fact.span for fact in facts)
    assert earlier.end <= later.start


def test_list_items_stay_with_the_words_that_lead_into_them():
    text = "During the Term and for one year afterwards the Supplier shall not do any of these things:\n\n"
    text += "(a) Sell goods that compete with the Products anywhere in the Territory; or\n\n(b) Hire staff."
    assert [unit.of(text) for unit in units(Document(text))] == [text]


def test_another_language_is_not_passed_off_as_having_no_clause():
    text = "Le fournisseur souscrit une assurance de responsabilité civile pendant la durée du contrat. " * 9
    assert "English and Chinese" in finding(text, "insurance").facts[0].reason


PIECES = [
    "the ",
    "shall not compete",
    "insurance",
    ". ",
    ";",
    ":",
    "\n",
    "\n\n",
    "(a) ",
    "1. ",
    "İ",
    "\udc80",
]
PIECES += ["乙方应支付违约金。", " ", "x" * 700, ENGLISH["insurance"]]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_covered_by_units_and_quoted_exactly(text):
    document = Document(text)
    assert "".join("".join(unit.of(text) for unit in units(document)).split()) == "".join(text.split())
    case = Case(document)
    for name in ("insurance", "non_compete", "liquidated_damages"):
        found = case.finding(name)
        assert found.value == [fact.span.of(text) for fact in found.facts if fact.span]
