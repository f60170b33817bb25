"""What the report shows, as data for its script."""

import json
import os
import re
import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clausebook.export.display import around, harmless, in_words, place_in_words, size_of
from clausebook.export.ics import headline
from clausebook.facts import BY_A_PERSON, REVIEW_BELOW, Json, Span, State
from clausebook.store.public.reader import CitedFact, Published, PublishedRecord

_REACH = 300
_LONGEST_ITEM = 80
_LONGEST_CELL = 300
_SENTENCE = re.compile(r"[。；]|\b(?:shall|must|will) ")
_WORST_FIRST = (State.FAILED, State.CONFLICTING, State.UNVERIFIED)
_LEVELS = ("low", "medium", "high")
_CITES = {"notice": "notice_period", "renewal": "renewal_term", "expiry": "expiry_date"}


def content_of(results: Published) -> dict[str, Json]:
    described = results.fields()
    fields = sorted(described, key=lambda field: field != "risk_level")
    found, missing = (results.rules_by_path(none_found) for none_found in (False, True))
    by_path = {
        each.path: _contract(each, fields, found.get(each.path, []), missing.get(each.path, []))
        for each in results.dossiers()
    }
    paths = sorted(by_path)
    numbers = {path: number for number, path in enumerate(paths)}
    root = _common_folder(paths)
    for path, contract in by_path.items():
        contract["name"] = harmless(path.removeprefix(root).lstrip("/\\"))
    for link in results.amendments():
        amendment, why = by_path[link["path"]], link["reason"]
        if parent := by_path.get(link["parent_path"]):
            amendment["remarks"].append(f"Likely amends {parent['name']}. {why}")
            parent["remarks"].append(f"Possibly changed by {amendment['name']}.")
        else:
            amendment["remarks"].append(f"This is an amendment. {why}")
    return {
        "schema": harmless(results.schema),
        "today": results.today.isoformat(),
        "fields": [{"name": harmless(field), "about": harmless(described[field] or "")} for field in fields],
        "contracts": [by_path[path] for path in paths],
        "deadlines": [_deadline(each, numbers[each["path"]], fields) for each in results.deadlines()],
    }


def _contract(
    dossier: PublishedRecord, fields: Sequence[str], rules: Sequence[str], none_found: Sequence[str]
) -> dict[str, Json]:
    facts: dict[str, list[CitedFact]] = {field: [] for field in fields}
    for fact in dossier.facts:
        facts[fact.field].append(fact)
    cells = {field: _cell(each, dossier.status) for field, each in facts.items()}
    if none_found:
        apart = ["; ".join(rules), f"(none found: {'; '.join(none_found)})"]
        cells["risks"][1] = _brief(" ".join(apart).strip())
    level = next((fact.value for fact in facts.get("risk_level", ()) if fact.state.supported), None)
    stale = "This result is stale: run again with --refresh." if dossier.stale else None
    evidence = [
        [_evidence(fact, dossier.text, _REACH if len(each) < 3 else _REACH // 2) for fact in each]
        for each in facts.values()
    ]
    # Quotes in their context are most of the file, so each contract's stay packed until they are asked for.
    packed = zlib.compress(json.dumps(evidence, ensure_ascii=False, separators=(",", ":")).encode())
    return {
        "link": Path(dossier.path).as_uri(),
        "status": dossier.status,
        "stale": dossier.stale,
        "reason": harmless(dossier.reason or ""),
        "remarks": [harmless(remark) for remark in (stale, dossier.notes) if remark],
        "level": level if level in _LEVELS else "unknown",
        "rules": [*map(harmless, rules)],
        "noneFound": [*map(harmless, none_found)],
        "cells": [*cells.values()],
        "evidence": b64encode(packed).decode(),
    }


def _cell(facts: Sequence[CitedFact], status: str) -> list[Json]:
    """Its state, its text, and a number to sort by if it has one. Only supported values are shown."""
    if not facts:
        return [status, ""]
    supported = [fact for fact in facts if fact.state.supported]
    state = next((str(worst) for worst in _WORST_FIRST if any(f.state is worst for f in facts)), None)
    if not supported:
        return [state or facts[0].state, ""]
    if state is None:
        looks = {_look(fact) for fact in supported}
        state = next(each for each in ("low_confidence", "checked", "found", "derived") if each in looks)
    first = supported[0]
    if first.pointer.count("/") == 1:
        size = _LEVELS.index(first.value) if first.value in _LEVELS else size_of(first.value)
        return [state, _brief(in_words(first.value)), *([] if size is None else [size])]
    if key := sum(_importance(fact) == "key" for fact in supported):
        return [state, f"{key} key, of {len(supported)}", len(supported)]
    items = [in_words(_headline(fact)) for fact in supported]
    if any(len(item) > _LONGEST_ITEM or _SENTENCE.search(item) for item in items):
        return [state, f"{len(items)} item{'s' * (len(items) > 1)}", len(items)]
    return [state, _brief("; ".join(items))]


def _headline(fact: CitedFact) -> Json:
    """An item is known by its name, its rule, or whatever text comes first in it."""
    if not isinstance(fact.value, dict) or size_of(fact.value) is not None:
        return fact.value
    members = (fact.value.get(name) for name in ("name", "rule", "text", *fact.value))
    return next((member for member in members if isinstance(member, str)), fact.value)


def _look(fact: CitedFact) -> str:
    if fact.state.supported and fact.origin in BY_A_PERSON:
        return "checked"
    weak = fact.state.supported and fact.confidence is not None and fact.confidence < REVIEW_BELOW
    return "low_confidence" if weak else str(fact.state)


def _evidence(fact: CitedFact, text: str, reach: int) -> dict[str, Json]:
    shown: dict[str, Json] = {
        "state": _look(fact),
        "value": harmless(in_words(fact.value)),
        "reason": harmless(fact.reason or ""),
        "origin": harmless(fact.origin),
        "confidence": fact.confidence,
    }
    if fact.char_start is not None and fact.char_end is not None:
        quote = Span(fact.char_start, fact.char_end)
        shown["value"] = harmless(_duty(fact, quote.of(text)) or in_words(_beyond(quote.of(text), fact)))
        start, end = around(quote, text, reach)
        before = "…" * (start > 0) + text[start : quote.start]
        after = text[quote.end : end] + "…" * (end < len(text))
        shown["passage"] = [harmless(part.replace("\n\n", "\n")) for part in (before, quote.of(text), after)]
        shown |= {"page": fact.page, "place": harmless(place_in_words(fact.page, fact.clause))}
    return shown


def _importance(fact: CitedFact) -> Json:
    return fact.value.get("importance") if fact.field == "duties" and isinstance(fact.value, dict) else None


def _duty(fact: CitedFact, quote: str) -> str | None:
    """Who is bound and how, where the words of the duty may not say: an item of a list has no "shall not"."""
    value = fact.value
    if fact.field not in ("duties", "obligations") or not isinstance(value, dict) or not fact.state.supported:
        return None
    if value.get("kind") not in ("duty", "prohibition") or "text" not in value:
        return None
    labels = (
        value.get("party"),
        value.get("importance"),
        value["kind"],
        value.get("topic"),
        value.get("deadline"),
    )
    heading = " · ".join(str(label).replace("_", " ") for label in labels if label)
    return heading if value["text"] == quote else f"{heading}: {value['text']}"


def _beyond(quote: str, fact: CitedFact) -> Json:
    """A long value that only repeats its quote is not shown twice."""
    if len(quote) <= _LONGEST_ITEM or not fact.state.supported:
        return fact.value
    if isinstance(fact.value, dict):
        return {name: member for name, member in fact.value.items() if member != quote}
    return None if fact.value == quote else fact.value


def _deadline(deadline: Mapping[str, Any], contract: int, fields: Sequence[str]) -> dict[str, Json]:
    kind = deadline["kind"]
    cited = "term" if kind == "expiry" and deadline["term"] and not deadline["expiry_date"] else _CITES[kind]
    closed = "The last day for notice to end this term has passed." if deadline["notice_closed"] else None
    return {
        "contract": contract,
        "field": fields.index(cited) if cited in fields else None,
        "kind": kind,
        "what": headline(deadline),
        "day": deadline["due_date"] and deadline["due_date"].isoformat(),
        "left": deadline["days_left"],
        "basis": harmless(" ".join(filter(None, (deadline["basis"] and f"{deadline['basis']}.", closed)))),
        "doubt": harmless(deadline["doubt"] or ""),
    }


def _brief(text: str) -> str:
    return harmless(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")


def _common_folder(paths: Sequence[str]) -> str:
    try:
        return os.path.commonpath([Path(path).parent for path in paths])
    except ValueError:  # There are none, or they are on several drives.
        return ""
