"""Corrects one duty or one risk. A party may be given by its role, and what the person leaves alone is kept."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from clausebook.corrections.edit import Editor, schema_at
from clausebook.corrections.findings import StoredFindings
from clausebook.extractors import duties
from clausebook.extractors.parse_value import NotAValueError, typed_value
from clausebook.extractors.schema import built_in_fields
from clausebook.extractors.sides import parties_meant, roles_in
from clausebook.facts import Fact, Finding, Json, pointer_to


def is_one_item(editor: Editor, steps: Sequence[str]) -> bool:
    name = editor.field.name
    return (
        bool(steps)
        and name in ("duties", "risks")
        and editor.field.definition == built_in_fields()[name].definition
    )


def edited(
    editor: Editor, stored: StoredFindings, finding: Finding, steps: Sequence[str], typed: str
) -> Finding:
    if len(steps) == 1:
        value = _new_duty(typed) if editor.field.name == "duties" else None
        if value is None:
            return editor.set(finding, steps, typed_value(typed, schema_at(editor.field, steps)))
        return _for_each(editor, finding, steps[0], value, _parties(stored, value["party"]))
    old = next((f for f in finding.facts if f.pointer == pointer_to(steps[0]) and f.value), None)
    if old is None:
        raise NotAValueError(f"it has no item {steps[0]}")
    if steps[1] != "text":
        editor = replace(editor, quote=editor.quote or old.span)
    if (editor.field.name, *steps[1:]) == ("duties", "party"):
        return _for_each(editor, finding, steps[0], old.value, _parties(stored, typed))
    if (editor.field.name, *steps[1:]) == ("risks", "against"):
        against = _parties(stored, typed)
        rule = old.value["rule"]
        graded = stored.job.playbook.graded_against(
            rule, against, stored.document, stored.settled.findings, stored.job.settings.own_parties
        )
        details = (graded.details if graded else old.details or {}) | {"against": against}
        return _with(editor, finding, steps[0], replace(graded or old, details=details))
    value = old.value | {steps[1]: typed_value(typed, schema_at(editor.field, steps))}
    changed = _with(editor, finding, steps[0], replace(old, value=value))
    return duties.key_first(changed) if editor.field.name == "duties" else changed


def _new_duty(typed: str) -> Json:
    """A person need only give the party and the text."""
    with suppress(ValueError):
        given = json.loads(typed)
        if isinstance(given, dict) and all(isinstance(given.get(name), str) for name in ("party", "text")):
            return duties.described(given["text"]) | given
    return None


def _for_each(editor: Editor, finding: Finding, index: str, duty: Json, parties: Sequence[str]) -> Finding:
    finding = editor.set(finding, [index], duty | {"party": parties[0]})
    for party in parties[1:]:
        if (shared := duty | {"party": party}) not in finding.value:
            items = sum(fact.pointer.count("/") == 1 for fact in finding.facts)
            finding = editor.set(finding, [str(items)], shared)
    return duties.key_first(finding)


def _with(editor: Editor, finding: Finding, index: str, item: Fact) -> Finding:
    """An item keeps its details, and a risk that rests on an absence gains no quote by chance."""
    changed = editor.set(finding, [index], item.value)
    facts = list(changed.facts)
    at = next(at for at, fact in enumerate(facts) if fact.value == item.value)
    facts[at] = replace(facts[at], details=item.details)
    if editor.field.name == "risks" and editor.quote is None:
        facts[at] = replace(facts[at], span=None, state=item.state)
    return replace(changed, facts=tuple(facts))


def _parties(stored: StoredFindings, words: str) -> list[str]:
    findings = stored.settled.findings
    bound = (findings["duties"].value or ()) if "duties" in stored.job.shipped else ()
    roles = roles_in(findings)
    named = parties_meant(words, roles) or parties_meant(words, {duty["party"]: "" for duty in bound})
    if not named:
        raise NotAValueError(
            f"{words} is none of its parties ({'; '.join(roles) or 'none was found'}). Correct `parties` first"
        )
    return named
