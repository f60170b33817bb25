"""Applies the changes that one amendment makes on one day. What cannot be applied leaves its term in doubt."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from clausebook.deadlines.rules import rules_for
from clausebook.families.amendment import ENDED, Action, Change, Quote
from clausebook.families.apply.following import following
from clausebook.families.apply.rewrites import rewritten
from clausebook.families.apply.risks import risks_in_force
from clausebook.families.apply.step import AS_SIGNED, THE_END, Step
from clausebook.families.apply.targets import aimed, replaced_words
from clausebook.families.apply.values import reconciled
from clausebook.families.terms import Member, Terms, value_of

_SAID_ANOTHER_WAY = (("term", "expiry_date"), ("termination_notice", "notice_period"))
"""Once the first is read, words that only touch the second tell nothing more."""


def apply(
    base: Member, changed: Terms, amendment: Member, changes: Sequence[Change], since: date | None
) -> Terms:
    """The terms that these changes alter, given those that earlier ones have."""
    step = Step(base, changed, amendment, since)
    by_field: dict[str, list[Change]] = defaultdict(list)
    replaced = [new for each in changes if each.field is None for new in replaced_words(step, each)]
    # Where the contract's own words show which term a sentence changes, that is better than its cues.
    settled = {each.quote for each in replaced if each.action is Action.SET and not each.doubt}
    by_words = {each.field for each in replaced if each.quote in settled}
    by_cues = (
        each
        for each in changes
        if each.field and not (each.quote in settled and (each.field in by_words or not _is_plain(each)))
    )
    for each in (*replaced, *filter(None, (aimed(step, each) for each in by_cues))):
        by_field[str(each.field)].append(each)
    for read, vague in _SAID_ANOTHER_WAY:
        if any(each.action is Action.SET and not each.partial for each in by_field.get(read, ())):
            by_field[vague] = [each for each in by_field[vague] if each.action is not Action.UNCLEAR]
    new = {name: term for name, own in by_field.items() if own and (term := reconciled(step, name, own))}
    new |= following(step, new)
    understood = [
        c.quote
        for name, own in by_field.items()
        for c in own
        if name in new and c.action is not Action.UNCLEAR
    ]
    rewrites = [each for each in changes if each.action is Action.REWRITE]
    for name in sorted(step.terms.keys() - AS_SIGNED - {ENDED, "risks"}) if amendment is not base else ():
        unread = name not in new or {each.action for each in by_field.get(name, ())} == {Action.UNCLEAR}
        if unread and not (name in THE_END and new.keys() & {*THE_END}):
            term = rewritten(step, name, rewrites, understood)
            new |= {name: term} if term else {}
    new = {**following(step, new), **new}
    return {**risks_in_force(step, changes, new), **new}


def _is_plain(change: Change) -> bool:
    return change.action is not Action.UNCLEAR and not (change.tentative or change.doubt)


def restate(base: Member, changed: Terms, restatement: Member, since: date | None) -> Terms:
    """A restatement takes the place of all terms but the contract's title and first day."""
    step, new = Step(base, changed, restatement, since), {}
    for name, term in restatement.terms.items():
        if name in ("title", "effective_date", "contract_kind"):
            continue
        if (
            value_of(term) is None
            and name != "risks"
            and step.value(name) is not None
            and name not in THE_END
        ):
            lost = Change(Action.UNCLEAR, name)
            new[name] = step.doubted(
                name, lost, "It restates the contract, and this term was not found in it."
            )
        elif value_of(term) != step.value(name) or value_of(term) is not None:
            new[name] = tuple(replace(each, since=since) for each in term)
    end = next(rules_for(restatement.contract), None)
    if end and end.first_end and value_of(new.get("expiry_date", ())) is None:
        quote = Quote(end.cited.quote, page=end.cited.page, clause=end.cited.clause)
        worked_out = Change(Action.SET, "expiry_date", quote=quote, doubt=" ".join(end.doubts) or None)
        new["expiry_date"] = (step.cited(worked_out, str(end.first_end), f"From {end.basis}."),)
    elif not end and step.end and value_of(restatement.terms.get("term_kind", ())) in (None, "fixed"):
        why = "It restates the contract, and no end was found in it."
        new["expiry_date"] = step.doubted("expiry_date", Change(Action.UNCLEAR, "expiry_date"), why)
    return new
