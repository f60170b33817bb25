"""Fits what the project's own rules produce to a user's field of the same name.

MERGED: Whether a quote is about its field at all.

"Delaware" stands in most contracts that name a Delaware corporation, whatever law governs them. This can be
known only of the built-in fields, and only in English and Chinese.
"""

import re
from dataclasses import replace

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.schema import built_in_fields
from clausebook.extractors.validation import allows, problem_with
from clausebook.facts import Finding, Json, Span


def is_built_in(field: Field) -> bool:
    """Whether a field has a built-in one's name, and a type that its values can be given in."""
    ours = built_in_fields().get(field.name)
    if ours is None or not _fits(
        schema_types.outline(ours.definition), schema_types.outline(field.definition)
    ):
        return False
    our_options, their_options = (_options(each.definition) for each in (ours, field))
    return not (our_options and their_options) or our_options <= their_options


def conform(finding: Finding, field: Field) -> Finding:
    """The finding in the field's own shape. A value that the field's schema forbids is held back."""
    if field.definition == built_in_fields()[field.name].definition and allows(
        field.definition, finding.value
    ):
        return finding
    outline = schema_types.outline(field.definition)
    item_outline = outline[0] if isinstance(outline, list) else outline
    facts = [replace(fact, value=_project(fact.value, item_outline)) for fact in finding.facts]
    value = _project(finding.value, outline)
    if value is None or not (problem := problem_with(field.definition, value)):
        return Finding(value, tuple(facts))
    return Finding.held_back(facts, f"It does not fit the schema: {problem}")


def _options(schema: Json) -> set[str]:
    return {
        str(option)
        for form in schema_types.value_branches(schema)
        for option in schema_types.options_of(form) or ()
    }


def _fits(ours: Json, theirs: Json) -> bool:
    if isinstance(ours, list):
        return isinstance(theirs, list) and _fits(ours[0], theirs[0])
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return all(name in ours and _fits(ours[name], kind) for name, kind in theirs.items())
    if isinstance(ours, dict):
        # A party may be asked for as its name, an obligation as its text, a value as its amount.
        return _fits(next(iter(ours.values())), theirs)
    return bool(theirs in (ours, "json") or (theirs == "string" and ours in ("date", "duration")))


def _project(value: Json, outline: Json) -> Json:
    if isinstance(value, list) and isinstance(outline, list):
        return [_project(item, outline[0]) for item in value]
    if isinstance(value, dict) and isinstance(outline, dict):
        return {name: value[name] for name in outline if name in value}
    if isinstance(value, dict) and outline != "json":
        return next(value[name] for name in ("name", "text", "amount", "rule") if name in value)
    return value


_REACH = 150
_CUES = {
    "governing_law": r"\blaws?\b|govern|constru|法律|适用|法规|管辖|法》",
    "term": r"\bterm|period|expir|continu|remain|anniversar|duration|effect|force|valid|until|last|end|surviv|期",
    "renewal_term": r"renew|exten|successive|additional|further|thereafter|continu|续|延",
    "notice_period": r"noti[cf]|inform|prior|before|advance|通知|告知|提前|提出",
}
_TOPICS = {field: re.compile(cues, re.IGNORECASE) for field, cues in _CUES.items()}
_ENGLISH_OR_CHINESE = re.compile(r"\b(?:the|this|and)\b|[的方]", re.IGNORECASE)


def is_on_topic(field: str, quote: Span, text: str) -> bool:
    around = text[max(quote.start - _REACH, 0) : quote.end + _REACH]
    if field not in _TOPICS or not _ENGLISH_OR_CHINESE.search(around):
        return True
    return _TOPICS[field].search(around) is not None
