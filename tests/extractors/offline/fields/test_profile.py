import pytest

from tests.extractors.offline.obligations.cases import CHINESE, ENGLISH, case_of


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("MUTUAL NONDISCLOSURE AGREEMENT", "nda"),
        ("FIRST AMENDMENT TO SUPPLY AGREEMENT", "amendment"),
        ("DISTRIBUTION AND SERVICES AGREEMENT", "distribution"),
        ("RELEASE AGREEMENT", None),
        ("保密协议", "nda"),
        ("房屋租赁合同", "lease"),
    ],
)
def test_kind_follows_the_title(title, kind):
    assert case_of(f"{title}\n\nThe parties agree as follows.").finding("contract_kind").value == kind


def test_kind_follows_the_roles_when_the_title_says_nothing():
    text = "AGREEMENT\n\n" + "The Tenant shall sweep the yard. " * 5
    assert case_of(text).finding("contract_kind").value == "lease"


@pytest.mark.parametrize(
    ("sentence", "renews"),
    [
        ("This Agreement shall automatically renew for one year.", True),
        ("The term will be extended automatically by six months.", True),
        ("This Agreement shall continue from year to year unless either party objects.", True),
        ("This Agreement shall renew for successive one-year terms unless cancelled.", True),
        ("期满前双方均无异议的，本合同自动顺延一年。", True),
        ("本合同期满自动续期一年。", True),
        ("This Agreement shall not automatically renew.", False),
        ("This Agreement shall not renew automatically.", False),
        ("Buyer may renew this Agreement for one year.", False),
        ("The parties may agree in writing to extend the term.", False),
        ("本合同期满后不自动续期，双方可另行签约。", False),
        ("因不可抗力延误的，交货期自动顺延，双方互不追究责任。", False),
    ],
)
def test_only_renewal_by_default_is_automatic(sentence, renews):
    text = ENGLISH + sentence
    fact = case_of(text).finding("automatic_renewal").facts[0]
    assert bool(fact.value) == renews
    assert fact.value is None or fact.span.of(text) == sentence


@pytest.mark.parametrize(
    ("text", "blank"),
    [
        ("This Agreement is made on [Date] between Larch Foods, Inc. and [Name of Supplier].", True),
        ("This Agreement is made on ________ between Larch Foods, Inc. and ____________.", True),
        ("委托合同\n\n甲方：________\n\n乙方：________\n\n期限自____年____月____日起。", True),
        (ENGLISH + "It is dated May ___, 2026.", False),
        (ENGLISH + "The price is [***].\n\nBy: ____________\nName: ____________", False),
        (CHINESE + "乙方应提交报告。", False),
    ],
)
def test_form_is_told_from_a_contract_with_a_gap(text, blank):
    assert bool(case_of(text).finding("blank_form").value) is blank


@pytest.mark.parametrize(
    ("clause", "renews"),
    [
        ("This Agreement auto-renews each year.", True),
        ("This Agreement is evergreen.", True),
        ("The term rolls over automatically each year.", True),
        ("This Agreement shall terminate automatically unless renewed.", None),
        ("This Agreement is signed for Evergreen Mills.", None),
    ],
)
def test_less_usual_wordings_of_renewal(clause, renews):
    assert case_of(ENGLISH + clause).finding("automatic_renewal").value is renews
