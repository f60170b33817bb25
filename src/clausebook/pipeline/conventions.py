"""Pins and unpins conventions, and gives the state block as the workspace has it now."""

from dataclasses import dataclass, replace
from pathlib import Path

from clausebook.errors import UsageError
from clausebook.extractors.engine import Working
from clausebook.extractors.schema import BUILT_IN, built_in, built_in_fields, load_schema, parse_schema
from clausebook.extractors.state_block import Pinned
from clausebook.facts import Convention
from clausebook.settings import Settings
from clausebook.store import corrections, results, runs, sides
from clausebook.store.database import Database, Transaction
from clausebook.store.public.publish import publish_changes
from clausebook.store.runs import StoredRun
from clausebook.workspace import Workspace, storable


def pin(database: Database, text: str, schema: str | None, field: str | None) -> Convention:
    if not (text := " ".join(storable(text).split())):
        raise UsageError("A convention needs some text.")
    with database.transaction() as tx:
        known = {name: [each.name for each in built_in(name).fields] for name in BUILT_IN}
        known |= {name: list(stored.columns) for name, stored in results.stored_schemas(tx).items()}
        if schema is not None and (schema not in known or Path(schema).is_file()):
            loaded = load_schema(schema)
            schema, known[loaded.name] = loaded.name, [each.name for each in loaded.fields]
        fields = (
            known[schema] if schema else [*built_in_fields(), *(f for names in known.values() for f in names)]
        )
        if field is not None and field not in fields:
            where = f"The schema {schema} has no" if schema else "No schema used here has a"
            raise UsageError(
                f"{where} field {field}. Check its name, or give its schema's file with --schema."
            )
        convention = corrections.pin(tx, text, schema, field)
    publish_changes(database)
    return convention


def unpin(database: Database, id_: int) -> Convention:
    with database.transaction() as tx:
        if not (convention := corrections.unpin(tx, id_)):
            raise UsageError(f"No convention {id_} is pinned. `clausebook state` lists those that are.")
    publish_changes(database)
    return convention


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
        own = tuple(dict.fromkeys((*settings.own_parties, *sides.own_parties(tx))))
        pinned = Pinned(schema.fields, corrections.pinned(tx, schema.name), schema.goal, own)
        in_flight = {path: Working(**working) for path, working in runs.in_flight(tx).items()}
        return Snapshot(schema.name, pinned, corrections.pinned(tx), run, in_flight)
