"""Reads what a person typed in a cell of the workbook. It takes back the forms that `value_in_words` writes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from clausebook.export.words import heading, value_in_words
from clausebook.export.workbook.as_written import mark
from clausebook.export.workbook.cells import PLACEHOLDERS
from clausebook.extractors import schema_types
from clausebook.extractors.model.response_format import from_wire
from clausebook.extractors.parse_value import NotAValueError, typed_value
from clausebook.facts import Json
from clausebook.text.dates import DateOrder

_NOT_STATED = frozenset({"", "not stated", "not found", "none", "null", "n/a", "-", "—", "无", "未约定"})
_MONEY = frozenset({"amount", "currency"})
_NAME_AND_REST = re.compile(r"(.+?)\s*[(（]([^()（）]*)[)）]")
_SUM_AND_PERIOD = re.compile(r"(.+?)\s*(?:\bper\b|\ba\b|/)\s*([^\d/]+)")
_MOST_PARTS = 4
"""Of one item, without their names. The ways to place them grow quickly."""


@dataclass(frozen=True)
class CellReader:
    date_order: DateOrder | None

    def edited(self, value: Json, schema: Json, member: Sequence[str], typed: str) -> Json:
        """`value` with `typed` in the place of a member, or of all of it. Raises NotAValueError."""
        if not member:
            return self._whole(value, schema, typed)
        form, (name, *below) = schema_types.branch_for(schema, {}), member
        members = dict.fromkeys(form.get("properties", ())) | (value if isinstance(value, dict) else {})
        if members.keys() == _MONEY and name == "amount":
            if typed.casefold() in _NOT_STATED:
                return None
            money = self._money(typed)
            return from_wire(money | {"currency": money["currency"] or members["currency"]}, schema)
        typed = typed.upper() if members.keys() == _MONEY else typed
        inner = self.edited(members.get(name), schema_types.member_schema(form, name), below, typed)
        return from_wire(members | {name: inner}, schema)

    def _whole(self, value: Json, schema: Json, typed: str) -> Json:
        """A list has an item on each line, or semicolons between them."""
        is_list = isinstance(schema_types.outline(schema), list)
        of_one = schema_types.item_schema(schema_types.branch_for(schema, [])) if is_list else schema
        words = typed.casefold()
        if words not in (str(each).casefold() for each in schema_types.choices(of_one)):
            if words in _NOT_STATED:
                return None
            if words in PLACEHOLDERS:
                raise NotAValueError("that is no value; type one, or empty the cell for not stated")
        if not is_list:
            return self._one(typed, schema)
        kept = {mark(value_in_words(item)): item for item in value or ()}
        lines: list[str] = []
        for line in typed.splitlines():
            lines += [line] if mark(line) in kept else re.split("[;；]", line)
        return [kept.get(mark(line)) or self._one(line.strip(), of_one) for line in lines if line.strip()]

    def _one(self, typed: str, schema: Json) -> Json:
        shape = schema_types.outline(schema)
        if not isinstance(shape, dict) or typed.startswith("{"):
            return typed_value(typed, schema, self.date_order)
        schemas = schema_types.branch_for(schema, {})["properties"]
        if shape.keys() - {"per"} != _MONEY:
            members = self._members(typed, schemas)
        elif "per" in shape and (match := _SUM_AND_PERIOD.fullmatch(typed)):
            members = self._money(match[1]) | {"per": typed_value(match[2], schemas["per"])}
        else:
            members = self._money(typed)
        return from_wire(dict.fromkeys(shape) | members, schema)

    def _money(self, typed: str) -> dict[str, Json]:
        with suppress(NotAValueError):
            money: dict[str, Json] = typed_value(typed, {"type": "object", "required": [*_MONEY]})
            return money
        return {"amount": typed_value(typed, {"type": "number"}), "currency": None}

    def _members(self, typed: str, schemas: dict[str, Json]) -> dict[str, Json]:
        """Of "Acme Ltd (Buyer)" or "Design (1 May 2027, fee: 500)". A part with no name must fit one member alone."""
        parts = [typed]
        if match := _NAME_AND_REST.fullmatch(typed):
            parts = [match[1], *(re.split(", |，", match[2]) if len(schemas) > 2 else [match[2]])]
        by_heading = {heading(name).casefold(): name for name in schemas}
        given, unnamed = {}, []
        for part in parts:
            label, colon, rest = part.replace("：", ":", 1).partition(":")
            if colon and (name := by_heading.get(heading(label.strip()).casefold())):
                given[name] = rest
            else:
                unnamed.append(part)
        free = [name for name in schemas if name not in given]
        if free and unnamed[:1] == parts[:1]:
            given[free.pop(0)] = unnamed.pop(0)
        read = {name: typed_value(part, schemas[name], self.date_order) for name, part in given.items()}
        fitting = []
        for names in combinations(free, len(unnamed)) if len(unnamed) <= _MOST_PARTS else ():
            with suppress(NotAValueError):
                pairs = zip(names, unnamed, strict=True)
                fitting.append(
                    {name: typed_value(part, schemas[name], self.date_order) for name, part in pairs}
                )
        if len(fitting) != 1:
            first, *others = (heading(name).lower() for name in schemas)
            form = ", ".join(f"{name}: …" for name in others)
            raise NotAValueError(f'"{typed}" cannot be split; type it as {first} ({form})')
        return read | fitting[0]
