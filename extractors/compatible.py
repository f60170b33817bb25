"""Fits what the project's own rules produce to a user's field of the same name."""

from dataclasses import replace

from clausebook.extractors import shapes
from clausebook.extractors.engine import Field
from clausebook.extractors.schema import built_in_fields
from clausebook.extractors.validation import allows, problem_with
from clausebook.facts import Finding, Json


def is_built_in(field: Field) -> bool:
    """Whether a field has a built-in one's name, and a type that its values can be given in."""
    ours = built_in_fields().get(field.name)
    if ours is None or not _fits(shapes.outline(ours.definition), shapes.outline(field.definition)):
        return False
    our_options, their_options = (_options(each.definition) for each in (ours, field))
    return not (our_options and their_options) or our_options <= their_options


def conform(finding: Finding, field: Field) -> Finding:
    """The finding in the field's own shape. A value that the field's schema forbids is held back."""
    if field.definition == built_in_fields()[field.name].definition and allows(
        field.definition, finding.value
    ):
        return finding
    outline = shapes.outline(field.definition)
    item_outline = outline[0] if isinstance(outline, list) else outline
    facts = [replace(fact, value=_project(fact.value, item_outline)) for fact in finding.facts]
    value = _project(finding.value, outline)
    if value is None or not (problem := problem_with(field.definition, value)):
        return Finding(value, tuple(facts))
    return Finding.held_back(facts, f"It does not fit the schema: {problem}")


def _options(schema: Json) -> set[str]:
    return {str(option) for form in shapes.value_branches(schema) for option in shapes.options_of(form) or ()}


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
