"""Links each amendment to the contract that it recites. A contract is weighed only if the two share a key."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import combinations

from clausebook.facts import REVIEW_BELOW
from clausebook.families.amendment import Kind, Recital
from clausebook.families.names import companies_in, name_of, same_party
from clausebook.families.recitals import references_in
from clausebook.families.wording import CHINESE_CONTRACT, SUBSIDIARY, one_line
from clausebook.text.dates import days_in
from clausebook.text.legal_forms import CHINESE_FORM
from clausebook.text.normalise import HAN, fold

PREAMBLE = 1200
"""A contract gives its own date and number within this many characters, or beside its signatures."""

_MOST_NAMES = 8
_MOST_DAYS = 6
_SHORTEST_STEM = 3
CROWDED = 40
"""A key that more contracts share than this tells nothing, and following it would take quadratic time."""
_ON = "on "
"""Starts a key that is a day, with one party or none. It is the last resort, for a name that was misread."""
_SURE_ENOUGH = 0.8
_MOST_PARENTS = 10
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


@dataclass(frozen=True)
class Identity:
    """All that a file is linked by."""

    path: str
    text_sha: str
    sha256: str = ""
    title: str | None = None
    day: date | None = None
    parties: tuple[str, ...] = ()
    preamble: str = ""
    closing: str = ""
    recital: Recital | None = None
    """None for a contract in its own right."""
    linked_to: tuple[str, ...] = ()
    """The hashes of the file that a person gave as its base."""

    @property
    def amends(self) -> bool:
        return self.recital is not None and self.recital.kind is not Kind.RELATED

    @property
    def is_related(self) -> bool:
        return self.recital is not None and self.recital.kind is Kind.RELATED

    @property
    def stands_alone(self) -> bool:
        """Whether it has terms of its own, for an amendment to change."""
        return self.recital is None or self.recital.kind in (Kind.RELATED, Kind.RESTATEMENT)

    def without_text(self) -> "Identity":
        """What is still needed once it has been linked."""
        recital = self.recital and replace(self.recital, text="")
        return replace(self, preamble="", closing="", recital=recital)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """An amendment also goes by the former names and the earlier parties that it mentions."""
        text = self.recital.text if self.recital else one_line(self.preamble) if len(self.parties) < 2 else ""
        others = [name for name in companies_in(text) if not _among(name, self.parties)]
        return (*self.parties, *others)[:_MOST_NAMES]

    @cached_property
    def letters(self) -> str:
        return re.sub(r"\W|\b(?:the|and)\b", "", fold(self.recital.text if self.recital else self.preamble))

    @cached_property
    def references(self) -> set[str]:
        return set(references_in(one_line(self.preamble[: PREAMBLE // 2]))[:2])

    @cached_property
    def days(self) -> set[date]:
        """Any day by which another document may recite it."""
        if self.recital and self.stands_alone and self.day:
            return {self.day} | days_in(self.preamble) - set(self.recital.days)
        return days_in(self.preamble) | days_in(self.closing) | ({self.day} if self.day else set())

    @cached_property
    def keys(self) -> set[str]:
        stems = sorted({name_of(name).stem for name in self.names} - {""})
        # A contract is as often recited by the day on which it was signed as by that on which it took effect.
        days = {*filter(None, [self.day]), *sorted(days_in(self.preamble[: PREAMBLE // 2]))[:2]}
        references, own_days = self.references, {*days} if self.stands_alone else set()
        if self.recital:
            own_days |= set(self.recital.days[:1])
            days |= set(self.recital.days[:_MOST_DAYS] or sorted(days_in(self.recital.text))[:_MOST_DAYS])
            references = references | set(self.recital.references)
        return {
            *map(" ".join, combinations(stems, 2)),
            *(f"{_ON}{day} {stem}" for stem in stems for day in days),
            *(f"{_ON}{day}" for day in own_days),
            *(f"#{reference}" for reference in references),
            *filter(None, (self.text_sha, self.sha256, *self.linked_to)),
        }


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


def links(
    wanted: Iterable[Identity], among: Iterable[Identity], crowded: Collection[str] = ()
) -> Iterator[Link]:
    """The likeliest parents of each. A parent may be an amendment itself: see `to_bases`.

    `crowded` has the keys that too many contracts share, where `among` is not the whole archive.
    """
    index: dict[str, list[Identity]] = defaultdict(list)
    for each in among:
        for key in each.keys:
            index[key].append(each)
    telling = {key: _telling(sharing) for key, sharing in index.items() if key not in crowded}
    for each in wanted:
        if each.recital is None:
            continue
        if each.linked_to:
            given = {
                other.path
                for key in each.linked_to
                for other in index[key]
                if key in (other.text_sha, other.sha256)
            }
            gone = Link(each.path, None, None, "The file that a person linked it to has changed or gone.")
            yield from [Link(each.path, path, 1.0, "A person linked them.") for path in sorted(given)] or [
                gone
            ]
            continue
        near = {other.path: other for key in each.keys for other in telling.get(key, ())}
        by_more = {
            other.path for key in each.keys if not key.startswith(_ON) for other in telling.get(key, ())
        }
        weighed = [link for path in sorted(by_more) if (link := _weigh(each, each.recital, near[path]))]
        if not any(
            (link.confidence or 0) >= _SURE_ENOUGH and near[str(link.parent)].stands_alone for link in weighed
        ):
            weighed += [
                link
                for path in sorted(near.keys() - by_more)
                if (link := _weigh(each, each.recital, near[path]))
            ]
        direct = [link for link in weighed if link.parent and near[link.parent].stands_alone]
        # After an assignment or a new name, only an earlier amendment knows the parties by both names.
        chained = [link for link in weighed if link.is_sure and link not in direct]
        best = _best(direct)
        if not any(link.is_sure for link in best):
            best += chained[:_MOST_PARENTS]
        yield from best or [Link(each.path, None, None, "No contract in the workspace matches it.")]


def to_bases(files: Mapping[str, Identity], found: Sequence[Link]) -> list[Link]:
    """Follows each chain to its base. An amendment that leads to several is sure of none."""
    by_path: dict[str, list[Link]] = defaultdict(list)
    for link in found:
        by_path[link.path].append(link)
    resolved = []
    for path, own in by_path.items():
        bases = _bases(path, files, by_path)
        sure = [link for link in bases if link.is_sure]
        bases = sure or bases
        texts = len({files[link.parent].text_sha for link in bases if link.parent})
        if not bases or texts > _MOST_PARENTS:
            absent = next(
                (link.reason for link in own if not link.parent), "No contract in the workspace matches it."
            )
            resolved.append(
                Link(path, None, None, f"{texts} contracts match it equally well." if bases else absent)
            )
        elif texts == 1:
            resolved += bases
        else:
            more = f" {texts} contracts match equally well."
            resolved += [
                replace(
                    link,
                    confidence=round(min(link.confidence or 0, 0.95) / texts, 2),
                    reason=link.reason + more,
                )
                for link in bases
            ]
    return resolved


def _bases(path: str, files: Mapping[str, Identity], by_path: Mapping[str, Sequence[Link]]) -> list[Link]:
    bases: dict[str, Link] = {}
    waiting, seen = [*by_path[path]], {path}
    for link in waiting:
        if link.parent is None:
            continue
        parent, onward = files[link.parent], by_path.get(link.parent, ())
        is_part = parent.amends and any(each.is_sure for each in onward)
        if (parent.stands_alone and not is_part) or (link.confidence == 1 and not is_part):
            if link.parent != path and (
                link.parent not in bases or link.is_sure > bases[link.parent].is_sure
            ):
                bases[link.parent] = link
        elif link.parent not in seen:
            seen.add(link.parent)
            waiting += [
                replace(link, parent=each.parent, confidence=min(link.confidence or 0, each.confidence or 0))
                for each in onward
            ]
    return [bases[parent] for parent in sorted(bases)]


def _telling(sharing: Sequence[Identity]) -> Sequence[Identity]:
    """A contract with a hundred change orders is still found by the key that they all share."""
    if len(sharing) > CROWDED:
        sharing = [each for each in sharing if each.recital is None]
    return sharing if len(sharing) <= CROWDED else ()


def _best(weighed: Sequence[Link]) -> list[Link]:
    most = max((link.confidence or 0 for link in weighed), default=0)
    return [link for link in weighed if link.confidence == most]


def _weigh(file: Identity, recital: Recital, parent: Identity) -> Link | None:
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
    ours = [name for name in file.parties if _among(name, parent.names) or _is_mentioned(name, parent)]
    shared = [name for name in parent.names if _among(name, file.names) or _is_mentioned(name, file)]
    # Where the contract's parties were misread, its first lines still name the amendment's.
    shared = ours if len(parent.parties) < 2 and len(ours) > len(shared) else shared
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
    against = []
    if not same_parties and not numbered:
        if len(parent.names) > 1 and len(file.names) > 1:
            against.append("its other party is not this one's")
        else:
            confidence += 0.1
    if recital.days and days and not dated and not numbered:
        against.append(f"it recites a contract of {recital.days[0]}")
    if (
        recital.references
        and parent.references
        and not numbered
        and set(recital.references) - _own_number(file)
    ):
        against.append("it recites another contract number")
    if recital.months and days and not (in_the_month or dated or numbered):
        against.append(f"it recites a contract of {recital.months[0]}")
    if titled and not (dated or numbered or in_the_month) and _differs(recital, parent.title):
        against.append("it recites another title")
    if sister := _sister(file, parent):
        against.append(f"{sister} may be another company of the group")
    is_subsidiary = parent.is_related or SUBSIDIARY.search(fold(parent.title or ""))
    if recital.of_a_subsidiary and not (is_subsidiary or theirs):
        against.append("it amends a statement of work or an order that is made under it")
    if titled is False and not numbered:
        confidence -= 0.2
    signs = [
        "the same parties" if same_parties else "one party in common" if shared else "",
        "names its number" * numbered,
        "names its title" * bool(titled),
        f"names its date, {dated}" * bool(dated),
        *(f"but {each}" for each in against),
    ]
    reason = "; ".join(filter(None, signs)).capitalize() + "."
    if against and not (len(against) == 1 and (dated or (titled or 0) > 0.6)):
        return None
    # Above 0.95, confidence rises slowly: a number still decides between two that match in all else.
    confidence = min(confidence, 0.45) if against else min(confidence, 0.95 + (confidence - 0.95) / 15)
    return Link(file.path, parent.path, round(confidence, 2), reason)


def _sister(file: Identity, parent: Identity) -> str | None:
    """A party of the amendment whose name starts like one of the contract's, which it only mentions."""
    if file.recital is None or _SUCCEEDS.search(fold(file.recital.text)):
        return None
    absent = [
        name_of(name).stem for name in parent.parties if name_of(name).form and not _among(name, file.parties)
    ]
    new = (name for name in file.parties if name_of(name).form and not _among(name, parent.names))
    is_mentioned = [stem for stem in absent if any(stem == name_of(name).stem for name in file.names)]
    return next(
        (name for name in new if any(name_of(name).stem[:6] == stem[:6] for stem in is_mentioned)), None
    )


def _differs(recital: Recital, title: str | None) -> bool:
    """Each has a word that the other lacks, as a Software Maintenance and a Software License Agreement have."""
    theirs = _words(title or "")
    return bool(theirs) and all(
        ours - theirs and theirs - ours for ours in map(_words, recital.titles) if ours
    )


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


def _among(name: str, others: Iterable[str]) -> bool:
    return any(same_party(name, other) for other in others)
