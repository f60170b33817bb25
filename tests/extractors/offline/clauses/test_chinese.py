import pytest

from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.clauses.chinese import RULES
from clausebook.facts import State
from tests.extractors.offline.clauses.fictional import ENGLISH, contract

FOUND = [
    ("uncapped_liability", "因乙方泄露数据造成损失的，赔偿金额不设上限。"),
    ("uncapped_liability", "前款责任限制不适用于故意或重大过失造成的损失。"),
    ("uncapped_liability", "除故意或重大过失外，乙方的赔偿责任不超过合同总价。"),
    ("cap_on_liability", "乙方的累计赔偿责任以已收取的服务费为限。"),
    ("cap_on_liability", "任何一方对间接损失均不承担责任。"),
    ("non_compete", "合同终止后两年内，乙方不得从事与甲方相竞争的业务。"),
    ("non_compete", "乙方不得代理其他厂家的同类产品。"),
    ("liquidated_damages", "乙方逾期交货的，每日应向甲方支付合同价款千分之一的违\n约金。"),
    ("exclusivity", "甲方授权乙方为华东地区的独家经销商。"),
    ("most_favored_nation", "乙方给予甲方的价格不得高于给予其他客户的价格。"),
    ("no_solicit_of_customers", "乙方不得招揽甲方的客户。"),
    ("no_solicit_of_employees", "任何一方不得聘用对方的员工。"),
    ("non_disparagement", "乙方不得诋毁甲方及其产品。"),
    ("termination_for_convenience", "甲方提前三十日书面通知乙方，可以解除本合同。"),
    ("rofr_rofo_rofn", "同等条件下，乙方享有优先承租权。"),
    ("change_of_control", "乙方的控制权发生变更的，甲方有权解除本合同。"),
    ("anti_assignment", "未经甲方同意，乙方不得转让本合同项下的权利义务。"),
    ("revenue_profit_sharing", "销售收入由双方按三七分成。"),
    ("price_restrictions", "合同期内，乙方不得上调产品价格。"),
    ("minimum_commitment", "甲方每年的采购量不得低于一万件。"),
    ("ip_ownership_assignment", "开发成果的知识产权归甲方所有。"),
    ("joint_ip_ownership", "合作产生的专利由双方共有。"),
    ("license_grant", "甲方授予乙方本软件的使用权。"),
    ("non_transferable_license", "乙方不得将本软件分许可给他人。"),
    ("irrevocable_or_perpetual_license", "甲方取得本软件的永久使用权。"),
    ("source_code_escrow", "乙方应将源代码交第三方托管。"),
    ("post_termination_services", "合同终止后，乙方应配合完成业务交接。"),
    ("audit_rights", "甲方有权查阅乙方的账簿。"),
    ("warranty_duration", "设备的质保期为验收之日起十二个月。"),
    ("insurance", "乙方应为货物投保运输险。"),
    ("covenant_not_to_sue", "乙方不得质疑甲方商标的效力。"),
]
NOT_FOUND = [
    ("joint_ip_ownership", "成果的知识产权归 ☑甲方所有 ☐双方共有。"),
    ("cap_on_liability", "违约责任：违约金不超过欠款的百分之五。"),
    ("uncapped_liability", "乙方不承担无限责任。"),
    ("cap_on_liability", "乙方应及时赔偿，付款时间不超过十日。"),
    ("cap_on_liability", "乙方应赔偿的损失包括但不仅限于律师费。"),
    ("cap_on_liability", "北岸有限责任公司的报价不得超过一万元。"),
    ("non_compete", "乙方不得从事不正当竞争。"),
    ("liquidated_damages", "因不可抗力延误的，乙方无需支付违约金。"),
    ("exclusivity", "甲方授予乙方非独家的经销权。"),
    ("exclusivity", "北岸法院享有排他性管辖权。"),
    ("termination_for_convenience", "乙方违约的，甲方可随时解除本合同。"),
    ("insurance", "乙方应为员工办理社会保险。"),
]


def case_with(clause):
    text = f"服务合同\n\n第一条 双方经协商订立本合同。\n\n第二条 {clause}\n\n第三条 本合同一式两份。"
    return Case(Document(text))


@pytest.mark.parametrize(("name", "clause"), FOUND)
def test_a_clause_is_found(name, clause):
    case = case_with(clause)
    (fact,) = case.finding(name).facts
    assert fact.value == fact.span.of(case.text) == f"第二条 {clause}"


@pytest.mark.parametrize(("name", "clause"), NOT_FOUND)
def test_a_look_alike_is_left_out(name, clause):
    (fact,) = case_with(clause).finding(name).facts
    assert (fact.state, fact.reason) == (State.NOT_FOUND, None)


def test_every_rule_has_an_example():
    assert {name for name, _ in FOUND} == set(RULES)


def test_a_type_with_no_chinese_rule_says_so():
    found = case_with("乙方每月最多使用一百次。").finding("volume_restriction")
    assert found.value == []
    assert found.facts[0].state is State.NOT_FOUND
    assert "no rule for this type of clause in Chinese" in found.facts[0].reason


def test_a_bilingual_contract_is_read_in_both_languages():
    case = Case(Document(contract(ENGLISH["insurance"], "甲方有权查阅乙方的账簿。")))
    assert ENGLISH["insurance"] in case.finding("insurance").value[0]
    assert "账簿" in case.finding("audit_rights").value[0]
