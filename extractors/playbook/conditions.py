"""One test on one field. Its answer is yes, no, or that the facts cannot tell."""

from collections.abc import Mapping
from dataclasses import dataclass

from clausebook.extractors.playbook.aspects import ASPECTS, aspect
from clausebook.extractors.playbook.clause_sides import ClauseSides
from clausebook.facts import Fact, Finding, Json, State
from clausebook.text.comparisons import LISTINGS, ORDERINGS, passes, values_within

TESTS = ("is", "against", *ORDERINGS, *LISTINGS)
AGAINST = {
    "us": ("us", "both"),
    "them": ("them", "both"),
    "both": ("both",),
    "only_us": ("us",),
    "only_them": ("them",),
}
"""Each value of the test `against`, and the sides that pass it."""


@dataclass(frozen=True)
class CheckResult:
    holds: bool | None
    """None when the facts cannot tell; `remark` then says why."""
    evidence: tuple[Fact, ...] = ()
    remark: str | None = None


@dataclass(frozen=True)
class Condition:
    path: str
    """A field's name, then any properties within it: `contract_value.amount`."""
    test: str
    operand: Json

    @property
    def field(self) -> str:
        return self.path.partition(".")[0]

    def check(self, findings: Mapping[str, Finding], sides: ClauseSides) -> CheckResult:
        is_aspect = self.path in ASPECTS
        finding = aspect(self.path, sides.text, findings) if is_aspect else findings.get(self.field)
        result = self._check(finding, values_at(self.field if is_aspect else self.path, finding))
        if self.test != "against" or not result.evidence:
            return result
        side = sides.side_of(sides.read(self.field, result.evidence))
        if side is None:
            return CheckResult(None, remark=f"the side that {self.field} works against cannot be told")
        return result if side in AGAINST[self.operand] else CheckResult(False)

    def _check(self, finding: Finding | None, held: list[tuple[Json, Fact]]) -> CheckResult:
        try:
            evidence = tuple(fact for value, fact in held if passes(value, self.test, self.operand))
        except TypeError:
            return CheckResult(None, remark=f"{self.path} cannot be compared with {self.operand}")
        wants_none = (self.test, self.operand) == ("is", "absent")
        if evidence:
            return CheckResult(False) if wants_none else CheckResult(True, evidence)
        if doubt := doubt_about(self.field, finding):
            return CheckResult(None, remark=doubt)
        if finding and any(fact.state is State.REDACTED for fact in finding.facts):
            return CheckResult(False) if wants_none else self._hidden(finding)
        return CheckResult(True, remark=_absence(finding)) if wants_none and finding else CheckResult(False)

    def _hidden(self, finding: Finding) -> CheckResult:
        """A redacted value is present, and nothing more can be told of it."""
        if self.test == "is":
            return CheckResult(True, finding.facts)
        return CheckResult(None, remark=f"{self.field} is redacted")


def doubt_about(field: str, finding: Finding | None) -> str | None:
    """Why a field cannot be relied on, if it cannot."""
    if finding is None:
        return f"{field} was not extracted"
    if finding.failed:
        return f"{field} failed"
    return next((f"{field} is {fact.state}" for fact in finding.facts if fact.state.unresolved), None)


def values_at(path: str, finding: Finding | None) -> list[tuple[Json, Fact]]:
    """Each supported value at a dotted path, with the fact that holds it. Lists give their items."""
    wanted = path.split(".")[1:]
    held = []
    for fact in finding.facts if finding else ():
        within = [step for step in fact.pointer.split("/")[1:] if not step.isdigit()]
        if fact.state.supported and within[: len(wanted)] == wanted[: len(within)]:
            held += [(value, fact) for value in values_within(fact.value, wanted[len(within) :])]
    return held


def _absence(finding: Finding) -> str:
    states = {fact.state for fact in finding.facts}
    if State.BLANK in states:
        return "left blank"
    return "none found, check" if State.NOT_FOUND in states or not states else "not stated"
