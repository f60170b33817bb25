"""Party B's obligations: each statement that binds it, alone or together with the other side."""

import re
from types import ModuleType

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations import chinese, english
from clausebook.extractors.offline.obligations.binding import BOTH, B, Binding
from clausebook.extractors.offline.obligations.deadlines import chinese_deadline, english_deadline
from clausebook.extractors.offline.obligations.doers import Doers
from clausebook.extractors.offline.obligations.english_verbs import modals
from clausebook.extractors.offline.obligations.sides import Sides, sides
from clausebook.extractors.offline.obligations.statements import Statement, statements
from clausebook.extractors.offline.shared import all_sentences
from clausebook.extractors.values.folding import HAN
from clausebook.facts import Fact, Finding, Span, State

_HAN = re.compile(f"[{HAN}]")
_PLAINLY_BINDS = re.compile(" (?:shall |require|due|payable)")
_NAMES_DUTIES = re.compile("duties|obligations|responsibilities|covenants")
_HEADING = re.compile(r"[A-Z][\w'’/-]*(?:[\s,;&]+(?:[A-Z][\w'’/-]*|of|and|or|to|the|for|in|on|by)){0,9}[.:]?")
_LEAD_IN_REACH = 1500
_STATED, _IMPLIED = 0.85, 0.6


def obligations(case: Case) -> Finding:
    text, named = case.text, case.once(sides)

    def leads_in(words: str) -> bool:
        hinted = _may_bind(words) or _NAMES_DUTIES.search(words[:160].lower())
        return bool(hinted and _language(words).lead_in(named.mask(words)))

    facts = []
    doers = Doers(named)
    body = chinese.body_start(text)
    for statement in statements(text, case.once(all_sentences), leads_in):
        if statement.span.start < body or not (found := _bindings(text, statement, named)):
            continue
        words = statement.span.of(text)
        if ours := [each for each in found if (each.side or doers.of(words, statement.span)) in (B, BOTH)]:
            facts.append(_fact(text, statement, named, found, ours))
        doers.note(words, statement.span, found)
    if named.unplaced:
        roles = " or ".join(f"the {role.title()}" for role in named.unplaced)
        reason = f"Nothing says whether party B is {roles}. Correct party_b to its role to list its duties."
        facts.append(Fact(State.UNVERIFIED, reason=reason))
    return Finding.of_items(facts)


def _may_bind(words: str) -> bool:
    """Most sentences bind nobody, and are passed over before the costly masking."""
    low = words.lower()
    return bool(_PLAINLY_BINDS.search(low) or next(modals(low), None) or _HAN.search(low))


def _language(words: str) -> ModuleType:
    return chinese if len(_HAN.findall(words[:200])) * 4 > len(words[:200]) else english


def _bindings(text: str, statement: Statement, named: Sides) -> list[Binding]:
    words = statement.span.of(text)
    found: list[Binding] = []
    if statement.lead and not _HEADING.fullmatch(words):
        language, lead = _language(statement.lead.of(text)), named.mask(statement.lead.of(text))
        found = language.under(language.lead_in(lead), lead, named.mask(words), statement.opens_item)
    elif _may_bind(words):
        found = _language(words).bindings(named.mask(words))
    return found


def _fact(text: str, statement: Statement, named: Sides, found: list[Binding], ours: list[Binding]) -> Fact:
    """An item's text is its own words. Its quote starts at the lead-in, which says who and whether "not"."""
    span, lead = statement.span, statement.lead
    deadline = _deadline(text, span, named, found, ours)
    reason = None
    if lead and statement.opens_item and not _stands_alone(span.of(text), named):
        reason = f"Listed under: {' '.join(lead.of(text).split())}"
        inherited = None if deadline or ours[0].forbids else _deadline(text, lead, named, ours[:1], ours[:1])
        deadline = deadline or inherited
        if inherited or span.end - lead.start <= _LEAD_IN_REACH:
            span = Span(lead.start, span.end)
    value = {
        "text": statement.span.of(text),
        "kind": "prohibition" if ours[0].forbids else "duty",
        "deadline": deadline,
    }
    return Fact(State.FOUND, value, span, _IMPLIED if ours[0].implied else _STATED, reason)


def _stands_alone(words: str, named: Sides) -> bool:
    return any(each.side and not each.implied for each in _language(words).bindings(named.mask(words)))


def _deadline(text: str, span: Span, named: Sides, found: list[Binding], ours: list[Binding]) -> str | None:
    """Only in party B's part of the sentence: the other side's time limit is not its deadline."""
    duty = next((each for each in ours if not each.forbids), None)
    if duty is None:
        return None
    words = span.of(text)
    theirs = [each.start for each in found if each not in ours]
    start = duty.start if any(at < duty.start for at in theirs) else 0
    end = min((at for at in theirs if at > duty.start), default=len(words))
    find = chinese_deadline if _language(words) is chinese else english_deadline
    limit = find(named.mask(words), start, end)
    return (limit.of(words).strip() or None) if limit else None
