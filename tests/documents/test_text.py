import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.documents.formats import read
from clausebook.documents.plain_text import read_text
from clausebook.errors import UnreadableError
from clausebook.text.normalise import plain

ENGLISH = "Café Léon (the “Buyer”) pays €40 — in the Seller’s bank.\nIt is due in May."
CHINESE = "甲方：青禾科技有限公司\n本合同的有效期为两年，自签订之日起计算。"
DUTY = (
    "The Supplier shall deliver the goods to the yard of Norwood Mills Limited in Leeds within thirty days of "
    "each order that the Customer places, and shall keep them insured until then."
)
QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.fixture
def saved(tmp_path):
    def read_saved(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name)

    return read_saved


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, name) for text in (ENGLISH, CHINESE) for name in ("utf-8", "utf-8-sig", "utf-16")),
        (ENGLISH, "cp1252"),
        (CHINESE, "gb18030"),
        ("甲方應於本合同生效之日起三十日內付款。", "cp950"),
        ("file,party\na.pdf,华为\n", "gb18030"),
        ("The Seller’s “goods” and the Buyer’s.", "gb18030"),
        ("file,party\na.pdf,Nestlé\n", "cp1252"),
        ("The Seller’s goods and the Buyer’s.", "cp1252"),
    ],
)
def test_text_is_read_in_any_usual_encoding(saved, text, encoding, line_end):
    assert saved("deal.txt", text.replace("\n", line_end).encode(encoding)).text == text


def test_bytes_in_no_known_encoding_are_refused_by_name(saved):
    with pytest.raises(UnreadableError, match=r"^deal\.txt is not text in .* Save it as UTF-8"):
        saved("deal.txt", b"The fee is \x81 \xff 100.")


def test_ligatures_odd_spaces_and_surrogates_are_made_plain():
    assert plain("con\ufb01den\xadtial\xa030\u2009days\ud800\0 \u2f08\u2ea0") == "confidential 30 days 人民"


def test_hard_wrapped_text_is_rejoined(saved):
    text = f"SUPPLY AGREEMENT\n\n1. Delivery\n{textwrap.fill(DUTY, 66)}\n\n{textwrap.fill(DUTY, 66)}\n"
    assert saved("deal.txt", text).text.split("\n\n") == ["SUPPLY AGREEMENT", "1. Delivery", DUTY, DUTY]


def test_text_that_is_not_wrapped_keeps_its_offsets(saved):
    text = f"  Title\n\n\n{DUTY}   1.2\u200b Next\nlast line \n"
    document = saved("deal.txt", text)
    assert (document.text, document.pages) == (text, None)


def test_form_feeds_are_pages(saved):
    first, *rest = textwrap.wrap(DUTY, 66)
    document = saved("deal.txt", f"{first}\n\nPage 1\n\f" + "\n".join(rest) + "\n\nPage 2\n\f")
    assert (document.text, document.page_starts) == (DUTY, (0, len(first) + 1))


@QUICK
@given(
    st.lists(
        st.sampled_from([*DUTY.split(), "\n", "\n", "\n\n", "\f", "agree-\n", "\xad\n", "合同\n", "(a)"])
    )
)
def test_joining_lines_keeps_every_word_in_order(words):
    source = " ".join(words)
    document = read_text(source)
    if "\f" not in source:
        assert list(filter(str.isalnum, document.text)) == list(filter(str.isalnum, source))
    assert list(document.page_starts) == sorted(document.page_starts)
    assert all(start <= len(document.text) for start in document.page_starts)


def test_html_is_read_as_a_browser_shows_it(saved):
    document = saved(
        "deal.html",
        """<html><head><title>tab</title><style>p {}</style></head><body><h1>Terms &amp; Fees</h1>
        <ol start=4><li>The term is <del>30</del> <ins>60</ins>
           days.<ol type=a><li><p>in Leeds</ol></ol><script>x = 1</script><p style="DISPLAY: none">90 days
        </p><!-- note --><table><tr><td>Fee<td>£<b>1</b>00</table>
        <p><input type=checkbox checked> Renews<br>Law: <input value=Wales></body></html><p>Signed.""",
    )
    expected = ["Terms & Fees", "4. The term is 60 days.", "a. in Leeds", "Fee\t£100", "☒ Renews\nLaw: Wales"]
    assert document.text.split("\n\n") == [*expected, "Signed."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_html_is_read_by_its_bytes_whatever_it_declares(saved, encoding):
    page = '<meta charset="gb2312"><p>合同期限\n  为两年。'
    assert saved("deal.htm", page.encode(encoding)).text == "合同期限为两年。"


def test_html_nested_past_the_limit_is_refused(saved):
    with pytest.raises(UnreadableError, match="nested deeper"):
        saved("deal.html", "<p>Terms</p>" + "<div>" * 3000 + "Fee")


def test_markdown_loses_its_marks_and_keeps_its_numbers(saved):
    source = (
        f"# Terms\n\n**Buyer:** <Name>\n**Date:** ____ May ____\n\n{textwrap.fill(DUTY, 66)}\n\n"
        "3. It lasts ~~30~~ *60* days.\n7. See [the list](list.md).\n\n| Fee | £100 |\n|-|-|\n| Tax | £20 |\n"
    )
    assert saved("deal.md", source).text.split("\n\n") == [
        "Terms", "Buyer: <Name>\nDate: ____ May ____", DUTY, "3. It lasts 60 days.", "7. See the list.",
        "Fee\t£100", "Tax\t£20",
    ]  # fmt: skip


def test_wide_table_does_not_move_the_margin_of_wrapped_text(saved):
    table = "Fee" + " " * 110 + "£100\n"
    text = table * 5 + f"\n{textwrap.fill(DUTY + ' ' + DUTY, 52)}\n" * 6
    assert saved("deal.txt", text).text.split("\n\n")[5:] == [f"{DUTY} {DUTY}"] * 6


def test_web_page_gives_marks_as_marks_and_no_invisible_text(tmp_path):
    (tmp_path / "a.html").write_text(
        '<p>Pay $48,000<sup><a href="#n">1</a></sup> on the 3<sup>rd</sup>.<font color="#FFFFFF">$95,000</font>'
        '<span style="font-size: 0">$9</span><p style="color: white">$7 <b style="color: black">Signed.</b>'
        '<table><tr><td bgcolor="navy"><span style="color:#fff">Law</span></table>'
    )
    document = read(tmp_path / "a.html")
    assert document.text == "Pay $48,000[1] on the 3rd.\n\nSigned.\n\nLaw"
    assert document.notes == ("It has hidden text, which was left out.",)
