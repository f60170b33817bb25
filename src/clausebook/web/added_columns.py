"""The columns that were added in the browser. They are an ordinary schema file in the workspace."""

import json
import re
from typing import Literal

from pydantic import BaseModel, ConfigDict

from clausebook.errors import UsageError
from clausebook.extractors.schema import load_schema
from clausebook.facts import Json
from clausebook.web.results import NotFoundError, Results
from clausebook.workspace import Workspace, replacing

_LONGEST_NAME = 60
_LONGEST_QUESTION = 1000
_TEXT = {"type": ["string", "null"]}
_TYPES: dict[str, dict[str, Json]] = {
    "text": _TEXT,
    "clause": _TEXT,
    "choice": _TEXT,
    "yes_no": {"type": ["boolean", "null"]},
    "number": {"type": ["number", "null"]},
    "date": _TEXT | {"format": "date"},
    "duration": _TEXT | {"format": "duration"},
    "money": {"type": ["object", "null"], "properties": {"amount": {"type": "number"}, "currency": _TEXT}},
    "list": {"type": ["array", "null"], "items": {"type": "string"}},
}
_EMPTY = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "description": "Questions to answer of each contract.",
    "type": "object",
    "properties": {},
}


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str
    question: str
    type: Literal["text", "clause", "choice", "yes_no", "number", "date", "duration", "money", "list"]
    options: str = ""
    confirmed: bool = False
    """The estimate has been seen."""


def with_question(results: Results, asked: Question) -> tuple[str, Json]:
    """The new field's name, and the schema with it added."""
    field = re.sub(r"\W+", "_", asked.name.lower()).strip("_")
    if not field or len(asked.name) > _LONGEST_NAME:
        raise UsageError(f"Give the column a name, of up to {_LONGEST_NAME} characters.")
    if not 0 < len(asked.question) <= _LONGEST_QUESTION:
        raise UsageError(
            f"Give the question to ask of each contract, in up to {_LONGEST_QUESTION:,} characters."
        )
    schema = saved(results.workspace)
    headings = {column.heading.casefold() for column in results.columns.values()}
    if field in results.columns or field in schema["properties"] or asked.name.casefold() in headings:
        raise UsageError(f"There is already a column called {asked.name}. Choose another name.")
    definition = {"title": asked.name, "description": asked.question, **_TYPES[asked.type]}
    if asked.type == "clause" and not re.search("^The clause|条款", asked.question):
        definition["description"] = f"The clause that answers this: {asked.question}"
    if asked.type == "choice":
        options = [*dict.fromkeys(filter(None, map(str.strip, re.split(r"[\n,;，；、]", asked.options))))]
        if len(options) < 2:
            raise UsageError("Give at least two choices, with commas between them.")
        definition["enum"] = [*options, None]
    return field, schema | {"properties": schema["properties"] | {field: definition}}


def without(workspace: Workspace, field: str) -> Json:
    schema = saved(workspace)
    if field not in schema["properties"]:
        raise NotFoundError("Only a column that was added here can be removed here.")
    return schema | {
        "properties": {name: each for name, each in schema["properties"].items() if name != field}
    }


def saved(workspace: Workspace) -> Json:
    return load_schema(workspace.added_columns).definition if workspace.added_columns.exists() else _EMPTY


def save(workspace: Workspace, schema: Json) -> None:
    if not schema["properties"]:
        workspace.added_columns.unlink(missing_ok=True)
        return
    with replacing(workspace.added_columns) as draft:
        draft.write_text(json.dumps(schema, ensure_ascii=False, indent=2) + "\n", "utf-8")
