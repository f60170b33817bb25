"""What a paragraph or a run inherits from its styles."""

from collections.abc import Iterator

from docx.enum.style import WD_STYLE_TYPE
from docx.exceptions import InvalidXmlError
from docx.oxml.styles import CT_Style, CT_Styles

from clausebook.documents.docx.package import Element, W, child, is_on, value

_LOOKS = {
    W + "vanish": "hidden",
    W + "strike": "struck",
    W + "dstrike": "struck twice",
    W + "caps": "capitals",
    W + "u": "underlined",
    W + "del": "deleted",
    W + "moveFrom": "deleted",
}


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
        """Whether a run is hidden, struck out, in capitals or underlined."""
        look = self._look_of(paragraph_style)
        if run_properties is None:
            return look
        for setting in run_properties:
            if setting.tag == W + "rStyle":
                look = look | self._look_of(setting.get(W + "val"))
            elif setting.tag in _LOOKS:
                look = look | {_LOOKS[setting.tag]: is_on(setting)}
        return look

    def _look_of(self, name: str | None) -> dict[str, bool]:
        if name not in self._looks:
            inherited = [child(style, "rPr") for style in self.chain(name)][::-1]
            self._looks[name] = {
                _LOOKS[setting.tag]: is_on(setting)
                for properties in inherited
                if properties is not None
                for setting in properties
                if setting.tag in _LOOKS
            }
        return self._looks[name]
