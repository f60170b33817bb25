import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.extractors.grounding.locate import Locator, letters_and_digits
from clausebook.facts import Span


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("It is  governed\nby Oregon law.", "governed by Oregon law.", "governed\nby Oregon law."),
        ("All conﬁdential ﬁles stay.", "confidential files", "conﬁdential ﬁles"),
        ("Either may termi-\nnate it.", "may terminate it", "may termi-\nnate it"),
        ("the “Supplier’s” goods", 'the "supplier\'s" goods', "the “Supplier’s” goods"),
        ("本合同适用中华人\n民共和国法律。其他", "适用中华人民共和国法律。", "适用中华人\n民共和国法律。"),
        ("期限为 ３０ 日，自签订起", "期限为30日", "期限为 ３０ 日"),
        ("A fee of $500 is due.", "$500", "$500"),
        ("Marsh & Venn agree", "Marsh and Venn", "Marsh & Venn"),
        ("😀 Straße 5, Köln", "STRASSE 5", "Straße 5"),
        (
            "The term, as agreed, is two years.",
            "The term ... is two years",
            "The term, as agreed, is two years",
        ),
        ("within 130 days", "30 days", "130 days"),
        ("pay 1,030 days or 30 days", "30 days", "30 days"),
        ("a rate of 15% and later 1.5%", "1.5%", "1.5%"),
        ("Effective date: ________.", "Effective date: ____", "Effective date: ________"),
    ],
)
def test_quote_is_found_as_the_text_has_it(text, quote, found):
    assert Locator(text).locate(quote).of(text) == found


@pytest.mark.parametrize(
    "quote", ["Supplier shall assign", "governed by Texas law", "", "...", "Sup ... ign"]
)
def test_quote_that_is_not_there_is_not_found(quote):
    assert Locator("Supplier shall not assign. It is governed by Oregon law.").locate(quote) is None


def test_quote_is_looked_for_first_in_the_part_that_was_shown():
    text = "thirty days. thirty days."
    assert Locator(text).locate("thirty days", [Span(12, len(text))]) == Span(13, 24)


WORDS = st.lists(
    st.sampled_from(["the", "Ofﬁce", "30", "days", "合同", "乙方", "Müller", "(a)", "１２", "&"]), min_size=1
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(WORDS, WORDS, WORDS, st.sampled_from([" ", "\n", "  ", "\u00a0", "-\n", ""]))
def test_any_run_of_words_is_found_under_any_spacing(before, words, after, spacing):
    text = " ".join([*before, *words, *after])
    quote = spacing.join(words)
    assert letters_and_digits(quote) in letters_and_digits(Locator(text).locate(quote).of(text))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=60), st.text(max_size=6))
def test_any_span_that_is_returned_lies_in_the_text(text, quote):
    if span := Locator(text).locate(quote):
        assert 0 <= span.start < span.end <= len(text)
