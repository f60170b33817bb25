"""Finds which terms of a deal a text names. `topics.toml` lists them."""

import re
import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import NamedTuple


def whole_words(pattern: str) -> re.Pattern[str]:
    """Bounded as Latin words are, and free to stand inside unspaced Chinese."""
    edge = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"
    return re.compile(rf"{edge}(?:{pattern}){edge}", re.IGNORECASE)


class Topic(NamedTuple):
    chinese: str
    cue: str
    hint: str = ""
    asked: str = ""
    units: Collection[str] = ()
    usual: str = ""


_TABLE = tomllib.loads(files("clausebook.memory").joinpath("topics.toml").read_text("utf-8"))
TOPICS = {name: Topic(**members) for name, members in _TABLE.items()}


_CUES = {name: whole_words(topic.cue) for name, topic in TOPICS.items()}
_HINTS = {name: whole_words(topic.hint) for name, topic in TOPICS.items() if topic.hint}
_ASKED = {name: whole_words(topic.asked) for name, topic in TOPICS.items() if topic.asked}


def take_topics(text: str, units: Collection[str] | None = None) -> tuple[frozenset[str], str]:
    """The topics that a text names, and the text without their words. With no `units`, any hint counts."""
    found = []
    for name, cue in _CUES.items():
        text, count = cue.subn(" ", text)
        found += [name] * bool(count)
    named = bool(found)
    for name, hint in _HINTS.items():
        if name in found or (not named and _has_a_unit(name, units)):
            rest, count = hint.subn(" ", text)
            found += [name] * bool(count)
            text = text if units is None else rest
    return frozenset(found), text


def suggested_by(question: str, units: Collection[str] | None) -> frozenset[str]:
    loosely = (name for name, words in _ASKED.items() if _has_a_unit(name, units) and words.search(question))
    return take_topics(question, units)[0].union(loosely)


def without_usual(text: str, topics: Collection[str]) -> str:
    """The text without the words that hint at these topics or commonly go with them."""
    for name in sorted(topics):
        for pattern in filter(None, (TOPICS[name].usual, TOPICS[name].hint, TOPICS[name].asked)):
            text = whole_words(pattern).sub(" ", text)
    return text


def _has_a_unit(name: str, units: Collection[str] | None) -> bool:
    return units is None or any(unit in units for unit in TOPICS[name].units)
