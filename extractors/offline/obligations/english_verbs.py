"""What an English modal and its verb amount to: a duty, a prohibition, or neither."""

import re
from collections.abc import Iterator

ADVERB = (
    r"(?:hereby|hereto|further|also|each|both|then|thereafter|therefore|expressly|specifically|mutually"
    r"|irrevocably|promptly|immediately|jointly|severally|only|always|solely|fully|likewise|additionally"
    r"|otherwise|still)"
)
_MODAL = re.compile(
    r"\b(?:(?P<must>shall|(?<!has or )(?<!have or )will|must|should)(?!\s+(?:of|and|or)\b)"
    r"|(?P<may>(?<!may or )may|can(?=\s*not\s+(?!agree|reach|resolve|be)))"
    r"|(?P<agrees>agrees?|agreed(?=\s+to\s+pay)|undertakes?|covenants?|promises?|commits?)"
    r"|(?P<bound>(?:is|are|am)\s+(?:(?:solely|fully|also|not|strictly|hereby)\s+)?(?:prohibited\s+from"
    r"|(?:responsible|liable)\s+for|(?:required|obligated|obliged|permitted|allowed)\s+to)))"
    r"(?=\b|not\b)"
)
_STARTS_A_MODAL = re.compile(
    r"shall|will|must|should|may|can|agree|undertake|covenant|promise|commit|is\s|are\s|am\s"
)
INFINITIVE = re.compile(
    r"(?:(?:and (?:agrees?|undertakes?|covenants?)|with \S+|from time to time|at all times|first|hereby|also"
    r"|during [^,]{0,40}?) )?(?:,[^;:]{0,160}?,|, (?:at|upon) [^,;:]{0,60}?(?<!prior)(?= to ))? ?"
    r"(?:\([ai1]\) )?(?P<not>not |never )?to(?:\b ?|(?=:))"
)
BE = re.compile(rf"be (?:(?:{ADVERB}|as|at all times|held|and remain|\w+ly) )*+")

_FILLER = re.compile(
    rf"(?:(?:{ADVERB}|at all times|in (?:any|all) (?:way|manner|event|cases?|respects)|either|and (?:does|do)"
    r"|directly or indirectly|for all purposes(?: herein)?)\b ?|,[^,;:]{0,160}, ?|, ?)*+"
)
_NEGATION = re.compile(
    r"(?:not|never|neither|at no time|in no (?:event|way|case)|under no circumstances?)\b ?"
)
_ABSTAINS = re.compile(r"(?:refrain|abstain|be (?:prohibited|precluded|barred|restricted)|make no)\b")
_ANSWERABLE = re.compile(
    r"responsible|liable|required|obligated(?! by)|obliged|bound to|under (?:an|the) (?:obligation|duty)"
    r"|available|in touch|in charge"
)
# Denied, a right to do one of these is a prohibition; "no right to a refund" is not.
_LEAVE = re.compile(
    r"(?:be (?:entitled|permitted|allowed)|have (?:the|any|(?P<denied>no)) right) to (?:\w+ly )?"
    r"(?:assign|sell|transfer|sub-?\w+|use|disclose|engage|appoint|delegate|copy|grant|modify|distribute"
    r"|(?!receive|recover|bind|obligate)[^.;]{1,150}? without)\b"
)

_HAS_A_RIGHT = (
    r"have (?:no|the (?:\w+ ){0,4}?(?:right|option|power|authority|opportunity|benefit|ability|discretion)"
    r"|\w+ (?:\w+ )?(?:rights?|option|liability|obligations?|access|authority|claim|interest|opportunity"
    r"|responsibility|control|remedy)|access|been|\w+ed\b|[^,]{0,25}?(?:days?|months?|period)\b)"
)
_OWNS_OR_GAINS = (
    r"own\b|retain (?:(?:all|sole|the|its|exclusive|full|any|and own) ){0,5}(?:rights?|title|ownership)"
    r"|receive\b(?!,| and (?:hold|keep|maintain)| in confidence)|acquire (?:no|any)|enjoy|benefit|earn\b"
    r"|accept the (?:right|appointment|licen)"
)
_STATES_A_FACT = (
    r"remain (?!responsible|liable|in compliance)|continue to (?:own|have|be)|become|suffer|constitute|mean\b"
    r"|include (?:\S+ ?'s|its (?:aff|succ|sub))|need\b|fail\b|deem\b|incur (?:no|any) liabilit|bear no|assume no"
)
_BOILERPLATE = (
    r"waive|(?:submit|consent) (?:\w+ )?to the (?:\w+[ -]){0,3}(?:jurisdiction|venue)|amend the"
    r"|have (?:one|two) cop|(?:deliver|give|send) (?:all|any) notices"
)
_NO_VERB = r"(?:the|this|these|such|all|any|an?|its)\b|and acknowledges?|[^a-z]*$"
_NO_DUTY = re.compile("|".join((_HAS_A_RIGHT, _OWNS_OR_GAINS, _STATES_A_FACT, _BOILERPLATE, _NO_VERB)))
_GIVES_A_RIGHT = re.compile(r"grant|consent to\b")


def modals(words: str) -> Iterator[re.Match[str]]:
    for start in _STARTS_A_MODAL.finditer(words):
        if modal := _MODAL.match(words, start.start()):
            yield modal


def polarity(modal: re.Match[str], after: str, negated: bool) -> tuple[bool, str]:
    """Whether the clause is negative, and its words from the verb on."""
    if modal["agrees"] and (infinitive := INFINITIVE.match(after)):
        negated, after = negated or bool(infinitive["not"]), after[infinitive.end() :]
    after = _without(_FILLER, after)
    if negation := _NEGATION.match(after):
        negated, after = True, _without(_FILLER, after[negation.end() :])
    return negated, after


def force(modal: re.Match[str], after: str, negated: bool) -> bool | None:
    """True for a prohibition, False for a duty, None for a right, a status or a disclaimer."""
    if modal["bound"]:
        denied = negated or "not" in modal[0].split()
        if "permitted" in modal[0] or "allowed" in modal[0]:
            return True if denied else None
        return None if denied else "prohibited" in modal[0]
    if modal["agrees"] and not INFINITIVE.match(after):
        return None
    negated, verb = polarity(modal, after, negated)
    if modal["may"] and not negated:
        return False if after.startswith("only ") and not _NO_DUTY.match(verb) else None
    if (leave := _LEAVE.match(verb)) and (negated or leave["denied"]):
        return True
    if _ABSTAINS.match(verb):
        return None if negated else True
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
