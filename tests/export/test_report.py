"""The report, in a real headless browser with no network."""

import os
from datetime import date
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from clausebook.export.report import write_report
from clausebook.store.public.reader import published
from tests.export.archives import SCRIPT, archive, awkward, samples
from tests.export.browser import CHROMIUM, chromium_page

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser_page():
    assert CHROMIUM, "CI needs Chromium on PATH"
    # Playwright keeps an event loop running in this thread, so the runs are made before it starts.
    samples(), awkward()
    with chromium_page() as page:
        expect.set_options(timeout=30_000)
        yield page


@pytest.fixture
def show(browser_page, tmp_path):
    """Opens a report, and holds it to raising no error and fetching nothing."""
    page, file, seen = browser_page, tmp_path / "report.html", []
    listeners = {
        "pageerror": lambda error: seen.append(error.message),
        "console": lambda message: seen.append(message.text),
        "request": lambda request: request.url == file.as_uri() or seen.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_(office):
        with published(office.workspace, None, date(2027, 1, 15)) as results:
            write_report(results, file)
        page.goto(file.as_uri())
        return page

    yield open_
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert seen == []


def names(page):
    return page.locator("tbody th").all_text_contents()


def cell(page, name, field):
    column = page.locator("thead th").all_text_contents().index(field)
    return page.locator("tbody tr").nth(names(page).index(name)).locator("th, td").nth(column)


def test_click_shows_the_quote_in_its_text_with_page_clause_and_a_link(show):
    page = show(samples())

    cell(page, "master-services-agreement.pdf", "notice_period").click()

    expect(page.locator("mark")).to_contain_text("ninety (90) days")
    expect(page.locator("blockquote")).to_contain_text("15.2 Termination for Cause")
    expect(page.locator(".place")).to_contain_text("page 10, clause 15.1")
    expect(page.locator(".deadline")).to_contain_text("2027-12-01")
    expect(page.locator(".remark")).to_contain_text("Possibly changed by master-services-amendment.docx")
    original = (samples().folder / "master-services-agreement.pdf").as_uri()
    expect(page.locator("#panel a")).to_have_attribute("href", f"{original}#page=10")

    cell(page, "equipment-purchase-zh.pdf", "expiry_date").click()
    expect(page.locator("mark")).to_contain_text("2028年4月30日")


def test_durations_sort_by_length_and_empty_cells_come_last(show):
    page = show(samples())
    header = page.locator("thead th", has_text="notice_period")
    header.click()
    assert names(page)[:3] == ["supply-agreement.docx", "technical-services-zh.docx", "office-lease-zh.pdf"]
    header.click()
    assert names(page)[:2] == ["distribution-agreement.pdf", "software-licence.pdf"]


def test_table_is_filtered_by_words_by_state_and_by_the_chart(show):
    page = show(samples())
    page.fill("#search", "鹿鸣涧")
    assert names(page) == ["office-lease-zh.pdf"]

    page.click("#clear")
    page.select_option("#state", "blank")
    assert names(page) == ["consulting-agreement-form.docx"]

    page.click("#clear")
    page.click("#levels [title=medium]")
    assert [(name,) for name in names(page)] == samples().sql(
        "SELECT name FROM contract WHERE risk_level = 'medium' ORDER BY name"
    )
    assert names(page)


def test_overview_has_the_deadlines_by_month_and_the_files_that_failed(show):
    page = show(samples())
    expect(page.locator("#failed")).to_contain_text("empty.pdf is empty")
    page.get_by_label("January 2028: 3 deadlines").click()
    assert page.locator("#due b").all_text_contents() == ["2028-01-01", "2028-01-01", "2028-01-05"]
    page.locator("#due button").last.click()
    expect(page.locator("mark")).to_contain_text("three months")


def test_each_kind_of_gap_has_its_own_words_and_look(show):
    def look(page, name, field):
        return cell(page, name, field).evaluate(
            """(cell) => {
                const { color, backgroundColor, borderStyle } = getComputedStyle(cell.querySelector(".badge"));
                return [cell.textContent, [color, backgroundColor, borderStyle].join()];
            }"""
        )

    page = show(awkward())
    looks = dict(look(page, name, "note") for name in ("silent.txt", "invented.txt", "empty.txt"))
    page = show(samples())
    looks |= dict(look(page, name, "term") for name in names(page) if "form" in name or "amendment" in name)
    assert list(looks) == ["not stated", "unverified", "failed", "blank", "not found"]
    assert len(set(looks.values())) == 5


def test_it_works_by_keyboard_alone(show):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page = show(samples())
    press("Tab", "Enter")
    page.keyboard.type("-zh")
    press("Tab", "Tab", "Tab", "Tab", "Enter", "Enter")
    assert names(page) == ["technical-services-zh.docx", "office-lease-zh.pdf", "equipment-purchase-zh.pdf"]

    press("ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Enter")
    expect(page.locator("mark")).to_have_text("技术服务合同")
    press("ArrowDown")
    expect(page.locator("mark")).to_have_text("办公用房租赁合同")
    press("Tab", "Tab")
    expect(page.locator("#panel a")).to_be_focused()
    press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(cell(page, "office-lease-zh.pdf", "title")).to_be_focused()


def test_markup_in_contracts_and_file_names_stays_text(show):
    page, name = show(awkward()), "<img src=x onerror=alert(1)> #1.txt"
    cell(page, name, "note").click()

    expect(page.locator("mark")).to_have_text(SCRIPT)
    expect(cell(page, name, "note")).to_have_text(SCRIPT)
    assert "\\x1b[2J\\x07\\u202eevil.txt" in names(page)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.title().startswith("Clausebook")
    link = page.locator("#panel a").get_attribute("href")
    assert ("#" in link, unquote(link).endswith(name)) == (False, True)


def test_large_archive_is_drawn_a_page_at_a_time(show):
    page = show(archive({"law": {"type": "string"}}, {f"c{n}.txt": ("", {}) for n in range(230)}))
    page.locator("thead th").first.click()
    assert names(page) == [f"c{n}.txt" for n in range(100)]
    page.keyboard.press("PageDown")
    page.click("#next")
    assert names(page) == [f"c{n}.txt" for n in range(200, 230)]
    page.get_by_text("Show 30 more").click()
    assert page.locator("#failed button").count() == 230
