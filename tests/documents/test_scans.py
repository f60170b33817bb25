from importlib.util import find_spec

import pytest
from PIL import Image

from clausebook.documents import ocr
from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read, reader_version
from clausebook.errors import UnreadableError
from tests.documents.printing import picture_of, scanned, write_pdf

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
    assert "pages 2-3. Install OCR with `pip install 'clausebook[ocr]'`" in document.notes[0]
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
def test_chinese_jpeg_is_read_though_it_lies_on_its_side(tmp_path):
    picture = picture_of(tmp_path, ["本合同有效期为两年。"])
    if picture.getextrema()[0] > 128:
        pytest.skip("needs a Chinese font to draw the page")
    picture.rotate(270, expand=True).save(tmp_path / "a.jpg")
    assert read(tmp_path / "a.jpg").text == "本合同有效期为两年。"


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
