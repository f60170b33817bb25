"""What becomes of paid results when a new version of a reader reads the same file."""

from dataclasses import replace

import pytest

from clausebook.documents import formats
from clausebook.documents.document import Document
from clausebook.process_pool import ProcessPool
from tests.office import contract

pytestmark = pytest.mark.long

WITHOUT_LAW = contract().partition("3. Law")[0]


@pytest.mark.parametrize(
    ("before", "after", "law", "needs_review"),
    [
        (Document(contract()), Document(contract()), "Oregon", 0),
        (Document(f"1 2 3\n\n{contract()}"), Document(contract()), "Oregon", 0),
        (Document(contract(law="Texas")), Document(contract()), None, 1),
        (Document(WITHOUT_LAW, (0,)), Document(contract(), (0,), ocr_pages=(1,)), None, 1),
    ],
    ids=["same text", "same quote", "quote was hidden", "picture now read"],
)
def test_upgrade_bills_nothing_and_doubts_what_reads_differently(
    office, monkeypatch, before, after, law, needs_review
):
    office.add()
    monkeypatch.setattr(ProcessPool, "read", lambda *_: before)
    office.run()
    monkeypatch.setattr(ProcessPool, "read", lambda *_: after)
    monkeypatch.setattr(formats, "FORMATS", [replace(each, version=99) for each in formats.FORMATS])
    summary = office.run()
    assert (summary.calls, summary.needs_review, office.record()["law"]) == (0, needs_review, law)
