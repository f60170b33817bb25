"""The table that each schema gets: a row for each file, and a typed column for each field."""

from clausebook.facts import Json, pointer_to
from clausebook.store.public.columns import (
    NAME,
    PATH,
    STATUS,
    UNRESOLVED,
    Column,
    Table,
    identifier,
    literal,
)
from clausebook.store.results import StoredSchema

_SCALARS = {
    "string": "VARCHAR",
    "boolean": "BOOLEAN",
    "integer": "BIGINT",
    "number": "DECIMAL(28, 8)",
    "date": "DATE",
    "date-time": "TIMESTAMPTZ",
}
_MOST_LISTS = 4
"""A list inside this many others stays JSON, since DuckDB doubles the work for each lambda in another."""
_UNITS = (
    {"Y": "years", "M": "months", "W": "weeks", "D": "days"},
    {"H": "hours", "M": "minutes", "S": "seconds"},
)


def table_for(schema: StoredSchema) -> Table:
    taken = {column.name for column in (PATH, NAME, STATUS, UNRESOLVED)}
    columns = [
        Column(
            free_name(field, taken),
            about["description"] or f"The field {field}.",
            typed(f"nullif(parts[{place}], 'null'::JSON)", about["type"]),
        )
        for place, (field, about) in enumerate(schema.columns.items(), 1)
    ]
    # One parse gives all the fields. A parse for each would hold as many copies of every record.
    parts = (
        f"json_extract(field_values, [{', '.join(literal(pointer_to(field)) for field in schema.columns)}])"
    )
    return Table(
        schema.name,
        "Supported values only. NULL may mean not stated or failed: see status, unresolved_fields and facts.",
        (PATH, NAME, *columns, STATUS, UNRESOLVED),
        f"(SELECT *, {parts} AS parts FROM current_records WHERE schema = {literal(schema.name)} ORDER BY path)",
    )


def free_name(name: str, taken: set[str]) -> str:
    """SQL names ignore case, and a user's field may be called `name` or `status`."""
    while not name or name.lower() in taken:
        name += "_value"
    taken.add(name.lower())
    return name


def typed(holder: str, outline: Json, lists: int = 0, pointer: str = "") -> str:
    """Each member is reached from the holder in one step: DuckDB doubles the work for each `nullif` in another."""
    json = f"nullif(json_extract({holder}, {literal(pointer)}), 'null'::JSON)" if pointer else holder
    if isinstance(outline, list):
        if lists == _MOST_LISTS:
            return json
        item = f"item{lists}"
        return f"list_transform(({json})::JSON[], lambda {item}: {typed(item, outline[0], lists + 1)})"
    if isinstance(outline, dict):
        taken: set[str] = set()
        members = [
            f"{identifier(free_name(name, taken))} := {typed(holder, kind, lists, pointer + pointer_to(name))}"
            for name, kind in outline.items()
        ]
        return f"CASE WHEN {json} IS NOT NULL THEN struct_pack({', '.join(members)}) END"
    if outline == "duration":
        return _interval(f"({json}->>'$')")
    return f"TRY_CAST({json}->>'$' AS {_SCALARS[outline]})" if outline in _SCALARS else json


def _interval(duration: str) -> str:
    """`P1Y6M` as `1 years 6 months`, which DuckDB can read."""
    halves = [f"split_part(substr({duration}, 2), 'T', {half})" for half in (1, 2)]
    for index, units in enumerate(_UNITS):
        for letter, unit in units.items():
            halves[index] = f"replace({halves[index]}, '{letter}', ' {unit} ')"
    return f"TRY_CAST(trim({halves[0]} || {halves[1]}) AS INTERVAL)"
