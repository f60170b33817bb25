"""Turns one file's label of one field into a finding: a value in the field's shape, and its place in the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from clausebook.evaluation import scoring
from clausebook.evaluation.labels import Labelled
from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.claims import cite, is_stated
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.grounding.support import is_passage
from clausebook.extractors.parse_value import NotAValueError, typed_value
from clausebook.extractors.validation import allows, problem_with
from clausebook.facts import Fact, Finding, Json, Span, State
from clausebook.text.dates import DateOrder


@dataclass(frozen=True)
class Taught:
    finding: Finding
    pointed_at: Sequence[Span]
    lost_quotes: Sequence[str]
    """Quotes of the label that are not in the text."""
    not_found: Sequence[Json]
    """Values that no words of the text state. A yes, a no or a choice need not be stated."""
    passed_over: Sequence[Json] = ()
    """Further values for a field that takes one."""


class LabelledText:
    def __init__(self, label: Labelled, text: str, date_order: DateOrder | None, reason: str) -> None:
        self._label = label
        self._evidence = Evidence(text, date_order)
        self._date_order = date_order
        self._reason = reason

    def taught(self, field: Field) -> Taught:
        """Raises NotAValueError if the label is no value of the field."""
        quoted = {
            quote: self._evidence.locator.locate(quote) for quote in self._label.quotes.get(field.name, ())
        }
        pointed = [*dict.fromkeys(filter(None, [*quoted.values(), *self._spans(field.name)]))]
        lost = [quote for quote, span in quoted.items() if not span]
        is_list = isinstance(schema_types.outline(field.definition), list)
        schema = field.definition
        if is_list:
            schema = schema_types.item_schema(schema_types.branch_for(schema, []))
        values = [self._valid(value, schema) for value in self._values(field, schema, is_list, pointed, lost)]
        if not values:
            empty: Json = [] if is_list and allows(field.definition, []) else None
            fact = Fact(State.NOT_STATED, reason=self._reason, origin="correction")
            return Taught(Finding(empty, (fact,)), (), (), ())
        in_step = len(pointed) == len(values)
        facts = [
            self._fact(field, schema, value, pointed[at : at + 1] * in_step + pointed)
            for at, value in enumerate(values)
        ]
        passed_over = []
        if not is_list:
            first, *rest = sorted(facts, key=lambda fact: fact.state is not State.FOUND)
            facts = [first]
            passed_over = [fact.value for fact in rest] if field.name in self._label.expected else []
        finding = Finding.of_items(facts) if is_list else Finding.of(*facts)
        if problem := problem_with(field.definition, finding.value):
            raise NotAValueError(problem)
        needs_words = not (field.by_people or _is_a_judgement(schema))
        not_found = [fact.value for fact in facts if needs_words and fact.state is not State.FOUND]
        return Taught(finding, pointed, lost, not_found, passed_over)

    def _values(
        self, field: Field, schema: Json, is_list: bool, pointed: Sequence[Span], lost: Sequence[str]
    ) -> list[Json]:
        label, outline = self._label, schema_types.outline(schema)
        if field.name in label.expected:
            values = label.expected[field.name]
            # A semicolon parts a list's items. In a single text, it is only punctuation.
            is_one_text = (
                len(values) > 1 and not is_list and outline == "string" and field.name in label.cells
            )
            return [label.cells[field.name]] if is_one_text else values
        if outline == "boolean":
            return [True] if pointed or lost else []
        clauses = [span.of(self._evidence.text).strip() for span in pointed] + [*lost]
        if clauses and (outline != "string" or _is_a_judgement(schema)):
            raise NotAValueError('its quote or span alone does not give its value; add that under "expected"')
        return clauses

    def _spans(self, name: str) -> list[Span | None]:
        if not (spans := self._label.spans.get(name)):
            return []
        if wrong := [span for span in spans if not 0 <= span.start < min(span.end, len(self._own_text))]:
            raise NotAValueError(
                f"the span {[*wrong[0]]} is not within its {len(self._own_text):,} characters"
            )
        within = [Span(start, min(end, len(self._own_text))) for start, end in spans]
        return scoring.moved(within, self._own_text, self._evidence.locator)

    @cached_property
    def _own_text(self) -> str:
        return scoring.own_text(self._label.file, self._evidence.text)

    def _valid(self, value: Json, schema: Json) -> Json:
        """An object may be labelled by some of its members, or by its first alone."""
        if isinstance(outline := schema_types.outline(schema), dict):
            given = value if isinstance(value, dict) else {next(iter(outline)): value}
            required = schema_types.branch_for(schema, {}).get("required", ())
            value = {name: given.get(name) for name in outline if name in given or name in required}
        elif not allows(schema, value) and not isinstance(value, dict | list):
            return typed_value(str(value), schema, self._date_order)
        if problem := problem_with(schema, value):
            raise NotAValueError(problem)
        return value

    def _fact(self, field: Field, schema: Json, value: Json, pointed: Sequence[Span]) -> Fact:
        span = next((s for s in pointed if is_stated(field.name, value, schema, s, self._evidence)), None)
        if not (span or field.by_people or isinstance(value, bool) or (pointed and _is_a_judgement(schema))):
            span = self._clause(value) or cite(
                field, value, schema, self._evidence, next(iter(pointed), None)
            )
        state = State.FOUND if span else State.DERIVED
        return Fact(state, value, span or next(iter(pointed), None), 1.0, self._reason, origin="correction")

    def _clause(self, value: Json) -> Span | None:
        """A passage that was pasted in may be longer than any one sentence."""
        return self._evidence.locator.locate(value) if isinstance(value, str) and is_passage(value) else None


def _is_a_judgement(schema: Json) -> bool:
    forms = schema_types.value_branches(schema)
    return all(form.get("type") == "boolean" or schema_types.options_of(form) for form in forms)
