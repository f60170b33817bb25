"""From facts to `risks` and `risk_level`."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.playbook.clause_sides import ClauseSides, Reading
from clausebook.extractors.playbook.conditions import CheckResult, Condition, doubt_about, values_at
from clausebook.facts import Fact, Finding, State
from clausebook.text.comparisons import in_words

SEVERITIES = ("low", "medium", "high")
SIDES = ("us", "both", "them")
KIND = "contract_kind"
PLACEHOLDER = re.compile(r"\{([^{}\s]+)\}")

# A level that more facts could only raise is kept, and listed for review.
_LOWER_BOUND_CONFIDENCE = 0.4


@dataclass(frozen=True)
class BySide:
    """A severity that depends on whom the clause works against."""

    us: str
    both: str
    them: str
    ordinary: str = SEVERITIES[-1]
    """The most that the mild form of the clause gets."""

    def of(self, side: str | None, ordinary: bool) -> str:
        """Where the side cannot be told, it is the worst, but no more than medium: high is kept for what is known."""
        worst = max(self.us, self.both, self.them, key=_gravity)
        severity: str = getattr(self, side) if side else min(worst, "medium", key=_gravity)
        return min(severity, self.ordinary, key=_gravity) if ordinary else severity


@dataclass(frozen=True)
class Rule:
    id: str
    severity: str | BySide
    reason: str
    when: tuple[Condition, ...]
    kinds: tuple[str, ...] | None = None
    """The kinds of contract that it covers; None for all."""
    place: str = field(default="", repr=False, compare=False)
    """The file and line, for messages."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (*([] if self.kinds is None else [KIND]), *(condition.field for condition in self.when))

    @property
    def takes_sides(self) -> bool:
        return isinstance(self.severity, BySide) or any(each.test == "against" for each in self.when)

    def apply(self, findings: Mapping[str, Finding], sides: ClauseSides) -> Fact | None:
        """The risk; an unresolved fact if the rule cannot be checked; None if it is not tripped."""
        waiting = {name for name in self.needs if name in findings and findings[name].waits}
        covered = CheckResult(True) if KIND in waiting else self._covers(findings.get(KIND))
        if covered.holds is False:
            return None
        answers = []
        for condition in (each for each in self.when if each.field not in waiting):
            answers.append(condition.check(findings, sides))
            if answers[-1].holds is False:
                return None
        if waiting:
            return Fact(State.NOT_FOUND, reason=f"Rule {self.id} is new, and waits for `run --refresh`.")
        if doubts := [str(answer.remark) for answer in (*answers, covered) if answer.holds is None]:
            reason = f"Rule {self.id} could not be checked: {'; '.join(dict.fromkeys(doubts))}."
            return Fact(_unresolved_state(self.needs, findings), reason=reason)
        return self._risk(answers, findings, sides)

    def _risk(self, answers: list[CheckResult], findings: Mapping[str, Finding], sides: ClauseSides) -> Fact:
        readings = [
            sides.read(condition.field, answer.evidence)
            for condition, answer in zip(self.when, answers, strict=True)
            if answer.evidence
        ]
        clause = next((each for each in readings if each.against), None)
        clause = clause or next((each for each in readings if each.fact.span), None)
        side = sides.side_of(clause) if clause and self.takes_sides else None
        severity, reason = self.severity, self._explain(answers, findings)
        mild = may_be_high = False
        if isinstance(by_side := self.severity, BySide):
            ordinary = bool(clause and clause.ordinary)
            severity = by_side.of(side, ordinary)
            may_be_high = side is None and any(by_side.of(each, ordinary) == "high" for each in SIDES)
            mild = severity != by_side.of(side, ordinary=False)
        if self.takes_sides and readings:
            said = f"{reason.rstrip('.。')}{', in the ordinary way' * mild}."
            reason = f"{said} {_side_in_words(side, clause, sides)}"
        details = {
            "against": list(clause.against) if clause and clause.against else None,
            "side": side,
            "may_be_high": may_be_high,
            "none_found": not readings,
        }
        return Fact(
            State.DERIVED,
            {"rule": self.id, "severity": severity, "reason": reason},
            span=clause.fact.span if clause else None,
            confidence=min(
                (r.fact.confidence for r in readings if r.fact.confidence is not None), default=None
            ),
            details=details,
        )

    def _covers(self, kind: Finding | None) -> CheckResult:
        if self.kinds is None:
            return CheckResult(True)
        if kind is None or kind.unresolved:
            return CheckResult(None, remark=doubt_about(KIND, kind))
        return CheckResult((kind.value or "other") in self.kinds)

    def _explain(self, answers: list[CheckResult], findings: Mapping[str, Finding]) -> str:
        def fill(match: re.Match[str]) -> str:
            name = match[1].partition(".")[0]
            held = values_at(match[1], findings.get(name))
            tripped = [fact for answer in answers for fact in answer.evidence]
            values = [value for value, fact in held if fact in tripped] or [value for value, _ in held]
            return ", ".join(map(in_words, values)) or "none"

        reason = PLACEHOLDER.sub(fill, self.reason)
        remarks = dict.fromkeys(answer.remark for answer in answers if answer.remark)
        return f"{reason.rstrip('.。:：')}: {'; '.join(remarks)}" if remarks else reason


@dataclass(frozen=True)
class Playbook:
    rules: tuple[Rule, ...]

    @property
    def needs(self) -> tuple[str, ...]:
        """The fields that the rules read."""
        return tuple(dict.fromkeys(name for rule in self.rules for name in rule.needs))

    @property
    def digest(self) -> str:
        """Changes with the rules, and not with comments, layout or the file's name."""
        return hashlib.sha256(repr(self.rules).encode()).hexdigest()

    def check_fields(self, available: Collection[str]) -> None:
        """Refuse a rule that reads a field which no schema of this run has."""
        for rule in self.rules:
            for name in rule.needs:
                if name not in available:
                    raise UsageError(
                        f"{rule.place}: rule {rule.id} reads {name}, which is in neither your schema nor a"
                        f" built-in one. {suggest(name, available)}"
                    )

    def assess(
        self, document: Document, findings: Mapping[str, Finding], own_parties: Sequence[str] = ()
    ) -> dict[str, Finding]:
        """`risks` and `risk_level`. The gravest risks come first, and what was found before what was not."""
        sides = ClauseSides(document, findings, own_parties)
        facts = sorted((fact for rule in self.rules if (fact := rule.apply(findings, sides))), key=_order)
        doubts = [doubt for name in self.needs if (doubt := doubt_about(name, findings.get(name)))]
        if document.unread_pages:
            doubts.append(f"no text was read from page {', '.join(map(str, document.unread_pages))}")
        doubts = doubts or [str(fact.reason).rstrip(".") for fact in facts if fact.state.unresolved]
        read_in_full = not doubts and not any(
            fact.state is State.NOT_FOUND for name in self.needs for fact in findings[name].facts
        )
        return {
            "risks": Finding.of_items(facts, State.NOT_STATED if read_in_full else State.NOT_FOUND),
            "risk_level": _level(facts, sides, "; ".join(doubts), _unresolved_state(self.needs, findings)),
        }

    def graded_against(
        self,
        rule_id: str,
        against: Sequence[str],
        document: Document,
        findings: Mapping[str, Finding],
        own_parties: Sequence[str],
    ) -> Fact | None:
        """A rule's risk, given whom a person says that it works against. None if the rule is not tripped."""
        sides = ClauseSides(document, findings, own_parties, told=tuple(against))
        risk = next((rule.apply(findings, sides) for rule in self.rules if rule.id == rule_id), None)
        return risk if risk and risk.value else None


def suggest(word: object, choices: Collection[str]) -> str:
    close = get_close_matches(str(word).lower(), list(choices), n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(choices)}."


def rules_in_words(rules: Collection[str]) -> str:
    return (
        f"Rule{'s' * (len(rules) > 1)} {', '.join(rules)}."
        if rules
        else "No rule of the playbook was tripped."
    )


def _level(facts: list[Fact], sides: ClauseSides, doubts: str, unresolved: State) -> Finding:
    risks = [fact for fact in facts if fact.state.supported]
    level = risks[0].value["severity"] if risks else "low"
    if doubts and level == "low":
        return Finding.absent(unresolved, f"The risk level is unknown: {doubts}.")
    behind = {fact.value["rule"]: fact for fact in risks if fact.value["severity"] == level}
    said = [rules_in_words(behind)]
    if any(fact.details["side"] in ("us", "them") for fact in risks) and not sides.ours.known:
        said.append(
            f"Your side is taken to be {' and '.join(sides.ours.parties)}, opposite party B. "
            "Set own_parties to settle it."
        )
    if any(fact.state is State.NOT_FOUND for fact in facts):
        said.append("New rules wait for `run --refresh`, and may raise it.")
    # Any one risk of that severity sets the level, so the level takes the highest confidence.
    surest = max(behind.values(), key=lambda fact: fact.confidence or 1.0, default=None)
    span, confidence = (surest.span, surest.confidence) if surest else (None, None)
    untold = [fact.value["rule"] for fact in risks if fact.details["may_be_high"]]
    doubts = doubts or (f"the side of {', '.join(untold)} could not be told" if untold else "")
    if doubts and level == "medium":
        said.append(f"It may be higher: {doubts}.")
        confidence = _LOWER_BOUND_CONFIDENCE
    return Finding.of(Fact(State.DERIVED, level, span, confidence, " ".join(said)))


def _gravity(severity: str) -> int:
    return SEVERITIES.index(severity)


def _order(fact: Fact) -> tuple[int, bool]:
    return (-_gravity(fact.value["severity"]), fact.details["none_found"]) if fact.value else (1, False)


def _side_in_words(side: str | None, clause: Reading | None, sides: ClauseSides) -> str:
    if side == "both":
        return "It works against both sides."
    if clause is None or not clause.against:
        return "Whom it works against could not be told."
    names = " and ".join(clause.against)
    if side is None:
        return f"It works against {names}. Which side is yours could not be told."
    if sides.ours.known:
        return f"It works against {names}, {'your side' if side == 'us' else 'so it protects you'}."
    taken = (
        "taken to be your side, opposite party B"
        if side == "us"
        else "party B, so it is taken to protect you"
    )
    return f"It works against {names}, {taken}."


def _unresolved_state(needs: Collection[str], findings: Mapping[str, Finding]) -> State:
    failed = any(name not in findings or findings[name].failed for name in needs)
    return State.FAILED if failed else State.UNVERIFIED
