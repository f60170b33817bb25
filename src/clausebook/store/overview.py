"""What the workspace holds right now, also during a run and after a kill."""

from dataclasses import dataclass

from clausebook.store.database import Transaction
from clausebook.store.tables import CURRENT_RECORDS


@dataclass(frozen=True)
class SchemaCounts:
    schema: str
    done: int
    needs_review: int
    failed: int
    pending: int
    stale: int


@dataclass(frozen=True)
class Problem:
    path: str
    name: str
    schema: str
    status: str
    reason: str


def counts_by_schema(tx: Transaction) -> list[SchemaCounts]:
    counts = ", ".join(
        f"count(*) FILTER (status = '{s}')" for s in ("done", "needs_review", "failed", "pending")
    )
    sql = f"SELECT schema, {counts}, count(*) FILTER (stale) FROM ({CURRENT_RECORDS}) GROUP BY 1 ORDER BY 1"
    return [SchemaCounts(*row) for row in tx.rows(sql)]


def problems(tx: Transaction) -> list[Problem]:
    sql = (
        f"SELECT path, name, schema, status, reason FROM ({CURRENT_RECORDS}) "
        "WHERE status IN ('failed', 'needs_review') ORDER BY status, path"
    )
    return [Problem(*row) for row in tx.rows(sql)]
