"""All that stands behind a file's row: each cell's facts and history, its family and its deadlines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from clausebook.digest import digest
from clausebook.export.display import around, harmless, shortened
from clausebook.export.ics import headline as deadline_headline
from clausebook.export.words import STANDINGS, day_in_words, deadline_in_words, heading, plain
from clausebook.facts import Json, Span
from clausebook.families.amendment import BASE, ENDED, IN_FORCE
from clausebook.store.public.review_reader import ReviewReader, Row, row_id
from clausebook.web.cells import headline, in_full
from clausebook.web.columns import Column, form_of

_REACH = 200
_LONGEST_IN_HISTORY = 160
_INPUTS = {
    "expiry_date": ("effective_date", "term"),
    "term": ("effective_date", "expiry_date"),
    "party_b": ("parties",),
    "risk_level": ("risks",),
}
"""What a value is worked out from, where the contract does not state it."""
_CAUSES = {"learning": "Learned from corrections", "edited file": "The file changed", "run": "Read again"}
_AT_THE_TERMINAL = re.compile(
    r"(?:Set own_parties|Name your own organisation with `clausebook own`) to settle it\."
)
_RULES = re.compile(r"^Rules? [\w, -]+\. ?")


def details_of(
    reader: ReviewReader, columns: Mapping[str, Column], paths: Sequence[str], in_context: bool = False
) -> Iterator[tuple[str, dict[str, Json]]]:
    """By path. `in_context` adds the words around each quote, for a reader who will not have the contract."""
    links = reader.links(paths)
    families = sorted({*paths, *(link["path"] for link in links if link["applied"])})
    facts, changes = _by_path(reader.facts(paths)), _by_path(reader.changes(paths))
    said, texts = _by_path(reader.corrections(families)), reader.texts(families) if in_context else {}
    forms = {key: form_of(column.field.definition) for key, column in columns.items()}
    for head in reader.heads(paths):
        path = head["path"]
        amendments = [link for link in links if link["parent_path"] == path]
        of_family = [
            each
            for link in amendments
            if link["applied"]
            for each in said[link["path"]]
            if each["schema"] == IN_FORCE
        ]
        corrections = sorted(
            [*said[path], *(e for e in of_family if e["field"] != BASE)], key=lambda e: -e["id"]
        )
        cells = {
            key: _cell(column, forms[key], facts[path], corrections, changes[path], texts)
            for key, column in columns.items()
        }
        yield (
            path,
            _file(head, links, corrections) | {"cells": cells, "amendments": [*map(_amendment, amendments)]},
        )


def deadline(row: Row) -> dict[str, Json]:
    if (row["basis"] or "").startswith("effective_date") or (row["term"] and not row["expiry_date"]):
        inputs = ["term", "effective_date"]
    else:
        inputs = ["expiry_date"]
    inputs = ["renewal_term"] * bool(row["renewals"]) + inputs
    first = {"notice": ["notice_period"], "renewal": ["renewal_term"]}.get(row["kind"], inputs[-1:])
    closed = "The last day for notice to end this term has passed." if row["notice_closed"] else ""
    return {
        "file": row_id(row["path"]),
        "name": harmless(row["name"]),
        "about": harmless(row["about"] or ""),
        "kind": row["kind"],
        "what": deadline_headline(row),
        "day": row["due_date"] and row["due_date"].isoformat(),
        "how": harmless(". ".join(filter(None, (deadline_in_words(row), closed)))),
        "doubt": for_readers(row["doubt"]),
        "inputs": [*dict.fromkeys([*first, *inputs])],
    }


def for_readers(reason: str | None) -> str:
    return harmless(
        plain(_AT_THE_TERMINAL.sub("Say which party is your company to settle it.", reason or ""))
    )


def _by_path(rows: Iterable[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["path"]].append(row)
    return grouped


def _file(head: Row, links: Sequence[Row], corrections: Sequence[Row]) -> dict[str, Json]:
    own = [link for link in links if link["path"] == head["path"]]
    standing = {each["field"]: each for each in reversed(corrections) if not each["undone_at"]}
    stale = "This result is out of date. `clausebook run --refresh` redoes it." if head["stale"] else None
    return {
        "id": row_id(head["path"]),
        "name": harmless(head["name"]),
        "path": harmless(head["path"]),
        "status": head["status"],
        "readable": head["reading"] == "read",
        "standing": STANDINGS.get(head["standing"]),
        "remarks": [
            for_readers(each) for each in (head["reason"], head["notes"], head["doubt"], stale) if each
        ],
        "base": _named(head["parent_path"]),
        "baseReason": for_readers(own[0]["reason"]) if own else "",
        "likelyBases": [
            _named(link["parent_path"]) for link in own if link["parent_path"] and not link["applied"]
        ],
        "baseSeen": digest(head["parent_path"]),
        "linkedBy": harmless(standing[BASE]["who"]) if BASE in standing else None,
        "endedOn": in_full(standing[ENDED]["value"], {}) if ENDED in standing else None,
    }


def _named(path: str | None) -> Json:
    return path and {"id": row_id(path), "name": harmless(Path(path).name)}


def _amendment(link: Row) -> Json:
    day = link["effective_date"]
    return _named(link["path"]) | {"since": day and day_in_words(day), "applied": link["applied"]}


def _cell(
    column: Column,
    form: Json,
    facts: Sequence[Row],
    corrections: Sequence[Row],
    changes: Sequence[Row],
    texts: Mapping[str, str],
) -> dict[str, Json]:
    name = column.field.name
    own = [each for each in facts if each["field"] == name]
    schema = next((each for each in column.schemas if any(fact["schema"] == each for fact in own)), None)
    signed = [each for each in own if schema and each["schema"] == schema]
    amended = [each for each in own if each["amended"]] if column.key == name else []
    shown = amended or signed
    said = [
        each
        for each in corrections
        if each["field"] == name and each["schema"] in (IN_FORCE, *column.schemas)
    ]
    history = [
        *(_said(each, form) for each in said),
        *(_changed(each, form) for each in changes if (each["field"], each["schema"]) == (name, schema)),
    ]
    standing = next((each for each in said if not each["undone_at"]), None)
    is_worked_out = any(each["state"] == "derived" and not each["checked"] for each in shown)
    return {
        "facts": [_fact(each, form, texts) for each in shown],
        "signed": [_fact(each, form, texts) for each in signed if amended],
        "inputs": _INPUTS.get(column.key, ()) if is_worked_out and not amended else (),
        "history": sorted(history, key=lambda each: each["when"], reverse=True),
        "schema": schema,
        "amended": bool(amended),
        "undo": standing and ("family" if standing["schema"] == IN_FORCE else "file"),
        "seen": digest(
            [[each[part] for part in ("pointer", "value", "state", "checked")] for each in shown],
            standing and standing["id"],
        ),
    }


def _fact(fact: Row, form: Json, texts: Mapping[str, str]) -> dict[str, Json]:
    value, depth = fact["value"], fact["pointer"].count("/")
    of_value = form.get("item", {}) if depth == 2 and form["kind"] == "list" else form if depth == 1 else {}
    reason = _RULES.sub("", fact["reason"] or "") if fact["field"] == "risk_level" else fact["reason"]
    shown = {
        **{
            name: fact[name]
            for name in ("pointer", "look", "state", "checked", "confidence", "value", "page")
        },
        "text": in_full(value, of_value),
        "reason": harmless(reason or "") if fact["checked"] else for_readers(reason),
        "origin": harmless(fact["origin"] or ""),
        "quote": fact["quote"] and harmless(fact["quote"]),
        "clause": fact["clause"] and harmless(fact["clause"]),
        "source": _named(fact["source_path"]),
        "span": None if fact["char_start"] is None else [fact["char_start"], fact["char_end"]],
        "since": fact["since"] and day_in_words(fact["since"]),
    }
    if isinstance(value, dict) and depth == 2:
        shown |= _item(fact["field"], value, of_value)
    if shown["span"] and (text := texts.get(fact["source_path"])):
        quote = Span(*shown["span"])
        start, end = around(quote, text, _REACH // (1 + (depth > 1)))
        before, after = (
            "…" * (start > 0) + text[start : quote.start],
            text[quote.end : end] + "…" * (end < len(text)),
        )
        shown["around"] = [harmless(before), harmless(after)]
    return shown


def _item(field: str, value: dict[str, Json], form: Json) -> dict[str, Json]:
    """Duties and risks have their labels apart from their words."""
    if field == "risks" and {"rule", "severity", "reason"} <= value.keys():
        return {
            "text": headline(value, form),
            "level": value["severity"],
            "about": for_readers(value["reason"]),
        }
    if field in ("duties", "obligations") and isinstance(value.get("text"), str):
        labels = [
            "Key" if value.get("importance") == "key" else None,
            "Must not" if value.get("kind") == "prohibition" else None,
            value.get("topic") not in (None, "other") and heading(str(value["topic"])),
            value.get("deadline"),
        ]
        party = value.get("party")
        return {
            "text": harmless(value["text"]),
            "labels": [harmless(str(each)) for each in labels if each],
            "party": party and harmless(str(party)),
        }
    return {}


def _said(correction: Row, form: Json) -> dict[str, Json]:
    verb = {"correction": "Corrected", "confirmation": "Accepted"}.get(correction["kind"], "Taught")
    is_change = correction["kind"] == "correction" and correction["schema"] != IN_FORCE
    return {
        "when": f"{correction['made_at']:%Y-%m-%dT%H:%M:%S.%f}Z",
        "what": f"{verb} by {harmless(correction['who'])}",
        "old": _brief(correction["was"], form) if is_change else None,
        "new": _brief(correction["value"], form),
        "note": harmless(correction["why"] or ""),
        "undone": bool(correction["undone_at"]),
    }


def _changed(change: Row, form: Json) -> dict[str, Json]:
    return {
        "when": f"{change['changed_at']:%Y-%m-%dT%H:%M:%S.%f}Z",
        "what": _CAUSES.get(change["cause"], heading(change["cause"])),
        "old": _brief(change["old_value"], form),
        "new": _brief(change["new_value"], form),
    }


def _brief(value: Json, form: Json) -> str:
    if value in (None, []):
        return "no value"
    if isinstance(value, list) and len(in_full(value, form)) > _LONGEST_IN_HISTORY:
        return f"{len(value)} item{'s' * (len(value) > 1)}"
    return shortened(in_full(value, form), _LONGEST_IN_HISTORY)
