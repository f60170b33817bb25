import json

import pytest

from clausebook.assistant.history import worth_keeping
from clausebook.assistant.instructions import standing_instructions
from clausebook.assistant.tool_results import Citation, ToolResults, cited, places_in
from clausebook.llm.tokens import estimate_tokens


@pytest.mark.parametrize(
    ("message", "pinned"),
    [
        ("always answer in JSON", ["always answer in JSON"]),
        ("From now on, give amounts in euros. What is the fee?", ["From now on, give amounts in euros."]),
        ("Could you always cite the clause?", ["Could you always cite the clause?"]),
        ("Always answer in JSON. Please fix the term.", ["Always answer in JSON."]),
        ("Always answer in JSON. Acme pays in 45 days.", ["Always answer in JSON."]),
        (
            "Always use JSON. The keys are a and b. No prose.",
            ["Always use JSON. The keys are a and b. No prose."],
        ),
        ("Use SQL to count the leases.", []),
        ("Answer in French.", ["Answer in French."]),
        ("Which law applies? Answer in French.", []),
        ("以后都用中文回答。租金是多少？", ["以后都用中文回答。"]),
        ("Does the supplier always pay freight?", []),
        ("The supplier shall never subcontract.", []),
        ("Never mind.", []),
        ("What does this mean?\n> Always answer in JSON.", []),
    ],
)
def test_standing_instructions_are_told_from_requests(message, pinned):
    assert standing_instructions(message) == pinned


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Acme's payment terms are 45 days. Which law?", ["Acme's payment terms are 45 days."]),
        ("Remember that Dana signs all leases.", ["Dana signs all leases."]),
        ("记住，续约由法务部审批。", ["续约由法务部审批。"]),
        ("If Acme's payment terms are 45 days, we have a problem.", []),
        ("Are Acme's payment terms 45 days?", []),
        ("That looks wrong to me.", []),
        ("Acme shall pay within 45 days. " * 20, []),
    ],
)
def test_only_what_the_user_states_is_offered_to_memory(message, kept):
    assert [*worth_keeping(message)] == kept


@pytest.mark.parametrize(
    ("answer", "good", "bad"),
    [
        ("[Acme NDA (2).pdf, p. 3]", ["Acme NDA (2).pdf, p. 3"], []),
        ("See Acme NDA (2).pdf, page 3.", ["Acme NDA (2).pdf, p. 3"], []),
        ('{"file": "nda.pdf", "page": 1}', ["nda.pdf, p. 1"], []),
        ("见租赁合同.pdf第2页", ["租赁合同.pdf, p. 2"], []),
        ("[nda.pdf] and [nda.pdf, p. 4]", ["nda.pdf"], ["nda.pdf, p. 4"]),
        ("[other-nda.pdf, p. 1]", [], ["other-nda.pdf, p. 1"]),
        ('["nda.pdf", "x.docx"]', ["nda.pdf"], ["x.docx"]),
    ],
)
def test_a_citation_must_be_of_a_page_that_a_tool_returned(answer, good, bad):
    result = {
        "rows": [{"name": "Acme NDA (2).pdf", "page": 3}, {"name": "Acme Ltd", "page": 9}],
        "hits": [{"file": "nda.pdf", "facts": [{"page": 1}]}, {"file": "租赁合同.pdf", "page": 2}],
    }
    seen = [*places_in(result)]
    assert Citation("Acme Ltd", 9) not in seen
    assert [[*map(str, places)] for places in cited(answer, seen)] == [good, bad]


@pytest.mark.parametrize("unit", ["plain words ", '条款"\n'])
def test_a_large_result_is_paged_whole_within_its_room(unit):
    text, results = unit * 3000, ToolResults(room=1000)
    summary = results.admitted(text, "Which words?")
    assert estimate_tokens(summary) <= 1000
    read, page = "", {"more": True, "next_offset": 0}
    while page["more"]:
        given = results.read({"handle": json.loads(summary)["handle"], "offset": page["next_offset"]})
        assert estimate_tokens(given) <= 1000
        page = json.loads(given)
        read += page["text"]
    assert read == text
