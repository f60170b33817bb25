"""A contract's terms, each with the place that it comes from, and the files that they are worked out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TypeAlias

from clausebook.deadlines.inputs import Contract, Input
from clausebook.deadlines.wording import sentence_of
from clausebook.facts import REVIEW_BELOW, Json, State, steps_of
from clausebook.families.amendment import Change, Quote
from clausebook.families.identity import Identity

DOUBTED = 0.3
"""The confidence in a term that stands, though an amendment may have changed it."""


@dataclass(frozen=True, slots=True)
class Cited:
    """A value or a list's item. One that a change has left `unverified` keeps the last value that was known."""

    value: Json
    state: State
    source: str
    quote: Quote = field(default_factory=Quote)
    pointer: str = ""
    since: date | None = None
    confidence: float | None = None
    origin: str | None = None
    reason: str | None = None

    @property
    def in_doubt(self) -> bool:
        weak = self.state.supported and self.confidence is not None and self.confidence < REVIEW_BELOW
        return weak or self.state.unresolved


Term: TypeAlias = tuple[Cited, ...]
Terms: TypeAlias = Mapping[str, Term]


@dataclass(frozen=True)
class RiskRule:
    """A rule of the playbook, as far as it can be put to the terms in force."""

    id: str
    severity: str | None
    """None where it depends on the side."""
    reason: str
    when: Sequence[tuple[str, str, Json]]
    """Each test's dotted path, name and operand."""
    kinds: Sequence[str] | None


@dataclass(frozen=True)
class Member:
    """One file, under all the schemas that it was read under."""

    identity: Identity
    name: str
    status: str
    contracts: Sequence[Contract] = ()
    """What its deadlines are worked out from under each schema, `contract` first."""
    changes: Sequence[Change] = ()
    said: Sequence[Change] = ()
    """What people have said that it changes. That takes the place of what was read."""
    clauses: Sequence[str] = ()
    """For an amendment, the types of clause found in it whose absence is a risk."""
    terms: Terms = field(default_factory=dict)
    rules: Sequence[RiskRule] = ()

    @property
    def path(self) -> str:
        return self.identity.path

    @property
    def contract(self) -> Contract:
        if not self.contracts:
            return Contract(self.path, self.name, "", self.status, False, False, self.identity.text_sha)
        inputs = {
            name: each for contract in reversed(self.contracts) for name, each in contract.inputs.items()
        }
        return replace(self.contracts[0], inputs=inputs)


def value_of(term: Term) -> Json:
    """The supported value that a term's facts add up to."""
    supported = [(steps_of(each.pointer), each.value) for each in term if each.state.supported]
    if whole := [value for steps, value in supported if not steps]:
        return whole[0]
    if supported and not supported[0][0][0].isdecimal():
        members: dict[str, Json] = {}
        for steps, value in supported:
            _put(members, steps, value)
        return members
    return [value for steps, value in supported if len(steps) == 1] or None


def as_items(items: Sequence[Cited]) -> Term:
    return tuple(replace(item, pointer=f"/{index}") for index, item in enumerate(items))


def amended(contract: Contract, changed: Terms) -> Contract:
    """The contract's inputs to its deadlines, with those that have changed."""
    inputs = dict(contract.inputs)
    for name, (first, *_) in changed.items():
        if first.pointer:
            continue
        # What a period is for is told by the sentence that the amendment puts its new length into.
        context = sentence_of(contract[name]) if name in ("notice_period", "renewal_term") else ""
        state = State.FOUND if first.value is not None else first.state
        quote = f"{context} {first.quote.text or ''}".strip()
        origin = "correction" if first.origin == "correction" else "amendment"
        inputs[name] = Input(name, first.value, state, origin, None, None, quote)
    return replace(contract, inputs=inputs)


def _put(holder: Json, steps: Sequence[str], value: Json) -> None:
    if isinstance(holder, list):
        holder += [value] if len(steps) == 1 else []
    elif len(steps) == 1:
        holder[steps[0]] = value
    elif isinstance(holder, dict):
        _put(holder.setdefault(steps[0], [] if steps[1].isdecimal() else {}), steps[1:], value)
