"""The built-in fields: what each declares about itself, and how one is fitted to a user's field of its name."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.schema import built_in_fields
from clausebook.extractors.validation import allows, problem_with
from clausebook.facts import Finding, Json

if TYPE_CHECKING:
    from clausebook.extractors.offline.case import Case
    from clausebook.extractors.offline.cues import Ranker


@dataclass(frozen=True)
class FieldSpec:
    """All that is known of a built-in field beyond its schema. It stands beside its rule in `offline/fields/`."""

    name: str
    rule: "Callable[[Case], Finding] | None" = None
    """How the offline engine reads it."""
    rankers: "tuple[Ranker, ...]" = ()
    """Those that its rule asks, in order. Examples can teach a field that has any."""
    depends_on: tuple[str, ...] = ()
    """Fields that its right value changes with, under any engine. They are part of its checkpoint's key."""
    derived_from: tuple[str, ...] = ()
    """Fields that it is worked out from when the contract does not state it."""
    input_in_any_shape: bool = False
    """Whether other rules can use a correction of it even where the user's schema defines it differently."""
    topic: str = ""
    """A pattern that the text around a model's quote must match, in English or Chinese."""

    # The rest says which passages a focused reading sends.
    signs: tuple[str, ...] = ()
    """Patterns (see `patterns.with_gaps`) for where else it may be, should its rule be wrong."""
    weak_sign: str = ""
    """A pattern for the many sentences that are worth sending only if there is room left."""
    quote_worth: float = 2
    """The worth of a sentence that its rule quotes."""
    in_opening: bool = False
    in_signatures: bool = False

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*self.depends_on, *self.derived_from)


@cache
def specs() -> dict[str, FieldSpec]:
    """By name, collected from every module of `offline/fields/`."""
    package = import_module("clausebook.extractors.offline.fields")
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return {spec.name: spec for module in modules for spec in import_module(module.name).FIELDS}


def spec_of(name: str) -> FieldSpec:
    """A field that is not built in gets a spec that declares nothing."""
    return specs().get(name) or FieldSpec(name)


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
