"""The numbers and letters that open a clause, and the citation that a run of them adds up to."""

import re
from dataclasses import dataclass

from clausebook.text.normalise import HAN
from clausebook.text.numbers import HAN_ONE_TO_TEN, written

_COUNT = rf"[零〇{HAN_ONE_TO_TEN}百千\d]{{1,8}}"
_DECIMAL = r"[1-9]\d?\d?(?:\.\d\d?){1,5}"
_ITEM = r"\d\d?|[a-z]|(?:aa|bb|cc|dd|ee|ff|gg|hh)|[ivx]{2,6}|[A-Z]|[IVX]{2,6}"
_UNIT = r"(?:%|(?:percent|per cent|million|billion|times)\b|[万亿元倍米吨]|个月|平方)"
_OPENS = rf"(?=[ \t]*+(?:\n|$|[\[\"“‘'(A-Z{HAN}]))"
_MARKER = re.compile(
    rf"""
      (?P<article>第[ ]?{_COUNT}[ ]?条)(?![第的和至或]|规定|约定|所)
    | (?P<chapter>第[ ]?{_COUNT}[ ]?(?:章|节|部分))
    | (?i:section|clause|article|§)\s{{0,3}}(?P<named>{_DECIMAL}|\d{{1,3}}|[IVXL]{{1,7}})\b
        (?!\.?\d|[ ]?\([A-Z][a-z])(?:[ ]{{0,3}}[.:–—-])?{_OPENS}
    | (?P<decimal>{_DECIMAL})(?!\.?\d)(?![ ]?{_UNIT})(?:\.?(?=\s)|\.?{_OPENS})
    | (?P<number>[1-9]\d?\d?)(?:[.．](?=\s)|[.．]{_OPENS}|、|(?=[ \t]+[A-Z][A-Za-z ,&'’-]{{3,60}}(?:\n\n|$)))
    | (?P<counted>[{HAN_ONE_TO_TEN}]{{1,3}})、
    | [（(](?P<counted_item>[{HAN_ONE_TO_TEN}]{{1,3}})[）)]
    | [（(](?P<bracket>{_ITEM})[）)]
    | (?P<half>{_ITEM})[）)](?=\s|[{HAN}])
    | (?P<dotted>[a-z]|[ivx]{{2,6}}|[A-Z]|[IVX]{{2,6}})\.(?=\s)(?![ ][A-Z]\.)
    """,
    re.VERBOSE,
)
_SUCCESSIVE = {
    (written(n, form), written(n + 1, form))
    for form in ("decimal", "lowerLetter", "lowerRoman", "chineseCounting")
    for n in range(1, 40)
}
_CHECK_BOXES = tuple("□☐☑☒√")


@dataclass(frozen=True, slots=True)
class Marker:
    form: str
    """How it is written: the name of a group in the pattern above."""
    label: str
    end: int


def marker_at(text: str, start: int = 0, end: int | None = None) -> Marker | None:
    start += text.startswith(_CHECK_BOXES, start)
    match = _MARKER.match(text, start, len(text) if end is None else end)
    if match is None or match.lastgroup is None:
        return None
    return Marker(match.lastgroup, match[match.lastgroup].replace(" ", ""), match.end())


class Outline:
    """The clause that a reader is in, given each marker in turn."""

    def __init__(self) -> None:
        self._levels: list[tuple[str, str]] = []

    def clear(self) -> None:
        self._levels.clear()

    def enter(self, marker: Marker) -> None:
        kind = self._kind(marker)
        kinds = [kind for kind, _ in self._levels]
        if kind == "decimal" and self._counts_within_article(marker.label):
            del self._levels[1:]
        elif kind in ("article", "chapter", "decimal", "named"):
            self._levels.clear()
        elif kind in kinds:
            del self._levels[kinds.index(kind) :]
        elif not self._nests(kind, marker.label):
            self._levels.clear()
        self._levels.append((kind, marker.label))

    @property
    def clause(self) -> str | None:
        """The outermost level. An unnumbered paragraph after "(c)" is surely in it, and may not be in (c)."""
        return _citation(self._levels[:1])

    @property
    def depth(self) -> int:
        return len(self._levels)

    @property
    def citation(self) -> str | None:
        return _citation(self._levels)

    def _counts_within_article(self, decimal: str) -> bool:
        """Whether 1.1 comes under the "1." of 第五条, so that every article may have a 1.1 of its own."""
        if len(self._levels) < 2 or self._levels[0][0] not in ("article", "counted"):
            return False
        kind, label = self._levels[1]
        return kind in ("number", "decimal") and label.split(".")[0] == decimal.split(".", maxsplit=1)[0]

    def _nests(self, kind: str, label: str) -> bool:
        """Whether a new kind of marker starts a list in the present clause, as "1." does under 第五条."""
        outer = self._levels[0][0] if self._levels else None
        if kind == "number":
            return outer in ("article", "counted") or (label == "1" and outer in ("decimal", "named"))
        if kind == "counted":
            return outer == "article"
        # Recitals and lists of parties are not inside one another.
        return outer != "chapter" and not (kind.startswith("dotted upper") and outer == "bracket digit")

    def _kind(self, marker: Marker) -> str:
        form, label = marker.form, marker.label
        if form == "number" and self._levels:
            # "5." after 4.2 is the next clause, unless a list inside 4.2 has just reached 4.
            top = self._levels[0][1].split(".")[0]
            follows = top.isdigit() and int(label) == int(top) + 1
            if follows and ("number", str(int(label) - 1)) not in self._levels:
                self._levels.clear()
        if form not in ("bracket", "half", "dotted"):
            return form
        if label.isdigit():
            return f"{form} digit"
        case = "upper" if label.isupper() else "lower"
        letter = f"{form} {case} letter"
        if len(label) == 1 and (letter, chr(ord(label) - 1)) in self._levels:
            return letter  # The (i) after (h).
        return f"{form} {case} roman" if not label.lower().strip("ivx") else letter


def follows(label: str, earlier: str) -> bool:
    """Whether one item's label comes straight after another's: (b) after (a), (iv) after (iii), （三） after （二）."""
    return (earlier.lower(), label.lower()) in _SUCCESSIVE and label.isupper() == earlier.isupper()


def _citation(levels: list[tuple[str, str]]) -> str | None:
    cited = ""
    for kind, label in levels:
        if kind == "counted_item":
            cited += f"（{label}）"
        else:
            cited += f"({label})" if cited or kind.startswith("bracket") else label
    return cited or None
