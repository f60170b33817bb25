"""Reads a playbook file, and refuses a mistake in it by file and line."""

import codecs
import json
import math
import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NoReturn

from clausebook.errors import UsageError
from clausebook.extractors.playbook.aspects import ASPECTS
from clausebook.extractors.playbook.conditions import AGAINST, TESTS, Condition
from clausebook.extractors.playbook.rules import (
    KIND,
    PLACEHOLDER,
    SEVERITIES,
    SIDES,
    BySide,
    Playbook,
    Rule,
    suggest,
)
from clausebook.facts import Json
from clausebook.text.comparisons import LISTINGS, measure

_RULE_KEYS = ("id", "severity", "reason", "when", "kinds", "except_kinds")
_HEADER = re.compile(r"\s*\[\[\s*rule\s*\]\]")
_COMPUTED = ("risks", "risk_level")


@dataclass(frozen=True)
class _Place:
    """The lines of one rule. tomllib keeps no positions, so a mistake is found again by its words."""

    file: str
    first: int
    lines: Sequence[str]

    def of(self, *words: object) -> str:
        for word in words:
            pattern = re.compile(rf"(?<!\w){re.escape(str(word))}(?!\w)", re.IGNORECASE)
            for number, line in enumerate(self.lines, self.first):
                if pattern.search(line) and not re.match(r"\s*(?:#|(?:id|reason)\s*=)", line):
                    return f"{self.file}, line {number}"
        return f"{self.file}, line {self.first}"

    def refuse(self, problem: str, *words: object) -> NoReturn:
        raise UsageError(f"{self.of(*words)}: {problem}")

    def choose(self, what: str, word: object, choices: Collection[str]) -> str:
        if (chosen := str(word).strip().lower()) not in choices:
            self.refuse(f"{word!r} is not {what}. {suggest(word, choices)}", word)
        return chosen

    def only(self, keys: Collection[str], allowed: Collection[str]) -> None:
        for key in keys:
            if key not in allowed:
                self.refuse(f"{key!r} is not a known key here. {suggest(key, allowed)}", key)


def load_playbook(path: Path | None) -> Playbook:
    """The playbook in a file, or the default one."""
    if path is None:
        return _parse("playbook.toml", _built_in("playbook.toml"))
    try:
        data = path.read_bytes()
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return _parse(str(path), data.decode("utf-16" if wide else "utf-8-sig"))
    except OSError as error:
        raise UsageError(f"The playbook {path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UsageError(f"{path}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None


def _parse(file: str, text: str) -> Playbook:
    lines = re.split(r"\r\n?|\n", text)
    whole = _Place(file, 1, lines)
    try:
        content = tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        _refuse_syntax(whole, error)
    whole.only(content, ["rule"])
    tables = content.get("rule")
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        whole.refuse("there are no rules. Start each one with a line that says [[rule]].", "rule")
    starts = [index for index, line in enumerate(lines) if _HEADER.match(line)]
    places = [_Place(file, a + 1, lines[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=False)]
    if len(places) != len(tables):
        places = [whole] * len(tables)
    rules: dict[str, Rule] = {}
    for table, place in zip(tables, places, strict=True):
        rule = _rule(table, place)
        if rules.setdefault(rule.id, rule) is not rule:
            place.refuse(f"there is already a rule called {rule.id}. Give each rule its own id.")
    return Playbook(tuple(rules.values()))


def _refuse_syntax(whole: _Place, error: tomllib.TOMLDecodeError) -> NoReturn:
    at = re.search(r"at line (\d+)", str(error))
    number = int(at[1]) if at else len(whole.lines)
    line = whole.lines[number - 1]
    if re.search("[“”‘’，＝\u00a0\u3000]", line):
        advice = "Use straight quotes, and plain commas and spaces."
    else:
        advice = "Check its quotes, commas and brackets."
    cause = str(error).partition(" (at ")[0]
    raise UsageError(f"{whole.file}, line {number}: this is not valid TOML ({cause}). {advice}") from None


def _rule(table: dict[str, Json], place: _Place) -> Rule:
    place.only(table, _RULE_KEYS)
    for key in ("id", "severity", "reason"):
        by_side = key == "severity" and isinstance(table.get(key), dict)
        if not by_side and not (isinstance(table.get(key), str) and table[key].strip()):
            place.refuse(f'this rule needs a line such as {key} = "...".')
    tests = _as_list(table.get("when", []))
    if not tests or not all(isinstance(test, dict) for test in tests):
        place.refuse('this rule needs tests, such as when = [{ field = "term", above = "P3Y" }].', "when")
    when = tuple(condition for test in tests for condition in _conditions(test, place))
    for path in PLACEHOLDER.findall(table["reason"]):
        if path.partition(".")[0] not in {condition.field for condition in when}:
            place.refuse(f"the reason shows {{{path}}}, a field that this rule does not test.")
    severity = _severity(table["severity"], place)
    return Rule(
        table["id"].strip(), severity, table["reason"].strip(), when, _kinds(table, place), place.of()
    )


def _severity(given: Json, place: _Place) -> str | BySide:
    if not isinstance(given, dict):
        return place.choose("a severity", given, SEVERITIES)
    place.only(given, (*SIDES, "ordinary"))
    if not {"us", "them"} <= given.keys():
        place.refuse('a severity by side needs both, such as { us = "high", them = "low" }.', "severity")
    by_side = {side: place.choose("a severity", word, SEVERITIES) for side, word in given.items()}
    return BySide(**{"both": by_side["us"]} | by_side)


def _kinds(table: dict[str, Json], place: _Place) -> tuple[str, ...] | None:
    if "kinds" not in table and "except_kinds" not in table:
        return None
    known = [kind for kind in _built_in_fields()[KIND]["enum"] if kind]
    wanted, excepted = (
        {place.choose("a kind of contract", kind, known) for kind in _as_list(kinds)}
        for kinds in (table.get("kinds", known), table.get("except_kinds", []))
    )
    if not wanted - excepted:
        place.refuse("this rule covers no kind of contract. Leave kinds out to cover all.", "kinds")
    return tuple(sorted(wanted - excepted))


def _conditions(test: dict[str, Json], place: _Place) -> list[Condition]:
    place.only(test, ("field", *TESTS))
    path = test.get("field")
    if not isinstance(path, str) or not (path := path.strip()):
        place.refuse('each test needs a field, such as field = "term".', "when")
    if path.partition(".")[0] in _COMPUTED:
        place.refuse(f"{path} is the playbook's own result, so a rule cannot test it.", path)
    if len(test) == 1:
        place.refuse(f"nothing is asked of {path}. Add one of: {', '.join(TESTS)}.", path)
    _check_properties(path, place)
    return [Condition(path, key, _operand(key, test[key], place)) for key in test if key != "field"]


def _check_properties(path: str, place: _Place) -> None:
    """A misspelt property would read as absent in every contract."""
    if path in ASPECTS:
        return
    name, *steps = path.split(".")
    aspects = [each.partition(".")[2] for each in ASPECTS if each.startswith(f"{name}.")]
    if aspects and steps:
        place.refuse(f"{name} has no {steps[0]}. {suggest(steps[0], aspects)}", path)
    definition = _built_in_fields().get(name, {})
    for step in steps:
        properties = definition.get("items", definition).get("properties", {})
        if definition and step not in properties:
            advice = suggest(step, properties) if properties else "Test the field itself."
            place.refuse(f"{name} has no {step}. {advice}", path)
        definition = properties.get(step, {})


def _operand(test: str, operand: Json, place: _Place) -> Json:
    if test == "is":
        return place.choose("a value for `is`", operand, ("present", "absent"))
    if test == "against":
        return place.choose("a side", re.sub(r"(?<=\w)[ -](?=\w)", "_", str(operand)), AGAINST)
    if test in LISTINGS:
        values = _as_list(operand)
        if not values or any(isinstance(value, dict | list) or not str(value).strip() for value in values):
            place.refuse(f'{test} needs a list of values, such as ["New York", "Delaware"].', test)
        return tuple(values)
    if isinstance(operand, date | str):
        operand = str(operand).strip().upper()
    size = measure(operand)
    if size is None or not -math.inf < size[1] < math.inf:
        place.refuse(
            f'{test} needs a number (50000, without quotes), a duration ("P30D" for 30 days, "P2Y" for two'
            f" years) or a date (2027-01-31), not {operand!r}.",
            operand,
            test,
        )
    return operand


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _built_in(name: str) -> str:
    return (files("clausebook.schemas") / name).read_text(encoding="utf-8")


@cache
def _built_in_fields() -> dict[str, Json]:
    contract, profile = (json.loads(_built_in(name)) for name in ("contract.json", "profile.json"))
    return {**contract["properties"], **profile["properties"]}
