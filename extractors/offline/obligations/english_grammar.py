"""The subject, modal and verb of an English sentence, and whether they make a duty."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from clausebook.extractors.offline.obligations.party_references import BOTH, NEITHER, SIGN
from clausebook.text.patterns import lazy

ADVERB = (
    r"(?:hereby|hereto|further|also|each|both|then|thereafter|therefore|expressly|specifically|mutually"
    r"|irrevocably|promptly|immediately|jointly|severally|only|always|solely|fully|likewise|additionally"
    r"|otherwise|still)"
)
_MODAL = lazy(
    r"\b(?:(?P<must>shall|(?<!has or )(?<!have or )will|must|should)"
    r"(?!\s+(?:of|and(?!,?\s+(?:does|do|hereby|shall|will)\b)|or)\b)"
    r"|(?P<has_to>(?:(?:has|have|needs?)(?=\s+to(?::|\s+(?!date)))"
    r"|(?:is|are)(?:\s+expected)?(?=\s+(?:not\s+)?to\s))"
    r"|(?:has|have|is\s+under|are\s+under)\s+(?:an?|the)\s+"
    r"(?:duty|obligation|responsibility)(?=\s+(?:not\s+)?to\s))"
    r"|(?P<has_a_right>has(?=\s+(?:the|any|no)\s+right\s+to))|(?P<indemnifies>indemnifies)"
    r"|(?P<may>(?<!may or )may|can(?=\s*not\s+(?!agree|reach|resolve|be)))"
    r"|(?P<agrees>agrees?|agreed(?=\s+to\s+pay)|undertakes?|covenants?|promises?"
    r"|(?:guarantees|pledges)(?=\s+to\s+[a-z])|commits?(?:\s+itself)?|(?:binds|obligates|obliges)\s+itself)"
    r"|(?P<bound>(?:is|are|am)\s+(?:(?:solely|fully|also|not|strictly|hereby)\s+)?(?:(?:prohibited|forbidden|barred)\s+(?:from|to)"
    r"|in\s+charge\s+of"
    r"|(?:responsible|liable|accountable)\s+for|(?:responsible|committed|bound)\s+to|(?:required|obligated|obliged|permitted|allowed)\s+to)))"
    r"(?=\b|not\b)"
)
_STARTS_A_MODAL = lazy(
    r"shall|will|must|should|may|can|agree|undertake|covenant|promise|guarantees|commit|is\s|are\s|am\s|has\s|have\s|need|indemnifies"
    r"|pledges|binds|obligates|obliges"
)
INFINITIVE = lazy(
    r"(?:(?:and (?:agrees?|undertakes?|covenants?)|with respect to [^,;:]{0,50}?|with \S+"
    r"|from time to time|at all times|first|hereby|also|\w+ly|on behalf of itself"
    r"|during [^,]{0,40}?) )?(?:,[^;:]{0,160}?,|, (?:at|upon) [^,;:]{0,60}?(?<!prior)(?= to ))? ?"
    r"(?:\([ai1]\) )?(?P<not>(?:to )?not |never )?to(?:\b ?|(?=:))"
)
BARE_VERB = (
    r"(?:provide|furnish|deliver|maintain|keep|submit|prepare|obtain|secure|notify|inform|advise|assist"
    r"|cooperate|comply"
    r"|ensure|perform|pay|reimburse|promote|sell|distribute|modify|alter|copy|disclose|transmit|coordinate"
    r"|supervise|establish|develop|conduct|make|take|give|send|attend|participate|procure|arrange|cause"
    r"|deposit|report|return|respond|supply|market|train|meet|permit|allow|abide|refer|promote|design|assure|handle"
    r"|implement|collect|process|record|repair|replace|retain|preserve|purchase|reverse|decompile|sublicense|incur"
    r"|enter|execute|represent|oversee|negotiate|identify|evaluate|consult|forward|observe|devote|employ|carry"
    r"|refrain|engage|solicit|assign|remove|create|manage|operate|install|indemnify|protect|hold|use|review|monitor)\b"
    r"(?!\s+of\b)"
)
BE = lazy(rf"be (?:(?:{ADVERB}|as|at all times|held|and remain|\w+ly) )*+")
_FILLER = lazy(
    rf"(?:(?:{ADVERB}|at all times|in (?:any|all) (?:way|manner|event|cases?|respects)|either"
    r"|and,? (?:hereby )?(?:does|do)|and (?:shall|will)"
    r"|directly or indirectly|for all purposes(?: herein)?)\b ?|,[^,;:]{0,160}, ?|, ?)*+"
)
_NEGATION = lazy(r"(?:not|never|neither|at no time|in no (?:event|way|case)|under no circumstances?)\b ?")
_ABSTAINS = lazy(r"(?:refrain|abstain|be (?:prohibited|precluded|barred|restricted)|make no)\b")
_ANSWERABLE = lazy(
    r"responsible|liable|required|obligated(?! by)|obliged|bound to|under (?:an|the) (?:obligation|duty)"
    r"|available|in charge|present|in (?:touch|contact|(?:\w+ )?compliance)"
)
# Denied, a right to do one of these is a prohibition; "no right to a refund" is not.
_LEAVE = lazy(
    r"(?:be (?:entitled|permitted|allowed)|have (?:the|any|(?P<denied>no)) right) to (?:\w+ly )?"
    r"(?:assign|sell|transfer|sub-?\w+|use|disclose|engage|appoint|delegate|copy|grant|modify|distribute"
    r"|(?!receive|recover|bind|obligate)[^.;]{1,150}? without)\b"
)
_HAS_A_RIGHT = (
    r"have (?![^,;]{0,30}right and (?:the )?(?:responsib|obligation))"
    r"(?:no|the (?:\w+ ){0,4}?(?:right|option|power|authority|opportunity|benefit|ability|discretion)"
    r"|\w+ (?:\w+ )?(?:rights?|option|liability|obligations?|access|authority|claim|interest|opportunity"
    r"|control|remedy|licen[sc]e|meaning|definition)|access|licen[sc]e|been"
    r"|and (?:may|hold|retain)|(?:\w+ ){1,3}control over|\w+ed\b|each \w+ed\b|up to"
    r"|[^,]{0,25}?(?:days?|months?|period)\b)"
)
_OWNS_OR_GAINS = (
    r"own\b|retain (?:[\d*\[]|\w+ percent)"
    r"|retain (?:(?:all|sole|the|its|exclusive|full|any|and own) ){0,5}"
    r"(?:\w+ ){0,3}?(?:rights?|title|ownership)"
    r"|receive\b(?!,| and (?:hold|keep|maintain)| in confidence)|acquire (?:no|any)|enjoy|benefit|earn\b"
    r"|accept the (?:right|appointment|licen)"
)
_STATES_A_FACT = (
    r"remain (?!responsible|liable|in compliance)|continue to (?:own|have|be)|become|suffer|constitute|mean\b"
    r"|include (?:\S+ ?'s|its (?:aff|succ|sub))|need\b(?! to)|fail\b|deem\b|incur (?:no|any) liabilit|bear no|assume no"
)
_BOILERPLATE = (
    r"waive|(?:submit|consent) (?:\w+ )?to the (?:\w+[ -]){0,3}(?:jurisdiction|venue)|amend the"
    r"|(?:deliver|give|send) (?:all|any) notices"
)
_NO_VERB = rf"{SIGN}|(?:the|this|these|such|all|any|an?|its)\b|and acknowledges?|[^a-z]*$"
_NO_DUTY = lazy("|".join((_HAS_A_RIGHT, _OWNS_OR_GAINS, _STATES_A_FACT, _BOILERPLATE, _NO_VERB)))
_GIVES_A_RIGHT = lazy(r"grant(?![^.;]{0,120}?\b(?:options?|shares|access|discount|credit)\b)|consent to\b")
_CANNOT_PROMISE = lazy(
    r"need\b|guarantee|warrant\b|assure|conflict with"
    r"|(?:undertake|assume|bear|accept|take) (?:any |the )?(?:\w+ )?(?:liab|respons)"
)


def modals(words: str) -> Iterator[re.Match[str]]:
    for start in _STARTS_A_MODAL.finditer(words):
        if modal := _MODAL.match(words, start.start()):
            yield modal


def polarity(modal: re.Match[str], after: str, negated: bool) -> tuple[bool, str]:
    """Whether the clause is negative, and its words from the verb on."""
    if modal["has_a_right"]:
        after = f"have {after}"
    if (modal["agrees"] or modal["has_to"]) and (infinitive := INFINITIVE.match(after)):
        negated, after = negated or bool(infinitive["not"]), after[infinitive.end() :]
    after = _without(_FILLER, after)
    if negation := _NEGATION.match(after):
        negated, after = True, _without(_FILLER, after[negation.end() :])
    return negated, after


def force(modal: re.Match[str], after: str, negated: bool) -> bool | None:
    """True for a prohibition, False for a duty, None for a right, a status or a disclaimer."""
    if modal["indemnifies"]:
        return None if negated else False
    if modal["bound"]:
        denied = negated or "not" in modal[0].split()
        if "permitted" in modal[0] or "allowed" in modal[0]:
            return True if denied else None
        return None if denied else any(word in modal[0] for word in ("prohibited", "forbidden", "barred"))
    if modal["agrees"] and not INFINITIVE.match(after):
        return None
    negated, verb = polarity(modal, after, negated)
    if modal["may"] and not negated:
        return False if after.startswith("only ") and not _NO_DUTY.match(verb) else None
    if (leave := _LEAVE.match(verb)) and (negated or leave["denied"]):
        return True
    if (modal["has_to"] and negated and "not" not in after[:4]) or (negated and _CANNOT_PROMISE.match(verb)):
        return None
    if _ABSTAINS.match(verb):
        return None if negated else True
    if after.startswith("only "):
        if _LEAVE.match(verb):
            return False
        if verb.startswith("be liable"):
            return None
    if be := BE.match(verb):
        return False if _ANSWERABLE.match(verb, be.end()) and not negated else None
    if _NO_DUTY.match(verb) or (_GIVES_A_RIGHT.match(verb) and not negated):
        return None
    return negated


def is_negative(verb: str) -> bool:
    return bool(_NEGATION.match(verb) or _ABSTAINS.match(verb))


def _without(opening: re.Pattern[str], words: str) -> str:
    match = opening.match(words)
    return words[match.end() :] if match else words


_PEOPLE = (
    r"(?:affiliates?|representatives?|employees?|personnel|staff|agents?|subsidiaries|subcontractors?"
    r"|officers?|directors?|drivers|successors?|designees?|nominees?|members?|president|managers?|experts?|engineers?"
    r"|technicians?|team|contact person|technical support|group)"
)
_NO_CLAUSE = (
    rf"(?:(?!\b(?:shall|will|may|is|are|has|have|that|which|it|this|such|all|no|if)\b|{SIGN}(?! ?'))[^,;:.])"
)
_PEOPLE_OF = lazy(
    rf"(?:^|[,.;] |that )(?!as )(?:(?:the|all|each|an?|any) )?(?:\w+ ){{0,2}}{_PEOPLE}"
    r" (?:of|for|from|designated by) $"
)
_SUBJECT = lazy(
    rf"(?P<first>{SIGN})(?: hereto| hereunder| to this (?:agreement|contract)| concerned| so affected)?"
    rf"(?:(?P<more>(?:, {SIGN}){{0,4}},? (?:and|or|and/or|nor) {SIGN})"
    rf"|, (?:its|his|her|their) {_PEOPLE}(?:,? (?:and |or )?\w+){{1,6}}"
    rf"| ?(?:'s? )?{_PEOPLE}|,? (?:and|and/or) (?:its|his|her|their)(?: \w+){{1,4}}"
    rf"|,? (?:and|or|and/or|nor|on behalf of|for itself|together with) [^;:]{{0,70}}?{_PEOPLE}"
    rf"|,? (?:and|or|and/or|nor) {_NO_CLAUSE}{{1,60}}|, (?:its|his|her|their) {_NO_CLAUSE}{{1,40}}"
    rf"| (?:at (?:its|his|her|their|no)|as(?! (?:the|it|of|to|set|provided|soon)\b)|on behalf of) {_NO_CLAUSE}{{1,70}}"
    r"| (?:receiving|affected|seeking|claiming|required|desiring|wishing|that|which|who|whose|in receipt|in charge"
    r"|obligated|unable|under|subject to|prevented|providing|requesting|making|responsible|specified|alleging|asserting"
    r"|experiencing|encountering|intending|invoking|initiating|causing|suffering|so \w+)\b[^,;:]{0,130}| \d{1,3})?$"
)
_SIGN = lazy(SIGN)
_FIRST_OF_SEVERAL = lazy(rf"(?:^|(?:neither|each of|that|[.,;]) ){SIGN}, $")
_WITH_ITS_PEOPLE = lazy(rf"(?<=\bthat it),? (?:and|or) (?:\w+ of )?its {_PEOPLE}\b[^.;:]{{0,90}}$")
_PRONOUN = lazy(r"\b(?:it|he|she|they|he/she|s/he|each|that neither)$")
_NEITHER_IT_NOR = lazy(r"\bneither (?:it|he|she|they) nor [^;]{0,80}$")
_NOBODY = lazy(r"\b(?:(?:none of|no) |neither (?:(?!\b(?:shall|will|may|must)\b)[^;:]){0,90})$")
_OBJECT_OF = lazy(
    r"\b(?:of|to|by|from|with|for|on|upon|against|between|under|than|at|in|into|and|or|nor|by either) $"
)
_STILL_SUBJECT = lazy(rf"(?:\b(?:each|both|neither|none|either) of|[,;] or|^or|(?<!{SIGN} )\b(?:and|nor)) $")
_ENDS_A_CLAUSE = lazy(rf"\b(?:shall|will|may|must)\b[^;]*\b(?:to|of|by|from|with|upon) {SIGN},? and $")
"""In "notice shall go to Buyer and Seller shall reply", only the seller replies."""
_SAYS = (
    r"(?:agrees?|agreed|acknowledges?|covenants?|undertakes?|understands?|understood|warrants?|confirms?"
    r"|recogni[sz]es?|assures?|represents?|provided|however|further|except|guarantees?|promises?)"
)
_SUBORDINATE = lazy(
    r"\b(?:if|unless|until|as|when|whenever|where|whether|which|whom|because|while|event|case|extent|before"
    r"|after|should|that)(?: either| any| for any reason| at any time)?,? $"
)
_REPORTED = lazy(
    rf"\b{_SAYS}\b[^.;]{{0,40}}?\bthat,? $|\b(?:and|but) that $"
    r"|\b(?:requirement|required|understanding|agreed) that,? $"
    r"|\bin (?:which|such|that|each|any|this|such an?|either|no) (?:event|case),? $"
    r"|\b(?:event|case|extent|before|after), $|, where(?:upon|by)? $"
)
_ITEM_LETTER = lazy(r"\(\w{1,4}\) $")
_BEFORE_THE_MODAL = lazy(
    rf"(?:(?:^|(?<!that) )(?:{ADVERB}"
    rf"|(?:{_SAYS}|accepts?|indemnifies|grants|assigns|shall|will)(?:,| and|, and))){{1,5}}$"
)
_COORDINATED = lazy(r"(?:\b(?:and|but|or|nor)|^|;)$")
_MAIN_SUBJECT = lazy(rf"(?:^|, |\bthat )({SIGN}) (?!')")
SAYS_FIRST = lazy(rf"\W*({SIGN}) (?:{ADVERB} )*{_SAYS}\b")
_ANOTHER_CLAUSE = lazy(r"\b(?:if|unless|which|who|shall|will|can)\b|;")
_ASIDE = lazy(
    rf"\b(?:which|that|who|as|if|unless)(?: {SIGN}| it)?$"
    rf"|\b(?:which|where|when) (?:the|such)(?: \w+){{1,2}}$|\bin which(?! (?:event|case))(?: \w+){{1,2}}$"
)


class Subject(NamedTuple):
    side: str
    negated: bool = False
    """Whether the subject itself carries the "not", as "neither party" does."""


def subject(before: str, carried: str | None) -> Subject | None:
    """`carried` is the subject of the last clause, which "and shall" and "it shall" go on with."""
    if before.endswith(")"):
        before = _ITEM_LETTER.sub("", before + " ").rstrip()
    is_named = _SIGN.match(before, len(before) - 1)
    if not is_named and (filler := _BEFORE_THE_MODAL.search(before, max(0, len(before) - 80))):
        before = before[: filler.start()]
    before = before.rstrip()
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


@lru_cache(maxsize=4)
def is_aside(before: str) -> bool:
    """Whether the modal stands in a relative clause or a condition."""
    return bool(_ASIDE.search(before[-48:]))


def _named(head: str) -> tuple[str, Subject] | None:
    """The party that ends these words, with the words that lead up to it."""
    for sign in reversed(list(_SIGN.finditer(head))[-6:]):
        named = _SUBJECT.match(head, sign.start())
        if named is None:
            continue
        lead = _ITEM_LETTER.sub("", head[: sign.start()])
        if named["more"] and _FIRST_OF_SEVERAL.search(lead[-16:]):
            continue
        is_subject = not _OBJECT_OF.search(lead[-12:]) or _STILL_SUBJECT.search(lead[-14:])
        if is_subject or _PEOPLE_OF.search(lead[-70:]) or _ENDS_A_CLAUSE.search(lead[-240:]):
            side = "".join(dict.fromkeys(named["first"] + "".join(re.findall(SIGN, named["more"] or ""))))
            return lead, Subject(side, bool(_NOBODY.search(lead[-100:])))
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
