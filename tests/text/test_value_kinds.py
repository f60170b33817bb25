"""Each way of writing a sum, a period or a date, crossed with the others."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.grounding.support import Slot, judge
from clausebook.facts import Span, State
from clausebook.text.blanks import blanks, redactions
from clausebook.text.dates import dates
from clausebook.text.durations import durations, same_duration
from clausebook.text.money import amounts
from clausebook.text.numbers import written

quick = settings(derandomize=True, max_examples=120, deadline=None, database=None)

SIGNS = {
    "USD": "USD",
    "€": "EUR",
    "£": "GBP",
    "RM": "MYR",
    "TRY": "TRY",
    "KZT": "KZT",
    "₹": "INR",
    "HK$": "HKD",
}
SCALES = {
    "k": 3, " thousand": 3, " lakh": 5, " lacs": 5, "m": 6, " MM": 6, " mln": 6, " Mio": 6, " million": 6,
    " crore": 7, " Cr": 7, "bn": 9, " bln": 9, " Mrd": 9, " billion": 9, " trillion": 12,
}  # fmt: skip


@quick
@given(
    st.integers(1, 9999),
    st.sampled_from(".,"),
    st.sampled_from(sorted(SIGNS)),
    st.sampled_from(sorted(SCALES)),
    st.sampled_from(["{sign}{n}{scale}", "{sign} {n}{scale}", "{n}{scale} {sign}", "{n} {sign} {word}"]),
)
def test_any_scale_goes_with_any_currency_on_either_side(tenths, mark, sign, scale, layout):
    sum_ = layout.format(n=f"{tenths // 10}{mark}{tenths % 10}", sign=sign, scale=scale, word=scale.strip())
    found = [(a.amount, a.currency, a.doubt) for a in amounts(f"The price is {sum_}, payable in advance.")]
    assert found == [(Decimal(tenths) / 10 * 10 ** SCALES[scale], SIGNS[sign], None)]


@quick
@given(st.integers(10**6, 10**11), st.sampled_from([",", ".", "'", "’", " ", "\u202f", "Indian"]))
def test_any_grouping_gives_the_same_sum(number, mark):
    head = str(number)[:-3]
    pairs = [head[max(0, at - 2) : at] for at in range(len(head), 0, -2)][::-1]
    figures = ",".join([*pairs, str(number)[-3:]]) if mark == "Indian" else f"{number:,}".replace(",", mark)
    assert [(a.amount, a.doubt) for a in amounts(f"CHF {figures}.- or {figures} USD")] == [(number, None)] * 2


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("Rs. 10,00,000/-", 10**6, "INR"), ("Rs 5L", 500_000, "INR"), ("$1.2B", 12 * 10**8, "USD"),
        ("EUR 2,5 Mio.", 2_500_000, "EUR"), ("2,5 Mio. €", 2_500_000, "EUR"), ("TEUR 250", 250_000, "EUR"),
        ("250 kEUR", 250_000, "EUR"), ("3 M€", 3 * 10**6, "EUR"), ("5 MSEK", 5 * 10**6, "SEK"),
        ("Rp. 5.000.000", 5 * 10**6, "IDR"), ("R 25 000", 25_000, "ZAR"), ("kr 4.500", 4500, None),
        ("half a million dollars", 500_000, "USD"), ("a million euros", 10**6, "EUR"),
        ("one point two five million pounds", 1_250_000, "GBP"), ("$1½ million", 1_500_000, "USD"),
        ("a quarter of a million dollars", 250_000, "USD"), ("$.5 million", 500_000, "USD"),
        ("Rupees Two Crore Fifty Lakh", 25 * 10**6, "INR"), ("Rs. 2 lakh crore", 2 * 10**12, "INR"),
        ("KWD 1.250", "1.25", "KWD"), ("$1.125 per share", "1.125", "USD"), ("$500 b) the rest", 500, "USD"),
        ("8万元欧元", 80_000, "EUR"), ("8万元（美元）", 80_000, "USD"), ("1亿2000万元", 12 * 10**7, "CNY"),
        ("3万5千元", 35_000, "CNY"), ("合同金额（万元）：52.5", 525_000, "CNY"), ("1.2万亿日元", 12 * 10**11, "JPY"),
        ("人民币__35__万元", 350_000, "CNY"), ("【35】万元", 350_000, "CNY"),
        ("250.000 USD (two hundred and fifty thousand US dollars)", 250_000, "USD"),
    ],
)  # fmt: skip
def test_a_sum_is_read_whole(text, amount, currency):
    assert [(a.amount, a.currency, a.doubt) for a in amounts(text)] == [(Decimal(amount), currency, None)]


@pytest.mark.parametrize(
    "text", ["all 500 units", "ALL 500 UNITS", "try 300 times", "Rm 401", "RM 401", "the TOP 10", "Form R 12"]
)
def test_a_word_that_spells_a_code_is_no_currency(text):
    assert amounts(text) == []


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("250.000 USD", 250_000), ("$1.2 zillion", "1.2"), ("$1.2 blln", "1.2"), ("$5 miliona", 5),
        ("$5-10 million", 5), ("$1,000,00", 1000), ("$450 (in thousands)", 450), ("100多万元", 10**6),
        ("50-80万元", 800_000), ("Five Dollars ($6)", 5),
    ],
)  # fmt: skip
def test_a_sum_that_was_partly_read_says_so(text, amount):
    assert [(a.amount, bool(a.doubt)) for a in amounts(text)] == [(Decimal(amount), True)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a year and a half", "P18M"), ("two years and a half", "P30M"), ("1½ years", "P18M"),
        ("2 1/2 years", "P30M"), ("two and one-half (2-1/2) years", "P30M"), ("a quarter of a year", "P3M"),
        ("three and three-quarters years", "P45M"), ("one-half (1/2) year", "P6M"), ("a half-year", "P6M"),
        ("two (2) and a half years", "P30M"), ("a month and a half", "P45D"), ("a year and a day", "P1Y1D"),
        ("a fortnight", "P2W"), ("a decade", "P10Y"), ("four (4) calendar quarters", "P12M"), ("3 yrs", "P3Y"),
        ("one and one-third years", "P16M"), ("a hundred and twenty days", "P120D"), ("一个半月", "P45D"),
        ("两个季度", "P6M"), ("三年六个月", "P3Y6M"), ("一年零十五天", "P1Y15D"), ("两年半", "P30M"),
    ],
)  # fmt: skip
def test_a_fraction_or_a_compound_is_one_period(text, value):
    assert [(d.value, d.doubt) for d in durations(f"for {text}.")] == [(value, None)]


@quick
@given(st.integers(1, 30), st.integers(1, 11), st.integers(1, 30), st.booleans())
def test_any_compound_period_is_read_in_both_languages(years, months, days, in_words):
    y, m, d = (written(n, "cardinalText" if in_words else "decimal") for n in (years, months, days))
    english = f"{y} years, {m} months and {d} days; {y} and a half years; {y} years and a half"
    y, m, d = (written(n, "chineseCounting" if in_words else "decimal") for n in (years, months, days))
    chinese = f"{y}年零{m}个月又{d}天；{y}年半；{y}年六个月"
    expected = [f"P{years}Y{months}M{days}D", f"P{years}Y6M", f"P{years}Y6M"]
    for text in (english, chinese):
        assert all(same_duration(d.value, e) for d, e in zip(durations(text), expected, strict=True))


@pytest.mark.parametrize(
    "text", ["two to three years", "2-3 years", "thirty (60) days", "两到三年", "三年多"]
)
def test_a_period_that_was_partly_read_says_so(text):
    assert [bool(d.doubt) for d in durations(text)] == [True]


@quick
@given(
    st.dates(date(1921, 1, 1), date(2099, 12, 31)).filter(lambda day: day.year % 100 > 9),
    st.sampled_from([
        "the {nth} day of {day:%B} in the year of our Lord {long}", "{day:%B} the {nth}, A.D. {day.year}",
        "this {nth} day of the month of {day:%B}, Anno Domini {long}", "{nth} of {day:%B}, {spoken}",
        "{day:%d%b%Y}", "{day:%Y-%b-%d}", "dated {day:%Y%m%d}", "自{day:%Y%m%d}起",
        "中华民国{republic}年{day.month}月{day.day}日", "公元{counted}年{day.month}月{day.day}日",
    ]),
)  # fmt: skip
def test_any_date_is_read_in_old_and_formal_wordings(day, layout):
    rest, old = written(day.year % 100, "cardinalText"), day.year < 2000
    text = layout.format(
        day=day,
        nth=written(day.day, "ordinalText"),
        long=f"{'one thousand nine hundred' if old else 'two thousand'} and {rest}",
        spoken=f"{'nineteen' if old else 'twenty'} {rest}",
        republic=day.year - 1911,
        counted=written(day.year, "chineseCountingThousand"),
    )
    assert [d.value for d in dates(text)] == [day.isoformat()]


@pytest.mark.parametrize(
    "text", ["合同编号：20230305", "Order No. 20230305", "增至20230305元", "dated 20231305"]
)
def test_eight_figures_are_no_date_unless_one_is_called_for(text):
    assert dates(text) == []


@pytest.mark.parametrize(
    "mark",
    [
        "[***]", "[*]", "[ * * * ]", "[…***…]", "***", "(***)", "[REDACTED]", "XXXX", "[XXX]", "█████",
        "[Confidential Treatment Requested]", "[†]", "【***】", "【已隐去】",
    ],
)  # fmt: skip
def test_a_struck_out_value_is_a_redaction_and_no_blank(mark):
    text = f"notice of {mark} days"
    assert ([span.of(text) for span in redactions(text)], blanks(text)) == ([mark], [])


@pytest.mark.parametrize(
    "text",
    ["of ____ days", "[●]", "above\n* * *\nbelow", "[Intentionally omitted]", "XXXX年XX月XX日", "a * b"],
)
def test_a_blank_or_a_divider_is_no_redaction(text):
    assert redactions(text) == []


@pytest.mark.parametrize(
    ("quote", "right", "wrong"),
    [("$1.2 bln", 1_200_000_000, 1.2), ("EUR 2,5 Mio.", 2_500_000, 2.5), ("35 USD million", 35_000_000, 35)],
)
def test_grounding_accepts_the_whole_sum_and_not_its_figures(quote, right, wrong):
    text = f"The price is {quote}"
    states = [judge(n, Slot("fee", {}), Span(0, len(text)), Evidence(text)).state for n in (right, wrong)]
    assert states == [State.FOUND, State.UNVERIFIED]
