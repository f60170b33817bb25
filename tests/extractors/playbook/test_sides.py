"""Whom a risk works against, and what that does to its severity. Every contract here is fictional."""

import csv
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.cues import CUES
from clausebook.extractors.playbook import load_playbook
from clausebook.extractors.playbook.clause_sides import ClauseSides
from clausebook.facts import REVIEW_BELOW, Fact, Finding, Span, State
from tests.office import faithful
from tests.scripted import said

DEFAULT = load_playbook(None)
CUSTOMER, SUPPLIER = "Marlin Reach Foods Inc.", "Tolliver Cold Storage LLC"
JIA, YI = "苏州砚山贸易有限公司", "无锡澄川检测有限公司"
BOTH = [CUSTOMER, SUPPLIER]
NO_RIVALS = "Supplier shall not compete with Customer in Ohio."


def contract(*clauses):
    if not clauses[0].isascii():
        body = "".join(f"第{number}条 {clause}\n" for number, clause in zip("一二三", clauses, strict=False))
        return f"委托服务合同\n\n甲方：{JIA}\n乙方：{YI}\n\n{body}"
    numbered = enumerate(["Supplier shall supply the goods.", *clauses], 1)
    return (
        f'SUPPLY AGREEMENT\n\nThis Agreement is made as of April 1, 2021 between {CUSTOMER} ("Customer") and '
        f'{SUPPLIER} ("Supplier").\n\n'
    ) + "".join(f"{number}. {clause}\n\n" for number, clause in numbered)


class Assessed(NamedTuple):
    risks: dict[str, Fact]
    level: Fact

    def severity(self, rule):
        return self.risks[rule].value["severity"]


def assess(*clauses, own=(), playbook=DEFAULT, **given):
    """`given` has the words that a model quotes for a field."""
    text = contract(*clauses)
    case = Case(Document(text))
    quoted = {name: Span(text.index(words), text.index(words) + len(words)) for name, words in given.items()}
    findings = {name: case.finding(name) for name in playbook.needs if name not in given} | {
        name: Finding.of_items([Fact(State.FOUND, given[name], span)]) for name, span in quoted.items()
    }
    result = playbook.assess(case.document, findings, own)
    risks = {fact.value["rule"]: fact for fact in result["risks"].facts if fact.value}
    return Assessed(risks, result["risk_level"].facts[0])


def own_playbook(folder, severity, test):
    path = folder / "own.toml"
    path.write_text(f'[[rule]]\nid = "own"\nseverity = {severity}\nreason = "Ours"\nwhen = [{{ {test} }}]\n')
    return load_playbook(path)


FOUND = {
    "non-compete": [
        (NO_RIVALS, [SUPPLIER]),
        ("Neither party shall compete with the other in Ohio.", BOTH),
        ("Non-Competition. Customer agrees that, during the term, it will not sell any competing product.", [CUSTOMER]),
        ("Supplier is free to sell other goods, but shall not compete with Customer in Ohio.", [SUPPLIER]),
        ("Supplier is not free to compete with Customer.", [SUPPLIER]),
        ("Non-Competition. Customer may terminate this Agreement if Supplier sells a competing product, but may "
         "not do so in the first year.", [SUPPLIER]),
        ("合同期内，乙方不得从事与甲方相竞争的业务。", [YI]),
    ],
    "change-of-control": [
        ("If control of Supplier passes to other persons, Customer may end this Agreement.", [SUPPLIER]),
        ("Supplier may terminate this Agreement if Customer is acquired by a third party.", [CUSTOMER]),
        ("Customer may cancel this Agreement if more than half of the voting shares of Supplier are sold.", [SUPPLIER]),
        ("If Supplier ceases to be controlled by its founders, Customer may terminate on notice.", [SUPPLIER]),
        ("Should anyone acquire a controlling interest in Customer, Supplier is entitled to terminate.", [CUSTOMER]),
        ("This Agreement ends automatically if Supplier merges with another company.", [SUPPLIER]),
        ("Customer may terminate this Agreement if Supplier comes under new ownership.", [SUPPLIER]),
        ("Customer may terminate if a competitor of Customer buys Supplier.", [SUPPLIER]),
        ("Either party may terminate this Agreement if the other party undergoes a change of control.", BOTH),
        ("Customer may terminate this Agreement if Supplier is sold.", [SUPPLIER]),
        ("Should most of Supplier's shares change hands, Customer may end this Agreement.", [SUPPLIER]),
        ("Customer may terminate on notice if Supplier becomes a subsidiary of another company.", [SUPPLIER]),
        ("A merger or sale of Supplier entitles Customer to terminate this Agreement.", [SUPPLIER]),
        ("Supplier may terminate this Agreement upon a change of control of Supplier.", [CUSTOMER]),
        ("乙方的实际控制人发生变动的，甲方有权解除本合同。", [YI]),
        ("如甲方被第三方收购，乙方可以终止本合同。", [JIA]),
    ],
    "termination-for-convenience": [
        ("Customer may terminate this Agreement for convenience on thirty days' notice.", [SUPPLIER]),
        ("This Agreement may be terminated by Supplier at any time, without cause, on notice to Customer.", [CUSTOMER]),
        ("Supplier may end this Agreement at any time by giving Customer sixty days' notice.", [CUSTOMER]),
        ("Customer may terminate without cause on 30 days' notice. Supplier may terminate on 90 days' notice.", BOTH),
        ("甲方有权提前三十日通知乙方解除本合同。", [YI]),
    ],
    "liquidated-damages": [
        ("If a delivery is late, Supplier shall pay Customer $500 a day as liquidated damages.", [SUPPLIER]),
        ("Customer is entitled to deduct $500 a day as liquidated damages.", [SUPPLIER]),
        ("If Customer ends this Agreement early, it shall pay Supplier a termination fee of $9,000.", [CUSTOMER]),
        ("For each day that a delivery is late, Supplier shall pay Customer $200.", [SUPPLIER]),
        ("甲方逾期供料的，按乙方已支付费用的百分之一向乙方支付违约金。", [JIA]),
        ("乙方逾期交付的，甲方有权要求其支付违约金一万元。", [YI]),
        ("甲方逾期付款的，每日按欠付金额的万分之五向乙方支付滞纳金。", [JIA]),
    ],
    "exclusivity": [
        ("Customer shall buy the goods exclusively from Supplier.", [CUSTOMER]),
        ("Supplier shall be Customer's exclusive supplier of the goods.", [CUSTOMER]),
        ("Supplier appoints Customer as its exclusive distributor in Ohio.", [SUPPLIER]),
        ("Customer shall purchase all of its requirements for the goods from Supplier.", [CUSTOMER]),
        ("甲方授权乙方为其在江苏省的独家代理商。", [JIA]),
        ("Customer shall not buy the goods from anyone else.", [CUSTOMER]),
        ("甲方不得向第三方采购同类产品。", [JIA]),
        ("乙方为甲方的唯一供应商。", [JIA]),
    ],
    "minimum-commitment": [
        ("Customer shall purchase at least 4,000 pallets from Supplier in each year.", [CUSTOMER]),
        ("Customer commits to an annual spend of $100,000.", [CUSTOMER]),
        ("甲方每年向乙方的采购量不得低于一千吨。", [JIA]),
    ],
    "no-assignment": [
        ("Supplier may not assign this Agreement without Customer's consent.", [SUPPLIER]),
        ("This Agreement may not be assigned by Customer without the written consent of Supplier.", [CUSTOMER]),
        ("Neither party may assign this Agreement without the consent of the other party.", BOTH),
        ("未经甲方书面同意，乙方不得转让本合同。", [YI]),
    ],
    "most-favoured-nation": [
        ("If Supplier offers a lower price to any other customer, Customer shall receive that price.", [SUPPLIER]),
        ("Customer is entitled to most favoured customer pricing.", [SUPPLIER]),
        ("乙方承诺给予甲方最惠价格。", [YI]),
    ],
    "uncapped-liability": [
        ("Supplier's liability for the loss of Customer's data is unlimited.", [SUPPLIER]),
        ("The limitation of liability in this Agreement shall not apply to Customer's indemnity.", [CUSTOMER]),
        ("Nothing in this Agreement limits either party's liability for fraud.", BOTH),
        ("乙方对数据泄露的赔偿责任不设上限。", [YI]),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("rule", "clause", "against"), [(r, *each) for r, cases in FOUND.items() for each in cases]
)
def test_a_clause_is_found_and_says_whom_it_works_against(rule, clause, against):
    assert assess(clause).risks[rule].details["against"] == against


@pytest.mark.parametrize(
    ("rule", "clause"),
    [
        ("non-compete", "Competition. Supplier shall be free and without restriction to sell products that compete."),
        ("non-compete", "Competition. After the term, Supplier may develop and market competing products anywhere."),
        ("non-compete", "Competition. Supplier shall not be prohibited from engaging in a competing business."),
        ("non-compete", "Competition. This Agreement does not prevent Supplier from competing with Customer."),
        ("non-compete", "Competition. Neither party shall be restricted from selling competing products."),
        ("non-compete", "Supplier shall not use the Confidential Information to compete with Customer."),
        ("non-compete", "No Non-Compete. The parties are under no obligation to refrain from competing."),
        ("non-compete", "本合同不得解释为限制乙方从事与甲方相竞争的业务。"),
        ("non-compete", "合同终止后，乙方可以自由从事与甲方相竞争的业务，不受竞业限制。"),
        ("exclusivity", "Exclusivity. This Agreement is not exclusive, and Customer may buy from any other supplier."),
        ("no-assignment", "Assignment. Either party may assign this Agreement without the consent of the other."),
        ("minimum-commitment", "Minimums. Customer is not obliged to purchase any minimum quantity in any year."),
        ("termination-for-convenience", "Neither party may terminate this Agreement for convenience."),
        ("change-of-control", "A change of control of Supplier shall not entitle Customer to terminate."),
        ("change-of-control", "Customer may terminate if control of the goods passes to a carrier too late."),
        ("change-of-control", "乙方控制权变更不影响本合同的履行。"),
    ],
)  # fmt: skip
def test_a_permission_is_no_restriction(rule, clause):
    assert rule not in assess(clause).risks


@pytest.mark.parametrize(
    ("clause", "capped"),
    [
        ("IN NO EVENT SHALL EITHER PARTY BE LIABLE FOR ANY INDIRECT, SPECIAL OR CONSEQUENTIAL DAMAGES.", False),
        ("Supplier is not liable for indirect damages, including but not limited to lost fees or profits.", False),
        ("Neither party is liable for consequential damages, or on a claim made more than two years later.", False),
        ("任何一方均不承担间接损失的赔偿责任。", False),
        ("Neither party is liable for indirect damages, and Supplier's total liability shall not exceed $9,000.", True),
        ("Liability. Supplier's liability is limited to the fees paid in the last twelve months.", True),
        ("Supplier shall not be liable for any amount in excess of the price of the goods.", True),
        ("Supplier's liability is capped at $50,000.", True),
        ("Supplier is liable only up to the amount of the fees paid.", True),
        ("Damages recoverable from Supplier shall not exceed the fees paid.", True),
        ("乙方的赔偿总额最高为十万元。", True),
        ("乙方的赔偿责任以合同总价为限。", True),
    ],
)  # fmt: skip
def test_only_a_maximum_is_a_cap(clause, capped):
    assert ("no-liability-cap" not in assess(clause).risks) == capped


def test_a_cap_that_a_model_passed_over_is_still_a_cap():
    exclusion = "Neither party is liable for indirect loss."
    cap = "Supplier's total liability shall not exceed $9,000."
    assert "no-liability-cap" not in assess(exclusion, cap, cap_on_liability=exclusion).risks


@pytest.mark.parametrize(
    ("clause", "penalty"),
    [
        ("乙方逾期支付租金的，每日按欠付金额的万分之五支付滞纳金。", True),
        ("甲方逾期付款的，应按年利率百分之六支付逾期利息。", True),
        ("Customer shall pay a late fee of $50 for each day of delay.", True),
        ("Overdue amounts bear interest at 1.5% a month.", True),
        ("No late fee is charged.", False),
        ("甲方应在验收后十日内付款。", False),
    ],
)
def test_a_late_fee_is_a_penalty(clause, penalty):
    assert ("no-penalty-clause" not in assess(clause).risks) == penalty


@pytest.mark.parametrize(
    ("clause", "needed"),
    [
        ("甲方应在验收后十日内付款。", False),
        ("甲方应向乙方的香港账户支付十万美元。", True),
        ("Customer shall pay.", True),
    ],
)
def test_a_domestic_chinese_contract_needs_no_law_clause(clause, needed):
    assert ("no-governing-law" in assess(clause).risks) == needed


@pytest.mark.parametrize(
    ("clause", "severity"),
    [
        (
            "The limitation of liability shall not apply to either party's indemnity or gross negligence.",
            "low",
        ),
        ("Nothing in this Agreement limits Customer's liability for fraud or death.", "low"),
        ("任何一方的赔偿限额不适用于故意或重大过失造成的损失。", "low"),
        ("The limitation of liability in this Agreement shall not apply to Customer's indemnity.", "high"),
        ("Each party's liability under this Agreement is unlimited.", "high"),
    ],
)
def test_an_ordinary_carve_out_is_not_high(clause, severity):
    assert assess(clause, own=["Marlin Reach", JIA]).severity("uncapped-liability") == severity


@pytest.mark.parametrize(
    ("own", "level", "words"),
    [
        (["Tolliver Cold Storage"], "high", "your side"),
        (["Marlin Reach Foods"], "low", "so it protects you"),
        ([], "low", "party B, so it is taken to protect you"),
    ],
)
def test_a_clause_that_only_protects_the_user_has_its_row_and_does_not_raise_the_level(own, level, words):
    result = assess(NO_RIVALS, own=own)
    assert result.level.value == result.severity("non-compete") == level
    assert words in result.risks["non-compete"].value["reason"]
    assert (f"Your side is taken to be {CUSTOMER}" in result.level.reason) == (not own)


@pytest.mark.parametrize(
    "aside",
    [
        "Customer shall not be obligated to pay for any month in which it waives the covenant not to compete.",
        "Customer will pay a fee for as long as the covenant not to compete lasts.",
        "Each party agrees that Supplier shall not engage in any competing business.",
    ],
)
def test_a_sentence_about_a_ban_does_not_bind_the_party_that_it_names(aside):
    clause = f"Non-Competition. {NO_RIVALS} {aside}"
    assert assess(clause, non_compete=clause).risks["non-compete"].details["against"] == [SUPPLIER]


def test_a_side_that_cannot_be_told_is_medium_and_reviewed():
    clause = "Competing goods shall not be sold."
    result = assess(clause, non_compete=clause)
    assert result.risks["non-compete"].details["against"] is None
    assert result.level.value == "medium"
    assert "may be higher" in result.level.reason
    assert result.level.confidence < REVIEW_BELOW


def test_what_was_not_found_comes_last_and_leaves_the_level_low():
    result = assess("Supplier may not assign this Agreement.")
    none_found = {rule: fact.details["none_found"] for rule, fact in result.risks.items()}
    assert [*none_found.items()][:2] == [("no-assignment", False), ("no-liability-cap", True)]
    assert result.level.value == "low"


def test_the_level_lists_every_rule_behind_it():
    result = assess(NO_RIVALS, "Supplier's liability for spoiled goods is unlimited.", own=[SUPPLIER])
    assert result.level.reason == "Rules uncapped-liability, non-compete."


def test_the_sentence_quoted_is_the_one_that_binds():
    clause = f"Competition. The parties know the market well. {NO_RIVALS} This is fair and reasonable."
    assert assess(clause).risks["non-compete"].span.of(contract(clause)) == NO_RIVALS


def test_an_item_takes_its_party_from_the_words_that_lead_in():
    item = "sell goods that compete with the Products"
    clause = f"Customer shall not:\n\n(a) copy the labels; or\n\n(b) {item}."
    assert assess(clause, non_compete=item).risks["non-compete"].details["against"] == [CUSTOMER]


def test_a_plain_severity_keeps_its_meaning_whatever_the_side(tmp_path):
    playbook = own_playbook(tmp_path, '"high"', 'field = "non_compete", is = "present"')
    result = assess(NO_RIVALS, own=[CUSTOMER], playbook=playbook)
    assert result.risks["own"].value == {"rule": "own", "severity": "high", "reason": "Ours"}
    assert (result.level.value, result.risks["own"].details["against"]) == ("high", [SUPPLIER])


@pytest.mark.parametrize(
    ("clause", "passes"),
    [
        ("Customer must hold six weeks of stock.", {"us", "only us"}),
        ("Supplier must hold six weeks of stock.", {"them", "Only_Them"}),
        ("Supplier may demand six weeks of stock.", {"us", "only us"}),
        ("Each party must hold six weeks of stock.", {"us", "them", "both"}),
    ],
)
def test_a_playbook_tests_the_side_of_a_users_own_field(tmp_path, clause, passes):
    def trips(side):
        playbook = own_playbook(tmp_path, '"high"', f'field = "stock", against = "{side}"')
        return assess(clause, own=[CUSTOMER], playbook=playbook, stock="six weeks").level.value == "high"

    assert set(filter(trips, ("us", "them", "both", "only us", "Only_Them"))) == passes


PIECES = [
    "Supplier",
    "Customer's",
    " shall not ",
    "neither party",
    "乙方",
    "不得",
    "Ⓐ",
    "İ",
    ". ",
    ";",
    ":\n",
    " " * 900,
]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*PIECES, "terminate ", "compete", "except ", "assign"]), min_size=1, max_size=25
    )
)
def test_any_clause_is_quoted_from_within_itself_and_names_only_parties(pieces):
    opening = contract("Terms follow.")
    text = opening + "".join(pieces).strip() + "."
    sides, whole = ClauseSides(Document(text), {}, ()), Span(len(opening), len(text))
    for name in {rule.when[0].field for rule in DEFAULT.rules} & CUES.keys():
        reading = sides.read(name, [Fact(State.FOUND, span=whole)])
        assert whole.start <= reading.fact.span.start < reading.fact.span.end <= whole.end
        assert len(reading.against) == len(set(reading.against))


def test_a_models_risks_are_published_with_their_sides_and_changing_sides_costs_no_call(office, cli):
    ban = "Birchwood Tools, Inc. shall not compete with its customer."
    office.add(more=f"{ban}\n\n")
    office.model.script = lambda asked: faithful(asked) | {"non_compete": said([ban], ban)}
    office.run(schema="contract")
    rows = "SELECT severity, against, none_found, quote FROM risks WHERE rule = 'non-compete'"
    assert office.sql(rows) == [("low", ["Birchwood Tools, Inc."], False, ban)]

    assert office.run(schema="contract", own_parties=("Birchwood Tools",)).calls == 0
    assert office.sql(rows) == [("high", ["Birchwood Tools, Inc."], False, ban)]
    assert [*office.record()["risks"][0]] == ["rule", "severity", "reason"]

    at = ("--workspace", office.workspace.folder)
    cli("confirm", "a.txt", "risks", *at)
    cli("export", file := office.folder.parent / "risks.csv", "--table", "risks", *at)
    exported = next(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    assert "Birchwood Tools, Inc." in exported["against"]


BARRED = "not compete with the business of the Company in Ohio for one year."


@pytest.mark.parametrize(
    ("text", "person"),
    [
        (
            "This Agreement is made with Larch Foods, Inc. (the “Company”) as a condition of your employment.\n\n"
            f"1. Non-Competition. After your employment ends, you will {BARRED}",
            "the undersigned",
        ),
        (
            "In consideration of the employment of the undersigned (“Employee”) by Larch Foods, Inc. (the “Company”), "
            f"Employee agrees as follows:\n\n1. Non-Competition. The Employee agrees that he will {BARRED}",
            "Employee",
        ),
    ],
    ids=["you", "the undersigned"],
)
def test_an_employees_ban_is_not_the_employers(text, person):
    case = Case(Document(f"NON-COMPETITION AGREEMENT\n\n{text}\n"))
    result = DEFAULT.assess(case.document, {name: case.finding(name) for name in DEFAULT.needs}, ())
    (risk,) = (fact for fact in result["risks"].facts if fact.value and fact.value["rule"] == "non-compete")
    assert (risk.details["against"], risk.value["severity"]) == ([person], "low")
