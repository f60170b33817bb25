"""Recognises amendments, and links each to the contracts that it likely changes. Nothing is merged."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from clausebook.deadlines.inputs import Contract
from clausebook.text.dates import days_in
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.normalise import comparable

OPENING = 4000
"""An amendment names its parent within this many characters."""

_AMENDS = re.compile(
    r"\b(?:amendment|addendum|amended and restated|(?:variation|modification|extension|renewal) agreement"
    r"|deed of variation|change order)\b|补充(?:协议|合同)|变更协议|修正案|续[签约]协议"
)
_NAMES_ITS_PARENT = re.compile(r"\b(?:to|of) (?:the )?(.+)|《(.+)》|(.+?)之?(?:补充|变更|续[签约])")
_FILLER = re.compile(r"\b(?:the|agreement|contract|amended|restated|and|to|of)\b|合同书?|协议书?")
_MOST_PARTIES = 8
_MOST_PARENTS = 10


@dataclass(frozen=True, slots=True)
class Link:
    amendment: Contract
    parent: Contract | None
    confidence: float | None
    reason: str


def is_amendment(contract: Contract) -> bool:
    kind = contract["contract_kind"]
    return kind.value == "amendment" or (not kind.corrected and bool(_AMENDS.search(_title(contract))))


def links(
    amendments: Sequence[Contract], others: Sequence[Contract], openings: Mapping[str, str]
) -> Iterator[Link]:
    """Each amendment's likeliest parents. `openings` holds the start of each amendment's text, by its hash.

    The user's own company is a party to everything, so a candidate must share two names, or a name and a date.
    """
    index: dict[tuple[str, str | date], list[Contract]] = defaultdict(list)
    for contract in [*others, *filter(_is_restated, amendments)] if amendments else ():
        day = contract["effective_date"].day
        for key in _keys(contract, {day} if day else set()):
            index[key].append(contract)
    for amendment in amendments:
        opening = comparable(openings[amendment.text_sha])
        days = days_in(opening)
        candidates = {each.path: each for key in _keys(amendment, days) for each in index.get(key, ())}
        yield from _likeliest(
            amendment, [_weigh(amendment, each, opening, days) for each in candidates.values()]
        )


def link_keys(contract: Contract, opening: str = "") -> set[str]:
    """`links` joins two contracts only if they share one of these. For an amendment, give its opening."""
    day = contract["effective_date"].day
    return set(map(str, _keys(contract, days_in(comparable(opening)) | ({day} if day else set()))))


def _likeliest(amendment: Contract, weighed: Sequence[Link | None]) -> Iterator[Link]:
    most = max((link.confidence or 0 for link in weighed if link), default=0)
    best = sorted(
        (link for link in weighed if link and link.confidence == most), key=lambda link: link.reason
    )
    texts = len({link.parent.text_sha for link in best if link.parent})
    if not best or texts > _MOST_PARENTS:
        why = (
            f"{texts} contracts match it equally well."
            if best
            else "No contract in the workspace matches it."
        )
        yield Link(amendment, None, None, why)
    elif texts == 1:
        yield from best
    else:
        for link in best:
            reason = f"{link.reason} {texts} contracts match equally well."
            yield Link(amendment, link.parent, round(most / texts, 2), reason)


def _weigh(amendment: Contract, parent: Contract, opening: str, days: set[date]) -> Link | None:
    if parent.text_sha == amendment.text_sha:
        return None
    start, amended = parent["effective_date"].day, amendment["effective_date"].day
    ours, theirs = _names(amendment), _names(parent)
    same_parties = len(ours & theirs) > 1
    # The amendment's own date is in its opening too, and says nothing of its parent.
    dated = start in days and start != amended
    titled = bool(_title(parent)) and _title(parent) in opening
    if start and amended and start > amended and not dated:
        return None
    if not same_parties and not (titled and dated):
        return None
    if not titled and not dated and _names_another(amendment, parent):
        return None
    signs = [
        "the same parties" if same_parties else "one party in common",
        *(["names its title"] if titled else []),
        *([f"names its date, {start}"] if dated else []),
    ]
    confidence = 0.4 * same_parties + 0.25 * titled + 0.3 * dated - 0.1 * (not same_parties)
    return Link(amendment, parent, round(confidence, 2), "; ".join(signs).capitalize() + ".")


def _names_another(amendment: Contract, parent: Contract) -> bool:
    """An "Amendment to Lease" does not change the NDA between the same two companies."""
    match = _NAMES_ITS_PARENT.search(_title(amendment))
    named = _FILLER.sub(" ", match[match.lastindex or 0]).split() if match else []
    return bool(named and _title(parent)) and not any(word in _title(parent) for word in named)


def _keys(contract: Contract, days: set[date]) -> Iterator[tuple[str, str | date]]:
    names = sorted(_names(contract))[:_MOST_PARTIES]
    yield from combinations(names, 2)
    yield from ((name, day) for name in names for day in sorted(days))


def _names(contract: Contract) -> set[str]:
    plain = (
        re.sub(r"\W+", " ", comparable(name).replace(".", "").replace("&", " and "))
        for name in contract.parties
    )
    return {without_legal_form(name.strip()[:200]) for name in plain} - {""}


def _title(contract: Contract) -> str:
    return comparable(contract["title"].value or "")[:300]


def _is_restated(contract: Contract) -> bool:
    """It replaces one contract, and may itself be amended."""
    return _title(contract).startswith("amended and restated")
