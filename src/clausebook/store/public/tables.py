"""The public tables: each column's name, its SQL over the private tables, and its comment."""

from clausebook.store.public.columns import (
    CITATION,
    CONFIDENCE,
    CURRENT_FACTS,
    FACT,
    FIELD,
    NAME,
    PATH,
    SCHEMA,
    STATUS,
    UNRESOLVED,
    Column,
    Table,
)
from clausebook.store.public.history import CHANGES, CHANGES_BETWEEN, FACT_HISTORY
from clausebook.store.runs import SPENDING

# A result is shown while it was made from the file as it is now, under the schema as it is now.
CURRENT_RECORDS = """
    SELECT f.path, f.name, s.schema, r.id AS result_id, r.record, r.field_values, r.run_id,
        coalesce(r.unresolved_fields, []) AS unresolved_fields, r.id IS NOT NULL AND s.stale AS stale,
        CASE WHEN f.status IN ('unreadable', 'unsupported') THEN 'failed'
             ELSE coalesce(r.status, 'pending') END AS status,
        CASE WHEN r.id IS NOT NULL THEN nullif(concat_ws(' ', s.note, r.reason), '')
             WHEN f.reason IS NOT NULL THEN f.reason
             WHEN s.result_id IS NOT NULL THEN 'The file or the schema has changed. Run again on its folder.'
             ELSE 'No run has finished this file yet.' END AS reason
    FROM shown s JOIN files f USING (path) JOIN schemas k ON k.name = s.schema
    LEFT JOIN results r ON r.id = s.result_id AND f.status = 'read' AND r.sha256 = f.sha256
        AND r.text_sha = f.text_sha AND r.shape = k.shape
    WHERE f.status NOT IN ('removed', 'unpacked')
"""
PARTLY_READ = """
    SELECT c.result_id FROM current_records c JOIN files f USING (path) JOIN readings USING (sha256, reader, text_sha)
    WHERE c.result_id IS NOT NULL AND json_array_length(layout, 'unread_pages') > 0
"""

_TOKENS = (
    Column("prompt_tokens", "Tokens sent, as the provider counted them."),
    Column("completion_tokens", "Tokens received."),
    Column("cost", "US dollars. NULL where the price or the usage is unknown."),
)
_TIMES = (Column("started_at", "UTC."), Column("finished_at", "UTC. NULL while it runs, and after a kill."))


def _items_of(field: str, member: str) -> str:
    return (
        f"{CURRENT_FACTS} WHERE regexp_full_match(pointer, '/{field}/\\d+') AND state IN ('found', 'derived') "
        f"AND CASE WHEN field = '{field}' THEN json_exists(value, '$.{member}') END ORDER BY path, schema, position"
    )


TABLES = (
    Table(
        "documents",
        "Every file that a run has seen, and what became of it.",
        (
            PATH,
            NAME,
            Column("sha256", "The hash of the file's bytes.", "f.sha256"),
            Column("pages", "NULL for a format without fixed pages."),
            Column(
                "status",
                "read, unpacked, unreadable, unsupported or removed; pending until a run has read it.",
            ),
            Column("reason", "Why it was not read."),
            Column("text", "The text as the pipeline sees it."),
            Column("notes", "What to know of the reading, such as OCR or pending tracked changes."),
        ),
        "texts t RIGHT JOIN (files f LEFT JOIN readings r USING (sha256, reader, text_sha)) f USING (text_sha)",
    ),
    Table(
        "records",
        "The current record of each file under each schema.",
        (
            PATH,
            NAME,
            SCHEMA,
            STATUS,
            Column("reason", "Why it is not done."),
            Column("stale", "Outdated by a convention, a setting or an upgrade. `run --refresh` redoes it."),
            Column("record", "JSON that satisfies the schema, or NULL if there can be none.", "record::JSON"),
            UNRESOLVED,
            Column("run_id", "The run that last changed it."),
        ),
        "current_records ORDER BY path, schema",
    ),
    Table(
        "facts",
        "A row for each value and each list item, with its evidence.",
        (PATH, NAME, SCHEMA, *FACT, Column("position", "Its place among the file's facts, from 0.")),
        CURRENT_FACTS,
    ),
    FACT_HISTORY,
    CHANGES,
    Table(
        "obligations",
        "What party B must or must not do: its part of `duties`, key duties first.",
        (
            PATH,
            NAME,
            SCHEMA,
            Column("text", "The obligation.", "value->>'text'"),
            Column("kind", "duty or prohibition.", "value->>'kind'"),
            Column("deadline", "The time limit with its trigger.", "value->>'deadline'"),
            *CITATION,
            CONFIDENCE,
            STATUS,
        ),
        _items_of("obligations", "text"),
    ),
    Table(
        "duties",
        "What each party must or must not do: a row for each duty and party bound, key duties first.",
        (
            PATH,
            NAME,
            SCHEMA,
            Column("party", "Who is bound, by the name in `parties`, else by role.", "value->>'party'"),
            Column("text", "The duty. A prohibited item has its lead-in.", "value->>'text'"),
            Column("kind", "duty or prohibition.", "value->>'kind'"),
            Column(
                "topic", "payment, delivery, minimum_commitment, exclusivity and so on.", "value->>'topic'"
            ),
            Column("importance", "key (up to ten for a party), normal or routine.", "value->>'importance'"),
            Column("deadline", "The time limit with its trigger.", "value->>'deadline'"),
            *CITATION,
            CONFIDENCE,
            STATUS,
        ),
        _items_of("duties", "party"),
    ),
    Table(
        "risks",
        "The playbook's rules that each contract trips. A risk that is an absence has no quote.",
        (
            PATH,
            NAME,
            SCHEMA,
            Column("rule", "The rule's name in the playbook.", "value->>'rule'"),
            Column("severity", "low, medium or high.", "value->>'severity'"),
            Column("reason", "What was found, or missed.", "value->>'reason'"),
            *CITATION,
            CONFIDENCE,
            STATUS,
            Column(
                "against",
                "The parties that it works against. NULL where that cannot be told.",
                "(details->'against')::VARCHAR[]",
            ),
            Column(
                "none_found",
                "It rests on a clause that was not found, and not on one that was.",
                "coalesce((details->>'none_found')::BOOLEAN, quote IS NULL)",
            ),
            Column("side", "Whom it works against: us, them or both. NULL if not known.", "details->>'side'"),
        ),
        _items_of("risks", "rule"),
    ),
    Table(
        "runs",
        "Every run.",
        (
            Column("id", "Counts from 1."),
            *_TIMES,
            Column("outcome", "running, finished, stopped or killed."),
            Column("reason", "Why it stopped early."),
            Column("folder", "What it was run on."),
            SCHEMA,
            Column("model", "offline, or the model's name."),
            Column("documents", "Files in the folder."),
            Column("done", "Files with a record that needs no review."),
            Column("needs_review", "Files with an unverified or conflicting field."),
            Column("failed", "Files that could not be read, or with a failed field."),
            Column("pending", "Files that it did not reach.", "documents - done - needs_review - failed"),
            Column("reused", "Files served wholly from checkpoints."),
            Column("stale", "Files whose result is outdated and was kept."),
            Column("calls", "Attempts to call the model, failed ones too."),
            *_TOKENS,
        ),
        f"runs JOIN (SELECT r.id, {SPENDING} FROM runs r LEFT JOIN calls c ON c.run_id = r.id GROUP BY r.id) "
        "USING (id) ORDER BY id",
        per_contract=False,
    ),
    Table(
        "calls",
        "Every attempt to call a model.",
        (
            Column("id", "Rises with time."),
            Column("run_id", "The run that made it."),
            PATH,
            Column("model", "The model's name."),
            Column("step", "What it was for: a reading, a part or a repair."),
            *_TIMES,
            Column(
                "outcome", "ok, bad_reply, cut_off, prompt_cut, in_flight, unanswered, or the kind of error."
            ),
            Column("request_chars", "The request's length."),
            Column("recalled", "What memory put into it, such as 'correction 12' or 'memory 7'."),
            *_TOKENS,
        ),
        "calls JOIN (SELECT id AS run_id, model FROM runs) USING (run_id) ORDER BY id",
        per_contract=False,
    ),
    Table(
        "corrections",
        "What people corrected, confirmed or taught, undone ones too.",
        (
            Column("id", "Rises with time."),
            Column("path", "The file that it was said of."),
            Column("sha256", "The hash of the file that it attaches to."),
            SCHEMA,
            FIELD,
            Column("kind", "correction, confirmation, or label: one that `teach` imported."),
            Column("value", "What the person said.", "nullif(finding->0, 'null'::JSON)"),
            Column("was", "What the engine had.", "was::JSON"),
            Column("who", "The person."),
            Column("why", "Their reason."),
            Column("made_at", "UTC."),
            Column("undone_at", "UTC. NULL unless it was undone."),
            Column("forgotten", "It stands for its own contract, and is no example for others."),
        ),
        "corrections ORDER BY id",
        per_contract=False,
    ),
    Table(
        "conventions",
        "The instructions that are pinned to every request.",
        (
            Column("id", "What `clausebook unpin` takes."),
            Column("text", "The instruction."),
            Column("schema", "The schema that it is limited to."),
            Column("field", "The field that it is limited to."),
            Column("pinned_at", "UTC."),
        ),
        "conventions WHERE unpinned_at IS NULL ORDER BY id",
        per_contract=False,
    ),
    Table.internal(
        "fields",
        "Each schema's fields in order, for the report and the exports.",
        ("schema", "field", "description", "shape"),
        "(SELECT name AS schema, key AS field, value->>'description' AS description, value->'type' AS shape, id "
        "FROM schemas, json_each(columns)) ORDER BY schema, id",
        per_contract=False,
    ),
)
MACROS = (CHANGES_BETWEEN,)

RESERVED_NAMES = frozenset(
    {table.name for table in TABLES if not table.is_internal and table.name != "duties"}
    | {"review_queue", "deadlines", "amendments", "internal", "memories", "recalls"}
)
"""Names that a user's schema cannot have, since its table would take the place of one of ours.

The first release allowed a schema called `duties`, so that one does take the place of ours.
"""
