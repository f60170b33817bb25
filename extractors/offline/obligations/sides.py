"""The words by which a contract refers to party B, to the other side, and to both."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations.binding import BOTH, NEITHER, OTHER, B
from clausebook.extractors.offline.terms import aliases
from clausebook.extractors.values.folding import HAN, fold

_ANY_PARTY = (
    r"(?:receiving|disclosing|indemnifying|indemnified|affected|defaulting|breaching|requesting|paying"
    r"|terminating|losing|non-?\s?(?:performing|prevailing|disclosing|defaulting)|other|such|that|either"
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
_EVERYONE = re.compile(rf"\b(?:the\s+)?(?:{_MUTUAL})\b|{_MUTUAL_CHINESE}|\b(?P<none>{_NO_PARTY})\b")
_ADDRESSEE = ("you", "i", "undersigned")
_PERSON = ("employee", "executive")
_ROLE_ACTING = re.compile(
    r"(supplier|vendor|seller|buyer|purchaser|customer|client|distributor|reseller|licensee|licensor|agent"
    r"|contractor|consultant|provider|manufacturer|tenant|landlord|sponsor) (?:shall|will|agrees) "
)
_OFTEN = 3
_NOT_A_PARTY = re.compile(
    r"agreement|contract|date|part(?:y|ies)$|information|purpose|transaction|product|services?$|material"
    r"|representative|affiliate[sd]|合同|协议|双方|一方"
)
_QUOTED = re.compile(r"""["'「]([^\W\d][^"'「」()]{0,45}?)[,.]?["'」](?!\w)""")
_BARE_ALIAS = re.compile(r"\((?:(?:hereinafter|referred to as|called|the),? ){1,4}([a-z][a-z -]{1,30})\)")
_LABEL = re.compile(rf"(party [a-c]|[{HAN}]{{1,4}}[方人])\s?(?:\(([^()]{{1,20}})\))?\s?:\s*$")
_CHINESE_PAIR = re.compile(
    rf"([甲乙丙])\s*方\s*\((?:以下简称)?\"?([{HAN}]{{2,6}})\"?\)"
    rf"|(?<![{HAN}])([{HAN}]{{1,4}}[方人位商])\s*(?::[^\n:()]{{0,40}})?\((?:以下)?简?称?:?\"?([甲乙丙])方\"?\)"
)
_LEGAL_FORM = re.compile(
    r"(?:[\s,]+(?:inc|incorporated|corp|corporation|company|co|ltd|limited|llc|l\.l\.c|llp|lp|l\.p|plc|gmbh"
    r"|ag|s\.?a|n\.?v|b\.?v|pty|pte)\.?){1,3}$"
)
_COMMON_OPENINGS = frozenset({"the", "first", "new", "general", "american", "united", "national", "party"})
_PREAMBLE = 8000
_DESCRIPTION = 450


@dataclass(frozen=True)
class Sides:
    signs: dict[str, str]
    """Each name, folded, with the sign of its side."""
    unplaced: tuple[str, ...] = ()
    """Roles that bear duties and may be party B, though nothing says so."""

    def mask(self, sentence: str) -> str:
        """The sentence folded, with a sign in place of each mention of a party. Offsets are kept."""

        def sign(match: re.Match[str]) -> str:
            name = " ".join(match[0].split()).removeprefix("the ")
            side = self.signs.get(name) or self.signs.get(name.replace(" ", "")) or self.signs.get(name[:-1])
            if side is None or _is_common_noun(sentence[match.start() : match.end()]):
                return match[0]
            return side.ljust(len(match[0]))

        named = self._mention.sub(sign, fold(sentence))
        return _EVERYONE.sub(lambda match: (NEITHER if match["none"] else BOTH).ljust(len(match[0])), named)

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
    called = _called(case)
    named = [_plain(label) for label in called]
    known = [_names(_plain(label), names, opening, named) for label, names in called.items()]
    party_b = _plain(case.finding("party_b").value or "")
    ours = _party_called(party_b, known) or (_names(party_b, (), opening, named) if party_b else [])
    others = [names for names in known if names is not ours]
    signs = {name: OTHER for names in others for name in names}
    # A role that both sides bear ("Recipient") binds both; a first word that they share names neither.
    signs |= {name: BOTH if name in signs else B for name in ours}
    signs = {name: side for name, side in signs.items() if side != BOTH or not party_b.startswith(name + " ")}
    _add_lettered(signs, opening)
    _add_unstated(signs, text, ours, others)
    unplaced = _add_undefined_roles(signs, text)
    return Sides({name: side for name, side in signs.items() if name}, unplaced)


def _called(case: Case) -> dict[str, set[str]]:
    """The aliases in the text, and the roles in `parties`, which a person may have corrected."""
    called = {label: set(names) for label, names in aliases(case).items()}
    for party in case.finding("parties").value or []:
        if isinstance(party, dict) and (name := party.get("name")):
            label = next((each for each in called if _letters(each) == _letters(name)), name)
            called.setdefault(label, set()).update(re.split(r"[/;()（）]", party.get("role") or ""))
    return called


def _is_common_noun(mention: str) -> bool:
    """As in "an insurance company" and "give each party a copy"; "the company" and "Company" are a party."""
    if mention.endswith(" a"):
        return True
    return mention.isascii() and mention.isalpha() and mention.islower() and mention not in ("you", "we")


def _party_called(name: str, known: list[list[str]]) -> list[str] | None:
    by_name = (names for names in known if _letters(names[0]) == _letters(name))
    by_alias = (names for names in known if _letters(name) in map(_letters, names))
    return next(by_name, None) or next(by_alias, None)


def _names(name: str, called: Iterable[str], opening: str, everyone: Iterable[str]) -> list[str]:
    given = sorted(set(map(_plain, called)) - {"", "party", "parties"})
    names = [name, *(given or _defined_after(name, opening, everyone))]
    short = _LEGAL_FORM.sub("", name)
    words = short.replace(",", "").split()
    if len(words) > 1 and name.isascii():
        names += [f"{title} {words[-1]}" for title in ("mr.", "ms.", "mrs.", "dr.")]
        if len(words[0]) > 2 and words[0] not in _COMMON_OPENINGS:
            names.append(words[0])
    return [each for each in dict.fromkeys([*names, short]) if each == name or len(each) > 1]


def _defined_after(name: str, opening: str, everyone: Iterable[str]) -> list[str]:
    """The aliases in the brackets that follow a name, or in the label before it."""
    for place in list(re.finditer(re.escape(name.rstrip(".")), opening))[:4] if name else ():
        if label := _LABEL.search(opening[max(0, place.start() - 40) : place.start()]):
            return [_plain(part) for part in label.groups() if part]
        after = opening[place.end() : place.end() + _DESCRIPTION]
        cuts = [after.find(each.rstrip(".")) for each in everyone if each != name and not name.count(each)]
        after = after[: min((cut for cut in cuts if cut >= 0), default=None)]
        for bracket in re.finditer(r"\((?:[^()]|\([^()]*\))*\)|(?:referred to as|called) [^()]{1,50}", after):
            found = _QUOTED.findall(bracket[0]) or _BARE_ALIAS.findall(bracket[0])
            aliases = [_plain(alias) for alias in found]
            if kept := [a for a in aliases if not _NOT_A_PARTY.search(a) or re.match(r"\w+ing party$", a)]:
                return kept
    return []


def _add_lettered(signs: dict[str, str], opening: str) -> None:
    """甲方 and 乙方, "Party A" and "Party B", and the roles that a contract pairs with them."""
    pairs = [(f"{m[1] or m[4]}方", m[2] or m[3]) for m in _CHINESE_PAIR.finditer(opening)]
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
        is_firm = [bool(_LEGAL_FORM.search(names[0])) or "company" in names for names in (ours, others[0])]
        seldom_named = uses(ours) <= max(map(uses, others))
        spoken_to = B if (is_firm[1] if is_firm[0] != is_firm[1] else seldom_named) else OTHER
    spoken_to = spoken_to or B
    writer = OTHER if spoken_to == B else B
    is_personal = not all(_LEGAL_FORM.search(names[0]) for names in (ours or [""], *others))
    for word in _ADDRESSEE + _PERSON * is_personal:
        signs.setdefault(word, spoken_to)
    if text.count("you ") + text.count(" i ") + text.count("employee ") > _OFTEN:
        # The recipient may write the letter, too: "we agree to keep your information secret".
        promises = len(re.findall(r"\bwe\s+(?:agree|will|shall)", text)) > 2 * text.count("you agree") + 2
        signs.setdefault("we", B if promises and not ours else writer)
        signs.setdefault("company", writer)
    # Where only one side discloses, the other is the recipient.
    discloser = signs.get("disclosing party") or signs.get("discloser")
    if discloser in (B, OTHER):
        for word in ("recipient", "receiving party"):
            signs.setdefault(word, B if discloser == OTHER else OTHER)


def _add_undefined_roles(signs: dict[str, str], text: str) -> tuple[str, ...]:
    """A "Supplier" that no one is defined as belongs to the one side that never acts under its own names."""
    acting = Counter(_ROLE_ACTING.findall(text))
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


def _plain(name: str) -> str:
    return re.sub(r"^the |^以下简称", "", " ".join(fold(name).split()).strip('",'))


def _letters(name: str) -> str:
    return re.sub(r"\W", "", fold(name))


def _spaced(name: str) -> str:
    return r"\s+".join(map(re.escape, name.split()))
