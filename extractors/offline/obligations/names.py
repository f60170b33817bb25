"""Every name that a contract has for each party, folded: the legal name first, then aliases and short forms."""

import re
from collections import Counter

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.terms import aliases
from clausebook.extractors.values.folding import fold

LEGAL_FORM = re.compile(
    r"(?:[\s,]+(?:inc|incorporated|corp|corporation|company|co|ltd|limited|llc|l\.l\.c|llp|lp|l\.p|plc|gmbh"
    r"|ag|s\.?a|n\.?v|b\.?v|pty|pte)\.?){1,3}$"
)
_DEFINED = re.compile(r"""["']([^\W\d][^"'()]{0,45}?)[,.]?["'](?= ?\)|,? or )""")
_NOT_A_PARTY = re.compile(
    r"agreement|contract\b|date|^part(?:y|ies)$|information|purpose|transaction|product|services$|material"
    r"|representative|affiliate[sd]|合同|协议|双方|一方"
)
_NAME_WITHHELD = re.compile(r"\band,? (?:\[[^\]]{0,40}\]|_{3,})")
_COMMON_OPENINGS = frozenset({"the", "first", "new", "general", "american", "united", "national", "party"})
_DESCRIPTION = 450
"""How far after a name its alias may be defined."""


def party_names(case: Case, opening: str) -> tuple[list[str], list[list[str]]]:
    """Party B's names, and those of each other party. `opening` is the start of the folded text."""
    called = _called(case)
    party_b = _plain(case.finding("party_b").value or "")
    if party_b and _label(party_b, called) is None:
        called[party_b] = set()
    _settle_aliases(called, opening)
    ours = _label(party_b, called)
    taken = Counter(word for label, names in called.items() for word in {*names, *_short_forms(label)})
    names = {
        label: [label, *sorted(stated), *(short for short in _short_forms(label) if taken[short] == 1)]
        for label, stated in called.items()
    }
    return names.pop(ours) if ours else [], list(names.values())


def _called(case: Case) -> dict[str, set[str]]:
    """The aliases in the text, and the roles in `parties`, which a person may have corrected."""
    called = {_plain(label): set(map(_plain, names)) for label, names in aliases(case).items()}
    for party in case.finding("parties").value or []:
        if isinstance(party, dict) and (name := _plain(str(party.get("name") or ""))):
            roles = re.split(r"[/;()（）]", str(party.get("role") or ""))
            called.setdefault(_label(name, called) or name, set()).update(map(_plain, roles))
    return {label: names - {"", "party", "parties"} for label, names in called.items() if label}


def _settle_aliases(called: dict[str, set[str]], opening: str) -> None:
    """An alias in brackets belongs to the name just before it. One wrong alias swaps two parties' duties."""
    seen = set()
    for defined in _DEFINED.finditer(opening):
        alias = _plain(defined[1])
        holders = [label for label, names in called.items() if alias in names]
        if alias in seen or alias in called or len(holders) > 1 or _NOT_A_PARTY.search(alias):
            continue
        seen.add(alias)
        before = opening[max(0, defined.start() - _DESCRIPTION) : defined.start()]
        places = {label: before.rfind(label.rstrip(".")) for label in called}
        places[alias] = max((gap.start() for gap in _NAME_WITHHELD.finditer(before)), default=-1)
        owner = max(places, key=lambda label: (places[label], len(label)))
        is_next_to_name = places[owner] >= 0 and ")" not in before[places[owner] + len(owner) :]
        if is_next_to_name and (holders or (owner in called and not called[owner])):
            for names in called.values():
                names.discard(alias)
            called.setdefault(owner, set()).add(alias)


def _label(name: str, called: dict[str, set[str]]) -> str | None:
    """The party that a name or a role means, whatever its punctuation and legal form."""
    for spell in (_letters, lambda words: _letters(LEGAL_FORM.sub("", words))):
        by_name = (label for label in called if spell(label) == spell(name))
        by_alias = (label for label, names in called.items() if spell(name) in map(spell, names))
        if name and (label := next(by_name, None) or next(by_alias, None)):
            return label
    return None


def _short_forms(name: str) -> set[str]:
    short = LEGAL_FORM.sub("", name)
    forms = {short}
    words = short.replace(",", "").split()
    if len(words) > 1 and name[0] < "\u2e80":
        forms |= {f"{title} {words[-1]}" for title in ("mr.", "ms.", "mrs.", "dr.")}
        if len(words[0]) > 2 and words[0] not in _COMMON_OPENINGS:
            forms.add(words[0])
    return {form for form in forms if len(form) > 1}


def _plain(name: str) -> str:
    return re.sub(r"^the |^以下简称", "", " ".join(fold(name).split()).strip('",'))


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name)
