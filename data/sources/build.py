"""Builds data/contracts/ from the texts beside this file: python data/sources/build.py

In a source, `# ` starts the title, `## ` a heading and `| ` a table row. A blank line ends a block.
`{{...}}` marks an obligation of party B for the tests, and is not printed.
The same sources, libraries and font give the same bytes.
"""

import argparse
import io
import re
import zipfile
from datetime import datetime
from pathlib import Path
from xml.sax.saxutils import escape

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from reportlab.lib import colors, pagesizes
from reportlab.lib.enums import TA_CENTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Table

SOURCES = Path(__file__).parent
DEBIAN_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
NOTICES = {False: "Fictional sample. All names are invented.", True: "虚构示例，所有名称均为虚构。"}
ITEM = re.compile(r"\([a-z]\) |（\d）")
MARGIN = 80


def blocks_of(source: Path) -> list[str]:
    return re.sub(r"\{\{|\}\}", "", source.read_text(encoding="utf-8")).strip().split("\n\n")


def rows_of(block: str) -> list[list[str]]:
    return [line.removeprefix("| ").split(" | ") for line in block.splitlines()]


def build_pdf(blocks: list[str], chinese: bool) -> bytes:
    regular, bold = ("CJK", "CJK") if chinese else ("Times-Roman", "Times-Bold")
    size = pagesizes.A4 if chinese else pagesizes.LETTER
    wrap = "CJK" if chinese else None
    body = ParagraphStyle("body", fontName=regular, fontSize=12, leading=18, spaceAfter=9, wordWrap=wrap)
    title = ParagraphStyle("title", body, fontName=bold, fontSize=16, alignment=TA_CENTER, spaceAfter=22)
    heading = ParagraphStyle("heading", body, fontName=bold, spaceBefore=10, keepWithNext=True)
    item = ParagraphStyle("item", body, leftIndent=28)

    def flowable(block: str) -> Flowable:
        if block.startswith("| "):
            rows = rows_of(block)
            style = [
                ("FONT", (0, 0), (-1, -1), regular, 9.5 if chinese else 10.5),
                ("FONT", (0, 0), (-1, 0), bold, 9.5 if chinese else 10.5),
                ("GRID", (0, 0), (-1, -1), 0.4, colors.grey),
                ("NOSPLIT", (0, 0), (-1, -1)),
            ]
            width = (size[0] - 2 * MARGIN - 12) / len(rows[0])
            return Table(rows, width, 22, style=style, spaceBefore=6, spaceAfter=14)
        if block.startswith("#"):
            return Paragraph(escape(block.lstrip("# ")), heading if block.startswith("##") else title)
        return Paragraph(escape(block), item if ITEM.match(block) else body)

    def footer(canvas: Canvas, _: SimpleDocTemplate) -> None:
        canvas.setFont(regular, 8)
        canvas.setFillColor(colors.grey)
        canvas.drawCentredString(size[0] / 2, 46, NOTICES[chinese])
        canvas.drawCentredString(size[0] / 2, 34, str(canvas.getPageNumber()))

    output = io.BytesIO()
    SimpleDocTemplate(
        output,
        pagesize=size,
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        title=blocks[0].lstrip("# "),
        author="Clausebook",
        subject=NOTICES[chinese],
        invariant=True,
    ).build([flowable(block) for block in blocks], onFirstPage=footer, onLaterPages=footer)
    return output.getvalue()


def build_docx(blocks: list[str], chinese: bool) -> bytes:
    document = docx.Document()
    for name, points in (("Normal", 11), ("Title", 16), ("Heading 1", 12), ("Footer", 8)):
        style = document.styles[name]
        style.element.get_or_add_rPr().get_or_add_rFonts().attrib.clear()
        style.font.name, style.font.size, style.font.color.rgb = (
            "Times New Roman",
            Pt(points),
            RGBColor(0, 0, 0),
        )
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun")
    for block in blocks:
        if block.startswith("| "):
            rows = rows_of(block)
            table = document.add_table(len(rows), len(rows[0]), "Table Grid")
            for index, row in enumerate(rows):
                for cell, words in zip(table.rows[index].cells, row, strict=True):
                    cell.paragraphs[0].add_run(words).bold = index == 0
            document.add_paragraph()
        elif block.startswith("## "):
            document.add_heading(block[3:], 1)
        elif block.startswith("# "):
            document.add_heading(block[2:], 0).alignment = WD_ALIGN_PARAGRAPH.CENTER
        else:
            document.add_paragraph(block).paragraph_format.left_indent = Pt(28 if ITEM.match(block) else 0)
    footer = document.sections[0].footer.paragraphs[0]
    footer.text, footer.alignment = NOTICES[chinese], WD_ALIGN_PARAGRAPH.CENTER
    about = document.core_properties
    about.title, about.author, about.comments = blocks[0][2:], "Clausebook", NOTICES[chinese]
    about.created = about.modified = datetime(2026, 1, 1)
    output = io.BytesIO()
    document.save(output)
    return without_timestamps(output)


def without_timestamps(archive: io.BytesIO) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(output, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return output.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the sample contracts.")
    parser.add_argument("--font", type=Path, default=DEBIAN_FONT, help="WenQuanYi Micro Hei")
    parser.add_argument("--output", type=Path, default=SOURCES.parent / "contracts")
    options = parser.parse_args()
    if not options.font.is_file():
        parser.error(f"{options.font} is missing. Install fonts-wqy-microhei, or give --font.")
    pdfmetrics.registerFont(TTFont("CJK", str(options.font)))
    options.output.mkdir(parents=True, exist_ok=True)
    for source in sorted(SOURCES.glob("*.txt")):
        build = build_pdf if source.stem.endswith(".pdf") else build_docx
        (options.output / source.stem).write_bytes(build(blocks_of(source), "-zh." in source.name))


if __name__ == "__main__":
    main()
