"""A contract with the amendments that are linked to it, and all that a person should be asked about them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from clausebook.deadlines.inputs import Contract, Input
from clausebook.deadlines.rules import Rule, rules_for
from clausebook.facts import State
from clausebook.families.amendment import ENDED
from clausebook.families.apply.parties import party_name
from clausebook.families.history import Period, gaps, history
from clausebook.families.names import same_party
from clausebook.families.terms import Cited, Member, amended, value_of
from clausebook.families.weighing import Link

_OF_DEADLINES = {
    "expiry": ("expiry_date",),
    "renewal": ("expiry_date", "automatic_renewal", "renewal_term"),
    "notice": ("expiry_date", "automatic_renewal", "renewal_term", "notice_period"),
}
_MOST_RENEWALS = 1000


class Life(NamedTuple):
    """What a contract's standing on any day is told from."""

    first_day: date | None
    last_day: date | None = None
    """None while it renews, or has no known end."""
    known_until: date | None = None
    """After this day, it may or may not be in force."""
    terminated: bool = False


@dataclass(frozen=True)
class Family:
    base: Member
    amendments: Sequence[Member] = ()
    possible: Sequence[Member] = ()
    """Amendments that may be its own, or another contract's."""
    unlinked: str | None = None
    """Why it stands alone, if it is an amendment itself."""
    part_of: str | None = None

    @cached_property
    def periods(self) -> list[Period]:
        return history(self.base, self.amendments)

    @cached_property
    def doubts(self) -> list[str]:
        possibly = (
            [f"Possibly changed by {', '.join(each.name for each in self.possible)}."]
            if self.possible
            else []
        )
        return [*filter(None, [self.unlinked]), *self._gaps, *possibly]

    @cached_property
    def _gaps(self) -> list[str]:
        return gaps(self.amendments)

    def about(self, own: Sequence[str]) -> str:
        """Such as "Birchwood Tools, Inc., Supply Agreement". `own` has the names of the user's organisations."""
        changed = self.periods[-1].changed
        contract = amended(self.base.contract, changed)
        parties = [*map(party_name, value_of(changed.get("parties", ())) or contract.parties)]
        named = filter(None, [contract["party_b"].value, *parties[1:], *(parties[:1] if own else ())])
        other = next((name for name in named if not any(same_party(name, each) for each in own)), None)
        return ", ".join(filter(None, [other, contract["title"].value or self.base.name]))

    @property
    def risks(self) -> list[Cited]:
        """By the last terms that are known."""
        term = self.periods[-1].changed.get("risks") or self.base.terms.get("risks", ())
        items = (each for each in term if each.state.supported and each.pointer[1:].isdecimal())
        return [each for each in items if isinstance(each.value, dict) and "rule" in each.value]

    def life(self, period: Period) -> Life:
        contract = amended(self.base.contract, period.changed)
        life = Life(contract["effective_date"].day)
        if ended := value_of(period.changed.get(ENDED, ())):
            return Life(life.first_day, date.fromisoformat(ended), date.max, terminated=True)
        if self.unlinked or not all(each.state.supported for each in period.changed.get("expiry_date", ())):
            return Life(None if self.unlinked else life.first_day)
        rule = next(rules_for(contract), None)
        if (rule and rule.unlimited and rule.most is None) or (
            not rule and contract["term_kind"].value == "open_ended"
        ):
            return life._replace(known_until=date.max)
        last = rule.first_end if rule else None
        for _ in range(min(rule.most or 1, _MOST_RENEWALS)) if rule and rule.every else ():
            last = rule.every.last_day(last + timedelta(1)) if rule and last and last < date.max else None
        may_go_on = self.possible or any(each.in_doubt for each in period.changed.get("expiry_date", ()))
        if rule and last and (rule.most or not rule.renews) and not may_go_on:
            return life._replace(last_day=last, known_until=date.max)
        return life._replace(known_until=last)

    def deadlines(self, signed: Contract) -> tuple[Contract, list[Rule]]:
        """By the last terms that are known, so that an extension moves the calendar as soon as it is signed."""
        changed = self.periods[-1].changed
        contract = amended(signed, changed if signed.inputs else {})
        if signed.inputs and value_of(changed.get(ENDED, ())):
            contract = replace(
                contract, inputs={name: contract[name] for name in ("effective_date", "expiry_date")}
            )
        return contract, [self._sourced(rule) for rule in rules_for(contract, bool(self.unlinked))]

    def _sourced(self, rule: Rule) -> Rule:
        changed, inputs = self.periods[-1].changed, _OF_DEADLINES[rule.kind]
        why = dict.fromkeys(
            c.reason for name in inputs for c in changed.get(name, ()) if c.in_doubt and c.reason
        )
        settled = [
            later.starts
            for earlier, later in pairwise(self.periods)
            if any(earlier.changed.get(name) != later.changed.get(name) for name in inputs[1:])
        ]
        rule = replace(
            rule, doubts=(*rule.doubts, *why, *self.doubts), settled_on=settled[-1] if settled else None
        )
        for cited in changed.get(rule.cited.field, ())[:1]:
            quote = Input(
                rule.cited.field, quote=cited.quote.text, page=cited.quote.page, clause=cited.quote.clause
            )
            return replace(rule, cited=quote, source=cited.source)
        return rule

    def questions(self) -> Iterator[tuple[str, str | None, Cited]]:
        """For the review queue: the kind of problem, its field, and what is known."""
        whole = Cited(None, State.UNVERIFIED, self.base.path)
        if self.unlinked:
            yield "base", None, replace(whole, reason=self.unlinked)
        if self._gaps:
            yield "family", None, replace(whole, reason=" ".join(self._gaps))
        changed = self.periods[-1].changed
        for name, term in sorted(changed.items()):
            follows_the_end = name in (ENDED, "term", "term_kind") and "expiry_date" in changed
            # What an engine doubts in a file's own facts is in the queue already.
            doubted = [each for each in term if each.in_doubt and not self._is_as_read(name, each)]
            if doubted and not follows_the_end:
                whole_list = value_of(term) if doubted[0].pointer else doubted[0].value
                yield "in_force", name, replace(doubted[0], pointer="", value=whole_list)

    def _is_as_read(self, name: str, cited: Cited) -> bool:
        own = (each for member in (self.base, *self.amendments) for each in member.terms.get(name, ()))
        return any(replace(each, since=cited.since, pointer=cited.pointer) == cited for each in own)


def families(files: Mapping[str, Member], links: Sequence[Link]) -> Iterator[Family]:
    """One for each file but the linked amendments. `links` lead to bases."""
    sure: dict[str, list[Member]] = defaultdict(list)
    possible: dict[str, list[Member]] = defaultdict(list)
    own = defaultdict(list)
    for link in links:
        own[link.path].append(link)
        if link.parent and files[link.path].identity.amends:
            (sure if link.is_sure else possible)[link.parent].append(files[link.path])
    for path, member in files.items():
        base = next((link.parent for link in own[path] if link.is_sure), None)
        if not (base and member.identity.amends):
            whole = member.identity.stands_alone and not (member.identity.amends and own[path][0].parent)
            unlinked = None if whole else _why_unlinked(own[path], files)
            yield Family(member, sure[path], possible[path], unlinked, base)


def _why_unlinked(links: Sequence[Link], files: Mapping[str, Member]) -> str:
    if names := [files[link.parent].name for link in links if link.parent]:
        return f"It is not clear whether it amends {' or '.join(names)}. {links[0].reason}"
    return f"It amends a contract that was not found. {links[0].reason}"
