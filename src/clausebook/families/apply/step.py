"""The terms that one amendment starts from, and the three things that it can leave: a value, a question or a doubt."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from clausebook.deadlines.rules import Rule, rules_for
from clausebook.facts import Json, State
from clausebook.families.amendment import Change, Quote
from clausebook.families.terms import DOUBTED, Cited, Member, Term, Terms, amended, value_of
from clausebook.families.wording import values_in
from clausebook.text.clause_references import is_within
from clausebook.text.durations import Duration, same_duration
from clausebook.text.normalise import comparable

_READ = 0.85
"""The confidence in a change that was understood whole."""
AS_SIGNED = frozenset(
    {"title", "effective_date", "contract_kind", "parties", "party_b", "risk_level", "term_kind"}
)
"""An amendment states these of itself. Only words that say so change the contract's."""
THE_END = ("expiry_date", "term")
NOTICE = ("notice_period", "termination_notice")
_RENEWAL = ("automatic_renewal", "renewal_term", "max_renewals", "notice_period")
BUILT_IN = frozenset(
    {*AS_SIGNED, *THE_END, *NOTICE, *_RENEWAL, "governing_law", "contract_value", "fees", "risks"}
)


class Step:
    """The terms as they stand before one amendment's changes of one day."""

    def __init__(self, base: Member, changed: Terms, amendment: Member, since: date | None) -> None:
        self.base, self.amendment, self.since = base, amendment, since
        self.changed = changed
        self.terms = {**base.terms, **changed}
        self.contract = amended(base.contract, changed)
        self.end: Rule | None = next(rules_for(self.contract), None)

    def value(self, name: str) -> Json:
        return value_of(self.terms.get(name, ()))

    def cited(
        self, change: Change, value: Json, reason: str | None = None, doubt: str | None = None
    ) -> Cited:
        doubt = doubt or change.doubt
        state = State.NOT_STATED if value is None else State.DERIVED if reason else State.FOUND
        sure = 1.0 if change.origin == "correction" else _READ
        reason = " ".join(filter(None, (reason, doubt))) or None
        source = self.amendment.path
        return Cited(
            value,
            state,
            source,
            change.quote,
            "",
            self.since,
            DOUBTED if doubt else sure,
            change.origin,
            reason,
        )

    def doubted(self, name: str, change: Change, why: str, state: State = State.UNVERIFIED) -> Term:
        """The term without a value in force."""
        last = next((each.value for each in self.terms.get(name, ()) if not each.pointer), None)
        if name == "expiry_date" and self.end and self.end.first_end:
            last = str(self.end.first_end)
        hidden = state is State.REDACTED
        return (
            Cited(
                None if hidden else last,
                state,
                self.amendment.path,
                change.quote,
                "",
                self.since,
                None,
                change.origin,
                why,
            ),
        )

    def questioned(self, name: str, change: Change, why: str) -> Term:
        """The term as it stands, listed for review."""
        why = f"{self.amendment.name} {why}: “{' '.join((change.quote.text or '').split())[:300]}”"
        term = self.terms.get(name, ())
        if name == "expiry_date" and value_of(term) is None and self.end and self.end.first_end:
            cited = self.end.cited
            term = (
                Cited(
                    str(self.end.first_end),
                    State.DERIVED,
                    self.base.path,
                    Quote(cited.quote, page=cited.page),
                ),
            )
        return tuple(replace(each, confidence=DOUBTED, reason=why) for each in term if each.state.supported)

    def is_old(self, change: Change, value: Json) -> bool:
        return any(same_value(value, each) for each in values_in(change.old or "", value))

    def is_named(self, change: Change, name: str) -> bool:
        """By the clause in which the base states it, since amendments keep to the base's numbers."""
        return any(is_in(each.quote.clause, change.sections) for each in self.base.terms.get(name, ()))

    def is_elsewhere(self, change: Change, name: str) -> bool:
        """Whether it names clauses, and the base states the term in another."""
        clauses = [each.quote.clause for each in self.base.terms.get(name, ()) if each.state.supported]
        numbered = [each for each in clauses if is_within(each, each)]
        pairs = [(one, other) for one in numbered for other in change.sections]
        return bool(pairs) and not any(is_within(one, other) or is_within(other, one) for one, other in pairs)

    def inherited_doubt(self, name: str) -> str | None:
        term = self.terms.get(name, ())
        if any(each.in_doubt for each in term):
            return "The value that it starts from is in doubt."
        if any(
            each.origin == "correction" and each.source == self.base.path and not each.quote.text
            for each in term
        ):
            return "It starts from a corrected value, which may already take this change in."
        return None


def same_value(one: Json, other: Json) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return same_duration(one, other) or comparable(one) == comparable(other)
    return bool(one == other)


def shown(value: Json) -> str:
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    if isinstance(value, dict) and value.keys() & {"percent", "amount"}:
        return (
            f"{value['percent']:g}%"
            if "percent" in value
            else f"{value.get('currency') or ''} {value.get('amount', 0):,}".strip()
        )
    return length.words if (length := Duration.parse(value)) else str(value)


def is_in(clause: str | None, sections: Sequence[str]) -> bool:
    return any(is_within(clause, each) for each in sections)
