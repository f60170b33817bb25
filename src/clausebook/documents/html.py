"""Reads HTML as a browser shows it, and Markdown by way of HTML."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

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
from clausebook.documents.plain_text import decode
from clausebook.documents.raised_marks import raised
from clausebook.errors import UnreadableError
from clausebook.text.normalise import BLANK, HAN
from clausebook.text.numbers import written

_BODY_END = re.compile(r"</(?:body|html)\s{0,9}>", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n]+")
_CHINESE_WRAP = re.compile(r"(?<=[\u3001-\u9fff\uff00-\uff60])\n[ \t]*+(?=[\u3001-\u9fff\uff00-\uff60])")
_HIDDEN = re.compile(r"display:none|visibility:hidden|mso-hide:all|mso-element:comment")
_INVISIBLE = re.compile(
    r"(?:^|;)(?:opacity:0(?:\.0+)?|color:transparent|(?:left|text-indent):-\d{4,}\w*)(?:[;!]|$)"
)
_MINUTE = re.compile(r"(?:^|;)font-size:(?:0\w*|[01](?:\.\d+)?p[tx])(?:[;!]|$)")
_COLOUR = re.compile(r"(?:^|;)color:([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?: ?([^;!}]+)", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align:(?:super|\d)|mso-text-raise:\d")
_UNSEEN = {"title", "script", "style", "template", "noscript", "rt", "button", "datalist"}
_BLOCKS = {
    "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote",
    "table", "caption", "section", "article", "header", "footer", "main", "aside", "nav", "address", "center",
    "hr", "form", "fieldset", "legend", "figure", "figcaption", "details", "summary",
}  # fmt: skip
_LIST_FORMS = {
    "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman",
    "lower-alpha": "lowerLetter", "upper-alpha": "upperLetter", "lower-latin": "lowerLetter",
    "upper-latin": "upperLetter", "lower-roman": "lowerRoman", "upper-roman": "upperRoman",
    "cjk-ideographic": "chineseCounting", "simp-chinese-informal": "chineseCounting", "none": "none",
}  # fmt: skip
_LIST_STYLE = re.compile(r"list-style(?:-type)?:([a-z-]+)")
_MAX_NESTING = 256


def read_html(path: Path, _options: ReadOptions, _progress: Progress) -> Document:
    return html_document(decode(path.read_bytes(), path.name), path.name)


def read_markdown(path: Path, _options: ReadOptions, _progress: Progress) -> Document:
    from markdown_it import MarkdownIt

    source = decode(path.read_bytes(), path.name)
    # A line to write on is no emphasis or rule, and "<Party Name>" is no tag.
    source = re.sub(r"_{3,}", lambda blank: r"\_" * len(blank[0]), source)
    source = re.sub(f"<(?=[A-Z][a-z]|[{HAN}])", "&lt;", source)
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    tokens = parser.parse(source)
    lines = source.split("\n")
    widest = min(100, max(map(len, lines)))
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            # People cite the number that was typed, unless every item is typed "1.".
            if token.info != "1":
                token.attrSet("value", token.info)
        elif token.type == "inline":
            breaks = [each for each in token.children or () if each.type in ("softbreak", "hardbreak")]
            for each, line in zip(breaks, token.content.split("\n"), strict=False):
                if len(line) < min(45, 0.6 * widest) or line.endswith(("。", "：", "；")):
                    each.type = "hardbreak"
    return html_document(parser.renderer.render(tokens, parser.options, {}), path.name)


def html_document(source: str, name: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # libxml2 drops what follows the end of the body, and browsers do not.
    root = etree.fromstring(_BODY_END.sub("", source).encode(errors="ignore") or b"<p>", parser)
    page = _Page(name, plain_paper=root is None or not _may_set_a_background(root))
    text = "\n\n".join(page.blocks(root, 0)) if root is not None else ""
    return Document(text, notes=(STRUCK_NOTE,) * page.met_struck_text + (HIDDEN_NOTE,) * page.met_hidden_text)


def _may_set_a_background(root: Any) -> bool:
    """Style sheets are not applied, so with such a one, white text may well show."""
    sheets = "".join(sheet.text or "" for sheet in root.iter("style"))
    linked = any("stylesheet" in link.get("rel", "") for link in root.iter("link"))
    return linked or not all(is_white(colour.strip()) for colour in _BACKGROUND.findall(sheets))


def _style(element: Any) -> str:
    return str(element.get("style", "")).lower().replace(" ", "")


def _is_on_paper(element: Any) -> bool:
    for each in (element, *element.iterancestors()):
        colours = [
            *_BACKGROUND.findall(_style(each)),
            *filter(None, map(each.get, ("bgcolor", "background"))),
        ]
        if stated := [colour for colour in colours if colour not in ("transparent", "none")]:
            return all(map(is_white, stated))
    return True


class _Page:
    def __init__(self, name: str, plain_paper: bool) -> None:
        self._name, self._plain_paper = name, plain_paper
        self._white = self._minute = False
        self._found: list[str] = []
        self._words: list[str] = []
        self._label = ""
        self._counts: dict[Any, int] = {}
        self.met_struck_text = self.met_hidden_text = False

    def blocks(self, element: Any, depth: int) -> list[str]:
        self._close()
        outer, self._found = self._found, []
        self._element(element, depth, verbatim=False)
        self._close()
        inner, self._found = self._found, outer
        return inner

    def _element(self, element: Any, depth: int, verbatim: bool) -> None:
        if depth > _MAX_NESTING:
            raise UnreadableError(
                f"{self._name} is nested deeper than the limit of {_MAX_NESTING} levels. Print it to PDF."
            )
        tag, style = element.tag, _style(element)
        if tag in _UNSEEN or element.get("hidden") is not None or _HIDDEN.search(style):
            return
        if style and _INVISIBLE.search(style):
            self.met_hidden_text |= any(map(str.isalnum, "".join(element.itertext())))
            return
        outer = self._white, self._minute
        if colour := next(iter(_COLOUR.findall(style)), None) or element.get("color"):
            self._white = self._plain_paper and is_white(colour)
        if "font-size:" in style:
            self._minute = _MINUTE.search(style) is not None
        self._content(element, style, depth, verbatim)
        self._white, self._minute = outer

    def _content(self, element: Any, style: str, depth: int, verbatim: bool) -> None:
        tag = element.tag
        if tag in ("del", "s", "strike") or "line-through" in style:
            self.met_struck_text = True
        elif tag == "br":
            self._words.append("\n")
        elif tag in ("input", "select"):
            self._words.append(_entered(element))
        elif tag == "tr":
            cells = [self.blocks(cell, depth + 1) for cell in element]
            self._found += row(cells)
        else:
            if tag in _BLOCKS:
                self._close()
            if tag == "li":
                self._label += self._number(element)
            verbatim = verbatim or tag == "pre"
            unseen, before = self._minute or (self._white and _is_on_paper(element)), len(self._words)
            self._add(element.text, verbatim, unseen)
            for inner in element:
                self._element(inner, depth + 1, verbatim)
                self._add(inner.tail, verbatim, unseen)
            if tag == "sup" or _RAISED.search(style):
                self._words[before:] = [raised("".join(self._words[before:]))]
            if tag in _BLOCKS:
                self._close()
            if tag == "li":
                self._label = ""

    def _add(self, text: str | None, verbatim: bool, unseen: bool) -> None:
        if text and unseen:
            self.met_hidden_text |= any(map(str.isalnum, text))
            self._words.append(" ")
        elif text:
            self._words.append(text if verbatim else _SPACE.sub(" ", _CHINESE_WRAP.sub("", text)))

    def _close(self) -> None:
        text = "".join(self._words)
        self._words.clear()
        if text.strip():
            self._found += paragraph(self._label + text.lstrip())
            self._label = ""

    def _number(self, item: Any) -> str:
        parent = item.getparent()
        if parent.tag != "ol":
            return "• "
        following = self._counts.get(parent) or _integer(parent.get("start"), 1)
        number = _integer(item.get("value"), following)
        self._counts[parent] = number + 1
        styled = _LIST_STYLE.search(parent.get("style", "").replace(" ", ""))
        label = written(number, _LIST_FORMS.get(styled[1] if styled else parent.get("type"), "decimal"))
        return f"{label}. " if label else ""


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def _entered(control: Any) -> str:
    if control.tag == "select":
        options = list(control.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None] or options[:1]
        return ", ".join(option.text or "" for option in chosen)
    kind = control.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if control.get("checked") is None else "☒"
    if kind in ("hidden", "password", "submit", "reset", "button", "image", "file"):
        return ""
    return control.get("value") or BLANK
