"""What a PDF shows, against what its text layer holds."""

import random
from io import BytesIO

import pypdfium2
import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.annotations import Rectangle
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, RectangleObject
from reportlab.lib.colors import white as WHITE
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from tests.documents.printing import CHINESE, draw, wrapped, write_pdf
from tests.documents.test_pdf import DUTY, FEE

PRICE, OLD = "The price is $48,000 a year.", "The price is $95,000 a year."
SUPPLY = "乙方应当在收到甲方书面通知之日起三十日内将全部货物运送至甲方指定的仓库，并承担运输费用。"


@pytest.fixture(params=["pdfium", "pypdf"])
def reading(request, tmp_path):
    """Prints the pages, lets `edit` change the file, and reads it."""

    def reading(*pages, edit=None):
        path = pages[0] if hasattr(pages[0], "suffix") else write_pdf(tmp_path / "deal.pdf", *pages)
        if edit:
            edit(writer := PdfWriter(clone_from=path))
            writer.write(path)
        return read(path, ReadOptions(request.param, ocr=False))

    return reading


def box(canvas, x, y, width, level=1.0, **more):
    canvas.saveState()
    canvas.setFillGray(level, **more)
    canvas.rect(x, y - 3, width, 14, stroke=0, fill=1)
    canvas.restoreState()


def white(canvas):
    canvas.setFillGray(1)
    canvas.drawString(72, 600, OLD)


def white_letter_by_letter(canvas):
    canvas.setFillColorCMYK(0, 0, 0, 0.02)
    for at, letter in enumerate(OLD):
        canvas.drawString(72 + canvas.stringWidth(OLD[:at]), 600, letter)


def white_over_the_words(canvas):
    canvas.setFillGray(1)
    canvas.drawString(90, 741, OLD)


def clear(canvas):
    canvas.setFillAlpha(0)
    canvas.drawString(72, 600, OLD)


def minute(canvas):
    canvas.setFont("Helvetica", 0.8)
    canvas.drawString(72, 600, OLD)


def covered(canvas):
    canvas.drawString(72, 600, OLD)
    box(canvas, 70, 600, 200)


def covered_by_a_picture(canvas):
    canvas.drawString(72, 600, OLD)
    canvas.drawImage(ImageReader(Image.new("L", (4, 4), 255)), 70, 595, 200, 18)


def covered_inside_a_form(canvas):
    canvas.beginForm("inner")
    covered(canvas)
    canvas.endForm()
    canvas.translate(30, -200)
    canvas.scale(0.9, 0.9)
    canvas.doForm("inner")


def unpainted(canvas):
    canvas.drawString(72, 600, OLD, mode=3)


def unpainted_on_a_letterhead(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (4, 4), 245)), 0, 0, 595, 700)
    canvas.drawString(72, 600, "$95,000", mode=3)


def unpainted_at_length_beside_a_logo(canvas):
    canvas.drawImage(ImageReader(Image.linear_gradient("L")), 72, 790, 60, 30)
    for row in range(9):
        canvas.drawString(72, 600 - 14 * row, OLD, mode=3)


def in_the_colour_of_its_box(canvas):
    box(canvas, 70, 600, 200, 0.6)
    canvas.setFillGray(0.6)
    canvas.drawString(72, 600, OLD)


def outlined_in_white(canvas):
    canvas.setStrokeGray(1)
    canvas.drawString(72, 600, OLD, mode=1)


def clipped_away(canvas):
    area = canvas.beginPath()
    area.rect(0, 0, 10, 10)
    canvas.clipPath(area, stroke=0)
    canvas.drawString(72, 600, OLD)


def typed_in_white(canvas):
    canvas.acroForm.textfield(value=OLD, x=72, y=600, width=300, height=20, textColor=WHITE, fillColor=WHITE)


def off_the_page(canvas):
    canvas.drawString(700, 740, OLD)


@pytest.mark.parametrize(
    "hide",
    [white, white_letter_by_letter, white_over_the_words, clear, minute, covered, covered_by_a_picture,
     covered_inside_a_form, unpainted, unpainted_on_a_letterhead, unpainted_at_length_beside_a_logo,
     in_the_colour_of_its_box, outlined_in_white, clipped_away, typed_in_white, off_the_page],
)  # fmt: skip
def test_text_that_nobody_sees_is_left_out_with_a_note(reading, hide):
    document = reading(lambda canvas: (draw(canvas, [PRICE]), hide(canvas)))
    assert (document.text, document.unread_pages, document.ocr_pages) == (PRICE, (), ())
    assert document.notes[0].startswith("Hidden text on page 1 was left out")


@pytest.mark.parametrize("shown", [["Exhibit 4"], wrapped(DUTY)])
def test_hidden_text_is_read_for_review_only_where_it_is_all_that_a_file_has(reading, shown):
    def page(canvas):
        draw(canvas, shown, y=800)
        canvas.setFillGray(1)
        draw(canvas, wrapped(f"{OLD} {FEE * 12}"), y=700)

    document = reading(page)
    assert (OLD in document.text, document.unread_pages) == ((True, (1,)) if len(shown) == 1 else (False, ()))


def cropped(writer):
    writer.pages[0].cropbox = RectangleObject((50, 650, 500, 800))


def cropped_and_turned(writer):
    cropped(writer)
    writer.pages[0].rotate(90)


def annotated(writer):
    writer.add_annotation(0, Rectangle((65, 592, 280, 616), interior_color="ffffff"))


def switched_off(writer):
    layer = writer._add_object(DictionaryObject({NameObject("/Type"): NameObject("/OCG")}))
    off = DictionaryObject({NameObject("/OFF"): ArrayObject([layer])})
    layers = {NameObject("/OCGs"): ArrayObject([layer]), NameObject("/D"): off}
    writer.root_object[NameObject("/OCProperties")] = DictionaryObject(layers)
    page, stream = writer.pages[0], DecodedStreamObject()
    page["/Resources"][NameObject("/Properties")] = DictionaryObject({NameObject("/L"): layer})
    old = f"({OLD}) Tj".encode()
    stream.set_data(page.get_contents().get_data().replace(old, b"/OC /L BDC " + old + b" EMC"))
    page.replace_contents(stream)


@pytest.mark.parametrize("edit", [cropped, cropped_and_turned, annotated, switched_off])
def test_text_hidden_by_a_later_edit_is_left_out(reading, edit):
    assert reading([PRICE, *[""] * 9, OLD], edit=edit).text == PRICE


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("The price is ", "$95,000", "$48,000", ", payable yearly."),
        ("The price is ", "$95,000", "$48,000", ""),
        ("It starts on March 1", "2", "5", ", 2031."),
        ("", OLD, PRICE, ""),
        ("", PRICE, PRICE, ""),
        ("合同总价为人民币", "玖万", "肆万", "元整。"),
    ],
)
def test_retyped_words_take_the_place_of_those_whited_out(reading, before, old, new, after):
    def page(canvas):
        draw(canvas, ["Terms.", "", before + old + after, "", "Signed."])
        canvas.setFont("Helvetica" if old.isascii() else CHINESE, 11)
        x = 72 + canvas.stringWidth(before)
        box(canvas, x, 712, canvas.stringWidth(old))
        canvas.drawString(x, 712, new)

    assert reading(page).text == f"Terms.\n\n{before}{new}{after}\n\nSigned."


@pytest.mark.parametrize("box_first", [False, True])
def test_words_under_a_black_box_are_a_redaction(reading, box_first):
    def page(canvas):
        steps = [lambda: draw(canvas, [OLD]), lambda: box(canvas, 130, 740, 42, 0)]
        for step in steps[:: -1 if box_first else 1]:
            step()

    assert reading(page).text == "The price is ███████ a year."


def test_white_on_a_dark_band_and_highlighted_or_framed_words_stay(reading):
    def page(canvas):
        box(canvas, 60, 740, 300, 0.2)
        canvas.setFillGray(1)
        draw(canvas, ["Key terms"])
        canvas.setFillGray(0)
        draw(canvas, ["", "", PRICE, "", "Law: Wales."])
        box(canvas, 70, 712, 200, 0.8, alpha=0.4)
        canvas.rect(60, 670, 300, 30)

    document = reading(page)
    assert (document.text, document.notes) == (f"Key terms\n\n{PRICE}\n\nLaw: Wales.", ())


def test_scanners_text_under_its_picture_is_good_text(reading):
    def page(canvas):
        draw(canvas, [PRICE])
        canvas.drawImage(ImageReader(Image.linear_gradient("L")), 0, 0, 596, 842)

    document = reading(page)
    assert (document.text, document.ocr_pages) == (PRICE, (1,))


def test_price_retyped_on_a_scan_takes_the_place_of_the_scanners(reading, tmp_path):
    def page(canvas):
        canvas.drawImage(ImageReader(rendered(tmp_path, [OLD], 595, 842)), 0, 0, 595, 842)
        canvas.drawString(72, 740, OLD, mode=3)
        x = 72 + canvas.stringWidth("The price is ")
        box(canvas, x, 740, canvas.stringWidth("$95,000"))
        canvas.drawString(x, 740, "$48,000", mode=0)

    assert reading(page).text == PRICE


def test_opaque_field_hides_what_was_printed_under_it(reading):
    def page(canvas):
        draw(canvas, [OLD])
        x = 71 + canvas.stringWidth("The price is ")
        canvas.acroForm.textfield(
            "$48,000", x=x, y=737, width=42, height=14, fontSize=8, fillColor=WHITE, borderWidth=0
        )

    assert reading(page).text == PRICE


@pytest.mark.parametrize(
    ("before", "mark", "after", "expected"),
    [
        ("The price is $48,000", "1", " a year.", "The price is $48,000[1] a year."),
        ("The price is $48,000.00", "12", "", "The price is $48,000.00[12]"),
        ("It ends in 2031", "2,3", ".", "It ends in 2031[2,3]."),
        ("The law of Oregon.", "4", " Notices follow.", "The law of Oregon.[4] Notices follow."),
        ("The price is $48,000", "a", ".", "The price is $48,000[a]."),
        ("", "1", "30 days net.", "[1]30 days net."),
        ("It starts on the 3", "rd", " of May.", "It starts on the 3rd of May."),
        ("The floor has 120 m", "2", " in all.", "The floor has 120 m² in all."),
        ("合同总价为48000", "1", "元。", "合同总价为48000[1]元。"),
    ],
)
def test_raised_mark_is_no_digit(reading, before, mark, after, expected):
    def page(canvas):
        text = canvas.beginText(72, 740)
        for words, size, rise in ((before, 11, 0), (mark, 7, 4), (after, 11, 0)):
            text.setFont("Helvetica" if before.isascii() else CHINESE, size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert reading(page).text == expected


@pytest.mark.parametrize(
    ("step", "x", "apart"), [(1, 55, False), (1, 55, True), (5, 55, False), (1, 400, False)]
)
@pytest.mark.parametrize("chinese", [False, True])
def test_line_numbers_stay_out_of_sentences(reading, step, x, apart, chinese):
    text = SUPPLY * 6 if chinese else f"{DUTY} {FEE}"
    lines = [text[at : at + 26] for at in range(0, len(text), 26)] if chinese else wrapped(text, 270)

    def page(canvas):
        for at, line in enumerate(lines):
            if x < 72 and not apart and (at + 1) % step == 0:
                canvas.drawRightString(x, 740 - 14 * at, str(at + 1))
            draw(canvas, [line], y=740 - 14 * at)
            if x > 72:
                canvas.drawString(x, 740 - 14 * at, str(at + 1))
        for at in range(28 * apart):
            canvas.drawRightString(x, 740 - 14 * at, str(at + 1))

    assert reading(page).text == text


def test_short_last_page_loses_its_line_numbers_too(reading):
    numbered = [*enumerate(wrapped(f"{DUTY} {FEE}", 270), 1)]

    def page(lines):
        return side_by_side([str(number) for number, _ in lines], [line for _, line in lines], lefts=(45, 72))

    assert reading(page(numbered[:-2]), page(numbered[-2:])).text == f"{DUTY} {FEE}"


def test_numbers_of_a_list_are_not_line_numbers(reading):
    items = [f"{at} delivers {goods} to the yard on each working day;" for at, goods in enumerate("ABCDE", 1)]
    assert reading(["The Supplier:", *items]).text.split() == " ".join(["The Supplier:", *items]).split()


def side_by_side(*columns, lefts=(72, 320)):
    def page(canvas):
        for row in range(max(map(len, columns))):
            for x, column in zip(lefts, columns, strict=True):
                draw(canvas, column[row : row + 1], x, 740 - 14 * row)

    return page


@pytest.mark.parametrize(
    ("columns", "lefts"),
    [
        ([wrapped(DUTY[:110], 230), wrapped(FEE[:110], 230)], (72, 320)),
        ([wrapped(DUTY.upper(), 230), wrapped(FEE.upper(), 230)], (72, 320)),
        ([wrapped(DUTY, 300), wrapped(FEE[:150], 160)], (50, 370)),
        ([wrapped(DUTY, 160), wrapped(FEE, 160), wrapped(DUTY, 160)], (36, 216, 396)),
        ([wrapped(DUTY, 280), [SUPPLY[:15], SUPPLY[15:30], SUPPLY[30:]]], (60, 360)),
        ([[SUPPLY[:15], SUPPLY[15:30], SUPPLY[30:]], wrapped(DUTY, 280)], (60, 245)),
    ],
    ids=["short", "capitals", "unequal", "three", "english-chinese", "chinese-english"],
)
def test_columns_are_read_down_each(reading, columns, lefts):
    found = reading(side_by_side(*columns, lefts=lefts)).text
    assert "".join(found.split()) == "".join(
        word for column in columns for line in column for word in line.split()
    )
    assert (SUPPLY in found and DUTY in found) or found.isascii()


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("ruled", [False, True])
def test_wrapped_cells_stay_with_their_rows(reading, tmp_path, align, ruled):
    rows = [
        ("Supplier", "Pellucid Freight and Cold Storage Services of the North LLC"),
        ("Total Contract Price", "$48,000"),
        ("Notice of Termination", "Sixty days before the end of the year, in writing and by post"),
        ("Law", "Oregon"),
    ]
    style = [("VALIGN", (0, 0), (-1, -1), align)] + [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")] * ruled
    table = Table([[*map(Paragraph, row)] for row in rows], colWidths=(85, 230), style=style)
    SimpleDocTemplate(str(tmp_path / "a.pdf")).build([table, Paragraph(DUTY)])
    assert reading(tmp_path / "a.pdf").text.split("\n\n") == [*map("\t".join, rows), DUTY]


def test_table_drawn_row_by_row_without_any_spacing(reading):
    labels = ["Start", "Total Contract", "Price", "Notice of", "Termination", "Law"]
    values = ["1 May 2031", "$48,000", "", "Sixty days before the end of the year, in", "writing", "Oregon"]
    assert reading(side_by_side(labels, values, lefts=(72, 170))).text.split("\n\n") == [
        "Start\t1 May 2031",
        "Total Contract Price\t$48,000",
        "Notice of Termination\tSixty days before the end of the year, in writing",
        "Law\tOregon",
    ]


TERMS = [
    ("1.", "Supplier", "Pellucid Freight and Cold Storage Services of the North LLC", "Clause 2"),
    ("2.", "Total Contract Price", "$48,000", "Clause 5"),
    (
        "3.",
        "Notice of Termination",
        "Sixty days before the end of the year, in writing and by post",
        "Clause 9",
    ),
]


@pytest.mark.parametrize("columns", [slice(1, 3), slice(0, 3), slice(0, 4)], ids=["two", "three", "four"])
@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("ruled", [False, True])
def test_table_drawn_line_by_line_across_its_cells(reading, columns, centred, ruled):
    def page(canvas):
        placed, y = [], 740
        for row in TERMS:
            for text, x, width in [*zip(row, (50, 80, 180, 400), (30, 100, 220, 80), strict=True)][columns]:
                lines = wrapped(text, width - 16)
                placed += [(14 * at + 7 * centred * (2 - len(lines)) - y, x, e) for at, e in enumerate(lines)]
                canvas.rect(x - 5, y - 18, width, 28, stroke=ruled)
            y -= 28 if ruled else 36
        for down, x, line in sorted(placed):
            canvas.drawString(x, -down, line)

    rows = reading(page).text.replace("\t", " ").split("\n\n")
    assert rows == [" ".join(row[columns]) for row in TERMS]


def test_two_parties_side_by_side_are_read_one_after_the_other(reading):
    customer, supplier = ["Customer:", "Norwood Mills Inc.", "Salem"], ["Supplier:", "Okoro LLC", "Tacoma"]
    assert reading(side_by_side(customer, supplier)).text.split("\n\n") == customer + supplier


def in_pieces(canvas, lines, y=740):
    for row, line in enumerate(lines):
        canvas.drawString(72, y - 14 * row, line[:20])
        canvas.drawString(72 + canvas.stringWidth(line[:20]), y - 14 * row, line[20:])


@pytest.mark.parametrize(
    "matrix", [(-1, 0, 0, -1, 595, 842), (0, 1, -1, 0, 800, 0), (0, -1, 1, 0, -300, 842)]
)
@pytest.mark.parametrize("beside_upright_text", [False, True])
def test_turned_text_is_read_in_its_own_direction(reading, matrix, beside_upright_text):
    def page(canvas):
        draw(canvas, wrapped(DUTY) * beside_upright_text, y=830)
        canvas.transform(*matrix)
        in_pieces(canvas, wrapped(FEE))

    assert reading(page).text.split() == f"{DUTY * beside_upright_text} {FEE}".split()


@pytest.mark.parametrize("order", ["page", "line"])
@pytest.mark.parametrize("offset", [0, 0.4, 1])
def test_words_printed_twice_are_read_once(reading, order, offset):
    lines = wrapped(f"{DUTY} {FEE}")
    placed = [(copy, row) for copy in (0, 1) for row in range(len(lines))]

    def page(canvas):
        for copy, row in placed if order == "page" else sorted(placed, key=lambda each: each[1]):
            canvas.drawString(72 + offset * copy, 740 - 14 * row - offset * copy, lines[row])

    document = reading(page)
    assert (document.text, document.unread_pages) == (f"{DUTY} {FEE}", ())


@pytest.mark.parametrize("later", [False, True])
def test_different_words_printed_over_each_other_need_review(reading, later):
    document = reading(lambda canvas: (draw(canvas, [OLD, *["", "Signed."] * later]), draw(canvas, [PRICE])))
    assert document.unread_pages == (1,)
    assert document.notes[0].startswith("Words are printed over other words on page 1")


@pytest.mark.parametrize("degrees", [0, 30])
@pytest.mark.parametrize("first", [False, True])
def test_tiled_watermark_is_kept_once_and_apart(reading, degrees, first):
    def tiles(canvas):
        for x, y in ((x, y) for y in range(740, 400, -70) for x in (100, 330)):
            canvas.saveState()
            canvas.setFillGray(0.75)
            canvas.translate(x, y - 14)
            canvas.rotate(degrees)
            canvas.drawString(0, 0, "COPY for Ada Okoro")
            canvas.restoreState()

    steps = [lambda canvas: draw(canvas, wrapped(DUTY)), tiles][:: -1 if first else 1]
    document = reading(lambda canvas: [step(canvas) for step in steps])
    body, mark = document.text.split("\n\n")
    assert (body, document.unread_pages) == (DUTY, ())
    assert mark.startswith("COPY for Ada Okoro")


@pytest.mark.parametrize("fee", ["The fee is $500 a month.", "Monthly fee $500"])
def test_line_of_the_body_that_repeats_stays_and_the_header_goes(reading, fee):
    def order(site):
        def page(canvas):
            draw(canvas, ["Terms of the northern region."], y=810)
            draw(canvas, [fee, "", f"Site: {site}", "", "Governing law: Wales"])

        return page

    text = reading(*map(order, ("Leeds", "York", "Hull", "Bath"))).text
    assert [text.count(words) for words in ("northern region", "$500", "Wales")] == [1, 4, 4]


def pasted(picture, width, height):
    def page(canvas):
        draw(canvas, wrapped(f"{DUTY} {FEE}"))
        canvas.drawImage(ImageReader(picture), 72, 400, width, height)

    return page


def rendered(tmp_path, page, width, height):
    with pypdfium2.PdfDocument(write_pdf(tmp_path / "part.pdf", page, pagesize=(width, height))) as pdf:
        return pdf[0].render(scale=3).to_pil().copy()


@pytest.mark.parametrize("lines", [wrapped(FEE), ["The total price is $48,000 a year."], [SUPPLY[:20]]])
def test_pasted_clause_that_is_not_read_sends_the_page_to_review(reading, tmp_path, lines):
    picture = rendered(tmp_path, lambda canvas: draw(canvas, lines, 4, 46), 460, 60)
    document = reading(pasted(picture, 460, 60))
    assert document.unread_pages == (1,)
    assert document.notes[0].startswith("A picture on page 1 shows text that was not read")


def test_pasted_table_of_short_terms_is_text(reading, tmp_path):
    def table(canvas):
        for at, row in enumerate(
            [("Start date", "1 May 2031"), ("Term", "2 years"), ("Price", "$48,000")] * 2
        ):
            for x, words in zip((2, 132), row, strict=True):
                canvas.rect(x, 102 - 20 * at, 130, 20)
                canvas.drawString(x + 4, 108 - 20 * at, words)

    assert reading(pasted(rendered(tmp_path, table, 264, 124), 264, 124)).unread_pages == (1,)


def test_price_pasted_over_with_a_picture_needs_review(reading, tmp_path):
    def page(canvas):
        draw(canvas, [OLD, "", *wrapped(DUTY)])
        price = rendered(tmp_path, lambda canvas: draw(canvas, ["$48,000"], 1, 3), 42, 14)
        canvas.drawImage(ImageReader(price), 71 + canvas.stringWidth("The price is "), 737, 42, 14)

    document = reading(page)
    assert (document.unread_pages, "95" in document.text) == ((1,), False)


def test_logo_photograph_and_bar_code_are_not_taken_for_text(reading, tmp_path):
    def logo(canvas):
        canvas.circle(30, 30, 25, fill=1)
        canvas.setFont("Helvetica-Bold", 22)
        canvas.drawString(62, 30, "HARROWGATE")
        canvas.setFont("Helvetica", 8)
        canvas.drawString(62, 14, "Fine cloth for the trade since 1921")

    noise = random.Random(1).randbytes(3600)
    photograph, bars = Image.frombytes("L", (120, 30), noise), Image.frombytes("L", (150, 1), noise[:150])
    for picture in (
        rendered(tmp_path, logo, 240, 60),
        photograph,
        bars.point(lambda level: 255 * (level > 70)),
    ):
        picture.save(saved := BytesIO(), "PNG")
        assert reading(pasted(saved, 240, 60)).notes == ()
