"""Breaks a model's answer into claims, and finds each the quote that supports it."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import TypeAlias

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding import support
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.grounding.support import Slot, Verdict, is_on_topic, judge
from clausebook.extractors.validation import allows
from clausebook.facts import Fact, Json, Span, State, pointer_to
from clausebook.text.blanks import blanks, redactions
from clausebook.text.money import AmountMention, amounts, currencies
from clausebook.text.sentences import sentences

Path: TypeAlias = tuple[str | int, ...]

# A model gives no confidence that can be trusted, so these only rank its values by how they were checked.
CONFIDENCE = {State.FOUND: 0.8, State.DERIVED: 0.6}
_BEST_FIRST = (State.FOUND, State.DERIVED, State.BLANK, State.REDACTED, State.CONFLICTING, State.UNVERIFIED)
_LONGEST_JOINT_QUOTE = 1500


@dataclass(frozen=True)
class FieldAnswer:
    value: Json
    quotes: Sequence[str] = ()


@dataclass(frozen=True)
class Claim:
    """A single value at `path` in a field's value, or one item of the list at `path`."""

    path: Path
    fact: Fact
    is_item: bool = False
    members: tuple[Fact, ...] = ()
    """Members of an item that its own quote does not support, with pointers from the item."""


def ground(field: Field, answer: FieldAnswer, evidence: Evidence, part: Sequence[Span] = ()) -> list[Claim]:
    """`part` is the text that the model was shown, where its quotes are looked for first."""
    quotes = [_place(field, quote, evidence, part) for quote in answer.quotes]
    if answer.value in (None, "", []):
        for state, gaps in ((State.BLANK, blanks), (State.REDACTED, redactions)):
            if quote := next((q for q in quotes if q and gaps(q.of(evidence.text))), None):
                return [Claim((), Fact(state, span=quote))]
        return []
    grounder = _Grounder(evidence, part, quotes)
    return list(grounder.claims(answer.value, field.definition, (), _slot(field.name, field.definition, "")))


def is_stated(name: str, value: Json, schema: Json, quote: Span, evidence: Evidence) -> bool:
    """Whether a quote states a value outright, in all its parts."""
    states = {
        judge(leaf, slot, quote, evidence).state
        for _, leaf, slot in _leaves(value, schema, _slot(name, schema, ""))
    }
    return State.FOUND in states and all(state.supported for state in states)


def _place(field: Field, quote: str, evidence: Evidence, part: Sequence[Span]) -> Span | None:
    """Small models quote the bare value, which may stand in several places. Take one that is on the subject."""
    first = evidence.locator.locate(quote, part)
    if first is None:
        others = _written_otherwise(quote.strip(), evidence, part)
    elif is_on_topic(field.name, first, evidence.text):
        return first
    else:
        others = evidence.locator.occurrences(quote, Span(0, len(evidence.text)))
    return next((span for span in others if is_on_topic(field.name, span, evidence.text)), first)


def _written_otherwise(quote: str, evidence: Evidence, part: Sequence[Span]) -> Iterator[Span]:
    """Where "2026-10-01" was given as the quote: the places that have that day in the contract's own form."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", quote):
        for region in part:
            base = evidence.context_start(region)
            dates = (date for date, _ in evidence.mentions(evidence.dates, region) if date.value == quote)
            yield from (Span(base + date.start, base + date.end) for date in dates)


def _slot(name: str, schema: Json, inherited: str) -> Slot:
    described = [form["description"] for form in schema_types.branches(schema) if "description" in form]
    return Slot(name, {}, described[0] if described else inherited)


def _leaves(value: Json, schema: Json, slot: Slot, path: Path = ()) -> Iterator[tuple[Path, Json, Slot]]:
    form = schema_types.branch_for(schema, value)
    if isinstance(value, dict):
        for name, member in value.items():
            definition = schema_types.member_schema(form, name)
            yield from _leaves(member, definition, _slot(name, definition, ""), (*path, name))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            definition = schema_types.item_schema(form, index)
            yield from _leaves(item, definition, _slot(slot.name, definition, slot.about), (*path, index))
    elif value not in (None, ""):
        yield path, value, replace(slot, form=form)


class _Grounder:
    def __init__(self, evidence: Evidence, part: Sequence[Span], quotes: Sequence[Span | None]) -> None:
        self.evidence = evidence
        self.part = part
        self.quotes = quotes
        self.located = list(dict.fromkeys(quote for quote in quotes if quote))

    def claims(self, value: Json, schema: Json, path: Path, slot: Slot) -> Iterator[Claim]:
        form = schema_types.branch_for(schema, value)
        if isinstance(value, dict) and not _is_money(value):
            for name, member in value.items():
                definition = schema_types.member_schema(form, name)
                yield from self.claims(member, definition, (*path, name), _slot(name, definition, ""))
        elif isinstance(value, list):
            in_order = not path and len(value) == len(self.quotes)
            for index, item in enumerate(value):
                definition = schema_types.item_schema(form, index)
                item_slot = _slot(slot.name, definition, slot.about)
                if claim := self._claim(item, definition, item_slot, index if in_order else None):
                    yield replace(claim, path=path, is_item=True)
        elif claim := self._claim(value, schema, slot, None):
            yield replace(claim, path=path)

    def _claim(self, value: Json, schema: Json, slot: Slot, position: int | None) -> Claim | None:
        leaves = list(_leaves(value, schema, slot))
        if not leaves:
            return None
        candidates = self._candidates([leaf for _, leaf, _ in leaves], position)
        if not candidates:
            reason = "The quote is not in the document." if self.quotes else "The model gave no quote."
            return Claim((), Fact(State.UNVERIFIED, value, reason=reason))
        table = [[self._judge(value, *leaf, quote) for leaf in leaves] for quote in candidates]
        best = min(table, key=lambda row: sum(_BEST_FIRST.index(verdict.state) for verdict in row))
        kept, members = deepcopy(value), []
        for column, (path, leaf, _) in reversed(list(enumerate(leaves))):
            if best[column].state.supported:
                continue
            verdict = min((row[column] for row in table), key=lambda v: _BEST_FIRST.index(v.state))
            members.append(replace(_fact(verdict, leaf), pointer=pointer_to(*path)))
            if not verdict.state.supported and not (path and _drop(kept, path, schema)):
                return Claim((), _fact(verdict, value))
        good = [verdict for verdict in best if verdict.state.supported]
        if not good:
            return Claim((), _fact(best[0], value))
        state = State.FOUND if any(verdict.state is State.FOUND for verdict in good) else State.DERIVED
        span = Span(min(v.span.start for v in good), max(v.span.end for v in good))
        return Claim((), _fact(Verdict(state, span), kept), members=tuple(reversed(members)))

    def _judge(self, whole: Json, path: Path, leaf: Json, slot: Slot, quote: Span) -> Verdict:
        verdict = judge(leaf, slot, quote, self.evidence)
        if path == ("currency",) and _is_money(whole) and verdict.state.supported:
            # A quote may hold two sums; the currency must be that of this one.
            sums = [m for m, _ in self.evidence.mentions(amounts, quote) if m.currency]
            own = [m for m in sums if m.amount == Decimal(str(whole["amount"]))]
            stated = {code for m in own for code in (m.currency, *self._currencies(m, quote))}
            if own and len(leaf) == 3 and leaf not in stated:
                return Verdict(State.UNVERIFIED, quote, f"The quote gives this amount in {own[0].currency}.")
        return verdict

    def _currencies(self, sum_: AmountMention, quote: Span) -> set[str]:
        base = self.evidence.context_start(quote)
        return currencies(self.evidence.text[base + sum_.start : base + sum_.end])

    def _candidates(self, leaves: list[Json], position: int | None) -> list[Span]:
        """The quotes that may support a value, the likeliest first."""
        strings = [leaf for leaf in leaves if isinstance(leaf, str)]
        locator = self.evidence.locator
        own = [span for s in strings if support.is_passage(s) and (span := locator.locate(s, self.part))]
        if position is not None:
            given = self.quotes[position]
            if given is None:
                # Its own quote is not in the text. Another item's quote counts only if it states the value outright.
                return own + [q for q in self.located if any(any(locator.occurrences(s, q)) for s in strings)]
            own.insert(0, given)
        words = " ".join(strings)
        others = sorted(self.located, key=lambda quote: -support.overlap(words, quote.of(self.evidence.text)))
        joint = [
            Span(first.start, max(first.end, second.end))
            for first, second in pairwise(sorted(self.located))
            if position is None and second.end - first.start <= _LONGEST_JOINT_QUOTE
        ]
        return list(dict.fromkeys(own + others + joint))


def _is_money(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() == {"amount", "currency"}
        and type(value["amount"]) in (int, float)
        and isinstance(value["currency"], str | None)
    )


def _fact(verdict: Verdict, value: Json) -> Fact:
    shown = None if verdict.state.is_gap else value
    return Fact(verdict.state, shown, verdict.span, CONFIDENCE.get(verdict.state), verdict.reason)


def _drop(value: Json, path: Path, schema: Json) -> bool:
    """Take an unsupported member out of an item, if the schema allows the item without it."""
    holder = value
    for step in path[:-1]:
        holder = holder[step]
    if isinstance(holder, dict):
        holder[path[-1]] = None
        if allows(schema, value):
            return True
    del holder[path[-1]]
    return allows(schema, value)


def cite(field: Field, value: Json, schema: Json, evidence: Evidence, near: Span | None) -> Span | None:
    """Of the sentences that state it, the one most like the field's description, then the nearest to `near`."""
    about = f"{field.name.replace('_', ' ')} {field.description}"
    stating = [
        span for span in sentences(evidence.text) if is_stated(field.name, value, schema, span, evidence)
    ]
    return min(
        stating,
        key=lambda span: (
            -support.overlap(about, span.of(evidence.text)),
            abs(span.start - (near.start if near else 0)),
        ),
        default=None,
    )
