import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.memory.note_parser import matter_of
from clausebook.memory.supersession import Relation, contradicts, gist, relation


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("net 30", "net 60"),
        ("Acme's payment terms are net 30.", "Acme's payment terms are net 60."),
        ("Acme pays net 30", "Acme now pays within sixty days of invoice."),
        ("Payment terms for Acme Tools, Inc. are Net 30", "Acme Tools moved from net 30 to net 60."),
        ("Acme pays net 30", "Update: Acme is on net 45 after the renegotiation"),
        ("Acme pays net 30", "Acme的账期已改为60天"),
        ("华为的付款期限为30天。", "华为的付款期限由30天调整为六十天。"),
        ("星河科技的联系人是王芳", "星河科技有限公司的联系人换成李雷"),
        ("Acme's governing law is New York.", "The Acme contract is governed by Delaware law."),
        ("Our contact at Acme is Jane Roe.", "Acme's contact is now Bob Stone"),
        ("Acme's crate fee is $12.", "Acme's crate fee is $15."),
        ("Acme accepts electronic signatures.", "Acme no longer accepts electronic signatures."),
        ("星河科技接受电子签名", "星河科技不再接受电子签名"),
        ("Acme's liability cap is $1 million", "Acme has no liability cap."),
        ("Acme pays net 30", "acme pays net 60"),
        ("Acme warrants goods for 12 months", "Goods from Acme come with a warranty of 24 months"),
        ("北京格林钢铁有限公司的付款期限为30天", "北京格林钢铁有限公司的账期现为60天"),
        ("Acme pays net 30", "Acme's payment terms are now net 60, ask [email] or [phone]"),
        ("Acme invoices monthly", "Acme invoices quarterly"),
        ("Acme's parent company is Birchwood.", "Acme's parent company is now Quillfeather."),
        ("Acme may terminate on 30 days notice", "Acme's notice period is 60 days"),
        ("Acme carries $1m of insurance", "Acme的保险额度增至200万美元"),
        ("Acme may raise prices by 3% a year", "Acme的涨价幅度为5%"),
        ("Acme的合同以香港法律为准", "Acme's governing law is Delaware"),
        ("Jane Roe signs for Acme", "Acme的签字人是王芳"),
        ("Acme's crate fee is $12", "Acme's crate fee rose to $15"),
        ("Acme Limited pays net 30", "Acme Limited agreed payment terms of 60 days"),
        ("Royalty Pharma pays in 30 days", "Royalty Pharma's payment terms are net 60"),
    ],
)
def test_a_new_value_replaces_the_old(older, newer):
    assert relation(older, newer) is Relation.REPLACES


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Acme pays net 30", "Globex pays net 60"),
        ("Acme pays net 30", "Acme's notice period is 60 days"),
        ("Acme pays net 30", "Acme pays by wire transfer"),
        ("Our payment terms are net 30", "Acme pays net 60"),
        ("Acme is a reseller", "Acme is based in Ohio"),
        ("Acme's discount on hardware is 5%", "Acme's discount on software is 10%"),
        ("Acme's 2025 discount is 5%", "Acme's 2026 discount is 7%"),
        ("Invoice 1001 is for $500", "Invoice 1002 is for $700"),
        ("Acme's contact is Jane Roe", "Acme's backup contact is Bob Stone"),
        ("Acme's contact is Jane Roe", "Acme's contact is on holiday"),
        ("Acme's payment terms are net 30", "Acme's payment terms are not net 90"),
        ("星河科技的付款期限为30天", "星海科技的付款期限为60天"),
        ("星河科技的付款期限为30天", "星河科技的质保期为60天"),
        ("星河科技是经销商", "星河科技是上市企业"),
        ("Acme pays net 30", "Acme paid invoice 1775 after 12 days."),
        ("Acme's monthly fee is $50", "Acme's yearly fee is $500"),
        ("Faults must be fixed by Acme in 4 hours", "Faults must be fixed by Globex in 8 hours"),
        ("北京格林钢铁有限公司的付款期限为30天", "北京东维纸业有限公司的付款期限为60天"),
        ("Acme owes Globex $500", "Globex owes Acme $700"),
        ("Acme paid invoice 1775 after 12 days.", "Acme now pays in 60 days"),
        ("Acme's discount is 5%", "Acme's early payment discount is 2%"),
        ("Acme's cyber insurance is $1m", "Acme's liability insurance is $2m"),
        ("Acme's signatory is Jane Roe", "Acme signs in Berlin"),
        ("Acme的质保期为12个月", "Acme的质保金为5%"),
    ],
)
def test_different_facts_both_stand(older, newer):
    assert relation(older, newer) is Relation.SEPARATE


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Acme pays net 30", "Acme pays net 60 on rush orders"),
        ("Acme pays net 30", "Acme Europe pays net 60"),
        ("Acme pays net 30", "We pay Acme net 60"),
        ("Acme pays net 30", "Acme negotiated net 60"),
        ("Acme pays net 30", "Acme pays net 60, but only for spares"),
        ("Acme pays net 30", "Acme may want net 60"),
        ("Acme ordered $500 of bolts", "Acme ordered $700 of bolts"),
        ("Acme's warehouse is in Ohio", "Acme's warehouse is in Texas"),
        ("星河科技的折扣是5%", "星河科技的硬件折扣是8%"),
        ("Acme's hardware discount is 5%", "Acme的硬件折扣是8%"),
        ("Acme's uptime is 99.9%", "Acme's uptime was 97%"),
        ("Acme的故障修复时间为4小时", "Acme在9小时内修复了故障"),
    ],
)
def test_doubt_is_a_conflict(older, newer):
    assert relation(older, newer) is Relation.UNCLEAR


def test_a_word_that_is_enough_in_a_question_does_not_supersede():
    assert (
        relation("Acme's credit limit is $50,000", "Acme gets a $300 credit") is Relation.DEPENDS_ON_MEANING
    )


def test_a_chinese_word_is_not_cut_where_half_of_it_could_be_filler():
    assert matter_of("应在4小时内响应") == "响应"


@pytest.mark.parametrize(
    ("instruction", "note", "expected"),
    [
        ("Read dates as day first.", "Dates are month first.", True),
        ("Report amounts in EUR.", "Report amounts in USD.", True),
        ("Never infer the governing law from the venue.", "Infer the governing law from the venue.", True),
        ("The notice period is 30 days.", "Acme的通知期为60天", True),
        ("金额一律按人民币记录", "金额一律按美元记录", True),
        ("Acme pays net 30.", "Globex pays net 60.", False),
        ("Acme pays net 30.", "Acme's payment terms are net 30.", False),
        ("Read dates as day first.", "Acme pays net 60.", False),
    ],
)
def test_an_instruction_contradicts_a_note(instruction, note, expected):
    assert contradicts(instruction, note) is expected


def test_only_form_is_lost_in_the_gist():
    assert (
        gist("The fee is $1.50.")
        == gist("fee  is $1.50")
        != gist("The fee is $150")
        != gist("The fee is €150")
    )


@settings(derandomize=True, deadline=None, max_examples=100)
@given(*[st.text(st.sampled_from([*"Acme net30$%,.'()\\的是为改天\n"]), max_size=40)] * 2)
def test_odd_notes_can_be_compared(one, other):
    assert isinstance(relation(one, other), Relation)
    assert not contradicts(one, one)
