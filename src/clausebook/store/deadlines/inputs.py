"""The facts that deadlines and amendments are worked out from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from clausebook.facts import Json, State
from clausebook.store.checkpoints import decode
from clausebook.store.database import AMONG, Transaction, as_json
from clausebook.store.results import StoredSchema

_TYPES = {
    "effective_date": "date",
    "expiry_date": "date",
    "term": "duration",
    "renewal_term": "duration",
    "notice_period": "duration",
    "title": "string",
    "contract_kind": "string",
    "automatic_renewal": "boolean",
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
# run from, so its quotes come with the text on either side.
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
                AND origin <> 'offline' AND quote IS NOT NULL
        ) w USING (text_sha)
    )
    SELECT result_id, field, value, state, origin, confidence, reason,
        CASE WHEN field <> 'title' THEN quote END, page, clause, lead_in, lead_out
    FROM wanted LEFT JOIN clipped USING (result_id, position) ORDER BY result_id, position
"""


class Input(NamedTuple):
    field: str
    value: Json = None
    """None unless it is supported."""
    state: State = State.NOT_FOUND
    origin: str | None = None
    confidence: float | None = None
    reason: str | None = None
    quote: str | None = None
    page: int | None = None
    clause: str | None = None
    lead_in: str | None = None
    lead_out: str | None = None

    @property
    def corrected(self) -> bool:
        return self.origin == "correction"

    @property
    def day(self) -> date | None:
        try:
            return date.fromisoformat(self.value)
        except (TypeError, ValueError):
            return None


@dataclass(slots=True)
class Contract:
    path: str
    name: str
    schema: str
    status: str
    stale: bool
    partly_read: bool
    text_sha: str
    inputs: dict[str, Input] = field(default_factory=dict)
    parties: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> Input:
        return self.inputs.get(name) or Input(name)


def contracts_under(tx: Transaction, schema: StoredSchema) -> Sequence[Contract]:
    """A user's schema takes part with the fields that have the built-in names and types."""
    fields = [name for name, about in schema.columns.items() if _TYPES.get(name, "") == about["type"]]
    if not fields:
        return []
    sql = (
        "SELECT result_id, c.path, name, c.schema, c.status, stale, result_id IN (FROM partly_read), text_sha "
        "FROM current_records c JOIN results r ON r.id = result_id WHERE c.schema = ? ORDER BY c.path"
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
        "WHERE schema = ? AND field = 'parties' AND state IN ('found', 'derived') AND value IS NOT NULL",
        schema.name,
    ):
        contracts[id_].parties.append(name)
    return list(contracts.values())


def openings(tx: Transaction, contracts: Sequence[Contract], length: int) -> dict[str, str]:
    """How each of these texts begins, by its hash."""
    if not contracts:
        return {}
    hashes = as_json([contract.text_sha for contract in contracts])
    return dict(tx.rows(f"SELECT text_sha, left(text, {length}) FROM texts WHERE text_sha {AMONG}", hashes))
