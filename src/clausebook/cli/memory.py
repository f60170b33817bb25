"""`clausebook memory add|list|search|forget|prune`, `pin` and `unpin`."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from clausebook.cli import options
from clausebook.cli.search import LimitOption, indexing
from clausebook.cli.terminal import complain, counted, one_line, say, say_json, say_table
from clausebook.errors import ClausebookError, UsageError
from clausebook.facts import Convention

if TYPE_CHECKING:
    from clausebook.memory import Entry
    from clausebook.store.database import Database

app = Typer(
    help="Keep notes, glossary terms, party aliases and decisions for later runs.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_WIDEST_PASSAGE = 80


class Collection(StrEnum):
    NOTES = "notes"
    GLOSSARY = "glossary"
    ALIASES = "aliases"
    DECISIONS = "decisions"
    CORRECTIONS = "corrections"


OnlyOption = Annotated[Collection | None, Option("--collection", help="Only this collection.")]


@app.command()
def add(
    text: Annotated[str, Argument(metavar="TEXT", help="One fact. For an alias, the party's own name.")],
    collection: Annotated[Collection, Option(help="Where it belongs.")] = Collection.NOTES,
    subject: Annotated[
        str | None,
        Option(
            metavar="WORDS", help="What it is about: a newer entry on it supersedes. The term, or the alias."
        ),
    ] = None,
    field: Annotated[str | None, Option(metavar="NAME", help="Only where this field is asked for.")] = None,
    importance: Annotated[
        float, Option(metavar="0..1", help="The higher, the longer it is kept unused.")
    ] = 0.5,
    confidence: Annotated[float, Option(metavar="0..1", help="How sure you are.")] = 1.0,
    days: Annotated[
        int | None, Option(metavar="N", min=1, max=36_500, help="Let it expire after N days.")
    ] = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Remember something. Emails, phone, ID and bank numbers and keys are masked first."""
    from clausebook.memory import Memory, as_line

    if collection is Collection.CORRECTIONS:
        raise UsageError("Corrections are made with `clausebook correct`.")
    with options.opened(workspace, create=True) as (settings, database):
        if field is not None:
            _check_field(database, field)
        added = Memory.from_settings(database, settings).add(
            text,
            collection=collection.value,
            source="user",
            author="person",
            subject=subject,
            scope=field,
            importance=importance,
            confidence=confidence,
            lifetime=timedelta(days) if days else None,
        )
    if as_json:
        say_json(asdict(added))
    elif added.entry or added.duplicate_of:
        say(f"Kept {added.entry.id}: {as_line(added.entry)}" if added.entry else str(added.refused))
        for verb, others in (("supersedes", added.superseded), ("may conflict with", added.conflicts)):
            for other in others:
                say(f"It {verb} {other.id}: {as_line(other)}")
        if added.conflicts:
            complain("Both are kept. If one is wrong, `clausebook memory forget ID` removes it.")
    if not (added.entry or added.duplicate_of):
        raise ClausebookError(f"Not kept. {added.refused}")


@app.command("list")
def list_entries(
    collection: OnlyOption = None,
    history: Annotated[bool, Option("--all", help="With superseded, expired and archived entries.")] = False,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List what is remembered. `clausebook state` lists the pinned conventions."""
    from clausebook.memory import Memory

    with options.opened(workspace) as (_, database):
        found = [
            entry for entry in Memory(database).listed(history) if collection in (None, entry.collection)
        ]
        _show(database, found, as_json, "Nothing is remembered here.")


@app.command()
def search(
    query: Annotated[str, Argument(metavar="QUERY")],
    collection: OnlyOption = None,
    limit: LimitOption = 5,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Look up the terms, aliases and decisions that a query names, and recall the nearest notes."""
    from clausebook.memory import Memory
    from clausebook.memory.glossary import RECALLED

    if not any(map(str.isalnum, query)):
        raise UsageError("A search needs some words.")
    with options.opened(workspace) as (settings, database):
        with indexing() as (announce, progress):
            memory = Memory.from_settings(database, settings, announce)
            found = [entry for entry in memory.look_up(query) if collection in (None, entry.collection)]
            if (recalled := (collection or Collection.NOTES).value) in RECALLED:
                found += memory.recall(query, collections=[recalled], limit=limit, progress=progress)
        memory.used([entry.id for entry in found])
        _show(database, found, as_json, "Nothing that is remembered comes near.")


@app.command()
def forget(
    id_: Annotated[int, Argument(metavar="ID", min=0, max=2**62, help="As `memory list` shows it.")],
    workspace: options.WorkspaceOption = None,
) -> None:
    """Erase an entry from the workspace, for good."""
    from clausebook.corrections import learning
    from clausebook.memory import Memory
    from clausebook.store.public.publish import publish_changes

    with options.opened(workspace) as (_, database):
        memory = Memory(database)
        example = next(
            (e for e in memory.listed(True) if e.id == id_ and e.collection == Collection.CORRECTIONS), None
        )
        if example and isinstance(example.data, dict):
            learning.forget(database, example.data["correction"])
            publish_changes(database)
        say(f"Erased {', '.join(map(str, memory.forget(id_)))}.")
    if example:
        complain(
            "The example is gone, and the next run goes without it. "
            "The correction that it came from stays, and so does the contract's text."
        )


@app.command()
def prune(
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Expire temporary entries, merge duplicates, and archive notes that have gone unused."""
    from clausebook.flows.maintenance import prune_memory
    from clausebook.memory import Memory, as_line

    with options.opened(workspace) as (_, database):
        changes = prune_memory(Memory(database), dry_run)
    columns = ("id", "becomes", "reason", "text")
    rows = [(each.entry.id, each.becomes, each.reason, as_line(each.entry)) for each in changes]
    if as_json:
        say_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif rows:
        say_table(columns, rows)
    complain(f"{'Would make' if dry_run else 'Made'} {counted(len(rows), 'change')}.")


def pin(
    text: Annotated[str, Argument(metavar="TEXT", help="The instruction, in plain words.")],
    schema: Annotated[str | None, Option(metavar="NAME|FILE", help="Only under this schema.")] = None,
    field: Annotated[str | None, Option(metavar="NAME", help="Only where this field is asked for.")] = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Pin a convention to every request to a model, from the next run until it is unpinned."""
    from clausebook.pipeline import conventions

    with options.opened(workspace, create=True) as (_, database):
        convention = conventions.pin(database, text, schema, field)
    if as_json:
        say_json(asdict(convention))
    else:
        say(f"Pinned {describe(convention)}")
        complain("The next run marks a model's earlier results as stale; `run --refresh` redoes them.")


def unpin(
    id_: Annotated[int, Argument(metavar="ID", help="As `pin` and `state` show it.")],
    workspace: options.WorkspaceOption = None,
) -> None:
    """Take a convention out of future requests."""
    from clausebook.pipeline import conventions

    with options.opened(workspace) as (_, database):
        say(f"Unpinned {describe(conventions.unpin(database, id_))}")


def describe(convention: Convention) -> str:
    limits = [
        f"{kind} {name}"
        for kind, name in (("schema", convention.schema), ("field", convention.field))
        if name
    ]
    return f"{convention.id}: {convention.text}" + (f" ({', '.join(limits)})" if limits else "")


def _show(database: "Database", found: Sequence["Entry"], as_json: bool, if_none: str) -> None:
    from clausebook.memory.ranking import overruled_by
    from clausebook.store.corrections import pinned

    with database.transaction() as tx:
        conventions = pinned(tx)
    rulings = [overruled_by(entry, conventions) for entry in found]
    pairs = [
        (e, each.id if isinstance(each, Convention) else None) for e, each in zip(found, rulings, strict=True)
    ]
    if as_json:
        say_json([asdict(entry) | {"overruled_by": ruling} for entry, ruling in pairs])
    elif found:
        rows = [
            (e.id, e.collection, e.author, f"{e.affirmed_at:%Y-%m-%d}", _brief(e), _remarks(e, ruling))
            for e, ruling in pairs
        ]
        say_table(("id", "collection", "author", "date", "text", "remarks"), rows)
    else:
        complain(if_none)


def _brief(entry: "Entry") -> str:
    """A correction's text is a whole passage of a contract."""
    from clausebook.memory import as_line

    long = entry.collection == Collection.CORRECTIONS and len(entry.text) > _WIDEST_PASSAGE
    return entry.text[:_WIDEST_PASSAGE] + "…" if long else as_line(entry)


def _remarks(entry: "Entry", convention: int | None) -> str:
    remarks = [
        entry.status != "current"
        and entry.status + (f", see {entry.replaced_by}" if entry.replaced_by else ""),
        entry.conflicts and f"may conflict with {', '.join(map(str, entry.conflicts))}",
        convention and f"overruled by convention {convention}",
        entry.scope and f"field {entry.scope}",
        entry.expires_at and f"until {entry.expires_at:%Y-%m-%d}",
    ]
    return "; ".join(map(str, filter(None, remarks)))


def _check_field(database: "Database", field: str) -> None:
    from clausebook.extractors.schema import built_in_fields
    from clausebook.store.results import stored_schemas

    with database.transaction() as tx:
        known = {*built_in_fields(), *(name for each in stored_schemas(tx).values() for name in each.columns)}
    if field not in known:
        raise UsageError(f"No schema used here has a field {one_line(field)}. Check its name.")
