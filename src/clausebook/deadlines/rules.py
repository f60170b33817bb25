"""From a contract's facts to the rule for each of its deadlines. The `deadlines` view applies it to a day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from clausebook.deadlines.inputs import Contract, Input
from clausebook.deadlines.wording import follows_the_renewal, in_working_days, is_about_renewal, sentence_of
from clausebook.facts import BY_A_PERSON, REVIEW_BELOW, State
from clausebook.text.durations import Duration
from clausebook.text.renewal import automatic_renewal_in, renewal_limit, renews_without_limit
from clausebook.text.term_wording import counts_first_day, may_end_otherwise, runs_from

_NO_TIME = Duration()


@dataclass(frozen=True, slots=True)
class Rule:
    kind: str
    cited: Input
    first_end: date | None
    """The last day of the initial term. None if no date can be given."""
    basis: str = ""
    doubts: tuple[str, ...] = ()
    renews: bool = False
    """It does, or may, go on after `first_end`."""
    every: Duration = _NO_TIME
    """The length of one renewal."""
    unlimited: bool = False
    """It may renew any number of times."""
    most: int | None = None
    """How many renewals are left after `first_end`, if the contract says."""
    renewal_doubts: tuple[str, ...] = ()
    """Doubts that count only for a day beyond the initial term."""
    ahead: Duration = _NO_TIME
    """How long before the end of a term notice is due."""
    working_days: bool = False
    source: str | None = None
    """The amendment that `cited` is from, if it is not from the contract itself."""
    settled_on: date | None = None
    """The day from which all the terms behind it apply, if an amendment has changed them."""

    def undated(self, why: str) -> "Rule":
        return replace(self, first_end=None, doubts=(why,))

    def with_doubts(self, *doubts: str) -> "Rule":
        return replace(self, doubts=self.doubts + doubts) if doubts and self.first_end else self


def rules_for(contract: Contract, is_amendment: bool = False) -> Iterator[Rule]:
    automatic, length, notice = _is_automatic(contract), contract["renewal_term"], contract["notice_period"]
    kind = contract["term_kind"]
    if kind.corrected and kind.value not in (None, "fixed") and not contract["expiry_date"].corrected:
        return
    expiry = _expiry(contract, is_amendment)
    if expiry is None and not automatic:
        return
    expiry = expiry or Rule("expiry", length, None).undated("No term or expiry date was found.")
    expiry = expiry.with_doubts(*_record_doubts(contract))
    # A person who gives a renewal term may mean an option to renew, so the renewal is not certain.
    maybe = length.state.unresolved or (
        length.value is not None and (length.corrected or contract["automatic_renewal"].state.unresolved)
    )
    every = _length(length)
    limit = contract["max_renewals"]
    unlimited = (
        renews_without_limit(sentence_of(length))
        or (length.corrected and not length.quote)
        or (limit.corrected and limit.value is None)
    )
    most = _renewals_left(contract, every) if automatic else None
    if most == 0:
        yield expiry
        return
    expiry = replace(expiry, renews=automatic or maybe)
    if automatic and every:
        doubts = _low_confidence(length, contract["automatic_renewal"], limit)
        expiry = replace(expiry, every=every, unlimited=unlimited, most=most, renewal_doubts=tuple(doubts))
    yield expiry
    if expiry.renews:
        yield _renewal(expiry, contract, automatic)
    about_renewal = notice.value is not None and (
        is_about_renewal(sentence_of(notice)) or follows_the_renewal(notice)
    )
    if automatic or about_renewal or (maybe and (notice.state.unresolved or notice.state.is_gap)):
        yield _notice(expiry, notice, about_renewal or notice.corrected, automatic)


def _renewals_left(contract: Contract, every: Duration | None) -> int | None:
    """A corrected expiry governs: the renewals that it already takes in are not added to it again."""
    limit, expiry = contract["max_renewals"], contract["expiry_date"]
    known = limit.value is not None or limit.corrected
    most: int | None = limit.value if known else renewal_limit(sentence_of(contract["renewal_term"]))
    start, term = contract["effective_date"].day, _length(contract["term"])
    first_end = start and term and term.last_day(start)
    if not (most and every and first_end and expiry.corrected and expiry.day):
        return most
    return max(0, most - max(0, round((expiry.day - first_end).days / every.approximate_days)))


def _expiry(contract: Contract, is_amendment: bool) -> Rule | None:
    stated, start, term = contract["expiry_date"], contract["effective_date"], contract["term"]
    if stated.day:
        rule = Rule("expiry", stated, stated.day, f"expiry_date {stated.day}")
        rule = rule.with_doubts(*_low_confidence(stated), *_other_end(stated))
        if stated.state is State.DERIVED and stated.origin == "offline" and stated.reason:
            basis = f"{rule.basis} ({stated.reason[0].lower()}{stated.reason[1:].rstrip('.')})"
            return replace(rule, basis=basis).with_doubts(
                *_other_last_day(contract), *_low_confidence(start, term)
            )
        return rule
    if stated.state.unresolved or stated.state.is_gap:
        return Rule("expiry", stated, None).undated(_why_unusable(stated))
    if term.value is None and not term.state.unresolved and not term.state.is_gap:
        return None
    rule = Rule("expiry", term, None)
    if stated.corrected:
        return rule.undated("A person removed the expiry date.")
    if not (length := _length(term)):
        return rule.undated(_why_unusable(term))
    if not start.day:
        return rule.undated(f"The term is {term.value}, but {_why_unusable(start)}")
    if stated.origin == "offline" and stated.reason:
        return rule.undated(stated.reason)
    if is_amendment:
        return rule.undated("An amendment's term may run from a date in the contract that it amends.")
    sentence = sentence_of(term)
    if anchor := runs_from(sentence, start.day):
        return rule.undated(f"The term runs from “{anchor}”, which is not known to be the effective date.")
    if not (end := length.last_day(start.day, counts_first_day(sentence))):
        return rule.undated(f"The term {term.value} ends beyond the calendar.")
    rule = replace(rule, first_end=end, basis=f"effective_date {start.day} + term {term.value}")
    return rule.with_doubts(*_other_end(term), *_low_confidence(start, term))


def _length(fact: Input) -> Duration | None:
    """A fact's duration in months and days alone, which is how the view counts."""
    length = Duration.parse(fact.value)
    return Duration(months=length.total_months, days=length.total_days) if length else None


def _other_end(fact: Input) -> Sequence[str]:
    otherwise = fact.origin not in BY_A_PERSON and may_end_otherwise(sentence_of(fact))
    return ["The term may end at another event instead."] if otherwise else []


def _other_last_day(contract: Contract) -> Sequence[str]:
    """A doubt where counting, or not counting, the term's first day would move its end by a day."""
    start, end, term = contract["effective_date"].day, contract["expiry_date"].day, contract["term"]
    length = _length(term)
    other = start and length and length.last_day(start, counts_first_day(sentence_of(term)))
    return [f"Its last day may be {other}."] if other and end and abs((other - end).days) == 1 else []


def _is_automatic(contract: Contract) -> bool:
    said, length = contract["automatic_renewal"], contract["renewal_term"]
    if length.corrected and length.value is None:
        return False
    if said.value is not None:
        return bool(said.value)
    return length.value is not None and bool(automatic_renewal_in(sentence_of(length)))


def _renewal(expiry: Rule, contract: Contract, automatic: bool) -> Rule:
    length = contract["renewal_term"]
    rule = replace(expiry, kind="renewal", cited=length if length.quote else expiry.cited)
    if length.state.unresolved:
        return rule.undated(_why_unusable(length))
    if not automatic:
        return rule.with_doubts("It is not known whether it renews automatically.")
    doubts = _low_confidence(length, contract["automatic_renewal"])
    return replace(rule, renewal_doubts=tuple(_low_confidence(contract["max_renewals"]))).with_doubts(*doubts)


def _notice(expiry: Rule, notice: Input, about_renewal: bool, automatic: bool) -> Rule:
    rule = replace(expiry, kind="notice", cited=notice)
    if not (ahead := _length(notice)):
        return rule.undated(_why_unusable(notice))
    if not about_renewal:
        return rule.undated(f"The notice period found, {notice.value}, does not appear to be about renewal.")
    working = not ahead.months and in_working_days(sentence_of(notice), ahead.days)
    rule = replace(rule, ahead=ahead, working_days=working).with_doubts(*_low_confidence(notice))
    if working:
        rule = rule.with_doubts(
            "Counted in business days, Monday to Friday. A public holiday makes it earlier."
        )
    if not automatic:
        rule = rule.with_doubts("No automatic renewal was found, so this notice may be to ask for one.")
    return rule


def _record_doubts(contract: Contract) -> Sequence[str]:
    return [
        *(["The result is stale: `clausebook run --refresh` redoes it."] if contract.stale else []),
        *(["Some pages could not be read."] if contract.partly_read else []),
    ]


def _low_confidence(*facts: Input) -> Sequence[str]:
    return [
        f"{fact.field} has low confidence."
        for fact in facts
        if fact.value is not None and fact.confidence is not None and fact.confidence < REVIEW_BELOW
    ]


def _why_unusable(fact: Input) -> str:
    if fact.value is not None:
        return f"{fact.field} {fact.value} cannot be counted in days."
    if fact.state is State.FAILED:
        return f"{fact.field} failed."
    if fact.state.unresolved or fact.state.is_gap:
        return f"{fact.field} is {fact.state}."
    return f"{fact.field} was not found."
