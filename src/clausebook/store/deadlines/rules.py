"""From a contract's facts to the rule for each of its deadlines. The `deadlines` view applies it to a day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from clausebook.facts import BY_A_PERSON, REVIEW_BELOW, State
from clausebook.store.deadlines import wording
from clausebook.store.deadlines.inputs import Contract, Input
from clausebook.store.deadlines.periods import Period, last_day, period_of

_NONE = Period(0, 0)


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
    every: Period = _NONE
    unlimited: bool = False
    ahead: Period = _NONE
    working_days: bool = False

    def undated(self, why: str) -> "Rule":
        return replace(self, first_end=None, doubts=(why,))

    def doubting(self, *doubts: str) -> "Rule":
        return replace(self, doubts=self.doubts + doubts) if doubts and self.first_end else self


def rules_for(contract: Contract, is_amendment: bool = False) -> Iterator[Rule]:
    automatic, length, notice = _is_automatic(contract), contract["renewal_term"], contract["notice_period"]
    expiry = _expiry(contract, is_amendment)
    if expiry is None and not automatic:
        return
    expiry = expiry or Rule("expiry", length, None).undated("No term or expiry date was found.")
    expiry = expiry.doubting(*_about_the_record(contract))
    # A person who gives a renewal term may mean an option to renew, so that too is only a maybe.
    maybe = length.state.unresolved or (
        length.value is not None and (length.corrected or contract["automatic_renewal"].state.unresolved)
    )
    every = period_of(length.value)
    unlimited = wording.renews_without_limit(wording.sentence_of(length)) or (
        length.corrected and not length.quote
    )
    expiry = replace(expiry, renews=automatic or maybe)
    if automatic and every:
        expiry = replace(expiry, every=every, unlimited=unlimited)
    yield expiry
    if expiry.renews:
        yield _renewal(expiry, contract, automatic)
    about_renewal = notice.value is not None and wording.is_about_renewal(wording.sentence_of(notice))
    if automatic or about_renewal or (maybe and notice.state.unresolved):
        yield _notice(expiry, notice, about_renewal or notice.corrected, automatic)


def _expiry(contract: Contract, is_amendment: bool) -> Rule | None:
    stated, start, term = contract["expiry_date"], contract["effective_date"], contract["term"]
    if stated.day:
        rule = Rule("expiry", stated, stated.day, f"expiry_date {stated.day}")
        rule = rule.doubting(*_weak(stated), *_other_end(stated))
        if stated.state is State.DERIVED and stated.origin == "offline" and stated.reason:
            basis = f"{rule.basis} ({stated.reason[0].lower()}{stated.reason[1:].rstrip('.')})"
            return replace(rule, basis=basis).doubting(*_recounted(contract), *_weak(start), *_weak(term))
        return rule
    if stated.state.unresolved or stated.state is State.BLANK:
        return Rule("expiry", stated, None).undated(_lacking(stated))
    if term.value is None and not term.state.unresolved and term.state is not State.BLANK:
        return None
    rule = Rule("expiry", term, None)
    if stated.corrected:
        return rule.undated("A person removed the expiry date.")
    if not (length := period_of(term.value)):
        return rule.undated(_lacking(term))
    if not start.day:
        return rule.undated(f"The term is {term.value}, but {_lacking(start)}")
    if stated.origin == "offline" and stated.reason:
        return rule.undated(stated.reason)
    if is_amendment:
        return rule.undated("An amendment's term may run from a date in the contract that it amends.")
    sentence = wording.sentence_of(term)
    if anchor := wording.runs_from(sentence, start.day):
        return rule.undated(f"The term runs from “{anchor}”, which is not known to be the effective date.")
    if not (end := last_day(start.day, length, wording.counts_first_day(sentence))):
        return rule.undated(f"The term {term.value} ends beyond the calendar.")
    rule = replace(rule, first_end=end, basis=f"effective_date {start.day} + term {term.value}")
    return rule.doubting(*_other_end(term), *_weak(start), *_weak(term))


def _other_end(fact: Input) -> Sequence[str]:
    otherwise = fact.origin not in BY_A_PERSON and wording.may_end_otherwise(wording.sentence_of(fact))
    return ["The term may end at another event instead."] if otherwise else []


def _recounted(contract: Contract) -> Sequence[str]:
    """Whether a term's first day counts is a matter of wording, and one sentence may point both ways."""
    start, end, term = contract["effective_date"].day, contract["expiry_date"].day, contract["term"]
    length = period_of(term.value)
    other = start and length and last_day(start, length, wording.counts_first_day(wording.sentence_of(term)))
    return [f"Its last day may be {other}."] if other and end and abs((other - end).days) == 1 else []


def _is_automatic(contract: Contract) -> bool:
    said, length = contract["automatic_renewal"], contract["renewal_term"]
    if length.corrected and length.value is None:
        return False
    if said.value is not None:
        return bool(said.value)
    return length.value is not None and wording.renews_by_itself(wording.sentence_of(length))


def _renewal(expiry: Rule, contract: Contract, automatic: bool) -> Rule:
    length = contract["renewal_term"]
    rule = replace(expiry, kind="renewal", cited=length if length.quote else expiry.cited)
    if length.state.unresolved:
        return rule.undated(_lacking(length))
    if not automatic:
        return rule.doubting("It is not known whether it renews automatically.")
    return rule.doubting(*_weak(length), *_weak(contract["automatic_renewal"]))


def _notice(expiry: Rule, notice: Input, about_renewal: bool, automatic: bool) -> Rule:
    rule = replace(expiry, kind="notice", cited=notice)
    if not (ahead := period_of(notice.value)):
        return rule.undated(_lacking(notice))
    if not about_renewal:
        return rule.undated(f"The notice period found, {notice.value}, does not appear to be about renewal.")
    working = not ahead.months and wording.in_working_days(wording.sentence_of(notice), ahead.days)
    rule = replace(rule, ahead=ahead, working_days=working).doubting(*_weak(notice))
    if working:
        rule = rule.doubting("Counted in business days, Monday to Friday. A public holiday makes it earlier.")
    if not automatic:
        rule = rule.doubting("No automatic renewal was found, so this notice may be to ask for one.")
    return rule


def _about_the_record(contract: Contract) -> Sequence[str]:
    return [
        *(["The result is stale: `clausebook run --refresh` redoes it."] if contract.stale else []),
        *(["Some pages could not be read."] if contract.partly_read else []),
    ]


def _weak(fact: Input) -> Sequence[str]:
    weak = fact.value is not None and fact.confidence is not None and fact.confidence < REVIEW_BELOW
    return [f"{fact.field} has low confidence."] if weak else []


def _lacking(fact: Input) -> str:
    if fact.value is not None:
        return f"{fact.field} {fact.value} cannot be counted in days."
    if fact.state is State.FAILED:
        return f"{fact.field} failed."
    if fact.state.unresolved or fact.state is State.BLANK:
        return f"{fact.field} is {fact.state}."
    return f"{fact.field} was not found."
