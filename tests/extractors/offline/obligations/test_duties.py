import pytest

from clausebook.extractors.duty_topics import OTHER, TOPICS
from clausebook.extractors.schema import built_in_fields
from tests.extractors.offline.obligations.cases import CHINESE, ENGLISH, case_of

BUYER, SUPPLIER = "Larch Foods, Inc.", "Oakum Mills LLC"
CLIENT, ADVISER = "杭州青岚食品有限公司", "苏州白榆咨询有限公司"


def duties_in(text):
    return case_of(text).finding("duties").value


@pytest.mark.parametrize(
    ("sentence", "parties", "kind"),
    [
        ("Supplier has to deliver the pallets by noon.", [SUPPLIER], "duty"),
        ("Supplier needs to weigh each sack.", [SUPPLIER], "duty"),
        ("Supplier is to label each crate.", [SUPPLIER], "duty"),
        ("Supplier is not to reuse a crate.", [SUPPLIER], "prohibition"),
        ("Supplier has a duty to sweep the yard.", [SUPPLIER], "duty"),
        ("The crates are to be labelled by Supplier.", [SUPPLIER], "duty"),
        ("Labelling is the sole responsibility of Supplier.", [SUPPLIER], "duty"),
        ("It is Supplier's responsibility to label the crates.", [SUPPLIER], "duty"),
        ("Storage charges are payable by Buyer within thirty days.", [BUYER], "duty"),
        ("Demurrage is payable monthly by Buyer.", [BUYER], "duty"),
        ("The price is payable to Supplier on delivery.", [BUYER], "duty"),
        ("Supplier shall be paid monthly.", [BUYER], "duty"),
        ("Supplier shall receive a commission of 3%.", [BUYER], "duty"),
        ("Buyer must be notified of each recall.", [SUPPLIER], "duty"),
        ("Each label must be approved in writing by Buyer.", [SUPPLIER], "duty"),
        ("Any overpayment shall be refunded to Buyer.", [SUPPLIER], "duty"),
        ("Supplier hereby indemnifies Buyer against weevils.", [SUPPLIER], "duty"),
        ("Supplier shall and shall cause its drivers to wear boots.", [SUPPLIER], "duty"),
        ("Supplier agrees that the recipes are secret and to keep them locked up.", [SUPPLIER], "duty"),
        ("At no time during the harvest shall Supplier close the mill.", [SUPPLIER], "prohibition"),
        ("No party has the right to assign its orders.", [BUYER, SUPPLIER], "prohibition"),
        ("The Receiving Party shall lock up the recipes.", [BUYER, SUPPLIER], "duty"),
        ("The audited party shall open its books.", [BUYER, SUPPLIER], "duty"),
        (
            "Each party hereto, its employees and agents agree not to gossip.",
            [BUYER, SUPPLIER],
            "prohibition",
        ),
        ("Supplier or its designee shall unload the lorry.", [SUPPLIER], "duty"),
        ("Supplier at its own expense shall sweep the yard.", [SUPPLIER], "duty"),
        ("The staff of Supplier shall wear boots.", [SUPPLIER], "duty"),
        ("In this case, Supplier shall remill the flour.", [SUPPLIER], "duty"),
        ("Supplier agrees promptly to return the keys.", [SUPPLIER], "duty"),
        ("Supplier shall and does hereby indemnify Buyer.", [SUPPLIER], "duty"),
        ("Supplier shall have sole responsibility for the sacks.", [SUPPLIER], "duty"),
        ("Buyer may send questions to Supplier and Supplier shall answer them.", [SUPPLIER], "duty"),
        (
            "Supplier may settle the claim (provided that Supplier shall not admit fault).",
            [SUPPLIER],
            "prohibition",
        ),
        ("The party prevented by a flood shall tell the other.", [BUYER, SUPPLIER], "duty"),
        ("Freight shall be for the account of Buyer.", [BUYER], "duty"),
        ("The policies shall name Buyer as an additional insured.", [SUPPLIER], "duty"),
        ("Supplier's use of the logo shall comply with the style guide.", [SUPPLIER], "duty"),
        ("The Buyer logos may not be altered.", [SUPPLIER], "prohibition"),
        ("All work shall be completed by May.", [SUPPLIER], "duty"),
        ("The goods shall conform to the sample.", [SUPPLIER], "duty"),
        ("It is up to Supplier to label each crate.", [SUPPLIER], "duty"),
        ("Buyer pays the storage charges.", [BUYER], "duty"),
        ("Supplier delivers the pallets every Monday.", [SUPPLIER], "duty"),
        ("Supplier takes responsibility for repairs.", [SUPPLIER], "duty"),
        ("Freight is borne by Buyer.", [BUYER], "duty"),
        ("Buyer requires Supplier to keep records.", [SUPPLIER], "duty"),
        ("Supplier is in charge of unloading.", [SUPPLIER], "duty"),
        ("Supplier mustn't subcontract.", [SUPPLIER], "prohibition"),
        ("Supplier isn’t allowed to subcontract.", [SUPPLIER], "prohibition"),
        ("Supplier is barred from subcontracting.", [SUPPLIER], "prohibition"),
        ("Subcontracting by Supplier is prohibited.", [SUPPLIER], "prohibition"),
        ("Subcontracting by Supplier is not permitted.", [SUPPLIER], "prohibition"),
        ("It is incumbent upon Supplier to deliver on time.", [SUPPLIER], "duty"),
        ("Responsibility for unloading rests with Buyer.", [BUYER], "duty"),
        ("The cost of freight is for Buyer's account.", [BUYER], "duty"),
        ("Supplier hereby binds itself to deliver weekly.", [SUPPLIER], "duty"),
        ("Supplier pledges to deliver weekly.", [SUPPLIER], "duty"),
        ("Both sides promise to keep the recipes secret.", [BUYER, SUPPLIER], "duty"),
        ("Neither side may assign its orders.", [BUYER, SUPPLIER], "prohibition"),
        ("Supplier pledges to Buyer all of its stock.", [], None),
        ("Any refund is payable within ten days.", [], None),
        ("Supplier supplies flour to many bakeries.", [], None),
        ("Supplier assumes no responsibility for weevils.", [], None),
        ("Nothing here means that Buyer will order any flour.", [], None),
        ("Supplier will not need to test the flour.", [], None),
        ("Supplier shall only be liable for direct loss.", [], None),
        ("No liability shall be incurred by either party.", [], None),
        ("Supplier does not have to work on Sundays.", [], None),
        ("Neither party has to renew.", [], None),
        ("Supplier has the right to rest.", [], None),
        ("Supplier cannot guarantee the weather.", [], None),
        ("The purpose of this Agreement is to feed the town.", [], None),
        ("If Supplier has to close the mill, Buyer may cancel.", [], None),
        ("No fee is payable by Buyer.", [], None),
    ],
)
def test_who_is_bound(sentence, parties, kind):
    assert [(each["party"], each["kind"]) for each in duties_in(ENGLISH + sentence)] == [
        (p, kind) for p in parties
    ]


@pytest.mark.parametrize("before", ["Buyer shall pay on time.", "Supplier shall supply the goods."])
@pytest.mark.parametrize(
    ("sentence", "party"),
    [
        ("Goods are to be delivered to Leeds within ten days of an order.", SUPPLIER),
        ("The Products shall be shipped in sealed cartons.", SUPPLIER),
        ("The Equipment shall be installed by 1 June 2025.", SUPPLIER),
        ("Defective Goods shall be replaced free of charge.", SUPPLIER),
        ("The Goods shall be free from defects for 12 months.", SUPPLIER),
        ("Delivery shall be made within 14 days of each order.", SUPPLIER),
        ("Delivery will take place no later than 30 June 2025.", SUPPLIER),
        ("Invoices shall be issued monthly in arrears.", SUPPLIER),
        ("Invoices are payable within 45 days.", BUYER),
        ("Payment must be received by the fifth of the month.", BUYER),
        ("Orders shall be placed ten days ahead.", BUYER),
    ],
)
def test_a_passive_binds_the_side_whose_act_it_is_whoever_acted_last(before, sentence, party):
    found = duties_in(f"{ENGLISH}1. {before}\n\n2. {sentence}")
    assert [each["party"] for each in found if each["text"].endswith(sentence)] == [party]


@pytest.mark.parametrize(
    "opening",
    [
        'between Larch Foods, Inc. ("Buyer") and Oakum Mills LLC ("Oakum"), as Milling Agent.',
        'between Larch Foods, Inc. ("Buyer") and Oakum Mills LLC ("Oakum").',
    ],
)
def test_role_that_is_not_defined_in_quotes_is_the_party_that_never_acts(opening):
    milling = [f"Milling Agent shall {act}." for act in ("deliver flour", "keep books", "notify Buyer")]
    found = duties_in(f"This Agreement is made {opening}\n\nBuyer shall pay. {' '.join(milling)}")
    assert [each["text"] for each in found if each["party"] == SUPPLIER] == milling


def test_role_after_an_and_is_not_the_party_before_it():
    text = (
        f'Company Name: {SUPPLIER}\n\nThis Agreement is made between Bank of Larch, N.A. ("Bank of Larch"), a bank, '
        'and the above-named supplier ("Supplier").\n\nBank of Larch shall pay. '
        + "Supplier shall deliver flour. "
        * 3
    )
    assert [each["text"] for each in duties_in(text) if "Larch" in each["party"]] == [
        "Bank of Larch shall pay."
    ]


def test_third_party_that_is_not_named_keeps_its_duties_by_role():
    text = "Buyer shall pay. Supplier shall deliver flour. " + "The Carrier shall keep the flour dry. " * 3
    assert {each["party"] for each in duties_in(ENGLISH + text)} == {BUYER, SUPPLIER, "Carrier"}


def test_letter_and_role_before_a_colon_belong_to_the_name_after_it():
    case = case_of(
        "Haulage Agreement   Party A (Shipper): Larch Foods, Inc. Address: 1 Mill Road   Party B (Carrier): "
        "Oakum Mills LLC Address: 2 Weir Road\n\nParty A shall pay the freight. Party B shall drive safely."
    )
    assert [each["text"] for each in case.finding("obligations").value] == ["Party B shall drive safely."]
    assert case.finding("party_b").value == SUPPLIER


@pytest.mark.parametrize(
    ("lead_in", "kinds"),
    [
        ("Supplier shall help in these ways:", ["duty"]),
        ("While any sum is unpaid, Supplier shall not:", ["prohibition"]),
        ("Supplier may do these things:", []),
    ],
)
def test_unnumbered_command_goes_with_the_lead_in_before_it(lead_in, kinds):
    found = duties_in(
        f"{ENGLISH}{lead_in}\n\nRecords. Keep the weights of all loads.\n\nSell the bran to farms in the valley."
    )
    assert [each["kind"] for each in found if each["text"].endswith("valley.")] == kinds
    assert all("shall not" in each["text"] for each in found if each["kind"] == "prohibition")


@pytest.mark.parametrize(
    ("text", "lead_in"),
    [
        (ENGLISH + "Supplier may not:\n- smoke on site;\n- reuse crates.", "Supplier may not"),
        (
            ENGLISH + "Supplier shall refrain from:\n(a) smoking on site;\n(b) reusing crates.",
            "Supplier shall refrain",
        ),
        (
            ENGLISH + "The following are prohibited for Supplier:\n* smoking\n* reusing crates",
            "The following are",
        ),
        (CHINESE + "禁止乙方从事下列行为：\n1．转包；\n2．泄露资料。", "禁止乙方"),
    ],
)
def test_each_prohibited_item_shows_what_prohibits_it(text, lead_in):
    assert [(each["kind"], each["text"].startswith(lead_in)) for each in duties_in(text)] == [
        ("prohibition", True)
    ] * 2


@pytest.mark.parametrize(
    ("words", "parties"),
    [
        ("服务费由甲方按月支付。", [CLIENT]),
        ("设备由乙方安装调试。", [ADVISER]),
        ("乙方务必按时到场。", [ADVISER]),
        ("甲方于验收后十日内付清余款。", [CLIENT]),
        ("乙方的服务内容包括：\n（一）每月巡检；\n（二）提交记录。", [ADVISER] * 2),
        ("乙方按下列要求完成工作：\n1．每月巡检；\n2．提交记录。", [ADVISER] * 2),
        ("乙方要求甲方说明理由的，不影响付款。", []),
    ],
)
def test_who_is_bound_in_chinese(words, parties):
    assert [each["party"] for each in duties_in(CHINESE + words)] == parties


def test_the_bargain_is_key_and_what_may_never_arise_is_not():
    rare = "".join(
        f"If mill {number} floods, Supplier shall pay the costs of pump {number}.\n\n" for number in range(12)
    )
    main = ["Supplier shall not sell flour to any other company.", "Supplier shall manufacture the flour."]
    key = [each["text"] for each in duties_in(ENGLISH + rare + " ".join(main)) if each["importance"] == "key"]
    assert key[-2:] == main


@pytest.mark.parametrize(
    ("title", "aliases", "terms"),
    [
        (
            "LICENCE",
            ("Larch", "Oakum"),
            "Larch hereby grants to Oakum a licence. Oakum shall pay Larch a royalty.",
        ),
        ("SUPPLY", ("Larch", "Oakum"), "Oakum shall supply flour. Larch shall pay Oakum monthly."),
        (
            "SERVICES",
            ("Adviser", "Oakum"),
            "Oakum shall provide research services. Adviser shall pay Oakum a fee.",
        ),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_party_b_goes_by_what_it_does_and_not_by_order(title, aliases, terms, step):
    named = [f'{name} ("{alias}")' for name, alias in zip((BUYER, SUPPLIER), aliases, strict=True)][::step]
    text = f"{title} AGREEMENT\n\nThis Agreement is made between {' and '.join(named)}.\n\n{terms}"
    assert case_of(text).finding("party_b").value == SUPPLIER


def test_three_parties_and_a_name_for_two_of_them():
    text = (
        'This Agreement is among Alder Mills, Inc. ("Alder"), Birch Grain LLC ("Birch") and Cedar Bank Ltd ("Cedar"). '
        "\n\nAlder and Birch shall repay the loan. Neither Alder, Birch nor Cedar shall publish it. Cedar shall lend."
    )
    bound = {}
    for each in duties_in(text):
        bound.setdefault(each["text"].split()[0], set()).add(each["party"].split()[0])
    assert bound == {"Alder": {"Alder", "Birch"}, "Neither": {"Alder", "Birch", "Cedar"}, "Cedar": {"Cedar"}}


@pytest.mark.parametrize(
    "sellers",
    [
        'Alder Mills, Inc. and Birch Grain LLC (collectively, the "Sellers")',
        'Alder Mills, Inc. ("Alder") and Birch Grain LLC ("Birch" and, together with Alder, the "Sellers")',
    ],
)
def test_collective_name_binds_each_of_its_parties(sellers):
    text = f'This Agreement is among Cedar Foods Ltd ("Buyer"), {sellers}.\n\nThe Sellers shall deliver.'
    assert [each["party"] for each in duties_in(text)] == ["Alder Mills, Inc.", "Birch Grain LLC"]


def test_letter_in_brackets_after_a_role_is_that_partys():
    text = "Borrower (Party A): Alder Mills, Inc.\n\nLender (Party B): Cedar Bank Ltd\n\nParty A shall repay."
    assert [each["party"] for each in duties_in(text)] == ["Alder Mills, Inc."]
    assert case_of(text).finding("party_b").value == "Cedar Bank Ltd"


def test_consent_that_may_not_be_withheld_binds_its_giver():
    found = duties_in(
        ENGLISH + "Supplier shall submit each label. Such approval shall not be unreasonably withheld."
    )
    assert (found[-1]["party"], found[-1]["importance"]) == (BUYER, "routine")


def test_item_cut_off_from_its_list_keeps_the_lead_in():
    listing = (
        "Supplier shall not:\n\n(a) bleach it;\n\n(b) blend it.\n\n(d) Sell the bran to any baker in Ohio."
    )
    assert (
        duties_in(ENGLISH + listing)[-1]["text"] == "Supplier shall not: Sell the bran to any baker in Ohio."
    )


def test_it_in_a_list_of_covenants_is_the_party_that_gives_them():
    listing = (
        "Supplier covenants to Buyer that:\n\n(a) It is solvent.\n\n(b) It will keep the mill clean and dry."
    )
    assert [each["party"] for each in duties_in(ENGLISH + listing)] == [SUPPLIER]


@pytest.mark.parametrize(
    "lead_in",
    [
        "乙方应按下列要求完成服务工作：",
        "乙方应当按照以下标准和进度向甲方提供服务：",
        "受托人负责以下工作：",
        "乙方的服务应达到如下要求：",
    ],
)
@pytest.mark.parametrize("marks", [("1．", "2．"), ("（一）", "（二）"), ("1、", "2、")])
def test_chinese_items_under_a_lead_in(lead_in, marks):
    items = f"{marks[0]}服务进度：每月十日前提交巡检记录；\n{marks[1]}服务质量：设备完好率不低于98%。"
    found = duties_in(f"{CHINESE}第一条 {lead_in}\n{items}\n第二条 甲方应在验收后十日内付款。")
    assert [(each["party"], each["text"]) for each in found] == [
        (ADVISER, "服务进度：每月十日前提交巡检记录"),
        (ADVISER, "服务质量：设备完好率不低于98%。"),
        (CLIENT, "甲方应在验收后十日内付款。"),
    ]


def test_chinese_prohibited_item_keeps_its_lead_in():
    found = duties_in(CHINESE + "乙方不得有下列行为：\n\n（1）收受回扣；\n\n（2）泄露配方。")
    assert found[0]["text"] == "乙方不得有下列行为：收受回扣"


@pytest.mark.parametrize(
    ("sentence", "topic"),
    [
        ("Buyer shall pay each invoice on delivery.", "payment"),
        ("Buyer shall purchase at least 900 tons a year.", "minimum_commitment"),
        ("Supplier shall deliver the flour weekly.", "delivery"),
        ("Supplier shall not sell to any competitor of Buyer.", "exclusivity"),
        ("Supplier shall maintain insurance of at least $1,000,000.", "insurance"),
        ("Supplier shall keep the recipes confidential.", "confidentiality"),
        ("Supplier shall send a monthly report.", "reporting"),
        ("Supplier shall not assign this Agreement.", "assignment"),
        ("Supplier shall whistle.", "other"),
        ("甲方应在十日内支付服务费。", "payment"),
        ("甲方每年采购量应不少于900吨。", "minimum_commitment"),
        ("乙方应对配方保密。", "confidentiality"),
        ("Supplier will not make cartons for any other maker of cereal.", "exclusivity"),
        ("Buyer shall buy flour from Supplier only.", "exclusivity"),
        ("Buyer shall not purchase flour from anyone else.", "exclusivity"),
        (
            "Supplier shall not make the Confidential Information available to any other person.",
            "confidentiality",
        ),
        ("Buyer commits to purchasing no fewer than 500 tonnes a year.", "minimum_commitment"),
        ("Buyer shall take at least 80% of the forecast volume.", "minimum_commitment"),
        ("Supplier is to carry public liability cover of $2 million.", "insurance"),
        ("Supplier shall not offer a job to any of Buyer's staff.", "non_solicitation"),
        ("Supplier shall keep the service available 99.9% of the time.", "quality"),
        ("Buyer must settle the balance on completion.", "payment"),
    ],
)
def test_topic(sentence, topic):
    assert [each["topic"] for each in duties_in((ENGLISH if sentence.isascii() else CHINESE) + sentence)] == [
        topic
    ]


def test_schema_lists_the_topics():
    listed = built_in_fields()["duties"].definition["items"]["properties"]["topic"]["enum"]
    assert listed == [topic.name for topic in (*TOPICS, OTHER)]


def test_stock_words_in_an_aside_make_no_duty_routine():
    text = (
        "Each party shall indemnify the other party against all loss, including attorneys' fees. Supplier shall not "
        "assign this Agreement without consent, which shall not be unreasonably withheld."
    )
    assert {each["importance"] for each in duties_in(ENGLISH + text)} == {"key"}


def test_ten_key_duties_come_first_and_boilerplate_and_repeats_last():
    chores = " ".join(f"Supplier shall send report {number}." for number in range(30))
    routine = ["Supplier shall give further assurances.", "Supplier shall send report 1."]
    vital = ["Supplier shall pay a rebate of 2%.", "Supplier shall buy at least 90 tons of wheat."]
    found = duties_in(ENGLISH + " ".join([routine[0], chores, routine[1], *vital]))
    assert [each["importance"] for each in found] == ["key"] * 10 + ["normal"] * 22 + ["routine"] * 2
    assert [each["text"] for each in found[8:10] + found[-2:]] == vital + routine
