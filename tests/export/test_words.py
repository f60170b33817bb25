from datetime import date

import pytest

from clausebook.export.words import deadline_in_words, heading, plain, value_in_words


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("payment_days", "Payment days"),
        ("paymentDays", "Payment days"),
        ("ip_owner", "IP owner"),
        ("change-of-control", "Change of control"),
        ("Non-compete term", "Non-compete term"),
        ("expiry_date", "End date"),
        ("付款期限", "付款期限"),
        ("_", "_"),
    ],
)
def test_a_name_becomes_a_heading(name, shown):
    assert heading(name) == shown


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("2027-04-15", "15 April 2027"),
        ("2027-13-45", "2027-13-45"),
        ("P1Y6M", "1 year 6 months"),
        ("open_ended", "open ended"),
        ("a_b@example.com", "a_b@example.com"),
        ({"amount": 1200.5, "currency": "EUR"}, "EUR 1,200.5"),
        ([{"amount": 500, "currency": "USD", "per": "half_year"}], "USD 500 per half year"),
        ([{"name": "Acme Ltd", "role": "Buyer"}, {"name": "Bo", "role": None}], "Acme Ltd (Buyer); Bo"),
        ({"due": "2027-04-15", "grace_days": 5}, "15 April 2027 (grace days: 5)"),
        (False, "no"),
    ],
)
def test_a_value_is_in_words(value, shown):
    assert value_in_words(value) == shown


def test_a_reason_loses_its_database_names_and_keeps_file_names():
    reason = "notice_period P90D of a_b.pdf runs from the effective_date, 2024-03-01."
    assert plain(reason) == "Notice period 90 days of a_b.pdf runs from the start date, 1 March 2024."


@pytest.mark.parametrize(
    ("kind", "renewals", "shown"),
    [
        ("notice", 15, "90 days before 15 April 2027, when the 15th renewal of 1 year ends"),
        ("renewal", 2, "The day after 15 April 2027, when the 2nd renewal of 1 year ends"),
        ("expiry", 0, "The last day of the term of 3 years from 16 April 2024"),
    ],
)
def test_a_deadline_says_how_it_was_worked_out(kind, renewals, shown):
    deadline = {
        "kind": kind,
        "renewals": renewals,
        "due_date": date(2027, 1, 15),
        "term_end": date(2027, 4, 15),
        "effective_date": date(2024, 4, 16),
        "basis": "effective_date 2024-04-16 + term P3Y",
        "term": "P3Y",
        "renewal_term": "P1Y",
        "notice_period": "P90D",
    }
    assert deadline_in_words(deadline) == shown
