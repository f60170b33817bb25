"""Who enters into an English contract, as against who is only mentioned in it.

Each name in the opening and the signature blocks gathers evidence, which is then weighed.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import BLANK, ContractText, Layout, layout, listing_at
from clausebook.extractors.offline.cues import Mention, Ranker
from clausebook.extractors.offline.decision import KEEP_FROM, confidence, each_alone
from clausebook.extractors.offline.parties.english_labels import Labelled, labelled_names
from clausebook.extractors.offline.parties.english_names import (
    BRACKET,
    HONORIFIC,
    UNNAMED,
    Name,
    aliases_in,
    label_before,
    may_be_cut_short,
    names,
    set_off_name,
)
from clausebook.extractors.offline.parties.english_runners_up import is_surely_a_person, runner_up_marks
from clausebook.extractors.offline.parties.party import WITHOUT_A_NAME, Party
from clausebook.extractors.offline.parties.roles import ROLE, is_role
from clausebook.text.patterns import lazy

_LISTED = frozenset({"follows between", "follows and", "follows a listed name", "labelled as a party"})

_NUMBER = r"\(?(?:\d\d?|[a-z]|[ivx]{2,5})\) |(?:\d\d?|[a-c]|i{1,3})\. "
_LEAD_IN = rf"(?:the undersigned|our (?:customer|client)),? |(?:me|us|you), |{HONORIFIC.lower()} "
_ITEM = rf'(?:{_NUMBER})?(?:{_LEAD_IN})?"?'
_AFTER_BETWEEN = lazy(rf"[ :,]*(?:the following parties: ?)?{_ITEM}")
_AFTER_AND = lazy(
    rf"(?:\band[,:]?(?: -)?|in favou?r of|[;&]|\)[,.]?| (?=\(\d\d?\)|(?:[2-9]|\d\d)\. )) ?{_ITEM}(?:the )?\Z"
)
_NEXT_PARTY = lazy(rf"[),;] and:? {_ITEM}|\)[;,] (?!and\b){_ITEM}|\) (?=\(\d\d?\)){_ITEM}")
_ANOTHER_PARTY = lazy(rf"[),;] (?i:and):?\s(?:{_NUMBER})?(?:the )?[A-Z{BLANK}]")
_AFTER_A_COMMA = lazy(r"(?:, an? [^,()]{3,70})?(?:, as [^,()]{3,40})?, ")
_MORE_PEOPLE = lazy(r"(?:, [A-Z][^,()\d]{4,40})*,? and [A-Z][^,()\d]{4,40}(?: \(|\.|, each)")
_NEXT_PERSON = lazy(r", (?:(?:mr|mrs|ms|dr)\.? )?")
_CAPACITY = lazy(
    rf"(?:, an? [^,()]{{3,70}})?,? (?:(?:in its capacity |referred to \w+ )?as|herein\w* (?:called|referred to as)) "
    rf"(?:the )?(?P<role>{ROLE})\b(?! [a-z]*agent)"
)
_ROLE_FOLLOWS = lazy(rf'(?:,? (?:an?|of) [^()]{{3,70}})? \(the "?(?:{ROLE})"?\)')
_OF_A_PLACE = lazy(r"(?:\bof|\bat|\d|,) \Z")
_OPENING = 600
_AFTER_EMPLOYMENT = lazy(
    r"(?:employ\w+|services?|associate|engagement),? (?:[\w/]+ ){0,3}(?:with|by|of|to) \Z"
)
_AFTER_RELATION = lazy(
    r"(?:(?:subsidiary|division|affiliate|unit|series|director|officer|partner|laws|state|parent) of"
    r"|known as|formerly|f/?k/?a|d/?b/?a\.?|a/k/a|business as|trading as|c/o|including|limitation|limited to"
    r"|(?:represented|acting) (?:\w+ ){0,2}(?:by|through)(?: its [\w ]{3,25}?)?"
    r"|(?:together|collectively) with|successor (?:\w+ ){0,3}to|\ban?|\bat|\bin|(?<!prepared )\bby ?:"
    r"|attention:|attn:|source:|\bre:|subject:|engaged|retained),? (?:the |(?:mrs?|ms|dr|shri)\.? )?\"?\Z"
)
_DESCRIPTION = lazy(
    r",? ?(?:\([^()]{0,80}\),? |[a-z.]{3,5}, )?(?:an? [^()]{0,60}?(?:corporation|company|partnership|individual"
    r"|resident|bank|association|trust|entity)|(?:with|having) (?:\w+ ){0,3}(?:offices?|place|address)|whose"
    r"|located|residing|incorporated|registered|organi[sz]ed|of \d)"
)
_TOGETHER = lazy(r',? \((?:(?:each|together|collectively|jointly)[^"]{0,30}"|(?:the )?"[a-z ]+[^s]s")')
_ENDS_ITS_PLACE = lazy(r" and |\.(?: |\Z)")
_IN_AN_ADDRESS = lazy(r"(?:\d,?|\w,) \Z")
_DATED = lazy(r"\b(?:19|20)\d\d\b(?! [a-z]+ (?:st|ave|road|drive))")
_SIGNS_BELOW = lazy(r".{0,90}?(?:\bby\b ?[:_/]|/s/|\bby(?= (?:name|title))|signature|\bname ?:)")
_SIGNS_FOR = lazy(r"(?:behalf of|signed (?:by|for)|accepted by|executed by) \Z")
_SIGNS_FOR_ANOTHER = lazy(r"(?:\b(?:by|its|name|title) ?:?|c/o|source:) \Z")
_IN_PROSE = lazy(r",? (?!an? |by\b|and\b|for\b|d/b/a)[a-z]+ [a-z]+ ")
_OFFICE = lazy(
    r"president|officer|\bc[efo]o\b|chair|secretary|counsel|director|manager|vp\b|title|\bits\b|partner"
)


_WEIGHTS = {
    "has a legal form": 1.5,
    "follows between": 3.0,
    "follows and": 3.0,
    "follows a listed name": 3.0,
    "labelled as a party": 4.5,
    "fills a form's place for a party": 1.5,
    "is a company in the list": 1.0,
    "is all that its place in the list holds": 1.0,
    "is described": 1.5,
    "is given an alias": 2.0,
    "has a role": 1.5,
    "is the employer": 2.0,
    "is addressed": 1.5,
    "signs": 2.5,
    "signs in person": 1.5,
    "signs and is introduced": 0.5,
    "only outside the preamble": -1.5,
    "only related to a party": -4.0,
    "not the shape of a name": -1.0,
    "only an attention line": -3.0,
}
"""What each thing seen of a name, at any of its mentions, says for its being a party."""

_ENOUGH, _ENOUGH_FOR_A_THIRD = 3.0, 5.0
_MOST_RUNNERS_UP = 6
_ENDS_A_TITLE = frozenset({"terms", "conditions", "policy", "program", "programme", "plan"})
_PLAIN_WITHIN = 250
_A_GUESS = 0.7
_GO_BETWEEN = lazy(r"(?i)\b(?:broker|(?:introducing|letting|estate|managing) agent)\b")
_UNDERSIGNED = "the undersigned"
_PRONOUNS = {"i": "I", "you": "you"}
_PROMISE = lazy(
    r"\b(i|you|employee|executive|recipient|receiving party|consultant) (?:hereby )?"
    r"(?:agrees?|will|shall|acknowledges?)\b"
)
_PERSONAL = lazy(
    r"\b(?:my|your) (?:continued )?employment|\bi (?:hereby )?agree|\"(?:employee|executive|director|consultant)\""
)


@dataclass
class _Entity:
    """One name, with what is seen at any of its mentions."""

    name: Name
    """The mention that gives it an alias, else the one in the preamble, else its first."""
    seen: set[str] = field(default_factory=set)
    aliases: list[str] = field(default_factory=list)
    introduced_from: int | None = None
    introduced_until: int = 0

    def call(self, *aliases: str) -> None:
        self.aliases = list(dict.fromkeys([*self.aliases, *aliases]))


class _NameEvidence:
    def __init__(self, contract: ContractText, parts: Layout) -> None:
        self._contract, self._parts = contract, parts
        self._entities: dict[str, _Entity] = {}
        self._window = max(0, parts.preamble.start - 1500), min(len(contract.low), parts.preamble.end + 600)
        self._brackets = list(BRACKET.finditer(contract.low, self._window[0], self._window[1] + 400))
        self.signers: list[Name] = []
        """People who sign, and not under "By:" for a company; those with no office come first."""
        self._read_opening()
        self._read_labels()
        for zone in parts.signatures[:6]:
            self._read_signatures(list(names(contract.text, zone.start, min(zone.end, zone.start + 30_000))))
        self.signers.sort(key=lambda name: bool(_OFFICE.search(contract.low, name.end, name.end + 25)))
        self.entities = list(self._entities.values())

    def _opening_names(self) -> list[Name]:
        text, low, joining = self._contract.text, self._contract.low, self._parts.joining
        set_off: list[Name | None] = []
        if joining and (lead := _AFTER_BETWEEN.match(low, joining)):
            leads = [lead, *_NEXT_PARTY.finditer(low, joining, self._parts.preamble.end)]
            starts = [lead.end() + 4 * text.startswith("the ", lead.end()) for lead in leads]
            # The first "and" joins the parties, unless a later one does.
            later_and = bool(_ANOTHER_PARTY.search(text, joining, listing_at(self._contract, joining).end))
            set_off = [set_off_name(text, start, later_and or start != starts[0]) for start in starts]
        whole = [name for name in set_off if name]
        others = (
            n
            for n in names(text, *self._window)
            if not any(w.start < n.end and n.start < w.end for w in whole)
        )
        return sorted([*whole, *others], key=lambda name: name.start)

    def _read_opening(self) -> None:
        subjects: list[tuple[Name, _Entity]] = []
        for name in self._opening_names():
            entity = self._entities.setdefault(name.key, _Entity(name))
            seen = self._seen_at(name)
            if subjects and "preamble" in seen and self._next_in_list(*subjects[-1], name):
                seen.add("follows a listed name")
            well_shaped = name.is_person or name.is_organisation
            if label := "itself" in seen and well_shaped and label_before(self._contract, name.start):
                seen.add("labelled as a party")
                entity.call(label)
            introduced = seen & {*_LISTED, "is the employer", "has a role"} or (
                name.is_organisation and "is described" in seen
            )
            if "itself" in seen and (introduced or name.has_legal_form or self._takes_alias(name, subjects)):
                subjects.append((name, entity))
            if ("preamble" in seen and "preamble" not in entity.seen) or (
                seen & _LISTED and not entity.seen & _LISTED
            ):
                entity.name = name
            entity.seen |= seen
        for index, (name, entity) in enumerate(subjects, 1):
            self._give_alias(
                name, entity, subjects[index][0].start if index < len(subjects) else name.end + 450
            )
        self._share_aliases(subjects)
        for name, entity in subjects:
            introduced = entity.seen & {*_LISTED, "has a role"}
            if introduced and (capacity := _CAPACITY.match(self._contract.low, name.end)):
                entity.seen.add("is given an alias")
                entity.call(self._contract.text[capacity.start("role") : capacity.end()])

    def _has_a_role(self, name: Name) -> bool:
        """Where no list follows a "between": 'Alder Bank, as Lender', or 'Jo Lee of Ely (the "Recipient")'."""
        if self._parts.joining or name.start > _OPENING or not (name.is_person or name.is_organisation):
            return False
        low = self._contract.low
        in_an_address = _OF_A_PLACE.search(low, max(0, name.start - 6), name.start)
        role = _CAPACITY.match(low, name.end) or _ROLE_FOLLOWS.match(low, name.end)
        # One who acts "as director of" a company is no party.
        return bool(role and not in_an_address and not low.startswith(" of ", role.end()))

    def _next_in_list(self, earlier: Name, entity: _Entity, name: Name) -> bool:
        between = self._contract.low[earlier.end : name.start]
        if earlier.is_person and name.is_person:
            return (
                bool(entity.seen & _LISTED)
                and bool(_NEXT_PERSON.fullmatch(between))
                and bool(_MORE_PEOPLE.match(self._contract.text, name.end))
            )
        return bool(entity.seen & _LISTED and name.has_legal_form and _AFTER_A_COMMA.fullmatch(between))

    def _read_labels(self) -> None:
        """Where a sentence has listed the parties, a label further on can only give one of them its role."""
        listed = sum(
            bool(e.seen & _LISTED and (e.aliases or e.name.has_legal_form)) for e in self._entities.values()
        )
        roles: set[str | None] = set()
        labels = labelled_names(self._contract)
        labelled_first = len({label.name.key for label in labels if label.name.start < self._window[1]})
        for label in labels:
            known = self._known(label.name)
            in_opening = label.name.start < self._window[1]
            if not in_opening:
                listed = max(listed, labelled_first)
            is_new = in_opening or label.role is None or label.role not in roles
            has_place = in_opening and (label.name.is_organisation or listed < 2)
            if not known and not (is_new and (has_place or listed < 2)):
                continue
            entity = known or self._entities.setdefault(label.name.key, _Entity(label.name))
            if listed < 2 or has_place:
                entity.seen |= {"itself", "labelled as a party", "fills a form's place for a party"}
                self._drop_parts_of(label.name, entity)
            # "Company:" in a signature block only says where the signer works.
            is_heading = (label.role or "").lower() == "company" and (
                not in_opening
                or any(other.name == label.name and other is not label for other in labels)
                or None in roles
            )
            if not is_heading:
                self._take_role(label, entity)
            roles.add(label.role)

    def _take_role(self, label: Labelled, entity: _Entity) -> None:
        """The label gives the role, and so the quote, unless a definition in brackets has given one."""
        if "is given an alias" not in entity.seen:
            entity.aliases = [alias for alias in entity.aliases if alias.lower() != "company"]
        elif any(is_role(alias, entity.name.text, self._contract.low) for alias in entity.aliases):
            return
        if label.role:
            entity.call(label.role)
            if entity.introduced_from is None and label.name.key.endswith(entity.name.key):
                entity.name, entity.introduced_from = label.name, label.start

    def _drop_parts_of(self, name: Name, whole: _Entity) -> None:
        self._entities = {
            key: entity
            for key, entity in self._entities.items()
            if entity is whole or not name.start <= entity.name.start < name.end
        }

    def _share_aliases(self, subjects: list[tuple[Name, _Entity]]) -> None:
        """In 'A and B (together, "Tenant")' the alias is A's as well."""
        shared: object = False
        for (name, entity), (next_name, next_entity) in reversed([*pairwise(subjects)]):
            joined = self._contract.low[name.end : next_name.start] in (" and ", ", and ", ", ")
            shared = (
                joined
                and next_entity.aliases
                and (shared or _TOGETHER.match(self._contract.low, next_name.end))
            )
            if shared:
                entity.seen.add("is given an alias")
                entity.call(*next_entity.aliases)

    def _seen_at(self, name: Name) -> set[str]:
        contract, parts = self._contract, self._parts
        before = contract.low[max(0, name.start - 60) : name.start]
        employs = _AFTER_EMPLOYMENT.search(before) and name.is_organisation
        in_brackets = any(bracket.start() < name.start < bracket.end() for bracket in self._brackets)
        if in_brackets or (_AFTER_RELATION.search(before) and not employs):
            return {"opening"}
        seen = {"opening", "itself", *(["is the employer"] if employs else [])}
        if parts.preamble.start <= name.start < parts.preamble.end:
            seen.add("preamble")
        if parts.joining and parts.joining <= name.start < parts.preamble.end:
            listing = listing_at(contract, parts.joining)
            in_list = name.start < listing.end or "\n" in contract.text[max(0, name.start - 9) : name.start]
            if _AFTER_BETWEEN.fullmatch(contract.low[parts.joining : name.start].removesuffix("the ")):
                seen.add("follows between")
            elif in_list and _AFTER_AND.search(before):
                seen.add("follows and")
            if seen & _LISTED and len(name.words) == 1 and _ENDS_ITS_PLACE.match(contract.low, name.end):
                seen.add("is all that its place in the list holds")
        if _DESCRIPTION.match(contract.low, name.end) and (
            name.has_legal_form or name.is_person or "preamble" in seen
        ):
            seen.add("is described")
        if self._has_a_role(name):
            seen.add("has a role")
        if parts.greeting and name.start < parts.greeting and self._is_addressee(name, parts.greeting):
            seen.add("is addressed")
        return seen

    def _is_addressee(self, name: Name, greeting: int) -> bool:
        """Whether the name is in a letter's inside address, which comes after the letterhead and the date."""
        low = self._contract.low
        starts_line = self._contract.text[name.start - 1 : name.start] in ("\n", "\t")
        dated_above = _DATED.search(low, max(0, name.start - 200), name.start)
        greeted = name.is_person and set(name.words) & set(
            re.findall(r"\w{3,}", low[greeting : greeting + 25])
        )
        return bool(starts_line and dated_above and (name.is_organisation or greeted))

    def _takes_alias(self, name: Name, subjects: list[tuple[Name, _Entity]]) -> bool:
        """Whether the bracket after a name is its own, and not that of a party whose address ends in it."""
        low = self._contract.low
        if not low.startswith((" (", "(", ", ("), name.end) or _IN_AN_ADDRESS.search(
            low, max(0, name.start - 3), name.start
        ):
            return False
        if not subjects or name.start - subjects[-1][0].end > 250:
            return True
        earlier, entity = subjects[-1]
        has_its_own = any(earlier.end <= bracket.start() < name.start for bracket in self._brackets)
        return has_its_own or not entity.seen & {*_LISTED, "is described"}

    def _give_alias(self, name: Name, entity: _Entity, next_name: int) -> None:
        contract = self._contract
        sentence_end = contract.sentence(name.start, name.end).end + (150 if entity.seen & _LISTED else 4)
        for bracket in self._brackets:
            if not name.end <= bracket.start() < min(next_name, name.end + 450, sentence_end):
                continue
            is_a_label = contract.low.startswith(
                ":", bracket.end()
            )  # Party B (Carrier): is the next party's.
            if (is_a_label and bracket.start() > name.end + 2) or UNNAMED.search(
                contract.low, name.end, bracket.start() + 5
            ):
                return
            in_letterhead = name.start < self._parts.preamble.start and '"' not in bracket[0]
            if not in_letterhead and (aliases := aliases_in(contract, bracket)):
                entity.seen.add("is given an alias")
                entity.call(*aliases)
                if not entity.introduced_until:
                    entity.name, entity.introduced_until = name, bracket.end()
                return

    def _known(self, name: Name) -> _Entity | None:
        """The entity that a name in a signature block stands for, where a title may run into it."""
        if name.key in self._entities:
            return self._entities[name.key]
        for entity in self._entities.values():
            same_company = entity.name.has_legal_form and name.key.endswith(entity.name.key)
            if same_company or (name.is_person and entity.name.is_person and name.resembles(entity.name)):
                return entity
        return None

    def _read_signatures(self, found: list[Name]) -> None:
        text, low = self._contract.text, self._contract.low
        for index, name in enumerate(found):
            before, known = low[max(0, name.start - 30) : name.start], self._known(name)
            if name.is_person:
                if known and known.seen & {"preamble", "is addressed"}:
                    known.seen.add("signs in person")
                if before.rstrip(" _").endswith("/s/") and not re.search(r"\bby\W*/s/[ _]*\Z", before):
                    printed = (n for n in found[index + 1 : index + 5] if n.is_person and n.resembles(name))
                    self.signers.append(next(printed, name))
            elif known or name.has_legal_form or (name.is_organisation and _SIGNS_FOR.search(before)):
                on_behalf = _SIGNS_FOR.search(before)
                signs = on_behalf or (
                    _SIGNS_BELOW.match(low, name.end) and not _SIGNS_FOR_ANOTHER.search(before)
                )
                if signs and not _IN_PROSE.match(text, name.end):
                    (known or self._entities.setdefault(name.key, _Entity(name))).seen |= {"signs", "itself"}


@dataclass(frozen=True)
class _Chosen:
    entities: list[_Entity]
    runners_up: list[_Entity]
    """Where fewer than two were chosen, the likeliest names that could fill the place."""
    signers: list[Name]
    personal: bool


def _chosen(case: Case) -> _Chosen:
    contract, parts = case.once(ContractText), case.once(layout)
    evidence = _NameEvidence(contract, parts)
    personal = bool(_PERSONAL.search(contract.low, 0, parts.preamble.end + 1500))
    entities = _choose(evidence.entities, personal)
    entities.sort(key=_place_in_the_list)
    others = _runners_up(case, evidence.entities, entities, personal) if len(entities) < 2 else []
    return _Chosen(entities, others, evidence.signers, personal)


def _runners_up(case: Case, entities: list[_Entity], chosen: list[_Entity], personal: bool) -> list[_Entity]:
    others: list[_Entity] = []
    for each in sorted(entities, key=lambda entity: entity.name.start):
        is_a_title = each.name.words[-1] in _ENDS_A_TITLE
        well_shaped = not is_a_title and (each.name.is_organisation or is_surely_a_person(case, each.name))
        if well_shaped and "itself" in each.seen and not any(_same(each, e) for e in chosen + others):
            others.append(each)
    return sorted(others, key=lambda each: -_score(each, personal))[:_MOST_RUNNERS_UP]


def _place_in_the_list(entity: _Entity) -> tuple[bool, int]:
    """A letter names its reader first, though the writer is the first party."""
    return "is addressed" in entity.seen, entity.name.start


def _mentions(case: Case) -> Iterator[Mention]:
    """The chosen names. The ranker says how likely each is to be a party, and to be whole."""
    chosen = case.once(_chosen)
    for entity in chosen.entities:
        name, score = entity.name, _score(entity, chosen.personal)
        marks = {
            "has some evidence to spare": score >= _ENOUGH + 1.5,
            "has much evidence to spare": score >= _ENOUGH + 3,
            "one of many": len(chosen.entities) > 2,
            "has a legal form": name.has_legal_form,
            "is a person": name.is_person,
            "may be cut short": may_be_cut_short(case.once(ContractText).text, name),
            "is in the list": entity.seen & _LISTED,
            "is given an alias": "is given an alias" in entity.seen,
            "signs": entity.seen & {"signs", "signs in person"},
        }
        yield Mention(name.start, name.end, name.text).marked(marks)
    for entity in chosen.runners_up:
        name = entity.name
        seen = entity.seen | runner_up_marks(
            case, name, [each.name for each in chosen.entities], [each.name for each in chosen.runners_up]
        )
        yield Mention(name.start, name.end, name.text, marks=frozenset(f"runner-up: {each}" for each in seen))


PARTY = Ranker("party", _mentions)


def english_parties(case: Case) -> list[Party]:
    contract, parts, evidence = case.once(ContractText), case.once(layout), case.once(_chosen)
    chosen, personal = evidence.entities, evidence.personal
    sure = {choice.mention.start: choice.probability for choice in each_alone(case, "parties", PARTY)}
    likely = [each for each in evidence.runners_up if sure.get(each.name.start, 0) >= KEEP_FROM]
    if likely and not any(party.blank for _, party in _unnamed(contract, parts)):
        likely.sort(key=lambda each: -sure[each.name.start])
        # Only a firm in the opening is plain enough to go unread.
        doubtful = (
            each.name for each in likely if not each.name.has_legal_form or each.name.start > _PLAIN_WITHIN
        )
        sure |= {name.start: min(sure[name.start], _A_GUESS) for name in doubtful}
        chosen = sorted([*chosen, *likely][:2], key=_place_in_the_list)
    placed = [(each.name.start, _party(contract, each, confidence(sure[each.name.start]))) for each in chosen]
    if len(placed) >= 2:
        return [party for _, party in placed]
    taken = {alias.lower() for entity in chosen for alias in entity.aliases}
    unnamed = [(at, party) for at, party in _unnamed(contract, parts) if party.label.lower() not in taken]
    unnamed = unnamed or [*_implied(contract, parts, taken)]
    if evidence.signers and personal and not any(entity.name.is_person for entity in chosen):
        signer = evidence.signers[0]
        roles = unnamed.pop()[1].aliases if unnamed else ()
        span = contract.quote(signer.start, signer.end)
        placed.append((signer.start, Party(signer.text, roles, span, confidence(_A_GUESS))))
    return [party for _, party in sorted([*placed, *unnamed[: 2 - len(placed)]], key=lambda pair: pair[0])]


def _score(entity: _Entity, personal: bool) -> float:
    seen, name = entity.seen, entity.name
    inferred = {
        "signs and is introduced": "opening" in seen and seen & {"signs", "signs in person"},
        "only outside the preamble": not seen & {"preamble", "signs", "is addressed", "labelled as a party"},
        "only related to a party": "itself" not in seen,
        "is a company in the list": name.has_legal_form and seen & _LISTED and "is described" not in seen,
        "has a legal form": name.has_legal_form,
        "not the shape of a name": not (
            name.is_person or name.is_organisation or "labelled as a party" in seen
        ),
        "only an attention line": name.is_person and "is addressed" in seen and not personal,
    }
    return sum(_WEIGHTS.get(cue, 0.0) for cue in seen | {cue for cue, holds in inferred.items() if holds})


def _choose(entities: list[_Entity], personal: bool) -> list[_Entity]:
    chosen: list[_Entity] = []
    for entity in sorted(entities, key=lambda entity: (_is_a_go_between(entity), -_score(entity, personal))):
        if _score(entity, personal) >= _needed(entity, chosen) and not any(_same(entity, c) for c in chosen):
            chosen.append(entity)
    return chosen


def _needed(entity: _Entity, chosen: list[_Entity]) -> float:
    """Once the preamble has listed two parties, one more must be in that list or sign."""
    if len(chosen) < 2:
        return _ENOUGH
    if _is_a_go_between(entity):
        return _ENOUGH if "signs" in entity.seen else math.inf
    introduced = [other for other in chosen if "opening" in other.seen]
    if sum(bool(other.seen & _LISTED) for other in introduced) >= 2:
        return _ENOUGH_FOR_A_THIRD if entity.seen & {*_LISTED, "signs"} else _ENOUGH_FOR_A_THIRD + 1
    only_signatures = "signs" in entity.seen and not any(o.seen & _LISTED or o.aliases for o in introduced)
    return _ENOUGH if only_signatures else _ENOUGH_FOR_A_THIRD


def _is_a_go_between(entity: _Entity) -> bool:
    """A form's broker, whom no sentence lists among the parties."""
    return entity.seen & _LISTED == {"labelled as a party"} and bool(
        _GO_BETWEEN.search("/".join(entity.aliases))
    )


def _same(a: _Entity, b: _Entity) -> bool:
    each_listed = a.seen & _LISTED and b.seen & _LISTED and a.aliases and b.aliases and a.aliases != b.aliases
    is_alias = not a.name.has_legal_form and a.name.text.lower() in map(str.lower, b.aliases)
    # "Alder Holdings Ltd" and "New Alder Holdings Ltd" in one list are two parties.
    in_one_list = (
        a.name.has_legal_form and b.name.has_legal_form and "follows a listed name" in a.seen | b.seen
    )
    return is_alias or (a.name.resembles(b.name) and not each_listed and not in_one_list)


def _party(contract: ContractText, entity: _Entity, sure: float) -> Party:
    if "is addressed" in entity.seen:
        entity.call("you")
    start = entity.name.start if entity.introduced_from is None else entity.introduced_from
    span = contract.quote(start, max(entity.name.end, entity.introduced_until))
    return Party(entity.name.text, tuple(entity.aliases), span, sure)


def _unnamed(contract: ContractText, parts: Layout) -> Iterator[tuple[int, Party]]:
    """Parties that have a role and no name."""
    low, roles = contract.low, set()
    for gap in [*UNNAMED.finditer(low, *parts.preamble), *re.compile(BLANK).finditer(low, *parts.preamble)]:
        bare = gap[0] == BLANK
        bracket = BRACKET.search(low, gap.end(), gap.end() + 600)
        if label := bare and label_before(contract, gap.start()):
            aliases, end = [label], gap.end()
        elif bracket and bracket.start() <= gap.end() + (3 if bare else 250):
            aliases, end = aliases_in(contract, bracket), bracket.end()
        else:
            continue
        if aliases and aliases[0] not in roles:
            roles.add(aliases[0])
            if aliases[0].lower() in _PRONOUNS:
                aliases.insert(0, _UNDERSIGNED)
            span = contract.quote(gap.start(), end)
            yield gap.start(), Party(None, tuple(aliases), span, WITHOUT_A_NAME, blank="the " not in gap[0])


def _implied(contract: ContractText, parts: Layout, taken: set[str]) -> Iterator[tuple[int, Party]]:
    """The other side of a one-sided paper, known only as whoever agrees: "I", "you" or "the Employee"."""
    for promise in _PROMISE.finditer(contract.low, parts.preamble.start, parts.preamble.end + 2500):
        called = contract.text[promise.start(1) : promise.end(1)]
        if taken and promise[1] not in taken and (called == "you" or not called.islower()):
            aliases = (_UNDERSIGNED, _PRONOUNS[promise[1]]) if promise[1] in _PRONOUNS else (called,)
            yield len(contract.low), Party(None, aliases, contract.quote(*promise.span()), WITHOUT_A_NAME)
            return
