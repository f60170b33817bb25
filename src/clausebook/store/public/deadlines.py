"""The public `deadlines`, and the facts that they are worked out from.

Which renewal is next depends on the day on which one asks. So the file holds each deadline's rule, and
`deadlines` is a view that applies it to today. Its SQL must be valid in DuckDB 1.1 too, and have no WITH,
which DuckDB 1.4 cannot read back from this file.
"""

import json
from collections.abc import Sequence

from clausebook.deadlines.inputs import Contract, Input
from clausebook.deadlines.rules import Rule
from clausebook.digest import digest
from clausebook.facts import State
from clausebook.store.checkpoints import decode
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.public.columns import CITATION, NAME, PATH, SCHEMA, STATUS, Column, Macro, Table
from clausebook.store.results import StoredSchema

_TYPES = {
    "effective_date": "date",
    "expiry_date": "date",
    "term": "duration",
    "renewal_term": "duration",
    "notice_period": "duration",
    "title": "string",
    "party_b": "string",
    "contract_kind": "string",
    "automatic_renewal": "boolean",
    "term_kind": "string",
    "max_renewals": "integer",
}
_AROUND = 300

# The playbook's inputs are no fields of the schema, so they have no facts. Corrections come last, and win.
_PROFILE = """
    WITH shown_now AS (
        SELECT result_id, finding_ids, sha256, text_sha FROM shown s JOIN results r ON r.id = result_id
        WHERE s.schema = ?
    )
    SELECT result_id, field, finding, origin FROM (
        SELECT result_id, field, finding, origin, 0 AS turn
        FROM findings JOIN (SELECT result_id, unnest(finding_ids) AS id FROM shown_now) USING (id)
        UNION ALL
        SELECT result_id, field, finding, kind, c.id FROM corrections c JOIN shown_now s
        ON c.sha256 = s.sha256 OR c.text_sha = s.text_sha
        WHERE undone_at IS NULL AND field IN ('contract_kind', 'automatic_renewal')
    ) WHERE field IN ('contract_kind', 'automatic_renewal') ORDER BY turn
"""
# The offline engine quotes whole sentences. A model may quote "two years" alone, and leave out what they
# run from, so its quotes come with the text on either side. So does a notice, which may follow its renewal.
_FACTS = f"""
    WITH wanted AS (
        SELECT r.result_id, f.* EXCLUDE (result_id) FROM current_records r JOIN facts f USING (result_id)
        WHERE r.schema = ? AND f.field {AMONG} AND (state NOT IN ('not_found', 'not_stated') OR f.reason IS NOT NULL)
    ), clipped AS (
        SELECT w.result_id, w.position, t.text[greatest(1, char_start - {_AROUND}):char_start] AS lead_in,
            t.text[char_end + 1:char_end + {_AROUND}] AS lead_out
        FROM texts t JOIN (
            SELECT w.*, r.text_sha FROM wanted w JOIN results r ON r.id = w.result_id
            WHERE field IN ('expiry_date', 'term', 'renewal_term', 'notice_period')
                AND (origin <> 'offline' OR field = 'notice_period') AND quote IS NOT NULL
        ) w USING (text_sha)
    )
    SELECT result_id, field, value, state, origin, confidence, reason,
        CASE WHEN field NOT IN ('title', 'party_b') THEN quote END, page, clause, lead_in, lead_out
    FROM wanted LEFT JOIN clipped USING (result_id, position) ORDER BY result_id, position
"""


def contracts_under(tx: Transaction, schema: StoredSchema) -> Sequence[Contract]:
    """A user's schema takes part with the fields that have the built-in names and types."""
    fields = [name for name, about in schema.columns.items() if _TYPES.get(name, "") == about["type"]]
    sql = (
        "SELECT r.id, c.path, name, c.schema, c.status, c.stale AND s.only_incomplete IS NOT true, "
        "r.id IN (FROM partly_read), text_sha FROM current_records c JOIN results r ON r.id = c.result_id "
        "JOIN shown s ON s.path = c.path AND s.schema = c.schema WHERE c.schema = ? ORDER BY c.path"
    )
    contracts = {id_: Contract(*rest) for id_, *rest in tx.rows(sql, schema.name)}
    for id_, name, encoded, origin in tx.rows(_PROFILE, schema.name):
        if id_ in contracts and name not in schema.columns:
            finding = decode(encoded)
            fact = finding.facts[0]
            contracts[id_].inputs[name] = Input(name, finding.value, fact.state, origin, fact.confidence)
    for id_, name, value, state, *rest in tx.rows(_FACTS, schema.name, as_json(fields)):
        supported = json.loads(value) if value and State(state).supported else None
        contracts[id_].inputs.setdefault(name, Input(name, supported, State(state), *rest))
    for id_, name in tx.rows(
        "SELECT result_id, coalesce(value->>'name', value->>'$') FROM current_records JOIN facts USING (result_id) "
        "WHERE schema = ? AND field = 'parties' AND state IN ('found', 'derived') AND value IS NOT NULL "
        "ORDER BY result_id, position",
        schema.name,
    ):
        contracts[id_].parties.append(name)
    return list(contracts.values())


_INPUTS = ("effective_date", "term", "expiry_date", "renewal_term", "notice_period")
_TEXTS = ("id", "path", "name", "schema", "kind", "basis", "doubt", "quote", "clause", "status", *_INPUTS)
RULE_TYPES = (
    dict.fromkeys(_TEXTS, "VARCHAR")
    | dict.fromkeys(("every_months", "every_days", "ahead_months", "ahead_days", "page"), "INTEGER")
    | {"most_renewals": "INTEGER", "renewal_doubt": "VARCHAR", "settled_on": "DATE"}
    | dict.fromkeys(("source_path", "about"), "VARCHAR")
    | dict.fromkeys(("renews", "unlimited", "working_days"), "BOOLEAN")
    | dict.fromkeys(("first_end", "effective_date", "expiry_date"), "DATE")
)

RULES = Table.internal(
    "deadline_rules", "What the deadlines view is computed from.", RULE_TYPES, "temp.deadline_rules"
)


def _deadlines(day: str) -> Table:
    """Each term's end is counted from the first, so that a short month does not shift those after it."""
    guessed = f"""
        SELECT id, kind, first_end, every_months, every_days, ahead_months, ahead_days, working_days,
            most_renewals - (kind <> 'expiry')::INTEGER AS last_renewal,
            least(last_renewal, greatest(0, slip + floor(({day} - first_end + ahead_months * 30.436875
                + ahead_days * CASE WHEN working_days THEN 1.4 ELSE 1 END
            ) / greatest(1, every_months * 30.436875 + every_days))))::INTEGER
            * (every_months + every_days > 0)::INTEGER AS renewals
        FROM internal.deadline_rules, range(-3, 6) AS slips(slip)
        WHERE first_end IS NOT NULL AND (slip = 0 OR every_months + every_days > 0)"""
    ended = f"""
        SELECT *, (first_end + 1 + to_months(renewals * every_months))::DATE AS next_start,
            next_start - (day(next_start) = day(first_end + 1))::INTEGER + renewals * every_days AS term_end,
            least(isodow(term_end) - 1, 5) - ahead_days AS weekdays
        FROM ({guessed})"""
    dated = f"""
        SELECT id, renewals, term_end,
            every_months + every_days > 0 AND renewals IS DISTINCT FROM last_renewal AS rolls, CASE
            WHEN kind = 'renewal' THEN term_end + 1
            WHEN working_days THEN term_end + (1 - isodow(term_end) + weekdays + 2 * floor(weekdays / 5))::INTEGER
            ELSE (term_end - to_months(ahead_months))::DATE - ahead_days END AS falls
        FROM ({ended})"""
    chosen = f"""
        SELECT id, min(renewals) AS renewals, min(term_end) AS term_end, min(falls) AS falls
        FROM ({dated}) WHERE (falls >= {day} OR NOT rolls) AND year(term_end) < 9999 GROUP BY id"""
    source = f"""(
        SELECT *, renews AND every_months + every_days = 0 AND first_end + (kind = 'renewal')::INTEGER < {day}
                AS lapsed,
            CASE WHEN NOT lapsed THEN falls END AS due_date,
            nullif(concat_ws(' ', doubt,
                CASE WHEN lapsed THEN 'The initial term ended on ' || first_end
                    || '. It may have renewed, for a length that is not known.' END,
                CASE WHEN renewals > 0 THEN renewal_doubt END,
                CASE WHEN NOT unlimited AND most_renewals IS NULL AND renewals + (kind <> 'expiry')::INTEGER > 1
                    THEN 'The contract may not allow this many renewals.' END,
                CASE WHEN first_end IS NOT NULL AND falls IS NULL THEN 'It cannot be counted.' END,
                CASE WHEN falls < settled_on
                    THEN 'It is worked out from terms that apply only from ' || settled_on || '.' END
            ), '') AS doubts
        FROM (
            SELECT r.*, coalesce(names, []) AS amended_by FROM internal.deadline_rules r LEFT JOIN (
                SELECT parent_path AS path, schema, list(name ORDER BY amendments.path) AS names
                FROM amendments GROUP BY parent_path, schema
            ) USING (path, schema)
        ) LEFT JOIN ({chosen}) USING (id)
    ) ORDER BY due_date NULLS LAST, path, schema, kind"""
    basis = """CASE WHEN due_date IS NOT NULL THEN basis
        || CASE WHEN renewals > 0 THEN ' + ' || renewals || ' × renewal_term ' || renewal_term ELSE '' END
        || CASE kind WHEN 'renewal' THEN ' + 1 day' WHEN 'notice' THEN ' − notice_period ' || notice_period
           ELSE '' END END"""
    certainty = (
        "CASE WHEN due_date IS NULL THEN 'undated' WHEN doubts IS NULL THEN 'firm' ELSE 'doubtful' END"
    )
    columns = (
        PATH,
        NAME,
        SCHEMA,
        Column("kind", "expiry (the current term's last day), renewal (the next one's first), or notice."),
        Column("due_date", "The day. For notice, the next last day that is still open. NULL if undated."),
        Column("days_left", "From today. Negative once it has passed.", f"due_date - {day}"),
        Column("certainty", "firm, doubtful or undated.", certainty),
        Column("doubt", "Why it is not firm.", "doubts"),
        Column("possibly_changed", "An amendment is linked to this contract.", "len(amended_by) > 0"),
        Column("amended_by", "The file names of those amendments."),
        Column("basis", "The sum that gave the date.", basis),
        Column(
            "term_end",
            "The last day of the term that this is about.",
            "CASE WHEN NOT lapsed THEN term_end END",
        ),
        Column("renewals", "How many renewals are assumed to come before that term's end."),
        Column(
            "notice_closed",
            "The last day for notice to end this term has passed.",
            "max(CASE WHEN kind = 'notice' AND due_date IS NOT NULL "
            f"THEN term_end + (due_date < {day})::INTEGER END) OVER (PARTITION BY path, schema) > term_end",
        ),
        Column("renews", "The contract does, or may, renew by itself."),
        *(Column(name, f"The input {name}, if it is supported.") for name in _INPUTS),
        *CITATION,
        STATUS,
        Column("source_path", "The file that the quote is in: the contract, or one of its amendments."),
        Column("about", "The other party and the contract's title, for a calendar."),
    )
    return Table("deadlines", "Expiry, next renewal and last day for notice, as of today.", columns, source)


DEADLINES = _deadlines("current_date")
DEADLINES_ON = Macro(
    "deadlines_on", "as_of", "The deadlines as of another day.", _deadlines("CAST(as_of AS DATE)").select
)


def rule_row(number: int, contract: Contract, rule: Rule) -> dict[str, object]:
    return {
        **{name: getattr(contract, name) for name in ("path", "name", "schema", "status")},
        **{name: contract[name].day if name.endswith("_date") else contract[name].value for name in _INPUTS},
        **{name: getattr(rule.cited, name) for name in ("quote", "page", "clause")},
        **{name: getattr(rule, name) for name in ("kind", "first_end", "basis", "renews", "unlimited")},
        "id": digest(contract.path, contract.schema, number)[:24],
        "doubt": " ".join(rule.doubts) or None,
        "renewal_doubt": " ".join(rule.renewal_doubts) or None,
        "most_renewals": rule.most,
        "source_path": rule.source or contract.path,
        "settled_on": rule.settled_on,
        "every_months": rule.every.months,
        "every_days": rule.every.days,
        "ahead_months": rule.ahead.months,
        "ahead_days": rule.ahead.days,
        "working_days": rule.working_days,
    }
