import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.text.passages import MAX_LENGTH, clause_at, item_at, passages
from clausebook.text.sentences import sentences

PARTS = [
    "1.", "2.1", "(a)", "(i)", "Inc.", "Fees", "the fee is due", ".", "。", "；", "第五条", "一、", "\n", "\n\n", " ",
    "  ", "\t", "Schedule 1", "x" * 900, "word " * 200, " " * 1600, "”", "\x1c", "\u3000",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PARTS), max_size=30).map("".join) | st.text(max_size=60)
QUICK = settings(max_examples=80, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "expected",
    [
        ["Norwood, Inc. (the “Buyer”) and Mr. A. Reed of the U.S. Army agree.", "It starts on Jan. 5, 2031."],
        ["The buyer is Norwood, Inc.", "The fee is $1.50 under Order No. 7."],
        ["4.2. The fee is “final.”", "Is it due?", "Yes."],
        [
            "The Supplier shall deliver all of the goods to the yard of Norwood\nMills within a week.",
            "It pays.",
        ],
        ["乙方应于3.5日内付款；逾期的，甲方可解除。", "本合同称“主合同。”", "双方签字！"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    text = ("" if expected[0][0] > "z" else " ").join(expected)
    assert [span.of(text) for span in sentences(text)] == expected


def test_headings_and_short_lines_are_sentences_and_a_range_is_kept_to():
    text = "Fees\nBuyer: Norwood\n\nPay now. Pay more. Stop."
    assert [span.of(text) for span in sentences(text, 0, 20)] == ["Fees", "Buyer: Norwood"]
    assert [span.of(text) for span in sentences(text, 29, 39)] == ["Pay more."]


@pytest.mark.parametrize(
    "cited",
    [
        {"This is agreed.": None, "1. Fees": "1.1", "1.1 Pay it.": "1.1", "(a) soon;": "1.1(a)",
         "(i) by bank;": "1.1(a)(i)", "(b) in full.": "1.1(b)", "That is all.": "1.1", "2. Go now.": "2"},
        {"Section 7. It is so.": "7", "(h) one;": "7(h)", "(i) two;": "7(i)", "(j) three.": "7(j)",
         "IN WITNESS WHEREOF we sign.": None},
        {"第五条 乙方应当付款。": "第五条", "（一）按月支付。": "第五条（一）", "1.先付定金。": "第五条（一）(1)",
         "第六条 其他事项另议。": "第六条"},
        {"3. The Customer shall pay the fees that are listed.": "3", "1.5 million units are sold.": "3",
         "Section 9 does not apply.": "3", "Schedule 2": "Schedule 2, 1", "1. The fee is ten.": "Schedule 2, 1"},
    ],
)  # fmt: skip
def test_each_paragraph_is_cited_by_its_clause(cited):
    text = "\n\n".join(cited)
    cut = passages(text)
    assert {words: clause_at(cut, text.index(words)) for words in cited} == cited


def test_heading_opens_its_first_passage_and_names_those_under_it():
    text = "8. Governing Law\n\n8.1 Welsh law applies.\n\n8.2 Courts. Cardiff hears it.\n\n9. Pay the fee."
    assert [(text[each.start : each.end], each.heading) for each in passages(text)] == [
        ("8. Governing Law\n\n8.1 Welsh law applies.", "Governing Law"),
        ("8.2 Courts. Cardiff hears it.", "Courts"),
        ("9. Pay the fee.", None),
    ]


def test_clauses_that_run_on_in_one_line_are_parted():
    text = "1.1 Pay as in Order No. 4. It is due. 1.2 Deliver it.   (a) by road."
    assert [each.clause for each in passages(text)] == ["1.1", "1.2", "1.2(a)"]


def test_long_clause_is_cut_between_sentences():
    text = "4. " + "The Supplier shall keep the goods dry at all times. " * 70
    cut = passages(text)
    assert [(each.clause, text[each.end - 6 : each.end]) for each in cut] == [("4", "times.")] * 3


@QUICK
@given(TEXTS)
def test_passages_and_sentences_cover_all_text_once_and_in_order(text):
    cut = passages(text)
    assert all(0 < each.end - each.start <= MAX_LENGTH for each in cut)
    for spans in (cut, sentences(text)):
        pieces = [text[span.start : span.end] for span in spans]
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())


def test_short_clause_is_not_taken_for_the_heading_of_the_next():
    assert [each.clause for each in passages("5. Two Years\n\n6. The fee is ten.")] == ["5", "6"]


def test_numbering_after_a_title_or_an_annex_is_not_cited_under_the_last_clause():
    cited = {
        "7.4 The Supplier shall hold the cover that is listed.": "7.4",
        "(a) for its vans,": "7.4(a)",
        "and as follows:": "7.4",
        "(i) in full.": "7.4(a)(i)",
        "ORDER FORM": None,
        "We order ten.": None,
        "ANNEX: COVER": "Annex, 1",
        "1. It is a million.": "Annex, 1",
    }
    text = "\n\n".join(cited)
    assert {words: clause_at(passages(text), text.index(words)) for words in cited} == cited


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("1.2 The Supplier shall:\n\n(a) pack the goods; and\n\n(b) HERE insure them.", "1.2(b)"),
        ("1.2 The Supplier shall: (a) pack the goods; and (b) HERE insure them.", "1.2(b)"),
        ("1.2 The Supplier shall (a) pack: (i) boxes, and (ii) HERE crates; (b) insure them.", "1.2(a)(ii)"),
        ("1.2 (a) The Supplier packs the goods. (b) It insures them. HERE It pays for that.", "1.2(b)"),
        ("1.2 The Supplier shall: (a) pack; and (b) insure. HERE The Buyer pays.", "1.2"),
        ("1.2 Subject to clause 4(a), within five (5) days HERE it shall pay.", "1.2"),
        ("四、乙方应当：（一）包装；（二）投保；（三）HERE送货。", "四（三）"),
        ("第五条 义务\n\n1.甲方的义务\n\n1.1甲方应当HERE付款。", "第五条(1.1)"),
        (
            "5.6 These survive: Section 1.4 (Feedback) and the rest.\n\n(a) It is so.\n\n(b) HERE too.",
            "5.6(b)",
        ),
    ],
)
def test_an_item_is_cited_by_its_own_number(text, cited):
    assert item_at(text, text.index("HERE")) == cited


@pytest.mark.parametrize(
    "opening",
    [
        "Contents\n\n1. Supply of the goods, delivery and passing of risk 2\n\nSchedule 1 Prices 9\n\n",
        "1. Supply of the goods, delivery and passing of risk ..... 2\n\nSchedule 1 Prices\n\n",
        "1. These schedules are attached to it and form part of it:\n\nSchedule 1 Prices\n\n",
    ],
)
def test_a_list_of_schedules_does_not_put_the_body_inside_one(opening):
    text = (
        f"{opening}2. The Supplier shall deliver the goods to the Buyer's mill.\n\n"
        "Schedule 1\n\n1. The price is fixed for the whole of the first year."
    )
    assert [item_at(text, text.index(words)) for words in ("The Supplier", "The price")] == [
        "2",
        "Schedule 1, 1",
    ]
