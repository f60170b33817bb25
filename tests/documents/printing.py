"""Builds small PDF files and scans of fictional contracts."""

import pypdfium2
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

CHINESE = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(CHINESE))


def write_pdf(path, *pages, **settings):
    """Each page is a list of lines, or a function that draws on the canvas."""
    canvas = Canvas(str(path), **settings)
    for page in pages:
        canvas.setFont("Helvetica", 11)
        if callable(page):
            page(canvas)
        else:
            draw(canvas, page)
        canvas.showPage()
    canvas.save()
    return path


def draw(canvas, lines, x=72, y=740):
    for row, line in enumerate(lines):
        canvas.setFont(CHINESE if any(letter >= "\u2e80" for letter in line) else "Helvetica", 11)
        if line:
            canvas.drawString(x, y - 14 * row, line)


def wrapped(text, width=450):
    return simpleSplit(text, "Helvetica", 11, width)


def picture_of(folder, lines):
    """A scan of a slip of paper."""
    path = write_pdf(folder / "slip.pdf", lambda canvas: draw(canvas, lines, 20, 170), pagesize=(260, 200))
    with pypdfium2.PdfDocument(path) as pdf:
        return pdf[0].render(scale=2.5, grayscale=True).to_pil().copy()


def scanned(picture, stamp=""):
    def page(canvas):
        canvas.setPageSize((260, 200))
        canvas.drawImage(ImageReader(picture), 0, 0, 260, 200)
        if stamp:
            canvas.drawString(10, 5, stamp)

    return page
