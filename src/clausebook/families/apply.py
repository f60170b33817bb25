"""Applies the changes that one amendment makes on one day. What cannot be applied leaves its term in doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from clausebook.deadlines.rules import Rule, rules_for
from clausebook.facts import REVIEW_BELOW, Json, State
from clausebook.families.amendment import ENDED, Action, Change, Quote
from clausebook.families.changes import MAY_BE_ANOTHER_SUM, ONLY_STATED, speaks_of_itself, values_in
from clausebook.families.names import companies_in, same_party
from clausebook.families.terms import DOUBTED, Cited, Member, Term, Terms, amended, as_items, value_of
from clausebook.text.blanks import redactions
from clausebook.text.durations import Duration, plus_months, same_duration
from clausebook.text.normalise import comparable
from clausebook.text.numbers import HAN_NUMBER
from clausebook.text.numbers import value_of as number_of

_READ = 0.85
"""The confidence in a change that was understood whole."""
_AS_SIGNED = frozenset(
    {"title", "effective_date", "contract_kind", "parties", "party_b", "risk_level", "term_kind"}
)
"""An amendment states these of itself. Only words that say so change the contract's."""
_THE_END = ("expiry_date", "term")
_NOTICE = ("notice_period", "termination_notice")
_RENEWAL = ("automatic_renewal", "renewal_term", "max_renewals", "notice_period")
_BUILT_IN = frozenset(
    {*_AS_SIGNED, *_THE_END, *_NOTICE, *_RENEWAL, "governing_law", "contract_value", "fees", "risks"}
)
_SEVERITIES = ("low", "medium", "high")


def apply(
    base: Member, changed: Terms, amendment: Member, changes: Sequence[Change], since: date | None
) -> Terms:
    """The terms that these changes alter, given those that earlier ones have."""
    return _Step(base, changed, amendment, since).apply(changes)


def restate(base: Member, changed: Terms, restatement: Member, since: date | None) -> Terms:
    """A restatement takes the place of all terms but the contract's title and first day."""
    step, new = _Step(base, changed, restatement, since), {}
    for name, term in restatement.terms.items():
        if name in ("title", "effective_date", "contract_kind"):
            continue
        if (
            value_of(term) is None
            and name != "risks"
            and step.value(name) is not None
            and name not in _THE_END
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


class _Step:
    def __init__(self, base: Member, changed: Terms, amendment: Member, since: date | None) -> None:
        self._base, self._amendment, self._since = base, amendment, since
        self._changed = changed
        self._terms = {**base.terms, **changed}
        self._contract = amended(base.contract, changed)
        self.end: Rule | None = next(rules_for(self._contract), None)

    def value(self, name: str) -> Json:
        return value_of(self._terms.get(name, ()))

    def apply(self, changes: Sequence[Change]) -> Terms:
        by_field: dict[str, list[Change]] = defaultdict(list)
        replaced = [new for each in changes if each.field is None for new in self._replaced_words(each)]
        # Where the contract's own words show which term a sentence changes, that is better than its cues.
        settled = {each.quote for each in replaced if each.action is Action.SET and not each.doubt}
        for each in (*replaced, *(self._aimed(c) for c in changes if c.field and c.quote not in settled)):
            by_field[str(each.field)].append(each)
        new = {name: term for name, own in by_field.items() if (term := self._reconciled(name, own))}
        new |= self._following(new)
        understood = [
            c.quote
            for name, own in by_field.items()
            for c in own
            if name in new and c.action is not Action.UNCLEAR
        ]
        rewrites = [each for each in changes if each.action is Action.REWRITE]
        for name in sorted(self._terms.keys() - _AS_SIGNED - {ENDED}) if rewrites else ():
            unread = name not in new or {each.action for each in by_field.get(name, ())} == {Action.UNCLEAR}
            if unread and not (name in _THE_END and new.keys() & {*_THE_END}):
                term = self._rewritten(name, rewrites, understood, new)
                new |= {name: term} if term else {}
        return {**self._following(new), **new}

    def cited(
        self, change: Change, value: Json, reason: str | None = None, doubt: str | None = None
    ) -> Cited:
        doubt = doubt or change.doubt
        state = State.NOT_STATED if value is None else State.DERIVED if reason else State.FOUND
        sure = 1.0 if change.origin == "correction" else _READ
        reason = " ".join(filter(None, (reason, doubt))) or None
        source = self._amendment.path
        return Cited(
            value,
            state,
            source,
            change.quote,
            "",
            self._since,
            DOUBTED if doubt else sure,
            change.origin,
            reason,
        )

    def doubted(self, name: str, change: Change, why: str, state: State = State.UNVERIFIED) -> Term:
        """The term without a value in force."""
        last = next((each.value for each in self._terms.get(name, ()) if not each.pointer), None)
        if name == "expiry_date" and self.end and self.end.first_end:
            last = str(self.end.first_end)
        hidden = state is State.REDACTED
        return (
            Cited(
                None if hidden else last,
                state,
                self._amendment.path,
                change.quote,
                "",
                self._since,
                None,
                change.origin,
                why,
            ),
        )

    def _questioned(self, name: str, change: Change, why: str) -> Term:
        """The term as it stands, listed for review."""
        why = f"{self._amendment.name} {why}: “{' '.join((change.quote.text or '').split())[:300]}”"
        term = self._terms.get(name, ())
        if name == "expiry_date" and value_of(term) is None and self.end and self.end.first_end:
            cited = self.end.cited
            term = (
                Cited(
                    str(self.end.first_end),
                    State.DERIVED,
                    self._base.path,
                    Quote(cited.quote, page=cited.page),
                ),
            )
        return tuple(replace(each, confidence=DOUBTED, reason=why) for each in term if each.state.supported)

    def _aimed(self, change: Change) -> Change:
        """Of two terms that the same words can mean, the one that has the old value or is in the clause named."""
        if change.origin == "correction" or change.partial:
            return change
        if change.doubt == MAY_BE_ANOTHER_SUM:
            fees, total = self.value("fees") or [], self.value("contract_value")
            if (
                self._is_old(change, total)
                or self._is_named(change, "contract_value")
                or not (fees or change.old)
            ):
                return replace(change, doubt=None)
            meant = [fee for fee in fees if self._is_old(change, fee)] or (fees if total is None else [])
            if len(meant) == 1:
                return replace(
                    change, field="fees", value=change.value | {"per": meant[0]["per"]}, doubt=None
                )
            return replace(change, partial=True)
        if (
            change.field == "fees"
            and not self.value("fees")
            and self.value("contract_value")
            and not isinstance(change.value, dict)
        ):
            return replace(change, field="contract_value")
        if change.field in _NOTICE:
            named = [name for name in _NOTICE if self._is_named(change, name)]
            as_it_was = [name for name in _NOTICE if self._is_old(change, self.value(name))]
            if fitting := next((each for each in (named, as_it_was) if len(each) == 1), None):
                return replace(change, field=fitting[0])
        return change

    def _is_old(self, change: Change, value: Json) -> bool:
        return any(_same(value, each) for each in values_in(change.old or "", value))

    def _is_named(self, change: Change, name: str) -> bool:
        """By the clause in which the base states it, since amendments keep to the base's numbers."""
        return any(_is_in(each.quote.clause, change.sections) for each in self._base.terms.get(name, ()))

    def _replaced_words(self, change: Change) -> Iterator[Change]:
        if change.action is not Action.REPLACE or not change.old:
            return
        old, found = comparable(change.old), []
        for name, term in self._terms.items():
            value = value_of(term)
            if value is None or name in _AS_SIGNED or (isinstance(value, list) and name != "fees"):
                continue
            numbered = change.sections and any(each.quote.clause for each in self._base.terms.get(name, ()))
            quoted = any(
                old in comparable(each.quote.text or "") for each in (*term, *self._base.terms.get(name, ()))
            )
            if not (self._is_named(change, name) if numbered else quoted):
                continue
            for each in value if name == "fees" else [value]:
                if (new := _with_words(each, change)) is not None:
                    found.append((quoted, replace(new, field=name)))
        found = [each for each in found if each[0]] or found
        fields = {str(each.field) for _, each in found}
        several = len(fields) > 1 and not fields <= {*_NOTICE} and len(fields & _BUILT_IN) > 1
        for _, each in found:
            yield replace(each, doubt="The same words state another term too.") if several else each

    def _reconciled(self, name: str, changes: Sequence[Change]) -> Term:
        if said := [each for each in changes if each.origin == "correction"]:
            value = said[-1].value
            cited = replace(self.cited(replace(said[-1], doubt=None), value), reason=said[-1].doubt)
            return (
                as_items([replace(cited, value=item) for item in value])
                if value and isinstance(value, list)
                else (cited,)
            )
        whole = [each for each in changes if not each.partial]
        understood = [each for each in whole if each.action not in (Action.UNCLEAR, Action.REDACTED)]
        if name == "parties":
            return self._parties(whole)
        if hidden := [
            each
            for each in whole
            if each.action is Action.REDACTED and not any(not c.doubt for c in understood)
        ]:
            return self.doubted(
                name, hidden[0], "It was changed to a value that this copy hides.", State.REDACTED
            )
        if not understood:
            if whole and (self.value(name) is not None or name in ("expiry_date", ENDED)):
                return self.doubted(name, whole[0], "This changes it, in a way that was not understood.")
            return self._questioned(name, changes[0], "may change it, or a part of it") if not whole else ()
        # An amendment often says the same thing twice: "by two years" and "until 2029". The plain value counts.
        outcomes: list[Term] = []
        for origin in dict.fromkeys(each.origin for each in understood):
            own = [each for each in understood if each.origin == origin]
            own = [each for each in own if not each.doubt] or own
            own = [each for each in own if each.action is Action.SET] or own
            outcomes += [self._outcome(name, each) for each in own]
        known = [term for term in outcomes if not any(each.in_doubt for each in term)] or outcomes
        rivals = [term for term in known if not _same(value_of(term), value_of(known[0]))]
        if not rivals:
            return known[0]
        why = f"It is changed to both {_shown(value_of(known[0]))} and {_shown(value_of(rivals[0]))}."
        return self.doubted(name, understood[0], why, State.CONFLICTING)

    def _outcome(self, name: str, change: Change) -> Term:
        if name == "fees":
            return self._fees(change)
        if change.action is Action.SET:
            was = self.value(name)
            if change.doubt == ONLY_STATED and _same(was, change.value):
                change = replace(change, doubt=None)
            differs = (
                name not in _THE_END
                and was is not None
                and values_in(change.old or "", was)
                and not self._is_old(change, was)
            )
            doubt = f"It replaces {change.old}, but {_shown(was)} was in force." if differs else None
            return (replace(self.cited(change, change.value, doubt=doubt), origin=change.origin),)
        if name == "expiry_date":
            return self._extended(change)
        total = _plus(self.value(name), change)
        if total is None:
            return self.doubted(
                name, change, f"It is changed by {_shown(change.value)}, from a value that is not known."
            )
        reason = _sum_in_words(self.value(name), change)
        return (self.cited(change, total, reason, self._inherited_doubt(name)),)

    def _inherited_doubt(self, name: str) -> str | None:
        term = self._terms.get(name, ())
        if any(each.in_doubt for each in term):
            return "The value that it starts from is in doubt."
        if any(
            each.origin == "correction" and each.source == self._base.path and not each.quote.text
            for each in term
        ):
            return "It starts from a corrected value, which may already take this change in."
        return None

    def _extended(self, change: Change) -> Term:
        length, end = Duration.parse(change.value), self.end and self.end.first_end
        doubt = (
            self._inherited_doubt("expiry_date") or (" ".join(self.end.doubts) if self.end else None) or None
        )
        if change.old and (start := date.fromisoformat(change.old)) != end:
            end, doubt = start - timedelta(1), None
        elif end and self.end and self._since and end < self._since - timedelta(31):
            doubt = f"The term had ended on {end}, so the extension may run from a later day."
            while self.end.every and end and end < self._since:
                end = self.end.every.last_day(end + timedelta(1))
                doubt = f"It is counted from {end}, the end of the renewal then running."
        if not (end and length):
            return self.doubted(
                "expiry_date",
                change,
                f"It is moved by {_shown(change.value)}, from an end that is not known.",
            )
        if change.action is Action.DECREASE:
            last: date | None = plus_months(end + timedelta(1), -length.total_months) - timedelta(
                1 + length.total_days
            )
        else:
            last = length.last_day(end + timedelta(1))
        reason = _sum_in_words(end, change)
        return (self.cited(change, last and str(last), reason, doubt),)

    def _fees(self, change: Change) -> Term:
        fees = [
            each
            for each in self._terms.get("fees", ())
            if each.state.supported and each.pointer.count("/") == 1
        ]
        alike = [each for each in fees if self._is_old(change, each.value)] or [
            each for each in fees if change.value.get("per") in (None, each.value.get("per"))
        ]
        if not fees and change.action is Action.SET and "per" in change.value:
            return as_items([self.cited(change, change.value)])
        new = len(alike) == 1 and (
            change.value if change.action is Action.SET else _plus(alike[0].value, change)
        )
        if not new:
            return self.doubted("fees", change, "It is not clear which fee this changes, or to what.")
        reason = (
            None
            if change.action is Action.SET
            else f"{_shown(alike[0].value)}, changed by {_shown(change.value)}."
        )
        cited = self.cited(change, alike[0].value | new, reason)
        return as_items([cited if each is alike[0] else each for each in fees])

    def _parties(self, changes: Sequence[Change]) -> Term:
        before = parties = [
            each
            for each in self._terms.get("parties", ())
            if each.state.supported and each.pointer.count("/") == 1
        ]
        unclear = None
        for change in changes:
            names = [_name(each.value) for each in parties]
            coming = [
                name
                for name in self._named_in(change.value or "")
                if not any(same_party(name, n) for n in names)
            ]
            mentioned = self._named_in(change.old or "", [each.value for each in parties])
            going = [each for name in mentioned for each in parties if same_party(name, _name(each.value))]
            if coming and change.action is Action.INCREASE:
                new = (
                    {"name": coming[0], "role": None}
                    if parties and isinstance(parties[0].value, dict)
                    else coming[0]
                )
                parties = [*parties, self.cited(change, new)]
            elif coming and going:
                new = (
                    going[-1].value | {"name": coming[0]} if isinstance(going[-1].value, dict) else coming[0]
                )
                parties = [self.cited(change, new) if each is going[-1] else each for each in parties]
            elif coming or going or change.action is Action.UNCLEAR:
                unclear = change
        if parties is not before:
            return as_items(parties)
        return self._questioned("parties", unclear, "may change them") if unclear else ()

    def _named_in(self, words: str, others: Sequence[Json] = ()) -> list[str]:
        """The parties that some words mention by name or by role, in order."""
        low = comparable(words)
        places = {name: low.find(comparable(name)) for name in companies_in(words)}
        own = value_of(self._amendment.terms.get("parties", ())) or []
        roles: set[str] = set()
        for party in (*own, *others):
            role = party.get("role") if isinstance(party, dict) else None
            for called in filter(None, (_name(party), role if role not in roles else None)):
                if match := re.search(rf"(?<![a-z]){re.escape(comparable(called))}(?![a-z])", low):
                    places = {name: at for name, at in places.items() if not same_party(name, _name(party))}
                    places[_name(party)] = match.start()
                    break
            roles.add(role or "")
        return sorted(places, key=places.__getitem__)

    def _following(self, new: Terms) -> Terms:
        """The terms that say the same thing in another way, and so change with these."""
        more: dict[str, Term] = {}
        if ENDED in new:
            (ended,) = new[ENDED]
            if ended.state.unresolved:
                more["expiry_date"] = self.doubted(
                    "expiry_date",
                    Change(Action.UNCLEAR, ENDED, quote=ended.quote),
                    "This ends the contract, on a day that was not understood.",
                )
            elif ended.value:
                more["expiry_date"] = (ended,)
        elif "term" in new and "expiry_date" not in new:
            more["expiry_date"] = self._end_of_term(new["term"][0])
        end = (more.get("expiry_date") or new.get("expiry_date") or (None,))[0]
        if (
            end
            and end.source == self._amendment.path
            and ("term" not in new or "expiry_date" in new)
            and self.value("term")
        ):
            more["term"] = (self._term_until(end),)
        if (
            end
            and end.state.supported
            and end.source == self._amendment.path
            and self.value("term_kind") not in (None, "fixed")
        ):
            more["term_kind"] = (replace(end, value="fixed", state=State.DERIVED),)
        if (
            "termination_notice" in new
            and self.value("notice_period") in (None, self.value("termination_notice"))
            and not (self.value("automatic_renewal") and not self._one_notice)
        ):
            more["notice_period"] = new["termination_notice"]
        if "notice_period" in new and self._one_notice:
            more["termination_notice"] = new["notice_period"]
        if (
            "automatic_renewal" in new
            and new["automatic_renewal"][0].value is False
            and self.value("renewal_term")
        ):
            gone = (replace(new["automatic_renewal"][0], value=None, state=State.NOT_STATED),)
            more |= {"renewal_term": gone} | ({} if self._one_notice else {"notice_period": gone})
        if "parties" in new and (party_b := self.value("party_b")):
            for old, now in zip(self._terms.get("parties", ()), new["parties"], strict=False):
                if _name(old.value) == party_b != _name(now.value):
                    more["party_b"] = (replace(now, value=_name(now.value), pointer=""),)
        if "risks" in new and "risk_level" in self._terms:
            more["risk_level"] = self._risk_level(new["risks"])
        return {name: term for name, term in more.items() if term and (name not in new or ENDED in new)}

    @property
    def _one_notice(self) -> bool:
        """Whether `notice_period` is the notice to terminate, as it is where nothing renews."""
        first, second = (self._base.terms.get(name, ()) for name in _NOTICE)
        return bool(
            first
            and second
            and first[0].value == second[0].value
            and first[0].quote.overlaps(second[0].quote)
        )

    def _end_of_term(self, term: Cited) -> Term:
        start, length = self._contract["effective_date"].day, Duration.parse(term.value)
        change = Change(Action.SET, "expiry_date", quote=term.quote, origin=term.origin or "")
        if term.source != self._amendment.path:
            return self._questioned("expiry_date", change, "may change it")
        if not (term.state.supported and start and length):
            state = State.UNVERIFIED if term.state is not State.REDACTED else term.state
            return self.doubted(
                "expiry_date", change, "The term's length is changed, and its end is not known.", state
            )
        # The base may count from the day after it starts, and the new length is counted in the same way.
        was, end = Duration.parse(self.value("term")), self.end and self.end.first_end
        first_day_counts = not (was and end and end == was.last_day(start, counts_first_day=False))
        starts_otherwise = was and end and first_day_counts and end != was.last_day(start)
        doubt = (
            term.reason
            if term.in_doubt
            else "The term may not run from that day."
            if starts_otherwise
            else None
        )
        return (
            self.cited(
                change, str(length.last_day(start, first_day_counts)), f"{start} plus {length.words}.", doubt
            ),
        )

    def _term_until(self, end: Cited) -> Cited:
        start = self._contract["effective_date"].day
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

    def _rewritten(
        self, name: str, rewrites: Sequence[Change], understood: Sequence[Quote], new: Terms
    ) -> Term:
        """A term for which no change was read: what becomes of it when its clause is amended."""
        term, value = self._terms[name], self.value(name)
        stated = [
            each
            for each in self._amendment.terms.get(name, ())
            if each.state.supported and each.quote.text and not speaks_of_itself(each.quote.text)
        ]
        inside = [each for each in stated if any(each.quote.overlaps(change.quote) for change in rewrites)]
        if name != "fees" and any(each.pointer[1:].isdecimal() for each in (*term, *stated)):
            return self._items(name, stated if name == "risks" else inside, rewrites, new)
        naming = [each for each in rewrites if self._is_named(each, name)]
        touching = [
            each for each in naming if not (each.partial and any(map(each.quote.overlaps, understood)))
        ]
        is_own = name not in _BUILT_IN
        if inside and (
            is_own
            or (name not in (*_THE_END, "fees") and any(inside[0].quote.overlaps(c.quote) for c in touching))
        ):
            if _same(value_of(tuple(inside)), value):
                return ()
            return tuple(replace(each, since=self._since) for each in inside)
        if touching and value is not None:
            change, signed = touching[0], self._base.terms[name][0]
            if change.value == "":
                if name in _THE_END or change.partial:
                    return self.doubted(name, change, "The clause that states it is deleted.")
                return (
                    self.cited(
                        change, False if name == "automatic_renewal" else None, "Its clause is deleted."
                    ),
                )
            like = self.value("term") if name == "expiry_date" and signed.state is State.DERIVED else value
            if any(_same(each, like) for each in values_in(change.value, like)) or (
                isinstance(like, str) and comparable(like) in comparable(change.value)
            ):
                return ()
            if change.partial:
                return self._questioned(name, change, "amends the clause that states it")
            return self.doubted(
                name,
                change,
                "The clause that states it is replaced, and no value for it was read in the new one.",
            )
        if (
            is_own
            and stated
            and (stated[0].confidence or 1) >= REVIEW_BELOW
            and not _same(stated[0].value, value)
        ):
            return self._questioned(
                name, Change(Action.UNCLEAR, name, quote=stated[0].quote), "gives another value"
            )
        return ()

    def _items(self, name: str, added: Sequence[Cited], rewrites: Sequence[Change], new: Terms) -> Term:
        """A list loses the items of clauses that are replaced whole, and gains those of the new wording."""
        before = [each for each in self._terms[name] if each.pointer[1:].isdecimal()]
        gone = [section for each in rewrites if not each.partial for section in each.sections]
        changed = [
            each.quote for field in new if field != "parties" for each in self._base.terms.get(field, ())
        ]
        items = []
        for item in before:
            own = item.source == self._base.path
            if own and _is_in(item.quote.clause, gone):
                continue
            rests_on_a_change = own and name == "risks" and any(map(item.quote.overlaps, changed))
            why = f"{self._amendment.name} changes a term in these words."
            items.append(
                replace(item, confidence=DOUBTED, reason=why)
                if rests_on_a_change and self._may_lapse(item, new)
                else item
            )
        items += [replace(each, since=self._since) for each in added if each.pointer[1:].isdecimal()]
        if items == before:
            return ()
        return as_items(items) or (self.cited(rewrites[0], None, "Their clauses are replaced."),)

    @staticmethod
    def _may_lapse(risk: Cited, new: Terms) -> bool:
        """A later end leaves a renewal clause as risky as it was."""
        return bool(new.keys() - {*_THE_END, "term_kind", ENDED}) or "term" in str(risk.value.get("rule"))

    def _risk_level(self, risks: Term) -> Term:
        """Found risks that an amendment adds raise the level. It falls only where the worst of them is gone."""
        was, before = self.value("risk_level"), self._terms["risks"]

        def worst(items: Sequence[Cited]) -> int:
            given = (
                each.value.get("severity")
                for each in items
                if isinstance(each.value, dict) and each.quote.text
            )
            return max((_SEVERITIES.index(each) for each in given if each in _SEVERITIES), default=0)

        if was not in _SEVERITIES or worst(risks) == worst(before):
            return ()
        level = _SEVERITIES[
            worst(risks) if worst(risks) < worst(before) else max(worst(risks), _SEVERITIES.index(was))
        ]
        return (
            (self.cited(Change(Action.SET, "risk_level"), level, "From the risks in force."),)
            if level != was
            else ()
        )


def _name(party: Json) -> str:
    return str(party.get("name") if isinstance(party, dict) else party)


def _same(one: Json, other: Json) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return same_duration(one, other) or comparable(one) == comparable(other)
    return bool(one == other)


def _shown(value: Json) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, dict):
        return (
            f"{value['percent']:g}%"
            if "percent" in value
            else f"{value.get('currency') or ''} {value.get('amount', 0):,}".strip()
        )
    return length.words if (length := Duration.parse(value)) else str(value)


def _sum_in_words(value: Json, change: Change) -> str:
    return f"{_shown(value)} {'plus' if change.action is Action.INCREASE else 'less'} {_shown(change.value)}."


def _plus(value: Json, change: Change) -> Json:
    """None where the two cannot be added."""
    sign, by = (1 if change.action is Action.INCREASE else -1), change.value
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
    return Duration(months=months, days=days).iso if min(months, days) >= 0 else None


def _with_words(value: Json, change: Change) -> Change | None:
    """The change to a value if the old words state it."""
    old, new = (values_in(words, value) for words in (change.old or "", change.value))
    place = next((index for index, each in enumerate(old) if _same(each, value)), None)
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


def _is_in(clause: str | None, sections: Sequence[str]) -> bool:
    """Whether a clause is one of these, or under one. "第五条" is 5, and a schedule's clauses are in none."""
    if not clause or not re.match(rf"(?i)(?:article |section |clause |第)?(?:\d|{HAN_NUMBER})", clause):
        return False
    own = _levels(clause)
    return any(own[: len(named)] == named for named in map(_levels, sections))


def _levels(clause: str) -> list[str]:
    found = re.findall(rf"\d+|(?<=\()[a-z]+|{HAN_NUMBER}", clause.lower())
    return [each if each.isascii() else str(number_of(each)) for each in found]
