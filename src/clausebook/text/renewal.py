"""The wording by which a contract renews automatically, in English and Chinese."""

import re

from clausebook.text.numbers import numbers
from clausebook.text.patterns import lazy

_GOES_ON = r"(?:renew|exten[ds]|continu|roll|prolong)"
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
    r"|(?:renews|rolls over|(?:be|is) (?:renewed|extended|prolonged)(?<!may be renewed)(?<!may be extended)) "
    r"(?:for|by) .{0,120}?unless(?! (?:otherwise|earlier|sooner))|(?:renews|continues) for successive"
    r"|renews? itself|deemed (?:to (?:be|have been) )?(?:renewed|extended)"
    r"|(?:absent|failing) .{0,120}?(?:renews|extends)"
    r"|tacit\w* (?:renew|extend|prolong)|(?:renew|extend|prolong)\w* tacit"
)
_CHINESE = (
    r"自\s?动\s?(?:续|顺\s?延|延|展期)|视为.{0,6}续[约签期租]|(?:异议|未.{0,20}通知).{0,30}(?:顺延|续期|续展)"
)
_RENEWS = lazy(
    rf"automatic(?:ally)?,? (?:\S+ ){{0,4}}?{_GOES_ON}|\bauto[ -]?(?:renew|exten[ds])"
    rf"|(?:renew|extend|continu|\broll)\w*,? (?:\S+ ){{0,4}}?automatically|renewals? (?:is|are|\w+ be) automatic"
    rf"|{_EVERGREEN}|{_UNLESS_STOPPED}|{_CHINESE}"
)
_ENDS = lazy(
    r"automatically (?:be )?(?:terminat|expir|laps|end\b)\w*|(?:terminat|expir|laps|\bend)\w* automatically"
    r"|automatic (?:terminat|expir)\w+"
)
_DENIED_BEFORE = lazy(r"(?:\b(?:not|no|never|nor)\b(?: \S+){0,3} |\bwithout (?:any )?|不[会得再予能]?\s?)$")
_DENIED_WITHIN = lazy(r"(?:shall|will) not\b")
_RULED_OUT = r" (?:(?:is|shall be) (?:\w+ )?(?:excluded|prohibited|not permitted)|(?:does|shall) not apply)"
_DENIED_AFTER = lazy(rf"\w*(?:[ :|?]+(?:no|none|n/a|not applicable)\b(?! later| less| more)|{_RULED_OUT})")
_DENIAL = lazy(
    r"not (?:be )?(?:automatically (?:be )?(?:renew|extend)|auto-?renew|(?:renew|extend)\w* automatically)"
    r"|(?:not|n't) (?:be )?(?:renew(?:ed)?\b(?! (?:unless|if|for|more|after|beyond))|roll over|auto-?renew)"
    rf"|(?:tacit|automatic) (?:renewal|extension){_RULED_OUT}|^renewal[ :|\t]+none"
    r"|without (?:any )?(?:tacit|automatic) (?:renewal|extension)"
    r"|no (?:automatic|tacit|auto|deemed)[ -]renewal|auto(?:matic)?[ -]?renew\w*[ :"
    r"|?]+(?:no|none)\b|不[会再予]?自动(?:续|顺延|延)"
)

_CONDITIONS = lazy(
    r"\b(?:same|like|identical|these|those|existing|such|on the|upon the|to the|under the) terms\b"
    r"|\bterms (?:and|of|hereof|herein)\b|\beach (?:party|of the parties)"
)
_EACH_TIME = lazy(
    r"\b(?:each|every|any|then[ -]current) (?:[\w-]+ ){0,3}?(?:term|period|renewal|extension|anniversary|year)"
    r"|(year|month)[ -]to[ -]\1|at a time|and so on|类推|每[次年]|逐年|不限"
)
_AGAIN = lazy(
    rf"{_EACH_TIME.pattern}|successive|consecutive|subsequent|\beach\b|annual|yearly|monthly|thereafter for"
    r"|\b(?:terms|periods|renewals|extensions|increments)\b"
)
_CAPPED = lazy(
    r"up to|maximum|(?:not?|never) (?:\w+ ){0,4}(?:exceed|beyond)|total term|不得?超过|最[多长]|至多"
)
_COUNT = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|\d\d?)"
_MORE = r"(?:additional|further|successive|consecutive|subsequent|more|renewal|extension|option)"
_LENGTH = r"[\w-]+(?: \(\d+\))?[ -]{1,2}(?:year|month)s?"
_COUNTED = lazy(
    rf"\b(once|twice)\b(?! (?:a|an|each|every|per|the|it|this)\b)|\b({_COUNT})(?: \(\d+\))? (?:more )?times?\b"
    # "Two additional years" is one renewal of two years, unlike "two additional one-year terms".
    rf"|\b({_COUNT})(?: \(\d+\))?,? (?:(?:{_MORE},? )+(?:{_LENGTH} )?|{_LENGTH} (?:{_MORE} )*)"
    r"(?:terms?|periods?|renewals?|extensions?)\b"
    rf"|\b({_COUNT})(?: \(\d+\))? (?:{_MORE} )*(?:renewals|extensions|options)\b"
    r"|(?:续|延|展期|最多|至多|次数)[^,;。]{0,10}?(?<![每第])([一二两三四五六七八九十]|\d\d?)次"
)
_TIMES = {"once": 1, "twice": 2}
_ONE_MORE = lazy(
    rf"\b(?:for|by) (?:an? (?:single|second|{_MORE})|another|{_COUNT}(?: \(\d+\))? {_MORE} (?:year|month))"
)


def automatic_renewal_in(sentence: str) -> re.Match[str] | None:
    """The words that say so in a lower-case, single-spaced sentence, unless it denies them."""
    # In "terminates automatically unless renewed", it is the end that is automatic.
    match = _RENEWS.search(_ENDS.sub(lambda ends: "-" * len(ends[0]), sentence))
    if not match or _DENIED_WITHIN.match(match[0]) or _DENIED_BEFORE.search(sentence[: match.start()][-60:]):
        return None
    return None if _DENIED_AFTER.match(sentence, match.end()) else match


def denies_automatic_renewal(sentence: str) -> re.Match[str] | None:
    return _DENIAL.search(sentence)


def renews_without_limit(sentence: str) -> bool:
    """Whether a sentence on renewal allows it again and again."""
    return bool(_AGAIN.search(_CONDITIONS.sub("", sentence))) and not (
        _CAPPED.search(sentence) or renewal_limit(sentence)
    )


def renewal_limit(sentence: str) -> int | None:
    """How many renewals a sentence on renewal allows, if it says."""
    sentence = _CONDITIONS.sub("", sentence)
    for match in _COUNTED.finditer(sentence):
        count = next(group for group in match.groups() if group)
        stated = _TIMES.get(count) or next((int(number.value) for number in numbers(count)), 0)
        if stated > 1 or (stated and not _EACH_TIME.search(sentence)):
            return stated
    return 1 if _ONE_MORE.search(sentence) and not _AGAIN.search(sentence) else None
