"""What becomes of a term for which no change was read, when its clause is amended. Own fields and risks go this way."""

from collections.abc import Sequence
from dataclasses import replace

from clausebook.facts import REVIEW_BELOW, State
from clausebook.families.amendment import ENDED, Action, Change, Quote
from clausebook.families.apply.step import BUILT_IN, THE_END, Step, is_in, same_value
from clausebook.families.changes.instructions import speaks_of_itself
from clausebook.families.changes.sums import values_in
from clausebook.families.terms import DOUBTED, Cited, Term, Terms, as_items, value_of
from clausebook.text.normalise import comparable


def rewritten(
    step: Step, name: str, rewrites: Sequence[Change], understood: Sequence[Quote], new: Terms
) -> Term:
    """A term for which no change was read: what becomes of it when its clause is amended."""
    term, value = step.terms[name], step.value(name)
    stated = [
        each
        for each in step.amendment.terms.get(name, ())
        if each.state.supported and each.quote.text and not speaks_of_itself(each.quote.text)
    ]
    inside = [each for each in stated if any(each.quote.overlaps(change.quote) for change in rewrites)]
    if name != "fees" and any(each.pointer[1:].isdecimal() for each in (*term, *stated)):
        return _items(step, name, stated if name == "risks" else inside, rewrites, new)
    naming = [each for each in rewrites if step.is_named(each, name)]
    touching = [each for each in naming if not (each.partial and any(map(each.quote.overlaps, understood)))]
    is_own = name not in BUILT_IN
    if inside and (
        is_own
        or (name not in (*THE_END, "fees") and any(inside[0].quote.overlaps(c.quote) for c in touching))
    ):
        if same_value(value_of(tuple(inside)), value):
            return ()
        return tuple(replace(each, since=step.since) for each in inside)
    if touching and value is not None:
        change, signed = touching[0], step.base.terms[name][0]
        if change.value == "":
            if name in THE_END or change.partial:
                return step.doubted(name, change, "The clause that states it is deleted.")
            return (
                step.cited(change, False if name == "automatic_renewal" else None, "Its clause is deleted."),
            )
        like = step.value("term") if name == "expiry_date" and signed.state is State.DERIVED else value
        if any(same_value(each, like) for each in values_in(change.value, like)) or (
            isinstance(like, str) and comparable(like) in comparable(change.value)
        ):
            return ()
        if change.partial:
            return step.questioned(name, change, "amends the clause that states it")
        return step.doubted(
            name,
            change,
            "The clause that states it is replaced, and no value for it was read in the new one.",
        )
    if (
        is_own
        and stated
        and (stated[0].confidence or 1) >= REVIEW_BELOW
        and not same_value(stated[0].value, value)
    ):
        return step.questioned(
            name, Change(Action.UNCLEAR, name, quote=stated[0].quote), "gives another value"
        )
    return ()


def _items(step: Step, name: str, added: Sequence[Cited], rewrites: Sequence[Change], new: Terms) -> Term:
    """A list loses the items of clauses that are replaced whole, and gains those of the new wording."""
    before = [each for each in step.terms[name] if each.pointer[1:].isdecimal()]
    gone = [section for each in rewrites if not each.partial for section in each.sections]
    changed = [each.quote for field in new if field != "parties" for each in step.base.terms.get(field, ())]
    items = []
    for item in before:
        own = item.source == step.base.path
        if own and is_in(item.quote.clause, gone):
            continue
        rests_on_a_change = own and name == "risks" and any(map(item.quote.overlaps, changed))
        why = f"{step.amendment.name} changes a term in these words."
        items.append(
            replace(item, confidence=DOUBTED, reason=why)
            if rests_on_a_change and _may_lapse(item, new)
            else item
        )
    items += [replace(each, since=step.since) for each in added if each.pointer[1:].isdecimal()]
    if items == before:
        return ()
    return as_items(items) or (step.cited(rewrites[0], None, "Their clauses are replaced."),)


def _may_lapse(risk: Cited, new: Terms) -> bool:
    """A later end leaves a renewal clause as risky as it was."""
    return bool(new.keys() - {*THE_END, "term_kind", ENDED}) or "term" in str(risk.value.get("rule"))
