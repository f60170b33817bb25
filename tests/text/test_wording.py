from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.text.clause_references import clause_references, is_within
from clausebook.text.dates import days_in
from clausebook.text.durations import Duration
from clausebook.text.last_days import last_days
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.rates import percentages
from clausebook.text.renewal import automatic_renewal_in


@pytest.mark.parametrize(
    "written",
    ["the first day of March, 2024", "the 1st day of March, 2024", "1-Mar-24", "二〇二四年三月一日"],
)
def test_a_day_is_read_however_it_is_written(written):
    assert days_in(f"the Agreement dated {written}") == {date(2024, 3, 1)}


def test_an_ambiguous_date_may_name_either_day():
    assert days_in("03/04/2024") == {date(2024, 3, 4), date(2024, 4, 3)}


@settings(derandomize=True, deadline=None, database=None)
@given(st.tuples(*[st.integers(0, 400)] * 5))
def test_a_duration_survives_being_written_as_iso(counts):
    assert Duration.parse(Duration(*counts).iso) == Duration(*counts)


@pytest.mark.parametrize(
    "value", ["P", "PT", "P1YT", "P1.5Y", "PT30M", "P１Y", "P" + "9" * 5000 + "D", 3, None]
)
def test_what_a_calendar_cannot_count_is_no_duration(value):
    assert Duration.parse(value) is None


def test_a_duration_is_put_in_words_in_its_own_units():
    assert Duration.parse("P1Y18M").words == "1 year 18 months"


@pytest.mark.parametrize(
    ("name", "bare"),
    [
        ("Acme Co., Ltd.", "Acme"),
        ("Acme, L.L.C.", "Acme"),
        ("Acme Sdn. Bhd.", "Acme"),
        ("acme sarl", "acme"),
        ("Acme Motor Company", "Acme Motor"),
        ("青禾科技股份有限公司", "青禾科技"),
        ("青禾科技有限责任公司", "青禾科技"),
        ("Limited Brands", "Limited Brands"),
        ("Zinc", "Zinc"),
        ("the Company", "the Company"),
        ("本公司", "本公司"),
    ],
)
def test_only_a_closing_legal_form_is_taken_off_a_name(name, bare):
    assert without_legal_form(name) == bare


@pytest.mark.parametrize(
    "sentence",
    [
        "this agreement auto-renews for one year.",
        "the term will auto renew each year.",
        "this agreement is evergreen, with one-year terms.",
        "it continues on an evergreen basis.",
        "renewal shall be automatic.",
        "the lease automatically rolls over for a year.",
        "the term shall renew for successive one-year terms unless either party objects.",
        "期满后自动续期一年。",
    ],
)
def test_wording_that_renews_automatically(sentence):
    assert automatic_renewal_in(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "this agreement does not auto-renew.",
        "this is not an evergreen contract.",
        "evergreen farms inc. may renew this agreement for one year.",
        "this agreement shall automatically terminate unless renewed in writing.",
        "it may be renewed for a year, with fees paid by automatic debit.",
        "it shall continue for a year, and may be renewed for successive terms by consent, unless ended.",
        "本合同不自动续期。",
    ],
)
def test_wording_that_does_not_renew_automatically(sentence):
    assert not automatic_renewal_in(sentence)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("by five per cent (5%)", [5]),
        ("上浮百分之二十", [20]),
        ("from 2.5% to 3 percent", [2.5, 3]),
        ("5 cents", []),
    ],
)
def test_percentage_is_read_once(text, expected):
    assert [each.value for each in percentages(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("through February 2028", ["2028-02-29"]),
        ("the end of 2027", ["2027-12-31"]),
        ("2027年6月底", ["2027-06-30"]),
        ("in June 2028", []),
    ],
)
def test_end_of_a_month_or_a_year_is_its_last_day(text, expected):
    assert [each.value for each in last_days(text)] == expected


def test_references_to_clauses_are_given_in_figures():
    found = clause_references("sections 4.1 and 5 (b), and 第十二条第二款")
    assert [each.clauses for each in found] == [("4.1", "5(b)"), ("12.2",)]
    pairs = [("第五条", "5"), ("5.1(a)", "5.1"), ("5.10", "5.1"), ("Schedule 5", "5")]
    assert [is_within(*pair) for pair in pairs] == [True, True, False, False]
