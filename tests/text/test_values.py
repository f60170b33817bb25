from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.text.blanks import blanks
from clausebook.text.dates import date_order_of, dates
from clausebook.text.durations import durations, same_duration
from clausebook.text.money import amounts, currencies
from clausebook.text.numbers import numbers

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    "written",
    [
        "March 3, 2024", "3 March 2024", "3rd day of March, 2024", "third day of March 2024",
        "Mar. 3rd, 2024", "MARCH 3,2024", "3-Mar-24", "2024-03-03", "2024/3/3", "03/03/2024", "3.3.2024",
        "March\n3, 2024", "3rd__ day of __March__, 2024", "3rd of March, two thousand twenty-four",
        "2024年3月3日", "2024 年 03 月 03 日", "二〇二四年三月三日", "二O二四年三月三日",
        "２０２４年３月３日", "贰零贰肆年叁月叁日", "2024】年【3】月【3】日",
    ],
)  # fmt: skip
def test_a_date_is_read_however_it_is_written(written):
    text = f"on {written} at noon"
    assert [(text[d.start : d.end], d.value, d.other) for d in dates(text)] == [(written, "2024-03-03", None)]


@pytest.mark.parametrize(
    "text", ["March 2024", "February 30, 2024", "Section 1.2.10", "it may 3 times", "March __, 2024", "1-2-3"]
)
def test_a_partial_or_impossible_date_is_no_date(text):
    assert dates(text) == []


def test_a_date_that_reads_both_ways_keeps_both_until_an_order_settles_it():
    readings = [(d.value, d.other) for order in (None, "mdy", "dmy") for d in dates("03/04/2024", order)]
    assert readings == [("2024-03-04", "2024-04-03"), ("2024-03-04", None), ("2024-04-03", None)]


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("03/04/2024 to 25/12/2024", "dmy"),
        ("03/04/2024 to 12/25/24", "mdy"),
        ("03/04/2024 to 2024-12-25", None),
        ("25/12/2024 to 12/25/2024", None),
    ],
)
def test_a_document_settles_its_date_order_only_if_its_dates_agree(text, order):
    assert date_order_of(text) == order


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("thirty (30) days", "P30D"), ("30 (thirty) calendar days", "P30D"), ("a two-year term", "P2Y"),
        ("one hundred and eighty days", "P180D"), ("twenty-four\n(24) months", "P24M"),
        ("two (2)-year", "P2Y"), ("two years (2)", "P2Y"), ("1.5 years", "P18M"), ("half a year", "P6M"),
        ("two and one-half years", "P30M"), ("one year and six months", "P1Y6M"), ("48 hours", "PT48H"),
        ("the third (3rd) anniversary", "P3Y"), ("from year to year", "P1Y"), ("a further year", "P1Y"),
        ("seventeen weeks", "P17W"), ("为期三年", "P3Y"), ("两年", "P2Y"), ("１８个月", "P18M"),
        ("提前三十（30）日", "P30D"), ("半年", "P6M"), ("一年半", "P18M"), ("十五个工作日", "P15D"),
        ("一年零六个月", "P1Y6M"), ("贰年", "P2Y"), ("半个月", "P15D"),
    ],
)  # fmt: skip
def test_a_duration_keeps_its_own_unit(text, value):
    assert [(d.value, d.other) for d in durations(text)] == [(value, None)]


@pytest.mark.parametrize(
    "text",
    ["2024年3月3日", "二〇二四年三月三日", "每月5日前", "第三年", "the 3rd day of May", "a business day"],
)
def test_a_date_or_a_kind_of_day_is_no_duration(text):
    assert durations(text) == []


def test_business_days_are_marked():
    assert [d.working_days for d in durations("ten business days, 10 days, 十个工作日")] == [
        True,
        False,
        True,
    ]


def test_equal_durations_may_differ_in_unit():
    assert same_duration("P12M", "P1Y")
    assert same_duration("P2W", "P14D")
    assert not same_duration("P30D", "P1M")
    assert not same_duration("soon", "later")


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$1,234.56", "1234.56", "USD"), ("1.234,56 €", "1234.56", "EUR"), ("EUR 1.500", "1500", "EUR"),
        ("1 234 567,50 EUR", "1234567.5", "EUR"), ("CHF 1'200.50", "1200.5", "CHF"),
        ("£2.5m", "2500000", "GBP"),
        ("US$1.5 million", "1500000", "USD"), ("HK$800", "800", "HKD"), ("$900 CAD", "900", "CAD"),
        ("AUD $900", "900", "AUD"), ("Rs. 12,50,000", "1250000", "INR"), ("¥5,000", "5000", None),
        ("Ten Thousand Five Hundred Dollars ($10,500.00)", "10500", "USD"),
        ("Six Hundred and 50/100 Dollars", "600.5", "USD"), ("£40 (forty pounds)", "40", "GBP"),
        ("two dollars and ten cents", "2.1", "USD"), ("人民币壹拾万元整", "100000", "CNY"),
        ("12.5万元", "125000", "CNY"), ("人民币（大写）壹佰零伍元叁角贰分", "105.32", "CNY"),
        ("人民币壹拾万元整（￥１００，０００．００）", "100000", "CNY"), ("3万美元", "30000", "USD"),
        ("¥86,000元（大写：人民币捌万陆仟元整）", "86000", "CNY"), ("港币五万元", "50000", "HKD"),
    ],
)  # fmt: skip
def test_a_sum_is_read_with_its_currency(text, amount, currency):
    assert [(a.amount, a.currency, a.other) for a in amounts(text)] == [(Decimal(amount), currency, None)]


def test_words_that_disagree_with_their_figures_keep_both_readings():
    assert [(d.value, d.other) for d in durations("thirty (60) days，三十（60）日")] == [("P30D", "P60D")] * 2
    sums = amounts("Five Thousand Dollars ($50,000); 人民币伍仟元整（小写：¥50,000）")
    assert [(a.amount, a.other) for a in sums] == [(5000, 50000)] * 2


def test_a_conversion_in_brackets_is_a_second_sum():
    assert [a.currency for a in amounts("one hundred euros ($110)")] == ["EUR", "USD"]


def test_a_shared_sign_could_mean_several_currencies():
    assert {"USD", "CAD"} <= currencies("$5")
    assert currencies("HK$5 or 5欧元 for an amateur") == {"HKD", "EUR"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("30%", "30"), ("1.5 million", "1500000"), ("3万", "30000"), ("sixty-five", "65"), ("1,5", "1.5"),
        ("one million two hundred thousand and five", "1200005"), ("一万五", "15000"), ("一百零五", "105"),
        ("壹亿贰仟万", "120000000"), ("三点五", "3.5"), ("百分之三十", "30"), ("twenty-first", "21"),
    ],
)  # fmt: skip
def test_a_number_is_read_in_figures_or_words(text, value):
    assert [n.value for n in numbers(text)] == [Decimal(value)]


@pytest.mark.parametrize(
    "text",
    [
        "dated ______ between", "on [Effective Date]", "＿＿年＿＿月", "a fee of [●]", "{{party_name}}",
        "自    年  月  日起", "人民币    元", "甲方：________", "May __, 2024", "[insert state]",
        "XX年XX月XX日", "made on [ ]",
    ],
)  # fmt: skip
def test_an_unfilled_place_is_a_blank(text):
    assert blanks(text)


@pytest.mark.parametrize(
    "text",
    [
        "a fee of [***]", "[REDACTED]", "By: __________", "above\n__________\nbelow",
        "[Signature Page Follows]",
        "the __3rd__ day", "甲方（盖章）：______", "自 2024 年 3 月 3 日起", "Fees ........ 12", "[x] Mutual",
        "[ ] One-way",
    ],
)  # fmt: skip
def test_a_redaction_a_signature_line_or_a_filled_place_is_no_blank(text):
    assert blanks(text) == []


@quick
@given(st.dates(date(1950, 1, 1), date(2099, 12, 31)), st.sampled_from(["%B %d, %Y", "%d %b %Y", "%d/%m/%Y"]))
def test_any_date_survives_writing_and_reading(day, layout):
    assert [d.value for d in dates(day.strftime(layout), "dmy")] == [day.isoformat()]


@quick
@given(st.integers(0, 10**13))
def test_any_sum_survives_either_way_of_grouping_digits(cents):
    amount = Decimal(cents) / 100
    english = f"{amount:,.2f}"
    continental = english.translate(str.maketrans(",.", ".,"))
    assert [a.amount for a in amounts(f"${english} or {continental} €")] == [amount, amount]


PIECES = ["1", "20", "2024", "one", "million", "May", "days", "and", "half", *",./- \n()_[]$€İ٣"]
PIECES += "元年月日个半十二万亿点〇"


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_mentions_in_odd_text_are_in_order_and_inside_it(text):
    for read in (dates, durations, amounts, numbers, blanks):
        found = read(text)
        assert all(0 <= mention.start < mention.end <= len(text) for mention in found)
        assert [mention.start for mention in found] == sorted(mention.start for mention in found)
