"""How well a contract matches what an amendment recites, and what speaks against it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from clausebook.facts import REVIEW_BELOW
from clausebook.families.amendment import Recital
from clausebook.families.identity import Identity, is_among
from clausebook.families.names import name_of
from clausebook.families.recitals import references_in
from clausebook.families.wording import CHINESE_CONTRACT, SUBSIDIARY
from clausebook.text.dates import days_in
from clausebook.text.legal_forms import CHINESE_FORM
from clausebook.text.normalise import HAN, fold

_SHORTEST_STEM = 3
_SUCCEEDS = re.compile(
    r"former|f/?k/?a|successor|assign|novat|merg|renamed|\bname|previously|d/b/a|trading as"
)
_OTHER_NAMES = {
    "msa": "master services",
    "nda": "disclosure",
    "confidentiality": "disclosure",
    "sow": "statement work",
    "tenancy": "lease",
}
_FILLER = re.compile(
    r"\b(?:the|agreement|contract|amended|restated|and|to|of|for|original|existing|certain|principal|prior|this"
    rf"|amendment|addendum|first|second|third|no)\b|{CHINESE_CONTRACT}|补充|变更"
)


@dataclass(frozen=True, slots=True)
class Link:
    path: str
    parent: str | None
    confidence: float | None
    reason: str

    @property
    def is_sure(self) -> bool:
        return (self.confidence or 0) >= REVIEW_BELOW

    @property
    def is_contradicted(self) -> bool:
        """Something speaks against it, unlike a link that is only one of several."""
        return "; but " in self.reason


def weigh(file: Identity, recital: Recital, parent: Identity) -> Link | None:
    if parent.text_sha == file.text_sha or (parent.recital and not file.amends):
        return None
    theirs = None if parent.stands_alone else parent.recital
    days = {*theirs.days, parent.day} if theirs else parent.days
    numbered = bool(set(recital.references) & (set(theirs.references) if theirs else parent.references))
    named = set(recital.days) or days_in(recital.text) - {file.day}
    dated = min(named & days, default=None)
    if parent.day and file.day and parent.day > file.day and not ((dated or numbered) and not parent.amends):
        return None
    titled = _titled(recital, [*theirs.titles] if theirs else [parent.title or _first_lines(parent)])
    ours = [name for name in file.parties if is_among(name, parent.names) or _is_mentioned(name, parent)]
    shared = [name for name in parent.names if is_among(name, file.names) or _is_mentioned(name, file)]
    # Where the contract's parties were misread, its first lines still name the amendment's.
    is_misread = len(parent.parties) < 2 or not all(
        name_of(name).form or not name.isascii() for name in parent.parties
    )
    shared = ours if is_misread and len(ours) > len(shared) else shared
    same_parties = len({name_of(name).stem for name in shared}) > 1 and (
        len(file.parties) < 2 or len(shared) == len(parent.names) or bool(ours)
    )
    if not (same_parties or (numbered and (shared or dated)) or (shared and dated and titled)):
        return None
    if (titled is False and not (dated or numbered)) or (theirs and not (dated or numbered)):
        return None
    # Its first date is the base's. Later ones are of earlier amendments, or of contracts that it only mentions.
    first = bool(dated) and (not recital.days or recital.days[0] in days)
    confidence = (0.5 if same_parties else 0) + (0.25 * first + 0.05) * bool(dated) + 0.15 * (titled or 0)
    in_the_month = any(f"{day:%Y-%m}" in recital.months for day in days if day)
    confidence += 0.5 * numbered + 0.2 * in_the_month
    is_alone = not (same_parties or numbered)
    has_others = len(parent.names) > 1 and len(file.names) > 1
    confidence += 0.1 * (is_alone and not has_others)
    against = ["its other party is not this one's"] * (is_alone and has_others)
    against += _of_another_kind(file, recital, parent)
    if not numbered:
        against += _of_another_contract(file, recital, parent, days, bool(dated or in_the_month))
    if titled is False and not numbered:
        confidence -= 0.2
    signs = [
        "the same parties" if same_parties else "one party in common" if shared else "",
        "names its number" * numbered,
        "names its title" * bool(titled),
        f"names its date, {dated}" * bool(dated),
        *(f"but {each}" for each in against),
    ]
    reason = "; ".join(filter(None, signs))
    reason = f"{reason[:1].upper()}{reason[1:]}."
    if against and not (len(against) == 1 and (dated or (titled or 0) > 0.6)):
        return None
    # Above 0.95, confidence rises slowly: a number still decides between two that match in all else.
    confidence = min(confidence, 0.45) if against else min(confidence, 0.95 + (confidence - 0.95) / 15)
    return Link(file.path, parent.path, round(confidence, 2), reason)


def _of_another_contract(
    file: Identity, recital: Recital, parent: Identity, days: Collection[date | None], dated: bool
) -> Iterator[str]:
    """What it recites that this contract does not have."""
    its_first_title = replace(recital, titles=recital.titles[:1])
    if days and not dated and (recited := [*recital.days, *recital.months]):
        yield f"it recites a contract of {recited[0]}"
    elif (
        recital.days
        and recital.days[0] not in days
        and parent.stands_alone
        and _differs(its_first_title, parent.title)
        and not _words(parent.title or "") <= _words(recital.heading)
    ):
        yield f"it first recites a contract of {recital.days[0]}"
    if parent.references and set(recital.references) - _own_number(file):
        yield "it recites another contract number"
    if not dated and _differs(recital, parent.title):
        yield "it recites another title"


def _of_another_kind(file: Identity, recital: Recital, parent: Identity) -> Iterator[str]:
    if sister := _sister(file, parent):
        yield f"{sister} may be another company of the group"
    is_subsidiary = parent.is_related or SUBSIDIARY.search(fold(parent.title or ""))
    if recital.of_a_subsidiary and parent.stands_alone and not is_subsidiary:
        yield "it amends a statement of work or an order that is made under it"


def _sister(file: Identity, parent: Identity) -> str | None:
    """A party of the amendment whose name starts like one of the contract's, which it only mentions."""
    if file.recital is None or _SUCCEEDS.search(fold(file.recital.text)):
        return None
    absent = [
        name_of(name).stem
        for name in parent.parties
        if name_of(name).form and not is_among(name, file.parties)
    ]
    new = (name for name in file.parties if name_of(name).form and not is_among(name, parent.names))
    is_mentioned = [stem for stem in absent if any(stem == name_of(name).stem for name in file.names)]
    return next(
        (name for name in new if any(name_of(name).stem[:6] == stem[:6] for stem in is_mentioned)), None
    )


def _differs(recital: Recital, title: str | None) -> bool:
    """Each has a word that the other lacks, as a Software Maintenance and a Software License Agreement have."""
    theirs = _words(title or "")
    recited = [words for words in map(_words, recital.titles) if words]
    return bool(theirs and recited) and all(ours - theirs and theirs - ours for ours in recited)


def _is_mentioned(name: str, file: Identity) -> bool:
    """A letter may leave out a legal form, and a person has none. Acme Europe Ltd is no mention of Acme Ltd."""
    stem, letters = name_of(name).stem, file.letters
    if len(stem) < _SHORTEST_STEM:
        return False
    for other in file.names:
        longer = name_of(other).stem
        if longer == stem:
            return False
        # What comes before a name that was only found by its legal form may be an address.
        if stem in longer and (other in file.parties or not longer.endswith(stem)):
            letters = letters.replace(longer, "")
    return stem in letters and not re.search(
        rf"{re.escape(stem)}(?:{CHINESE_FORM})?(?:.{{2,6}}分公司)", letters
    )


def _own_number(file: Identity) -> set[str]:
    """A number above an amendment's first sentence may be its own."""
    return set(references_in(re.split(r"(?i)\bthis\b|鉴于|签[订署]", file.preamble)[0]))


def _titled(recital: Recital, titles: Sequence[str]) -> float | bool | None:
    """How nearly a recited title is one of these, from 0 to 1. False if none is like it, None if none is given."""
    ours = [words for words in map(_words, recital.titles) if words]
    theirs = [words for words in map(_words, titles) if words]
    if not (ours and theirs):
        return None
    likeness = (
        len(one & other) / len(one | other) * (1 if place == 0 else 0.8)
        for place, one in enumerate(ours)
        for other in theirs
    )
    return max(likeness) or False


def _words(title: str) -> set[str]:
    plain = re.sub(r"[a-z]+", lambda word: _OTHER_NAMES.get(word[0], word[0]), _FILLER.sub(" ", fold(title)))
    pairs = re.findall(rf"(?=([{HAN}]{{2}}))", plain)
    return {
        *pairs,
        *(word[:6].rstrip("s").replace("licenc", "licen") for word in re.findall(r"[a-z]{2,}", plain)),
    }


def _first_lines(file: Identity) -> str:
    return " ".join(file.preamble.strip().splitlines()[:1])[:120]
