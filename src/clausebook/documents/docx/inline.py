"""The words of one paragraph: its runs, fields, controls and marks."""

import re
from collections.abc import Callable
from itertools import groupby

from clausebook.documents.document import BLACKED_OUT
from clausebook.documents.docx.package import (
    W14,
    Element,
    Styles,
    W,
    child,
    children,
    integer,
    is_blacked_out,
    is_on,
    value,
)
from clausebook.documents.docx.pictures import PICTURES
from clausebook.documents.raised_marks import raised
from clausebook.text.normalise import BLANK

ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
REMOVED = (W + "del", W + "moveFrom")
NUMBER_FIELD = "\ufff9"
"""Stands for a field that Word numbers as it draws the page, and so keeps no result of."""
_NUMBER_FIELDS = ("LISTNUM", "AUTONUM")
_CHARACTERS = {
    W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-",
}  # fmt: skip
_NOT_TEXT = {W + "pPr", W + "rPr", W + "sdtPr", W + "sdtEndPr", W + "rt", *REMOVED}
_NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}


class Runs:
    """Reads paragraphs in turn: a field may open in one and close in another."""

    def __init__(self, styles: Styles, cite: Callable[[str, Element], str], plain_paper: bool) -> None:
        self._styles, self._cite, self._plain_paper = styles, cite, plain_paper
        self._in_instruction: list[bool] = []
        self._fields: list[tuple[str, int]] = []
        """Each open field's instruction, and how many pieces there were before it."""
        self._pieces: list[tuple[str, str]] = []
        """Text, and whether it is "underlined", "raised", or "lifted" with its whole line."""
        self._style: str | None = None
        self.attached: list[Element] = []
        """Text boxes and pictures."""
        self.number_fields: list[tuple[str, str]] = []
        """The instruction of each `NUMBER_FIELD` in the last paragraph, and its result if one was saved."""
        self.met_struck_text = self.met_hidden_text = False

    def text(self, paragraph: Element, style: str | None) -> str:
        self._pieces, self._style, self.number_fields = [], style, []
        self._walk(paragraph, {})
        text = "".join(
            _shown("".join(text for text, _ in group), manner)
            for manner, group in groupby(self._pieces, key=lambda piece: piece[1])
        )
        return text.replace("\t", " ")

    def _walk(self, parent: Element, look: dict[str, bool]) -> None:
        for node in parent:
            tag = node.tag
            if tag == W + "r":
                self._run(node)
            elif tag == W + "t" or tag.endswith("/math}t"):
                self._add((node.text or "").replace("\n", " "), look)
            elif tag in _NOT_TEXT:
                continue
            elif tag in _CHARACTERS:
                self._add(_CHARACTERS[tag], look)
            elif tag == W + "fldChar":
                self._field(node, look)
            elif tag == W + "instrText":
                if self._fields:
                    self._fields[-1] = self._fields[-1][0] + (node.text or ""), self._fields[-1][1]
            elif tag == W + "fldSimple":
                before = len(self._pieces)
                self._walk(node, look)
                self._close_field(node.get(W + "instr", ""), before)
            elif tag == W + "sym":
                self._add(_symbol(node), {})
            elif tag in _NOTES:
                self._add(self._cite(_NOTES[tag], node), {})
            elif tag == W + "sdt":
                self._control(node, look)
            elif tag == W + "txbxContent" or tag in PICTURES:
                self.attached.append(node)
            elif tag == ALTERNATIVES:
                # Each alternative holds the same text.
                self._walk(node[:1], look)
            else:
                self._walk(node, look)

    def _run(self, run: Element) -> None:
        look = self._styles.look(self._style, run[0] if len(run) and run[0].tag == W + "rPr" else None)
        struck = look.get("struck") or look.get("struck twice")
        hidden = look.get("hidden") or self._is_invisible(run, look)
        if not (struck or hidden or look.get("deleted")):
            before = len(self._pieces)
            self._walk(run, look)
            if (look.get("highlighted") or look.get("shaded")) and is_blacked_out(run):
                self._pieces[before:] = [
                    (re.sub(r"\S", BLACKED_OUT, text), "") for text, _ in self._pieces[before:]
                ]
                self.met_hidden_text = True
            return
        words = "".join(each.text or "" for each in children(run, "t"))
        self.met_struck_text |= bool(struck and words.strip())
        self.met_hidden_text |= bool(hidden) and any(map(str.isalnum, words))
        before = len(self._pieces)
        for mark in children(run, "fldChar"):
            self._field(mark, look)
        del self._pieces[before:]
        if hidden and not look.get("hidden"):
            self._add(" ", look)  # Unlike hidden text, it takes up room.

    def _is_invisible(self, run: Element, look: dict[str, bool]) -> bool:
        on_colour = look.get("shaded") or look.get("highlighted") or not self._plain_paper
        unseen = look.get("minute") or (look.get("white") and not on_colour and self._styles.is_on_paper(run))
        unseen = unseen or (look.get("unfilled") and not look.get("outlined"))
        return bool(unseen and children(run, "t"))

    def _add(self, text: str, look: dict[str, bool]) -> None:
        if text and not any(self._in_instruction):
            is_raised = look.get("superscript") or (look.get("lifted") and self._follows_lower_text())
            manner = (
                "raised"
                if is_raised
                else "underlined"
                if look.get("underlined")
                else "lifted" * look.get("lifted", False)
            )
            self._pieces.append((text.upper() if look.get("capitals") else text, manner))

    def _follows_lower_text(self) -> bool:
        return (
            bool(self._pieces) and self._pieces[-1][1] != "lifted" and not self._pieces[-1][0][-1:].isspace()
        )

    def _field(self, mark: Element, look: dict[str, bool]) -> None:
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._add(_form_field(child(mark, "ffData")), {})
            self._in_instruction.append(True)
            self._fields.append(("", len(self._pieces)))
        elif self._in_instruction and kind == "separate":
            self._in_instruction[-1] = False
        elif self._in_instruction:
            self._in_instruction.pop()
            self._close_field(*self._fields.pop(), shows=not look.get("white"))

    def _close_field(self, instruction: str, before: int, shows: bool = True) -> None:
        if instruction.strip().upper().startswith(_NUMBER_FIELDS) and not any(self._in_instruction):
            result = "".join(text for text, _ in self._pieces[before:])
            self._pieces[before:] = [(NUMBER_FIELD, "")]
            self.number_fields.append((instruction, result.strip() if shows else " "))

    def _control(self, control: Element, look: dict[str, bool]) -> None:
        checked = control.find(f"{W}sdtPr/{W14}checkbox/{W14}checked")
        before = len(self._pieces)
        self._walk(control, look)
        shown = "".join(text for text, _ in self._pieces[before:])
        if checked is not None and shown:
            self._pieces[before:] = [("☒" if checked.get(W14 + "val") in ("1", "true") else "☐", "")]
        elif is_prompt(control):
            self._pieces[before:] = [(as_prompt(shown), "")]


def is_prompt(control: Element) -> bool:
    return is_on(child(control, "sdtPr", "showingPlcHdr"))


def as_prompt(text: str) -> str:
    """Brackets keep the grey "Enter a date" of an unfilled control from passing as a value."""
    return text if not text.strip() or text.lstrip().startswith(("[", "【", "_")) else f"[{text.strip()}]"


def _shown(text: str, manner: str) -> str:
    if manner == "raised":
        return raised(text)
    return BLANK if manner == "underlined" and _is_gap(text) else text


def _is_gap(text: str) -> bool:
    """A line to write on is often underlined space."""
    return text.isspace() and (len(text) > 2 or "\t" in text or "\u3000" in text) and "\n" not in text


def _form_field(data: Element | None) -> str:
    if (box := child(data, "checkBox")) is not None:
        state = child(box, "checked")
        return "☒" if is_on(child(box, "default") if state is None else state) else "☐"
    menu = child(data, "ddList")
    entries = [entry.get(W + "val", "") for entry in children(menu, "listEntry")]
    chosen = integer(value(menu, "result") or value(menu, "default"), 0)
    return entries[chosen] if 0 <= chosen < len(entries) else ""


def _symbol(symbol: Element) -> str:
    code = int(symbol.get(W + "char", "20"), 16)
    font = symbol.get(W + "font", "")
    if font == "Symbol":
        signs = {
            0xA3: "≤",
            0xB3: "≥",
            0xB4: "×",
            0xB7: "•",
            0xB0: "°",
            0xB1: "±",
            0xD2: "®",
            0xD3: "©",
            0xD4: "™",
        }
        signs |= {0xE2: "®", 0xE3: "©", 0xE4: "™", 0x2D: "-", 0x6D: "µ"}
        return signs.get(code & 0xFF, chr(code & 0xFF) if code & 0xFF < 0x40 else "")
    return chr(code | 0xF000) if font.startswith("Wingdings") else chr(code)
