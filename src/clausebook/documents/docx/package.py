"""The XML parts and styles of a DOCX file, unpacked within limits, as python-docx's elements.

Its `Document` is not used: that unpacks every picture with no limit, and its `paragraph.text` drops tracked
insertions, content controls and numbering.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile

from docx.enum.style import WD_STYLE_TYPE
from docx.exceptions import InvalidXmlError
from docx.opc.constants import RELATIONSHIP_TARGET_MODE
from docx.opc.oxml import CT_Relationship
from docx.opc.oxml import element_class_lookup as opc_elements
from docx.opc.packuri import PackURI
from docx.oxml.parser import element_class_lookup as word_elements
from docx.oxml.styles import CT_Style, CT_Styles
from lxml import etree

from clausebook.documents.document import MEGABYTE, ReadOptions, is_white
from clausebook.errors import UnreadableError

Element: TypeAlias = Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
_MAX_NESTING = 256
"""libxml2's own limit on the depth of elements: about 80 tables, one inside another."""

_STRICT_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R[1:-1].encode(),
}


class Package:
    def __init__(self, archive: ZipFile, name: str, options: ReadOptions) -> None:
        self.name = name
        self._archive = archive
        self._parts = {info.filename.replace("\\", "/").lower(): info for info in archive.infolist()}
        self._limit_mb = options.max_unpacked_mb
        self._unpacked = 0
        self.main = next(
            (target for kind, target in self._relations("").values() if kind == "officeDocument"),
            "word/document.xml",
        )
        self.relations = self._relations(self.main)

    def data(self, part: str) -> bytes | None:
        info = self._parts.get(part.lower())
        if info is None:
            return None
        self._unpacked += info.file_size
        if self._unpacked > self._limit_mb * MEGABYTE:
            raise UnreadableError(
                f"{self.name} unpacks to more than the limit of {self._limit_mb} MB. Split it into parts."
            )
        with self._archive.open(info) as stream:
            return stream.read(info.file_size)

    def picture(self, part: str) -> bytes:
        """Empty if it is missing or too large. Pictures are unpacked one at a time, so each has the limit."""
        info = self._parts.get(part.lower())
        if info is None or info.file_size > self._limit_mb * MEGABYTE:
            return b""
        with self._archive.open(info) as stream:
            return stream.read(info.file_size)

    def xml(self, part: str, classes: Any = word_elements) -> Element | None:
        data = self.data(part)
        if data is None:
            return None
        for strict, usual in _STRICT_NAMESPACES.items():
            data = data.replace(strict, usual)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        parser.set_element_class_lookup(classes)
        try:
            root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            if "depth" in str(error):
                raise UnreadableError(
                    f"{self.name} is nested deeper than the limit of {_MAX_NESTING} levels. Save it as a PDF."
                ) from error
            raise
        if root.getroottree().docinfo.doctype:
            raise UnreadableError(f"{self.name} declares XML entities, as Word never does. Get a fresh copy.")
        return root

    def related(self, kind: str) -> Element | None:
        """The main part's styles, numbering, footnotes and so on."""
        return next((self.xml(target) for its, target in self.relations.values() if its == kind), None)

    def _relations(self, part: str) -> dict[str, tuple[str, str]]:
        source = PackURI(f"/{part}")
        listed = self.xml(source.rels_uri.membername, opc_elements)
        return {
            relation.rId: (
                (relation.reltype or "").rpartition("/")[2],
                PackURI.from_rel_ref(source.baseURI, unquote(relation.target_ref)).membername,
            )
            for relation in (() if listed is None else listed)
            if isinstance(relation, CT_Relationship)
            and relation.target_ref
            and relation.target_mode != RELATIONSHIP_TARGET_MODE.EXTERNAL
        }


def children(parent: Element | None, name: str) -> list[Element]:
    return [] if parent is None else list(parent.iterchildren(W + name))


def child(parent: Element | None, *names: str) -> Element | None:
    for name in names:
        parent = None if parent is None else next(parent.iterchildren(W + name), None)
    return parent


def value(parent: Element | None, *names: str) -> str | None:
    found = child(parent, *names)
    return None if found is None else found.get(W + "val")


def integer(text: str | None, default: int) -> int:
    try:
        return int(text or "")
    except ValueError:
        return default


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(W + "val") not in ("0", "false", "off", "none")


def is_shading(shade: Element) -> bool:
    fill = shade.get(W + "fill", "auto")
    return not (fill == "auto" or is_white(fill)) or shade.get(W + "val", "clear") not in ("clear", "nil")


def _is_white(colour: Element) -> bool:
    is_paper = colour.get(W + "themeColor") in ("background1", "light1") and not colour.get(W + "themeShade")
    return is_paper or is_white(colour.get(W + "val", ""))


def is_blacked_out(run: Element) -> bool:
    """Whether its own highlight or shading is of the colour of its letters, which is how Word users redact."""
    properties = child(run, "rPr")
    colour = (value(properties, "color") or "auto").lower()
    if value(properties, "highlight") == "black":
        return colour in ("auto", "000000")
    shade = child(properties, "shd")
    # Against dark shading, Word draws the automatic colour as white.
    return shade is not None and is_shading(shade) and colour == shade.get(W + "fill", "").lower() != "auto"


_SWITCHES = {
    W + "vanish": "hidden",
    W + "strike": "struck",
    W + "dstrike": "struck twice",
    W + "caps": "capitals",
    W + "u": "underlined",
    W + "del": "deleted",
    W + "moveFrom": "deleted",
}
_VALUES: dict[str, tuple[str, Callable[[Element], bool]]] = {
    W + "vertAlign": ("superscript", lambda setting: setting.get(W + "val") == "superscript"),
    W + "position": ("lifted", lambda setting: integer(setting.get(W + "val"), 0) >= 4),
    W + "sz": ("minute", lambda setting: integer(setting.get(W + "val"), 20) <= 3),
    W + "color": ("white", _is_white),
    W14 + "textFill": ("unfilled", lambda setting: setting.find(W14 + "noFill") is not None),
    W14 + "textOutline": ("outlined", lambda setting: setting.find(W14 + "noFill") is None),
    W + "highlight": ("highlighted", lambda setting: setting.get(W + "val") not in ("none", "white")),
    W + "shd": ("shaded", is_shading),
}
_LOOKS = {tag: (name, is_on) for tag, name in _SWITCHES.items()} | _VALUES


class Styles:
    def __init__(self, part: Element | None) -> None:
        styles: list[CT_Style] = part.style_lst if isinstance(part, CT_Styles) else []
        self._by_id = {style.styleId: style for style in styles}
        try:
            default = part.default_for(WD_STYLE_TYPE.PARAGRAPH) if styles and part is not None else None
        except (InvalidXmlError, ValueError):
            default = None  # Word overlooks an odd attribute on a style, and so do we.
        self._default: str | None = None if default is None else default.styleId
        self._looks: dict[str | None, dict[str, bool]] = {}

    def of_paragraph(self, properties: Element | None) -> str | None:
        return value(properties, "pStyle") or self._default

    def chain(self, name: str | None) -> Iterator[Element]:
        """A style, then those that it is based on."""
        seen = set()
        while name in self._by_id and name not in seen:
            seen.add(name)
            yield self._by_id[name]
            name = value(self._by_id[name], "basedOn")

    def look(self, paragraph_style: str | None, run_properties: Element | None) -> dict[str, bool]:
        """Whether a run is hidden, struck out, white, raised, in capitals, underlined and so on."""
        look = self._look_of(paragraph_style)
        if run_properties is None:
            return look
        for setting in run_properties:
            if setting.tag == W + "rStyle":
                look = look | self._look_of(setting.get(W + "val"))
            elif setting.tag in _LOOKS:
                name, holds = _LOOKS[setting.tag]
                look = look | {name: holds(setting)}
        return look

    def is_on_paper(self, run: Element) -> bool:
        """Whether no shading or shape is behind a run, against which white letters would show."""
        for block in run.iterancestors(W + "p", W + "tc", W + "tbl", W + "txbxContent"):
            if block.tag == W + "txbxContent":
                return False
            properties = child(block, block.tag.removeprefix(W) + "Pr")
            name = value(properties, "tblStyle") or value(properties, "pStyle")
            sources = [*self.chain(name), *([] if properties is None else [properties])]
            if any(is_shading(shade) for source in sources for shade in source.iter(W + "shd")):
                return False
        return True

    def _look_of(self, name: str | None) -> dict[str, bool]:
        if name not in self._looks:
            inherited = [child(style, "rPr") for style in self.chain(name)][::-1]
            self._looks[name] = {
                _LOOKS[setting.tag][0]: _LOOKS[setting.tag][1](setting)
                for properties in inherited
                if properties is not None
                for setting in properties
                if setting.tag in _LOOKS
            }
        return self._looks[name]
