"""Finds the names of organisations and people in English text, and the alias or label that goes with one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from clausebook.extractors.offline.contract_text import BLANK, ContractText
from clausebook.extractors.offline.parties.roles import ROLES
from clausebook.extractors.offline.places import ADJECTIVES, NAMES
from clausebook.text.legal_forms import ABBREVIATED_FORMS, FORM_OF_SEVERAL_WORDS, LEGAL_FORMS
from clausebook.text.normalise import fold
from clausebook.text.patterns import lazy


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ORGANISATION_WORDS = _words(
    "company group holdings holding bank trust fund funds partners partnership associates association "
    "university institute foundation college hospital enterprises industries systems solutions technologies "
    "technology services capital management international laboratories pharmaceuticals communications "
    "investments ventures consulting stores council authority center centre development research logistics "
    "telephone engineering manufacturing marketing sons gas electric loan savings supply media energy "
    "department ministry bureau school schools cooperative co-operative society union district borough bancorp "
    "academy"
)
_BODIES = _words(
    "corporation city town county regents trustees banc board commission office agency institution district "
    "government borough village chamber society federation academy museum church estate"
)
"""With the words above, those that a name goes on from with "of" or "for"."""
_NEVER_IN_A_NAME = _words(
    "agreement agreements contract amendment addendum this that these between among by whereas witnesseth "
    "recitals exhibit schedule section article dated date effective made entered into is are hereinafter "
    "an with having its in on to from as at or each both you your we our i my dear re attention attn name title "
    "signature signed print printed witness whereof accepted agreed acknowledged confirmed sincerely very truly "
    "yours confidential confidentiality non-disclosure nondisclosure non-competition non-solicitation logo page "
    "president ceo cfo coo chairman chief vice secretary treasurer counsel evp svp vp mr mrs miss ms dr shri esq md "
    "phd ladies gentlemen now therefore execution version copy address source dba d/b/a f/k/a parties it if "
    "january february september october november december background authorized authorised signatory signatories "
    "officer employee we're you're we’re you’re hi hi! hello"
)
_NEVER_SET_OFF = _words("agreement this between dated effective undersigned each")
_LINKS = _words(
    "of for de des du la le les van von der den ter del della di da do"
    " das dos bin bint binti ibn al el y e et und zu & +"
)
_LONGER_FORMS = {("corporation", "of"), ("limited", "partnership"), ("gmbh", "&")}
_GENERATIONS = _words("jr sr ii iii iv")
_SHORT_FORMS = _words("st intl mfg bros no")
_ADDRESS_WORDS = _words(
    "street avenue ave road rd drive boulevard blvd suite floor way lane parkway plaza box"
)

_TOKEN = lazy(
    rf"(?=[SN])(?i:{FORM_OF_SEVERAL_WORDS})|"
    r"\((?:[A-Z][A-Za-z.]{0,14} ?){1,2}\)|[^\W_](?:[\w¢!]|[.&/+*-](?=\w)|['’](?!s (?:\(|[a-z]))(?=\w)"
    r"|(?<=s)['’](?= [A-Z]))*\.?|[&+]"
)
_CAPITALISED = r"(?:[A-Z\dÀ-ÞĀ-ſ]|[a-z]{1,4}(?=-?[A-Z\d])|[a-z](?=-[a-z]{3}))[\w.'’&/*+!-]*"
_JOINED = (
    rf"(?: (?:{'|'.join(sorted(_LINKS - {'+'}))}|the|and|(?<=\b[A-Z] )to|[/-]"
    rf"|\((?:[A-Z][a-z]\w+|UK|US|USA|HK|PTY|U\.S\.|H\.K\.)\)(?= [A-Z(]))){{0,3}} {_CAPITALISED}"
)
_FORM = (
    rf"(?:,? (?i:{FORM_OF_SEVERAL_WORDS}"
    rf"|(?:{'|'.join(sorted(LEGAL_FORMS - {'as'}, key=len, reverse=True))}|(?-i:AS)|l\.l\.c|l\.p|n\.a|s\.a)\b\.?))"
)
_WHOLE = (
    rf"{_CAPITALISED}(?:,(?= [A-Z]\w+,? (?:&|and) [A-Z]\w+{_FORM}))?"
    rf"(?:(?! (?i:{FORM_OF_SEVERAL_WORDS})){_JOINED}){{0,11}}{_FORM}{{0,3}}"
    r"(?:(?:(?<=COMPANY)|(?<=Company)|(?<=JSC)|(?<=OOO)) [“\"«][A-Z][^”\"»]{1,40}[”\"»])?"
)
_SET_OFF = lazy(
    rf"{_WHOLE}(?=,? an? [A-Za-z]|(?: \([A-Z]\w+\))?,? ?\((?:the|here|[\"“‘])"
    rf"|,? (?:with|having|whose|located|t/a|of \d|of {BLANK}) ?"
    r"|(?:(?<=Limited)|(?<=Ltd)|(?<=plc)|(?<=LLP)) of [A-Z])"
)
_PARTICLE = r"(?:(?!(?:and|an?|by|or|at|as|is|in|to|on|the|with|from|dba|has|may)\b)[a-z]{1,4} ){0,3}"
_RUNS_INTO = lazy(rf"\b(?P<word>[A-Z][\w'’-]*[a-zé])(?:, (?=\w+ &)| {_PARTICLE})\Z")
_RUNS_ON = lazy(rf" {_PARTICLE}(?<=[a-z] )[A-Z]")
HONORIFIC = r"(?:Mrs?|Ms|Miss|Dr)\.?"
_IN_A_CELL = lazy(
    rf"[ _]*(?:{HONORIFIC} )?(?P<name>{_WHOLE})(?=[ _]*(?:[\n\t|,;(]|\Z)| (?:of|with|having|whose) )"
)
_ITEM_LETTER = lazy(
    r"(?<=\n)[A-H]\. (?=[A-Z][a-z][^\n]{3,200}\n[B-I]\. )|(?<=;\n)[B-H]\. |(?<=; and\n)[B-H]\. "
)
_TITLE_FOLLOWS = lazy(
    r" (?i:agreement|contract|attachment)\b|(?i:(?<=march|april)|(?<=june|july)|(?<=august)) \d"
)


BRACKET = lazy(
    r"\((?:[^()]|\([^()]{0,200}\)){1,400}\)|(?:hereinafter|referred to|called)[^\"()]{0,40}\"[^\"]{1,40}\""
)
UNNAMED = lazy(
    rf"(?:\band|between|\bby) (?:{BLANK}|the undersigned|the \w+ (?:signatory|whose|named|listed|identified)"
    r"|(?=\((?!\w{1,3}\))|, (?:an?|residing) ))"
)
"""Where a party is introduced without a name."""

_QUOTED = lazy(r"(?:\"|''|(?<!\w)')([^\"()]{1,45}?)[,.]?(?:\"|''|'(?!\w)|\)\Z)")
_UNQUOTED = lazy(
    r"\((?:herein\w* |collectively,? |referred to |as |called |the )*([A-Z][\w&-]*(?: [A-Z][\w-]*){0,2})[)\s]"
    r"(?:(?<=\))|(?=or ))"
)
_NOT_A_PARTY = lazy(
    rf"{BLANK}|^(?:a )?(?:part(?:y|ies)|contract|term|sow|rfp|service|affiliates?|officer)$"
    r"|\b(?:agreement|date|transaction|information|(?:evaluation|review) materials?|purpose|plan|business|board)$"
)
_ROLE = rf"party [a-d12]|(?:(?:{'|'.join(sorted(ROLES))}) ?){{1,2}}"
_LABEL = lazy(
    rf"(?:(?:^|[\n\t])(?:the )?|(?=party [a-d]))(?P<role>{_ROLE})(?: name)?(?: ?\([^()]{{1,30}}\))? ?[:|]\s?\Z"
)
_DEFINED = lazy(
    r'"(company|employer|employee|supplier|customer|buyer|seller|licens(?:or|ee)|contractor|consultant)"'
    r" (?:shall )?(?:means?|refers? to) \Z"
)


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    text: str
    words: tuple[str, ...]
    """In lower case, without full stops."""

    @cached_property
    def key(self) -> str:
        """The same for every spelling of one name."""
        short = {"incorporated": "inc", "corporation": "corp", "limited": "ltd", "company": "co", "&": "and"}
        return re.sub(r"\W", "", "".join(short.get(word, word) for word in self.words if word != "the"))

    @property
    def has_legal_form(self) -> bool:
        return len(self.words) > 1 and self.words[-1] in LEGAL_FORMS

    @property
    def is_organisation(self) -> bool:
        return self.has_legal_form or not _ORGANISATION_WORDS.isdisjoint(self.words)

    @cached_property
    def is_person(self) -> bool:
        plain = self.words[0] != "the" and all(
            re.fullmatch(r"[^\W\d]+(?:['’-][^\W\d]+)?", word) for word in self.words
        )
        return (
            plain and 2 <= len(self.words) <= 5 and not self.is_organisation and ROLES.isdisjoint(self.words)
        )

    def resembles(self, other: "Name") -> bool:
        """Whether one may be another way to write the other: "J. Smith" and "John A. Smith"."""
        if self.is_person and other.is_person:
            first, second = sorted((self.words[0], other.words[0]), key=len)
            surnames = {word for word in self.words[1:] if len(word) > 1} & set(other.words[1:])
            return second.startswith(first[:3]) and bool(surnames - _GENERATIONS)
        if self.has_legal_form and other.has_legal_form:
            return self.key.endswith(other.key) or other.key.endswith(self.key)
        return self.key in other.key or other.key in self.key


def names(text: str, start: int, end: int) -> Iterator[Name]:
    """The runs of capitalised words in `text[start:end]` that could be somebody's name."""
    tokens = list(_TOKEN.finditer(text, start, end))
    index = 0
    while index < len(tokens):
        last = index
        if _can_start(tokens[index][0]):
            while last - index < 12 and (step := _continues(text, tokens, index, last)):
                last += step
            index += index < last and bool(_ITEM_LETTER.match(text, tokens[index].start()))
            name = _name(text, tokens[index : last + 1])
            if name and (name.has_legal_form or not _TITLE_FOLLOWS.match(text, name.end)):
                yield name
        index = last + 1


def set_off_name(text: str, start: int, may_hold_and: bool) -> Name | None:
    """The name that runs from `start` right up to its description or alias, whatever words it holds."""
    match = _SET_OFF.match(text, start, start + 200)
    if not match or (not may_hold_and and " and " in match[0].lower()):
        return None
    halves = match[0].split(" and ")
    people = [_whole_name(half, 0, len(half)) for half in halves]
    if len(halves) > 1 and all(each and each.is_person for each in people):
        return None
    return _whole_name(text, *match.span())


def may_be_cut_short(text: str, name: Name) -> bool:
    """Whether a capitalised word stands right beside the name, or just beyond a short word such as "zu"."""
    before = _RUNS_INTO.search(text, max(0, name.start - 40), name.start)
    if before and _is_name_word(before["word"]) and _plain(before["word"]) not in LEGAL_FORMS | ROLES:
        return True
    return not name.has_legal_form and bool(_RUNS_ON.match(text, name.end))


def name_in_cell(text: str, start: int, end: int) -> Name | None:
    """The name that a table's cell or a form's line opens with, if only a description or nothing follows."""
    match = _IN_A_CELL.match(text, start, min(end, start + 200))
    name = match and _whole_name(text, *match.span("name"))
    if not name or name.has_legal_form:
        return name or None
    return (
        name
        if _NEVER_IN_A_NAME.isdisjoint(name.words) and not re.search(r"\d{3}|^\d|^n/a$", name.text.lower())
        else None
    )


def _whole_name(text: str, start: int, end: int) -> Name | None:
    tokens = list(_TOKEN.finditer(text, start, end))
    words = [_plain(token[0]) for token in tokens]
    runs_on = any(
        word in LEGAL_FORMS and following not in LEGAL_FORMS and (word, following) not in _LONGER_FORMS
        for word, following in pairwise(words)
    )
    if not tokens or runs_on or not _NEVER_SET_OFF.isdisjoint(words):
        return None
    name = _name(text, tokens)
    if name and text[end - 1] in '”"»':
        return Name(name.start, end, text[name.start : end], name.words)
    return name


def aliases_in(contract: ContractText, bracket: re.Match[str]) -> list[str]:
    spans = [quoted.span(1) for quoted in _QUOTED.finditer(contract.low, *bracket.span())]
    quoted_next = contract.low.startswith((' ("', ' (the "'), bracket.end())
    if not spans and not quoted_next and (bare := _UNQUOTED.match(contract.text, bracket.start())):
        spans = [] if bare[1].lower() in NAMES else [bare.span(1)]
    written = (" ".join(contract.text[start:end].split()).removeprefix("the ") for start, end in spans)
    return [alias for alias in written if alias and not _NOT_A_PARTY.search(alias.lower())]


def label_before(contract: ContractText, offset: int) -> str | None:
    """The role in 'Supplier: ', 'Party A: ' or '"Supplier" means ' that ends at `offset`."""
    start = max(0, offset - 60)
    if defined := _DEFINED.search(contract.low, start, offset):
        return contract.text[defined.start(1) : defined.end(1)]
    # A table's cell is a label without a colon.
    before = re.sub(r"(?<![:：])\t\Z", ":", contract.text[start:offset])
    if not (label := _LABEL.search(fold(before.replace("\t", "\n")))):
        return None
    role = contract.text[start + label.start("role") : start + label.end("role")].strip()
    return None if _NOT_A_PARTY.search(role.lower()) else role


def _plain(token: str) -> str:
    return token.lower().replace(".", "")


def _is_name_word(token: str) -> bool:
    capitalised = not token.islower() or token[0].isdigit() or token.endswith((".com", ".com."))
    is_initial = len(token) == 2 and token[1] == "."
    return capitalised and (
        is_initial or token == "IT" or (_plain(token) not in _NEVER_IN_A_NAME and _plain(token) != "and")
    )


def _can_start(token: str) -> bool:
    is_number = token.rstrip(".").replace(".", "").isdigit() and (len(token) < 6 or "." in token)
    is_link = _plain(token) in _LINKS and token not in ("El", "La", "Le", "Les", "Al", "Van", "De", "Del")
    return token[0] not in "(&+" and token != "IT" and _is_name_word(token) and not is_number and not is_link


def _continues(text: str, tokens: list[re.Match[str]], first: int, last: int) -> int:
    """How many more tokens belong to the name that runs from `first` to `last`."""
    if last + 1 == len(tokens):
        return 0
    this, following = tokens[last], tokens[last + 1]
    word, next_word, gap = _plain(this[0]), _plain(following[0]), text[this.end() : following.start()]
    closed = word in LEGAL_FORMS and last > first
    if gap in (" ", ", ", ",", "\n", ",\n", " , ") and (
        next_word in LEGAL_FORMS or next_word in _GENERATIONS
    ):
        is_word = (
            next_word in ("as", "co", "limited", "corporation", "incorporated", "na")
            and following[0].islower()
        )
        after = text[following.end() : following.end() + 4]
        is_state = following[0] in ("CO", "PA") and gap != " " and after.strip()[:1].isdigit()
        is_preposition = next_word == "as" and (
            gap != " " or (after[:1] == " " and after[1:2] != "(" and after[1:] != "of ")
        )
        return int(not (is_word or is_state or is_preposition))
    ends_sentence = this[0].endswith(".") and len(word) > 1 and this[0].count(".") == 1
    if (closed and (word, next_word) not in _LONGER_FORMS) or (ends_sentence and word not in _SHORT_FORMS):
        return 0
    beyond = tokens[last + 2] if last + 2 < len(tokens) else None
    linked = beyond and text[following.end() : beyond.start()] in (" ", "") and _is_name_word(beyond[0])
    if gap == ", " and last == first and beyond and _plain(beyond[0]) in ("and", "&"):
        is_a_firm = beyond[0] == "&" and _plain(following[0]) not in LEGAL_FORMS and word not in ROLES
        return int(
            _is_name_word(following[0]) and (is_a_firm or _repeats(text, this.start(), beyond.end() + 3))
        )
    if gap != " ":
        return 0
    if next_word == "and":
        if not (beyond and linked) or word in ROLES:
            return 0
        is_generic = _plain(beyond[0]) in _ORGANISATION_WORDS | LEGAL_FORMS
        return 2 * (is_generic or _never_apart(text, tokens, first, last))
    if next_word in _LINKS:
        is_address = beyond and beyond[0][0].isdigit()
        of_a_body = next_word not in ("of", "for") or word in _ORGANISATION_WORDS or word in _BODIES
        if beyond and _plain(beyond[0]) in ("the", "der", "den", "la") and last + 3 < len(tokens):
            joins = text[beyond.end() : tokens[last + 3].start()] == " " and _is_name_word(
                tokens[last + 3][0]
            )
            return 3 * (
                joins and (next_word in ("van", "von", "de") or word in ("regents", "trustees", "university"))
            )
        return 2 * bool(linked and of_a_body and not is_address)
    if following[0][0] == "(":
        # "Acme (Tianjin) Trading Co., Ltd." has a place in brackets, where "Jo Lee (Employee)" has an alias.
        onward = {_plain(token[0]) for token in tokens[last + 2 : last + 7]}
        is_alias = next_word.strip("()") in ROLES or word in LEGAL_FORMS
        return 2 * bool(linked and not is_alias and onward & LEGAL_FORMS)
    if following[0].rstrip(".").isdigit():
        return int(bool(beyond and _plain(beyond[0]) in LEGAL_FORMS))
    return int(_is_name_word(following[0]) and next_word != "the")


def _never_apart(text: str, tokens: list[re.Match[str]], first: int, last: int) -> bool:
    """Whether the words on both sides of "and" end in a legal form, recur, and stand together every time."""
    form = next((token for token in tokens[last + 3 : last + 7] if _plain(token[0]) in LEGAL_FORMS), None)
    if not form:
        return False
    whole, right = (
        text[token.start() : form.end()].rstrip(".") for token in (tokens[first], tokens[last + 2])
    )
    together, apart = (len(re.findall(re.escape(words), text, re.IGNORECASE)) for words in (whole, right))
    return 1 < together == apart


def _repeats(text: str, start: int, end: int) -> bool:
    return text.find(text[start:end], end, end + 50_000) >= 0 or text[end - 2 : end].lower() == "co"


def _name(text: str, tokens: list[re.Match[str]]) -> Name | None:
    words = tuple(_plain(token[0]) for token in tokens)
    core = [word for word in words if word not in LEGAL_FORMS and word not in ("the", "a", "company")]
    place = " ".join(core).removesuffix(" liability")
    is_place = place in NAMES or place in ADJECTIVES or f"england and {place}" in NAMES
    if (
        not core
        or is_place
        or (all(word in ROLES or len(word) == 1 for word in core) and words[-1] not in LEGAL_FORMS)
    ):
        return None
    if words[-1] in _ADDRESS_WORDS or core == ["us"] or words[-1] == "act":
        return None
    start, end, last = tokens[0].start(), tokens[-1].end(), tokens[-1][0]
    abbreviated = last.count(".") > 1 or words[-1] in {*ABBREVIATED_FORMS, "jr", "sr"}
    if last.endswith(".") and not abbreviated:
        end -= 1
    return Name(start, end, " ".join(text[start:end].split()), words)
