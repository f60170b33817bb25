"""Works out a term's new value from all that an amendment says of it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from clausebook.facts import Json, State
from clausebook.families.amendment import ENDED, Action, Change
from clausebook.families.apply.parties import new_parties
from clausebook.families.apply.step import THE_END, Step, same_value, shown
from clausebook.families.terms import Term, as_items, value_of
from clausebook.families.wording import values_in
from clausebook.text.durations import Duration, plus_months


def reconciled(step: Step, name: str, changes: Sequence[Change]) -> Term:
    if said := [each for each in changes if each.origin == "correction"]:
        value = said[-1].value
        cited = replace(step.cited(replace(said[-1], doubt=None), value), reason=said[-1].doubt)
        return (
            as_items([replace(cited, value=item) for item in value])
            if value and isinstance(value, list)
            else (cited,)
        )
    whole = [each for each in changes if not each.partial]
    understood = [each for each in whole if each.action not in (Action.UNCLEAR, Action.REDACTED)]
    # An amendment often repeats the value that it changes.
    new = [each for each in understood if not _is_in_force(step, name, each)]
    if not new and (
        others := [each for each in whole if each not in understood and each.action is Action.REDACTED]
    ):
        whole = others
        understood = []
    elif (
        not new
        and understood
        and (others := [each for each in changes if each.partial and each.value and not each.tentative])
    ):
        return step.questioned(name, others[0], "may change it, or a part of it")
    understood = new or understood
    if name == "parties":
        return new_parties(step, whole)
    if hidden := [
        each for each in whole if each.action is Action.REDACTED and not any(not c.doubt for c in understood)
    ]:
        return step.doubted(
            name, hidden[0], "It was changed to a value that this copy hides.", State.REDACTED
        )
    if not understood:
        if whole and (step.value(name) is not None or name in ("expiry_date", ENDED)):
            return step.doubted(name, whole[0], "This changes it, in a way that was not understood.")
        return step.questioned(name, changes[0], "may change it, or a part of it") if not whole else ()
    outcomes = [
        outcome(step, name, each)
        for origin in dict.fromkeys(each.origin for each in understood)
        for each in _plainest([each for each in understood if each.origin == origin])
    ]
    known = [term for term in outcomes if not any(each.in_doubt for each in term)] or outcomes
    rivals = [term for term in known if not same_value(value_of(term), value_of(known[0]))]
    if not rivals:
        return known[0]
    why = f"It is changed to both {shown(value_of(known[0]))} and {shown(value_of(rivals[0]))}."
    return step.doubted(name, understood[0], why, State.CONFLICTING)


def _is_in_force(step: Step, name: str, change: Change) -> bool:
    value = step.value(name)
    if name == "expiry_date" and step.end and step.end.first_end:
        value = str(step.end.first_end)
    values = value or [] if name == "fees" else [value]
    return change.action is Action.SET and any(same_value(each, change.value) for each in values)


def _plainest(changes: Sequence[Change]) -> Sequence[Change]:
    """The same thing is often said twice: "by two years" and "until 2029". The plain value counts."""
    steps = [each.value for each in changes if each.action is not Action.SET]
    changes = [each for each in changes if not each.doubt] or changes
    values = [each for each in changes if each.action is Action.SET and each.value not in steps]
    return (
        [each for each in values if each.old]
        or values
        or [c for c in changes if c.action is not Action.SET]
        or changes
    )


def outcome(step: Step, name: str, change: Change) -> Term:
    if name == "fees":
        return _fees(step, change)
    if change.action is Action.SET:
        was = step.value(name)
        differs = (
            name not in THE_END
            and was is not None
            and values_in(change.old or "", was)
            and not step.is_old(change, was)
        )
        doubt = f"It replaces {change.old}, but {shown(was)} was in force." if differs else None
        if (
            name == "expiry_date"
            and change.value
            and change.value < str(step.since or "")
            and change.value != was
        ):
            doubt = "That day had passed when the amendment took effect."
        return (replace(step.cited(change, change.value, doubt=doubt), origin=change.origin),)
    if name == "expiry_date":
        return _extended(step, change)
    total = _plus(step.value(name), change)
    if total is None:
        return step.doubted(
            name, change, f"It is changed by {shown(change.value)}, from a value that is not known."
        )
    reason = _sum_in_words(step.value(name), change)
    return (step.cited(change, total, reason, step.inherited_doubt(name)),)


def _extended(step: Step, change: Change) -> Term:
    length, end = Duration.parse(change.value), step.end and step.end.first_end
    doubt = step.inherited_doubt("expiry_date") or (" ".join(step.end.doubts) if step.end else None) or None
    if change.old and (start := date.fromisoformat(change.old)) != end:
        is_the_first_day = start == step.contract["effective_date"].day
        overlaps = (
            end
            and start < end
            and not is_the_first_day
            and f"The term ran until {end}, so it may be counted from there."
        )
        end, doubt = start - timedelta(1), overlaps or None
    elif end and step.end and step.since and end < step.since - timedelta(31):
        doubt = f"The term had ended on {end}, so the extension may run from a later day."
        while step.end.every and end and end < step.since:
            end = step.end.every.last_day(end + timedelta(1))
            doubt = f"It is counted from {end}, the end of the renewal then running."
    if not (end and length):
        return step.doubted(
            "expiry_date",
            change,
            f"It is moved by {shown(change.value)}, from an end that is not known.",
        )
    if change.action is Action.DECREASE:
        last: date | None = plus_months(end + timedelta(1), -length.total_months) - timedelta(
            1 + length.total_days
        )
    else:
        last = length.last_day(end + timedelta(1))
    reason = _sum_in_words(end, change)
    return (step.cited(change, last and str(last), reason, doubt),)


def _fees(step: Step, change: Change) -> Term:
    fees = [
        each for each in step.terms.get("fees", ()) if each.state.supported and each.pointer.count("/") == 1
    ]
    if change.value is None:
        return as_items([each for each in fees if not step.is_old(change, each.value)]) or (
            step.cited(change, None),
        )
    alike = [each for each in fees if step.is_old(change, each.value)] or [
        each for each in fees if change.value.get("per") in (None, each.value.get("per"))
    ]
    if not fees and change.action is Action.SET and "per" in change.value:
        return as_items([step.cited(change, change.value)])
    new = len(alike) == 1 and (change.value if change.action is Action.SET else _plus(alike[0].value, change))
    if not new:
        return step.doubted("fees", change, "It is not clear which fee this changes, or to what.")
    reason = (
        None if change.action is Action.SET else f"{shown(alike[0].value)}, changed by {shown(change.value)}."
    )
    cited = step.cited(change, alike[0].value | new, reason)
    return as_items([cited if each is alike[0] else each for each in fees])


def _plus(value: Json, change: Change) -> Json:
    """None where the two cannot be added."""
    sign, by = (1 if change.action is Action.INCREASE else -1), change.value
    if type(value) in (int, float) and type(by) in (int, float):
        return value + sign * by
    if isinstance(value, dict) and isinstance(by, dict) and "amount" in value:
        if "percent" not in by and by["currency"] != (value.get("currency") or by["currency"]):
            return None
        total = round(
            value["amount"] + sign * by.get("amount", value["amount"] * by.get("percent", 0) / 100), 2
        )
        return value | {"amount": int(total) if total == int(total) else total} if total >= 0 else None
    one, other = Duration.parse(value), Duration.parse(by)
    if not (one and other):
        return None
    months, days = one.total_months + sign * other.total_months, one.total_days + sign * other.total_days
    # Ninety days and a month are no plain period.
    return Duration(months=months, days=days).iso if min(months, days) == 0 < max(months, days) else None


def _sum_in_words(value: Json, change: Change) -> str:
    return f"{shown(value)} {'plus' if change.action is Action.INCREASE else 'less'} {shown(change.value)}."
