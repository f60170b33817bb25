"""The tool that tells how the workspace stands: its runs, its state block and its schemas."""

from dataclasses import asdict
from typing import Annotated, Literal

from pydantic import Field

from clausebook.errors import UsageError
from clausebook.extractors.schema import BUILT_IN, Schema, built_in, parse_schema
from clausebook.extractors.state_block import working_lines
from clausebook.pipeline.state import last_run, snapshot
from clausebook.server.paging import Offset, Result, brief, filled, page_of
from clausebook.settings import Settings
from clausebook.store import overview, results
from clausebook.store.database import Database
from clausebook.store.runs import StoredRun

_WHOSE = "This is what the extracting model is told. Its role and format are not meant for you."


class Status:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def run_status(
        self,
        show: Literal["progress", "state", "schemas"] = "progress",
        schema: Annotated[str, Field(description="With show=schemas: this one's definitions.")] = "",
        offset: Offset = 0,
    ) -> Result:
        """Use it to learn whether the results are complete. progress: the latest run, counts, and files that
        failed or need review. state: the pinned goal and conventions. schemas: the fields that are extracted.
        """
        if show == "state":
            return self._state(offset)
        if show == "schemas" or schema:
            return self._schemas(schema, offset)
        with self._database.transaction() as tx:
            run = last_run(tx, self._database.workspace)
            counts, problems = overview.counts_by_schema(tx), overview.problems(tx)
        listed = [
            filled(file=each.name, schema=each.schema, status=each.status, reason=brief(each.reason, 400))
            for each in problems
        ]
        return {"run": _run(run), "schemas": [*map(asdict, counts)]} | page_of("problems", listed, offset)

    def _state(self, offset: int) -> Result:
        now = snapshot(self._database, self._settings)
        lines = [*now.pinned.lines()]
        for path, working in now.in_flight.items():
            lines += [f"In flight: {path}", *working_lines(working, room=200)]
        pinned = [filled(**asdict(each) | {"text": brief(each.text)}) for each in now.conventions]
        # Conventions go first, since a long schema would push them to a later page.
        return {"note": _WHOSE, "schema": now.schema, "run": _run(now.run)} | page_of(
            "state",
            [*({"convention": each} for each in pinned), *(brief(each, 3000) for each in lines)],
            offset,
        )

    def _schemas(self, name: str, offset: int) -> Result:
        known = schemas_of(self._database)
        if not name:
            listed = [
                filled(name=each.name, description=brief(each.goal), fields=[f.name for f in each.fields])
                for each in known.values()
            ]
            return page_of("schemas", listed, offset)
        fields = [
            {"field": each.name, "definition": brief(each.definition, 3000)}
            for each in known_schema(known, name).fields
        ]
        return {"schema": name} | page_of("fields", fields, offset)


def schemas_of(database: Database) -> dict[str, Schema]:
    with database.transaction() as tx:
        stored = results.stored_schemas(tx)
    return {name: built_in(name) for name in BUILT_IN} | {
        name: parse_schema(name, each.definition) for name, each in stored.items()
    }


def known_schema(known: dict[str, Schema], name: str) -> Schema:
    """A client names a schema, and never a file."""
    if name not in known:
        raise UsageError(f"There is no schema {name[:100]}. Choose from: {', '.join(known)}.")
    return known[name]


def _run(run: StoredRun | None) -> Result | None:
    if run is None:
        return None
    return filled(
        **{name: getattr(run, name) for name in ("id", "outcome", "reason", "folder", "schema", "model")},
        started=f"{run.started_at:%Y-%m-%d %H:%M} UTC",
        **asdict(run.counts),
        pending=run.counts.pending,
    )
