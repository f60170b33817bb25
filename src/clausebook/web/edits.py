"""Takes what a person does to a cell in the browser, and has it recorded as a correction."""

import json
import threading
from typing import Literal

from pydantic import BaseModel, ConfigDict

from clausebook.corrections import own_party
from clausebook.corrections.edit import schema_at
from clausebook.corrections.family import FamilyReviewer
from clausebook.corrections.reviewer import Reviewer
from clausebook.errors import UsageError
from clausebook.extractors import schema_types
from clausebook.extractors.grounding.locate import Locator
from clausebook.extractors.parse_value import NotAValueError, kind_of_term, typed_value, values_in
from clausebook.facts import Json, Span, pointer_to, steps_of
from clausebook.families.amendment import BASE, ENDED
from clausebook.process_pool import ProcessPool
from clausebook.settings import Settings
from clausebook.store.public.publish import publish_changes
from clausebook.web.cells import in_full
from clausebook.web.columns import Column, form_of
from clausebook.web.highlight import Excerpt
from clausebook.web.originals import Originals
from clausebook.web.results import NotFoundError, Results


class ChangedMeanwhileError(UsageError):
    pass


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Selection(_Request):
    """Words that were selected, with some on either side."""

    file: str
    page: int | None = None
    words: str
    before: str = ""
    after: str = ""


class Place(_Request):
    key: str
    pointer: str = ""
    """Of a fact, or of the next new item of a list. Empty for the whole cell."""
    selection: Selection | None = None


class Edit(Place):
    action: Literal["accept", "correct", "not_stated", "undo"]
    seen: str
    """Names the cell as the person saw it."""
    value: str | dict[str, str] = ""
    """As typed. An object is typed member by member."""
    note: str = ""


class FamilyEdit(_Request):
    action: Literal["link", "undo_link", "end", "undo_end"]
    seen: str = ""
    base: str | None = None
    day: str = ""
    note: str = ""


class Edits:
    def __init__(self, results: Results, originals: Originals, settings: Settings) -> None:
        self._results, self._originals, self._settings = results, originals, settings
        self._pool = ProcessPool(1)
        self._reviewer = Reviewer(results.database, settings, pool=self._pool)
        self._family = FamilyReviewer(results.database, settings)
        self._one_at_a_time = threading.Lock()

    def close(self) -> None:
        self._pool.close()

    def read(self, place: Place) -> list[Json]:
        """The values of the field's type that the selected words state."""
        if not place.selection:
            raise UsageError("Select some words of the contract first.")
        column = self._column(place.key)
        schema = self._schema(column, steps_of(place.pointer)[1:])
        text, span = self._located(place.selection)
        form = form_of(schema)
        return [
            {"value": each, "text": in_full(each, form)}
            for each in values_in(span.of(text), schema, self._settings.date_order)
        ]

    def change(self, id_: str, edit: Edit) -> dict[str, Json]:
        """Says how many other contracts went to review, and under which schema the change is an example."""
        with self._one_at_a_time:
            file, column = self._as_it_stands(id_), self._column(edit.key)
            cell = file["cells"][edit.key]
            if cell["seen"] != edit.seen:
                now = "; ".join(fact["text"] for fact in cell["facts"] if fact["text"])[:200] or "empty"
                raise ChangedMeanwhileError(
                    f"Not saved: this value has changed since you opened it. It is now “{now}”. "
                    "Save again to replace it."
                )
            source = edit.selection.file if edit.selection else id_
            if source not in (id_, *(each["id"] for each in file["amendments"] if each["applied"])):
                raise UsageError("Select words in this contract, or in one of its amendments.")
            in_force = cell["undo"] == "family" if edit.action == "undo" else cell["amended"] or source != id_
            path, name = self._results.path_of(id_), column.field.name
            try:
                if in_force:
                    self._in_force(path, column, cell, edit)
                    return {}
                return self._as_signed(path, column, cell["schema"] or column.schemas[0], edit)
            except UsageError as error:
                raise UsageError(str(error).replace(f"{name} of ", f"{column.heading} of ", 1)) from None

    def change_family(self, id_: str, edit: FamilyEdit) -> None:
        with self._one_at_a_time:
            file, path, note = self._as_it_stands(id_), self._results.path_of(id_), edit.note.strip() or None
            if edit.action == "end":
                self._family.end(path, edit.day, why=note)
            elif edit.action == "undo_end":
                self._family.undo(path, ENDED)
            elif edit.seen != file["baseSeen"]:
                raise ChangedMeanwhileError(
                    "Not saved: what this file amends has changed since you opened it."
                )
            elif edit.action == "link":
                self._family.link(path, edit.base and self._results.path_of(edit.base), why=note)
            else:
                self._family.undo(path, BASE)

    def own(self, name: str, undo: bool) -> int:
        """Gives the number of contracts that the organisation is a party to."""
        with self._one_at_a_time:
            return own_party.accept(self._results.database, self._settings, [name], undo)

    def _as_it_stands(self, id_: str) -> dict[str, Json]:
        if self._results.workspace.is_running():  # A run is ahead of what it has published.
            publish_changes(self._results.database)
        return self._results.details(id_)

    def _as_signed(self, path: str, column: Column, schema: str, edit: Edit) -> dict[str, Json]:
        steps = steps_of(edit.pointer)[1:]
        pointer, note = pointer_to(column.field.name, *steps), edit.note.strip() or None
        if edit.action == "undo":
            change = self._reviewer.undo(path, pointer, schema=schema)
        elif edit.action == "accept":
            (change,) = self._reviewer.confirm(path, pointer, schema=schema, why=note)
        else:
            typed = "null" if edit.action == "not_stated" else self._typed(column, steps, edit.value)
            change = self._reviewer.correct(
                path, pointer, typed, schema=schema, why=note, quote=self._quote(edit)
            )
        return {
            "sentToReview": len(change.sent_to_review),
            "unquoted": change.unquoted and edit.action == "correct",
            "teaches": schema if change.is_example else None,
        }

    def _in_force(self, path: str, column: Column, cell: Json, edit: Edit) -> None:
        """A term in force is set whole, so a change to one item is first made in its list."""
        name, steps, facts = column.field.name, steps_of(edit.pointer)[1:], cell["facts"]
        if edit.action == "undo":
            self._family.undo(path, name)
            return
        is_list = isinstance(schema_types.outline(column.field.definition), list)
        items = [fact["value"] for fact in facts if fact["value"] is not None]
        if edit.action == "accept":
            typed = json.dumps(items if is_list else facts[0]["value"])
        else:
            typed = "null" if edit.action == "not_stated" else self._typed(column, steps, edit.value)
            if steps and is_list:
                at = next(
                    (at for at, fact in enumerate(facts) if fact["pointer"] == edit.pointer), len(items)
                )
                items[at : at + 1] = [] if typed == "null" else [json.loads(typed)]
                typed = json.dumps(items)
        quote = facts[0]["quote"] if edit.action == "accept" else self._quote(edit)
        self._family.correct(path, name, typed, quote=quote, why=edit.note.strip() or None)

    def _typed(self, column: Column, steps: list[str], given: str | dict[str, str]) -> str:
        """As JSON, which is one of the ways in which a correction may be typed."""
        if isinstance(given, str) and (column.key, *steps[1:]) in (("risks", "against"), ("duties", "party")):
            return given
        schema = self._schema(column, steps)
        if isinstance(given, str):
            is_list = isinstance(schema_types.outline(schema), list)
            if is_list or (column.key == "term" and kind_of_term(given)):
                return given
            return json.dumps(self._value(given, schema))
        value = {}
        for name, text in given.items():
            member = self._schema(column, [*steps, name])
            if text.strip():
                value[name] = self._value(text, member)
            elif name in schema_types.branch_for(schema, {}).get("required", ()):
                value[name] = None
        return json.dumps(value)

    def _value(self, text: str, schema: Json) -> Json:
        if not text.strip():
            raise UsageError("Type a value, or choose “Not stated”.")
        try:
            return typed_value(text, schema, self._settings.date_order)
        except NotAValueError as error:
            example = _EXAMPLES.get(form_of(schema)["kind"])
            cause = f"“{text}” is not {example}" if example and " may be " not in str(error) else error
            raise UsageError(f"Not saved: {cause}.") from None

    def _quote(self, edit: Edit) -> str | None:
        """A quote is taken to be its first occurrence, so a later one gets the words before it too."""
        if not edit.selection or edit.action != "correct":
            return None
        text, span = self._located(edit.selection)
        locator, start = Locator(text), span.start
        while start > 0 and (first := locator.locate(text[start : span.end])) and first.end <= start:
            start = max(text.rfind(" ", 0, start - 1) + 1, start - 12 - (span.start - start))
        return text[start : span.end]

    def _located(self, selection: Selection) -> tuple[str, Span]:
        excerpt = Excerpt(selection.words, selection.before, selection.after)
        return self._originals.locate(selection.file, selection.page, excerpt)

    def _column(self, key: str) -> Column:
        if key not in self._results.columns:
            raise NotFoundError("That column is no longer in the table.")
        return self._results.columns[key]

    def _schema(self, column: Column, steps: list[str]) -> Json:
        try:
            return schema_at(column.field, steps)
        except NotAValueError as error:
            raise UsageError(f"Not saved: {error}.") from None


_EXAMPLES = {
    "date": "a date, such as 3 March 2026",
    "duration": "a length of time, such as 90 days",
    "money": "a sum, such as USD 12,500",
}
