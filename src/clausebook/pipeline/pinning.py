"""Pins and unpins conventions, refusing one that could never apply."""

from pathlib import Path

from clausebook.errors import UsageError
from clausebook.extractors.schema import BUILT_IN, built_in, built_in_fields, load_schema
from clausebook.facts import Convention
from clausebook.pipeline.inventory import storable
from clausebook.store import conventions, results
from clausebook.store.database import Database
from clausebook.store.publish import publish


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
        convention = conventions.pin(tx, text, schema, field)
    publish(database)
    return convention


def unpin(database: Database, id_: int) -> Convention:
    with database.transaction() as tx:
        if not (convention := conventions.unpin(tx, id_)):
            raise UsageError(f"No convention {id_} is pinned. `clausebook state` lists those that are.")
    publish(database)
    return convention
