"""The risks after an amendment: rules on the terms are checked again, and clauses come and go."""

import re
from collections.abc import Sequence
from dataclasses import replace

from clausebook.facts import Json, State
from clausebook.families.amendment import Action, Change
from clausebook.families.apply.rewrites import is_gone, is_struck
from clausebook.families.apply.step import Step, is_in
from clausebook.families.terms import DOUBTED, Cited, RiskRule, Term, Terms, as_items, value_of
from clausebook.text.comparisons import in_words, passes, values_within
from clausebook.text.normalise import comparable

_SEVERITIES = ("low", "medium", "high")
_PLACEHOLDER = re.compile(r"\{([^{}\s]+)\}")


def risks_in_force(step: Step, changes: Sequence[Change], new: Terms) -> Terms:
    """`risks` and `risk_level`, where they differ from what they were. `new` has the terms that have changed."""
    before = _items(step.terms.get("risks", ()))
    if "risks" not in step.terms:
        return {}
    risks = _items(new["risks"]) if "risks" in new else _after(step, before, changes, new)
    if risks == before:
        return {}
    none = step.cited(Change(Action.SET, "risks"), None, "No rule is tripped any more.")
    return {"risks": as_items(risks) or (none,), **_level(step, before, risks)}


def _after(step: Step, before: Sequence[Cited], changes: Sequence[Change], new: Terms) -> list[Cited]:
    terms, rewrites = {**step.terms, **new}, [each for each in changes if each.action is Action.REWRITE]
    on_terms = {rule.id for rule in step.base.rules if all(_field(test) in terms for test in rule.when)}
    risks = [
        each if _rule(each) in on_terms else _doubted_if_amended(step, each, rewrites)
        for each in before
        if _rule(each) in on_terms or not (is_gone(step, each, rewrites) or _is_deleted(each, changes))
    ]
    known = {(each.source, _rule(each)) for each in risks}
    risks += [
        replace(each, since=step.since)
        for each in _items(step.amendment.terms.get("risks", ()))
        if each.quote.text
        and step.amendment is not step.base
        and _rule(each) not in on_terms
        and (each.source, _rule(each)) not in known
        and not is_struck(each, changes)
    ]
    for rule in step.base.rules:
        if any(
            test[2] == "absent" and _field(test) in step.amendment.clauses and _field(test) not in terms
            for test in rule.when
        ):
            risks = [each for each in risks if _rule(each) != rule.id]
        elif any(_field(test) in new for test in rule.when):
            risks = _checked_again(step, rule, risks, terms, new)
    return sorted(risks, key=lambda each: (-_gravity(each), not each.quote.text))


def _checked_again(
    step: Step, rule: RiskRule, risks: Sequence[Cited], terms: Terms, new: Terms
) -> list[Cited]:
    others, answers = (
        [each for each in risks if _rule(each) != rule.id],
        [_holds(test, terms) for test in rule.when],
    )
    if False in answers:
        return others
    changed = [new[_field(test)][0] for test in rule.when if _field(test) in new]
    if None in answers or not rule.severity:
        why = f"{step.amendment.name} changes a term that this rule reads."
        is_known = not any(each.in_doubt or each.state.is_gap for each in changed)
        return (
            [*risks]
            if is_known
            else [each if each in others else replace(each, confidence=DOUBTED, reason=why) for each in risks]
        )
    if rule.kinds is not None and (step.base.contract["contract_kind"].value or "other") not in rule.kinds:
        return [*risks]
    reason = _PLACEHOLDER.sub(
        lambda name: ", ".join(map(in_words, _values(name[1], terms))) or "none", rule.reason
    )
    risk = {"rule": rule.id, "severity": rule.severity, "reason": reason}
    cited = min(changed, key=lambda each: not each.in_doubt)
    return [*others, replace(cited, value=risk, state=State.DERIVED, origin="playbook")]


def _holds(test: tuple[str, str, Json], terms: Terms) -> bool | None:
    """None where the terms cannot tell."""
    path, name, operand = test
    term = terms.get(_field(test))
    if (
        term is None
        or name == "against"
        or any(each.state.unresolved or each.state is State.REDACTED for each in term)
    ):
        return None
    try:
        return any(passes(value, name, operand) for value in _values(path, terms)) != bool(
            operand == "absent"
        )
    except TypeError:
        return None


def _values(path: str, terms: Terms) -> list[Json]:
    field, *steps = path.split(".")
    return values_within(value_of(terms.get(field, ())), steps)


def _is_deleted(risk: Cited, changes: Sequence[Change]) -> bool:
    words = comparable(risk.quote.text or "").strip(" .。")
    return bool(words) and any(each.value == "" and words in comparable(each.old or "") for each in changes)


def _doubted_if_amended(step: Step, risk: Cited, rewrites: Sequence[Change]) -> Cited:
    """Its clause is edited, or a sentence deletes something by the rule's name."""
    stem = _rule(risk).replace("-", "")[:9]
    for each in rewrites if risk.quote.text and risk.source != step.amendment.path else ():
        by_name = each.value == "" and stem in re.sub(r"\W", "", comparable(each.quote.text or ""))
        if by_name or (risk.source == step.base.path and is_in(risk.quote.clause, each.sections)):
            return replace(
                risk, confidence=DOUBTED, reason=f"{step.amendment.name} amends the clause behind this risk."
            )
    return risk


def _level(step: Step, before: Sequence[Cited], risks: Sequence[Cited]) -> Terms:
    worst = max(risks, key=_gravity, default=None)
    gravity = _gravity(worst) if worst else 0
    if "risk_level" not in step.terms or gravity == max(map(_gravity, before), default=0):
        return {}
    why = f"Rule {_rule(worst)}, among the risks in force." if worst else "No rule is tripped any more."
    level = step.cited(Change(Action.SET, "risk_level"), _SEVERITIES[gravity], why)
    if worst and worst.quote.text:
        level = replace(level, source=worst.source, quote=worst.quote, confidence=worst.confidence)
    return {"risk_level": (level,)}


def _items(term: Term) -> list[Cited]:
    return [
        replace(each, pointer="")
        for each in term
        if each.pointer[1:].isdecimal() and isinstance(each.value, dict)
    ]


def _field(test: tuple[str, str, Json]) -> str:
    return test[0].partition(".")[0]


def _rule(risk: Cited) -> str:
    return str(risk.value.get("rule"))


def _gravity(risk: Cited) -> int:
    severity = risk.value.get("severity")
    return _SEVERITIES.index(severity) if severity in _SEVERITIES else 0
