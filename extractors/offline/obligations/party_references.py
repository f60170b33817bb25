"""The words by which a contract refers to party B, to the other side, and to both."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations.party_names import has_legal_form, party_names
from clausebook.extractors.offline.patterns import HintedPattern, lazy
from clausebook.text.normalise import HAN, fold

# One sign stands for each side in a masked sentence, whatever the contract calls it.
B, OTHER, BOTH, NEITHER = "Ⓑ", "Ⓐ", "Ⓜ", "Ⓝ"
SIGN = f"[{B}{OTHER}{BOTH}{NEITHER}]"


_ANY_PARTY = (
    r"(?:receiving|disclosing|indemnifying|indemnified|affected|defaulting|breaching|requesting|paying"
    r"|recipient|complaining|notifying|terminating|losing|non-?\s?(?:performing|prevailing|disclosing|defaulting)|(?:any\s+)?other|such|that|either"
    r"|each|each\s+such|any|a|one|every|the)\s+party"
)
_MUTUAL = (
    rf"(?:each|either|both|any)\s+of\s+(?:the\s+parties|us)|(?:the|both|all)\s+parties|^parties|{_ANY_PARTY}"
    r"|recipient|receiver|indemnitor"
)
_NO_PARTY = r"(?:neither|no)\s+party|(?:neither|none)\s+of\s+(?:the\s+parties|us)"
_MUTUAL_CHINESE = (
    r"甲[、\s]?乙\s?(?:双方|两方|任何一方)|双方|各方|任何?意?一方|另?一方|违约方|接收方|责任方|受影响方"
)
_EVERYONE = HintedPattern(
    rf"\b(?=[abdeilnoprst])(?:(?:the\s+)?(?:{_MUTUAL})|(?P<none>{_NO_PARTY}))\b|{_MUTUAL_CHINESE}",
    hints="party|parties|of us|of\nus|recipient|receiver|indemnitor|方",
    reach=32,
)
_FURNITURE = lazy(r"---+|===+|-(?<!\S-)\d\d?-(?!\S)|&\w{2,6};|source: [^\n]{5,90}?, \d\d?/\d\d?/\d{4}")
"""The underlining of a typed heading, a page number or a footer, in the middle of a sentence."""
_ADDRESSEE = ("you", "i", "undersigned")
_PERSON = ("employee", "executive")
_ROLE_ACTING = HintedPattern(
    r"(supplier|vendor|seller|buyer|purchaser|customer|client|distributor|reseller|licensee|licensor|agent"
    r"|contractor|consultant|provider|manufacturer|tenant|landlord|sponsor) (?:shall|will|agrees) ",
    hints="r shall |r will |r agrees |t shall |t will |t agrees |ee shall |ee will |ee agrees |lord ",
    reach=13,
)
_OFTEN = 3
_CHINESE_PAIR = lazy(
    rf"([甲乙丙])\s*方\s*\((?:以下简称)?\"?([{HAN}]{{2,6}})\"?\)"
    rf"|(?<![{HAN}])([{HAN}]{{1,4}}[方人位商])\s*(?::[^\n:()]{{0,40}})?\((?:以下)?简?称?:?\"?([甲乙丙])方\"?\)"
)
_PREAMBLE = 8000


@dataclass(frozen=True, slots=True)
class Binding:
    """One side must, or must not, do something."""

    side: str | None
    """The side's sign; None where the clause is passive and names nobody."""
    forbids: bool
    start: int = 0
    """Where the clause begins in its sentence."""
    implied: bool = False
    """Whether the side was inferred, and not the clause's own subject."""


@dataclass(frozen=True)
class Sides:
    signs: dict[str, str]
    """Each name, folded, with the sign of its side."""
    unplaced: tuple[str, ...] = ()
    """Roles that bear duties and may be party B, though nothing says so."""
    _masked: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def mask(self, sentence: str) -> str:
        """The sentence folded, with a sign in place of each mention of a party. Offsets are kept."""
        if sentence not in self._masked:
            self._masked[sentence] = self._mask(sentence)
        return self._masked[sentence]

    def _mask(self, sentence: str) -> str:
        def sign(match: re.Match[str]) -> str:
            name = " ".join(match[0].split()).removeprefix("the ")
            side = self.signs.get(name) or self.signs.get(name.replace(" ", "")) or self.signs.get(name[:-1])
            if side is None or _is_common_noun(sentence[match.start() : match.end()]):
                return match[0]
            return side.ljust(len(match[0]))

        named = self._mention.sub(sign, _without_furniture(fold(sentence)))
        for match in _EVERYONE.finditer(named):
            everyone = (NEITHER if match["none"] else BOTH).ljust(len(match[0]))
            named = named[: match.start()] + everyone + named[match.end() :]
        return named

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        longest_first = sorted(self.signs, key=len, reverse=True)
        latin = "|".join(_spaced(name) for name in longest_first if name[0] < "\u2e80")
        han = "|".join(r"\s?".join(map(re.escape, name)) for name in longest_first if name[0] >= "\u2e80")
        return re.compile(rf"(?<![a-z(-])(?:the\s+)?(?:{latin})(?:(?<=[a-z]{{5}})s)?(?![a-z])(?!\.e\.)|{han}")


def sides(case: Case) -> Sides:
    """Party B may be a name, a role or a person's correction; everyone else named is the other side."""
    text = fold(case.text)
    opening = " ".join(text[:_PREAMBLE].split())
    ours, others = party_names(case, text, opening)
    signs = {name: OTHER for names in others for name in names}
    # A role that both sides bear ("Recipient") binds both.
    signs |= {name: BOTH if name in signs else B for name in ours}
    _add_lettered(signs, opening)
    _add_unstated(signs, text, ours, others)
    unplaced = _add_undefined_roles(signs, text)
    return Sides({name: side for name, side in signs.items() if name}, unplaced)


def _without_furniture(sentence: str) -> str:
    return _FURNITURE.sub(lambda match: " " * len(match[0]), sentence)


def _is_common_noun(mention: str) -> bool:
    """As in "an insurance company" and "give each party a copy"; "the company" and "Company" are a party."""
    if mention.endswith(" a"):
        return True
    return mention.isascii() and mention.isalpha() and mention.islower() and mention not in ("you", "we")


def _add_lettered(signs: dict[str, str], opening: str) -> None:
    """甲方 and 乙方, "Party A" and "Party B", and the roles that a contract pairs with them."""
    paired = _CHINESE_PAIR.finditer(opening) if "方" in opening else ()
    pairs = [(f"{m[1] or m[4]}方", m[2] or m[3]) for m in paired]
    for letter, role in pairs:
        if role in signs and signs[role] != BOTH:
            signs.setdefault(letter, signs[role])
    for first, second, third in (("甲方", "乙方", "丙方"), ("party a", "party b", "party c")):
        taken = B in (signs.get(first), signs.get(third))
        signs.setdefault(second, OTHER if taken else B)
        signs.setdefault(first, B if signs[second] == OTHER and not taken else OTHER)
        signs.setdefault(third, OTHER)
    for letter, role in pairs:
        if role not in ("盖章", "公章", "签章", "签字", "签名", "全称"):
            signs.setdefault(role, signs[letter])


def _add_unstated(signs: dict[str, str], text: str, ours: list[str], others: list[list[str]]) -> None:
    """Words that a contract uses without defining them."""

    def uses(names: list[str]) -> int:
        return max((text.count(name) for name in names if len(name) > 2), default=0)

    # A letter says "you", and a pledge "I", for the person, or else for the party that it seldom names.
    spoken_to = next((signs[word] for word in _ADDRESSEE + _PERSON if signs.get(word) in (B, OTHER)), None)
    if spoken_to is None and ours and others:
        is_firm = [has_legal_form(names[0]) or "company" in names for names in (ours, others[0])]
        seldom_named = uses(ours) <= max(map(uses, others))
        spoken_to = B if (is_firm[1] if is_firm[0] != is_firm[1] else seldom_named) else OTHER
    spoken_to = spoken_to or B
    writer = OTHER if spoken_to == B else B
    is_personal = not all(has_legal_form(names[0]) for names in (ours or [""], *others))
    for word in _ADDRESSEE + _PERSON * is_personal:
        signs.setdefault(word, spoken_to)
    if text.count("you ") + text.count(" i ") + text.count("employee ") > _OFTEN:
        # The recipient may write the letter, too: "we agree to keep your information secret".
        promises = (
            len(re.findall(r"we(?<!\wwe)\s+(?:agree|will|shall)", text)) > 2 * text.count("you agree") + 2
        )
        signs.setdefault("we", B if promises and not ours else writer)
        signs.setdefault("company", writer)
    # Where only one side discloses, the other is the recipient.
    discloser = signs.get("disclosing party") or signs.get("discloser")
    if discloser in (B, OTHER):
        for word in ("recipient", "receiving party"):
            signs.setdefault(word, B if discloser == OTHER else OTHER)


def _add_undefined_roles(signs: dict[str, str], text: str) -> tuple[str, ...]:
    """A "Supplier" that no one is defined as belongs to the one side that never acts under its own names."""
    acting = Counter(match[1] for match in _ROLE_ACTING.finditer(text))
    roles = [role for role, count in acting.most_common() if count > _OFTEN and role not in signs]
    for role in list(roles):
        if side := next((side for name, side in signs.items() if name.endswith(f" {role}")), None):
            signs[role] = side  # "Provider" for "Service Provider".
            roles.remove(role)
    if not roles:
        return ()
    acts = {
        side
        for name, side in signs.items()
        if len(name) > 2 and any(f"{name} {modal} " in text for modal in ("shall", "will", "agrees"))
    }
    if len(roles) == 1 and OTHER in acts and B not in acts:
        signs[roles.pop()] = B
    return () if B in acts else tuple(roles)


def _spaced(name: str) -> str:
    return r"\s+".join(map(re.escape, name.split()))
