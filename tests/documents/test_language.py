import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.documents.language import is_garbled, with_ligatures
from clausebook.documents.raised_marks import spelt
from tests.documents.printing import wrapped
from tests.documents.test_pdf import DUTY, FEE

ENGLISH = "\n".join(wrapped(f"{DUTY} {FEE}"))
CHINESE = (
    "第一条 乙方应当在收到甲方书面通知之日起三十日内将全部货物运送至\n"
    "甲方指定的仓库，并承担运输费用以及货物交付之前毁损灭失的风险。\n"
    "第二条 本合同有效期为两年，期满前双方可以协商续签。"
)


def mapped(text, change, only=str.isalpha):
    return "".join(change(each) if only(each) else each for each in text)


def rotated(by):
    lower, upper = string.ascii_lowercase, string.ascii_uppercase
    return ENGLISH.translate(str.maketrans(lower + upper, lower[by:] + lower[:by] + upper[by:] + upper[:by]))


@pytest.mark.parametrize("by", range(1, 26))
def test_rotated_letters_are_no_language(by):
    assert is_garbled(rotated(by))


@pytest.mark.parametrize("by", [-31, -29, -15, -3, -1, 1, 3, 29, 100, 300, 0xE000, 0x4E00])
@pytest.mark.parametrize("spaces_too", [False, True])
def test_shifted_codes_are_no_language(by, spaces_too):
    only = (lambda each: each != "\n") if spaces_too else str.isalpha
    assert is_garbled(mapped(ENGLISH, lambda each: chr(ord(each) + by), only))


def test_codes_in_order_of_use_and_one_garbled_paragraph_are_no_language():
    order = list(dict.fromkeys(ENGLISH))
    assert is_garbled(mapped(ENGLISH, lambda each: chr(33 + order.index(each)), lambda each: each != "\n"))
    assert is_garbled(f"{ENGLISH}\n{rotated(3)[:180]}\n{ENGLISH}")


@pytest.mark.parametrize(
    "line",
    [
        "The price is $\ue034\ue038,\ue030\ue030\ue030 a year.",
        "It is made with " + mapped("Norwood Mills", lambda each: chr(ord(each) - 29), bool) + " of Leeds.",
        "Hpwfsojoh Mbx. Uijt Bhsffnfou jt hpwfsofe cz uif mbxt pg uif Tubuf pg Psfhpo.",
    ],
)
def test_figures_a_name_or_a_line_in_a_broken_font_are_noticed_on_a_sound_page(line):
    assert is_garbled(f"{ENGLISH}\n{line}")


def test_wrong_han_characters_are_no_language():
    han = sorted(set(filter(str.isalpha, CHINESE)))
    shuffled = dict(zip(han, random.Random(1).sample(han, len(han)), strict=True))
    assert is_garbled(mapped(CHINESE, shuffled.get))
    assert is_garbled(CHINESE.encode("gbk").decode("latin-1"))
    assert is_garbled(CHINESE.encode().decode("gbk", "ignore"))
    for by in (1, 7, 300):
        assert is_garbled(mapped(CHINESE, lambda each, by=by: chr(ord(each) + by)))


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        ENGLISH.upper(),
        CHINESE,
        "第一條 乙方應當在收到甲方書面通知之日起三十日內將全部貨物運送至甲方指定的倉庫，逾期應當支付違約金。",
        "品名 螺栓 螺母 垫圈 轴承 齿轮 链条 皮带 阀门 法兰 弯头 三通 钢管 角钢 槽钢 焊条 砂轮 钻头 扳手",
        "本契約は、甲と乙との間で締結され、契約期間は二年間とする。乙は甲に対し毎月末日限り代金を支払うものとする。",
        "Gerichtsstand für sämtliche Rechtsstreitigkeiten einschließlich Wechselklagen ist München, Deutschland.\n"
        * 3,
        "Wykonawca zobowiązuje się dostarczyć przedmiot umowy przed upływem trzydziestu dni roboczych.\n" * 3,
        "Поставщик обязуется доставить товар на склад покупателя в течение тридцати дней.\n" * 3,
        "SKU XKCD-1143 HDMI PVC HVAC LLDPE PTFE MDPE\nhttps://example.com/x?q=zzkq&k=jjq#frgmnt a@example.com\n"
        * 3,
    ],
)
def test_languages_and_lists_pass(text):
    assert not is_garbled(text)


@pytest.mark.parametrize("sign", ["Ɵ", "\ufffd", "5", "@", "H", "(", "\x00", "\ue007"])
def test_ligature_is_repaired_and_the_same_sign_elsewhere_is_not(sign):
    line = "From the Effective Date the parties continue until notice of termination, at any time."
    kept = f"Hull (No. 5), ada@example.com, 5 {sign} 7"
    assert with_ligatures([line.replace("ti", sign), kept]) == [line, kept]


def test_one_sign_for_several_ligatures_is_settled_word_by_word():
    line = "After written notice, confidential information stays with the office."
    broken = line.replace("ffi", "\ufffd")
    for letters in ("ft", "tt", "ti", "fi"):
        broken = broken.replace(letters, "\ufffd")
    assert with_ligatures([broken]) == [line]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*ENGLISH.split(), "VistaPrint", "McDonald", "party(ies)", "b2b", "Zoë", "½"]))
)
def test_sound_text_is_left_alone(words):
    assert with_ligatures([" ".join(words)]) == [" ".join(words)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$48,000¹", "$48,000[1]"),
        ("80 ft², 3 km³", None),
        ("2 × 10⁶", None),
        ("$48⁰⁰", "$48.00"),
        ("2¹/2%", "2 1/2%"),
        ("the term²", "the term[2]"),
    ],
)
def test_superscripts(text, expected):
    assert spelt(text) == (expected or text)
