"""Whether the term is fixed, has no end, or runs until something happens."""

from dataclasses import replace

from clausebook.extractors.fields import FieldSpec
from clausebook.extractors.offline import signs
from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import ContractText
from clausebook.extractors.offline.cues import Cue, FieldCues, Mention, decide, rank
from clausebook.extractors.offline.fields.term import (
    CHINESE_OTHER_PERIOD,
    CHINESE_TERM,
    CONTRACT_RUNS,
    TERM_IS,
)
from clausebook.extractors.offline.patterns import HintedPattern
from clausebook.facts import Fact, Finding, State

_ENDING = HintedPattern(
    r"(?P<open_ended>perpetu\w+|indefinite\w*|(?:unless and )?(?:until|unless) (?:\w+ ){0,4}?"
    r"(?:terminat|cancel)(?:ed|led|e?s)\b|no (?:fixed|set) (?:term|end)|长期有效|永久|无固定期限|不定期)"
    r"|(?P<until_event>until (?:the|all|such|final|completion)\b|(?:ends?|expires?|terminates?) (?:when|upon)"
    r"|(?:完毕|完成|验收合格|清偿)[^,。]{0,6}(?:止|失效))",
    hints="perpetu|indefinite|until |unless |no fixed|no set| when| upon|长期|永久|无固定|不定期|完毕|完成|验收|清偿",
    reach=70,
)
KIND = FieldCues(
    topic="",
    english=(
        Cue("the contract runs", 3.5, before=CONTRACT_RUNS),
        Cue("the contract ends", 3.5, just_before=r"this agreement (?:shall |will )?", words="when|upon"),
        Cue("the term is", 3.5, before=TERM_IS),
        Cue("something else", -4, before=r"surviv|confidential|obligation|\bif\b|in the event"),
    ),
    chinese=(
        Cue("the term is", 4, before=rf"{CHINESE_TERM}|本(?:合[同约]|协议)"),
        Cue("another period", -5, just_before=CHINESE_OTHER_PERIOD),
    ),
)


def term_kind(case: Case) -> Finding:
    for name in ("term", "expiry_date"):
        fact = case.finding(name).facts[0]
        if fact.state.supported or fact.state is State.REDACTED:
            return Finding.of(Fact(State.DERIVED, "fixed", fact.span, fact.confidence or 0.8))
    contract = case.once(ContractText)
    mentions = [Mention(*words.span(), words.lastgroup) for words in _ENDING.finditer(contract.low)]
    derived = [replace(mention, marks=frozenset({"derived"})) for mention in mentions]
    return decide(contract, rank(contract, derived, KIND))


FIELDS = (FieldSpec("term_kind", term_kind, derived_from=("term", "expiry_date"), signs=signs.TERM),)
