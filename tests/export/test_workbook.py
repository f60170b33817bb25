"""The workbook for readers, and its edits. It is read and edited by a library that did not write it."""

import re
import shutil
from datetime import datetime

import openpyxl
import pytest

from clausebook.corrections.cell_values import CellReader
from clausebook.export.workbook.cells import LONGEST
from clausebook.extractors.parse_value import NotAValueError
from tests.export.archives import FORMULA, MARKUP, OFFLINE, awkward, samples
from tests.export.test_export import rows_of
from tests.office import contract
from tests.scripted import said

pytestmark = pytest.mark.long

LEASE, SERVICES, SUPPLY = "office-lease-zh.pdf", "master-services-agreement.pdf", "supply-agreement.docx"


@pytest.fixture
def report(cli, tmp_path):
    def write(workspace):
        file = tmp_path / "contracts.xlsx"
        ran = cli("report", file, "--workspace", workspace, "--as-of", "2027-10-01")
        assert (ran.code, ran.err) == (0, "")
        return openpyxl.load_workbook(file)

    return write


@pytest.fixture
def workspace(tmp_path):
    return shutil.copytree(samples().workspace.folder, tmp_path / "copy")


@pytest.fixture
def take(cli, tmp_path, workspace):
    def run(book, *flags):
        book.save(tmp_path / "edited.xlsx")
        return cli("import-edits", tmp_path / "edited.xlsx", "--workspace", workspace, *flags)

    return run


def cell(book, file, heading):
    sheet = book["Contracts"]
    header = next(row for row in sheet.iter_rows() if any(each.value == "File" for each in row))
    columns = {each.value: each.column for each in header}
    row = next(row for row in sheet.iter_rows() if row[columns["File"] - 1].value == file)
    return row[columns[heading] - 1]


def test_the_workbook_opens_on_a_summary_and_shows_contracts_as_in_force(report):
    book = report(samples().workspace.folder)

    shown = [sheet.title for sheet in book if sheet.sheet_state == "visible"]
    assert shown == ["Summary", "Contracts", "Deadlines", "Risks", "Key duties", "Sources", "Not read"]
    summary = {row[0]: row[1] for row in book["Summary"].values}
    assert (summary["In all"], summary["Files not read in full"]) == (10, 1)
    assert cell(book, SERVICES, "Amended by").value == "master-services-amendment.docx"
    assert "master-services-amendment.docx" not in [row["File"] for row in rows_of(book["Contracts"])]
    lease = [cell(book, LEASE, name).value for name in ("Standing", "End date", "Term", "Contract value")]
    assert lease == ["Active", datetime(2028, 7, 31), "24 months", 912_000]
    assert cell(book, LEASE, "File").hyperlink.target == f"FILE://{samples().folder / LEASE}"
    assert cell(book, "empty.pdf", "Term").value == "failed"
    notice = next(row for row in rows_of(book["Deadlines"]) if row["File"] == SUPPLY)
    assert (notice["Date"], notice["What"]) == (datetime(2027, 12, 16), "Last day for notice")
    assert notice["Worked out as"] == "15 days before 31 December 2027, when the term ends"
    colours = {row[0].value: row[0].fill.fgColor.rgb for row in book["Risks"].iter_rows(min_row=2)}
    assert len({colours[level] for level in ("Medium", "Low", "None found")}) == 3
    assert {row["Kind"] for row in rows_of(book["Key duties"])} == {"Must", "Must not"}


def test_no_cell_has_a_database_name_an_iso_period_or_a_wall_of_text(report):
    book = report(samples().workspace.folder)

    cells = [each for sheet in book if sheet.sheet_state == "visible" for row in sheet.values for each in row]
    texts = [each for each in cells if isinstance(each, str) and not each.startswith("/")]
    assert len(texts) > 500
    assert [each for each in texts if re.search(r"[a-z]_[a-z]|\bP\d+[YMD]\b|\d{4}-\d\d-\d\d", each)] == []
    assert max(map(len, texts)) <= LONGEST + 1


def test_text_stays_text_and_each_kind_of_gap_has_its_own_word(report):
    book = report(awkward().workspace.folder)

    assert not [each for sheet in book for row in sheet.iter_rows() for each in row if each.data_type == "f"]
    notes = {row["File"]: row["Note"] for row in rows_of(book["Contracts"])}
    assert (notes["=1+1.txt"], notes["markup.txt"].strip()) == (FORMULA, MARKUP)
    gaps = [notes[name] for name in ("silent.txt", "invented.txt", "empty.txt")]
    assert gaps == ["not stated", "unclear", "failed"]
    assert len(notes["long.txt"]) <= LONGEST + 1
    assert cell(book, "invented.txt", "To check").value == "Note"


def test_own_columns_stand_beside_the_built_in_ones(office, report):
    office.add(text=contract())
    office.run(**OFFLINE)
    office.define({"fee": {"type": ["integer", "null"]}})
    office.run()

    book = report(office.workspace.folder)
    assert [cell(book, "a.txt", name).value for name in ("Governing law", "Fee")] == ["Oregon", 900]


def test_edits_are_previewed_and_then_become_corrections(cli, report, take, workspace):
    book = report(workspace)
    assert "has no edit" in take(book).out
    for file, heading, typed in (
        (LEASE, "Notice period", "three months"),
        (LEASE, "Contract value", "EUR 5,000"),
        (SUPPLY, "Governing law", None),
        (SUPPLY, "Start date", datetime(2027, 1, 2)),
        (SUPPLY, "Parties", cell(book, SUPPLY, "Parties").value + "\nWren Ltd (Guarantor)"),
        (SUPPLY, "Recurring fees", "USD 1,500 per month"),
        (SUPPLY, "Term", " 12  MONTHS"),
        (SUPPLY, "Most renewals", None),
    ):
        cell(book, file, heading).value = typed
    book["Contracts"].insert_rows(1, 2)
    book["Contracts"]["A1"] = "Checked in October"
    book["Contracts"].insert_cols(2)

    def corrections():
        sql = "SELECT field, value::VARCHAR FROM corrections ORDER BY field"
        return cli("sql", sql, "--csv", "--workspace", workspace).out.splitlines()[1:]

    preview = take(book)
    assert (preview.code, preview.err, corrections()) == (0, "", [])
    assert re.search(rf"{LEASE} +Contract value +CNY 912,000 +EUR 5,000", preview.out)

    assert "Made 6 corrections" in take(book, "--yes").out
    again = report(workspace)
    assert cell(again, LEASE, "Notice period").value == "3 months"
    assert cell(again, LEASE, "Contract value: currency").value == "EUR"
    assert cell(again, SUPPLY, "Governing law").value == "not stated"
    assert cell(again, SUPPLY, "Start date").value == datetime(2027, 1, 2)
    assert cell(again, SUPPLY, "Parties").value.splitlines()[2] == "Wren Ltd (Guarantor)"
    assert cell(again, SUPPLY, "Recurring fees").value == "USD 1,500 per month"
    assert ("has no edit" in take(book, "--yes").out, len(corrections())) == (True, 6)


def test_an_edit_that_cannot_be_taken_is_named_and_an_unedited_cell_undoes_nothing(
    cli, report, take, workspace
):
    book = report(workspace)
    for field, value in (("governing_law", "Ohio"), ("notice_period", "P20D")):
        assert cli("correct", SUPPLY, field, value, "--workspace", workspace).code == 0
    cell(book, SUPPLY, "Governing law").value = "Iowa"
    cell(book, LEASE, "Start date").value = "03/04/2027"
    cell(book, LEASE, "Standing").value = "Expired"
    book["Risks"]["B2"] = "Another rule"

    ran = take(book, "--yes")

    assert (ran.code, ran.out) == (1, "")
    assert f"{SUPPLY}, Governing law (Iowa). It has changed in the workspace" in ran.err
    assert "03/04/2027 may be" in ran.err
    assert "Standing (Expired). This column is worked out" in ran.err
    assert "The sheet Risks was changed too" in ran.err
    assert cell(report(workspace), SUPPLY, "Notice period").value == "20 days"


def test_an_edit_of_an_amended_term_leaves_the_contract_as_signed(cli, report, take, workspace):
    def values():
        sql = f"SELECT day(notice_period) FROM {{}} WHERE name = '{SERVICES}'"
        tables = ("contract", "in_force_on('2027-10-01')")
        return [
            cli("sql", sql.format(each), "--csv", "--workspace", workspace).out.split()[1] for each in tables
        ]

    assert values() == ["90", "120"]
    book = report(workspace)
    cell(book, SERVICES, "Notice period").value = "150 days"

    assert take(book, "--yes").code == 0
    assert values() == ["90", "150"]


def test_rows_that_were_partly_sorted_and_foreign_workbooks_are_refused(report, take, workspace):
    book = report(workspace)
    first, second = book["Contracts"]["A2"], book["Contracts"]["A3"]
    first.value, second.value = second.value, first.value

    assert "If only some columns were sorted" in take(book, "--yes").err
    assert "was not written by `clausebook report`" in take(openpyxl.Workbook()).err


def an_object(**members):
    return {"type": ["object", "null"], "properties": members}


TEXT, DAY = {"type": "string"}, {"type": "string", "format": "date"}
MONEY = an_object(amount={"type": "number"}, currency={"type": ["string", "null"]})
STEPS = {"type": "array", "items": an_object(name=TEXT, due=DAY, owner=TEXT, fee={"type": "number"})}


@pytest.mark.parametrize(
    ("schema", "typed", "value"),
    [
        ({"enum": ["none", "sole", None]}, "None", "none"),
        ({"type": "array", "items": {"enum": ["n/a", "EU"]}}, "n/a", ["n/a"]),
        (TEXT, "None", None),
        ({"type": "boolean"}, "N", False),
        ({"type": "array", "items": MONEY}, "EUR 25", [{"amount": 25, "currency": "EUR"}]),
        (STEPS, "Build (1 May 2027, Bo, fee: 1,000)",
         [{"name": "Build", "due": "2027-05-01", "owner": "Bo", "fee": 1000}]),
        (STEPS, "Build (Bo); Test", [{"name": "Build", "owner": "Bo"}, {"name": "Test"}]),
    ],
)  # fmt: skip
def test_a_cell_is_read_as_it_would_be_written(schema, typed, value):
    assert CellReader(None).edited(None, schema, (), typed) == value


@pytest.mark.parametrize(
    ("schema", "typed", "message"),
    [
        (TEXT, "unclear", "that is no value"),
        (STEPS, "Build (500)", r"type it as name \(due: …, owner: …, fee: …\)"),
        ({"type": ["string", "null"], "format": "duration"}, "24", "is not a period, such as 90 days"),
        ({"type": "integer", "minimum": 1}, "0", "less than the minimum"),
    ],
)
def test_a_cell_that_is_no_value_or_may_be_two_is_refused(schema, typed, message):
    with pytest.raises(NotAValueError, match=message):
        CellReader(None).edited(None, schema, (), typed)


def test_own_objects_have_a_column_for_each_member_whether_or_not_a_contract_states_it(
    office, model, cli, report, tmp_path
):
    letters = [f"Item{letter}" for letter in "ABCDEFGHIJ"]
    long = "The parties, " + "and all who act for them, " * 14 + "sign on 3 March 2026."
    office.define(
        {
            "contact": an_object(name=TEXT, address=an_object(city=TEXT, zip=TEXT)),
            "items": {"type": "array", "items": TEXT},
            "login": TEXT,
            "signed": DAY,
        }
    )
    office.add(text=f"SUPPLY AGREEMENT\n\nLog in as acme_eu.\n\n{' '.join(letters)}.\n\n{long}")
    model.script = lambda asked: {
        "contact": None,
        "items": said(letters, " ".join(letters)),
        "login": said("acme_eu", "Log in as acme_eu."),
        "signed": said("2026-03-03", long),
    }
    office.run()
    book = report(office.workspace.folder)
    assert cell(book, "a.txt", "Login").value == "acme_eu"
    quote = next(row for row in rows_of(book["Sources"]) if row["Term"] == "Signed")["The contract says"]
    assert quote.endswith("sign on 3 March 2026.")
    cell(book, "a.txt", "Contact: address: city").value = "York"
    cell(book, "a.txt", "Items").value = "\n".join([*letters[:7], "ItemZ"])
    book.save(tmp_path / "edited.xlsx")

    ran = cli("import-edits", tmp_path / "edited.xlsx", "--workspace", office.workspace.folder, "--yes")

    assert re.search("Contact: address: city +not stated +York", ran.out)
    assert "The cell shows only part of the value" in ran.err
    assert (office.record()["contact"], office.record()["items"]) == ({"address": {"city": "York"}}, letters)
