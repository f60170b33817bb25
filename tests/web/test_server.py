"""The review app over HTTP: who may ask, what the table answers, and what a change does."""

import io
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from tests.export.archives import OFFLINE, ROOT
from tests.office import FIELDS, contract, wait_until
from tests.web.app import App, serve, serve_samples

pytestmark = pytest.mark.long

MSA, AMENDMENT = "master-services-agreement.pdf", "master-services-amendment.docx"
FEE = {"name": "Fee", "question": "The fee that Buyer shall pay.", "type": "number"}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with serve_samples(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/api/about", {}),
        ("/not-the-secret/api/about", {}),
        ("api/about", {"Host": "contracts.example"}),
        ("api/about", {"Host": "127.0.0.1.example"}),
        ("api/about", {"Origin": "http://contracts.example"}),
        ("api/about", {"Origin": "http://127.0.0.1"}),
        ("api/about", {"Origin": "null"}),
    ],
)
def test_request_without_the_secret_or_from_another_site_is_refused(app, path, headers):
    assert app.send(path, headers=headers).status == 403
    assert app.send(path.replace("about", "own"), {"name": "Acme"}, headers).status == 403


def test_only_the_workspaces_documents_are_served_and_only_by_id(app):
    for path in ("api/files/mutual-nda.pdf/original", f"api/files/{'0' * 16}/text", "static/..%2Fapp.py"):
        assert app.send(path).status == 404
    pdf, docx = (app.send(f"api/files/{app.row(name)['id']}/original") for name in (MSA, AMENDMENT))
    assert pdf.body == (ROOT / "data" / "contracts" / MSA).read_bytes()
    assert docx.headers["Content-Disposition"].startswith("attachment")
    assert "default-src 'none'" in app.send("").headers["Content-Security-Policy"]


@pytest.mark.parametrize("view", ["[", '{"filters": [["term", "min", ["soon"]]]}', '{"page": -1}'])
def test_view_that_makes_no_sense_is_refused(app, view):
    assert app.send(f"api/table?view={view.replace(' ', '')}").status == 400


def test_amendment_is_beneath_its_contract_and_finds_it(app):
    assert AMENDMENT not in app.names()
    assert [each["cells"]["@name"]["text"] for each in app.row(MSA)["amendments"]] == [AMENDMENT]
    assert app.names(search="amendment No. 1 canadian") == [MSA]


@pytest.mark.parametrize(
    ("search", "name"),
    [
        ("鹿鸣涧", "office-lease-zh.pdf"),
        ("lease 上海", "office-lease-zh.pdf"),
        ("ＶＥＬＭＯＲＡ", "distribution-agreement.pdf"),
        ("end-to-end sample orders", MSA),
        ("2027-12-15", "mutual-nda.pdf"),
        ("empty bytes", "empty.pdf"),
    ],
)
def test_search_reaches_values_quotes_and_duties_in_both_languages(app, search, name):
    assert app.names(search=search) == [name]


def test_words_that_sql_would_obey_are_only_searched_for(app):
    assert app.names(search="'); DROP TABLE rows; --%") == []
    assert app.names(filters=[["'--", "is", ["'"]]], sort="'") == []


def test_filters_combine_and_periods_sort_by_length(app):
    filters = [["contract_kind", "is", ["Supply", "Distribution"]], ["notice_period", "min", [10]]]
    assert app.names(filters=filters, sort="notice_period") == [
        "supply-agreement.docx",
        "distribution-agreement.pdf",
    ]
    assert app.names(sort="notice_period", descending=True)[:3] == [
        "distribution-agreement.pdf",
        "master-services-agreement.pdf",
        "software-licence.pdf",
    ]
    assert app.names(filters=[["@any", "look", ["failed"]]]) == ["empty.pdf"]


def test_every_quote_of_a_pdf_is_placed_on_its_page(app):
    for name in ("mutual-nda.pdf", "office-lease-zh.pdf"):
        file = app.file(name)
        spans = {
            (*f["span"], f["page"]) for cell in file["cells"].values() for f in cell["facts"] if f["span"]
        }
        assert len(spans) > 10
        for start, end, page in spans:
            marked = app.api(f"files/{file['id']}/marks", start=start, end=end)
            assert marked[0]["page"] == page
            assert all(each["boxes"] for each in marked)


def test_selected_words_are_quoted_where_they_were_selected(app):
    file = app.file(MSA)
    text = app.api(f"files/{file['id']}/text")["text"]
    at = text.rindex("thirty (30) days")
    selection = {"file": file["id"], "words": "thirty (30) days", "before": text[at - 80 : at]}
    (read,) = app.api("read", {"key": "termination_notice", "selection": selection})

    saved = app.edit(
        MSA, "termination_notice", "correct", value=json.dumps(read["value"]), selection=selection
    )

    (fact,) = saved.body["file"]["cells"]["termination_notice"]["facts"]
    assert text.index("thirty (30) days") < at
    assert (fact["text"], fact["span"][1]) == ("30 days", at + len("thirty (30) days"))


def test_value_of_the_wrong_type_is_refused_in_plain_words(app):
    refused = app.edit("mutual-nda.pdf", "effective_date", "correct", value="next spring")
    assert refused.body == {"error": "Not saved: “next spring” is not a date, such as 3 March 2026."}


def test_term_in_force_is_corrected_from_an_amendments_words_and_undone(app):
    selection = {"file": app.row(AMENDMENT)["id"], "words": "$48,000"}
    before = app.text(MSA, "contract_value")

    saved = app.edit(MSA, "contract_value", "correct", value="USD 2,208,000", selection=selection)

    cell = saved.body["file"]["cells"]["contract_value"]
    assert (cell["facts"][0]["source"]["name"], cell["signed"][0]["text"]) == (AMENDMENT, "USD 2,160,000")
    assert app.text(MSA, "contract_value") == "USD 2,208,000"
    app.edit(MSA, "contract_value", "undo")
    assert app.text(MSA, "contract_value") == before


def test_duties_risks_and_own_company_are_corrected(app):
    name = "software-licence.pdf"

    def facts(key):
        return app.file(name)["cells"][key]["facts"]

    count, duty = len(facts("duties")), facts("duties")[0]
    assert app.edit(name, "duties", "not_stated", pointer=duty["pointer"]).status == 200
    assert len(facts("duties")) == count - 1
    typed = {"party": duty["party"], "text": duty["text"], "kind": '"duty"', "deadline": "", "topic": ""}
    assert app.edit(name, "duties", "correct", pointer=f"/duties/{count - 1}", value=typed).status == 200
    assert [each["text"] for each in facts("duties") if each["checked"]] == [duty["text"]]

    assert app.api("own", {"name": "Glenarrow Water Services"}) == {"contracts": 1}
    assert app.text(name, "party_b") == "Thornwick Analytics Limited"
    at = next(each["pointer"] for each in facts("risks") if each["text"] == "Uncapped liability")
    app.edit(name, "risks", "correct", pointer=f"{at}/against", value="Thornwick Analytics Limited")
    assert name in app.names(filters=[["@sides", "is", ["Uncapped liability: against them"]]])


def test_contract_inside_an_archive_opens_and_a_changed_file_shows_its_text(office):
    with zipfile.ZipFile(office.folder / "mail.zip", "w") as archive:
        archive.write(ROOT / "data" / "contracts" / "mutual-nda.pdf", "nda.pdf")
    loose = shutil.copy(ROOT / "data" / "contracts" / "office-lease-zh.pdf", office.folder / "lease.pdf")
    office.run()
    loose.write_bytes(loose.read_bytes() + b"\n")
    with serve(workspace=office.workspace.folder) as app:
        inner, changed = (app.row(name)["id"] for name in ("mail.zip/nda.pdf", "lease.pdf"))
        assert Image.open(io.BytesIO(app.api(f"files/{inner}/pages/2", width=600))).width == 600
        assert app.send(f"api/files/{inner}/pages/99?width=600").status == 404
        assert "has changed since it was read" in app.api(f"files/{changed}/outline")["problem"]
        assert app.send(f"api/files/{changed}/original").status == 404
        assert "租赁" in app.api(f"files/{changed}/text")["text"]


def test_quote_on_a_scan_is_highlighted_where_it_is_printed(office):
    from PIL import ImageDraw, ImageFont

    scan, font = Image.new("L", (1000, 500), "white"), ImageFont.load_default(26)
    for at, line in enumerate(["SUPPLY AGREEMENT (fictional)", "It is governed by the laws of Oregon."]):
        ImageDraw.Draw(scan).text((100, 60 + 300 * at), line, font=font, fill="black")
    scan.save(office.folder / "scan.png")
    office.run()
    with serve(workspace=office.workspace.folder) as app:
        file = app.file("scan.png")
        start, end = file["cells"]["law"]["facts"][0]["span"]
        ((left, top, right, bottom),) = app.api(f"files/{file['id']}/marks", start=start, end=end)[0]["boxes"]
    assert left * 1000 == pytest.approx(100 + font.getlength("It is governed by "), abs=20)
    assert right * 1000 == pytest.approx(
        100 + font.getlength("It is governed by the laws of Oregon."), abs=20
    )
    assert top < 375 / 500 < bottom


def test_it_works_while_another_run_holds_the_workspace_and_its_own_run_waits(office):
    office.add()
    office.run()
    office.add("b.txt", law="Maine")
    with serve(**office.settings) as app:
        with office.workspace.held_for_a_run():
            assert app.api("state")["progress"]["purpose"] == "Another run is under way"
            assert app.edit("a.txt", "law", "correct", value="Ohio").status == 200
            app.api("runs", {"confirmed": True})
            wait_until(lambda: "Waiting" in app.api("state")["progress"].get("detail", ""))
        assert app.after_the_run()["read"] == 1
        assert [app.text(name, "law") for name in app.names()] == ["Ohio", "Maine"]


def test_paid_column_is_estimated_before_anything_is_sent_or_saved(office):
    office.add()
    office.run()
    office.model.take()
    with serve(**office.settings, input_price=1, output_price=2) as app:
        estimate = app.api("columns", FEE)["estimate"]
        assert (estimate["calls"], estimate["cost"] > 0) == (1, True)
        assert (office.model.take(), office.workspace.added_columns.exists()) == ([], False)

        app.api("columns", FEE | {"confirmed": True})
        app.after_the_run()
        assert ([each.fields for each in office.model.take()], app.text("a.txt", "fee")) == ([["fee"]], "900")
        assert "already a column" in app.send("api/columns", FEE).body["error"]

        app.api("columns/remove", {"key": "fee"})
        assert {*app.row("a.txt")["cells"]} == {*FIELDS, "@name", "@standing", "@status"}


def test_run_is_refused_where_it_would_replace_a_models_results(office):
    office.add()
    office.run()
    with serve(workspace=office.workspace.folder) as app:
        refused = app.send("api/runs", {"confirmed": True})
    assert "clausebook serve --model openai/scripted" in refused.body["error"]


def test_command_prints_its_address_and_ends_cleanly(office):
    office.add(text=contract())
    office.run(**OFFLINE)
    command = [sys.executable, "-m", "clausebook", "serve", "--port=0", "--no-open"]
    with subprocess.Popen(
        [*command, f"--workspace={office.workspace.folder}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert App(process.stdout.readline().strip()).names() == ["a.txt"]
        finally:
            process.terminate()
        assert (process.wait(), "Traceback" in process.stderr.read()) == (0, False)


def test_with_no_workspace_it_says_how_to_make_one(cli, tmp_path):
    ran = cli("serve", "--no-open", "--workspace", tmp_path / "none")
    assert (ran.code, "clausebook run FOLDER" in ran.err) == (2, True)
