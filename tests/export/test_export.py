"""Each export is read back by a library that did not write it."""

import csv
import errno
import json
import re
import shutil
from datetime import date, datetime, timedelta
from decimal import Decimal

import jsonschema
import openpyxl
import pyarrow.parquet
import pytest
import vobject

from clausebook.export.display import LONGEST_CELL, within_a_cell
from clausebook.extractors.schema import built_in
from tests.export.archives import FORMULA, LONG, MARKUP, OFFLINE, SCRIPT, awkward, samples

pytestmark = pytest.mark.long

SUPPLY = "Ostrava Prairie Mills Co., SUPPLY AGREEMENT"

LEASE = "office-lease-zh.pdf"
GAPS = ("silent.txt", "invented.txt", "empty.txt")
TENANT = "上海鹿鸣涧文化传播有限公司"


@pytest.fixture
def export(cli, tmp_path):
    def write(office, name, *flags, day="2027-01-15"):
        ran = cli("export", tmp_path / name, "--workspace", office.workspace.folder, "--as-of", day, *flags)
        assert (ran.code, ran.err) == (0, "")
        return tmp_path / name

    return write


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def by_name(rows):
    return {row["name"]: row for row in rows}


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def events_of(file):
    return {event.summary.value: event for event in vobject.readOne(file.read_bytes().decode()).vevent_list}


def test_workbook_has_real_dates_and_numbers_a_frozen_header_and_filters(export):
    book = openpyxl.load_workbook(export(samples(), "out.xlsx"))

    assert book.sheetnames == ["contracts", "obligations", "risks", "deadlines", "evidence"]
    for sheet, table in zip(book, ("contract", "obligations", "risks", "deadlines", "facts"), strict=True):
        assert [(sheet.max_row - 1,)] == samples().sql(f"SELECT count(*) FROM {table}")
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
    lease = by_name(rows_of(book["contracts"]))[LEASE]
    assert (lease["party_b"], lease["expiry_date"]) == (TENANT, datetime(2028, 7, 31))
    assert (lease["contract_value.amount"], lease["contract_value.currency"]) == (912_000, "CNY")
    assert lease["term"] == "2 years"


def test_failed_unverified_and_blank_cells_do_not_look_empty(export):
    def read(office):
        return by_name(rows_of(openpyxl.load_workbook(export(office, "out.xlsx")).active))

    rows = read(awkward())
    assert [rows[name]["note"] for name in GAPS] == [None, "[unverified]", "[failed]"]
    assert read(samples())["consulting-agreement-form.docx"]["term"] == "[blank]"


def test_csv_says_why_a_cell_is_empty_in_columns_of_its_own(export):
    rows = by_name(read_csv(export(awkward(), "out.csv")))
    assert [(rows[name]["note"], rows[name]["status"], rows[name]["unresolved_fields"]) for name in GAPS] == [
        ("", "done", ""),
        ("", "needs_review", "note"),
        ("", "failed", ""),
    ]


def test_workbook_keeps_text_as_text(export):
    book = openpyxl.load_workbook(export(awkward(), "out.xlsx"))

    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    rows = by_name(rows_of(book["contracts"]))
    assert rows["=1+1.txt"]["note"] == FORMULA
    assert rows["markup.txt"]["note"].strip() == MARKUP
    assert rows["\\x1b[2J\\x07\\u202eevil.txt"]["note"] == "甲方 😀 乙方"
    cut = rows["long.txt"]["note"]
    assert (len(cut), cut[:999], cut.endswith("too long for a cell]")) == (LONGEST_CELL, LONG[:999], True)


def test_cell_is_measured_as_excel_measures_it():
    assert within_a_cell("a" * LONGEST_CELL) == "a" * LONGEST_CELL
    assert len(within_a_cell("😀" * 20_000).encode("utf-16-le")) <= 2 * LONGEST_CELL


def test_rows_past_the_end_of_a_sheet_go_on_in_another(export, monkeypatch):
    monkeypatch.setattr("clausebook.export.xlsx.MOST_ROWS", 3)
    book = openpyxl.load_workbook(export(awkward(), "out.xlsx"))
    sheets = [book[name] for name in ("contracts", "contracts 2", "contracts 3")]
    assert len(by_name(row for sheet in sheets for row in rows_of(sheet))) == 8


def test_csv_has_the_mark_that_makes_excel_read_chinese(export):
    file = export(samples(), "out.csv")
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    lease = by_name(read_csv(file))[LEASE]
    assert [lease[each] for each in ("party_b", "expiry_date", "contract_value.amount")] == [
        TENANT,
        "2028-07-31",
        "912000",
    ]
    duties = read_csv(export(samples(), "duties.csv", "--table", "obligations"))
    assert [(row["quote"],) for row in duties] == samples().sql("SELECT quote FROM obligations")


def test_csv_cell_cannot_be_a_formula(export):
    rows = by_name(read_csv(export(awkward(), "out.csv")))
    assert rows["'=1+1.txt"]["note"] == "'" + FORMULA
    assert len(rows["long.txt"]["note"]) == LONGEST_CELL


def test_jsonl_holds_the_valid_records_and_says_how_many_files_have_none(cli, tmp_path):
    ran = cli("export", tmp_path / "out.jsonl", "--workspace", samples().workspace.folder)

    assert "records (10); files with no record, left out (1)" in ran.out
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    validator = jsonschema.Draft202012Validator(built_in("contract").definition)
    assert [validator.is_valid(line["record"]) for line in lines] == [True] * 10
    assert by_name(lines)[LEASE]["record"]["term"] == "P24M"


def test_jsonl_loses_nothing_and_holds_no_raw_escape(export):
    text = export(awkward(), "out.jsonl").read_text("utf-8")
    assert not set(text) & set("\x1b\x07\u202e")
    assert {json.loads(line)["record"]["note"] for line in text.splitlines()} >= {SCRIPT, FORMULA, LONG}


def test_parquet_keeps_the_types(export):
    lease = by_name(pyarrow.parquet.read_table(export(samples(), "out.parquet")).to_pylist())[LEASE]
    assert (lease["expiry_date"], lease["term"]) == (date(2028, 7, 31), "2 years")
    assert lease["contract_value"] == {"amount": Decimal(912_000), "currency": "CNY"}
    assert lease["parties"][1]["name"] == TENANT
    evidence = pyarrow.parquet.read_table(export(samples(), "facts.parquet", "--table", "evidence"))
    assert [(evidence.num_rows,)] == samples().sql("SELECT count(*) FROM facts")


def test_calendar_has_an_all_day_event_with_reminders_for_each_coming_deadline(export):
    events = events_of(export(samples(), "out.ics"))

    assert len(events) == 16
    notice = events[f"Last day for notice: {SUPPLY}"]
    assert (notice.dtstart.value, notice.dtend.value) == (date(2027, 12, 16), date(2027, 12, 17))
    assert [alarm.trigger.value for alarm in notice.valarm_list] == [
        timedelta(days=-days, hours=9) for days in (30, 7, 1)
    ]
    assert "fifteen (15) days" in notice.description.value
    assert (
        "自动续期"
        in next(e for t, e in events.items() if re.match("Renews: .*公司, .*合同", t)).description.value
    )
    assert notice.status.value == "CONFIRMED"


def test_calendar_id_survives_a_rename_and_a_correction_but_next_year_has_its_own(export, office, cli):
    def notice(day):
        event = events_of(export(office, "out.ics", day=day))[f"Last day for notice: {SUPPLY}"]
        return event.uid.value, event.dtstart.value

    file = shutil.copy(samples().folder / "supply-agreement.docx", office.folder / "a.docx")
    office.run(**OFFLINE)
    uid, _ = notice("2027-01-15")

    file.rename(file.with_name("b.docx"))
    office.run(**OFFLINE)
    cli("correct", "b.docx", "notice_period", "P30D", "--workspace", office.workspace.folder)

    assert notice("2027-06-01") == (uid, date(2027, 12, 1))
    assert notice("2028-06-01")[0] != uid


def test_calendar_with_no_event_still_has_the_component_that_makes_it_valid(export, office):
    office.add()
    office.run()
    calendar = vobject.readOne(export(office, "out.ics").read_bytes().decode())
    assert [each.name for each in calendar.components()] == ["VTIMEZONE"]


def test_calendar_keeps_text_as_text(export):
    file = export(awkward(), "out.ics")
    assert not set(file.read_text("utf-8")) & set("<\x1b\x07\u202e")
    assert len(events_of(file)) == 5


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.jsonl", "out.parquet", "out.ics", "out.html"])
def test_write_that_fails_leaves_the_earlier_file_and_no_draft(cli, tmp_path, monkeypatch, name):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    workspace = awkward().workspace.folder
    (tmp_path / name).write_text("earlier")
    monkeypatch.setattr("os.fsync", full)
    ran = cli("report" if name == "out.html" else "export", tmp_path / name, "--workspace", workspace)
    assert (ran.code, "No space left" in ran.err) == (1, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "earlier")]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["export", "out.xls"], ".xlsx, .csv, .jsonl, .parquet, .ics"),
        (["export", "out.csv", "--table", "nothing"], "contracts, obligations"),
        (["export", "out.ics", "--table", "risks"], "--table is for"),
        (["export", "out.csv", "--schema", "clauses"], "Use one of: deal"),
        (["report", "out.pdf"], "must end in .html"),
    ],
)
def test_wrong_usage_writes_nothing(cli, tmp_path, monkeypatch, arguments, told):
    monkeypatch.chdir(tmp_path)
    ran = cli(*arguments, "--workspace", awkward().workspace.folder)
    assert (ran.code, told in ran.err, list(tmp_path.iterdir())) == (2, True, [])
