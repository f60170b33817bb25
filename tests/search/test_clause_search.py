import threading

import pytest

from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.search import clauses as module
from clausebook.search.clauses import ClauseSearch
from clausebook.search.embedder import Meaning
from clausebook.store.database import Database
from clausebook.store.files import File, FileStatus, save_files, save_readings
from tests.memory.concepts import Concepts, real_embedder
from tests.office import contract, faithful, wait_until

pytestmark = pytest.mark.long

SECRECY = "2A. Secrecy. Supplier shall keep all of the plans of Buyer confidential for five years.\n\n"


def put(database, name, text, status=FileStatus.READ, page_starts=()):
    with database.transaction() as tx:
        text_sha = save_readings(tx, "test", {text: Document(text, page_starts)})[text]
        save_files(tx, [File(f"/{name}", name, text, "test", text_sha, status)])


def names(found):
    return [hit.name for hit in found.hits]


def test_a_hit_has_its_file_page_and_clause(database):
    text = contract()
    put(database, "a.pdf", text, page_starts=(0, text.index("3. Law")))
    hit = ClauseSearch(database).search("governing law Oregon").hits[0]
    assert (hit.name, hit.page, hit.clause) == ("a.pdf", 2, "3")
    assert hit.text == text[hit.char_start : hit.char_end] == text[text.index("3. Law") :].strip()


def test_another_language_is_found_by_meaning_and_a_name_by_words(database):
    put(database, "a.txt", contract(more=SECRECY))
    put(database, "b.txt", contract(supplier="Zyxwell GmbH"))
    clauses = ClauseSearch(database, Concepts())
    assert "plans of Buyer confidential" in clauses.search("保密义务").hits[0].match
    assert names(clauses.search("Zyxwell"))[0] == "b.txt"


def test_a_phrase_at_the_end_of_a_long_clause_is_found(database):
    filler = " ".join(f"The parties shall meet in week {n} and shall take minutes." for n in range(20))
    put(database, "a.txt", contract(more=f"2A. Meetings. {filler} Nobody answers for a flood.\n\n"))
    hit = ClauseSearch(database, Concepts()).search("洪水").hits[0]
    assert hit.match.endswith("Nobody answers for a flood.")
    assert hit.text.startswith("2A. Meetings.")


def test_only_new_wording_is_embedded_and_shared_wording_once(database):
    embedder = Concepts()
    put(database, "a.txt", contract())
    put(database, "b.txt", contract(law="Ohio"))
    ClauseSearch(database, embedder).index()
    assert len(embedder.seen) == len(set(embedder.take())) > 4
    put(database, "c.txt", contract(law="Utah"))
    ClauseSearch(database, embedder).search("fees")
    assert embedder.take() == ["fees", "3. Law. This agreement is governed by the laws of Utah."]


def test_removed_and_outdated_text_is_never_returned(database):
    clauses = ClauseSearch(database, Concepts())
    put(database, "edited.txt", contract(more=SECRECY))
    put(database, "gone.txt", contract(more=SECRECY, law="Ohio"))
    assert set(names(clauses.search("保密"))[:2]) == {"edited.txt", "gone.txt"}
    put(database, "edited.txt", contract())
    put(database, "gone.txt", contract(more=SECRECY, law="Ohio"), FileStatus.REMOVED)
    assert not [hit for hit in clauses.search("confidential Ohio", 50).hits if "confidential" in hit.text]
    assert "gone.txt" not in names(clauses.search("laws of Ohio", 50))


def test_a_file_that_is_removed_during_the_search_is_not_returned(database):
    put(database, "a.txt", contract())

    def remove(stage, *_):
        if stage == "Embedding":
            put(database, "a.txt", contract(), FileStatus.REMOVED)

    assert not ClauseSearch(database, Concepts()).search("laws", progress=remove).hits


def test_indexing_goes_on_from_where_it_was_stopped(database):
    put(database, "a.txt", "\n\n".join(f"{n}. Buyer orders item number {n} each week." for n in range(1, 81)))

    def interrupt(stage, *_):
        if stage == "Embedding":
            raise KeyboardInterrupt

    embedder = Concepts()
    with pytest.raises(KeyboardInterrupt):
        ClauseSearch(database, embedder).index(interrupt)
    before = embedder.take()
    coverage = ClauseSearch(database, embedder).index()
    assert before
    assert coverage.embedded == coverage.slices == len(before) + len(embedder.seen)


def test_a_large_backlog_is_searched_by_words_and_reported(database, monkeypatch):
    monkeypatch.setattr(module, "_LIKELY", 2)
    put(database, "a.txt", "\n\n".join(f"{n}. Buyer orders item kind{n}x each week." for n in range(1, 81)))
    found = ClauseSearch(database, Concepts()).search("kind77x", patience=0)
    assert found.hits[0].clause == "77"
    assert 0 < found.coverage.embedded < found.coverage.slices == 80


@pytest.mark.parametrize("mishap", ["missing", "empty", "cut short", "one byte", "other embedder"])
def test_the_index_is_rebuilt_from_the_database(database, mishap):
    put(database, "a.txt", contract(more=SECRECY))
    slices = ClauseSearch(database, Concepts()).index().slices
    path = database.workspace.private / "clauses.faiss"
    good = path.read_bytes()
    damaged = {"empty": b"", "cut short": good[:-99], "one byte": good[:-500] + b"?" + good[-499:]}
    path.unlink() if mishap == "missing" else path.write_bytes(damaged.get(mishap, good))
    embedder, heard = Concepts("other" if mishap == "other embedder" else "concepts"), []
    found = ClauseSearch(database, Meaning(lambda download: embedder, heard.append)).search("保密")
    assert "confidential" in found.hits[0].match
    assert len(embedder.seen) == slices + 1
    assert ("is being rebuilt" in "".join(heard)) == (mishap != "missing")


def test_an_empty_query_is_refused(database):
    with pytest.raises(UsageError, match="needs some words"):
        ClauseSearch(database).search(" ?! ")


def test_hits_carry_their_facts_and_quotes_are_embedded_first(office):
    office.add(more=SECRECY)
    office.run()
    assert not list(office.workspace.private.glob("*.faiss"))
    embedder = Concepts()
    with Database(office.workspace) as database:
        (fact,) = ClauseSearch(database, embedder).search("法律").hits[0].facts
    assert (fact.field, fact.value, fact.quote) == ("law", "Oregon", "the laws of Oregon.")
    assert all(word in " ".join(embedder.seen[1:4]) for word in ("Oregon", "3 March", "Birchwood"))


def test_search_works_while_a_batch_runs(office):
    office.add()
    office.model.script = lambda asked: office.model.released.wait() and faithful(asked)
    batch = threading.Thread(target=office.run)
    batch.start()
    try:
        wait_until(lambda: office.model.requests)
        with Database(office.workspace) as database:
            assert names(ClauseSearch(database, Concepts()).search("Oregon", 1)) == ["a.txt"]
    finally:
        office.model.released.set()
        batch.join()
    assert office.record()["law"] == "Oregon"


def test_the_real_model_finds_an_english_clause_from_chinese(database):
    put(database, "a.txt", contract(more=SECRECY))
    clauses = ClauseSearch(database, real_embedder())
    assert "confidential" in clauses.search("供应商的保密义务").hits[0].match
    assert "Oregon" in clauses.search("本合同适用哪里的法律").hits[0].match
