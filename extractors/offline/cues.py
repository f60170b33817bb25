"""Describes each mention of a value by the cues and the words around it. Their weights are learned."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from clausebook.extractors.offline.case import Case
from clausebook.extractors.offline.contract_text import HAS_HAN, ContractText
from clausebook.extractors.offline.subjects import Subject, chinese_subject_of, subject_of, subject_of_label
from clausebook.extractors.offline.word_classes import class_of
from clausebook.facts import Json
from clausebook.text.normalise import HAN, fold
from clausebook.text.numbers import WORDS
from clausebook.text.patterns import lazy

ANY, OFF_TOPIC = "any", "off topic"
IN_A_SHORT_CONTRACT, NO_TOPIC_WORD = "in a short contract", "no word of its topic"
_TOKEN = lazy(rf"[a-z]+|\d[\d,.]*\d|[{HAN}]|\S")
_LABEL = lazy(r"(?:[\n\t|\d]|  |\A)[\W\d]*([A-Za-z][A-Za-z /'’()-]{1,40}?)(?: ?[:：|\t\n]| [–—-] )[\s|]*\Z")
_CELL_BREAK = lazy(r"\t| \| ")
_NAMES_A_COLUMN = lazy(
    r"[a-z ()/]*\b(?:date|start|end|term|period|price|total|value)\b[a-z ()/]*|\w{0,6}(?:日期?|期限)"
)


@dataclass(frozen=True)
class Mention:
    """A value, or the blank or redaction in its place, in the tidied text."""

    start: int
    end: int
    value: Json = None
    other: Json = None
    """A second reading that the text does not rule out."""
    marks: frozenset[str] = frozenset()
    """What is known of it beyond its sentence, such as "preamble". Each mark is a feature."""
    note: str | None = None
    doubt: str | None = None
    """Why it may have been misread, however well it fits its field."""

    def marked(self, marks: Mapping[str, object]) -> "Mention":
        """With those of these marks that hold."""
        return replace(self, marks=self.marks | {mark for mark, holds in marks.items() if holds})


class Context:
    """The folded words around a mention."""

    def __init__(self, contract: ContractText, mention: Mention) -> None:
        first, last = contract.sentence(mention.start, mention.end)
        self._contract, self._start = contract, mention.start
        self.chinese = bool(HAS_HAN.search(contract.low, max(first, mention.start - 90), mention.end))
        self.before = contract.low[max(first, mention.start - 400) : mention.start]
        self._column = _column_heading(contract, mention.start)
        if self._column:
            self.before = f"{self._column}: "
        self.near = self.before[-90:]
        self.words = contract.low[mention.start : mention.end]
        self.after = contract.low[mention.end : min(last, mention.end + 300)]
        self.sentence = self.before + self.words + self.after
        self.heading = contract.low[max(0, first - 50) : min(first + 40, mention.start)]
        self.earlier = contract.low[max(0, first - (80 if contract.chinese else 240)) : first]

    @cached_property
    def features(self) -> list[str]:
        return _words(self)

    @cached_property
    def label(self) -> str:
        """What a form or a table calls the mention, if it stands straight after a label."""
        if self._column:
            return self._column
        if (
            not self.near.endswith((": ", ":", "| ", " - "))
            and self._contract.text[self._start - 1] not in "\t\n"
        ):
            return ""
        start = self._contract.span(self._start, self._start).start
        label = _LABEL.search(self._contract.source[max(0, start - 80) : start])
        return fold(label[1]) if label else ""

    @cached_property
    def subject(self) -> Subject:
        if self.chinese:
            return chinese_subject_of(self.before)
        subject = subject_of_label(self.label) if self.label else subject_of(self.before)
        if subject is Subject.UNKNOWN and self.before.startswith("it "):
            # "It" stands for the subject of the sentence before, unless that is a party.
            earlier = subject_of(self.earlier.rstrip(". \n"))
            return subject if earlier is Subject.PARTY else earlier
        return subject


def _column_heading(contract: ContractText, offset: int) -> str:
    """In a table with its labels across the top, the one above this offset."""
    if contract.text[offset - 1] not in "\t\n" and not contract.text.endswith("| ", 0, offset):
        return ""
    at = contract.span(offset, offset).start
    *earlier, row = contract.source[max(0, at - 300) : at].split("\n")
    headings = _CELL_BREAK.split(next((line for line in reversed(earlier) if line.strip()), ""))
    cells = _CELL_BREAK.split(row + contract.source[at : at + 300].partition("\n")[0])
    if len(headings) < 2 or len(headings) != len(cells) or re.search(r"\d", "".join(headings)):
        return ""
    heading = fold(headings[len(_CELL_BREAK.findall(row))]).strip()
    return heading if _NAMES_A_COLUMN.fullmatch(heading) else ""


@dataclass(frozen=True)
class Cue:
    """A named piece of evidence, for or against. It holds when every part that is given holds."""

    name: str
    before: str = ""
    """Found in the sentence before the mention."""
    just_before: str = ""
    """Ends where the mention starts."""
    just_after: str = ""
    """Starts where the mention ends."""
    after: str = ""
    sentence: str = ""
    heading: str = ""
    """Found around the start of the sentence."""
    earlier: str = ""
    """Found in the sentence or two before this one."""
    words: str = ""
    """Found in the mention itself."""
    label: str = ""
    """Found in the label that stands before it."""
    subject: Subject | None = None
    mark: str = ""
    unless_mark: str = ""

    def holds(self, context: Context, marks: frozenset[str]) -> bool:
        if (self.mark and self.mark not in marks) or self.unless_mark in marks:
            return False
        if self.subject and self.subject is not context.subject:
            return False
        for part, pattern in self._patterns:  # noqa: SIM110 - a generator here costs as much as the search
            if not pattern.search(getattr(context, part)):
                return False
        return True

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        parts = (
            ("words", self.words),
            ("label", self.label),
            ("after", self.just_after and rf"\A(?:{self.just_after})"),
            ("near", self.just_before and rf"(?:{self.just_before})\Z"),
            ("heading", self.heading),
            ("after", self.after),
            ("before", self.before),
            ("sentence", self.sentence),
            ("earlier", self.earlier),
        )
        return [(part, re.compile(pattern)) for part, pattern in parts if pattern]


SUBJECTS = tuple(Cue(f"said of {each}", subject=each) for each in Subject if each is not Subject.UNKNOWN)


@dataclass(frozen=True)
class Ranker:
    """One question, such as "which period is the term?": its candidates, and its cues in each language."""

    name: str
    """What its shipped weights are filed under."""
    mentions: Callable[[Case], Iterable[Mention]]
    topic: str = ""
    """A mention whose sentence and heading lack this is no candidate, except in a short contract or a taught field."""
    english: Sequence[Cue] = ()
    chinese: Sequence[Cue] = ()


@dataclass(frozen=True)
class Candidate:
    mention: Mention
    cues: Sequence[str]
    """The names of the cues and marks that hold."""
    words: Sequence[str]
    """The words next to it ("<2 term of"), near it ("< term") and in its sentence ("~ renew")."""


def candidates(case: Case, ranker: Ranker, off_topic_too: bool = False) -> list[Candidate]:
    contract, topic = case.once(ContractText), re.compile(ranker.topic)
    found, contexts = [], case.once(_contexts)
    for mention in sorted(ranker.mentions(case), key=lambda mention: mention.start):
        if not contract.is_agreed(mention.start):
            continue
        if (place := (mention.start, mention.end)) not in contexts:
            contexts[place] = Context(contract, mention)
        context = contexts[place]
        chinese = context.chinese
        on_topic = topic.search(context.sentence) or topic.search(context.heading)
        in_short_english = contract.is_short and not chinese
        if on_topic or in_short_english:
            held = [
                cue.name
                for cue in (ranker.chinese if chinese else ranker.english)
                if cue.holds(context, mention.marks)
            ]
            if in_short_english:
                held.append(IN_A_SHORT_CONTRACT)
            if not on_topic:
                held.append(NO_TOPIC_WORD)
            names = [ANY, *held, *(f"marked {mark}" for mark in sorted(mention.marks - {"redacted"}))]
            cues = [f"Chinese: {name}" for name in names] if chinese else names
            found.append(Candidate(mention, cues, context.features))
        elif off_topic_too:
            found.append(Candidate(mention, [OFF_TOPIC], context.features))
    return found


def _contexts(case: Case) -> dict[tuple[int, int], Context]:
    """Four rankers weigh each period, and two each date."""
    return {}


def _words(context: Context) -> list[str]:
    chinese = context.chinese
    before = _tokens(context.before[-40 if chinese else -200 :])
    after = _tokens(context.after[: 30 if chinese else 120])
    words = [f"<{n} {' '.join(before[-n:])}" for n in (1, 2, 3)]
    words += [f">{n} {' '.join(after[:n])}" for n in (1, 2, 3)]
    if chinese:  # Most words are two characters long.
        before, after = ([a + b for a, b in pairwise(side)] for side in (before, after))
    words += [f"< {word}" for word in before[-8:]] + [f"> {word}" for word in after[:6]]
    words += [f"~ {word}" for word in before + after if chinese or len(word) > 3]
    return list(dict.fromkeys(words if chinese else [*words, *_classes(context)]))


def _classes(context: Context) -> list[str]:
    """The classes of the words on each side, the nearest first, alone and in pairs."""
    before, after = (
        [*filter(None, map(class_of, _TOKEN.findall(side)))]
        for side in (context.before[-200:], context.after[:120])
    )
    before.reverse()
    last, second_last, *_ = *before, "none", "none"
    following, second_following, *_ = *after, "none", "none"
    return [
        *(f"<1 {last}", f"<2 {second_last} {last}", f">1 {following}", f">2 {following} {second_following}"),
        f"<> {last} {following}",
        *(f"< {each}" for each in before),
        *(f"> {each}" for each in after),
        *(f"~ {first} {second}" for second, first in pairwise(before)),
    ]


def _tokens(text: str) -> list[str]:
    return list(map(_stem, _TOKEN.findall(text)))


@lru_cache(20_000)
def _stem(token: str) -> str:
    return "#" if token[0].isdigit() or re.fullmatch(WORDS, token) else token[:7]
