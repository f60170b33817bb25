"""What people type onto a PDF: the values of form fields, and text annotations."""

from typing import Any

from pypdf import PageObject

from clausebook.documents.encoding import decode
from clausebook.documents.layout.lines import Line
from clausebook.documents.pdf.geometry import upright

_NOT_SHOWN = 0b100010  # The Hidden and NoView flags.
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_LINE_HEIGHT = 14.0


def typed_lines(page: PageObject) -> list[Line]:
    """Sticky notes and highlights are comments on the contract, and are left out."""
    lines = []
    for reference in page.annotations or ():
        annotation = reference.get_object()
        if not isinstance(annotation, dict) or int(_inherited(annotation, "/F") or 0) & _NOT_SHOWN:
            continue
        corners = [float(corner.get_object()) for corner in _inherited(annotation, "/Rect") or ()]
        text = " ".join(_shown(annotation).split())
        if text and len(corners) == 4:
            (x0, x1), (y0, y1) = sorted(corners[0::2]), sorted(corners[1::2])
            left, top, right, bottom = upright(x0, y0, x1, y1, page.rotation % 360)
            if bottom - top > 2.5 * _LINE_HEIGHT:
                bottom = top + _LINE_HEIGHT  # Text starts at the top of a tall box.
            lines.append(Line(text, left, top, right, bottom))
    return lines


def _shown(annotation: dict[str, Any]) -> str:
    if annotation.get("/Subtype") == "/FreeText":
        return _text(_inherited(annotation, "/Contents"))
    if annotation.get("/Subtype") != "/Widget":
        return ""
    kind, value = _inherited(annotation, "/FT"), _inherited(annotation, "/V")
    flags = int(_inherited(annotation, "/Ff") or 0)
    if kind == "/Btn" and not flags & _PUSH_BUTTON:
        return "☐" if (_inherited(annotation, "/AS") or value) in (None, "/Off", "") else "☒"
    if kind == "/Ch":
        choices = (choice.get_object() for choice in _inherited(annotation, "/Opt") or ())
        names = {_text(pair[0]): _text(pair[-1]) for pair in choices if isinstance(pair, list) and pair}
        chosen = map(_text, value if isinstance(value, list) else [value])
        return ", ".join(names.get(choice, choice) for choice in chosen)
    return _text(value) if kind == "/Tx" and not flags & _PASSWORD else ""


def _inherited(field: Any, key: str) -> Any:
    for _ in range(32):
        if not isinstance(field, dict):
            break
        if key in field:
            return field[key].get_object() or None
        field = field["/Parent"].get_object() if "/Parent" in field else None
    return None


def _text(value: Any) -> str:
    value = value.get_object() if hasattr(value, "get_object") else value
    if hasattr(value, "get_data"):
        value = value.get_data()
    if isinstance(value, bytes):
        return decode(value)
    return value if isinstance(value, str) else ""
