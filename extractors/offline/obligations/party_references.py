"""The words by which a contract refers to each party, to some of them, and to all."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.obligations.party_names import (
    lettered_roles,
    party_names,
    spaced,
)
from clausebook.extractors.sides import has_no_role, role_rank
from clausebook.text.legal_forms import has_legal_form
from clausebook.text.normalise import HAN, fold
from clausebook.text.patterns import HintedPattern, lazy

# In a masked sentence one sign stands for each party, or group of parties, whatever the contract calls it.
BOTH, NEITHER = "Ⓜ", "Ⓝ"
_FREE_SIGNS = "ⒶⒷⒸⒹⒺⒻⒼⒽⒾⒿⓀⓁⓄⓅⓆⓇⓈⓉⓊⓋⓌⓍⓎⓏ"
SIGN = "[Ⓐ-Ⓩ]"
_ANY_SIGN = lazy(SIGN)
ACROSS = "¬"
"""Before a sign, the side that faces it. Alone, the side that faces whoever last acted."""

_ANY_PARTY = (
    r"(?:[a-z]{3,12}(?:ing|ed)(?<!interested)(?<!related)(?<!unauthorized)|recipient"
    r"|non-?\s?(?:performing|prevailing|disclosing|defaulting)|(?:any\s+)?other|such|that|either"
    r"|(?:each\s+)?licens(?:ee|or)|applicable|appropriate|relevant|responsible|first|said"
    r"|that\s+first|each|each\s+such|any|a|one|every|the)\s+party"
)
_MUTUAL = (
    rf"(?:each|either|both|any)\s+of\s+(?:the\s+parties|us)|(?:the|both|all|two)\s+parties|^parties|{_ANY_PARTY}"
    r"|recipient|receiver|indemnitor|both\s+(?:companies|sides)|(?:each|either)\s+side(?!\s+of)"
    r"|(?<!third.)(?<!other )parties(?=\s+(?:shall|will|agree)\b)"
)
_NO_PARTY = r"(?:neither|no)\s+party|neither\s+side|(?:neither|none)\s+of\s+(?:the\s+parties|us)"
_MUTUAL_CHINESE = (
    r"甲[、\s]?乙\s?(?:双方|两方|任何一方)|双方|各方|任何?意?一方|另?一方|违约方|接收方|责任方|受影响方"
)
_EVERYONE = HintedPattern(
    rf"\b(?:(?:the\s+)?(?:{_MUTUAL})|(?P<none>{_NO_PARTY}))\b|{_MUTUAL_CHINESE}",
    hints="party|parties|of us|of\nus|recipient|receiver|indemnitor|companies|side|方",
    reach=32,
)
_FURNITURE = lazy(r"---+|===+|<page>|-(?<!\S-)\d\d?-(?!\S)|&\w{2,6};|source: [^\n]{5,90}?, \d\d?/\d\d?/\d{4}")
"""The underlining of a typed heading, a page number or a footer, in the middle of a sentence."""
_ADDRESSEE = ("you", "i", "undersigned")
_PERSON = ("employee", "executive")
_ACTS = lazy(
    r"\s+(?:agrees\b|(?:shall|will|must)\s+(?:not\s+)?(?:promptly|immediately|pay|provide|use|deliver|notify|maintain"
    r"|indemnify|make|keep|give|furnish|perform|submit|sell|purchase|prepare|obtain|reimburse|disclose|assign|supply"
    r"|hold|ensure|inform|cooperate|develop|devote|send|return|promote|act|assist|be\s+responsible|have\s+the\s+right)\b)"
)
"""What follows the name of one who can bear a duty."""
_MODAL_OF_A_ROLE = lazy(r" (?:shall|will|must|agrees) ")
_CAPITALISED = lazy(r"(?<![\w'’&/-])(?:[A-Z][A-Za-z-]+ )?[A-Z][A-Za-z-]{2,}\Z")
_ROLE = lazy(
    r"(?:or|er|ee|ant|ent|ist|ive|ate|company|bank|landlord|agency|athlete|principal|counterparty)s?\Z"
)
_NO_ROLE = lazy(
    r"\b(?:agreement|amendment|statement|payment|document|order|either|neither|other|committee|arbitrators?|mediator"
    r"|users?|affiliates|representatives|employees|subcontractors?|indemnit\w+|recipient|receiver|discloser|officer)\Z"
)
_DISCLOSER = ("disclosing party", "discloser")
_WE_PROMISE = lazy(r"we(?<!\wwe)\s+(?:agree|will|shall)")
_THEN_A_MODAL = lazy(
    r"\s+(?:hereby\s+|further\s+)?(?:shall|will|must|agrees?|undertakes?|may|has|have|is|are)\b"
)
_I_PROMISE = lazy(r"i (?<!\wi )(?:hereby |further )?(?:shall|will|must|agree|undertake)\b")
_OFTEN = 3
_CHINESE_PAIR = lazy(
    rf"([甲乙丙])\s*方\s*\((?:以下简称)?\"?([{HAN}]{{2,6}})\"?\)"
    rf"|(?<![{HAN}])([{HAN}]{{1,4}}[方人位商])\s*(?::[^\n:()]{{0,40}})?\((?:以下)?简?称?:?\"?([甲乙丙])方\"?\)"
)
_HEADED = lazy(r"(party [abc]) ?\((?:the )?([a-z]{4,20})\) ?: ?")


@dataclass(frozen=True, slots=True)
class Binding:
    """One side must, or must not, do something."""

    side: str | None
    """The signs of those who are bound, or `facing` one; None where the clause is passive and names nobody."""
    forbids: bool
    start: int = 0
    """Where the clause begins in its sentence."""
    implied: bool = False
    """Whether the side was inferred, and not the clause's own subject."""


def facing(sign: str) -> str:
    """The side across from a sign: whoever pays it, or needs its consent."""
    return BOTH if sign[0] in (BOTH, NEITHER) else sign[1:] if sign[0] == ACROSS else ACROSS + sign


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that refer to parties."""

    start: int
    parties: tuple[str, ...]
    """By their names in `parties`. One that has no name goes by its role."""
    anyone: bool
    """The words fit each party in turn: "either party", "the other party", "the Receiving Party", 双方."""


@dataclass(frozen=True)
class References:
    signs: dict[str, str]
    """Each name, folded, with its sign."""
    members: dict[str, tuple[str, ...]]
    """The parties that each sign stands for."""
    parties: tuple[str, ...]
    party_b: str | None
    unplaced: tuple[str, ...] = ()
    """Roles that bear duties, though nothing says which of the named parties has them."""
    _masked: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def mentions(self, sentence: str) -> list[Mention]:
        return [
            Mention(sign.start(), self.named(sign[0]), sign[0] in (BOTH, NEITHER))
            for sign in _ANY_SIGN.finditer(self.mask(sentence))
        ]

    def named(self, side: str) -> tuple[str, ...]:
        """The parties that a sign of a masked sentence, or a binding's side, stands for."""
        if side[0] == ACROSS:
            left_out = self.members.get(side[1], ())
            # Among several, the first named is the principal, and the rest are guarantors or the like.
            return tuple(party for party in self.parties if party not in left_out)[:1]
        return tuple(dict.fromkeys(party for sign in side for party in self.members.get(sign, ())))

    def mask(self, sentence: str) -> str:
        """The sentence folded, with a sign in place of each mention of a party. Offsets are kept."""
        if sentence not in self._masked:
            self._masked[sentence] = self._mask(sentence)
        return self._masked[sentence]

    def _mask(self, sentence: str) -> str:
        def sign(match: re.Match[str]) -> str:
            name = " ".join(match[0].split()).removeprefix("the ")
            side = self.signs.get(name) or self.signs.get(name.replace(" ", "")) or self.signs.get(name[:-1])
            if side is None or self._is_common_noun(sentence[match.start() : match.end()]):
                return match[0]
            return side.ljust(len(match[0]))

        named = self._mention.sub(sign, _without_furniture(fold(sentence)))
        for match in _EVERYONE.finditer(named):
            everyone = (NEITHER if match["none"] else BOTH).ljust(len(match[0]))
            named = named[: match.start()] + everyone + named[match.end() :]
        return named

    def _is_common_noun(self, mention: str) -> bool:
        """As in "an insurance company" and "give each party a copy"; "the company" and "Company" are a party."""
        if mention.endswith(" a"):
            return True
        if not (mention.isascii() and mention.isalpha() and mention.islower()) or mention in ("you", "we"):
            return False
        return not any(party.startswith(mention) for party in self.parties)

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        longest_first = sorted(self.signs, key=len, reverse=True)
        latin = "|".join(_spaced(name) for name in longest_first if name[0] < "\u2e80") or "(?!)"
        han = "|".join(r"\s?".join(map(re.escape, name)) for name in longest_first if name[0] >= "\u2e80")
        return re.compile(
            rf"(?<![a-z(-])(?:the\s+)?(?:{latin})(?:(?<=[a-z]{{5}})s)?(?![a-z])(?!\.e\.)"
            + f"|{han}" * bool(han)
        )


class _Naming:
    """Collects the words for each party. Party B, and the party across from it, may have no name."""

    def __init__(self, names: dict[str, list[str]], party_b: str | None) -> None:
        self.names = names
        self.party_b = party_b
        self.other = next((party for party in names if party != party_b), None)
        self.meant: dict[str, tuple[str, ...]] = {}
        for party, words in names.items():
            for word in filter(None, words):
                self.meant[word] = tuple(dict.fromkeys((*self.meant.get(word, ()), party)))

    def is_b(self, word: str) -> bool | None:
        """None unless the word means one party."""
        return self.meant[word][0] == self.party_b if len(self.meant.get(word, ())) == 1 else None

    def give(self, word: str, to_b: bool) -> None:
        """A side that has no name goes by the first word that it is given."""
        if word in self.meant:
            return
        party = (self.party_b if to_b else self.other) or word.title()
        self.party_b, self.other = (party, self.other) if to_b else (self.party_b, party)
        self.names.setdefault(party, [word])
        self.meant[word] = (party,)


def references(case: Case) -> References:
    """Take it with `case.once`."""
    original, text, opening = case.once(spaced)
    naming = _Naming(*party_names(case))
    _add_lettered(naming, text, opening)
    _add_unstated(naming, original, text)
    unplaced = _add_undefined_roles(naming, original, text)
    parties = tuple(naming.names)
    naming.meant |= {role: (role.title(),) for role in unplaced}
    # A role that all bear ("Recipient") binds each in turn.
    groups = dict.fromkeys(group for group in naming.meant.values() if len(group) == 1 or group != parties)
    sign_of = {parties: BOTH} | dict(zip(groups, _FREE_SIGNS, strict=False))
    return References(
        {word: sign_of[group] for word, group in naming.meant.items() if group in sign_of},
        {sign: group for group, sign in sign_of.items()} | dict.fromkeys((BOTH, NEITHER), parties),
        parties,
        naming.party_b,
        tuple(role.title() for role in unplaced),
    )


def _without_furniture(sentence: str) -> str:
    return _FURNITURE.sub(lambda match: " " * len(match[0]), sentence)


def _add_lettered(naming: _Naming, text: str, opening: str) -> None:
    """甲方 and 乙方, "Party A" and "Party B", and the roles that a contract pairs with them."""
    paired = _CHINESE_PAIR.finditer(opening) if "方" in opening else ()
    pairs = [(f"{m[1] or m[4]}方", m[2] or m[3]) for m in paired] + lettered_roles(opening)
    # "Party B (Carrier): Birch Ltd" settles both words, whatever the name before it was taken to be.
    for head in _HEADED.finditer(opening) if pairs else ():
        if named := [
            party for party, words in naming.names.items() if opening.startswith(words[0], head.end())
        ]:
            naming.meant |= dict.fromkeys((head[1], head[2]), (named[0],))
    for letter, role in pairs:
        if naming.is_b(role) is not None:
            naming.meant[letter] = naming.meant[role]
    for first, second, third in (("甲方", "乙方", "丙方"), ("party a", "party b", "party c")):
        if first in naming.meant or second in naming.meant or _acts_as(second, text) or _acts_as(first, text):
            taken = bool(naming.is_b(first) or naming.is_b(third))
            naming.give(second, to_b=not taken)
            naming.give(first, to_b=not taken and not naming.is_b(second))
        if third not in naming.meant and _acts_as(third, text):
            naming.names[third.title()], naming.meant[third] = [third], (third.title(),)
    for letter, role in pairs:
        if letter in naming.meant and role not in ("盖章", "公章", "签章", "签字", "签名", "全称"):
            naming.meant.setdefault(role, naming.meant[letter])


def _add_unstated(naming: _Naming, original: str, text: str) -> None:
    """Words that a contract uses without defining them."""
    ours, theirs = (naming.names.get(party or "", []) for party in (naming.party_b, naming.other))

    def uses(names: list[str]) -> int:
        return max((text.count(name) for name in names if len(name) > 2), default=0)

    used = (*_ADDRESSEE, *(word for word in _PERSON if word.title() in original or word.upper() in original))
    spoken = [
        word
        for word in _ADDRESSEE + _PERSON
        if word in naming.meant or (word in used and _acts_as(word, text))
    ]
    if spoken:
        # A letter says "you", and a pledge "I", for the person, or else for the party that it seldom names.
        to_b = next((each for each in map(naming.is_b, spoken) if each is not None), None)
        if to_b is None and ours and theirs:
            is_firm = [has_legal_form(names[0]) or "company" in names for names in (ours, theirs)]
            to_b = is_firm[1] if is_firm[0] != is_firm[1] else uses(ours) <= uses(theirs)
        to_b = to_b is not False
        is_personal = not (ours and all(has_legal_form(names[0]) for names in naming.names.values()))
        for word in spoken:
            if is_personal or word in _ADDRESSEE:
                naming.give(word, to_b)
        if text.count("you ") + text.count(" i ") + text.count("employee ") > _OFTEN:
            # The recipient may write the letter, too: "we agree to keep your information secret".
            yours = sum(
                text.count(f"you {modal} ") for modal in ("agree", "shall", "will", "must", "may not")
            )
            promises = len(_WE_PROMISE.findall(text)) > 2 * yours + 2
            if "company" in text:
                naming.give("company", not to_b)
            if _acts_as("we", text):
                naming.give("we", (promises and not ours) or not to_b)
    # Where only one side discloses, the other is the recipient.
    b_discloses = next((each for each in map(naming.is_b, _DISCLOSER) if each is not None), None)
    if b_discloses is not None:
        for word in ("recipient", "receiving party"):
            if word in text:
                naming.give(word, not b_discloses)


def _add_undefined_roles(naming: _Naming, original: str, text: str) -> list[str]:
    """A "Supplier" that no one is defined as belongs to the one side that seldom acts under its own names."""
    acting = _acting(original, text)
    acts: Counter[str] = Counter()
    roles = []
    for words, count in acting.most_common():
        last = words.rpartition(" ")[2]
        known: tuple[str, ...] = (words, last, words.partition(" ")[0], words.removesuffix("s"))
        known += tuple(name for name in naming.meant if name.endswith(f" of {words}"))
        if parties := next((naming.meant[each] for each in known if each in naming.meant), None):
            acts.update(dict.fromkeys(parties, count))
        elif count >= _OFTEN and _ROLE.search(words) and not _NO_ROLE.search(words):
            if meant := next(
                (each for name, each in naming.meant.items() if name.endswith(f" {words}")), None
            ):
                naming.meant[words] = meant  # "Provider" for "Service Provider".
            else:
                roles.append(words)
    roles = [role for role in roles if role.removesuffix("s") == role or role[:-1] not in roles]
    if not roles:
        return []
    if len(naming.names) < 2 and (acts or not naming.names):
        for role in sorted(roles[: 2 - len(naming.names)], key=role_rank):
            is_first = naming.party_b is None and (naming.other is None or not naming.names)
            naming.give(role, to_b=is_first or naming.other is not None)
            roles.remove(role)
    elif len(naming.names) == 2:
        quiet, other = sorted(naming.names, key=acts.__getitem__)
        its_roles = (word for word in naming.names[quiet][1:] if not has_no_role(word))
        fits = all(role_rank(word) == role_rank(roles[0]) for word in its_roles)
        if fits and acts[quiet] * _OFTEN <= acting[roles[0]] and acts[quiet] < acts[other]:
            naming.meant[roles.pop(0)] = (quiet,)
    return roles[:_OFTEN]


def _acting(original: str, text: str) -> Counter[str]:
    """How often each capitalised term is the subject of a duty."""
    acting: Counter[str] = Counter()
    for modal in _MODAL_OF_A_ROLE.finditer(text):
        at = modal.start()
        if _ACTS.match(text, at) and (term := _CAPITALISED.search(original, max(0, at - 32), at)):
            acting[
                re.sub(r"^(?:the|each|such|any|all|an?|no|if|neither|that|and) ", "", term[0].lower())
            ] += 1
    return acting


def _acts_as(word: str, text: str) -> bool:
    if not word.isascii():
        return word in text
    if word == "i":
        return bool(_I_PROMISE.search(text))
    at = text.find(word + " ")
    while at >= 0:
        if _THEN_A_MODAL.match(text, at + len(word)) and not text[at - 1 : at].isalpha():
            return True
        at = text.find(word + " ", at + 1)
    return False


def _spaced(name: str) -> str:
    return r"\s+".join(map(re.escape, name.split()))
