"""Which party, if any, the words before an English modal make its subject."""

import re
from typing import NamedTuple

from clausebook.extractors.offline.obligations.binding import BOTH, NEITHER, SIGN
from clausebook.extractors.offline.obligations.english_verbs import ADVERB

_PEOPLE = (
    r"(?:affiliates?|representatives?|employees?|personnel|staff|agents?|subsidiaries|subcontractors?"
    r"|officers?|directors?|drivers|successors?)"
)
_SUBJECT = re.compile(
    rf"(?P<first>{SIGN})(?: hereto| to this agreement| concerned)?"
    rf"(?:,? (?:and|or|and/or|nor) (?P<second>{SIGN})"
    rf"| ?(?:'s? )?{_PEOPLE}|,? (?:and|and/or) (?:its|his|her|their)(?: \w+){{1,4}}"
    rf"|,? (?:and|or|and/or|nor|on behalf of|for itself|together with) [^;:]{{0,70}}?{_PEOPLE}"
    r"| (?:receiving|affected|seeking|claiming|required|desiring|wishing|that|which|who|in receipt)\b[^,;:]{0,130})?$"
)
_WITH_ITS_PEOPLE = re.compile(rf"(?<=\bthat it),? (?:and|or) (?:\w+ of )?its {_PEOPLE}\b[^.;:]{{0,90}}$")
_PRONOUN = re.compile(r"\b(?:it|he|she|they|he/she|s/he|each|that neither)$")
_NEITHER_IT_NOR = re.compile(r"\bneither (?:it|he|she|they) nor [^;]{0,80}$")
_NOBODY = re.compile(r"\b(?:(?:none of|no) |neither (?:(?!\b(?:shall|will|may|must)\b)[^;:]){0,90})$")
_OBJECT_OF = re.compile(
    r"\b(?:of|to|by|from|with|for|on|upon|against|between|under|than|at|in|into|and|or|nor) $"
)
_STILL_SUBJECT = re.compile(
    rf"(?:\b(?:each|both|neither|none|either) of|[,;] or|^or|(?<!{SIGN} )\b(?:and|nor)) $"
)
_SAYS = (
    r"(?:agrees?|agreed|acknowledges?|covenants?|undertakes?|understands?|understood|warrants?|confirms?"
    r"|represents?|provided|however|further|except|guarantees?|promises?)"
)
_SUBORDINATE = re.compile(
    r"\b(?:if|unless|until|as|when|whenever|where|whether|which|whom|because|while|event|case|extent|before"
    r"|after|should|that)(?: either| any| for any reason| at any time)?,? $"
)
_REPORTED = re.compile(
    rf"\b{_SAYS}\b[^.;]{{0,40}}?\bthat,? $|\b(?:and|but) that $"
    r"|\bin (?:which|such|that|each|any) (?:event|case),? $"
)
_ITEM_LETTER = re.compile(r"\(\w{1,4}\) $")
_BEFORE_THE_MODAL = re.compile(rf"(?:(?:^|(?<!that) )(?:{ADVERB}|(?:{_SAYS}|accepts?)(?:,| and))){{1,5}}$")
_COORDINATED = re.compile(r"(?:\b(?:and|but|or|nor)|^|;)$")
_MAIN_SUBJECT = re.compile(rf"(?:^|, |\bthat )({SIGN}) (?!')")
_ANOTHER_CLAUSE = re.compile(r"\b(?:if|unless|which|who|shall|will|can)\b|;")
_ASIDE = re.compile(rf"\b(?:which|that|who|as|if|unless)(?: {SIGN}| it)?$|\bwhich (?:the|such) \w+$")


class Subject(NamedTuple):
    side: str
    negated: bool = False
    """Whether the subject itself carries the "not", as "neither party" does."""


def subject(before: str, carried: str | None) -> Subject | None:
    """`carried` is the subject of the last clause, which "and shall" and "it shall" go on with."""
    before = _ITEM_LETTER.sub("", before + " ").rstrip()
    if filler := _BEFORE_THE_MODAL.search(before, max(0, len(before) - 80)):
        before = before[: filler.start()]
    if "that it" in before:
        before = _WITH_ITS_PEOPLE.sub("", before)
    # "Supplier, at its own cost, shall" has the subject of "Supplier shall".
    heads = [before]
    if before.endswith(","):
        heads += [before[: comma.start()].rstrip() for comma in re.finditer(",", before)][::-1][:5]
    for head in heads:
        if found := _named(head) or _pronoun(head, carried):
            lead, party = found
            if _SUBORDINATE.search(lead[-24:]) and not _REPORTED.search(lead[-80:]):
                return None
            return Subject(BOTH, True) if party.side == NEITHER else party
    if carried and _NEITHER_IT_NOR.search(before):
        return Subject(carried, True)
    if not any(map(is_coordinated, heads)):
        return None
    main = None if _ANOTHER_CLAUSE.search(before) else _MAIN_SUBJECT.search(before)
    side = carried or (main[1] if main else None)
    return Subject(side.replace(NEITHER, BOTH)) if side else None


def is_coordinated(before: str) -> bool:
    return bool(_COORDINATED.search(before[-5:]))


def is_aside(before: str) -> bool:
    """Whether the modal stands in a relative clause or a condition."""
    return bool(_ASIDE.search(before[-32:]))


def _named(head: str) -> tuple[str, Subject] | None:
    """The party that ends these words, with the words that lead up to it."""
    for sign in reversed(list(re.finditer(SIGN, head))[-4:]):
        named = _SUBJECT.match(head, sign.start())
        if named is None:
            continue
        lead = _ITEM_LETTER.sub("", head[: sign.start()])
        if not _OBJECT_OF.search(lead[-12:]) or _STILL_SUBJECT.search(lead[-14:]):
            both = named["second"] and named["second"] != named["first"]
            return lead, Subject(BOTH if both else named["first"], bool(_NOBODY.search(lead[-100:])))
    return None


def _pronoun(head: str, carried: str | None) -> tuple[str, Subject] | None:
    pronoun = _PRONOUN.search(head[-14:])
    if pronoun is None:
        return None
    lead = head[: -len(pronoun[0])]
    actors = (
        sign[0]
        for sign in re.finditer(rf"{SIGN}(?! ?')", lead)
        if not _OBJECT_OF.search(lead[: sign.start()][-12:])
    )
    side = carried or next(actors, None)
    return (lead, Subject(side, "neither" in pronoun[0])) if side else None
