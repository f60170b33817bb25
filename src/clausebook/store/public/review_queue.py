"""What a person should look at, and in which order. The queue is a view, since one correction shifts every rank."""

from clausebook.facts import REVIEW_BELOW
from clausebook.store.public.columns import (
    CITATION,
    CONFIDENCE,
    CURRENT_FACTS,
    NAME,
    OFFSETS,
    ORIGIN,
    PATH,
    POINTER,
    REASON,
    SCHEMA,
    STATE,
    VALUE,
    Column,
    Table,
)

_DOUBTS = f"""
    SELECT *, CASE WHEN state IN ('unverified', 'conflicting', 'failed') THEN state
                   WHEN field = 'party_b' AND (state = 'derived' OR reason LIKE '%to settle it.') THEN 'guess'
                   WHEN field = 'obligations' AND state = 'not_found' THEN 'no_duties'
                   ELSE 'low_confidence' END AS problem
    FROM {CURRENT_FACTS} WHERE state IN ('unverified', 'conflicting', 'failed')
        OR (state IN ('found', 'derived', 'not_found', 'not_stated') AND confidence < {REVIEW_BELOW})
    UNION ALL BY NAME
    SELECT path, name, schema, result_id, reason, -1 AS position,
        CASE WHEN result_id IN (FROM partly_read) THEN 'unread_pages' ELSE 'no_record' END AS problem
    FROM current_records
    WHERE result_id IN (FROM partly_read) OR (status = 'needs_review' AND record IS NULL)
"""
# What keeps a record from being done comes before a value that is only weak. The guess at party B, which
# one answer settles for all contracts, is asked once, after everything else.
_TIER = "CASE problem WHEN 'guess' THEN 3 WHEN 'low_confidence' THEN 2 WHEN 'no_duties' THEN 2 ELSE 1 END"
_DOUBT = "CASE WHEN problem IN ('guess', 'low_confidence', 'no_duties') THEN 1 - confidence ELSE 1 END"
_RISK = "CASE risk_level WHEN 'high' THEN 2 WHEN 'low' THEN 1 ELSE 1.4 END"
# Deadlines and money hang on some fields. The playbook's verdicts settle once their inputs do.
_STAKE = """CASE WHEN origin = 'playbook' THEN 0.7
    WHEN field IN ('effective_date', 'expiry_date', 'term', 'renewal_term', 'notice_period', 'contract_value',
        'term_kind', 'automatic_renewal', 'max_renewals', 'fees')
    THEN 1.3 ELSE 1 END"""
# What a linked amendment says of its own term or price is not among the terms in force.
_OF_NO_WEIGHT = """(problem IN ('low_confidence', 'no_duties')
    AND field IN ('title', 'obligations', 'expiry_date', 'term', 'term_kind', 'renewal_term', 'contract_value')
    AND path IN (SELECT path FROM amendments WHERE applied AND kind <> 'restatement'))"""
_ONE_GUESS = f"""
    FROM internal.doubts WHERE problem <> 'guess' AND NOT {_OF_NO_WEIGHT}
    UNION ALL
    SELECT * REPLACE (concat(reason, CASE WHEN count(*) OVER () > 1
        THEN ' Party B is a guess in ' || count(*) OVER () || ' contracts; this one stands for all.' END) AS reason)
    FROM internal.doubts WHERE problem = 'guess'
    QUALIFY row_number() OVER (ORDER BY page IS NULL, path, schema) = 1
"""
# One answer teaches the contracts on its template, so each wording has its turn before any has a second.
_WORDING = r"left(regexp_replace(lower(quote), '[^\pL]+', '', 'g'), 120)"
_TURN = f"""CASE WHEN problem = 'low_confidence' THEN row_number() OVER (
    PARTITION BY schema, field, problem, {_WORDING} ORDER BY weight DESC, path, position
) ELSE 1 END"""
_OF_FAMILIES = (
    "SELECT * EXCLUDE (since) REPLACE (value::JSON AS value), -2 AS position FROM internal.family_doubts"
)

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
            "problem",
            "conflicting, unverified, failed, no_record, unread_pages, low_confidence, no_duties, guess, "
            "base (what an amendment amends), in_force (a term that one changes) or family (one is missing).",
        ),
        Column("risk_level", "The contract's, if it has one."),
        Column("rank", "The place in the queue, from 1."),
        Column("source_path", "The file that the quote is in.", "coalesce(source_path, path)"),
    ),
    f"""(
        SELECT *, row_number() OVER (
            ORDER BY {_TIER}, turn, weight DESC, path, schema, field IS NULL, position, pointer
        ) AS rank
        FROM (
            SELECT *, {_TURN} AS turn
            FROM (
                SELECT *, ({_DOUBT}) * ({_RISK}) * ({_STAKE}) AS weight
                FROM (({_ONE_GUESS}) UNION ALL BY NAME {_OF_FAMILIES})
            )
        )
    ) ORDER BY rank""",
)
DOUBTS = Table.internal(
    "doubts",
    "The review queue's rows, without their ranks.",
    [
        *(column.name for column in REVIEW_QUEUE.columns if column.name not in ("rank", "source_path")),
        "position",
    ],
    f"""({_DOUBTS}) LEFT JOIN (
        SELECT path, arg_min(value->>'$', schema) AS risk_level FROM {CURRENT_FACTS}
        WHERE field = 'risk_level' AND state IN ('found', 'derived') GROUP BY path
    ) USING (path)""",
)
