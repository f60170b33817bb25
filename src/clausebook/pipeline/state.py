"""The state block as the store has it now, for people to look at."""

from dataclasses import dataclass, replace

from clausebook.extractors.engine import Working
from clausebook.extractors.schema import load_schema, parse_schema
from clausebook.extractors.state_block import Pinned
from clausebook.facts import Convention
from clausebook.settings import Settings
from clausebook.store import conventions, results, runs
from clausebook.store.database import Database, Transaction
from clausebook.store.runs import StoredRun
from clausebook.workspace import Workspace


@dataclass(frozen=True)
class Snapshot:
    schema: str
    pinned: Pinned
    conventions: list[Convention]
    """All that are pinned, under any schema."""
    run: StoredRun | None
    in_flight: dict[str, Working]


def last_run(tx: Transaction, workspace: Workspace) -> StoredRun | None:
    """A run that was killed could not say so itself: its lock is free, and its row is still open."""
    run = runs.latest_run(tx)
    if run and run.outcome == "running" and not workspace.is_running():
        return replace(run, outcome="killed")
    return run


def snapshot(database: Database, settings: Settings) -> Snapshot:
    with database.transaction() as tx:
        run = last_run(tx, database.workspace)
        stored = results.stored_schemas(tx)[run.schema] if run else None
        schema = parse_schema(stored.name, stored.definition) if stored else load_schema(settings.schema_)
        pinned = Pinned(schema.fields, conventions.pinned(tx, schema.name), schema.goal, settings.own_parties)
        in_flight = {path: Working(**working) for path, working in runs.in_flight(tx).items()}
        return Snapshot(schema.name, pinned, conventions.pinned(tx), run, in_flight)
