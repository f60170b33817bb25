import pytest

from tests.extractors.offline.obligations.cases import CHINESE, obligations_in, texts_in


@pytest.mark.parametrize(
    ("sentence", "kind", "deadline"),
    [
        ("乙方应当妥善保管样品。", "duty", None),
        ("受托人须在收到资料后十日内出具意见。", "duty", "收到资料后十日内"),
        ("乙方应于2027年3月1日前交付报告。", "duty", "2027年3月1日前"),
        ("发现泄漏时，乙方应在两小时内通知甲方。", "duty", "发现泄漏时，乙方应在两小时内"),
        ("乙方每月向甲方提交进度表。", "duty", "每月"),
        ("乙方丢失样品的，应当照价赔偿。", "duty", None),
        ("差旅费由乙方承担。", "duty", None),
        ("甲乙双方应各自指定联系人。", "duty", None),
        ("甲方应在三日内付款，乙方应开具发票。", "duty", None),
        ("未经甲方同意，乙方不得更换顾问。", "prohibition", None),
        ("任何一方不得公开本合同。", "prohibition", None),
    ],
)
def test_duty_is_found_with_its_kind_and_deadline(sentence, kind, deadline):
    assert obligations_in(CHINESE + sentence) == [{"text": sentence, "kind": kind, "deadline": deadline}]


@pytest.mark.parametrize(
    "sentence",
    [
        "甲方应向乙方提供办公场所。",
        "委托人未经乙方同意，不得公开报告。",
        "乙方有权查阅账簿。",
        "乙方可以聘请助手。",
        "甲方有权要求乙方承担费用。",
        "乙方不承担停电造成的损失。",
        "乙方的供应商名单见附件。",
        "场地费由甲方承担。",
        "本合同应当适用中华人民共和国法律。",
        "发生争议的，双方应协商解决。",
    ],
)
def test_rights_boilerplate_and_the_other_sides_duties_are_left_out(sentence):
    assert texts_in(CHINESE + sentence) == []


@pytest.mark.parametrize(
    "listing",
    [
        "乙方的义务：1.按期完成调研；2.对资料保密。",
        "第三条 乙方的义务\n\n（一）按期完成调研；\n\n（二）对资料保密。",
        "三、受托人的权利和义务\n\n1、有权收取报酬；\n\n2、按期完成调研；\n\n3、对资料保密。",
        "乙方应履行下列义务：①按期完成调研；②对资料保密。",
    ],
)
def test_items_take_their_subject_from_the_lead_in(listing):
    following = "\n\n第四条 甲方的义务\n\n1、提供资料；\n\n2、安排场地；\n\n3、组织验收；\n\n4、支付报酬。"
    assert texts_in(CHINESE + listing + following) == ["按期完成调研", "对资料保密。"]


def test_items_under_a_ban_are_prohibitions():
    found = obligations_in(CHINESE + "乙方不得有下列行为：\n\n（1）收受回扣；\n\n（2）泄露配方。")
    assert [each["kind"] for each in found] == ["prohibition"] * 2


def test_grounds_for_termination_are_not_duties():
    assert (
        texts_in(CHINESE + "乙方有下列情形之一的，甲方可以解除合同：\n\n1.收受回扣的；\n\n2.泄露配方的。")
        == []
    )


def test_corrected_party_b_swaps_the_sides():
    text = CHINESE + "甲方应支付报酬。乙方应提交报告。"
    assert texts_in(text, party_b="杭州青岚食品有限公司") == ["甲方应支付报酬。"]


def test_notes_on_using_a_model_form_are_not_obligations():
    assert texts_in("使用说明\n\n双方应当用钢笔填写。\n\n" + CHINESE + "乙方应提交报告。") == [
        "乙方应提交报告。"
    ]
