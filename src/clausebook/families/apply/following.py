"""The terms that say the same thing as a changed one, and so change with it."""

from dataclasses import replace
from datetime import date

from clausebook.facts import State
from clausebook.families.amendment import ENDED, Action, Change
from clausebook.families.apply.parties import party_name
from clausebook.families.apply.step import NOTICE, Step
from clausebook.families.terms import Cited, Term, Terms
from clausebook.text.durations import Duration


def following(step: Step, new: Terms) -> Terms:
    """The terms that say the same thing in another way, and so change with these."""
    more: dict[str, Term] = {}
    if ENDED in new:
        (ended,) = new[ENDED]
        if ended.state.unresolved:
            more["expiry_date"] = step.doubted(
                "expiry_date",
                Change(Action.UNCLEAR, ENDED, quote=ended.quote),
                "This ends the contract, on a day that was not understood.",
            )
        elif ended.value:
            more["expiry_date"] = (ended,)
    elif "term" in new and "expiry_date" not in new:
        more["expiry_date"] = _end_of_term(step, new["term"][0])
    end = (more.get("expiry_date") or new.get("expiry_date") or (None,))[0]
    if (
        end
        and end.source == step.amendment.path
        and ("term" not in new or "expiry_date" in new)
        and step.value("term")
    ):
        more["term"] = (_term_until(step, end),)
    if (
        end
        and end.state.supported
        and end.source == step.amendment.path
        and step.value("term_kind") not in (None, "fixed")
    ):
        more["term_kind"] = (replace(end, value="fixed", state=State.DERIVED),)
    if (
        "termination_notice" in new
        and step.value("notice_period") in (None, step.value("termination_notice"))
        and not (step.value("automatic_renewal") and not _one_notice(step))
    ):
        more["notice_period"] = new["termination_notice"]
    if "notice_period" in new and _one_notice(step):
        more["termination_notice"] = new["notice_period"]
    if (
        "automatic_renewal" in new
        and new["automatic_renewal"][0].value is False
        and step.value("renewal_term")
    ):
        gone = (replace(new["automatic_renewal"][0], value=None, state=State.NOT_STATED),)
        more |= {"renewal_term": gone} | ({} if _one_notice(step) else {"notice_period": gone})
    if "parties" in new and (party_b := step.value("party_b")):
        for old, now in zip(step.terms.get("parties", ()), new["parties"], strict=False):
            if party_name(old.value) == party_b != party_name(now.value):
                more["party_b"] = (replace(now, value=party_name(now.value), pointer=""),)
    return {name: term for name, term in more.items() if term and (name not in new or ENDED in new)}


def _one_notice(step: Step) -> bool:
    """Whether `notice_period` is the notice to terminate, as it is where nothing renews."""
    first, second = (step.base.terms.get(name, ()) for name in NOTICE)
    return bool(
        first and second and first[0].value == second[0].value and first[0].quote.overlaps(second[0].quote)
    )


def _end_of_term(step: Step, term: Cited) -> Term:
    start, length = step.contract["effective_date"].day, Duration.parse(term.value)
    change = Change(Action.SET, "expiry_date", quote=term.quote, origin=term.origin or "")
    if term.source != step.amendment.path:
        return step.questioned("expiry_date", change, "may change it")
    if not (term.state.supported and start and length):
        state = State.UNVERIFIED if term.state is not State.REDACTED else term.state
        return step.doubted(
            "expiry_date", change, "The term's length is changed, and its end is not known.", state
        )
    # The base may count from the day after it starts, and the new length is counted in the same way.
    was, end = Duration.parse(step.value("term")), step.end and step.end.first_end
    first_day_counts = not (was and end and end == was.last_day(start, counts_first_day=False))
    starts_otherwise = was and end and first_day_counts and end != was.last_day(start)
    doubt = (
        term.reason if term.in_doubt else "The term may not run from that day." if starts_otherwise else None
    )
    if step.since and (length.last_day(start) or date.max) < step.since:
        doubt = "That day had passed when the amendment took effect."
    return (
        step.cited(
            change, str(length.last_day(start, first_day_counts)), f"{start} plus {length.words}.", doubt
        ),
    )


def _term_until(step: Step, end: Cited) -> Cited:
    start = step.contract["effective_date"].day
    if not end.state.supported:
        return replace(
            end, value=None, state=State.REDACTED if end.state is State.REDACTED else State.NOT_FOUND
        )
    if start:
        months = round((date.fromisoformat(end.value) - start).days / 30.4375)
        length = Duration(years=months // 12) if months % 12 == 0 else Duration(months=months)
        if months > 0 and end.value in (str(length.last_day(start, counts)) for counts in (True, False)):
            return replace(
                end,
                value=length.iso,
                state=State.DERIVED,
                confidence=None,
                reason=f"From {start} to {end.value}.",
            )
    return replace(
        end, value=None, state=State.NOT_STATED, confidence=None, reason="Its end is now given as a date."
    )
