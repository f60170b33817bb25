"""Turns a field's name, description and type into a question for each value that it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.facts import Json
from clausebook.text.normalise import HAN

ITEM = "*"
"""In a question's path: each item of a list."""
_LONGEST_WORDING, _LONGEST_DESCRIPTION = 300, 1000


class Kind(StrEnum):
    TEXT = "text"
    NAME = "name"
    CLAUSE = "clause"
    NUMBER = "number"
    PERCENTAGE = "percentage"
    SUM = "sum"
    DATE = "date"
    DURATION = "duration"
    YES_OR_NO = "yes_or_no"
    CHOICE = "choice"


class UnreadableShapeError(Exception):
    """Says what about a field's shape cannot be read."""


@dataclass(frozen=True)
class Question:
    path: tuple[str, ...]
    """From the field's value to this one: the names of members, and `ITEM`."""
    name: str
    description: str
    form: schema_types.Shape
    kind: Kind
    within: str = ""
    """The words for the object that holds the value."""
    options: tuple[tuple[Json, str], ...] = ()
    """For a choice: each value, with the words for it."""
    unit: str | None = None
    """For a length of time that is asked for as a number: Y, M, W, D or H."""

    @property
    def title(self) -> str:
        return _spaced(self.name)

    @property
    def excluded(self) -> str:
        """What the description says is not wanted."""
        return " ".join(found[0] for found in self._exclusions)

    @property
    def _exclusions(self) -> list[re.Match[str]]:
        # In a statement or an option, "not" is part of what is asked.
        is_judged = self.kind in (Kind.YES_OR_NO, Kind.CHOICE, Kind.CLAUSE)
        return [] if is_judged else list(_EXCLUSION.finditer(self.description[:_LONGEST_DESCRIPTION]))

    @property
    def wording(self) -> str:
        """What is wanted, without what is said about the form of the answer."""
        own = self.description[:_LONGEST_DESCRIPTION]
        for found in reversed(self._exclusions):
            own = own[: found.start()] + own[found.end() :]
        own = _ABOUT_THE_ANSWER.sub("", own).strip() or self.title
        return " ".join((f"{own.rstrip('.')} ({self.within})" if self.within else own).split())[
            :_LONGEST_WORDING
        ]

    @property
    def is_english(self) -> bool:
        return not re.search(f"[{HAN}]", self.wording)

    @property
    def asked(self) -> str:
        """As a question, for the models that were trained on questions."""
        first = _first_sentence(self.wording)
        if _ASKING.match(first):
            return f"{first}?"
        if self.kind in (Kind.YES_OR_NO, Kind.CLAUSE):
            return first
        if placed := _PLACE_WHERE.match(first):
            return f"Where {placed[1]}?"
        return f"What is {'' if _ARTICLE.match(first) else 'the '}{first[:1].lower()}{first[1:]}?"

    def statement(self, option: str = "") -> str:
        """As a statement that a passage can bear out or contradict."""
        first = _LEAD_IN.sub("", _first_sentence(self.wording))
        if option:
            return f"{_OPTIONS_LISTED.split(first)[0]}: {option}."
        if inverted := _INVERTED.match(first):
            verb, subject, rest = inverted.groups()
            first = (
                f"{subject} {rest}" if verb.lower() in ("do", "does") else f"{subject} {verb.lower()} {rest}"
            )
        return f"{first[:1].upper()}{first[1:]}."


_AUXILIARY = "is|are|does|do|can|may|must|will|shall|has|have"
_ASKING = re.compile(
    rf"(?:who|whose|what|which|when|where|how|whether|\w+ (?:what|which|how)|{_AUXILIARY})\b", re.I
)
_PLACE_WHERE = re.compile(r"the (?:place|location) (?:where|at which|in which) (.+)", re.I)
_ARTICLE = re.compile(r"(?:the|an?|any|each|all)\b", re.I)
_LEAD_IN = re.compile(r"^(?:(?:true|yes|indicates?|states?) )?(?:whether(?: or not)?|if|when) ", re.I)
_OPTIONS_LISTED = re.compile(r"[:;(]")
_INVERTED = re.compile(rf"({_AUXILIARY}) ((?:(?:the|an?|either|each|any|one|this) )?\S+) (.+)", re.I)

_EXCLUSION = re.compile(
    r"(?:[,;.] |\s\()(?:but |and )?(?:not|do not|excluding|exclusive of|ignor(?:e|ing)|other than|rather than)\b"
    r"[^.;)]*\)?|\s(?:excluding|not counting|not including|rather than)\b[^.;)]*"
    r"|[，；（]不(?:含|包括|包含|计)[^。；）]*）?",
    re.I,
)
_ABOUT_THE_ANSWER = re.compile(
    r"(?:[,;.] |\s\()(?:or )?(?:(?:null|empty|leave \w+) (?:if|when|where)|if (?:any|stated|there is one)\b"
    r"|as (?:an? (?:plain )?(?:number|percentage|integer|ISO)|written|stated|YYYY)|in (?:ISO|(?:US )?dollars)\b)"
    r"[^.;)]*\)?",
    re.I,
)

_UNITS = {
    "D": "days|天数|日数|多少[天日]|几[天日]",
    "M": "months|月数|个月",
    "Y": "years|年数|年限|几年|多少年",
    "W": "weeks|周数",
    "H": "hours|小时",
}
_PERCENTAGE = (
    r"%|percent|per cent|\bpct\b|(?:interest|royalty|tax|discount|commission) rate|rate of interest"
    r"|百分|比例|[利税费]率"
)
_SUM = (
    r"\b(?:amount|price|fees?|sum|costs?|salary|rent|deposit|value|charges?|dollars?|usd|eur|gbp|how much|damages)\b"
    r"|金额|[总单]价|价[格款]|[租押]金|保证金|违约金|费|工资|薪|报酬|元"
)
_COUNT = r"\b(?:how many|number of|count|square|area|quantity)\b|数量|面积|次数|人数"
_TEXT_KINDS = {
    Kind.CLAUSE: rf"^(?:(?:the|any|a|each|all) )?(?:\S+ ){{0,3}}(?:clauses?|provisions?|wording|passages?|sentences?)\b"
    rf"|^(?:{_AUXILIARY}|whether|quote|summar\w+|describe)\b|\bverbatim\b|条款$|原文",
    Kind.DURATION: r"^(?:for )?how (?:long|many (?:days|weeks|months|years))|^(?:the )?(?:length|duration)\b"
    r"|^(?:\S+ ){0,2}period\b|期限$|多久|多长",
    Kind.DATE: r"^(?:on |by )?(?:what|which) date|^(?:\S+ ){0,2}date\b|日期$",
    Kind.PERCENTAGE: r"^(?:\S+ ){0,2}percentage\b|比例$|百分比$",
    Kind.SUM: r"^how much|^(?:\S+ ){0,2}(?:amount|price|salary|rent)\b(?! review)|金额$",
    Kind.NAME: r"^who\b|^(?:which|the) (?:party|parties|company|person|entity|firm|bank)\b"
    r"|^(?:the )?(?:\S+ ){0,2}names? of (?!the (?:contract|agreement|product|software|project|city|court))"
    r"|'s (?:\w+ ){0,2}name\b|^\S+ name$|全称|姓名|(?:[方人司位商构]的?名称)|哪一?方|谁",
}


def questions(field: Field) -> list[Question]:
    """Raises UnreadableShapeError for a shape that cannot be read."""
    return list(_questions(field.name, field.definition, (), "", ""))


def is_money(form: schema_types.Shape) -> bool:
    members = {name: schema_types.outline(member) for name, member in form.get("properties", {}).items()}
    return members.keys() == {"amount", "currency"} and members["amount"] in ("number", "integer")


def _questions(
    name: str, schema: Json, path: tuple[str, ...], inherited: str, within: str
) -> Iterator[Question]:
    forms = schema_types.value_branches(schema)
    outline = schema_types.outline(schema)
    notes = [schema] if isinstance(schema, dict) else []
    described = [form[key] for key in ("description", "title") for form in (*notes, *forms) if form.get(key)]
    description = str(described[0]) if described else inherited
    if outline == "json" or not forms:
        raise UnreadableShapeError("it has no single type, or is an object with no properties")
    form = forms[0]
    question = Question(path, name, description, form, Kind.TEXT, within)
    if ITEM in path and (
        isinstance(outline, list) or (isinstance(outline, dict) and path[-1] != ITEM and not is_money(form))
    ):
        raise UnreadableShapeError("it has a list or an object inside the items of a list")
    if isinstance(outline, list):
        yield from _questions(name, schema_types.item_schema(form), (*path, ITEM), description, within)
    elif is_money(form):
        yield replace(question, kind=Kind.SUM)
    elif isinstance(outline, dict):
        for member, definition in form["properties"].items():
            yield from _questions(member, definition, (*path, member), "", _first_sentence(question.wording))
    elif outline == "date-time":
        raise UnreadableShapeError('it asks for a time of day; use the format "date"')
    elif outline == "boolean":
        yield replace(question, kind=Kind.YES_OR_NO)
    elif outline in ("number", "integer"):
        yield _about_a_number(question)
    elif outline in ("date", "duration"):
        yield replace(question, kind=Kind(outline))
    elif options := tuple(_options(forms)):
        shared = {**form, "enum": [value for value, _ in options]}
        shared.pop("const", None)
        yield replace(question, kind=Kind.CHOICE, options=_explained(options, description), form=shared)
    else:
        words = (_first_sentence(description).lower(), question.title.lower())
        kinds = (kind for text in words for kind, cue in _TEXT_KINDS.items() if re.search(cue, text))
        yield replace(question, kind=next(kinds, Kind.TEXT))


def _options(forms: list[schema_types.Shape]) -> Iterator[tuple[Json, str]]:
    for form in forms:
        values = schema_types.options_of(form) or []
        for value in values:
            yield value, str((len(forms) > 1 and len(values) == 1 and form.get("title")) or _spaced(value))


def _explained(options: tuple[tuple[Json, str], ...], description: str) -> tuple[tuple[Json, str], ...]:
    """A description often says what each option means: "net: the tenant pays the taxes; gross: …"."""

    def meaning(value: Json, words: str) -> str:
        name = rf"(?<!\w)(?:{re.escape(str(value))}|{re.escape(words)})['\"`]?"
        found = re.search(rf"{name}(?:\s?[:=：]\s?| (?:if|when|means) | \()([^;.)；。]+)", description, re.I)
        return f"{words}, {found[1].strip()}" if found else words

    return tuple((value, meaning(value, words)) for value, words in options)


def _about_a_number(question: Question) -> Question:
    """The name is the surer guide, as a description may mention other quantities."""
    for words in (question.title.lower(), question.description.lower()):
        if re.search(_PERCENTAGE, words):
            return replace(question, kind=Kind.PERCENTAGE)
        # "The fee for the first two years" asks for no length of time.
        opens_with_a_sum = words != question.title.lower() and re.search(_SUM, words[:20])
        for unit, cue in _UNITS.items():
            if re.search(rf"(?<![a-z])(?:{cue})", words) and (
                re.search(_COUNT, words) or not opens_with_a_sum
            ):
                return replace(question, kind=Kind.DURATION, unit=unit)
    both = f"{question.title} {question.description}".lower()
    is_sum = re.search(_SUM, both) and not re.search(_COUNT, both)
    return replace(question, kind=Kind.SUM if is_sum else Kind.NUMBER)


def _spaced(name: str) -> str:
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", name).strip()


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z)]{2}[.?])\s+(?=[A-Z])|[。？]", text)[0].strip().rstrip(".?")
