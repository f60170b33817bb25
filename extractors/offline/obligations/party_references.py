"""The words by which a contract refers to party B, to the other side, and to both.

MERGED: Every name that a contract has for each party, folded: the legal name first, then aliases and short forms.

MERGED: What the rules of either language conclude about a clause.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz import fuzz

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.fields.parties import aliases
from clausebook.extractors.offline.patterns import HintedPattern, lazy
from clausebook.text.normalise import HAN, fold

LEGAL_FORM = lazy(
    r"(?:[\s,]+(?:inc|incorporated|corp|corporation|company|co|ltd|limited|llc|l\.l\.c|llp|lp|l\.p|plc|gmbh"
    r"|ag|s\.?a|n\.?v|b\.?v|pty|pte)\.?){1,3}$"
)
_DEFINED = lazy(r"""["']([^\W\d][^"'()]{0,45}?)[,.]?["'](?= ?[)/]|,? or )""")
_NOT_A_PARTY = lazy(
    r"agreement|contract\b|date|^part(?:y|ies)$|information|purpose|transaction|product|services$|material"
    r"|representative|affiliate[sd]|合同|协议|双方|一方"
)
_NAME_WITHHELD = lazy(r"\band,? (?:\[[^\]]{0,40}\]|_{3,})")
_MOVES_ON = lazy(r"\)[,;]? (?:and|on the one)\b|\)\. |\bwhereas\b")
_LABEL = lazy(r"\b([a-z]{4,20}): ?$")
_COMMON_OPENINGS = frozenset({"the", "first", "new", "general", "american", "united", "national", "party"})
_SAME_SPELLING = 95
_DESCRIPTION = 450
"""How far after a name its alias may be defined."""


def party_names(case: Case, text: str, opening: str) -> tuple[list[str], list[list[str]]]:
    """Party B's names, and those of each other party. `opening` is the start of the folded `text`."""
    called = _called(case)
    party_b = _plain(case.finding("party_b").value or "")
    if party_b and _label(party_b, called) is None:
        party_b = _nearly(party_b, called) or party_b
        called.setdefault(party_b, set())
    _settle_aliases(called, opening, text)
    _add_labels(called, opening, text)
    ours = _label(party_b, called)
    taken = Counter(word for label, names in called.items() for word in {*names, *_short_forms(label)})

    def is_own(short: str) -> bool:
        # "Payment shall be made" does not bind Payment Systems, Inc.
        is_a_word = " " not in short and f" {short} " in case.text and not _acts(short, case.text)
        return taken[short] == 1 and not is_a_word

    names = {
        label: [label, *sorted(stated), *(short for short in _short_forms(label) if is_own(short))]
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
        if not ends:
            continue
        owner = max(ends, key=lambda label: (ends[label], len(label)))
        between = before[ends[owner] :]
        if _MOVES_ON.search(between) or (")" in between and holders):
            continue
        if holders or _acts(alias, text):
            for names in called.values():
                names.discard(alias)
            called.setdefault(owner, set()).add(alias)


def _add_labels(called: dict[str, set[str]], opening: str, text: str) -> None:
    """A cover sheet gives the role first: "Reseller: Larch Foods, Inc."."""
    for label, names in called.items():
        for at in re.finditer(re.escape(label.rstrip(".")), opening):
            role = _LABEL.search(opening, max(0, at.start() - 30), at.start())
            if role and _acts(role[1], text) and _label(role[1], called) is None:
                names.add(role[1])


def _acts(name: str, text: str) -> bool:
    return any(f"{name} {modal} " in text for modal in ("shall", "will", "agrees"))


def _label(name: str, called: dict[str, set[str]]) -> str | None:
    """The party that a name or a role means, whatever its punctuation and legal form."""
    for spell in (_letters, lambda words: _letters(LEGAL_FORM.sub("", words))):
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
        or (typed.startswith(_letters(label)) and LEGAL_FORM.search(label))
        or fuzz.ratio(typed, _letters(label)) >= _SAME_SPELLING
    ]
    return close[0] if typed and len(close) == 1 else None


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


# One sign stands for each side in a masked sentence, whatever the contract calls it.
B, OTHER, BOTH, NEITHER = "Ⓑ", "Ⓐ", "Ⓜ", "Ⓝ"
SIGN = f"[{B}{OTHER}{BOTH}{NEITHER}]"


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
        is_firm = [bool(LEGAL_FORM.search(names[0])) or "company" in names for names in (ours, others[0])]
        seldom_named = uses(ours) <= max(map(uses, others))
        spoken_to = B if (is_firm[1] if is_firm[0] != is_firm[1] else seldom_named) else OTHER
    spoken_to = spoken_to or B
    writer = OTHER if spoken_to == B else B
    is_personal = not all(LEGAL_FORM.search(names[0]) for names in (ours or [""], *others))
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
