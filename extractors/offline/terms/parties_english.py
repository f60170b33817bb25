"""Who enters into an English contract, as against who is only mentioned in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from clausebook.extractors.offline.terms.layout import Layout
from clausebook.extractors.offline.terms.names import ROLES, Name, names
from clausebook.extractors.offline.terms.party import Party
from clausebook.extractors.offline.terms.ranking import ENOUGH, confidence
from clausebook.extractors.offline.terms.reading import BLANK, Reading

WEIGHTS = {
    "has a legal form": 1.5,
    "follows between": 3.0,
    "follows and": 2.5,
    "labelled as a party": 3.5,
    "is described": 1.5,
    "is given an alias": 2.0,
    "is the employer": 2.0,
    "is addressed": 1.5,
    "signs": 2.5,
    "signs in person": 1.5,
    "signs and is introduced": 0.5,
    "only outside the preamble": -1.5,
    "only related to a party": -4.0,
    "not the shape of a name": -1.0,
}
"""What each thing seen of a name, at any of its mentions, says for its being a party."""

_ITEM = r"(?:\(?(?:\d|[a-c]|i{1,3})[.)] )?(?:the undersigned,? |the |(?:mr|mrs|ms|dr)\.? )?"
_AFTER_BETWEEN = re.compile(rf"[ :,]*{_ITEM}")
_AFTER_AND = re.compile(rf"(?:\band[,:]?|[;&]|\)[,.]?| (?=\(\d\))) ?{_ITEM}\Z")
_AFTER_LABEL = re.compile(
    rf"(?:^|\n)(?:the )?(?P<role>party [a-d12]|(?:(?:{'|'.join(sorted(ROLES))}) ?){{1,2}})(?: name)?"
    r"(?: ?\([^()]{1,30}\))? ?[:|]\s?\Z"
)
_AFTER_EMPLOYMENT = re.compile(
    r"(?:employ\w+|services?|associate|engagement) (?:\w+ ){0,3}(?:with|by|of|to) \Z"
)
_AFTER_RELATION = re.compile(
    r"(?:(?:subsidiary|division|affiliate|unit|series|director|officer|partner|laws|state|parent) of"
    r"|known as|formerly|f/?k/?a|d/?b/?a\.?|a/k/a|business as|trading as|c/o|including|represented by|with"
    r"|successor (?:\w+ ){0,3}to|\ban?|\bat|\bin|\bby ?:|attention:|attn:|engaged|retained),? (?:the )?\"?\Z"
)
_DESCRIPTION = re.compile(
    r",? ?(?:\([^()]{0,80}\),? )?(?:an? [^()]{0,60}?(?:corporation|company|partnership|individual|resident|bank"
    r"|association|trust|entity)|(?:with|having) (?:\w+ ){0,3}(?:offices?|place|address)|whose|located|residing"
    r"|incorporated|registered|organi[sz]ed|of \d)"
)
_BRACKET = re.compile(
    r"\((?:[^()]|\([^()]{0,200}\)){1,400}\)|(?:hereinafter|referred to|called)[^\"()]{0,40}\"[^\"]{1,40}\""
)
_QUOTED = re.compile(r"(?:\"|''|(?<!\w)')([^\"()]{1,45}?)[,.]?(?:\"|''|'(?!\w))")
_UNQUOTED = re.compile(
    r"\((?:herein\w* |collectively,? |referred to |as |called |the )*([A-Z][\w&-]*(?: [A-Z][\w-]*){0,2})\)"
)
_NO_PARTY = re.compile(
    r"agreement|\bdate\b|^(?:part(?:y|ies)|contract|term)$|transaction|information|material|purpose|plan$|business$|board"
)
_SIGNS_BELOW = re.compile(
    r"(?:(?!\bby\b).){0,90}?(?:\bby\b ?[:_/]|/s/|\bby(?= (?:name|title))|signature|\bname ?:)"
)
_SIGNS_FOR = re.compile(r"(?:behalf of|signed (?:by|for)|accepted by|executed by) \Z")
_OFFICE = re.compile(
    r"president|officer|\bc[efo]o\b|chair|secretary|counsel|director|manager|\b[es]?vp\b|title|\bits\b|partner"
)
_PERSONAL = re.compile(
    r"\b(?:my|your) (?:continued )?employment|\bi (?:hereby )?agree|\"(?:employee|executive|director|consultant)\""
)
_UNNAMED = re.compile(
    rf"(?:\band|between|\bby) (?:{BLANK}|the undersigned|the \w+ (?:signatory|whose|named|listed)|(?=\(|, (?:an?|residing) ))"
)
_LABELLED_BLANK = re.compile(BLANK)


@dataclass
class _Entity:
    """One name with all its mentions."""

    name: Name
    seen: set[str] = field(default_factory=set)
    aliases: list[str] = field(default_factory=list)
    end: int = 0

    @property
    def score(self) -> float:
        seen = set(self.seen)
        if seen & {"signs", "signs in person"} and "opening" in seen:
            seen.add("signs and is introduced")
        if not seen & {"preamble", "signs", "is addressed", "labelled as a party"}:
            seen.add("only outside the preamble")
        if "itself" not in seen:
            seen.add("only related to a party")
        if self.name.has_legal_form:
            seen.add("has a legal form")
        elif not (self.name.is_person or self.name.is_organisation):
            seen.add("not the shape of a name")
        return sum(WEIGHTS.get(cue, 0.0) for cue in seen)


def english_parties(reading: Reading, parts: Layout) -> list[Party]:
    entities: dict[str, _Entity] = {}
    _read_opening(reading, parts, entities)
    signers = _read_signatures(reading, parts, entities)
    ranked = sorted(entities.values(), key=lambda entity: -entity.score)
    chosen: list[_Entity] = []
    for entity in ranked:
        # Once two parties are known, one more needs more than a mention in passing.
        needed = ENOUGH + 1.5 * (len(chosen) >= 2)
        if entity.score >= needed and not any(_same(entity.name, other.name) for other in chosen):
            chosen.append(entity)
    chosen.sort(key=lambda entity: ("is addressed" in entity.seen, entity.name.start))
    placed = [(entity.name.start, _party(reading, entity)) for entity in chosen]
    taken = {alias.lower() for entity in chosen for alias in entity.aliases}
    unnamed = [(at, party) for at, party in _unnamed(reading, parts) if party.label.lower() not in taken]
    personal = _PERSONAL.search(reading.low, 0, parts.preamble.end + 1500)
    if signers and personal and len(chosen) < 2 and not any(entity.name.is_person for entity in chosen):
        signer = signers[0]
        roles = unnamed.pop()[1].aliases if unnamed else ()
        placed.append((signer.start, Party(signer.text, roles, reading.quote(signer.start, signer.end), 0.7)))
    if unnamed and len(placed) < 2:
        placed = sorted([*placed, *unnamed[: 2 - len(placed)]], key=lambda pair: pair[0])
    return [party for _, party in placed]


def _party(reading: Reading, entity: _Entity) -> Party:
    span = reading.quote(entity.name.start, max(entity.name.end, entity.end))
    aliases = [
        *entity.aliases,
        *(["you"] if "is addressed" in entity.seen and "you" not in entity.aliases else []),
    ]
    return Party(entity.name.text, tuple(aliases), span, confidence(entity.score - 1))


def _same(a: Name, b: Name) -> bool:
    """Whether one name is a shorter way to write the other."""
    if a.is_person and b.is_person:
        return (
            a.words[0][0] == b.words[0][0]
            and len({*a.words[1:]} & {*b.words[1:]} - {*"abcdefghijklmnopqrstuvwxyz"}) > 0
            and (
                a.words[0] == b.words[0]
                or len(a.words[0]) == 1
                or len(b.words[0]) == 1
                or a.words[0][:3] == b.words[0][:3]
            )
        )
    if a.has_legal_form and b.has_legal_form:
        return a.key.endswith(b.key) or b.key.endswith(a.key)
    return a.key in b.key or b.key in a.key


def _read_opening(reading: Reading, parts: Layout, entities: dict[str, _Entity]) -> None:
    low, (start, end) = reading.low, parts.preamble
    found = list(names(reading.text, max(0, start - 1500), min(len(low), end + 600)))
    listed_until = reading.sentence(parts.joining, parts.joining + 1).end if parts.joining else 0
    brackets = list(_BRACKET.finditer(low, max(0, start - 1500), end + 1000))
    subjects: list[tuple[Name, _Entity]] = []
    for name in found:
        entity = entities.setdefault(name.key, _Entity(name))
        before = low[max(0, name.start - 60) : name.start]
        seen = {"opening"}
        in_brackets = any(bracket.start() < name.start < bracket.end() for bracket in brackets)
        employer = _AFTER_EMPLOYMENT.search(before)
        related = _AFTER_RELATION.search(before)
        if (
            in_brackets
            or (
                related and not (related[0].startswith("with") and name.is_organisation and not parts.joining)
            )
            and not employer
        ):
            entity.seen |= seen
            continue
        seen.add("itself")
        if start <= name.start < end:
            seen.add("preamble")
        if employer and name.is_organisation:
            seen.add("is the employer")
        if parts.joining and parts.joining <= name.start < end:
            if _AFTER_BETWEEN.fullmatch(low, parts.joining, name.start):
                seen.add("follows between")
            elif _AFTER_AND.search(before) and (
                name.start < listed_until or "\n" in reading.text[name.start - 9 : name.start]
            ):
                seen.add("follows and")
        if label := _label(reading, name.start):
            seen.add("labelled as a party")
            entity.aliases += [label] if label not in entity.aliases else []
        if _DESCRIPTION.match(low, name.end) and (name.has_legal_form or len(seen) > 3 or name.is_person):
            seen.add("is described")
        if parts.greeting and name.start < parts.greeting and _is_addressee(reading, parts.greeting, name):
            seen.add("is addressed")
        introduced = seen & {"follows between", "follows and", "labelled as a party", "is the employer"}
        adjoins_alias = low.startswith((" (", "(", ", ("), name.end) and not re.search(
            r"\d,? \Z|\w, \Z", before
        )
        if (
            introduced
            or name.has_legal_form
            or (adjoins_alias and not subjects_open(subjects, brackets, name))
        ):
            subjects.append((name, entity))
        if "preamble" in seen and "preamble" not in entity.seen:
            entity.name = name
        entity.seen |= seen
    _give_aliases(reading, subjects, brackets)


def subjects_open(subjects: list[tuple[Name, _Entity]], brackets: list[re.Match[str]], name: Name) -> bool:
    """Whether an earlier name still waits for its alias, so that this one is only part of its address."""
    if not subjects or name.start - subjects[-1][0].end > 250:
        return False
    waiting = subjects[-1][1].seen & {"follows between", "follows and", "is described"}
    return bool(waiting) and not any(
        subjects[-1][0].end <= bracket.start() < name.start for bracket in brackets
    )


def _label(reading: Reading, offset: int) -> str | None:
    start = max(0, offset - 60)
    label = _AFTER_LABEL.search(reading.text[start:offset].lower().replace("：", ":"))
    return reading.text[start + label.start("role") : start + label.end("role")].strip() if label else None


def _is_addressee(reading: Reading, greeting: int, name: Name) -> bool:
    """Whether the name is in a letter's inside address, which comes after the letterhead and the date."""
    on_own_line = reading.text[name.start - 1 : name.start] == "\n"
    dated_above = re.search(
        r"\b(?:19|20)\d\d\b(?! [a-z]+ (?:st|ave|road|drive))",
        reading.low[max(0, name.start - 200) : name.start],
    )
    greeted = name.is_person and name.words[-1] in reading.low[greeting : greeting + 40]
    return on_own_line and bool(dated_above) and (name.is_organisation or greeted)


def _give_aliases(
    reading: Reading, subjects: list[tuple[Name, _Entity]], brackets: list[re.Match[str]]
) -> None:
    for index, (name, entity) in enumerate(subjects):
        limit = min(subjects[index + 1][0].start if index + 1 < len(subjects) else 10**9, name.end + 450)
        limit = min(
            limit,
            reading.sentence(name.start, name.end).end
            + 150 * ("follows and" in entity.seen or "follows between" in entity.seen),
        )
        for bracket in brackets:
            if name.end <= bracket.start() < limit and not _UNNAMED.search(
                reading.low, name.end, bracket.start() + 1
            ):
                if aliases := _aliases(reading, bracket):
                    entity.seen.add("is given an alias")
                    entity.aliases += [alias for alias in aliases if alias not in entity.aliases]
                    if entity.name is name:
                        entity.end = bracket.end()
                    break


def _aliases(reading: Reading, bracket: re.Match[str]) -> list[str]:
    spans = [quoted.span(1) for quoted in _QUOTED.finditer(reading.low, *bracket.span())]
    if not spans and (bare := _UNQUOTED.match(reading.text, bracket.start())):
        spans = [bare.span(1)]
    written = (" ".join(reading.text[start:end].split()) for start, end in spans)
    return [re.sub("^the ", "", alias) for alias in written if alias and not _NO_PARTY.search(alias.lower())]


def _read_signatures(reading: Reading, parts: Layout, entities: dict[str, _Entity]) -> list[Name]:
    """Notes who signs, and returns the people who seem to sign for themselves."""
    low, people = reading.low, []
    for zone in parts.signatures[:6]:
        found = list(names(reading.text, zone.start, min(zone.end, zone.start + 4000)))
        for index, name in enumerate(found):
            before = low[max(0, name.start - 30) : name.start]
            known = entities.get(name.key) or next(
                (e for e in entities.values() if name.is_person and e.name.is_person and _same(name, e.name)),
                None,
            )
            if name.is_person and not (
                known and "follows between" in known.seen and not known.name.is_person
            ):
                if known and "preamble" in known.seen:
                    known.seen.add("signs in person")
                if known and "is addressed" in known.seen and _PERSONAL.search(low):
                    known.seen.add("signs in person")
                if before.rstrip(" _").endswith("/s/") and not re.search(r"\bby\W*/s/", before):
                    printed = next(
                        (n for n in found[index + 1 : index + 5] if n.is_person and _same(n, name)), name
                    )
                    if not _OFFICE.search(low, printed.end, printed.end + 25):
                        people.append(printed)
                continue
            signs = _SIGNS_BELOW.match(low, name.end) or _SIGNS_FOR.search(before)
            in_prose = re.match(
                r",? (?!an? |by\b|and\b|d/b/a)[a-z]+ [a-z]+ ", reading.text[name.end : name.end + 30]
            )
            if not signs or in_prose or not (known or name.has_legal_form):
                continue
            if re.search(r"\b(?:by|its|name|title) ?:? \Z|c/o \Z", before) and not _SIGNS_FOR.search(before):
                continue
            entity = known or entities.setdefault(name.key, _Entity(name))
            entity.seen |= {"signs", "itself"}
    return people


def _unnamed(reading: Reading, parts: Layout) -> Iterator[tuple[int, Party]]:
    """Parties that have a role and no name."""
    low, (start, end) = reading.low, parts.preamble
    seen = set()
    for gap in [*_UNNAMED.finditer(low, start, end), *_LABELLED_BLANK.finditer(low, start, end)]:
        reach = 250 if gap[0] != BLANK else 3
        bracket = _BRACKET.search(low, gap.end(), gap.end() + 600)
        aliases = _aliases(reading, bracket) if bracket and bracket.start() <= gap.end() + reach else []
        if label := gap[0] == BLANK and _label(reading, gap.start()):
            aliases, bracket = [label], gap
        if bracket and aliases and aliases[0] not in seen:
            seen.add(aliases[0])
            blank = "the " not in gap[0]
            yield (
                gap.start(),
                Party(None, tuple(aliases), reading.quote(gap.start(), bracket.end()), 0.6, blank),
            )
