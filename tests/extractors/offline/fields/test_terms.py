import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.offline.fields.cases import KEY_TERMS, PREAMBLE, case_of, finding, states

RENEWS = (
    "The initial term of this Agreement is two (2) years from the date hereof. It then renews automatically for "
    "successive one-year periods unless either party gives sixty (60) days' written notice. Either party may "
    "terminate this Agreement on ten (10) days' notice of a breach."
)
CHINESE_RENEWS = (
    "本合同有效期为三年，自2024年4月1日起至2027年3月31日止。期满前三十日内双方均未提出异议的，本合同自动续期一年。"
    "保密期限为五年。乙方逾期交付超过十五日的，甲方有权书面通知解除合同。"
)


def money(amount, currency):
    return {"amount": amount, "currency": currency}


STATED = [
    ("effective_date", "Goods ship on 1 June 2024.", "2024-03-10"),
    ("effective_date", "This Agreement takes effect on 1 April 2024.", "2024-04-01"),
    ("effective_date", '"Effective Date" means 1 April 2024.', "2024-04-01"),
    ("effective_date", "The term of this Agreement commences on 1 April 2024.", "2024-04-01"),
    ("effective_date", "It replaces the Trial Agreement effective as of 5 May 2020.", "2024-03-10"),
    ("effective_date", CHINESE_RENEWS, "2024-04-01"),
    ("effective_date", "本合同自二〇二四年五月六日起生效。签订日期：2024年4月28日", "2024-05-06"),
    (
        "effective_date",
        "本合同自双方盖章之日起生效。\n甲方（盖章）：\n日期：2024年3月1日\n乙方（盖章）：\n日期：2024年3月5日",
        "2024-03-05",
    ),
    (
        "effective_date",
        "租赁期自2024年7月1日至2026年6月30日。免租期自2024年6月1日起至2024年6月30日止。",
        "2024-07-01",
    ),
    ("effective_date", "借款期限为十二个月，从2024年2月1日起算。", "2024-02-01"),
    ("expiry_date", "This Agreement continues until 31 December 2025.", "2025-12-31"),
    ("expiry_date", "Expiry Date\t31 December 2025", "2025-12-31"),
    ("expiry_date", CHINESE_RENEWS, "2027-03-31"),
    ("expiry_date", "服务期限：2024年1月1日—2024年12月31日。", "2024-12-31"),
    ("expiry_date", "本协议有效期至2025年6月30日。质保期至2026年6月30日。", "2025-06-30"),
    ("term", RENEWS, "P2Y"),
    ("term", "This Agreement ends on the third anniversary of the Effective Date.", "P3Y"),
    (
        "term",
        "This Agreement lasts 18 months. The duty of secrecy survives for five years after it ends.",
        "P18M",
    ),
    ("term", "Term: 24 months", "P24M"),
    ("term", CHINESE_RENEWS, "P3Y"),
    ("term", "租赁期限共24个月，免租期2个月。", "P24M"),
    ("term", "本合同为固定期限劳动合同，期限三年，其中试用期六个月。", "P3Y"),
    ("term", "本协议自签署之日起两年内有效。", "P2Y"),
    ("term", "本合同期限为壹年。", "P1Y"),
    ("renewal_term", RENEWS, "P1Y"),
    ("renewal_term", "This Agreement then continues from month to month thereafter.", "P1M"),
    ("renewal_term", "This Agreement renews annually.", "P1Y"),
    ("renewal_term", "The term is three years. This Agreement renews for terms of the same length.", "P3Y"),
    ("renewal_term", CHINESE_RENEWS, "P1Y"),
    ("renewal_term", "合同到期后自动顺延，每次顺延六个月。", "P6M"),
    ("notice_period", RENEWS, "P60D"),
    ("notice_period", "Buyer may terminate this Agreement for convenience on three months' notice.", "P3M"),
    (
        "notice_period",
        "Either party may end this Agreement by giving the other 30 days' written notice.",
        "P30D",
    ),
    ("notice_period", CHINESE_RENEWS, "P30D"),
    ("notice_period", "任何一方均可提前六十日书面通知对方解除本合同。", "P60D"),
    ("notice_period", "乙方如需续租，应于租期届满前三个月书面通知甲方。", "P3M"),
    ("notice_period", "任何一方提前30天通知即可终止本协议，且不承担违约责任。", "P30D"),
    ("governing_law", "The courts of Ohio hear disputes, and Texas law governs this Agreement.", "Texas"),
    ("governing_law", "THIS AGREEMENT IS GOVERNED BY THE LAWS OF THE STATE OF\nNEW YORK.", "New York"),
    (
        "governing_law",
        "It is governed by the laws of Ontario and the laws of Canada that apply there.",
        "Ontario",
    ),
    ("governing_law", "This Agreement is governed by the law of England and Wales.", "England and Wales"),
    ("governing_law", "This Agreement is subject to Swiss law.", "Switzerland"),
    ("governing_law", "This Agreement is governed by the laws of Uruguay.", "Uruguay"),
    ("governing_law", "本合同适用中华人民共和国法律，争议提交香港国际仲裁中心。", "中华人民共和国"),
    ("governing_law", "本协议受香港特别行政区法律管辖。", "香港特别行政区"),
    ("governing_law", "本合同的订立和解释均适用中国法律（不含香港、澳门及台湾地区法律）。", "中国"),
    ("contract_value", "The total price is $48,000, payable at $4,000 per month.", money(48000, "USD")),
    ("contract_value", "Buyer shall pay a fixed fee of 1.234,56 €.", money(1234.56, "EUR")),
    ("contract_value", "All amounts are in Canadian dollars. The contract price is $900.", money(900, "CAD")),
    ("contract_value", "Buyer shall pay Supplier the sum of $7,500 for the work.", money(7500, "USD")),
    (
        "contract_value",
        "合同总价为人民币壹拾万元整（￥100,000.00），首付款为人民币3万元。",
        money(100000, "CNY"),
    ),
    ("contract_value", "月租金为8,000元，租金总额为192,000元，押金16,000元。", money(192000, "CNY")),
    ("contract_value", "本项目服务费共计12.5万美元。", money(125000, "USD")),
    ("contract_value", "合同金额（含13%增值税）：￥56,500.00元，其中税额6,500元。", money(56500, "CNY")),
    ("contract_value", "甲方向乙方借款人民币伍拾万元整。", money(500000, "CNY")),
]


@pytest.mark.parametrize(("field", "clause", "value"), STATED)
def test_a_stated_term_is_found(field, clause, value):
    assert finding(field, clause).value == value


@pytest.mark.parametrize(
    ("field", "clause"),
    [
        ("term", "These duties remain in effect for three years after the termination of this Agreement."),
        ("term", "For two years from the date hereof Supplier shall not solicit Buyer's staff."),
        ("term", "保密义务在本合同终止后三年内继续有效。质保期为一年。"),
        ("term", "在合同期限内，乙方应在收到通知后三日内答复。"),
        ("expiry_date", "The term of this Agreement is two years from the first delivery."),
        ("expiry_date", "Prices are fixed until 31 December 2025."),
        ("renewal_term", '"Contract Year" means each successive period of twelve months.'),
        ("renewal_term", "因不可抗力，交货期顺延十日。"),
        ("notice_period", "Buyer may terminate this Agreement on 30 days' notice if Supplier is in breach."),
        (
            "notice_period",
            "Supplier shall give 30 days' notice before its insurance is cancelled or not renewed.",
        ),
        ("notice_period", "甲方应提前三日通知乙方送货。"),
        ("governing_law", "The parties submit to the courts of New York, as applicable law allows."),
        ("governing_law", "Supplier is organized under the laws of Ohio and is governed by its board."),
        ("governing_law", "根据《中华人民共和国民法典》，双方协商一致，订立本合同。"),
        ("governing_law", "乙方是依据中国法律设立的公司，本合同争议由其住所地法院管辖。"),
        ("contract_value", "Supplier's total liability for all fees is limited to $50,000."),
        ("contract_value", "Buyer shall pay a fee of $150 per hour."),
        ("contract_value", "违约金总额为人民币5万元。月租金为8,000元。"),
    ],
)
def test_a_lookalike_is_not_an_answer(field, clause):
    assert states(finding(field, clause)) == ["not_found"]


@pytest.mark.parametrize(
    ("field", "clause", "value"),
    [
        ("expiry_date", "The term of this Agreement is one year, commencing on 1 April 2024.", "2025-03-31"),
        (
            "expiry_date",
            "The term of this Agreement is one year, commencing on 29 February 2024.",
            "2025-02-28",
        ),
        (
            "expiry_date",
            "The term of this Agreement is three years, commencing on the date hereof and terminating on the "
            "third anniversary.",
            "2027-03-10",
        ),
        ("expiry_date", "This Agreement ends two years after the date hereof.", "2026-03-10"),
        ("expiry_date", "合同期限为六个月，自2024年1月1日起计算。", "2024-06-30"),
        ("term", "This Agreement runs from 1 April 2024 until 31 March 2026.", "P2Y"),
        ("term", "服务期限自2024年1月1日起至2025年6月30日止。", "P18M"),
    ],
)
def test_a_computed_value_is_derived_and_says_how(field, clause, value):
    (fact,) = finding(field, clause).facts
    assert (fact.state, fact.value) == ("derived", value)
    assert fact.span
    assert fact.reason.startswith("Worked out")


@pytest.mark.parametrize(
    ("field", "clause", "cause"),
    [
        ("term", "The term of this Agreement is two (3) years.", "two (3) years"),
        ("contract_value", "The total price is Nine Thousand Dollars ($90,000).", "$90,000"),
        ("contract_value", "合同总价为人民币玖仟元整（¥90,000）。", "玖仟"),
        ("effective_date", "Effective Date: 03/04/2024", "date_order"),
    ],
)
def test_two_readings_conflict_and_give_the_cause(field, clause, cause):
    found = finding(field, clause)
    assert (found.value, states(found)) == (None, ["conflicting"] * 2)
    assert cause in found.facts[0].reason


def test_a_date_in_figures_is_settled_by_the_document_before_the_setting():
    clause = "Effective Date: 03/04/2024"
    assert finding("effective_date", clause, date_order="dmy").value == "2024-04-03"
    assert finding("effective_date", f"{clause}\nShips 12/25/2024", date_order="dmy").value == "2024-03-04"


@pytest.mark.parametrize(
    ("field", "text"),
    [
        (
            "effective_date",
            "This Agreement is made as of the ___ day of ______, 20__ between A Ltd and B Ltd.",
        ),
        ("effective_date", "This Agreement is dated as of      , 2024 between A Ltd and B Ltd."),
        ("effective_date", "合同期限自＿＿年＿＿月＿＿日起至＿＿年＿＿月＿＿日止。"),
        ("expiry_date", "合同期限自    年  月  日起至    年  月  日止。"),
        ("term", "The term of this Agreement is ____ months."),
        ("term", "The term of this Agreement is [2 years]."),
        ("notice_period", "任何一方可提前＿＿日书面通知对方解除本合同。"),
        ("governing_law", "This Agreement is governed by the laws of the State of [Insert State]."),
        ("contract_value", "The total fee is $________."),
        ("contract_value", "合同总价为人民币＿＿＿＿元。"),
    ],
)
def test_an_unfilled_form_gives_blanks_and_no_values(field, text):
    found = case_of(text).finding(field)
    assert (found.value, states(found)) == (None, ["blank"])


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (PREAMBLE, "SUPPLY AGREEMENT"),
        (
            "Exhibit 10.4\nALDER MILLS, INC.\nNON-COMPETE AND\nSECRECY AGREEMENT\nI agree.",
            "NON-COMPETE AND SECRECY AGREEMENT",
        ),
        ("AMENDMENT NO. 2 TO LEASE\n\nThis Amendment changes the Office Lease.", "AMENDMENT NO. 2 TO LEASE"),
        ('This Web Hosting Agreement (the "Agreement") is made today.', "Web Hosting Agreement"),
        ("合同编号：QH-01\n房 屋 租 赁 合 同\n甲方：周明", "房屋租赁合同"),
        ("Minutes of the spring meeting", None),
    ],
)
def test_the_title_is_the_heading_as_written(text, title):
    assert case_of(text).finding("title").value == title


def test_the_last_signature_dates_a_contract_that_has_no_other_date():
    text = (
        PREAMBLE.replace("on 10 March 2024 ", "")
        + "By: /s/ O. Haddad\nDate: May 9, 2024\nBy: /s/ D. Reeve\nDate: May 2, 2024"
    )
    (fact,) = case_of(text).finding("effective_date").facts
    assert fact.value == "2024-05-09"
    assert fact.confidence < finding("effective_date", "").facts[0].confidence


def test_a_rival_value_lowers_confidence():
    alone = "This Agreement is governed by the laws of Texas. "
    rival = "This Agreement is governed by the laws of Ohio."
    assert finding("governing_law", alone + rival).facts[0].confidence < 0.6
    assert finding("governing_law", alone).facts[0].confidence >= 0.9


@pytest.mark.parametrize("width", [60, 73, 100])
def test_wrapped_lines_give_the_same_values_and_quote_the_sentence(width):
    text = PREAMBLE + RENEWS
    wrapped = "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n"))
    for field in KEY_TERMS:
        assert case_of(wrapped).finding(field).value == case_of(text).finding(field).value
    quote = case_of(wrapped).finding("term").facts[0].span.of(wrapped)
    assert " ".join(quote.split()) == RENEWS.partition(" It then")[0]


PIECES = [
    PREAMBLE,
    *(clause for _, clause, _ in STATED),
    "\n",
    "\t",
    "  ",
    "____",
    "(",
    '"',
    "İ",
    "乙方：",
    "between ",
]


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 300)), max_size=8))
def test_any_jumble_gives_values_only_with_a_quote_and_a_confidence(pieces):
    text = "".join(piece[:length] for piece, length in pieces)
    case = case_of(text)
    for field in KEY_TERMS:
        for fact in case.finding(field).facts:
            if fact.state.supported:
                assert 0 <= fact.span.start < fact.span.end <= len(text)
                assert 0 < fact.confidence < 1
