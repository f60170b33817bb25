"""A finding as a person would have it: one value set, or one accepted."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.claims import cite
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.parse_value import NotAValueError
from clausebook.extractors.validation import allows, problem_with
from clausebook.facts import Fact, Finding, Json, Span, State, pointer_to, steps_of


def schema_at(field: Field, steps: Sequence[str]) -> Json:
    schema: Json = field.definition
    for step in steps:
        forms = schema_types.value_branches(schema)
        holder = next((form for form in forms if form.get("type") in ("array", "object")), {})
        if holder.get("type") == "array" and step.isdecimal():
            schema = schema_types.item_schema(holder, int(step))
        elif holder.get("type") == "array" or not (schema := schema_types.member_schema(holder, step)):
            raise NotAValueError(f"{field.name} has no part {step}")
    return schema


@dataclass(frozen=True)
class Editor:
    field: Field
    evidence: Evidence
    origin: str
    reason: str
    quote: Span | None = None
    """The place that the person pointed to, if they did."""

    def set(self, finding: Finding, steps: Sequence[str], value: Json) -> Finding:
        if not steps:
            return self._checked(self._whole(finding, value))
        if self._is_list:
            return self._checked(self._with_item(finding, steps, value))
        return self._checked(self._with_member(finding, steps, value))

    def accept(self, finding: Finding, steps: Sequence[str] = ()) -> Finding:
        """Take the facts at or under a pointer as they stand, with their quotes."""
        chosen = [fact for fact in finding.facts if _under(fact.pointer, pointer_to(*steps))]
        if not chosen:
            raise NotAValueError("there is no such fact")
        if any(
            fact.state is State.FAILED or (fact.state.unresolved and fact.value is None) for fact in chosen
        ):
            raise NotAValueError("it has no value to confirm; give one with `correct`")
        if len({fact.pointer for fact in chosen if fact.state.unresolved}) < sum(
            f.state.unresolved for f in chosen
        ):
            raise NotAValueError("it has rival values; choose one with `correct`")
        if steps or chosen[0].pointer == "":
            if chosen[0].state.is_gap:
                return Finding(finding.value, (replace(chosen[0], origin=self.origin, reason=self.reason),))
            return self.set(finding, steps, _with_all(chosen, _at(finding.value, steps), len(steps)))
        return self.set(finding, (), _with_all(chosen, finding.value or ([] if self._is_list else {}), 0))

    @property
    def _is_list(self) -> bool:
        return isinstance(schema_types.outline(self.field.definition), list)

    def _whole(self, finding: Finding, value: Json) -> Finding:
        if value in (None, []):
            empty: Json = [] if self._is_list and allows(self.field.definition, []) else None
            return Finding(empty, (Fact(State.NOT_STATED, reason=self.reason, origin=self.origin),))
        if self._is_list:
            return Finding.of_items(
                self._fact(finding, [str(index)], item) for index, item in enumerate(value)
            )
        return Finding.of(self._fact(finding, (), value))

    def _with_item(self, finding: Finding, steps: Sequence[str], value: Json) -> Finding:
        items = {steps_of(f.pointer)[0]: f for f in reversed(finding.facts) if len(steps_of(f.pointer)) == 1}
        index = steps[0]
        if index not in items and (steps[1:] or index != str(len(items))):
            raise NotAValueError(f"it has no item {index}; the next new one is {len(items)}")
        item = (
            _put(items[index].value, steps[1:], value, schema_at(self.field, steps)) if steps[1:] else value
        )
        if item is None:
            items.pop(index, None)
        else:
            items[index] = self._fact(finding, [index], item)
        if not items:
            return self._whole(finding, None)
        order = sorted(items, key=lambda old: (not items[old].state.supported, int(old)))
        edited = Finding.of_items(items[old] for old in order)
        members = [
            replace(fact, pointer=pointer_to(order.index(path[0]), *path[1:]))
            for fact in finding.facts
            if len(path := steps_of(fact.pointer)) > 1
            and path[0] in items
            and not _under(fact.pointer, pointer_to(*steps))
        ]
        return Finding(edited.value, edited.facts + tuple(members))

    def _with_member(self, finding: Finding, steps: Sequence[str], value: Json) -> Finding:
        claimed = next((fact for fact in finding.facts if not fact.pointer), None)
        base = finding.value or (claimed.value if claimed else None) or {}
        whole, pointer = _put(base, steps, value, schema_at(self.field, steps)), pointer_to(*steps)
        others = [fact for fact in finding.facts if fact.pointer and not _under(fact.pointer, pointer)]
        if claimed or value is None:
            return Finding(
                whole, (self._fact(finding, (), whole), *(f for f in others if f.state.unresolved))
            )
        return Finding(whole, (*others, replace(self._fact(finding, steps, value), pointer=pointer)))

    def _fact(self, finding: Finding, steps: Sequence[str], value: Json) -> Fact:
        """The person's value, with the best quote for it: theirs, the one it had, or one that states it."""
        had = next((fact for fact in finding.facts if fact.value == value and fact.span), None)
        near = next((fact.span for fact in finding.facts if fact.span), None)
        if had and had.state.supported and not self.quote:
            span, state = had.span, had.state
        elif span := self.quote or self._cite(value, steps, near):
            state = State.FOUND
        else:
            span, state = had.span if had else None, State.DERIVED
        details = next((fact.details for fact in finding.facts if fact.value == value), None)
        return Fact(state, value, span, 1.0, self.reason, origin=self.origin, details=details)

    def _cite(self, value: Json, steps: Sequence[str], near: Span | None) -> Span | None:
        """What only people fill in is seldom from the contract, and would match its words by chance."""
        if self.field.by_people:
            return None
        return cite(self.field, value, schema_at(self.field, steps), self.evidence, near)

    def _checked(self, finding: Finding) -> Finding:
        if finding.value not in (None, []) and (
            problem := problem_with(self.field.definition, finding.value)
        ):
            raise NotAValueError(problem)
        return finding


def _under(pointer: str, parent: str) -> bool:
    return pointer == parent or pointer.startswith(parent + "/")


def _at(value: Json, steps: Sequence[str]) -> Json:
    for step in steps:
        if isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _with_all(facts: Sequence[Fact], value: Json, depth: int) -> Json:
    """The value with the facts that were held back put in their places."""
    for fact in facts:
        if fact.state.unresolved:
            value = _put(value, steps_of(fact.pointer)[depth:], fact.value, True)
    return value


def _put(holder: Json, steps: Sequence[str], value: Json, schema: Json) -> Json:
    """A copy of `holder` with the value at `steps`. None takes out an item, or a member that cannot be null."""
    if not steps:
        return value
    step = steps[0]
    copy: Json = deepcopy(holder) if isinstance(holder, list | dict) else [] if step.isdecimal() else {}
    inner = _put(_at(copy, [step]), steps[1:], value, schema)
    if isinstance(copy, list):
        copy[int(step) : int(step) + 1] = [] if inner is None else [inner]
    elif inner is None and not allows(schema, None):
        copy.pop(step, None)
    else:
        copy[step] = inner
    return copy
