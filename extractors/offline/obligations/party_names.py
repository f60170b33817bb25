"""Every name that a contract has for each party, folded: the legal name, then its aliases and short forms."""

import re
from collections import Counter
from itertools import filterfalse, takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.fields.parties import aliases
from clausebook.extractors.sides import aliases_in, roles_in
from clausebook.text.legal_forms import has_legal_form, without_legal_form
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy

_DEFINED = lazy(r"""["']([^\W\d][^"'()]{0,45}?)[,.]?["'](?= ?[)/]|,? or )""")
_NOT_A_PARTY = lazy(
    r"agreement|contract\b|date|^part(?:y|ies)$|information|purpose|transaction|product|services$|material"
    r"|^(?:plan|amendment.*|merger|purchase)$|representative|affiliate[sd]|合同|协议|双方|一方"
)
_A_THING = lazy(r"|part(?:y|ies)|plan|amendment.*|project|work|merger|purchase|facility|shares|site|premises")
_NAME_WITHHELD = lazy(r"\band,? (?:\[[^\]]{0,40}\]|_{3,})")
_MOVES_ON = lazy(r"\)[,;]? (?:and|on the one)\b|\)\. |\"\),[^()]{0,80}, and the |\bwhereas\b")
_SIGNS_BELOW = lazy(r"\bthe undersigned,? \([^()]*\Z")
_LABEL = lazy(r"\b([a-z]{4,20}): ?$")
_COLLECTIVE = lazy(
    r"""\b(?:collectively|together|jointly)\b(?P<along>[^"()]{0,90})"(?:the )?(?P<alias>[^\W\d][^"()]{0,45}?)[,.]?\""""
)
_A_PAPER = lazy(r"\b(?:attachments?|schedules?|exhibits?|agreement|loan|order)$")
_LETTERED = lazy(r"\b([a-z]{4,20}) ?\((party [abc])\)|\b(party [abc]) ?\((?:the )?([a-z]{4,20})\)")
_COMMON_OPENINGS = frozenset({"the", "first", "new", "general", "american", "united", "national", "party"})
_OF_A_THING = lazy(
    r"\s*(?:not |also )?(?:be(?! responsible| entitled| liable)|mean|include|have the mean|remain|consist|conform"
    r"|comply|commence|contain|terminate|continue|apply|become|constitute|begin|meet|prevail|control|govern)"
)
_AS_A_ROLE = lazy(
    r"[^.;]{0,120}?(?:, as (?:the )?((?:[a-z]+ )?[a-z]{4,})[.,;]|\((?:the )?([a-z]{4,20}) ?\)(?! ?:))"
)
_PREAMBLE = 7500
_SAME_SPELLING = 95
_DESCRIPTION = 450
"""How far after a name its alias may be defined."""


class Called(NamedTuple):
    """The parties, each under its name folded."""

    aliases: dict[str, set[str]]
    shown: dict[str, str]


class Spaced(NamedTuple):
    """The text on one line, with single spaces."""

    original: str
    folded: str
    opening: str
    """The start of `folded`."""


def spaced(case: Case) -> Spaced:
    """Take it with `case.once`."""
    original = " ".join(case.text.split())
    folded = fold(original.replace("İ", "I"))
    return Spaced(original, folded, folded[:_PREAMBLE])


def all_aliases(case: Case) -> Called:
    """With those that the opening defines and `parties` lacks. Take it with `case.once`."""
    return _with_defined(case, Called(*_called(case)))


def roles_by_name(case: Case) -> dict[str, str]:
    called, shown = case.once(all_aliases)
    return {shown[label]: "/".join(sorted(names)) for label, names in called.items() if label in shown}


def _with_defined(case: Case, parties: Called) -> Called:
    _, text, opening = case.once(spaced)
    _settle_aliases(parties.aliases, opening, text)
    _add_labels(parties.aliases, opening, text)
    _share_collective_names(parties.aliases, opening)
    return parties


def party_names(case: Case) -> tuple[dict[str, list[str]], str | None]:
    """Each party's names, by its name in `parties`; and which is party B."""
    called, shown = case.once(all_aliases)
    called = dict(called)
    given = case.finding("party_b").value or ""
    party_b = _plain(given)
    if party_b and _label(party_b, called) is None:
        party_b = _nearly(party_b, called) or party_b
        if party_b not in called:
            called, shown = _called(case)
            called, shown = _with_defined(case, Called(called | {party_b: set()}, shown | {party_b: given}))
    _drop_what_is_no_party(called, _label(party_b, called))
    taken = Counter(word for label, names in called.items() for word in {*names, *_short_forms(label)})

    def is_own(short: str) -> bool:
        # "Payment shall be made" does not bind Payment Systems, Inc.
        is_a_word = " " not in short and f" {short} " in case.text and not _acts(short, case.text)
        return taken[short] == 1 and not is_a_word

    shown = {label: label.title() for label in called} | shown
    names = {
        shown[label]: [label, *sorted(stated), *filter(is_own, sorted(_short_forms(label)))]
        for label, stated in called.items()
    }
    return names, shown.get(_label(party_b, called) or "")


def _called(case: Case) -> tuple[dict[str, set[str]], dict[str, str]]:
    """The aliases in the text and the roles in `parties`, which a person may have corrected; and how to show each."""
    found = aliases(case)
    called = {_plain(label): set(map(_plain, names)) for label, names in found.items()}
    shown = {_plain(label): label for label in found}
    listed = roles_in({"parties": case.finding("parties")})
    for name, role in listed.items():
        roles = [_plain(each) for each in aliases_in(role)]
        # A corrected name is still the party that had its role.
        renamed = (each for each in called if shown[each] not in listed and called[each] & {*roles})
        label = _label(_plain(name), called) or next(renamed, _plain(name))
        called.setdefault(label, set()).update({*roles, _plain(name)} - {label})
        shown[label] = name
    return {
        label: set(filterfalse(_A_THING.fullmatch, names)) for label, names in called.items() if label
    }, shown


def _settle_aliases(called: dict[str, set[str]], opening: str, text: str) -> None:
    """An alias in brackets belongs to the name just before it. One wrong alias swaps two parties' duties."""
    seen = set()
    for defined in _DEFINED.finditer(opening):
        alias = _plain(defined[1])
        holders = [label for label, names in called.items() if alias in names]
        if alias in seen or alias in called or len(holders) > 1 or _NOT_A_PARTY.search(alias):
            continue
        seen.add(alias)
        before = opening[max(0, defined.start() - _DESCRIPTION) : defined.start()]
        # By where each name ends, since "Larch, Inc." also stands inside "New Larch, Inc.".
        ends = {label: at + len(label) for label in called if (at := before.rfind(label.rstrip("."))) >= 0}
        if withheld := [gap.end() for gap in _NAME_WITHHELD.finditer(before)]:
            ends[alias] = withheld[-1]
        if not ends or _SIGNS_BELOW.search(before):
            continue
        owner = max(ends, key=lambda label: (ends[label], len(label)))
        between = before[ends[owner] :]
        if _MOVES_ON.search(between) or (")" in between and holders):
            continue
        if len(called) == 1 and '")' in between and _acts(alias, text):
            owner = alias  # The one party that is named has its alias already, so this is the other's.
        if holders or _acts(alias, text):
            for names in called.values():
                names.discard(alias)
            called.setdefault(owner, set()).add(alias)


def lettered_roles(opening: str) -> list[tuple[str, str]]:
    """Each letter with its role, from "Borrower (Party A)" or "Party A (Borrower)"."""
    found = _LETTERED.finditer(opening) if "party " in opening else ()
    return [(match[2] or match[3], match[1] or match[4]) for match in found]


def _share_collective_names(called: dict[str, set[str]], opening: str) -> None:
    """In 'Alder and Birch (together, the "Sellers")' the name is not Birch's alone."""
    for defined in _COLLECTIVE.finditer(opening) if len(called) > 2 else ():
        alias = _plain(defined["alias"])
        if alias in called or _NOT_A_PARTY.search(alias):
            continue
        start = max(0, defined.start() - 2 * _DESCRIPTION)
        places = {label: opening.rfind(label.rstrip("."), start, defined.start()) for label in called}
        before = sorted((label for label in called if places[label] >= 0), key=lambda label: -places[label])
        if not before or _MOVES_ON.search(opening, places[before[0]], defined.start()):
            continue
        if "with" in defined["along"]:
            group = [
                each for each in before[1:] if any(name in defined["along"] for name in {each, *called[each]})
            ]
        else:
            unnamed = {label for label in before if called[label] <= {alias}}
            group = list(takewhile(unnamed.__contains__, before[1:]))
            # Each may have a short name of its own as well.
            group = group or (before[1:2] if called[before[0]] - {alias} and alias.endswith("s") else [])
        for label in (before[0], *group) if group else ():
            called[label].add(alias)


def _drop_what_is_no_party(called: dict[str, set[str]], party_b: str | None) -> None:
    """It would be given every mutual duty: an attachment, or a party's second spelling."""
    for label in [label for label in called if label != party_b]:
        words = set(re.findall(r"\w+", label))
        respelled = any(
            called[label] & called[other] & {"party a", "party b"} and set(re.findall(r"\w+", other)) < words
            for other in called
        )
        if len(called) > 2 and (respelled or _A_PAPER.search(label)):
            del called[label]


def _add_labels(called: dict[str, set[str]], opening: str, text: str) -> None:
    """A cover sheet gives the role first, as "Reseller: Larch Foods, Inc.", and a preamble after: ", as Agent"."""
    for label, names in called.items():
        for at in re.finditer(re.escape(label.rstrip(".")), opening):
            role = _LABEL.search(opening, max(0, at.start() - 30), at.start())
            after = _AS_A_ROLE.match(opening, at.end())
            if after and any(other in after[0] for other in called):
                after = None
            for word in filter(None, (role and role[1], after and (after[1] or after[2]))):
                if _acts(word, text) and _label(word, called) is None and not _NOT_A_PARTY.search(word):
                    names.add(word)


def _acts(name: str, text: str) -> bool:
    """ "The Work shall be finished" does not make the Work a party."""
    for modal in ("shall", "will", "agrees"):
        at = text.find(words := f"{name} {modal} ")
        while at >= 0:
            if not text[at - 1 : at].isalpha() and not _OF_A_THING.match(text, at + len(words)):
                return True
            at = text.find(words, at + 1)
    return False


def _label(name: str, called: dict[str, set[str]]) -> str | None:
    """The party that a name or a role means, whatever its punctuation and legal form."""
    for spell in (_letters, lambda words: _letters(without_legal_form(words))):
        by_name = (label for label in called if spell(label) == spell(name))
        by_alias = (label for label, names in called.items() if spell(name) in map(spell, names))
        if name and (label := next(by_name, None) or next(by_alias, None)):
            return label
    return None


def _nearly(name: str, called: dict[str, set[str]]) -> str | None:
    """The one party that a name means when a person shortens it, misspells it or adds to it."""
    typed = _letters(name)
    close = [
        label
        for label in called
        if _letters(label).startswith(typed)
        or (typed.startswith(_letters(label)) and has_legal_form(label))
        or fuzz.ratio(typed, _letters(label)) >= _SAME_SPELLING
    ]
    return close[0] if typed and len(close) == 1 else None


def _short_forms(name: str) -> set[str]:
    short = without_legal_form(name)
    forms = {short}
    words = short.replace(",", "").split()
    if len(words) > 1 and name[0] < "\u2e80":
        if short == name:
            forms |= {f"{title} {words[-1]}" for title in ("mr.", "ms.", "mrs.", "dr.")}
        if len(words[0]) > 2 and words[0] not in _COMMON_OPENINGS:
            forms.add(words[0])
    return {form for form in forms if len(form) > 1}


def _plain(name: str) -> str:
    return re.sub(r"^the |^以下简称", "", " ".join(fold(name).split()).strip('",'))


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name)
