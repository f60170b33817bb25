import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.search.hybrid import WIDEST, slices, width
from clausebook.search.keyword_index import likeness, terms

RENEWAL = "This Agreement renews for further periods of {} months unless {} gives written notice to the other party."


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.sampled_from(["Buyer pays. ", "and so on, ", "甲方付款。", "保密" * 90, "x" * 300, "\n", " "])
    )
)
def test_slices_fit_and_lose_nothing(pieces):
    text = "".join(pieces)
    cut = [span.of(text) for span in slices(text)]
    assert all(0 < width(each) <= WIDEST for each in cut)
    assert "".join("".join(cut).split()) == "".join(text.split())


def test_slices_end_where_sentences_do():
    text = " ".join(f"Birchwood Tools, Inc. shall deliver lot {n} by road." for n in range(30))
    assert len(slices(text)) > 3
    assert all(span.of(text).endswith("by road.") for span in slices(text))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("terminates", "Termination"),
        ("the parties", "party"),
        ("ＡＣＭＥ's", "acme"),
        ("付款\n期限", "付款期限是多少"),
    ],
)
def test_forms_of_a_word_match(one, other):
    assert terms(one) == terms(other) != []


def test_likeness_is_high_for_one_template_and_low_for_another_clause():
    clause = RENEWAL.format(12, "Birchwood")
    assert likeness(clause, RENEWAL.format(24, "Birchwood").upper()) == 1
    assert 0.7 < likeness(clause, RENEWAL.format(6, "Quillfeather")) < 1
    assert likeness(clause, "Any notice under this Agreement is given in writing by post.") < 0.3
    assert (
        likeness("合同期满后自动续期12个月，除非一方书面通知", "合同期满后自动续期6个月，除非乙方书面通知")
        > 0.7
    )
    assert likeness("", "") == 0
