"""Reads a document's fields by the four steps, and puts the values into each field's shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.offline.any_field import decide, features, rank
from clausebook.extractors.offline.any_field.indexed import IndexedContract
from clausebook.extractors.offline.any_field.model_outputs import ModelOutputs
from clausebook.extractors.offline.any_field.questions import ITEM, Kind, Question, questions
from clausebook.extractors.offline.any_field.reader import Reader
from clausebook.extractors.offline.any_field.recall import ExamplePassages
from clausebook.extractors.offline.any_field.shortlist import Shortlist
from clausebook.extractors.offline.case import Case
from clausebook.extractors.validation import allows, problem_with
from clausebook.facts import Fact, Finding, Json, pointer_to


@dataclass(frozen=True)
class Lesson:
    """What examples taught about one question."""

    kind: Kind
    """Examples can show that a text is a clause, a name or a date, where the description did not."""
    passages: ExamplePassages | None
    shift: rank.Shift
    bar: float | None = None
    """See `decide.bar_for`."""


@dataclass(frozen=True)
class Learned:
    """What a field's examples taught. It holds hashes and weights, and no text."""

    digest: str
    examples: int
    unplaced: tuple[str, ...]
    """The digests of the texts in which an example's value was not found."""
    lessons: Mapping[tuple[str, ...], Lesson]


def indexed(case: Case, reader: Reader) -> IndexedContract:
    return IndexedContract(case, ModelOutputs(case.text, reader.models, reader.cache))


def read_field(contract: IndexedContract, field: Field, learned: Learned | None = None) -> Finding:
    finding = _FieldReader(contract, learned).read(questions(field), field.definition, 0)
    if (
        finding.value is not None
        and finding.value != []
        and (problem := problem_with(field.definition, finding.value))
    ):
        return Finding.held_back(finding.facts, f"It does not fit the schema: {problem}")
    return finding


class _FieldReader:
    def __init__(self, contract: IndexedContract, learned: Learned | None) -> None:
        self.contract = contract
        self.lessons = learned.lessons if learned else {}

    def read(self, asked: Sequence[Question], schema: Json, depth: int) -> Finding:
        """The value that is `depth` steps along these questions' paths."""
        first = asked[0]
        if len(first.path) == depth:
            found = self._facts(first)
            return Finding.of(found[0][0]) if found else Finding.absent()
        if first.path[depth] == ITEM:
            return self._list(asked, schema)
        form = schema_types.branch_for(schema, {})
        members = {
            name: self.read([q for q in asked if q.path[depth] == name], member, depth + 1)
            for name, member in form["properties"].items()
        }
        facts = tuple(
            replace(fact, pointer=pointer_to(name) + fact.pointer)
            for name, member in members.items()
            for fact in member.facts
            if fact.span
        )
        if not any(fact.state.supported for fact in facts):
            return Finding(None, facts) if facts else Finding.absent()
        return Finding(_object({name: member.value for name, member in members.items()}, form), facts)

    def _list(self, asked: Sequence[Question], schema: Json) -> Finding:
        """An item's first member finds it, and its other members are read from the same passage."""
        first, *others = asked
        form = schema_types.branch_for(schema, [])
        found = self._facts(first, many=True)[: form.get("maxItems")]
        if first.path[-1] == ITEM:
            return Finding.of_items(fact for fact, _ in found)
        item_form = schema_types.branch_for(schema_types.item_schema(form), {})
        items = []
        for fact, passage in found:
            if fact.value is None:
                items.append(fact)
                continue
            members = {first.path[-1]: fact.value}
            confidence = fact.confidence
            for question in others:
                own = [
                    f
                    for f, _ in self._facts(question, only=[passage])
                    if f.state.supported and f.span == fact.span
                ]
                members[question.path[-1]] = own[0].value if own else None
                if own and confidence and own[0].confidence:
                    confidence = min(confidence, own[0].confidence)
            item = replace(fact, value=_object(members, item_form), confidence=confidence)
            if item.state.supported and (problem := problem_with(item_form, item.value)):
                (item,) = Finding.held_back([item], f"It does not fit the schema: {problem}").facts
            items.append(item)
        return Finding.of_items(items)

    def _facts(
        self, question: Question, many: bool = False, only: list[int] | None = None
    ) -> list[tuple[Fact, int]]:
        if not self.contract.passages:
            return []
        lesson = self.lessons.get(question.path)
        question = replace(question, kind=lesson.kind) if lesson else question
        shortlist = Shortlist(self.contract, question, lesson.passages if lesson else None)
        table = features.table(shortlist, only, with_words=lesson is not None)
        scores = rank.scores(table, question, lesson.shift if lesson else None)
        choices, none = decide.choose(table, scores, question, many)
        if not (choices or many) and none < decide.NONE_BAR:
            return [(decide.doubtful_none(self.contract, table, scores, none), 0)]
        bar = lesson.bar if lesson else None
        return [
            (decide.grounded(self.contract, question, one, bar), one.candidate.passage) for one in choices
        ]


def _object(members: Mapping[str, Json], form: schema_types.Shape) -> dict[str, Json]:
    """A member with no value is null, or is left out where null is not allowed."""
    return {
        name: value
        for name, value in members.items()
        if value is not None or allows(form["properties"][name], None)
    }
