import pytest

from clausebook.extractors.offline.fields.parties import aliases
from clausebook.facts import REVIEW_BELOW
from tests.extractors.offline.fields.cases import PREAMBLE, case_of, states

LETTER = """Alder Mills, Inc.
4 Quay Street
May 2, 2024
Birch Capital Partners LLC
9 Hill Road
Attention: Dana Reeve
Dear Ms. Reeve:
You have asked for information about Alder Mills, Inc. (the "Company"), which has engaged Cedar Securities LLC
("Cedar") as its adviser. You will keep it secret.
Very truly yours,
ALDER MILLS, INC.
By: /s/ Omar Haddad
Accepted and agreed:
BIRCH CAPITAL PARTNERS LLC
By: /s/ Dana Reeve
"""
UNDERTAKING = """INVENTION AGREEMENT
As a condition of my employment with Alder Mills, Inc. (the "Company"), I agree as follows:
1. Secrets. I will keep the Company's secrets during and after my employment.
ALDER MILLS, INC.
By: /s/ Omar Haddad
Title: President
/s/ Priya Raman
Priya K. Raman
"""


def named(text):
    return [(party["name"], party["role"]) for party in case_of(text).finding("parties").value]


@pytest.mark.parametrize(
    ("text", "parties"),
    [
        (PREAMBLE, [("Alder Mills, Inc.", "Buyer"), ("Birch Grain LLC", "Supplier")]),
        (
            "This Agreement is entered into by and between Jo A. Marsh, an individual residing at 4 Elm Street, "
            'Salem, Oregon ("Employee"), and Fir\nand Gale Trust Company (the "Company").',
            [("Jo A. Marsh", "Employee"), ("Fir and Gale Trust Company", "Company")],
        ),
        (
            "This Agreement is made between Alder Mills, Inc. (f/k/a Old Mills, Inc.), a subsidiary of Oak "
            'Holdings Ltd. ("Alder"), and ON TIME NOW, LLC, a Texas company ("Carrier").\n'
            'WHEREAS, Carrier works for Pine Stores Corp., a Utah corporation ("Pine").',
            [("Alder Mills, Inc.", None), ("ON TIME NOW, LLC", "Carrier")],
        ),
        (
            "THIS DEED is dated 1 May 2024\n\nPARTIES:\n\n(1) Wren Analytics Limited, registered in England with "
            "number 01234567 (the Licensor); and\n\n(2) Tern Water plc of 2 Dock Road, Leeds (the Licensee).",
            [("Wren Analytics Limited", "Licensor"), ("Tern Water plc", "Licensee")],
        ),
        (
            "SERVICE CONTRACT\nParty A: Heron (Tianjin) Trading Co., Ltd.\nParty B: Ibis Systeme GmbH & Co. KG\n",
            [("Heron (Tianjin) Trading Co., Ltd.", "Party A"), ("Ibis Systeme GmbH & Co. KG", "Party B")],
        ),
        (
            "ORDER FORM\nCustomer\tAlder Mills, Inc.\nSupplier\tBirch Grain LLC\n",
            [("Alder Mills, Inc.", "Customer"), ("Birch Grain LLC", "Supplier")],
        ),
        (
            'This Agreement is made among Alder Mills, Inc. ("Alder"), Birch Grain LLC ("Birch") and the '
            'University of Upper Vale, a public body ("University").',
            [
                ("Alder Mills, Inc.", None),
                ("Birch Grain LLC", None),
                ("University of Upper Vale", "University"),
            ],
        ),
        (
            "This Agreement is made between Alder Mills and Birch Grain.",
            [("Alder Mills", None), ("Birch Grain", None)],
        ),
        (
            'SUPPLY TERMS\n"Buyer" means Alder Mills, Inc.\n"Supplier" means Birch Grain LLC.',
            [("Alder Mills, Inc.", "Buyer"), ("Birch Grain LLC", "Supplier")],
        ),
        (LETTER, [("Alder Mills, Inc.", "Company"), ("Birch Capital Partners LLC", None)]),
        (UNDERTAKING, [("Alder Mills, Inc.", "Company"), ("Priya K. Raman", None)]),
    ],
)
def test_english_parties_are_those_who_enter_into_the_contract(text, parties):
    assert named(text) == parties


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        (
            "甲方（买方）：青禾（杭州）食品有限公司\n地址：杭州市\n乙方（卖方）：白鹭机械厂",
            "青禾（杭州）食品有限公司",
            "白鹭机械厂",
        ),
        ("甲　方：青禾食品有限公司　　乙　方：王小明　身份证号：略", "青禾食品有限公司", "王小明"),
        ("出租方（以下简称甲方）：李建国\n承租方（以下简称乙方）：欧阳明月", "李建国", "欧阳明月"),
        (
            "本协议由青禾食品有限公司（以下简称“甲方”）与和风科技有限公司（以下简称“乙方”）签订。",
            "青禾食品有限公司",
            "和风科技有限公司",
        ),
        ("甲方\t青禾食品有限公司\t乙方\t白鹭律师事务所", "青禾食品有限公司", "白鹭律师事务所"),
        (
            "甲方（用人单位）\n名称：青禾食品有限公司\n住所：杭州\n乙方（劳动者）\n姓名：陈静\n性别：女",
            "青禾食品有限公司",
            "陈静",
        ),
        (
            "委托方：青禾食品有限公司（以下简称甲方）\n受托方：江南理工大学（以下简称乙方）",
            "青禾食品有限公司",
            "江南理工大学",
        ),
        (
            "甲方：\n青禾食品有限公司\n乙方：\n白鹭投资中心（有限合伙）",
            "青禾食品有限公司",
            "白鹭投资中心（有限合伙）",
        ),
        (
            "甲方：青禾食品有限公司\n乙方：Ibis Systems Pte. Ltd.\n双方经友好协商，就采购事宜达成如下协议。",
            "青禾食品有限公司",
            "Ibis Systems Pte. Ltd.",
        ),
        (
            "甲方：青禾食品有限公司南京分公司，住所地南京市\n乙方：张伟，男，汉族",
            "青禾食品有限公司南京分公司",
            "张伟",
        ),
        (
            "甲方：青禾食品有限公司\n乙方：的卢应用技术有限责任公司",
            "青禾食品有限公司",
            "的卢应用技术有限责任公司",
        ),
    ],
)
def test_chinese_parties_follow_their_labels(text, first, second):
    assert named(f"合作协议\n{text}") == [(first, "甲方"), (second, "乙方")]
    assert case_of(f"合作协议\n{text}").finding("party_b").value == second


def test_a_chinese_contract_may_use_roles_alone():
    assert named("借款合同\n出借人：周明\n借款人：白鹭科技有限公司") == [
        ("周明", "出借人"),
        ("白鹭科技有限公司", "借款人"),
    ]


def test_aliases_hold_everything_that_a_party_is_called():
    english = (
        'This Agreement is between Alder Mills, Inc. ("Alder" or the "Company") and ______ ("Consultant").'
    )
    assert aliases(case_of(english)) == {
        "Alder Mills, Inc.": {"Alder", "Company"},
        "Consultant": {"Consultant"},
    }
    assert aliases(case_of("甲方（委托人）：周明\n乙方（受托人）：陈静"))["陈静"] == {"乙方", "受托人"}


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ('This Agreement is between Alder Mills, Inc. ("Company") and [Name] ("Consultant").', "Consultant"),
        ("租赁合同\n甲方：青禾食品有限公司\n乙方：＿＿＿＿\n地址：＿＿＿＿", "乙方"),
    ],
)
def test_an_unnamed_party_is_blank_and_goes_by_its_role(text, role):
    case = case_of(text)
    assert states(case.finding("parties")) == ["found", "blank"]
    assert case.finding("party_b").value == role


def test_whoever_says_i_agree_is_party_b_even_without_a_signature():
    unsigned = case_of(UNDERTAKING.partition("/s/ Priya")[0])
    assert unsigned.finding("party_b").value == "the undersigned"
    assert "I" in aliases(unsigned)["the undersigned"]
    assert "I" in aliases(case_of(UNDERTAKING))["Priya K. Raman"]


def test_a_blank_is_never_an_alias():
    case = case_of('This Agreement is between Alder Mills, Inc. ("Alder") and ______ (called "______").')
    assert aliases(case) == {"Alder Mills, Inc.": {"Alder"}}


@pytest.mark.parametrize("own", ["Birch Grain, L.L.C.", "birch grain", "Birch"])
def test_party_b_is_the_party_that_is_not_our_own(own):
    (fact,) = case_of(PREAMBLE, own_parties=(own,)).finding("party_b").facts
    assert fact.value == "Alder Mills, Inc."
    assert fact.confidence > 0.8


def test_the_contracts_own_party_b_outranks_the_setting():
    case = case_of("甲方：青禾食品有限公司\n乙方：白鹭科技有限公司", own_parties=("白鹭科技",))
    assert case.finding("party_b").value == "白鹭科技有限公司"


@pytest.mark.parametrize(
    ("title", "first", "second", "reviewed"),
    [
        ("Agreement", "Alder", "Birch", True),
        ("Mutual Non-Disclosure Agreement", "Alder", "Birch", False),
    ],
)
def test_the_second_named_is_a_guess_reviewed_unless_it_is_safe(title, first, second, reviewed):
    text = f'This {title} is between Alder Mills, Inc. ("{first}") and Birch Grain LLC ("{second}").'
    (fact,) = case_of(text).finding("party_b").facts
    assert (fact.value, fact.state) == ("Birch Grain LLC", "derived")
    assert fact.confidence < 0.6
    assert (fact.confidence < REVIEW_BELOW) == reviewed


@pytest.mark.parametrize(
    ("performer", "other", "words"),
    [
        ("Supplier", "Buyer", ""),
        ("Distributor", "Supplier", ""),
        ("Subcontractor", "Contractor", ""),
        ("Licensee", "Licensor", ""),
        ("Tenant", "Landlord", ""),
        ("Borrower", "Bank", ""),
        ("Alder", "Customer", ""),
        ("Alder", "Birch", "Birch hereby engages Alder to mill its grain."),
    ],
)
def test_party_b_is_the_one_who_performs_in_either_order(performer, other, words):
    named = [f'Alder Mills, Inc. ("{performer}")', f'Birch Grain LLC ("{other}")']
    for order in (named, named[::-1]):
        (fact,) = (
            case_of(f"This Agreement is between {' and '.join(order)}. {words}").finding("party_b").facts
        )
        assert fact.value == "Alder Mills, Inc."
        assert fact.confidence >= REVIEW_BELOW


@pytest.mark.parametrize(
    "head",
    [
        "聘请方：杭州青禾食品有限公司\n受聘方：南京白鹭律师事务所",
        "需方 杭州青禾食品有限公司 联系人 冉川\n供方 南京白鹭律师事务所 联系人 华宜",
        "用能单位（甲方）\t杭州青禾食品有限公司\n服务单位（乙方）\t南京白鹭律师事务所",
        "杭州青禾食品有限公司（以下简称委托人）因货款纠纷，委托南京白鹭律师事务所（以下简称受托人）代理。",
    ],
)
def test_chinese_parties_follow_any_label_at_the_head(head):
    found = case_of(f"服务合同\n\n{head}\n\n第一条 内容。\n\n委托人：（盖章）\n受托人：（盖章）").finding(
        "parties"
    )
    assert [party["name"] for party in found.value] == ["杭州青禾食品有限公司", "南京白鹭律师事务所"]


def test_name_is_kept_as_written_and_a_bare_one_is_less_sure():
    listed = case_of(PREAMBLE.replace("Inc.", "Incorporated")).finding("parties").facts[0]
    assert (listed.value["name"], listed.confidence > 0.9) == ("Alder Mills, Incorporated", True)
    bare = (
        case_of(PREAMBLE.replace("Alder Mills, Inc., a Delaware corporation", "Quorrel"))
        .finding("parties")
        .facts[0]
    )
    assert bare.confidence < listed.confidence


@pytest.mark.parametrize(
    "name",
    [
        "Thistle and Marrow Bank of Oregon, N.A.", "Pellucid Freight GmbH & Co. KG", "Quorrel",
        "Maria van der Hoek", "Centre for Soil Testing and Advice", "Secretary of State for Harbours",
        "The Regents of the University of Upper Vale", "e-larch, Inc.", "Growers' Supply West, Inc.",
        "Wren, Tern & Ibis LLP", "City of Upper Vale", "José Núñez de la Vega",
    ],
)  # fmt: skip
def test_a_name_is_whole_in_either_place(name):
    for first, second in ((name, "Alder Mills, Inc."), ("Alder Mills, Inc.", name)):
        text = f'This Agreement is made between {first} ("Customer") and {second} ("Supplier").'
        assert named(text) == [(first, "Customer"), (second, "Supplier")]


TREES = "Alder Birch Cedar Damson Elder Fennel Gorse Hazel Ivy Juniper Kale Larch Maple Nettle"
COMPANIES = [f"{tree} Holdings Ltd" for tree in TREES.split()]
REGISTERED = "a company incorporated in England whose registered office is at 1 High Street, London EC1A 1AA"


@pytest.mark.parametrize(
    "listing",
    [
        ";\n\n".join(f"({n}) {name}, {REGISTERED}" for n, name in enumerate(COMPANIES, 1)),
        "\n\n".join(f"{n}. {name}, {REGISTERED}." for n, name in enumerate(COMPANIES, 1)),
        ", ".join(f'{name}, {REGISTERED} ("{name.split()[0]}")' for name in COMPANIES),
        f"{', '.join(COMPANIES[:-1])} and {COMPANIES[-1]}, all of Leeds",
    ],
    ids=["bracketed numbers", "numbers", "described", "bare"],
)
def test_any_number_of_parties_is_read(listing):
    text = f"This Agreement is made among:\n\n{listing}.\n\nWHEREAS, they buy from Oak Stores Ltd."
    assert named(text) == [(name, None) for name in COMPANIES]


@pytest.mark.parametrize(
    "form",
    [
        "BUYER: {0}\tSELLER: {1}",
        "Buyer name: {0}\nSeller name: {1}",
        "Buyer\tSeller\n{0}\t{1}",
        "Buyer\tSeller\nSignature\nPrint Name\tAna Ruiz\tTom Okafor\nCompany\t{0}\t{1}",
        "Name\tRole\tAddress\n{0}\tBuyer\t4 Quay Street\n{1}\tSeller\t9 Hill Road",
        "Buyer:\nSignature:\nCompany: {0}\nSeller:\nSignature:\nCompany: {1}",
        "AGREEMENT made BETWEEN the Buyer: {0}\n4 Quay Street\nand the Seller:\n{1}\n9 Hill Road",
    ],
)
def test_parties_are_read_from_labels_and_tables(form):
    names = "Quorrel", "Thistle and Marrow Software Ltd"
    case = case_of(f"ORDER FORM\n\n{form.format(*names)}\n\nPilot: {{pilot}}\nName: [Name of contact]\n")
    found = [(party["name"], party["role"].title()) for party in case.finding("parties").value]
    assert found == list(zip(names, ("Buyer", "Seller"), strict=True))
    assert not case.finding("blank_form").value


@pytest.mark.parametrize(
    ("called", "role"),
    [
        (' ("Birch" or the "Licensee")', "Licensee"),
        (", as Administrative Agent", "Administrative Agent"),
        (' (the "Repairer")', "Repairer"),
        (' ("Birch")', None),
        (' ("Birch Company")', None),
        (' ("Spain")', None),
        (" (Singapore)", None),
    ],
)
def test_a_role_is_no_short_name_and_no_country(called, role):
    text = f'This Agreement is between Alder Mills, Inc. ("Buyer") and Birch Grain LLC{called}. The Repairer shall act.'
    assert named(text)[1] == ("Birch Grain LLC", role)


@pytest.mark.parametrize(
    ("text", "parties"),
    [
        ("债权人：青禾银行\n保证人一：周明\n保证人二：陈静", "青禾银行 债权人 周明 保证人一 陈静 保证人二"),
        ("甲方：青禾中学\n乙方：周明、陈静", "青禾中学 甲方 周明 乙方 陈静 乙方"),
        ("项目\t甲方\t乙方\n名称\t青禾食品有限公司\t周明", "青禾食品有限公司 甲方 周明 乙方"),
        (
            "本协议由青禾有限公司（“青禾”）与白鹭有限公司（“白鹭”）订立。",
            "青禾有限公司 None 白鹭有限公司 None",
        ),
        ("本协议由青禾有限公司、白鹭有限公司与周明签订。", "青禾有限公司 None 白鹭有限公司 None 周明 None"),
        (
            "青禾有限公司（以下称“客户”）聘请白鹭有限公司（以下称“顾问”）。",
            "青禾有限公司 客户 白鹭有限公司 顾问",
        ),
        (
            "(1) 青禾有限公司（下稱「業主」）；及\n(2) 白鷺有限公司（下稱「租客」）。",
            "青禾有限公司 業主 白鷺有限公司 租客",
        ),
    ],
)
def test_chinese_parties_are_read_from_lists_tables_and_prose(text, parties):
    assert " ".join(f"{name} {role}" for name, role in named(f"合作协议\n{text}")) == parties


def test_an_official_form_with_its_options_left_open_is_not_blank():
    form = "委托合同\n甲方（委托人）：{}\n联系人：______\n乙方（受托人）：{}\n" + "其他：______\n" * 9
    assert case_of(form.format("______", "______")).finding("blank_form").value
    assert not case_of(form.format("青禾食品有限公司", "周明")).finding("blank_form").value
