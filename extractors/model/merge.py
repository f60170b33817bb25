"""Merges the claims made for a field, over all parts of a document, into one finding."""

from collections.abc import Sequence
from dataclasses import replace

from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.grounding import support
from clausebook.extractors.grounding.claims import Claim, Path
from clausebook.extractors.grounding.locate import letters_and_digits
from clausebook.extractors.validation import allows, is_duration, problem_with
from clausebook.facts import Fact, Finding, Json, State, pointer_to
from clausebook.text.durations import same_duration


def merge(field: Field, parts: Sequence[Sequence[Claim]], absence: State) -> Finding:
    """`absence` is what it means that no part had the field."""
    by_path: dict[tuple[Path, bool], list[tuple[int, Claim]]] = {}
    for number, claims in enumerate(parts):
        for claim in claims:
            by_path.setdefault((claim.path, claim.is_item), []).append((number, claim))
    if len(by_path) > 1 and all(c.fact.state.is_gap for _, c in by_path.get(((), False), ())):
        by_path.pop(((), False), None)
    facts: list[Fact] = []
    pieces: dict[Path, Json] = {}
    for (path, is_item), numbered in by_path.items():
        settled = _items(numbered, field) if is_item else _single([claim for _, claim in numbered], field)
        for index, claim in enumerate(settled):
            pointer = pointer_to(*path, index) if is_item else pointer_to(*path)
            facts += [replace(fact, pointer=pointer + fact.pointer) for fact in (claim.fact, *claim.members)]
        if supported := [claim.fact.value for claim in settled if claim.fact.state.supported]:
            pieces[path] = supported if is_item else supported[0]
    if not pieces:
        is_list = isinstance(schema_types.outline(field.definition), list) and allows(field.definition, [])
        empty = is_list and not any(fact.state.unresolved for fact in facts)
        return Finding([] if empty else None, tuple(facts) or (Fact(absence),))
    value = _assemble(pieces, field.definition)
    if problem := problem_with(field.definition, value):
        return Finding.held_back(facts, f"What is supported does not fit the schema on its own: {problem}")
    return Finding(value, _as_one_fact(value, facts))


def _single(claims: list[Claim], field: Field) -> list[Claim]:
    distinct: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: not claim.fact.state.supported):
        if not any(_agree(claim.fact.value, kept.fact.value) for kept in distinct):
            distinct.append(claim)
    supported = [claim for claim in distinct if claim.fact.state.supported]
    doubted = [claim for claim in distinct if claim.fact.state is State.CONFLICTING]
    if not supported:
        return doubted or sorted(distinct, key=lambda claim: not claim.fact.state.is_gap)[:1]
    if all(_is_summary(claim.fact) for claim in supported):
        joined = " ".join(claim.fact.value for claim in supported)
        if len(supported) > 1 and not supported[0].path and allows(field.definition, joined):
            further = tuple(claim.fact for claim in supported[1:])
            return [replace(supported[0], fact=replace(supported[0].fact, value=joined), members=further)]
        return supported[:1]
    if len(supported) == 1 and not doubted:
        return supported
    reason = "Different parts of the document give different values."
    return [
        Claim(
            c.path, replace(c.fact, state=State.CONFLICTING, confidence=None, reason=c.fact.reason or reason)
        )
        for c in supported + doubted
    ]


def _is_summary(fact: Fact) -> bool:
    return fact.state is State.DERIVED and isinstance(fact.value, str) and support.is_prose(fact.value, "")


def _items(numbered: list[tuple[int, Claim]], field: Field) -> list[Claim]:
    """Each item once, the supported first, so that their pointers match the record."""
    kept: list[tuple[int, Claim]] = []
    # A party has several aliases, and is still one party. In a user's list, another role is another item.
    aliases = ["role"] if field.name == "parties" else []
    for part, claim in sorted(numbered, key=lambda pair: not pair[1].fact.state.supported):
        for index, (earlier_part, earlier) in enumerate(kept):
            # One reply may list two equal instalments; two parts that do so are repeating each other.
            separate = part == earlier_part and claim.fact.span != earlier.fact.span
            if _agree(claim.fact.value, earlier.fact.value, aliases) and not (
                separate and _has_number(claim.fact.value)
            ):
                if claim.fact.state.supported and _filled(claim.fact.value) > _filled(earlier.fact.value):
                    kept[index] = (part, claim)
                break
        else:
            kept.append((part, claim))
    return [claim for _, claim in kept]


def _agree(a: Json, b: Json, but: Sequence[str] = ()) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        shared = [key for key in a if a[key] is not None and b.get(key) is not None and key not in but]
        return all(_agree(a[key], b[key]) for key in shared) if shared else a == b
    if isinstance(a, str) and isinstance(b, str):
        if is_duration(a) and is_duration(b):
            return same_duration(a, b)
        return letters_and_digits(a) == letters_and_digits(b) and support.same_figures(a, b, b)
    return bool(a == b)


def _has_number(value: Json) -> bool:
    return any(
        type(member) in (int, float) for member in (value.values() if isinstance(value, dict) else [value])
    )


def _filled(value: Json) -> int:
    return sum(member is not None for member in value.values()) if isinstance(value, dict) else 0


def _assemble(pieces: dict[Path, Json], schema: Json) -> Json:
    if () in pieces:
        return pieces[()]
    names = list(dict.fromkeys(str(path[0]) for path in pieces))
    form = schema_types.branch_for(schema, dict.fromkeys(names))
    value = {}
    for name in dict.fromkeys([*form.get("properties", {}), *names]):
        member = schema_types.member_schema(form, name)
        if name in names:
            value[name] = _assemble({path[1:]: v for path, v in pieces.items() if path[0] == name}, member)
        elif name in form.get("required", []):
            empties: list[Json] = [None, []]
            value |= next(({name: empty} for empty in empties if allows(member, empty)), {})
    return value


def _as_one_fact(value: Json, facts: list[Fact]) -> tuple[Fact, ...]:
    """An object is one fact where one quote supports it all, and otherwise a fact for each member."""
    one_quote = len({fact.span for fact in facts}) == 1 and all(fact.state.supported for fact in facts)
    if isinstance(value, dict) and one_quote and not any(isinstance(v, list) for v in value.values()):
        weakest = min(facts, key=lambda fact: fact.confidence or 0)
        return (replace(weakest, value=value, pointer=""),)
    return tuple(facts)
