"""The table's columns: which there are, what each is called, and what a person can type into it."""

from collections.abc import Mapping
from dataclasses import dataclass

from clausebook.export.display import harmless
from clausebook.export.words import heading
from clausebook.extractors import schema_types
from clausebook.extractors.engine import Field
from clausebook.extractors.fields import is_built_in
from clausebook.extractors.schema import BUILT_IN, parse_schema
from clausebook.facts import Json
from clausebook.store.public.grid import NAME, SIDES, STANDING, STATUS, Source
from clausebook.store.results import StoredSchema

_FIRST = (
    "risk_level", "contract_kind", "parties", "effective_date", "expiry_date", "term", "renewal_term",
    "notice_period", "contract_value", "fees", "governing_law", "risks", "duties",
)  # fmt: skip
_HIDDEN = ("obligations", "term_kind", "max_renewals")
_KINDS = {"date": "date", "duration": "duration", "integer": "number", "number": "number", "string": "text"}
_OTHERS = (
    (NAME, "Contract", "The file's name.", True),
    (STANDING, "Standing", "Whether it is in force today.", True),
    (STATUS, "File", "Whether all of the file could be read.", False),
    (SIDES, "Risks by side", "Whom each risk works against.", False),
)


@dataclass(frozen=True)
class Column:
    key: str
    """The field's name, unless an earlier schema means something else by that."""
    field: Field
    schemas: list[str]

    @property
    def heading(self) -> str:
        title = self.field.definition.get("title")
        name = title if isinstance(title, str) and title.strip() else heading(self.field.name)
        return harmless(name if self.key == self.field.name else f"{name} ({heading(self.schemas[0])})")

    @property
    def is_own(self) -> bool:
        return self.schemas[0] not in BUILT_IN and not is_built_in(self.field)


def columns_of(stored: Mapping[str, StoredSchema]) -> dict[str, Column]:
    """By key. The user's own come first, then the key terms."""
    columns: dict[str, Column] = {}
    for name in sorted(stored, key=lambda each: (each != "contract", each)):
        for field in parse_schema(name, stored[name].definition).fields:
            earlier = columns.get(field.name)
            if earlier and _mean_the_same(earlier.field, field):
                earlier.schemas.append(name)
            else:
                key = f"{name}.{field.name}" if earlier or field.name.startswith("@") else field.name
                columns[key] = Column(key, field, [name])

    def place(column: Column) -> tuple[bool, int]:
        return not column.is_own, _FIRST.index(column.key) if column.key in _FIRST else len(_FIRST)

    return {column.key: column for column in sorted(columns.values(), key=place)}


def sources_of(columns: Mapping[str, Column]) -> list[Source]:
    return [Source(each.key, schema, each.field.name) for each in columns.values() for schema in each.schemas]


def described(columns: Mapping[str, Column]) -> list[Json]:
    """For the front end."""
    others = [
        {"key": key, "heading": name, "about": about, "shown": shown, "form": {"kind": "text"}}
        for key, name, about, shown in _OTHERS
        if key != SIDES or "risks" in columns
    ]
    fields = [
        {
            "key": each.key,
            "heading": each.heading,
            "about": harmless(each.field.description).replace(", as an ISO 8601 duration", ""),
            "shown": each.key not in _HIDDEN or "contract" not in each.schemas,
            "own": each.is_own,
            "form": form_of(each.field.definition),
        }
        for each in columns.values()
    ]
    return [*others[:2], *fields, *others[2:]]


def form_of(schema: Json) -> dict[str, Json]:
    """What to ask for to get a value of this schema."""
    outline, branches = schema_types.outline(schema), schema_types.value_branches(schema)
    options = [each for branch in branches for each in schema_types.options_of(branch) or ()]
    if isinstance(outline, list):
        return {"kind": "list", "item": form_of(schema_types.item_schema(branches[0]))}
    if isinstance(outline, dict):
        if outline.keys() == {"amount", "currency"}:
            return {"kind": "money"}
        members = [
            {"name": name, "heading": heading(name), **form_of(schema_types.member_schema(branches[0], name))}
            for name in outline
        ]
        return {"kind": "object", "members": members}
    if outline == "boolean":
        return {"kind": "choice", "options": [[True, "Yes"], [False, "No"]]}
    if options := [each for each in options if each is not None]:
        return {"kind": "choice", "options": [[each, harmless(heading(str(each)))] for each in options]}
    return {"kind": _KINDS.get(outline, "text")}


def _mean_the_same(one: Field, other: Field) -> bool:
    alike = schema_types.outline(one.definition) == schema_types.outline(other.definition)
    return alike and (one.description == other.description or (is_built_in(one) and is_built_in(other)))
