"""Which party a name means, and which side of a contract is the user's. It needs findings, and no text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

from clausebook.facts import Finding
from clausebook.text.legal_forms import without_legal_form
from clausebook.text.normalise import fold

NOT_YOUR_OWN = "The one party that is not your own."
SETTLE_IT = "Name your own organisation with `clausebook own` to settle it."

NAMES_PARTY_B = re.compile(r"乙\s*方|\bparty\s+b\b", re.IGNORECASE)

_LONG_ENOUGH_TO_MISSPELL = 12
_SHORT_FOR = {"intl": "international", "mfg": "manufacturing", "bros": "brothers", "svcs": "services"}
_ROLES = (
    # From the party that most surely performs, to the one that most surely is performed for. A distributor
    # performs for its supplier, and a subcontractor for the contractor.
    r"sub-?(?:contractor|licensee|tenant|lessee|distributor|advis[eo]r)|分包",
    r"recipient|receiving party|employee|executive|licensee|distributor|reseller|dealer|\boem\b|franchisee"
    r"|tenant|lessee|borrower|debtor|接[收受]方|承租|劳动者|借款|经销|被许可|被特许",
    r"consultant|contractor|supplier|vendor|provider|seller|manufacturer|developer|agent|advis[eo]r|carrier|servicer"
    r"|manager|promoter|representative|broker|operator|transporter|builder|endorser|guarantor|agency|producer"
    r"|repairer|talent|administrator|custodian|underwriter|affiliate|\byou\b|undersigned|counterparty"
    r"|受托|承包|承揽|承运|供[方货应]|卖方|出卖|服务[方商]|代理",
    "",
    r"customer|client|buyer|purchaser|owner|landlord|lessor|lender|employer|licensor|franchisor|sponsor|principal"
    r"|\bbank\b|\bfunds?\b|\btrust\b|issuer"
    r"|disclos|shipper|subscriber|委托|发包|出租|买方|买受|需方|采购|用人|贷款|披露|许可",
)
_NO_ROLE = _ROLES.index("")
_EVERY_PARTY = re.compile(
    r"(?:the )?(?:(?:each|either|neither|both|all|any|every|no|other|receiving|disclosing|indemnifying|breaching"
    r"|defaulting|affected) )?(?:of the )?part(?:y|ies)|both|mutual|recipient"
    r"|(?:甲乙)?双方|各方|(?:任何)?一方|违约方|接收方"
)
_JOINED = re.compile(r" and | & |[;、和及与]")
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]+|[a-z])$")


@dataclass(frozen=True)
class Side:
    """The user's side of one contract."""

    parties: tuple[str, ...]
    """By their names in `parties`. Empty where the side cannot be told."""
    known: bool
    """False where it is only taken to be the side opposite party B."""


def own_side(findings: Mapping[str, Finding], own_parties: Sequence[str]) -> Side:
    """The parties that `own_parties` names; else all but party B."""
    roles = roles_in(findings)
    if own := tuple(name for name in roles if is_own(name, own_parties)):
        return Side(own, known=True)
    party_b = findings["party_b"].value if "party_b" in findings else None
    named = party_called(party_b, roles) if isinstance(party_b, str) else None
    return Side(tuple(name for name in roles if name != named) if named else (), known=False)


def is_called_party_b(role: str) -> bool:
    return any(name_key(alias) in ("乙方", "partyb") for alias in aliases_in(role))


def performers(roles: Mapping[str, str]) -> list[str]:
    """The parties that perform, going by their roles. Empty unless the roles set some apart."""
    ranks = {name: _rank(name, fold(role)) for name, role in roles.items()}
    best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    return best if len(best) < len(ranks) else []


def _rank(name: str, role: str) -> int:
    # "Larch Bank" is short for a name, and no role.
    if role and len(role.split()) > 1 and name_key(role) in name_key(name):
        return _NO_ROLE
    return role_rank(role)


def has_no_role(role: str) -> bool:
    return role_rank(fold(role)) == _NO_ROLE


def role_rank(role: str) -> int:
    """The lower, the more surely one with this role, in lower case, is the party that performs."""
    return next((rank for rank, words in enumerate(_ROLES) if words and re.search(words, role)), _NO_ROLE)


def roles_in(findings: Mapping[str, Finding]) -> dict[str, str]:
    """Each party's role by its name. A user's schema may list the names alone."""
    listed = findings["parties"].value if "parties" in findings else None
    roles = {}
    for party in listed if isinstance(listed, list) else ():
        name, role = (party.get("name"), party.get("role")) if isinstance(party, dict) else (party, None)
        if name and isinstance(name, str):
            roles[name] = str(role or "")
    return roles


def party_called(words: str, roles: Mapping[str, str]) -> str | None:
    """The one party that some words mean: its name in any spelling, its role, or the start of its name."""
    if words in roles:
        return words
    found = parties_called(words, roles)
    return found[0] if len(found) == 1 else None


def parties_called(words: str, roles: Mapping[str, str]) -> list[str]:
    """Several parties may share a role, as "Sellers" do."""
    key = name_key(words)
    for matches in (
        lambda name: _letters(name) == _letters(words),
        lambda name: name_key(name) == key,
        lambda name: any(
            name_key(role).removesuffix("s") == key.removesuffix("s") for role in aliases_in(roles[name])
        ),
        lambda name: is_own(name, [words]),
    ):
        if key and (found := list(filter(matches, roles))):
            return found
    return []


def parties_meant(words: str, roles: Mapping[str, str]) -> list[str]:
    """As `parties_called`, and also "each party" or "Buyer and Seller"."""
    if called := parties_called(words, roles):
        return called
    if _EVERY_PARTY.fullmatch(fold(words).strip()):
        return list(roles)
    each = [parties_called(part, roles) for part in _JOINED.split(words)]
    return list(dict.fromkeys(party for some in each for party in some)) if all(each) else []


def aliases_in(role: str) -> list[str]:
    """A role may hold several: 乙方（承租人）, "Supplier/Oakum"."""
    return [alias.strip() for alias in re.split(r"[/;()（）]", role) if alias.strip()]


def is_own(name: str, own_parties: Iterable[str]) -> bool:
    """Whether one of these names the party, in any spelling or by its first words: "Acme" is "Acme Tools, Inc."."""
    for own in own_parties:
        start = _words(own)
        if start and (
            f"{_words(name)} ".startswith(f"{start} ")
            or (not start.isascii() and name_key(own) in name_key(name))
            or same_organisation(name, own)
        ):
            return True
    return False


def same_organisation(first: str, second: str) -> bool:
    """A long name may have one slip, though not in its number: Fund II is not Fund III."""
    a, b = name_key(first), name_key(second)
    return a == b or (
        min(len(a), len(b)) >= _LONG_ENOUGH_TO_MISSPELL
        and a.isascii()
        and OSA.distance(a, b, score_cutoff=1) <= 1
        and _NUMBERING.findall(_words(first)) == _NUMBERING.findall(_words(second))
    )


def name_key(name: str) -> str:
    """Equal for two spellings that differ in case, spacing, punctuation or legal form."""
    return _words(name).replace(" ", "")


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    plain = re.sub(r"[.']", "", fold(name[:300])).replace("&", " and ")
    words = [_SHORT_FOR.get(word, word) for word in re.findall(r"\w+", plain)]
    return without_legal_form(" ".join(words).removeprefix("the ")).removesuffix(" and")


def _letters(name: str) -> str:
    return re.sub(r"\W", "", fold(name))
