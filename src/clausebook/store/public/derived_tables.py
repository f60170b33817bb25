"""The table that each schema gets: a row for each file, and a typed column for each field.

MERGED: The public table of what a person should look at, and in which order.

MERGED: The public tables that say what a fact used to be, and what changed it.
"""

from clausebook.facts import REVIEW_BELOW, Json, pointer_to
from clausebook.store.public.columns import (
    CITATION,
    CONFIDENCE,
    CURRENT_FACTS,
    FACT,
    FIELD,
    NAME,
    OFFSETS,
    ORIGIN,
    PATH,
    POINTER,
    REASON,
    SCHEMA,
    STATE,
    STATUS,
    UNRESOLVED,
    VALUE,
    Column,
    Macro,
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
_UNITS = (
    {"Y": "years", "M": "months", "W": "weeks", "D": "days"},
    {"H": "hours", "M": "minutes", "S": "seconds"},
)


def table_for(schema: StoredSchema) -> Table:
    taken = {column.name for column in (PATH, NAME, STATUS, UNRESOLVED)}
    columns = [
        Column(
            _free_name(field, taken),
            about["description"] or f"The field {field}.",
            _typed(f"nullif(parts[{place}], 'null'::JSON)", about["type"]),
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


def _free_name(name: str, taken: set[str]) -> str:
    """SQL names ignore case, and a user's field may be called `name` or `status`."""
    while not name or name.lower() in taken:
        name += "_value"
    taken.add(name.lower())
    return name


def _member(holder: str, name: str) -> str:
    return f"nullif(json_extract({holder}, {literal(pointer_to(name))}), 'null'::JSON)"


def _typed(json: str, outline: Json, depth: int = 0) -> str:
    if isinstance(outline, list):
        item = f"item{depth}"
        return f"list_transform(({json})::JSON[], lambda {item}: {_typed(item, outline[0], depth + 1)})"
    if isinstance(outline, dict):
        taken: set[str] = set()
        members = [
            f"{identifier(_free_name(name, taken))} := {_typed(_member(json, name), kind, depth)}"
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


_DOUBTS = f"""
    SELECT *, CASE WHEN state IN ('unverified', 'conflicting', 'failed') THEN state
                   WHEN field = 'party_b' AND state = 'derived' THEN 'guess' ELSE 'low_confidence' END AS problem
    FROM {CURRENT_FACTS} WHERE state IN ('unverified', 'conflicting', 'failed')
        OR (state IN ('found', 'derived') AND confidence < {REVIEW_BELOW})
    UNION ALL BY NAME
    SELECT path, name, schema, result_id, reason, -1 AS position,
        CASE WHEN result_id IN (FROM partly_read) THEN 'unread_pages' ELSE 'no_record' END AS problem
    FROM current_records
    WHERE result_id IN (FROM partly_read) OR (status = 'needs_review' AND record IS NULL)
"""
# What keeps a record from being done comes before a value that is only weak. The guess at party B, which
# most NDAs have and one setting settles, comes after everything else.
_TIER = "CASE problem WHEN 'guess' THEN 3 WHEN 'low_confidence' THEN 2 ELSE 1 END"
_DOUBT = "CASE WHEN problem IN ('guess', 'low_confidence') THEN 1 - confidence ELSE 1 END"
_RISK = "CASE risk_level WHEN 'high' THEN 2 WHEN 'low' THEN 1 ELSE 1.4 END"
# Deadlines and money hang on some fields. The playbook's verdicts settle once their inputs do.
_STAKE = """CASE WHEN origin = 'playbook' THEN 0.7
    WHEN field IN ('effective_date', 'expiry_date', 'term', 'renewal_term', 'notice_period', 'contract_value')
    THEN 1.3 ELSE 1 END"""

REVIEW_QUEUE = Table(
    "review_queue",
    "What a person should look at, most doubtful and most risky first.",
    (
        PATH,
        NAME,
        SCHEMA,
        Column("field", "The schema's top-level property. NULL where the problem is the whole record's."),
        POINTER,
        VALUE,
        STATE,
        REASON,
        CONFIDENCE,
        *CITATION,
        *OFFSETS,
        ORIGIN,
        Column(
            "problem", "conflicting, unverified, failed, no_record, unread_pages, low_confidence or guess."
        ),
        Column("risk_level", "The contract's, if it has one."),
        Column("rank", "The place in the queue, from 1."),
    ),
    f"""(
        SELECT *, row_number() OVER (
            ORDER BY {_TIER}, ({_DOUBT}) * ({_RISK}) * ({_STAKE}) DESC, path, schema, field IS NULL, position
        ) AS rank
        FROM ({_DOUBTS}) LEFT JOIN (
            SELECT path, any_value(value->>'$') AS risk_level FROM {CURRENT_FACTS}
            WHERE field = 'risk_level' AND state IN ('found', 'derived') GROUP BY path
        ) USING (path)
    ) ORDER BY rank""",
)


FACT_HISTORY = Table(
    "fact_history",
    "Facts that a later result has replaced, or whose file has changed or gone.",
    (
        PATH,
        NAME,
        SCHEMA,
        Column("sha256", "The file's hash at the time."),
        Column("run_id", "The run that recorded it."),
        Column("recorded_at", "UTC.", "created_at"),
        *(column for column in FACT if column not in OFFSETS),
    ),
    "(SELECT r.path, d.name, r.schema, r.sha256, r.run_id, r.created_at, f.* FROM results r "
    "JOIN facts f ON f.result_id = r.id JOIN files d USING (path) "
    "WHERE r.id NOT IN (SELECT result_id FROM current_records WHERE result_id IS NOT NULL))",
)

_CHANGES = """(
    WITH steps AS (
        SELECT id, path, schema, run_id, created_at, lag(id) OVER earlier AS previous,
            CASE WHEN previous IS NULL THEN 'new file' WHEN sha256 <> lag(sha256) OVER earlier THEN 'edited file'
                 WHEN run_id IS NULL THEN 'person' ELSE 'run' END AS cause
        FROM results WINDOW earlier AS (PARTITION BY path, schema ORDER BY id)
    ), remade AS (
        SELECT id, field_values FROM results
        WHERE id IN (SELECT unnest([id, previous]) FROM steps WHERE previous IS NOT NULL)
    ), fields AS (
        SELECT remade.id, key AS field, nullif(value, 'null'::JSON) AS value
        FROM remade, json_each(field_values)
    ), states AS (
        -- A list is in the state of its last item, since the unsupported ones come last.
        SELECT result_id AS id, field, arg_max(state, position) AS state FROM facts
        WHERE result_id IN (SELECT id FROM remade) GROUP BY ALL
    ), answers AS (FROM fields LEFT JOIN states USING (id, field)
    ), compared AS (
        SELECT id, field, o.value AS old_value, n.value AS new_value, o.state AS old_state, n.state AS new_state
        FROM (SELECT s.id, a.field, a.value, a.state FROM steps s JOIN answers a ON a.id = s.previous) o
        FULL JOIN (FROM answers WHERE id IN (SELECT id FROM steps WHERE previous IS NOT NULL)) n USING (id, field)
        WHERE o.value IS DISTINCT FROM n.value OR o.state IS DISTINCT FROM n.state
    )
    FROM steps LEFT JOIN compared USING (id) JOIN (SELECT path, name FROM files) USING (path)
    WHERE previous IS NULL OR field IS NOT NULL
) ORDER BY id, field"""

CHANGES = Table(
    "changes",
    "Each change to a field's value or state. A new file has one row, with no field.",
    (
        Column("id", "Rises with time. Shared by the fields of a file that changed together."),
        PATH,
        NAME,
        SCHEMA,
        FIELD,
        Column("old_value", "The field's supported value before."),
        Column("new_value", "The field's supported value after."),
        Column("old_state", "Its state before. NULL for a field that is new in the schema."),
        Column("new_state", "Its state after. NULL for a field that has left the schema."),
        Column("cause", "new file, edited file, person, or run: another model, schema, setting or release."),
        Column("run_id", "The run that made the change. NULL for a person's."),
        Column("changed_at", "UTC.", "created_at"),
    ),
    _CHANGES,
)

CHANGES_BETWEEN = Macro(
    "changes_between",
    "earlier_run, later_run",
    "The net changes from the end of one run to the end of another.",
    """
    SELECT * FROM (
        SELECT path, name, schema, field,
            first(old_value ORDER BY id) AS old_value, last(new_value ORDER BY id) AS new_value,
            first(old_state ORDER BY id) AS old_state, last(new_state ORDER BY id) AS new_state,
            last(cause ORDER BY id) AS cause
        FROM changes
        WHERE coalesce(
            run_id > earlier_run AND run_id <= later_run,
            changed_at > (SELECT coalesce(finished_at, started_at) FROM runs WHERE runs.id = earlier_run)
            AND changed_at <= (SELECT coalesce(max(coalesce(finished_at, started_at)), 'infinity')
                               FROM runs WHERE runs.id = later_run))
        GROUP BY path, name, schema, field
    )
    WHERE field IS NULL OR old_value::VARCHAR IS DISTINCT FROM new_value::VARCHAR
        OR old_state IS DISTINCT FROM new_state
    ORDER BY path, schema, field NULLS FIRST
    """,
)
