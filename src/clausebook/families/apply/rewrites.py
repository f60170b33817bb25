"""What becomes of a term for which no change was read, when its clause is amended. Own fields go this way."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from clausebook.facts import REVIEW_BELOW, State
from clausebook.families.amendment import Action, Change, Quote
from clausebook.families.apply.step import BUILT_IN, THE_END, Step, is_in, same_value
from clausebook.families.apply.values import outcome
from clausebook.families.changes.instructions import speaks_of_itself
from clausebook.families.changes.statement import Statement
from clausebook.families.terms import Cited, Term, as_items, value_of
from clausebook.families.wording import one_line, values_in
from clausebook.text.blanks import redactions
from clausebook.text.dates import DateMention
from clausebook.text.durations import DurationMention
from clausebook.text.money import AmountMention
from clausebook.text.normalise import comparable, fold
from clausebook.text.rates import PercentMention, percentages

_UNITS = frozenset(
    {"days", "months", "years", "percent", "pct", "amount", "date", "period", "number", "usd", "has"}
)
_INSTRUCTION = 300


def rewritten(step: Step, name: str, rewrites: Sequence[Change], understood: Sequence[Quote]) -> Term:
    """A term for which no change was read: what becomes of it when its clause is amended."""
    term, value = step.terms[name], step.value(name)
    stated = [
        each
        for each in step.amendment.terms.get(name, ())
        if each.state.supported and each.quote.text and not speaks_of_itself(each.quote.text)
    ]
    inside = [each for each in stated if any(each.quote.overlaps(change.quote) for change in rewrites)]
    if name != "fees" and any(each.pointer[1:].isdecimal() for each in (*term, *stated)):
        return _items(step, name, inside, rewrites)
    naming = [each for each in rewrites if step.is_named(each, name)]
    touching = [each for each in naming if not (each.partial and any(map(each.quote.overlaps, understood)))]
    is_own = name not in BUILT_IN
    about_it = [each for each in rewrites if is_own and _names(each, name, all)]
    if inside and is_own and (about_it or touching or not any(each.in_doubt for each in inside)):
        return _own_field(step, name, inside, next(c for c in rewrites if inside[0].quote.overlaps(c.quote)))
    if inside and name not in (*THE_END, "fees") and any(inside[0].quote.overlaps(c.quote) for c in touching):
        is_the_same = same_value(value_of(tuple(inside)), value)
        return () if is_the_same else tuple(replace(each, since=step.since) for each in inside)
    if touching and value is not None:
        change, signed = touching[0], step.base.terms[name][0]
        if change.value == "":
            if name in THE_END or change.partial:
                return step.doubted(name, change, "The clause that states it is deleted.")
            return (
                step.cited(change, False if name == "automatic_renewal" else None, "Its clause is deleted."),
            )
        like = step.value("term") if name == "expiry_date" and signed.state is State.DERIVED else value
        values = values_in(change.value, like)
        is_kept = any(same_value(each, like) for each in values) and (len(values) == 1 or not change.partial)
        if is_kept or (isinstance(like, str) and not values and comparable(like) in comparable(change.value)):
            return ()
        if change.partial:
            return step.questioned(name, change, "amends the clause that states it")
        if redactions(change.value) and not values_in(change.value.partition(":")[2], like):
            return step.doubted(
                name, change, "Its clause is replaced by words that this copy hides.", State.REDACTED
            )
        return step.doubted(
            name,
            change,
            "The clause that states it is replaced, and no value for it was read in the new one.",
        )
    if about_it and value is not None:
        if redactions(about_it[0].value):
            return step.doubted(
                name, about_it[0], "It was changed to a value that this copy hides.", State.REDACTED
            )
        return step.questioned(name, about_it[0], "may change it")
    if (
        is_own
        and stated
        and not any(
            each.quote.overlaps(stated[0].quote)
            for each in step.amendment.changes
            if each.since or each.until
        )
        and (stated[0].confidence or 1) >= REVIEW_BELOW
        and not same_value(stated[0].value, value)
    ):
        return step.questioned(
            name, Change(Action.UNCLEAR, name, quote=stated[0].quote), "gives another value"
        )
    return ()


def _own_field(step: Step, name: str, read: Sequence[Cited], change: Change) -> Term:
    """An engine reads the amendment like any contract, so its value may be the old one, or only the increase."""
    was, value, text = step.value(name), value_of(tuple(read)), one_line(change.quote.text or "")
    statement = Statement(text, fold(text))
    mentions: list[DateMention | DurationMention | AmountMention | PercentMention] = [
        *statement.days,
        *statement.lengths,
        *statement.sums,
        *percentages(text),
    ]
    stated = {each: values_in(text[each.start : each.end], value) for each in mentions}
    if same_value(value, was):
        others = any(each and not same_value(each[0], was) for each in stated.values())
        return step.questioned(name, change, "may give another value") if others and len(stated) == 2 else ()
    is_meant = (
        step.is_named(change, name)
        or _names(change, name, any)
        or step.is_old(replace(change, old=text), was)
    )
    is_sure = is_meant or read[0].origin != "offline"
    if was is not None and (change.doubt or not is_sure or any(each.in_doubt for each in read)):
        return step.questioned(name, change, "may change it, or a part of it")
    for mention, values in stated.items():
        action = statement.action(mention.start, mention.end)
        if values and same_value(values[0], value) and action is not Action.SET:
            is_a_share = isinstance(mention, PercentMention)
            doubt = "It may be a share of the old value, or points added to it." if is_a_share else None
            return outcome(step, name, replace(change, action=action, field=name, value=value, doubt=doubt))
    return tuple(replace(each, since=step.since) for each in read)


def _names(change: Change, field: str, enough: Callable[[Iterable[bool]], bool]) -> bool:
    """Whether a passage has the words of a field's name, less its unit: `payment_days` is named by "payments"."""
    words = re.findall(r"[^\W_]+", comparable(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", field)))
    stems = [word[:5] for word in words if word not in _UNITS and (len(word) > 2 or not word.isascii())]
    low = comparable((change.quote.text or "")[:_INSTRUCTION])
    return bool(stems) and enough(stem in low for stem in stems)


def _items(step: Step, name: str, added: Sequence[Cited], rewrites: Sequence[Change]) -> Term:
    """A list loses the items of clauses that are replaced whole, and gains those of the new wording."""
    before = [each for each in step.terms[name] if each.pointer[1:].isdecimal()]
    items = [each for each in before if not is_gone(step, each, rewrites)]
    items += [
        replace(each, since=step.since)
        for each in added
        if each.pointer[1:].isdecimal() and not is_struck(each, rewrites)
    ]
    if items == before:
        return ()
    return as_items(items) or (step.cited(rewrites[0], None, "Their clauses are replaced."),)


def is_gone(step: Step, item: Cited, rewrites: Sequence[Change]) -> bool:
    whole = [section for each in rewrites if not (each.partial or each.doubt) for section in each.sections]
    return item.source == step.base.path and is_in(item.quote.clause, whole)


def is_struck(item: Cited, changes: Sequence[Change]) -> bool:
    """An engine finds a non-compete in "The non-compete is deleted"."""
    return any(each.value == "" and each.quote.overlaps(item.quote) for each in changes)
