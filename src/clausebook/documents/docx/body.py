"""Walks a Word document's paragraphs and tables in reading order."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from docx.oxml.ns import qn
from docx.oxml.settings import CT_Settings

from clausebook.documents.document import (
    HIDDEN_NOTE,
    STRUCK_NOTE,
    Document,
    Progress,
    ReadOptions,
    is_white,
    paragraph,
    row,
)
from clausebook.documents.docx.inline import ALTERNATIVES, NUMBER_FIELD, REMOVED, Runs, as_prompt, is_prompt
from clausebook.documents.docx.numbering import Numbering
from clausebook.documents.docx.package import (
    Element,
    Package,
    R,
    Styles,
    W,
    child,
    children,
    value,
)
from clausebook.documents.docx.pictures import PICTURES, Pictures
from clausebook.errors import UnreadableError
from clausebook.text.numbers import written

_WRAPPERS = {W + "sdt", W + "sdtContent", W + "customXml", W + "ins", W + "moveTo"}
_PAGE_NUMBER = re.compile(r"(?i:page|of|[\d\W第页共])*+|[ivx]{1,5}")
_MAX_EMBEDDING = 3


def read_docx(path: Path, options: ReadOptions, progress: Progress) -> Document:
    return docx_document(path, path.name, options, progress)


def docx_document(
    source: Path | BytesIO, name: str, options: ReadOptions, progress: Progress, depth: int = 0
) -> Document:
    with ZipFile(source) as archive:
        package = Package(archive, name, options)
        body = child(package.xml(package.main), "body")
        if body is None:
            raise UnreadableError(f"{name} is a damaged Word file, without a body. Get a fresh copy.")
        story = _Story(package, options, progress, depth, _is_on_plain_paper(body))
        paragraphs, pictures = story.blocks(body), story.pictures
        if pictures.unread and not paragraphs:
            raise UnreadableError(f"{name} holds only pictures, with no text to read. {pictures.way_out}")
        text = "\n\n".join([*story.margins(body, "header"), *paragraphs, *story.margins(body, "footer")])
    notes = []
    if next(body.iter(W + "ins", W + "moveTo", *REMOVED), None) is not None:
        notes.append("It has pending tracked changes, and was read as if all were accepted.")
    if story.runs.met_struck_text:
        notes.append(STRUCK_NOTE)
    if story.runs.met_hidden_text:
        notes.append(HIDDEN_NOTE)
    if pictures.recognised:
        notes.append("OCR gave the text of its pictures, and may have misread it.")
    if pictures.unread:
        notes.append(f"Pictures that may show text were not read ({pictures.unread}). {pictures.way_out}")
    notes += (note for inner in story.embedded for note in inner.notes)
    unread = pictures.unread or any(inner.unread_pages for inner in story.embedded)
    return Document(
        text,
        notes=tuple(dict.fromkeys(notes)),
        unread_pages=(1,) if unread else (),
        ocr_spans=tuple(_spans(pictures.recognised, text)),
    )


def _is_on_plain_paper(body: Element) -> bool:
    """Whether the page has no colour, and no shape or picture lies behind the text."""
    background = child(body.getparent(), "background")
    if background is not None and not is_white(background.get(W + "color", "white")):
        return False
    return not any(anchor.get("behindDoc") in ("1", "true") for anchor in body.iter(qn("wp:anchor")))


def _spans(paragraphs: list[str], text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for words in paragraphs:
        if (start := text.find(words, end)) >= 0:
            yield start, (end := start + len(words))


class _Story:
    def __init__(
        self, package: Package, options: ReadOptions, progress: Progress, depth: int, plain_paper: bool
    ) -> None:
        self._package, self._options, self._progress, self._depth = package, options, progress, depth
        self._in_body = True
        self.pictures = Pictures(package, options, progress)
        self.embedded: list[Document] = []
        self._styles = Styles(package.related("styles"))
        self._numbering = Numbering(package.related("numbering"), self._styles)
        self._settings = package.related("settings")
        self._notes = {
            kind: {note.get(W + "id"): note for note in children(package.related(f"{kind}s"), kind)}
            for kind in ("footnote", "endnote")
        }
        self._note_counts = dict.fromkeys(self._notes, 0)
        self._cited: list[tuple[str, Element]] = []
        self.runs = Runs(self._styles, self._cite, plain_paper)

    def blocks(self, parent: Element) -> list[str]:
        found: list[str] = []
        carried: list[str] = []
        for node in _unwrapped(parent):
            if node.tag == W + "p":
                if not self._read_paragraph(node, carried):
                    continue
                found += self._close_paragraph(carried)
            elif node.tag == W + "tbl":
                found += self._close_paragraph(carried) + self._table(node)
            elif node.tag == W + "altChunk":
                found += self._close_paragraph(carried) + self._embedded(node)
        return found + self._close_paragraph(carried)

    def margins(self, body: Element, kind: str) -> list[str]:
        """Each paragraph of the headers or footers that Word shows, once, without page numbers."""
        parts: dict[str, None] = {}
        # A section has the headers of the one before it, but for those that it names.
        inherited: dict[str, str] = {}
        has_even = isinstance(self._settings, CT_Settings) and self._settings.evenAndOddHeaders_val
        for section in body.xpath(".//w:sectPr[not(parent::w:sectPrChange)]"):
            for reference in children(section, f"{kind}Reference"):
                if relation := self._package.relations.get(reference.get(R + "id")):
                    inherited[reference.get(W + "type", "default")] = relation[1]
            shown = {"first": section.titlePg_val, "even": has_even}
            parts |= {part: None for pages, part in inherited.items() if shown.get(pages, True)}
        roots = (root for root in map(self._package.xml, parts) if root is not None)
        self._in_body = False
        texts = dict.fromkeys(text for root in roots for text in self.blocks(root))
        return [text for text in texts if len(text) > 20 or not _PAGE_NUMBER.fullmatch(text)]

    def _read_paragraph(self, node: Element, carried: list[str]) -> bool:
        """Adds its text to `carried`. False if its mark is deleted or hidden, so that the next runs on."""
        properties = child(node, "pPr")
        style = self._styles.of_paragraph(properties)
        text = self.runs.text(node, style)
        if node.getparent().tag == W + "sdtContent" and is_prompt(node.getparent().getparent()):
            text = as_prompt(text)
        mark = self._styles.look(style, child(properties, "rPr"))
        ends = not (mark.get("deleted") or mark.get("hidden"))
        only_section_break = not text and child(properties, "sectPr") is not None
        if not carried and (text.strip() or ends) and not only_section_break:
            label = self._numbering.label(properties)
            carried.append(label if text.strip() or not (mark.get("struck") or label == "• ") else "")
        for instruction, result in self.runs.number_fields:
            number = self._numbering.field(instruction, properties)
            before, _, after = text.partition(NUMBER_FIELD)
            text = before + (result or number) + " " * after[:1].isalnum() + after
        if carried:
            carried.append(text)
        return ends

    def _close_paragraph(self, carried: list[str]) -> list[str]:
        """The paragraph, then the text boxes, pictures and notes that hang from it."""
        found = paragraph("".join(carried))
        carried.clear()
        attached, self.runs.attached = self.runs.attached, []
        cited, self._cited = self._cited, []
        for each in attached:
            if each.tag not in PICTURES:
                found += self.blocks(each)
            elif self._in_body:
                found += self.pictures.paragraphs(each)
        for label, note in cited:
            first, *rest = self.blocks(note) or [""]
            found += [f"{label} {first}".strip(), *rest]
        return found

    def _cite(self, kind: str, reference: Element) -> str:
        note = self._notes[kind].pop(reference.get(W + "id"), None)
        if note is None:
            return ""
        label = ""
        if reference.get(W + "customMarkFollows") not in ("1", "true"):
            self._note_counts[kind] += 1
            form = value(self._settings, f"{kind}Pr", "numFmt")
            usual = "decimal" if kind == "footnote" else "lowerRoman"
            label = f"[{written(self._note_counts[kind], form or usual)}]"
        self._cited.append((label, note))
        return label

    def _table(self, table: Element) -> list[str]:
        found = []
        for line in _unwrapped(table):
            if line.tag == W + "tr" and child(line, "trPr", "del") is None:
                found += row([self.blocks(cell) for cell in _unwrapped(line) if _is_shown(cell)])
        return found

    def _embedded(self, chunk: Element) -> list[str]:
        self.embedded.append(self._embedded_document(chunk))
        return paragraph(self.embedded[-1].text)

    def _embedded_document(self, chunk: Element) -> Document:
        """Document generators leave whole files inside, for Word to merge in when it opens them."""
        from clausebook.documents import mail
        from clausebook.documents.html import html_document
        from clausebook.documents.plain_text import decode

        name = self._package.name
        _, part = self._package.relations.get(chunk.get(R + "id"), ("", ""))
        data = self._package.data(part) or b""
        if data.startswith(b"PK") and self._depth < _MAX_EMBEDDING:
            return docx_document(BytesIO(data), name, self._options, self._progress, self._depth + 1)
        if part.lower().endswith((".mht", ".mhtml")) or data.lstrip()[:13].lower() == b"mime-version:":
            return mail.body_of(mail.parse(data), name)
        if part.lower().endswith((".htm", ".html", ".xhtml")):
            return html_document(decode(data, name), name)
        if part.lower().endswith(".txt"):
            return Document(decode(data, name))
        raise UnreadableError(
            f"{name} has another file embedded in its text. Open it in Word and save it again."
        )


def _unwrapped(parent: Element) -> Iterator[Element]:
    for node in parent:
        if node.tag in _WRAPPERS:
            yield from _unwrapped(node)
        elif node.tag == ALTERNATIVES and len(node):
            yield from _unwrapped(node[0])
        else:
            yield node


def _is_shown(cell: Element) -> bool:
    """A merged cell shows only the first of the cells that it covers."""
    properties = child(cell, "tcPr")
    merges = children(properties, "vMerge") + children(properties, "hMerge")
    covered = any(merge.get(W + "val") != "restart" for merge in merges)
    return cell.tag == W + "tc" and not covered and child(properties, "cellDel") is None
