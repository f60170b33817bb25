from dataclasses import replace
from importlib.util import find_spec
from io import BytesIO

import docx
import pytest
from docx.shared import Pt
from PIL import Image, ImageChops, ImageDraw
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject

from clausebook.documents import ocr
from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read, reader_version
from clausebook.documents.scanned_lines import scanned_lines
from clausebook.errors import UnreadableError, install_command
from tests.documents.printing import draw, picture_of, scanned, write_pdf

pytestmark = pytest.mark.long

needs_ocr = pytest.mark.skipif(not find_spec("rapidocr"), reason="needs the ocr extra")
TERM = "The term is 24 months."
BOTH_READERS = pytest.mark.parametrize("reader", ["pdfium", "pypdf"])


@pytest.fixture(scope="module")
def slip(tmp_path_factory):
    return picture_of(tmp_path_factory.mktemp("slip"), [TERM])


@pytest.fixture(scope="module")
def cached(tmp_path_factory):
    return ReadOptions(page_cache=tmp_path_factory.mktemp("pages"))


@BOTH_READERS
@pytest.mark.parametrize("stamp", ["", "Envelope 5521-AB signed on 1 May"])
def test_scan_never_passes_as_an_empty_contract(tmp_path, slip, reader, stamp):
    path = write_pdf(tmp_path / "scan.pdf", scanned(slip, stamp))
    with pytest.raises(UnreadableError, match=r"^scan\.pdf is a scan.*without --no-ocr"):
        read(path, ReadOptions(reader, ocr=False))


@BOTH_READERS
def test_mixed_file_without_ocr_names_its_unread_pages_and_what_to_install(
    tmp_path, slip, reader, monkeypatch
):
    monkeypatch.setattr("clausebook.documents.document._ocr_is_installed", lambda: False)
    blank = scanned(Image.new("L", (200, 200), 240))
    path = write_pdf(tmp_path / "mixed.pdf", ["Terms."], scanned(slip), scanned(slip), blank)
    document = read(path, ReadOptions(reader))
    assert (document.text, document.pages, document.unread_pages) == ("Terms.", 4, (2, 3))
    assert f"pages 2-3. Install OCR with `{install_command('rapidocr')}`" in document.notes[0]
    assert reader_version(path, ReadOptions()).endswith("/pdfium/no-ocr")


@BOTH_READERS
def test_scanners_own_text_layer_is_used_and_marked_as_ocr(tmp_path, slip, reader):
    def page(canvas):
        scanned(slip)(canvas)
        canvas.drawString(20, 170, TERM, mode=3)

    document = read(write_pdf(tmp_path / "layer.pdf", page), ReadOptions(reader, ocr=False))
    assert (document.text, document.ocr_pages, document.unread_pages) == (TERM, (1,), ())


@needs_ocr
def test_only_the_scanned_page_is_recognised_and_only_once(tmp_path, slip, cached, monkeypatch):
    path = write_pdf(tmp_path / "mixed.pdf", ["Terms."], scanned(slip))
    reports = []
    document = read(path, cached, reports.append)
    assert (document.text, document.ocr_pages) == (f"Terms.\n\n{TERM}", (2,))
    assert reports == ["mixed.pdf: OCR of page 2 of 2"]
    monkeypatch.setattr(ocr, "_engine", lambda: pytest.fail("The page has a checkpoint."))
    assert read(path, cached) == document
    ((text, box),) = scanned_lines(path, 2, cached)
    assert (text, box) == (TERM, pytest.approx((0.07, 0.1, 0.53, 0.17), abs=0.03))
    assert scanned_lines(path, 1, cached) == []


@needs_ocr
def test_png_and_each_page_of_a_tiff_are_read(tmp_path, slip, cached):
    clear = Image.new("LA", slip.size)
    clear.putalpha(slip.point(lambda level: 255 - level))
    clear.save(tmp_path / "a.png")
    slip.save(tmp_path / "a.tif", save_all=True, append_images=[Image.new("L", slip.size, 255)])
    assert read(tmp_path / "a.png", cached).text == TERM
    document = read(tmp_path / "a.tif", cached)
    assert (document.text, document.pages, document.ocr_pages) == (TERM, 2, (1,))


@needs_ocr
def test_chinese_jpeg_is_read_though_it_lies_on_its_side(tmp_path, cached):
    picture = picture_of(tmp_path, ["本合同有效期为两年。"])
    if picture.getextrema()[0] > 128:
        pytest.skip("needs a Chinese font to draw the page")
    picture.rotate(270, expand=True).save(tmp_path / "a.jpg")
    assert read(tmp_path / "a.jpg", cached).text == "本合同有效期为两年。"
    ((_, box),) = scanned_lines(tmp_path / "a.jpg", 1, cached)
    assert box == pytest.approx((0.83, 0.07, 0.9, 0.49), abs=0.03)


@needs_ocr
def test_picture_without_words_is_refused(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "sky.png")
    with pytest.raises(UnreadableError, match="OCR found no words"):
        read(tmp_path / "sky.png")


@needs_ocr
def test_line_found_across_a_gutter_is_parted_there_and_nowhere_else(tmp_path):
    picture = picture_of(tmp_path, ["The fee is due in      Welsh law applies"])
    line = ocr._Piece("both", 1.0, [[45, 48], [560, 48], [560, 86], [45, 86]])
    assert [half.text for half in ocr._parted(line, 270, picture)] == [
        "The fee is due in",
        "Welsh law applies",
    ]
    assert ocr._parted(line, 190, picture) == [line]


def test_figure_after_a_whole_amount_is_a_mark_and_a_long_doubtful_line_is_kept_for_review():
    def piece(text, score, top, width):
        return ocr._Piece(text, score, [[0, top], [width, top], [width, top + 30], [0, top + 30]])

    pieces = [
        piece("$48,0001, or $1,250,000.50", 1, 0, 500),
        piece("te tat ot", 0.4, 50, 900),
        piece("~", 0.4, 99, 40),
    ]
    found = [(line.text, line.illegible) for line in ocr._lines(pieces, 0)]
    assert found == [("$48,000[1], or $1,250,000.50", False), ("te tat ot", True)]


CLAUSE = "The total price is $48,000 for each year."


def word_file(folder, picture):
    picture.save(saved := BytesIO(), "PNG")
    source = docx.Document()
    source.add_paragraph("Terms.")
    source.add_picture(saved, width=Pt(260))
    source.add_paragraph("Signed.")
    source.save(folder / "a.docx")
    return folder / "a.docx"


def test_word_picture_of_text_needs_review_without_ocr_and_another_picture_does_not(tmp_path):
    document = read(word_file(tmp_path, picture_of(tmp_path, [CLAUSE])), ReadOptions(ocr=False))
    assert (document.text, document.unread_pages) == ("Terms.\n\nSigned.", (1,))
    assert read(word_file(tmp_path, Image.radial_gradient("L")), ReadOptions(ocr=False)).notes == ()


@needs_ocr
def test_word_picture_of_text_is_read_in_its_place(tmp_path):
    document = read(word_file(tmp_path, picture_of(tmp_path, [CLAUSE])))
    assert document.text == f"Terms.\n\n{CLAUSE}\n\nSigned."
    assert [document.text[start:end] for start, end in document.ocr_spans] == [CLAUSE]


@needs_ocr
@BOTH_READERS
def test_values_typed_over_a_scan_keep_their_text_and_place(tmp_path, cached, reader):
    form = picture_of(tmp_path, ["It starts on _____________ in Leeds.", "", "Reference: ______________"])

    def page(canvas):
        scanned(form)(canvas)
        canvas.setFont("Courier", 9)
        canvas.drawString(82, 171, "1 May 2031")
        canvas.drawString(82, 143, "O0-Il1-0O")

    document = read(write_pdf(tmp_path / "a.pdf", page), replace(cached, pdf_reader=reader))
    assert document.text == "It starts on 1 May 2031 in Leeds.\n\nReference: O0-Il1-0O"


def shifted(folder):
    """A file that shows the clause, and whose character map gives each letter as the third after it."""
    lines = [CLAUSE, "Either party may terminate this agreement."]
    path = write_pdf(folder / "a.pdf", lambda canvas: draw(canvas, lines, 20, 170), pagesize=(260, 200))
    writer, mapping = PdfWriter(clone_from=path), DecodedStreamObject()
    mapping.set_data(
        b"1 begincodespacerange <00> <ff> endcodespacerange\n1 beginbfrange\n<41> <7a> <0044>\nendbfrange"
    )
    writer.pages[0]["/Resources"]["/Font"]["/F1"][NameObject("/ToUnicode")] = writer._add_object(mapping)
    writer.write(path)
    return path


@BOTH_READERS
def test_garbled_layer_never_passes_as_text(tmp_path, reader):
    with pytest.raises(UnreadableError, match=r"^a\.pdf has a garbled text layer.*without --no-ocr"):
        read(shifted(tmp_path), ReadOptions(reader, ocr=False))


@needs_ocr
@BOTH_READERS
def test_garbled_layer_gives_way_to_ocr(tmp_path, cached, reader):
    document = read(shifted(tmp_path), replace(cached, pdf_reader=reader))
    assert (document.text[: len(CLAUSE)], document.ocr_pages, document.unread_pages) == (CLAUSE, (1,), ())


@needs_ocr
def test_seal_and_watermark_cost_no_words_and_red_print_stays(tmp_path):
    lines = ["Supplier: Norwood Mills Limited", "Date: 1 May 2031", "", "", "", "", "", "", "", "Law: Wales"]
    picture = picture_of(tmp_path, lines)
    red = picture.copy()
    red.paste(255, (0, 300, *picture.size))  # The last line is red.
    picture = Image.merge("RGB", (red, picture, picture))
    marks = Image.new("RGB", picture.size, "white")
    for top in range(40, 500, 130):
        ImageDraw.Draw(marks).text((60, top), "COPY for Ada Okoro only", (185,) * 3, font_size=40)
    marks = marks.rotate(25, fillcolor="white")
    ImageDraw.Draw(marks).ellipse((150, 10, 320, 180), outline=(220, 40, 40), width=7)
    ImageDraw.Draw(marks).text((175, 55), "SEAL", (220, 40, 40), font_size=48)
    ImageChops.multiply(picture, marks).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png").text.split("\n\n") == [line for line in lines if line]
