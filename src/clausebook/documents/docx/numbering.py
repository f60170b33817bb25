"""Draws automatic clause numbers as Word does."""

import re
from dataclasses import dataclass, replace

from clausebook.documents.docx.package import Element, Styles, W, child, children, integer, is_on, value
from clausebook.text.numbers import written

_PLACE = re.compile(r"%([1-9])")
_BOXES = "☐☒□☑\uf0a8\uf06f\uf071\uf0fe"
_LEVEL_SWITCH, _START_SWITCH = (re.compile(rf"\\{letter} *\"?(\d+)", re.IGNORECASE) for letter in "ls")
_FORM_SWITCH = re.compile(r"\\\* *(alphabetic|roman)", re.IGNORECASE)
_HEADING = re.compile(r"heading ?([1-9])", re.IGNORECASE)
_FORMS = {"1": "decimal", "a": "lowerLetter", "i": "lowerRoman", "A": "upperLetter", "I": "upperRoman"}
# The lists that Word keeps for number fields, by the first number of each level.
_OUTLINE = "I. A. 1. a) (1) (a) (i) (a) (i)"
_LEGAL = " ".join("1." * depth for depth in range(1, 10))
_FIELD_LISTS = {
    "numberdefault": "1) a) i) (1) (a) (i) 1. a. i.",
    "outlinedefault": _OUTLINE,
    "legaldefault": _LEGAL,
    "autonumout": _OUTLINE,
    "autonumlgl": _LEGAL,
    "autonum": "1. " * 9,
}


@dataclass(frozen=True, slots=True)
class _Level:
    start: int
    form: str
    pattern: str
    style: str | None
    restart_after: int
    """It starts again after any of this many outer levels."""
    legal: bool
    hidden: bool
    tight: bool


@dataclass(slots=True)
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]
    """Shared by all lists made from one definition: that is how a list goes on after an interruption."""
    restarts: set[int]
    """Levels that start afresh the first time that this list uses them."""


class Numbering:
    """Holds the running counts, so ask it once about each paragraph, in order."""

    def __init__(self, part: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {each.get(W + "abstractNumId"): each for each in children(part, "abstractNum")}
        self._instances = {each.get(W + "numId"): each for each in children(part, "num")}
        self._lists: dict[str, _List] = {}
        self._counts: dict[Element, dict[int, int]] = {}
        self._by_style: dict[str | None, tuple[str | None, str | None, list[str]]] = {}
        self._last: tuple[_List, int] | None = None
        """The list and the level of the last number drawn."""
        self._paragraph_level: int | None = None
        self._heading_level = -1

    def label(self, properties: Element | None) -> str:
        """The next number for a paragraph with these properties, with the space after it."""
        self._paragraph_level = None
        name, depth, styles = self._of_style(self._styles.of_paragraph(properties))
        own = child(properties, "numPr")
        name = value(own, "numId") or name
        if name is None or name not in self._instances:
            return ""
        numbered = self._list(name)
        linked = (at for style in styles for at, level in numbered.levels.items() if level.style == style)
        at = integer(value(own, "ilvl"), next(linked, integer(depth, 0)))
        if at not in numbered.levels:
            return ""
        _advance(numbered, at)
        if numbered.levels[at].form != "bullet":
            self._last, self._paragraph_level = (numbered, at), at
        return _drawn(numbered, numbered.levels[at])

    def field(self, instruction: str, properties: Element | None) -> str:
        """The next number for a LISTNUM or AUTONUM field in the paragraph that `label` was last asked about."""
        kind, *words = instruction.replace('"', " ").lower().split()
        if kind == "listnum":
            numbered, at = self._place_in_list(words[0] if words and words[0][0] != "\\" else "")
        else:
            numbered, at = self._field_list(kind), self._outline_level(properties)
        if level := _LEVEL_SWITCH.search(instruction):
            at = int(level[1]) - 1
        if at not in numbered.levels:
            return ""
        _advance(numbered, at)
        drawn = numbered.levels[at]
        if kind == "listnum":
            self._last = numbered, at
            if start := _START_SWITCH.search(instruction):
                numbered.counts[at] = int(start[1])
        elif form := _FORM_SWITCH.search(instruction):
            case = "upper" if form[1][0].isupper() else "lower"
            return written(numbered.counts[at], case + ("Roman" if form[1][0] in "rR" else "Letter")) + "."
        label = _drawn(numbered, drawn).strip()
        return label.removesuffix(".") if "\\e" in words else label

    def _place_in_list(self, name: str) -> tuple[_List, int]:
        """Without a name it goes on with the last list, one level below its paragraph's own number."""
        named = (
            key for key in self._instances if (value(self._definition(key), "name") or "").lower() == name
        )
        key = next(named, None) if name else None
        if self._last and not name:
            numbered = self._last[0]
        else:
            numbered = self._list(key) if key else self._field_list(name or "numberdefault")
        if not self._last or self._last[0] is not numbered:
            return numbered, 0
        return numbered, self._last[1] if self._paragraph_level is None else self._paragraph_level + 1

    def _field_list(self, name: str) -> _List:
        if name not in self._lists:
            firsts = _FIELD_LISTS.get(name, _FIELD_LISTS["numberdefault"]).split()
            self._lists[name] = _List(
                {at: _field_level(at, first) for at, first in enumerate(firsts)}, {}, set()
            )
        return self._lists[name]

    def _outline_level(self, properties: Element | None) -> int:
        """A heading's own. Body text is numbered below the last heading that has such a field."""
        name = self._styles.of_paragraph(properties)
        styles = list(self._styles.chain(name))
        stated = [value(properties, "outlineLvl"), *(value(each, "pPr", "outlineLvl") for each in styles)]
        names = (_HEADING.fullmatch(each or "") for each in (name, *(value(each, "name") for each in styles)))
        level = integer(
            next(filter(None, stated), None), next((int(found[1]) - 1 for found in names if found), 9)
        )
        if level < 9:
            self._heading_level = level
        return level if level < 9 else self._heading_level + 1

    def _of_style(self, style: str | None) -> tuple[str | None, str | None, list[str]]:
        if style not in self._by_style:
            chain = list(self._styles.chain(style))
            name, depth = (
                next(filter(None, (value(each, "pPr", "numPr", key) for each in chain)), None)
                for key in ("numId", "ilvl")
            )
            # A style that names its own level is not bound by the level of the style it is based on.
            own = next(
                (at for at, each in enumerate(chain) if value(each, "pPr", "numPr", "ilvl")), len(chain)
            )
            self._by_style[style] = name, depth, [each.get(W + "styleId") for each in chain[: own + 1]]
        return self._by_style[style]

    def _list(self, name: str) -> _List:
        if name not in self._lists:
            definition = self._definition(name)
            levels = {integer(each.get(W + "ilvl"), 0): _level(each) for each in children(definition, "lvl")}
            restarts = set()
            for override in children(self._instances[name], "lvlOverride"):
                at = integer(override.get(W + "ilvl"), 0)
                if (redefined := child(override, "lvl")) is not None and len(redefined):
                    levels[at] = _level(redefined)
                if (start := value(override, "startOverride")) and at in levels:
                    levels[at] = replace(levels[at], start=integer(start, 1))
                    restarts.add(at)
            self._lists[name] = _List(levels, self._counts.setdefault(definition, {}), restarts)
        return self._lists[name]

    def _definition(self, name: str | None, follow: bool = True) -> Element | None:
        definition = self._definitions.get(value(self._instances.get(name), "abstractNumId"))
        if follow and (link := value(definition, "numStyleLink")):
            return self._definition(self._of_style(link)[0], follow=False)
        return definition


def _level(element: Element) -> _Level:
    form = next(element.iter(W + "numFmt"), None)
    name = "decimal" if form is None else form.get(W + "val")
    return _Level(
        start=integer(value(element, "start"), 0),
        form=name,
        pattern=(value(element, "lvlText") or "")[:100],
        style=value(element, "pStyle"),
        restart_after=integer(value(element, "lvlRestart"), 9),
        legal=is_on(child(element, "isLgl")),
        hidden=is_on(child(element, "rPr", "vanish")),
        tight=value(element, "suff") == "nothing",
    )


def _field_level(at: int, first: str) -> _Level:
    sign = first.strip("().")[0]
    places = iter(range(at + 2 - first.count(sign), at + 2))
    pattern = "".join(f"%{next(places)}" if each == sign else each for each in first)
    return _Level(1, _FORMS[sign], pattern, None, 9, legal=False, hidden=False, tight=False)


def _advance(numbered: _List, at: int) -> None:
    counts = numbered.counts
    if at in numbered.restarts:
        numbered.restarts.remove(at)
        counts.pop(at, None)
    counts[at] = counts[at] + 1 if at in counts else numbered.levels[at].start
    for other, level in numbered.levels.items():
        if other < at:
            counts.setdefault(other, level.start)
        elif other > at and at < level.restart_after:
            counts.pop(other, None)


def _drawn(numbered: _List, level: _Level) -> str:
    if level.hidden or not level.pattern:
        return ""
    if level.form == "bullet":
        return f"{level.pattern if level.pattern in _BOXES else '•'} "

    def place(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        if at not in numbered.levels:
            return ""
        form = numbered.levels[at].form
        if level.legal and form not in ("none", "decimalZero"):
            form = "decimal"
        return written(numbered.counts.get(at, numbered.levels[at].start), form)

    label = _PLACE.sub(place, level.pattern)
    return label if level.tight and label.endswith(("、", "）", "．")) else f"{label} "
