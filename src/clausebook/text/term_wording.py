"""What the sentence that gives a term says of its first and last day. It expects folded text."""

import re
from collections.abc import Collection
from datetime import date

from clausebook.text.dates import days_in
from clausebook.text.patterns import lazy

_UNIT = r"(?:years?|months?|weeks?|days?|anniversary)\b\W{0,3}(?:period |term )?"
_INCLUDING = r"(?:\(?(?:and|but) (?:includ|exclud|after)\w*\)?,? )?"
_ANCHOR = lazy(
    rf"{_UNIT}(?:\([^()]{{0,40}}\),? )?(?:from|after|following|of(?! each| the term)|as of|as from) {_INCLUDING}"
    r"(?=(?P<counted>[^,;]{1,60}))"
    r"|(?:commenc(?!ement)\w+|begin\w*|start(?:s|ing)?|runs?|running|effective|effect|force) "
    rf"(?:on|upon|from|when|once|with|at(?! least| all)|as of|after|following) {_INCLUDING}"
    r"(?=(?P<starts>[^,;]{1,60}))"
    r"|[自从](?!动)(?P<chinese>[^,。]{1,30}?)(?:起|开始|后)"
)
_THE_START = lazy(
    r"(?:the (?:date|day) (?:of )?)?(?:the |its |such |that |this |said )?"
    r"(?:(?:agreement |contract |full |mutual |above )?(?:effective|execution|sign)"
    r"|(?:agreement|contract|letter|lease)(?! year)\b|last sign|hereof|first (?:above|written|set)"
    r"|(?:date|day) (?:hereof|and year|first|set (?:forth|out)|above|written|stated|shown|it is signed"
    r"|of (?:this|its|the last|last|execution|sign))|commencement(?: of the term|\W*$)|date\W*(?:$|and\b|\(|unless))"
    r"|.{0,14}(?:生效|签[订署字约]|盖章|订立)"
)
_NOT_A_START = lazy(r"(?:year|month)[ -]to|(?:the )?(?:end|expir|terminat)\w* of (?:each|the (?:then|init))")
_WHAT_FOLLOWS = lazy(r" surviv|;|\bprovided\b|\b(?:automatic\w*|renew\w*|unless)\b|, (?:and )?thereafter")
_UNCOUNTED_FIRST_DAY = lazy(
    rf"anniversary|{_UNIT}(?:from|after|following|thereafter)\b|from \(?but excluding|次日|翌日"
)
_ENDS_THE_DAY_BEFORE = lazy(
    r"(?:from|on) \(?and including|\binclusive\b|(?:to|until) \(?but (?:exclud|not includ)"
    r"|day (?:immediately )?(?:before|preceding|prior to) the"
)
_OTHER_END = lazy(r"(?:earlier|earliest|later|latest|first) (?:to occur|of)\b|whichever|以先|以较[早晚]|先到")


def runs_from(sentence: str, *known: date, named: Collection[str] = ()) -> str | None:
    """What a term runs from, if that is not the effective date, a known day, or a day with such a name."""
    for match in _ANCHOR.finditer(_of_the_first_term(sentence)):
        anchor = re.sub(r'-{2,} ?|"', "", match[match.lastgroup or 0]).strip(" .")
        days = days_in(sentence[max(0, match.start() - 20) : match.end(match.lastgroup or 0) + 8])
        is_known = not days.isdisjoint(known) or any(name in anchor for name in named)
        if not (is_known or _THE_START.match(anchor) or _NOT_A_START.match(anchor)):
            return anchor
    return None


def counts_first_day(sentence: str) -> bool:
    """A term "commencing on" a day includes it; one that runs "from" or "after" a day does not."""
    own = _of_the_first_term(sentence)
    return bool(_ENDS_THE_DAY_BEFORE.search(own)) or not _UNCOUNTED_FIRST_DAY.search(own)


def may_end_otherwise(sentence: str) -> bool:
    return bool(_OTHER_END.search(sentence))


def _of_the_first_term(sentence: str) -> str:
    """A term's sentence may go on to its renewal, or to how long some duties outlast it."""
    length = re.search(_UNIT, sentence)
    rest = length and _WHAT_FOLLOWS.search(sentence, length.start())
    return sentence[: rest.start()] if rest else sentence
