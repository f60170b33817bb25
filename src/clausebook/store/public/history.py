"""The public tables that say what a fact used to be, and what changed it."""

from clausebook.store.public.columns import (
    FACT,
    FIELD,
    NAME,
    OFFSETS,
    PATH,
    SCHEMA,
    Column,
    Macro,
    Table,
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
        SELECT id, path, schema, run_id, created_at, relearned, lag(id) OVER earlier AS previous,
            CASE WHEN previous IS NULL THEN 'new file' WHEN sha256 <> lag(sha256) OVER earlier THEN 'edited file'
                 WHEN run_id IS NULL THEN 'person' ELSE 'run' END AS occasion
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
    SELECT *, json_extract(relearned, '/' || replace(replace(field, '~', '~0'), '/', '~1'))::INTEGER AS examples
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
        Column(
            "cause",
            "new file, edited file, person, learning, or run: another model, schema, setting or release.",
            "CASE WHEN occasion = 'run' AND examples IS NOT NULL THEN 'learning' ELSE occasion END",
        ),
        Column("run_id", "The run that made the change. NULL for a person's."),
        Column("changed_at", "UTC.", "created_at"),
        Column("examples", "For a change by learning, how many examples the field had."),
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
