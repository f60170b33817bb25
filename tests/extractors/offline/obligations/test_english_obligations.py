import pytest

from clausebook.facts import State
from tests.extractors.offline.obligations.cases import ENGLISH, case_of, obligations_in, texts_in


@pytest.mark.parametrize(
    "sentence",
    [
        "Supplier shall pack the flour in paper sacks.",
        "Oakum Mills LLC will keep the silos dry.",
        "Oakum must label each pallet.",
        "THE SUPPLIER SHALL INSURE THE TRUCKS.",
        "Supplier, at its own cost, shall replace torn sacks.",
        "Supplier hereby covenants and agrees to sieve the flour.",
        "Supplier is responsible for loading.",
        "Supplier agrees that it will weigh each load.",
        "At no extra cost Supplier shall supply pallets.",
        "Supplier and its subcontractors shall wear hairnets.",
        "Supplier may change carriers, but shall tell Buyer first.",
        "Buyer shall open the gate, and Supplier shall unload the truck.",
        "Each party shall keep its own accounts.",
        "Buyer and Supplier shall meet to review quality.",
        "The Receiving Party shall lock the recipes away.",
        "Damp flour shall be collected by Supplier.",
        "Samples shall be delivered to Buyer in sealed jars.",
        "Tolls shall be the responsibility of Supplier.",
        "Ferry fares will be Supplier's sole responsibility.",
        "Supplier shall -------- sweep the yard.",
        "The Recipient Party agrees that it and its staff shall guard the recipes.",
        "Supplier agrees, at its own cost to open the mill.",
        "Supplier agrees that every truck shall comply with the hygiene code.",
        "The terms of this Agreement will remain confidential.",
        "Storage fees are payable by Supplier.",
        "Supplier shall receive, guard and keep the recipes.",
        "Payment for lost pallets shall be made to Buyer.",
    ],
)
def test_duty_of_party_b_is_found(sentence):
    assert obligations_in(ENGLISH + sentence) == [{"text": sentence, "kind": "duty", "deadline": None}]


@pytest.mark.parametrize(
    "sentence",
    [
        "Supplier shall not bleach the flour.",
        "No public announcement will be made without the consent of the parties.",
        "Any assignment by Supplier requires the written consent of Buyer.",
        "The order book shall not without the written consent of Buyer be transferred.",
        "No photograph shall be released without the approval of both Buyer and Supplier.",
        "Supplier may not use another mill.",
        "Supplier agrees, during the term, not to sell to rival bakeries.",
        "Supplier shall refrain from smoking on site.",
        "Supplier is prohibited from reusing sacks.",
        "Neither party shall poach the staff of the other.",
        "Neither Supplier nor its agents shall photograph the ovens.",
        "Neither Buyer nor Supplier shall publish the prices.",
        "In no event shall Supplier mix two harvests.",
        "Supplier shall have no right to assign its orders.",
        "This Agreement may not be assigned by Supplier.",
    ],
)
def test_prohibition_is_found_as_one(sentence):
    assert obligations_in(ENGLISH + sentence) == [{"text": sentence, "kind": "prohibition", "deadline": None}]


@pytest.mark.parametrize(
    "sentence",
    [
        "Buyer shall pay Supplier for the flour.",
        "If Supplier is late, Buyer shall note the delay.",
        "If Supplier shall miss a delivery, Buyer may cancel.",
        "Supplier agrees that Buyer will choose the carrier.",
        "An invoice from Supplier shall show the weight.",
        "Supplier may visit the bakery.",
        "Supplier shall have the right to raise its prices.",
        "Supplier shall be entitled to interest.",
        "Supplier shall be paid by Buyer.",
        "Supplier shall not be liable for weevils.",
        "Supplier shall not be required to work on Sundays.",
        "Supplier shall own the sacks.",
        "In no event shall Supplier be liable for lost profits.",
        "This Agreement shall be governed by the laws of Ohio.",
        "Notices shall be delivered by hand.",
        "Nothing here shall be used by Supplier as a defence.",
        "Each party agrees to submit to the jurisdiction of the courts of Ohio.",
        "WHEREAS, Supplier agrees to mill wheat for bakeries.",
        "Buyer shall give each party a copy of the report.",
    ],
)
def test_rights_boilerplate_and_the_other_sides_duties_are_left_out(sentence):
    finding = case_of(ENGLISH + sentence).finding("obligations")
    assert finding.value == []
    assert [fact.state for fact in finding.facts] == [State.NOT_FOUND]


@pytest.mark.parametrize(
    "listing",
    [
        "Supplier shall: (a) mill the wheat; (b) fill the sacks; and (c) load the truck.",
        "Supplier shall (i) mill the wheat; (ii) fill the sacks; (iii) load the truck.",
        "Supplier agrees to:\n\n1. mill the wheat;\n\n2. fill the sacks; and\n\n3. load the truck.",
        "Supplier shall:\n\n4.1.1 mill the wheat;\n\n4.1.2 fill the sacks;\n\n4.1.3 load the truck.",
        "Supplier will:\n• mill the wheat\n• fill the sacks\n• load the truck.",
        "Duties of the Supplier\n\n(a) mill the wheat;\n\n(b) fill the sacks;\n\n(c) load the truck.",
    ],
)
def test_each_item_under_a_lead_in_is_an_obligation(listing):
    following = "\n\nBuyer shall: (a) inspect; (b) unload; (c) sign; (d) pay."
    assert texts_in(ENGLISH + listing + following) == ["mill the wheat", "fill the sacks", "load the truck."]


def test_item_takes_the_lead_ins_not_and_quotes_it():
    text = ENGLISH + "Supplier shall not:\n\n(a) bleach the flour; or\n\n(b) reuse a sack."
    last = case_of(text).finding("obligations").facts[-1]
    assert last.value == {
        "text": "Supplier shall not: reuse a sack.",
        "kind": "prohibition",
        "deadline": None,
    }
    assert last.span.of(text).startswith("Supplier shall not:")


def test_item_takes_the_lead_ins_deadline():
    found = obligations_in(
        ENGLISH + "Within 5 days after the harvest, Supplier shall: (a) dry it; (b) store it."
    )
    assert [each["deadline"] for each in found] == ["Within 5 days after the harvest"] * 2


def test_list_within_an_item_is_split_too():
    listing = (
        "Supplier agrees as follows:\n\n1. Prices are in dollars.\n\n"
        "2. Supplier shall not: (a) bleach; or (b) blend.\n\n3. To keep the mill clean."
    )
    assert texts_in(ENGLISH + listing) == [
        "Supplier shall not: bleach",
        "Supplier shall not: blend.",
        "To keep the mill clean.",
    ]


def test_sentence_cut_by_a_page_break_stays_whole():
    sentence = "Supplier shall deliver the flour to the\n\n- 3 -\n\nbakery in Peoria."
    assert texts_in(ENGLISH + sentence) == [sentence]


def test_sentence_may_end_in_party_a():
    text = "Party A: Larch Foods, Inc.\nParty B: Oakum Mills LLC\n\n"
    assert texts_in(text + "Party B shall write to Party A. Party A shall reply.") == [
        "Party B shall write to Party A."
    ]


def test_passive_that_names_nobody_follows_the_side_that_is_acting():
    records = " Records shall be kept in English."
    assert len(texts_in(ENGLISH + "Supplier shall keep records." + records)) == 2
    assert texts_in(ENGLISH + "Buyer shall keep records." + records) == []


@pytest.mark.parametrize(
    "party_b", ["Larch Foods, Inc.", "larch foods inc", "Larch", "Larch Foodss, Inc.", "Buyer", "the Buyer"]
)
def test_corrected_party_b_swaps_the_sides(party_b):
    text = ENGLISH + "Supplier shall deliver. Buyer shall pay."
    assert texts_in(text, party_b=party_b) == ["Buyer shall pay."]


def test_unnamed_party_keeps_its_duties_by_role():
    text = (
        'This Agreement is between Larch Foods, Inc. ("Larch") and [***] ("Reseller").\n\n'
        "Reseller shall stock the bread. Larch shall bake it."
    )
    assert texts_in(text, party_b="Reseller") == ["Reseller shall stock the bread."]


def test_name_inside_the_other_partys_name_does_not_take_its_alias():
    text = 'This Agreement is between Northern Larch, Inc. ("Northern") and Larch, Inc. ("LI").\n\n'
    assert texts_in(text + "Northern shall bake. LI shall pay.", party_b="Larch, Inc.") == ["LI shall pay."]


def test_role_given_as_a_label_is_an_alias():
    text = (
        "This Agreement is between Larch Foods, Inc. and the firm named here. Stockist: Oakum Mills LLC\n\n"
    )
    assert texts_in(text + "Stockist shall pay.", party_b="Oakum Mills LLC") == ["Stockist shall pay."]


def test_passive_payment_follows_only_a_side_that_pays():
    monthly = " Invoices shall be paid monthly."
    assert len(texts_in(ENGLISH + "Supplier shall pay the tolls." + monthly)) == 2
    assert len(texts_in(ENGLISH + "Supplier shall send invoices." + monthly)) == 1


def test_later_passive_payment_is_the_only_payers():
    terms = "Buyer shall pay for each load. Supplier shall weigh it. All payments shall be made in euros."
    assert texts_in(ENGLISH + terms, party_b="Buyer")[-1] == "All payments shall be made in euros."
    assert texts_in(ENGLISH + terms) == ["Supplier shall weigh it."]
    assert len(texts_in(f"{ENGLISH}Supplier shall pay the tolls. {terms}")) == 2


def test_sum_that_is_due_binds_the_payer_and_services_their_provider():
    due, served = "Invoices are due on receipt.", "The Services will be performed by day."
    contract = f"{ENGLISH}Supplier shall provide milling services. Buyer shall pay for them. {due} {served}"
    assert texts_in(contract)[1:] == [served]
    assert texts_in(contract, party_b="Buyer")[1:] == [due]


def test_services_that_follow_are_each_an_obligation():
    listing = "Supplier will render to Buyer the following Services: • Mill the wheat • Sieve the flour"
    assert texts_in(ENGLISH + listing) == ["Mill the wheat", "Sieve the flour"]


def test_mutual_formalities_are_left_out():
    assert (
        texts_in(f"{ENGLISH}Each party will select an arbitrator. Each party shall hold one original copy.")
        == []
    )


def test_what_a_report_must_hold_binds_the_side_that_makes_it():
    contents = "Such reports shall show the weight of each load."
    assert contents in texts_in(f"{ENGLISH}Supplier shall send reports. {contents}")
    assert texts_in(f"{ENGLISH}Buyer shall send reports. {contents}") == []


def test_common_word_that_opens_a_name_is_not_an_alias():
    contract = ENGLISH.replace("Oakum", "Harvest") + "Harvest shall start in May. The harvest is late."
    assert texts_in(contract) == []


def test_letter_binds_the_person_it_is_written_to():
    text = (
        'This letter agreement is between Larch Foods, Inc. (the "Company") and Ines Marwood.\n\n'
        "You agree to keep our recipes secret. The Company will pay you monthly."
    )
    assert texts_in(text, party_b="Ines Marwood") == ["You agree to keep our recipes secret."]


def test_roles_that_cannot_be_placed_go_to_review():
    text = "This Agreement is between Larch Foods, Inc. and Oakum Mills LLC.\n\n"
    text += "The Seller shall deliver. The Purchaser shall pay. " * 4
    finding = case_of(text).finding("obligations")
    assert finding.value == []
    assert finding.unresolved
    assert texts_in(text, party_b="Seller") == ["The Seller shall deliver."] * 4


@pytest.mark.parametrize(
    ("sentence", "deadline"),
    [
        (
            "Supplier shall ship within ten (10) days after the order, by rail.",
            "within ten (10) days after the order",
        ),
        ("Supplier shall ship within 3 days of the order and send a note.", "within 3 days of the order"),
        ("Supplier shall ship no later than March 3, 2027.", "no later than March 3, 2027"),
        ("Supplier shall ship by 3 March 2027, by rail.", "by 3 March 2027"),
        ("Supplier shall call at least two days before a visit.", "at least two days before a visit"),
        ("Supplier shall call promptly after a spill.", "promptly after a spill"),
        ("Upon termination, Supplier shall return the keys.", "Upon termination"),
        (
            "After a spill, Supplier shall within 2 hours call.",
            "After a spill, Supplier shall within 2 hours",
        ),
        ("Supplier shall report on a monthly basis.", "on a monthly basis"),
        ("Supplier shall deliver within the county.", None),
        ("If Buyer objects within 5 days, Supplier shall remill the flour.", None),
        ("Buyer shall pay within 30 days, and Supplier shall issue a receipt.", None),
        ("Supplier shall issue an invoice, and Buyer shall pay within 30 days.", None),
    ],
)
def test_deadline_keeps_its_trigger_and_is_party_bs_own(sentence, deadline):
    assert [each["deadline"] for each in obligations_in(ENGLISH + sentence)] == [deadline]
