from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausebook.documents.document import Document
from clausebook.extractors.engine import Field
from clausebook.extractors.excerpts import SHORTLIST, choose
from clausebook.extractors.schema import built_in, built_in_fields
from clausebook.facts import Span
from clausebook.process_pool import ProcessPool
from tests.extractors.offline.clauses.fictional import ENGLISH, OPENING, contract

TERM = "Term. This Agreement continues for three years from the Effective Date."
LAW = "Law. This Agreement is governed by the laws of Ontario."
PETS = "Animals. The Supplier's staff may bring a dog onto the site if it is kept on a lead."
KEY_TERMS = [built_in_fields()[name] for name in ("parties", "effective_date", "term", "governing_law")]


def reading(text, fields, embed=None):
    return "\n".join(span.of(text) for span in choose(Document(text), fields, embed))


def own(name, description):
    return Field(name, {"type": "string", "description": description})


def test_a_short_contract_is_read_whole():
    text = contract(TERM)
    assert choose(Document(text), KEY_TERMS) == [Span(0, len(text))]


def test_a_third_of_a_long_contract_holds_its_clauses():
    text = contract(*ENGLISH.values(), padding=40)
    chosen = reading(text, built_in("clauses").fields)
    assert [name for name, clause in ENGLISH.items() if clause not in chosen] == []
    assert len(chosen) < len(text) / 2.9


def test_key_terms_need_little_more_than_their_own_clauses():
    signatures = "IN WITNESS WHEREOF the parties have signed.\n\nAlder Works Ltd\nBy: Ada Moss"
    chosen = reading(f"{contract(TERM, LAW, padding=40)}\n\n{signatures}", KEY_TERMS)
    assert all(part in chosen for part in (OPENING, TERM, LAW, "Ada Moss"))
    assert len(chosen) < 3000


def test_duties_are_chosen_for_obligations():
    duty = "Reports. The Customer shall send the Supplier a sales report every month."
    assert duty in reading(contract(duty, padding=40), [built_in_fields()["obligations"]])


@pytest.mark.parametrize(
    "field",
    [
        own("pets", "Whether dogs are allowed."),
        Field("animalPolicy", {"type": "boolean"}),
        Field("rules", {"type": "array", "items": {"properties": {"dog": True, "description": {}}}}),
        own("governing_law", "The law that applies to dogs."),
    ],
)
def test_a_users_field_is_found_by_its_words(field):
    text = contract(PETS, padding=40)
    assert PETS in reading(text, [field])
    assert PETS not in reading(text, [own("form", "Waiver, headings, counterparts")])


def test_meaning_finds_what_words_miss_in_another_language():
    clause = "在整个租赁期间，未经甲方事先书面同意，乙方不得在房屋内或者公共区域饲养犬只。"
    lines = ["双方应当按照诚实信用的原则履行本合同，并及时相互通报有关情况。"] * 500
    text = "\n\n".join(f"第{n}条 {line}" for n, line in enumerate([*lines[:400], clause, *lines[400:]], 1))
    fields = [own("pets", "Whether dogs are allowed.")]

    def scripted(texts):
        return np.array([[1, 0] if "dog" in text or "犬" in text else [0, 1] for text in texts], np.float32)

    assert clause in reading(text, fields, scripted)
    assert clause not in reading(text, fields)


def test_a_chinese_description_finds_a_chinese_clause():
    clause = "乙方不得在房屋内饲养宠物。"
    lines = ["双方应当按照诚实信用的原则履行本合同。"] * 600
    assert clause in reading("\n\n".join([*lines, clause]), [own("pets", "是否允许饲养宠物")])


def test_only_a_shortlist_is_embedded_and_nothing_for_built_in_fields():
    embedded = []

    def scripted(texts):
        embedded.extend(texts)
        return np.ones((len(texts), 1), np.float32)

    text = contract(PETS, padding=60)
    reading(text, KEY_TERMS, scripted)
    assert embedded == []
    assert PETS in reading(text, [own("pets", "Whether the staff may bring dogs.")], scripted)
    assert len(embedded) == SHORTLIST + 1


PIECES = [
    TERM,
    LAW,
    PETS,
    "\n",
    "\n\n",
    " " * 3000,
    "x" * 5000,
    "(a) ",
    ";",
    "乙方应付款。",
    "the ",
    "\udc80",
]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_spans_are_ordered_apart_and_within_the_allowance(text):
    spans = choose(Document(text), [*KEY_TERMS[2:], built_in_fields()["insurance"], own("pets", "Dogs")])
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(earlier.end < later.start for earlier, later in pairwise(spans))
    assert sum(span.end - span.start for span in spans) <= max(4000, len(text) // 3)
    assert spans or not text.strip()


def test_rules_in_a_worker_choose_the_same_passages():
    document = Document(contract(TERM, *ENGLISH.values(), padding=40))
    fields = [*KEY_TERMS, built_in_fields()["insurance"]]
    with ProcessPool(1) as pool:
        assert choose(document, fields, pool=pool) == choose(document, fields)


def test_passages_are_chosen_by_description_when_the_rules_time_out():
    document = Document(contract(*ENGLISH.values(), padding=40))
    field = built_in_fields()["insurance"]
    with ProcessPool(1) as pool:
        spans = choose(document, [field], pool=pool, timeout=0.001)
    assert spans != choose(document, [field])
    assert any(ENGLISH["insurance"] in span.of(document.text) for span in spans)
