"""Grounded: a quote that is in the document must also say what the value says."""

import pytest

from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.claims import FieldAnswer, ground
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.model.merge import merge
from clausebook.extractors.schema import built_in_fields
from clausebook.facts import State

OWN = {
    "name": {"type": "string"},
    "payment": {"type": "string"},
    "summary": {"type": "string"},
    "fee": {"type": "number"},
    "notice_days": {"type": "integer"},
    "term_months": {"type": "integer"},
    "late_fee": {"type": "number", "description": "The late fee assessed per day."},
    "supplier": {"type": "string", "description": "The supplier as described in the preamble."},
    "risk": {"type": "integer", "description": "Score the risk from 1 to 5."},
    "billing": {"enum": ["monthly", "quarterly"]},
    "net": {"enum": [30, 60, 90]},
    "grant": {"type": "string"},
    "renews": {"type": "boolean"},
    "kind": {"enum": ["goods", "services"]},
    "state": {"enum": ["Delaware", "Texas"]},
    "currency": {"enum": ["USD", "EUR"]},
}


def finding(name, value, text, *quotes):
    field = Field(name, OWN[name]) if name in OWN else built_in_fields()[name]
    return merge(
        field, [ground(field, FieldAnswer(value, quotes or [text]), Evidence(text))], State.NOT_STATED
    )


@pytest.mark.parametrize(
    ("field", "value", "text", "state"),
    [
        ("effective_date", "2019-02-10", "made on 10 February 2019", "found"),
        ("effective_date", "2019-02-10", "made on 10 February 2017", "unverified"),
        ("effective_date", "2024-03-03", "自二〇二四年三月三日起生效", "found"),
        ("effective_date", "2024-03-04", "dated 03/04/2024", "conflicting"),
        ("effective_date", "2024-04-03", "dated 03/04/2024 and signed 25/04/2024", "found"),
        ("effective_date", "2024-01-01", "made on ________, 2024", "unverified"),
        ("effective_date", None, "made on ________, 2024", "blank"),
        ("name", "Acme, Inc.", "between ACME INC (the Seller)", "found"),
        ("name", "Acme, LLC", "between Acme, Inc. and others", "unverified"),
        ("late_fee", 9999, "The late fee is $500 per day.", "unverified"),
        ("supplier", "Acme, LLC", "between Acme, Inc. and others", "unverified"),
        ("risk", 4, "Liability is unlimited.", "derived"),
        ("billing", "monthly", "Fees are invoiced quarterly.", "unverified"),
        ("billing", "monthly", "Fees are invoiced on the first of each month.", "derived"),
        ("net", 30, "payable within sixty (60) days", "unverified"),
        ("grant", "exclusive", "grants a non-exclusive licence", "unverified"),
        ("grant", "独占许可", "本许可为非独占许可。", "unverified"),
        (
            "payment",
            "liability is capped at the fees paid",
            "Liability is not capped at the fees paid, and either party may recover all of its losses in court.",
            "unverified",
        ),
        ("name", "Acme Inc", "between Acme Incubators and others", "unverified"),
        (
            "name",
            "The Bank of the Western Isles Ltd",
            "The Bank of the Western Isles plc lends",
            "unverified",
        ),
        ("name", "青岚科技有限公司", "乙方：青岚科技有限公司（盖章）", "found"),
        ("name", "青岚科技股份有限公司", "乙方：青岚科技有限公司（盖章）", "unverified"),
        ("name", "[Company Name]", "between [Company Name] and us", "blank"),
        ("governing_law", "Virginia", "the laws of West Virginia", "unverified"),
        ("governing_law", "New York", "the laws of the State of New York", "found"),
        ("term", "P2Y", "for two (2) years", "found"),
        ("term", "P24M", "for two years", "found"),
        ("term", "P2Y", "for two months", "unverified"),
        ("term", "P3Y", "合同期限为叁年", "found"),
        ("term", "P30D", "for thirty (60) days", "conflicting"),
        ("fee", 1234.56, "a fee of 1.234,56 €", "found"),
        ("fee", 100000, "人民币壹拾万元整", "found"),
        ("fee", 500, "a fee of $5,000", "unverified"),
        ("fee", 0.015, "interest of 1.5% a month", "derived"),
        ("notice_days", 3, "on three months' notice", "unverified"),
        ("term_months", 24, "for two years", "found"),
        ("contract_value", {"amount": 900, "currency": "USD"}, "a fee of $900", "found"),
        ("contract_value", {"amount": 9000, "currency": "USD"}, "a fee of $900", "unverified"),
        ("currency", "USD", "a fee of €900", "unverified"),
        ("payment", "30 days", "within thirty (30) days of invoice", "found"),
        ("payment", "1.5%", "interest of 15%", "unverified"),
        ("payment", "€900", "a fee of $900", "unverified"),
        (
            "payment",
            "pay within 30 days of invoice",
            "Invoices are to be paid within thirty days.",
            "derived",
        ),
        (
            "payment",
            "pay within 45 days of invoice",
            "Invoices are to be paid within thirty days.",
            "unverified",
        ),
        ("payment", "the supplier keeps all records", "Invoices are to be paid promptly.", "unverified"),
        (
            "payment",
            "Buyer shall withhold any payment due",
            "Buyer shall not withhold any payment due",
            "unverified",
        ),
        ("summary", "A supply deal.", "Seller will ship widgets.", "derived"),
        ("summary", "A 5 year deal.", "Seller will ship widgets for two years.", "unverified"),
        ("renews", True, "It renews by itself.", "derived"),
        ("kind", "goods", "Seller will ship widgets.", "derived"),
        ("state", "Delaware", "the laws of Texas", "unverified"),
    ],
)
def test_quote_must_support_the_value(field, value, text, state):
    result = finding(field, value, text)
    assert [fact.state for fact in result.facts] == [state]
    assert result.value == (value if state in ("found", "derived") else None)


@pytest.mark.parametrize(
    ("field", "value"), [("renews", True), ("kind", "goods"), ("governing_law", "Oregon")]
)
def test_even_a_judgement_or_a_true_value_needs_a_quote_that_is_there(field, value):
    (fact,) = finding(field, value, "Oregon law applies to the goods.", "It renews under Oregon law").facts
    assert (fact.state, fact.span, fact.reason) == ("unverified", None, "The quote is not in the document.")


@pytest.mark.parametrize(("value", "quote"), [("P5D", "five days"), ("P30D", "30 days")])
def test_quote_cut_from_a_larger_number_supports_nothing(value, quote):
    assert finding("term", value, "twenty-five days, or 130 days", quote).value is None


def test_currency_must_be_that_of_the_amount():
    result = finding(
        "contract_value", {"amount": 900, "currency": "EUR"}, "a fee of $900 and a deposit of €50"
    )
    assert result.value == {"amount": 900, "currency": None}
    assert [(fact.pointer, fact.state) for fact in result.facts] == [
        ("", "found"),
        ("/currency", "unverified"),
    ]


def test_each_item_stands_or_falls_alone_and_pointers_match_the_record():
    text = 'Acme, Inc. ("Buyer") and Birch LLC ("Seller") agree.'
    claimed = [
        {"name": "Ghost Corp", "role": None},
        {"name": "Birch LLC", "role": "Licensor"},
        {"name": "Acme, Inc.", "role": "Buyer"},
    ]
    result = finding("parties", claimed, text, 'Acme, Inc. ("Buyer")', 'Birch LLC ("Seller")')
    assert result.value == [{"name": "Birch LLC", "role": None}, {"name": "Acme, Inc.", "role": "Buyer"}]
    assert [(fact.pointer, fact.state) for fact in result.facts] == [
        ("/0", "found"),
        ("/0/role", "unverified"),
        ("/1", "found"),
        ("/2", "unverified"),
    ]
    assert result.facts[2].span.of(text) == 'Acme, Inc. ("Buyer")'


def test_judgement_cannot_carry_an_invented_item():
    invented = [
        {"text": "Supplier shall insure the warehouse against fire", "kind": "duty", "deadline": None}
    ]
    assert finding("obligations", invented, "Supplier shall deliver the goods.").value is None


def test_passage_that_is_copied_word_for_word_is_its_own_quote():
    text = "Recitals. Supplier shall keep full and accurate books of account for audit."
    field = built_in_fields()["audit_rights"]
    (claim,) = ground(field, FieldAnswer([text[10:]]), Evidence(text))
    assert (claim.fact.state, claim.fact.span.of(text)) == ("found", text[10:])


def test_bare_quote_is_placed_where_the_field_is_dealt_with_or_is_unverified():
    preamble = (
        "This agreement is made with Acme, a Delaware corporation. " + "The parties agree to trade. " * 9
    )
    assert finding("governing_law", "Delaware", preamble + "Texas law applies.", "Delaware").value is None
    (fact,) = finding("governing_law", "Delaware", preamble + "Delaware law applies.", "Delaware").facts
    assert (fact.state, fact.span.start) == ("found", len(preamble))


def test_one_name_in_two_roles_is_two_items_of_a_users_list():
    text = "Ann Reed, Director. Ann Reed, Secretary."
    item = {"type": "object", "properties": {"name": {"type": "string"}, "role": {"type": "string"}}}
    field = Field("signers", {"type": "array", "items": item})
    signers = [{"name": "Ann Reed", "role": role} for role in ("Director", "Secretary")]
    claims = ground(field, FieldAnswer(signers, text.split(". ")), Evidence(text))
    assert merge(field, [claims], State.NOT_STATED).value == signers
