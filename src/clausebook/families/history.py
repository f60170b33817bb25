"""A family's history: its terms from each day on which they change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from clausebook.deadlines.rules import rules_for
from clausebook.families.amendment import ENDED, Action, Change, Kind
from clausebook.families.apply.amend import apply, restate
from clausebook.families.terms import DOUBTED, Member, Terms, amended, value_of


@dataclass(frozen=True)
class Period:
    starts: date | None = None
    """None for the terms as signed."""
    changed: Terms = field(default_factory=dict)
    changed_by: Sequence[str] = ()


@dataclass(frozen=True)
class _Step:
    member: Member
    since: date | None
    until: date | None
    changes: Sequence[Change]


def history(base: Member, amendments: Sequence[Member]) -> list[Period]:
    steps = [*_steps(base, amendments)]
    for at, step in enumerate(steps):
        if step.since and any(each.with_the_extension for each in step.changes):
            earlier = [each for each in steps[:at] if each.member is not step.member]
            end = next(rules_for(amended(base.contract, _periods(base, earlier)[-1].changed)), None)
            if end and end.first_end and step.since <= end.first_end < date.max:
                steps[at] = replace(step, since=end.first_end + timedelta(1))
    return _periods(base, steps)


def _periods(base: Member, steps: Sequence[_Step]) -> list[Period]:
    steps = sorted(steps, key=lambda step: step.since or date.min)
    days = {step.since for step in steps} | {
        step.until + timedelta(1) for step in steps if step.until and step.until < date.max
    }
    periods: list[Period] = []
    applied: list[_Step] = []
    changed: Terms = {}
    for day in sorted(days | {None}, key=lambda day: day or date.min):
        today = day or date.min
        begun = [step for step in steps if (step.since or date.min) <= today]
        running = [step for step in begun if today <= (step.until or date.max)]
        if running[: len(applied)] != applied:  # One has lapsed, and later ones may have built on it.
            applied, changed = [], {}
        for step in running[len(applied) :]:
            changed = {**changed, **_outcome(base, changed, step)}
        applied = running
        paths = {step.member.path: step.member.name for step in begun if step.member is not base}
        periods.append(Period(day, changed, [*paths.values()]))
    return periods


def gaps(amendments: Sequence[Member]) -> list[str]:
    """What is missing from a family, in sentences."""
    ordered = _in_order(amendments)
    recitals = [each.identity.recital for each in ordered]
    last_restated = max(
        (at for at, each in enumerate(recitals) if each and each.kind is Kind.RESTATEMENT), default=-1
    )
    numbers = {each.number for each in recitals[last_restated + 1 :] if each and each.number}
    known = {each.number for each in recitals if each}
    missing = [str(number) for number in range(1, max(numbers, default=0)) if number not in known]
    # A first amendment often has no number.
    top = max(numbers, default=0)
    latest = max((at for at, each in enumerate(recitals) if each and each.number == top), default=0)
    missing = missing[
        sum(bool(each and not each.number and each.kind is Kind.AMENDMENT) for each in recitals[:latest]) :
    ]
    listed = ", ".join(missing) if len(missing) < 8 else f"{missing[0]} to {missing[-1]}, or most of them"
    return [
        *([f"Amendment No. {listed} is missing: there is a No. {top}."] if len(missing) == 1 else []),
        *([f"Amendments No. {listed} are missing: there is a No. {top}."] if len(missing) > 1 else []),
        *(f"It is not known when {each.name} takes effect." for each in ordered if not each.identity.day),
        *(
            f"No change was understood in {each.name}."
            for each in ordered
            if not (each.changes or each.said or each.identity.stands_alone)
        ),
        *(f"Some pages of {each.name} could not be read." for each in ordered if each.contract.partly_read),
    ]


def _in_order(amendments: Sequence[Member]) -> list[Member]:
    """By day and then by number. A second copy, such as the Word file beside the signed PDF, is left out."""

    def number(member: Member) -> int:
        return (member.identity.recital and member.identity.recital.number) or 0

    def day(member: Member) -> date:
        later = [
            each.identity.day
            for each in amendments
            if each.identity.day and number(each) > number(member) > 0
        ]
        return member.identity.day or min(later, default=date.max)

    copies: dict[object, Member] = {}
    for each in sorted(amendments, key=lambda each: (day(each), number(each), not each.said, each.path)):
        made = [(c.action, c.field, str(c.value)) for c in each.changes if c.action is not Action.REWRITE]
        copies.setdefault((day(each), number(each), *made) if made else each.identity.text_sha, each)
    return [*copies.values()]


def _steps(base: Member, amendments: Sequence[Member]) -> Iterator[_Step]:
    if base.said:
        yield _Step(base, None, None, base.said)
    ordered = _in_order(amendments)
    day = base.identity.day
    for member in ordered:
        day = member.identity.day or day
        overruled = {each.field for each in member.said} | ({ENDED} & {each.field for each in base.said})
        if "expiry_date" in overruled:
            overruled |= {"term", ENDED}
        read = [each for each in member.changes if each.field not in overruled]
        by_time: dict[tuple[date | None, date | None, bool], list[Change]] = {(day, None, False): []}
        for change in read:
            ends = date.fromisoformat(change.value) if change.field == ENDED and change.value else None
            since = min(filter(None, (ends, day))) if ends else change.since or day
            by_time.setdefault((since, change.until, change.with_the_extension), []).append(change)
        # A passage is checked together with the changes that were read in it.
        for (since, until, later), own in by_time.items():
            others = [
                c
                for time, changes in by_time.items()
                if time != (since, until, later)
                for c in changes
                if c.action is not Action.REWRITE
            ]
            kept = [
                c
                for c in own
                if c.action is not Action.REWRITE or not any(c.quote.overlaps(o.quote) for o in others)
            ]
            vague = {o.field for o in others if o.action is not Action.UNCLEAR}
            yield _Step(
                member,
                since,
                until,
                [c for c in kept if c.action is not Action.UNCLEAR or c.field not in vague],
            )
        for change in member.said:
            timed = [each for each in member.changes if each.field == change.field and not each.partial]
            since, until = (timed[0].since or day, timed[0].until) if timed else (day, None)
            yield _Step(member, since, until, [change])


def _outcome(base: Member, changed: Terms, step: _Step) -> Terms:
    recital = step.member.identity.recital
    if recital and recital.kind is Kind.RESTATEMENT and step.member is not base and not step.changes:
        return restate(base, changed, step.member, step.since)
    new = dict(apply(base, changed, step.member, step.changes, step.since))
    ended = value_of(changed.get(ENDED, ()))
    if ended and ENDED not in new and "expiry_date" in new:
        why = f"{step.member.name} changes the end of a contract that was terminated on {ended}."
        new["expiry_date"] = (replace(changed["expiry_date"][0], confidence=DOUBTED, reason=why),)
        new.pop("term", None)
    return new
