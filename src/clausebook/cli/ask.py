"""`clausebook ask`."""

import logging
from contextlib import ExitStack
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from clausebook.cli import options
from clausebook.cli.mcp import AllowWrite, Folders
from clausebook.cli.terminal import complain, counted, say, say_json, say_table
from clausebook.errors import UsageError


def ask(
    question: Annotated[
        str | None, Argument(metavar="[QUESTION]", help="Without one, each line of the input is a turn.")
    ] = None,
    name: Annotated[
        str | None, Option("--conversation", metavar="NAME", help="Keep it under this name, or resume it.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the named conversations.")] = False,
    delete: Annotated[str | None, Option(metavar="NAME", help="Erase a named conversation.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="A litellm model that can call tools.")] = None,
    api_base: options.ApiBaseOption = None,
    context_window: options.WindowOption = None,
    allow_write: AllowWrite = False,
    folders: Folders = None,
    workspace: options.WorkspaceOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Ask a model about the contracts: one question, or a conversation that keeps its instructions."""
    from clausebook.cli.opening import opened
    from clausebook.settings import load_settings

    if listing or delete is not None:
        if question is not None or (listing and delete is not None):
            raise UsageError("Choose one of a question, --list and --delete.")
        return _list(workspace, as_json) if delete is None else _delete(workspace, delete)
    settings = load_settings(
        workspace=workspace, model=model, api_base=api_base, context_window=context_window
    )
    if settings.model == "offline":
        raise UsageError(
            "No model is set, and `ask` needs one: give --model, such as openai/gpt-4o-mini. "
            'Without a model, `clausebook search "liability cap"` finds clauses, and `clausebook sql` lists facts.'
        )
    if question is not None and not question.strip():
        raise UsageError("The question is empty. Leave it out to hold a conversation.")

    from clausebook.agent.keeping import Keeper, held
    from clausebook.agent.opening import open_conversation
    from clausebook.cli.dialogue import Dialogue, Terminal
    from clausebook.memory import Memory
    from clausebook.memory.meaning import Meaning
    from clausebook.server.app import open_server

    # The SDK logs a traceback for each broken connection, which is told in a sentence instead.
    logging.getLogger("mcp.client").setLevel(logging.CRITICAL)
    with opened(workspace) as (_, database), ExitStack() as stack:
        terminal = Terminal()
        meaning = Meaning.from_settings(settings, terminal.note)
        memory, keeper = Memory(database, meaning), None
        if name is not None:
            stack.enter_context(held(database, name))
            keeper = Keeper(database, memory, name)
        serving = open_server(database, settings, meaning, allow_write=allow_write, folders=folders or ())
        talk = stack.enter_context(
            open_conversation(database, settings, memory, stack.enter_context(serving), terminal)
        )
        if keeper:
            talk.state, talk.turns = keeper.load()
            if talk.turns:
                terminal.note(f"Resuming {name} after {counted(len(talk.turns), 'turn')}.")
        dialogue, well = Dialogue(talk, keeper, terminal, as_json), True
        try:
            if question is None:
                well = dialogue.converse()
            else:
                dialogue.take(question.strip())
        finally:
            for entry in keeper.end(talk.state, talk.turns) if keeper else ():
                terminal.note(f"Remembered (`clausebook memory forget {entry.id}` erases it): {entry.text}")
    raise Exit(0 if well or terminal.typed else 1)


def _list(workspace: Path | None, as_json: bool) -> None:
    from clausebook.cli.opening import opened
    from clausebook.store import conversations

    with opened(workspace) as (_, database), database.transaction() as tx:
        listed = conversations.listed(tx)
    if as_json:
        say_json([*map(asdict, listed)])
    elif listed:
        rows = ((*astuple(each)[:-1], f"{each.updated_at:%Y-%m-%d %H:%M}") for each in listed)
        say_table(("name", "turns", "tokens in", "tokens out", "cost", "last used (UTC)"), rows)
    else:
        complain("No conversation is kept. Name one with --conversation.")


def _delete(workspace: Path | None, name: str) -> None:
    from clausebook.agent.keeping import held
    from clausebook.cli.opening import opened
    from clausebook.store import conversations
    from clausebook.store.memory.erasing import rewrite

    with opened(workspace) as (_, database), held(database, name):
        with database.transaction() as tx:
            if not conversations.delete(tx, name):
                raise UsageError(f"There is no conversation {name}. `clausebook ask --list` shows them.")
        rewrite(database)
    say(f"Erased {name}. What it left in memory stays: see `clausebook memory list`.")
