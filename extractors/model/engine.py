"""The model engine, for any schema and provider: asks part by part, and repairs a bad reply a few times."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from clausebook.digest import digest
from clausebook.documents.document import Document
from clausebook.extractors.duties import as_asked
from clausebook.extractors.engine import Field, ModelCaller, Preferences, Progress, Task, Working
from clausebook.extractors.fields import spec_of
from clausebook.extractors.grounding.claims import Claim, ground
from clausebook.extractors.grounding.locate import Evidence
from clausebook.extractors.model.merge import merge
from clausebook.extractors.model.reply import ParsedReply, read_reply
from clausebook.extractors.model.request import Part, WindowShares, divide, halve, recall_tokens, text_of
from clausebook.extractors.sides import NAMES_PARTY_B, SETTLE_IT, is_own, party_called, performers, roles_in
from clausebook.extractors.state_block import Pinned
from clausebook.facts import Convention, Finding, Json, Span, State
from clausebook.llm.tokens import estimate_tokens
from clausebook.messages import CallFailedError, PromptTooLongError, Window
from clausebook.text.passages import passages

REPAIRS = 2
"""How often a field is asked for again after a bad reply."""
SPLITS = 8
"""How often one part may be asked for in smaller pieces after a cut-off reply."""
_LONGEST_KEY_FACT = 300
_PARTY_FIELDS = ("party_b", "parties")


REVISION = 1
"""Raise this when a change to prompts or grounding would alter results. Stored ones become stale."""

_GUESS = 0.4


@dataclass(frozen=True)
class ModelEngine:
    name: str
    endpoint: str | None
    window: Callable[[], Window]
    """Asked only when there is work, since looking a model up means importing litellm."""
    preferences: Preferences
    accepted: tuple[str, ...] = ()
    """The workspace's own organisations. A record allows for them as it is made, so they outdate nothing."""
    tuning: Mapping[str, Json] | None = None
    """Settings that change the model's replies. While there are none, they are in no key."""
    paid = True

    @property
    def identity(self) -> str:
        return digest("model", self.name, self.endpoint)

    def context(self, field: Field, conventions: Sequence[Convention]) -> str:
        own_parties = self.preferences.own_parties if field.name == "party_b" else ()
        date_order = (
            self.preferences.date_order if '"date' in str(field.definition).replace("'", '"') else None
        )
        pinned = sorted(convention.text for convention in conventions if convention.covers(field.name))
        return digest(REVISION, pinned, own_parties, date_order, *filter(None, [self.tuning]))

    def check(self, task: Task) -> None:
        self._shares(task).check()

    def extract(self, document: Document, task: Task, caller: ModelCaller) -> dict[str, Finding]:
        task = replace(task, fields=[as_asked(field) for field in task.fields])
        requests = _DocumentRequests(document, task, self._shares(task), self.preferences, caller)
        if task.excerpts:
            findings = requests.read(task.excerpts, State.NOT_FOUND)
        else:
            findings = requests.read((Span(0, len(document.text)),), State.NOT_STATED)
        if "party_b" in findings and not NAMES_PARTY_B.search(document.text):
            roles = roles_in({**task.known, **findings})
            if not _is_settled(findings["party_b"].value, roles, self.preferences.own_parties):
                findings["party_b"] = _as_a_guess(findings["party_b"])
        return findings

    def _shares(self, task: Task) -> WindowShares:
        own = (*self.preferences.own_parties, *self.accepted)
        fields = [as_asked(field) for field in task.fields]
        return WindowShares(self.window(), Pinned(fields, task.conventions, task.goal, own))


class _DocumentRequests:
    def __init__(
        self,
        document: Document,
        task: Task,
        shares: WindowShares,
        preferences: Preferences,
        caller: ModelCaller,
    ) -> None:
        self._text = document.text
        self._task = task
        self._shares = shares
        self._caller = caller
        self._boundaries = [passage.start for passage in passages(document.text)]
        self._evidence = Evidence(document.text, preferences.date_order)
        self._claims: dict[str, list[list[Claim]]] = {field.name: [] for field in task.fields}
        self._failures: dict[str, str] = {}
        self._misfits: dict[str, str] = {}
        self._splits_left = SPLITS

    def read(self, regions: Part, absence: State) -> dict[str, Finding]:
        # Fields that others depend on are asked for first, in case the window takes only a few at a time.
        ordered = sorted(self._task.fields, key=lambda field: bool(spec_of(field.name).depends_on))
        groups = self._shares.asking(ordered).groups(estimate_tokens(text_of(regions, self._text)))
        for index, group in enumerate(groups):
            parts = divide(self._text, regions, self._boundaries, group.text_room)
            if len(parts) > 1 and self._task.recalled:
                # Full parts would leave recall no room at all, and long contracts would never learn.
                spare = min(recall_tokens(self._task.recalled), group.text_room // 4)
                parts = divide(self._text, regions, self._boundaries, group.text_room - spare)
            later = sum(len(waiting.pinned.fields) for waiting in groups[index + 1 :])
            for number, part in enumerate(parts, 1):
                self._splits_left = SPLITS
                self._ask(group.pinned.fields, part, _step(number, len(parts), later))
        return {field.name: self._finding(field, absence) for field in self._task.fields}

    def _finding(self, field: Field, absence: State) -> Finding:
        if field.name in self._failures:
            # What other parts gave may be overruled by the part that was not read.
            return Finding.absent(State.FAILED, self._failures[field.name])
        finding = merge(field, self._claims[field.name], absence)
        if field.name in self._misfits and all(fact.state is absence for fact in finding.facts):
            # Null is the easiest way out of a repair, and is no evidence that the contract is silent.
            reason = f"The model gave a value, and none when asked again. {self._misfits[field.name]}"
            return Finding.absent(State.UNVERIFIED, reason)
        return finding

    def _ask(self, fields: Sequence[Field], part: Part, working: Working) -> None:
        problems: dict[str, str] = {}
        for attempt in range(1 + REPAIRS):
            if not (fields := [field for field in fields if field.name not in self._failures]):
                return
            step = f"repair {attempt} of {REPAIRS}: {working.step}" if attempt else working.step
            # A repair states the last error and nothing older: no history piles up.
            now = replace(working, step=step, key_facts=self._key_facts(), findings=_findings(problems))
            try:
                outcome = self._call(fields, part, now, last=attempt == REPAIRS)
            except PromptTooLongError as error:
                if not self._ask_for_less(fields, part, working, text_first=True):
                    self._fail(fields, f"{error} Set --context-window to the model's true size.")
                return
            except CallFailedError as error:
                self._fail(fields, str(error))
                return
            problems = outcome.problems
            self._misfits |= outcome.misfits
            fields = [field for field in fields if field.name in problems]
            if fields and outcome.cut_off and self._ask_for_less(fields, part, working, text_first=False):
                return
        for name, problem in problems.items():
            self._failures[name] = f"No valid reply after {REPAIRS} repairs. {problem}"

    def _call(self, fields: Sequence[Field], part: Part, working: Working, last: bool) -> ParsedReply:
        shares, contract = self._shares.asking(fields), text_of(part, self._text)
        uncounted = shares.request(contract, working, Progress())
        key = digest(uncounted.user, uncounted.max_tokens, part)
        recalled = [
            each
            for each in self._task.recalled
            if each.field in (None, *(field.name for field in fields))
            and (each.at is None or any(span.start <= each.at < span.end for span in part))
        ]
        reply = self._caller.ask(
            shares.request(contract, working, self._caller.progress(), recalled), key, working
        )
        outcome = read_reply(reply, fields, lenient=last)
        if not outcome.answers:
            self._caller.reject(key)
        for field in fields:
            if answer := outcome.answers.get(field.name):
                self._claims[field.name].append(ground(field, answer, self._evidence, part))
        return outcome

    def _ask_for_less(self, fields: Sequence[Field], part: Part, working: Working, text_first: bool) -> bool:
        """Ask again for half the fields or half the text. False if there is no way left to."""
        halves = halve(self._text, part, self._boundaries) if text_first or len(fields) == 1 else []
        if not self._splits_left or (not halves and len(fields) == 1):
            return False
        if not (text_first and halves):
            self._splits_left -= 1
        excerpt = replace(working, step="read an excerpt; give only what this excerpt states")
        for half in halves:
            self._ask(fields, half, excerpt)
        if not halves:
            self._ask(fields[: len(fields) // 2], part, working)
            self._ask(fields[len(fields) // 2 :], part, working)
        return True

    def _fail(self, fields: Sequence[Field], reason: str) -> None:
        self._failures |= {field.name: reason for field in fields}

    def _key_facts(self) -> dict[str, Json]:
        """Short, supported values of this document, so that a later part knows who "the Supplier" is."""
        found = {name: finding.value for name, finding in self._task.known.items()}
        for field in self._task.fields:
            claims = self._claims[field.name]
            if field.name not in found and 0 < sum(map(len, claims)) <= 8 * len(claims):
                found[field.name] = merge(field, claims, State.NOT_FOUND).value
        short = {
            name: value
            for name, value in found.items()
            if value not in (None, []) and (len(str(value)) <= _LONGEST_KEY_FACT or name in _PARTY_FIELDS)
        }
        return dict(sorted(short.items(), key=lambda fact: (fact[0] not in _PARTY_FIELDS, fact[0])))


def _step(number: int, parts: int, later_fields: int) -> Working:
    step = (
        f"read part {number} of {parts}; give only what this part states"
        if parts > 1
        else "read the contract"
    )
    plan = [f"{parts - number} more parts"] if number < parts else []
    plan += [f"{later_fields} more fields"] if later_fields else []
    return Working(step, ", then ".join([*plan, "check the quotes and store the record"]))


def _findings(problems: dict[str, str]) -> list[str]:
    by_problem: dict[str, list[str]] = {}
    for name, problem in problems.items():
        by_problem.setdefault(problem, []).append(name)
    return [
        f"Error in the last reply: {problem} ({', '.join(names)})" for problem, names in by_problem.items()
    ]


def _is_settled(party_b: Json, roles: dict[str, str], own_parties: Sequence[str]) -> bool:
    """By the user's side, or by the parties' roles."""
    if own_parties and (not roles or any(is_own(name, own_parties) for name in roles)):
        return True
    return isinstance(party_b, str) and party_called(party_b, roles) in performers(roles)


def _as_a_guess(party_b: Finding) -> Finding:
    reason = f"The contract does not say who party B is. {SETTLE_IT}"
    facts = [replace(f, confidence=_GUESS, reason=reason) if f.state.supported else f for f in party_b.facts]
    return replace(party_b, facts=tuple(facts))
