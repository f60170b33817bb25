import numpy as np
import pytest

from clausebook.memory import Memory
from clausebook.memory.query_intent import QueryIntent
from clausebook.memory.topics import TOPICS, take_topics
from tests.memory.concepts import Concepts


class Cosine:
    """An embedder to which the first text is this near to every other."""

    name = "cosine"

    def __init__(self, cosine):
        self.other = [cosine, (1 - cosine**2) ** 0.5]

    def embed(self, texts):
        return np.array([[1, 0], *[self.other] * (len(texts) - 1)], np.float32)


def first(memory, query):
    return memory.recall(query)[0].text


def test_a_note_is_found_by_its_subject(memory, note):
    note("Acme wants them back by road.", subject="Acme crates")
    note("Acme wants blue labels.")
    note("We keep them.", subject="pallets")
    assert first(memory, "Acme crates") == "Acme wants them back by road."
    assert first(memory, "pallets") == "We keep them."


def test_the_words_of_superseded_notes_lead_to_the_current_one(memory, note):
    for text in ("Acme's crate fee is $10.", "Acme每箱收12美元", "Acme的箱费改为15美元"):
        note(text, subject="a1")
    note("Acme's handling fee is $99.")
    found = [entry.text for entry in memory.recall("What is Acme's crate fee?", floor=0)]
    assert found == ["Acme的箱费改为15美元", "Acme's handling fee is $99."]


def test_a_forgotten_note_leads_nowhere(database, clock, note):
    old = note("Acme keeps a zebra.", subject="a1").entry
    note("Acme gave it away.", subject="a1")
    note("Acme wants blue labels.")
    memory = Memory(database, Concepts(), clock)
    assert first(memory, "Acme的斑马") == "Acme gave it away."
    index = database.workspace.private / "memory.faiss"
    size = index.stat().st_size
    memory.forget(old.id)
    assert index.stat().st_size < size
    assert memory.recall("Acme的斑马")[0].score < 0.5


def test_a_run_and_a_search_keep_the_same_vectors(database, clock, note):
    note("Acme keeps a zebra.", subject="a1")
    note("Acme gave it away.", subject="a1")
    memory = Memory(database, embedder := Concepts(), clock)
    memory.recall("Acme zebra")
    memory.frozen().notes_for("Acme", ["term"])
    embedder.take()
    memory.recall("Acme zebra")
    assert embedder.take() == ["zebra"]


def test_a_note_is_found_by_its_topics_name_in_the_other_language(memory, note):
    note("Acme的授信额度为50万美元")
    note("Acme's crate fee is $10.")
    assert first(memory, "Acme's limit") == "Acme的授信额度为50万美元"


@pytest.mark.parametrize("name", TOPICS)
def test_a_topic_is_told_from_all_others_by_its_chinese_name(name):
    assert take_topics(TOPICS[name].chinese)[0] == {name}


@pytest.mark.parametrize(
    ("query", "topics", "sure"),
    [
        ("How much credit do they have?", {"credit limit"}, True),
        ("What interest is due on late payment?", {"late interest"}, False),
        ("What interest do they charge for late invoices?", {"late interest"}, True),
        ("How much do we pay for crates?", {"payment terms"}, False),
        ("Who pays?", set(), True),
    ],
)
def test_a_hint_counts_by_the_value_asked_for_and_the_words_it_accounts_for(query, topics, sure):
    question = QueryIntent.of(query)
    assert (question.topics, question.sure) == (topics, sure)


def test_a_hinted_topic_does_not_push_aside_the_matter_that_is_named(memory, note):
    note("Acme's crate handling is $10.")
    note("Acme pays net 30.")
    assert first(memory, "What does Acme pay for crate handling?") == "Acme's crate handling is $10."


@pytest.mark.parametrize(("newer", "conflicts"), [("Acme的箱费为12美元", 1), ("Acme's box rate is $12.", 0)])
def test_in_one_language_a_conflict_without_a_shared_word_needs_more(database, clock, note, newer, conflicts):
    note("Acme's crate fee is $10.")
    added = Memory(database, Cosine(0.65), clock).add(newer, source="user", author="person")
    assert (len(added.conflicts), added.superseded) == (conflicts, [])


def test_a_conflict_passes_to_the_note_that_supersedes(database, clock, note):
    other = note("Acme的箱费为12美元").entry
    Memory(database, Cosine(0.9), clock).add("Acme's crate fee is $10.", source="user", author="person")
    assert note("Acme's crate fee is now $15.").conflicts[0].id == other.id
