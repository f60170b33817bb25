"""From facts to `risks` and `risk_level`."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.playbook.conditions import CheckResult, Condition, doubt_about, in_words, values_at
from clausebook.facts import Fact, Finding, State

SEVERITIES = ("low", "medium", "high")
KIND = "contract_kind"
PLACEHOLDER = re.compile(r"\{([^{}\s]+)\}")

# A level that more facts could only raise is kept, and listed for review.
_LOWER_BOUND_CONFIDENCE = 0.4


@dataclass(frozen=True)
class Rule:
    id: str
    severity: str
    reason: str
    when: tuple[Condition, ...]
    kinds: tuple[str, ...] | None = None
    """The kinds of contract that it covers; None for all."""
    place: str = field(default="", repr=False, compare=False)
    """The file and line, for messages."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (*([] if self.kinds is None else [KIND]), *(condition.field for condition in self.when))

    def apply(self, findings: Mapping[str, Finding]) -> Fact | None:
        """The risk; an unresolved fact if the rule cannot be checked; None if it is not tripped."""
        waiting = {name for name in self.needs if name in findings and findings[name].waits}
        answers = [each.check(findings.get(each.field)) for each in self.when if each.field not in waiting]
        answers += [] if KIND in waiting else [self._covers(findings.get(KIND))]
        if any(answer.holds is False for answer in answers):
            return None
        if waiting:
            return Fact(State.NOT_FOUND, reason=f"Rule {self.id} is new, and waits for `run --refresh`.")
        if doubts := [str(answer.remark) for answer in answers if answer.holds is None]:
            reason = f"Rule {self.id} could not be checked: {'; '.join(dict.fromkeys(doubts))}."
            return Fact(_unresolved_state(self.needs, findings), reason=reason)
        evidence = [answer.evidence[0] for answer in answers if answer.evidence]
        return Fact(
            State.DERIVED,
            {"rule": self.id, "severity": self.severity, "reason": self._explain(answers, findings)},
            span=next((fact.span for fact in evidence if fact.span), None),
            confidence=min((f.confidence for f in evidence if f.confidence is not None), default=None),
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

    def assess(self, document: Document, findings: Mapping[str, Finding]) -> dict[str, Finding]:
        """`risks`, gravest first, and `risk_level`."""
        by_severity = sorted(self.rules, key=lambda rule: -SEVERITIES.index(rule.severity))
        facts = [fact for rule in by_severity if (fact := rule.apply(findings))]
        doubts = [doubt for name in self.needs if (doubt := doubt_about(name, findings.get(name)))]
        if document.unread_pages:
            doubts.append(f"no text was read from page {', '.join(map(str, document.unread_pages))}")
        doubts = doubts or [str(fact.reason).rstrip(".") for fact in facts if fact.state.unresolved]
        read_in_full = not doubts and not any(
            fact.state is State.NOT_FOUND for name in self.needs for fact in findings[name].facts
        )
        return {
            "risks": Finding.of_items(facts, State.NOT_STATED if read_in_full else State.NOT_FOUND),
            "risk_level": _level(facts, "; ".join(doubts), _unresolved_state(self.needs, findings)),
        }


def suggest(word: object, choices: Collection[str]) -> str:
    close = get_close_matches(str(word).lower(), list(choices), n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(choices)}."


def _level(facts: list[Fact], doubts: str, unresolved: State) -> Finding:
    gravest = next((fact for fact in facts if fact.state.supported), None)
    level = gravest.value["severity"] if gravest else "low"
    if doubts and level == "low":
        return Finding.absent(unresolved, f"The risk level is unknown: {doubts}.")
    if gravest is None:
        return Finding.of(Fact(State.DERIVED, level, reason="No rule of the playbook was tripped."))
    if doubts and level == "medium":
        reason = f"It may be higher: {doubts}."
        return Finding.of(Fact(State.DERIVED, level, gravest.span, _LOWER_BOUND_CONFIDENCE, reason))
    # Any one risk of that severity sets the level, so the level takes the highest confidence.
    peers = [fact for fact in facts if fact.state.supported and fact.value["severity"] == level]
    surest = max(peers, key=lambda fact: 1.0 if fact.confidence is None else fact.confidence)
    reason = f"Rule {surest.value['rule']}."
    return Finding.of(Fact(State.DERIVED, level, surest.span, surest.confidence, reason))


def _unresolved_state(needs: Collection[str], findings: Mapping[str, Finding]) -> State:
    failed = any(name not in findings or findings[name].failed for name in needs)
    return State.FAILED if failed else State.UNVERIFIED
