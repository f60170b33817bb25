from dataclasses import replace

import pytest
from pypdf import PdfWriter
from pypdf.annotations import FreeText, Text

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from clausebook.errors import UnreadableError
from tests.documents.printing import draw, wrapped, write_pdf

DUTY = (
    "The Supplier shall keep the goods dry and insured while they are in its care, and shall deliver them to "
    "the yard of Norwood Mills Limited in Leeds within thirty days of each order that the Customer places, "
    "unless the parties have agreed in writing on another place or on a later day for that delivery."
)
FEE = (
    "The Customer shall pay the price of each order within sixty days of the invoice, without any deduction, "
    "and shall pay interest on whatever is late at two per cent a year above the base rate of its own bank "
    "until the whole of the debt and the interest on it have been paid."
)


@pytest.fixture(params=["pdfium", "pypdf"])
def options(request):
    return ReadOptions(pdf_reader=request.param, ocr=False)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "deal.pdf"


def framed(number, lines, note=""):
    def page(canvas):
        draw(canvas, [f"Supply Agreement, sheet {number + 10}"], y=800)
        draw(canvas, [f"- {number} -"], x=280, y=30)
        draw(canvas, lines)
        draw(canvas, [note], y=90)

    return page


def test_wrapped_lines_are_rejoined_and_paragraphs_kept(path, options):
    write_pdf(path, ["1. Delivery", *wrapped(DUTY), "", *wrapped(FEE), "2. Law", "Norwood Mills", "Leeds"])
    expected = ["1. Delivery", DUTY, FEE, "2. Law", "Norwood Mills", "Leeds"]
    assert read(path, options).text.split("\n\n") == expected


def test_sentence_crosses_a_page_past_header_and_number(path, options):
    duty, fee = wrapped(DUTY), wrapped(FEE)
    write_pdf(path, framed(1, duty[:2]), framed(2, [*duty[2:], "", *fee[:1]]), framed(3, fee[1:]))
    document = read(path, options)
    assert document.text == f"Supply Agreement, sheet 11\n\n{DUTY}\n\n{FEE}"
    assert [document.page_at(document.text.index(line)) for line in (*duty[1:3], *fee[:2])] == [1, 2, 2, 3]


def test_footnote_does_not_break_the_sentence_above_it(path, options):
    fee = wrapped(FEE)
    write_pdf(path, framed(1, fee[:1], note="* Prices are before tax."), framed(2, fee[1:]))
    document = read(path, options)
    assert document.text.endswith(f"* Prices are before tax.\n\n{FEE}")
    assert document.page_at(document.text.index("* Prices")) == 1


def test_numbered_headings_and_figures_at_a_page_edge_are_kept(path, options):
    write_pdf(path, *([f"Schedule {n}", "", f"Days allowed for stage {'ABC'[n - 1]}:", "", days] for n, days in
                      ((1, "30"), (2, "90"), (3, "45"))))  # fmt: skip
    lines = read(path, options).text.split("\n\n")
    assert lines[0::3] == ["Schedule 1", "Schedule 2", "Schedule 3"]
    assert lines[2::3] == ["30", "90", "45"]


def test_blank_page_keeps_the_count_and_is_not_unread(path, options):
    document = read(write_pdf(path, [], ["First."], [], ["Last."]), options)
    assert (document.pages, document.unread_pages) == (4, ())
    assert [document.page_at(document.text.index(word)) for word in ("First", "Last")] == [2, 4]


def test_hyphens_are_dropped_only_where_they_break_a_word(path, options):
    lines = [
        "The Supplier shall keep to each term of this agreement, and of every later agree-",
        "ment between the parties, and the licence that it gives to the Customer is a non-",
        "exclusive one.",
    ]
    text = read(write_pdf(path, lines), options).text
    assert "later agreement between" in text
    assert text.endswith("a non-exclusive one.")


@pytest.mark.parametrize("row_by_row", [False, True])
def test_two_columns_are_read_down_each(path, row_by_row):
    lines = wrapped(f"{DUTY} {FEE}", 215)
    half = len(lines) // 2 + 1
    placed = [(72 + 240 * (at // half), 740 - 14 * (at % half), line) for at, line in enumerate(lines)]

    def page(canvas):
        canvas.drawCentredString(300, 780, "SUPPLY AGREEMENT")
        for x, y, line in sorted(placed, key=lambda each: -each[1]) if row_by_row else placed:
            canvas.drawString(x, y, line)

    assert read(write_pdf(path, page)).text.split() == f"SUPPLY AGREEMENT {DUTY} {FEE}".split()


def test_table_of_two_columns_is_read_across(path):
    rows = [("Customer", "Norwood Mills"), ("Start", "1 May 2031"), ("Term", "two years"), ("Law", "Wales")]

    def page(canvas):
        for at, (label, entry) in enumerate(rows):
            canvas.drawString(72, 740 - 16 * at, label)
            canvas.drawString(320, 740 - 16 * at, entry)

    assert read(write_pdf(path, page)).text.split("\n\n") == [" ".join(row) for row in rows]


def test_chinese_lines_are_rejoined_without_spaces(path, options):
    clause = (
        "第一条乙方应当在收到甲方书面通知之日起三十日内将全部货物运送至甲方指定的仓库，"
        "并承担运输费用以及货物交付之前毁损灭失的风险，逾期交付的应当按日支付违约金。"
    )
    write_pdf(path, [clause[:34], clause[34:68], clause[68:], "第二条本合同有效期两年。"])
    assert read(path, options).text == f"{clause}\n\n第二条本合同有效期两年。"


def test_ruled_space_in_a_chinese_form_is_a_blank_unless_written_on(path):
    def page(canvas):
        draw(canvas, ["甲方：", "", "乙方：青禾公司"])
        canvas.line(106, 738, 200, 738)
        canvas.line(106, 710, 200, 710)

    assert read(write_pdf(path, page)).text == "甲方：______\n\n乙方：青禾公司"


def test_filled_fields_stand_where_they_were_typed(path, options):
    def page(canvas):
        draw(canvas, ["It starts on ______________ and lasts ____ years.", "", "Law: ____________"])
        canvas.acroForm.textfield("1 May 2031", name="start", x=130, y=737, width=80, height=14)
        canvas.acroForm.textfield("3", name="term", x=266, y=737, width=20, height=14)
        canvas.acroForm.textfield("", name="law", x=98, y=709, width=70, height=14)
        for y, label in ((670, "Renews"), (640, "Exclusive")):
            canvas.acroForm.checkbox(name=label, checked=label == "Renews", x=72, y=y - 2, size=12)
            canvas.drawString(90, y, label)

    expected = ["It starts on 1 May 2031 and lasts 3 years.", "Law: ____________", "☒ Renews", "☐ Exclusive"]
    assert read(write_pdf(path, page), options).text.split("\n\n") == expected


def test_typed_annotation_is_read_and_a_sticky_note_is_not(path, options):
    writer = PdfWriter(clone_from=write_pdf(path, ["The fee is __________ a month."]))
    writer.add_annotation(0, FreeText(text="£250", rect=(125, 736, 180, 752)))
    writer.add_annotation(0, Text(text="Ask for £200", rect=(300, 736, 320, 752)))
    writer.write(path)
    assert read(path, options).text == "The fee is £250 a month."


def test_value_stamped_on_by_a_signing_tool_fills_its_blank(path, options):
    def page(canvas):
        draw(canvas, ["It starts on ______________ in Leeds.", "", "Signed for the Customer."])
        canvas.drawString(135, 741, "1 May 2031")

    assert read(write_pdf(path, page), options).text.startswith("It starts on 1 May 2031 in Leeds.\n\n")


def test_rotated_page_is_read_upright(path, options):
    def page(canvas):
        canvas.transform(0, 1, -1, 0, 800, 0)
        draw(canvas, [*wrapped(DUTY), "", "Signed."])

    writer = PdfWriter(clone_from=write_pdf(path, page))
    writer.pages[0].rotate(90)
    writer.write(path)
    assert read(path, options).text == f"{DUTY}\n\nSigned."


def encrypted(path, password):
    writer = PdfWriter(clone_from=write_pdf(path, ["The term is two years."]))
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(path)
    return path


@pytest.mark.parametrize("given", [None, "for another file"])
def test_empty_password_opens(path, options, given):
    assert read(encrypted(path, ""), replace(options, pdf_password=given)).text == "The term is two years."


def test_real_password_comes_from_the_setting(path, options):
    encrypted(path, "sesame")
    with pytest.raises(UnreadableError, match=r"^deal\.pdf is password-protected\. Set CLAUSEBOOK_PDF_PASS"):
        read(path, options)
    with pytest.raises(UnreadableError, match="does not open it"):
        read(path, replace(options, pdf_password="barley"))
    right = replace(options, pdf_password="sesame")
    assert read(path, right).text == "The term is two years."
    assert "sesame" not in repr(right)


def test_cut_off_file_is_refused(path, options):
    path.write_bytes(write_pdf(path, wrapped(DUTY)).read_bytes()[:700])
    with pytest.raises(UnreadableError, match=r"^deal\.pdf is a damaged or incomplete PDF"):
        read(path, options)


def test_too_many_pages_are_refused(path, options):
    with pytest.raises(UnreadableError, match="has 3 pages, and the limit is 2"):
        read(write_pdf(path, ["A"], ["B"], ["C"]), replace(options, max_pages=2))


def test_redline_printed_to_pdf_is_read_without_its_deletions(path):
    def page(canvas):
        draw(canvas, ["The term is 30 60 days.", "", "It renews.", "", "Law: Wales"])
        start = 72 + canvas.stringWidth("The term is ")
        canvas.line(start, 743, start + canvas.stringWidth("30"), 743)
        canvas.line(start + 15, 738, start + 27, 738)
        canvas.line(72, 715, 72 + canvas.stringWidth("It renews."), 715)
        canvas.line(20, 687, 500, 687)

    document = read(write_pdf(path, page))
    assert document.text == "The term is 60 days.\n\nLaw: Wales"
    assert document.notes == ("Struck-through text on page 1 was left out.",)


@pytest.mark.parametrize("degrees", [0, 45])
def test_watermark_breaks_no_sentence(path, degrees):
    def marked(lines):
        def page(canvas):
            draw(canvas, lines)
            canvas.translate(200, 715)
            canvas.rotate(degrees)
            canvas.setFont("Helvetica", 50)
            canvas.drawString(0, 0, "DRAFT")

        return page

    duty = wrapped(DUTY)
    assert read(write_pdf(path, marked(duty[:2]), marked(duty[2:]))).text == f"{DUTY}\n\nDRAFT"


def test_damaged_page_does_not_pass_as_blank(path, options):
    writer = PdfWriter(clone_from=write_pdf(path, ["Terms."], wrapped(FEE)))
    writer.pages[1].compress_content_streams()
    writer.write(path)
    packed = writer.pages[1]["/Contents"]._data
    path.write_bytes(path.read_bytes().replace(packed, b"\xff" * len(packed)))
    document = read(path, options)
    assert (document.text, document.unread_pages) == ("Terms.", (2,))
    assert "nothing is left of page 2" in document.notes[0]
