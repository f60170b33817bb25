import json
from pathlib import Path

import pytest

from clausebook import UsageError
from clausebook.corrections.reviewer import Reviewer
from clausebook.evaluation.evaluate import evaluate
from clausebook.evaluation.labels import read_labels
from clausebook.evaluation.scoring import Score, compare, compare_places, label_value
from clausebook.extractors.parse_value import NotAValueError
from clausebook.extractors.schema import built_in_fields
from clausebook.facts import Span
from clausebook.pipeline.progress import Watcher
from clausebook.settings import load_settings
from clausebook.store.database import Database
from tests.office import contract, faithful
from tests.scripted import said

pytestmark = pytest.mark.long

SAMPLES = Path(__file__).parents[2] / "data"


def scored(office, text, name="labels.csv", encoding="utf-8", **settings):
    (path := office.folder.parent / name).write_bytes(text.encode(encoding))
    return evaluate(read_labels(path, office.folder), load_settings(**office.settings | settings), Watcher())


@pytest.mark.parametrize("pdf_reader", ["pdfium", "pypdf"])
def test_offline_engine_gets_every_key_term_of_the_samples(cli, tmp_path, monkeypatch, pdf_reader):
    monkeypatch.setenv("CLAUSEBOOK_PDF_READER", pdf_reader)
    result = json.loads(cli("evaluate", SAMPLES / "expected.jsonl", "--workspace", tmp_path, "--json").out)
    assert result["misses"] == []
    assert result["total"]["right"] >= 80


def test_scores_misses_and_held_back_values_are_counted_and_corrections_ignored(office, model):
    office.add("a.txt")
    office.add("b.txt", law="Utah")
    model.script = lambda asked: faithful(asked) | {"start": said("2026-03-03", "no such quote")}
    office.run()
    with Database(office.workspace) as database:
        Reviewer(database, load_settings(**office.settings)).correct("b.txt", "law", "Iowa")
    model.take()

    result = scored(office, "file,law,start,notes\na.txt,OREGON,3 March 2026,x\nb.txt,Iowa,,y\n")

    assert result.scores == {"law": Score(1, 2, 2), "start": Score(0, 0, 1)}
    assert (result.total.precision, result.total.f1) == (0.5, 0.4)
    assert (result.held_back.right, result.held_back.returned) == (1, 2)
    assert [(miss.file, miss.field, miss.returned) for miss in result.misses] == [
        ("a.txt", "start", []),
        ("b.txt", "law", ["Utah"]),
    ]
    assert (result.ignored, model.requests[0].fields) == (["notes"], ["start", "law"])
    assert office.sql("SELECT count(*) FROM runs") == [(1,)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            '{"file": "a.txt", "expected": {"supplier": "Birchwood Tools Inc", "start": ["2026-03-03"]}}\r\n\r\n',
            "utf-8-sig",
        ),
        (
            'Our labels\r\n\r\nFile;Supplier;Start\r\na.txt;"Birchwood Tools, Inc.";March 3, 2026\r\n;;\r\n',
            "utf-8-sig",
        ),
        ("文件名\tsupplier\tstart\na.txt\tBirchwood Tools, Inc.\t2026年3月3日\n", "utf-16"),
    ],
)
def test_labels_load_as_people_save_them(office, text, encoding):
    office.add()
    assert scored(office, text, encoding=encoding).total == Score(2, 2, 2)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('{"file": "a.txt", "expected": {"law": []}}\n{"file": ', "line 2, column"),
        ('{"file": "a.txt"}', "line 1: a label is"),
        ("file,law\nz.txt,Utah", "line 2: there is no file"),
        ("file,law\na.txt,Utah\na.txt,Iowa", "already labelled"),
        ("file,start\na.txt,03/04/2026", "line 2: .*YYYY-MM-DD"),
        ("file,supplier\na.txt,Birchwood Tools, Inc.", "line 2 has more cells"),
        ("file,start\na.txt,46084", "format the cell as a date"),
        ("file,law\na.txt,#REF!", "line 2 has a formula's error"),
        ("file,colour\na.txt,red", "none of the labelled fields"),
        ('[\n{"file": "a.txt"}]', "one object on each line"),
        ("law\nUtah", '"file" column'),
    ],
)
def test_wrong_labels_are_refused_with_their_line(office, text, told):
    office.add()
    with pytest.raises(UsageError, match=told):
        scored(office, text)


def test_spans_count_in_the_files_own_text(office, model):
    raw = contract().replace("\n", "\r\n")
    (office.folder / "a.txt").write_bytes(raw.encode())
    places = {"law": [[raw.index("the laws"), len(raw)]], "start": [[0, 16]]}
    result = scored(office, json.dumps({"file": "a.txt", "spans": places}))
    assert result.scores == {"law": Score(1, 1, 1), "start": Score(0, 1, 1)}


def test_members_and_numbers_of_a_label_are_read_or_refused():
    price = built_in_fields()["contract_value"]
    assert label_value({"amount": "1,200", "currency": "EUR"}, price, None) == {
        "amount": 1200,
        "currency": "EUR",
    }
    for label, told in ("480.000", "may be 480000"), ({"sum": 5}, "no member sum"):
        with pytest.raises(NotAValueError, match=told):
            label_value(label, price, None)


def test_values_compare_as_documented():
    assert (
        compare(["P12M", {"name": "Marsh & Venn, Inc.", "role": "x"}], ["P1Y", "marsh and venn inc"]).right
        == 2
    )
    assert compare([{"amount": 5.0, "currency": "EUR"}], [{"amount": 5, "currency": "USD"}]).right == 0
    assert compare(["a", "a"], ["a"]) == Score(1, 2, 1)
    assert compare_places(Span(0, 1501), [Span(0, 200)]) == Score(0, 1, 1)
