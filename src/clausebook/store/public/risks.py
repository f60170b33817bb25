"""Makes the public `risks` follow the terms in force. A row stays under the file that its quote is in."""

from collections.abc import Sequence

from clausebook.families.family import Family
from clausebook.store.database import Transaction
from clausebook.store.public.columns import Column, Table, fill
from clausebook.store.public.tables import TABLES

_RISKS = next(table for table in TABLES if table.name == "risks")
AS_READ = Table(
    "risks_as_read",
    "Each file's own risks.",
    [*_RISKS.columns, Column("place", "Its place in the file's list.", "position")],
    _RISKS.source,
    is_internal=True,
)
_TEXTS = ("path", "name", "schema", "rule", "severity", "reason", "quote", "clause", "status")
_TYPES = dict.fromkeys(_TEXTS, "VARCHAR") | {"page": "INTEGER", "confidence": "DOUBLE", "place": "BIGINT"}


def follow(tx: Transaction, families: Sequence[Family], worked_out_again: str | None) -> None:
    """By the last terms that are known, like the deadlines. `worked_out_again` tests the paths of an update."""
    amended = [each for each in families if each.amendments or "risks" in each.periods[-1].changed]
    if not (amended or worked_out_again):
        return
    files = {each.path: each for family in amended for each in (family.base, *family.amendments)}
    rows = [
        {name: risk.value.get(name) for name in ("rule", "severity", "reason")}
        | {name: getattr(files[risk.source], name) for name in ("path", "name", "status")}
        | {"schema": files[risk.source].contract.schema, "confidence": risk.confidence, "place": place}
        | {"quote": risk.quote.text, "page": risk.quote.page, "clause": risk.quote.clause}
        for family in amended
        for place, risk in enumerate(family.risks)
    ]
    fill(tx, "risks_in_force", _TYPES, rows)
    fill(tx, "amended", {"path": "VARCHAR"}, [{"path": path} for path in files])
    test = worked_out_again or "path IN (FROM amended)"
    tx.run(f"""
        DELETE FROM draft.main.risks WHERE {test};
        INSERT INTO draft.main.risks BY NAME SELECT * EXCLUDE (place) FROM (
            FROM draft.internal.risks_as_read WHERE {test} AND path NOT IN (FROM amended)
            UNION ALL BY NAME
            SELECT f.* REPLACE (coalesce(r.schema, f.schema) AS schema), r.against, r.side,
                coalesce(r.none_found, f.quote IS NULL) AS none_found
            FROM risks_in_force f LEFT JOIN draft.internal.risks_as_read r USING (path, rule)
        ) ORDER BY path, schema, place""")
