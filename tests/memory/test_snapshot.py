from concurrent.futures import ThreadPoolExecutor

from clausebook.facts import Convention
from clausebook.memory import Memory
from clausebook.memory.glossary import as_shown
from clausebook.search.embedder import Meaning
from tests.memory.concepts import Concepts
from tests.office import contract

RENEWAL = (
    "4. Renewal. This agreement renews for further periods of {} months, unless {} gives written notice to "
    "the other party at {} before the current period ends."
)
CORRECTED = RENEWAL.format(12, "Birchwood", "ann@birchwood.example")
SIBLING = RENEWAL.format(24, "Quillfeather", "bo@quill.example")
UNRELATED = contract(more="4. Renewal. The parties may agree in writing to extend this agreement.\n\n").split(
    "\n\n"
)


def correct(note, text=CORRECTED, file="f" * 60 + "1234", field="renewal_term", value="P12M"):
    more = {"subject": f"{file}:{field}", "scope": field, "data": {"value": value}}
    return note(text, collection="corrections", source="contract", **more).entry


def test_a_correction_is_an_example_for_the_same_template_only(memory, note):
    correct(note)
    frozen = memory.frozen()
    (example,) = frozen.examples_for([*UNRELATED, SIBLING], ["renewal_term", "law"])
    assert (example.passage, example.entry.data) == (len(UNRELATED), {"value": "P12M"})
    assert example.likeness > 0.85
    assert "[email]" in example.entry.text
    assert not frozen.examples_for(UNRELATED, ["renewal_term"])
    assert not frozen.examples_for([SIBLING], ["law"])
    assert not frozen.examples_for([SIBLING], ["renewal_term"], keep=lambda entry: False)


def test_a_newer_correction_supersedes_and_an_undo_retracts(memory, note):
    correct(note)
    newer = correct(note, value="P1Y")
    assert [each.entry for each in memory.frozen().examples_for([SIBLING], ["renewal_term"])] == [newer]
    memory.retract(newer.id)
    assert not memory.frozen()


def test_each_field_gets_an_example_before_any_gets_two(memory, note):
    correct(note, field="notice_period")
    for file in "abcd":
        correct(note, SIBLING, file)
    found = memory.frozen().examples_for([SIBLING], ["renewal_term", "notice_period"], limit=2)
    assert [each.entry.scope for each in found] == ["renewal_term", "notice_period"]


def test_only_a_doubtful_passage_is_embedded(database, clock, note):
    correct(
        note,
        "Supplier shall keep the drawings and price lists of Buyer secret for five years after delivery.",
    )
    reworded = "After delivery, the price lists stay secret, and so do the drawings of Buyer, until they are published."
    embedder = Concepts()
    frozen = Memory(database, embedder, clock).frozen()
    assert not frozen.examples_for(UNRELATED, ["renewal_term"])
    assert not embedder.seen
    assert frozen.examples_for([reworded], ["renewal_term"])
    assert not Memory(database).frozen().examples_for([reworded], ["renewal_term"])


def test_a_snapshot_does_not_see_later_entries_and_never_downloads(database, note):
    asked = []
    memory = Memory(database, Meaning(asked.append))
    empty = memory.frozen()
    note("Birchwood pays net 30.")
    assert empty.notes_for(contract(), ["law"]) == empty.examples_for([SIBLING], ["law"]) == asked == []
    frozen = memory.frozen()
    note("Birchwood pays net 60.")
    with ThreadPoolExecutor(4) as pool:
        found = [*pool.map(lambda _: frozen.notes_for(contract(), ["law"])[0].text, range(8))]
    assert (set(found), asked) == ({"Birchwood pays net 30."}, [False])


def test_a_contract_gets_what_applies_to_it_and_nothing_of_other_parties(memory, note):
    wanted = [
        note("Birchwood Tools, Inc.", collection="aliases", subject="BTI"),
        note("The site at Dock 4.", collection="glossary", subject="warehouse"),
        note("BTI's governing law is usually in the last clause."),
        note("Record the governing law without the words 'State of'."),
        note("Leave out the time of day.", scope="start"),
    ]
    note("Time is of the essence.", collection="glossary", subject="ware")
    note("Globex's governing law is Ohio.")
    note("星河科技的适用法律是中国法律")
    note("Treat pallets as returnable packaging.")
    note("Leave out the cents.", scope="fee")
    found = memory.frozen().notes_for(contract(), ["governing_law", "start"])
    assert [entry.id for entry in found[:2]] == [1, 2]
    assert {entry.id for entry in found} == {added.entry.id for added in wanted}


def test_a_convention_beats_a_note_however_new_and_the_budget_holds(memory, note, clock):
    clock.wait(3000)
    note("Read dates as month first.", scope="start")
    note("Birchwood pays net 30.")
    note("Birchwood pays net 60.", source="model", author="model")
    frozen = memory.frozen()

    def ids(*conventions, **more):
        return [entry.id for entry in frozen.notes_for(contract(), ["start"], conventions, **more)]

    assert ids() == ids(Convention(1, "Read dates as day first.", field="expiry")) == [1, 2]
    assert ids(Convention(1, "Read dates as day first.")) == [2]
    assert (ids(tokens=10), ids(tokens=0)) == ([1], [])


def test_two_notes_of_people_that_may_conflict_both_go_and_say_so(memory, note):
    note("Birchwood pays net 30.")
    note("Birchwood pays net 60 on rush orders.")
    shown = [*map(as_shown, memory.frozen().notes_for(contract(), ["fee"]))]
    assert len(shown) == 2
    assert all(line.endswith("(Noted on 2026-01-05; another note may conflict.)") for line in shown)
