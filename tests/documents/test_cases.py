"""Fictional, model-labelled contracts in files that are easily misread, each taken through a whole run."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.long

FOLDER = Path(__file__).with_name("cases")
CASES = {
    case["file"]: case["expect"]
    for case in map(json.loads, (FOLDER / "expected.jsonl").read_text("utf-8").splitlines())
}
NEED_OCR = [name for name in CASES if any(word in name for word in ("scan", "picture", "garbled"))]


def faults(office, name):
    """How the file's row, or that of the contract inside it, differs from what is expected."""
    *_, (record, text) = office.sql(
        "SELECT r.record, d.text FROM records r JOIN documents d USING (path) "
        "WHERE starts_with(path, ?) ORDER BY length(path)",
        str(office.folder / name),
    )
    record, text, expected = json.loads(record), " ".join(text.split()), dict(CASES[name])
    record["parties"] = [party["name"] for party in record["parties"]]
    yield from (f"lacks {words}" for words in expected.pop("text_contains", ()) if words not in text)
    yield from (f"has {words}" for words in expected.pop("text_lacks", ()) if words in text)
    yield from (f"{field} is {record[field]}" for field, value in expected.items() if record[field] != value)


def check(office, names, **settings):
    for reader in ("pdfium", "pypdf"):
        for name in names:
            shutil.copy(FOLDER / name, office.folder)
        office.run(model="offline", schema="contract", pdf_reader=reader, **settings)
        assert {name: found for name in names if (found := [*faults(office, name)])} == {}, reader


def test_files_with_text_give_their_terms_and_leave_no_page_unread(office):
    check(office, [name for name in CASES if name not in NEED_OCR], ocr=False)
    assert office.sql("SELECT name FROM review_queue WHERE problem = 'unread_pages'") == []


def test_without_ocr_no_file_that_needs_it_passes_as_done(office):
    for name in NEED_OCR:
        shutil.copy(FOLDER / name, office.folder)
    summary = office.run(model="offline", schema="contract", ocr=False)
    assert (summary.done, summary.needs_review + summary.failed) == (0, len(NEED_OCR))


@pytest.mark.skipif(not find_spec("rapidocr"), reason="needs the ocr extra")
def test_scans_pictures_and_garbled_layers_give_their_terms(office):
    check(office, NEED_OCR)
