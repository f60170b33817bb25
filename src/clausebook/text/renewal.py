"""The wording by which a contract renews automatically, in English and Chinese."""

import re

_GOES_ON = r"(?:renew|exten[ds]|continu|roll)"
_EVERGREEN = (
    # A company may be called Evergreen.
    r"evergreen\W{1,2}(?:basis|term|period|renewal|clause|provision|contract|agreement)"
    r"|\b(?:is|be|becomes?|remains?) \W?evergreen\W?(?:[,.;:]|$| (?:and|for|with|unless|until|thereafter)\b)"
)
_UNLESS_STOPPED = (
    r"(?:shall|will) (?:\S+ ){0,3}?(?:renew|extend|continu)\w* (?:(?!may (?:be )?(?:renew|extend)).){0,160}?"
    r"(?:(?:successive|additional|further|consecutive) .{0,50}?(?:terms?|periods?|years?)"
    r"|(?:year|month)[ -]to[ -](?:year|month)).{0,120}?(?:unless|until)"
    r"|unless .{0,250}?(?:shall|will) (?:be )?(?:renew|extend)(?:ed)? for"
    r"|renews for .{0,120}?unless"
)
_CHINESE = (
    r"自\s?动\s?(?:续|顺\s?延|延|展期)|视为.{0,6}续[约签期租]|(?:异议|未.{0,20}通知).{0,30}(?:顺延|续期|续展)"
)
_RENEWS = re.compile(
    rf"automatic(?:ally)?,? (?:\S+ ){{0,4}}?{_GOES_ON}|\bauto[ -]?(?:renew|exten[ds])"
    rf"|(?:renew|extend|continu|\broll)\w*,? (?:\S+ ){{0,4}}?automatically|renewals? (?:is|are|\w+ be) automatic"
    rf"|{_EVERGREEN}|{_UNLESS_STOPPED}|{_CHINESE}"
)
_ENDS = re.compile(
    r"automatically (?:be )?(?:terminat|expir|laps|end\b)\w*|(?:terminat|expir|laps|\bend)\w* automatically"
    r"|automatic (?:terminat|expir)\w+"
)
_DENIED_BEFORE = re.compile(r"(?:\b(?:not|no|never|nor)\b(?: \S+){0,3} |不[会得再予能]?\s?)$")
_DENIED_WITHIN = re.compile(r"(?:shall|will) not\b")


def automatic_renewal_in(sentence: str) -> re.Match[str] | None:
    """The words that say so in a lower-case, single-spaced sentence, unless it denies them."""
    # In "terminates automatically unless renewed", it is the end that is automatic.
    match = _RENEWS.search(_ENDS.sub(lambda ends: "-" * len(ends[0]), sentence))
    if not match or _DENIED_WITHIN.match(match[0]) or _DENIED_BEFORE.search(sentence[: match.start()][-60:]):
        return None
    return match
