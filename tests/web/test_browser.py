"""The review app and the report, in one real headless browser."""

import os
import re
import threading
from datetime import date, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pypdfium2 as pdfium
import pytest
from playwright.sync_api import expect

from clausebook.web.report import write_report
from tests.export.archives import OFFLINE, SCRIPT, archive, awkward, samples
from tests.export.browser import CHROMIUM, chromium_page
from tests.office import contract, faithful
from tests.scripted import said
from tests.web.app import serve, serve_samples

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="Chromium is not installed"),
]

MSA, AMENDMENT, NDA = "master-services-agreement.pdf", "master-services-amendment.docx", "mutual-nda.pdf"
_REFUSED = "Failed to load resource"


@pytest.fixture(scope="module")
def browser_page():
    assert CHROMIUM, "CI needs Chromium on PATH"
    # Playwright keeps an event loop running in this thread, so the runs are made before it starts.
    samples(), awkward()
    with chromium_page() as page:
        page.context.set_offline(False)
        page.set_default_timeout(25_000)
        expect.set_options(timeout=25_000)
        yield page


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with serve_samples(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def visit(browser_page):
    """Opens an address, and holds the page to raising no error and asking nothing of any other place."""
    page, allowed, seen = browser_page, [], []
    listeners = {
        "pageerror": lambda error: seen.append(error.message),
        "console": lambda message: message.text.startswith(_REFUSED) or seen.append(message.text),
        "request": lambda request: request.url.startswith(tuple(allowed)) or seen.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_(address, view="", size=(1440, 900)):
        allowed.append(address.rpartition("/")[0])
        page.goto("about:blank")
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.goto(f"{address}#{view}")
        page.wait_for_selector("#count, .tiles, .evidence, .queue .empty p", state="attached")
        return page

    yield open_
    page.goto("about:blank")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert seen == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "report.html"
    write_report(samples().workspace, file, day=date(2027, 1, 15))
    return file.as_uri()


def names(page):
    return page.locator("#table tbody tr:not(.amendment) th")


def cell(page, name, key):
    row = page.locator("#table tbody tr", has=page.get_by_title(name, exact=True))
    return row.locator(f'[data-key="{key}"]')


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def drag_over(page, first, last, number):
    words = page.locator(f'.sheet[data-page="{number}"] .words span')
    start = words.filter(has_text=first).first
    start.hover()
    page.mouse.down()
    start.locator(f"xpath=following-sibling::span[starts-with(., '{last}')][1]").hover()
    page.mouse.up()


def test_click_shows_the_words_highlighted_on_their_page_and_what_follows_from_them(visit, app):
    page = visit(app.address)

    cell(page, MSA, "renewal_term").click()

    sheet = page.locator('.sheet[data-page="10"]')
    expect(sheet.locator("mark").first).to_be_in_viewport()
    word = sheet.locator(".words span", has_text="successive").bounding_box()
    x, y = word["x"] + word["width"] / 2, word["y"] + word["height"] / 2
    boxes = [mark.bounding_box() for mark in sheet.locator("mark").all()]
    assert any(0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"] for box in boxes)
    expect(page.locator(".deadline").last).to_contain_text(
        re.compile(r"The day after 2\d February 20\d\d, when")
    )
    width = sheet.bounding_box()["width"]
    button(page, "Zoom in").click()
    assert sheet.bounding_box()["width"] > 1.2 * width

    cell(page, MSA, "notice_period").click()
    expect(page.locator(".prose mark")).to_contain_text("one hundred twenty (120) days")
    expect(page.locator(".evidence .input").first).to_contain_text("90 days")
    cell(page, NDA, "expiry_date").click()
    expect(page.locator(".evidence .input").nth(1)).to_contain_text("18 months")


def test_value_is_read_from_selected_words_and_undone(visit, app):
    page = visit(app.address)
    cell(page, MSA, "renewal_term").click()

    drag_over(page, "sixty", "days", 10)
    button(page, "Use 60 days").click()

    expect(cell(page, MSA, "renewal_term")).to_have_text("60 days")
    expect(cell(page, MSA, "renewal_term").get_by_label("Checked")).to_be_visible()
    expect(page.locator(".evidence blockquote")).to_contain_text("sixty days")
    page.locator("#toasts").get_by_text("Undo").click()
    expect(cell(page, MSA, "renewal_term")).to_have_text("1 year")
    expect(page.locator(".history")).to_contain_text("undone")


def test_edit_of_a_value_that_has_since_changed_is_refused_and_kept(visit, app):
    page = visit(app.address)
    cell(page, NDA, "governing_law").click()
    button(page, "Edit").click()
    page.get_by_label("The right value").fill("Vermont")
    page.get_by_label("Note", exact=True).first.fill("Agreed by letter")
    app.edit(NDA, "governing_law", "correct", value="Maine")

    button(page, "Save").click()

    expect(page.get_by_role("alert")).to_contain_text("It is now “Maine”")
    expect(page.get_by_label("The right value")).to_have_value("Vermont")
    assert app.text(NDA, "governing_law") == "Maine"
    button(page, "Save").click()
    expect(cell(page, NDA, "governing_law")).to_have_text("Vermont")
    expect(page.locator(".history")).to_contain_text("Agreed by letter")


def test_filters_sorting_and_columns_combine_and_the_address_keeps_them(visit, app):
    page = visit(app.address)
    page.fill("#search", "-zh")
    button(page, "Filter").click()
    button(page, "Kind of contract").click()
    for kind in ("Lease", "Supply"):
        page.get_by_role("checkbox", name=kind).check()
    press(page, "Escape")
    button(page, "Columns").click()
    page.get_by_role("checkbox", name="Parties").uncheck()
    press(page, "Escape")
    for _ in range(2):
        page.locator('thead [data-key="expiry_date"] span').click()

    page.reload()

    expect(names(page)).to_have_text(["office-lease-zh.pdf", "equipment-purchase-zh.pdf"])
    expect(page.locator("#search")).to_have_value("-zh")
    expect(page.locator('thead [data-key="parties"]')).to_have_count(0)
    page.go_back()
    expect(names(page)).to_have_text(["equipment-purchase-zh.pdf", "office-lease-zh.pdf"])


def test_amendment_is_taken_from_its_base_and_given_back(visit, app):
    page = visit(app.address)
    cell(page, AMENDMENT, "@name").click()
    button(page, "It amends nothing").click()
    expect(page.locator("tr.amendment")).to_have_count(0)

    button(page, "It amends…").click()
    page.get_by_label("Find the contract").fill("tessellate")
    page.get_by_role("radio", name=MSA).check()
    button(page, "Link").click()

    expect(page.locator("tr.amendment th")).to_have_text(AMENDMENT)


def test_queue_of_a_models_doubts_is_answered_by_keyboard_alone(visit, office):
    office.model.script = lambda asked: faithful(asked) | {"law": said("Narnia", "the laws of Narnia")}
    for name in ("a.txt", "b.txt", "c.txt"):
        office.add(name, supplier=f"Maker {name[0]} Ltd")
    office.run()
    with serve(**office.settings) as app:
        page = visit(app.address, "review")

        def answer(name, *keys):
            expect(page.locator("#panel h2")).to_have_text(name)
            expect(page.locator(".evidence")).to_contain_text("In doubt")
            press(page, *keys)

        answer("a.txt", "j")
        answer("b.txt", "n")
        answer("c.txt", "u")
        answer("b.txt", "e", *"Ohio", "Enter")
        answer("c.txt", "a")
        answer("a.txt", "n")

        expect(page.get_by_text("Nothing is in doubt.")).to_be_visible()
        assert [app.text(name, "law") for name in app.names()] == [None, "Ohio", "Narnia"]


def test_new_column_fills_in_and_learns_from_an_answer(visit, office):
    for at, days in enumerate((30, 45, 60, 75)):
        more = f"Invoices are due within {days} days. Defects must be told within {at + 5} days.\n\n"
        office.add(f"c{at}.txt", contract(f"Maker{at} Ltd", more=more))
    office.run(**OFFLINE)
    with serve(workspace=office.workspace.folder) as app:
        page = visit(app.address)
        button(page, "Add a column").click()
        page.get_by_label("Name", exact=True).fill("Days")
        page.get_by_label("Question", exact=True).fill("Within how many days are invoices due?")
        page.get_by_label("Type of answer").select_option("number")
        button(page, "Add the column").click()
        expect(page.locator("#run")).to_contain_text("Filling in Days")
        expect(cell(page, "c1.txt", "days")).to_contain_text("45")

        # The answers say that the other period was meant.
        page.get_by_text("Check a few examples").click()
        answered = []
        for _ in range(3):
            expect(page.locator("#left")).to_have_text(f"{len(answered)} of 4 done")
            expect(page.locator("#panel h2")).to_have_text(
                page.locator(".stops [aria-current] b").text_content()
            )
            answered.append(int(page.locator("#panel h2").text_content()[1]))
            press(page, "e", str(answered[-1] + 5), "Enter")
            saved = page.locator("#left", has_text=f"{len(answered)} of 4 done")
            # Learning from the last answer may have changed this value meanwhile, so that the edit is refused.
            expect(saved.or_(page.locator(".editor .problem:not(:empty)"))).to_be_visible()
            if not saved.count():
                press(page, "Enter")
        expect(page.locator(".accuracy")).to_contain_text(re.compile(r"accuracy \d+%. It reads \d of 3"))
        expect(page.locator("#learned")).to_contain_text("other row")
        (other,) = {0, 1, 2, 3} - {*answered}
        assert app.text(f"c{other}.txt", "days") == str(other + 5)


def test_overview_leads_to_the_rows_and_gives_each_failures_cause_first(visit, report):
    page = visit(report, "overview")
    expect(page.locator(".troubles .line")).to_contain_text("It is empty (0 bytes).empty.pdf")
    page.get_by_label("January 2028: 3 deadlines").click()
    expect(page.locator(".due .when b")).to_have_text(["1 Jan 2028", "1 Jan 2028", "5 Jan 2028"])
    page.locator(".due").last.click()
    expect(page.locator("article.open mark")).to_contain_text("three months")

    page.get_by_label("Minimum commitment, against us: 1").click()
    expect(names(page)).to_have_text(["supply-agreement.docx"])


@pytest.mark.parametrize(
    "view",
    [
        "q=鹿鸣涧",
        "q=end-to-end+orders",
        "sort=-contract_value&min.expiry_date=2028-01-01",
        "max.term=2+years&min.term=24+months&sort=contract_kind",
        "look.@any=failed&look.@any=blank",
        "has.parties=LLC&is.contract_kind=NDA",
    ],
)
def test_report_answers_a_view_as_the_app_does(visit, app, report, view):
    served, inlined = (
        names(visit(each, f"contracts?{view}")).all_text_contents() for each in (app.address, report)
    )
    assert served == inlined
    assert 0 < len(served) < 9


def test_report_is_read_by_keyboard_and_links_to_the_original(visit, report):
    page = visit(report, "contracts?q=tessellate")
    cell(page, MSA, "term").click()
    press(page, "ArrowRight")

    expect(page.locator("article.open mark")).to_contain_text("successive terms of one (1) year")
    expect(page.locator("article.open blockquote")).to_contain_text("15.2 Termination for Cause")
    expect(page.locator("article.open .place")).to_contain_text("Page 10, clause 15.1")
    expect(page.get_by_label("Open the original")).to_have_attribute(
        "href", f"{(samples().folder / MSA).as_uri()}#page=10"
    )
    expect(button(page, "Accept")).to_have_count(0)
    press(page, "Escape")
    expect(cell(page, MSA, "renewal_term")).to_be_focused()


def test_report_on_a_phone_keeps_the_name_and_the_row_in_view(visit, report):
    page = visit(report, size=(390, 800))
    cell(page, "supply-agreement.docx", "governing_law").click()
    expect(page.locator("article.open mark")).to_be_visible()
    for key in ("@name", "governing_law"):
        expect(cell(page, "supply-agreement.docx", key)).to_be_in_viewport(ratio=0.95)


def test_each_state_has_its_own_look_and_markup_stays_text(visit, tmp_path):
    write_report(awkward().workspace, tmp_path / "report.html")
    page, name = visit((tmp_path / "report.html").as_uri()), "<img src=x onerror=alert(1)> #1.txt"
    looks = page.locator(".legend .badge").evaluate_all(
        "(all) => all.map(getComputedStyle).map((each) => [each.color, each.background, each.border].join())"
    )
    assert len(set(looks)) == len(looks) == 6
    expect(cell(page, "silent.txt", "note")).to_have_text("Not stated")
    expect(cell(page, "invented.txt", "note")).to_have_text("In doubt")
    expect(cell(page, "empty.txt", "@status")).to_contain_text("Failedempty.txt is empty")

    cell(page, name, "note").click()

    expect(page.locator("mark")).to_have_text(SCRIPT)
    expect(cell(page, name, "note")).to_have_text(SCRIPT)
    assert "\\x1b[2J\\x07\\u202eevil.txt" in names(page).all_text_contents()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    link = page.get_by_label("Open the original").get_attribute("href")
    assert ("#" in link, unquote(link).endswith(name)) == (False, True)


def test_served_report_links_to_originals_beside_it_or_says_why_not(visit, tmp_path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    (tmp_path / "alone").mkdir()
    write_report(samples().workspace, samples().folder.parent / "report.html")
    for name in ("report.html", "alone/report.html"):
        (tmp_path / name).write_bytes((samples().folder.parent / "report.html").read_bytes())
    (tmp_path / "contracts").symlink_to(samples().folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        page = visit(f"{site}/report.html")
        cell(page, MSA, "term").click()
        expect(page.get_by_label("Open the original")).to_have_attribute("href", f"./contracts/{MSA}#page=10")
        cell(visit(f"{site}/alone/report.html"), MSA, "term").click()
        expect(page.locator("#panel > .remark")).to_contain_text("not served beside this report")
        server.shutdown()


def test_report_counts_days_from_the_day_it_is_opened(browser_page, tmp_path):
    write_report(awkward().workspace, tmp_path / "report.html")
    with browser_page.context.browser.new_context() as later:
        page = later.new_page()
        page.clock.set_fixed_time(datetime(2099, 5, 21, 12))
        page.goto(f"{(tmp_path / 'report.html').as_uri()}#overview")
        expect(page.locator(".due .when").first).to_have_text("31 May 2099in 10 days")
        expect(page.locator("#notices")).to_contain_text("days old")


def test_large_report_is_shown_a_page_at_a_time_and_printed_whole(visit, tmp_path):
    office = archive({"law": {"type": "string"}}, {f"c{n}.txt": ("", {}) for n in range(120)})
    write_report(office.workspace, tmp_path / "report.html")
    page = visit((tmp_path / "report.html").as_uri())
    expect(names(page)).to_have_text([f"c{n}.txt" for n in range(50)])
    for _ in range(2):
        button(page, "Next page").click()
    expect(names(page)).to_have_text([f"c{n}.txt" for n in range(100, 120)])

    printed = "".join(each.get_textpage().get_text_range() for each in pdfium.PdfDocument(page.pdf()))

    assert all(f"c{n}.txt is empty" in printed for n in range(120))
