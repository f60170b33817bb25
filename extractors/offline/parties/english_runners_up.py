"""What is seen of a name that no list of parties holds. The ranker says whether it is a party all the same."""

import re
from collections.abc import Sequence

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import INSTRUMENT, ContractText, layout
from clausebook.extractors.offline.parties.english_names import HONORIFIC, Name, may_be_cut_short
from clausebook.text.patterns import lazy

_BEFORE_A_PERSON = lazy(rf"\b(?:{HONORIFIC}|(?:I|me|you),|means) \Z")
_AFTER_A_PERSON = lazy(r",? ?(?:\((?:the )?[\"“]?\w+[\"”]?\)|\(?trading as|an individual|residing)")
_GREETED = lazy(rf"\w+ (?:{HONORIFIC.lower()} )?([\w'-]+)")
_NUMBERED_CLAUSE = lazy(r"(?i)(?:(?:article|section|clause) \w+|\(?\d+[.)][\d.]*) [^\t]{12}[^\t\n]*\Z")
_BEFORE = {
    "after a label": lazy(r"[A-Za-z)] ?(?::\s|\t)\Z"),
    "opens a line": lazy(r"(?:\A|\n)(?:(?:Mr|Mrs|Ms|Dr)\.? |\(?\d[.)] )?\Z"),
    "after and": lazy(r"\band \Z"),
    "is dealt with": lazy(r"\b(?:to|by|for|from|with|appoints|engages|hires|retains|grants) \Z"),
    "is signed for": lazy(r"(?i)(?:sign\w+|accepted|agreed|for|behalf of):? \Z"),
    "is labelled as another": lazy(
        r"(?i)(?:via|agent|attention|attn|bank|carrier|broker|contact|witness|premises|project|site)\W{1,3}\Z"
    ),
}
_AFTER = {
    "a bracket follows": lazy(
        r"[^.;\n]{0,100}?\((?:the |that's |hereinafter |[\"“]|[A-Z]\w+\)|we\)|us\)|you\))"
    ),
    "acts": lazy(
        r"(?: \([^()]{0,60}\))*,? (?:agrees?|appoints|engages|grants|offers|promises|will|shall|is)\b"
    ),
    "ends a line": lazy(r"\n"),
    "an office follows": lazy(
        r"(?i),? (?:\w+ )?(?:president|director|manager|officer|counsel|partner|owner|ceo)"
    ),
}


def is_surely_a_person(case: Case, name: Name) -> bool:
    """ "Field Hydrologist" has the shape of a person's name too."""
    contract = case.once(ContractText)
    is_a_place = contract.low.endswith((" of ", " at ", " in "), 0, name.start)
    return (name.is_person and not is_a_place and "of" not in name.words) and bool(
        _BEFORE_A_PERSON.search(contract.text, max(0, name.start - 12), name.start)
        or _AFTER_A_PERSON.match(contract.text, name.end)
        or f"signed: {name.text.lower()}" in contract.low
        or _is_greeted(case, name)
    )


def runner_up_marks(case: Case, name: Name, chosen: Sequence[Name], rivals: Sequence[Name]) -> set[str]:
    contract, greeting = case.once(ContractText), case.once(layout).greeting
    before = contract.text[max(0, name.start - 40) : name.start]
    start, end = contract.sentence(name.start, name.end)
    firms = sorted(each.start for each in (*chosen, *rivals) if each.has_legal_form)
    marks = {
        "any": True,
        "none is chosen": not chosen,
        "the contract is short": contract.is_short,
        "has a legal form": name.has_legal_form,
        "is a person": name.is_person,
        "is the first firm": name.start in firms[:1],
        "is the second firm": name.start in firms[1:2],
        "is a later firm": name.start in firms[2:],
        "no other firm is named": len(firms) <= 1,
        "in the first lines": name.start < 350,
        "in a numbered clause": _NUMBERED_CLAUSE.match(
            contract.text, contract.text.rfind("\n", 0, name.start) + 1, name.end
        ),
        "far in": name.start > 800,
        "above the greeting": greeting and name.start < greeting,
        "is greeted": _is_greeted(case, name),
        "is named again": contract.low.count(name.text.lower()) > 1,
        "is in capitals": name.text.isupper(),
        "may be cut short": may_be_cut_short(contract.text, name),
        "is beside a party": any(start <= each.start < end for each in chosen),
        "its sentence names the contract": re.search(INSTRUMENT, contract.low[start:end]),
        **{mark: pattern.search(before) for mark, pattern in _BEFORE.items()},
        **{mark: pattern.match(contract.text, name.end) for mark, pattern in _AFTER.items()},
    }
    held = {mark for mark, holds in marks.items() if holds}
    return held | {f"a person: {mark}" for mark in held if name.is_person}


def _is_greeted(case: Case, name: Name) -> bool:
    greeting = case.once(layout).greeting
    greeted = _GREETED.match(case.once(ContractText).low, greeting, greeting + 40) if greeting else None
    return bool(greeted and greeted[1] in name.words)
