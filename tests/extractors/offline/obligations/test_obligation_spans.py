import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from tests.extractors.offline.obligations.cases import CHINESE, ENGLISH, case_of, texts_in

DATA = Path(__file__).parents[4] / "data"
PIECES = [
    *("Supplier ", "Buyer ", "Each party ", "shall ", "shall:", "not ", "agrees:", "agrees to ", "deliver "),
    *("be kept ", "by ", "within 5 days ", "after ", "and ", "(a) ", "(b) ", "(i) ", "1. ", "2. ", "• "),
    *(
        "乙方",
        "的义务",
        "应",
        "不得",
        "十日内",
        "（一）",
        "（二）",
        "renew automatically ",
        "the term ",
        "____",
    ),
    *(". ", "; ", ", ", "。", "：", "；", "，", "\n", "\n\n", "İ", "Ⓑ", "\u00a0", "(", ")"),
]


@settings(derandomize=True, max_examples=250, deadline=None)
@given(st.sampled_from([ENGLISH, CHINESE, ""]), st.lists(st.sampled_from(PIECES), max_size=40))
def test_every_value_lies_within_its_quote(preamble, pieces):
    text = preamble + "".join(pieces)
    case = case_of(text)
    for name in ("obligations", "contract_kind", "automatic_renewal", "blank_form"):
        for fact in (fact for fact in case.finding(name).facts if fact.state.supported):
            assert 0 <= fact.span.start < fact.span.end <= len(text)
            if name == "obligations":
                assert fact.value["text"].strip()
                assert re.split("[:：] ?", fact.value["text"])[-1] in fact.span.of(text)
                assert (fact.value["deadline"] or "") in fact.span.of(text)


def letters(words):
    return re.sub(r"\W", "", re.sub(r"\b(?:and|or)$", "", words))


@pytest.mark.parametrize("source", sorted(DATA.glob("sources/*.txt")), ids=lambda path: path.stem)
def test_samples_give_the_obligations_marked_in_their_sources(source):
    marked = re.findall(r"\{\{(.*?)\}\}", source.read_text(encoding="utf-8"))
    found = texts_in(read(DATA / "contracts" / source.stem, ReadOptions(ocr=False)).text)
    assert marked
    assert len(found) == len(marked)
    # A prohibited item begins with its lead-in.
    assert [each for each in marked if not any(letters(text).endswith(letters(each)) for text in found)] == []
