"""Commands that only look: `read`, `status`, `state` and `sql`."""

from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from clausebook.cli import options
from clausebook.cli.terminal import complain, one_line, say, say_csv, say_json, say_table
from clausebook.errors import UsageError

if TYPE_CHECKING:
    from clausebook.pipeline.accuracy import FieldStanding
    from clausebook.store.runs import StoredRun

_MOST_PROBLEMS = 50


def read(
    file: Annotated[Path, Argument(metavar="FILE")],
    no_ocr: options.NoOcrOption = False,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Print a file's text as the pipeline sees it. With --json: also its pages and passages."""
    from clausebook.job import read_options
    from clausebook.process_pool import ProcessPool
    from clausebook.settings import load_settings
    from clausebook.text.passages import passages

    settings = load_settings(ocr=False if no_ocr else None, workspace=workspace)
    if not file.is_file():
        raise UsageError(f"There is no file at {file}.")
    reading = read_options(settings)
    if reading.page_cache and not reading.page_cache.parent.exists():
        reading = replace(reading, page_cache=None)
    with ProcessPool(1) as workers:
        document = workers.read(file.absolute(), reading, complain)
    if as_json:
        parts = [
            {"start": p.start, "end": p.end, "clause": p.clause, "heading": p.heading}
            for p in passages(document.text)
        ]
        say_json(asdict(document) | {"pages": document.pages, "passages": parts})
        return
    say(document.text)
    for note in document.notes:
        complain(f"Note: {note}")


def status(workspace: options.WorkspaceOption = None, as_json: options.JsonOption = False) -> None:
    """Count the workspace's documents by status, and each field's examples and accuracy; list what is amiss."""
    from clausebook.cli.options import opened
    from clausebook.cli.progress import Lines
    from clausebook.pipeline.accuracy import field_standings
    from clausebook.pipeline.conventions import last_run
    from clausebook.store import runs
    from clausebook.store import status as overview

    with opened(workspace) as (settings, database):
        with database.transaction() as tx:
            counts, problems = overview.counts_by_schema(tx), overview.problems(tx)
            run = last_run(tx, database.workspace)
            spent = asdict(runs.spending(tx, run.id)) if run else {}
        fields = field_standings(database, settings, Lines())
    if as_json:
        listed = {"schemas": [*map(asdict, counts)], "problems": [*map(asdict, problems)]}
        say_json(listed | {"last_run": run and _run_as_json(run) | spent, "fields": [*map(asdict, fields)]})
        return
    say_table(("schema", "done", "to review", "failed", "pending", "stale"), map(astuple, counts))
    say()
    say("\n".join(_run_lines(run)))
    if fields:
        say()
        say_table(("schema", "field", "examples", "accuracy, each left out"), map(_field_row, fields))
    if problems:
        say()
        shown = [(each.name, each.schema, each.status, each.reason) for each in problems[:_MOST_PROBLEMS]]
        say_table(("name", "schema", "status", "reason"), shown)
    if len(problems) > _MOST_PROBLEMS:
        say(f"and {len(problems) - _MOST_PROBLEMS:,} more: --json lists them all")


def state(workspace: options.WorkspaceOption = None, as_json: options.JsonOption = False) -> None:
    """Print the state block: what is pinned, how far the last run got, and what it had in flight."""
    from clausebook.cli.memory import describe
    from clausebook.cli.options import opened
    from clausebook.extractors.state_block import working_lines
    from clausebook.pipeline.conventions import snapshot

    with opened(workspace) as (settings, database):
        now = snapshot(database, settings)
    pinned = replace(now.pinned, conventions=()).lines()
    if as_json:
        say_json(
            {
                "schema": now.schema,
                "pinned": "\n".join(now.pinned.lines()),
                "conventions": [*map(asdict, now.conventions)],
                "run": now.run and _run_as_json(now.run),
                "in_flight": [{"path": path} | asdict(working) for path, working in now.in_flight.items()],
            }
        )
        return
    lines = [f"PINNED (schema {now.schema})", *pinned, "Conventions:" + ("" if now.conventions else " none")]
    lines += [f"- {describe(convention)}" for convention in now.conventions]
    lines += ["", "WORKING", *_run_lines(now.run), "In flight:" + ("" if now.in_flight else " none")]
    for path, working in now.in_flight.items():
        lines += [f"- {one_line(path)}", *(f"    {line}" for line in working_lines(working, room=2000))]
    say("\n".join(lines))


def sql(
    query: Annotated[str, Argument(metavar="QUERY")],
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Run a query on results.duckdb, read-only. Start with: SHOW TABLES"""
    from clausebook.settings import load_settings
    from clausebook.store.public.query import query_for_display
    from clausebook.workspace import Workspace

    if as_json and as_csv:
        raise UsageError("Choose one of --json and --csv.")
    found = query_for_display(Workspace(load_settings(workspace=workspace).workspace), query)
    if as_json:
        say_json(found.as_dicts())
    elif as_csv:
        say_csv(found.columns, found.rows)
    else:
        say_table(found.columns, found.rows)


def _field_row(standing: "FieldStanding") -> tuple[object, ...]:
    accuracy = standing.note or f"{standing.accuracy:.0%} ({standing.right} of {standing.examples})"
    return standing.schema, standing.field, standing.examples, accuracy


def _run_lines(run: "StoredRun | None") -> list[str]:
    if run is None:
        return ["No run yet."]
    counts = run.counts
    return [
        f"Run {run.id} ({run.outcome}): {one_line(run.folder)}, {run.schema}, {run.model}, "
        f"started {run.started_at:%Y-%m-%d %H:%M} UTC",
        *([run.reason] if run.reason else []),
        f"Batch: {counts.finished} of {counts.documents} documents finished: {counts.done} done, "
        f"{counts.needs_review} to review, {counts.failed} failed, {counts.pending} pending",
    ]


def _run_as_json(run: "StoredRun") -> dict[str, object]:
    row = {name: value for name, value in asdict(run).items() if name not in ("counts", "redo_since")}
    return row | asdict(run.counts) | {"pending": run.counts.pending}
