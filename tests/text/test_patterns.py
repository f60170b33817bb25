import pytest

from clausebook.text.patterns import HintedPattern

SIGNED = HintedPattern(r"\bsigned (?:by|for)\b|/s/", hints="signed |/s/", reach=12)


@pytest.mark.parametrize("gap", range(20))
def test_hints_give_the_matches_of_a_whole_scan(gap):
    text = f"/s/{' ' * gap}signed by{'.' * gap}assigned for signed format{' ' * gap}signed for"
    for start in 0, 2:
        whole = SIGNED.pattern.finditer(text, start)
        assert [match.span() for match in SIGNED.finditer(text, start)] == [match.span() for match in whole]


def test_a_word_cut_by_the_edge_of_the_window_is_no_match():
    assert list(HintedPattern(r"signed for\b", hints="signed", reach=10).finditer("signed format")) == []
