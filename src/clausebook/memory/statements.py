"""Reads a note as a statement: whom it is about, on what topic, and the value that it gives."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from clausebook.memory.names import names_in, party_of
from clausebook.memory.topics import take_topics, whole_words, without_usual
from clausebook.memory.units import VALUE, period_of, without_values
from clausebook.memory.words import HAN, fold, terms

_OLD_VALUE = re.compile(
    r"\b(?:(?:up|down) from [^,;]{1,30}|from [^,;]{0,8}\d[^,;]{0,20}?(?= to ))|(?<=\w), not [^,;]{1,30}"
    r"|[由从][^,;]{1,12}?(?=改|调整|变更|延长|缩短|提高|降)",
    re.IGNORECASE,
)
_ASIDE = whole_words(
    r"(?:because|since|following|as (?:agreed|of|per)|according to|per (?:the|our|their)|due to|instead of"
    r"|rather than|previously|formerly|(?<=\()was|effective (?!date)|starting|根据|因为|由于|原为|此前"
    r"|after (?:the |a |our )?(?:re)?(?:negotiation|amendment|review|call)s?)[^,;)]{0,60}(?=[,;).。]|$)"
    r"|(?:of|from|after) (?:the )?(?:invoice(?: date)?|receipt)|(?:of|from|after) (?:an|the) order|下单后"
    r"|经[^,;]{0,8}(?:协商|谈判|确认)后?|[自从][^,;]{1,12}起"
)
_CHANGE = whole_words(
    r"now|no longer|any ?more|new|updated?|correction|chang(?:e|es|ed)|mov(?:es|ed)|switch(?:es|ed)|revised"
    r"|(?:in|de)creased|raised|lowered|reduced|cut|extended|shortened|renegotiated|amended|became"
    r"|(?:went|gone) (?:up|down)|(?:rose|risen|fell|fallen|dropped|down)(?= to)|(?:takes|took|taken) over"
    r"|from now on|going forward|these days|现[为是]|[上下]?[增减涨升缩提][至到]|现在|目前|今后|最?新的|更新|更正|不再"
    r"|现?已?经?(?:更?改|调整?|变更?|换|延长|缩短|放宽|收紧|提[高升]|降低?|[上下]调|增加|减少)了?[为成至到用]"
)
_ADDITION = whole_words(r"also|another|other|second|additional|backup|另外?|还有|也|备用")
_LIMIT = whole_words(r"(?:no|not) (?:more|less|later) than|not exceed|不得?(?:超过|少于|低于)")
_NEGATION = whole_words(r"not|no|never|cannot|\w{1,8}n't|没有?|(?<=..)[不无]|^不[要得]")
_PAST = whole_words(r"was|were|had|paid|sent|took|(?<!is )(?<!are )(?<!be )[a-z]{3,20}ed|了|曾")
_MOVED_TO = re.compile(r"(?<!is )(?<!are )(?<!be )\b[a-z]{2,20}ed (?:its|their|our|the) [^,;]{1,60} to \W?\d")
_HAPPENED = re.compile(
    r"(?:^|[A-Z]\w* )(?:[A-Za-z][a-z]{1,20}ed|[Pp]aid|[Ss]ent|[Mm]et|took|gave|wrote|said|told)\b|\b(?:was|were)\b"
    r"|[了曾]|正在"
)
_NO_REPORT = whole_words("agreed|limited")
_LINK = re.compile(
    rf"\b(?:is|are|be|by|under|to)\b|[:=]|(?<=..)(?<![因作认])[是为]|(?<=[{HAN}a-z]{{2}})(?<![接享])(?=适用|受|以.+为准|由)"
)
_SHOULD = "(?<![响供适对])应(?![急用])"
"""应 is "should", unless it is half of a word such as 响应 or 供应."""
_FILLER = whole_words(
    r"heads[ -]up|note|fyi"
    r"|reminder|remember|please|must|should|within|up|only|currently|still|always|usually|agreed|set"
    r"|gets?|gives?|offers?|grants?|receives?|requires?|needs?|takes?|uses?|lasts?|runs?|stands|applies|under"
    r"|entitled|subject|written|prior|allows?|charges?|comes?|contracts?|agreements?|msa|deals?|inc|ltd|llc|corp|gmbh|plc|co|limited"
    r"|书面|为限|备注|注意|提醒|我们|我方|(?:股份)?(?:有限)?公司|集团|合同|协议|要求|需要|必须|应当|约定|给予|提供|享受|以内|之内|使用|采用"
    rf"|(?<=..)(?:{_SHOULD}|[的是为在于内需须按有以了给把将可])|^[与和对给向]"
)
_GENERIC = whole_words(
    r"is|are|to|for|the|of|at|has|have|an?|in|within|up|must|may|period|time"
    rf"|[期时]限|时[间长]|{_SHOULD}|[的为是在内须需了]|[.。:：-]"
)
_PAUSE = re.compile(r"[,;](?!\d)|\. |。")
_CONDITION = re.compile(
    r"^\W*(?:for|on|in|with|from|until)\b|\b(?:only|except|unless|if|but|when|where|provided|subject|pending|not"
    r"|may|might|proposed|draft)\b|[仅只除但如若限待未不]|适用|针对|可能",
    re.IGNORECASE,
)
_UNITS = frozenset(["time", "money", "name"])
_LONGEST = 600


@dataclass(frozen=True, slots=True)
class Statement:
    party: str
    """Folded, and empty if it names none."""
    topics: frozenset[str]
    values: tuple[tuple[str, str], ...]
    """Each with its unit: time, money, name and so on."""
    rest: frozenset[str]
    """The other terms, which may narrow what it is about: "for hardware"."""
    negated: bool
    changed: bool
    """It says that something has changed."""
    added: bool
    """It says that it comes on top of something else."""
    past: bool
    reported: bool
    """Its verb is in the past, as in "Acme's uptime was 97%"."""
    event: bool
    """It tells of something that happened, such as one late payment, and not of how things stand."""

    @property
    def units(self) -> frozenset[str]:
        return frozenset(unit for unit, _ in self.values)


@lru_cache(maxsize=4096)
def statement(note: str) -> Statement:
    text = unicodedata.normalize("NFKC", note).replace("’", "'")
    text, overflow = text[:1].upper() + text[1:_LONGEST], text[_LONGEST:]
    text, replaced = _OLD_VALUE.subn(" ", text)
    text = _LIMIT.sub(" ", _ASIDE.sub(" ", _without_afterthought(text)))
    changed, negated = bool(replaced or _CHANGE.search(text)), bool(_NEGATION.search(text))
    values = [(str(m.lastgroup), fold(m[0])) for m in VALUE.finditer(text) if m.lastgroup != "label"]
    # In "3% a year", the frequency only says how the figure is counted.
    figures = [value for value in values if value[0] != "frequency"]
    bases = [f"per {period_of(value)}" for unit, value in values if figures and unit == "frequency"]
    values = figures or values
    changed = changed or bool(_MOVED_TO.search(text))
    text = _NEGATION.sub("", _CHANGE.sub(_without_change, text)).lstrip(" ,:")
    link = None if values else _LINK.search(text)
    said, value = (text[: link.start()], text[link.start() :]) if link else (text, "")
    party = party_of(text, _without_cues(text, _UNITS), said)
    units = frozenset([unit for unit, _ in values] or ["name"])
    topics, _ = take_topics(text, units)
    left = _without_cues(text, units, topics)
    left = re.sub(re.escape(party), " ", left, count=1) if party else left
    if not values:
        names = [name for name in names_in(left) if link or topics]
        names = names or re.findall(f"[{HAN}]{{2,}}", _without_cues(f"  {value}", units, topics))[:1]
        for name in names:
            left = left.replace(name, " ")
        values = [("name", fold(name)) for name in names]
    bases = [base for base in bases if without_usual(base, topics) == base]
    rest = {*terms(left + overflow), *bases, *(["we"] if re.search(r"\b[Ww]e (?:pay|owe)", text) else [])}
    added, past = bool(_ADDITION.search(text)), bool(_PAST.search(text))
    # "Acme negotiated net 60" names a term and its value, and so may be how things stand.
    sets_a_term = changed or (values and take_topics(text, frozenset())[0])
    event = bool(rest and not sets_a_term and _HAPPENED.search(text))
    reported = bool(_HAPPENED.search(_NO_REPORT.sub("", text.replace(party, "P") if party else text)))
    return Statement(
        fold(party), topics, tuple(values), frozenset(rest), negated, changed, added, past, reported, event
    )


def matter_of(note: str) -> str:
    """A note's words for what it is about, without those that any note with a value might have."""
    return " ".join(_GENERIC.sub(" ", _CHANGE.sub(" ", without_values(note))).split())


def without_filler(text: str) -> str:
    return _FILLER.sub(" ", text)


def _without_afterthought(text: str) -> str:
    """In "Acme pays net 60; ask Jane for the form", what follows the term does not narrow it."""
    for pause in _PAUSE.finditer(text):
        before, after = text[: pause.start()], text[pause.end() :]
        if VALUE.search(before) and take_topics(before)[0]:
            narrows = _CONDITION.search(after) or VALUE.search(after) or take_topics(after)[0]
            # Whom a note is about may come last: "Net 60, Acme".
            return text if narrows or not party_of(before, _without_cues(before, _UNITS), before) else before
    return text


def _without_change(cue: re.Match[str]) -> str:
    if cue[0] == "New" and cue.start():
        return cue[0]  # New York
    # The Chinese words for a change end in the verb that leads to the new value.
    return " : " if cue[0][-1] in "为是成至到用" else ""


def _without_cues(text: str, units: frozenset[str], topics: Collection[str] = ()) -> str:
    # Marks keep the places of the values, so that "net" is still seen to lead to one.
    text = VALUE.sub(lambda match: match[0] if match.lastgroup == "label" else "0\0", text)
    _, text = take_topics(text, units)
    return without_filler(without_usual(text, topics).replace("0\0", " "))
