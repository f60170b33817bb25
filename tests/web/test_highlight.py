import random

import pypdfium2 as pdfium
import pytest
from PIL import ImageStat

from clausebook.documents.document import ReadOptions
from clausebook.documents.page_view import PagedFile
from clausebook.facts import Span
from clausebook.web.highlight import Excerpt, marks, span_in_text, spans_on_page
from tests.export.archives import ROOT


def found(page, *excerpt):
    return [span.of(page) for span in spans_on_page(page, Excerpt(*excerpt))]


def test_quote_is_found_across_a_hyphen_with_the_signs_at_its_edges():
    page = "pay ($5,000) for termi\ufffenation.\r\nNext"
    assert found(page, "($5,000) for termination.") == ["($5,000) for termi\ufffenation."]


def test_quote_is_found_in_pieces_where_the_page_has_another_order():
    page = "1. The Supplier shall deliver  卖方应交货\r\nwithin ten days of an order.  十日内。"
    pieces = found(page, "The Supplier shall deliver within ten days of an order.")
    assert pieces == ["The Supplier shall deliver", "within ten days of an order"]


def test_a_few_common_words_are_no_highlight():
    assert (
        found("This Agreement is void.", "This Agreement renews for one year unless notice is given.") == []
    )


def test_blank_in_a_form_is_found_by_the_words_before_it():
    page = "Name: ______ Date: ________ Place"
    assert spans_on_page(page, Excerpt("________", "Name: ______ Date: ")) == [Span(19, 27)]


def test_words_that_ocr_spelt_otherwise_are_found_in_the_text():
    text = "Preamble. The term of this lease is five years from completion. End."
    assert "lease is five years" in span_in_text(text, Excerpt("term of this 1ease is five years from")).of(
        text
    )
    assert span_in_text(text, Excerpt("nothing like it stands anywhere here")) is None


def test_repeated_words_are_told_apart_by_their_surroundings():
    chance = random.Random(5)
    for _ in range(200):
        words = chance.choices(["thirty", "days", "甲方", "notice", "fee", "30", "shall", "乙方"], k=120)
        first = chance.randrange(110)
        start = len(" ".join([*words[:first], ""]))
        text = " ".join(words)
        span = Span(start, start + len(" ".join(words[first : first + chance.randint(1, 3)])))
        page = "".join(chance.choice(" \n") if each == " " else each for each in text)
        assert spans_on_page(page, Excerpt.of(text, span)) == [span]
        assert span_in_text(text, Excerpt.of(page, span)) == span


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_mark_covers_the_ink_on_a_page_that_is_turned_and_cropped(tmp_path, rotation):
    pdf = pdfium.PdfDocument(ROOT / "data" / "contracts" / "master-services-agreement.pdf")
    page = pdf[0]
    page.set_cropbox(40, 300, 580, 780)
    page.set_rotation(rotation)
    pdf.save(path := tmp_path / "turned.pdf")
    picture = pdfium.PdfDocument(path)[0].render().to_pil().convert("L")

    boxes = marks(PagedFile(path, "", True, ReadOptions()), 1, False, Excerpt("MASTER SERVICES AGREEMENT"))

    crops = [picture.crop([s * size for s, size in zip(box, picture.size * 2, strict=True)]) for box in boxes]
    assert crops
    assert sum(ImageStat.Stat(crop).mean[0] for crop in crops) / len(crops) < 205
