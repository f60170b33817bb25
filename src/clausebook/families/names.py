"""Tells whether two names are those of one party, of two companies of a group, or of strangers."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from clausebook.text.legal_forms import CHINESE_FORM, LEGAL_FORMS, without_legal_form
from clausebook.text.normalise import HAN, comparable

_SPELLINGS = {
    "limited": "ltd", "incorporated": "inc", "corporation": "inc", "corp": "inc", "company": "co",
    "intl": "international", "mfg": "manufacturing", "svcs": "services", "bros": "brothers",
    "tech": "technologies", "technology": "technologies", "the": "", "and": "",
}  # fmt: skip
_LONG_FORMS = {"limited liability company": "llc", "limited partnership": "lp", "national association": "na"}
_FORM = "|".join(r"\.?".join(form) for form in sorted(LEGAL_FORMS - {"as", "se"}, key=len, reverse=True))
_WORD = r"(?:[A-Z][\w&'’*-]*|\([A-Z][A-Za-z ]{1,20}\))"
_COMPANY = re.compile(
    rf"\b{_WORD}(?: (?:& |of |de )?{_WORD}){{0,6}}?(?:,? (?=[A-Z])(?i:{_FORM}|company)\b\.?){{1,2}}"
    rf"|(?<![{HAN}])[{HAN}][{HAN}（）()]{{2,28}}?{CHINESE_FORM}"
)
_BEFORE_A_NAME = re.compile(
    r"(?i:.*\b(?:between|among|whereas|agreement|amendment|and|to|by|from|dear) )"
    r"|(?:.*(?:[更改]名为|变更为|转让给|转让予|原名称?为?|曾用名为?|[甲乙丙]方)|[与由原])"
)
_TYPO = 93


class Name(NamedTuple):
    stem: str
    """Its letters, without the legal form."""
    form: str


@lru_cache(maxsize=4096)
def name_of(written: str) -> Name:
    plain = re.sub(r"\W+", " ", re.sub(r"[.'’]", "", comparable(written[:200]))).strip()
    for long, short in _LONG_FORMS.items():
        plain = plain.replace(long, short)
    stem = without_legal_form(plain)
    if stem == plain:  # A person's middle initial comes and goes.
        stem = plain = re.sub(r"(?<=\w\w) [a-z](?= \w\w+$)", "", plain)
    form = "".join(_SPELLINGS.get(word, word) for word in plain[len(stem) :].split()[-1:] if word.isascii())
    return Name("".join(_SPELLINGS.get(word, word) for word in stem.split()), form)


def same_party(one: str, other: str) -> bool:
    """Acme GmbH is not Acme Inc., though Acme may be either."""
    ours, theirs = name_of(one), name_of(other)
    if ours.form and theirs.form and ours.form != theirs.form:
        return False
    typo = ours.stem.isascii() and ratio(ours.stem, theirs.stem) >= _TYPO
    return ours.stem == theirs.stem or (typo and _marks(one) == _marks(other))


def companies_in(text: str) -> list[str]:
    """The names that end in a legal form, in order."""
    found = (_without_lead_in(match[0]) for match in _COMPANY.finditer(text))
    return list(dict.fromkeys(name for name in found if len(name_of(name).stem) > 1 and _is_a_name(name)))


def _without_lead_in(name: str) -> str:
    lead_in = _BEFORE_A_NAME.match(name)
    return name[lead_in.end() :] if lead_in else name


def _is_a_name(name: str) -> bool:
    """Unlike "a Delaware Corporation", or "the Company"."""
    return not re.fullmatch(
        r"(?i)(?:\w+ )?(?:\w+ limited liability )?(?:company|corporation)\.?|[本该贵我].*", name
    )


def _marks(name: str) -> list[str]:
    """What tells Fund II from Fund III."""
    return re.findall(r"\d+|\b(?:[ivx]+|[a-z])\b", name.lower().replace(".", "").replace("'", ""))
