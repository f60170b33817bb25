"""Tells from the base which term a change is meant for: by the clause that it names, or the old value."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.facts import Json
from clausebook.families.amendment import Action, Change
from clausebook.families.apply.step import AS_SIGNED, BUILT_IN, NOTICE, Step, same_value
from clausebook.families.changes.sums import MAY_BE_ANOTHER_SUM, values_in
from clausebook.families.terms import value_of
from clausebook.text.blanks import redactions
from clausebook.text.normalise import comparable


def aimed(step: Step, change: Change) -> Change:
    """Of two terms that the same words can mean, the one that has the old value or is in the clause named."""
    if change.origin == "correction" or change.partial:
        return change
    if change.doubt == MAY_BE_ANOTHER_SUM:
        fees, total = step.value("fees") or [], step.value("contract_value")
        if step.is_old(change, total) or step.is_named(change, "contract_value") or not (fees or change.old):
            return replace(change, doubt=None)
        meant = [fee for fee in fees if step.is_old(change, fee)] or (fees if total is None else [])
        if len(meant) == 1:
            return replace(change, field="fees", value=change.value | {"per": meant[0]["per"]}, doubt=None)
        return replace(change, partial=True)
    if (
        change.field == "fees"
        and not step.value("fees")
        and step.value("contract_value")
        and not isinstance(change.value, dict)
    ):
        return replace(change, field="contract_value")
    if change.field in NOTICE:
        named = [name for name in NOTICE if step.is_named(change, name)]
        as_it_was = [name for name in NOTICE if step.is_old(change, step.value(name))]
        if fitting := next((each for each in (named, as_it_was) if len(each) == 1), None):
            return replace(change, field=fitting[0])
    return change


def replaced_words(step: Step, change: Change) -> Iterator[Change]:
    if change.action is not Action.REPLACE or not change.old:
        return
    old, found = comparable(change.old), []
    for name, term in step.terms.items():
        value = value_of(term)
        if value is None or name in AS_SIGNED or (isinstance(value, list) and name != "fees"):
            continue
        numbered = change.sections and any(each.quote.clause for each in step.base.terms.get(name, ()))
        quoted = any(
            old in comparable(each.quote.text or "") for each in (*term, *step.base.terms.get(name, ()))
        )
        if not (step.is_named(change, name) if numbered else quoted):
            continue
        for each in value if name == "fees" else [value]:
            if (new := _with_words(each, change)) is not None:
                found.append((quoted, replace(new, field=name)))
    found = [each for each in found if each[0]] or found
    fields = {str(each.field) for _, each in found}
    several = len(fields) > 1 and not fields <= {*NOTICE} and len(fields & BUILT_IN) > 1
    for _, each in found:
        yield replace(each, doubt="The same words state another term too.") if several else each


def _with_words(value: Json, change: Change) -> Change | None:
    """The change to a value if the old words state it."""
    old, new = (values_in(words, value) for words in (change.old or "", change.value))
    place = next((index for index, each in enumerate(old) if same_value(each, value)), None)
    if place is None and not (
        not old and isinstance(value, str) and comparable(value) in comparable(change.old or "")
    ):
        return None
    if place is not None and len(new) == len(old):
        return replace(change, action=Action.SET, value=new[place])
    if redactions(change.value):
        return replace(change, action=Action.REDACTED)
    if place is None:
        before, _, after = re.split(f"(?i)({re.escape(value)}|$)", change.old or "", maxsplit=1)
        if change.value.startswith(before) and change.value.endswith(after):
            return replace(
                change, action=Action.SET, value=change.value.removeprefix(before).removesuffix(after)
            )
    return replace(change, action=Action.UNCLEAR)
