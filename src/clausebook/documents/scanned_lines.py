"""Where the lines that OCR has read lie on their page, so that a quote can be marked on a scan."""

from pathlib import Path

from PIL import Image

from clausebook.documents import ocr
from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import format_name, refusing
from clausebook.documents.images import on_paper
from clausebook.documents.layout.lines import Box
from clausebook.documents.pdf import pdfium


def scanned_lines(path: Path, number: int, options: ReadOptions) -> list[tuple[str, Box]]:
    """Each line of a page of a PDF or an image file, with its box in shares of the page as it is shown.

    They come from the page's checkpoint, so a page that has not been through OCR has none.
    """
    if not (options.uses_ocr and options.page_cache):
        return []
    with refusing(path.name):
        if format_name(path) != "PDF":
            with Image.open(path) as image:
                image.seek(number - 1)
                return ocr.stored_lines(on_paper(image), options.page_cache)
        with pdfium.opened(path, options) as pdf:
            pages = pdfium.pages(pdf, path, options, skipped=number - 1)
            page = next(pages, None)
            picture = page.picture(True) if page and page.picture else None
            pages.close()
        return ocr.stored_lines(picture, options.page_cache) if picture else []
